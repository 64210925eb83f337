"""An object file under construction: its sections, labels, origins and unfinished bytes."""

from array import array
from dataclasses import dataclass, field
from typing import NamedTuple

from isalab.binary.dialect import Dialect, Relocation
from isalab.binary.objects import ABSOLUTE, Definition, Kind, ObjectFile, Section
from isalab.binary.symbols import Place, Symbols, is_temporary
from isalab.binary.syntax import AssemblyError, Expression
from isalab.isa.evaluate import signed
from isalab.isa.table import EncodingError

MAX_CONTENTS = 1 << 28  # bytes of code and initialised data in one file

Position = tuple[int, int]  # of a statement: its line, and the index where it starts there


@dataclass(eq=False)
class OpenSection:
    index: int
    name: str
    kind: Kind | None  # None for notes and debugging data, which are dropped
    alignment: int = 1
    data: bytearray = field(default_factory=bytearray)
    reserved: int = 0  # the size of a bss section, whose zeros are never stored
    relocations: list[int] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    @property
    def size(self) -> int:
        return len(self.data) + self.reserved

    def close(self) -> Section:
        relocations, lines = (array("q", x).tobytes() for x in (self.relocations, self.lines))
        kind, data = self.kind or "rodata", bytes(self.data)
        return Section(self.name, kind, self.alignment, self.size, data, relocations, lines)


class Fixup(NamedTuple):
    """Bytes that wait for the end of the file, when every label is known."""

    place: Place
    expression: Expression
    how: Relocation | int  # an instruction's relocation, or the size of a number
    position: Position
    text: str


def pack_integer(value: int, size: int) -> bytes:
    low, high = -(1 << 8 * size - 1), (1 << 8 * size) - 1
    if not low <= value <= high:
        raise AssemblyError(f"{value} is out of range: {low} to {high}")
    return (value & high).to_bytes(size, "little")


def set_bits(data: bytearray, offset: int, size: int, bits: int) -> None:
    old = int.from_bytes(data[offset : offset + size], "little")
    data[offset : offset + size] = (old | bits).to_bytes(size, "little")


class Builder:
    def __init__(self, name: str, dialect: Dialect, nop: bytes) -> None:
        self.name, self.dialect, self.nop = name, dialect, nop
        self.symbols = Symbols()
        self.sections: list[OpenSection] = []
        self._by_name: dict[str, OpenSection] = {}
        self.section = self.previous = self.open(".text", "text")
        self.fixups: list[Fixup] = []
        self.equated: list[tuple[str, Position]] = []  # each `.set` name, and where it is set
        self.targets: dict[str | int, int] = {}
        self.files = [name]
        self.line = self.column = 0  # of the statement being assembled
        self.has_locs = False  # origins come from .loc directives, not from this file's lines
        self.reorder = True  # the assembler supplies delay slots
        self.may_use_temporary = True
        self.aligns_data = True
        self._fresh_labels: list[str] = []  # the latest, which may still move with an alignment
        self._filled = 0

    @property
    def here(self) -> Place:
        return self.section.index, self.section.size

    @property
    def position(self) -> Position:
        return self.line, self.column

    def open(self, name: str, kind: Kind | None) -> OpenSection:
        if name not in self._by_name:
            alignment = 4 if kind == "text" else 1
            self._by_name[name] = OpenSection(len(self.sections), name, kind, alignment)
            self.sections.append(self._by_name[name])
        return self._by_name[name]

    def switch(self, section: OpenSection) -> None:
        old = self.previous = self.section
        self.section, self.aligns_data, self._fresh_labels = section, True, []
        if self.has_locs and old.lines and old.lines[-4] == old.size:
            self.set_origin(*old.lines[-3:])  # nothing has used the last .loc yet

    def set_origin(self, file: int, line: int, column: int) -> None:
        self.section.lines += self.section.size, file, line, column

    def label(self, name: str) -> None:
        here = self.here
        if self._fresh_labels and self.symbols.labels[self._fresh_labels[-1]] != here:
            self._fresh_labels = []
        self._fresh_labels.append(self.symbols.define(name, here))

    def emit(self, data: bytes, count: int = 1) -> None:
        if self.section.kind == "bss":
            if any(data):
                raise AssemblyError(f"the section '{self.section.name}' can only hold zeros")
            self.section.reserved += len(data) * count
            if self.section.reserved >> 48:
                raise AssemblyError("this section is larger than any address space")
            return
        self._filled += len(data) * count
        if self._filled > MAX_CONTENTS:
            limit = f"{MAX_CONTENTS >> 20} MiB"
            raise AssemblyError(f"a file may hold {limit} of initialised data; use .bss for zeros")
        self.section.data += data * count

    def align(self, alignment: int, fill: bytes = b"", moves_labels: bool = False) -> None:
        """Pad with `fill`, or else with nops in code and zeros in data."""
        self.section.alignment = max(self.section.alignment, alignment)
        before, gap = self.here, -self.section.size % alignment
        if not gap:
            return
        nops = gap // 4 if self.section.kind == "text" and not fill else 0
        self.emit(fill or b"\0", gap - 4 * nops)
        if nops:
            self.emit(self.nop, nops)
        for name in self._fresh_labels if moves_labels else ():
            if self.symbols.labels[name] == before:
                self.symbols.labels[name] = self.here

    def apply(self, fixup: Fixup) -> None:
        """Fill in the bytes, or leave a relocation if only the linker can."""
        section, offset, how = self.sections[fixup.place[0]], fixup.place[1], fixup.how
        target, addend = self._target(fixup.expression)
        if isinstance(how, int):
            if target == ABSOLUTE:
                section.data[offset : offset + how] = pack_integer(addend, how)
                return
            if str(how) not in self.dialect.relocations:
                raise AssemblyError(f"an address does not fit in {8 * how} bits")
            how = self.dialect.relocations[str(how)]
        if offset + how.size > len(section.data):
            raise AssemblyError("a second instruction must follow this one")
        if how.is_relative and target == section.index:
            try:
                set_bits(section.data, offset, how.size, how.bits(addend, offset, 0))
            except EncodingError as error:
                raise AssemblyError(str(error)) from None
        else:
            index = self.targets.setdefault(target, len(self.targets))
            section.relocations += offset, how.number, index, addend

    def _home(self, label: str) -> OpenSection:
        return self.sections[self.symbols.labels[label][0]]

    def _target(self, expression: Expression) -> tuple[str | int, int]:
        name, addend = self.symbols.resolve(expression)
        if not name:
            return ABSOLUTE, addend
        if name in self.symbols.labels and not (home := self._home(name)).kind:
            raise AssemblyError(f"'{name}' is in the section '{home.name}', which is not loaded")
        if name in self.symbols.labels and self.symbols.bindings.get(name, "local") == "local":
            section, offset = self.symbols.labels[name]
            return section, signed(addend + offset)
        if is_temporary(name) and name not in self.symbols.labels:
            raise self.symbols.undefined(name)
        return name, addend

    def _definition(self, name: str) -> Definition | None:
        symbols = self.symbols
        base, addend = symbols.resolve(name)
        binding = symbols.bindings.get(name, "local")
        if not base and binding != "local":
            return Definition(ABSOLUTE, addend, 0, False, binding)
        if base not in symbols.labels or not self._home(base).kind:
            return None
        section, offset = symbols.labels[base]
        is_code = self._home(base).kind == "text" and binding != "local"
        is_function = symbols.types.get(name, is_code)
        return Definition(
            section, offset + addend, symbols.sizes.get(name, 0), is_function, binding
        )

    def close(self) -> ObjectFile:
        symbols = self.symbols
        definitions = {
            name: definition
            for name in [*symbols.labels, *symbols.equates]
            if not is_temporary(name) or name in symbols.bindings
            if (definition := self._definition(name))
        }
        weak = frozenset(name for name, how in symbols.bindings.items() if how == "weak")
        closed = [section.close() for section in self.sections]
        return ObjectFile(self.name, closed, definitions, list(self.targets), weak, self.files)

"""The assembler's directives. Each is a method that takes the text after the directive's name."""

import math
import re
from collections.abc import Callable
from functools import partial

from isalab.binary.builder import Builder, Fixup, OpenSection, pack_integer
from isalab.binary.objects import Binding, Kind
from isalab.binary.syntax import (
    NAME,
    AssemblyError,
    Expression,
    parse_expression,
    parse_string,
    split_list,
)
from isalab.diagnostics import did_you_mean
from isalab.isa.floats import double_bits, float_bits

MAX_ALIGNMENT_BITS = 20

_KINDS: dict[str, Kind | None] = {
    "text": "text", "rodata": "rodata", "rdata": "rodata", "data": "data", "sdata": "data",
    "bss": "bss", "sbss": "bss", "note": None, "comment": None, "mdebug": None,
}  # fmt: skip
_UNSUPPORTED_SECTIONS = dict.fromkeys(["tdata", "tbss"], "thread-local storage") | dict.fromkeys(
    ["init", "fini", "init_array", "fini_array", "ctors", "dtors"], "code that runs outside main"
)
# These describe the code for other tools, and change none of its bytes.
_IGNORED = """.frame .mask .fmask .prologue .ident .module .nan .arch .option .abicalls .insn
    .gnu_attribute .hidden .protected .internal .extern"""
_IGNORED_SETTINGS = re.compile(
    r"(no)?(macro|volatile|move|bopt|sym32|oddspreg)|nomips16|nomicromips|hardfloat"
    r"|mips(0|[1-5]|32|64|32r2|64r2)|arch=.*|fp=64|(no)?loongson-.*"
)
_NAME = re.compile(NAME)
_LOC = re.compile(r"([0-9]{1,9})\s+([0-9]{1,9})(?:\s+([0-9]{1,9}))?(?:\s+[a-z].*)?")


def _arguments(text: str, least: int, most: int) -> list[str]:
    """The operands, with "" for the optional ones that are absent."""
    parts = split_list(text)
    if not least <= len(parts) <= most:
        count = f"{least} to {most}" if least < most else str(least)
        raise AssemblyError(f"this directive takes {count} operands, not {len(parts)}", text)
    return parts + [""] * (most - len(parts))


def _name(text: str) -> str:
    if not _NAME.fullmatch(text):
        raise AssemblyError("expected the name of a symbol", text)
    return text


def _section_kind(name: str, flags: str, content: str) -> Kind | None:
    family = name.lstrip(".").partition(".")[0]
    if family in _UNSUPPORTED_SECTIONS:
        raise AssemblyError(f"{_UNSUPPORTED_SECTIONS[family]} ({name}) is not supported", name)
    if family in _KINDS:
        return _KINDS[family]
    if not flags:
        return None if family.startswith("debug") else "data"
    letters = parse_string(flags)
    if b"a" not in letters:
        return None
    if b"x" in letters:
        return "text"
    return "bss" if "nobits" in content else "data" if b"w" in letters else "rodata"


class Directives:
    def __init__(self, out: Builder) -> None:
        self.out, self.symbols = out, out.symbols
        self.file_numbers: dict[int, int] = {}  # from those of .file to indices in `out.files`
        self.section_stack: list[tuple[OpenSection, OpenSection]] = []
        self.settings_stack: list[tuple[bool, bool]] = []
        self.handlers: dict[str, Callable[[str], None]] = {
            ".section": self.section,
            ".pushsection": self.push_section,
            ".popsection": self.pop_section,
            ".previous": lambda _: out.switch(out.previous),
            ".globl": partial(self.bind, "global"),
            ".global": partial(self.bind, "global"),
            ".weak": partial(self.bind, "weak"),
            ".local": partial(self.bind, "local"),
            ".comm": partial(self.common, "common"),
            ".lcomm": partial(self.common, "local"),
            ".type": self.type,
            ".size": self.size,
            ".ent": self.begin_function,
            ".end": self.end_function,
            ".set": self.set,
            ".equ": self.equate,
            ".file": self.file,
            ".loc": self.loc,
        }
        for name in ".text", ".data", ".bss", ".rdata", ".rodata", ".sdata", ".sbss":
            self.handlers[name] = partial(self.named_section, name)
        self.handlers |= dict.fromkeys(_IGNORED.split(), lambda _: None)
        self.emitters: dict[str, Callable[[str], None]] = {
            ".ascii": partial(self.strings, b""),
            **dict.fromkeys([".asciz", ".asciiz", ".string"], partial(self.strings, b"\0")),
            **dict.fromkeys([".zero", ".space", ".skip"], self.space),
            **dict.fromkeys([".float", ".single"], partial(self.floats, 4)),
            ".double": partial(self.floats, 8),
            ".fill": self.fill,
            ".align": self.align,
            ".p2align": self.align_to_power,
            ".balign": self.align_to_bytes,
            ".word": partial(self.integers, out.dialect.word_size, True),
        }
        for size, names in (1, "byte"), (2, "half hword short"), (4, "long int"), (8, "dword quad"):
            self.emitters |= {f".{n}": partial(self.integers, size, True) for n in names.split()}
            self.emitters[f".{size}byte"] = partial(self.integers, size, False)

    def run(self, name: str, text: str) -> None:
        if handler := self.handlers.get(name):
            handler(text)
        elif name in self.emitters and self.out.section.kind:
            self.emitters[name](text)
        elif self.out.section.kind and not name.startswith(".cfi_"):
            hint = did_you_mean(name, [*self.handlers, *self.emitters])
            raise AssemblyError(f"the directive '{name}' is not supported{hint}")

    def expression(self, text: str) -> Expression:
        return self.symbols.bind(parse_expression(text), self.out.here)

    def constant(self, text: str, low: int, high: int) -> int:
        base, value = self.symbols.resolve(self.expression(text))
        if base:
            raise AssemblyError(f"'{text}' must be a constant that is known by this line", text)
        if not low <= value <= high:
            raise AssemblyError(f"{value} is out of range: {low} to {high}", text)
        return value

    def byte(self, text: str) -> bytes:
        return pack_integer(self.constant(text, -128, 255), 1) if text else b""

    def section(self, text: str) -> None:
        name, flags, content, *_ = _arguments(text, 1, 6)
        name = name.strip('"')
        self.out.switch(self.out.open(name, _section_kind(name, flags, content)))

    def named_section(self, name: str, text: str) -> None:
        if text:
            raise AssemblyError(f"'{name}' takes no operand: the linker places sections", text)
        self.section(".rodata" if name == ".rdata" else name)

    def push_section(self, text: str) -> None:
        self.section_stack.append((self.out.previous, self.out.section))
        self.section(text)

    def pop_section(self, text: str) -> None:
        if not self.section_stack:
            raise AssemblyError("this .popsection has no .pushsection")
        for section in self.section_stack.pop():
            self.out.switch(section)

    def bind(self, binding: Binding, text: str) -> None:
        for name in map(_name, split_list(text) or [""]):
            if binding != "global" or self.symbols.bindings.get(name) != "weak":
                self.symbols.bindings[name] = binding

    def common(self, binding: Binding, text: str) -> None:
        name, size, alignment = _arguments(text, 2, 3)
        out = self.out
        saved = out.section, out.previous
        out.section = out.open(f".bss.{_name(name)}", "bss")
        self.align_to_bytes(alignment or "8")
        out.label(name)
        self.symbols.sizes[name] = self.constant(size, 0, 1 << 48)
        out.emit(b"\0", self.symbols.sizes[name])
        if self.symbols.bindings.get(name) != "local":
            self.symbols.bindings[name] = binding
        out.section, out.previous = saved

    def type(self, text: str) -> None:
        name, kind = _arguments(text, 2, 2)
        self.symbols.types[_name(name)] = kind.strip('@%"') in ("function", "STT_FUNC")

    def size(self, text: str) -> None:
        name, size = _arguments(text, 2, 2)
        self.symbols.sizes[_name(name)] = self.constant(size, 0, 1 << 48)

    def begin_function(self, text: str) -> None:
        self.symbols.types[_name(re.split(r"[\s,]", text)[0])] = True

    def end_function(self, text: str) -> None:
        if text in self.symbols.labels and text not in self.symbols.sizes:
            self.size(f"{text},.-{text}")

    def equate(self, text: str) -> None:
        name, value = _arguments(text, 2, 2)
        self.symbols.equate(_name(name), self.expression(value))
        # Reported at the end of the file, if it is circular or never gets a meaning.
        self.out.equated.append((name, self.out.position))

    def set(self, text: str) -> None:
        out = self.out
        if "," in text:
            self.equate(text)
        elif text in ("reorder", "noreorder"):
            out.reorder = text == "reorder"
        elif text in ("at", "noat"):
            out.may_use_temporary = text == "at"
        elif text == "push":
            self.settings_stack.append((out.reorder, out.may_use_temporary))
        elif text == "pop":
            if not self.settings_stack:
                raise AssemblyError("this .set pop has no .set push")
            out.reorder, out.may_use_temporary = self.settings_stack.pop()
        elif not _IGNORED_SETTINGS.fullmatch(text):
            hint = did_you_mean(text, ["reorder", "noreorder", "at", "noat", "push", "pop"])
            raise AssemblyError(f"the setting '{text}' is not supported{hint}", text)

    def file(self, text: str) -> None:
        if numbered := re.fullmatch(r'([0-9]{1,9})\s+(".*")', text):
            self.file_numbers[int(numbered[1])] = len(self.out.files)
            self.out.files.append(parse_string(numbered[2]).decode(errors="surrogateescape"))
        else:
            parse_string(text)

    def loc(self, text: str) -> None:
        if not (numbers := _LOC.fullmatch(text)):
            raise AssemblyError("expected '.loc file line column'", text)
        file, line = int(numbers[1]), int(numbers[2])
        if line and file not in self.file_numbers:
            raise AssemblyError(f"no .file directive has given the number {file}", text)
        if not self.out.has_locs:
            self.out.has_locs = True
            for section in self.out.sections:
                section.lines.clear()
        self.out.set_origin(self.file_numbers.get(file, 0), line, int(numbers[3] or 0))

    def align_naturally(self, size: int) -> None:
        if self.out.aligns_data:
            self.out.align(size, moves_labels=True)

    def integers(self, size: int, is_aligned: bool, text: str) -> None:
        out = self.out
        if is_aligned:
            self.align_naturally(size)
        for piece in split_list(text):
            value = self.expression(piece)
            if not isinstance(value, int):
                if out.section.kind == "bss":
                    raise AssemblyError(f"the section '{out.section.name}' can only hold zeros")
                out.fixups.append(Fixup(out.here, value, size, out.position, piece))
            try:
                out.emit(pack_integer(value if isinstance(value, int) else 0, size))
            except AssemblyError as error:
                raise AssemblyError(str(error), piece) from None

    def floats(self, size: int, text: str) -> None:
        self.align_naturally(size)
        for piece in split_list(text):
            try:
                value = float.fromhex(piece) if "x" in piece else float(piece)
            except (ValueError, OverflowError):
                raise AssemblyError("expected a floating-point number", piece) from None
            if math.isnan(value) and self.out.dialect.isa.default_nans:
                bits = self.out.dialect.isa.default_nans[size == 8]
            else:
                bits = double_bits(value) if size == 8 else float_bits(value)
            self.out.emit(pack_integer(bits, size))

    def strings(self, ending: bytes, text: str) -> None:
        for piece in split_list(text):
            self.out.emit(parse_string(piece) + ending)

    def space(self, text: str) -> None:
        size, fill = _arguments(text, 1, 2)
        self.out.emit(self.byte(fill) or b"\0", self.constant(size, 0, 1 << 48))

    def fill(self, text: str) -> None:
        count, size, value = _arguments(text, 1, 3)
        # GNU as takes only the low 32 bits of the value, however wide the items are.
        item = pack_integer(self.constant(value or "0", -(1 << 31), (1 << 32) - 1), 4) + bytes(4)
        self.out.emit(item[: self.constant(size or "1", 1, 8)], self.constant(count, 0, 1 << 48))

    def align(self, text: str) -> None:
        """Unlike the other two, .align takes a label just before it along; 0 stops .word too."""
        power, fill = _arguments(text, 1, 2)
        bits = self.constant(power, 0, MAX_ALIGNMENT_BITS)
        self.out.aligns_data = bits > 0
        self.out.align(1 << bits, self.byte(fill), moves_labels=True)

    def align_to_power(self, text: str) -> None:
        power, fill, limit = _arguments(text, 1, 3)
        self.pad(1 << self.constant(power, 0, MAX_ALIGNMENT_BITS), fill, limit)

    def align_to_bytes(self, text: str) -> None:
        size, fill, limit = _arguments(text, 1, 3)
        alignment = self.constant(size, 0, 1 << MAX_ALIGNMENT_BITS) or 1
        if alignment.bit_count() != 1:
            raise AssemblyError(f"the alignment {alignment} is not a power of two", size)
        self.pad(alignment, fill, limit)

    def pad(self, alignment: int, fill: str, limit: str) -> None:
        most = self.constant(limit or "0", 0, 1 << 48) or alignment
        section = self.out.section
        section.alignment = max(section.alignment, alignment)
        if -section.size % alignment <= most:
            self.out.align(alignment, self.byte(fill))

"""The linker: choose the sections that the program can reach, place them, and fill in addresses.

Code comes first, then constants, then variables, each on pages of its own. Within each, sections
keep the order of the files, the user's before the library's. If any address is loaded from a global
offset table (GOT), that comes ahead of the variables, within reach of _gp.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from random import Random

from isalab.binary.builder import set_bits
from isalab.binary.dialect import Dialect
from isalab.binary.executable import Executable, Fixed, LineTable, Segment, Symbol
from isalab.binary.instructions import encoder_for
from isalab.binary.objects import ABSOLUTE, Definition, Kind, ObjectFile, Section, quads
from isalab.binary.shadowing import unshadowed
from isalab.diagnostics import NOWHERE, CompileError, Diagnostic, Origin, did_you_mean
from isalab.isa.floats import MASK64
from isalab.isa.table import EncodingError

ENTRY = "_start"
WIDEST_GAP = 128  # between shuffled functions: as wide as the widest cache line
_STRENGTH = {"weak": 0, "common": 1, "global": 2}
_SEGMENTS: list[tuple[Kind, ...]] = [("text",), ("rodata",), ("data", "bss")]
_PROVIDED = ("_gp", "_end")  # unless the program has its own

Part = tuple[int, int]  # the index of an object, and of a section in it


def _error(origin: Origin, message: str, *notes: Diagnostic) -> CompileError:
    return CompileError(Diagnostic(origin, "error", message, notes=notes))


def _round_up(address: int, alignment: int) -> int:
    return address + -address % alignment


class _Linker:
    def __init__(
        self,
        objects: Sequence[ObjectFile],
        library: Sequence[ObjectFile],
        dialect: Dialect,
        layout_seed: int = 0,
        order: Sequence[str] = (),
    ) -> None:
        self.layout_seed, self.ranks = layout_seed, {name: n for n, name in enumerate(order)}
        self.objects, self.user_count, self.dialect = [*objects, *library], len(objects), dialect
        self.owners: dict[str, int] = {}  # the object whose definition of a global name counts
        self.addresses: dict[Part, int] = {}
        self.provided: dict[str, int] = {}
        self.slots: dict[tuple[str | Part, int, int], int] = {}  # target, addend, relocation
        for index, file in enumerate(self.objects):
            for name, definition in file.definitions.items():
                if definition.binding == "local":
                    continue
                if name not in self.owners or self._overrides(name, index):
                    self.owners[name] = index

    def _overrides(self, name: str, index: int) -> bool:
        owner = self.owners[name]
        if owner < self.user_count <= index:
            return False
        old, new = (self.objects[i].definitions[name] for i in (owner, index))
        if old.binding == new.binding == "global":
            first = Diagnostic(self._defined_at(name, owner), "note", "it is first defined here")
            raise _error(self._defined_at(name, index), f"multiple definition of '{name}'", first)
        if old.binding == new.binding == "common":
            return new.size > old.size
        return _STRENGTH[new.binding] > _STRENGTH[old.binding]

    def _defined_at(self, name: str, index: int) -> Origin:
        definition = self.objects[index].definitions[name]
        return self.objects[index].origin_at(definition.section, definition.offset)

    def section(self, part: Part) -> Section:
        return self.objects[part[0]].sections[part[1]]

    def locate(self, name: str) -> tuple[Part, int]:
        definition = self.objects[self.owners[name]].definitions[name]
        return (self.owners[name], definition.section), definition.offset

    def undefined(self, name: str, origin: Origin | None) -> CompileError:
        """`origin` is that of the use, or None if the user's code is not what wants the name."""
        # A misspelt call may be meant for the library; a misspelt `main` is the user's own.
        known = (each for each, owner in self.owners.items() if origin or owner < self.user_count)
        # Of the library's hundreds of names, some are always fairly near.
        hint = did_you_mean(name, known, cutoff=0.8 if origin else 0.7)
        for file in self.objects[: self.user_count]:
            if name in file.definitions:
                hint = f"; {file.name} has one, but it is static, or lacks a .globl"
        if origin:
            return _error(origin, f"undefined reference to '{name}'{hint}")
        program = Origin(self.objects[0].name, 0, 0) if self.objects else NOWHERE
        return _error(program, f"undefined reference to '{name}', which start-up needs{hint}")

    def uses(self, part: Part) -> Iterator[Part]:
        file = self.objects[part[0]]
        for offset, _, index, _ in quads(self.section(part).relocations):
            target = file.targets[index]
            if isinstance(target, int):
                yield part[0], target
            elif target in self.owners:
                yield self.locate(target)[0]
            elif target not in _PROVIDED and target not in file.weak_references:
                is_start_up = part[0] >= self.user_count and target == "main"
                raise self.undefined(
                    target, None if is_start_up else file.origin_at(part[1], offset)
                )

    def reachable(self, roots: Iterable[Part]) -> list[Part]:
        queue = [part for part in roots if part[1] != ABSOLUTE]
        seen = set(queue)
        for part in queue:  # it grows as it is read
            for used in self.uses(part):
                if used not in seen and used[1] != ABSOLUTE:
                    seen.add(used)
                    queue.append(used)
        return sorted(seen)

    def make_got(self, parts: list[Part]) -> list[Part]:
        """Add an object that holds the GOT, if one is needed. It is filled in with the rest."""
        relocations = self.dialect.relocations_by_number
        for part in parts:
            for _, number, index, addend in quads(self.section(part).relocations):
                if relocations[number].in_slot:
                    key = self._slot_key(part, index), addend, number
                    self.slots.setdefault(key, 8 * len(self.slots))
        if not self.slots:
            return []
        got = Section(".got", "data", 16, 8 * len(self.slots), b"", b"", b"")
        self.objects.append(ObjectFile("the GOT", [got], {}, [], frozenset(), []))
        return [(len(self.objects) - 1, 0)]

    def _slot_key(self, part: Part, index: int) -> str | Part:
        target = self.objects[part[0]].targets[index]
        return target if isinstance(target, str) else (part[0], target)

    def _got_contents(self) -> bytes:
        data = bytearray()
        for target, addend, number in self.slots:
            base = self.address(target) if isinstance(target, str) else self.part_address(target)
            in_slot = self.dialect.relocations_by_number[number].in_slot
            assert in_slot
            data += (in_slot(base + addend) & MASK64).to_bytes(8, "little")
        return bytes(data)

    def place(self, parts: list[Part]) -> list[tuple[range, list[Part]]]:
        """Give each section an address, and return the extent and sections of each segment."""
        address, groups = self.dialect.base, []
        for kinds in _SEGMENTS:
            start = address = _round_up(address, self.dialect.page_size)
            members = [part for kind in kinds for part in parts if self.section(part).kind == kind]
            gaps = self.shuffle(members) if self.layout_seed and "text" in kinds else {}
            members.sort(key=lambda part: self.ranks.get(self.section(part).name, len(self.ranks)))
            for part in members:
                address += 0 if self.section(part).name in self.ranks else gaps.get(part, 0)
                self.addresses[part] = _round_up(address, self.section(part).alignment)
                address = self.addresses[part] + self.section(part).size
            groups.append((range(start, address), members))
        self.provided = {"_gp": start + 0x8000, "_end": address}
        if address - self.dialect.base > self.dialect.reach:
            largest = max(parts, key=lambda part: self.section(part).size)
            raise _error(
                self.objects[largest[0]].origin_at(largest[1], 0),
                f"the program takes {address - self.dialect.base >> 20} MiB, most of all for "
                f"'{self.section(largest).name}'; its code can address {self.dialect.reach >> 20}",
            )
        return groups

    def shuffle(self, parts: list[Part]) -> dict[Part, int]:
        """Put code in a random order, and give the gap to leave ahead of each part.

        Both follow from the seed and the part's name, so two builds are shuffled alike.
        """
        draws = {p: Random(f"{self.layout_seed} {self.section(p).name}").random() for p in parts}
        parts.sort(key=draws.__getitem__)
        return {part: 4 * (int(draw * 2**53) % (WIDEST_GAP // 4)) for part, draw in draws.items()}

    def part_address(self, part: Part) -> int:
        return 0 if part[1] == ABSOLUTE else self.addresses[part]

    def address(self, target: str | int, index: int = 0) -> int:
        """Of a global name, or of a section of the object with this index."""
        if isinstance(target, int):
            return self.part_address((index, target))
        if target not in self.owners:
            return self.provided.get(target, 0)
        part, offset = self.locate(target)
        return self.part_address(part) + offset

    def relocated(self, part: Part) -> bytes | bytearray:
        file, section = self.objects[part[0]], self.section(part)
        if self.slots and file is self.objects[-1]:
            return self._got_contents()
        if not section.relocations:
            return section.data
        data, start, gp = bytearray(section.data), self.addresses[part], self.provided["_gp"]
        for offset, number, index, addend in quads(section.relocations):
            relocation, target = self.dialect.relocations_by_number[number], file.targets[index]
            address = self.address(target, part[0]) + addend
            if relocation.in_slot:
                got = self.addresses[len(self.objects) - 1, 0]
                address = got + self.slots[self._slot_key(part, index), addend, number]
            try:
                bits = relocation.bits(address, start + offset, gp)
            except EncodingError as error:
                what = f"'{target}'" if isinstance(target, str) else "this address"
                origin = file.origin_at(part[1], offset)
                raise _error(origin, f"cannot reach {what} from here: {error}") from None
            set_bits(data, offset, relocation.size, bits)
        return data

    def fixed(self) -> list[Fixed]:
        found = []
        for part, start in self.addresses.items():
            for offset, number, index, addend in quads(self.section(part).relocations):
                target = self.objects[part[0]].targets[index]
                base = self.address(target, part[0])
                home = target
                if isinstance(target, str) and target in self.owners:
                    home = self.locate(target)[0][1]
                if home == ABSOLUTE or not base:
                    found.append(Fixed(start + offset, number, None, base + addend))
                else:
                    found.append(Fixed(start + offset, number, base, addend))
        return sorted(found, key=lambda each: each.place)

    def segment(self, extent: range, members: list[Part]) -> Segment:
        data, kind = bytearray(), self.section(members[0]).kind
        filler = encoder_for(self.dialect).nop if kind == "text" else bytes(4)
        for part in members:
            if self.section(part).kind != "bss":
                gap = self.addresses[part] - extent.start - len(data)
                data += bytes(gap % 4) + filler * (gap // 4) + self.relocated(part)
        is_writable = kind in ("data", "bss")
        return Segment(extent.start, bytes(data), len(extent), is_writable, kind == "text")

    def symbols(self) -> Iterator[Symbol]:
        def is_linked(name: str, index: int, definition: Definition) -> bool:
            is_current = definition.binding == "local" or self.owners[name] == index
            return (index, definition.section) in self.addresses and is_current

        for index in sorted({index for index, _ in self.addresses}):
            for name, it in self.objects[index].definitions.items():
                if is_linked(name, index, it):
                    address = self.addresses[index, it.section] + it.offset & MASK64
                    yield Symbol(name, address, it.size, it.is_function, it.binding != "local")
        for name, address in self.provided.items():
            if name not in self.owners:
                yield Symbol(name, address, 0, False, True)

    def link(self, roots: Iterable[Part]) -> Executable:
        parts = self.reachable(roots)
        groups = self.place(self.make_got(parts) + parts)
        text, code = groups[0]
        placed = [(self.objects[p[0]], self.section(p), self.addresses[p]) for p in code]
        return Executable(
            machine=self.dialect.machine,
            entry=text.start,
            segments=[self.segment(extent, members) for extent, members in groups if extent],
            code=[text] if text else [],
            symbols=list(self.symbols()),
            read_lines=partial(_line_table, placed),
            read_relocations=self.fixed,
        )


def _line_table(placed: list[tuple[ObjectFile, Section, int]]) -> LineTable:
    origins: dict[int, Origin] = {}  # a later entry for an address replaces an earlier one
    for file, section, start in placed:
        origins.update((start + offset, origin) for offset, origin in file.origins(section))
        origins[start + section.size] = NOWHERE
    table: LineTable = []
    for address, origin in origins.items():
        if origin != (table[-1][1] if table else NOWHERE):
            table.append((address, origin))
    return table


def link(
    objects: Sequence[ObjectFile],
    library: Sequence[ObjectFile],
    dialect: Dialect,
    layout_seed: int = 0,
    order: Sequence[str] = (),
) -> Executable:
    """Make a program that starts at `_start`. The library supplies what `objects` do not.

    Functions keep their order, unless a `layout_seed` shuffles them. The sections that are
    named in `order` come first, in that order.
    """
    linker = _Linker(objects, unshadowed(library, objects), dialect, layout_seed, order)
    if ENTRY not in linker.owners:
        raise linker.undefined(ENTRY, None)
    executable = linker.link([linker.locate(ENTRY)[0]])
    executable.entry = linker.address(ENTRY)
    if not executable.is_code(executable.entry):
        origin = linker.objects[linker.owners[ENTRY]].name
        raise _error(Origin(origin, 0, 0), f"'{ENTRY}' must label an instruction")
    return executable


def members_used(
    objects: Sequence[ObjectFile], library: Sequence[ObjectFile], dialect: Dialect
) -> set[int]:
    """The positions in the library of the files that a link would take something from."""
    linker = _Linker(objects, unshadowed(library, objects), dialect)
    parts = linker.reachable([linker.locate(ENTRY)[0]])
    return {index - len(objects) for index, _ in parts if index >= len(objects)}


def link_whole(file: ObjectFile, dialect: Dialect) -> Executable:
    """Place every section of one object, which need not be a program."""
    return _Linker([file], [], dialect).link((0, index) for index in range(len(file.sections)))

"""An executable file as the optimiser needs it: every header, symbol and kept relocation."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from isalab import targets
from isalab.binary import elf, read_elf
from isalab.binary.elf import Symbol
from isalab.diagnostics import InputError


class Kept(NamedTuple):
    """A relocation that the linker applied, and left in the file."""

    place: int
    number: int
    symbol: Symbol
    addend: int


class Image:
    def __init__(self, data: bytes, name: str) -> None:
        self.name, self.data = name, data
        self.executable = read_elf(data, name)
        self.target = targets.for_executable(self.executable, name)
        self.header = header = elf.Header(*elf.HEADER.unpack_from(data))
        try:
            rows = self._table(header.segments_offset, header.segment_count, elf.PROGRAM_HEADER)
            self.segments = [elf.ProgramHeader(*row) for row in rows]
            self.sections = self._sections()
            self.symbols = self._symbols()
            self.relocations = list(self._relocations())
        except (struct.error, IndexError, ValueError) as error:
            raise self.refusal(f"the ELF file is truncated or damaged ({error})") from None
        if not self.relocations:
            raise self.refusal(
                "it has no relocations; link it with --emit-relocs "
                "(for GCC, -Wl,--emit-relocs), and do not strip it"
            )
        self.loads = [each for each in self.segments if each.type == elf.PT_LOAD]
        self.extent = range(self.loads[0].address, self.loads[-1].address + self.loads[-1].size)
        self.code = range(self.executable.code[0].start, self.executable.code[-1].stop)
        self.gp = next((symbol.address for symbol in self.symbols if symbol.name == "_gp"), 0)
        self._check_shape()

    def refusal(self, problem: str) -> InputError:
        return InputError(f"{self.name}: error: {problem}")

    def offset_of(self, address: int, size: int = 1) -> int:
        """Where in the file some loaded bytes are."""
        for each in self.loads:
            if each.address <= address <= each.address + each.file_size - size:
                return each.offset + address - each.address
        raise self.refusal(f"the ELF file is damaged: it holds nothing for address {address:#x}")

    def read(self, address: int, size: int) -> int:
        start = self.offset_of(address, size)
        return int.from_bytes(self.data[start : start + size], "little")

    def section(self, name: str) -> elf.Section | None:
        return next((each for each in self.sections if each.name == name), None)

    def is_in_code(self, symbol: Symbol) -> bool:
        is_placed = symbol.section < len(self.sections)
        return is_placed and bool(self.sections[symbol.section].flags & elf.SHF_EXECINSTR)

    def contents(self, section: elf.Section) -> bytes:
        return self.data[section.offset : section.offset + section.size]

    def _table(self, start: int, count: int, form: struct.Struct) -> Iterator[tuple[int, ...]]:
        return (form.unpack_from(self.data, start + form.size * n) for n in range(count))

    def _string(self, offset: int) -> str:
        return self.data[offset : self.data.index(0, offset)].decode(errors="surrogateescape")

    def _sections(self) -> list[elf.Section]:
        header = self.header
        rows = list(self._table(header.sections_offset, header.section_count, elf.SECTION_HEADER))
        names = rows[header.names_section][4] if rows else 0  # that section's offset
        return [
            elf.Section(self._string(names + name), kind, at, size, flags, address, *rest)
            for name, kind, flags, address, at, size, *rest in rows
        ]

    def _symbols(self) -> list[Symbol]:
        return [
            Symbol(self._string(self.sections[table.link].offset + name), *rest)
            for table in self.sections
            if table.type == elf.SHT_SYMTAB
            for name, *rest in elf.SYMBOL.iter_unpack(self.contents(table))
        ]

    def _relocations(self) -> Iterator[Kept]:
        for table in self.sections:
            if table.type == elf.SHT_RELA and self.sections[table.info].flags & elf.SHF_ALLOC:
                for place, info, addend in elf.RELOCATION.iter_unpack(self.contents(table)):
                    index, number = self.target.dialect.read_relocation_info(info)
                    if number:
                        yield Kept(place, number, self.symbols[index], addend)

    def _check_shape(self) -> None:
        if self.code.start % 4 or len(self.code) % 4:
            raise self.refusal("its code is not made of whole, aligned words")
        self.offset_of(self.code.start, len(self.code))
        for each in self.sections:
            is_data = each.flags & elf.SHF_ALLOC and not each.flags & elf.SHF_EXECINSTR
            if is_data and each.size and each.address in self.code:
                raise self.refusal(f"its section '{each.name}' lies between two sections of code")
            if is_data and each.type in (elf.SHT_REL, elf.SHT_RELA) and any(self.contents(each)):
                raise self.refusal(f"it relocates itself as it starts, by '{each.name}'")
        if stub := next((s.name for s in self.symbols if s.name.startswith(".pic.")), None):
            raise self.refusal(
                f"the linker's stub '{stub}' has no relocations; "
                "compile without -mno-abicalls, -mplt and -msym32"
            )

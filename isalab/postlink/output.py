"""The new file: the old one with other code in the middle, and headers and symbols to match.

What follows the code keeps its place relative to the code's old end. What precedes it moves by
whole pages, as far as the new code needs.
"""

import hashlib

from isalab.binary import elf
from isalab.binary.elf import ProgramHeader, Symbol
from isalab.binary.elf_writer import File, add_string
from isalab.postlink.addresses import Addresses
from isalab.postlink.encode import Encoder
from isalab.postlink.model import Lifted, size_of
from isalab.postlink.references import zone_of

LOWEST_ADDRESS = 0x10000  # Linux maps nothing below
NOTE_HEADER = 16  # the bytes ahead of a build id


class Writer:
    def __init__(self, program: Lifted, addresses: Addresses) -> None:
        self.program, self.addresses, self.image = program, addresses, program.image
        page = max(1, *(each.alignment for each in self.image.loads))
        self.growth = -((len(self.image.code) - addresses.size) // page) * page
        old_start = self.image.extent.start
        if old_start + program.shift - self.growth < min(LOWEST_ADDRESS, old_start):
            raise self.image.refusal("it is linked so low that its code has no room to grow")
        self.encoder = Encoder(program, addresses, program.shift - self.growth)
        self.start = self.image.offset_of(self.image.code.start)
        self.end = self.start + len(self.image.code)
        self.parts = {p.routine.start: p for p in addresses.parts if p.name == p.routine.name}

    def write(self) -> bytes:
        image, contents, code = self.image, self.program.contents, self.encoder.code
        stop = max(each.offset + each.file_size for each in image.loads)
        file = File(0)
        file.data += contents[: self.start] + code.ljust(len(image.code) + self.growth, b"\0")
        file.data += contents[self.end : stop]
        numbers = self._add_sections(file)
        self._add_symbols(file, numbers)
        file.add_lines(
            self.encoder.lines, range(self.encoder.start, self.encoder.start + len(code))
        )
        if extension := image.target.dialect.extension:
            file.add_section(elf.EXTENSION, elf.SHT_PROGBITS, extension.encode())
        self._put_headers(file)
        for note in file.sections:
            if note.name == ".note.gnu.build-id":  # the old one would find the old debug files
                digest = hashlib.shake_256(file.data).digest(max(note.size - NOTE_HEADER, 0))
                file.data[note.offset + NOTE_HEADER : note.offset + note.size] = digest
        return bytes(file.data)

    def _put_headers(self, file: File) -> None:
        sections_offset = file.add_section_headers()
        header = self.image.header._replace(
            entry=self.encoder.address(self.program.entry),
            sections_offset=sections_offset,
            section_count=len(file.sections),
            names_section=len(file.sections) - 1,
        )
        elf.HEADER.pack_into(file.data, 0, *header)
        for index, segment in enumerate(self.image.segments):
            place = header.segments_offset + index * elf.PROGRAM_HEADER.size
            elf.PROGRAM_HEADER.pack_into(file.data, place, *self._segment(segment))

    def _moved(self, address: int, offset: int) -> tuple[int, int]:
        if address >= self.image.code.stop:
            return address + self.program.shift, offset + self.growth
        return address + self.program.shift - self.growth, offset

    def _segment(self, old: ProgramHeader) -> ProgramHeader:
        if not old.size:
            return old
        address, offset = self._moved(old.address, old.offset)
        more = 0
        if old.address <= self.image.code.start < old.address + old.size:
            is_last = old.address + old.size == self.image.code.stop
            more = self.addresses.size - len(self.image.code) if is_last else self.growth
        sizes = old.file_size + more, old.size + more
        return ProgramHeader(old.type, old.flags, offset, address, address, *sizes, old.alignment)

    def _add_sections(self, file: File) -> dict[int, int]:
        """The loaded ones, with all code as `.text`. Gives their new numbers by their old."""
        numbers, text = {}, 0
        for index, old in enumerate(self.image.sections):
            if old.flags & elf.SHF_EXECINSTR and old.size:
                if not text:
                    text, place = len(file.sections), (self.start, self.addresses.size)
                    section = elf.Section(".text", old.type, *place, old.flags, self.encoder.start)
                    file.sections.append(section._replace(alignment=4))
                numbers[index] = text
            elif old.flags & elf.SHF_ALLOC:
                address, offset = self._moved(old.address, old.offset)
                numbers[index] = len(file.sections)
                file.sections.append(old._replace(address=address, offset=offset, info=0))
        for index, section in enumerate(file.sections):  # only the symbol table is linked to
            file.sections[index] = section._replace(link=section.link and len(file.sections))
        return numbers

    def _add_symbols(self, file: File, numbers: dict[int, int]) -> None:
        text = next(n for n, section in enumerate(file.sections) if section.name == ".text")
        symbols = [
            new._replace(section=numbers.get(old.section, old.section))
            for old in self.image.symbols[1:]
            if (old.section in numbers or not 0 < old.section < len(self.image.sections))
            and old.kind != elf.STT_SECTION
            and (new := self._symbol(old))
        ]
        named = {symbol.address for symbol in symbols if symbol.section == text and symbol.kind}
        for part in self.addresses.parts:
            if (address := self.encoder.labels[part.name]) not in named:
                symbols.append(
                    Symbol(part.name, elf.STT_FUNC, 0, text, address, size_of(part.blocks))
                )
        strings, entries = bytearray(1), [bytes(elf.SYMBOL.size)]
        for name, *rest in sorted(symbols, key=lambda symbol: not symbol.is_local):
            entries.append(elf.SYMBOL.pack(add_string(strings, name), *rest))
        file.add_symbols(entries, strings)

    def _symbol(self, old: Symbol) -> Symbol | None:
        """None for a label inside a routine, and for a routine that is gone."""
        zone = zone_of(old, self.image)
        if zone == "absolute":
            return old
        if zone != "code":
            return old._replace(address=self._moved(old.address, 0)[0])
        if not (part := self.parts.get(old.address)):
            return None
        is_as_it_was = part.routine.why_kept or not self.program.shift or not old.kind
        size = old.size if is_as_it_was else size_of(part.blocks)
        return old._replace(address=self.encoder.labels[part.name], size=size)

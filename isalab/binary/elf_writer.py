"""Write a static ELF64 executable, with a symbol table and DWARF 4 line information."""

import struct
from bisect import bisect_right

from isalab.binary import elf
from isalab.binary.dialect import Dialect
from isalab.binary.elf import Section
from isalab.binary.executable import Executable, Fixed, LineTable, Segment, Symbol
from isalab.isa.evaluate import signed


def _string(text: str) -> bytes:
    return text.encode(errors="surrogateescape").replace(b"\0", b"?") + b"\0"


def add_string(table: bytearray, text: str) -> int:
    table += (entry := _string(text))
    return len(table) - len(entry)


def _leb128(value: int) -> bytes:
    """Seven bits a byte. This is the signed form; readers of the unsigned one accept it too."""
    result = bytearray()
    while not -64 <= value < 64:
        result.append(value & 0x7F | 0x80)
        value >>= 7
    return bytes([*result, value & 0x7F])


def _with_length(data: bytes | bytearray) -> bytes:
    return struct.pack("<I", len(data)) + data


def _debug_line(lines: LineTable, code: range) -> bytes:
    copy, advance_pc, advance_line, set_file, set_column = (bytes([n]) for n in range(1, 6))
    set_address, end_sequence = b"\0\x09\x02", b"\0\x01\x01"
    files: dict[str, int] = {}
    program = bytearray(set_address + struct.pack("<Q", code.start))
    address, file, line = code.start, 1, 1
    for start, origin in lines:
        if start >= code.stop:
            break
        if origin.line and files.setdefault(origin.file, len(files) + 1) != file:
            file = files[origin.file]
            program += set_file + _leb128(file)
        program += advance_pc + _leb128(start - address) + set_column + _leb128(origin.column)
        program += advance_line + _leb128(origin.line - line) + copy
        address, line = start, origin.line
    program += advance_pc + _leb128(code.stop - address) + end_sequence
    # Instruction size, operations in each, is_stmt, line base and range, the first special opcode;
    # the operand counts of the standard opcodes; then no directories.
    header = struct.pack("<BBBbBB", 1, 1, 1, -5, 14, 13) + b"\0\1\1\1\1\0\0\0\1\0\0\1" + b"\0"
    header += b"".join(_string(name or "?") + b"\0\0\0" for name in files) + b"\0"
    return _with_length(struct.pack("<H", 4) + _with_length(header) + program)


def _debug_sections(lines: LineTable, code: range) -> dict[str, bytes]:
    """Tools find the line table through a compilation unit, so one spans the whole program."""
    if not lines:
        return {}
    # A DW_TAG_compile_unit with no children, and with a name, stmt_list, low_pc and high_pc.
    abbreviation = bytes([1, 0x11, 0, 0x03, 0x08, 0x10, 0x17, 0x11, 0x01, 0x12, 0x01, 0, 0, 0])
    unit = struct.pack("<HIBB", 4, 0, 8, 1) + _string(lines[0][1].file)
    unit += struct.pack("<IQQ", 0, code.start, code.stop)
    return {
        ".debug_abbrev": abbreviation,
        ".debug_info": _with_length(unit),
        ".debug_line": _debug_line(lines, code),
    }


def _loaded_sections(segment: Segment, offset: int) -> list[Section]:
    name = ".text" if segment.is_executable else ".data" if segment.is_writable else ".rodata"
    flags = (
        elf.SHF_ALLOC
        | elf.SHF_WRITE * segment.is_writable
        | elf.SHF_EXECINSTR * segment.is_executable
    )
    stored = len(segment.data)
    zeros = segment.size - stored
    sections = [
        Section(name, elf.SHT_PROGBITS, offset, stored, flags, segment.address, alignment=16),
        Section(".bss", elf.SHT_NOBITS, offset + stored, zeros, flags, segment.address + stored),
    ]
    return [section for section in sections if section.size]


def _symbol(symbol: Symbol, sections: list[Section], strings: bytearray) -> bytes:
    holders = (i for i, s in enumerate(sections) if 0 <= symbol.address - s.address < s.size)
    kind = elf.STT_FUNC if symbol.is_function else elf.STT_OBJECT if symbol.size else elf.STT_NOTYPE
    name, info = add_string(strings, symbol.name), symbol.is_global << 4 | kind
    return elf.SYMBOL.pack(name, info, 0, next(holders, elf.SHN_ABS), symbol.address, symbol.size)


class File:
    """An ELF file that grows at its end. Its headers are written last."""

    def __init__(self, header_size: int) -> None:
        self.data = bytearray(header_size)
        self.sections = [Section("", 0, 0, 0, alignment=0)]

    def append(self, data: bytes | bytearray, alignment: int = 1) -> int:
        self.data += bytes(-len(self.data) % alignment) + data
        return len(self.data) - len(data)

    def add_segment(self, segment: Segment, page_size: int) -> bytes:
        """Returns its program header."""
        skew = segment.address % page_size  # a file is mapped by whole pages
        offset = self.append(bytes(skew) + segment.data, page_size) + skew
        self.sections += _loaded_sections(segment, offset)
        flags = elf.PF_R | elf.PF_W * segment.is_writable | elf.PF_X * segment.is_executable
        place = offset, segment.address, segment.address
        return elf.PROGRAM_HEADER.pack(
            elf.PT_LOAD, flags, *place, len(segment.data), segment.size, page_size
        )

    def add_section(self, name: str, type: int, data: bytes | bytearray) -> None:
        self.sections.append(Section(name, type, self.append(data), len(data)))

    def add_table(self, name: str, type: int, entries: list[bytes], link: int, info: int) -> None:
        table = b"".join(entries)
        section = Section(name, type, self.append(table, 8), len(table), link=link, info=info)
        self.sections.append(section._replace(alignment=8, entry_size=len(entries[0])))

    def add_symbols(self, entries: list[bytes], strings: bytearray) -> None:
        """The local ones come first."""
        first_global = sum(elf.SYMBOL.unpack(entry)[1] >> 4 == 0 for entry in entries)
        self.add_table(".symtab", elf.SHT_SYMTAB, entries, len(self.sections) + 1, first_global)
        self.add_section(".strtab", elf.SHT_STRTAB, strings)

    def add_relocations(self, fixed: list[Fixed], dialect: Dialect) -> None:
        """Each names the symbol of a loaded section, which has that section's number."""
        symbols = next(
            n for n, section in enumerate(self.sections) if section.type == elf.SHT_SYMTAB
        )
        starts = [section.address for section in self.sections[:symbols]]
        tables: dict[int, list[bytes]] = {}
        for place, number, base, addend in fixed:
            home = 0 if base is None else bisect_right(starts, base) - 1
            info = dialect.relocation_info(home, number)
            entry = elf.RELOCATION.pack(place, info, signed((base or 0) + addend - starts[home]))
            tables.setdefault(bisect_right(starts, place) - 1, []).append(entry)
        for index, entries in tables.items():
            self.add_table(
                f".rela{self.sections[index].name}", elf.SHT_RELA, entries, symbols, index
            )

    def add_lines(self, lines: LineTable, code: range) -> None:
        for name, data in _debug_sections(lines, code).items():
            self.add_section(name, elf.SHT_PROGBITS, data)

    def add_section_headers(self) -> int:
        """Returns their offset."""
        strings = bytearray()
        names = [add_string(strings, s) for s in [*(s.name for s in self.sections), ".shstrtab"]]
        self.add_section(".shstrtab", elf.SHT_STRTAB, strings)
        headers = [
            elf.SECTION_HEADER.pack(name, s.type, s.flags, s.address, s.offset, s.size, *s[-4:])
            for name, s in zip(names, self.sections, strict=True)
        ]
        return self.append(b"".join(headers), 8)


def write_elf(executable: Executable, dialect: Dialect, emit_relocs: bool = False) -> bytes:
    """`emit_relocs` keeps the linker's relocations in the file, for the post-link optimiser."""
    segment_count = len(executable.segments) + 1
    file = File(elf.HEADER.size + segment_count * elf.PROGRAM_HEADER.size)
    segments = [file.add_segment(segment, dialect.page_size) for segment in executable.segments]
    segments.append(
        elf.PROGRAM_HEADER.pack(elf.PT_GNU_STACK, elf.PF_R | elf.PF_W, 0, 0, 0, 0, 0, 16)
    )
    strings, entries = bytearray(1), [bytes(elf.SYMBOL.size)]
    for index, section in enumerate(file.sections[1:] if emit_relocs else (), 1):
        entries.append(elf.SYMBOL.pack(0, elf.STT_SECTION, 0, index, section.address, 0))
    for symbol in sorted(executable.symbols, key=lambda symbol: symbol.is_global):
        entries.append(_symbol(symbol, file.sections, strings))
    file.add_symbols(entries, strings)
    if emit_relocs:
        file.add_relocations(executable.read_relocations(), dialect)
    if executable.code:
        file.add_lines(executable.lines, range(executable.code[0].start, executable.code[-1].stop))
    if dialect.extension:
        file.add_section(elf.EXTENSION, elf.SHT_PROGBITS, dialect.extension.encode())
    section_headers = file.add_section_headers()
    header = elf.Header(
        identity=b"\x7fELF\x02\x01\x01",  # 64-bit, little-endian, version 1
        type=elf.ET_EXEC,
        machine=executable.machine,
        version=1,
        entry=executable.entry,
        segments_offset=elf.HEADER.size,
        sections_offset=section_headers,
        flags=dialect.flags,
        size=elf.HEADER.size,
        segment_entry_size=elf.PROGRAM_HEADER.size,
        segment_count=segment_count,
        section_entry_size=elf.SECTION_HEADER.size,
        section_count=len(file.sections),
        names_section=len(file.sections) - 1,
    )
    headers = elf.HEADER.pack(*header) + b"".join(segments)
    file.data[: len(headers)] = headers
    return bytes(file.data)

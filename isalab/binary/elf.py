"""The ELF64 format, little-endian: its records and numbers, under the names that it gives them."""

import struct
from typing import NamedTuple

HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
PROGRAM_HEADER = struct.Struct("<IIQQQQQQ")
SECTION_HEADER = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
RELOCATION = struct.Struct("<Q8sq")

ET_EXEC, PT_LOAD, PT_GNU_STACK, SHN_ABS = 2, 1, 0x6474E551, 0xFFF1
PF_X, PF_W, PF_R = 1, 2, 4
SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_RELA, SHT_NOBITS, SHT_REL = 1, 2, 3, 4, 8, 9
SHF_WRITE, SHF_ALLOC, SHF_EXECINSTR = 1, 2, 4
STT_NOTYPE, STT_OBJECT, STT_FUNC, STT_SECTION, STT_TLS = 0, 1, 2, 3, 6
EXTENSION = ".isalab.instructions"  # the section that describes a user's own


class Header(NamedTuple):
    identity: bytes
    type: int
    machine: int
    version: int
    entry: int
    segments_offset: int
    sections_offset: int
    flags: int
    size: int
    segment_entry_size: int
    segment_count: int
    section_entry_size: int
    section_count: int
    names_section: int  # the one that holds the names of all


class Section(NamedTuple):
    name: str
    type: int
    offset: int
    size: int
    flags: int = 0
    address: int = 0
    link: int = 0
    info: int = 0
    alignment: int = 1
    entry_size: int = 0


class ProgramHeader(NamedTuple):
    type: int
    flags: int
    offset: int
    address: int
    physical_address: int
    file_size: int
    size: int
    alignment: int


class Symbol(NamedTuple):
    name: str
    info: int
    other: int
    section: int
    address: int
    size: int

    @property
    def kind(self) -> int:
        return self.info & 15

    @property
    def is_local(self) -> bool:
        return self.info >> 4 == 0

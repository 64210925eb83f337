"""From assembly text to executables and back: assembler, linker, ELF files and disassembler."""

from isalab.binary.assembler import assemble
from isalab.binary.dialect import Dialect
from isalab.binary.disassembler import disassemble
from isalab.binary.elf_reader import read_elf
from isalab.binary.elf_writer import write_elf
from isalab.binary.executable import Executable
from isalab.binary.linker import link, link_whole
from isalab.binary.objects import ObjectFile

__all__ = [
    "Dialect",
    "Executable",
    "ObjectFile",
    "assemble",
    "assemble_words",
    "disassemble",
    "link",
    "link_whole",
    "read_elf",
    "write_elf",
]


def assemble_words(text: str, name: str, dialect: Dialect) -> list[int]:
    """The code of one file, as it would be if the file were linked on its own."""
    return [word for _, word in link_whole(assemble(text, name, dialect), dialect).words()]

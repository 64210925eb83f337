"""GNU binutils as a reference for Loongson."""

import struct
import subprocess

from elftools.elf.elffile import ELFFile

from isalab.targets.loongson.dialect import DIALECT
from tests.references import cross

# -O0 keeps instructions out of delay slots, and the last option keeps a sync from each ll.
AS_OPTIONS = [
    "-march=loongson3a",
    "-msym32",
    "-non_shared",
    "-G0",
    "-O0",
    "-mno-fix-loongson3-llsc",
]


def run(name, *arguments, folder=None):
    done = subprocess.run([cross(name), *arguments], capture_output=True, text=True, cwd=folder)
    assert done.returncode == 0, done.stderr
    return done


def gnu_sections(text, folder):
    """The contents of each section, when linked where our linker puts a small program."""
    (folder / "gnu.s").write_text(text)
    run("as", *AS_OPTIONS, "--no-pad-sections", "gnu.s", "-o", "gnu.o", folder=folder)
    (folder / "script").write_text(
        f"SECTIONS {{ .text {DIALECT.base} : {{ *(.text*) }}"
        f" .data ALIGN({DIALECT.page_size}) : {{ *(.data*) }} /DISCARD/ : {{ *(.MIPS*) }} }}"
    )
    run("gcc", "-nostdlib", "-static", "-Wl,--build-id=none", "-Tscript", "gnu.o", folder=folder)
    with open(folder / "a.out", "rb") as file:
        return {section.name: section.data() for section in ELFFile(file).iter_sections()}


def gnu_words(text, folder):
    return [word for (word,) in struct.iter_unpack("<I", gnu_sections(text, folder)[".text"])]

"""An assembled file, waiting for the linker.

The C library is loaded in this form for every run, and most of it is never linked. So the long
tables of a section are packed into bytes, and unpacked only if the section is used.
"""

from array import array
from collections.abc import Iterator
from typing import Literal, NamedTuple

from isalab.diagnostics import NOWHERE, Origin

Kind = Literal["text", "rodata", "data", "bss"]
Binding = Literal["local", "weak", "common", "global"]

ABSOLUTE = -1  # in place of a section's index: the offset is the value itself


def quads(packed: bytes) -> Iterator[tuple[int, int, int, int]]:
    numbers = iter(array("q", packed))
    return zip(numbers, numbers, numbers, numbers, strict=True)


class Section(NamedTuple):
    name: str
    kind: Kind
    alignment: int
    size: int
    data: bytes  # empty for bss
    relocations: bytes  # quads: offset, relocation number, index in `targets`, addend
    lines: bytes  # quads: offset, index in `files`, line, column


class Definition(NamedTuple):
    section: int
    offset: int
    size: int
    is_function: bool
    binding: Binding


class ObjectFile(NamedTuple):
    name: str
    sections: list[Section]
    definitions: dict[str, Definition]
    targets: list[str | int]  # what relocations refer to: a global name, or a section's index
    weak_references: frozenset[str]  # these are 0 if nothing defines them
    files: list[str]

    def origins(self, section: Section) -> Iterator[tuple[int, Origin]]:
        """Offsets in a section, in order, each with the origin of what starts there."""
        for offset, file, line, column in quads(section.lines):
            yield offset, Origin(self.files[file], line, column) if line else NOWHERE

    def origin_at(self, section: int, offset: int) -> Origin:
        """The place to blame for some bytes; at worst, the file as a whole."""
        known = self.origins(self.sections[section]) if section != ABSOLUTE else ()
        before = [origin for start, origin in known if start <= offset and origin.line]
        return before[-1] if before else Origin(self.name, 0, 0)

"""Unwind tables. Each entry describes some code by offsets, which hold only if it is kept whole.

Most C programs have the tables and never unwind. So code is kept only if something can start to;
otherwise the entries of what changes are emptied, so that they mislead no debugger.
"""

from collections.abc import Iterator

from isalab.postlink.image import Image
from isalab.postlink.model import Lifted
from isalab.postlink.references import Reference

# Exceptions, thread cancellation and backtraces all begin in one of these.
STARTERS = {
    "_Unwind_RaiseException",
    "_Unwind_Resume_or_Rethrow",
    "_Unwind_ForcedUnwind",
    "_Unwind_Backtrace",
}
NO_TABLE = b"\xff\xff"  # DW_EH_PE_omit, for the count and the table of .eh_frame_hdr


def described(image: Image, references: list[Reference]) -> dict[int, range]:
    """The code that each entry covers, by the place that holds its first address."""
    by_place, found = {each.place: each for each in references}, {}
    for place in _entries(image):
        if place not in by_place or by_place[place].zone != "code":
            raise image.refusal(f"the unwind entry at {place - 8:#x} has no relocation")
        start, width = by_place[place].target, _width(image, by_place[place].part)
        found[place] = range(start, start + image.read(place + width, width))
    return found


def _entries(image: Image) -> Iterator[int]:
    section = image.section(".eh_frame")
    at, stop = (section.address, section.address + section.size) if section else (0, 0)
    while at + 8 <= stop:
        if (length := image.read(at, 4)) and image.read(at + 4, 4):  # not a common entry
            yield at + 8
        at += 4 + length


def _width(image: Image, part: str) -> int:
    return image.target.dialect.relocations_by_part[part].size


def may_unwind(image: Image, references: list[Reference]) -> bool:
    """`references` are all but those of the unwind tables."""
    starters = {s.address: s.size for s in image.symbols if s.name in STARTERS and s.section}
    return any(
        not any(0 <= each.place - start < size for start, size in starters.items())
        for each in references
        if each.target in starters
    )


def empty_stale_entries(program: Lifted) -> None:
    """For a program whose code is rearranged."""
    image, contents = program.image, program.contents
    for place, symbol in program.frames.items():
        width, routine = _width(image, symbol.part), program.routines.get(symbol.name)
        length = image.read(place + width, width)
        if not (routine and routine.why_kept and symbol.offset + length <= routine.size):
            start = image.offset_of(place + width, width)
            contents[start : start + width] = bytes(width)
    if index := image.section(".eh_frame_hdr"):  # without it, the unwinder searches the entries
        contents[index.offset + 2 : index.offset + 4] = NO_TABLE

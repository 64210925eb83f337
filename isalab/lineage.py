"""Which blocks are copies of which, for the flow graph to show. No pass reads this."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar


class Lineage(NamedTuple):
    """Each copying leaves one mark on both blocks, which outlasts merging and renumbering."""

    copied: tuple[object, ...] = ()  # the marks of which this block is the original
    copy_of: tuple[object, ...] = ()
    inlined: tuple[str, ...] = ()  # the functions that its code came from

    def joined(self, other: "Lineage") -> "Lineage":
        return Lineage(
            self.copied + other.copied, self.copy_of + other.copy_of, self.inlined + other.inlined
        )


UNCOPIED = Lineage()


class Traced(Protocol):
    lineage: Lineage


T = TypeVar("T", bound=Traced)


def note_copy(original: Traced, twin: Traced) -> None:
    mark, known = object(), original.lineage
    original.lineage = known._replace(copied=(*known.copied, mark))
    twin.lineage = Lineage(copy_of=(mark,), inlined=known.inlined)


def copies(blocks: Sequence[T]) -> Iterator[tuple[T, T]]:
    """Each block that holds a copy of another of these, with that other."""
    originals = {mark: block for block in blocks for mark in block.lineage.copied}
    for block in blocks:
        found = dict.fromkeys(originals.get(mark, block) for mark in block.lineage.copy_of)
        yield from ((block, original) for original in found if original is not block)

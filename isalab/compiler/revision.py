"""A listing that the user has changed: which lines are new, and what C each now belongs to."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from isalab.diagnostics import NOWHERE, Origin
from isalab.listing import Line


class Revision:
    """Lines are numbered from 1. Indentation does not count as a change."""

    def __init__(self, old: Sequence[Line], text: str) -> None:
        self.texts = text.splitlines()
        self.changed: set[int] = set()
        self.earlier: dict[int, Line] = {}  # the line that each one is, or took the place of
        before = [line.text.strip() for line in old]
        after = [text.strip() for text in self.texts]
        edits = []
        for is_same, gone, come in _runs(before, after):
            if is_same:
                self.earlier.update((n + 1, old[at]) for at, n in zip(gone, come, strict=True))
            else:
                edits.append((gone, come))
        movable = defaultdict(list)
        for at in (at for gone, _ in edits for at in gone):
            movable[before[at]].append(at)
        for gone, come in edits:
            for n in come:
                self.changed.add(n + 1)
                if movable[after[n]]:
                    self.earlier[n + 1] = old[movable[after[n]].pop(0)]
                elif gone:
                    self.earlier[n + 1] = old[_likest(after[n], n - come.start, before, gone)]
        self.origins = self._origins()

    def _origins(self) -> dict[int, Origin]:
        """A line that is quite new joins the one above it or, after a label, the next one."""
        numbers = range(1, len(self.texts) + 1)
        origins = {n: self.earlier[n].origin if n in self.earlier else NOWHERE for n in numbers}
        for n in sorted(self.changed):
            if origins[n] == NOWHERE:
                origins[n] = origins.get(n - 1, NOWHERE)
        following = NOWHERE
        for n in reversed(numbers):
            if origins[n] != NOWHERE:
                following = origins[n]
            elif n in self.changed:
                origins[n] = following
        return origins


def _shared(a: Sequence[str], b: Sequence[str]) -> int:
    """For how long two sequences start alike."""
    unlike = (n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y)
    return next(unlike, min(len(a), len(b)))


def _runs(before: list[str], after: list[str]) -> Iterator[tuple[bool, range, range]]:
    """Stretches that are the same or not. Most edits are small, so the ends are set aside first."""
    head = _shared(before, after)
    tail = _shared(before[head:][::-1], after[head:][::-1])
    old_end, new_end = len(before) - tail, len(after) - tail
    yield True, range(head), range(head)
    matcher = SequenceMatcher(None, before[head:old_end], after[head:new_end])
    for kind, a, b, c, d in matcher.get_opcodes():
        yield kind == "equal", range(head + a, head + b), range(head + c, head + d)
    yield True, range(old_end, len(before)), range(new_end, len(after))


def _likest(text: str, position: int, before: list[str], gone: range) -> int:
    """Of the lines that went from about this position, the one that starts most alike."""
    position = min(position, len(gone) - 1)
    near = gone[max(position - 8, 0) : position + 9]
    return max(near, key=lambda at: (_shared(text, before[at]), at == gone[position]))

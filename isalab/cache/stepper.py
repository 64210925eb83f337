"""Stepping through a trace, forwards and backwards, with the cache's contents at each step.

Only one stretch of the trace is held, with the contents at its start. Going on beyond it reads
further, and going back before it replays the trace from the beginning.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isalab.cache.config import Config
from isalab.cache.model import Cache, Events
from isalab.cache.sets import Ints
from isalab.cache.trace import Addresses, Kinds

Piece = tuple[Kinds, Addresses, Addresses]  # kinds, addresses and pcs
STRETCH = 1 << 16


class Stretch(NamedTuple):
    start: int  # the number of its first reference
    kinds: Kinds
    addresses: Addresses
    pcs: Addresses
    events: Events


class Contents(NamedTuple):
    """For each slot, the last reference to it."""

    numbers: Ints  # -1 for a free slot
    addresses: Addresses

    def after(self, stretch: Stretch, count: int) -> "Contents":
        """The contents once the first references of a stretch have been made."""
        numbers, addresses = self.numbers.copy(), self.addresses.copy()
        placed = np.flatnonzero(stretch.events.slots[:count] >= 0)
        np.maximum.at(numbers, stretch.events.slots[placed], placed + stretch.start)
        used = numbers >= stretch.start
        addresses[used] = stretch.addresses[numbers[used] - stretch.start]
        return Contents(numbers, addresses)


class Step(NamedTuple):
    """One reference, and the cache as it found it."""

    number: int
    kind: int
    address: int
    pc: int
    outcome: int
    slot: int
    evictor: int
    before: Contents


Wanted = Callable[[Stretch], NDArray[np.bool_]]


class Stepper:
    """`trace()` gives the same pieces each time that it is called. It may raise, to stop."""

    def __init__(self, config: Config, trace: Callable[[], Iterable[Piece]]) -> None:
        self.config, self.trace = config, trace
        self.rewind()

    def rewind(self) -> None:
        self.rest = self.stretches()
        self.held: tuple[Stretch, Contents] | None = None

    def stretches(self) -> Iterator[tuple[Stretch, Contents]]:
        cache, start = Cache(self.config), 0
        slots = self.config.sets * self.config.ways
        contents = Contents(np.full(slots, -1, np.int64), np.zeros(slots, np.uint64))
        for piece in self.trace():
            for at in range(0, len(piece[0]), STRETCH):
                part = slice(at, at + STRETCH)
                kinds, addresses, pcs = piece[0][part], piece[1][part], piece[2][part]
                stretch = Stretch(start, kinds, addresses, pcs, cache.access(kinds, addresses))
                yield stretch, contents
                contents = contents.after(stretch, len(kinds))
                start += len(kinds)

    def find(self, number: int, wanted: Wanted | None = None) -> Step | None:
        """The first reference from this number on that is wanted, or None if there is none."""
        if not self.held or number < self.held[0].start:
            self.rewind()
            self.held = next(self.rest, None)
        while self.held:
            stretch, contents = self.held
            matches = wanted(stretch) if wanted else np.ones(len(stretch.kinds), bool)
            matches[: max(0, number - stretch.start)] = False
            if matches.any():
                at = int(matches.argmax())
                columns = (stretch.kinds, stretch.addresses, stretch.pcs, *stretch.events)
                kind, address, pc, outcome, slot, evictor = (int(c[at]) for c in columns)
                before = contents.after(stretch, at)
                return Step(stretch.start + at, kind, address, pc, outcome, slot, evictor, before)
            self.held = None  # and stays so if the trace raises, for then it cannot go on
            self.held = next(self.rest, None)
        return None

"""LRU instruction caches, simulated a sequence of fetches at a time.

A sequence is a stretch of instructions with no jump in it. Only its first fetch in each block can
miss, so that is all that is simulated. Under load forwarding a miss fills from its instruction to
the end of the block. That changes no tag, and leaves valid one tail of each block, so one pass
gives the counts both with it and without.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from isalab.cache.config import WORD, Config, check_range, log2
from isalab.cache.sets import FREE, Ints
from isalab.jit import inline, kernel

# A row for each sequence: its first and last instruction, counted from a multiple of MAX_SIZE.
Sequences = NDArray[np.int32]

MAX_SIZE, MAX_BLOCK, MAX_WAYS = 256 << 10, 256, 16
# The columns of a tally.
ABSENT = 0  # misses on a block that is not there, which are all the misses without load forwarding
PARTIAL = 1  # with it, further misses ahead of a block's valid tail
WORDS = 2  # with it, the instructions that are brought in
CONFLICT = 3  # those of ABSENT that a fully associative cache would not have
TAIL_BITS = 8  # a slot holds its block's number, above the offset at which its valid tail starts
OLDER, NEWER = range(2)


def check(config: Config) -> None:
    check_range("size", config.size, 1, MAX_SIZE)
    check_range("block", config.block, WORD, MAX_BLOCK)
    check_range("ways", config.ways, 1, MAX_WAYS)


class Sweep:
    """Many caches that start empty. `tally` has a row for each, without CONFLICT."""

    def __init__(self, configs: Sequence[Config]) -> None:
        self.tally = np.zeros((len(configs), CONFLICT), np.int64)
        chains: dict[tuple[int, int], list[tuple[int, int, int]]] = {}
        slots = 0
        for row, config in sorted(enumerate(configs), key=lambda each: each[1].size):
            check(config)
            chains.setdefault((config.block, config.ways), []).append((row, config.sets, slots))
            slots += config.sets * config.ways
        self._chains = {key: np.array(chain, np.int64) for key, chain in chains.items()}
        self._slots = np.full(slots, FREE, np.int64)

    def fetch(self, sequences: Sequences) -> None:
        for (block, ways), chain in self._chains.items():
            _sweep(sequences, log2(block // WORD), ways, chain, self._slots, self.tally)


class Fold:
    """One cache that starts empty. `tally` has a row for each block of `words` instructions."""

    def __init__(self, config: Config, words: int) -> None:
        check(config)
        self.config = config
        blocks, capacity = words * WORD // config.block + 1, config.size // config.block
        self.tally = np.zeros((blocks, CONFLICT + 1), np.int64)
        self._slots = np.full(capacity, FREE, np.int64)
        # The fully associative cache is a ring by age. Its head is the last row, and it starts
        # full of blocks that lie past the end of the code.
        self._ring = np.full((blocks + capacity + 1, 2), FREE, np.int64)
        members = np.arange(blocks, len(self._ring))
        self._ring[blocks:] = np.column_stack([np.roll(members, 1), np.roll(members, -1)])

    def fetch(self, sequences: Sequences) -> None:
        bits = log2(self.config.block // WORD)
        _fold(sequences, bits, self.config.ways, self._slots, self._ring, self.tally)


@inline
def _touch(
    slots: Ints, first: int, ways: int, bits: int, block: int, offset: int, counts: Ints
) -> bool:
    """Fetch from a set, whose slots are kept newest first. Returns whether that changed it."""
    found, way = slots[first], 0
    while found >> TAIL_BITS != block and way + 1 < ways:
        way += 1
        found, slots[first + way] = slots[first + way], found
    is_there = found >> TAIL_BITS == block
    tail = found & (1 << TAIL_BITS) - 1 if is_there else 1 << bits
    if offset < tail:
        counts[PARTIAL if is_there else ABSENT] += 1
        counts[WORDS] += tail - offset
    slots[first] = block << TAIL_BITS | min(tail, offset)
    return bool(way > 0 or offset < tail)


@kernel
def _sweep(
    sequences: Sequences, bits: int, ways: int, chain: Ints, slots: Ints, tally: Ints
) -> None:
    """A fetch that changes nothing in one cache changes nothing in those with more sets."""
    for i in range(len(sequences)):
        offset = sequences[i, 0] & (1 << bits) - 1
        for block in range(sequences[i, 0] >> bits, (sequences[i, 1] >> bits) + 1):
            for link in range(len(chain)):
                row, sets, start = chain[link, 0], chain[link, 1], chain[link, 2]
                first = start + (block & sets - 1) * ways
                if not _touch(slots, first, ways, bits, block, offset, tally[row]):
                    break
            offset = 0


@inline
def _renew(ring: Ints, block: int) -> bool:
    """Make a block the newest of the fully associative cache. Returns whether it was there."""
    head, is_there = len(ring) - 1, ring[block, OLDER] != FREE
    leaving = block if is_there else ring[head, NEWER]
    older, newer = ring[leaving, OLDER], ring[leaving, NEWER]
    ring[older, NEWER], ring[newer, OLDER], ring[leaving, OLDER] = newer, older, FREE
    newest = ring[head, OLDER]
    ring[block, OLDER], ring[block, NEWER] = newest, head
    ring[newest, NEWER] = ring[head, OLDER] = block
    return bool(is_there)


@kernel
def _fold(sequences: Sequences, bits: int, ways: int, slots: Ints, ring: Ints, tally: Ints) -> None:
    sets = len(slots) // ways
    for i in range(len(sequences)):
        offset = sequences[i, 0] & (1 << bits) - 1
        for block in range(sequences[i, 0] >> bits, (sequences[i, 1] >> bits) + 1):
            before = tally[block, ABSENT]
            _touch(slots, (block & sets - 1) * ways, ways, bits, block, offset, tally[block])
            if _renew(ring, block) and tally[block, ABSENT] != before:
                tally[block, CONFLICT] += 1
            offset = 0

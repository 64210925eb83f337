"""Lookup and replacement in one set of a cache: the part that every cache in the lab shares.

A cache is two flat int64 arrays with one slot for each way of each set. `tags` holds block numbers
(address // block size), and `stamps` orders the blocks of a set for replacement. A set's slots run
from `first = set * ways`. A block keeps its slot, so a caller can keep more arrays beside these.

    slot = lookup(tags, stamps, first, ways, policy, block, now)
    if slot < 0:
        slot = victim(stamps, first, ways, policy, SEED)  # tags[slot] is what leaves, or FREE
        fill(tags, stamps, slot, first, ways, policy, block, now)

`now` is any positive number that grows from one access to the next. No choice depends on its value,
so two simulations of the same blocks agree even when their clocks differ.
"""

import numpy as np
from numpy.typing import NDArray

from isalab.jit import inline

Ints = NDArray[np.int64]

LRU, FIFO, RANDOM = range(3)
POLICIES = {"lru": LRU, "fifo": FIFO, "random": RANDOM}
FREE = -1  # the tag of a slot that holds nothing; its stamp is 0
SEED = 1


@inline
def lookup(
    tags: Ints, stamps: Ints, first: int, ways: int, policy: int, block: int, now: int
) -> int:
    """The slot that holds `block`, or -1. Under LRU, finding a block makes it the most recent."""
    for slot in range(first, first + ways):
        if tags[np.uint64(slot)] == block:  # an unsigned index spares the test for a negative one
            if policy == LRU:
                stamps[np.uint64(slot)] = now
            return slot
    return -1


@inline
def victim(stamps: Ints, first: int, ways: int, policy: int, seed: int) -> int:
    """The slot for a new block: a free one if there is any, else the policy's choice."""
    oldest = first
    for slot in range(first + 1, first + ways):
        if stamps[np.uint64(slot)] < stamps[np.uint64(oldest)]:
            oldest = slot
    if policy != RANDOM or stamps[oldest] == 0:
        return oldest
    # A hash of the set and of its number of fills, so that no generator's state is needed.
    bits = np.uint64((seed << 48) + (first << 24) + newest(stamps, first, ways))
    for _ in range(2):
        bits *= np.uint64(0x9E3779B97F4A7C15)
        bits ^= bits >> np.uint64(32)
    return first + int(np.int64(bits >> np.uint64(32)) * ways >> 32)


@inline
def fill(
    tags: Ints, stamps: Ints, slot: int, first: int, ways: int, policy: int, block: int, now: int
) -> None:
    """Put `block` in the slot that `victim` chose."""
    tags[slot] = block
    stamps[slot] = newest(stamps, first, ways) + 1 if policy == RANDOM else now


@inline
def newest(stamps: Ints, first: int, ways: int) -> int:
    """The highest stamp in a set, which under random replacement counts the set's fills."""
    highest = 0
    for slot in range(first, first + ways):
        highest = max(highest, stamps[np.uint64(slot)])
    return highest

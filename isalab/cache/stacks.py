"""The misses of many LRU caches from one pass over a trace.

Caches with the same block size and number of sets share one LRU stack for each set: a block found
at depth d hits in those with more than d ways (Mattson). And a reference to the top of its stack is
also at the top in every cache with more sets, where it changes nothing (Puzak). So the caches of
one block size form a chain of sieves, fewest sets first, and each passes on only the references
that missed its top. Little gets past the first few. Before that, a run of references to one block
is cut to one, for each block size in turn.

A sieve's stacks are stored level by level, and a batch of references goes down a level at a time.
"""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from isalab.cache.config import Config, log2
from isalab.cache.sets import FREE, Ints
from isalab.cache.trace import Addresses
from isalab.jit import inline, kernel

BATCH = 1 << 11  # references taken down the chain together; they stay in the host's own cache

# A row of the table of sieves. STACKS and MISSES are where its share of those arrays starts.
BLOCK_BITS, SETS, DEPTH, STACKS, MISSES = range(5)


class Sweep:
    """LRU caches that start empty and take the same trace, in pieces of any length."""

    def __init__(self, configs: Iterable[Config]) -> None:
        self.configs = list(configs)
        self.references = 0
        self.first_count: dict[tuple[int, int], int] = {}
        sieves, stacks, misses = [], 0, 0
        for (block, sets), alike in groupby(sorted(self.configs, key=sieve_of), sieve_of):
            depth = max(config.ways for config in alike)
            sieves.append((log2(block), sets, depth, stacks, misses))
            self.first_count[block, sets] = misses
            stacks += sets * depth
            misses += depth
        self.sieves = np.array(sieves, np.int64).reshape(-1, MISSES + 1)
        self.stacks = np.full(stacks, FREE, np.int64)
        self.counts = np.zeros(misses, np.int64)
        self.buffers = np.empty((4, BATCH), np.int64)

    def access(self, addresses: Addresses) -> None:
        self.references += len(addresses)
        run(addresses.view(np.int64), self.sieves, self.stacks, self.counts, self.buffers)

    def misses(self) -> list[int]:
        """The misses so far, for each configuration in turn."""
        return [int(self.counts[self.first_count[sieve_of(c)] + c.ways - 1]) for c in self.configs]


def sieve_of(config: Config) -> tuple[int, int]:
    return config.block, config.sets


@inline
def drop_repeats(source: Ints, shift: int, blocks: Ints) -> int:
    """Turn numbers into those of larger blocks, keeping one of each run. Returns how many."""
    kept, previous = 0, FREE
    for i in range(len(source)):
        block = int(np.int64(np.uint64(source[i]) >> np.uint64(shift)))
        blocks[np.uint64(kept)] = block
        kept += block != previous
        previous = block
    return kept


@inline
def sift(level: Ints, blocks: Ints, sinking: Ints, blocks_out: Ints, sinking_out: Ints) -> int:
    """Take references one level down their stacks, and pass on those that are not found there.

    Each leaves the block that it carries, and takes on the one that it displaces. There is no
    branch, as hits and misses are too mixed for the host to predict. Outputs may be the inputs.
    """
    missed, mask = 0, len(level) - 1
    for i in range(len(blocks)):
        block, place = blocks[i], np.uint64(blocks[i] & mask)
        displaced, level[place] = level[place], sinking[i]
        blocks_out[np.uint64(missed)], sinking_out[np.uint64(missed)] = block, displaced
        missed += displaced != block
    return missed


@inline
def count_lost(level: Ints, blocks: Ints, sinking: Ints) -> int:
    """As `sift`, for the last level. Passing nothing on spares stores, which limit the speed."""
    missed, mask = 0, len(level) - 1
    for i in range(len(blocks)):
        place = np.uint64(blocks[i] & mask)
        missed += level[place] != blocks[i]
        level[place] = sinking[i]
    return missed


@kernel
def run(addresses: Ints, sieves: Ints, stacks: Ints, misses: Ints, buffers: Ints) -> None:
    blocks, passed, deeper, sinking = buffers[0], buffers[1], buffers[2], buffers[3]
    for start in range(0, len(addresses), BATCH):
        distinct = left = addresses[start : start + BATCH]
        bits = 0
        for row in range(len(sieves)):
            sieve = sieves[row]
            if sieve[BLOCK_BITS] != bits:
                distinct = left = blocks[: drop_repeats(distinct, sieve[BLOCK_BITS] - bits, blocks)]
                bits = sieve[BLOCK_BITS]
            sets, top = sieve[SETS], sieve[STACKS]
            left = lost = passed[: sift(stacks[top : top + sets], left, left, passed, sinking)]
            misses[sieve[MISSES]] += len(left)
            for depth in range(1, sieve[DEPTH]):
                if not len(lost):
                    break
                level = stacks[top + depth * sets : top + (depth + 1) * sets]
                if depth == sieve[DEPTH] - 1:
                    misses[sieve[MISSES] + depth] += count_lost(level, lost, sinking)
                else:
                    lost = deeper[: sift(level, lost, sinking, deeper, sinking)]
                    misses[sieve[MISSES] + depth] += len(lost)

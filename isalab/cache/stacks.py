"""The misses of many LRU caches from one pass over a trace.

Caches with the same block size and number of sets share one LRU stack for each set: a block found
at depth d hits in those with more than d ways (Mattson). And a reference to the top of its stack is
also at the top in every cache with more sets, where it changes nothing (Puzak). So the caches of
one block size form a chain of sieves, fewest sets first, and each passes on only the references
that missed its top. Little gets past the first few. Before that, a run of references to one block
is cut to one, for each block size in turn.
"""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from isalab.cache.config import Config, log2
from isalab.cache.sets import FREE, Ints
from isalab.cache.trace import Addresses
from isalab.jit import inline, kernel

BATCH = 1 << 12  # references taken down the chain together; they stay in the host's own cache
SHALLOW = 4  # stacks this deep are updated without branches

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
            depth = max(SHALLOW, *(config.ways for config in alike))
            sieves.append((log2(block), sets, depth, stacks, misses))
            self.first_count[block, sets] = misses
            stacks += sets * depth
            misses += depth
        self.sieves = np.array(sieves, np.int64).reshape(-1, MISSES + 1)
        self.stacks = np.full(stacks, FREE, np.int64)
        self.counts = np.zeros(misses, np.int64)
        self.buffers = np.empty((2, BATCH), np.int64)

    def access(self, addresses: Addresses) -> None:
        self.references += len(addresses)
        run(addresses.view(np.int64), self.sieves, self.stacks, self.counts, *self.buffers)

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
def sift_shallow(source: Ints, sets: int, stacks: Ints, misses: Ints, passed: Ints) -> int:
    """`sift` for a depth of four. Hits and misses are too mixed for the host to predict."""
    misses1 = misses2 = misses3 = misses4 = 0
    for i in range(len(source)):
        block = source[i]
        top = (block & (sets - 1)) * SHALLOW
        at0, at1, at2, at3 = (
            np.uint64(top), np.uint64(top + 1), np.uint64(top + 2), np.uint64(top + 3)
        )  # fmt: skip
        first, second, third, fourth = stacks[at0], stacks[at1], stacks[at2], stacks[at3]
        miss1 = np.int64(first != block)
        miss2 = miss1 & np.int64(second != block)
        miss3 = miss2 & np.int64(third != block)
        stacks[at0] = block
        stacks[at1] = second + miss1 * (first - second)
        stacks[at2] = third + miss2 * (second - third)
        stacks[at3] = fourth + miss3 * (third - fourth)
        passed[np.uint64(misses1)] = block
        misses1 += int(miss1)
        misses2 += int(miss2)
        misses3 += int(miss3)
        misses4 += int(miss3 & np.int64(fourth != block))
    misses[0] += misses1
    misses[1] += misses2
    misses[2] += misses3
    misses[3] += misses4
    return misses1


@inline
def sift(source: Ints, sets: int, depth: int, stacks: Ints, misses: Ints, passed: Ints) -> int:
    """Move each block to the top of its stack, and pass on those that were not there already.

    `misses[d]` counts the misses of the cache with d + 1 ways.
    """
    count = 0
    for i in range(len(source)):
        block = sinking = source[i]
        top = (block & (sets - 1)) * depth
        passed[count] = block
        count += stacks[top] != block
        for level in range(depth):
            sinking, stacks[top + level] = stacks[top + level], sinking
            if sinking == block:
                break
            misses[level] += 1
    return count


@kernel
def run(
    addresses: Ints, sieves: Ints, stacks: Ints, misses: Ints, blocks: Ints, passed: Ints
) -> None:
    for start in range(0, len(addresses), BATCH):
        distinct = left = addresses[start : start + BATCH]
        bits = 0
        for row in range(len(sieves)):
            sieve = sieves[row]
            if sieve[BLOCK_BITS] != bits:
                distinct = left = blocks[: drop_repeats(distinct, sieve[BLOCK_BITS] - bits, blocks)]
                bits = sieve[BLOCK_BITS]
            its_stacks, its_misses = stacks[sieve[STACKS] :], misses[sieve[MISSES] :]
            if sieve[DEPTH] == SHALLOW:
                count = sift_shallow(left, sieve[SETS], its_stacks, its_misses, passed)
            else:
                count = sift(left, sieve[SETS], sieve[DEPTH], its_stacks, its_misses, passed)
            left = passed[:count]

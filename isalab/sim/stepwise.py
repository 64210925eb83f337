"""Running the executor up to a chosen instruction, for the stepper.

The executor knows nothing of breakpoints. A block that holds one is made to look longer than any
fuel, so the executor stops ahead of it, and runs all other blocks at its usual speed.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isalab.jit import inline, kernel
from isalab.sim.execute import Exit, execute
from isalab.sim.memory import PAGE_BITS
from isalab.sim.microops import UNTRANSLATED

ANY_DEPTH = 1 << 30
WATCHED = 1 << 30  # added to a block's length
TOUCHED_EARLIER, TOUCHED = 1, 2  # a page, before the latest checkpoint and since

Words = NDArray[np.bool_] | list[int] | slice  # of the code, counted from its base


class Goal:
    """Where to stop: at which words of the code, and with how many calls open."""

    def __init__(self, words: int) -> None:
        # A word is a hit up to the depth in its first row, and from the one in its second.
        self.depths = np.empty((2, words), np.int32)
        self.depths[0], self.depths[1] = -1, ANY_DEPTH

    def copy(self) -> "Goal":
        twin = Goal(0)
        twin.depths = self.depths.copy()
        return twin

    def add(self, words: Words, up_to: int = ANY_DEPTH, since: int = ANY_DEPTH) -> "Goal":
        self.depths[0, words] = np.maximum(self.depths[0, words], up_to)
        self.depths[1, words] = np.minimum(self.depths[1, words], since)
        return self

    @cached_property
    def counts(self) -> NDArray[np.int64]:
        """How many words that can be a hit lie ahead of each."""
        can_hit = (self.depths[0] >= 0) | (self.depths[1] < ANY_DEPTH)
        return np.concatenate([[0], np.cumsum(can_hit, dtype=np.int64)])

    def hits(self, first: int, count: int, depth: int) -> list[int]:
        """Which of some consecutive words are hits, counted from the first."""
        up_to, since = self.depths[:, first : first + count].tolist()
        return [n for n in range(len(up_to)) if depth <= up_to[n] or depth >= since[n]]


@kernel
def run_towards(
    arrays: Any, depths: Any, counts: Any, stops: bool, touched: Any
) -> tuple[int, int]:
    """Execute whole blocks, and note the pages that they touch.

    If it `stops`, it does so ahead of the first block with a hit. It gives the executor's reason,
    and how many instructions ran before the last hit that it passed, or -1.
    """
    cpus, blocks, micro_ops, values, entries, pages, calls, trace = arrays
    cpu = cpus[0]
    given, found, reason = cpu.fuel, -1, Exit.FUEL.value
    cpu.trace_length = 0
    if counts[-1]:
        _watch(blocks, counts, cpu.code_base)
    while reason == Exit.FUEL.value:
        block = blocks[cpu.block]
        length, held_back = np.int64(block.length) & ~WATCHED, 0
        if block.length == UNTRANSLATED or length > cpu.fuel:
            break
        is_watched = block.length != length
        if is_watched:
            place = _last_hit(depths, block.address - cpu.code_base >> 2, length, cpu.call_depth)
            if place >= 0:
                if stops:
                    break
                found = given - cpu.fuel + place
            held_back, cpu.fuel, block.length = cpu.fuel - length, length, length
        reason = execute(cpus, blocks, micro_ops, values, entries, pages, calls, trace)
        if is_watched:
            cpu.fuel += held_back
            block.length = length | WATCHED
    if counts[-1]:
        _unwatch(blocks)
    # Block numbers are in the trace too. Like any other stray, they land in the spare last entry.
    spare = np.uint64(len(touched) - 1)
    for index in range(cpu.trace_length):
        page = np.uint64(trace[index] - cpu.guest_base) >> np.uint64(PAGE_BITS)
        touched[min(page, spare)] = TOUCHED
    return reason, found


@inline
def _watch(blocks: Any, counts: Any, code_base: Any) -> None:
    for number in range(len(blocks)):
        block = blocks[number]
        if 0 < block.length < UNTRANSLATED:
            first = block.address - code_base >> 2
            if counts[min(first + block.length, len(counts) - 1)] > counts[first]:
                block.length |= WATCHED


@inline
def _unwatch(blocks: Any) -> None:
    for number in range(len(blocks)):
        if blocks[number].length != UNTRANSLATED:
            blocks[number].length &= WATCHED - 1


@inline
def _last_hit(depths: Any, first: Any, length: Any, depth: Any) -> Any:
    for place in range(min(length, depths.shape[1] - first) - 1, -1, -1):
        if depth <= depths[0, first + place] or depth >= depths[1, first + place]:
            return place
    return -1

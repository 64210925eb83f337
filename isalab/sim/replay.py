"""Running a program again, to look closely at a part of it.

A run is deterministic given its journal, so nothing about single instructions need be kept.
"""

from collections import deque
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from isalab.cache.trace import FETCH, READ, WRITE
from isalab.jit import kernel
from isalab.sim.core import Core
from isalab.sim.files import Replaying
from isalab.sim.launch import Launch, Stopped, Watch
from isalab.sim.machine import Machine
from isalab.sim.microops import Access
from isalab.sim.parameters import MAX_QUEUE
from isalab.sim.process import Process
from isalab.sim.profile import Ints
from isalab.sim.state import EVENT
from isalab.sim.window import References, Window


class Slice(NamedTuple):
    """Part of a replay. It is valid until the next one is asked for."""

    process: Process
    trace: Ints
    start: int  # the number of its first instruction

    def executed(self) -> tuple[Ints, Ints]:
        """For each instruction, its row in the translation, and its data address if it has one."""
        code = self.process.code
        rows, data = np.empty((2, self.process.instructions - self.start), np.int64)
        _unroll(code.blocks.rows, code.instructions.rows, self.trace, rows, data)
        return rows, data

    def runs_of(self, address: int) -> int:
        """From the start of the run to the end of this part."""
        return int(self.process.counts()[self.process.code.addresses() == address].sum())


@kernel
def _unroll(blocks: Any, instructions: Any, trace: Any, rows: Any, data: Any) -> None:
    count = position = 0
    while count < len(rows):
        block = blocks[trace[position]]
        position += 1
        first = np.int64(block.first_instruction)
        for row in range(first, first + min(block.length, len(rows) - count)):
            rows[count], data[count] = row, trace[position]
            position += instructions[row].addresses
            count += 1


def slices(launch: Launch, limit: int, watch: Watch) -> Iterator[Slice]:
    process, start = Process(launch, Replaying(launch.journal)), 0
    for trace in process.slices(limit):
        yield Slice(process, trace, start)
        start = process.instructions
        if watch.should_stop(start):
            raise Stopped


def references(launch: Launch, limit: int, watch: Watch) -> Iterator[References]:
    """Each fetch, followed by that instruction's read or write."""
    for part in slices(launch, limit, watch):
        code = part.process.code
        rows, data = part.executed()
        access = code.instructions.rows["access"][rows]
        accessing = np.flatnonzero((access == Access.LOAD) | (access == Access.STORE))
        places = accessing + np.arange(1, len(accessing) + 1)
        repeats = np.ones(len(rows), np.intp)
        repeats[accessing] = 2
        pc = np.repeat(code.addresses()[rows], repeats)
        kind, size = np.full(len(pc), FETCH, np.uint8), np.full(len(pc), 4, np.uint8)
        address = pc.copy()
        kind[places] = np.where(access[accessing] == Access.STORE, WRITE, READ)
        size[places] = code.instructions.rows["size"][rows[accessing]]
        address[places] = data[accessing]
        yield References(kind, address, size, pc)


def count(launch: Launch, limit: int, address: int, watch: Watch) -> int:
    """How often the instruction at an address runs, up to the limit."""
    last = deque(slices(launch, limit, watch), maxlen=1)
    return sum(part.runs_of(address) for part in last)


def find(launch: Launch, limit: int, address: int, skip: int, watch: Watch) -> int | None:
    """The number of the instruction at an address, when it has run `skip` times before."""
    seen = 0
    for part in slices(launch, limit, watch):
        before, seen = seen, part.runs_of(address)
        if seen > skip:
            is_wanted = part.process.code.addresses() == address
            return part.start + int(np.flatnonzero(is_wanted[part.executed()[0]])[skip - before])
    return None


def window(launch: Launch, machine: Machine, limit: int, numbers: range, watch: Watch) -> Window:
    # Older instructions are recorded too: any that may still be in flight can be a producer.
    first = max(numbers.start - MAX_QUEUE, 0)
    events = np.zeros(numbers.stop - first + 1, EVENT)
    core = Core(machine)
    core.state["first_event"] = first
    # Whether a branch was mispredicted shows only once the block after its delay slot begins.
    for process, trace, _ in slices(launch, min(numbers.stop + 2, limit), watch):
        is_near = process.instructions > first
        core.time(process.code, trace, process.instructions, events if is_near else None)
    return Window.of(launch, machine, first, numbers, events[:-1], core.rows[events["row"][:-1]])

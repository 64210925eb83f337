"""Who issues when: port bookings, and the issue queues that they empty.

The calendar is a ring of 64-bit words, each for 8 cycles of 8 ports, so the first free port at or
after a cycle is the lowest zero bit. Column 0 holds all bookings. Each issue queue has a column
with the bookings of its own entries, where the lowest set bit is the next entry to leave.
Instructions book in program order, which is how "oldest first" comes about with no loop over cycles.
"""

from typing import Any

import numpy as np

from isalab.jit import inline
from isalab.sim.intrinsics import Record, ctz, popcount, rarely
from isalab.sim.parameters import MAX_PORTS
from isalab.sim.state import EVERY_CYCLE

SWEEP = 32  # words that are left to fall behind before they are cleared


@inline
def book(core: Record, calendar: Any, ports: int, queue: int, earliest: int) -> tuple[int, int]:
    """The first cycle with one of these ports free, and that port."""
    word = earliest >> 3
    row = np.uint64(word & core.calendar_mask)
    free = ~calendar[row, 0] & ports & -1 << (earliest << 3 & 63)
    while rarely(free == 0):
        word += 1
        row = np.uint64(word & core.calendar_mask)
        free = ~calendar[row, 0] & ports
    booked, bit = calendar[row, 0] | free & -free, ctz(free)
    if core.issue_width and popcount(booked >> (bit & 56) & 0xFF) == core.issue_width:
        booked |= 0xFF << (bit & 56)
    calendar[row, 0] = booked
    calendar[row, np.uint64(1 + queue)] |= free & -free
    return word << 3 | bit >> 3, bit & 7


@inline
def first_free_unit(core: Record, ports: int) -> tuple[int, int]:
    """Of the ports of an operation that is not pipelined: the one free soonest, and when."""
    best = ctz(ports)
    for port in range(best + 1, MAX_PORTS):
        if ports >> port & 1 and core.unit_free[port] < core.unit_free[best]:
            best = port
    return EVERY_CYCLE << best, core.unit_free[best]


@inline
def enter_queue(core: Record, calendar: Any, index: int) -> int:
    """Take an entry of an issue queue, and give the cycle from which it is free."""
    queue, column = core.issue_queues[index], np.uint64(1 + index)
    if queue.room:
        queue.room -= 1
        return 0
    word = queue.word
    while calendar[np.uint64(word & core.calendar_mask), column] == 0:
        word += 1
    leaving = calendar[np.uint64(word & core.calendar_mask), column]
    calendar[np.uint64(word & core.calendar_mask), column] = leaving & leaving - 1
    queue.word = word
    return int((word << 3 | ctz(leaving) >> 3) + 1)


@inline
def sweep(core: Record, calendar: Any) -> None:
    """Clear the words that rename has passed, so that the ring can come round to them again."""
    now = core.rename >> 3
    if rarely(now - core.swept >= SWEEP):
        for word in range(core.swept, now):
            row = np.uint64(word & core.calendar_mask)
            calendar[row, 0] = 0
            for index in range(len(core.issue_queues)):
                core.issue_queues[index].room += popcount(calendar[row, 1 + index])
                core.issue_queues[index].word = max(core.issue_queues[index].word, now)
                calendar[row, 1 + index] = 0
        core.swept = now

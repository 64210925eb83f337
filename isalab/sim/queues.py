"""The core's limited resources: ports, issue queues, and pools that are freed in order.

The calendar is a ring of 64-bit words, each for 8 cycles of 8 ports, so the first free port at or
after a cycle is the lowest zero bit. Each issue queue has a copy with the bookings of its own
entries, where the lowest set bit is the next entry to leave. Instructions book in program order,
which is how "oldest first" comes about with no loop over cycles.
"""

from typing import Any

import numpy as np

from isalab.jit import inline
from isalab.sim.intrinsics import Record, ctz, popcount, rarely
from isalab.sim.parameters import MAX_PORTS
from isalab.sim.state import EVERY_CYCLE


@inline
def word_of(core: Record, calendar: Any, number: int) -> Record:
    return calendar[np.uint64(number & core.calendar_mask)]


@inline
def book(core: Record, calendar: Any, ports: int, queue: int, earliest: int) -> tuple[int, int]:
    """The first cycle with one of these ports free, and that port."""
    number = earliest >> 3
    word = word_of(core, calendar, number)
    free = ~word.booked & ports << (earliest << 3 & 63)
    while rarely(free == 0):
        number += 1
        word = word_of(core, calendar, number)
        free = ~word.booked & ports
    word.booked |= free & -free
    word.leaving[queue] |= free & -free
    return number * 8 + (ctz(free) >> 3), ctz(free) & 7


@inline
def limit_width(core: Record, calendar: Any, cycle: int) -> None:
    """Close all ports in a cycle that has issued as much as it can."""
    word, shift = word_of(core, calendar, cycle >> 3), cycle << 3 & 63
    word.booked |= (popcount(word.booked >> shift & 0xFF) >= core.issue_width) * 0xFF << shift


@inline
def first_free_unit(core: Record, ports: int) -> tuple[int, int]:
    """Of the ports of an operation that is not pipelined: the one free soonest, and when."""
    best, others = ctz(ports), ports & ports - 1 & (1 << MAX_PORTS) - 1
    while others:
        if core.unit_free[ctz(others)] < core.unit_free[best]:
            best = ctz(others)
        others &= others - 1
    return EVERY_CYCLE << best, core.unit_free[best]


@inline
def enter_queue(core: Record, calendar: Any, queue: int) -> Any:
    """Take an entry of an issue queue, and give the cycle from which it is free."""
    if core.queue_room[queue] > 0:
        core.queue_room[queue] -= 1
        return 0
    number = core.queue_word[queue]
    word = word_of(core, calendar, number)
    while rarely(word.leaving[queue] == 0):
        core.queue_word[queue] = number = number + 1
        word = word_of(core, calendar, number)
    leaving = word.leaving[queue]
    word.leaving[queue] = leaving & leaving - 1
    return number * 8 + (ctz(leaving) >> 3) + 1


@inline
def sweep(core: Record, calendar: Any, cycle: int) -> None:
    """Clear the words that rename has passed, and give the issue queues back what left in them.

    So the ring can come round again, and a queue that is far from full need not be searched.
    """
    for number in range(core.swept, cycle - 1 >> 3):
        word, core.swept = word_of(core, calendar, number), number + 1
        word.booked = 0
        for queue in range(len(core.queue_room)):
            core.queue_room[queue] += popcount(word.leaving[queue])
            core.queue_word[queue] = max(core.queue_word[queue], number + 1)
            word.leaving[queue] = 0


@inline
def next_free(core: Record, pool: int) -> Any:
    """When the entry of a pool that was taken longest ago is free again."""
    return core.free_at[core.oldest_entry[pool]]


@inline
def take(core: Record, pool: int, until: int) -> None:
    entry = core.oldest_entry[pool]
    core.free_at[entry], core.oldest_entry[pool] = until, core.next_entry[entry]

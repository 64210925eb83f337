"""Whose fault each cycle is.

The cycles between one commit and the next go to the instruction that ends the wait, split by the
stage that held it, so the charges add up to the run's cycles exactly. A delay that is hidden behind
an older instruction's costs nothing. `event` is None unless a window is being recorded.
"""

from typing import Any

import numpy as np

from isalab.jit import inline
from isalab.sim.causes import CAUSE_OF_WAIT, Cause
from isalab.sim.intrinsics import Record, choose, rarely

CAUSE_OF = np.array(CAUSE_OF_WAIT, np.uint8)


@inline
def charge(
    core: Record, rows: Any, row: Record, number: int, times: Any, wait: Any, event: Any
) -> None:
    """`paid` is the cycle up to which everything is accounted for."""
    rename, earliest, issue, missed, commit = times
    tail = 1 + core.commit_stages  # from issue to the earliest commit
    # One cycle is base for each commit width of instructions.
    is_base = number >= core.next_base
    core.next_base += choose(is_base, core.commit_width, 0)
    paid = core.commit + is_base
    bill(row, Cause.BASE.value, is_base, event)
    if rarely(rename + 1 + tail > paid):
        paid = charge_front_end(core, rows, row, number, rename, paid, 1 + tail, event)
    # Two bills, of which one is 0: the host's later loads would wait for a choice of address.
    waited = max(issue + tail - paid, 0)
    for_port = choose(issue > earliest, waited, 0)
    bill(row, Cause.BUSY_PORT.value, for_port, event)
    bill(row, CAUSE_OF[np.uint64(wait.value)], waited - for_port, event)
    paid += waited
    if rarely(missed):
        paid = pay(row, Cause.DATA_CACHE.value, paid, commit - row.latency + 1, event)
    bill(row, row.cause, commit - paid, event)


@inline
def charge_front_end(
    core: Record, rows: Any, row: Record, number: int, rename: int, paid: int, tail: int, event: Any
) -> Any:
    """The instruction was not even renamed in time. A late redirect is the branch's fault."""
    cause, blamed = Cause.FETCH.value, row
    if core.redirect_count == number:
        cause, blamed = core.redirect_cause, rows[np.uint64(core.redirect_blame)]
    paid = pay(blamed, cause, paid, core.fetch_asked + core.stages + tail, event)
    paid = pay(row, Cause.INSTRUCTION_CACHE.value, paid, core.decoded + tail, event)
    return pay(row, Cause.FULL_QUEUE.value, paid, rename + tail, event)


@inline
def pay(row: Record, cause: int, paid: int, until: int, event: Any) -> Any:
    until = max(until, paid)
    bill(row, cause, until - paid, event)
    return until


@inline
def bill(row: Record, cause: int, cycles: int, event: Any) -> None:
    row.charges[np.uint64(cause)] += cycles
    if event is not None:
        event.cycles[cause] += cycles

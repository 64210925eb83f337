"""Whose fault each cycle is.

The cycles between one commit and the next go to the instruction that ends the wait, split by the
stage that held it, so the charges add up to the run's cycles exactly. A delay that is hidden behind
an older instruction's costs nothing. `event` is None unless a window is being recorded.
"""

from typing import Any

import numpy as np

from isalab.jit import inline
from isalab.sim.causes import CAUSE_OF_WAIT, Cause
from isalab.sim.intrinsics import Record, rarely

CAUSE_OF = np.array(CAUSE_OF_WAIT, np.uint8)


@inline
def charge(core: Record, rows: Any, row: Record, times: Any, wait: Any, event: Any) -> None:
    """`paid` is the cycle up to which everything is accounted for."""
    rename, issue, complete, commit = times
    tail = 1 + core.commit_stages  # from issue to the earliest commit
    # One cycle is base for each commit width of instructions.
    is_base = np.int64(core.count >= core.next_base)
    core.next_base += core.commit_width & -is_base
    paid = pay(row, Cause.BASE.value, core.commit, core.commit + is_base, event)
    if rarely(rename + 1 + tail > paid):
        paid = charge_front_end(core, rows, row, rename, paid, 1 + tail, event)
    paid = pay(row, CAUSE_OF[np.uint64(wait.value)], paid, issue + tail, event)
    if rarely(complete != issue + row.latency):
        paid = pay(row, Cause.DATA_CACHE.value, paid, commit - row.latency + 1, event)
    pay(row, row.cause, paid, commit, event)


@inline
def charge_front_end(
    core: Record, rows: Any, row: Record, rename: int, paid: int, tail: int, event: Any
) -> Any:
    """The instruction was not even renamed in time. A late redirect is the branch's fault."""
    cause, blamed = Cause.FETCH.value, row
    if core.redirect_count == core.count:
        cause, blamed = core.redirect_cause, rows[np.uint64(core.redirect_blame)]
    paid = pay(blamed, cause, paid, core.fetch_asked + core.stages + tail, event)
    paid = pay(row, Cause.INSTRUCTION_CACHE.value, paid, core.decoded + tail, event)
    return pay(row, Cause.FULL_QUEUE.value, paid, rename + tail, event)


@inline
def pay(row: Record, cause: int, paid: int, until: int, event: Any) -> Any:
    until = max(until, paid)
    row.charges[np.uint64(cause)] += until - paid
    if event is not None:
        event.cycles[cause] += until - paid
    return until

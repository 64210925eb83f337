"""Fetch and branch prediction.

Only the right path is fetched: a misprediction is a delay, and pollutes nothing. Predictors learn
each outcome before the next branch, where hardware learns it some cycles later.
"""

from typing import Any

import numpy as np

from isalab.cache.sets import lookup
from isalab.jit import inline
from isalab.sim.causes import Cause
from isalab.sim.hierarchy import below_l1, touch
from isalab.sim.intrinsics import Record, rarely, usually
from isalab.sim.microops import Ending
from isalab.sim.state import ICACHE_MISSES, L1I, MISPREDICTS, RING, SLOT_BITS, Predictor

GLOBAL, LOCAL, CHOOSER = range(3)
# A two-bit counter starts at 0, and guesses "taken" from 2 on. Its next state, by the outcome.
NEXT_STATE = np.array([[1, 2], [1, 0], [0, 3], [2, 3]], np.uint8)


@inline
def fetch(core: Record, lines: Any, row: Record, number: int) -> int:
    """Add an instruction to the fetch group, or begin one. Gives the level that it came from."""
    if number < core.group_end and not row.is_on_boundary:
        return L1I
    # The whole group needs room in the front end, so an older instruction must have left it.
    has_room = core.renames[number - core.fetch_lead & RING - 1]
    cycle = core.fetch_asked = max(core.next_fetch, has_room)
    level, tags, stamps, now = L1I, lines[0][L1I], lines[1][L1I], 2 * number + 1
    policy, slot = core.caches[L1I].policy, int(np.int64(row.slot))
    if rarely(lookup(tags, stamps, slot, 1, policy, row.line, now) < 0):
        row.slot, is_hit = touch(core, tags, stamps, np.int64(L1I), row.address, now)
        if not is_hit:
            level, delay = below_l1(core, lines, row.address, now)
            cycle += delay
            row.charges[ICACHE_MISSES] += 1
    core.decoded = cycle + core.stages
    core.next_fetch, core.group_end = cycle + 1, number + core.fetch_width
    # Rename is in order, so holding back the first of the group holds back all of it.
    core.rename_slot = max(core.rename_slot, (core.decoded << SLOT_BITS) - core.rename_step)
    return level


@inline
def follow_branch(core: Record, block: Record, destination: int, rows: Any, number: int) -> bool:
    """Steer fetch after a block, now that what came next is known. True on a misprediction."""
    if rarely(block.ending == Ending.NONE):
        return False
    is_taken = destination != block.fall_through
    row = block.first_instruction + block.branch
    core.redirect_count, core.redirect_blame = number, row
    core.redirect_cause = Cause.FETCH
    is_right = predict(core, block, destination, is_taken) or core.predictor == Predictor.PERFECT
    if rarely(not is_right):
        rows[np.uint64(row)].charges[MISPREDICTS] += 1
        redirect(core, core.branch_issue, Cause.MISPREDICTION)
    elif block.ending != Ending.LIKELY:  # whose delay slot follows, as a block of its own
        if is_taken:
            core.next_fetch += core.taken_bubble
        if is_taken or core.one_branch:
            core.group_end = 0
    return not is_right


@inline
def redirect(core: Record, issue: int, cause: Any) -> None:
    """Start fetching again, because of an instruction that issued in this cycle."""
    core.next_fetch = max(core.next_fetch, issue + core.redirect)
    core.group_end, core.redirect_cause = 0, cause


@inline
def predict(core: Record, block: Record, destination: int, is_taken: bool) -> Any:
    """Whether the prediction was right. The predictor learns the outcome."""
    word = (block.address >> 2) + block.branch
    is_right = True
    if usually(block.ending == Ending.CONDITIONAL):
        is_right = predict_direction(core, word, block.goes_back, is_taken) == is_taken
    elif block.ending == Ending.LIKELY:
        is_right = is_taken
    elif block.ending == Ending.RETURN and core.return_count:
        is_right = core.returns[core.return_top] == destination
        core.return_top = (core.return_top if core.return_top else core.return_count) - 1
    elif block.ending != Ending.DIRECT:
        entry = word & max(core.target_count - 1, 0)
        is_right = core.target_count > 0 and core.targets[entry] == destination
        core.targets[entry] = destination
    if block.is_call and is_taken:
        core.return_top = core.return_top + 1 if core.return_top + 1 < core.return_count else 0
        core.returns[core.return_top] = block.fall_through
    return is_right


@inline
def predict_direction(core: Record, word: int, goes_back: bool, is_taken: bool) -> Any:
    """Bimodal is gshare with no history. Tournament adds each branch's own, and a chooser."""
    if core.predictor == Predictor.STATIC:
        return goes_back
    guess = count(core, GLOBAL, word ^ core.history, is_taken)
    core.history = (core.history << 1 | is_taken) & core.history_mask
    if core.predictor == Predictor.TOURNAMENT:
        entry = np.uint64(word & core.counter_mask)
        own_history = np.int64(core.local_history[entry])
        core.local_history[entry] = (own_history << 1 | is_taken) & core.history_mask
        local_guess = count(core, LOCAL, word ^ own_history, is_taken)
        if local_guess != guess and count(core, CHOOSER, word, local_guess == is_taken):
            return local_guess
    return guess


@inline
def count(core: Record, table: int, index: Any, outcome: bool) -> Any:
    """A two-bit counter's guess, before it learns the outcome."""
    entry = np.uint64(index & core.counter_mask)
    counter = core.counters[table, entry]
    core.counters[table, entry] = NEXT_STATE[counter, np.uint64(outcome)]
    return counter >= 2

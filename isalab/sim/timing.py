"""The timing loop: one visit to each executed instruction, in program order.

An instruction's cycles depend only on older instructions, so each follows at once from when its
registers are ready, from the calendar of ports, and from rings that remember when queue entries
come free (the method is zsim's). An instruction is renamed in cycle `rename`, can issue from the
next, and a dependent can issue in `complete`. An entry can be reused the cycle after it is left.

`events` is None except for a window. Numba compiles the two cases apart, so a plain run does not
pay for recording, nor for working out the reasons that only a window shows.
"""

from typing import Any

import numpy as np

from isalab.jit import inline, kernel
from isalab.sim.causes import Cause, Wait
from isalab.sim.charging import charge
from isalab.sim.frontend import fetch, follow_branch, redirect
from isalab.sim.hierarchy import access_data, after_stores, note_store
from isalab.sim.intrinsics import Record, following, rarely
from isalab.sim.microops import MAX_REGISTERS, NO_RESULT, NO_SOURCE, USUAL_SOURCES, Access
from isalab.sim.queues import (
    book,
    enter_queue,
    first_free_unit,
    limit_width,
    next_free,
    sweep,
    take,
)
from isalab.sim.state import RING, SLOT_BITS, TIMELINE_POINTS, Ordering, Pool, UnknownStores


@kernel
def time_trace(
    cores: Any, calendar: Any, lines: Any, blocks: Any, rows: Any, trace: Any, limit: int,
    events: Any,
) -> None:  # fmt: skip
    """Time the blocks of a trace, but stop when `limit` instructions have been timed in all."""
    core = cores[0]
    core.position = 0
    while core.position < len(trace) and core.count < limit:
        number = np.uint64(trace[np.uint64(core.position)])
        core.position += 1
        block, before = blocks[number], blocks[np.uint64(core.last_block)]
        is_wrong = follow_branch(core, before, block.address, rows)
        if events is not None:
            branch = core.count - before.length + before.branch
            event_of(core, events, branch).mispredicted = is_wrong
        core.last_block = number
        row, end = rows[block.first_instruction], min(core.count + block.length, limit)
        while core.count < end:
            if events is None:
                visit(core, calendar, lines, rows, row, trace, None)
            else:
                visit(core, calendar, lines, rows, row, trace, event_of(core, events, core.count))
            row = following(row)
        sweep(core, calendar, core.rename_slot >> SLOT_BITS)
        if rarely(core.count >= core.next_sample):
            sample(core)


@inline
def event_of(core: Record, events: Any, number: int) -> Record:
    """Instructions outside the window share the last row."""
    return events[min(np.uint64(number - core.first_event), np.uint64(len(events) - 1))]


@inline
def visit(
    core: Record, calendar: Any, lines: Any, rows: Any, row: Record, trace: Any, event: Any
) -> None:  # fmt: skip
    """Take one instruction through the pipeline."""
    fetch_level = fetch(core, lines, row)
    renamed, held_by = rename(core, calendar, row)
    earliest, ports, wait = wake_up(core, row, renamed)
    level, data = 0, 0
    # Each kind of instruction takes its own way from here, so that none tests its kind twice.
    if row.access == Access.NONE:
        issue, port = book(core, calendar, ports, row.issue_queue, earliest)
        complete = issue + row.latency
        commit = commit_cycle(core, complete)
        if row.is_branch:
            core.branch_issue = issue
            take(core, Pool.BRANCH_QUEUE.value, commit + 1)
    else:
        data = trace[np.uint64(core.position)]
        core.position += row.addresses
        if row.access == Access.LOAD:
            earliest, wait = order_load(core, row, data, earliest, wait)
        issue, port = book(core, calendar, ports, row.issue_queue, earliest)
        addressed = arrival = issue
        if (
            row.access == Access.STORE and not core.in_order
        ):  # it asks for its line without waiting for its value
            addressed = max(core.ready[row.bases[0]], core.ready[row.bases[1]], renamed + 1)
        if row.access != Access.IGNORED:
            level, arrival = access_data(core, lines, row, data, addressed)
        complete = (arrival if row.access == Access.LOAD else issue) + row.latency
        commit = commit_cycle(core, complete)
        leaves = commit + 1
        if row.access == Access.STORE:
            leaves = note_store(core, data, row.size, addressed, complete, max(leaves, arrival))
        take(core, row.pool, leaves)

    if event is not None:
        event.row, event.fetch, event.rename, event.issue = row.number, core.fetch, renamed, issue
        event.complete, event.commit, event.port = complete, commit, port
        event.data_address, event.level, event.fetch_level = data, level, fetch_level
        event.held_by = held_by.value
        event.waited_for = (Wait.PORT if issue > earliest else wait).value * (issue > renamed + 1)
        store, core.store_waited_for = core.store_waited_for, 0
        event.store = core.stores[store & RING - 1].instruction if store else -1
    if commit > core.commit:
        wait = Wait.PORT if issue > earliest else wait
        charge(core, rows, row, (renamed, issue, complete, commit), wait, event)
        core.commit = commit
    if rarely(row.is_unusual):
        finish_unusual(core, calendar, row, issue, port, complete, commit)
    core.ready[row.results[0]] = complete
    take(core, row.bank, commit + 1)
    core.freed[core.count + core.reorder & RING - 1] = commit + 1
    core.count += 1


@inline
def commit_cycle(core: Record, complete: int) -> Any:
    earliest = complete + core.commit_stages
    core.commit_slot = max(core.commit_slot + core.commit_step, earliest << SLOT_BITS)
    return core.commit_slot >> SLOT_BITS


@inline
def later(cycle: int, wait: Any, other_cycle: int, other_wait: Any) -> tuple[int, Any]:
    return max(cycle, other_cycle), other_wait if other_cycle > cycle else wait


@inline
def rename(core: Record, calendar: Any, row: Record) -> tuple[int, Any]:
    """The cycle in which an instruction is renamed, and what held it up."""
    room = core.freed[core.count & RING - 1]
    cycle, wait = later(core.decoded, Wait.NOTHING, room, Wait.REORDER_BUFFER)
    cycle, wait = later(cycle, wait, next_free(core, row.bank), Wait.PHYSICAL_REGISTER)
    cycle, wait = later(cycle, wait, next_free(core, row.pool), wait_for_pool(row.pool))
    cycle, wait = later(cycle, wait, enter_queue(core, calendar, row.issue_queue), Wait.ISSUE_QUEUE)
    core.rename_slot = max(core.rename_slot + core.rename_step, cycle << SLOT_BITS)
    renamed = core.renames[core.count & RING - 1] = core.rename_slot >> SLOT_BITS
    return renamed, Wait.RENAME_WIDTH if renamed > cycle else wait


@inline
def wait_for_pool(pool: int) -> Any:
    if pool == Pool.BRANCH_QUEUE:
        return Wait.BRANCH_QUEUE
    return Wait.STORE_QUEUE if pool == Pool.STORE_QUEUE else Wait.LOAD_QUEUE


@inline
def wake_up(core: Record, row: Record, renamed: int) -> tuple[int, int, Any]:
    """The first cycle in which an instruction may issue, its ports, and why then."""
    ready = core.ready[row.sources[0]]
    for index in range(1, USUAL_SOURCES):
        ready = max(ready, core.ready[row.sources[index]])
    cycle, ports, wait = max(ready, renamed + 1), row.ports, Wait.OPERAND
    if rarely(row.is_unusual):
        index = USUAL_SOURCES
        while index < MAX_REGISTERS and row.sources[index] != NO_SOURCE:
            cycle = max(cycle, core.ready[row.sources[index]])
            index += 1
        if core.in_order:
            cycle, wait = later(cycle, wait, core.issue, Wait.PROGRAM_ORDER)
        if core.wait_for_base_commit:
            cycle, wait = later(cycle, wait, core.committed[row.bases[0]] + 1, Wait.BASE_COMMIT)
        if row.ordering != Ordering.RENAMED:
            cycle, wait = later(cycle, wait, core.commit + 1, Wait.OLDER_COMMITS)
        if row.repeat > 1:
            ports, free = first_free_unit(core, ports)
            cycle, wait = later(cycle, wait, free, Wait.UNIT)
    return cycle, ports, wait


@inline
def order_load(core: Record, row: Record, address: int, cycle: int, wait: Any) -> tuple[int, Any]:
    allowed, reason = after_stores(core, address, row.size, cycle)
    if rarely(core.unknown_stores != UnknownStores.PREDICT):
        store = core.stores[core.store_waited_for & RING - 1]
        if core.unknown_stores == UnknownStores.WAIT:
            allowed, reason = later(allowed, reason, core.stores_addressed + 1, Wait.STORE_ADDRESS)
        elif allowed > cycle and store.addressed >= cycle:
            # The load went ahead of its store, so it and all after it are fetched again.
            redirect(core, store.addressed, Cause.EARLIER_STORE)
            core.redirect_count, core.redirect_blame = core.count + 1, row.number
            allowed, reason = max(allowed, core.next_fetch + core.stages + 1), Wait.STORE_ADDRESS
    return later(cycle, wait, allowed, reason)


@inline
def finish_unusual(
    core: Record, calendar: Any, row: Record, issue: int, port: int, complete: int, commit: int
) -> None:
    """What only some instructions, or only some machines, need."""
    core.issue = issue
    limit_width(core, calendar, issue)
    if row.repeat > 1:
        core.unit_free[port] = issue + row.repeat
    if row.ordering == Ordering.STALL:
        core.rename_slot = (issue << SLOT_BITS) - core.rename_step
    index = 0
    while index < MAX_REGISTERS and row.results[index] != NO_RESULT:
        core.ready[row.results[index]], core.committed[row.results[index]] = complete, commit
        index += 1


@inline
def sample(core: Record) -> None:
    """Add a point to the timeline. When it is full, every other point goes."""
    core.samples[core.sample_count, 0] = core.count
    core.samples[core.sample_count, 1] = core.commit + 1
    core.sample_count += 1
    if core.sample_count == TIMELINE_POINTS:
        core.sample_count //= 2
        core.sample_step *= 2
        for point in range(core.sample_count):
            core.samples[point, 0] = core.samples[2 * point + 1, 0]
            core.samples[point, 1] = core.samples[2 * point + 1, 1]
    core.next_sample = core.count + core.sample_step

"""The timing loop: one visit to each executed instruction, in program order.

An instruction's cycles depend only on older instructions, so each follows at once from when its
registers are ready, from the calendar of ports, and from rings that remember when queue entries
come free (the method is zsim's). An instruction is renamed in cycle `rename`, can issue from the
next, and a dependent can issue in `complete`. An entry can be reused the cycle after it is left.

`events` is None except for a window. Numba compiles the two cases apart, so a plain run does not
pay for recording, nor for working out the reasons that only a window shows. In the same way,
`visit` is written once but compiled for each `Path`, without the tests that the path settles.
"""

from typing import Any

import numpy as np

from isalab.jit import inline, kernel
from isalab.sim.causes import Cause, Wait
from isalab.sim.charging import charge
from isalab.sim.frontend import fetch, follow_branch, redirect
from isalab.sim.hierarchy import access_data, after_stores, note_store
from isalab.sim.intrinsics import Record, following, rarely, usually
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
from isalab.sim.state import RING, SLOT_BITS, TIMELINE_POINTS, Ordering, Path, Pool, UnknownStores


@kernel
def time_trace(
    cores: Any, calendar: Any, lines: Any, blocks: Any, rows: Any, trace: Any, limit: int,
    events: Any,
) -> None:  # fmt: skip
    """Time the blocks of a trace, but stop when `limit` instructions have been timed in all."""
    core = cores[0]
    core.position, number, before = 0, core.count, blocks[np.uint64(core.last_block)]
    while core.position < len(trace) and number < limit:
        core.last_block = trace[np.uint64(core.position)]
        core.position += 1
        block = blocks[np.uint64(core.last_block)]
        is_wrong = follow_branch(core, before, block.address, rows, number)
        if events is not None:
            event_of(core, events, number - before.length + before.branch).mispredicted = is_wrong
        row, end = rows[block.first_instruction], min(number + block.length, limit)
        while number < end:
            fetch_level = fetch(core, lines, row, number)
            where = (core, calendar, lines, rows, trace)
            if events is not None:
                event = event_of(core, events, number)
                event.fetch_level = fetch_level
                visit(where, row, number, Path.ANY, event)
            elif usually(row.path == Path.PLAIN):
                visit(where, row, number, Path.PLAIN, None)
            elif row.path == Path.LOAD:
                visit(where, row, number, Path.LOAD, None)
            elif row.path == Path.BRANCH:
                visit(where, row, number, Path.BRANCH, None)
            elif row.path == Path.STORE:
                visit(where, row, number, Path.STORE, None)
            else:
                visit(where, row, number, Path.ANY, None)
            row, number = following(row), number + 1
        before = block
        sweep(core, calendar, core.rename_slot >> SLOT_BITS)
        if rarely(number >= core.next_sample):
            sample(core, number)
    core.count = number


@inline
def event_of(core: Record, events: Any, number: int) -> Record:
    """Instructions outside the window share the last row."""
    return events[min(np.uint64(number - core.first_event), np.uint64(len(events) - 1))]


@inline
def visit(where: Any, row: Record, number: int, path: Any, event: Any) -> None:
    """Take the instruction of this number through the pipeline, from rename on."""
    core, calendar, lines, rows, trace = where
    access, is_branch, is_unusual = traits(row, path)
    renamed, held_by = rename(core, calendar, row, number, path)
    earliest, ports, wait = wake_up(core, row, renamed, path)
    level, data, missed = 0, 0, False
    if access == Access.NONE:
        issue, port = book(core, calendar, ports, row.issue_queue, earliest)
        complete = issue + row.latency
        commit = commit_cycle(core, complete)
        if is_branch:
            core.branch_issue = issue
            take(core, Pool.BRANCH_QUEUE.value, commit + 1)
    else:
        data = trace[np.uint64(core.position)]
        core.position += row.addresses
        if access == Access.LOAD:
            earliest, wait = order_load(core, row, number, data, earliest, wait)
        issue, port = book(core, calendar, ports, row.issue_queue, earliest)
        addressed = arrival = issue
        if access == Access.STORE and not (is_unusual and core.in_order):
            # It asks for its line without waiting for its value.
            addressed = max(core.ready[row.bases[0]], core.ready[row.bases[1]], renamed + 1)
        if access != Access.IGNORED:
            level, arrival = access_data(core, lines, row, number, data, addressed)
        missed = access == Access.LOAD and arrival != issue
        complete = (arrival if access == Access.LOAD else issue) + row.latency
        commit = commit_cycle(core, complete)
        leaves = commit + 1
        if access == Access.STORE:
            leaves = max(leaves, arrival)
            leaves = note_store(core, number, data, row.size, addressed, complete, leaves)
        take(core, row.pool, leaves)

    if event is not None:
        event.row, event.fetch = row.number, core.decoded - core.stages
        event.rename, event.issue = renamed, issue
        event.complete, event.commit, event.port = complete, commit, port
        event.data_address, event.level, event.held_by = data, level, held_by.value
        event.waited_for = (Wait.PORT if issue > earliest else wait).value * (issue > renamed + 1)
        store, core.store_waited_for = core.store_waited_for, 0
        event.store = core.stores[store & RING - 1].instruction if store else -1
    core.ready[row.results[0]] = complete
    if row.bank:
        take(core, row.bank, commit + 1)
    core.freed[number + core.reorder & RING - 1] = commit + 1
    if is_unusual:
        finish_unusual(core, calendar, row, issue, port, complete, commit)
    if commit > core.commit:
        charge(core, rows, row, number, (renamed, earliest, issue, missed, commit), wait, event)
        core.commit = commit


@inline
def traits(row: Record, path: Any) -> tuple[int, bool, bool]:
    """Its kind of access, whether it branches, and whether it is unusual."""
    if path == Path.ANY:
        return row.access, row.is_branch, row.is_unusual != 0
    if path == Path.LOAD:
        return Access.LOAD.value, False, False
    return (Access.STORE if path == Path.STORE else Access.NONE).value, path == Path.BRANCH, False


@inline
def commit_cycle(core: Record, complete: int) -> Any:
    earliest = complete + core.commit_stages
    core.commit_slot = max(core.commit_slot + core.commit_step, earliest << SLOT_BITS)
    return core.commit_slot >> SLOT_BITS


@inline
def later(cycle: int, wait: Any, other_cycle: int, other_wait: Any) -> tuple[int, Any]:
    return max(cycle, other_cycle), other_wait if other_cycle > cycle else wait


@inline
def rename(core: Record, calendar: Any, row: Record, number: int, path: Any) -> tuple[int, Any]:
    """The cycle in which an instruction is renamed, and what held it up."""
    cycle, wait = core.freed[number & RING - 1], Wait.REORDER_BUFFER
    if row.bank:
        cycle, wait = later(cycle, wait, next_free(core, row.bank), Wait.PHYSICAL_REGISTER)
    if path != Path.PLAIN:
        cycle, wait = later(cycle, wait, next_free(core, row.pool), wait_for_pool(row.pool))
    slot = max(core.rename_slot + core.rename_step, cycle << SLOT_BITS)
    entry_free = enter_queue(core, calendar, row.issue_queue)
    # A branch, since with `max` each rename would wait, on the host, for the issue before it.
    if rarely(entry_free > slot >> SLOT_BITS):
        slot = entry_free << SLOT_BITS
    core.rename_slot = slot
    renamed = core.renames[number & RING - 1] = slot >> SLOT_BITS
    cycle, wait = later(cycle, wait, entry_free, Wait.ISSUE_QUEUE)
    cycle, wait = later(core.decoded, Wait.NOTHING, cycle, wait)
    return renamed, Wait.RENAME_WIDTH if renamed > cycle else wait


@inline
def wait_for_pool(pool: int) -> Any:
    if pool == Pool.BRANCH_QUEUE:
        return Wait.BRANCH_QUEUE
    return Wait.STORE_QUEUE if pool == Pool.STORE_QUEUE else Wait.LOAD_QUEUE


@inline
def wake_up(core: Record, row: Record, renamed: int, path: Any) -> tuple[int, int, Any]:
    """The first cycle in which an instruction may issue, its ports, and why then."""
    ready = max(core.ready[row.sources[0]], core.ready[row.sources[1]])
    if path == Path.ANY:
        ready = max(ready, core.ready[row.sources[2]])
    cycle, ports, wait = max(ready, renamed + 1), row.ports, Wait.OPERAND
    if path == Path.ANY and row.is_unusual:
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
def order_load(
    core: Record, row: Record, number: int, address: int, cycle: int, wait: Any
) -> tuple[int, Any]:
    allowed, reason = after_stores(core, address, row.size, cycle)
    if rarely(core.unknown_stores != UnknownStores.PREDICT):
        store = core.stores[core.store_waited_for & RING - 1]
        if core.unknown_stores == UnknownStores.WAIT:
            allowed, reason = later(allowed, reason, core.stores_addressed + 1, Wait.STORE_ADDRESS)
        elif allowed > cycle and store.addressed >= cycle:
            # The load went ahead of its store, so it and all after it are fetched again.
            redirect(core, store.addressed, Cause.EARLIER_STORE)
            core.redirect_count, core.redirect_blame = number + 1, row.number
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
def sample(core: Record, count: int) -> None:
    """Add a point to the timeline. When it is full, every other point goes."""
    core.samples[core.sample_count, 0] = count
    core.samples[core.sample_count, 1] = core.commit + 1
    core.sample_count += 1
    if core.sample_count == TIMELINE_POINTS:
        core.sample_count //= 2
        core.sample_step *= 2
        for point in range(core.sample_count):
            core.samples[point, 0] = core.samples[2 * point + 1, 0]
            core.samples[point, 1] = core.samples[2 * point + 1, 1]
    core.next_sample = count + core.sample_step

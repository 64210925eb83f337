"""The timing loop: one visit to each executed instruction, in program order.

An instruction's cycles depend only on older instructions, so each follows at once from when its
registers are ready, from the calendar of ports, and from rings that remember when queue entries
come free (the method is zsim's). An instruction is renamed in cycle `rename`, can issue from the
next, and a dependent can issue in `complete`. An entry can be reused the cycle after it is left.

The cycles between one commit and the next are charged to the instruction that ends the wait, split
by the stage that it was in, so the charges add up to the run's cycles exactly.

`events` is None except for a window. Numba compiles the two cases apart, so recording is free.
"""

from typing import Any

import numpy as np

from isalab.jit import inline, kernel
from isalab.sim.calendar import book, enter_queue, first_free_unit, sweep
from isalab.sim.causes import Cause, Wait
from isalab.sim.frontend import fetch, follow_branch, redirect
from isalab.sim.hierarchy import access_data, after_stores, give_back, next_free, note_store
from isalab.sim.intrinsics import Record, rarely
from isalab.sim.microops import MAX_REGISTERS, NO_RESULT, NO_SOURCE, USUAL_SOURCES, Access
from isalab.sim.state import (
    DCACHE_MISSES,
    L1D,
    LOAD_QUEUE,
    RING,
    TIMELINE_POINTS,
    Ordering,
    UnknownStores,
)


@kernel
def time_trace(
    cores: Any, calendar: Any, lines: Any, blocks: Any, instructions: Any, charges: Any,
    trace: Any, limit: int, events: Any,
) -> None:  # fmt: skip
    """Time the blocks of a trace, but stop when `limit` instructions have been timed in all."""
    core, position = cores[0], 0
    while position < len(trace) and core.count < limit:
        number = np.uint64(trace[np.uint64(position)])
        position += 1
        block, before = blocks[number], blocks[np.uint64(core.last_block)]
        is_mispredicted = follow_branch(core, before, block.address, charges)
        if events is not None:
            event_of(
                core, events, core.count - before.length + before.branch
            ).mispredicted = is_mispredicted
        core.last_block = number
        for place in range(min(block.length, limit - core.count)):
            row = np.uint64(block.first_instruction + place)
            address, data = block.address + 4 * place, trace[np.uint64(position)]
            time_instruction(
                core, calendar, lines, instructions[row], address, data, charges, row, events
            )
            position += instructions[row].addresses
        sweep(core, calendar)
        if rarely(core.count >= core.next_sample):
            sample(core)


@inline
def time_instruction(
    core: Record, calendar: Any, lines: Any, insn: Record, address: int, data: int,
    charges: Any, row: Any, events: Any,
) -> None:  # fmt: skip
    kind = core.classes[insn.timing]
    fetch_level = fetch(core, lines, address, charges[row])
    held_by = rename(core, calendar, insn, kind)
    issue, port, wait = schedule(core, calendar, insn, kind, data)

    level, arrival = 0, issue
    if insn.access and (insn.access != Access.HINT or core.prefetch_hints):
        level, arrival = access_data(core, lines, data, issue)
        if rarely(level != L1D):
            charges[row, DCACHE_MISSES] += 1
    complete = (arrival if insn.access == Access.LOAD else issue) + kind.latency
    commit = max(
        complete + core.commit_stages,
        core.commit,
        core.commits[core.count - core.commit_width & RING - 1] + 1,
    )

    if events is not None:
        event = event_of(core, events, core.count)
        event.row, event.fetch, event.rename, event.issue = row, core.fetch, core.rename, issue
        event.complete, event.commit, event.port, event.queue = (
            complete,
            commit,
            port,
            kind.issue_queue,
        )
        event.data_address, event.level, event.fetch_level = data, level, fetch_level
        event.held_by, event.waited_for = held_by.value, wait.value
        event.store = (
            core.stores[core.store_waited_for & RING - 1].instruction
            if core.store_waited_for
            else -1
        )
        core.store_waited_for = 0
    charge(core, charges, row, kind, issue, complete, commit, wait, events)
    retire(core, insn, kind, data, issue, arrival, complete, commit)


@inline
def event_of(core: Record, events: Any, number: int) -> Record:
    """Instructions outside the window share the last row."""
    return events[min(np.uint64(number - core.first_event), np.uint64(len(events) - 1))]


@inline
def later(cycle: int, wait: Any, other_cycle: int, other_wait: Any) -> tuple[int, Any]:
    return (other_cycle, other_wait) if other_cycle > cycle else (cycle, wait)


@inline
def rename(core: Record, calendar: Any, insn: Record, kind: Record) -> Any:
    """Sets core.rename, and gives what held it up."""
    in_turn = max(core.rename, core.renames[core.count - core.rename_width & RING - 1] + 1)
    cycle, wait = later(core.fetch + core.stages, Wait.NOTHING, in_turn, Wait.RENAME_WIDTH)
    oldest = core.commits[core.count - core.reorder & RING - 1]
    cycle, wait = later(cycle, wait, oldest + 1, Wait.REORDER_BUFFER)
    cycle, wait = later(cycle, wait, next_free(core.pools[insn.bank]), Wait.PHYSICAL_REGISTER)
    full = (
        Wait.LOAD_QUEUE
        if kind.pool == LOAD_QUEUE
        else Wait.BRANCH_QUEUE
        if insn.is_branch
        else Wait.STORE_QUEUE
    )
    cycle, wait = later(cycle, wait, next_free(core.pools[kind.pool]), full)
    cycle, wait = later(
        cycle, wait, enter_queue(core, calendar, kind.issue_queue), Wait.ISSUE_QUEUE
    )
    core.rename = core.renames[core.count & RING - 1] = cycle
    return wait


@inline
def schedule(core: Record, calendar: Any, insn: Record, kind: Record, data: int) -> Any:
    """The cycle and the port that an instruction issues in, and the last thing that it waited for."""
    ready = 0
    for index in range(USUAL_SOURCES):
        ready = max(ready, core.ready[insn.sources[index]])
    if rarely(insn.has_many_registers):
        for index in range(USUAL_SOURCES, MAX_REGISTERS):
            if insn.sources[index] == NO_SOURCE:
                break
            ready = max(ready, core.ready[insn.sources[index]])
    cycle, wait = later(core.rename + 1, Wait.NOTHING, ready, Wait.OPERAND)
    ports = kind.ports
    if rarely(kind.is_unusual):
        if core.in_order:
            cycle, wait = later(cycle, wait, core.issue, Wait.PROGRAM_ORDER)
        if core.wait_for_base_commit:
            cycle, wait = later(cycle, wait, core.committed[insn.base] + 1, Wait.BASE_COMMIT)
        if kind.ordering != Ordering.RENAMED:
            cycle, wait = later(cycle, wait, core.commit + 1, Wait.OLDER_COMMITS)
        if kind.repeat > 1:
            ports, free = first_free_unit(core, ports)
            cycle, wait = later(cycle, wait, free, Wait.UNIT)
    if insn.access == Access.LOAD:
        cycle, wait = order_load(core, data, insn.size, cycle, wait)
    issue, port = book(core, calendar, ports, kind.issue_queue, cycle)
    if rarely(kind.is_unusual):
        core.issue = issue
        if kind.repeat > 1:
            core.unit_free[port] = issue + kind.repeat
    return issue, port, Wait.PORT if issue > cycle else wait


@inline
def order_load(core: Record, address: int, size: int, cycle: int, wait: Any) -> tuple[int, Any]:
    allowed, reason = after_stores(core, address, size, cycle)
    if rarely(core.unknown_stores == UnknownStores.SPECULATE) and allowed > cycle:
        store = core.stores[core.store_waited_for & RING - 1]
        if store.issue >= cycle:  # the load went ahead; it and all after it must be fetched again
            redirect(core, store.issue, Cause.EARLIER_STORE)
            core.redirect_count, core.redirect_blame = core.count + 1, -1
            allowed, reason = max(allowed, core.next_fetch + core.stages + 1), Wait.STORE_ADDRESS
    return later(cycle, wait, allowed, reason)


@inline
def retire(
    core: Record, insn: Record, kind: Record, data: int,
    issue: int, arrival: int, complete: int, commit: int,
) -> None:  # fmt: skip
    """Leave behind what younger instructions need to know."""
    core.ready[insn.results[0]], core.committed[insn.results[0]] = complete, commit
    if rarely(insn.has_many_registers):
        for index in range(1, MAX_REGISTERS):
            if insn.results[index] == NO_RESULT:
                break
            core.ready[insn.results[index]], core.committed[insn.results[index]] = complete, commit
    give_back(core.pools[insn.bank], commit + 1 if insn.bank else 0)
    leaves = commit + 1
    if insn.access == Access.STORE:
        leaves = note_store(core, data, insn.size, issue, complete, max(leaves, arrival))
    give_back(core.pools[kind.pool], leaves if kind.pool else 0)
    if insn.is_branch:
        core.branch_issue = issue
    if rarely(kind.is_unusual) and kind.ordering == Ordering.STALL:
        core.rename = issue
    core.commit = core.commits[core.count & RING - 1] = commit
    core.count += 1


@inline
def charge(
    core: Record, charges: Any, row: Any, kind: Record,
    issue: int, complete: int, commit: int, wait: Any, events: Any,
) -> None:  # fmt: skip
    """Share out the cycles since the last commit. `paid` is the cycle that is accounted for."""
    paid, tail = core.commit, 1 + core.commit_stages  # from issue to the earliest commit
    # Each full group of instructions pays for one base cycle.
    core.base_credit += 1
    is_base = np.int64(commit > paid) & np.int64(core.base_credit >= core.commit_width)
    core.base_credit -= core.commit_width & -is_base
    paid = pay(core, charges, row, Cause.BASE.value, paid, paid + is_base, events)
    if rarely(core.rename + 1 + tail > paid):
        paid = charge_front_end(core, charges, row, paid, 1 + tail, events)
    paid = pay(core, charges, row, cause_of(wait), paid, issue + tail, events)
    if rarely(complete != issue + kind.latency):
        paid = pay(
            core, charges, row, Cause.DATA_CACHE.value, paid, commit - kind.latency + 1, events
        )
    pay(core, charges, row, kind.cause, paid, commit, events)


@inline
def charge_front_end(
    core: Record, charges: Any, row: Any, paid: int, tail: int, events: Any
) -> Any:
    """The instruction was not even renamed in time. A late redirect is the branch's fault."""
    cause, blamed = Cause.FETCH.value, row
    if core.redirect_count == core.count:
        cause = core.redirect_cause
        blamed = np.uint64(core.redirect_blame) if core.redirect_blame >= 0 else row
    paid = pay(core, charges, blamed, cause, paid, core.fetch_asked + core.stages + tail, events)
    fetched = core.fetch + core.stages + tail
    paid = pay(core, charges, row, Cause.INSTRUCTION_CACHE.value, paid, fetched, events)
    return pay(core, charges, row, Cause.FULL_QUEUE.value, paid, core.rename + tail, events)


@inline
def pay(
    core: Record, charges: Any, row: Any, cause: int, paid: int, until: int, events: Any
) -> Any:
    cycles = max(until - paid, 0)
    charges[row, np.uint64(cause)] += cycles
    if events is not None:
        event_of(core, events, core.count).cycles[cause] += cycles
    return paid + cycles


@inline
def cause_of(wait: Any) -> Any:
    if wait >= Wait.STORE_DATA:
        return Cause.EARLIER_STORE.value
    if wait >= Wait.OLDER_COMMITS:
        return Cause.SERIALISATION.value
    return Cause.BUSY_PORT.value if wait >= Wait.PORT else Cause.DEPENDENCE.value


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

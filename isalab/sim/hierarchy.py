"""The time that memory takes: the caches, outstanding misses, and loads behind stores.

Caches see accesses in program order and allocate on every miss, at every level. Writing a dirty
line back takes no time. `lines` is the arrays (tags, stamps, fills), the first two by level. Their
clock, `now`, ticks twice for each instruction: at its fetch, and at its access. An L1 first tries
the slot where the line was last time, which spares a search.
"""

from typing import Any

import numpy as np

from isalab.cache.sets import SEED, fill, lookup, victim
from isalab.jit import inline, kernel
from isalab.sim.causes import Wait
from isalab.sim.intrinsics import Record, out_of_line, rarely, usually
from isalab.sim.state import BUCKETS, DCACHE_MISSES, L1D, L2, LIKELY_SLOTS, MEMORY, RING


@kernel
def touch(
    core: Record, tags: Any, stamps: Any, level: Any, address: int, now: int
) -> tuple[Any, bool]:
    """Look an address up in one cache, bringing it in if need be. Gives its slot, and if it hit."""
    out_of_line()
    cache = core.caches[level]
    line = address >> cache.block_bits
    first = (line & cache.set_mask) * cache.ways
    slot = lookup(tags, stamps, first, cache.ways, cache.policy, line, now)
    if slot >= 0:
        return slot, True
    slot = victim(stamps, first, cache.ways, cache.policy, SEED)
    fill(tags, stamps, slot, first, cache.ways, cache.policy, line, now)
    return slot, False


@inline
def below_l1(core: Record, lines: Any, address: int, now: int) -> tuple[int, int]:
    """The level that has a line which an L1 lacks, and the cycles that it takes to come."""
    delay = 0
    for level in range(L2, MEMORY):
        if core.caches[level].ways:
            delay += core.caches[level].latency
            if touch(core, lines[0][level], lines[1][level], level, address, now)[1]:
                return level, delay
    return MEMORY, delay + core.memory_latency


@inline
def access_data(
    core: Record, lines: Any, row: Record, number: int, address: int, cycle: int
) -> tuple[int, int]:
    """The level that serves an access issued in this cycle, and when the line is in L1."""
    cache, tags, stamps, now = core.caches[L1D], lines[0][L1D], lines[1][L1D], 2 * number + 2
    tag, level = address >> cache.block_bits, L1D
    slot: Any = np.int64(core.likely_slot[tag & LIKELY_SLOTS - 1])
    if rarely(lookup(tags, stamps, slot, 1, cache.policy, tag, now) < 0):
        slot, is_hit = touch(core, tags, stamps, np.int64(L1D), address, now)
        core.likely_slot[tag & LIKELY_SLOTS - 1] = slot
        if not is_hit:
            row.charges[DCACHE_MISSES] += 1
            line = lines[2][np.uint64(slot)]
            level, line.delay = below_l1(core, lines, address, now)
            entry = choose_miss_entry(core, cycle)
            line.soonest = core.miss_free[entry] + line.delay
            line.arrival = core.miss_free[entry] = max(cycle + line.delay, line.soonest)
    line = lines[2][np.uint64(slot)]
    if rarely(line.arrival > cycle):
        # An access that issues before the older one that missed would have asked for it first.
        line.arrival = min(line.arrival, max(cycle + line.delay, line.soonest))
        return level, line.arrival
    return level, cycle


@kernel
def choose_miss_entry(core: Record, cycle: int) -> Any:
    """The one that came free last before this cycle, or else the one that does next.

    That leaves the others to younger misses, which may issue earlier than this one.
    """
    out_of_line()
    best, least = 0, 1 << 62
    for entry in range(core.miss_count):
        gap = cycle - core.miss_free[entry]
        cost = gap if gap >= 0 else cycle - gap
        if cost < least:
            best, least = entry, cost
    return np.uint64(best)


@inline
def after_stores(core: Record, address: int, size: int, earliest: int) -> tuple[int, Any]:
    """When a load may issue, given the older stores that are not in the cache yet, and why then.

    Stores to one doubleword are chained, the youngest first.
    """
    cycle, wait = earliest, Wait.NOTHING
    if usually(core.latest_written[address >> 3 & BUCKETS - 1] <= earliest):
        return cycle, wait
    number = core.latest_store[address >> 3 & BUCKETS - 1]
    store, found = core.stores[number & RING - 1], 0
    while store.number == number and store.written > earliest:
        wanted = byte_mask(address, size)
        overlap = store.bytes & wanted & ~found
        if store.address == address >> 3 and overlap:
            if overlap != wanted and not core.merge_stores:
                core.store_waited_for = number
                return store.written, Wait.STORE_WRITE
            if store.ready > cycle:
                cycle, wait, core.store_waited_for = store.ready, Wait.STORE_DATA, number
            found |= overlap
            if found == wanted:
                break
        number = store.previous
        store = core.stores[number & RING - 1]
    return cycle, wait


@inline
def byte_mask(address: int, size: int) -> int:
    return (1 << size) - 1 << (address & 7)


@inline
def note_store(
    core: Record,
    instruction: int,
    address: int,
    size: int,
    addressed: int,
    ready: int,
    written: int,
) -> Any:
    """Stores reach the cache in program order. Gives the cycle in which this one has."""
    core.store_count = number = core.store_count + 1
    core.stores_addressed = max(core.stores_addressed, addressed)
    core.store_written = written = max(core.store_written, written)
    store, bucket = core.stores[number & RING - 1], address >> 3 & BUCKETS - 1
    store.number, store.previous, store.instruction = number, core.latest_store[bucket], instruction
    store.address, store.bytes = address >> 3, byte_mask(address, size)
    store.addressed, store.ready, store.written = addressed, ready, written
    core.latest_store[bucket], core.latest_written[bucket] = number, written
    return written

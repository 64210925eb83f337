"""The time that memory takes: the caches, outstanding misses, and loads behind stores.

Caches see accesses in program order and allocate on every miss, at every level. Writing a dirty
line back takes no time. `lines` is the arrays (tags, stamps, arrivals), the first two by level.
"""

from typing import Any

import numpy as np

from isalab.cache.sets import SEED, fill, lookup, victim
from isalab.jit import inline, kernel
from isalab.sim.causes import Wait
from isalab.sim.intrinsics import Record, rarely
from isalab.sim.state import BUCKETS, L1D, L2, MEMORY, RING, UnknownStores


@kernel
def touch(core: Record, lines: Any, level: int, address: int) -> tuple[int, bool]:
    """Look an address up in one cache, bringing it in if need be. Gives its slot, and if it hit."""
    cache, tags, stamps = core.caches[level], lines[0][level], lines[1][level]
    line = address >> cache.block_bits
    first = (line & cache.set_mask) * cache.ways
    cache.accesses += 1
    slot = lookup(tags, stamps, first, cache.ways, cache.policy, line, cache.accesses)
    if slot >= 0:
        return slot, True
    slot = victim(stamps, first, cache.ways, cache.policy, SEED)
    fill(tags, stamps, slot, first, cache.ways, cache.policy, line, cache.accesses)
    return slot, False


@inline
def touch_l1(core: Record, lines: Any, level: int, address: int) -> tuple[int, bool]:
    """As `touch`, but first tries the slot where the line was last time, which spares a search."""
    cache, line = core.caches[level], address >> core.caches[level].block_bits
    slot = np.int64(core.likely_slot[level, line & BUCKETS - 1])
    cache.accesses += 1
    if rarely(
        lookup(lines[0][level], lines[1][level], slot, 1, cache.policy, line, cache.accesses) < 0
    ):
        slot, is_hit = touch(core, lines, np.int64(level), address)
        core.likely_slot[level, line & BUCKETS - 1] = slot
        return slot, is_hit
    return slot, True


@kernel
def below_l1(core: Record, lines: Any, address: int) -> tuple[int, int]:
    """The level that has a line which an L1 lacks, and the cycles that it takes to come."""
    delay = 0
    for level in range(L2, MEMORY):
        if core.caches[level].ways:
            delay += core.caches[level].latency
            if touch(core, lines, level, address)[1]:
                return level, delay
    return MEMORY, delay + core.memory_latency


@inline
def access_data(core: Record, lines: Any, address: int, cycle: int) -> tuple[int, int]:
    """The level that serves an access issued in this cycle, and when the line is in L1."""
    arrivals = lines[2]
    slot, is_hit = touch_l1(core, lines, L1D, address)
    level = L1D
    if rarely(not is_hit):
        level, delay = below_l1(core, lines, address)
        misses = core.misses[0]
        arrivals[slot] = max(cycle, next_free(misses)) + delay
        give_back(misses, arrivals[slot])
    return level, max(cycle, arrivals[np.uint64(slot)])


@inline
def next_free(pool: Record) -> Any:
    """When the entry that was taken longest ago is free again."""
    return pool.free_at[pool.head]


@inline
def give_back(pool: Record, cycle: int) -> None:
    """Take that entry, until this cycle."""
    head = np.int64(pool.head)
    pool.free_at[pool.head] = cycle
    pool.head = 0 if head + 1 == pool.size else head + 1


@inline
def after_stores(core: Record, address: int, size: int, earliest: int) -> tuple[int, Any]:
    """When a load may issue, given the older stores that are not in the cache yet, and why then.

    Stores to one doubleword are chained, the youngest first.
    """
    cycle, wait = earliest, Wait.NOTHING
    needed = byte_mask(address, size)
    whole = needed
    number = core.latest_store[address >> 3 & BUCKETS - 1]
    while needed:
        store = core.stores[number & RING - 1]
        if store.written <= earliest or store.number != number:
            break
        overlap = byte_mask(store.address, store.size) & needed
        if store.address >> 3 == address >> 3 and overlap:
            if overlap != whole and not core.merge_stores:
                core.store_waited_for = number
                return store.written, Wait.STORE_WRITE
            if store.ready > cycle:
                cycle, wait, core.store_waited_for = store.ready, Wait.STORE_DATA, number
            needed &= ~overlap
        number = store.previous
    if rarely(core.unknown_stores == UnknownStores.WAIT) and core.store_issue >= cycle:
        return core.store_issue + 1, Wait.STORE_ADDRESS
    return cycle, wait


@inline
def byte_mask(address: int, size: int) -> int:
    return (1 << size) - 1 << (address & 7)


@inline
def note_store(core: Record, address: int, size: int, issue: int, ready: int, written: int) -> Any:
    """Stores reach the cache in program order. Gives the cycle in which this one has."""
    core.store_count += 1
    core.store_issue = max(core.store_issue, issue)
    core.store_written = max(core.store_written, written)
    store, bucket = core.stores[core.store_count & RING - 1], address >> 3 & BUCKETS - 1
    store.number, store.previous = core.store_count, core.latest_store[bucket]
    store.instruction, store.address, store.size = core.count, address, size
    store.issue, store.ready, store.written = issue, ready, core.store_written
    core.latest_store[bucket] = core.store_count
    return core.store_written

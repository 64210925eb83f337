"""One cache, reference by reference, counted as Dinero IV counts.

Each miss gets one of the three Cs. It is compulsory if nothing has named its sub-block before; a
capacity miss if a fully associative cache of the same size, the *shadow*, misses too; and otherwise
a conflict miss. For this the model keeps a record of each block that it has met, found through a
hash table. The shadow is a ring through those records, oldest first, so it costs the same at any
size. Memory grows with the blocks that a program touches, and not with the length of its run.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isalab.cache.config import CHOICES, WORD, Config, log2
from isalab.cache.sets import FIFO, FREE, POLICIES, Ints, fill, lookup, victim
from isalab.cache.trace import FETCH, READ, WRITE, Addresses, Kinds
from isalab.jit import inline, kernel

HIT, COMPULSORY, CAPACITY, CONFLICT = range(4)
OUTCOMES = ("hit", "compulsory", "capacity", "conflict")
DEMAND, NEXT_SUBBLOCK, LOAD_FORWARD = range(3)

# A block's record. NAMED and SHADOWED have a bit for each sub-block. Record 0 heads the ring.
BLOCK, NAMED, SHADOWED, OLDER, NEWER, SLOT, EVICTOR = range(7)
# What is kept for each slot of the cache, beside its tag and stamp.
VALID, DIRTY, RECORD = range(3)
# Running totals.
CLOCK, RECORDS, IN_SHADOW, BLOCK_MISSES, PREFETCHES, PREFETCH_MISSES = range(6)
SUBBLOCKS_IN, SUBBLOCKS_OUT, WORDS_OUT = range(6, 9)

BATCH = 1 << 16  # references between checks that the records have room
GOLDEN = 0x9E3779B97F4A7C15


class Rules(NamedTuple):
    """A `Config` as the kernel reads it."""

    block_bits: int
    subblock_bits: int
    sets: int
    ways: int
    policy: int
    seed: int
    fetch: int
    write_back: bool
    write_allocate: bool


class State(NamedTuple):
    tags: Ints
    stamps: Ints
    slots: Ints
    records: Ints
    table: Ints  # the hash table: record numbers, or 0
    totals: Ints
    tally: Ints  # references by kind and outcome


class Events(NamedTuple):
    """What happened to each reference."""

    outcomes: NDArray[np.uint8]  # HIT, or the kind of miss
    slots: Ints  # set * ways + way; -1 for a write that went around the cache
    evictors: Ints  # for a miss, the address that last pushed this block out; else -1


class Cache:
    """A cache that starts empty and takes a trace in pieces of any length."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.rules = Rules(
            config.offset_bits,
            log2(config.fetched),
            config.sets,
            config.ways,
            POLICIES[config.replace],
            config.seed,
            CHOICES["fetch"].index(config.fetch),
            config.write == "back",
            bool(config.write_allocate),
        )
        slots = config.size // config.block
        self.state = State(
            tags=np.full(slots, FREE, np.int64),
            stamps=np.zeros(slots, np.int64),
            slots=np.zeros((slots, RECORD + 1), np.int64),
            records=np.zeros((1, EVICTOR + 1), np.int64),
            table=np.zeros(2, np.int64),
            totals=np.zeros(WORDS_OUT + 1, np.int64),
            tally=np.zeros((FETCH + 1, len(OUTCOMES)), np.int64),
        )

    def access(self, kinds: Kinds, addresses: Addresses) -> Events:
        """Make these references, in order."""
        count = len(addresses)
        if len(kinds) != count or kinds.max(initial=0) > FETCH:
            raise ValueError("each address needs one kind: READ, WRITE or FETCH")
        outcomes, (slots, evictors) = np.empty(count, np.uint8), np.empty((2, count), np.int64)
        for start in range(0, count, BATCH):
            part = slice(start, start + BATCH)
            self.make_room(len(kinds[part]))
            events = Events(outcomes[part], slots[part], evictors[part])
            run(self.rules, self.state, kinds[part], addresses[part], events)
        return Events(outcomes, slots, evictors)

    def make_room(self, new_blocks: int) -> None:
        old = self.state.records
        needed = int(self.state.totals[RECORDS]) + 1 + new_blocks
        if needed > len(old):
            records = np.zeros((1 << needed.bit_length(), old.shape[1]), np.int64)
            records[: len(old)] = old
            table = np.zeros(2 * len(records), np.int64)
            self.state = self.state._replace(records=records, table=table)
            rehash(self.state)

    def counts(self) -> dict[str, int]:
        """The counts so far, under Dinero's names, as if the trace ended here."""
        totals, tally = self.state.totals, self.state.tally
        misses = tally[:, COMPULSORY:].sum(axis=1)
        still_dirty = int(np.bitwise_count(self.state.slots[:, DIRTY].view(np.uint64)).sum())
        written_back = (totals[SUBBLOCKS_OUT] + still_dirty) * self.config.fetched
        counts = {
            "demand_fetches": tally.sum(),
            "demand_misses": misses.sum(),
            "instr_misses": misses[FETCH],
            "read_misses": misses[READ],
            "write_misses": misses[WRITE],
            **dict(zip(OUTCOMES[COMPULSORY:], tally.sum(axis=0)[COMPULSORY:], strict=True)),
            "block_misses": totals[BLOCK_MISSES],
            "prefetch_fetches": totals[PREFETCHES],
            "prefetch_misses": totals[PREFETCH_MISSES],
            "bytes_from_memory": totals[SUBBLOCKS_IN] * self.config.fetched,
            "bytes_to_memory": written_back + totals[WORDS_OUT] * WORD,
        }
        return {name: int(count) for name, count in counts.items()}


@inline
def count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@inline
def place_of(state: State, block: int) -> int:
    """Where the hash table has the block's record, or else the empty place for it."""
    mask = len(state.table) - 1
    place = int(np.int64(np.uint64(block) * np.uint64(GOLDEN) >> np.uint64(32))) & mask
    while state.table[place] and state.records[state.table[place], BLOCK] != block:
        place = (place + 1) & mask
    return place


@kernel
def rehash(state: State) -> None:
    for record in range(1, state.totals[RECORDS] + 1):
        state.table[place_of(state, state.records[record, BLOCK])] = record


@inline
def record_of(state: State, block: int) -> int:
    place = place_of(state, block)
    if not state.table[place]:
        state.totals[RECORDS] += 1
        state.table[place] = record = state.totals[RECORDS]
        state.records[record, BLOCK] = block
        state.records[record, EVICTOR] = -1
    return int(state.table[place])


@inline
def unlink(records: Ints, record: int) -> None:
    older, newer = records[record, OLDER], records[record, NEWER]
    records[older, NEWER] = newer
    records[newer, OLDER] = older


@inline
def link_newest(records: Ints, record: int) -> None:
    newest = records[0, OLDER]
    records[record, OLDER], records[record, NEWER] = newest, 0
    records[newest, NEWER] = records[0, OLDER] = record


@inline
def shadow(rules: Rules, state: State, record: int, subblocks: int, allocates: bool) -> None:
    """Make the same reference in the shadow, which is LRU unless the cache is FIFO."""
    records = state.records
    records[record, NAMED] |= subblocks
    if records[record, SHADOWED]:
        if rules.policy != FIFO and records[0, OLDER] != record:
            unlink(records, record)
            link_newest(records, record)
    elif allocates:
        if state.totals[IN_SHADOW] == len(state.tags):
            records[records[0, NEWER], SHADOWED] = 0
            unlink(records, records[0, NEWER])
        else:
            state.totals[IN_SHADOW] += 1
        link_newest(records, record)
    if allocates:
        records[record, SHADOWED] |= subblocks


@inline
def bring_in(rules: Rules, state: State, record: int, address: int) -> int:
    """Give a block a slot, with no sub-block valid yet, and write back what was there."""
    block = state.records[record, BLOCK]
    first = (block & (rules.sets - 1)) * rules.ways
    slot = victim(state.stamps, first, rules.ways, rules.policy, rules.seed)
    state.records[state.slots[slot, RECORD], EVICTOR] = address
    state.totals[SUBBLOCKS_OUT] += count_bits(state.slots[slot, DIRTY])
    fill(
        state.tags, state.stamps, slot, first, rules.ways, rules.policy, block, state.totals[CLOCK]
    )
    state.slots[slot, VALID] = state.slots[slot, DIRTY] = 0
    state.slots[slot, RECORD] = record
    state.records[record, SLOT] = slot
    return slot


@inline
def prefetched(rules: Rules, subblock: int, kind: int, missed: bool) -> int:
    """The sub-blocks of the same block that a reference fetches ahead of need."""
    whole_block = (2 << ((1 << (rules.block_bits - rules.subblock_bits)) - 1)) - 1
    if rules.fetch == NEXT_SUBBLOCK and kind != WRITE:
        return (subblock << 1) & whole_block
    if rules.fetch == LOAD_FORWARD and missed:
        return -(subblock << 1) & whole_block
    return 0


@inline
def classify(state: State, record: int, subblock: int) -> int:
    if not state.records[record, NAMED] & subblock:
        return COMPULSORY
    return CONFLICT if state.records[record, SHADOWED] & subblock else CAPACITY


@kernel
def run(rules: Rules, state: State, kinds: Kinds, addresses: Addresses, events: Events) -> None:
    totals = state.totals
    block, record = FREE, 0
    for i in range(len(addresses)):
        kind, address = kinds[i], int(np.int64(addresses[i]))
        previous, block = block, int(np.int64(addresses[i] >> np.uint64(rules.block_bits)))
        if block != previous:
            record = record_of(state, block)
        subblock = 1 << ((address & ((1 << rules.block_bits) - 1)) >> rules.subblock_bits)
        allocates = kind != WRITE or rules.write_allocate
        totals[CLOCK] += 1

        # The record says where the block was last put, so only that one way need be searched.
        last_slot = state.records[record, SLOT]
        slot = lookup(state.tags, state.stamps, last_slot, 1, rules.policy, block, totals[CLOCK])
        missed = slot < 0 or (state.slots[slot, VALID] & subblock) == 0
        outcome = classify(state, record, subblock) if missed else HIT
        events.evictors[i] = state.records[record, EVICTOR] if outcome > COMPULSORY else -1
        if slot < 0:
            totals[BLOCK_MISSES] += 1
            if allocates:
                slot = bring_in(rules, state, record, address)

        ahead = prefetched(rules, subblock, kind, missed) if allocates else 0
        if allocates:
            absent = count_bits(ahead & ~state.slots[slot, VALID])
            totals[PREFETCHES] += count_bits(ahead)
            totals[PREFETCH_MISSES] += absent
            totals[SUBBLOCKS_IN] += absent + missed
            state.slots[slot, VALID] |= subblock | ahead
        if kind == WRITE:
            if rules.write_back and (allocates or not missed):
                state.slots[slot, DIRTY] |= subblock
            else:
                totals[WORDS_OUT] += 1

        shadow(rules, state, record, subblock | ahead, allocates)
        state.tally[kind, outcome] += 1
        events.outcomes[i], events.slots[i] = outcome, slot

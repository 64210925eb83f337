"""The records that the timing loop works on: a machine's parameters, and the state of its core.

They are one structured array, so the compiled loop reaches everything from one pointer, and a
different machine is only different data.
"""

from enum import IntEnum
from typing import Any

import numpy as np

from isalab.sim.causes import CAUSES, ISSUE_QUEUES
from isalab.sim.microops import INSTRUCTION, NO_RESULT
from isalab.sim.parameters import CACHES, MAX_PORTS, MAX_QUEUE, MAX_TABLE

RING = MAX_QUEUE  # recent instructions and stores are kept by their number modulo this
BUCKETS = 1024
LIKELY_SLOTS = 4096
TIMELINE_POINTS = 1024
EVERY_CYCLE = 0x0101010101010101  # a word of the calendar is 8 cycles of 8 ports

# Rename and commit count in slots: cycles with this many bits of fraction, an instruction taking
# 1 / width of a cycle. A width that is no power of two loses under a cycle in 30,000.
SLOT_BITS = 20

L1I, L1D, L2, L3, MEMORY = range(5)  # the first four index CACHES; from L1D on they index LEVELS

# The columns that are kept for each translated instruction: cycles by cause, and then these.
ICACHE_MISSES, DCACHE_MISSES, MISPREDICTS = range(len(CAUSES), len(CAUSES) + 3)
COLUMNS = MISPREDICTS + 1


class Pool(IntEnum):
    """Entries that are taken and given back in order. The first three go by a result's bank.

    NO_QUEUE never runs out. NO_REGISTERS has no entries, and is also the bank of a result whose
    registers outnumber the reorder buffer's entries.
    """

    NO_REGISTERS = 0
    INTEGER_REGISTERS = 1
    FLOAT_REGISTERS = 2
    NO_QUEUE = 3
    LOAD_QUEUE = 4
    STORE_QUEUE = 5
    BRANCH_QUEUE = 6


class Predictor(IntEnum):
    STATIC = 0
    BIMODAL = 1
    GSHARE = 2
    TOURNAMENT = 3
    PERFECT = 4


class UnknownStores(IntEnum):
    PREDICT = 0
    WAIT = 1
    SPECULATE = 2


class Ordering(IntEnum):
    RENAMED = 0  # free to issue early
    WAIT = 1  # issues once all older instructions have committed
    STALL = 2  # and nothing younger is renamed until then


class Path(IntEnum):
    """The commonest kinds of instruction, for each of which the loop has a shorter way."""

    PLAIN = 0
    LOAD = 1
    BRANCH = 2
    STORE = 3
    ANY = 4


def _record(integers: str, *others: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype([*((name, np.int64) for name in integers.split()), *others], align=True)


# How a machine runs one timing class.
CLASS = _record(
    "latency repeat ports",  # the ports as a mask, repeated for EVERY_CYCLE
    *((name, np.uint8) for name in ("issue_queue", "pool", "cause", "ordering", "is_unusual")),
)
# One translated instruction, with its class on this machine, and what it has been charged.
ROW = _record(
    "number address line",  # of the L1 instruction cache
    ("slot", np.uint32),  # where that line was last found
    ("path", np.uint8),
    ("is_on_boundary", np.bool_),  # which no fetch group crosses
    *((name, INSTRUCTION[name]) for name in INSTRUCTION.names or ()),
    *((name, CLASS[name]) for name in CLASS.names or ()),
    ("charges", np.int64, COLUMNS),
)
WORD = _record("booked", ("leaving", np.int64, len(ISSUE_QUEUES)))  # of the calendar
CACHE = _record("block_bits set_mask ways policy latency")  # no ways if it is absent
STORE = _record("number previous instruction address bytes addressed ready written")
FILL = _record("arrival delay soonest")  # of a line of the L1 data cache

CORE = _record(
    # Parameters.
    "fetch_width stages fetch_lead taken_bubble one_branch redirect in_order "
    "rename_step issue_width commit_width commit_step commit_stages reorder calendar_mask "
    "predictor counter_mask history_mask target_count return_count "
    "memory_latency miss_count unknown_stores merge_stores wait_for_base_commit "
    # How many instructions have been timed, and the cycles of the latest.
    "position count decoded rename_slot issue commit commit_slot branch_issue next_base "
    # The front end.
    "group_end next_fetch fetch_asked last_block "
    "redirect_count redirect_cause redirect_blame history return_top "
    # The back end, the timeline and the window.
    "swept store_count stores_addressed store_written store_waited_for "
    "sample_count sample_step next_sample first_event",
    ("queue_room", np.int64, len(ISSUE_QUEUES)),  # entries that are known to be free
    ("queue_word", np.int64, len(ISSUE_QUEUES)),  # of the calendar, where to look for more
    ("caches", CACHE, len(CACHES)),
    ("unit_free", np.int64, MAX_PORTS),
    ("ready", np.int64, NO_RESULT + 1),  # when each register's latest value can be used
    ("committed", np.int64, NO_RESULT + 1),
    ("renames", np.int64, RING),
    ("freed", np.int64, RING),  # when the reorder buffer has room for an instruction
    # Each pool is a circular list of entries, with the cycle from which each is free.
    ("oldest_entry", np.uint64, len(Pool)),
    ("next_entry", np.uint16, len(Pool) * MAX_QUEUE),
    ("free_at", np.int64, len(Pool) * MAX_QUEUE),
    ("miss_free", np.int64, MAX_QUEUE),
    ("stores", STORE, RING),
    ("latest_store", np.int64, BUCKETS),  # by a hash of the address
    ("latest_written", np.int64, BUCKETS),  # when that store reaches the cache
    ("likely_slot", np.uint32, LIKELY_SLOTS),  # in the L1 data cache, by a hash of the line
    ("returns", np.int64, MAX_QUEUE),
    ("samples", np.int64, (TIMELINE_POINTS, 2)),
    ("local_history", np.uint16, MAX_TABLE),
    ("counters", np.uint8, (3, MAX_TABLE)),  # global, local, and the chooser between them
    ("targets", np.int64, MAX_TABLE),
)

# What is recorded of each instruction in a window.
EVENT = _record(
    "row fetch rename issue complete commit port data_address level fetch_level "
    "mispredicted held_by waited_for store",
    ("cycles", np.int64, len(CAUSES)),
)

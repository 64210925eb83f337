"""The records that the timing loop works on: a machine's parameters, and the state of its core.

They are one structured array, so the compiled loop reaches everything from one pointer, and a
different machine is only different data.
"""

from enum import IntEnum
from typing import Any

import numpy as np

from isalab.sim.causes import CAUSES, ISSUE_QUEUES
from isalab.sim.microops import NO_RESULT
from isalab.sim.parameters import CACHES, MAX_PORTS, MAX_QUEUE, MAX_TABLE, TIMINGS

RING = MAX_QUEUE  # recent instructions and stores are kept by their number modulo this
BUCKETS = 1024
TIMELINE_POINTS = 1024
EVERY_CYCLE = 0x0101010101010101  # a word of the calendar is 8 cycles of 8 ports

L1I, L1D, L2, L3, MEMORY = range(5)  # the first four index CACHES; from L1D on they index LEVELS

# The columns that are kept for each translated instruction: cycles by cause, and then these.
ICACHE_MISSES, DCACHE_MISSES, MISPREDICTS = range(len(CAUSES), len(CAUSES) + 3)
COLUMNS = MISPREDICTS + 1

# Entries that are taken at rename and given back in order. The first three go by result bank.
NO_POOL, INTEGER_REGISTERS, FLOAT_REGISTERS, LOAD_QUEUE, STORE_QUEUE, BRANCH_QUEUE = range(6)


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
    STALL = 2  # and nothing younger is renamed until it has


def _record(integers: str, *others: tuple[Any, ...]) -> np.dtype[np.void]:
    return np.dtype([*((name, np.int64) for name in integers.split()), *others], align=True)


CLASS = _record(
    "latency repeat ports",  # the ports as a mask, repeated for EVERY_CYCLE
    *((name, np.uint8) for name in ("issue_queue", "pool", "cause", "ordering", "is_unusual")),
)
POOL = _record("size", ("head", np.uint64), ("free_at", np.int64, MAX_QUEUE))
ISSUE_QUEUE = _record("room word")  # room known without a look; the calendar word to look at next
CACHE = _record("block_bits set_mask ways policy latency accesses")  # no ways if it is absent
STORE = _record("number previous instruction address size issue ready written")

CORE = _record(
    # Parameters.
    "fetch_width fetch_mask stages fetch_lead taken_bubble one_branch redirect "
    "in_order rename_width issue_width commit_width commit_stages reorder calendar_mask "
    "predictor counter_mask history_mask target_count return_count "
    "memory_latency unknown_stores merge_stores wait_for_base_commit prefetch_hints "
    # How many instructions have been timed, and the cycles of the latest.
    "count fetch rename issue commit branch_issue base_credit "
    # The front end.
    "group_room next_fetch fetch_asked last_block "
    "redirect_count redirect_cause redirect_blame history return_top "
    # The back end, the timeline and the window.
    "swept store_count store_issue store_written store_waited_for "
    "sample_count sample_step next_sample first_event",
    ("classes", CLASS, len(TIMINGS)),
    ("issue_queues", ISSUE_QUEUE, len(ISSUE_QUEUES)),
    ("caches", CACHE, len(CACHES)),
    ("unit_free", np.int64, MAX_PORTS),
    ("ready", np.int64, NO_RESULT + 1),  # when each register's latest value can be used
    ("committed", np.int64, NO_RESULT + 1),
    ("renames", np.int64, RING),
    ("commits", np.int64, RING),
    ("pools", POOL, BRANCH_QUEUE + 1),
    ("misses", POOL, 1),
    ("stores", STORE, RING),
    ("latest_store", np.int64, BUCKETS),  # by a hash of the address
    ("likely_slot", np.uint32, (2, BUCKETS)),  # in each L1, by a hash of the line
    ("returns", np.int64, MAX_QUEUE),
    ("samples", np.int64, (TIMELINE_POINTS, 2)),
    ("local_history", np.uint16, MAX_TABLE),
    ("counters", np.int8, (3, MAX_TABLE)),  # global, local, and the chooser between them
    ("targets", np.int64, MAX_TABLE),
)

# What is recorded of each instruction in a window.
EVENT = _record(
    "row fetch rename issue complete commit port queue data_address level fetch_level "
    "mispredicted held_by waited_for store",
    ("cycles", np.int64, len(CAUSES)),
)

"""A machine's parameters laid out for the timing loop, and that loop's Python side."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from isalab.cache.sets import POLICIES
from isalab.sim.calendar import SWEEP
from isalab.sim.causes import ISSUE_QUEUES, Cause
from isalab.sim.machine import Machine
from isalab.sim.microops import MAX_BLOCK
from isalab.sim.parameters import CACHES, TIMINGS
from isalab.sim.state import (
    BRANCH_QUEUE,
    COLUMNS,
    CORE,
    EVERY_CYCLE,
    FLOAT_REGISTERS,
    INTEGER_REGISTERS,
    LOAD_QUEUE,
    NO_POOL,
    STORE_QUEUE,
    Ordering,
    Predictor,
    UnknownStores,
)
from isalab.sim.timing import time_trace
from isalab.sim.translate import Table, Translation

NAMED_REGISTERS = 32
FIRST_SAMPLE_STEP = 16
_POOLS = {"": NO_POOL, "load": LOAD_QUEUE, "store": STORE_QUEUE, "branch": BRANCH_QUEUE}
_COPIED = {
    "fetch_width": "fetch.width",
    "stages": "fetch.stages",
    "taken_bubble": "fetch.taken_bubble",
    "one_branch": "fetch.one_branch",
    "in_order": "core.in_order",
    "rename_width": "core.rename_width",
    "commit_width": "core.commit_width",
    "commit_stages": "core.commit_stages",
    "reorder": "queues.reorder",
    "target_count": "branch.targets",
    "return_count": "branch.returns",
    "memory_latency": "memory.latency",
    "merge_stores": "memory.merge_stores",
    "wait_for_base_commit": "memory.wait_for_base_commit",
    "prefetch_hints": "memory.prefetch_hints",
}


class Core:
    def __init__(self, machine: Machine) -> None:
        self._cores = np.zeros(1, CORE)
        self.state: Any = self._cores[0]
        self._charges = Table((np.int64, COLUMNS))
        for field, key in _COPIED.items():
            self.state[field] = machine[key]
        self._set_front_end(machine)
        self._set_queues(machine)
        self._set_classes(machine)
        self._lines = self._make_caches(machine)
        self._calendar = np.zeros((_calendar_words(machine), 1 + len(ISSUE_QUEUES)), np.int64)
        self.state["calendar_mask"] = len(self._calendar) - 1
        self.state["commit"] = -1
        self.state["sample_step"] = self.state["next_sample"] = FIRST_SAMPLE_STEP

    def time(
        self, code: Translation, trace: NDArray[np.int64], limit: int, events: Any = None
    ) -> None:
        """Follow a trace, up to `limit` instructions from the start of the run."""
        self._charges.reserve(code.instructions.used - self._charges.used)
        time_trace(
            self._cores, self._calendar, self._lines, code.blocks.rows, code.instructions.rows,
            self._charges.rows, trace, limit, events,
        )  # fmt: skip

    @property
    def charges(self) -> NDArray[np.int64]:
        """COLUMNS for each row of the translation's instructions."""
        return self._charges.rows[: self._charges.used]

    @property
    def samples(self) -> NDArray[np.int64]:
        """Instructions and cycles so far, at points from the start of the run to its end."""
        state = self.state
        points = [(0, 0), *state["samples"][: state["sample_count"]]]
        return np.unique([*points, (state["count"], state["commit"] + 1)], axis=0)

    def _set_front_end(self, machine: Machine) -> None:
        state, width, stages = self.state, machine["fetch.width"], machine["fetch.stages"]
        state["fetch_mask"] = min(machine["fetch.boundary"], machine["l1i.block"]) - 1
        state["fetch_lead"] = width * (stages - 1) + machine["fetch.queue"] + 1
        state["redirect"] = machine["branch.penalty"] - stages - 1
        state["predictor"] = Predictor[machine["branch.predictor"].upper()]
        state["counter_mask"] = machine["branch.counters"] - 1
        if state["predictor"] != Predictor.BIMODAL:
            state["history_mask"] = (1 << machine["branch.history"]) - 1

    def _set_queues(self, machine: Machine) -> None:
        sizes = self.state["pools"]["size"]
        sizes[INTEGER_REGISTERS] = machine["registers.integer"] - NAMED_REGISTERS
        sizes[FLOAT_REGISTERS] = machine["registers.float"] - NAMED_REGISTERS
        for name, pool in _POOLS.items():
            sizes[pool] = machine[f"queues.{name}"] if name else 1
        self.state["misses"]["size"] = machine["memory.misses"]
        self.state["issue_queues"]["room"] = [machine[f"queues.{name}"] for name in ISSUE_QUEUES]
        self.state["unknown_stores"] = UnknownStores[machine["memory.unknown_stores"].upper()]
        if machine["core.issue_width"] < len(machine.ports):  # else the ports are the only limit
            self.state["issue_width"] = machine["core.issue_width"]

    def _set_classes(self, machine: Machine) -> None:
        for index, name in enumerate(TIMINGS):
            latency, repeat, ports = machine.timing(name)
            mask = sum(1 << machine.ports.index(port) for port in set(ports))
            queue = ISSUE_QUEUES.index(machine.issue_queue(name))
            pool = _POOLS[machine.order_queue(name)]
            ordering = Ordering.STALL if name == "system" else Ordering.RENAMED
            if name.endswith("hilo"):
                ordering = Ordering[machine["core.hilo"].upper()]
            waits_for_base = machine["memory.wait_for_base_commit"] and pool
            is_unusual = bool(repeat > 1 or ordering or machine["core.in_order"] or waits_for_base)
            every_cycle = np.uint64(mask * EVERY_CYCLE).astype(np.int64)
            row = latency, repeat, every_cycle, queue, pool, _cause(name), ordering, is_unusual
            self.state["classes"][index] = row

    def _make_caches(self, machine: Machine) -> tuple[NDArray[np.int64], ...]:
        slots = {name: level.size // level.block for name, level in machine.caches.items()}
        for name, (_, block, ways, replace, latency) in machine.caches.items():
            row = (
                block.bit_length() - 1,
                slots[name] // ways - 1,
                ways,
                POLICIES[replace],
                latency,
                0,
            )
            self.state["caches"][CACHES.index(name)] = row
        # Zeros serve as free tags, since no program is at address 0, and cost nothing until used.
        tags, stamps = (np.zeros((len(CACHES), max(slots.values())), np.int64) for _ in range(2))
        return tags, stamps, np.zeros(slots["l1d"], np.int64)


def _cause(timing: str) -> Cause:
    """What the latency of a class is charged to."""
    if timing.endswith("load"):
        return Cause.LOAD_LATENCY
    if timing.startswith(("mul", "div")):
        return Cause.MULTIPLY_DIVIDE
    if timing.startswith("f") or timing == "transfer":
        return Cause.FLOATING_POINT
    return Cause.SERIALISATION if timing == "system" else Cause.DEPENDENCE


def _calendar_words(machine: Machine) -> int:
    """Enough for everything in flight, and one more block, each to take as long as it can."""
    miss = machine["memory.latency"] + sum(level.latency for level in machine.caches.values())
    slowest = max(timing.latency + timing.repeat for timing in map(machine.timing, TIMINGS))
    front_end = 2 * machine["branch.penalty"] + machine["fetch.taken_bubble"]
    each = 2 * miss + slowest + front_end + machine["core.commit_stages"] + 4
    in_flight = sum(machine[key] for key in ("queues.reorder", "queues.load", "queues.store"))
    instructions = in_flight + machine["memory.misses"] + MAX_BLOCK + 2
    return 1 << int(instructions * each // 8 + 2 * SWEEP).bit_length()

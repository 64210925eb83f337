"""A machine's parameters laid out for the timing loop, and that loop's Python side."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from isalab.cache.sets import POLICIES
from isalab.isa.evaluate import signed
from isalab.isa.table import MAX_OWN_LATENCY
from isalab.sim.causes import ISSUE_QUEUES, Cause
from isalab.sim.machine import Machine
from isalab.sim.microops import INSTRUCTION, MAX_BLOCK, NO_SOURCE, Access
from isalab.sim.parameters import CACHES, TIMINGS
from isalab.sim.state import (
    CLASS,
    CORE,
    EVERY_CYCLE,
    FILL,
    ROW,
    SLOT_BITS,
    WORD,
    Ordering,
    Path,
    Pool,
    Predictor,
    UnknownStores,
)
from isalab.sim.timing import time_trace
from isalab.sim.translate import Table, Translation

NAMED_REGISTERS = 32
FIRST_SAMPLE_STEP = 16
_COPIED = {
    "fetch_width": "fetch.width",
    "stages": "fetch.stages",
    "taken_bubble": "fetch.taken_bubble",
    "one_branch": "fetch.one_branch",
    "in_order": "core.in_order",
    "issue_width": "core.issue_width",
    "commit_width": "core.commit_width",
    "commit_stages": "core.commit_stages",
    "reorder": "queues.reorder",
    "target_count": "branch.targets",
    "return_count": "branch.returns",
    "memory_latency": "memory.latency",
    "miss_count": "memory.misses",
    "merge_stores": "memory.merge_stores",
    "wait_for_base_commit": "memory.wait_for_base_commit",
}


class Core:
    def __init__(self, machine: Machine) -> None:
        self._cores = np.zeros(1, CORE)
        self.state: Any = self._cores[0]
        self._machine = machine
        self._rows = Table(ROW)
        for field, key in _COPIED.items():
            self.state[field] = machine[key]
        self._set_front_end(machine)
        self._set_queues(machine)
        self._classes = np.array([_class(machine, name) for name in TIMINGS], CLASS)
        self._lines = self._make_caches(machine)
        self._calendar = np.zeros(_calendar_words(machine), WORD)
        self.state["calendar_mask"] = len(self._calendar) - 1
        self.state["commit"], self.state["next_base"] = -1, machine["core.commit_width"] - 1
        self.state["redirect_count"] = -1
        self.state["sample_step"] = self.state["next_sample"] = FIRST_SAMPLE_STEP

    def time(
        self, code: Translation, trace: NDArray[np.int64], limit: int, events: Any = None
    ) -> None:
        """Follow a trace, up to `limit` instructions from the start of the run."""
        if code.instructions.used > self._rows.used:
            self._add_rows(code)
        blocks, rows = code.blocks.rows, self._rows.rows
        time_trace(self._cores, self._calendar, self._lines, blocks, rows, trace, limit, events)

    @property
    def rows(self) -> NDArray[np.void]:
        """One for each of the translation's instructions."""
        return self._rows.rows[: self._rows.used]

    def _add_rows(self, code: Translation) -> None:
        first = self._rows.reserve(code.instructions.used - self._rows.used)
        rows, instructions = self.rows[first:], code.instructions.rows[first : self._rows.used]
        rows["number"] = np.arange(first, first + len(rows))
        rows["address"] = code.addresses()[first:]
        rows[list(INSTRUCTION.names or ())] = instructions
        rows[list(CLASS.names or ())] = self._classes[instructions["timing"]]
        code.set_own_latencies(rows)
        rows["is_unusual"] |= rows["has_many_registers"]
        if not self._machine["memory.prefetch_hints"]:
            rows["access"][rows["access"] == Access.HINT] = Access.IGNORED
        rows["bank"][np.isin(rows["bank"], self._ample_banks)] = Pool.NO_REGISTERS
        rows["path"] = _paths(rows)
        line = self._machine["l1i.block"]
        rows["line"] = rows["address"] // line
        rows["is_on_boundary"] = rows["address"] % min(self._machine["fetch.boundary"], line) == 0

    @property
    def samples(self) -> NDArray[np.int64]:
        """Instructions and cycles so far, at points from the start of the run to its end."""
        state = self.state
        points = [(0, 0), *state["samples"][: state["sample_count"]]]
        return np.unique([*points, (state["count"], state["commit"] + 1)], axis=0)

    def _set_front_end(self, machine: Machine) -> None:
        state, width, stages = self.state, machine["fetch.width"], machine["fetch.stages"]
        state["fetch_lead"] = width * (stages - 1) + machine["fetch.queue"] + 1
        state["redirect"] = machine["branch.penalty"] - stages - 1
        state["predictor"] = Predictor[machine["branch.predictor"].upper()]
        state["counter_mask"] = machine["branch.counters"] - 1
        if state["predictor"] != Predictor.BIMODAL:
            state["history_mask"] = (1 << machine["branch.history"]) - 1

    def _set_queues(self, machine: Machine) -> None:
        state = self.state
        sizes = {
            Pool.INTEGER_REGISTERS: machine["registers.integer"] - NAMED_REGISTERS,
            Pool.FLOAT_REGISTERS: machine["registers.float"] - NAMED_REGISTERS,
            Pool.NO_QUEUE: machine["queues.reorder"],
            Pool.LOAD_QUEUE: machine["queues.load"],
            Pool.STORE_QUEUE: machine["queues.store"],
            Pool.BRANCH_QUEUE: machine["queues.branch"],
        }
        first = 0
        for pool, size in sizes.items():
            state["oldest_entry"][pool] = first
            state["next_entry"][first : first + size] = np.roll(np.arange(first, first + size), -1)
            first += size
        banks = Pool.INTEGER_REGISTERS, Pool.FLOAT_REGISTERS
        self._ample_banks = [bank for bank in banks if sizes[bank] >= machine["queues.reorder"]]
        state["queue_room"] = [machine[f"queues.{name}"] for name in ISSUE_QUEUES]
        state["unknown_stores"] = UnknownStores[machine["memory.unknown_stores"].upper()]
        for stage in ("rename", "commit"):
            state[f"{stage}_step"] = -(-(1 << SLOT_BITS) // machine[f"core.{stage}_width"])

    def _make_caches(self, machine: Machine) -> tuple[NDArray[Any], ...]:
        slots = {name: level.size // level.block for name, level in machine.caches.items()}
        for name, (_, block, ways, replace, latency) in machine.caches.items():
            row = block.bit_length() - 1, slots[name] // ways - 1, ways, POLICIES[replace], latency
            self.state["caches"][CACHES.index(name)] = row
        # Zeros serve as free tags, since no program is at address 0, and cost nothing until used.
        tags, stamps = (np.zeros((len(CACHES), max(slots.values())), np.int64) for _ in range(2))
        return tags, stamps, np.zeros(slots["l1d"], FILL)


def _class(machine: Machine, name: str) -> tuple[int, ...]:
    """A CLASS. An unusual one takes the longer way through the loop."""
    latency, repeat, ports = machine.timing(name)
    mask = sum(1 << machine.ports.index(port) for port in set(ports))
    queue = ISSUE_QUEUES.index(machine.issue_queue(name))
    pool = Pool[f"{machine.order_queue(name) or 'no'}_queue".upper()]
    ordering = Ordering.STALL if name == "system" else Ordering.RENAMED
    if name.endswith("hilo"):
        ordering = Ordering[machine["core.hilo"].upper()]
    is_unusual = (
        repeat > 1
        or ordering != Ordering.RENAMED
        or machine["core.in_order"]
        or machine["memory.wait_for_base_commit"]
        or machine["core.issue_width"] < len(machine.ports)
    )
    return (
        latency,
        repeat,
        signed(mask * EVERY_CYCLE),
        queue,
        pool,
        _cause(name),
        ordering,
        is_unusual,
    )


def _paths(rows: NDArray[np.void]) -> NDArray[Any]:
    access, is_branch = rows["access"], rows["is_branch"]
    choices = [  # the first that applies
        (rows["is_unusual"] != 0, Path.ANY),
        (rows["sources"][:, 2] != NO_SOURCE, Path.ANY),
        (access == Access.LOAD, Path.LOAD),
        (access == Access.STORE, Path.STORE),
        (access != Access.NONE, Path.ANY),
        (is_branch, Path.BRANCH),
        (rows["pool"] == Pool.NO_QUEUE, Path.PLAIN),
    ]
    return np.select([test for test, _ in choices], [path for _, path in choices], Path.ANY)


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
    timings = map(machine.timing, TIMINGS)
    slowest = max(max(timing.latency, MAX_OWN_LATENCY) + timing.repeat for timing in timings)
    front_end = 2 * machine["branch.penalty"] + machine["fetch.taken_bubble"]
    each = 2 * miss + slowest + front_end + machine["core.commit_stages"] + 4
    in_flight = sum(machine[key] for key in ("queues.reorder", "queues.load", "queues.store"))
    instructions = in_flight + machine["memory.misses"] + MAX_BLOCK + 2
    return 1 << int(instructions * each // 8 + 4).bit_length()

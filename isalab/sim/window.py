"""A stretch of a run in full: the cycle of each stage of each instruction, and its reasons."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isalab.presentation.words import counted
from isalab.sim.causes import ISSUE_QUEUES, WAITS, Wait
from isalab.sim.launch import Launch
from isalab.sim.machine import Machine
from isalab.sim.microops import NO_RESULT, NO_SOURCE, Access
from isalab.sim.parameters import TIMINGS
from isalab.sim.profile import Ints

MAX_WINDOW = 200_000
LEVELS = ("", "L1", "L2", "L3", "memory")
_COPIED = "fetch rename issue complete commit port held_by waited_for cycles"


class References(NamedTuple):
    """A chunk of a run's memory references, in program order."""

    kind: NDArray[np.uint8]  # 0 read, 1 write, 2 fetch
    address: Ints
    size: NDArray[np.uint8]
    pc: Ints  # the address of the instruction


@dataclass(frozen=True, eq=False, repr=False)
class Window:
    """Arrays with one entry for each instruction, in program order."""

    launch: Launch
    machine: Machine
    number: Ints  # counted from the start of the run
    address: Ints
    timing: Ints  # an index into TIMINGS
    latency: Ints  # from issue to completion, if any data is in the L1 cache
    fetch: Ints
    rename: Ints
    issue: Ints
    complete: Ints  # the first cycle in which a dependent can issue
    commit: Ints
    port: Ints  # an index into machine.ports
    queue: Ints  # an index into ISSUE_QUEUES
    data_address: Ints
    data_size: Ints  # 0 if there is no access
    is_store: NDArray[np.bool_]
    level: Ints  # where the data was: an index into LEVELS
    fetch_level: Ints  # the same for the instruction itself
    mispredicted: NDArray[np.bool_]
    held_by: Ints  # why it was renamed late: an index into WAITS
    waited_for: Ints  # why it was issued late
    producer: Ints  # the number of the instruction whose result it waited for, or -1
    producers: Ints  # a row of all that it reads from, filled out with -1
    cycles: Ints  # a row, by CAUSES, of the cycles that ended with its commit

    @classmethod
    def of(
        cls,
        launch: Launch,
        machine: Machine,
        first: int,
        numbers: range,
        events: NDArray[np.void],
        records: NDArray[np.void],
    ) -> "Window":
        """From the engine's events and the instructions' records, which begin at number `first`."""
        producers, producer = _producers(first, events, records)
        has_access = events["level"] > 0
        columns = {
            **{name: events[name] for name in _COPIED.split()},
            "number": np.arange(first, numbers.stop),
            "address": records["address"],
            "queue": records["issue_queue"].astype(np.int64),
            "timing": records["timing"].astype(np.int64),
            "latency": records["latency"],
            "data_address": events["data_address"] * has_access,
            "data_size": records["size"].astype(np.int64) * has_access,
            "is_store": records["access"] == Access.STORE,
            "level": events["level"],
            "fetch_level": np.maximum(events["fetch_level"], 1),
            "mispredicted": events["mispredicted"] != 0,
            "producer": producer,
            "producers": producers,
        }
        skipped = numbers.start - first
        return cls(launch, machine, **{name: all[skipped:].copy() for name, all in columns.items()})

    def __len__(self) -> int:
        return len(self.number)

    def __repr__(self) -> str:
        lines = [f"{'':>10} {'':32}  fetch rename  issue   done commit"]
        for i in range(min(len(self), 100)):
            stages = (self.fetch, self.rename, self.issue, self.complete, self.commit)
            cycles = " ".join(f"{stage[i]:6}" for stage in stages)
            lines.append(f"{self.number[i]:10} {self.text[i]:32} {cycles}")
        return "\n".join([*lines, f"({len(self):,} simulated instructions on {self.machine.name})"])

    @cached_property
    def text(self) -> list[str]:
        """Each instruction in assembly."""
        texts = {address: self._disassemble(address) for address in set(self.address.tolist())}
        return [texts[address] for address in self.address.tolist()]

    def _disassemble(self, address: int) -> str:
        isa, word = self.launch.isa, self.launch.word_at(address)
        found = None if word is None else isa.decode(word, address)
        return isa.format(*found) if found else "?"

    def explain(self, i: int) -> str:
        """What happened to the i-th instruction of the window."""
        facts = []
        if self.fetch_level[i] > 1:
            facts.append(f"it was fetched from {LEVELS[self.fetch_level[i]]}")
        if self.held_by[i]:
            delay = counted(self.rename[i] - self.fetch[i] - self.machine["fetch.stages"], "cycle")
            facts.append(f"it was renamed {delay} late, waiting for {WAITS[self.held_by[i]]}")
        if self.waited_for[i]:
            delay = counted(self.issue[i] - self.rename[i] - 1, "cycle")
            facts.append(f"it issued {delay} late, waiting last for {self._awaited(i)}")
        if self.level[i] > 1:
            facts.append(f"its data was in {LEVELS[self.level[i]]}")
        elif self.complete[i] - self.issue[i] > self.latency[i]:
            facts.append("its line was still on the way, after an earlier miss")
        if self.mispredicted[i]:
            facts.append("it was mispredicted")
        sentence = "; ".join(facts) or "it waited for nothing"
        return f"I{sentence[1:]}."

    def _awaited(self, i: int) -> str:
        what, number = WAITS[self.waited_for[i]], self.producer[i]
        if number < 0:
            return str(what)
        index = number - self.number[0]
        return f"{what} (instruction {number}{f', {self.text[index]}' if index >= 0 else ''})"

    def occupancy(self) -> dict[str, Ints]:
        """The entries of each queue that the window's instructions hold, by cycle from fetch[0]."""
        ordered = np.array([self.machine.order_queue(name) for name in TIMINGS])[self.timing]
        spans = {"reorder": (np.ones(len(self), bool), self.commit)}
        for index, name in enumerate(ISSUE_QUEUES):
            spans[name] = self.queue == index, self.issue
        for name in ("load", "store", "branch"):
            spans[name] = ordered == name, self.commit
        start, length = (
            (self.fetch[0], self.commit[-1] - self.fetch[0] + 1) if len(self) else (0, 0)
        )
        return {
            name: np.cumsum(
                np.bincount(self.rename[holds] - start, minlength=length + 1)
                - np.bincount(until[holds] + 1 - start, minlength=length + 1)
            )[:length]
            for name, (holds, until) in spans.items()
            if self.machine[f"queues.{name}"]
        }


def _producers(
    first: int, events: NDArray[np.void], records: NDArray[np.void]
) -> tuple[Ints, Ints]:
    """The instructions that each one reads from, and the one among them that it waited for."""
    writers: dict[int, int] = {}
    rows, awaited = [], []
    complete = events["complete"].tolist()
    columns = (
        records["sources"],
        records["results"],
        records["bases"][:, 0],
        events[["waited_for", "store"]],
    )
    for index, (sources, results, base, (wait, store)) in enumerate(
        zip(*(column.tolist() for column in columns), strict=True)
    ):
        read = list(dict.fromkeys(writers[r] for r in sources if r != NO_SOURCE and r in writers))
        if wait == Wait.OPERAND:
            awaited.append(max(read, key=lambda number: complete[number - first], default=-1))
        elif wait == Wait.BASE_COMMIT:
            awaited.append(writers.get(base, -1))
        else:
            awaited.append(store if wait >= Wait.STORE_DATA else -1)
        rows.append([*read, store] if store >= 0 else read)
        writers.update((register, first + index) for register in results if register != NO_RESULT)
    width = max([1, *map(len, rows)])
    padded = [row + [-1] * (width - len(row)) for row in rows]
    return np.array(padded, np.int64).reshape(-1, width), np.array(awaited, np.int64)

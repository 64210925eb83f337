"""Where a run's instructions and cycles went: by address, and so by function and by C line."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from isalab.sim.causes import CAUSES
from isalab.sim.state import COLUMNS, DCACHE_MISSES, ICACHE_MISSES, MISPREDICTS

Key = TypeVar("Key", bound=Hashable)
Ints = NDArray[np.int64]


class Cost(NamedTuple):
    """What some part of a program took."""

    instructions: int = 0
    cycles: int = 0
    cpi_stack: dict[str, int] = {}  # noqa: RUF012  # cycles by cause, adding up to `cycles`
    icache_misses: int = 0
    dcache_misses: int = 0
    mispredicts: int = 0


def _cost(count: int, columns: list[int]) -> Cost:
    stack = dict(zip(CAUSES, columns, strict=False))
    return Cost(count, sum(stack.values()), stack, *columns[ICACHE_MISSES:])


@dataclass(frozen=True)
class Profile:
    """One row for each address that was executed, in rising order."""

    addresses: Ints
    counts: Ints
    columns: Ints  # cycles for each of CAUSES, then misses and mispredictions

    @classmethod
    def gather(cls, addresses: Ints, counts: Ints, columns: Ints | None) -> "Profile":
        """Add up the copies that different blocks have of one instruction."""
        ran = np.flatnonzero(counts)
        unique, rows = np.unique(addresses[ran], return_inverse=True)
        totals = np.zeros((len(unique), 1 + COLUMNS), np.int64)
        np.add.at(totals[:, 0], rows, counts[ran])
        if columns is not None:
            np.add.at(totals[:, 1:], rows, columns[ran])
        return cls(unique, totals[:, 0], totals[:, 1:])

    @property
    def cycles(self) -> Ints:
        """With a column for each of CAUSES."""
        return self.columns[:, : len(CAUSES)]

    @property
    def icache_misses(self) -> Ints:
        return self.columns[:, ICACHE_MISSES]

    @property
    def dcache_misses(self) -> Ints:
        return self.columns[:, DCACHE_MISSES]

    @property
    def mispredicts(self) -> Ints:
        return self.columns[:, MISPREDICTS]

    def by_address(self) -> dict[int, int]:
        """How often each instruction ran."""
        return dict(zip(self.addresses.tolist(), self.counts.tolist(), strict=True))

    def total(self) -> Cost:
        return _cost(int(self.counts.sum()), self.columns.sum(axis=0).tolist())

    def grouped(self, key: Callable[[int], Key]) -> dict[Key, Cost]:
        """The cost of each group of addresses, the dearest first."""
        groups: dict[Key, int] = {}
        rows = [groups.setdefault(key(address), len(groups)) for address in self.addresses.tolist()]
        totals = np.zeros((len(groups), 1 + COLUMNS), np.int64)
        np.add.at(totals, np.array(rows, np.intp), np.column_stack([self.counts, self.columns]))
        costs = [_cost(count, columns) for count, *columns in totals.tolist()]
        pairs = zip(groups, costs, strict=True)
        return dict(sorted(pairs, key=lambda pair: (-pair[1].cycles, -pair[1].instructions)))


class Timeline(NamedTuple):
    """Instructions and cycles since the start, at up to about a thousand points of a run."""

    instructions: Ints
    cycles: Ints

    @property
    def ipc(self) -> NDArray[np.float64]:
        """Between each point and the next."""
        return np.diff(self.instructions) / np.maximum(np.diff(self.cycles), 1)

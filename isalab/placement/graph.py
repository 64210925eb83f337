"""What every placement algorithm is given, and what it tells of its work."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

N = TypeVar("N", bound=Hashable)


@dataclass(frozen=True)
class Graph(Generic[N]):
    """Blocks and branches, or functions and calls. Ties go by the order of `sizes` and `edges`."""

    sizes: Mapping[N, int]  # in bytes, for every node
    counts: Mapping[N, float]  # how often each runs; one that is missing never does
    edges: Mapping[tuple[N, N], float]  # how often control goes from the first to the second

    def size(self, nodes: Iterable[N]) -> int:
        return sum(self.sizes[node] for node in nodes)

    def count(self, nodes: Iterable[N]) -> float:
        return sum(self.counts.get(node, 0) for node in nodes)

    def density(self, nodes: Sequence[N]) -> float:
        """Runs for each byte: what some code gives back for its room in the cache."""
        return self.count(nodes) / max(self.size(nodes), 1)

    def densest_first(self, chains: Iterable[list[N]]) -> list[list[N]]:
        return sorted(chains, key=self.density, reverse=True)


class Merge(NamedTuple, Generic[N]):
    """One step: two chains become one."""

    first: tuple[N, ...]
    second: tuple[N, ...]
    weight: float  # of the edge that decided it; for Ext-TSP, the gain in score
    result: tuple[N, ...]

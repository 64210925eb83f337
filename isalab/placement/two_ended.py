"""GLTO's layout, which grows at both ends so that related code stays within a branch's reach.

Positions count from the middle: north is negative, and south positive. The published outline stops
before its final rule. Ours is: fewer cache conflicts first, and then the smaller sum of distances.
"""

from typing import Generic, Literal, NamedTuple

from isalab.placement.graph import Graph, N


class Placing(NamedTuple, Generic[N]):
    """One step: a node goes to one end. Each pair is for the north end, then the south."""

    node: N
    end: Literal["north", "south"]
    start: int
    size: int
    reason: Literal["shorter end", "nearer its relatives", "fewer conflicts"]
    distances: tuple[int, int]  # summed over the relatives already placed
    conflicts: tuple[int, int]  # bytes of cache shared with relatives, where both run


def two_ended_order(
    graph: Graph[N], cache_size: int, steps: list[Placing[N]] | None = None
) -> list[N]:
    """Take the nodes in their order. Any edge makes two of them relatives, whatever its weight."""
    relatives: dict[N, set[N]] = {node: set() for node in graph.sizes}
    for a, b in graph.edges:
        relatives[a].add(b)
        relatives[b].add(a)
    placed: dict[N, range] = {}
    ends: dict[str, list[N]] = {"north": [], "south": []}
    top = bottom = 0
    for node, size in graph.sizes.items():
        north, south = range(top - size, top), range(bottom, bottom + size)
        near = [other for other in relatives[node] if other in placed]
        rivals = [o for o in near if graph.counts.get(o)] if graph.counts.get(node) else []
        distances = _sums([(_gap(north, placed[o]), _gap(south, placed[o])) for o in near])
        conflicts = _sums(
            [
                (_shared(north, placed[o], cache_size), _shared(south, placed[o], cache_size))
                for o in rivals
            ]
        )
        is_north = (conflicts[0], distances[0], -top) < (conflicts[1], distances[1], bottom)
        end: Literal["north", "south"] = "north" if is_north else "south"
        placed[node] = north if is_north else south
        top, bottom = min(top, placed[node].start), max(bottom, placed[node].stop)
        ends[end].append(node)
        if steps is not None:
            step = Placing(node, end, placed[node].start, size, "shorter end", distances, conflicts)
            if conflicts[0] != conflicts[1]:
                step = step._replace(reason="fewer conflicts")
            elif distances[0] != distances[1]:
                step = step._replace(reason="nearer its relatives")
            steps.append(step)
    return ends["north"][::-1] + ends["south"]


def _sums(pairs: list[tuple[int, int]]) -> tuple[int, int]:
    return sum(north for north, _ in pairs), sum(south for _, south in pairs)


def _gap(a: range, b: range) -> int:
    return max(a.start - b.stop, b.start - a.stop)


def _shared(a: range, b: range, cache_size: int) -> int:
    """How many bytes of a direct-mapped cache both of these map to."""
    width, other = min(len(a), cache_size), min(len(b), cache_size)
    start = (b.start - a.start) % cache_size
    return sum(max(min(width, at + other) - max(at, 0), 0) for at in (start, start - cache_size))

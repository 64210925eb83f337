"""Pettis and Hansen's greedy orders: the heaviest edge first, for blocks and for functions."""

from collections.abc import Iterable, Mapping
from heapq import heapify, heappop, heappush

from isalab.placement.graph import Graph, Merge, N


def block_chains(
    blocks: Iterable[N], edges: Mapping[tuple[N, N], float], steps: list[Merge[N]] | None = None
) -> list[list[N]]:
    """Join two chains wherever an edge runs from the tail of one to the head of the other.

    `edges` are those that could fall through. Chains come in the order of their heads in `blocks`.
    """
    other_end = {block: block for block in blocks}  # of a chain
    follower: dict[N, N] = {}
    followers: set[N] = set()

    def chain_from(head: N) -> list[N]:
        chain = [head]
        while chain[-1] in follower:
            chain.append(follower[chain[-1]])
        return chain

    for source, target in sorted(edges, key=edges.__getitem__, reverse=True):
        if source in follower or target in followers or other_end[source] == target:
            continue
        head, tail = other_end[source], other_end[target]
        if steps is not None:
            first, second = tuple(chain_from(head)), tuple(chain_from(target))
            steps.append(Merge(first, second, edges[source, target], first + second))
        follower[source] = target
        followers.add(target)
        other_end[head], other_end[tail] = tail, head
    return [chain_from(block) for block in other_end if block not in followers]


def procedure_order(graph: Graph[N], steps: list[Merge[N]] | None = None) -> list[N]:
    """Closest is best: merge the two clusters with most calls between them, until none has any."""
    number = {node: index for index, node in enumerate(graph.sizes)}
    clusters = {index: [node] for node, index in number.items()}
    calls: dict[int, dict[int, float]] = {index: {} for index in clusters}  # either way round
    for (caller, callee), weight in graph.edges.items():
        if weight > 0 and (a := number[caller]) != (b := number[callee]):
            calls[a][b] = calls[b][a] = calls[a].get(b, 0) + weight
    heap = [(-weight, a, b) for a in calls for b, weight in calls[a].items() if a < b]
    heapify(heap)
    while heap:
        negated, a, b = heappop(heap)
        if a not in calls or calls[a].get(b) != -negated:
            continue  # an earlier merge has outdated this entry
        joined = _closest_ends(graph, clusters[a], clusters[b])
        if steps is not None:
            steps.append(Merge(tuple(clusters[a]), tuple(clusters[b]), -negated, tuple(joined)))
        if len(calls[a]) < len(calls[b]):
            a, b = b, a  # the one with fewer edges hands them over
        clusters[a] = joined
        del clusters[b]
        for other, weight in calls.pop(b).items():
            del calls[other][b]
            if other != a:
                calls[a][other] = calls[other][a] = calls[a].get(other, 0) + weight
                heappush(heap, (-calls[a][other], min(a, other), max(a, other)))
    return [node for cluster in graph.densest_first(clusters.values()) for node in cluster]


def _closest_ends(graph: Graph[N], one: list[N], other: list[N]) -> list[N]:
    """Join two clusters, turned so that the pair of ends with most calls between them meets."""

    def calls(ends: tuple[int, int]) -> float:
        a, b = one[ends[0]], other[ends[1]]
        return graph.edges.get((a, b), 0) + graph.edges.get((b, a), 0)

    last, first = max([(-1, 0), (-1, -1), (0, 0), (0, -1)], key=calls)
    return (one if last else one[::-1]) + (other[::-1] if first else other)

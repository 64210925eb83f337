"""Ext-TSP, by Newell and Pupyrev: a block order that values short jumps as well as falling through.

The constants are LLVM's. They were tuned on large programs and wide cache lines.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Generic

from isalab.placement.graph import Graph, Merge, N

FALL_THROUGH, ONLY_WAY_ON, JUMP = 1.0, 1.05, 0.1
FORWARD_REACH, BACKWARD_REACH = 1024, 640  # bytes
LONGEST_CUT = 128  # blocks in a chain that may still be cut in two
LEAST_GAIN = 1e-9


class _Scorer(Generic[N]):
    def __init__(self, graph: Graph[N]) -> None:
        self.sizes = graph.sizes
        ways_out = Counter(source for source, _ in graph.edges)
        self.leaving: dict[N, list[tuple[N, float, float]]] = {node: [] for node in graph.sizes}
        for (source, target), weight in graph.edges.items():
            if weight > 0:
                falling = ONLY_WAY_ON if ways_out[source] == 1 else FALL_THROUGH
                self.leaving[source].append((target, weight * falling, weight * JUMP))

    def __call__(self, order: Sequence[N]) -> float:
        start, here, score = {}, 0, 0.0
        for node in order:
            start[node] = here
            here += max(self.sizes[node], 1)
        for node in order:
            end = start[node] + max(self.sizes[node], 1)
            for target, falling, jumping in self.leaving[node]:
                if target in start:
                    distance = start[target] - end
                    share = distance / (FORWARD_REACH if distance > 0 else -BACKWARD_REACH)
                    score += falling if not distance else jumping * max(1 - share, 0)
        return score


def ext_tsp_score(graph: Graph[N], order: Sequence[N]) -> float:
    """What the algorithm tries to raise. Edges that leave `order` count for nothing."""
    return _Scorer(graph)(order)


def _candidates(x: list[N], y: list[N], linked: set[N]) -> Iterator[list[N]]:
    """Ways to merge two chains. X is only cut beside a block that has an edge to or from Y."""
    yield x + y
    for cut in range(1, len(x)) if len(x) <= LONGEST_CUT else ():
        if x[cut - 1] in linked or x[cut] in linked:
            x1, x2 = x[:cut], x[cut:]
            yield from (x1 + y + x2, y + x2 + x1, x2 + x1 + y)


def ext_tsp_chains(graph: Graph[N], entry: N, steps: list[Merge[N]] | None = None) -> list[list[N]]:
    """Merge the two chains that gain most, until none gain. The entry stays at the very front."""
    score = _Scorer(graph)
    chains = {index: [node] for index, node in enumerate(graph.sizes)}
    scores = {index: score(chain) for index, chain in chains.items()}
    home = {chain[0]: index for index, chain in chains.items()}
    neighbours: dict[N, list[N]] = {node: [] for node in graph.sizes}
    for (source, target), weight in graph.edges.items():
        if weight > 0:
            neighbours[source].append(target)
            neighbours[target].append(source)
    offers: dict[tuple[int, int], tuple[float, list[N]]] = {}

    def offer(a: int, others: Iterable[int]) -> None:
        for b in others:
            x, y = sorted([chains[a], chains[b]], key=len)
            pairs = [(m, n) for m in x for n in neighbours[m] if home[n] == home[y[0]]]
            linked = {node for pair in pairs for node in pair}
            orders = [*_candidates(y, x, linked), *_candidates(x, y, linked)]
            if entry in (x[0], y[0]):
                orders = [order for order in orders if order[0] == entry]
            best = max(orders, key=score)
            offers[a, b] = score(best) - scores[a] - scores[b], best

    def touching(a: int) -> list[int]:
        return sorted({home[other] for node in chains[a] for other in neighbours[node]} - {a})

    for a in chains:
        offer(a, (b for b in touching(a) if b > a))
    while offers:
        (a, b), (gain, merged) = max(offers.items(), key=lambda item: item[1][0])
        if gain < LEAST_GAIN:
            break
        if steps is not None:
            steps.append(Merge(tuple(chains[a]), tuple(chains[b]), gain, tuple(merged)))
        home.update(dict.fromkeys(chains.pop(b), a))
        chains[a], scores[a] = merged, score(merged)
        for pair in [pair for pair in offers if a in pair or b in pair]:
            del offers[pair]
        offer(a, touching(a))
    return [chains.pop(home[entry]), *graph.densest_first(chains.values())]

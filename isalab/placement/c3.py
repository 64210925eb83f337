"""Call-chain clustering (C3), by Ottoni and Maher: a function goes after its heaviest caller."""

from collections import defaultdict

from isalab.placement.graph import Graph, Merge, N

# The limits are those of LLVM's linker.
LARGEST_CLUSTER = 1 << 20
LEAST_SHARE = 0.1  # of a function's calls, for a caller to claim it
WORST_DILUTION = 8  # how far a merge may lower the density of the caller's cluster


def call_chain_order(graph: Graph[N], steps: list[Merge[N]] | None = None) -> list[N]:
    heaviest: dict[N, tuple[N, float]] = {}
    received: dict[N, float] = defaultdict(float)
    for (caller, callee), weight in graph.edges.items():
        received[callee] += weight
        if caller != callee and weight > heaviest.get(callee, (caller, 0))[1]:
            heaviest[callee] = caller, weight
    clusters = {node: [node] for node in graph.sizes}  # by first member
    leader = {node: node for node in graph.sizes}
    totals = {node: (graph.counts.get(node, 0), max(size, 1)) for node, size in graph.sizes.items()}
    for callee in sorted(heaviest, key=lambda node: graph.density([node]), reverse=True):
        caller, weight = heaviest[callee]
        head = leader[caller]
        if head == callee or weight <= LEAST_SHARE * received[callee]:
            continue
        count, size = totals[head][0] + totals[callee][0], totals[head][1] + totals[callee][1]
        is_diluted = count / size * WORST_DILUTION < totals[head][0] / totals[head][1]
        if size > LARGEST_CLUSTER or is_diluted:
            continue
        if steps is not None:
            first, second = tuple(clusters[head]), tuple(clusters[callee])
            steps.append(Merge(first, second, weight, first + second))
        leader.update(dict.fromkeys(clusters[callee], head))
        clusters[head] += clusters.pop(callee)
        totals[head] = count, size
    return [node for cluster in graph.densest_first(clusters.values()) for node in cluster]

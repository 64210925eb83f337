"""Small cases worked by hand, and properties of random graphs."""

from itertools import permutations
from random import Random

import pytest

from isalab.placement import (
    Graph,
    block_chains,
    call_chain_order,
    ext_tsp_chains,
    ext_tsp_score,
    procedure_order,
    two_ended_order,
)


def graph_of(edges, size=16, **sizes):
    edges = {tuple(pair): weight for pair, weight in edges.items()}
    nodes = sorted({node for pair in edges for node in pair})
    counts = {node: sum(w for pair, w in edges.items() if node in pair) for node in nodes}
    return Graph({node: sizes.get(node, size) for node in nodes}, counts, edges)


def random_graph(seed, nodes):
    draw = Random(seed)
    sizes = {node: 4 * draw.randint(1, 60) for node in range(nodes)}
    pairs = [(draw.randrange(nodes), draw.randrange(nodes)) for _ in range(2 * nodes)]
    edges = {pair: draw.choice([0, 1, 5, 40, 300]) for pair in pairs}
    return Graph(sizes, {n: sum(w for p, w in edges.items() if p[1] == n) for n in sizes}, edges)


def test_blocks_chain_along_the_heavy_side_and_never_in_a_ring():
    graph, steps = graph_of({"ab": 10, "ac": 90, "bd": 10, "cd": 90, "da": 80}), []
    assert block_chains(graph.sizes, graph.edges, steps) == [list("acd"), ["b"]]
    assert ["".join(step.result) for step in steps] == ["ac", "acd"]


def test_procedures_are_turned_so_that_the_closest_ends_meet():
    order = "".join(procedure_order(graph_of({"ab": 10, "cd": 9, "ad": 3, "bc": 1})))
    assert order in ("badc", "cdab")


def test_the_calls_of_merged_procedures_add_up():
    steps = []
    procedure_order(graph_of({"ab": 10, "ac": 3, "bc": 3, "cd": 5}), steps)
    assert [step.weight for step in steps] == [10, 6, 5]


def test_c3_keeps_the_direction_of_calls_and_refuses_to_dilute():
    assert "".join(call_chain_order(graph_of({"cb": 100, "ba": 90}))) == "cba"
    steps = []
    call_chain_order(graph_of({"ab": 100, "ac": 1}, c=1 << 16), steps)
    assert [step.result for step in steps] == [("a", "b")]


def test_the_ext_tsp_score_follows_its_table():
    graph = graph_of({"ab": 10, "ac": 20, "ca": 5}, size=64)
    expected = 10 + 20 * 0.1 * (1 - 64 / 1024) + 5 * 0.1 * (1 - 192 / 640)
    assert ext_tsp_score(graph, "abc") == pytest.approx(expected)


def test_ext_tsp_comes_near_the_best_order_that_enumeration_finds():
    found = best = 0
    for seed in range(20):
        graph = random_graph(seed, 6)
        order = [node for chain in ext_tsp_chains(graph, 0) for node in chain]
        assert order[0] == 0
        found += ext_tsp_score(graph, order)
        best += max(ext_tsp_score(graph, (0, *rest)) for rest in permutations(range(1, 6)))
    assert 0.95 * best < found <= best + 1e-6


def test_two_ends_keep_cold_parts_near_their_owners():
    graph = Graph(dict.fromkeys("abAB", 100), {"a": 1, "b": 1}, {("a", "A"): 0, ("b", "B"): 0})
    assert "".join(two_ended_order(graph, 1 << 16)) == "BbaA"


def test_two_ends_avoid_a_conflict_even_if_that_is_farther():
    sizes = {"a": 64, "x": 192, "y": 320, "b": 64}
    edges, steps = {("a", "x"): 0, ("a", "b"): 5}, []
    assert two_ended_order(Graph(sizes, {}, edges), 256) == list("bxay")
    assert two_ended_order(Graph(sizes, {"a": 5, "b": 5}, edges), 256, steps) == list("xayb")
    assert (steps[-1].reason, steps[-1].conflicts) == ("fewer conflicts", (64, 0))


@pytest.mark.parametrize("seed", range(5))
def test_every_order_holds_each_node_once(seed):
    graph = random_graph(seed, 60)
    for order in [
        procedure_order(graph),
        call_chain_order(graph),
        two_ended_order(graph, 1024),
        [node for chain in block_chains(graph.sizes, graph.edges) for node in chain],
        [node for chain in ext_tsp_chains(graph, 0) for node in chain],
    ]:
        assert sorted(order) == list(range(60))

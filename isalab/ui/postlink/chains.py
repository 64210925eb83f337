"""Chains of blocks or of functions, merging a step at a time."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from isalab.placement import Graph, Merge
from isalab.postlink import Optimised
from isalab.presentation.words import counted
from isalab.ui.markup import faint, text
from isalab.ui.postlink.graphs import Drawing, Edge, heaviest, label, weight_text

FUNCTIONS = ""  # in place of a function's name: the order of the functions themselves
EDGES_DRAWN, NODES_LISTED = 30, 400
WHY = {
    "pettis-hansen": "the heaviest edge left from a tail to a head, of weight {}, falls through",
    "ext-tsp": "no other merge raises the score by as much as {}",
    "pettis-hansen functions": "no two chains have more calls between them than these, {}",
    "c3 functions": "a function follows the one that calls it most, {} times",
}


class Chains:
    def __init__(self, result: Optimised, function: str) -> None:
        self.graph: Graph[str]
        self.is_of_functions = function == FUNCTIONS
        if self.is_of_functions:
            self.graph, self.merges = result.call_graph, result.function_merges()
            self.method = f"{result.options['function-order']} functions"
        else:
            self.graph, self.merges = result.block_graphs[function], result.block_merges(function)
            self.method = str(result.options["block-order"])
        self.edges = heaviest(self.graph)
        self.drawing = Drawing(self.graph, self.edges[:EDGES_DRAWN])

    def after(self, step: int) -> list[tuple[str, ...]]:
        """The chains of what runs, once some merges are made. The newest comes first."""
        merged = {node for merge in self.merges for node in merge.result}
        nodes = [node for node in self.graph.sizes if node in merged or self.graph.counts.get(node)]
        chains: dict[tuple[str, ...], None] = dict.fromkeys((node,) for node in reversed(nodes))
        by_head = {chain[0]: chain for chain in chains}
        for merge in self.merges[:step]:
            del chains[by_head[merge.first[0]]], chains[by_head[merge.second[0]]]
            chains[merge.result], by_head[merge.result[0]] = None, merge.result
        return list(reversed(chains))

    def html(self, step: int) -> str:
        if not self.merges:
            return faint("Nothing was merged: that order is kept, or there is no edge to follow.")
        merge, chains = self.merges[step - 1] if step else None, self.after(step)
        marks: dict[str | Edge, str] = {}
        for a, b in (pair for chain in chains for pair in pairwise(chain)):
            marks[a, b] = "joined"
            if self.is_of_functions:  # a call is short whichever way it goes
                marks[b, a] = "joined"
        if merge:
            marks.update((node, "first") for node in merge.first)
            marks.update((node, "second") for node in merge.second)
        cut = f"The graph has the {EDGES_DRAWN} heaviest of {len(self.edges):,} edges."
        listed = _listed(chains, marks) + faint(cut) * (len(self.edges) > EDGES_DRAWN)
        return (
            f'<p role="status">{self._said(merge, len(chains))}</p>'
            '<div class="isalab-postlink-stack">'
            f"{self.drawing.svg(marks)}<div>{listed}</div></div>"
        )

    def _said(self, merge: Merge[str] | None, count: int) -> str:
        if not merge:
            return f"At first each of the {count:,} is a chain of its own. Which two merge first?"
        why = WHY[self.method].format(weight_text(merge.weight))
        first, second = _named(merge.first, "first"), _named(merge.second, "second")
        return f"{first} joins {second}: {why}. That leaves {counted(count, 'chain')}."


def _named(chain: Sequence[str], mark: str) -> str:
    ends = dict.fromkeys([chain[0], chain[-1]])
    between = " … " if len(chain) > 2 else " "
    return f'<code class="isalab-{mark}">{between.join(text(label(n)) for n in ends)}</code>'


def _listed(chains: Sequence[Sequence[str]], marks: Mapping[str | Edge, str]) -> str:
    room, shown = NODES_LISTED, []
    for chain in chains:
        if room <= 0:
            break
        nodes = [
            f'<code class="isalab-{marks.get(node, "plain")}">{text(label(node))}</code>'
            for node in chain[:room]
        ]
        shown.append(f'<span class="isalab-chain">{"".join(nodes)}</span>')
        room -= len(chain)
    left = sum(map(len, chains)) - NODES_LISTED
    return "".join(shown) + (faint(f"{left:,} more are not shown.") if left > 0 else "")

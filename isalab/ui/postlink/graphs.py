"""The heaviest edges of a graph, laid out once by Graphviz and then marked in any way."""

import re
from collections.abc import Mapping

from isalab.placement import Graph
from isalab.presentation import palette
from isalab.presentation.words import shorten
from isalab.ui.graphviz import escaped, new_graph, svg_of

LONGEST_NAME = 24
Edge = tuple[str, str]


def heaviest(graph: Graph[str]) -> list[Edge]:
    ran = (edge for edge, weight in graph.edges.items() if weight > 0)
    return sorted(ran, key=graph.edges.__getitem__, reverse=True)


def label(name: str) -> str:
    """A block is known by its number in its function."""
    found = re.fullmatch(r"\.L.*_(\d+)", name)
    return f"B{found[1]}" if found else shorten(name, LONGEST_NAME)


def weight_text(weight: float) -> str:
    return f"{weight:,.0f}" if weight >= 10 else f"{weight:.2g}"


class Drawing:
    def __init__(self, graph: Graph[str], edges: list[Edge]) -> None:
        nodes = list(dict.fromkeys(node for edge in edges for node in edge))
        self._things: list[str | Edge] = [*nodes, *edges]
        number = {thing: f"k{index}" for index, thing in enumerate(self._things)}
        busiest = max(graph.counts.values(), default=0) or 1
        with new_graph(rankdir="LR", ranksep=0.15, nodesep=0.12) as dot:
            for attributes in dot.node_attr, dot.edge_attr:
                attributes.update(color=palette.GREY)
            dot.node_attr.update(shape="box", style="filled", height=0.2, width=0.3, margin=0.04)
            for node in nodes:
                warmth = round(0x10 + 0x78 * (graph.counts.get(node, 0) / busiest) ** 0.5)
                name = escaped(label(node))
                fill = f"{palette.HEAT}{warmth:02x}"
                dot.add_node(number[node], id=number[node], label=f"<{name}>", fillcolor=fill)
            for edge in edges:
                weight = graph.edges[edge]
                width = 0.6 + 2.4 * (weight / graph.edges[edges[0]]) ** 0.5
                style = {"label": f" {weight_text(weight)}", "penwidth": width, "arrowsize": 0.5}
                dot.add_edge(number[edge[0]], number[edge[1]], id=number[edge], **style)
            self._svg = svg_of(dot)

    def svg(self, marks: Mapping[str | Edge, str]) -> str:
        """`marks` gives some nodes and edges a CSS class, less the prefix."""

        def marked(found: re.Match[str]) -> str:
            return f'<g class="isalab-{marks.get(self._things[int(found[1])], "plain")}"'

        drawn = re.sub(r'<g id="k(\d+)" class="\w+"', marked, self._svg)
        return f'<div class="isalab-postlink-graph">{drawn}</div>'

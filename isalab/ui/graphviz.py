"""Laying graphs out with Graphviz, for a page."""

import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from isalab.ui.markup import text

_LOCK = threading.Lock()  # Graphviz keeps global state


@contextmanager
def new_graph(**attributes: Any) -> Iterator[Any]:
    """A directed graph in small type. It may be used only within the block."""
    import pygraphviz

    with _LOCK:
        _load_fonts()
        graph = pygraphviz.AGraph(directed=True, bgcolor="transparent", **attributes)
        for defaults in graph.graph_attr, graph.node_attr, graph.edge_attr:
            defaults.update(fontname="Courier", fontsize=9)
        yield graph


def svg_of(graph: Any, is_laid_out: bool = False) -> str:
    """An <svg> element, without the titles that would show each node's internal name."""
    drawn = graph.draw(format="svg", prog=None if is_laid_out else "dot").decode()
    return re.sub(r"<title>[^<]*</title>", "", drawn[drawn.index("<svg") :])


def escaped(words: str) -> str:
    """For a label in Graphviz's dialect of HTML."""
    return text(words).replace("&#x27;", "'").replace("\\", "\\\\")


@cache
def _load_fonts() -> None:
    """Graphviz has its own Fontconfig, which starts by complaining of a newer one's files."""
    import pygraphviz

    kept = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            pygraphviz.AGraph("digraph { a }").layout("dot")
    finally:
        os.dup2(kept, 2)
        os.close(kept)

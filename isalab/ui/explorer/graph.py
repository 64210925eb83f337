"""The control-flow graph of a function: its blocks, loops, traces and copies, and what ran most."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import ipywidgets

from isalab import lineage
from isalab.compiler import AnyFunction
from isalab.diagnostics import Origin
from isalab.flow import Dominators, Loop, Loops
from isalab.gimple import heat as gimple_heat
from isalab.gimple import ir as gimple
from isalab.gimple import printer as gimple_printer
from isalab.listing import Line
from isalab.presentation import palette
from isalab.presentation.words import counted, shorten
from isalab.rtl import frequency as rtl_frequency
from isalab.rtl import ir as rtl
from isalab.rtl.printer import assembly_text
from isalab.traces import select_traces
from isalab.ui.explorer import heat
from isalab.ui.explorer.function_view import FunctionView
from isalab.ui.explorer.trial import Build, Trial
from isalab.ui.graphviz import escaped, new_graph, svg_of
from isalab.ui.markup import faint, text
from isalab.ui.panes.changes import unmarked
from isalab.ui.selection import Selection

MAX_BLOCKS = 250  # Graphviz takes seconds beyond this, and nobody could read the picture
MAX_LINES, MAX_WIDTH = 16, 44  # of a block
CHARACTER_WIDTH = 5.5  # points
LEAST_SCALE = 0.7  # to which a wide picture shrinks before it scrolls
FINAL = "final"
COPY_COLOUR, WIDEST_ARC = palette.PURPLE, 72  # points
TRACE_COLOURS = (
    palette.ORANGE,
    palette.SKY,
    palette.GREEN,
    palette.VERMILION,
    palette.YELLOW,
    palette.BLUE,
)
TRACES_KEY = (
    "A colour is a trace, judged {}; 1 is the hottest. Purple arcs tie copies to originals."
)


@dataclass(eq=False)
class Box:
    """A block of either IR, as it is drawn."""

    label: str
    lines: list[Line]
    successors: list["Box"] = field(default_factory=list)
    edge_labels: tuple[str, ...] = ()
    count: int | None = None
    share: float = 0  # of the run's cycles
    trace: int | None = None  # 0 is the hottest
    follower: "Box | None" = None  # in its trace
    originals: list["Box"] = field(default_factory=list)  # the blocks of which it holds a copy
    inlined: tuple[str, ...] = ()  # the functions that its code came from

    @property
    def trace_colour(self) -> str:
        is_coloured = self.trace is not None and self.trace < len(TRACE_COLOURS)
        return TRACE_COLOURS[self.trace or 0] if is_coloured else palette.GREY


def boxes_of(fn: AnyFunction, is_final: bool) -> list[Box]:
    boxes: dict[Any, Box] = {}
    for block in fn.blocks:
        boxes[block] = (
            _gimple_box(block) if isinstance(block, gimple.Block) else _rtl_box(block, fn, is_final)
        )
    for block, box in boxes.items():
        box.successors = [boxes[successor] for successor in dict.fromkeys(block.successors)]
    return [*boxes.values()]


def add_traces_and_copies(boxes: list[Box], fn: AnyFunction) -> None:
    blocks: list[Any] = fn.blocks
    box_of = dict(zip(blocks, boxes, strict=True))
    frequencies: Any
    if isinstance(fn, gimple.Function):
        frequencies = gimple_heat.Frequencies(fn)
    else:
        with _without_delay_slots(fn):
            frequencies = rtl_frequency.Frequencies(fn)
    for number, trace in enumerate(select_traces(frequencies)):
        for block, follower in zip(trace, [*trace[1:], None], strict=True):
            box_of[block].trace, box_of[block].follower = number, box_of.get(follower)
    for twin, original in lineage.copies(blocks):
        box_of[twin].originals.append(box_of[original])
    for block, box in box_of.items():
        box.inlined = tuple(dict.fromkeys(block.lineage.inlined))


@contextmanager
def _without_delay_slots(fn: rtl.Function) -> Iterator[None]:
    """Frequencies want a branch to end its block."""
    slots = [
        (insns, insns.pop())
        for insns in (block.insns for block in fn.blocks)
        if len(insns) > 1 and insns[-2].row.delay_slots and not insns[-2].is_call
    ]
    try:
        yield
    finally:
        for insns, slot in slots:
            insns.append(slot)


def _gimple_box(block: gimple.Block) -> Box:
    statements = [s for s in (*block.phis, *block.stmts) if not isinstance(s, gimple.Goto)]
    lines = [Line(gimple_printer.show(s).partition(" goto ")[0], s.origin) for s in statements]
    labels = ("true", "false") if isinstance(block.terminator, gimple.Branch) else ()
    return Box(gimple_printer.label(block), lines, edge_labels=labels)


def _rtl_box(block: rtl.Block, fn: Any, is_final: bool) -> Box:
    isa = fn.backend.isa
    lines = [
        Line(isa.format(i.row, i.operands) if is_final else assembly_text(i), i.origin)
        for i in block.insns
    ]
    is_branch = len(block.successors) == 2 and not block.table
    return Box(block.label, lines, edge_labels=("taken", "") if is_branch else ())


def add_counts(boxes: list[Box], name: str, trial: Trial) -> None:
    """The boxes must be those of the final code, in its order."""
    code = [Line("\t" + line.text, line.origin) for box in boxes for line in box.lines]
    runs = heat.runs(trial, unmarked([Line(f"{name}:"), *code]))
    start = 1
    for box in boxes:
        own = [runs.get(index, (0, 0)) for index in range(start, start + len(box.lines))]
        box.count = own[0][0] if own else None
        box.share = sum(cycles for _, cycles in own) / (trial.result.cycles or 1)
        start += len(box.lines)


class Picture:
    """The boxes laid out by Graphviz. In the SVG, each line can be picked by its origin."""

    def __init__(self, boxes: list[Box], shows_code: bool) -> None:
        self.origins: list[Origin] = []
        self._shows_code = shows_code
        self._names = {box: f"b{number}" for number, box in enumerate(boxes)}
        dominators = Dominators(boxes[0])
        with new_graph(strict=False, ranksep=0.22) as graph:
            graph.node_attr.update(shape="plain")
            graph.edge_attr.update(arrowsize=0.6)
            for box, name in self._names.items():
                graph.add_node(name, label=self._label(box), tooltip=" ")
            self._add_loops(graph, [loop for loop in Loops(dominators) if not loop.parent])
            for box in boxes:
                self._add_edges(graph, box, dominators)
            self.dot: str = graph.string()
            if ties := [(box, original) for box in boxes for original in box.originals]:
                graph.layout("dot")  # first, so that the ties move no block
                graph.graph_attr.update(pad=f"{WIDEST_ARC / 72},0.05")
                for tie in ties:
                    self._add_tie(graph, *tie)
            drawn = svg_of(graph, is_laid_out=bool(ties))
        self.width = int(re.findall(r'width="(\d+)', drawn)[0])  # points
        self.svg = re.sub(r'<a xlink:href="#(\d+)"[^>]*>', r'<a data-pick="\1">', drawn)

    def _label(self, box: Box) -> str:
        title = box.label
        if box.count is not None:
            title += f": {counted(box.count, 'run')}" + f", {box.share:.0%}" * (box.share >= 0.005)
        warmth = round(0x10 + 0xC0 * box.share**0.5)
        fill = f"{palette.HEAT}{warmth:02x}" if box.count else f"{palette.GREY}30"
        notes = [f"copy of {each.label}" for each in box.originals]
        notes += [f"inlined from {name}" for name in box.inlined]
        if box.trace is not None:
            title, fill = f"{title}, trace {box.trace + 1}", f"{box.trace_colour}70"
        first = next((line.origin for line in box.lines if line.origin.line), None)
        lines = box.lines if self._shows_code else []
        if len(lines) > MAX_LINES:
            gap = Line(f"... {len(lines) - MAX_LINES + 1} more ...")
            lines = [*lines[: MAX_LINES - 4], gap, *lines[-3:]]
        # Graphviz guesses the font's widths, and a little low.
        widths = [len(each[:MAX_WIDTH]) for each in (*notes, *(x.text for x in lines))]
        width = 6 + CHARACTER_WIDTH * max([len(title), *widths])
        heading = f"<b>{escaped(title)}</b>", None if self._shows_code else first, fill
        code = [(escaped(shorten(x.text, MAX_WIDTH)), x.origin, "#ffffff01") for x in lines]
        history = [(escaped(shorten(note, MAX_WIDTH)), None, f"{COPY_COLOUR}50") for note in notes]
        cells = [self._cell(*each, round(width)) for each in (heading, *history, *code)]
        table = f'border="1" cellborder="0" cellspacing="0" cellpadding="1" color="{palette.GREY}"'
        return f"<<table {table}>{''.join(cells)}</table>>"

    def _cell(self, html: str, origin: Origin | None, fill: str, width: int) -> str:
        link = f' href="#{len(self.origins)}"' if origin and origin.line else ""
        self.origins += [origin] if origin and link else []
        return f'<tr><td align="left" width="{width}" bgcolor="{fill}"{link}>{html}</td></tr>'

    def _add_loops(self, parent: Any, loops: list[Loop[Box]]) -> None:
        for loop in loops:
            cluster = parent.add_subgraph(
                [self._names[box] for box in loop.blocks],
                name=f"cluster_{self._names[loop.header]}",
                label="loop" if loop.depth == 1 else f"loop, {loop.depth} deep",
                labeljust="l",
                style="rounded,dashed",
                color=palette.BLUE,
                tooltip=" ",
            )
            self._add_loops(cluster, loop.children)

    def _add_edges(self, graph: Any, box: Box, dominators: Dominators[Box]) -> None:
        labels = box.edge_labels if len(box.successors) == 2 else ()
        for position, successor in enumerate(box.successors):
            is_back = box in dominators.parent and dominators.dominates(successor, box)
            style = {"color": palette.BLUE, "penwidth": 1.6} if is_back else {"color": palette.GREY}
            if box.trace is not None:
                is_along = successor is box.follower and not is_back
                along = {"color": box.trace_colour, "penwidth": 3, "weight": 20}
                style = along if is_along else {"color": palette.GREY}
            label = f" {labels[position]}" if labels else ""
            graph.add_edge(self._names[box], self._names[successor], label=label, **style)

    def _add_tie(self, graph: Any, twin: Box, original: Box) -> None:
        """An arc between the right sides of two blocks that have been laid out."""
        nodes = [graph.get_node(self._names[box]) for box in (original, twin)]
        (x0, y0), (x1, y1) = (map(float, node.attr["pos"].split(",")) for node in nodes)
        x0, x1 = (
            x + 36 * float(node.attr["width"]) for x, node in zip((x0, x1), nodes, strict=True)
        )
        far = max(x0, x1) + min(15 + abs(y1 - y0) / 8, WIDEST_ARC)
        style = {"style": "dashed", "color": COPY_COLOUR, "penwidth": 1.3, "dir": "none"}
        graph.add_edge(*nodes, pos=f"{x0},{y0} {far},{y0} {far},{y1} {x1},{y1}", **style)


class GraphView(FunctionView):
    def __init__(self, selection: Selection, slider_stage: Callable[[], str]) -> None:
        self._slider_stage, self._followed = slider_stage, ""
        self.which = ipywidgets.Dropdown(
            description="Code",
            options=[("final, with counts", True), ("at the slider's pass", False)],
            tooltip="Only the final code is run, so only its blocks have counts",
        )
        self.shows_code = ipywidgets.Checkbox(True, description="show code", indent=False)
        self.shows_traces = ipywidgets.Checkbox(
            description="traces and copies",
            tooltip="Colour the blocks by trace, and tie each copy to its original",
            indent=False,
        )
        super().__init__(selection, self.which, self.shows_code, self.shows_traces)

    def slider_moved(self) -> None:
        if not self.which.value and self._followed != self._slider_stage():
            self.redraw()

    def stage(self, build: Build) -> str:
        self._followed = self._slider_stage()
        wanted = FINAL if self.which.value else self._followed
        return wanted if wanted in build.code.stages else FINAL

    def draw(self, build: Build, fn: AnyFunction) -> tuple[str, list[Origin]]:
        if len(fn.blocks) > MAX_BLOCKS:
            return faint(f"{fn.name} has {len(fn.blocks):,} blocks; the limit is {MAX_BLOCKS}."), []
        is_final = self.stage(build) == FINAL
        boxes = boxes_of(fn, is_final)
        if is_final and isinstance(build, Trial):
            add_counts(boxes, fn.name, build)
        key = ""
        if self.shows_traces.value:
            add_traces_and_copies(boxes, fn)
            key = faint(TRACES_KEY.format("by the profile" if fn.count else "by static estimates"))
        picture = Picture(boxes, self.shows_code.value)
        links = _download(f"{fn.name}.svg", picture.svg) + _download(f"{fn.name}.dot", picture.dot)
        least = f"min-width:{LEAST_SCALE * picture.width:.0f}pt"
        graph = f'<div class="isalab-graph" style="{least}">{picture.svg}</div>'
        return f'<div class="isalab-saves">{links}</div>{key}{graph}', picture.origins


def _download(name: str, content: str) -> str:
    address = f"data:application/octet-stream;base64,{b64encode(content.encode()).decode()}"
    label = f"Save {name.rpartition('.')[2].upper()}"
    return f'<a class="isalab-button" download="{text(name)}" href="{address}">{label}</a>'

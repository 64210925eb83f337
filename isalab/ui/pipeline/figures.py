"""The pipeline view's figures. Those with cycles along x count them from the diagram's first."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from bokeh.models import ColumnDataSource, NumeralTickFormatter, Range1d
from bokeh.models.annotations.arrows import Arrow as Arrows
from bokeh.models.annotations.arrows import NormalHead

from isalab.ui import theme
from isalab.ui.pipeline.diagram import EXECUTE, Arrow, Diagram
from isalab.ui.plot import explain, label_rows, new_figure, shorten
from isalab.ui.selection import Selection

ROW_HEIGHT = 14
INK = "#5a5a5a"  # arrows cross the bars, where the usual grey is too faint


def highest_ipc(diagrams: list[Diagram]) -> int:
    timelines = filter(None, (diagram.result.timeline for diagram in diagrams))
    return math.ceil(max(timeline.ipc.max() for timeline in timelines))


def timeline(diagram: Diagram, name: str, top: float) -> Any:
    """IPC through the whole run, with a mark where the diagram is."""
    result = diagram.result
    assert result.timeline
    edges, ipc = np.asarray(result.timeline.instructions, float), result.timeline.ipc
    plot = new_figure(
        40, "", "IPC", name=name, x_range=(0, result.instructions), y_range=(0, top)
    )  # fmt: skip
    plot.xaxis.formatter = NumeralTickFormatter(format="0.[00]a")
    plot.xaxis.axis_label = f"instructions executed on {diagram.title}; click to go there"
    plot.yaxis.ticker = [0, top]
    plot.grid.visible = False
    source = ColumnDataSource({"left": edges[:-1], "right": edges[1:], "ipc": ipc})
    steps = {"x": np.repeat(edges, 2)[1:-1], "y2": np.repeat(ipc, 2)}
    plot.varea(y1=0, **steps, color=theme.BLUE, alpha=0.6)
    strips = plot.quad("left", "right", top, 0, source=source, alpha=0)
    tip = "@ipc{0.00} instructions a cycle (IPC) from instruction @left{0,0} to @right{0,0}"
    explain(plot, [strips], tip, limit=1)
    plot.vspan([diagram.rows[0].number], color=theme.VERMILION, line_width=3)
    return plot


def cycle_range(diagrams: list[Diagram]) -> Range1d:
    """One scale for all, with room on the right for the notes."""
    longest = max(len(diagram.cycles) for diagram in diagrams)
    return Range1d(start=0, end=longest * (1.06 + 0.16 * len(diagrams)))


def stages(
    diagram: Diagram,
    name: str,
    x_range: Range1d,
    arrows: list[Arrow],
    selection: Selection,
    label_width: int,
) -> Any:
    rows, zero = diagram.rows, diagram.cycles.start
    label = f"cycles after cycle {zero:,}; each row is an instruction, after its C line's number"
    plot = new_figure(
        len(rows) * ROW_HEIGHT, label, "", name=name, x_range=x_range, y_range=(len(rows) - 0.5, -0.5)
    )  # fmt: skip
    plot.xaxis.ticker.min_interval = 1
    label_rows(plot, [shorten(row.label, label_width) for row in rows])
    whole = ColumnDataSource(
        {
            "y": list(range(len(rows))),
            "end": [row.bars[-1].end - zero for row in rows],
            "note": [row.note for row in rows],
            "tip": [row.tip for row in rows],
            "light": [
                0.15 * (selection.covers(row.origin) + selection.is_exactly(row.origin))
                for row in rows
            ],
        }
    )
    look = {"fill_color": theme.SELECTED, "fill_alpha": "light", "line_color": None}
    explain(plot, [plot.hbar("y", 1, x_range.end, source=whole, **look)], limit=1)
    bars = [(y, bar) for y, row in enumerate(rows) for bar in row.bars]
    plot.hbar(
        y=[y for y, _ in bars],
        height=0.72,
        left=[bar.start - zero for _, bar in bars],
        right=[bar.end - zero for _, bar in bars],
        fill_color=[bar.stage.colour for _, bar in bars],
        fill_alpha=[bar.stage.opacity for _, bar in bars],
        line_color=None,
    )
    plot.text(
        "end", "y", "note", source=whole,
        text_baseline="middle", text_font_size="11px", text_color=theme.VERMILION,
    )  # fmt: skip
    if arrows:
        plot.add_layout(arrow_layer(arrows, zero))
    return plot


def arrow_layer(arrows: list[Arrow], zero: int) -> Any:
    source = ColumnDataSource(
        {
            "x_start": [arrow.x_start - zero for arrow in arrows],
            "y_start": [arrow.y_start for arrow in arrows],
            "x_end": [arrow.x_end - zero for arrow in arrows],
            "y_end": [arrow.y_end for arrow in arrows],
            "opacity": [1 if arrow.was_awaited else 0.4 for arrow in arrows],
        }
    )
    head = NormalHead(size=5, fill_color=INK, fill_alpha="opacity", line_color=None)
    line: dict[str, Any] = {"line_color": INK, "line_alpha": "opacity", "line_width": 1.3}
    return Arrows(source=source, end=head, **line)


def ports(diagram: Diagram, x_range: Range1d) -> Any:
    """What each port issued in each cycle. Instructions outside the diagram are paler."""
    window, cycles = diagram.window, diagram.cycles
    names = window.machine.ports
    plot = new_figure(
        len(names) * ROW_HEIGHT, "", "port", x_range=x_range, y_range=(len(names) - 0.5, -0.5)
    )
    label_rows(plot, names)
    is_within = (window.issue >= cycles.start) & (window.issue < cycles.stop)
    issued = np.flatnonzero(is_within).tolist()
    source = ColumnDataSource(
        {
            "x": window.issue[issued] - cycles.start + 0.5,
            "y": window.port[issued].astype(float),
            "opacity": [1 if i in diagram.shown else 0.35 for i in issued],
            "tip": [f"#{window.number[i]:,} issues: {window.text[i]}" for i in issued],
        }
    )
    look = {"fill_color": EXECUTE.colour, "fill_alpha": "opacity", "line_color": None}
    explain(plot, [plot.rect("x", "y", 0.9, 0.72, source=source, **look)], limit=1)
    return plot


def queues(diagram: Diagram, x_range: Range1d) -> Any:
    """How full each queue is in each cycle, as a bar that fills its row when the queue is full."""
    window, cycles = diagram.window, diagram.cycles
    first = cycles.start - int(window.fetch[0])
    occupancy = window.occupancy()
    height = len(occupancy) * (ROW_HEIGHT + 4)
    plot = new_figure(height, "", "queue", x_range=x_range, y_range=(len(occupancy) - 0.5, -0.5))
    label_rows(plot, list(occupancy))
    rows = []
    for y, (name, entries) in enumerate(occupancy.items()):
        entries, room = entries[first : first + len(cycles)], window.machine[f"queues.{name}"]
        edges = [*np.flatnonzero(np.diff(entries, prepend=-1)).tolist(), len(entries)]
        for left, right in pairwise(edges):
            used = int(entries[left])
            colour = theme.VERMILION if used >= room else theme.GREY
            tip = f"{name} queue: {used} of {room} entries in use"
            rows.append((y, left, right, y + 0.45, y + 0.45 - 0.9 * used / room, colour, tip))
    names = ("y", "left", "right", "bottom", "top", "colour", "tip")
    source = ColumnDataSource(dict(zip(names, map(list, zip(*rows, strict=True)), strict=True)))
    plot.quad(source=source, fill_color="colour", fill_alpha=0.7, line_color=None)
    explain(plot, [plot.hbar("y", 1, "right", "left", source=source, alpha=0)], limit=1)
    return plot

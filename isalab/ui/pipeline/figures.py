"""The pipeline view's figures. Those with cycles along x count them from the diagram's first.

Building a figure takes far longer than changing its data. So each is built empty, for one machine,
and `changes` says how to make it show a diagram.
"""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from bokeh.layouts import gridplot
from bokeh.models import NumeralTickFormatter, Range1d
from bokeh.models.annotations.arrows import Arrow, NormalHead

from isalab.presentation import palette
from isalab.presentation.words import shorten
from isalab.ui.pipeline.diagram import EXECUTE, Diagram
from isalab.ui.plot import (
    BAD_INK,
    HATCHES,
    HATCHING,
    INK,
    Changes,
    empty_source,
    explain,
    filled,
    label_rows,
    new_figure,
    row_labels,
)
from isalab.ui.selection import Selection

ROW_HEIGHT = 15


def rows_figure(labels: list[str], y_label: str, x_range: Range1d, **options: Any) -> Any:
    height, y_range = len(labels) * ROW_HEIGHT, (len(labels) - 0.5, -0.5)
    plot = new_figure(height, "", y_label, x_range=x_range, y_range=y_range, **options)
    plot.xaxis.ticker.min_interval = 1
    label_rows(plot, labels)
    return plot


class Timeline:
    """IPC through the whole run, with a mark where the diagram is."""

    def __init__(self, diagram: Diagram, name: str) -> None:
        label = f"instructions run ({diagram.title})"
        self.plot = plot = new_figure(36, label, "IPC", name=name, x_range=(0, 1), y_range=(0, 1))
        plot.xaxis.formatter = NumeralTickFormatter(format="0.[00]a")  # as 1.5m
        plot.xaxis.ticker.desired_num_ticks = 3
        plot.yaxis.ticker = [0, 1]
        plot.grid.visible = False
        self.strips, self.mark = empty_source("left right ipc"), empty_source("x")
        self.steps = empty_source("x ipc")
        plot.varea("x", 0, "ipc", source=self.steps, color=palette.BLUE)
        plot.vspan("x", source=self.mark, color=INK, line_width=3)
        tip = (
            "@ipc{0.00} instructions a cycle (IPC) near instruction @left{0,0}. Click to go there."
        )
        explain(
            plot, [plot.quad("left", "right", 99, 0, source=self.strips, alpha=0)], tip, limit=1
        )

    def changes(self, diagram: Diagram, top: int) -> Changes:
        timeline = diagram.result.timeline
        assert timeline
        spans = zip(pairwise(timeline.instructions.tolist()), timeline.ipc.tolist(), strict=True)
        strips = [(left, right, round(ipc, 2)) for (left, right), ipc in spans]
        return [
            *filled(self.strips, strips),
            *filled(self.steps, ((x, ipc) for *edges, ipc in strips for x in edges)),
            *filled(self.mark, [(diagram.rows[0].number,)]),
            (self.plot.x_range, "end", diagram.result.instructions),
            (self.plot.y_range, "end", top),
            (self.plot.yaxis.ticker, "ticks", [0, top]),
        ]


class Stages:
    """The diagram itself. A row is labelled with its C line and its instruction."""

    def __init__(self, name: str, x_range: Range1d) -> None:
        self.plot = plot = rows_figure([""], "C line, instruction", x_range, name=name)
        self.rows = empty_source("y width end note tip light")
        # Bokeh is slow to hatch bar by bar, so each pattern has a source of its own.
        self.bars = {pattern: empty_source("y left right colour height") for pattern in HATCHES}
        self.arrows = empty_source("x_start y_start x_end y_end opacity")
        light = {"fill_color": palette.SELECTED, "fill_alpha": "light", "line_color": None}
        explain(plot, [plot.hbar("y", 1, "width", source=self.rows, **light)], limit=1)
        for pattern, source in self.bars.items():
            look = {"fill_color": "colour", "hatch_pattern": HATCHES[pattern], "line_color": None}
            plot.hbar("y", "height", "right", "left", source=source, **look, **HATCHING)
        font = {"text_baseline": "middle", "text_font_size": "12px", "text_color": BAD_INK}
        plot.text("end", "y", "note", source=self.rows, **font)
        head = NormalHead(size=6, fill_color=INK, fill_alpha="opacity", line_color=None)
        line: dict[str, Any] = {"line_color": INK, "line_alpha": "opacity"}
        plot.add_layout(Arrow(source=self.arrows, end=head, **line))

    def changes(
        self, diagram: Diagram, width: float, selection: Selection, arrows: str, label_width: int
    ) -> Changes:
        zero, rows = diagram.cycles.start, []
        bars: dict[str, list[tuple[Any, ...]]] = {pattern: [] for pattern in self.bars}
        for y, row in enumerate(diagram.rows):
            light = 0.15 * (selection.covers(row.origin) + selection.is_exactly(row.origin))
            rows.append((y, width, row.bars[-1].end - zero, row.note, row.tip, light))
            for stage, start, end in row.bars:
                look = stage.colour, 0.8 * stage.height
                bars[stage.pattern].append((y, start - zero, end - zero, *look))
        lines = [
            (x_start - zero, y_start, x_end - zero, y_end, 1 if was_awaited else 0.4)
            for x_start, y_start, x_end, y_end, was_awaited in diagram.chosen_arrows(arrows)
        ]
        labels = row_labels([shorten(row.label, label_width) for row in diagram.rows])
        return [
            *filled(self.rows, rows),
            *(change for key in bars for change in filled(self.bars[key], bars[key])),
            *filled(self.arrows, lines),
            (self.plot, "frame_height", len(rows) * ROW_HEIGHT),
            (self.plot.y_range, "start", len(rows) - 0.5),
            (self.plot.yaxis.ticker, "ticks", list(labels)),
            (self.plot.yaxis[0], "major_label_overrides", labels),
            (self.plot.xaxis[0], "axis_label", f"cycles after cycle {zero:,}"),
        ]


class Ports:
    """What each port issued in each cycle. Instructions outside the diagram are paler."""

    def __init__(self, diagram: Diagram, x_range: Range1d) -> None:
        self.plot = plot = rows_figure([*diagram.window.machine.ports], "port", x_range)
        plot.xaxis.visible = False
        self.issues = empty_source("x y opacity tip")
        look = {"fill_color": EXECUTE.colour, "fill_alpha": "opacity", "line_color": None}
        explain(plot, [plot.rect("x", "y", 0.9, 0.72, source=self.issues, **look)], limit=1)

    def changes(self, diagram: Diagram) -> Changes:
        window, cycles, issues = diagram.window, diagram.cycles, []
        for i, cycle in enumerate(window.issue.tolist()):
            if cycle in cycles:
                tip = f"#{window.number[i]:,} issues: {window.text[i]}"
                opacity = 1 if i in diagram.shown else 0.35
                issues.append((cycle - cycles.start + 0.5, int(window.port[i]), opacity, tip))
        return filled(self.issues, issues)


class Queues:
    """How full each queue is in each cycle. A full one fills its row, and turns red."""

    def __init__(self, diagram: Diagram, x_range: Range1d) -> None:
        self.plot = plot = rows_figure([*diagram.window.occupancy()], "queue", x_range)
        self.levels = empty_source("y left right bottom top colour tip")
        plot.quad(source=self.levels, fill_color="colour", fill_alpha=0.7, line_color=None)
        explain(plot, [plot.hbar("y", 1, "right", "left", source=self.levels, alpha=0)], limit=1)

    def changes(self, diagram: Diagram) -> Changes:
        window, levels = diagram.window, []
        first = diagram.cycles.start - int(window.fetch[0])
        for y, (name, entries) in enumerate(window.occupancy().items()):
            entries, room = entries[first:][: len(diagram.cycles)], window.machine[f"queues.{name}"]
            edges = [*np.flatnonzero(np.diff(entries, prepend=-1)).tolist(), len(entries)]
            for left, right in pairwise(edges):
                used, floor = int(entries[left]), y + 0.45
                colour = palette.VERMILION if used >= room else palette.GREY
                tip = f"{name} queue: {used} of {room} entries in use"
                levels.append((y, left, right, floor, floor - 0.9 * used / room, colour, tip))
        return filled(self.levels, levels)


class Figures:
    """A column of figures for each run, all to one scale."""

    def __init__(self, diagrams: list[Diagram]) -> None:
        self.x_range = x_range = Range1d()
        self.timelines = [Timeline(d, f"timeline {run}") for run, d in enumerate(diagrams)]
        self.stages = [Stages(f"stages {run}", x_range) for run in range(len(diagrams))]
        self.units: list[list[Any]] = [
            [unit(d, x_range) for d in diagrams] for unit in (Ports, Queues)
        ]
        rows: list[list[Any]] = [self.timelines, self.stages, *self.units]
        plots = [[part.plot for part in row] for row in rows]
        self.layout = gridplot(plots, toolbar_location=None, sizing_mode="stretch_width")

    def changes(
        self, diagrams: list[Diagram], selection: Selection, arrows: str, with_units: bool
    ) -> Changes:
        timelines = filter(None, (diagram.result.timeline for diagram in diagrams))
        top = math.ceil(max(timeline.ipc.max() for timeline in timelines))
        # The notes need room on the right, and a greater share of it in a narrow figure.
        share, label_width = (1.25, 40) if len(diagrams) == 1 else (2, 24)
        width = max(len(diagram.cycles) for diagram in diagrams) * share
        changes: Changes = [(self.x_range, "end", width)]
        for run, diagram in enumerate(diagrams):
            changes += self.timelines[run].changes(diagram, top)
            changes += self.stages[run].changes(diagram, width, selection, arrows, label_width)
            for units in self.units:
                changes += units[run].changes(diagram) if with_units else []
                changes.append((units[run].plot, "visible", with_units))
        return changes

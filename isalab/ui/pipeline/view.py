"""The pipeline view's widget.

A control or a tap leaves a request to move, and starts a job that makes the move and draws. A
request stays until it has been carried out, so a job that replaces another takes over its move.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets

from isalab.diagnostics import NOWHERE, InputError, Origin
from isalab.presentation.glossary import meaning
from isalab.presentation.words import shorten
from isalab.sim import Result
from isalab.storage import disk
from isalab.ui import theme
from isalab.ui.controls import Quiet, button, key, row, swatch
from isalab.ui.pipeline import export
from isalab.ui.pipeline.diagram import STAGES, Diagram
from isalab.ui.pipeline.figures import Figures
from isalab.ui.pipeline.places import Reader
from isalab.ui.plot import Mark, Plot
from isalab.ui.runs import check_timed, line_label, stoppable
from isalab.ui.selection import Selection
from isalab.ui.transfer import Offer, Transfer
from isalab.ui.work import Job, Work, failure_html

MAX_ROWS = 500
LINES_OFFERED = 40

Move = Callable[[Job], int]  # moves one run's reader, and says which; the other then follows


class PipelineView(theme.Panel):
    """Instructions against cycles. It opens at the instruction numbered `start`, or else amid the
    selected C line's executions, or those of the line that takes most cycles."""

    def __init__(
        self,
        result: Result | None = None,
        other: Result | None = None,
        selection: Selection | None = None,
        start: int | None = None,
        rows: int = 20,
    ) -> None:
        if not 1 <= rows <= MAX_ROWS:
            raise InputError(f"rows: {rows} must be from 1 to {MAX_ROWS}")
        self.selection = selection or Selection()
        self.work, self.plot = Work(), Plot("Pipeline diagram", self._tapped, self._marks)
        self.diagrams: list[Diagram] = []
        self._readers: list[Reader] = []
        self._shape: object = None  # what the figures were built for
        self._move: Move | None = None
        self._quiet = Quiet()
        above, below = self._controls(rows)
        super().__init__([above, self.work, self.plot, below])
        self.selection.observe(self._selected, "origin")
        if result:
            self.show(result, other, start)

    def _controls(self, rows: int) -> list[ipywidgets.Widget]:
        self.line = ipywidgets.Dropdown(tooltip="Go to a C line; the costliest come first")
        self.line.layout.max_width = "160px"
        self.number = ipywidgets.IntText(description="from", tooltip="The first instruction shown")
        self.rows = ipywidgets.Dropdown(
            description="rows",
            options=sorted({20, 40, 80, 160, rows}),
            value=rows,
            tooltip="How many instructions are shown",
        )
        self.arrows = ipywidgets.Dropdown(
            description="arrows",
            options=["waited for", "all", "none"],
            tooltip=meaning("arrow"),
        )
        tip = f"Port: {meaning('port')}\nQueue: {meaning('queue')}"
        self.units = ipywidgets.Checkbox(description="ports, queues", indent=False, tooltip=tip)
        self.legend = ipywidgets.HTML()
        self.line.observe(self._line_chosen, "value")
        self.number.observe(self._number_typed, "value")
        for control in (self.rows, self.arrows, self.units):
            control.observe(lambda _: self._start(), "value")
        controls = [
            self.line,
            button("Earlier", "Back by half of the rows", lambda: self._page(-1)),
            button("Later", "On by half of the rows", lambda: self._page(1)),
            *(self.number, self.rows, self.arrows, self.export_control),
        ]
        drawing, log = "Save the rows as plain shapes, for a paper", "Save for the Konata viewer"
        saves = Transfer(
            lambda error: setattr(self.legend, "value", failure_html(error)),
            Offer("Drawing", drawing, "download", lambda: self._download("pipeline.svg")),
            Offer("Kanata", log, "download", lambda: self._download("pipeline.log")),
        )
        return [row(*controls), ipywidgets.VBox([self.legend, row(self.units, saves)])]

    def show(self, result: Result, other: Result | None = None, start: int | None = None) -> None:
        """Take a new run, or two to set side by side."""
        results = [result, other] if other else [result]
        for run in results:
            check_timed(run, "pipeline")

        def open_runs(job: Job) -> int:
            self._readers = [Reader(run) for run in results]
            lines = self._offer_lines(result)
            selected = self.selection.origin._replace(column=0)
            if start is None and lines:
                line = selected if selected in self._readers[0].counts else lines[0]
                self._readers[0].go_to_line(line, job)
            else:
                self._readers[0].start = start or 0
            return 0

        self.diagrams = []
        self._start(open_runs)

    def svg(self) -> str:
        """What is shown, as a picture. This needs no browser."""
        self.work.wait()
        return export.svg(self.diagrams, self.arrows.value)

    def kanata(self) -> str:
        """The first run's rows, as a log for the Konata viewer."""
        self.work.wait()
        return export.kanata(self.diagrams[0])

    def save(self, path: Path | str, overwrite: bool = False) -> None:
        """Write SVG if the name ends in .svg, and a Kanata log if not."""
        disk.write(Path(path), self._exported(str(path)), overwrite)

    def _exported(self, name: str) -> bytes:
        text = self.svg() if name.lower().endswith(".svg") else self.kanata()
        return text.encode(errors="replace")

    def _download(self, name: str) -> tuple[str, bytes]:
        if self._move or not self.diagrams:  # waiting for it would keep Stop from being heard
            raise InputError("The diagram is not drawn yet.")
        return name, self._exported(name)

    def _offer_lines(self, result: Result) -> list[Origin]:
        costs = {Origin(*line, 0): cost.cycles for line, cost in result.by_line().items()}
        lines = [line for line in costs if line.line]
        # The library's lines come after the user's own.
        lines.sort(key=lambda line: (line.file not in result.sources, -costs[line]))
        options = [
            (f"{costs[line] / result.cycles:.0%}  {shorten(line_label(result, line), 70)}", line)
            for line in lines[:LINES_OFFERED]
        ]
        self._quiet.set(self.line, options=[("Go to a C line…", NOWHERE), *options], index=0)
        return lines

    def _line_chosen(self, change: Any) -> None:
        if not self._quiet and change.new.line:
            self.selection.origin = change.new
            self._go_to_line(change.new)

    def _selected(self, change: Any) -> None:
        rows = self.diagrams[0].rows if self.diagrams else []
        if any(self.selection.covers(each.origin) for each in rows):
            self._start()
        else:
            self._go_to_line(change.new._replace(column=0))

    def _go_to_line(self, line: Origin) -> None:
        def move(job: Job) -> int:
            self._readers[0].go_to_line(line, job)
            return 0

        if self.diagrams:
            self._start(move if line in self._readers[0].counts else None)

    def _number_typed(self, change: Any) -> None:
        if not self._quiet:
            self._go_to(0, change.new)

    def _go_to(self, run: int, number: int) -> None:
        def move(job: Job) -> int:
            self._readers[run].start = number
            return run

        if self.diagrams:
            self._start(move)

    def _page(self, direction: int) -> None:
        for reader in self._readers:
            reader.start += direction * max(1, self.rows.value // 2)
        self._start()

    def _marks(self) -> list[Mark]:
        return [
            Mark(each.tip, f"stages {run}", 0, y)
            for run, diagram in enumerate(self.diagrams)
            for y, each in enumerate(diagram.rows)
        ]

    def _tapped(self, name: str | None, x: float, y: float) -> None:
        for run, diagram in enumerate(self.diagrams):
            if name == f"timeline {run}":
                self._go_to(run, round(x))
            elif name == f"stages {run}" and 0 <= round(y) < len(diagram.rows):
                self.selection.origin = diagram.rows[round(y)].origin

    def _start(self, move: Move | None = None) -> None:
        def stopped() -> None:
            self.legend.value = "Stopped before the place was reached."
            for reader, diagram in zip(self._readers, self.diagrams, strict=False):
                reader.start, self._move = diagram.rows[0].number, None
                self._quiet.set(self.number, value=self.diagrams[0].rows[0].number)

        self._move = move or self._move
        if self._move or self.diagrams:
            self.work.start("Replaying the run", stoppable(self._draw, stopped))

    def _draw(self, job: Job) -> None:
        rows = self.rows.value
        if move := self._move:
            moved = move(job)  # which may bring new readers
            leader = self._readers[moved]
            for reader in self._readers:
                if reader is not leader:
                    reader.follow(leader.diagram(rows, job), job)
        diagrams = [reader.diagram(rows, job) for reader in self._readers]
        if job.is_replaced:
            return
        self.diagrams = diagrams
        if self._move is move:
            self._move = None
        self._show_figures()
        self.legend.value = legend_html()
        line = self.selection.origin._replace(column=0)
        is_offered = any(line == value for _, value in self.line.options)
        is_shown = any(self.selection.covers(each.origin) for each in diagrams[0].rows)
        self._quiet.set(self.line, value=line if is_offered and is_shown else NOWHERE)
        self._quiet.set(self.number, value=diagrams[0].rows[0].number)

    def _show_figures(self) -> None:
        shape = [diagram.window.machine for diagram in self.diagrams]
        if self._shape != shape:
            self._shape, self._figures = shape, Figures(self.diagrams)
        changes = self._figures.changes(
            self.diagrams, self.selection, self.arrows.value, self.units.value
        )
        self.plot.show(self._figures.layout, changes)


def legend_html() -> str:
    stages = ((swatch(s.colour, s.pattern, s.height), f"[{s.term}|{s.name}]") for s in STAGES)
    return key(stages, "+n is a [stall]. Point at a row, or click the [IPC].")

"""The folding view's widget. Each run is replayed once, and the sliders work from that record."""

from html import escape
from pathlib import Path
from typing import Any

import ipywidgets
import numpy as np
from bokeh.layouts import column, row

from isalab.cache import configure
from isalab.cache.config import parse_size, size_text
from isalab.diagnostics import InputError
from isalab.presentation import palette
from isalab.presentation.glossary import marked, meaning, term
from isalab.sim import Result
from isalab.ui import controls, theme
from isalab.ui.folding.chart import Cells, Grid, Picture
from isalab.ui.folding.fetched import Blocks, Fetched
from isalab.ui.plot import Mark, Plot
from isalab.ui.runs import check_run, line_at, line_label, stoppable
from isalab.ui.selection import Selection
from isalab.ui.work import Job, Work

OFFERED = {"size": [1024 << n for n in range(9)], "block": [16, 32, 64, 128], "ways": [1, 2, 4]}
SIDES = "before", "after"
TERMS = {"size": "cache size", "block": "block", "ways": "way"}
KEY = [
    (controls.swatch(palette.SKY), "stronger is [instruction fetch|fetched] more"),
    (
        controls.swatch(palette.BAD, "round") + controls.swatch(palette.BAD, "hatched"),
        "[conflict misses]",
    ),
    (controls.swatch(palette.ORANGE), "other [misses]"),
]
CSS = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")


class FoldingView(theme.Panel):
    """The code of a run, or of two, folded onto an instruction cache: its heat and its conflicts.

    `titles` name the two runs. The other arguments are where the sliders start.
    """

    def __init__(
        self,
        before: Result | None = None,
        after: Result | None = None,
        *,
        size: int | str = "2K",
        block: int | str = 32,
        ways: int = 1,
        load_forward: bool = False,
        titles: tuple[str, str] = SIDES,
        selection: Selection | None = None,
    ) -> None:
        start = {"size": parse_size("size", size), "block": parse_size("block", block)}
        self.sliders = {name: _slider(name, at) for name, at in (start | {"ways": ways}).items()}
        self.load_forward = ipywidgets.Checkbox(
            bool(load_forward),
            description="load forwarding",
            tooltip=meaning("load forwarding"),
            indent=False,
        )
        self.selection, self.work = selection or Selection(), Work()
        self.plot = Plot("The code, folded onto the cache", self._tapped, self._marks)
        self.summary, self.caption = ipywidgets.HTML(), ipywidgets.HTML()
        self.blocks: list[Blocks] = []  # what is drawn, for each run
        self._runs: list[tuple[str, Result]] = []
        self._fetched: dict[Result, Fetched] = {}
        self._pictures = [Picture(side) for side in SIDES]
        self._columns = [column(p.map, p.bars, sizing_mode="stretch_width") for p in self._pictures]
        self._figure = row(*self._columns, sizing_mode="stretch_width")
        self._drawn: dict[str, tuple[Result, Cells, Grid]] = {}
        settings = [*self.sliders.values(), self.load_forward]
        for control in settings:
            control.observe(self._redraw, "value")
        top = controls.row(*settings, self.export_control)
        super().__init__([top, self.summary, self.plot, self.caption, self.work], CSS)
        self.add_class("isalab-folding")
        if before is not None or after is not None:
            self.compare(before, after, titles)

    def compare(
        self, before: Result | None, after: Result | None, titles: tuple[str, str] = SIDES
    ) -> None:
        """Take new runs. The sliders stay where they are."""
        runs = [(t, run) for t, run in zip(titles, (before, after), strict=True) if run is not None]
        for _, run in runs:
            check_run(run)
        self._runs = runs
        self._redraw()

    def _redraw(self, _change: object = None) -> None:
        def stopped() -> None:
            self.summary.value = "Stopped. Move a slider to start again."

        if self._runs:
            self.work.start("Replaying the run", stoppable(self._draw, stopped))

    def _draw(self, job: Job) -> None:
        runs, forwards = self._runs, self.load_forward.value
        config = configure(**{name: slider.value for name, slider in self.sliders.items()})
        self._fetched = {run: self._fetched[run] for _, run in runs if run in self._fetched}
        for _, run in runs:
            self._fetched[run] = self._fetched.get(run) or Fetched(run, job)
        self.blocks = [self._fetched[run].blocks(config, forwards, job) for _, run in runs]
        grid = Grid.holding(config, self.blocks)
        sides = list(zip(runs, self.blocks, strict=True))
        both = [Cells(run, blocks, grid) for (_, run), blocks in sides]
        self._drawn = {s: (r[1], c, grid) for s, r, c in zip(SIDES, runs, both, strict=False)}
        changes: list[Any] = [(self._columns[1], "visible", len(both) > 1)]
        for picture, cells in zip(self._pictures, both, strict=False):
            changes += picture.changes(cells, grid, both)
        self.plot.show(self._figure, changes)
        figures = (self._figures(title, run, blocks) for (title, run), blocks in sides)
        self.summary.value = f'<div class="isalab-folding-sides">{"".join(figures)}</div>'
        self.caption.value = _key(grid)

    def _figures(self, title: str, run: Result, blocks: Blocks) -> str:
        misses, change = int(blocks.misses.sum()), ""
        if blocks is not self.blocks[0]:
            share = misses / self.blocks[0].misses.sum() - 1
            change = f' <b class="isalab-{"bad" if share > 0 else "good"}">{share:+z.0%}</b>'
        ratio = 100 * misses / run.instructions
        detail = (
            f"{blocks.conflicts.sum():,} [conflict miss|conflicts]; "
            f"{blocks.bytes_moved:,} [bytes moved]; "
            f"a [jump] every {self._fetched[run].sequence_length:.1f} fetches"
        )
        return (
            f"<div>{escape(title)}: <b>{misses:,} misses</b>{change}, {ratio:.2g}% of "
            f"{run.instructions:,} {term('instruction fetch', 'fetches')}<br>"
            f'<span class="isalab-faint">{marked(detail)}</span></div>'
        )

    def _marks(self) -> list[Mark]:
        """The cells, with the most misses first."""
        marks = []
        for (title, _), (side, (_, cells, grid)) in zip(
            self._runs, self._drawn.items(), strict=False
        ):
            for i in np.argsort(-cells.misses, kind="stable"):
                x = int(cells.columns[i]) * grid.sets_a_column
                counts = f"{cells.misses[i]:,} misses, {cells.conflicts[i]:,} of them conflicts"
                tip = f"{title}: {cells.names[i]} at set {x}\n{counts}"
                marks.append(Mark(tip, side, x, cells.rows[i]))
        return marks

    def _tapped(self, side: str, x: float, y: float) -> None:
        if side in self._drawn:
            run, cells, grid = self._drawn[side]
            is_there = (cells.rows == round(y)) & (cells.columns == (x + 0.5) // grid.sets_a_column)
            for cell in np.flatnonzero(is_there):
                line = line_at(run, int(cells.hottest[cell]))
                picked = f"<code>{escape(line_label(run, line))}</code><br>"
                self.caption.value = picked + _key(grid)
                if line.line:
                    self.selection.origin = line


def _slider(name: str, value: int) -> ipywidgets.SelectionSlider:
    labels = [(str(each) if name == "ways" else size_text(each), each) for each in OFFERED[name]]
    if value not in OFFERED[name]:
        raise InputError(f"{name}: {value!r} is not one of {', '.join(dict(labels))}")
    tip = meaning(TERMS[name])
    return ipywidgets.SelectionSlider(options=labels, value=value, description=name, tooltip=tip)


def _key(grid: Grid) -> str:
    merged = [f"{grid.folds_a_row} rows"] * (grid.folds_a_row > 1)
    merged += [f"{grid.sets_a_column} sets"] * (grid.sets_a_column > 1)
    note = f" Each cell merges {' and '.join(merged)}." if merged else ""
    return controls.key(KEY) + controls.caption(
        "The code that ran, cut into rows as long as one [way] of the cache, so that a column "
        f"competes for a [set].{note} Click a cell for its C line. [Simulated], with [LRU]."
    )

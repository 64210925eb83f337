"""A pane of GIMPLE, RTL or assembly, whose lines are lit by the selection."""

from collections.abc import Callable, Sequence
from typing import Any

from traitlets import Bool, Dict, Unicode

from isalab.diagnostics import NOWHERE, printable
from isalab.listing import Language
from isalab.ui.explorer.changes import MarkedLine
from isalab.ui.explorer.heat import Heat
from isalab.ui.explorer.syntax import GRAMMARS
from isalab.ui.explorer.widgets import Drawn, script, shorten, strengths
from isalab.ui.selection import Selection

MAX_LINE = 400  # characters; the initialiser of a table can run to megabytes
NEARBY = 6  # lines either way that surely fit the pane


class ListingPane(Drawn):
    _esm = script("listing")
    css_class = "isalab-pane"
    heading = Unicode().tag(sync=True)
    note = Unicode().tag(sync=True)
    footer = Unicode().tag(sync=True)
    content: "Dict[str, Any]" = Dict().tag(sync=True)
    lit: "Dict[str, Any]" = Dict().tag(sync=True)
    heat: "Dict[Any, Heat]" = Dict().tag(sync=True)
    has_heat = Bool().tag(sync=True)

    def __init__(self, selection: Selection, heading: str) -> None:
        super().__init__()
        self.selection, self.heading = selection, heading
        self.lines: Sequence[MarkedLine] = ()
        self._cursor: int | None = None  # the line that the user picked in this pane
        self._rows: dict[int, int] = {}  # how strongly each lit line is lit
        self.show([], "assembly")
        selection.observe(self._selected, "origin")

    def show(
        self,
        lines: Sequence[MarkedLine],
        language: Language,
        tips: Sequence[str] = (),
        scrolls: bool = True,
    ) -> None:
        """Show lines, with a tip for each to appear when it is pointed at."""
        numbers = {tip: number for number, tip in enumerate(dict.fromkeys(tips))}
        with self.hold_sync():
            self.lines, self._cursor = lines, None
            self.content = {
                "lines": [printable(shorten(line.text, MAX_LINE)).expandtabs(2) for line in lines],
                "marks": "".join(line.mark for line in lines),
                "grammar": GRAMMARS[language],
                "tips": [printable(shorten(tip, MAX_LINE)) for tip in numbers],
                "tip_of": [numbers[tip] for tip in tips],
            }
            self.light(self.news if scrolls else list)

    def hear(self, row: int | None = None, step: int = 0, clear: bool = False) -> None:
        if step:
            start = self._cursor if self._cursor is not None else min(self._rows, default=0) - step
            onward = range(start + step, len(self.lines) if step > 0 else -1, step)
            row = next((i for i in onward if self.lines[i].origin.line), self._cursor)
        if clear or row is None or row >= len(self.lines):
            self._cursor, self.selection.origin = None, NOWHERE
        else:
            self._cursor, self.selection.origin = row, self.lines[row].origin
        self.light(self._nearest_selection)

    def _selected(self, _change: object) -> None:
        self.light(self._nearest_selection)

    def light(self, worth_seeing: Callable[[], Sequence[int]]) -> None:
        """Light the selection's relatives, and scroll to the hottest of the lines worth seeing."""
        with self.hold_sync():
            lines = self.lines
            self._rows = strengths(self.selection, (line.origin for line in lines))
            if self._cursor is not None and lines[self._cursor].origin != self.selection.origin:
                self._cursor = None
            span = None
            if wanted := worth_seeing():
                anchor = max(wanted, key=lambda i: self.heat[i]["share"] if i in self.heat else 0)
                near = [index for index in wanted if abs(index - anchor) <= NEARBY]
                span = [near[0], near[-1]]
            self.lit = {"rows": self._rows, "cursor": self._cursor, "reveal": span}

    def _nearest_selection(self) -> list[int]:
        if self._cursor is not None:
            return [self._cursor]
        return [index for index, strength in self._rows.items() if strength == 2] or [*self._rows]

    def news(self) -> list[int]:
        """What to show of new content: the selection, or else what has changed."""
        changed = [index for index, line in enumerate(self.lines) if line.mark in "+-"]
        renamed = [index for index, line in enumerate(self.lines) if line.was]
        statements = [index for index in changed if self.lines[index].origin.line]
        return self._nearest_selection() or statements or renamed or changed

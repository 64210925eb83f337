"""A pane of GIMPLE, RTL or assembly, whose lines are lit by the selection.

A listing may run to megabytes, so the browser is sent a window on it, and asks for another as it
scrolls.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypedDict

from traitlets import Bool, Dict, Unicode

from isalab.diagnostics import NOWHERE, printable
from isalab.listing import Language
from isalab.presentation.words import shorten
from isalab.ui.drawn import Drawn, script
from isalab.ui.panes.changes import MarkedLine
from isalab.ui.panes.sheet import strengths
from isalab.ui.panes.syntax import GRAMMARS
from isalab.ui.selection import Selection

MAX_LINE = 400  # characters; the initialiser of a table can run to megabytes
WINDOW = 600  # lines, a whole number of the script's chunks
STRIDE = 100  # the same; a window starts at a multiple of this
NEARBY = 6  # lines either way that surely fit the pane


class Heat(TypedDict):
    share: float  # of the hottest line's cycles
    label: str
    title: str


class ListingPane(Drawn):
    _esm = script(__file__)
    css_class = "isalab-pane"
    heading = Unicode().tag(sync=True)
    about = Unicode().tag(sync=True)  # what the heading means
    note = Unicode().tag(sync=True)
    footer = Unicode().tag(sync=True)
    content: "Dict[str, Any]" = Dict().tag(sync=True)
    lit: "Dict[str, Any]" = Dict().tag(sync=True)
    has_heat = Bool().tag(sync=True)

    def __init__(self, selection: Selection, heading: str) -> None:
        super().__init__()
        self.selection, self.heading = selection, heading
        self.lines: Sequence[MarkedLine] = ()
        self._cursor: int | None = None  # the line that the user picked in this pane
        self._rows: dict[int, int] = {}  # how strongly each lit line is lit
        self.heat: Mapping[int, Heat] = {}
        self._language: Language = "assembly"
        self._edition = 0  # counts the changes to lines and heat, which a move of the window is not
        self._start = 0
        self.show([], "assembly")
        selection.observe(self._selected, "origin")

    def show(self, lines: Sequence[MarkedLine], language: Language, scrolls: bool = True) -> None:
        with self.hold_sync():
            self.lines, self._language, self._cursor = lines, language, None
            self.show_heat({}, self.news if scrolls else list)

    def show_heat(
        self, heat: Mapping[int, Heat], worth_seeing: Callable[[], Sequence[int]]
    ) -> None:
        with self.hold_sync():
            self.heat = heat
            self._edition += 1
            self.light(worth_seeing)

    def tip(self, line: MarkedLine) -> str:
        """What appears in the foot when a line is pointed at."""
        return f"was: {line.was.strip()}" if line.was else ""

    def _send_window(self, near: int | None) -> None:
        if near is not None and not STRIDE <= near - self._start < WINDOW - STRIDE:
            self._start = (near - WINDOW // 2) // STRIDE * STRIDE
        last_start = -((WINDOW - len(self.lines)) // STRIDE) * STRIDE
        start = self._start = max(0, min(self._start, last_start))
        if (self.content.get("edition"), self.content.get("start")) == (self._edition, start):
            return
        lines = self.lines[start : start + WINDOW]
        tips = [self.tip(line) for line in lines]
        numbers = {tip: number for number, tip in enumerate(dict.fromkeys(tips))}
        self.content = {
            "edition": self._edition,
            "count": len(self.lines),
            "start": start,
            "lines": [printable(shorten(line.text, MAX_LINE)).expandtabs(2) for line in lines],
            "marks": "".join(line.mark for line in lines),
            "heat": {i: self.heat[i] for i in range(start, start + WINDOW) if i in self.heat},
            "grammar": GRAMMARS[self._language],
            "tips": [printable(shorten(tip, MAX_LINE)) for tip in numbers],
            "tip_of": [numbers[tip] for tip in tips],
        }

    def hear(
        self, row: int | None = None, step: int = 0, clear: bool = False, near: int | None = None
    ) -> None:
        if near is not None:
            self._send_window(near)
            return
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
            self._send_window(span[0] if span else None)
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

"""A pane of GIMPLE, RTL or assembly, whose lines are lit by the selection."""

from collections.abc import Sequence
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
NEARBY = 14  # lines that surely fit the pane together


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
        self.show([], "assembly")
        selection.observe(self._selected, "origin")

    def show(
        self, lines: Sequence[MarkedLine], language: Language, tips: Sequence[str] = ()
    ) -> None:
        """Show lines, with a tip for each to appear when it is pointed at."""
        numbers = {tip: number for number, tip in enumerate(dict.fromkeys(tips))}
        with self.hold_sync():
            self.lines, self._cursor = lines, None
            self.content = {
                "lines": [printable(shorten(line.text, MAX_LINE)).expandtabs(2) for line in lines],
                "marks": "".join(line.mark for line in lines),
                "grammar": GRAMMARS[language],
                "tips": list(numbers),
                "tip_of": [numbers[tip] for tip in tips],
            }
            self._light(shows_changes=True)

    def hear(self, row: int | None = None, step: int = 0, clear: bool = False) -> None:
        if step:
            lit = self.lit["rows"]
            start = self._cursor if self._cursor is not None else min(lit, default=0) - step
            onward = range(start + step, len(self.lines) if step > 0 else -1, step)
            row = next((i for i in onward if self.lines[i].origin.line), self._cursor)
        if clear or row is None or row >= len(self.lines):
            self._cursor, self.selection.origin = None, NOWHERE
        else:
            self._cursor, self.selection.origin = row, self.lines[row].origin
        self._light()

    def _selected(self, _change: object) -> None:
        with self.hold_sync():
            self._light()

    def _light(self, shows_changes: bool = False) -> None:
        lines = self.lines
        rows = strengths(self.selection, (line.origin for line in lines))
        if self._cursor is not None and lines[self._cursor].origin != self.selection.origin:
            self._cursor = None
        if self._cursor is not None:
            wanted = [self._cursor]
        else:
            wanted = [index for index, strength in rows.items() if strength == 2] or list(rows)
        if shows_changes and not wanted:
            changed = [index for index, line in enumerate(lines) if line.mark != " "]
            wanted = [index for index in changed if lines[index].origin.line] or changed
        span = [wanted[0], max(i for i in wanted if i <= wanted[0] + NEARBY)] if wanted else None
        self.lit = {"rows": rows, "cursor": self._cursor, "reveal": span}

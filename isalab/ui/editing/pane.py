"""The explorer's editor, holding the texts of stages in place of C files."""

import re
from typing import Any

from traitlets import Unicode

from isalab.compiler.revision import Revision
from isalab.diagnostics import NOWHERE, Diagnostic, printable
from isalab.listing import Listing
from isalab.ui.panes.editor import Editor, span
from isalab.ui.panes.syntax import GRAMMARS
from isalab.ui.selection import Selection

TOKEN = re.compile(r"[\w$.]+|\S")
HINTS = {
    "gimple": "Type here: it compiles as you go. Declare a new variable first, as in: int t_99;",
    "rtl": "Type here: it compiles as you go. What counts is in the {braces}; "
    "a new insn needs only those.",
    "assembly": "Type here: it assembles as you go.",
}


class StagePane(Editor):
    label = Unicode("The stage's text").tag(sync=True)

    def __init__(self, selection: Selection) -> None:
        super().__init__()
        self.selection = selection
        self._hint, self._revision = "", Revision([], "")
        self._problem: Diagnostic | None = None
        self._caret = self._reveals = 0
        self.files, self.grammars = {"": ""}, {"": GRAMMARS["gimple"]}
        self._draw()

    def load(self, texts: dict[str, str], listing: Listing) -> None:
        with self.hold_sync(), self.hold_trait_notifications():
            self.grammars = self.grammars | {listing.name: GRAMMARS[listing.language]}
            self.files, self.current = texts, listing.name
            self._hint, self._revision = HINTS[listing.language], Revision([], "")
            self._problem, self._caret = None, 0
            self._draw()

    def show(self, revision: Revision, problem: Diagnostic | None) -> None:
        """`problem` is placed in the text, if it has a line."""
        self._revision, self._problem = revision, problem
        self._reveals += bool(problem)
        self._draw()

    def hear(self, line: int = 0, column: int = 0, to_problem: bool = False) -> None:
        if to_problem:
            self._reveals += 1
        else:
            self._caret = line
            self.selection.origin = self._revision.origins.get(line, NOWHERE)
        self._draw()

    def _draw(self) -> None:
        revision, problem = self._revision, self._problem
        count = len(revision.changed)
        spans = [self._span("changed", line) for line in sorted(revision.changed)[:200]]
        origin = revision.origins.get(self._caret, NOWHERE)
        footer = f"Line {self._caret} is from {origin}.\n" * bool(origin.line) + self._hint
        line = problem.origin.line if problem else 0
        if problem:
            footer = f"Line {line}: " * bool(line) + printable(problem.message)
        if problem and 0 < line <= len(revision.texts):
            marked = self._span("error", line, problem.origin.column)
            spans.append(marked | {"message": printable(problem.message)})
        reveal = {"line": line, "count": self._reveals}
        with self.hold_sync():
            self.marks = {"spans": spans, "reveal": reveal}
            self.footer, self.is_alarming = footer, bool(problem)
            self.note = f"{count:,} new or changed" if count else ""

    def _span(self, kind: str, line: int, column: int = 0) -> dict[str, Any]:
        return span(kind, line, column, self._revision.texts[line - 1], TOKEN)

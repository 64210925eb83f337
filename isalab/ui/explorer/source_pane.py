"""The C pane: an editor with heat, remarks and errors in its margin."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from traitlets import Dict

from isalab.diagnostics import NOWHERE, Diagnostic, Origin, printable
from isalab.ui.controls import Quiet
from isalab.ui.explorer import heat
from isalab.ui.explorer.trial import Build, Trial
from isalab.ui.panes.editor import Editor, span, token_at
from isalab.ui.panes.listing import Heat
from isalab.ui.panes.syntax import grammar_of
from isalab.ui.selection import Selection

TOKEN = re.compile(r'\w+|"(?:\\.|[^"\\])*"|\+\+|--|->|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S')
# A browser cannot hold the bytes of a file that are not UTF-8. Characters that are reserved for
# private use stand in for them, so that they survive an edit.
STAND_INS = {0xDC00 + byte: 0x10FE00 + byte for byte in range(0x80, 0x100)}
BYTES = {stand_in: byte for byte, stand_in in STAND_INS.items()}
DRAWN = 400  # lines, until the script says which it has drawn
HINT = "Type here: it recompiles as you go. Click a line to see what became of it."

Notes = dict[tuple[str, int], list[tuple[str, str]]]


class SourcePane(Editor):
    margin: "Dict[str, Any]" = Dict().tag(sync=True)

    def __init__(self, selection: Selection, origins: Callable[[], Iterable[Origin]]) -> None:
        """`origins` gives the expressions that a click may mean."""
        super().__init__()
        self.selection, self._origins = selection, origins
        self._build: Build | None = None
        self._trial: Trial | None = None
        self._problem: Diagnostic | None = None
        self._revealed = NOWHERE
        self._reveals = 0
        self._drawn = range(1, DRAWN + 1)  # the lines that need a margin
        self._all_notes: Notes = {}
        self._quiet = Quiet()
        selection.observe(self._follow, "origin")
        self.observe(self._draw, ["files", "current"])

    def load(self, files: Mapping[str, str], current: str = "") -> None:
        with self.hold_sync(), self.hold_trait_notifications():
            self.grammars = {name: grammar_of(name) for name in files}
            self.files = {name: text.translate(STAND_INS) for name, text in files.items()}
            self.current = next(name for name in (current, self.current, *files) if name in files)

    @property
    def texts(self) -> dict[str, str]:
        """The files as the compiler is to read them."""
        return {name: text.translate(BYTES) for name, text in self.files.items()}

    def show_build(self, build: Build) -> None:
        notes = _notes(build)
        with self.hold_sync():
            self._build, self._problem, self._all_notes = build, None, notes
            self._draw()

    def show_trial(self, trial: Trial) -> None:
        self._trial = trial
        if fault := trial.result.fault:
            message = f"the program crashed: {fault.cause}: {fault.detail}".rstrip(": ")
            self.show_problem(Diagnostic(fault.origin, "error", message))
        else:
            self._draw()

    def show_problem(self, problem: Diagnostic) -> None:
        self._problem = problem
        if problem.origin.file == self.current:
            self._reveal(problem.origin)
        self._draw()

    def hear(
        self, line: int = 0, column: int = 0, to_problem: bool = False, drawn: Sequence[int] = ()
    ) -> None:
        if drawn:
            first, count = drawn
            self._drawn = range(first + 1, first + min(count, len(self._lines()) + DRAWN) + 1)
            self._draw()
            return
        if to_problem:
            self._reveal(self._problem.origin if self._problem else NOWHERE)
            self._draw()
            return
        with self._quiet:  # the user is there already, so nothing need scroll
            self.selection.origin = self._origin_near(line, column)

    def _origin_near(self, line: int, column: int) -> Origin:
        """The expression nearest the caret, or the whole line if the caret is outside the code."""
        if line not in self._unchanged_lines(self._build):
            return NOWHERE
        text = self._lines()[line - 1]
        here = {
            o for o in self._origins() if o.line == line and o.column and o.file == self.current
        }
        if not here or not text[:column].strip() or column > len(text.rstrip()):
            return Origin(self.current, line, 0)

        def distance(origin: Origin) -> int:
            last = origin.column + len(token_at(text, origin.column, TOKEN)) - 1
            return max(origin.column - column, column - last, 0)

        return min(sorted(here), key=distance)

    def _follow(self, _change: object) -> None:
        with self.hold_sync():
            if not self._quiet:
                self._reveal(self.selection.origin)
            self._draw()

    def _reveal(self, origin: Origin) -> None:
        if origin.file in self.files:
            self._revealed, self._reveals = origin, self._reveals + 1
            self.current = origin.file

    def _lines(self) -> list[str]:
        return self.files[self.current].split("\n")

    def _unchanged_lines(self, build: Build | None) -> set[int]:
        """The lines that are as they were compiled. Of the others, old results say nothing."""
        compiled = build.setup.files.get(self.current, "") if build else ""
        pairs = zip(self._lines(), compiled.translate(STAND_INS).split("\n"), strict=False)
        return {number for number, (now, then) in enumerate(pairs, 1) if now == then}

    def _draw(self, _change: object = None) -> None:
        lines, valid, costs = self._lines(), self._unchanged_lines(self._build), self._costs()
        notes = {n: said for n in valid if (said := self._all_notes.get((self.current, n)))}
        flags = {n: _flag(notes[n]) for n in self._drawn if n in notes}
        warnings = self._build.code.warnings if self._build else []
        spans, footer = [], _first_line(warnings[0]) if warnings else HINT

        file, line, _ = selected = self.selection.origin
        if file == self.current and line in valid:
            spans.append(_span("selected", selected, lines))
            cost = costs[line]["title"] if line in costs else ""
            if cost or line in notes:
                footer = f"Line {line}: " + f"{cost}\n{_joined(notes.get(line, []))}".strip()

        problem = self._problem
        if problem and spans and self._is_compiled() and not problem.origin.line:
            problem = None  # a missing `main` need not hide what is known of the selected line
        if problem:
            footer, message = _first_line(problem), printable(problem.message)
            if problem.origin.file == self.current and 0 < problem.origin.line <= len(lines):
                spans.append(_span("error", problem.origin, lines) | {"message": message})
                flags[problem.origin.line] = _flag([("error", message)])

        warm = {n: costs[n] for n in self._drawn if n in costs}
        reveal = {"line": self._revealed.line, "count": self._reveals}
        with self.hold_sync():
            self.margin = {"heat": warm, "flags": flags, "count": len(self._drawn)}
            self.marks = {"spans": spans, "reveal": reveal}
            self.footer, self.is_alarming = footer, bool(problem)

    def _costs(self) -> dict[int, Heat]:
        timed = self._unchanged_lines(self._trial)
        costs = heat.of_source(self._trial, self.current) if self._trial else {}
        return {line: cost for line, cost in costs.items() if line in timed}

    def _is_compiled(self) -> bool:
        return len(self._unchanged_lines(self._build)) == len(self._lines())


def _notes(build: Build) -> Notes:
    """For each line of each file, the kind and text of its warnings and then its remarks."""
    notes: Notes = {}
    said = [(w.origin, "warning", f"warning: {w.message}") for w in build.code.warnings]
    said += [(r.origin, "remark", f"{r.pass_name}: {r.message}") for r in build.code.remarks]
    for origin, kind, message in dict.fromkeys(said):
        notes.setdefault(origin[:2], []).append((kind, printable(message)))
    return notes


def _flag(notes: list[tuple[str, str]]) -> dict[str, str]:
    return {"kind": notes[0][0], "title": _joined(notes)}


def _joined(notes: list[tuple[str, str]]) -> str:
    return "\n".join(dict.fromkeys(message for _, message in notes[:12]))


def _first_line(diagnostic: Diagnostic) -> str:
    return str(diagnostic).partition("\n")[0]


def _span(kind: str, origin: Origin, lines: list[str]) -> dict[str, Any]:
    return span(kind, origin.line, origin.column, lines[origin.line - 1], TOKEN)

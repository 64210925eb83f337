"""Finishes a diagnostic: adds its source line, and the macro and includes that led to it."""

from dataclasses import replace
from functools import cached_property

from isalab.cfront import limits
from isalab.cfront.cpp.preprocessor import Preprocessor
from isalab.cfront.cpp.tokens import physical_lines
from isalab.cfront.errors import note
from isalab.diagnostics import Diagnostic

_LONGEST_LINE = 500  # a longer one was made by a program, and showing it would not help


class Reporter:
    def __init__(self, cpp: Preprocessor) -> None:
        self.cpp = cpp

    @cached_property
    def _lines(self) -> dict[str, list[str]]:
        return {name: physical_lines(text) for name, text in self.cpp.sources.items()}

    def warnings(self) -> list[Diagnostic]:
        """Those about the user's own files, each once, in the order of the text."""
        own = [w for w in self.cpp.warnings if w.origin.file not in self.cpp.system_headers]
        shown = sorted(dict.fromkeys(own), key=lambda warning: warning.origin)[: limits.WARNINGS]
        return [self.finish(warning) for warning in shown]

    def finish(self, diagnostic: Diagnostic) -> Diagnostic:
        notes = list(diagnostic.notes)
        if use := self.cpp.expander.uses.get(diagnostic.origin):
            macro, _ = use
            if macro.origin.file and all(each.origin != macro.origin for each in notes):
                notes.append(note(macro.origin, f"this comes from the macro '{macro.name}'"))
        file = diagnostic.origin.file
        while origin := self.cpp.included_at.get(file):
            notes.append(note(origin, f"'{file}' is included here"))
            file = origin.file
        return replace(self._with_line(diagnostic), notes=tuple(map(self._with_line, notes)))

    def _with_line(self, diagnostic: Diagnostic) -> Diagnostic:
        file, number, _ = diagnostic.origin
        line = "".join(self._lines.get(file, [])[number - 1 : number])
        return replace(diagnostic, source_line=line) if len(line) <= _LONGEST_LINE else diagnostic

"""Where things come from, and how the lab reports that something is wrong.

Bad input raises an `InputError`, which the shell and the explorer show as it stands. A broken
invariant of the lab itself raises an `InternalError`.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal, NamedTuple


class Origin(NamedTuple):
    """A place in the user's text. Lines and columns count from 1; 0 means unknown."""

    file: str
    line: int
    column: int

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part)


NOWHERE = Origin("", 0, 0)


@dataclass(frozen=True)
class Diagnostic:
    """One message about one place, printed as GCC would, with a caret under the column."""

    origin: Origin
    severity: Literal["error", "warning", "note"]
    message: str
    source_line: str = ""
    notes: tuple["Diagnostic", ...] = ()

    def __str__(self) -> str:
        place = f"{self.origin}: " if self.origin.file else ""
        lines = [f"{place}{self.severity}: {self.message}"]
        if self.source_line:
            lines.append(f"{self.origin.line:5} | {self.source_line}")
        if self.source_line and self.origin.column:
            # Tabs are kept, so that the caret lines up however wide the terminal draws them.
            before = self.source_line[: self.origin.column - 1]
            lines.append("      | " + "".join(c if c == "\t" else " " for c in before) + "^")
        return printable("\n".join([*lines, *map(str, self.notes)]))


class InputError(Exception):
    """The user's input is wrong, and the message says where and why."""

    def _render_traceback_(self) -> list[str]:
        """Have IPython show the message alone: the lab's own stack would not help."""
        return str(self).splitlines()


class CompileError(InputError):
    """A fault at a known place in C or assembly text."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


class InternalError(Exception):
    """A pass or a tool broke one of the lab's own rules."""


def did_you_mean(name: str, known: Iterable[str], cutoff: float = 0.7) -> str:
    """A suffix for a message about a misspelt name; empty if nothing is close."""
    names = list(known)
    close = [each for each in names if each.lower() == name.lower() and each != name]
    close = close or get_close_matches(name, names, n=1, cutoff=cutoff)
    return f"; did you mean '{close[0]}'?" if close else ""


def printable(text: str) -> str:
    """Replace the bytes of a source file that were not UTF-8, which no screen can show."""
    return text.encode(errors="surrogateescape").decode(errors="replace")

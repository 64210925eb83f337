"""Printed IR and assembly, line by line, each line still tied to the C that it came from."""

from dataclasses import dataclass
from html import escape
from typing import Literal, NamedTuple

from isalab.diagnostics import NOWHERE, Origin, printable


class Line(NamedTuple):
    text: str
    origin: Origin = NOWHERE


@dataclass(frozen=True)
class Listing:
    """A snapshot of the program after one stage. `str()` gives the dump."""

    name: str
    language: Literal["gimple", "rtl", "assembly"]
    lines: tuple[Line, ...]
    help: str = ""  # one sentence on what the stage does

    def __str__(self) -> str:
        return "".join(line.text + "\n" for line in self.lines)

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        # MathJax skips <pre>, so the `$` of register names stays text.
        return f"<pre>{escape(printable(str(self)))}</pre>"

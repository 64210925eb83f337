"""Printed IR and assembly, line by line, each line still tied to the C that it came from."""

from collections.abc import Iterable
from html import escape
from typing import Literal, NamedTuple, Self

from isalab.diagnostics import NOWHERE, Origin, printable

Language = Literal["gimple", "rtl", "assembly"]


class Line(NamedTuple):
    text: str
    origin: Origin = NOWHERE


class Listing(str):
    """The text of a program after one stage, which also knows where each line came from."""

    name: str
    language: Language
    lines: tuple[Line, ...]
    help: str  # one sentence on what the stage does

    def __new__(cls, name: str, language: Language, lines: Iterable[Line], help: str = "") -> Self:
        lines = tuple(lines)
        self = super().__new__(cls, "".join([line.text + "\n" for line in lines]))
        self.name, self.language, self.lines, self.help = name, language, lines, help
        return self

    def __reduce__(self) -> tuple[object, ...]:
        return Listing, (self.name, self.language, self.lines, self.help)

    def __repr__(self) -> str:
        return printable(self)

    def _repr_html_(self) -> str:
        # MathJax skips <pre>, so the `$` of register names stays text.
        return f"<pre>{escape(printable(self))}</pre>"

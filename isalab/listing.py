"""Printed IR and assembly, line by line, each line still tied to the C that it came from."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import chain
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

    @classmethod
    def joined(cls, parts: Sequence["Listing"]) -> Self:
        """One after another, under the first one's name. Their texts are ready, so it is quick."""
        self, first = super().__new__(cls, "".join(parts)), parts[0]
        self.name, self.language, self.help = first.name, first.language, first.help
        self.lines = tuple(chain.from_iterable(part.lines for part in parts))
        return self

    def __reduce__(self) -> tuple[object, ...]:
        return Listing, (self.name, self.language, self.lines, self.help)

    def __repr__(self) -> str:
        return printable(self)

    def _repr_html_(self) -> str:
        # MathJax skips <pre>, so the `$` of register names stays text.
        return f"<pre>{escape(printable(self))}</pre>"

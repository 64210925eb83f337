"""What passes tell the user: each says when it acts, and when it declines and why."""

import re
from dataclasses import dataclass, field, replace
from html import escape
from typing import Literal, NamedTuple

from isalab.diagnostics import Origin, printable
from isalab.presentation.glossary import FOCUS_STYLE, explained, meaning, term


class Step(NamedTuple):
    """One step of the reasoning behind a remark, such as one verdict of the address check."""

    depth: int
    subject: str
    verdict: str


class Remark(NamedTuple):
    pass_name: str
    function: str
    origin: Origin
    kind: Literal["applied", "missed"]
    message: str
    steps: tuple[Step, ...] = ()

    def __str__(self) -> str:
        return f"{self.origin}: {self.kind}: {self.message} [{self.pass_name}]"


class RemarkList(list[Remark]):
    """A program's remarks, which a notebook shows as a table."""

    def __str__(self) -> str:
        return printable("\n".join(map(str, self)))

    def _repr_html_(self) -> str:
        def prose(value: object) -> str:
            return re.sub("`([^`]+)`", r"<code>\1</code>", escape(printable(str(value))))

        def row(tag: str, *cells: str) -> str:
            return "<tr>" + "".join(f'<{tag} style="text-align:left">{c}</{tag}>' for c in cells)

        meanings = explained(
            "outcome", f"Applied: {meaning('applied')}\nMissed: {meaning('missed')}"
        )
        head = row("th", "where", term("pass"), meanings, term("remark"))
        rows = (row("td", *map(prose, (r.origin, r.pass_name, r.kind, r.message))) for r in self)
        # MathJax must not take the `$` of a register's name for mathematics.
        kinds = "isalab-result tex2jax_ignore mathjax_ignore"
        return f'{FOCUS_STYLE}<table class="{kinds}">{head}{"".join(rows)}</table>'


@dataclass
class Remarks:
    """Collects remarks. The pass manager keeps it told of the current pass and function."""

    pass_name: str = ""
    function: str = ""
    made: list[Remark] = field(default_factory=list)

    def under(self, switch: str) -> "Remarks":
        """For remarks about a switch that acts within the current pass."""
        return replace(self, pass_name=switch)

    def applied(self, origin: Origin, message: str) -> None:
        self.made.append(Remark(self.pass_name, self.function, origin, "applied", message))

    def missed(self, origin: Origin, message: str) -> None:
        self.made.append(Remark(self.pass_name, self.function, origin, "missed", message))

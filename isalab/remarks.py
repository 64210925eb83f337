"""What passes tell the user: each says when it acts, and when it declines and why."""

from dataclasses import dataclass, field
from html import escape
from typing import Literal, NamedTuple

from isalab.diagnostics import Origin, printable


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
        def row(tag: str, *cells: object) -> str:
            # MathJax skips <code>, so the `$` of register names stays text.
            texts = (f"<code>{escape(printable(str(cell)))}</code>" for cell in cells)
            return "<tr>" + "".join(f'<{tag} style="text-align:left">{t}</{tag}>' for t in texts)

        rows = (row("td", r.origin, r.pass_name, r.kind, r.message) for r in self)
        return f"<table>{row('th', 'where', 'pass', 'outcome', 'remark')}{''.join(rows)}</table>"


@dataclass
class Remarks:
    """Collects remarks. The pass manager keeps it told of the current pass and function."""

    pass_name: str = ""
    function: str = ""
    made: list[Remark] = field(default_factory=list)

    def applied(self, origin: Origin, message: str) -> None:
        self.made.append(Remark(self.pass_name, self.function, origin, "applied", message))

    def missed(self, origin: Origin, message: str) -> None:
        self.made.append(Remark(self.pass_name, self.function, origin, "missed", message))

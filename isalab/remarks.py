"""What passes tell the user: each says when it acts, and when it declines and why."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from isalab.diagnostics import Origin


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

"""What a pass is. Each IR's `pipeline` puts the passes in order, and `manager` runs them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from isalab.diagnostics import InternalError, Origin
from isalab.options import LEVELS, Option, Options, declare, from_level
from isalab.remarks import Remarks

Subject = TypeVar("Subject")
NO_LEVEL = LEVELS.stop  # for a pass that is off until it is asked for


class BrokenRule(InternalError):
    """What a verifier raises: the rule, the code around the fault, and where that came from."""

    def __init__(self, rule: str, excerpt: str, origin: Origin) -> None:
        super().__init__(rule, excerpt, origin)
        self.rule, self.excerpt, self.origin = rule, excerpt, origin

    def __str__(self) -> str:
        return f"{self.rule}\n{self.excerpt}".rstrip()


class Machine(Protocol):
    """A machine's parameters, by key."""

    def __getitem__(self, key: str) -> Any: ...


@dataclass(frozen=True)
class Context:
    """What a pass is given besides the code."""

    options: Options
    remarks: Remarks
    load_machine: Callable[[str], Machine] | None = None  # for a pass that weighs its gain


@dataclass(frozen=True)
class Pass(Generic[Subject]):
    """A function that changes its subject in place: a GIMPLE or RTL function, or a whole unit."""

    name: str
    help: str
    run: Callable[[Subject, Context], None]
    optional: bool
    whole_unit: bool

    def is_enabled(self, options: Options) -> bool:
        return not self.optional or bool(options.get(self.name))


def register(
    name: str, *, level: int | None, whole_unit: bool = False, targets: tuple[str, ...] = ()
) -> Callable[[Callable[[Subject, Context], None]], Pass[Subject]]:
    """Make a function a pass, with a switch that is on from `-O<level>`, or None for no switch.

    The first line of the docstring becomes the help that users see.
    """

    def make_pass(run: Callable[[Subject, Context], None]) -> Pass[Subject]:
        summary = (run.__doc__ or "").strip().partition("\n")[0]
        if level is not None:
            declare(Option(name, summary, from_level(level), targets))
        return Pass(name, summary, run, level is not None, whole_unit)

    return make_pass

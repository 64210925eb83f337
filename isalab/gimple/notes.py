"""Remarks, rationed: a pass makes each kind of remark once for a line of C."""

from isalab.diagnostics import Origin
from isalab.gimple.ir import Stmt, Value
from isalab.gimple.printer import show
from isalab.passes import Context

Detail = Stmt | Value | str | int
STEPPER = "ivtmp"  # GCC's name for a new induction variable, whose fate needs no remark


class Notes:
    """Each `{}` in a message is filled by a detail; GIMPLE is printed only if it is needed."""

    def __init__(self, context: Context) -> None:
        self._remarks = context.remarks
        self._made: set[tuple[str, int, str]] = set()

    def applied(self, origin: Origin, message: str, *details: Detail) -> None:
        if self._is_news(origin, message, details):
            self._remarks.applied(origin, _filled(message, details))

    def missed(self, origin: Origin, message: str, *details: Detail) -> None:
        if self._is_news(origin, message, details):
            self._remarks.missed(origin, _filled(message, details))

    def _is_news(self, origin: Origin, message: str, details: tuple[Detail, ...]) -> bool:
        subject = details[0] if details else None
        if isinstance(subject, Stmt) and subject.result and subject.result.name == STEPPER:
            return False
        key = origin.file, origin.line, message
        is_new = key not in self._made
        self._made.add(key)
        return is_new


def _filled(message: str, details: tuple[Detail, ...]) -> str:
    return message.format(*[d if isinstance(d, str | int) else f"`{show(d)}`" for d in details])

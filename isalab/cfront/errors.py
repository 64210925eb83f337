"""How the front end complains. Source lines are attached at the very end, in `report`."""

from typing import NoReturn

from isalab.diagnostics import CompileError, Diagnostic, Origin


class UnknownNameError(CompileError):
    """A name that nothing declares. A standard header may, and the report will say which."""

    def __init__(self, origin: Origin, message: str, name: str, suggestion: str) -> None:
        super().__init__(Diagnostic(origin, "error", message))
        self.name = name
        self.suggestion = suggestion  # for when no header has the name


def fail(origin: Origin, message: str, *notes: Diagnostic) -> NoReturn:
    raise CompileError(Diagnostic(origin, "error", message, notes=notes))


def refuse(origin: Origin, feature: str) -> NoReturn:
    """Stop at valid C that the lab does not compile."""
    fail(origin, f"{feature} is not supported")


def note(origin: Origin, message: str) -> Diagnostic:
    return Diagnostic(origin, "note", message)


class Warnings(list[Diagnostic]):
    def add(self, origin: Origin, message: str, *notes: Diagnostic) -> None:
        self.append(Diagnostic(origin, "warning", message, notes=notes))

"""How a program went wrong, told in terms of its C."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from isalab.binary.executable import Executable
from isalab.diagnostics import NOWHERE, Origin
from isalab.paths import PACKAGE

SIGILL, SIGTRAP, SIGABRT, SIGFPE, SIGBUS, SIGSEGV = 4, 5, 6, 8, 10, 11  # as on the targets
MAX_FRAMES_SHOWN = 20

# For each of TRAP_CAUSES: what the user is told, and the signal.
TRAPS = {
    "break": ("trap", SIGTRAP),
    "divide by zero": ("division by zero", SIGFPE),
    "overflow": ("integer overflow", SIGFPE),
    "illegal instruction": ("illegal instruction", SIGILL),
    "rounding mode": ("unsupported rounding mode", SIGILL),
}


class Frame(NamedTuple):
    function: str
    address: int
    origin: Origin
    repeats: int = 1  # how many times in a row, in a recursion

    def __str__(self) -> str:
        place = str(self.origin._replace(column=0)) or hex(self.address)
        times = f" ({self.repeats:,} times)" if self.repeats > 1 else ""
        return f"{self.function or '??'} at {place}{times}"


@dataclass(frozen=True)
class Fault:
    cause: str  # "bad address", "misaligned address", "stack overflow", "abort", ...
    signal: int
    detail: str
    address: int | None  # of the data or the code that could not be reached
    executable: Executable
    callers: list[int]  # the address of the instruction, and then those of the calls under way

    @cached_property
    def stack(self) -> list[Frame]:
        """The innermost first."""
        frames = []
        for address, same in groupby(self.callers):
            function = self.executable.function_at(address)
            name, origin = function.name if function else "", self.executable.origin_at(address)
            frames.append(Frame(name, address, origin, sum(1 for _ in same)))
        return frames

    @cached_property
    def origin(self) -> Origin:
        """The innermost place that has a line in the user's own source."""
        return next((frame.origin for frame in self.stack if is_users(frame.origin)), NOWHERE)

    def __str__(self) -> str:
        place = f"{self.origin}: " if self.origin.file else ""
        lines = [f"{place}error: {self.cause}{': ' if self.detail else ''}{self.detail}"]
        frames = [f"  {'called from' if n else 'in'} {frame}" for n, frame in enumerate(self.stack)]
        if len(frames) > MAX_FRAMES_SHOWN:
            hidden = sum(frame.repeats for frame in self.stack[MAX_FRAMES_SHOWN - 5 : -4])
            frames[MAX_FRAMES_SHOWN - 5 : -4] = [f"  ... {hidden:,} more calls ..."]
        return "\n".join(lines + frames)


def is_users(origin: Origin) -> bool:
    return bool(origin.file) and not origin.file.startswith((str(PACKAGE), "<runtime"))

"""How a program went wrong, told in terms of its C."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from isalab.diagnostics import NOWHERE, Diagnostic, Origin, printable
from isalab.sim.launch import Launch

LIBRARY = re.compile(r"isalab/(.*/)?runtime/")  # how line tables name the library's files
# As a shell on most Linux hosts knows them, and as QEMU exits there. The targets' SIGBUS is 10.
SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV = 4, 5, 6, 7, 8, 11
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
    launch: Launch = field(repr=False)
    callers: list[int] = field(repr=False)  # the instruction's address, then those of open calls

    @cached_property
    def stack(self) -> list[Frame]:
        """The innermost first, down to `main` if that is there."""
        executable, frames = self.launch.executable, []
        for address, same in groupby(self.callers):
            repeats = sum(1 for _ in same)
            frames += [
                Frame(name, address, at, repeats) for name, at in executable.calls_at(address)
            ]
        mains = [index for index, frame in enumerate(frames) if frame.function == "main"]
        return frames[: mains[-1] + 1] if mains else frames

    @cached_property
    def origin(self) -> Origin:
        """The innermost place in the user's own source, rather than in the lab's library."""
        origins = (frame.origin for frame in self.stack if frame.origin.file)
        return next((origin for origin in origins if not LIBRARY.match(origin.file)), NOWHERE)

    def __str__(self) -> str:
        message = f"{self.cause}: {self.detail}" if self.detail else self.cause
        heading = Diagnostic(self.origin, "error", message, self.launch.text_of(*self.origin[:2]))
        frames = [f"  {'called from' if n else 'in'} {frame}" for n, frame in enumerate(self.stack)]
        if len(frames) > MAX_FRAMES_SHOWN:
            hidden = sum(frame.repeats for frame in self.stack[MAX_FRAMES_SHOWN - 5 : -4])
            frames[MAX_FRAMES_SHOWN - 5 : -4] = [f"  ... {hidden:,} more calls ..."]
        return printable("\n".join([str(heading), *frames]))

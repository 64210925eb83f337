"""What it takes to start a run or to repeat one, and how either is watched."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from isalab.binary.executable import Executable
from isalab.diagnostics import InputError
from isalab.isa.linux import LinuxAbi
from isalab.isa.table import InstructionSet
from isalab.sim.files import Journal

Progress = Callable[[int], object]  # is given the number of instructions so far
PROGRESS_SECONDS = 0.1


def argument_words(args: Iterable[object]) -> list[bytes]:
    """A program's arguments, from text, bytes, numbers or paths."""
    if isinstance(args, str | bytes) or not isinstance(args, Iterable):
        raise InputError(f"error: args is a list with one item for each argument, not {args!r}")
    return [os.fsencode(arg if isinstance(arg, bytes) else str(arg)) for arg in args]


@dataclass(frozen=True)
class Launch:
    executable: Executable
    isa: InstructionSet
    linux: LinuxAbi
    arguments: Sequence[bytes]
    sources: Mapping[str, str] = field(default_factory=dict)  # C text, by file name
    journal: Journal = field(default_factory=Journal)

    def text_of(self, file: str, line: int) -> str:
        return "".join(self.sources.get(file, "").split("\n")[line - 1 : line])

    def word_at(self, address: int) -> int | None:
        """None if no instruction can be fetched from there."""
        for segment in self.executable.segments:
            offset = address - segment.address
            if segment.is_executable and 0 <= offset <= len(segment.data) - 4 and address % 4 == 0:
                return int.from_bytes(segment.data[offset : offset + 4], "little")
        return None


class Stopped(Exception):
    """The user stopped a replay or a sweep before it had its answer."""


class Watch:
    """Reports progress now and then, and says when the user has had enough."""

    def __init__(self, progress: Progress | None, stop: threading.Event | None) -> None:
        self._progress, self._stop = progress, stop
        self._reported = time.monotonic()

    def should_stop(self, instructions: int) -> bool:
        if self._progress and time.monotonic() - self._reported >= PROGRESS_SECONDS:
            self._progress(instructions)
            self._reported = time.monotonic()
        return self._stop is not None and self._stop.is_set()

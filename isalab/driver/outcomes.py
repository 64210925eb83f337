"""What a run did, and how two runs that should agree differ."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, BinaryIO

if TYPE_CHECKING:
    from isalab.sim import Result


@dataclass(frozen=True)
class Outcome:
    """What a run did. One that faults or is stopped has no exit code, and `problem` says why."""

    stdout: bytes
    stderr: bytes
    exit_code: int | None
    problem: str = field(default="", compare=False)
    steps: int = field(default=0, compare=False)
    unkept: tuple[bytes, bytes] = (b"", b"")  # as in `sim.Result`


def outcome_of(result: "Result") -> Outcome:
    endless = f"it is still running after {result.instructions:,} instructions"
    problem = endless if result.stopped else str(result.fault or "")
    return Outcome(result.stdout, result.stderr, result.exit_code, problem, unkept=result.unkept)


def differences(old: Outcome, new: Outcome) -> Iterator[str]:
    if new.problem:
        yield f"it no longer finishes: {new.problem}"
        return
    for index, stream in enumerate(["stdout", "stderr"]):
        pairs = zip_longest(*(getattr(each, stream).splitlines(True) for each in (old, new)))
        for number, (was, now) in enumerate(pairs, 1):
            if was != now:
                yield f"line {number} of {stream} was {_quoted(was)}, and is {_quoted(now)}"
                break
        else:
            if old.unkept[index] != new.unkept[index]:
                yield f"{stream} differs after its first {len(getattr(old, stream)):,} bytes"
    if old.exit_code != new.exit_code:
        yield f"the exit status was {old.exit_code}, and is {new.exit_code}"


def _quoted(line: bytes | None) -> str:
    return "absent" if line is None else repr(line[:200].decode(errors="replace"))


def reopener(stdin: bytes | str | BinaryIO) -> Callable[[], BinaryIO]:
    """Gives every run the same input. A stream is read only if the program asks for it."""

    @cache
    def whole() -> bytes:
        data = stdin if isinstance(stdin, bytes | str) else stdin.read()
        return data.encode() if isinstance(data, str) else data

    class Input(io.RawIOBase):
        position = 0

        def readable(self) -> bool:
            return True

        def readinto(self, buffer: Any) -> int:
            data = whole()[self.position : self.position + len(buffer)]
            buffer[: len(data)] = data
            self.position += len(data)
            return len(data)

    return lambda: io.BufferedReader(Input())

"""One row of the table: what is to be measured, and what came of it."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from typing import Any, NamedTuple

import psutil

ISALAB = sys.executable, "-m", "isalab"
# Seconds. A control answers at once; a command on a program of the usual size, without a wait.
AT_ONCE, NO_WAIT = 0.2, 1.5


class Case(NamedTuple):
    interface: str
    name: str
    how: Any  # its group knows what to do with this
    target: float
    input: Any = None
    judged: str = "warm"  # or "cold": the figure that is held to the target
    unit: str = "s"
    is_floor: bool = False  # the target is the least that will do, and not the most
    is_long: bool = False  # measured only on request

    @property
    def label(self):
        return self.input.label if self.input else ""

    def __str__(self):
        return f"{self.interface:8}{self.name}  {self.label}".rstrip()


@dataclass
class Row:
    case: Case
    cold: float | None = None
    warm: float | None = None
    megabytes: int | None = None
    note: str = ""

    @classmethod
    def failure(cls, case, error):
        lines = str(error).strip().splitlines() or [type(error).__name__]
        return cls(case, note=f"FAILED: {lines[-1][:150]}")

    @property
    def has_failed(self):
        return self.cold is None and self.warm is None

    @property
    def judged(self):
        return "cold" if self.warm is None else self.case.judged

    @property
    def gap(self):
        if self.has_failed:
            return float("inf")
        figure, target = getattr(self, self.judged), self.case.target
        return target / figure if self.case.is_floor else figure / target


class Clock:
    """Seconds since it was made; or the CPU's, of this process and all that it started."""

    is_cpu = False

    def __init__(self):
        self.started = self.now()

    def now(self):
        if not self.is_cpu:
            return time.perf_counter()
        running = sum(sum(each.cpu_times()[:4]) for each in psutil.Process().children(True))
        return time.process_time() + os.times().children_user + os.times().children_system + running

    def seconds(self):
        return self.now() - self.started


class Failed(Exception):
    """The feature did not work, so its time would mean nothing."""


class Finished(NamedTuple):
    seconds: float
    megabytes: int  # of the largest process
    output: str  # its end


def finish(command, folder=None, **environment):
    """Run a command to its end."""
    with tempfile.TemporaryFile() as output:
        clock = Clock()
        streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        child = subprocess.Popen(command, cwd=folder, env=os.environ | environment, **streams)
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = clock.seconds()
        output.seek(max(output.seek(0, os.SEEK_END) - 10_000, 0))
        text = output.read().decode(errors="replace")
    if child.returncode:
        raise Failed(text or f"exit status {os.waitstatus_to_exitcode(child.returncode)}")
    return Finished(seconds, usage.ru_maxrss >> 10, text)

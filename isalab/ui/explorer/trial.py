"""What the user has asked for, and what came of it. Threads share both, so they are frozen."""

import io
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from isalab import driver
from isalab.compilation import Compilation
from isalab.options import Options, Setting
from isalab.profiles import ExecutionProfile
from isalab.program import Program
from isalab.sim import Cost, Result
from isalab.ui.work import Job

MAX_INSTRUCTIONS = 1_000_000_000  # so that a forgotten endless loop does not drain the battery


class Input(io.BytesIO):
    """A run's standard input, which knows whether the program read it."""

    was_read = False

    def read1(self, size: int | None = -1, /) -> bytes:
        self.was_read = True
        return super().read1(size)


@dataclass(eq=False)
class Guide:
    """The profile that a setup is to use. If there is none yet, the next job records it."""

    profile: ExecutionProfile | None = None
    paths: tuple[str, ...] = ()  # the files that it came from, if any


@dataclass(frozen=True)
class Setup:
    files: Mapping[str, str]
    target: str
    opt: int
    arch: str | None = None  # None for the target's default, here and for the machine
    machine: str | None = None
    switches: Mapping[str, Setting] = field(default_factory=dict)  # those the user has set
    extras: Mapping[str, Any] = field(default_factory=dict)  # for `compile`, such as macros
    args: tuple[str, ...] = ()
    stdin: bytes = b""
    guide: Guide | None = None

    @property
    def options(self) -> Options:
        return Options(self.target, self.opt, self.switches)

    def compile(self, snapshots: bool = True) -> Compilation:
        keywords = {**self.extras, **self.switches, "arch": self.arch}
        keywords["profile"] = self.guide.profile if self.guide else None
        settings = driver.configure(self.target, self.opt, **keywords)
        return Compilation(self.files, settings, snapshots)

    def run(self, program: Program, job: Job, stdin: Input | None = None) -> Result:
        return program.run(
            machine=self.machine,
            args=self.args,
            stdin=stdin or self.stdin,
            max_instructions=MAX_INSTRUCTIONS,
            progress=lambda count: job.report(
                f"Simulating: {count / 1e6:,.0f} million instructions"
            ),
            stop=job.stop,
        )

    def as_cell(self) -> str:
        """A notebook cell that opens the explorer as it is now."""
        [(name, text), *others] = self.files.items()
        is_plain_c = name.endswith(".c") and Path(name).name == name
        if is_plain_c and not (others or self.extras or self.args or self.stdin or self.guide):
            return f"%%isalab {shlex.join(self._flags())}\n{text}"
        keywords = {"target": self.target, "opt": self.opt}
        named = {"arch": self.arch, "machine": self.machine, "args": self.args, "stdin": self.stdin}
        keywords |= {key: value for key, value in named.items() if value}
        keywords |= {"profile": list(self.guide.paths) or True} if self.guide else {}
        keywords |= {key.replace("-", "_"): value for key, value in self.switches.items()}
        files = "".join(f"    {name!r}: {_literal(text)},\n" for name, text in self.files.items())
        words = "".join(f", {key}={value!r}" for key, value in {**keywords, **self.extras}.items())
        return f"isalab.explore({{\n{files}}}{words})"

    def _flags(self) -> list[str]:
        flags = ["--target", self.target, f"-O{self.opt}"]
        flags += ["--arch", self.arch] if self.arch else []
        flags += ["--machine", self.machine] if self.machine else []
        return flags + [flag(name, value) for name, value in self.switches.items()]


def flag(name: str, value: Setting) -> str:
    if isinstance(value, bool):
        return f"-f{name}" if value else f"-fno-{name}"
    return f"-f{name}={value}"


def _literal(text: str) -> str:
    """Python for some text, on its own lines where that is possible."""
    is_plain = text.endswith("\n") and "'''" not in text and "".join(text.split()).isprintable()
    return f"r'''{text}'''" if is_plain else repr(text)


@dataclass(frozen=True)
class Build:
    """Compiled, but not yet linked: a function can be explored without a `main`."""

    setup: Setup
    code: Compilation


@dataclass(frozen=True)
class Trial(Build):
    program: Program
    result: Result
    lacked_input: bool  # it read its standard input, and that was empty
    earlier: "Trial | None" = None  # the last complete run before it

    @cached_property
    def by_line(self) -> dict[tuple[str, int], Cost]:
        return self.result.by_line()

    @property
    def is_complete(self) -> bool:
        """Only a run that reached its end can be compared with another."""
        return not self.result.stopped and not self.result.fault


def describe_earlier(earlier: Setup, now: Setup) -> str:
    """How an earlier setup differed, as in "scaled-address off"."""
    if earlier.target != now.target:
        differences = [earlier.target]
    else:
        differences = [f"-O{earlier.opt}"] * (earlier.opt != now.opt)
        for name in "arch", "machine":
            if (value := getattr(earlier, name)) != getattr(now, name):
                differences.append(value or f"the default {name}")
        options, present = earlier.options, now.options
        for name in {**earlier.switches, **now.switches}:
            if options.get(name) != present.get(name):
                value = options[name]
                word = ("off", "on")[value] if isinstance(value, bool) else value
                differences.append(f"{name} {word}")
    if earlier.guide is not now.guide:
        differences.append("with a profile" if earlier.guide else "no profile")
    differences += ["before the edit"] * (earlier.files != now.files)
    differences += ["other input"] * ((earlier.args, earlier.stdin) != (now.args, now.stdin))
    return ", ".join(differences)

"""What the user has asked for, and what came of it. Threads share both, so they are frozen."""

import io
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from isalab import driver, targets
from isalab.compiler import Settings
from isalab.compiler.compilation import Compilation
from isalab.compiler.own_passes import OwnPass
from isalab.diagnostics import InputError
from isalab.driver.program import Program, machine_for
from isalab.options import Options, Setting
from isalab.profiles import ExecutionProfile
from isalab.sim import Cost, Machine, Result
from isalab.targets.target import Target
from isalab.ui.runs import bounded
from isalab.ui.work import Job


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
    recorded_from: "Setup | None" = None


@dataclass(frozen=True)
class Setup:
    """All that decides the code and the figures."""

    files: Mapping[str, str]
    target: Target = field(default_factory=lambda: targets.load(targets.DEFAULT))
    opt: int = 2
    arch: str | None = None  # None for the target's default, here and for the machine
    machine: str | Machine | None = None  # a name, if it is built in
    overrides: Mapping[str, str] = field(default_factory=dict)  # of the machine's parameters
    switches: Mapping[str, Setting] = field(default_factory=dict)  # those the user has set
    includes: tuple[str, ...] = ()
    defines: Mapping[str, str | None] = field(default_factory=dict)
    args: tuple[str, ...] = ()
    stdin: bytes = b""
    guide: Guide | None = None
    passes: tuple[OwnPass, ...] = ()
    confined: bool = False

    @property
    def options(self) -> Options:
        return Options(self.target.name, self.opt, self.switches, [p.switch for p in self.passes])

    @property
    def machine_name(self) -> str:
        if isinstance(self.machine, Machine):
            return self.machine.name
        return self.machine or self.target.default_machine

    @cached_property
    def model(self) -> Machine:
        """The machine, with the overrides."""
        return machine_for(self.target, self.machine, self.overrides)

    def with_target(self, target: Target) -> "Setup":
        """An architecture and a machine suit a target and its extensions, but no other."""
        if target.name == self.target.name:
            return replace(self, target=target)
        return replace(self, target=target, arch=None, machine=None, overrides={})

    def with_switches(self, chosen: Mapping[str, Setting]) -> "Setup":
        """With more switches, which may be spelt as keywords and have their values as text."""
        switches = {**self.switches, **{k.replace("_", "-"): v for k, v in chosen.items()}}
        declared = replace(self, switches=switches).options.declared
        return replace(self, switches={n: declared[n].checked(v) for n, v in switches.items()})

    def settings(self) -> Settings:
        profile = self.guide.profile if self.guide else None
        return driver.configure(
            self.target,
            self.opt,
            arch=self.arch,
            includes=self.includes,
            defines=self.defines,
            profile=profile or (),
            passes=self.passes,
            **self.switches,
        )

    def check(self) -> None:
        """Raise if something is wrong other than the C, which can be mended in the editor."""
        if not self.files:
            raise InputError("error: there is no C or assembly file to compile")
        if self.confined and self.includes:
            raise InputError("error: here a program can search no folders for headers")
        self.settings()
        _ = self.model

    def compile(self, snapshots: bool = True) -> Compilation:
        return Compilation(self.files, self.settings(), snapshots)

    def run(self, program: Program, job: Job, stdin: Input | None = None) -> Result:
        return program.run(self.model, self.args, stdin or self.stdin, **bounded(job))


@dataclass(frozen=True)
class Build:
    """Compiled, but not yet linked: a function can be explored without a `main`."""

    setup: Setup
    code: Compilation

    @property
    def included(self) -> dict[str, str]:
        """The user's files that `#include` read from disk."""
        read = {os.path.normpath(name): text for name, text in self.code.sources.items()}
        given = {os.path.normpath(name) for name in self.setup.files}
        return {name: text for name, text in read.items() if name not in given}


@dataclass(frozen=True)
class Trial(Build):
    program: driver.EditableProgram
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
        differences = [earlier.target.label]
    else:
        differences = [f"-O{earlier.opt}"] * (earlier.opt != now.opt)
        differences += [earlier.arch or "the default arch"] * (earlier.arch != now.arch)
        differences += [earlier.machine_name] * (earlier.machine_name != now.machine_name)
        for key in {**earlier.overrides, **now.overrides}:
            if earlier.overrides.get(key) != now.overrides.get(key):
                differences.append(f"{key}={earlier.model[key]}")
        options, present = earlier.options, now.options
        for name in {**earlier.switches, **now.switches}:
            if options.get(name) != present.get(name):
                value = options[name]
                word = ("off", "on")[value] if isinstance(value, bool) else value
                differences.append(f"{name} {word}")
    if earlier.guide is not now.guide:
        differences.append("with a profile" if earlier.guide else "no profile")
    differences += ["before the edit"] * (earlier.files != now.files)
    differences += ["other macros"] * (earlier.defines != now.defines)
    differences += ["other input"] * ((earlier.args, earlier.stdin) != (now.args, now.stdin))
    return ", ".join(differences)

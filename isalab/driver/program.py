"""A compiled program: its stages, its executable, and runs of it."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from isalab import sim
from isalab.binary import Executable, write_elf
from isalab.compiler import AnyFunction
from isalab.compiler.compilation import Compilation
from isalab.diagnostics import Diagnostic, InputError
from isalab.listing import Listing
from isalab.options import Options
from isalab.remarks import RemarkList
from isalab.sim import Machine, Result
from isalab.sim.launch import argument_words
from isalab.targets.target import Target


def machine_for(
    target: Target, machine: str | Path | Machine | None, overrides: Mapping[str, object]
) -> Machine:
    """A machine that runs a target's code; by default the target's own."""
    if not isinstance(machine, Machine):
        machine = sim.load_machine(machine or target.default_machine)
    if target.name not in machine.targets:
        raise InputError(
            f"error: the machine {machine.name} runs {' and '.join(machine.targets)} code, "
            f"and this program is for {target.name}"
        )
    return machine.changed(overrides) if overrides else machine


@dataclass(eq=False, repr=False)
class Runnable:
    """An executable for one of the lab's targets, whoever compiled it."""

    target: Target
    executable: Executable
    sources: Mapping[str, str]

    def run(
        self,
        machine: str | Path | Machine | None = None,
        args: Sequence[object] = (),
        stdin: bytes | str | BinaryIO = b"",
        *,
        set: Mapping[str, object] | None = None,
        timing: bool = True,
        max_instructions: int | None = None,
        files: Iterable[str | Path] = (),
        writable: Iterable[str | Path] = (),
        stdout: BinaryIO | None = None,
        stderr: BinaryIO | None = None,
        progress: Callable[[int], None] | None = None,
        stop: threading.Event | None = None,
    ) -> Result:
        """Simulate the program on a machine, by default the target's own.

        `set` overrides parameters of the machine, as in `{"l1d.size": "8K"}`. The program can read
        the files and folders in `files`, change those in `writable`, and see no others.
        """
        chosen = machine_for(self.target, machine, set or {})
        return sim.run(
            self.executable,
            self.target.isa,
            self.target.linux,
            chosen if timing else None,
            args=argument_words(args),
            stdin=stdin.encode() if isinstance(stdin, str) else stdin,
            stdout=stdout,
            stderr=stderr,
            files=files,
            writable=writable,
            max_instructions=max_instructions,
            progress=progress,
            stop=stop,
            sources=self.sources,
        )


@dataclass(eq=False, repr=False)
class Program(Runnable):
    """What `isalab.compile` gives."""

    compilation: Compilation
    compile_seconds: float

    def __repr__(self) -> str:
        return (
            f"<Program {', '.join(self.files)} for {self.target.label} at -O{self.options.level}>"
        )

    @property
    def files(self) -> list[str]:
        return list(self.compilation.settings.texts)

    @property
    def architecture(self) -> str:
        return self.compilation.settings.architecture

    @property
    def options(self) -> Options:
        return self.compilation.settings.options

    @property
    def warnings(self) -> list[Diagnostic]:
        return self.compilation.warnings

    @property
    def remarks(self) -> RemarkList:
        return self.compilation.remarks

    @property
    def assembly(self) -> Listing:
        return self.compilation.assembly

    @property
    def stages(self) -> dict[str, Listing]:
        """The program after each pass, in order. They are printed only when first asked for."""
        return self.compilation.stages

    def functions(self, stage: str) -> dict[str, AnyFunction]:
        """The IR of each function after a stage: new objects, which the caller may change."""
        return self.compilation.functions(stage)

    @cached_property
    def elf(self) -> bytes:
        return write_elf(self.executable, self.target.dialect)

"""Running a program: the executor and the timing loop take turns, a slice at a time."""

import io
import os
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from isalab.binary.executable import Executable
from isalab.diagnostics import InputError
from isalab.isa.linux import LinuxAbi
from isalab.isa.table import InstructionSet
from isalab.sim.files import Capture, Files, Recording
from isalab.sim.launch import Launch, Progress, Watch
from isalab.sim.machine import Machine
from isalab.sim.profile import Profile, Timeline
from isalab.sim.result import Result


def run(
    executable: Executable,
    isa: InstructionSet,
    linux: LinuxAbi,
    machine: Machine | None,
    *,
    args: Sequence[str | bytes] = (),
    name: str = "program",
    stdin: bytes | BinaryIO = b"",
    stdout: BinaryIO | None = None,
    stderr: BinaryIO | None = None,
    files: Iterable[str | Path] = (),
    writable: Iterable[str | Path] = (),
    max_instructions: int | None = None,
    progress: Progress | None = None,
    stop: threading.Event | None = None,
    sources: Mapping[str, str] | None = None,
) -> Result:
    """Run a program, and time it on `machine` unless that is None.

    Output goes to `stdout` and `stderr` as it is written, or else into the result. The program can
    read the files and folders in `files`, change those in `writable`, and see no others. `sources`
    is the C text by file name, for views of the result.
    """
    from isalab.sim.core import Core
    from isalab.sim.loading import load_engine
    from isalab.sim.process import NO_LIMIT, Process

    if machine and isa.name not in machine.targets:
        runs = " and ".join(machine.targets)
        raise InputError(f"error: the machine {machine.name} runs {runs} code, not {isa.name}")
    if max_instructions is not None and max_instructions < 0:
        raise InputError(f"error: max_instructions must not be negative, as {max_instructions} is")
    load_engine(machine)
    started = time.perf_counter()
    launch = Launch(
        executable, isa, linux, [os.fsencode(word) for word in (name, *args)], sources or {}
    )
    output, errors = Capture(), Capture()
    reader = io.BytesIO(stdin) if isinstance(stdin, bytes) else stdin
    watch = Watch(progress, stop)
    with closing(Files((reader, stdout or output, stderr or errors), files, writable)) as outside:
        process = Process(launch, Recording(outside, launch.journal))
        core = Core(machine) if machine else None
        for trace in process.slices(NO_LIMIT if max_instructions is None else max_instructions):
            if core:
                core.time(process.code, trace, process.instructions)
            if watch.should_stop(process.instructions):
                break
    charges = core.rows["charges"] if core and process.instructions else None
    return Result(
        launch,
        machine,
        stdout=output.getvalue(),
        stderr=errors.getvalue(),
        unkept=(output.unkept, errors.unkept),
        exit_code=process.exit_code,
        fault=process.fault,
        profile=Profile.gather(process.code.addresses(), process.counts(), charges),
        timeline=Timeline(*core.samples.T) if core else None,
        sim_seconds=time.perf_counter() - started,
    )


def warm() -> None:
    """Compile everything now, so that no run and no view has to wait for that."""
    from isalab.sim.loading import load_all

    load_all()

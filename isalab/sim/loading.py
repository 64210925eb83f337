"""Compiling the engine's loops, or loading them from the cache, ahead of their use."""

import numpy as np

from isalab import cache
from isalab.binary.executable import Executable, Segment
from isalab.cache.sequences import Fold
from isalab.isa.linux import LinuxAbi
from isalab.isa.table import InstructionSet
from isalab.sim.core import Core
from isalab.sim.execute import execute
from isalab.sim.files import Replaying
from isalab.sim.launch import Launch
from isalab.sim.machine import Machine, load_machine, machine_names
from isalab.sim.process import Process
from isalab.sim.replay import Slice
from isalab.sim.state import EVENT
from isalab.sim.stepwise import Goal, run_towards
from isalab.sim.timing import time_trace


def idle_process() -> Process:
    """A program of one illegal instruction, in an instruction set that has no others."""
    isa = InstructionSet("", [], register_names=["r"])
    linux = LinuxAbi({}, 0, (), 0, 0, 0, (), 4096, {}, {})
    executable = Executable(0, 4096, [Segment(4096, bytes(4), 4, False, True)], [], [], list)
    launch = Launch(executable, isa, linux, [])
    return Process(launch, Replaying(launch.journal))


def load_engine(machine: Machine | None) -> None:
    """This is done before a run's clock starts, so that `sim_seconds` leaves it out."""
    if not execute.signatures:  # type: ignore[attr-defined]
        next(idle_process().slices())
    if machine and not time_trace.signatures:  # type: ignore[attr-defined]
        Core(machine).time(idle_process().code, np.zeros(0, np.int64), 0)


def load_stepwise(process: Process) -> None:
    process.cpu["fuel"] = 0
    nowhere, touched = Goal(len(process.code.entries)), np.zeros(1, np.uint8)
    run_towards(process.arrays(), nowhere.depths, nowhere.counts, True, touched)


def load_all() -> None:
    machine = load_machine(machine_names()[0])
    load_engine(machine)
    process = idle_process()
    part = Slice(process, next(process.slices()), 0)
    part.executed()
    load_stepwise(process)
    Core(machine).time(process.code, part.trace, 0, np.zeros(1, EVENT))
    cache.simulate([0], size=4, block=4, ways=1)
    cache.sweep([0], sizes=[4], blocks=[4], ways=[1])
    Fold(cache.Config(4, 4, 1), words=1).fetch(np.zeros((0, 2), np.int32))

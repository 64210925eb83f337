"""The simulator: one engine that runs any target's programs and times them on any machine.

    decode, lower, translate    instruction words to blocks of micro-ops, by the rows' meanings
    execute, arithmetic         the compiled loop that runs them, and leaves a trace
    process, memory, system     the Linux process around that loop, with files and fault
    timing                      the compiled loop that follows the trace through a pipeline,
                                with frontend, queues, hierarchy and charging
    machine, core, state        a machine, from its TOML file to that loop's records
    runner, result, profile     a run, and what it found; changes sets two side by side
    replay, window, fetches     a closer look, by running it again
    stepwise                    running up to a chosen instruction, for the stepper

Numba is imported only when a run starts.
"""

from isalab.sim.causes import CAUSE_HELP, CAUSES, ISSUE_QUEUES, WAITS
from isalab.sim.changes import Difference, difference
from isalab.sim.fault import Fault
from isalab.sim.launch import Stopped
from isalab.sim.machine import Machine, load_machine, machine_names
from isalab.sim.profile import Cost, Profile
from isalab.sim.result import Result
from isalab.sim.runner import run, warm
from isalab.sim.window import LEVELS, References, Window

__all__ = [
    "CAUSES",
    "CAUSE_HELP",
    "ISSUE_QUEUES",
    "LEVELS",
    "WAITS",
    "Cost",
    "Difference",
    "Fault",
    "Machine",
    "Profile",
    "References",
    "Result",
    "Stopped",
    "Window",
    "difference",
    "load_machine",
    "machine_names",
    "run",
    "warm",
]

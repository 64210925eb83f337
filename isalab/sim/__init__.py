"""The simulator: one engine that runs any target's programs and times them on any machine.

    decode, lower, translate    instruction words to blocks of micro-ops, by the rows' meanings
    execute, arithmetic         the compiled loop that runs them, and leaves a trace
    process, memory, system, files, fault    the Linux process around that loop
    timing, frontend, queues, hierarchy, charging    the compiled loop that follows the trace in time
    machine, parameters, core, state         a machine, from its TOML file to that loop's records
    result, profile, replay, window, changes    what a run found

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

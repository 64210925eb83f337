"""Recording a profile of a run, by repeating the run from its journal.

The run itself is of the build that the user asked for, so recording changes neither its cycles nor
what it does to files. For C, the same input then goes through a build with probes.
"""

from collections import Counter
from dataclasses import replace
from functools import lru_cache
from threading import Event

import numpy as np

from isalab import driver
from isalab.compiler.compilation import is_assembly
from isalab.compiler.editing import Edited
from isalab.diagnostics import InputError, Origin
from isalab.driver.program import Program, Runnable
from isalab.gimple.feedback import Probes
from isalab.options import Options
from isalab.profiles import ExecutionProfile, Table, Tables, tables
from isalab.rtl.delay_slots import FILL
from isalab.rtl.ir import shape_of
from isalab.sim import Result, replay
from isalab.sim.launch import Launch, Progress, Watch

# Each call must stay a call, and keep its origin in its delay slot. Stacks must stay as shallow.
COUNTING = {"inline": False, FILL: False, "tail-calls": True, "tail-recursion": True}
MOST_SLOWDOWN = 100  # in instructions, of the build with probes


def record_profile(
    program: Runnable,
    result: Result,
    *,
    progress: Progress | None = None,
    stop: Event | None = None,
) -> ExecutionProfile:
    """The profile of a run of a program: `record_profile(program, program.run(stdin=...))`."""
    if result.executable is not program.executable:
        raise InputError("error: this result is of another program")
    watch = Watch(progress, stop)
    by_address = {program.executable.digest: _count(result.launch, result.instructions, watch)[0]}
    if not isinstance(program, Program) or not _follows_its_c(program):
        return ExecutionProfile(1, executables=by_address)
    probes, counting = _counting_build(program)
    launch = replace(result.launch, executable=counting.executable)
    limit = result.instructions if result.stopped else MOST_SLOWDOWN * (result.instructions + 10**6)
    counted, exit_code = _count(launch, limit, watch)
    if not result.stopped and exit_code != result.exit_code:
        raise InputError(
            "error: no profile, as the program ends differently when it is built with probes; "
            "it may depend on the clock, or on undefined behaviour"
        )
    calls, library = _calls(launch, counted["jumps"], probes)
    functions = probes.read(_stores(launch, counted["addresses"]), calls)
    return ExecutionProfile(1, functions, library, by_address)


def _follows_its_c(program: Program) -> bool:
    """An edited program may take another course than the C that the probes would be put in."""
    return not isinstance(program.compilation, Edited) and not all(map(is_assembly, program.files))


@lru_cache(maxsize=2)
def _counting_build(program: Program) -> tuple[Probes, Program]:
    settings, probes = program.compilation.settings, Probes()
    options = Options(program.target.name, 1, COUNTING | _arithmetic(program.options))
    return probes, driver.build(settings.texts, replace(settings, options=options, prepare=probes))


def _arithmetic(options: Options) -> dict[str, bool | int | str]:
    """The options that decide what a program computes."""
    return {name: options[name] for name in ("fp-contract", "strict-aliasing")}


def _count(launch: Launch, limit: int, watch: Watch) -> tuple[Tables, int | None]:
    """An executable's tables, and its exit status."""
    counted, process = tables("executables"), None
    last = np.empty(0, np.int64)
    for part in replay.slices(launch, limit, watch):
        process, base = part.process, launch.executable.segments[0].address
        words = np.concatenate([last, process.code.addresses()[part.executed()[0]] - base >> 2])
        jumps, last = np.flatnonzero(np.diff(words) != 1), words[-1:]
        pairs, counts = np.unique(words[jumps] << 32 | words[jumps + 1], return_counts=True)
        for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
            counted["jumps"][base + 4 * (pair >> 32), base + 4 * (pair & 0xFFFFFFFF)] += count
    if not process:
        return counted, None
    for address, count in zip(process.code.addresses(), process.counts(), strict=True):
        if count:
            counted["addresses"][int(address),] += int(count)
    return counted, process.exit_code


def _stores(launch: Launch, addresses: Table) -> Counter[Origin]:
    stores: Counter[Origin] = Counter()
    for (address,), count in addresses.items():
        decoded = launch.isa.decode(launch.word_at(address) or 0, address)
        if decoded and shape_of(decoded[0]).stores:
            stores[launch.executable.origin_at(address)] += count
    return stores


def _calls(launch: Launch, jumps: Table, probes: Probes) -> tuple[Table, dict[str, Tables]]:
    """The calls from the user's C by their origins, and all others by their callers."""
    executable = launch.executable
    entries = {symbol.address: symbol.name for symbol in executable.functions}
    own: Table = Counter()
    others: dict[str, Tables] = {}
    for (source, target), count in jumps.items():
        origin, caller = executable.origin_at(source), executable.function_at(source)
        if target in entries and origin in probes.meanings:
            own[origin, entries[target]] += count
        elif target in entries and caller:
            others.setdefault(caller.name, tables("library"))["calls"][entries[target],] += count
    return own, others

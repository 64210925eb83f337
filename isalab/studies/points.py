"""One point of a sweep: a program, its options and a machine; and how it is measured."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from isalab import driver
from isalab.diagnostics import InputError
from isalab.paths import fingerprint
from isalab.program import Program
from isalab.sim import CAUSES, Machine
from isalab.studies.suite import Workload

COUNTS = (
    "instructions",
    "cycles",
    "text_bytes",
    "icache_misses",
    "dcache_misses",
    "branch_mispredicts",
    *(f"cpi_{cause.replace(' ', '_')}" for cause in CAUSES),
)


@dataclass(frozen=True)
class Point:
    workload: Workload
    options: Mapping[str, Any] = field(default_factory=dict)  # keywords of `isalab.compile`
    machine: str | Path | Machine | None = None  # None is the target's own
    set: Mapping[str, object] = field(default_factory=dict)  # overrides of its parameters
    labels: Mapping[str, object] = field(default_factory=dict)  # further columns of its row


@dataclass(frozen=True)
class Outcome:
    """What a run found. It holds no clock time, so it is the same whenever it is made."""

    counts: tuple[int, ...] = ()  # as in COUNTS; empty if the program did not run to its end
    output: str = ""  # a hash of what it printed
    error: str = ""


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Job:
    """All that decides an outcome. It names no file, so a worker needs no shared disk."""

    workload: Workload
    workload_digest: str
    options: tuple[tuple[str, Any], ...]
    machine: Machine | None  # None to run without timing
    max_instructions: int
    code: str = field(default_factory=fingerprint)

    @cached_property
    def key(self) -> str:
        machine = self.machine and {key: p.value for key, p in self.machine.parameters.items()}
        return digest(self.workload_digest, self.options, machine, self.max_instructions, self.code)


def run_job(job: Job) -> Outcome:
    """Compile and simulate. This is what a worker does."""
    if job.code != fingerprint():
        raise InputError("error: a worker has another version of isalab; install the same on all")
    files = tuple(job.workload.files.items())
    try:
        program = _built(files, json.dumps(dict(job.options)))
        if outside := program.sources.keys() - job.workload.files.keys():
            raise InputError(f"it includes {min(outside)}, which is not among its files")
        result = program.run(
            job.machine,
            job.workload.args,
            job.workload.stdin,
            timing=job.machine is not None,
            max_instructions=job.max_instructions,
        )
    except InputError as error:
        return Outcome(error=str(error).partition("\n")[0])
    if result.fault:
        return Outcome(error=str(result.fault).partition("\n")[0])
    if result.stopped:
        return Outcome(error=f"not finished after {job.max_instructions:,} instructions")
    stats = result.stats()
    stack = [(stats["cpi_stack"] or {}).get(cause, 0) for cause in CAUSES]
    counts = (*(stats[name] or 0 for name in COUNTS[: -len(CAUSES)]), *stack)
    error = f"exit status {result.exit_code}" if result.exit_code else ""
    return Outcome(counts, hashlib.sha256(result.stdout).hexdigest(), error)


@lru_cache(maxsize=4)
def _built(files: tuple[tuple[str, str], ...], options: str) -> Program:
    """Neighbouring points often differ in their machines only."""
    return driver.compile(dict(files), **json.loads(options))

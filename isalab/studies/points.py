"""One point of a sweep: a program, its options and a machine; and how it is measured."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from isalab import driver
from isalab.diagnostics import InputError
from isalab.driver.program import Program, Runnable
from isalab.paths import fingerprint
from isalab.profiles import ExecutionProfile
from isalab.sim import CAUSES, Machine, Result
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

# A task is called on a worker as `task(job, **given)`. It gives the run to be checked and counted,
# and further columns for its row: numbers, text or lists of them.
Task = Callable[..., tuple[Result, Mapping[str, Any]]]


def simulate(job: "Job") -> tuple[Result, Mapping[str, Any]]:
    """The usual task."""
    return job.run(job.build()), {}


def code_for(task: Task) -> str:
    """A hash of the code that can change an outcome. Inputs are hashed by their content instead."""
    studies = ["studies/papers/"] if task is simulate else []
    return fingerprint("studies/report/", "studies/inputs/", *studies)


@dataclass(frozen=True, slots=True)
class Point:
    workload: Workload
    options: Mapping[str, Any] = field(default_factory=dict)  # keywords of `isalab.compile`
    machine: str | Path | Machine | None = None  # None is the target's own
    set: Mapping[str, object] = field(default_factory=dict)  # overrides of its parameters
    labels: Mapping[str, object] = field(default_factory=dict)  # further columns of its row
    task: Task = simulate
    given: Mapping[str, Any] | None = None  # the task's keywords: JSON values and workloads


@dataclass(frozen=True)
class Outcome:
    """What a run found. It holds no clock time, so it is the same whenever it is made."""

    counts: tuple[int, ...] = ()  # as in COUNTS; empty if the program did not run to its end
    output: str = ""  # a hash of what it printed
    error: str = ""
    extras: Mapping[str, Any] = field(default_factory=dict)  # the task's own columns


def digest(*parts: object) -> str:
    """A hash of JSON values, workloads and profiles. Content counts, and names do not."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=_content).encode()).hexdigest()


def _content(it: object) -> object:
    if isinstance(it, ExecutionProfile):
        return it.digest
    if not isinstance(it, Workload):
        raise InputError(f"error: a point holds numbers, text, lists and workloads, not {it!r}")
    return list(it.files.items()), it.args, hashlib.sha256(it.stdin).hexdigest(), it.training


@dataclass(frozen=True)
class Job:
    """All that decides an outcome. It names no file, so a worker needs no shared disk."""

    workload: Workload
    workload_digest: str
    options: Mapping[str, Any]
    machine: Machine | None  # None to run without timing
    max_instructions: int
    task: Task
    given: Mapping[str, Any]
    code: str  # as `code_for` gave it where the job was made

    @cached_property
    def key(self) -> str | None:
        """None for a task or a pass from outside the lab: nothing tells when it has changed."""
        if not self.task.__module__.startswith("isalab.") or self.options.get("passes"):
            return None
        machine = self.machine and {key: p.value for key, p in self.machine.parameters.items()}
        task = self.task.__module__, self.task.__qualname__, self.given
        limit = self.max_instructions
        return digest(self.workload_digest, self.options, machine, limit, task, self.code)

    def build(self, **changes: Any) -> Program:
        """Compile the workload with the point's options, and any changes to them."""
        options = {**self.options, **changes}
        profile, files = options.pop("profile", None), tuple(self.workload.files.items())
        if options.get("passes"):  # they may read any global, so nothing is remembered
            program: Program = driver.compile(dict(files), profile=profile or (), **options)
        else:
            program = _built(files, json.dumps(options, sort_keys=True), profile)
        if outside := program.sources.keys() - self.workload.files.keys():
            raise InputError(f"it includes {min(outside)}, which is not among its files")
        return program

    def run(self, program: Runnable, on: Workload | None = None, timing: bool = True) -> Result:
        """Run to the end on the point's machine, with the input of its workload or of another."""
        on, timing = on or self.workload, timing and self.machine is not None
        result = program.run(
            self.machine, on.args, on.stdin, timing=timing, max_instructions=self.max_instructions
        )
        if result.fault:
            raise InputError(str(result.fault))
        if result.stopped:
            raise InputError(f"not finished after {self.max_instructions:,} instructions")
        return result


def run_job(job: Job) -> Outcome:
    if job.code != code_for(job.task):
        raise InputError("error: a worker has another version of isalab; install the same on all")
    try:
        result, extras = job.task(job, **job.given)
    except InputError as error:
        return Outcome(error=str(error).partition("\n")[0])
    stats = result.stats()
    stack = [(stats["cpi_stack"] or {}).get(cause, 0) for cause in CAUSES]
    counts = (*(stats[name] or 0 for name in COUNTS[: -len(CAUSES)]), *stack)
    problem = f"exit status {result.exit_code}" if result.exit_code else ""
    # Through JSON now, so that a fresh outcome is just what the cache will give back.
    extras = json.loads(json.dumps(extras, default=lambda array: array.tolist()))
    return Outcome(counts, result.stdout_digest, problem, extras)


@lru_cache(maxsize=4)
def _built(
    files: tuple[tuple[str, str], ...], options: str, profile: ExecutionProfile | None
) -> Program:
    """Neighbouring points often differ in their machines only."""
    return driver.compile(dict(files), profile=profile or (), **json.loads(options))

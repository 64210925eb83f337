"""The post-link study's builds, and the task that trains, rewrites and times one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from isalab import postlink, profiles
from isalab.driver.program import Program, Runnable
from isalab.driver.training import record_profile
from isalab.options import Setting
from isalab.profiles import ExecutionProfile
from isalab.sim import Result
from isalab.studies.bench import Bench
from isalab.studies.points import Job, Point
from isalab.studies.report.claims import NOMINAL
from isalab.studies.suite import Workload

Switches = dict[str, Setting]

# Each build takes seconds to rewrite, so only these go through the further experiments.
EXAMINED, QUICK_EXAMINED = ("lalr", "sat", "script"), ("calculator",)
TRAINING_RUNS, QUICK_TRAINING_RUNS = 3, 1
MACHINES = "godson2c", "godson2e"
MACHINE = "godson2e"
START_OPTIONS = {"target": "loongson", "arch": "mips64", "tune": MACHINE, "got_calls": True}

PH = "pettis-hansen"
ONE_END: Switches = {"block_order": PH, "split_cold": True, "function_order": PH}
PASSES: dict[str, Switches] = {
    "direct calls": {"direct_calls": True},
    "constants": {"constants": True, "low_addresses": True},
    "dead code": {"dead_code": True, "unreachable_code": True},
    "inlining": {"inline_calls": True},
    "reordering": ONE_END | {"two_ended": True},
    "scheduling": {"reschedule": True},
}
START, ALL = "start", "all passes"
DATA_FLOW = "direct calls", "constants", "dead code"
COMBINATIONS = {
    "calls, constants, dead code": DATA_FLOW,
    "those and inlining": (*DATA_FLOW, "inlining"),
    "those and reordering": (*DATA_FLOW, "reordering"),
    ALL: tuple(PASSES),
}
RIVALS: dict[str, Switches] = {
    "Pettis-Hansen": ONE_END,
    "two-ended": PASSES["reordering"],
    "Ext-TSP blocks": ONE_END | {"block_order": "ext-tsp"},
    "C3 functions": ONE_END | {"function_order": "c3"},
}
ENDS = "Pettis-Hansen", "two-ended"
WIDTHS = range(8, 17)  # of a branch's offset, in bits
FULL_WIDTH, NARROW_WIDTHS = 16, (12, 9)

AS_BUILT, SMALL_CACHE = "as built", "16K direct-mapped"
WHAT_IF: dict[str, dict[str, object]] = {
    "no return stack": {"branch.returns": 0},
    "return stack of 16": {"branch.returns": 16},
    "BTB of 2": {"branch.targets": 2},
    "BTB of 256": {"branch.targets": 256},
}
CHANGES = {AS_BUILT: {}, SMALL_CACHE: {"l1i.size": "16K", "l1i.ways": 1}, **WHAT_IF}


def _together(names: Sequence[str]) -> Switches:
    return {switch: value for name in names for switch, value in PASSES[name].items()}


def points(bench: Bench, program: Workload, inputs: list[Workload]) -> Iterator[Point]:
    """Runs of one build are neighbours, so that a worker rewrites it once.

    With no training `inputs`, the program is trained on its measuring one, and the report says so.
    """

    def point(
        experiment: str, build: str, switches: Switches, change: str = AS_BUILT, **labels: Any
    ) -> Point:
        labels = {"experiment": experiment, "build": build, "change": change, **labels}
        labels = {"variation": NOMINAL, "layout": 0, "bits": FULL_WIDTH, **labels}
        plain = Point(program, START_OPTIONS, MACHINE, CHANGES[change], labels)
        given = {"switches": switches, "inputs": inputs}
        return replace(plain, task=rewritten, given=given) if switches else plain

    is_examined = bool(bench.own) or program.name in (QUICK_EXAMINED if bench.quick else EXAMINED)
    for build, switches in (START, {}), (ALL, _together(list(PASSES))):
        on_2e = point("overall", build, switches)
        on_2c = replace(on_2e, machine="godson2c")
        yield from (on_2e, on_2c)
        if switches:
            varied = (it for it in bench.conditions(on_2e) if it.labels["variation"] != NOMINAL)
            for it in varied:  # the optimiser always reads the unshuffled program
                yield replace(it, options=START_OPTIONS, labels={**it.labels, "layout": 0})
        else:
            yield from (*bench.conditions(on_2e), *bench.shuffled(on_2c))
        for change in WHAT_IF if is_examined else ():
            yield point("what if", build, switches, change)
    for name, switches in PASSES.items():
        yield point("passes", name, switches)
    for name in ENDS:
        yield point("reach", name, RIVALS[name])
    if not is_examined:
        return
    for name, members in COMBINATIONS.items():
        yield point("combinations", name, _together(members))
    for name, switches in {START: {}, **RIVALS}.items():
        yield from (point("layouts", name, switches, change) for change in (AS_BUILT, SMALL_CACHE))
    for name in ENDS:
        for bits in NARROW_WIDTHS:
            yield point("offsets", name, RIVALS[name] | {"offset_bits": bits}, bits=bits)


def rewritten(
    job: Job, switches: Switches, inputs: list[Workload]
) -> tuple[Result, Mapping[str, Any]]:
    trainer = _Trainer(job.build(), tuple(inputs or [job.workload]), job)
    program, counts = _rewrite(trainer, tuple(sorted(switches.items())))
    return job.run(program), counts


@dataclass(frozen=True)
class _Trainer:
    """Jobs that share a program and its training inputs share what is made from them."""

    program: Program
    inputs: tuple[Workload, ...]
    job: Job = field(compare=False)


@lru_cache(maxsize=2)
def _profile(trainer: _Trainer) -> ExecutionProfile:
    program = trainer.program
    bare = Runnable(program.target, program.executable, program.sources)  # counted by address only
    runs = (trainer.job.run(bare, on=each, timing=False) for each in trainer.inputs)
    return profiles.merge([record_profile(bare, each) for each in runs])


@lru_cache(maxsize=16)
def _rewrite(
    trainer: _Trainer, switches: tuple[tuple[str, Setting], ...]
) -> tuple[Runnable, dict[str, int]]:
    # Lifting empties the delay slots, so every build fills them again as the compiler had.
    options: dict[str, Any] = dict(switches, refill_slots=True, tune=MACHINE)
    new = postlink.optimise(trainer.program, _profile(trainer), opt=0, **options)
    counts = {"functions": len(new.functions), "kept": len(new.kept), "repairs": new.repairs}
    counts["branches"] = len(new.branches)
    counts |= {f"far_{bits}": len(new.out_of_range(bits)) for bits in WIDTHS}
    return Runnable(new.target, new.executable, new.sources), counts

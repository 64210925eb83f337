"""The runs of the code-expansion study: training, the four builds, and their caches."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import pandas as pd

from isalab import profiles
from isalab.cache import Config, sequences
from isalab.cache.config import WORD
from isalab.diagnostics import InputError
from isalab.driver.training import record_profile
from isalab.sim import Result, fetches
from isalab.studies import suite
from isalab.studies.bench import Bench
from isalab.studies.points import Job, Point
from isalab.studies.suite import Workload

TARGET, MACHINE = "loongson", "gs464"
BUILDS = {
    "no": {"inline": False},
    "pl": {"inline": False, "place": True},
    "in": {"inline": False, "place": True, "inline_hot": True},
    "su": {"inline": False, **profiles.GUIDED},
}
SIZES, BLOCKS, WAYS = [1 << n for n in range(9)], (16, 32, 64, 128), (1, 2, 4)  # KB, bytes
CACHE = ["KB", "block", "ways"]
CACHES = list(product(SIZES, BLOCKS, WAYS))
SMALL_CACHE = {"l1i.size": "2K", "l1i.ways": 1}
QUICK, QUICK_INPUTS = ("compress", "lalr"), 3


def inputs(bench: Bench) -> list[tuple[Workload, list[Workload]]]:
    """Each program on its measuring input, and on its training inputs if it has any."""
    if bench.own:
        most = QUICK_INPUTS if bench.quick else suite.TRAINING_INPUTS
        return [(it, suite.training_if_any(it, most)) for it in bench.own]
    if not bench.quick:
        return [(it, suite.training(it)) for it in suite.applications()]
    # A training input is short, and one that is kept out of the profile will do to measure on.
    runs = {name: suite.training(name, QUICK_INPUTS + 1) for name in QUICK}
    return [(replace(some[-1], name=name), some[:-1]) for name, some in runs.items()]


def measure(
    bench: Bench, programs: Sequence[tuple[Workload, list[Workload]]]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each run, and one for each cache in each run. Layout 0 is as linked."""
    options, labels = {"target": TARGET, **BUILDS["no"]}, {"build": "training"}
    trained = bench.measure(
        Point(it, options, MACHINE, labels=labels, task=train, given={"inputs": inputs or [it]})
        for it, inputs in programs
    )
    # Popping keeps these bulky columns out of the report's table of runs.
    texts = dict(zip(trained["program"], trained.pop("profile"), strict=True))
    runs = bench.measure(
        point
        for it, _ in programs
        if it.name in texts
        for point in _points(bench, it, profiles.parse(texts[it.name], it.name))
    )
    tallies, keys = runs.pop("caches"), runs[["program", "build", "layout", "instructions"]]
    rows = [
        (*key, *cache, *counts)
        for key, tally in zip(keys.itertuples(index=False), tallies, strict=True)
        for cache, counts in zip(CACHES, tally, strict=True)
    ]
    caches = pd.DataFrame(rows, columns=[*keys, *CACHE, "misses", "partial", "words"])
    derived = {
        "bytes": caches["misses"] * caches["block"],
        "forwarded misses": caches["misses"] + caches.pop("partial"),
        "forwarded bytes": caches.pop("words") * WORD,
    }
    return runs, caches.assign(**derived)


def _points(bench: Bench, program: Workload, profile: profiles.ExecutionProfile) -> Iterator[Point]:
    for build, switches in BUILDS.items():
        options = {"target": TARGET, **switches, **({} if build == "no" else {"profile": profile})}
        labels = {"build": build, "layout": 0}
        yield (point := Point(program, options, MACHINE, labels=labels, task=sweep_caches))
        if build == "no":  # placement decides the order of the others, whatever the seed
            yield from bench.shuffled(point)


def train(job: Job, inputs: Sequence[Workload]) -> tuple[Result, Mapping[str, Any]]:
    program = job.build()
    result, recorded = job.run(program, timing=False), []
    for each in inputs:
        try:
            run = job.run(program, on=each, timing=False)
            if run.exit_code:
                raise InputError(f"exit status {run.exit_code}")
            recorded.append(replace(record_profile(program, run), executables={}))
        except InputError as error:
            raise InputError(f"in training on {each.name}: {error}") from None
    return result, {"profile": profiles.merge(recorded).text()}


def sweep_caches(job: Job) -> tuple[Result, Mapping[str, Any]]:
    assert job.machine
    program = job.build()
    result = job.run(program)
    sweep = sequences.Sweep([Config(size << 10, block, ways) for size, block, ways in CACHES])
    count = 0
    for piece in fetches.sequences(result):
        sweep.fetch(piece)
        count += len(piece)
    on_small_cache = replace(job, machine=job.machine.changed(SMALL_CACHE))
    return result, {
        "executed_bytes": WORD * len(result.profile.addresses),
        "sequences": count,
        "small_cache_cycles": on_small_cache.run(program).cycles,
        "caches": sweep.tally,
    }

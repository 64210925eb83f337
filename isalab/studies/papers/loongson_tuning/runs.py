"""Measuring each trial's two builds. Most switches leave most programs as they were, and builds
that come out the same are timed once."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from isalab.options import flag
from isalab.sim import Result
from isalab.studies.bench import Bench
from isalab.studies.papers.loongson_tuning.builds import COMMON, TECHNIQUES, Trial
from isalab.studies.points import Job, Point
from isalab.studies.report.claims import NOMINAL

OLD_CORE, NEW_CORE = "gs464", "gs464e"
LAYOUTS, NEW_CORE_LAYOUTS = 6, 3
CONDITION = ["machine", "variation", "layout"]


def measure(bench: Bench, trials: list[Trial], varied: Iterable[str]) -> pd.DataFrame:
    """A row for each trial and condition. Each count is there twice, ending in _old and _new.

    Only the techniques in `varied` are sure to be run under the variations of the machine.
    """
    bench.most_layouts = LAYOUTS
    points = {
        (it.name, _name(build)): Point(it, build, OLD_CORE, labels={"build": _name(build)})
        for it, technique, _ in trials
        for build in TECHNIQUES[technique]
    }
    built = bench.measure(replace(point, task=identify) for point in points.values())
    distinct = built.drop_duplicates(["program", "code"])[["program", "build", "code"]]
    claimed = {_name(build) for name in varied for build in TECHNIQUES[name]}
    to_vary = set(built["code"][built["build"].isin(claimed)])
    timed = bench.measure(
        each
        for program, build, code in distinct.to_numpy()
        for each in _conditions(bench, points[program, build], code in to_vary)
    )
    timed = timed.merge(distinct).drop(columns=["build", "text_bytes"])
    # Shuffling adds gaps, so the size of the code is that as linked.
    runs = built[["program", "build", "code", "printed", "text_bytes"]].merge(timed)
    rows = [(it.name, name, flagged, *map(_name, TECHNIQUES[name])) for it, name, flagged in trials]
    pairs = pd.DataFrame(rows, columns=["program", "technique", "stand-in", "old", "new"])
    old, new = (runs.rename(columns={"build": side}) for side in ("old", "new"))
    keys = ["program", "new", *CONDITION]
    return pairs.merge(old).merge(new, on=keys, suffixes=("_old", "_new"))


def _name(build: Mapping[str, Any]) -> str:
    """Its flags, but for the switches that are off."""
    words = [build["arch"], f"-O{build.get('opt', 2)}"]
    words += [f"-D{name}" for name in build.get("defines", ())]
    for name, value in build.items():
        is_named = value or name == "odd_fp_registers"
        if is_named and name not in (*COMMON, "opt", "defines"):
            words.append(flag(name.replace("_", "-"), value))
    return " ".join(words)


def _conditions(bench: Bench, point: Point, is_varied: bool) -> Iterator[Point]:
    yield from bench.conditions(point) if is_varied else bench.shuffled(point)
    yield from list(bench.shuffled(replace(point, machine=NEW_CORE)))[:NEW_CORE_LAYOUTS]


def identify(job: Job) -> tuple[Result, Mapping[str, Any]]:
    program = job.build()
    result = job.run(program, timing=False)
    return result, {"code": program.executable.digest, "printed": result.stdout_digest[:16]}


def nominal(pairs: pd.DataFrame) -> pd.DataFrame:
    return pairs[pairs["variation"] == NOMINAL]

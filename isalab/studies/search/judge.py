"""The runs of a search. Two builds are always compared in the same layouts, on the same inputs.

Each stage has layouts of its own. A build that was picked for doing well in some layouts was partly
picked for its luck there, so only fresh ones can say what it is worth.
"""

import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any, NamedTuple

from isalab.sim import Machine, Stopped
from isalab.studies import sweeps
from isalab.studies.points import Point
from isalab.studies.report.claims import Estimate, estimate
from isalab.studies.search.space import Changes
from isalab.studies.suite import Workload

NEGLIGIBLE = 0.1  # per cent
# An aligned function lies the same way across fetch groups in every layout, and so keeps its luck.
UNALIGNED = {"align_loops": 4, "align_functions": 4}


class Condition(NamedTuple):
    workload: Workload
    layout: int
    is_unaligned: bool = False


def conditions(
    inputs: Iterable[Workload], layouts: Iterable[int], is_unaligned: bool = False
) -> list[Condition]:
    """The inputs take turns."""
    return [Condition(*each, is_unaligned) for each in zip(cycle(inputs), layouts)]


class Run(NamedTuple):
    cycles: int
    error: str


@dataclass
class Judge:
    options: Mapping[str, Any]  # of the start, as keywords of `isalab.compile`
    machine: Machine
    how: Mapping[str, Any]  # keywords of `sweeps.measure`
    stop: threading.Event | None = None
    _runs: dict[object, Run] = field(default_factory=dict)

    def run(self, builds: Iterable[Changes], where: Sequence[Condition]) -> None:
        """Make the runs that are not known yet, side by side."""
        if self.stop and self.stop.is_set():
            raise Stopped
        wanted = {_key(build, at): self._point(build, at) for build in builds for at in where}
        missing = {key: point for key, point in wanted.items() if key not in self._runs}
        if missing:
            table = sweeps.measure(missing.values(), progress=False, stop=self.stop, **self.how)
            runs = map(Run, table["cycles"].fillna(0), table["error"])
            self._runs.update(zip(missing, runs, strict=True))

    def error(self, build: Changes, where: Sequence[Condition]) -> str:
        """Why a build failed in any of these runs that were made."""
        runs = (self._runs.get(_key(build, at)) for at in where)
        return next((run.error for run in runs if run and run.error), "")

    def gains(self, old: Changes, new: Changes, where: Sequence[Condition]) -> list[float]:
        """Old cycles over new cycles, less one, in per cent."""
        pairs = ((self._runs[_key(old, at)], self._runs[_key(new, at)]) for at in where)
        return [100 * (float(before.cycles / after.cycles) - 1) for before, after in pairs]

    def gain(self, old: Changes, new: Changes, where: Sequence[Condition]) -> Estimate | None:
        """The mean with its 95% interval, unless one of the builds failed."""
        if self.error(old, where) or self.error(new, where):
            return None
        return estimate(self.gains(old, new, where))

    def _point(self, build: Changes, at: Condition) -> Point:
        changes = {name.replace("-", "_"): value for name, value in build.items()}
        layout = UNALIGNED if at.is_unaligned else {}
        options = {**self.options, **layout, **changes, "layout_seed": at.layout}
        return Point(at.workload, options, self.machine)


def is_real(gain: Estimate | None) -> bool:
    return gain is not None and gain.low > 0 and gain.mean > NEGLIGIBLE


def _key(build: Changes, at: Condition) -> object:
    return frozenset(build.items()), at

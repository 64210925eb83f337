"""What a study measures with: its programs, its conditions, and sweeps that keep a record."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from isalab import targets
from isalab.diagnostics import InputError
from isalab.driver.program import machine_for
from isalab.sim import Machine
from isalab.studies import suite, sweeps
from isalab.studies.points import Point, digest
from isalab.studies.report.claims import NOMINAL
from isalab.studies.suite import Workload
from isalab.studies.variations import VARIATIONS, overrides

LAYOUTS, QUICK_LAYOUTS = 8, 3
QUICK_VARIATIONS = 2


@dataclass
class Bench:
    quick: bool = False
    own: Sequence[Workload] = ()  # the user's programs, which take the place of the study's
    how: dict[str, Any] = field(default_factory=dict)  # keywords of `sweeps.measure`
    most_layouts: int = LAYOUTS  # a study with many builds may lower it
    # The record, for the report and its manifest:
    runs: list[pd.DataFrame] = field(default_factory=list)
    failures: dict[str, str] = field(default_factory=dict)
    workloads: dict[str, Workload] = field(default_factory=dict)
    machines: dict[object, Machine] = field(default_factory=dict)
    varied: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)

    @property
    def layouts(self) -> range:
        """Seeds for `layout_seed`. The unshuffled layout, 0, is not among them."""
        return range(1, 1 + (QUICK_LAYOUTS if self.quick else self.most_layouts))

    @property
    def variations(self) -> list[str]:
        return list(VARIATIONS)[: QUICK_VARIATIONS if self.quick else None]

    def programs(self, quick: Sequence[str]) -> list[Workload]:
        """The user's programs; or else the whole suite, or in a quick run those named here."""
        if self.own:
            return list(self.own)
        if self.quick:
            return [suite.by_name(name) for name in quick]
        return [*suite.kernels(), *suite.applications()]

    def shuffled(self, point: Point) -> Iterator[Point]:
        """A point in each layout, labelled with `variation` and `layout`."""
        for layout in self.layouts:
            options = {**point.options, "layout_seed": layout}
            labels = {**point.labels, "variation": NOMINAL, "layout": layout}
            yield replace(point, options=options, labels=labels)

    def conditions(self, point: Point) -> Iterator[Point]:
        """A point in each layout, and in the first of them under each variation of its machine.

        What the point itself sets is not varied.
        """
        first, *others = self.shuffled(point)
        yield first
        machine = self._machine(point)
        for name in self.variations:
            changes = self.varied[machine.name, name] = overrides(machine, name)
            labels = {**first.labels, "variation": name}
            yield replace(first, set={**changes, **point.set}, labels=labels)
        yield from others

    def measure(self, points: Iterable[Point]) -> pd.DataFrame:
        """The rows of the programs that never failed. The report names the others."""
        points = list(points)
        if self.own:  # one try each, or a program that never ends would do so in every condition
            new = {p.workload.name: p for p in points[::-1]}
            self._sweep([point for name, point in new.items() if name not in self.workloads])
        table = self._sweep([p for p in points if p.workload.name not in self.failures])
        table = self.without_failures(table).drop(columns="error")
        self.runs.append(table)
        return table

    def without_failures(self, table: pd.DataFrame) -> pd.DataFrame:
        """For rows that were measured before their program failed in a later sweep."""
        if self.failures and self.failures.keys() >= self.workloads.keys():
            reasons = (f"{name}: {why}" for name, why in self.failures.items())
            raise InputError("\n".join(["error: no program could be measured", *reasons]))
        return table[~table["program"].isin(self.failures)].reset_index(drop=True)

    def _sweep(self, points: list[Point]) -> pd.DataFrame:
        for point in points:
            self.workloads[point.workload.name] = point.workload
            self._machine(point)
        table = sweeps.measure(points, **self.how)
        for name, error in zip(table["program"], table["error"], strict=True):
            if error:
                self.failures.setdefault(name, error)
        return table

    def _machine(self, point: Point) -> Machine:
        target = targets.load(point.options.get("target", targets.DEFAULT))
        key = id(point.machine) if isinstance(point.machine, Machine) else (target, point.machine)
        if key not in self.machines:
            self.machines[key] = machine_for(target, point.machine, {})
        return self.machines[key]

    def inputs(self) -> dict[str, Any]:
        """All that was measured, for the manifest."""
        return {
            "programs": {name: digest(it) for name, it in self.workloads.items()},
            "machines": {
                machine.name: {key: each.value for key, each in machine.parameters.items()}
                for machine in self.machines.values()
            },
        }

"""From the points of a sweep to the runs that they need, and from their outcomes to its table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from isalab import driver, profiles, targets
from isalab.compiler.own_passes import OwnPass
from isalab.diagnostics import InputError
from isalab.driver.program import machine_for
from isalab.sim import Machine
from isalab.studies.points import COUNTS, Job, Outcome, Point, code_for, digest, simulate

# Other options must leave what a program prints as it is.
DECIDE_OUTPUT = ("target", "defines")
DIFFERS = (
    "prints something else at -O0; if it prints the time, "
    "pass check_output=False or --no-output-check"
)


def _normal(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name.replace("-", "_"): value for name, value in options.items()}


class Plan:
    """Runs are numbered: first the points, then one run at -O0 for each program, as a reference."""

    def __init__(self, points: list[Point], max_instructions: int, check_output: bool) -> None:
        self.points, self.max_instructions = points, max_instructions
        self._digests: dict[int, str] = {}
        self._machines: dict[object, Machine] = {}
        self._profiles: dict[object, profiles.ExecutionProfile] = {}
        self._references: list[Point] = []
        self._reference_numbers: dict[object, int] = {}
        # A mistake in a name is raised now, rather than met again at every point.
        for options in {repr(point.options): point.options for point in points}.values():
            if "includes" in options:
                raise InputError(
                    "error: workers share no disk; put headers in the program's folder"
                )
            driver.configure(**self._options(options))
        for point in points:
            self._machine(point)
        self._reference_of = [self._reference(p) if check_output else None for p in points]
        self._counts = np.full((len(self), len(COUNTS)), -1, np.int64)
        self._outputs = np.zeros(len(self), "S16")
        self._errors: dict[int, str] = {}
        self._extras: dict[int, Mapping[str, Any]] = {}

    def __len__(self) -> int:
        return len(self.points) + len(self._references)

    def _digest(self, point: Point) -> str:
        it = point.workload
        if id(it) not in self._digests:
            self._digests[id(it)] = digest(it)
        return self._digests[id(it)]

    def _options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Files of profiles and targets are read here, so that jobs carry their content."""
        options = _normal(given)
        if profile := options.pop("profile", None):
            key = tuple(profile) if isinstance(profile, list) else profile
            if key not in self._profiles:
                self._profiles[key] = profiles.merge(profile)
            options["profile"] = self._profiles[key]
        if isinstance(options.get("passes"), OwnPass):  # as from {"passes": [one, other]}
            options["passes"] = [options["passes"]]
        if "target" in options:
            options["target"] = targets.load(options["target"]).portable
        return options

    def _machine(self, point: Point) -> Machine:
        target = targets.load(point.options.get("target", targets.DEFAULT))
        named = id(point.machine) if isinstance(point.machine, Machine) else point.machine
        if (target, named) not in self._machines:
            self._machines[target, named] = machine_for(target, point.machine, {})
        # Overrides are applied anew each time, or a large sweep would keep a machine a point.
        return machine_for(target, self._machines[target, named], point.set)

    def _reference(self, point: Point) -> int | None:
        options = self._options(point.options)
        if options.get("fp_contract") == "fast":  # which is allowed to change the last bits
            return None
        if any(each.changes_result for each in options.get("passes", ())):
            return None
        basis = {name: options[name] for name in DECIDE_OUTPUT if name in options}
        key = self._digest(point), repr(basis)
        if key not in self._reference_numbers:
            self._reference_numbers[key] = len(self)
            self._references.append(Point(point.workload, {**basis, "opt": 0}))
        return self._reference_numbers[key]

    def job(self, number: int) -> Job:
        is_point = number < len(self.points)
        point = self.points[number] if is_point else self._references[number - len(self.points)]
        options, given = self._options(point.options), point.given or {}
        machine = self._machine(point) if is_point else None
        limit = self.max_instructions * (1 if is_point else 10)  # -O0 code is longer
        # Only a task of a study's own can want the training inputs, which may be large.
        it = replace(point.workload, training=()) if point.task is simulate else point.workload
        return Job(
            it,
            self._digest(point),
            options,
            machine,
            limit,
            point.task,
            given,
            code_for(point.task),
        )

    def note(self, number: int, outcome: Outcome) -> None:
        self._counts[number] = outcome.counts or -1
        self._outputs[number] = outcome.output[:16]
        if outcome.extras:
            self._extras[number] = outcome.extras
        if outcome.error:
            self._errors[number] = outcome.error

    def _error(self, number: int) -> str:
        reference = self._reference_of[number]
        if number in self._errors or reference is None:
            return self._errors.get(number, "")
        if reference in self._errors:
            return f"at -O0: {self._errors[reference]}"
        if self._outputs[number] != self._outputs[reference]:
            return DIFFERS
        return ""

    def table(self) -> pd.DataFrame:
        points = self.points
        columns: dict[str, Any] = {"program": [point.workload.name for point in points]}
        for label in dict.fromkeys(label for point in points for label in point.labels):
            columns[label] = [point.labels.get(label) for point in points]
        columns.setdefault("machine", [self._machine_name(point) for point in points])
        for name, counts in zip(COUNTS, self._counts[: len(points)].T, strict=True):
            columns[name] = pd.arrays.IntegerArray(counts.copy(), counts < 0)
            if name == "cycles":
                columns["ipc"] = columns["instructions"] / columns["cycles"]
        extras = [self._extras.get(number, {}) for number in range(len(points))]
        for name in dict.fromkeys(name for each in extras for name in each):
            columns[name] = [each.get(name) for each in extras]
        columns["error"] = [self._error(number) for number in range(len(points))]
        return pd.DataFrame(columns)

    def _machine_name(self, point: Point) -> str:
        return self._machine(Point(point.workload, point.options, point.machine)).name

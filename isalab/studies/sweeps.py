"""Sweeps: programs x options x machines, as one tidy table.

Every run is checked. It must end with status 0, and print what the program prints at -O0. A point
that fails says why in its `error` column, and the others go on.
"""

import math
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from inspect import signature
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from tqdm.auto import tqdm

from isalab.diagnostics import InputError
from isalab.sim import Machine
from isalab.studies import suite
from isalab.studies import workers as running
from isalab.studies.plan import Plan
from isalab.studies.points import Point
from isalab.studies.store import Store
from isalab.studies.suite import Workload

__all__ = ["Point", "measure", "sweep"]

MAX_POINTS = 1_000_000
MAX_INSTRUCTIONS = 10_000_000_000

Progress = Callable[[int, int], None]
Grid = Mapping[str, Any] | Sequence[Mapping[str, Any]]
AnyProgram = Workload | str | os.PathLike[str]
AnyMachine = str | Path | Machine | None


def sweep(
    programs: AnyProgram | Iterable[AnyProgram] | Mapping[str, str],
    options: Grid | None = None,
    machines: AnyMachine | Iterable[AnyMachine] = None,
    *,
    set: Grid | None = None,
    **how: Any,
) -> pd.DataFrame:
    """Run every program with every choice of options on every machine.

    A program is the name of one in the suite, a path, a `Workload` or C text; or give a dict from
    names to C text. `options` (keywords of `isalab.compile`) and `set` (machine parameters) map
    each name to a value or a list of them, or are lists of such dicts. `how` goes to `measure`.
    """
    for name in how.keys() - signature(measure).parameters.keys():
        advice = "options go in a dict, as in options={'opt': [1, 2]}, and machines in machines="
        raise InputError(f"error: a sweep has no keyword '{name}'; {advice}")
    if machines is None or isinstance(machines, str | Path | Machine):
        machines = [machines]
    axes: list[list[Any]] = [
        workloads(programs),
        _choices(options),
        list(machines),
        _choices(set),
    ]
    points = (Point(w, o, m, s, labels={**o, **s}) for w, o, m, s in _product(axes))
    return _reported(measure(points, **how))


def _product(axes: Sequence[Sequence[Any]]) -> Iterator[tuple[Any, ...]]:
    _check_size(math.prod(map(len, axes)))
    return product(*axes)


def _limited(points: Iterable[Point]) -> list[Point]:
    some = list(islice(points, MAX_POINTS + 1))
    _check_size(len(some))
    return some


def _check_size(count: int) -> None:
    if count > MAX_POINTS:
        raise InputError(f"error: a sweep has at most {MAX_POINTS:,} points")


def workloads(programs: AnyProgram | Iterable[AnyProgram] | Mapping[str, str]) -> list[Workload]:
    if isinstance(programs, Mapping):
        if not all(isinstance(text, str) for text in programs.values()):
            raise InputError("error: a dict of programs holds C text; give paths in a list")
        return [Workload(name, {f"{name}.c": text}) for name, text in programs.items()]
    given = (
        [programs] if isinstance(programs, str) or not isinstance(programs, Iterable) else programs
    )
    return suite.uniquely_named([_workload(each, n) for n, each in enumerate(given, 1)])


def _workload(program: AnyProgram, number: int) -> Workload:
    if isinstance(program, Workload):
        return program
    if not isinstance(program, str | os.PathLike):
        raise InputError(
            "error: a program is compiled anew for each run, so give its C text, its path or its "
            f"name in the suite, not a {type(program).__name__}"
        )
    if isinstance(program, str) and not os.path.exists(program):
        if "{" in program:
            return Workload(f"program{number}", {"main.c": program})
        if program.isidentifier():
            return suite.by_name(program)
    return suite.from_paths([program])[0]


def _choices(grid: Grid | None) -> list[dict[str, Any]]:
    if isinstance(grid, str) or not isinstance(grid, Iterable | None):
        raise InputError(f"error: give a dict such as {{'opt': [1, 2]}}, not {grid!r}")
    if not isinstance(grid, Mapping):
        return [choice for each in grid or [{}] for choice in _choices(each)]
    axes = [_values(value) for value in grid.values()]
    return [dict(zip(grid, values, strict=True)) for values in _product(axes)]


def _values(given: Any) -> Sequence[Any]:
    if isinstance(given, np.ndarray | np.generic):
        given = given.tolist()
    return given if isinstance(given, list | tuple | range) else [given]


def measure(
    points: Iterable[Point],
    *,
    scheduler: str | None = None,
    workers: int | None = None,
    cache: bool = True,
    check_output: bool = True,
    max_instructions: int = MAX_INSTRUCTIONS,
    progress: Progress | bool = True,
    stop: threading.Event | None = None,
) -> pd.DataFrame:
    """Measure some points, on the local cores or on the Dask cluster at `scheduler`.

    Outcomes are cached by content, so a sweep that was interrupted goes on where it was.
    """
    if max_instructions < 1:
        raise InputError(f"error: max_instructions must be at least 1, not {max_instructions}")
    plan = Plan(_limited(points), max_instructions, check_output)
    with ExitStack() as stack:
        store = stack.enter_context(closing(Store())) if cache else None
        missing = _fill_from(store, plan) if store else list(range(len(plan)))
        report = _progress_bar(stack, len(plan)) if progress is True else progress
        if missing:
            pool = stack.enter_context(running.pool(scheduler, workers))
            finished = running.run_all(((n, plan.job(n)) for n in missing), pool, stop)
            for count, (number, job, outcome, is_final) in enumerate(finished, 1):
                plan.note(number, outcome)
                if store and is_final and job.key:
                    store.put(job.key, outcome)
                if report:
                    report(len(plan) - len(missing) + count, len(plan))
    return plan.table()


def _fill_from(store: Store, plan: Plan) -> list[int]:
    """Note the outcomes that are known already, and give the numbers of the other runs."""
    missing = []
    for number in range(len(plan)):
        key = plan.job(number).key
        if key and (outcome := store.get(key)):
            plan.note(number, outcome)
        else:
            missing.append(number)
    return missing


def _progress_bar(stack: ExitStack, total: int) -> Progress:
    bar = stack.enter_context(tqdm(total=total, unit="run", delay=0.5, disable=None, leave=False))

    def report(done: int, total: int) -> None:
        bar.update(done - bar.n)

    return report


def _reported(table: pd.DataFrame) -> pd.DataFrame:
    failed = table[table["error"] != ""]
    if len(failed):
        first = f"{failed['program'].iloc[0]}: {failed['error'].iloc[0]}"
        message = f"{len(failed)} of {len(table)} points failed; see the error column. {first}"
        warnings.warn(message, stacklevel=3)
    return table

"""A search from end to end.

1. Search: climb, on the training inputs.
2. Prune: take back each option that does not help beyond doubt in other layouts, with no alignment.
3. Confirm: measure what is left on the measuring input, in yet other layouts.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from tqdm.auto import tqdm

from isalab import driver, sim, targets
from isalab.diagnostics import InputError
from isalab.driver.program import machine_for
from isalab.options import Setting, flag
from isalab.sim import Stopped
from isalab.studies import suite, sweeps
from isalab.studies.reproduction import MAX_INSTRUCTIONS
from isalab.studies.search.climb import Climb
from isalab.studies.search.judge import Condition, Judge, conditions, is_real
from isalab.studies.search.outcome import Tuning
from isalab.studies.search.space import Changes, Space
from isalab.studies.suite import Workload

BUDGET, MAX_BUDGET = 100, 100_000
SEARCH_LAYOUTS, PRUNE_LAYOUTS, CONFIRM_LAYOUTS = range(1, 4), range(4, 14), range(14, 22)
TRAINING_INPUTS = 5
HOW = "cache", "workers", "scheduler", "check_output", "max_instructions"

Input = bytes | str | Mapping[str, Any]  # standard input, or a dict with `args` and `stdin`
Progress = Callable[[int, float], None]  # the trials so far, and the best gain in per cent


def tune(
    program: sweeps.AnyProgram,
    machine: sweeps.AnyMachine = None,
    *,
    budget: int = BUDGET,
    seconds: float | None = None,
    seed: int = 0,
    space: Iterable[str] | Mapping[str, Iterable[Setting]] | None = None,
    measuring: Input | None = None,
    training: Sequence[Input] | None = None,
    set: Mapping[str, object] | None = None,
    progress: Progress | bool = True,
    stop: threading.Event | None = None,
    **options: Any,
) -> Tuning:
    """Search for the options that make a program fastest on a machine, in `budget` builds.

    The program is the name of one in the suite, a path or C text. Further keywords are those of
    `isalab.compile`, which the search starts from and leaves as they are, and those of `sweep`.
    If it is interrupted, or `stop` is set, it gives the best that it has found.
    """
    _check_budget(budget, seconds)
    how = {"max_instructions": MAX_INSTRUCTIONS} | {n: options.pop(n) for n in HOW if n in options}
    measured, trained = _inputs(program, measuring, training)
    options, core = _start(options, machine, set or {})
    choices = Space(driver.configure(**options), (n.replace("_", "-") for n in options), space)
    judge = Judge(options, core, how, stop)
    inputs = trained or [measured]
    climb = Climb(choices, judge, conditions(inputs, SEARCH_LAYOUTS), seed)
    tuning = Tuning(measured.name, core.name, len(trained), options, climb.trials)
    deadline = time.monotonic() + (seconds or float("inf"))
    with suppress(KeyboardInterrupt, Stopped), _reporting(progress, budget) as report:
        _check_start(judge, [Condition(measured, 0), *conditions(inputs, SEARCH_LAYOUTS)])
        while time.monotonic() < deadline and climb.round(budget - len(climb.trials)):
            tuning.changes = climb.best
            report(len(climb.trials), climb.trials[-1].best)
        shaken = conditions(inputs, PRUNE_LAYOUTS, is_unaligned=True)
        tuning.changes = _pruned(climb.best, judge, shaken)
        return _confirmed(tuning, judge, measured)
    return tuning


def _check_budget(budget: int, seconds: float | None) -> None:
    if not isinstance(budget, int) or not 1 <= budget <= MAX_BUDGET:
        raise InputError(f"error: the budget is from 1 to {MAX_BUDGET:,} builds, not {budget!r}")
    if seconds is not None and not seconds > 0:
        raise InputError(f"error: the search needs more than {seconds:g} seconds")


def _start(
    options: Mapping[str, Any], machine: sweeps.AnyMachine, overrides: Mapping[str, object]
) -> tuple[dict[str, Any], sim.Machine]:
    """A machine that runs only one target's code says which that is."""
    options = {name.replace("-", "_"): value for name, value in options.items()}
    for name in "profile", "includes", "layout_seed", "snapshots":
        if name in options:
            raise InputError(f"error: a search takes no {name}")
    if machine is not None and not isinstance(machine, sim.Machine):
        machine = sim.load_machine(machine)
    suitable = machine.targets if machine else targets.NAMES
    options.setdefault("target", targets.DEFAULT if targets.DEFAULT in suitable else suitable[0])
    return options, machine_for(targets.load(options["target"]), machine, overrides)


def _inputs(
    program: sweeps.AnyProgram, measuring: Input | None, training: Sequence[Input] | None
) -> tuple[Workload, list[Workload]]:
    """The measuring input, and the training inputs that differ from it."""
    [measured] = sweeps.workloads([program])
    if training is None:
        trained = suite.training_if_any(measured, TRAINING_INPUTS)
    elif isinstance(training, bytes | str | Mapping):
        raise InputError("error: training is a list of inputs")
    else:
        trained = [_with_input(measured, each) for each in training]
    if measuring is not None:
        measured = _with_input(measured, measuring)
    apart = [it for it in trained if (it.args, it.stdin) != (measured.args, measured.stdin)]
    return replace(measured, training=()), apart[:TRAINING_INPUTS]


def _with_input(program: Workload, given: Input) -> Workload:
    parts = given if isinstance(given, Mapping) else {"stdin": given}
    args, stdin = parts.get("args", ()), parts.get("stdin", b"")
    is_right = isinstance(args, list | tuple) and isinstance(stdin, bytes | str)
    if not is_right or parts.keys() - {"args", "stdin"}:
        raise InputError("error: an input is text, bytes, or a dict of args (a list) and stdin")
    data = stdin.encode() if isinstance(stdin, str) else stdin
    return replace(program, args=tuple(map(str, args)), stdin=data, training=())


@contextmanager
def _reporting(progress: Progress | bool, budget: int) -> Iterator[Progress]:
    hidden = None if progress is True else True  # None hides it too, unless somebody is watching
    with tqdm(total=budget, unit="build", delay=0.2, disable=hidden, leave=False) as bar:

        def report(trials: int, best: float) -> None:
            stage = "; confirming" * (trials == budget)
            bar.set_postfix_str(f"best in training {best:+.2f}%{stage}", refresh=False)
            bar.update(trials - bar.n)

        yield progress if callable(progress) else report


def _check_start(judge: Judge, where: Sequence[Condition]) -> None:
    judge.run([{}], where)
    for at in where:
        if error := judge.error({}, [at]):
            raise InputError(f"{at.workload.name}: error: cannot be tuned: {error}")


def _without(changes: Changes, *names: str) -> Changes:
    return {name: value for name, value in changes.items() if name not in names}


def _pruned(changes: Changes, judge: Judge, where: Sequence[Condition]) -> Changes:
    while doubtful := _doubtful(changes, judge, where):
        # Two options may do one job. Each is then in doubt, yet one of them has to stay.
        while len(doubtful) > 1:
            judge.run([fewer := _without(changes, *doubtful)], where)
            if (loss := judge.gain(fewer, changes, where)) and not is_real(loss):
                break
            del doubtful[len(doubtful) // 2 :]
        changes = _without(changes, *doubtful)
    return changes


def _doubtful(changes: Changes, judge: Judge, where: Sequence[Condition]) -> list[str]:
    """The options that may be worth nothing, given the others. The least useful comes first."""
    if changes:
        judge.run([changes, *(_without(changes, name) for name in changes)], where)
    gains = {name: judge.gain(_without(changes, name), changes, where) for name in changes}
    means = {name: gain.mean for name, gain in gains.items() if gain and not is_real(gain)}
    return sorted(means, key=means.__getitem__)


def _confirmed(tuning: Tuning, judge: Judge, measured: Workload) -> Tuning:
    changes, linked = tuning.changes, [Condition(measured, 0)]
    where = conditions([measured], CONFIRM_LAYOUTS)
    if not changes:
        return replace(tuning, is_finished=True)
    judge.run([{}, changes], [*linked, *where])
    error = judge.error({}, where) or judge.error(changes, [*linked, *where])
    gain = None if error else judge.gain({}, changes, where)
    if not is_real(gain):
        return replace(
            tuning, is_finished=True, changes={}, refused=changes, gain=gain, error=error
        )
    judge.run([_without(changes, name) for name in changes], where)
    worths = {
        flag(*it): judge.gain(_without(changes, it[0]), changes, where) for it in changes.items()
    }
    [as_linked] = judge.gains({}, changes, linked)
    return replace(tuning, is_finished=True, gain=gain, as_linked=as_linked, worths=worths)

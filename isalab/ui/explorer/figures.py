"""The figures of a run beside those of the run before it, and where its cycles went."""

from collections.abc import Callable
from typing import NamedTuple

import ipywidgets

from isalab.diagnostics import NOWHERE
from isalab.presentation.glossary import term
from isalab.sim.causes import CAUSE_HELP
from isalab.ui.explorer.heat import is_instruction
from isalab.ui.explorer.trial import Trial, describe_earlier
from isalab.ui.markup import bar, change, explained, figure, table, text
from isalab.ui.panes.sheet import Sheet
from isalab.ui.selection import Selection

MAX_ROWS = 12


class Figure(NamedTuple):
    name: str
    meaning: str
    read: Callable[[Trial], int]


FIGURES = (
    Figure(
        "simulated cycles",
        "Clock ticks for the whole run, library included, on a model of the machine",
        lambda trial: trial.result.cycles,
    ),
    Figure(
        "instructions",
        "Instructions executed in the whole run, library included",
        lambda trial: trial.result.instructions,
    ),
    Figure(
        "bytes of code",
        "The size of the code in the assembly pane, without the library",
        lambda trial: 4 * sum(is_instruction(line.text) for line in trial.program.assembly.lines),
    ),
    Figure(
        "data misses",
        "Loads and stores that did not find their data in the first-level cache",
        lambda trial: trial.result.dcache_misses,
    ),
    Figure(
        "mispredictions",
        "Branches whose direction or target the machine guessed wrongly",
        lambda trial: trial.result.branch_mispredicts,
    ),
)


def figures_html(trial: Trial) -> str:
    earlier = trial.earlier if trial.is_complete else None
    cells = []
    for name, meaning, read in FIGURES:
        now = read(trial)
        was = f"was {read(earlier):,} {change(read(earlier), now)}" if earlier else ""
        cells.append(figure(now, name, meaning, was))
    versus = f"was: {describe_earlier(earlier.setup, trial.setup)}" if earlier else ""
    versus = f'<small title="{text(versus)}">{text(versus)}</small>'
    status = f'<div class="isalab-status">{_ending(trial)}{versus}</div>'
    return f'<div class="isalab-figures">{"".join(cells)}{status}</div>'


def not_run_html(reason: str) -> str:
    return f'<p class="isalab-bad">The program has not run: {text(reason)}</p>'


def _ending(trial: Trial) -> str:
    result = trial.result
    if result.fault:
        return '<b class="isalab-bad">crashed</b>'
    if result.stopped:
        return '<b class="isalab-bad">stopped before its end</b>'
    return f"{term('exit status')} {result.exit_code}"


class CyclesView(ipywidgets.HBox):  # type: ignore[misc]
    """The cycles of a run by cause and by function."""

    def __init__(self, selection: Selection) -> None:
        self.causes, self.functions = Sheet(selection), Sheet(selection)
        super().__init__([self.causes, self.functions])

    def show(self, trial: Trial) -> None:
        result = trial.result
        earlier = trial.earlier.result if trial.earlier and trial.is_complete else None
        total = result.cycles or 1

        def cells(now: int, before: int) -> list[str]:
            was = [f"{before:,}", change(before, now)] if earlier else []
            return [bar(now / total, f"{now:,}"), *was]

        headings = [f"{term('Simulated')} {term('cycles')}", *["Was", "Change"] * bool(earlier)]
        before = earlier.cpi_stack if earlier else {}
        causes = [
            [explained(cause, CAUSE_HELP[cause]), *cells(cycles, before.get(cause, 0))]
            for cause, cycles in sorted(result.cpi_stack.items(), key=lambda item: -item[1])
            if cycles or before.get(cause)
        ]
        self.causes.write(table([term("Cause"), *headings], causes))

        costs = earlier.by_function() if earlier else {}
        hottest = sorted(result.by_function().items(), key=lambda item: -item[1].cycles)[:MAX_ROWS]
        functions = [
            [text(name), *cells(cost.cycles, costs[name].cycles if name in costs else 0)]
            for name, cost in hottest
        ]
        starts = {symbol.name: symbol.address for symbol in result.executable.functions}
        origins = [
            result.executable.origin_at(starts[name]) if name in starts else NOWHERE
            for name, _ in hottest
        ]
        self.functions.write(table(["Function", *headings], functions, pickable=True), origins)

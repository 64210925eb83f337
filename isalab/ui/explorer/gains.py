"""What each optimisation buys: the cycles of the program as the switches go on one by one."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import ipywidgets

from isalab.driver import link_program
from isalab.options import Option, Setting
from isalab.presentation.glossary import marked, term
from isalab.ui.explorer.trial import Build, Trial
from isalab.ui.markup import bar, change, explained, faint, table
from isalab.ui.panes.sheet import Sheet
from isalab.ui.selection import Selection
from isalab.ui.work import Abandoned, Job, Work

ABOUT = (
    "Each row turns one more switch on, in the order of the passes, and simulates the program. "
    "A pass may gain nothing itself, and yet clear the way for a later one."
)


def off_value(option: Option) -> Setting | None:
    """What turns an option off, or None if it only tunes something."""
    if isinstance(option.defaults[0], bool):
        return False
    return "off" if "off" in option.choices else None


def switches_in_order(build: Build) -> list[str]:
    """Those that are on: the passes' in the order in which they first run, and then the rest."""
    options = build.setup.options
    on = [
        name
        for name, value in options.items()
        if off_value(options.declared[name]) not in (None, value)
    ]
    passes = [stage.rstrip("0123456789") for stage in build.code.stages]
    return [name for name in dict.fromkeys(passes + on) if name in on]


def cumulative_cycles(trial: Trial, job: Job) -> Iterator[tuple[str, int]]:
    """Cycles with every switch off (under the name ""), and then after each goes on."""
    names, declared = switches_in_order(trial), trial.setup.options.declared
    known = {str(trial.program.assembly): trial.result.cycles}
    for count, name in enumerate(["", *names]):
        off = {later: off_value(declared[later]) or False for later in names[count:]}
        setup = replace(trial.setup, switches={**trial.setup.switches, **off})
        job.report(f"Compiling with {name or 'nothing on'}", count / (len(names) + 1))
        code = setup.compile(snapshots=False)
        if code.assembly not in known:
            result = setup.run(link_program(code), job)
            if result.stopped or result.fault:
                return
            known[code.assembly] = result.cycles
        if job.stop.is_set():
            return
        yield name, known[code.assembly]


class GainsView(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, selection: Selection) -> None:
        self.sheet, self.work = Sheet(selection).add_class("isalab-gains"), Work()
        self.cycles: dict[str, int] = {}
        super().__init__([self.work, self.sheet])

    def show(self, trial: Trial) -> None:
        self.work.start("Compiling", partial(self._measure, trial))

    def _measure(self, trial: Trial, job: Job) -> None:
        self.cycles = {}
        if not trial.is_complete:
            self.sheet.write(faint("This needs a program that runs to its end."))
            return
        self.sheet.write("")
        with suppress(Abandoned):
            for name, cycles in cumulative_cycles(trial, job):
                self.cycles[name] = cycles
                self.sheet.write(self._chart(trial))
        is_whole = len(self.cycles) > len(switches_in_order(trial))
        about = ABOUT if is_whole else "This is incomplete: a run was stopped, or crashed."
        self.sheet.write(self._chart(trial) + faint(about))

    def _chart(self, trial: Trial) -> str:
        declared = trial.setup.options.declared
        most, rows, idle, before = max([1, *self.cycles.values()]), [], [], 0
        for name, cycles in self.cycles.items():
            if cycles == before:
                idle.append(explained(name, declared[name].help))
                continue
            label = f"+ {explained(name, declared[name].help)}" if name else "every switch off"
            drawn = bar(cycles / most, f"{cycles:,}", width=420)
            rows.append([label, drawn, change(before, cycles)])
            before = cycles
        unchanged = f'<p class="isalab-faint">No change from {", ".join(idle)}.</p>' * bool(idle)
        return table([term("Switch"), marked("[Simulated] [cycles]"), "Change"], rows) + unchanged

"""The job that answers a change: compile, show the `Build`, run, and show the `Trial`.

The code therefore appears even if the program never ends.
"""

import gc
import time
from dataclasses import replace
from typing import Protocol

from isalab import sim
from isalab.compiler.compilation import collector_paused
from isalab.diagnostics import InputError
from isalab.driver import link_program
from isalab.driver.checking import WrongResult
from isalab.driver.training import record_profile
from isalab.ui.explorer.trial import Build, Guide, Input, Setup, Trial
from isalab.ui.work import Abandoned, Job

SENDING_SECONDS = 0.02
LONG_SECONDS = 2  # of work, which leave enough objects for a collection to be felt


class Screen(Protocol):
    trial: Trial | None

    def show_build(self, build: Build) -> None: ...
    def show_trial(self, trial: Trial) -> None: ...
    def show_error(self, error: InputError, build: Build | None = None) -> None: ...
    def show_accusation(self, error: WrongResult) -> None: ...
    def show_stopped(self) -> None: ...


def answer(screen: Screen, setup: Setup, job: Job) -> None:
    """A garbage collection halts every thread, so it waits until the answer has been sent."""
    started = time.thread_time()
    with collector_paused():
        try:
            if setup.guide and not setup.guide.profile:
                _record(screen, setup, setup.guide, job)
            if not setup.guide or setup.guide.profile:
                _try(screen, setup, job)
        except (Abandoned, sim.Stopped):
            if not job.is_replaced:
                screen.show_stopped()
        job.stop.wait(SENDING_SECONDS)
        if time.thread_time() - started > LONG_SECONDS and not job.stop.is_set():
            _set_aside()


def _set_aside() -> None:
    """Collect now, while progress is on show, and keep what is left from later collections.

    Each would search a large program for a second. What dies meanwhile is freed at once, or if it
    is in a cycle, after the next long job.
    """
    gc.unfreeze()
    gc.collect()
    gc.freeze()


def _record(screen: Screen, setup: Setup, guide: Guide, job: Job) -> None:
    """Fill in the profile, from a run without one. That run is then there to compare with."""
    plain = replace(setup, guide=None)
    if not (screen.trial and screen.trial.setup == plain):
        _try(screen, plain, job)
    if not (trial := screen.trial) or trial.setup != plain or job.is_replaced:
        return
    job.report("Recording a profile")
    try:
        guide.profile = record_profile(trial.program, trial.result, stop=job.stop)
        guide.recorded_from = plain
    except InputError as error:
        screen.show_error(error, trial)


def _try(screen: Screen, setup: Setup, job: Job) -> None:
    build, stdin, accusation = None, Input(setup.stdin), None
    try:
        setup.check()  # an override may not suit the machine that has just been chosen
        build = Build(setup, setup.compile())
        if job.is_replaced:
            return
        job.report("Drawing")
        screen.show_build(build)
        job.report("Linking")
        program = link_program(build.code)
        job.report("Simulating")
        result = setup.run(program, job, stdin)
    except WrongResult as error:
        result, accusation = error.result, error
    except InputError as error:
        screen.show_error(error, build)
        return
    if build and not job.is_replaced:
        lacked_input, earlier = stdin.was_read and not setup.stdin, _to_compare(screen.trial, setup)
        screen.show_trial(Trial(setup, build.code, program, result, lacked_input, earlier))
        if accusation:
            screen.show_accusation(accusation)


def _to_compare(trial: Trial | None, setup: Setup) -> Trial | None:
    """The last complete run, unless it was of another program altogether."""
    if trial and trial.setup.files.keys().isdisjoint(setup.files):
        return None
    if trial and not trial.is_complete:
        return trial.earlier
    return trial and replace(trial, earlier=None)

"""The views in Chromium: the time to first paint, and from a control to the repainted page.

A view that takes longer than its target must show progress and Stop instead, so the row then gives
the time until it does, and the whole time in its note. For a control, warm is the median of the
uses after the first. Peak memory is the kernel's, from the view's opening to the end of the row.
"""

import os
import re
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from itertools import groupby
from operator import sub
from pathlib import Path
from typing import NamedTuple

import psutil

from features.cases import ISALAB, NO_WAIT, Case, Clock, Failed, Row, finish
from features.shell import FIRST_START
from features.views import SETUP, VIEWS, Control

WATCH = Path(__file__).with_name("watch.js").read_text().rstrip(";\n")
PROGRESS_SECONDS = 0.5  # progress is held back for 0.15, so that it does not flicker
APP_SECONDS = 5
PATIENCE = 40_000  # milliseconds, for a control to appear or for the page to show any sign of life
FIRST_EXPLORER = r"""[...jupyterapp.shell.currentWidget.content.model.cells].findIndex(
  (cell) => cell.type === "code" && /%%isalab|explore\(/.test(cell.sharedModel.source))"""
SET_CELL = """text => {
  const notebook = jupyterapp.shell.currentWidget.content;
  notebook.activeCell.model.sharedModel.setSource(text);
  notebook.activeCell.model.outputs.clear();
  notebook.activate();
}"""


class Use(NamedTuple):
    """Seconds from the act, and seconds of CPU until the page was still."""

    answered: float
    stop: float | None  # when Stop showed, if it did
    kernel: float
    browser: float


def cases(inputs):
    yield Case("browser", "first start: the tour's first result", _tour, FIRST_START, judged="cold")
    yield Case("browser", "lab --app: a page's first result", _app, APP_SECONDS)
    for each in [None, *inputs]:
        for name, view in VIEWS.items():
            if view.takes_a_program == bool(each):
                seconds = each.allow(NO_WAIT) if each else NO_WAIT
                opening = f"{name}, first paint" if view.controls else name
                yield Case("browser", opening, (name, None), seconds, each)
                for label, control in view.controls.items():
                    yield Case("browser", f"{name}, {label}", (name, control), control.target, each)


def measure(wanted, scratch):
    sys.path.insert(0, str(Path(__file__).parents[2]))
    from tests.ui.browser import Lab, chromium, jupyterlab

    with chromium(shutil.which("chromium") or sys.exit("This needs chromium on PATH.")) as browser:
        while wanted and callable(wanted[0].how):  # these start servers of their own
            yield (case := wanted.pop(0)).how(case, browser, scratch)
        if not wanted:
            return
        with jupyterlab(Path(tempfile.mkdtemp(dir=scratch))) as server:
            for each, its_cases in groupby(wanted, lambda case: case.input):
                lab = Lab(browser, server)
                setup = SETUP.format(files=[*map(str, each.files)] if each else [])
                lab.run(setup if each else setup.partition("\nfiles")[0])
                lab.page.set_default_timeout(PATIENCE)
                for name, of_view in groupby(its_cases, lambda case: case.how[0]):
                    yield from _measure_view(lab, VIEWS[name], list(of_view))
                lab.close()


def _tour(case, browser, scratch):
    """What `isalab lab` does, with empty caches and then again, and the tour up to its explorer."""
    from tests.ui.browser import Lab, jupyterlab

    times, caches = [], os.environ["ISALAB_CACHE_DIR"]
    os.environ["ISALAB_CACHE_DIR"] = tempfile.mkdtemp(dir=scratch)
    for is_cold in True, False:
        started = time.perf_counter()
        if is_cold:
            finish([*ISALAB, "warm"])
        with jupyterlab(Path(tempfile.mkdtemp(dir=scratch))) as server:
            (lab := Lab(browser, server)).open("notebooks/01-tour.ipynb")
            for _ in range(lab.page.evaluate(FIRST_EXPLORER) + 1):
                lab.command("notebook:run-cell-and-select-next")
            lab.page.wait_for_selector(VIEWS["explore"].drawn, state="attached")
            times.append(time.perf_counter() - started)
            megabytes = _peak()
            lab.close()
    os.environ["ISALAB_CACHE_DIR"] = caches
    return Row(case, *times, megabytes)


def _app(case, browser, scratch):
    """The first visitor, and the next."""
    from tests.ui.browser import Lab
    from tests.ui.test_app import served

    times = []
    with served(Path(tempfile.mkdtemp(dir=scratch))) as server:
        for lab in Lab(browser, server), Lab(browser, server):
            started = time.perf_counter()
            lab.page.goto(f"{server.url}/?token={server.token}")
            lab.page.wait_for_selector(VIEWS["explore"].drawn)
            times.append(time.perf_counter() - started)
            megabytes = _peak()
            lab.context.close()
    return Row(case, *times, megabytes)


def _measure_view(lab, view, its_cases):
    from playwright.sync_api import Error

    def open_view():
        lab.page.evaluate(SET_CELL, view.cell)
        run_cell = Control(lambda *_: lab.page.keyboard.press("Control+Enter"), view.drawn)
        return _timed(lab, run_cell, 0, is_first_paint=True)

    lab.page.evaluate(SET_CELL, view.before)
    lab.command("notebook:run-cell")
    _kernel_file("clear_refs").write_text("5")  # resets the peak
    is_open = False
    for case in its_cases:
        try:
            if control := case.how[1]:
                is_open = is_open or open_view()
                times = [_timed(lab, control, n) for n in range(control.uses)]
            else:
                times = is_open = [open_view(), open_view()]
            yield _row(case, times)
        except (Error, Failed) as error:
            yield Row.failure(case, str(error).partition("\n    at ")[0].partition("\nCall log")[0])


def _timed(lab, control, n, is_first_paint=False):
    before = _cpu()
    lab.page.evaluate(
        WATCH, [control.answer, is_first_paint, control.is_stopped, control.still, PATIENCE]
    )
    control.use(lab.page.locator(".jp-OutputArea .isalab").first, n)
    return Use(*lab.page.evaluate("window.timed"), *map(sub, _cpu(), before))


def _cpu():
    """The seconds that the kernels have taken, and the browser's pages."""
    family = _family() if Clock.is_cpu else []
    words = "ipykernel_launcher", "--type=renderer"
    parts = ([each for each, command in family if word in command] for word in words)
    return [sum(sum(each.cpu_times()[:2]) for each in part) for part in parts]


def _row(case, times):
    def summary(figures):
        return figures[0], statistics.median(figures[1:]) if figures[1:] else None

    row, notes = Row(case, *summary([use.answered for use in times]), _peak()), []
    judged = times[1:] or times
    control, has_stop = case.how[1], all(use.stop or use.answered <= case.target for use in judged)
    if row.gap > 1 and has_stop and not (control and control.must_answer):
        end = "pressed, it ends at" if control and control.is_stopped else "the answer takes"
        notes += [f"until progress and Stop; {end} {getattr(row, row.judged):.2f} s"]
        row.cold, row.warm = summary([min(use.answered, use.stop or use.answered) for use in times])
        row.case = case._replace(target=max(case.target, PROGRESS_SECONDS))
    if Clock.is_cpu:
        *_, kernel, browser = zip(*judged, strict=True)
        kernel, browser = statistics.median(kernel), statistics.median(browser)
        notes += [f"CPU: kernel {kernel:.2f} s, browser {browser:.2f} s"]
    row.note = "; ".join(notes)
    return row


def _family():
    """Each process that this one has started, with its command."""
    family = []
    for each in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            family.append((each, " ".join(each.cmdline())))
    return family


def _kernel_file(name):
    kernels = [each for each, command in _family() if "ipykernel_launcher" in command]
    return Path("/proc", str(max(kernels, key=psutil.Process.create_time).pid), name)


def _peak():
    return int(re.search(r"VmHWM:\s*(\d+)", _kernel_file("status").read_text())[1]) >> 10

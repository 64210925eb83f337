"""Long work behind a widget.

A kernel hears widgets only while its main thread is idle, and an exception in a callback goes
unseen. So work runs on a thread, one job at a time, and a new job stops and replaces the last.
"""

import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import Any

import anywidget
from traitlets import Dict

from isalab import confinement, progress
from isalab.diagnostics import InputError, printable

# Work that ends sooner shows no progress, which would only flicker. With the page's own time,
# either the answer or Stop is on the screen in 0.2 s.
QUIET_SECONDS = 0.15


class Abandoned(BaseException):
    """Ends a compilation whose job was stopped. No handler of faults may hear it."""


class Job:
    """What a running task knows of the outside."""

    def __init__(self, label: str, task: "Task") -> None:
        self.label, self.task = label, task
        self.fraction: float | None = None
        self.step = ""  # of a compilation
        self.stop = threading.Event()  # set by the Stop button, and by a newer job
        self.is_replaced = False  # if so, its result is no longer wanted

    def report(self, label: str, fraction: float | None = None) -> None:
        """Say how far the task is. This is cheap: the page is told a few times a second."""
        self.label, self.fraction, self.step = label, fraction, ""

    def reached(self, step: str) -> None:
        """Hear of a step of the compiler's, and go no further if the job was stopped."""
        self.step = step
        if self.stop.is_set():
            raise Abandoned


Task = Callable[[Job], None]


class Work(anywidget.AnyWidget):
    """Runs tasks, and shows their progress, a Stop button and any exception. Otherwise empty."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    status: "Dict[str, Any]" = Dict().tag(sync=True)

    def __init__(self) -> None:
        super().__init__()
        self.on_msg(lambda *_: self.stop())
        self.add_class("isalab-work")
        self.error: Exception | None = None  # what the last task raised
        self._changed = threading.Condition()
        self._running: Job | None = None
        self._waiting: Job | None = None

    def start(self, label: str, task: Task) -> None:
        """Run `task(job)` on a thread, once the task before it has stopped."""
        with self._changed:
            job = Job(label, task)
            if self._running:
                self._running.is_replaced = True
                self._running.stop.set()
                self._waiting = job
            else:
                self._running = job
                threading.Thread(target=self._run_jobs, daemon=True).start()
                threading.Thread(target=self._show_progress, daemon=True).start()

    def stop(self) -> None:
        with self._changed:
            for job in filter(None, (self._running, self._waiting)):
                job.stop.set()

    def wait(self) -> None:
        """Block until there is nothing left to do, and raise what the last task raised."""
        with self._changed:
            self._changed.wait_for(lambda: not self._running)
        if self.error:
            raise self.error

    def _run_jobs(self) -> None:
        job = self._running
        while job:
            error = None
            try:
                with suppress(Abandoned), progress.listening(job.reached):
                    job.task(job)
            except Exception as raised:
                error = raised
            with self._changed:
                job = self._running = self._waiting
                self._waiting = None
                if not job:
                    self.error = error
                    self.status = {"failure": failure_html(error)} if error else {}
                    self._changed.notify_all()

    def _show_progress(self) -> None:
        with self._changed:
            while not self._changed.wait(QUIET_SECONDS) and (job := self._running):
                words = f"{job.label} ({job.step})" if job.step else job.label
                self.status = {"words": printable(words), "fraction": job.fraction}


def failure_html(error: Exception) -> str:
    """Bad input is shown as its message; a fault of the lab's own, with its traceback."""
    if isinstance(error, InputError):
        return f'<pre class="isalab-bad" role="alert">{escape(printable(str(error)))}</pre>'
    summary = f"isalab failed: {type(error).__name__}: {error}".splitlines()[0]
    if confinement.current():  # a traceback would show a visitor the server's folders
        return f'<pre class="isalab-bad" role="alert">isalab failed: {type(error).__name__}</pre>'
    details = "".join(traceback.format_exception(error))
    return (
        f'<details class="isalab-bad" role="alert"><summary>{escape(printable(summary))}</summary>'
        f"<pre>{escape(printable(details))}</pre></details>"
    )

"""What views ask of a run: that it can be stopped, its C lines, and its output."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from isalab import confinement
from isalab.diagnostics import InputError, Origin, printable
from isalab.sim import Result, Stopped
from isalab.ui.markup import faint, text
from isalab.ui.work import Job, Task

MAX_INSTRUCTIONS = 1_000_000_000  # so that a forgotten endless loop does not drain the battery
MAX_SHOWN = 20_000  # bytes of each stream


def check_run(given: object) -> None:
    if not isinstance(given, Result):
        raise InputError(f"error: give runs, as from program.run(), and not {given!r:.60}")


def check_timed(given: Result, view: str) -> None:
    check_run(given)
    if not (given.machine and given.instructions):
        raise InputError(f"error: the {view} view needs a run on a machine, with timing")


def bounded(job: Job) -> dict[str, Any]:
    """The keywords that give a new run its limit, its progress and its Stop."""

    def progress(count: int) -> None:
        job.report(f"Simulating: {count / 1e6:,.0f} million instructions")

    most = bounds.instructions if (bounds := confinement.current()) else MAX_INSTRUCTIONS
    return {"max_instructions": most, "progress": progress, "stop": job.stop}


def stoppable(task: Task, on_stop: Callable[[], None]) -> Task:
    """A task that ends quietly on `Stopped`, and calls `on_stop` unless another takes its place."""

    def run(job: Job) -> None:
        try:
            task(job)
        except Stopped:
            if not job.is_replaced:
                on_stop()

    return run


def watched(job: Job, instructions: int) -> dict[str, Any]:
    """The keywords that give a replay of about this length its progress bar and its Stop."""

    def progress(done: int) -> None:
        job.report("Replaying the run", min(1, done / max(1, instructions)))

    return {"progress": progress, "stop": job.stop}


def line_at(result: Result, address: int) -> Origin:
    """The C line of an instruction. With no such line, line 0 of a file named as its function."""
    origin = result.executable.origin_at(address)
    if origin.line:
        return origin._replace(column=0)
    function = result.executable.function_at(address)
    return Origin(f"{function.name}()" if function else "(no line)", 0, 0)


def line_label(result: Result, origin: Origin) -> str:
    """A line's place, and its text if that is known."""
    lines = result.sources.get(origin.file, "").split("\n", origin.line)
    code = " ".join(lines[origin.line - 1].split()) if 0 < origin.line <= len(lines) else ""
    place = Origin(PurePath(origin.file).name, origin.line, 0)
    return printable(f"{place}  {code}".strip())


def output_html(result: Result) -> str:
    """What the program printed, and its fault."""
    html = _stream_html(result.stdout, "") + _stream_html(result.stderr, "isalab-bad")
    if result.fault:
        html += f'<pre class="isalab-bad">{text(result.fault)}</pre>'
    return html or faint("The program printed nothing.")


def _stream_html(data: bytes, css_class: str) -> str:
    if not data:
        return ""
    shown = f'<pre class="{css_class}">{text(data[:MAX_SHOWN].decode(errors="replace"))}</pre>'
    return shown + faint(f"Only the first {MAX_SHOWN:,} bytes are shown.") * (len(data) > MAX_SHOWN)

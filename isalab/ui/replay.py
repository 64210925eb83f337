"""What views ask of a run: stoppable replays, and its C lines."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any

from isalab.diagnostics import Origin, printable
from isalab.sim import Result, Stopped
from isalab.ui.work import Job, Task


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
    text = " ".join(lines[origin.line - 1].split()) if 0 < origin.line <= len(lines) else ""
    place = Origin(PurePath(origin.file).name, origin.line, 0)
    return printable(f"{place}  {text}".strip())

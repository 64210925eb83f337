"""Grading a student's notebook: their cells run in order, with the course's own checks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook

from isalab.course.lessons import Exercise, Lesson, read_lesson
from isalab.diagnostics import InputError
from isalab.lab import copy_course

MAX_COMMENT = 300

Step = str | Exercise  # code to run, or a check to score


@dataclass(frozen=True)
class Mark:
    lesson: str
    exercise: str
    points: float
    out_of: float
    comment: str  # why the points were lost


def notebooks_in(place: Path) -> list[Path]:
    """A file, or the notebooks anywhere in a folder but Jupyter's hidden spare copies."""
    if place.is_file():
        return [place]
    found = [
        path
        for path in sorted(place.rglob("*.ipynb"))
        if not any(part.startswith(".") for part in path.relative_to(place).parts)
    ]
    if not found:
        cause = "this folder has no notebook" if place.exists() else "no such file or folder"
        raise InputError(f"{place}: error: {cause}")
    return found


def grade(path: Path, course: Sequence[Lesson], timeout: int) -> list[Mark]:
    """A mark for each exercise of the lesson that this notebook is a copy of."""
    work = read_lesson(path)
    lesson = max(course, key=lambda it: (len(it.names & work.names), it.name == work.name))
    if not lesson.names & work.names and lesson.name != work.name:
        raise InputError(f"{path}: error: neither its cells nor its name are those of a lesson")
    failures = _failures(list(_steps(work, lesson)), timeout)
    return [
        Mark(lesson.name, it.name, 0, it.points, failures[it])
        if it in failures
        else Mark(lesson.name, it.name, it.points, it.points, "")
        for it in lesson.exercises
    ]


def _steps(work: Lesson, lesson: Lesson) -> Iterator[Step]:
    """Each check runs where the student's copy of it is, or last if they have none."""
    waiting = {it.name: it for it in lesson.exercises}
    slow = {cell.source for cell in lesson.cells if cell.is_slow}
    for cell in work.cells:
        if cell.name in waiting:
            yield waiting.pop(cell.name)
        elif cell.source.strip() and cell.source not in slow:
            yield cell.source
    yield from waiting.values()


def _failures(steps: list[Step], timeout: int) -> dict[Exercise, str]:
    """A cell that hangs or ends the kernel costs only what needs it: the rest run again."""
    failures: dict[Exercise, str] = {}
    dropped = ""
    while True:
        replies, accident = _run(steps, timeout)
        if not accident:
            break
        culprit = steps.pop(len(replies))
        if isinstance(culprit, Exercise):
            failures[culprit] = f"The check {accident}."
        else:
            dropped = f" (A cell that {accident} was left out.)"
    for step, reply in zip(steps, replies, strict=True):
        if isinstance(step, Exercise) and reply["status"] != "ok":
            failures[step] = _comment(reply) + dropped
    return failures


class _Client(NotebookClient):
    def create_kernel_manager(self) -> Any:
        """This Python's own kernel. One that is registered under its name may lack isalab."""
        manager = super().create_kernel_manager()
        manager.kernel_spec_manager = KernelSpecManager(kernel_dirs=[])
        return manager

    def output(self, *args: Any, **keywords: Any) -> None:
        """Keep no output: a loop that prints for ever would fill the memory."""


def _run(steps: Sequence[Step], timeout: int) -> tuple[list[Any], str]:
    """The kernel's reply to each step that ended, and what became of the next if one did not."""
    replies: list[Any] = []
    # The given cells run again with each check, in case the student changed what they define.
    sources = [it if isinstance(it, str) else "\n".join([*it.given, it.check]) for it in steps]
    client = _Client(
        new_notebook(cells=[*map(new_code_cell, sources)]),  # type: ignore[no-untyped-call]
        kernel_name="python3",
        timeout=timeout,
        allow_errors=True,
        store_widget_state=False,
        shutdown_kernel="immediate",
        on_cell_executed=lambda execute_reply, **_: replies.append(execute_reply["content"]),
    )
    client.log.disabled = True
    with TemporaryDirectory() as folder:
        copy_course(Path(folder))
        try:
            client.execute(cwd=Path(folder, "notebooks"), stdout=DEVNULL, stderr=DEVNULL)
        except CellTimeoutError:
            return replies, f"took over {timeout} s"
        except DeadKernelError:
            return replies, "ended the kernel"
    return replies, ""


def _comment(reply: Any) -> str:
    name, text = reply.get("ename", reply["status"]), reply.get("evalue", "")
    words = re.sub(r"[\x00-\x20\x7f-\x9f]+", " ", text if name == "NotYet" else f"{name}: {text}")
    return words[:MAX_COMMENT]

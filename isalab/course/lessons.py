"""Reading a lesson. Its cells' roles are in nbgrader's metadata, so both graders agree on them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from isalab.diagnostics import InputError
from isalab.paths import read_file

SLOW = "slow"  # the tag of a cell that only shows a result, and that grading can leave out


@dataclass(frozen=True)
class Cell:
    """A code cell. One with no role in grading has no name."""

    source: str
    name: str = ""
    is_answer: bool = False
    is_given: bool = False  # locked, and holds definitions that checks may use
    points: float | None = None  # only a check has them
    is_slow: bool = False


@dataclass(frozen=True)
class Exercise:
    name: str
    points: float
    given: tuple[str, ...]  # the lesson's given cells, as far as this exercise
    check: str


@dataclass(frozen=True)
class Lesson:
    name: str
    cells: list[Cell]

    @property
    def names(self) -> set[str]:
        return {cell.name for cell in self.cells if cell.name}

    @property
    def exercises(self) -> list[Exercise]:
        found, given = [], []
        for cell in self.cells:
            if cell.is_given:
                given.append(cell.source)
            elif cell.points is not None:
                found.append(Exercise(cell.name, cell.points, tuple(given), cell.source))
        return found


def read_lesson(path: Path) -> Lesson:
    """The course's own notebook, or a student's copy of it."""
    data = read_file(str(path))
    try:
        notebook = nbformat.convert(nbformat.reader.reads(data), 4)  # type: ignore[no-untyped-call]
        return Lesson(path.stem, [_cell(it) for it in notebook.cells if it.cell_type == "code"])
    except (ValueError, TypeError, AttributeError, KeyError, nbformat.ValidationError):
        raise InputError(f"{path}: error: this is not a notebook, or it is damaged") from None


def _cell(cell: Any) -> Cell:
    role = cell.metadata.get("nbgrader", {})
    is_answer, is_check = bool(role.get("solution")), bool(role.get("grade"))
    return Cell(
        "".join(cell.source),
        str(role.get("grade_id", "")),
        is_answer,
        bool(role.get("locked")) and not is_check,
        float(role["points"]) if is_check and not is_answer else None,  # both: marked by hand
        SLOW in cell.metadata.get("tags", ()),
    )

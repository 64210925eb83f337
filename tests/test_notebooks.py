"""The course: each lesson has the same parts, runs as a student would run it, and tells the truth.

A lesson runs once, in a real kernel. Its exercises need only its given cells, so they run here.
"""

import re
import tomllib
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from isalab.course import NotYet
from isalab.course.lessons import read_lesson
from isalab.lab import copy_course
from isalab.paths import NOTEBOOKS

TESTS = Path(__file__).parent
PATHS = sorted(NOTEBOOKS.glob("*.ipynb"))
LESSONS = [read_lesson(path) for path in PATHS]
EXERCISES = [(lesson, exercise) for lesson in LESSONS for exercise in lesson.exercises]
each_lesson = pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)


def solutions_to(lesson):
    return tomllib.loads((TESTS / "solutions" / f"{lesson.name}.toml").read_text())


def is_check(cell):
    return cell.metadata.get("nbgrader", {}).get("grade", False)


@each_lesson
def test_is_stored_without_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert not [cell for cell in notebook.cells if cell.get("outputs")]
    assert "widgets" not in notebook.metadata


@each_lesson
def test_has_the_parts_of_a_lesson(path):
    cells = nbformat.read(path, as_version=4).cells
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert "**Aim:**" in cells[0].source and "**Assumes:**" in cells[0].source
    assert text.count("**Predict:**") >= 3
    assert all((NOTEBOOKS / link).exists() for link in re.findall(r"\]\(([^)#]+)", text))
    for following in PATHS[PATHS.index(path) + 1 :][:1]:
        assert f"]({following.name})" in cells[-1].source
    checks = [n for n, cell in enumerate(cells) if is_check(cell)]
    assert len(checks) == text.count("<i>Hint</i>") >= 2
    for n in checks:
        assert cells[n - 1].metadata.nbgrader.solution
        assert cells[n].metadata.tags == ["raises-exception"]  # so Run All goes on past it
    lesson = read_lesson(path)
    assert list(solutions_to(lesson)) == [exercise.name for exercise in lesson.exercises]


def test_no_two_cells_of_the_course_share_a_name():
    names = [cell.name for lesson in LESSONS for cell in lesson.cells if cell.name]
    assert len(names) == len(set(names))


def test_the_tour_and_the_manual_list_every_lesson():
    tour, manual = PATHS[0].read_text(), (TESTS.parent / "docs/course.md").read_text()
    assert [path.name for path in PATHS[1:] if path.name not in tour] == []
    for lesson in LESSONS:
        [row] = [line for line in manual.splitlines() if f"/{lesson.name}.ipynb)" in line]
        assert row.endswith(f"| {sum(it.points for it in lesson.exercises):g} |")


@each_lesson
def test_runs_and_shows_what_its_text_claims(path, tmp_path):
    copy_course(tmp_path)
    notebook = nbformat.read(path, as_version=4)
    claims = (
        f"import sys; sys.path.append({str(TESTS.parent)!r})\n"
        f"from tests.course.claims import verify; verify({path.stem!r}, globals())"
    )
    place = next(n for n, cell in enumerate(notebook.cells) if "## Exercises" in cell.source)
    notebook.cells.insert(place, nbformat.v4.new_code_cell(claims))
    NotebookClient(notebook, timeout=600, store_widget_state=False).execute(
        cwd=tmp_path / "notebooks"
    )
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    assert len(nbformat.writes(notebook).encode()) < 500_000
    for cell in filter(is_check, notebook.cells):  # unanswered, it fails in one line
        [error] = cell.outputs
        assert error.ename == "NotYet" and len(error.traceback) == 1, error


@pytest.mark.parametrize("lesson, exercise", EXERCISES, ids=lambda it: it.name)
def test_the_solution_passes_and_wrong_answers_get_their_hints(lesson, exercise, capsys):
    def check(*answers):
        exec("\n".join([*exercise.given, *answers, exercise.check]), {"__name__": "__main__"})

    solution = solutions_to(lesson)[exercise.name]
    check(solution["right"])
    assert capsys.readouterr().out.endswith("Right.\n")
    for hint, wrong in solution["wrong"].items():
        with pytest.raises(NotYet, match=re.escape(hint)):
            check(solution["right"], wrong)
        assert "Right." not in capsys.readouterr().out


def test_a_students_copy_has_no_solutions(tmp_path):
    copy_course(tmp_path)
    assert sorted(path.name for path in (tmp_path / "notebooks").iterdir()) == [
        path.name for path in PATHS
    ]
    assert not list(tmp_path.rglob("*solution*"))

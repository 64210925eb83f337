"""The lesson on disambiguation: what its text claims, and that its exercises work."""

from contextlib import chdir
from types import SimpleNamespace

import nbformat
import pytest

from isalab.paths import NOTEBOOKS
from isalab.ui.alias.trips import Trips
from tests.ui.exercises import assert_tells_right_from_wrong

NOTEBOOK = nbformat.read(NOTEBOOKS / "07-disambiguation.ipynb", as_version=4)
CELLS = [cell.source for cell in NOTEBOOK.cells if cell.cell_type == "code"]
# For each exercise, the name that takes the answer, a right one, and wrong ones.
ANSWERS = {
    "largest": ("4064", ["4072"]),
    "in_a_gap": ("-36", ["0", "-24"]),
    "refused": ("(N - 1) * h + 2 * S - 1", ["N * h + S", "11"]),
    "my_gap": ("1028", ["4", "1027", "1029", "2052"]),
}


@pytest.fixture(scope="module")
def lesson():
    lesson = SimpleNamespace(views=[])
    with chdir(NOTEBOOKS):
        for cell in CELLS:
            body, _, last = cell.rpartition("\n")
            is_view = last.startswith("isalab.disambiguate")
            exec(f"{body}\nviews.append({last})" if is_view else cell, vars(lesson))
    return lesson


def test_claims_about_the_equations(lesson):
    scale, strided = (view.solution.problem for view in lesson.views)
    assert [d for d in (0, 4, -4, -12) if Trips(scale, d).hits] == [-4]
    assert not Trips(strided, -24).hits
    _, pairwise, exact = lesson.views[1]._outcomes
    assert (pairwise.check.cost, exact.check.cost) == (4, 7)
    assert sum(exact.accepts(d) - pairwise.accepts(d) for d in range(4096)) == 9
    lesson.views[1].step.value = 7
    assert lesson.views[1].solution.intervals == lesson.alias.solve(lesson.copy, 7, 2).intervals
    assert lesson.general.subs(h=4, N=2, S=4).intervals == lesson.thesis.intervals == [(0, 4084)]


def test_claims_about_the_pass(lesson):
    assert "N = 3" in str(lesson.checked.remarks)
    slow = lesson.plain.run("inorder4").cycles
    assert lesson.checked.run("inorder4").cycles < slow / 1.2
    assert [gap for gap, count in lesson.cycles.items() if count < slow / 1.2] == [0, 4, 1024]
    counted = " ".join(map(str, range(1, 13)))
    assert [name for name, text in lesson.printed.items() if counted not in text] == ["range"]


@pytest.mark.parametrize("name", ANSWERS)
def test_an_exercise_tells_right_from_wrong(lesson, name, capsys):
    assert_tells_right_from_wrong(CELLS, lesson, name, ANSWERS[name], capsys)

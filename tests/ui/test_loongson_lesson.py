"""The lesson on Loongson tuning: what its text claims, and that its exercises work."""

from types import SimpleNamespace

import nbformat
import pytest

from isalab.paths import NOTEBOOKS
from tests.ui.exercises import assert_tells_right_from_wrong

NOTEBOOK = nbformat.read(NOTEBOOKS / "09-loongson-tuning.ipynb", as_version=4)
CELLS = [cell.source for cell in NOTEBOOK.cells if cell.cell_type == "code"]
# For each exercise, the name that takes the answer, a right one, and wrong ones.
ANSWERS = {
    "wrongly_rounded": ("102.5", ["101.5", "102.4", "2.5"]),
    "largest": ("11", ["8", "16"]),
    "longs": ("1_000_000", ["1000"]),
}


@pytest.fixture(scope="module")
def lesson():
    """Up to the pictures, and without the views."""
    lesson = SimpleNamespace()
    for cell in CELLS:
        if "show_images" in cell:
            return lesson
        body, _, last = cell.rpartition("\n")
        exec(body if last.startswith("isalab.") else cell, vars(lesson))


def test_claims_about_hi_and_lo(lesson):
    old, new = lesson.hilo.run(), lesson.direct.run()
    assert "mflo" in str(lesson.hilo.assembly) and "mflo" not in str(lesson.direct.assembly)
    assert (old.instructions - new.instructions) / 10_000 == pytest.approx(1, abs=0.05)
    assert old.cpi_stack["serialisation"] > old.cycles / 4 > 100 * new.cpi_stack["serialisation"]
    assert lesson.gain(lesson.hilo, lesson.direct) > 5 * lesson.gain(
        lesson.hilo, lesson.direct, "gs464e"
    )


def test_a_box_changes_the_answer(lesson):
    lesson.kernel.value = "pidigits.c"
    assert lesson.answer.value.endswith("+0.0%")
    lesson.boxes["gs_muldiv"].value = True
    assert float(lesson.answer.value.split()[-1].rstrip("%")) > 10


def test_claims_about_rounding(lesson):
    lines = lesson.rounding.run(stdin="1.3 1.5 2.5 -0.3 1e30 -inf nan").stdout.decode().splitlines()
    bare, exact = ([line.split()[n] for line in lines] for n in (2, 4))
    assert exact == ["1", "2", "3", "-0", "1e+30", "-inf", "nan"]
    assert [a == b for a, b in zip(bare, exact, strict=True)] == [True] * 2 + [False] * 5


@pytest.mark.parametrize("name", ANSWERS)
def test_an_exercise_tells_right_from_wrong(lesson, name, capsys):
    assert_tells_right_from_wrong(CELLS, lesson, name, ANSWERS[name], capsys)

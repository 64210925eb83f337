"""The lessons on pipelines and caches: what their text claims, and that their exercises work."""

import nbformat
import pytest

import isalab
from isalab.paths import NOTEBOOKS

FOUR_SUMS = [
    ("odd = 0", "odd = 0, third = 0, fourth = 0"),
    ("i += 2", "i += 4"),
    ("odd += a[i + 1];", "odd += a[i + 1]; third += a[i + 2]; fourth += a[i + 3];"),
    ("sum + odd", "sum + odd + third + fourth"),
]
# For each exercise, the start of its cell, and edits that make a right and a wrong answer.
ANSWERS = {
    "cycles_an_addition =": ([("= None", "= 5")], [("= None", "= 10")]),
    "MY_SUMS =": (FOUR_SUMS, [("pass < 100", "pass != 100")]),
    "MY_COINS =": ([("if (heads[i])", ""), ("wins++", "wins += heads[i]")], [("wins++", "++wins")]),
    "its_set =": ([("= None", "= 13")], [("= None", "= 5")]),
    "addresses =": (
        [("[]", "[0, 2048, 4096, 6144, 8192]")],
        [("[]", "[0, 1024, 2048, 3072, 4096]")],
    ),
    "TRANSPOSE =": ([("to[256][256]", "to[256][272]")], []),
}


class Lesson:
    """A notebook's cells, run here. `views` are those that it shows, in order."""

    def __init__(self, name):
        notebook = nbformat.read(NOTEBOOKS / name, as_version=4)
        self.cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
        self.views = []
        for cell in self.cells:
            body, _, last = cell.rpartition("\n")
            if last.startswith(("isalab.pipeline", "isalab.caches")):
                cell = f"{body}\nviews.append({last})"
            exec(cell, vars(self))
        for view in self.views:
            view.work.wait()

    def answer(self, start, edits):
        [cell] = [cell for cell in self.cells if cell.startswith(start)]
        for old, new in edits:
            assert old in cell
            cell = cell.replace(old, new, 1)
        check = self.cells[-1].replace("False", "True") if start == "TRANSPOSE =" else ""
        exec(f"{cell}\n{check}", dict(vars(self)))


@pytest.fixture(scope="module")
def pipelines():
    return Lesson("04-pipelines.ipynb")


@pytest.fixture(scope="module")
def caches():
    return Lesson("05-caches.ipynb")


def test_claims_about_pipelines(pipelines):
    lesson, machine = pipelines, isalab.load_machine("sw3231")
    assert lesson.simple.ipc < 1
    assert lesson.views[0].diagrams[0].chosen_arrows("waited for")
    assert machine.timing("fadd")[:2] == (6, 1) and len(machine.timing("fadd").ports) == 2
    assert lesson.one.cycles == pytest.approx(600_000, rel=0.05)
    assert lesson.two.cycles == pytest.approx(lesson.one.cycles / 2, rel=0.08)
    assert lesson.two.instructions == pytest.approx(lesson.one.instructions, rel=0.01)
    assert lesson.out_of_order.cycles < 0.8 * lesson.in_order.cycles
    tosses = lesson.tosses
    assert max(tosses, key=lambda odds: tosses[odds].cycles) == 64
    assert max(tosses, key=lambda odds: tosses[odds].instructions) == 128
    assert tosses[64].branch_mispredicts == pytest.approx(10_000, rel=0.05)
    assert any("misprediction" in row.note for row in lesson.views[-1].diagrams[0].rows)


def test_claims_about_caches(caches):
    walk, matrix, rivals, _ = (view.report.references for view in caches.views)
    assert walk.query("owner == 'a'")[["references", "misses"]].sum().tolist() == [64, 16]
    assert "miss" in caches.views[0].text.value and "<b>a</b>:" in caches.views[0].text.value
    rows, columns = matrix.query("owner == 'm'").groupby("line").sum().itertuples()
    assert rows.misses == pytest.approx(4096, abs=1) and columns.misses > 0.995 * 65_536
    assert columns.conflict > columns.capacity
    arrays = rivals.query("owner in ('a', 'b')")
    assert arrays.hit.sum() == 0 and arrays.set.nunique() == 128 / 4
    assert caches.two_way.dcache_misses < 100 and caches.two_way.cycles < 0.6 * caches.direct.cycles
    misses = caches.misses.set_index(["size", "ways"]).misses
    assert misses[16384, 2] == pytest.approx(misses[8192, 2], rel=0.01)
    assert misses[32768, 1] < 250 < misses[16384, 1] < 0.8 * misses[16384, 4]
    assert caches.mine.dcache_misses == pytest.approx(78_000, rel=0.02)


@pytest.mark.parametrize("start", ANSWERS)
def test_an_exercise_tells_right_from_wrong(pipelines, caches, start, capsys):
    lesson = pipelines if any(cell.startswith(start) for cell in pipelines.cells) else caches
    right, wrong = ANSWERS[start]
    lesson.answer(start, right)
    assert capsys.readouterr().out.endswith("Right.\n")
    with pytest.raises(AssertionError, match=r"\w"):
        lesson.answer(start, wrong)

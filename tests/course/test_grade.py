"""`isalab grade`, on a small course of a lecturer's own and on the real one."""

import csv
import json
import subprocess
import sys
import tomllib
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from isalab.cli import main
from isalab.paths import NOTEBOOKS


def cell(source, name, **role):
    return new_code_cell(source, metadata={"nbgrader": {"grade_id": name, **role}})


def homework(x="None", y="None"):
    return [
        cell("LIMIT = 10", "given", locked=True),
        new_code_cell("raise SystemExit", metadata={"tags": ["slow"]}),
        cell(f"x = {x}", "x-answer", solution=True),
        cell("assert x == LIMIT, 'Count again.'", "x", grade=True, locked=True, points=1),
        cell(f"y = {y}", "y-answer", solution=True),
        cell("assert y() == 2 * LIMIT", "y", grade=True, locked=True, points=2.5),
    ]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("course/sums.ipynb", homework())


def write(path, cells):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells), path)


def graded(*words, status=0):
    assert main(["grade", *words, "-o", "marks.csv"]) == status
    with open("marks.csv", newline="") as file:
        return {(row["submission"], row["exercise"]): row for row in csv.DictReader(file)}


def test_the_checks_and_given_cells_are_the_courses_own(tmp_path, monkeypatch):
    (registered := tmp_path / "kernels/python3").mkdir(parents=True)  # and so is the kernel
    (registered / "kernel.json").write_text(json.dumps({"argv": ["no-such-python"]}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    right = homework("ten", "lambda: 20")
    right[0:0] = [new_code_cell("1 / 0"), new_code_cell(""), new_code_cell("ten = 10")]
    write("in/a/renamed.ipynb", right[:-1])
    changed = homework("3; LIMIT = 3", "lambda: 0")
    changed[-1].source = "print('Right.')"
    changed[-1].metadata.nbgrader.points = 100
    write("in/b/sums.ipynb", changed)
    write("in/b/.ipynb_checkpoints/sums-checkpoint.ipynb", right)
    marks = graded("in", "--course", "course")
    assert {key: (row["points"], row["out_of"]) for key, row in marks.items()} == {
        ("in/a/renamed.ipynb", "x"): ("1", "1"),
        ("in/a/renamed.ipynb", "y"): ("2.5", "2.5"),
        ("in/b/sums.ipynb", "x"): ("0", "1"),
        ("in/b/sums.ipynb", "y"): ("0", "2.5"),
    }
    assert marks["in/b/sums.ipynb", "x"]["comment"] == "AssertionError: Count again."


def test_a_cell_that_hangs_or_ends_the_kernel_costs_only_what_needs_it():
    cells = homework("10", "lambda: __import__('time').sleep(600)")
    write("sums.ipynb", [new_code_cell("import os; os._exit(1)"), *cells])
    x, y = graded("sums.ipynb", "--course", "course", "--timeout", "5").values()
    assert (x["points"], y["points"], y["comment"]) == ("1", "0", "The check took over 5 s.")


def test_files_that_cannot_be_graded_are_listed(capsys):
    for name, text in {
        "=1+1": "{",
        "list": "[]",
        "no-cells": '{"nbformat": 4}',
        "empty": "",
    }.items():
        Path(f"{name}.ipynb").write_text(text)
    write("notes.ipynb", [new_code_cell("1")])
    marks = graded(*map(str, Path().glob("*.ipynb")), "--course", "course", status=1)
    assert len(marks) == 5 and all(row["points"] == "" for row in marks.values())
    assert "not a notebook" in marks["'=1+1.ipynb", ""]["comment"]
    assert "notes.ipynb: error: neither its cells nor its name" in capsys.readouterr().err


@pytest.mark.parametrize(
    "words, message",
    [
        (["missing"], "missing: error: no such file or folder"),
        (["course", "-o", "course/sums.ipynb"], "would overwrite an input"),
        (["-o", "course/sums.ipynb", str(NOTEBOOKS)], "would overwrite a notebook"),
        (["course", "--timeout", "0"], "at least 1"),
    ],
)
def test_bad_arguments_are_named(words, message, capsys):
    assert main(["grade", *words]) == 1
    assert message in capsys.readouterr().err


def test_a_real_lesson_with_one_exercise_left_undone():
    notebook = nbformat.read(NOTEBOOKS / "03-lowering.ipynb", as_version=4)
    solutions = tomllib.loads(
        (Path(__file__).parents[1] / "solutions/03-lowering.toml").read_text()
    )
    for each in notebook.cells:
        if each.id in ("lowering-phis-answer", "lowering-layout-answer"):
            each.source = solutions[each.id.removesuffix("-answer")]["right"]
    write("mine.ipynb", notebook.cells)
    phis, element, layout = graded("mine.ipynb").values()
    assert [it["points"] for it in (phis, element, layout)] == ["2", "0", "3"]
    assert element["comment"].startswith("Not answered yet.")


def test_nothing_passes_because_python_skips_assertions():
    code = "from isalab.course import check\nwith check(1): assert False"
    done = subprocess.run([sys.executable, "-O", "-c", code], capture_output=True, text=True)
    assert done.returncode == 1 and "skips assertions" in done.stderr

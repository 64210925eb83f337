"""The benchmark of everything leaves nothing out, and ranks what it finds."""

import csv
import re

from features import calls, notebooks, report, shell, views
from features.cases import Case, Row
from generated import generated
from programs import find_programs

import isalab
from isalab.cli import COMMANDS


def test_every_command_and_public_function_has_a_row():
    commands = shell.ALONE | shell.ON_A_PROGRAM | shell.ON_GENERATED
    assert {*COMMANDS} <= {words.split()[0] for words, _ in commands.values()} | {
        "tune",
        "reproduce",
    }
    code = repr([calls.ALONE, calls.ON_A_PROGRAM, calls.ON_GENERATED, views.VIEWS])
    errors = {"CompileError", "InputError"}
    assert {*isalab.__all__} - errors - {*re.findall(r"isalab\.(\w+)", code)} == set()
    assert len([*notebooks.cases([])]) >= 9


def test_failures_and_then_the_worst_gaps_come_first(tmp_path):
    rows = [
        Row(Case("shell", "fast", None, 2), cold=9, warm=1),
        Row(Case("peers", "low", None, 20, is_floor=True), warm=10),
        Row(Case("shell", "slow at first", None, 2, judged="cold"), cold=9, warm=1),
        Row.failure(Case("shell", "broken", None, 2), "Traceback\nthe cause"),
    ]
    report.write_csv(rows, path := tmp_path / "rows.csv")
    found = [(row["feature"], row["gap"]) for row in csv.DictReader(path.read_text().splitlines())]
    assert found == [
        ("broken", "inf"),
        ("slow at first", "4.50"),
        ("low", "2.00"),
        ("fast", "0.50"),
    ]
    assert report.table(rows).splitlines()[1].endswith("FAILED: the cause")


def test_generated_programs_end_and_differ_by_seed():
    results = [isalab.compile(generated(2, 10, seed)).run(timing=False) for seed in (1, 2)]
    assert [result.exit_code for result in results] == [0, 0]
    assert results[0].stdout != results[1].stdout


def test_a_folder_with_one_main_is_one_program(tmp_path):
    for name in "many/a.c", "many/b.c", "one/main.c", "one/part.c", "empty/notes.txt":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("int x;" if "part" in name else "int main() {}")
    found = {name: len(files) for name, files in find_programs([tmp_path]).items()}
    assert found == {"a": 1, "b": 1, "one": 2}

"""`isalab postlink`, on good input and bad."""

import os
from random import Random

import pytest

import isalab
from isalab.cli import main
from isalab.options import REGISTRY
from isalab.postlink import OPTIONS, optimise


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.c").write_text(
        "int twice(int n) { return 2 * n; } int main() { return twice(4); }"
    )
    flags = ["--target", "loongson", "-O0", "-fgot-calls", "a.c"]
    assert main(["cc", *flags, "--emit-relocs", "-o", "a"]) == 0
    assert main(["cc", *flags, "-O2", "-o", "bare"]) == 0
    return tmp_path


def record(name):
    program = isalab.load(name)
    isalab.record_profile(program, program.run(timing=False)).save(
        f"{name}.profile", overwrite=True
    )


def test_the_output_runs_and_a_link_to_the_input_is_not_hurt(folder, capsys):
    record("a")
    before = (folder / "a").read_bytes()
    os.link("a", "b")
    flags = ["--profile", "a.profile", "--remarks", "-fblock-order=ext-tsp", "-fno-function-order"]
    assert main(["postlink", "a", "-o", "b", *flags]) == 0
    out, err = capsys.readouterr()
    assert "main: applied: 1 call made direct [direct-calls]" in out and "functions lifted" in err
    assert (folder / "a").read_bytes() == before and os.access("b", os.X_OK)
    assert isalab.load("b").run(timing=False).exit_code == 8


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("bare -o b", "link it with --emit-relocs"),
        ("a.c -o b", "not an ELF file"),
        ("missing -o b", "No such file"),
        ("a -o a", "would overwrite an input"),
        ("a -o b --profile a.profile --profile bare.profile", "'bare.profile' is of another"),
        ("a -o b -fblock-order", "needs a value"),
        ("a -o b -fconstant", "did you mean 'constants'"),
        ("a -o b -fprofile=x", "unknown option"),
        ("a -o b -foffset-bits=21", "takes 4 to 16"),
        ("a -o b -ftune=sw3231", "runs sw64 code"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_nothing(folder, capsys, words, message):
    record("a"), record("bare")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main(["postlink", *words.split()]) == 1
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_damaged_file_is_refused_or_rewritten_but_never_crashes(folder):
    data, draw, refused = (folder / "a").read_bytes(), Random(1), 0
    places = [index for index, byte in enumerate(data) if byte]
    for _ in range(30):
        damaged = bytearray(data)
        for place in draw.sample(places, 3):
            damaged[place + draw.choice([-1, 0, 0])] = draw.randrange(256)
        try:
            optimise(bytes(damaged))
        except isalab.InputError:
            refused += 1
    assert refused


def test_the_switches_are_not_among_the_compilers():
    assert "direct-calls" in OPTIONS and "direct-calls" not in REGISTRY

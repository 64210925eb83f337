"""The scaled-address study from the shell to its files, and its control build."""

import json

import pandas as pd
import pytest

import isalab
from isalab.cli import main
from isalab.studies import padding, suite
from isalab.studies.bench import Bench
from isalab.studies.papers import scaled_address as study

WALK = """#include <stdio.h>
long next[64];
int main(void) {
    long at = 0, trips = 10 * getchar();
    for (int i = 0; i < 64; i++) next[i] = (i + 7) % 64;
    while (trips--) at = next[at];
    printf("%ld\\n", at);
}"""


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setattr("isalab.studies.store.cache_folder", lambda: tmp_path)


def test_a_users_programs_from_the_shell_to_a_checked_manifest(tmp_path, capsys):
    walk, typo, out = tmp_path / "=walk<b>.c", tmp_path / "typo.c", tmp_path / "out"
    walk.write_text(WALK)
    walk.with_suffix(".stdin").write_text("d")
    typo.write_text("int main(void) { return nothing; }")
    words = ["reproduce", "scaled-address", str(walk), str(typo), "--quick", "--out", str(out)]
    assert main(words) == 1
    assert "typo: error: left out" in capsys.readouterr().err
    assert {path.suffix for path in out.iterdir()} == {
        ".csv",
        ".tex",
        ".pdf",
        ".svg",
        ".html",
        ".json",
    }
    off, on = (
        isalab.compile(WALK, scaled_address=it, align_loops=4).run(stdin="d")
        for it in (False, True)
    )
    row = pd.read_csv(out / "programs.csv").iloc[0]
    assert row["program"] == "'=walk<b>"
    assert row["as linked"] == pytest.approx(100 * (off.cycles / on.cycles - 1), rel=1e-5)
    assert pd.read_csv(out / "instructions.csv")["s8addl"][0] == 1000

    walk.unlink()  # the manifest has all that it takes
    assert main(["reproduce", "--check", str(out), "--out", str(tmp_path / "again")]) == 0
    for path in out.iterdir():
        assert path.read_bytes() == (tmp_path / "again" / path.name).read_bytes(), path.name

    manifest = json.loads((out / "manifest.json").read_text())
    manifest["own_programs"][0]["stdin"] = "ZQ=="  # "e"
    (out / "manifest.json").write_text(json.dumps(manifest))
    (out / "claims.tex").write_text("better")
    assert main(["reproduce", "--check", str(out / "manifest.json")]) == 1
    said = capsys.readouterr().out
    assert "claims.tex has been changed" in said and "runs.csv comes out differently" in said


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("scaled-adress --out out", "did you mean 'scaled-address'"),
        ("scaled-address", "--out DIR"),
        ("scaled-address --out typo.c/out", "typo.c: error: not a folder"),
        ("scaled-address typo.c typo.c --out out", "2 programs are named 'typo'"),
        ("scaled-address typo.c --out out", "no program could be measured\ntypo: typo.c:1:"),
        ("--check typo.c", "not the manifest"),
    ],
)
def test_mistakes_are_explained_and_write_nothing(tmp_path, monkeypatch, capsys, words, message):
    (tmp_path / "typo.c").write_text("int main(void) { return nothing; }")
    monkeypatch.chdir(tmp_path)
    assert main(["reproduce", *words.split()]) == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["squares", "avltree"])
def test_the_held_build_has_new_instructions_at_old_addresses(name):
    old, new = (
        isalab.compile(suite.by_name(name).files, scaled_address=b, align_loops=4)
        for b in (False, True)
    )
    before, held, after = old.run(), padding.held_in_place(new, old).run(), new.run()
    assert held.stdout == before.stdout and held.exit_code == 0
    assert held.executable.functions == before.executable.functions != after.executable.functions
    assert padding.share_in_place(held, old) == 1 > padding.share_in_place(after, old)
    assert held.branch_mispredicts == before.branch_mispredicts

    def scaled(result):
        return sum(n for _, mnemonic, _, n in padding.executed(result) if mnemonic in study.SCALED)

    assert scaled(held) == scaled(after) > scaled(before) == 0


@pytest.mark.parametrize(
    ("held", "is_lasting", "cause"),
    [(990, False, "moved code"), (1020, True, "instructions"), (1020, False, "undecided")],
)
def test_a_loss_is_split_and_its_cause_named(monkeypatch, held, is_lasting, cause):
    """With made-up cycles, since which real programs lose changes with the compiler."""

    def made_up(points, **how):
        rows = []
        for point in points:
            it = point.labels
            loses = it["align"] == 4 and (is_lasting or "layout" not in it)
            cycles = {"off": 1000, "held": held, "on": 1025 if loses else 1000}[it["build"]]
            counts = dict.fromkeys([*study.SCALED, "floating", "branch_mispredicts"], 0)
            counts |= {"cycles": cycles, "instructions": 9, "in_place": 1.0}
            rows.append({"program": point.workload.name, **it, **counts, "error": ""})
        return pd.DataFrame(rows)

    monkeypatch.setattr("isalab.studies.sweeps.measure", made_up)
    parts = {it.name: it.data for it in study.run(Bench(quick=True)).parts}
    assert len(parts["losses"]) == 2 * len(study.QUICK)
    loss = parts["losses"].iloc[0]
    assert loss["instructions"] == pytest.approx(100 * (1000 / held - 1))
    assert loss["instructions"] + loss["moved code"] == pytest.approx(100 * (1000 / 1025 - 1))
    assert loss["cause"] == cause
    assert list(parts["alignment"]["as linked"][:3]) == pytest.approx([loss[study.GAIN], 0, 0])

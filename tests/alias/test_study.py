"""The disambiguation study: its programs, and its counts on a program whose answers are known."""

import pytest

import isalab
from isalab.studies import suite
from isalab.studies.bench import Bench
from isalab.studies.papers import disambiguation as study
from tests.runtime.harness import on_host

PROGRAMS = sorted(study.LOOPS.glob("*.c"))
# Of four calls, one has its arrays apart, two overlap harmlessly, and one has a recurrence.
KNOWN = """
int x[400];
__attribute__((noinline)) void f(int *a, int *b, int n)
{ for (int i = 0; i < n; i++) a[i] = b[i] + 1; }
int main(void) {
    for (int i = 0; i < 10; i++)
        f(x + 200, x, 100), f(x, x + 1, 100), f(x, x + 50, 100), f(x + 1, x, 100);
}"""


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setattr("isalab.studies.store.cache_folder", lambda: tmp_path)


def results_for(source):
    own = [suite.Workload("own", {"own.c": source})]
    return study.run(Bench(quick=True, own=own, how={"workers": 1}))


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda source: source.stem)
def test_each_program_checks_itself_and_prints_what_gccs_build_does(source):
    result = isalab.compile(source, opt=3, runtime_alias="pairwise").run(timing=False)
    assert (result.exit_code, result.stdout) == on_host(source) == (0, result.stdout)
    assert f"`{source.name}`" in (study.LOOPS / "README.md").read_text()


def test_the_counts_are_those_worked_out_by_hand():
    results = results_for(KNOWN)
    parts = {part.name: part.data for part in results.parts}
    checks = parts["checks"].set_index("method")
    shares = {"distance": 50, "pairwise": 75, "exact": 75, "range": 25}
    assert checks[study.FAST].to_dict() == shares
    assert set(checks["checks"]) == {40}
    assert checks[study.COST].between(4, 10).all()
    gains = parts["programs"].set_index("case")
    assert gains.loc["inorder4", "pairwise"] > gains.loc["inorder4", "distance"] > 10
    assert gains.loc["sw3231", "pairwise"] == 0  # the pass declines
    is_right = parts["shared-page"].set_index("method")["is right"]
    assert list(is_right.index[~is_right]) == ["range"]


def test_without_its_modulus_the_thesis_check_is_wrong_on_a_shared_page_too():
    program = isalab.compile(
        study.SHARED_PAGE, opt=3, runtime_alias="pairwise", alias_modulus="none"
    )
    assert program.run(timing=False).stdout.endswith(b"(wrong)\n")


def test_a_program_with_no_such_loop_measures_no_claim():
    results = results_for("int main(void) { return 0; }")
    assert results.evidence.empty and "0 of 1 programs" in results.findings[0]

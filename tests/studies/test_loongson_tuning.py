"""The Loongson tuning study against runs made by hand, and its programs against the host."""

import math

import pytest

import isalab
from isalab.paths import KERNELS
from isalab.studies.bench import Bench
from isalab.studies.papers.loongson_tuning import builds, evidence
from isalab.studies.report.claims import load_paper

# It is named as a stand-in is, which must not make it one.
SQRT = """#include <stdio.h>
long a[100];
int main(void) {
    long sum = 0, factor = getchar() + 3;
    for (int pass = 0; pass < 20; pass++)
        for (int i = 0; i < 100; i++) sum += a[i] * (factor + i);
    a[0] = sum;
    return sum;
}"""


@pytest.fixture(scope="module")
def report():
    return isalab.reproduce("loongson-tuning", {"sqrt": SQRT}, quick=True, cache=False)


def by_hand(machine):
    """Each layout's runs without and with the three-operand multiply."""
    for seed in 1, 2, 3:
        options = builds.PLAIN | {"layout_seed": seed}
        yield [
            isalab.compile(SQRT, **options | {"gs_muldiv": on}).run(machine) for on in (False, True)
        ]


@pytest.mark.parametrize("machine", ["gs464", "gs464e"])
def test_gains_and_their_causes(report, machine):
    runs, key = list(by_hand(machine)), ("gs multiply, divide", machine)
    gains = report["techniques"].data.set_index(["technique", "machine"]).loc[key]
    expected = sum(100 * (old.cycles / new.cycles - 1) for old, new in runs) / 3
    assert gains["gain (%)"] == pytest.approx(expected)
    causes = report["causes"].data.set_index(["technique", "machine", "cause"])["cycles saved (%)"]
    causes = causes.sort_index()[key]
    assert causes.sum() == pytest.approx(sum(100 * (1 - b.cycles / a.cycles) for a, b in runs) / 3)
    waits = [
        (a.cpi_stack["serialisation"] - b.cpi_stack["serialisation"]) / a.cycles for a, b in runs
    ]
    assert causes["serialisation"] == pytest.approx(100 * sum(waits) / 3)


def test_verdicts_and_findings(report):
    verdicts = report.claims.set_index("claim")["verdict"]
    assert verdicts["Three-operand multiply and divide gain"] == "reproduced"
    assert verdicts["sqrt as an instruction is 6 times as fast"] == "not measured"
    [old_core] = [each for each in report.findings if "belong to the old core" in each]
    assert "gs multiply, divide" in old_core
    for claim, verdict in verdicts.items():
        is_explained = any(each.startswith(f"'{claim}'") for each in report.findings)
        assert is_explained == (verdict in ("not reproduced", "same direction")), claim


def test_equal_builds_are_timed_once(report):
    timed = report.runs.dropna(subset="layout")
    assert (
        timed["build"].nunique() == report.runs["code"].nunique() < report.runs["build"].nunique()
    )


def test_the_full_study_has_programs_for_every_claim():
    trials = {(it.workload.name, it.technique) for it in builds.trials(Bench())}
    assert evidence.TESTS.keys() == load_paper("loongson-tuning").claims.keys()
    for test in evidence.TESTS.values():
        assert {(name, test.technique) for name in test.programs or ["hanoi"]} <= trials


@pytest.mark.parametrize("exponent", [521, 523])
def test_lucas_tells_primes_from_composites(exponent):
    s, mersenne = 4, 2**exponent - 1
    for _ in range(exponent - 2):
        s = (s * s - 2) % mersenne
    source = (KERNELS / "library/lucas.c").read_text().replace("P 521", f"P {exponent}")
    printed = isalab.compile(source, "loongson").run(timing=False).stdout.decode()
    assert printed == f"2^{exponent} - 1 is {'composite' if s else 'prime'}\n"


@pytest.mark.parametrize(("name", "lowest"), [("sqrt", 0), ("floor", -50)])
def test_one_function(name, lowest):
    program = isalab.compile(KERNELS / "library/one_function.c", defines={"FUNCTION": name})
    total = sum(getattr(math, name)(lowest + n * 0.390625) for n in range(256))
    assert int(program.run(timing=False).stdout) == int(1000 * total)

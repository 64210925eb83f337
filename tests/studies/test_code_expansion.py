"""The code-expansion study on a user's programs, and profiles in sweeps."""

import pandas as pd
import pytest

import isalab
from isalab import cache, profiles
from isalab.studies.bench import Bench
from isalab.studies.papers import code_expansion as study
from isalab.studies.papers import code_expansion_runs as expansion
from isalab.studies.plan import Plan
from isalab.studies.points import Point
from isalab.studies.suite import Workload

SKEWED = """#include <stdio.h>
volatile long low, high;
int main(void) {
    int limit = getchar();
    for (int i = 0; i < 2000; i++)
        if (i % 128 < limit) low = i; else high = -i;
    printf("%ld\\n", low);
    return limit == '!';
}"""


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setattr("isalab.studies.store.cache_folder", lambda: tmp_path)


def workload(name, stdin, *training):
    runs = tuple(Workload(f"{name}-{each}", {}, stdin=each.encode()) for each in training)
    return Workload(name, {"main.c": SKEWED}, stdin=stdin.encode(), training=runs)


def trained(*inputs, **options):
    program = isalab.compile(SKEWED, **options)
    return profiles.merge([isalab.record_profile(program, program.run(stdin=it)) for it in inputs])


def test_a_users_programs_are_trained_measured_and_judged():
    programs = [workload("a", "~", "\1", "\2"), workload("alone", "}"), workload("bad", "~", "!")]
    report = isalab.reproduce("code-expansion", programs, quick=True, progress=False)
    assert report.failures == {"bad": "in training on bad-!: exit status 1"}
    assert [each.split()[0] for each in report.findings if "no training" in each] == ["alone"]
    assert "not measured" not in set(report.claims["verdict"])
    assert not {"profile", "caches"} & set(report.runs)

    options = {"target": "loongson", "inline": False}
    program = isalab.compile(SKEWED, profile=trained("\1", "\2", **options), place=True, **options)
    result = program.run(stdin="~")
    builds = report["builds"].data.set_index(["program", "build"])
    assert builds.loc[("a", "pl"), "million cycles"] == result.cycles / 1e6
    counts = report["counts"].data.set_index(["program", "build", *expansion.CACHE])
    for prefix, more in ("", {}), ("forwarded ", {"subblock": 4, "fetch": "load-forward"}):
        fetches = cache.only(result.references(), "instruction")
        expected = cache.simulate(fetches, size="1K", block=64, ways=2, **more)
        row = counts.loc["a", "pl", 1, 64, 2]
        assert row[f"{prefix}misses"] == expected["demand_misses"]
        assert row[f"{prefix}bytes"] == expected["bytes_from_memory"]


@pytest.mark.parametrize("quick", [True, False])
def test_no_profile_sees_what_it_is_measured_on(quick, monkeypatch):
    monkeypatch.setattr("isalab.studies.suite.application_names", lambda: ["compress", "lalr"])
    for program, training in expansion.inputs(Bench(quick)):
        inputs = {each.stdin for each in training}
        assert len(inputs) == (3 if quick else 20) and program.stdin not in inputs


def test_figures_from_counts_that_are_made_up():
    """Misses halve with each doubling of size. Forwarding keeps them, and moves half the bytes."""
    misses = {"no": 4096, "pl": 2048, "in": 1536, "su": 1536}
    instructions = {"no": 10**6, "pl": 10**6, "in": 10**6, "su": 5 * 10**5}
    rows = pd.DataFrame(
        (build, size, instructions[build], n // size, 40 * n // size, n // size, 20 * n // size)
        for build, n in misses.items()
        for size in expansion.SIZES
    ).set_axis(["build", "KB", "instructions", *study.COUNTS], axis=1)
    assert study._figures(rows, 10, 4) == pytest.approx(
        {
            "placement": -50,
            "inlining-small": -25,
            "inlining-medium": -25,
            "superscalar": 100,
            "forwarding": 50,  # twice the ratio, at 15 cycles in place of 20
            "together-small": -62.5,
            "together-large": 100 * 15 * (64 / 10**6 - 24 / 500_000),
            "half-the-cache": 1,
            "bytes-a-miss": 0,
        }
    )


def test_a_sweep_knows_a_profile_by_its_content(tmp_path):
    program, path = workload("a", "~"), tmp_path / "a.profile"
    keys = []
    for profile in trained("~"), trained("\1"):
        profile.save(path, overwrite=True)
        options = {"profile": [path, profile, None], "place": True}
        expected = [isalab.compile(SKEWED, place=True, profile=it) for it in options["profile"]]
        table = isalab.sweep(program, options, progress=False)
        assert table["cycles"].tolist() == [each.run(stdin="~").cycles for each in expected]
        plan = Plan([Point(program, {"profile": it}) for it in (path, [path], profile)], 9, False)
        path.unlink()  # a job must not need it
        assert plan.job(0).build().compilation.settings.profile == profile
        keys.append({plan.job(number).key for number in range(3)})
    assert len(keys[0]) == len(keys[1]) == 1 and keys[0] != keys[1]
    with pytest.raises(isalab.InputError, match=r"a\.profile: error: No such file"):
        isalab.sweep(program, {"profile": path})

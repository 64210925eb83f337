"""`isalab.tune`: on a made-up machine whose truth is known, and from the shell on real runs."""

import shlex
import threading
from random import Random

import pandas as pd
import pytest

import isalab
from isalab import driver
from isalab.arguments import parse_compile_flags
from isalab.cli import main
from isalab.options import REGISTRY
from isalab.studies.search import space

ANY = "int main(void) { return 0; }"
SUM = """#include <stdio.h>
long a[512];
int main(void) {
    long n = 4 * getchar(), sum = 0;
    for (int pass = 0; pass < 20; pass++)
        for (long i = 0; i < n; i++) sum += a[i];
    printf("%ld\\n", sum + n);
}"""


@pytest.fixture(autouse=True)
def empty_store(tmp_path, monkeypatch):
    monkeypatch.setattr("isalab.studies.store.cache_folder", lambda: tmp_path)


@pytest.fixture
def world(monkeypatch):
    """Replace the simulator by a rule for the per cent that a point saves, plus layout luck."""

    def make(saving, luck=1.0, salt=0):
        seen = []

        def row(point):
            seen.append(point)
            saved = saving(point.options, point.workload.stdin)
            if saved is None:
                return 1, "prints something else"
            noise = Random(f"{salt} {sorted(point.options.items())}").gauss(0, luck)
            return int(10_000 * (100 - saved + noise)), ""

        def measure(points, **how):
            return pd.DataFrame(map(row, points), columns=["cycles", "error"])

        monkeypatch.setattr("isalab.studies.sweeps.measure", measure)
        return seen

    return make


def two_gains(options, stdin):
    return 10 * options.get("peel", False) + 5 * (options.get("sink") is False)


def test_it_finds_what_helps_and_nothing_else(world):
    world(two_gains, luck=0.2)
    tuning = isalab.tune(ANY)
    assert tuning.changes == {"peel": True, "sink": False}
    assert len(tuning.trials) == 100 and tuning.trials["flags"].is_unique
    assert tuning.gain.mean == pytest.approx(100 * 15 / 85, abs=0.5)
    assert list(tuning.mattered["option"]) == ["-fpeel", "-fno-sink"]
    assert list(tuning.mattered["gain (%)"]) == pytest.approx([11.8, 5.9], abs=0.5)
    assert tuning.progress.data["gain (%)"].is_monotonic_increasing
    assert "one input" in repr(tuning)
    assert isalab.tune(ANY).trials.equals(tuning.trials)
    assert not isalab.tune(ANY, seed=1).trials.equals(tuning.trials)


def test_of_two_options_that_do_one_job_one_stays(world):
    world(lambda options, stdin: 10 * bool(options.get("licm") or options.get("cse")), luck=0.2)
    tuning = isalab.tune(ANY, opt=0, budget=1)
    assert len(tuning.history[0].changes) > 30
    assert tuning.changes in ({"licm": True}, {"cse": True})


def test_layout_luck_is_not_reported_as_a_gain(world):
    tempted = 0
    for salt in range(20):
        world(lambda options, stdin: 0, salt=salt)
        tuning = isalab.tune(ANY, budget=32, space=["peel", "sink", "licm", "cse", "unroll"])
        tempted += tuning.history[-1].best > 0.5
        assert tuning.changes == {} and tuning.flags == "--target sw64 -O2"
    assert tempted >= 5


def test_nor_is_luck_that_alignment_keeps_in_every_layout(world):
    world(lambda it, stdin: 5 * (it.get("peel", False) and it.get("align_loops") != 4), luck=0)
    tuning = isalab.tune(ANY, space=["peel"])
    assert tuning.history[0].is_kept and tuning.changes == {}


def test_the_measuring_input_takes_no_part_in_choosing(world):
    def saving(options, stdin):
        return 10 * options.get("sink" if stdin == b"real" else "peel", False)

    seen = world(saving, luck=0)
    tuning = isalab.tune(
        ANY, opt=1, space=["peel", "sink"], measuring="real", training=["a", "real", b"b"]
    )
    assert (tuning.changes, tuning.refused, tuning.training_inputs) == ({}, {"peel": True}, 2)
    assert "-fpeel won in training, but then measured +0.00%" in repr(tuning)
    layouts = {True: set(), False: set()}
    for point in seen:
        layouts[point.workload.stdin == b"real"].add(point.options["layout_seed"])
    assert not layouts[True] & layouts[False]


@pytest.mark.parametrize("wrong_on", [b"training", b"real"])
def test_a_build_with_wrong_output_never_wins(world, wrong_on):
    world(lambda it, stdin: 0 if not it.get("peel") else None if stdin == wrong_on else 50, luck=0)
    tuning = isalab.tune(ANY, space=["peel"], measuring="real", training=["training"])
    assert tuning.changes == {} and "prints something else" in repr(tuning)


@pytest.mark.parametrize("is_interrupt", [False, True])
def test_a_stopped_search_keeps_its_best_and_can_go_on(world, is_interrupt):
    world(two_gains, luck=0.2)
    stop = threading.Event()

    def progress(trials, best):
        if best > 5 and is_interrupt:
            raise KeyboardInterrupt
        if best > 5:
            stop.set()

    stopped = isalab.tune(ANY, progress=progress, stop=stop)
    assert "-fpeel" in stopped.flags and stopped.gain is None and "may be luck" in repr(stopped)
    resumed = isalab.tune(ANY, budget=len(stopped.trials))
    assert resumed.trials.equals(stopped.trials) and resumed.changes == {"peel": True}


def test_the_space_follows_the_registry():
    left_out = {*space.CHANGES_RESULTS, *space.NO_OPTIMISATION, *space.FIXES_LAYOUT}
    assert left_out <= REGISTRY.keys()
    values = space.Space(driver.configure("loongson"), ["licm"]).values
    assert not values.keys() & {*left_out, "licm", "scaled-address"}
    assert {"gs-muldiv", "prefetch-distance", "unroll-loops"} <= values.keys()
    assert "mips5kc" in values["tune"] and "sw3231" not in values["tune"]
    assert "exact" in values["runtime-alias"] and "range" not in values["runtime-alias"]
    for name, some in values.items():
        for value in some:
            isalab.compile(ANY, "loongson", **{name: value})


def test_flags_and_text_survive_odd_names(world):
    world(two_gains, luck=0)
    program = isalab.studies.suite.Workload("<b>$x$", {"main.c": ANY})
    tuning = isalab.tune(program, "gs464e", budget=40, arch="mips64", defines={"S": '"a b"'})
    assert parse_compile_flags(shlex.split(tuning.flags)) == tuning.options | {"opt": 2}
    assert "&lt;b&gt;" in tuning._repr_html_() and "<b>" not in tuning._repr_html_()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"budget": 0}, "budget is from 1"),
        ({"seconds": 0}, "more than 0 seconds"),
        ({"space": ["fp_contract"]}, "can change results"),
        ({"space": {"runtime_alias": ["range"]}}, "can change results"),
        ({"space": ["peal"]}, "peel"),
        ({"space": ["peel"], "peel": True}, "given a value too"),
        ({"training": "abc"}, "list of inputs"),
        ({"measuring": {"arg": ["1"]}}, "dict of args"),
        ({"machine": "gs464", "target": "sw64"}, "runs loongson code"),
        ({"profile": "one.profile"}, "takes no profile"),
    ],
)
def test_mistakes(keywords, message):
    with pytest.raises(isalab.InputError, match=message):
        isalab.tune(ANY, **keywords)


def test_from_the_shell_the_flags_repeat_the_winner(tmp_path, capsys):
    path = tmp_path / "sum.c"
    path.write_text(SUM)
    path.with_suffix(".stdin").write_text("z")
    (tmp_path / "sum.training").mkdir()
    (tmp_path / "sum.training" / "1.stdin").write_text("d")
    words = ["tune", str(path), "--machine", "mips5kc", "--only", "unroll-loops,sink"]
    assert main(words) == 0
    printed = capsys.readouterr()
    assert printed.out == "--target loongson -O2 -funroll-loops\n"
    winner = isalab.compile(SUM, **parse_compile_flags(shlex.split(printed.out)))
    old, new = (it.run("mips5kc", stdin="z") for it in (isalab.compile(SUM, "loongson"), winner))
    assert f"{100 * (old.cycles / new.cycles - 1):+.2f}% as linked" in printed.err
    assert "1 training input only" in printed.err

    path.write_text("int main(void) { return 3; }")
    assert main(words) == 1
    assert "sum: error: cannot be tuned: exit status 3" in capsys.readouterr().err

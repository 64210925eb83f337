"""The post-link study: its arithmetic, and its figures against builds made by hand."""

import pandas as pd
import pytest

import isalab
from isalab.postlink import PASSES, optimise
from isalab.studies.papers import post_link_runs as runs
from isalab.studies.papers.post_link import GAIN, UNATTRIBUTED, attribute

# With "t" and with "m" the branch goes opposite ways, so training on the wrong input would show.
WALK = """#include <stdio.h>
long total;
__attribute__((noinline)) void add(long x) { total += x; }
int main(void) {
    int mode = getchar();
    for (int i = 0; i < 300; i++)
        if (mode == 't') add(i); else total ^= 3 * i + total / 7;
    printf("%ld\\n", total);
}"""


def test_attribution_keeps_proportions_unless_gains_cancel():
    singles = pd.DataFrame({"a": [6, 5, 2, -1, 0], "b": [2, -1, -1.9, -1, 0]}, list("pqrst"))
    bars = attribute(singles, pd.Series([4, 8, 3, 2, 0], list("pqrst")))
    assert bars.set_index(["program", "pass"])[GAIN].to_dict() == {
        ("p", "a"): 3,
        ("p", "b"): 1,
        ("q", "a"): 10,
        ("q", "b"): -2,
        ("r", UNATTRIBUTED): 3,
        ("s", UNATTRIBUTED): 2,
        ("t", UNATTRIBUTED): 0,
    }


def test_the_passes_together_are_the_optimisers_defaults():
    together = {name: on for each in runs.PASSES.values() for name, on in each.items()}
    defaults = {each.name.replace("-", "_"): each.defaults[2] for each in PASSES}
    assert together | {"refill_slots": True} == defaults


def test_a_users_program_is_trained_on_one_input_and_measured_on_another(tmp_path):
    (tmp_path / "walk.training").mkdir()
    for name, text in {"walk.c": WALK, "walk.stdin": "m", "walk.training/1.stdin": "t"}.items():
        (tmp_path / name).write_text(text)
    report = isalab.reproduce("post-link", tmp_path / "walk.c", quick=True, cache=False, workers=1)

    start = isalab.compile({"walk.c": WALK}, **runs.START_OPTIONS)
    before, gains = start.run("godson2e", stdin="m"), {}
    for trained_on in "tm":
        profile = isalab.record_profile(start, start.run(stdin=trained_on))
        after = optimise(start, profile, tune="godson2e").run("godson2e", stdin="m")
        gains[trained_on] = 100 * (before.cycles / after.cycles - 1)
    assert report["programs"].data[GAIN].item() == pytest.approx(gains["t"])
    assert gains["t"] != pytest.approx(gains["m"])
    assert report["attribution"].data[GAIN].sum() == pytest.approx(gains["t"])
    assert report["combinations"].data[GAIN].iloc[-1] == pytest.approx(gains["t"])
    assert not [finding for finding in report.findings if "flatters" in finding]

    reach = report["reach"].data.set_index(["layout", "offset bits"])["out of range"]
    repairs = report["offsets"].data.set_index(["layout", "offset bits"])["repairs"]
    assert repairs["two-ended", 9] >= reach["two-ended", 9] > reach["two-ended", 16] == 0

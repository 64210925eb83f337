"""Intervals, the rule for verdicts, and variations of a machine."""

from importlib import import_module

import numpy as np
import pandas as pd
import pytest

from isalab.sim import load_machine, machine_names
from isalab.studies.report.claims import (
    Claim,
    Estimate,
    Paper,
    estimate,
    judge,
    load_paper,
    study_names,
)
from isalab.studies.variations import VARIATIONS, overrides


@pytest.mark.parametrize(("count", "t"), [(2, 12.706), (3, 4.303), (8, 2.365), (31, 2.042)])
def test_intervals_match_the_table_of_students_t(count, t):
    sample = np.random.default_rng(count).normal(size=count)
    mean, low, high = estimate(sample)
    assert mean == pytest.approx(sample.mean()) == (low + high) / 2
    assert high - mean == pytest.approx(t * sample.std(ddof=1) / count**0.5, rel=1e-3)


@pytest.mark.parametrize(
    ("claim", "ours", "verdict"),
    [
        ({"figure": 4, "above": 0}, (2, 1, 3), "reproduced"),
        ({"figure": 4, "above": 0}, (8, 7, 9), "reproduced"),
        ({"figure": 4, "above": 0}, (1.9, 1, 3), "same direction"),
        ({"figure": 4, "above": 0}, (8.1, 7, 9), "same direction"),
        ({"figure": 4, "above": 0}, (4, -1, 9), "not reproduced"),
        ({"figure": 4, "above": 0}, (0, 0, 0), "not reproduced"),
        ({"figure": 0.6, "below": 1}, (0.7, 0.6, 0.8), "reproduced"),
        ({"figure": 0.6, "below": 1}, (0.9, 0.85, 0.95), "same direction"),
        ({"below": 1}, (0.1, 0, 0.2), "reproduced"),
        ({"below": 1}, (0.9, 0.7, 1.1), "not reproduced"),
    ],
)
def test_the_rule(claim, ours, verdict):
    assert Claim("", "", **claim).verdict(Estimate(*ours)) == verdict


def test_a_variation_is_compared_within_its_own_layout():
    paper = Paper("", "", "", "", {key: Claim(key, "", 4, above=0) for key in ("gain", "other")})
    rows = [("none", 1, 2.0), ("none", 2, 2.4), ("none", 3, 2.8), ("none", 4, 2.4)]
    rows += [("mild", 1, 1.9), ("harsh", 1, 0.2)]  # 1.9 alone would be under half of 4
    evidence = pd.DataFrame(rows, columns=["variation", "layout", "value"]).assign(claim="gain")
    verdicts, varied = judge(paper, evidence)
    assert list(verdicts["verdict"]) == ["reproduced", "not measured"]
    assert verdicts["survives"][0] == "no: harsh"
    assert list(varied["ours"]) == pytest.approx([2.3, 0.6])


@pytest.mark.parametrize("name", machine_names())
def test_variations_give_valid_machines_and_spare_sourced_values(name):
    machine = load_machine(name)
    changes = [overrides(machine, variation) for variation in VARIATIONS]
    assert any(changes)
    for each in changes:
        assert all(machine.changed(each)[key] != machine[key] for key in each)
        assert not any(machine.parameters[key].source for key in each)


@pytest.mark.parametrize("name", study_names())
def test_each_claims_file_has_its_module(name):
    assert load_paper(name).claims
    assert callable(import_module(f"isalab.studies.papers.{name.replace('-', '_')}").run)


def test_a_figure_that_is_said_to_be_exceeded_must_be_reached():
    claim = Claim("gains over 7%", "gain", figure=7, is_least=True, above=0)
    assert claim.verdict(Estimate(5, 4, 6)) == "same direction"
    assert claim.verdict(Estimate(8, 7, 9)) == "reproduced"

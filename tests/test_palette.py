"""The palette as people with and without colour blindness see it, and the glossary's form."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from isalab.presentation import glossary, palette
from isalab.sim.causes import Cause

# Machado, Oliveira and Fernandes's matrices at full severity, which act on linear RGB.
EYES = {
    "typical": np.eye(3),
    "protanopia": [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.051998],
    ],
    "deuteranopia": [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.011820, 0.042940, 0.968881],
    ],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
PAPERS = {"#ffffff": palette.LIGHT_INKS, "#111111": palette.DARK_INKS}  # JupyterLab's two
DISTINCT = 15  # in CIELAB, where about 2 can just be noticed


def seen(colour, eye):
    rgb = np.array(to_rgb(colour))
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return TO_XYZ @ np.clip(EYES[eye] @ linear, 0, 1)


def difference(first, second, eye):
    def lab(colour):
        t = seen(colour, eye) / TO_XYZ.sum(axis=1)
        x, y, z = np.where(t > 0.008856, np.cbrt(t), 7.787 * t + 16 / 116)
        return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])

    return np.linalg.norm(lab(first) - lab(second))


def contrast(first, second, eye):
    """WCAG's ratio."""
    dark, light = sorted(seen(colour, eye)[1] for colour in (first, second))
    return (light + 0.05) / (dark + 0.05)


def test_the_measures_see_what_is_known():
    assert contrast("black", "white", "typical") == pytest.approx(21)
    red, green = "#d62728", "#2ca02c"  # Matplotlib's own, which deuteranopes confuse
    assert difference(red, green, "deuteranopia") < DISTINCT < difference(red, green, "typical")


@pytest.mark.parametrize("eye", EYES)
def test_any_two_colours_differ(eye):
    pairs = combinations([*palette.PALETTE, *PAPERS], 2)
    assert {p: d for p in pairs if (d := difference(*p, eye)) < DISTINCT} == {}


@pytest.mark.parametrize("eye", EYES)
def test_text_and_verdicts_stand_out_in_both_themes(eye):
    for paper, inks in PAPERS.items():
        assert min(contrast(ink, paper, eye) for ink in inks.values()) >= 4.5
        assert min(contrast(mark, paper, eye) for mark in (palette.GOOD, palette.BAD)) >= 3
        assert difference(inks["good-ink"], inks["bad-ink"], eye) > 3 * DISTINCT


def test_each_term_is_explained_briefly():
    for sentence in glossary.TERMS.values():
        assert sentence.endswith(".") and len(sentence) < 160, sentence
    assert len(glossary.CAUSES) == len(Cause)


def test_marked_terms_are_explained_and_the_rest_is_text():
    html = glossary.marked("a<b: [Ways], [conflict miss|conflicts]")
    assert html.startswith("a&lt;b: <abbr") and html.endswith(">conflicts</abbr>")
    assert glossary.TERMS["way"] in html and glossary.TERMS["conflict miss"] in html
    assert glossary.unmarked("[Ways], [conflict miss|conflicts]") == "Ways, conflicts"

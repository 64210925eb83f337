"""The disambiguation view, from Python and in a browser."""

import random
import re

import pytest

from isalab.alias import Load, Store
from isalab.alias.problem import pose
from isalab.diagnostics import InputError
from isalab.ui.alias import AliasView, methods, ring
from isalab.ui.alias.trips import Trips
from tests.alias.test_solver import COPY, METHODS, random_loop, shares_a_byte
from tests.ui.browser import expect


def loop(body, parameters="float *a, float *b"):
    return f"void f({parameters}, int n) {{\nfor (int i = 0; i < n; i++)\n{body}\n}}"


def shown(view, part):
    view.work.wait()
    return " ".join(re.sub("<title>.*?</title>|<[^>]*>", " ", getattr(view, part).html).split())


def retype(view, source):
    view.source.editor.files = {"main.c": source}
    view.work.wait()


@pytest.mark.parametrize("seed", range(40))
def test_the_pictures_agree_with_enumeration(seed):
    given, dice = random_loop(seed), random.Random(seed)
    outcomes = [methods.outcome(pose(*given, method)) for method in METHODS]
    for d in dice.sample(range(-70, 70), 15):
        trips, collides = Trips(pose(*given, "exact"), d), shares_a_byte(*given, d)
        assert ("isalab-hit" in trips.svg()) == ("Collision" in trips.verdict_html()) == collides
        assert outcomes[-1].accepts(d) == outcomes[-1].check.accepts(d) == (not collides)
    for each in outcomes:  # the magnified line leaves out nothing that is refused
        drawn = re.findall(rf"{each.method} refuses (\S+) to ([^<]+)", ring.line_svg(outcomes, 0))
        lengths = [sum(int(b) - int(a) + 1 for a, b in arcs) for arcs in (drawn, each.unsafe)]
        assert lengths[0] == lengths[1] or (each.modulus and lengths[0] > lengths[1])


def test_the_methods_side_by_side():
    view = AliasView(COPY, step=16, method="exact", d=-24)
    overview = shown(view, "overview")
    assert "distance 98.26% 4 fails pairwise 99.43% 4 fails exact 99.65% 7 passes" in overview
    assert "No collision at d = -24, which is 4072 mod 4096" in shown(view, "bytes")
    view.d.value = -30
    assert "bytes -30 to -29 before store 2 of iteration i \N{MINUS SIGN} 2" in shown(view, "bytes")
    view.modulus.slider.value = "none"
    assert "exact all but 14" in shown(view, "overview")


def test_the_table_is_edited():
    view = AliasView(COPY)
    view.table.remove(view.table.rows[0])
    assert "every d is safe" in shown(view, "derivation")
    view.table.add(Load)
    assert view.solution.intervals == [(4, 4084)]
    view.table.rows[1].size.slider.value = "8"
    assert view.solution.intervals == [(4, 4080)]


def test_the_table_follows_the_c():
    view = AliasView(loop("a[i] = b[i] + b[i + 2];"))
    assert [row.name.value for row in view.table.rows] == ["1 b[i]", "2 b[i + 2]", "3 a[i]"]
    assert view.solution.intervals == [(0, 4076)]
    retype(view, loop("a[-i] = b[-i] + c[2 * i];", "int *a, int *b, int *c"))
    assert view.solution.intervals == [(0, 0), (12, 4095)]
    view.source.choice.index = 1
    view.work.wait()
    assert "d changes by 12 on each trip" in view.source.note.value
    view.step.value = 8
    view.work.wait()
    assert "no longer this loop" in view.source.note.value


@pytest.mark.parametrize(
    ("source", "said"),
    [
        (loop("a[i] = <b>;"), "main.c:3:8: error"),
        (loop("a[i] = i;"), "it has no load"),
        ("int x;", "no loop"),
        (loop(f"a[i] = {'+'.join(f'b[i + {n}]' for n in range(40))};"), "more than the 32"),
    ],
)
def test_c_that_gives_no_pair_says_why(source, said):
    view = AliasView()
    retype(view, source)
    assert said in view.source.note.value and "<b>" not in view.source.note.value
    assert view.solution.intervals == [(0, 4084)]
    assert said in AliasView(source).source.note.value


def test_symbols_stay_in_the_derivation_and_get_sliders():
    view = AliasView([Load(0, "s"), Store(0, "s")], step="2*s")
    assert list(view.solution.problem.symbols) == list(view.symbols) == ["s"]
    before = shown(view, "derivation")
    view.symbols["s"].value = 8
    assert "pairwise refuses 4057 to 4087" in (view.work.wait() or view.overview.html)
    assert shown(view, "derivation") == before


@pytest.mark.parametrize(
    ("field", "typed", "said"),
    [
        ("step", "__import__('os')", "cannot read"),
        ("iterations", "10**9", "at most 256"),
        ("modulus", "0", "at least 1"),
        ("d", "h", "needs a number"),
    ],
)
def test_a_bad_value_is_explained_and_can_be_mended(field, typed, said):
    view = AliasView(COPY)
    good, getattr(view, field).value = getattr(view, field).value, typed
    with pytest.raises(InputError, match=said):
        view.work.wait()
    assert "isalab-stale" in view._dom_classes
    getattr(view, field).value = good
    assert view.solution.intervals == [(0, 4084)] and "isalab-stale" not in view._dom_classes


def test_in_a_browser(lab):
    lab.run("import isalab", "isalab.disambiguate()")
    view = lab.page.locator(".isalab-alias")
    answer, verdict = view.locator(".isalab-alias-pinned"), view.locator("p[role=status]")
    expect(answer).to_contain_text("[0,4084]")
    view.evaluate("view => view.scrollIntoView()")
    assert view.bounding_box()["height"] < 650

    view.locator(".isalab-field:has(> :text-is('N'))").get_by_role("slider").press("ArrowRight")
    expect(answer).to_contain_text("[0,4080]")
    view.get_by_label("C source").fill(loop("a[4 * i] = b[4 * i];"))
    view.get_by_role("button", name="exact").click()
    expect(answer).to_contain_text("[4068,4076]")

    circle = view.locator("[data-shape=ring]")
    circle.click(position={"x": 170, "y": 95})
    expect(verdict).to_contain_text(re.compile(r"No collision at d = 10[123]\d"))
    arc = view.locator("[data-shape=line] rect", has_text="exact refuses -35 to -29").bounding_box()
    lab.page.mouse.click(arc["x"] + arc["width"] / 2, arc["y"] + 4)
    expect(verdict).to_contain_text("Collision at d = -32")
    expect(view.locator("rect.isalab-hit")).to_have_count(2)

    step = view.locator(".isalab-field:has(> :text-is('step h')) input")
    step.fill("<i>h")
    step.press("Enter")
    expect(view.get_by_role("alert")).to_contain_text("cannot read '<i>h'")
    step.fill("h")
    step.press("Enter")
    expect(view.locator(".isalab-alias-derivation")).to_contain_text("for every")
    expect(view).to_contain_text("draw h =")

"""Profiles in the explorer, traces and copies, and the folding view."""

import re

import pytest
from playwright.sync_api import expect

import isalab
from isalab import cache, lineage
from isalab.course.lessons import read_lesson
from isalab.paths import NOTEBOOKS
from isalab.presentation.glossary import term
from isalab.ui.explorer import graph
from isalab.ui.folding import chart

CELLS = read_lesson(NOTEBOOKS / "08-code-expansion.ipynb").cells
[EXPLORE_RARE] = [cell.source for cell in CELLS if cell.source.startswith("RARE =")]
RARE = EXPLORE_RARE.split('"""')[1]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def profile():
    program = isalab.compile(RARE)
    return isalab.record_profile(program, program.run())


@pytest.fixture(scope="module")
def runs(profile):
    return [isalab.compile(RARE, **it).run() for it in ({}, {"profile": profile, "place": True})]


def test_one_control_records_a_profile_and_uses_it(runs):
    explorer = isalab.explore(RARE, place=True)
    guessed = explorer.result.cycles
    explorer.controls.profile.value = True
    assert explorer.result.cycles == runs[1].cycles != guessed
    assert "was: no profile" in explorer.figures.value
    assert "profile=True" in explorer.as_python()
    explorer.tabs.select("Layout")
    explorer.wait()
    explorer.tabs.page.view.work.wait()
    assert "was (no profile)" in explorer.tabs.page.view.summary.value
    explorer.controls.profile.value = False
    assert explorer.result.cycles == guessed


def test_a_given_profile_is_kept_and_reported_when_stale(profile, runs):
    profile.save("rare.profile")
    explorer = isalab.explore(RARE, profile="rare.profile", place=True)
    assert explorer.result.cycles == runs[1].cycles
    assert "profile=['rare.profile']" in explorer.as_python()
    explorer.controls.profile.value = False
    explorer.source.files = {"main.c": RARE.replace("x > 1010", "x > 5")}
    explorer.controls.profile.value = True
    assert "stale" in str(explorer.program.warnings[0])


def test_recording_waits_for_a_program_that_runs(runs):
    explorer = isalab.explore("int main(void) {", profile=True, place=True)
    assert explorer.result is None
    explorer.source.files = {"main.c": RARE}
    assert explorer.result.cycles == runs[1].cycles


@pytest.mark.parametrize("target", ["sw64", "loongson"])
def test_the_hottest_trace_is_the_usual_path_and_copies_share_their_lines(target, profile):
    program = isalab.compile(RARE, target, profile=profile, superblocks=True, unroll=True)
    for stage in "unroll", "final":
        fn = program.functions(stage)["main"]
        boxes = graph.boxes_of(fn, stage == "final")
        graph.add_traces_and_copies(boxes, fn)
        lines = {box: {line.origin.line for line in box.lines} for box in boxes}
        hottest = set().union(*(lines[box] for box in boxes if box.trace == 0))
        assert {7, 8, 9, 12} <= hottest and not {11, 13} & hottest
        ties = [(box, each) for box in boxes for each in box.originals if box.lines]
        assert len(ties) >= 6
        if stage == "unroll":
            assert all(lines[twin] & lines[original] for twin, original in ties)


def test_only_what_was_copied_is_marked():
    source = "static int f(int x) { return x ? 9 / x : 1; } int main(int n) { return f(n); }"
    assert not any(any(b.lineage) for b in isalab.compile(RARE).functions("ssa")["main"].blocks)
    blocks = isalab.compile(source).functions("final")["main"].blocks
    assert {name for block in blocks for name in block.lineage.inlined} == {"f"}
    assert not list(lineage.copies(blocks))


@pytest.mark.parametrize(
    ("size", "block", "ways", "forwards"),
    [(1024, 128, 1, True), (1024, 16, 4, False), (65536, 16, 2, False)],
)
def test_the_picture_adds_up_to_the_models_counts(runs, size, block, ways, forwards, monkeypatch):
    view = isalab.fold(*runs)
    view.work.wait()
    with monkeypatch.context() as patch:
        patch.delattr("isalab.sim.replay.slices")  # a slider must not run the program again
        for name, value in {"size": size, "block": block, "ways": ways}.items():
            view.sliders[name].value = value
        view.load_forward.value = forwards
        view.work.wait()
    more = {"subblock": 4, "fetch": "load-forward"} if forwards else {}
    for run, picture in zip(runs, view._pictures, strict=True):
        fetches = cache.only(run.references(), "instruction")
        counts = cache.simulate(fetches, size=size, block=block, ways=ways, **more)
        cells, sets = picture._cells.data, picture._sets.data
        assert sum(cells["misses"]) == sum(sets["misses"]) == counts["demand_misses"]
        assert forwards or sum(cells["conflicts"]) == counts["conflict"]
        assert sum(cells["fetches"]) == run.instructions and max(cells["y"]) < chart.ROWS
        assert f"{counts['bytes_from_memory']:,} {term('bytes moved')}" in view.summary.value
    hottest = cells["fetches"].index(max(cells["fetches"]))
    view._tapped("after", cells["x"][hottest], cells["y"][hottest])
    assert view.selection.origin.file == "main.c" and 6 <= view.selection.origin.line <= 12


def test_bad_arguments_are_named(runs):
    with pytest.raises(isalab.InputError, match="size: 3072 is not one of 1 KB, 2 KB"):
        isalab.fold(runs[0], size="3K")
    with pytest.raises(isalab.InputError, match="give runs"):
        isalab.fold(isalab.compile(RARE))


def test_in_a_browser(lab):
    lab.run("import isalab", EXPLORE_RARE)
    page = lab.page
    expect(page.locator(".isalab-graph svg")).to_be_attached()
    for name in "traces and copies", "profile", "unroll":
        page.get_by_role("checkbox", name=name, exact=True).check()
    expect(page.locator(".isalab-tall")).to_contain_text(
        re.compile("by the profile.*copy of", re.S)
    )
    page.get_by_role("tab", name="Layout").click()
    plot, sides = page.locator(".isalab-plot[data-drawn]"), page.locator(".isalab-folding-sides")
    drawn, figures = plot.get_attribute("data-drawn"), sides.text_content()
    page.locator(".isalab-folding .noUi-handle").first.press("ArrowRight")
    expect(plot).not_to_have_attribute("data-drawn", drawn)
    expect(sides).not_to_have_text(figures)

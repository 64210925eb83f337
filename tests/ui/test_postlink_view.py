"""The post-link view and its lesson: what they show against what the optimiser did."""

import re
from types import SimpleNamespace

import nbformat
import pytest
from playwright.sync_api import expect

import isalab
from isalab.binary import write_elf
from isalab.paths import NOTEBOOKS
from isalab.postlink import optimise
from isalab.ui.postlink.chains import Chains
from isalab.ui.postlink.view import PAGES
from tests.ui.exercises import assert_tells_right_from_wrong

NOTEBOOK = nbformat.read(NOTEBOOKS / "10-post-link.ipynb", as_version=4)
# The study has tests of its own, and tests/test_notebooks.py runs every cell.
CELLS = [c.source for c in NOTEBOOK.cells if c.cell_type == "code" and c.source[:6] != "report"]
NARROWEST = "max((b.distance ^ b.distance >> 63).bit_length() for b in better.branches) - 1"
# For each exercise, the name that takes the answer, a right one, and wrong ones.
ANSWERS = {
    "longest": ('"ACEF"', ['"ABDF"', '"ACE"']),
    "fewest_bits": (NARROWEST, [f"{NARROWEST} - 1", "16"]),
    "first_part": ("4.5", ["6", "3"]),
    "switches": ('{"direct_calls": True, "inline_calls": True}', ['{"direct_calls": True}']),
}


@pytest.fixture(scope="module")
def lesson():
    lesson = SimpleNamespace()
    for cell in CELLS:
        exec(cell, vars(lesson))
    return lesson


def shown(view):
    view.work.wait()
    return view.picture.value


def test_claims_of_the_lesson(lesson):
    old, new = lesson.main_of(lesson.small), lesson.main_of(lesson.direct)
    assert "jalr" in old and "lui" in old
    assert "<step>" in new and "jalr" not in new and "lui" not in new
    assert new.count(" sd ") < old.count(" sd ")
    assert lesson.after.cycles < lesson.before.cycles
    far = {name: each.out_of_range(11) for name, each in lesson.layouts.items()}
    assert len(far["one end"]) > len(far["two ends"]) > len(far["cold blocks left in"])
    assert sum(branch.taken == 0 for branch in far["two ends"]) > 0.9 * len(far["two ends"])


@pytest.mark.parametrize("name", ANSWERS)
def test_an_exercise_tells_right_from_wrong(lesson, name, capsys):
    assert_tells_right_from_wrong(CELLS, lesson, name, ANSWERS[name], capsys)


@pytest.mark.parametrize("orders", [("pettis-hansen", "pettis-hansen"), ("ext-tsp", "c3")])
def test_the_last_step_leaves_chains_that_lie_together_in_the_file(lesson, orders):
    program = lesson.small
    profile = isalab.record_profile(program, program.run())
    options = {"block_order": orders[0], "function_order": orders[1]}
    result = optimise(program, profile, opt=0, direct_calls=True, **options)
    for function in "", *result.block_graphs:
        chains = Chains(result, function)
        counts = [len(chains.after(step)) for step in range(len(chains.merges) + 1)]
        assert counts == list(range(counts[0], counts[-1] - 1, -1))
        assert "isalab-second" in chains.html(len(chains.merges)) or not chains.merges
    chains = Chains(result, "")
    longest = max(chains.after(len(chains.merges)), key=len)
    assert "main" in longest and " ".join(longest) in " ".join(result.parts)


def test_pages_show_the_results_own_figures(lesson):
    view, better = isalab.rewriting(lesson.layouts), lesson.better
    sizes = f"<td>{better.old_text_bytes:,}</td><td>{better.text_bytes:,}</td>"
    assert sizes in shown(view)
    view.page.value, view.calls.value = "calls", 1
    (caller, callee), weight = max(better.call_graph.edges.items(), key=lambda item: item[1])
    assert set(re.findall(r">\s*([^<>\s]+)</text>", shown(view))) == {
        caller,
        callee,
        f"{weight:,.0f}",
    }
    view.page.value = "ends"
    shown(view)
    view.placing.value = view.placing.max
    assert shown(view).count("<rect") == len(better.parts) + 1
    view.page.value, view.bits.value = "branches", 9
    count = sum(not -1024 <= branch.distance < 1024 for branch in better.branches)
    assert f"<b>{count}</b>" in shown(view)
    view.layout_name.value, view.page.value = "one end", "ends"
    assert "two-ended is off" in shown(view)


@pytest.mark.parametrize("opt", [0, 2])
def test_names_stay_text_and_no_page_needs_a_profile(lesson, opt):
    data = write_elf(lesson.small.executable, lesson.small.target.dialect, emit_relocs=True)
    data = data.replace(b"step\0", b"<q>\xff\0").replace(b".data\0", b"<q>\\\xff\0")
    view = isalab.rewriting(optimise(data, opt=opt, inline_calls=False))
    pages = []
    for view.page.value in PAGES:
        shown(view)
        view.placing.value, view.merge.value = view.placing.max, view.merge.max
        pages.append(shown(view))
    assert all(pages) and "<q>" not in "".join(pages) and "&lt;q&gt;" in pages[0]
    assert "&lt;q&gt;" in pages[3] or not opt


def test_bad_arguments_are_named(lesson):
    for given, keywords, message in [
        (lesson.program, {}, "what isalab.postlink.optimise returns"),
        (lesson.better, {"page": "elf"}, "page: 'elf'"),
        (lesson.better, {"bits": 64}, "from 4 to 21"),
        (lesson.better, {"function": "mian"}, "did you mean 'main'"),
    ]:
        with pytest.raises(isalab.InputError, match=message):
            isalab.rewriting(given, **keywords)


def test_in_a_browser(lab):
    lab.run(
        "import isalab\n"
        "from isalab.paths import KERNELS\n"
        "program = isalab.compile(KERNELS / 'calculator.c', 'loongson', got_calls=True)\n"
        "isalab.rewriting(isalab.postlink.optimise(program), page='chains')"
    )
    view = lab.page.locator(".isalab-postlink")
    status = view.get_by_role("status")
    expect(status).to_contain_text("At first")
    view.get_by_role("button", name="Next").click()
    expect(status).to_contain_text("joins")
    expect(view.locator("svg .isalab-first")).to_be_visible()
    view.get_by_role("button", name="Branches").click()
    expect(status).to_contain_text("16 bits reach 131,072 bytes either way, which leaves 0 of")
    view.locator(".noUi-base:visible").click(position={"x": 1, "y": 1})
    expect(status).to_contain_text("4 bits reach 32 bytes")
    expect(view.locator("svg .isalab-far").first).to_be_visible()

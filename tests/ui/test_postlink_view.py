"""The post-link view: what it shows against what the optimiser did."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import isalab
from isalab.binary import write_elf
from isalab.paths import KERNELS
from isalab.postlink import optimise
from isalab.ui.postlink.chains import Chains
from isalab.ui.postlink.view import PAGES

OLD = {"target": "loongson", "arch": "mips64", "tune": "godson2e", "got_calls": True}
FILES = {
    "step.c": "long step(long x) { return x & 1 ? 3 * x + 1 : x / 2; }",
    "main.c": "long step(long); int main(void) { for (long x = 27; x != 1; ) x = step(x); }",
}


@pytest.fixture(scope="module")
def built():
    program = isalab.compile(KERNELS / "calculator.c", **OLD)
    profile = isalab.record_profile(program, program.run(timing=False))
    better = optimise(program, profile)
    layouts = {"two ends": better, "one end": optimise(program, profile, two_ended=False)}
    small = isalab.compile(FILES, **OLD)
    return SimpleNamespace(small=small, program=program, better=better, layouts=layouts)


def shown(view):
    view.work.wait()
    return view.picture.value


@pytest.mark.parametrize("orders", [("pettis-hansen", "pettis-hansen"), ("ext-tsp", "c3")])
def test_the_last_step_leaves_chains_that_lie_together_in_the_file(built, orders):
    program = built.small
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


def test_pages_show_the_results_own_figures(built):
    view, better = isalab.rewriting(built.layouts), built.better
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
def test_names_stay_text_and_no_page_needs_a_profile(built, opt):
    data = write_elf(built.small.executable, built.small.target.dialect, emit_relocs=True)
    data = data.replace(b"step\0", b"<q>\xff\0").replace(b".data\0", b"<q>\\\xff\0")
    view = isalab.rewriting(optimise(data, opt=opt, inline_calls=False))
    pages = []
    for view.page.value in PAGES:
        shown(view)
        view.placing.value, view.merge.value = view.placing.max, view.merge.max
        pages.append(shown(view))
    assert all(pages) and "<q>" not in "".join(pages) and "&lt;q&gt;" in pages[0]
    assert "&lt;q&gt;" in pages[3] or not opt


def test_bad_arguments_are_named(built):
    for given, keywords, message in [
        (built.program, {}, "what isalab.postlink.optimise returns"),
        (built.better, {"page": "elf"}, "page: 'elf'"),
        (built.better, {"bits": 64}, "from 4 to 21"),
        (built.better, {"function": "mian"}, "did you mean 'main'"),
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

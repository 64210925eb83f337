"""The explorer as a student meets it: in JupyterLab, in a real browser, with no network."""

import re

from playwright.sync_api import expect

import isalab

# Union-find, which is none of the lab's kernels.
FOREST = """\
#include <stdio.h>

long parent[500];

long root(long node) {
    while (parent[node] != node)
        node = parent[node];
    return node;
}

int main(void) {
    for (long i = 0; i < 500; i++)
        parent[i] = i ? i - 1 : 0;
    long sum = 0;
    for (long i = 0; i < 500; i += 5)
        sum += root(i) + 1;
    printf("<i>%ld</i> roots\\n", sum);
    return 0;
}
"""


class Screen:
    """The parts of the first explorer on the page."""

    def __init__(self, lab):
        self.keys = lab.page.keyboard
        self.all = lab.page.locator(".isalab-explorer").first
        self.source, self.stage, self.assembly = map(self.all.locator(".isalab-pane").nth, range(3))
        self.editor = self.all.get_by_label("C source")
        self.slider = self.all.get_by_role("slider")
        self.status = self.all.locator(".isalab-status")
        self.cycles = self.all.locator(".isalab-figure").first
        self.below = self.all.locator(".isalab-tabs")
        self.scaled_address = self.all.get_by_label("scaled-address").first
        expect(self.status).to_contain_text("exit status", timeout=120_000)
        self.to_top()

    def to_top(self):
        self.all.evaluate("element => element.scrollIntoView()")

    def open_tab(self, title):
        self.all.get_by_role("tab", name=title).click()

    def expect_cycles(self, source, **options):
        cycles = isalab.compile(source, **options).run().cycles
        expect(self.cycles).to_contain_text(re.compile(f"^{cycles:,} simulated cycles"))
        return cycles


def explore(lab, source=FOREST):
    lab.run("import isalab", f"%%isalab\n{source}")
    return Screen(lab)


def test_the_main_job(lab):
    lab.open("notebooks/01-tour.ipynb")
    lab.screenshot("tour")
    lab.page.locator(".jp-CodeCell .cm-content").first.click()
    for _ in range(3):  # the import, some words, and the first explorer
        lab.command("notebook:run-cell-and-select-next")
    expect(lab.page.locator(".isalab-top")).to_be_in_viewport()
    screen = Screen(lab)
    screen.editor.fill(FOREST)
    expect(screen.below).to_contain_text("<i>100</i> roots")

    screen.source.locator(".isalab-line", has_text=re.compile("^6$")).click()
    expect(screen.stage.locator(".isalab-related", has_text="parent[node_")).to_be_visible()
    screen.all.get_by_title("The next pass").click()
    expect(screen.stage).to_contain_text("GIMPLE after ssa")
    expect(screen.stage.locator(".isalab-added", has_text="PHI").first).to_be_visible()
    screen.slider.focus()
    while (stage := screen.slider.get_attribute("aria-valuetext")) != "expand":
        expect(screen.stage).to_contain_text(f"GIMPLE after {stage}")
        screen.keys.press("ArrowRight")
    expect(screen.stage).to_contain_text("RTL after expand")
    expect(screen.stage.locator(".isalab-related", has_text="(mem:DI").first).to_be_in_viewport()

    screen.open_tab("Addresses")
    screen.scaled_address.check()
    screen.expect_cycles(FOREST)
    screen.scaled_address.uncheck()
    slow = screen.expect_cycles(FOREST, scaled_address=False)
    expect(screen.assembly.locator(".isalab-added", has_text="sll").first).to_be_visible()
    expect(screen.below).to_contain_text("s8addl could do both, but scaled-address is off")
    screen.scaled_address.check()
    fast = screen.expect_cycles(FOREST)
    assert fast < 0.95 * slow
    expect(screen.cycles).to_contain_text(f"was {slow:,}")
    expect(screen.below).to_contain_text("matched as a multiply-add")
    for mark, mnemonic in ("removed", "sll"), ("removed", "addl"), ("added", "s8addl"):
        rows = screen.assembly.locator(f".isalab-{mark}.isalab-related")
        expect(rows.filter(has_text=f" {mnemonic} ").first).to_be_visible()
    screen.assembly.locator(".isalab-row", has_text="s8addl").first.click()
    expect(screen.assembly.locator(".isalab-foot")).to_contain_text("rc = ra * 8 + rb")
    screen.to_top()
    lab.screenshot("main-job-light")
    lab.set_theme("Dark")
    lab.screenshot("main-job-dark")

    lab.reload()
    screen = Screen(lab)
    expect(screen.editor).to_have_value(FOREST)
    expect(screen.stage).to_contain_text("RTL after expand")
    screen.scaled_address.uncheck()
    screen.expect_cycles(FOREST, scaled_address=False)


def test_typing_errors_and_keeping_work(lab):
    screen = explore(lab)
    before = screen.expect_cycles(FOREST)
    screen.editor.focus()
    screen.keys.press("Control+End")
    screen.keys.type("int twice(int x) {\nreturn x + y;\n}")
    typed = FOREST + "int twice(int x) {\n    return x + y;\n}"
    expect(screen.editor).to_have_value(typed)
    expect(screen.source.locator(".isalab-flag-error")).to_have_text("21")
    expect(screen.source.locator(".isalab-flag-error")).to_be_in_viewport()
    expect(screen.source.locator(".isalab-foot")).to_contain_text("main.c:21:16: error")
    expect(screen.cycles).to_contain_text(f"{before:,}")
    lab.screenshot("compile-error")

    for key in "ArrowUp", "End", "Backspace", "Backspace", "x", ";", "Shift+Tab", "Shift+Enter":
        screen.keys.press(key)
    expect(screen.assembly).to_contain_text("twice:")
    typed = typed.replace("    return x + y", "return x + x")
    expect(screen.editor).to_have_value(typed)
    screen.keys.press("Control+z")
    expect(screen.editor).to_have_value(typed.replace("return x + x", "    return x + x"))
    screen.keys.press("Control+Shift+z")
    screen.keys.press("Escape")
    screen.keys.press("Tab")
    expect(screen.editor).not_to_be_focused()

    lab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    screen.open_tab("Save")
    screen.below.get_by_role("button", name="Copy as a cell").click()
    expect(screen.below).to_contain_text("Copied")
    assert typed in lab.page.evaluate("navigator.clipboard.readText()")
    screen.below.get_by_role("button", name="Save file").click()
    expect(screen.below).to_contain_text("Saved")
    assert (lab.folder / "notebooks" / "main.c").read_text() == typed

    lab.run_all()
    lab.page.get_by_role("button", name="Bring back my edits").click()
    expect(Screen(lab).editor).to_have_value(typed)


def test_selection_links_the_panes_and_the_tabs(lab):
    padding = "".join(f"long f{n}(long x) {{\n    return x ^ {n};\n}}\n" for n in range(80))
    screen = explore(lab, padding + FOREST.replace("long parent", "long shrub, parent"))
    screen.editor.focus()
    screen.keys.press("Control+End")
    for key in ["ArrowUp"] * 4 + ["End"]:
        screen.keys.press(key)
    expect(screen.stage.locator(".isalab-related", has_text="root (")).to_be_in_viewport()
    expect(screen.assembly.locator(".isalab-related").first).to_be_in_viewport()

    screen.assembly.locator(".isalab-row", has_text="f2:").click()
    screen.keys.press("ArrowDown")
    expect(screen.assembly.locator(".isalab-cursor")).to_contain_text("xor")
    expect(screen.stage.locator(".isalab-exact", has_text="^ 2;")).to_be_in_viewport()
    expect(screen.source.locator(".isalab-span-selected b")).to_have_text("^")
    expect(screen.source.locator(".isalab-span-selected b")).to_be_in_viewport()

    screen.open_tab("Flow graph")
    expect(screen.below.locator("svg .isalab-exact")).to_contain_text("xor")
    screen.below.get_by_label("Function").select_option("main")
    screen.below.locator("svg [data-pick]", has_text="printf").click()
    expect(screen.source.locator(".isalab-foot")).to_contain_text("Line 257")
    with lab.page.expect_download() as download:
        screen.below.get_by_text("Save SVG").click()
    assert "printf" in download.value.path().read_text()
    for title, sign in {
        "Registers": ".isalab-ranges .isalab-exact",
        "Cycles": "abbr:text('load latency')",
        "Remarks": "td:text('inline')",
        "Switches": "label:has-text('licm')",
        "Pipeline": "canvas",
        "Cache": "canvas",
        "Layout": ".isalab-folding",
        "Save": "button:text('Download file')",
    }.items():
        screen.open_tab(title)
        expect(screen.below.locator(sign).locator("visible=true").first).to_be_visible()
        screen.below.scroll_into_view_if_needed()
        expect(screen.cycles).to_be_in_viewport()
        lab.screenshot(f"tab-{title.lower()}")
    screen.all.get_by_role("button", name="Full screen").click()
    lab.page.wait_for_function("document.fullscreenElement")


def test_an_endless_program_can_be_stopped_or_replaced(lab):
    screen = explore(lab)
    screen.editor.fill('#include <stdio.h>\nint main(void) { for (;;) puts("again"); }')
    expect(screen.assembly).to_contain_text("puts")
    expect(screen.all.locator(".isalab-results")).to_contain_text("million instructions")
    lab.screenshot("endless")
    screen.all.get_by_role("button", name="Stop").click()
    expect(screen.status).to_contain_text("stopped")
    expect(screen.below).to_contain_text("Only the first")
    screen.editor.fill("int main(void) { for (;;); }")
    expect(screen.all.get_by_role("button", name="Stop")).to_be_visible()
    screen.editor.fill("int *volatile p;\nint main(void) {\n    return *p;\n}\n")
    expect(screen.source.locator(".isalab-flag-error")).to_have_text("3")
    expect(screen.status).to_contain_text("crashed")


def test_a_long_program_is_drawn_wherever_it_is_scrolled_to(lab):
    padding = "".join(f"long f{n}(long x) {{\n    return x ^ {n};\n}}\n" for n in range(400))
    lab.run("import isalab", f"%%isalab -O0\n{padding}{FOREST}")
    screen = Screen(lab)
    screen.editor.focus()
    screen.keys.press("Control+End")
    heat = screen.source.locator(".isalab-gutter > div", has_text="1206").locator(".isalab-heat")
    expect(heat).to_contain_text("%")
    screen.source.locator(".isalab-line", has_text="1216").click()
    expect(screen.stage.locator(".isalab-related", has_text="root (")).to_be_in_viewport()
    lab.screenshot("long")
    for pane, first in (screen.stage, "f0 ("), (screen.assembly, "f0:"), (screen.source, "f0("):
        pane.locator(".isalab-code").evaluate("box => box.scrollTo(0, 0)")
        rows = pane.locator(".isalab-row, .isalab-painted > div")
        expect(rows.filter(has_text=first).first).to_be_in_viewport()
    screen.assembly.locator(".isalab-code").evaluate("box => box.scrollTo(0, 17 * 3 * 203)")
    screen.assembly.locator(".isalab-row", has_text="f204:").click()  # a function is three rows
    expect(screen.source.locator(".isalab-span-selected")).to_be_in_viewport()
    expect(screen.source.locator(".isalab-line", has_text="613")).to_be_in_viewport()


def test_a_confined_explorer_keeps_work_through_the_browser(lab, tmp_path):
    lab.run("import isalab", "isalab.explore(confined=True)")
    screen = Screen(lab)
    screen.all.get_by_label("Example").select_option("hanoi.c")
    expect(screen.editor).to_have_value(re.compile("Hanoi"))
    screen.editor.fill(FOREST)
    screen.all.get_by_label("Level").select_option("-O1")
    screen.below.get_by_label("Set").fill("latency.load=9")
    screen.keys.press("Enter")
    cycles = isalab.compile(FOREST, opt=1).run(set={"latency.load": 9}).cycles
    expect(screen.cycles).to_contain_text(f"{cycles:,} simulated")

    screen.all.get_by_role("tab", name="Output").focus()
    screen.keys.press("ArrowLeft")
    expect(screen.all.get_by_role("tab", name="Save")).to_be_focused()
    with lab.page.expect_download() as download:
        screen.below.get_by_role("button", name="Download", exact=True).click()
    download.value.save_as(kept := tmp_path / download.value.suggested_filename)
    assert kept.suffix == ".isalab" and isalab.explore(kept).result.cycles == cycles

    lab.run_all()
    expect(lab.page.get_by_role("button", name="Bring back my edits")).to_be_visible()
    screen = Screen(lab)
    screen.open_tab("Save")
    with lab.page.expect_file_chooser() as chooser:
        screen.below.get_by_role("button", name="Upload", exact=True).click()
    chooser.value.set_files(kept)
    expect(screen.cycles).to_contain_text(f"{cycles:,} simulated")
    expect(screen.editor).to_have_value(FOREST)
    lab.screenshot("confined")

    screen.open_tab("Cycles")
    for part, lacks_panes in (screen.all, False), (screen.below, True):
        part.get_by_role("button", name="Export").first.click()
        with lab.page.expect_download() as download:
            part.get_by_role("button", name="HTML").first.click()
        page = download.value.path().read_text()
        assert "load latency" in page and ("C source" not in page) == lacks_panes


def test_ones_own_pass_and_instruction_and_the_tabs_that_act(lab):
    lab.run(
        "import isalab\n"
        "from isalab.gimple.ir import Assign, Const\n"
        "from isalab.gimple.rewrite import rewrite\n"
        "@isalab.gimple_pass\n"
        "def wrong_step(fn):\n"
        "    for stmt in fn.statements():\n"
        "        match stmt:\n"
        "            case Assign('add', [x, Const(5)]): rewrite(stmt, 'add', x, 50)",
        f"isalab.explore({FOREST!r}, passes=[wrong_step], scaled_address=False)",
    )
    screen = Screen(lab)
    expect(screen.all.locator(".isalab-trouble")).to_contain_text("changes the result")
    lab.screenshot("wrong-pass")
    screen.all.get_by_label("wrong-step").uncheck()
    before = screen.expect_cycles(FOREST, scaled_address=False)
    expect(screen.all.locator(".isalab-trouble")).to_be_hidden()
    tops = {tab.bounding_box()["y"] for tab in screen.all.get_by_role("tab").all()}
    assert len(tops) == 1

    def look_at(title, words):
        screen.open_tab(title)
        expect(screen.below).to_contain_text(words)
        screen.below.evaluate("element => element.scrollIntoView({block: 'end'})")
        lab.screenshot(f"tab-{title.lower()}")

    look_at("Pairs", "Value dies")
    screen.below.locator("tr", has_text="sll \u2192 addl").get_by_text("Try it").first.click()
    expect(screen.cycles).to_contain_text(f"was {before:,} \u2212")
    expect(screen.assembly.locator(".isalab-added", has_text="sll_addl").first).to_be_visible()

    look_at("Step", "Continue")
    screen.below.get_by_title("To the next line, over calls").click()
    expect(screen.source.locator(".isalab-span-selected")).to_be_visible()

    look_at("Edit", "The same result")
    stage = screen.below.get_by_label("The stage's text")
    stage.fill(stage.input_value().replace("+ 5;", "+ 10;"))
    expect(screen.below).to_contain_text("<i>50</i> roots")
    look_at("Save", "The Edit tab's text")
    screen.all.get_by_label("Level").select_option("-O0")
    look_at("Gains", "Each row turns")
    lab.reload()
    expect(lab.page.get_by_role("tab", name="Gains")).to_have_attribute("aria-selected", "true")


def test_two_windows_on_one_explorer_follow_each_others_edits(lab):
    files = {"main.c": "int two(void);\nint main(void) {\n    return two();\n}\n", "two.c": ""}
    files["two.c"] = "int two(void) {\n    return 2; /* \u00e9 \U0001f600 */\n}\n"
    lab.run("import isalab", f"explorer = isalab.explore({files!r})\nexplorer")
    screen = Screen(lab)
    lab.command("docmanager:save")
    other = lab.context.new_page()
    other.goto(lab.page.url.replace("/workspaces/w", "/workspaces/other"))
    second = other.get_by_label("C source")
    expect(second).to_have_value(files["main.c"], timeout=120_000)
    screen.source.get_by_role("button", name="two.c").click()
    expect(screen.editor).to_have_value(files["two.c"])
    screen.editor.fill(edited := files["two.c"].replace("2;", "7;"))
    expect(second).to_have_value(edited)
    second.fill(edited := edited.replace("{\n", "{\n    return 9;\n"))
    expect(screen.editor).to_have_value(edited)
    expect(screen.status).to_contain_text("exit status 9")

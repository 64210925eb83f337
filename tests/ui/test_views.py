"""What every view owes its user, checked on one page: keys, names, fit, themes and a reload."""

import re

import pytest
from playwright.sync_api import expect

import isalab
from isalab.presentation.glossary import meaning

CELLS = [
    "import isalab\n"
    "from isalab.paths import KERNELS\n"
    "program = isalab.compile(KERNELS / 'calculator.c', 'loongson')\n"
    "result = program.run()\n"
    "isalab.caches(result)",
    "isalab.pipeline(result, result)",
    "isalab.fold(result, result)",
    "isalab.rewriting(isalab.postlink.optimise(program))",
    "isalab.disambiguate()",
]
CONTROLS = "select, input, textarea, button, [role=slider], [role=application]"
UNNAMED = f"""view => [...view.querySelectorAll("{CONTROLS}")]
  .filter(it => it.checkVisibility() && !it.ariaLabel)
  .filter(it => !(it.matches("button") ? it : it.labels?.[0])?.textContent.trim())
  .map(it => it.outerHTML)"""
TOO_WIDE = """view => [view, ...view.querySelectorAll(".widget-box, .widget-html-content")]
  .filter(it => it.scrollWidth > it.clientWidth + 1 && getComputedStyle(it).overflowX != "visible")
  .map(it => it.className)"""


def press(view, name):
    view.get_by_role("button", name=name, exact=True).press("Enter")


def slide(view, name, key="ArrowRight"):
    view.get_by_role("slider", name=name).locator("visible=true").first.press(key)


def check_looks(view):
    assert view.evaluate(TOO_WIDE) == []
    assert view.bounding_box()["height"] < 650  # what 768 pixels leave in JupyterLab


def use_caches(view, page):
    view.get_by_label("block", exact=True).focus()
    page.keyboard.press("Tab")
    expect(view.get_by_role("tooltip")).to_have_text(meaning("way"))
    view.get_by_text("conflict", exact=True).first.press("Shift+Tab")
    expect(view.get_by_role("tooltip")).to_have_text(meaning("capacity miss"))
    for name, value in {"size": "1 KB", "block": "16 B", "ways": "2", "replace": "fifo"}.items():
        view.get_by_label(name, exact=True).select_option(value)
    expect(view).to_contain_text("data cache, altered")
    for name, said in [
        ("By owner", "references miss"),
        ("Evictions", "evicted by"),
        ("Set map", " in set "),
        ("Sizes", "% miss"),
    ]:
        press(view, name)
        read_figure(view, said)
        check_looks(view)
    press(view, "Reset")
    press(view, "Instructions")
    view.get_by_label("by basic block").check()
    press(view, "By owner")
    read_figure(view, "+0x")
    press(view, "Step")
    for name in "Next miss", "Next", "Back":
        before = view.get_by_label("reference").input_value()
        expect(view.locator(".isalab-step")).to_be_visible()
        press(view, name)
        expect(view.get_by_label("reference")).not_to_have_value(before)
    press(view, "Next on line")
    expect(view).to_contain_text("First select a line")


def read_figure(view, said):
    """Press Home until the figure, which may still be on its way, says this."""
    for _ in range(100):
        view.locator(".isalab-plot:visible").press("Home")
        view.page.wait_for_timeout(100)
        if said in "".join(view.locator(".isalab-plot:visible [role=status]").all_inner_texts()):
            return
    raise AssertionError(f"the figure never said {said!r}")


def use_pipeline(view):
    number = view.get_by_label("from")
    number.fill("100")
    number.press("Enter")
    read_figure(view, "#100 at")
    press(view, "Earlier")
    expect(number).to_have_value("90")
    view.get_by_label("arrows").select_option("all")
    view.get_by_role("combobox").first.select_option(index=2)
    expect(number).not_to_have_value("90")
    with view.page.expect_download() as download:
        press(view, "Kanata")
    assert download.value.path().read_text().startswith("Kanata\t0004")


def use_folding(view):
    summary = view.locator(".isalab-folding-sides")
    for change in (
        lambda: slide(view, "size", "ArrowLeft"),
        lambda: slide(view, "block"),
        lambda: slide(view, "ways"),
        view.get_by_label("load forwarding").check,
    ):
        before = summary.text_content()
        change()
        expect(summary).not_to_have_text(before)
    read_figure(view, "of them conflicts")
    view.locator(".isalab-plot").press("Enter")
    expect(view.locator("code")).to_contain_text(re.compile(r"\.c:\d+"))


def use_postlink(view):
    press(view, "Calls")
    expect(view.locator("svg polygon").first).to_be_visible()
    drawn = view.locator("svg g").count()
    slide(view, "edges", "ArrowLeft")
    expect(view.locator("svg g")).not_to_have_count(drawn)
    press(view, "Chains")
    view.get_by_label("chain", exact=True).select_option(index=1)
    expect(view.locator(".isalab-postlink-stack")).to_contain_text(re.compile(r"B\d"))
    check_looks(view)
    press(view, "Two ends")
    expect(view.get_by_role("status")).to_contain_text("goes")
    press(view, "Back")
    expect(view.get_by_role("status")).to_contain_text("to place")


def use_alias(view):
    press(view, "Add a store")
    expect(view.locator(".isalab-access")).to_have_count(3)
    view.locator(".isalab-access").last.get_by_role("button").press("Enter")
    expect(view.locator(".isalab-access")).to_have_count(2)
    slide(view, "size of a page", "ArrowLeft")
    expect(view.get_by_role("img", name="ring of 2048")).to_be_visible()


def test_every_view_by_keyboard_and_after_a_reload(lab):
    lab.run(*CELLS)
    views = lab.page.locator(".isalab")
    expect(lab.page.locator(".isalab-plot[data-drawn]:visible")).to_have_count(3)
    caches, pipeline, folding, postlink, alias = views.all()
    use_caches(caches, lab.page)
    use_pipeline(pipeline)
    use_folding(folding)
    use_postlink(postlink)
    use_alias(alias)
    for view in views.all():
        check_looks(view)
        assert view.evaluate(UNNAMED) == []
        view.get_by_role("button", name="Export").press("x")  # the notebook's key to cut a cell
    expect(views).to_have_count(len(CELLS))

    lab.set_theme("Dark")
    lab.reload()
    expect(lab.page.locator(".isalab-plot[data-drawn]:visible")).to_have_count(2)
    expect(caches.locator(".isalab-step")).to_be_visible()
    expect(postlink.get_by_role("status")).to_contain_text("to place")
    expect(alias.get_by_role("img", name="ring of 2048")).to_be_visible()
    expect(caches).to_have_css("background-color", "rgb(17, 17, 17)")


@pytest.mark.parametrize("name", ["caches", "pipeline", "fold"])
def test_a_program_in_place_of_its_run_is_refused(name):
    with pytest.raises(isalab.InputError, match=r"as from program\.run\(\), and not <Program"):
        getattr(isalab, name)(isalab.compile("int main(void) { return 0; }"))

"""The stepper's view: its logic in plain Python, and then each control in a browser."""

from types import SimpleNamespace

from playwright.sync_api import expect

import isalab
from isalab.ui.selection import Selection
from isalab.ui.stepper import StepperView
from tests.sim.support import gcc
from tests.stepping.programs import CALLS, compiled


def told(view, *messages):
    for message in messages:
        view.hear(*message)
    view.work.wait()
    return view.board.now["html"]


def test_no_quick_key_is_lost_and_python_moves_the_view():
    stepper = isalab.step(compiled(CALLS))
    told(stepper.view, *[("forward", False)] * 30, ("forward", True))
    assert stepper.view.board.now["position"] == stepper.start + 29
    stepper.run()
    assert "exited with status 33" in told(stepper.view)["status"]


def test_mistakes_are_shown_and_text_stays_text():
    source = '#include <stdio.h>\nchar s[] = "<img>";\nint main(void) { puts(s); }'
    view = isalab.step(compiled(source)).run().view
    for message, complaint in [
        (("break", "<img>"), "no symbol"),
        (("break", "0xzz"), "not a number"),
        (("go_to", "<img>"), "whole number"),
        (("look", "<img>"), "not an address"),
        (("look", "0"), "cannot read"),
        (("look", "s"), "&lt;img&gt;"),
    ]:
        html = "".join(told(view, message).values())
        assert complaint in html and "<img>" not in html


def test_as_a_tab_it_lights_its_line_and_keeps_breakpoints():
    selection, setup = Selection(), SimpleNamespace(args=(), stdin=b"")
    view = StepperView(selection=selection)
    view.show(SimpleNamespace(program=compiled(CALLS), setup=setup))
    told(view, ("toggle", "main.c:14"))
    view.show(SimpleNamespace(program=compiled(CALLS, "loongson"), setup=setup))
    told(view, ("run", False))
    assert selection.origin.line == 14 and view.stepper.program.target.name == "loongson"


def test_an_executable_with_no_lines_or_symbols(tmp_path):
    view = isalab.step(isalab.load(gcc(tmp_path, "a.c", CALLS, "-s"))).view
    assert "no line numbers" in told(view, ("over", False))["status"]
    assert "33" in told(view, ("out", False), ("run", False))["output"]


ENDLESS = "int *p;\nint main(int n, char **v) {\n    while (n > 1) {}\n    return *p;\n}"


def test_in_the_browser(lab):
    lab.run(
        f"import isalab\nisalab.step(isalab.compile({CALLS!r}, target='loongson', opt=0))",
        f"endless = isalab.compile({ENDLESS!r}, opt=0)\nisalab.step(endless, args=['on'])",
        "isalab.step(endless)",
    )
    page = lab.page
    view, endless, crash = (page.locator(".isalab-stepper").nth(n) for n in range(3))

    def pane(name, of=view):
        return of.locator(f".isalab-step-{name}")

    def press(label, line):
        view.get_by_role("button", name=label, exact=True).click()
        expect(here).to_have_text(str(line))

    def enter(label, words):
        view.get_by_label(label).fill(words)
        view.get_by_label(label).press("Enter")

    here = pane("of-source").locator(".isalab-step-next small")
    number = view.get_by_label("Instruction number")
    expect(here).to_have_text("9")
    start = int(number.input_value())
    press("Instruction", 9)
    expect(pane("registers").locator("mark")).to_have_count(1)
    press("Instruction backwards", 9)
    expect(number).to_have_value(str(start))
    for label, line in [
        ("Over", 12), ("Over", 13), ("Into", 3), ("Out", 13), ("Over", 14), ("Over backwards", 13),
        ("Into", 3), ("Into", 5), ("Into backwards", 3), ("Out backwards", 13),
    ]:  # fmt: skip
        press(label, line)
    view.locator("[data-key='main.c:6']").click()
    press("Continue", 6)
    for key in "cccC":
        page.keyboard.press(key)
    expect(pane("status")).to_contain_text("fact \u00d73")
    expect(pane("stack")).to_contain_text("return address")
    page.keyboard.press("ArrowRight")
    expect(pane("status")).not_to_contain_text("breakpoint")
    view.evaluate("view => view.scrollIntoView()")
    lab.screenshot("stepper-light")

    pane("status").get_by_role("button", name="main").click()
    expect(pane("of-source").locator(".isalab-step-calling small")).to_have_text("13")
    pane("breakpoints").get_by_role("button").click()
    expect(pane("breakpoints")).to_be_empty()
    pane("of-listing").locator("[data-key]", has_text="jal printf").click()
    press("Continue", 16)
    expect(pane("instruction")).to_contain_text("goes to printf, after its delay slot")
    view.get_by_label("How values are written").select_option("hex")
    expect(pane("registers")).to_contain_text("0x21")
    enter("Address or symbol", "parts")
    view.get_by_label("How memory is read").select_option("int")
    expect(pane("memory").locator("tr").nth(1).locator("td").last).to_have_text("24")
    first = pane("memory").locator("td").first
    address = int(first.inner_text(), 16)
    view.get_by_label("Lower addresses").click()
    expect(first).to_have_text(f"{address - 256:x}")
    view.get_by_label("Higher addresses").click()
    enter("Break at", "17")
    press("Continue", 17)
    expect(pane("output")).to_have_text("33")
    press("Continue backwards", 16)
    expect(pane("output")).to_have_text("Nothing yet.")

    lab.reload()
    lab.set_theme("Dark")
    expect(here).to_have_text("16")
    view.evaluate("view => view.scrollIntoView()")
    lab.screenshot("stepper-dark")
    view.get_by_label("Place in the run").press("Home")
    expect(pane("status")).to_contain_text("_start")
    enter("Instruction number", "1,000,000")
    expect(pane("status")).to_contain_text("exited with status 33")
    press("Restart", 9)

    endless.get_by_role("button", name="Continue", exact=True).click()
    endless.get_by_role("button", name="Stop").click()
    expect(pane("status", endless)).to_contain_text("Stopped")
    endless.get_by_role("button", name="Continue", exact=True).click()
    expect(endless.get_by_role("button", name="Stop")).to_be_visible()
    page.keyboard.press("Escape")
    expect(endless.get_by_role("button", name="Stop")).to_be_hidden()
    crash.get_by_role("button", name="Continue", exact=True).click()
    expect(pane("status", crash)).to_contain_text("through a null pointer")
    crash.evaluate("view => view.scrollIntoView()")

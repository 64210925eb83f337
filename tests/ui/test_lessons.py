"""The lessons in a browser."""

import re

from playwright.sync_api import expect

from isalab.course.lessons import read_lesson
from isalab.paths import NOTEBOOKS


def test_layout_luck_can_be_stopped(lab):
    cells = read_lesson(NOTEBOOKS / "06-scaled-address.ipynb").cells
    [cell] = [cell.source for cell in cells if "def show_gains" in cell.source]
    # The second program never ends, so there is always something to stop.
    endless = "open('spin.c', 'w').write('int main(void) { for (;;); }')"
    start = f"import isalab\nWAIT = 'memory.wait_for_base_commit'\n{endless};"
    lab.run(start, cell.replace('"life"', '"spin.c"'))
    gains = lab.page.locator(".isalab-table td")
    gains.first.wait_for()
    first = gains.all_inner_texts()
    assert len(first) == 8 and all(re.fullmatch(r"[-+]\d+\.\d\d%", text) for text in first)
    program = lab.page.locator(".isalab select").first
    program.select_option("spin.c")
    lab.page.get_by_role("button", name="Stop", exact=True).click()
    lab.page.locator(".isalab").get_by_text("Stopped.").wait_for()
    program.select_option("wordcount")
    gains.first.wait_for()
    assert gains.all_inner_texts() == first


def test_a_student_runs_all_of_a_lesson_and_answers_an_exercise(lab):
    lab.open("notebooks/02-stepping.ipynb")
    lab.command("notebook:run-all-cells")
    page, outputs = lab.page, lab.page.locator(".jp-OutputArea-output")
    expect(outputs.last).to_contain_text("Not yet. Among")  # it went on past two failed checks
    expect(outputs.filter(has_text="Not answered yet.")).to_have_count(2)
    expect(outputs.filter(has_text="Traceback")).to_have_count(0)
    explanation = page.locator("details p", has_text="which is (5 + 3)")
    expect(explanation).to_be_hidden()
    page.locator(".jp-MarkdownCell summary").first.click()
    expect(explanation).to_be_visible()
    for word, verdict in (
        ("0x40220124", "Not yet. That word is `subl $1,$2,$4`"),
        ("0x40E50120", "Right."),
    ):
        answer = page.locator(".jp-CodeCell .cm-content", has_text=re.compile("^word = "))
        answer.click()
        answer.fill(f"word = {word}")
        for _ in "answer", "check":
            page.keyboard.press("Shift+Enter")
        expect(outputs.filter(has_text=verdict)).to_have_count(1)
    lab.reload()
    expect(outputs.filter(has_text="Right.")).to_have_count(1)
    assert (lab.folder / "notebooks/02-stepping.ipynb").stat().st_size < 500_000


def test_an_explorer_opens_on_what_a_pass_of_ones_own_changed(lab):
    cells = [cell.source for cell in read_lesson(NOTEBOOKS / "12-own-pass.ipynb").cells]
    last = next(n for n, cell in enumerate(cells) if "isalab.explore(" in cell)
    # The cell ends only once the explorer has all its results, so the page gets them at once.
    opening = f"explorer = {cells[last]}\nexplorer.result\nexplorer"
    lab.run("\n".join([*cells[:last], opening]))
    lab.page.locator(".isalab-explorer").scroll_into_view_if_needed()
    expect(lab.page.locator(".isalab-added", has_text="* 0.25")).to_be_in_viewport()

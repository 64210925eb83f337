"""The lessons in a browser."""

import re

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

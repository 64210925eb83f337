"""The edit view: its logic in plain Python, and then once in the browser."""

import time

import pytest
from playwright.sync_api import expect

import isalab
from isalab.ui.editing import EditView

SOURCE = """#include <stdio.h>
int main(void) {
    long sum = 0;
    for (long i = getchar(); i < 900; i++)
        sum += i / (sum | 1) + 77;
    printf("%ld\\n", sum);
}
"""


@pytest.fixture(autouse=True)
def drafts_go_to_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def press(notice, label):
    next(each for each in notice.children if getattr(each, "description", "") == label).click()


def test_an_edit_is_run_against_the_original():
    program = isalab.compile(SOURCE)
    view = isalab.edit(program, "fold", stdin="a")
    assert view.program is program and "The same result" in view.figures.value
    view.text = view.text.replace(" / ", " & ")
    expected = isalab.compile(SOURCE.replace("i / (sum | 1)", "(i & (sum | 1))")).run(stdin="a")
    assert view.result.stdout == expected.stdout and expected.stdout.decode() in view.output.html
    assert f"original {program.run(stdin='a').cycles:,}" in view.figures.value
    assert "A different result" in view.figures.value and "line 1 of stdout" in view.figures.value
    assert any(line.mark == "-" for line in view.assembly.lines)


def test_an_error_is_shown_in_place():
    view = isalab.edit(isalab.compile(SOURCE), "fold")
    view.text = view.text.replace("+ 77", "+ lost_5")
    assert view.program is None and view.editor.is_alarming
    span = view.editor.marks["spans"][-1]
    assert (span["kind"], span["token"]) == ("error", "lost_5")
    assert "lost_5" in view.text.splitlines()[span["line"] - 1] and "^" in view.output.html
    view.text = view.text.replace("lost_5", "77")
    assert view.result.exit_code == 0 and not view.editor.is_alarming


def test_nothing_typed_is_lost():
    program, other = isalab.compile(SOURCE), isalab.compile(SOURCE.replace("77", "78"))
    view = EditView()
    view.show(program, "fold")
    view.text = typed = view.text.replace("+ 77", "+ half done")
    view.menu.value = "final"
    assert view.text == program.assembly and view.program is program
    view.menu.value = "fold"
    assert view.text == typed
    view.revert()
    assert view.text == program.stages["fold"]
    press(view.notice, "Undo")
    view.show(program, stdin="a")
    view.show(other)
    assert view.text == typed and "has changed" in view.notice.words
    press(view.notice, "Edit the new one")
    assert view.text == other.stages["fold"] and view.program is other
    view.show(program)
    for each in view, isalab.edit(program, "fold"):
        press(each._offers.children[0], "Bring back my edits")
        assert each.text == typed and each.program is None


def test_the_copied_cell_repeats_the_edit():
    names = {"program": isalab.compile(SOURCE)}
    view = isalab.edit(names["program"], "expand")
    view.text = view.text.replace(",77,", ",5,")
    exec(view._cell(), names)
    assert names["edited"].elf == view.program.elf != names["program"].elf


def test_a_wrong_pass_is_told_of_and_can_be_mended():
    @isalab.rtl_pass
    def spoil(fn):
        for insn in fn.insns():
            insn.operands = {name: 78 if v == 77 else v for name, v in insn.operands.items()}

    view = isalab.edit(isalab.compile(SOURCE, passes=[spoil]), "spoil")
    assert view.result is None and "changes the result" in view.output.html
    view.text = view.text.replace(",78,", ",77,")
    assert view.result.stdout == isalab.compile(SOURCE).run().stdout


def test_an_endless_edit_can_be_stopped():
    view = isalab.edit(isalab.compile(SOURCE), "fold")
    view.work.wait()
    view.text = view.text.replace(" + 1;", " + 0;")
    while view.assembly.note == "no change":
        time.sleep(0.01)
    view.work.stop()
    assert view.result.stopped and "stopped before its end" in view.figures.value


def test_refusals():
    program = isalab.compile(SOURCE)
    for arguments, keywords, message in [
        ((SOURCE,), {}, "give a program"),
        ((program, "flod"), {}, "did you mean 'fold'"),
        ((program,), {"machine": "gs464"}, "runs loongson code"),
        ((program,), {"stdni": "a"}, "did you mean 'stdin'"),
    ]:
        with pytest.raises(isalab.InputError, match=message):
            isalab.edit(*arguments, **keywords)


def test_in_the_browser(lab):
    lab.run(f"import isalab\nisalab.edit(isalab.compile({SOURCE!r}), 'fold')")
    view = lab.page.locator(".isalab-editing")
    editor, figures = view.locator("textarea"), view.locator(".isalab-figures")
    expect(figures).to_contain_text("The same result")
    original = editor.input_value()
    editor.fill(original.replace("+ 77", "+ lost_5"))
    expect(view.locator(".isalab-span-error b")).to_have_text("lost_5")
    lab.screenshot("edit-error")
    editor.fill(typed := original.replace(" / ", " & "))
    expect(figures).to_contain_text("A different result")
    lab.screenshot("edit-result")
    view.locator("select").first.select_option(label="expand (RTL)")
    expect(figures).to_contain_text("The same result")
    editor.fill(editor.input_value().replace(",77,", ",78,"))
    expect(figures).to_contain_text("A different result")
    lab.screenshot("edit-rtl")
    lab.reload()
    view.locator(".isalab-files").get_by_text("fold").click()
    expect(editor).to_have_value(typed)

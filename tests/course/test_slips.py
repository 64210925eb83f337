"""Slips that a newcomer makes in a cell get a message that says what to write instead."""

import pytest

import isalab
from isalab.course import HINT_WIDTH, NotYet, build, check

SOURCE = "int main(void) { return 0; }"
TWICE = isalab.Instruction("twice ra,rc", meaning="rc = ra + ra")


@pytest.mark.parametrize(
    "slip, message",
    [
        (lambda program: isalab.compare(SOURCE, program), "programs or runs"),
        (lambda program: isalab.pipeline(program), "as from program.run"),
        (lambda program: isalab.pipeline(program.run(), program), "as from program.run"),
        (lambda program: isalab.caches(program), "as from program.run"),
        (lambda program: program.stages["assembly"], "the stages are gimple, .* final"),
        (lambda program: program.stages["expnd"], "did you mean 'expand'"),
        (lambda program: program.edit("rtl", ""), "the stages are gimple, .* expand"),
        (lambda program: isalab.compile(SOURCE, target=TWICE), "isalab.extend"),
    ],
)
def test_in_a_call(slip, message):
    with pytest.raises(isalab.InputError, match=message):
        slip(isalab.compile(SOURCE))


def test_in_an_answer():
    with pytest.raises(NotYet, match="a whole number, not text in quotes"), check("7", int):
        pass
    with pytest.raises(NotYet, match="Leave out `main`"), check(SOURCE, str):
        build(SOURCE)


def test_a_long_hint_is_broken_between_words_and_code_is_left_alone():
    code = "    " + "x + " * 40
    hint, shown = NotYet("Which bytes? " * 12 + f"\n{code}")._render_traceback_()
    assert shown == code and hint.split() == ["Which", "bytes?"] * 12
    assert max(map(len, hint.splitlines())) <= HINT_WIDTH

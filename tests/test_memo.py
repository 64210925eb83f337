"""Remembered results: the present program's stay, and earlier ones are held to a size."""

from isalab.compiler.memo import Memo
from isalab.options import Options


def test_a_program_is_kept_whole_but_its_earlier_versions_do_not_pile_up():
    memo, options = Memo(100, len, spare=10), Options("sw64", 2, {})

    def made_anew(*parts):
        made = []
        for part in parts:
            memo.get(part, options, lambda _, part=part: made.append(part) or part)
        memo.trim()
        return made

    large = "a" * 30, "b" * 30
    assert made_anew(*large) == [*large]
    assert made_anew(*large) == []
    for edit in "first", "again", "third", "final":
        assert made_anew(edit) == [edit]
    assert made_anew("first", "again", "third", "final", *large) == ["first", *large]

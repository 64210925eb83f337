import random
from collections import Counter

from isalab.diagnostics import Origin
from isalab.listing import Line
from isalab.ui.panes.changes import marked, weigh


def lines(words):
    return [Line(str(word)) for word in words]


def test_removed_lines_come_just_ahead_of_those_that_replace_them():
    shown = marked(lines(["mull", "sll", "addl", "stl"]), lines(["mull", "s8addl", "stl"]))
    assert [x.mark + x.text for x in shown] == [" mull", "-sll", "-addl", "+s8addl", " stl"]


def test_a_line_that_only_has_new_names_is_shown_once():
    here = Origin("main.c", 3, 5)
    old = ["x_1 = y_2 + z_3;", "(set (reg:DI 97 [i]) (const_int 1)) {ldi r97,1}", "_5 = x_1;"]
    new = ["x_4 = y_2 + z_3;", "(set (reg $1) (const_int 1)) {ldi $1,1}", "_5 = 7;"]
    shown = marked(*([Line(text, here) for text in texts] for texts in (old, new)))
    assert [(x.mark, x.was) for x in shown] == [("~", old[0]), ("~", old[1]), ("-", ""), ("+", "")]


def test_a_line_that_only_moved_weighs_nothing():
    assert weigh(Counter("abcd"), Counter("dabxy")) == (2, 1)


def test_both_listings_can_be_read_back_from_the_marks():
    chance = random.Random(1)
    for _ in range(500):
        kinds = chance.choice([2, 6, 40])
        old, new = (lines(chance.choices(range(kinds), k=chance.randrange(30))) for _ in range(2))
        shown = marked(old, new)
        assert [Line(x.text) for x in shown if x.mark != "+"] == old
        assert [Line(x.text) for x in shown if x.mark != "-"] == new


def test_scattered_changes_in_a_long_listing_are_marked_exactly():
    old = [word for n in range(20_000) for word in (n, "goto")]
    new = ["changed" if word in (7, 9_000, 19_999) else word for word in old]
    changed = [x.mark + x.text for x in marked(lines(old), lines(new)) if x.mark != " "]
    assert changed == ["-7", "+changed", "-9000", "+changed", "-19999", "+changed"]

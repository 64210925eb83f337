"""Checking that a lesson's exercise checks its answer."""

import pytest


def assert_tells_right_from_wrong(cells, lesson, name, answers, capsys):
    """`answers` are a right one and some wrong ones for the cell that sets `name`."""
    [cell] = [cell for cell in cells if cell.startswith(f"{name} = None")]
    right, wrongs = answers
    exec(cell.replace("None", right, 1), dict(vars(lesson)))
    assert capsys.readouterr().out == "Right.\n"
    for wrong in wrongs:
        with pytest.raises(AssertionError, match=r"\w"):
            exec(cell.replace("None", wrong, 1), dict(vars(lesson)))

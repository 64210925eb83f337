"""What an exercise's check is written with.

A check is a cell of plain assertions, whose messages are the hints. It raises unless the answer
is right, so whatever runs the notebook can grade it.

    with isalab.course.check(ways, int):
        assert misses_with(ways) < 100, "How many arrays compete for each set?"
"""

import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from isalab.diagnostics import InputError

if TYPE_CHECKING:
    from isalab.driver.program import Program, Runnable
    from isalab.sim import Result

MAX_INSTRUCTIONS = 50_000_000  # far above any exercise's need, and about a second's work
HINT_WIDTH = 100
KINDS = {int: "a whole number", float: "a number", str: "text in quotes"}


class NotYet(AssertionError):
    """The answer is missing or wrong."""

    def _render_traceback_(self) -> list[str]:
        """Have IPython show the hint alone. Its own wrapping would break words in two."""
        hint, _, details = str(self).partition("\n")
        return [textwrap.fill(hint, HINT_WIDTH, break_on_hyphens=False), *details.splitlines()]


@contextmanager
def check(answer: object, *kinds: type) -> Iterator[None]:
    """Say "Right." if the assertions inside hold. The answer must be of a kind given, if any is."""
    if not __debug__:
        raise NotYet("Python was started with -O, which skips assertions, so nothing is checked.")
    if answer is None:
        raise NotYet("Not answered yet. Change the cell above and run it, then run this one.")
    if kinds and not isinstance(answer, kinds):
        wanted = KINDS[float] if float in kinds else " or ".join(map(_in_words, kinds))
        raise NotYet(f"Not yet. The answer must be {wanted}, not {_in_words(type(answer))}.")
    try:
        yield
    except (AssertionError, InputError) as error:
        raise NotYet(f"Not yet. {error}") from error
    print("Right.")


def _in_words(kind: type) -> str:
    return KINDS.get(kind, f"of type {kind.__name__}")


def build(answer: str, main: str = "int main(void) { return 0; }", **options: Any) -> "Program":
    """Compile a student's functions with a `main` that they can neither see nor inline into."""
    from isalab.driver import compile

    assert not re.search(r"\bint\s+main\s*\(", answer), "Leave out `main`: the check has its own."
    return compile({"answer.c": answer, "main.c": main}, **options)


def run(program: "Runnable", *args: Any, **keywords: Any) -> "Result":
    """Run a student's program, and assert that it neither crashes nor runs for ever."""
    result = program.run(*args, max_instructions=MAX_INSTRUCTIONS, **keywords)
    assert not result.stopped, f"It was still running after {MAX_INSTRUCTIONS:,} instructions."
    assert not result.fault, f"The program crashed.\n{result.fault}"
    return result

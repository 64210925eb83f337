"""What an exercise's check is written with.

A check is a cell of plain assertions, whose messages are the hints. It raises unless the answer
is right, so whatever runs the notebook can grade it.

    with isalab.course.check(ways, int):
        assert misses_with(ways) < 100, "How many arrays compete for each set?"
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from isalab.diagnostics import InputError

if TYPE_CHECKING:
    from isalab.driver.program import Program, Runnable
    from isalab.sim import Result

MAX_INSTRUCTIONS = 50_000_000  # far above any exercise's need, and about a second's work


class NotYet(AssertionError):
    """The answer is missing or wrong."""

    def _render_traceback_(self) -> list[str]:
        """Have IPython show the hint alone."""
        return str(self).splitlines()


@contextmanager
def check(answer: object, *kinds: type) -> Iterator[None]:
    """Say "Right." if the assertions inside hold. The answer must be of a kind given, if any is."""
    if not __debug__:
        raise NotYet("Python was started with -O, which skips assertions, so nothing is checked.")
    if answer is None:
        raise NotYet("Not answered yet. Change the cell above and run it, then run this one.")
    if kinds and not isinstance(answer, kinds):
        wanted = " or ".join(kind.__name__ for kind in kinds)
        raise NotYet(f"Not yet. The answer must be of type {wanted}, not {type(answer).__name__}.")
    try:
        yield
    except (AssertionError, InputError) as error:
        raise NotYet(f"Not yet. {error}") from error
    print("Right.")


def build(answer: str, main: str = "int main(void) { return 0; }", **options: Any) -> "Program":
    """Compile a student's functions with a `main` that they can neither see nor inline into."""
    from isalab.driver import compile

    return compile({"answer.c": answer, "main.c": main}, **options)


def run(program: "Runnable", *args: Any, **keywords: Any) -> "Result":
    """Run a student's program, and assert that it neither crashes nor runs for ever."""
    result = program.run(*args, max_instructions=MAX_INSTRUCTIONS, **keywords)
    assert not result.stopped, f"It was still running after {MAX_INSTRUCTIONS:,} instructions."
    assert not result.fault, f"The program crashed.\n{result.fault}"
    return result

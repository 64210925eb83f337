"""`isalab.compare`: what changed between two programs or runs, and which stalls account for it."""

from typing import Any

from isalab.driver.program import Runnable
from isalab.sim import Difference, Result, difference


def compare(before: Runnable | Result, after: Runnable | Result, **run: Any) -> Difference:
    """Split the change in cycles by cause and by C line.

    Programs are run first, with any keywords that `Program.run` takes, such as `machine`.
    """
    first, second = (
        each.run(**run) if isinstance(each, Runnable) else each for each in (before, after)
    )
    return difference(first, second)

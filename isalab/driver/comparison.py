"""`isalab.compare`: what changed between two programs or runs, and which stalls account for it."""

from typing import Any

from isalab.diagnostics import InputError
from isalab.driver.outcomes import reopener
from isalab.driver.program import Runnable
from isalab.sim import Difference, Result, difference
from isalab.sim.files import path_list


def compare(before: Runnable | Result, after: Runnable | Result, **run: Any) -> Difference:
    """Split the change in cycles by cause and by C line.

    Programs are run first, with any keywords that `Program.run` takes, such as `machine`.
    """
    open_stdin, files = reopener(run.pop("stdin", b"")), path_list(run.pop("files", ()))

    def result_of(given: object) -> Result:
        if isinstance(given, Runnable):
            return given.run(stdin=open_stdin(), files=files, **run)
        if not isinstance(given, Result):
            raise InputError(f"error: give programs or runs to compare, and not {given!r:.60}")
        return given

    return difference(result_of(before), result_of(after))

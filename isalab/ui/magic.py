"""`%%isalab [FLAGS]`: open the explorer on the C in a cell. The flags are those of `isalab run`."""

import shlex

from isalab.arguments import parse_compile_flags
from isalab.diagnostics import InputError
from isalab.ui.explorer import Explorer, explore


def run_cell(line: str, cell: str) -> Explorer:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise InputError(f"%%isalab: error: {str(error).lower()}") from None
    return explore(cell, **parse_compile_flags(words))

"""Loop rotation: `while (c) body` becomes `if (c) do body while (c)`.

A trip then takes one branch, not a branch and a jump. And since the body is now sure to run once
the loop is entered, later passes may move code from it to just before the loop.
"""

from isalab.gimple.cfg import copy_for_edge, is_exit_test, normalise_loops, results
from isalab.gimple.ir import Function
from isalab.gimple.ssa import rename
from isalab.passes import Context, register

MAX_TEST = 24  # statements


@register("rotate-loops", level=1)
def rotate_loops(fn: Function, context: Context) -> None:
    """Move a loop's test to the bottom, with a copy in front for the first trip."""
    flow, copied = normalise_loops(fn), []
    for loop in flow.loops:
        header, test = loop.header, loop.header.terminator
        if any(target not in loop.blocks for target in loop.latches[0].successors):
            continue  # it is tested at the bottom already
        if not is_exit_test(header, loop):
            context.remarks.missed(test.origin, "this loop does not begin with a test that ends it")
        elif len(header.stmts) > MAX_TEST:
            context.remarks.missed(test.origin, "this loop's test is too long to copy")
        else:
            context.remarks.applied(test.origin, "this loop is now tested at the bottom")
            copy_for_edge(fn, flow.preheader(loop), header)
            copied.append(header)
    if copied:
        rename(fn, results(copied))

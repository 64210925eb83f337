"""Jump threading: a path on which a test's outcome is known goes straight to where it leads.

The block of the test is copied for that path, and the copy ends in a jump.
"""

from isalab.gimple.build import integer
from isalab.gimple.cfg import (
    copy_for_edge,
    flow_of,
    incoming,
    jump,
    results,
)
from isalab.gimple.evaluate import evaluate_given
from isalab.gimple.ir import Assign, Block, Branch, Function, Switch, Value
from isalab.gimple.notes import Notes
from isalab.gimple.ranges import FULL, MAX_CASES, ORDERS, edge_condition, narrowed, orders, verdict
from isalab.gimple.ssa import rename
from isalab.passes import Context, register

THREAD_LIMIT = 6  # statements that may be copied to save one test
EXPLAIN_LIMIT = 24  # a longer block is not even looked at, to say that it is too long
LOOK_BACK = 3  # earlier tests that may decide it


@register("thread-jumps", level=2)
def thread_jumps(fn: Function, context: Context) -> None:
    """Skip a test on those paths along which its outcome is already known."""
    flow, notes = flow_of(fn), Notes(context)
    preds = {block: list(sources) for block, sources in flow.predecessors.items()}
    copied: dict[Block, None] = {}
    for block in flow.order:
        # Threading through a loop's header would give the loop a second way in.
        is_test = isinstance(block.terminator, Branch | Switch)
        if not is_test or len(preds[block]) < 2 or block in flow.cycle_entries:
            continue
        if len(block.stmts) > EXPLAIN_LIMIT or len(block.successors) > MAX_CASES:
            continue
        for pred in list(preds[block]):
            if len(pred.successors) <= MAX_CASES and (target := _outcome(pred, block, preds)):
                if len(block.stmts) > THREAD_LIMIT:
                    message = "this test's outcome is known on one path, but skipping it would copy"
                    message += " {} statements; the limit is {}"
                    notes.missed(block.terminator.origin, message, len(block.stmts), THREAD_LIMIT)
                    break
                twin = copy_for_edge(fn, pred, block)
                jump(twin, target)
                preds[target].append(twin)
                preds[block].remove(pred)
                preds[twin] = [pred]
                copied[block] = None
                message = "coming from line {}, the outcome of this test is known, so it is skipped"
                notes.applied(block.terminator.origin, message, pred.terminator.origin.line)
    if copied:
        rename(fn, results(copied))


def _outcome(pred: Block, block: Block, preds: dict[Block, list[Block]]) -> Block | None:
    """Where `block` is sure to go when it is entered from `pred`."""
    known: dict[Value, Value | None] = {phi.result: incoming(phi, pred) for phi in block.phis}
    for stmt in block.stmts[:-1]:
        if isinstance(stmt, Assign):
            known[stmt.result] = evaluate_given(stmt.op, stmt.result.type, stmt.args, known)
        elif stmt.result:
            known[stmt.result] = None
    last = block.terminator
    a, b = known.get(last.args[0], last.args[0]), known.get(last.args[-1], last.args[-1])
    if a is None or b is None or a.type.is_float:
        return None
    if isinstance(last, Switch):
        return None if (value := integer(a)) is None else last.target_for(value)
    assert isinstance(last, Branch)
    possible = _possible_orders(a, b, edge_condition(pred, block))
    for _ in range(LOOK_BACK):
        if len(preds[pred]) != 1:
            break
        possible &= _possible_orders(a, b, edge_condition(preds[pred][0], pred))
        pred = preds[pred][0]
    outcome = verdict(last.op, possible)
    return None if outcome is None else last.targets[not outcome]


def _possible_orders(a: Value, b: Value, given: tuple[str, Value, Value] | None) -> int:
    def range_of(value: Value) -> tuple[int, int]:
        return FULL[value.type] if (number := integer(value)) is None else (number, number)

    if given is None or given[1] is not a:
        return orders(range_of(a), range_of(b))
    op, _, other = given
    if other == b:
        return ORDERS[op]
    return orders(narrowed(range_of(a), op, range_of(other)), range_of(b))

"""If-conversion: compute both arms of a short `if`, and choose between the results.

Both targets have a conditional move. It costs an instruction or two each time, where a branch
that is mispredicted costs many cycles.
"""

from isalab.flow import Loop
from isalab.gimple.build import Builder, may_trap
from isalab.gimple.cfg import (
    Predecessors,
    absorb_followers,
    add_entry,
    definitions,
    flow_of,
    incoming,
    jump,
    tidy,
)
from isalab.gimple.ir import Assign, Block, Branch, Function, Goto, Load, Phi, Stmt, Value, Var
from isalab.gimple.types import Type
from isalab.passes import Context, register

MAX_COST = 4  # statements of both arms, and selections
MAX_COST_IF_EVEN = 8
EVEN, PREDICTABLE = 0.2, 0.03  # the share of the rarer way, in a profile
MAX_TRACED = 40  # definitions that a test is traced back through


@register("if-conversion", level=2)
def convert_ifs(fn: Function, context: Context) -> None:
    """Replace a branch around a little arithmetic with a conditional move."""
    flow = flow_of(fn)
    preds, made_by = flow.editable_predecessors(), definitions(fn)
    for block in reversed(flow.order):  # an inner `if` goes first, and may make way for the outer
        test = block.terminator
        if not isinstance(test, Branch) or test.targets[0] is test.targets[1]:
            continue
        # Each way to the join is through an arm, or straight from the block.
        ways = [target if _is_arm(target, preds) else block for target in test.targets]
        joins = [
            to if way is block else way.successors[0]
            for way, to in zip(ways, test.targets, strict=True)
        ]
        join = joins[0]
        if join is not joins[1] or join in flow.cycle_entries:
            continue
        stmts = [stmt for way in ways if way is not block for stmt in way.stmts[:-1]]
        if not all(isinstance(stmt, Assign) and not may_trap(stmt) for stmt in stmts):
            continue
        differing = [p for p in join.phis if incoming(p, ways[0]) != incoming(p, ways[1])]
        if why := _obstacle(test, stmts, differing, flow.loops.innermost.get(block), made_by):
            context.remarks.missed(test.origin, f"this stays a branch: {why}")
        else:
            context.remarks.applied(test.origin, "this branch is now a conditional move")
            block.stmts[-1:-1] = stmts
            _select(fn, block, ways, join, preds)
    if not flow.describes(fn):
        tidy(fn)


def _is_arm(block: Block, preds: Predecessors) -> bool:
    return len(preds[block]) == 1 and not block.phis and isinstance(block.terminator, Goto)


def _obstacle(
    test: Branch,
    arms: list[Stmt],
    differing: list[Phi],
    loop: Loop[Block] | None,
    made_by: dict[Var, Stmt],
) -> str:
    """Why the branch is likely to be quicker than a choice; empty if it is not."""
    cost = sum(map(_cost, arms)) + len(differing)
    rarer = min(test.weights) / sum(test.weights) if any(test.weights) else None
    if not test.args[0].type.is_float and any(phi.result.type.is_float for phi in differing):
        return "it chooses between floats by a test of integers"
    if rarer is not None and rarer < PREDICTABLE and cost > 1:
        return f"it goes one way {1 - rarer:.0%} of the time"
    if cost > (MAX_COST_IF_EVEN if rarer and rarer > EVEN else MAX_COST):
        return "its arms are too long"
    if loop and _feeds_its_load(test, differing, loop, made_by):
        return "the next trip's load would have to wait for the choice"
    return ""


def _cost(stmt: Stmt) -> int:
    assert isinstance(stmt, Assign)
    if stmt.result.type.is_float and stmt.op not in ("copy", "neg", "abs", "select"):
        return 2 * MAX_COST_IF_EVEN  # the choice would wait long for it
    return {"copy": 0, "convert": 0, "mul": 3, "mulh": 4, "div": 8, "rem": 8}.get(stmt.op, 1)


def _feeds_its_load(
    test: Branch, chosen: list[Phi], loop: Loop[Block], made_by: dict[Var, Stmt]
) -> bool:
    """Whether the test is of a value loaded from a place that the last trip's choice decided.

    A processor runs on past a branch, and starts that load at once. A move cannot be guessed.
    """
    pending = [(arg, False, False) for arg in test.args]
    seen: set[tuple[Value, bool, bool]] = set()
    while pending and len(seen) < MAX_TRACED:
        seen.add(state := pending.pop())
        value, is_address, is_last_trip = state
        stmt = made_by.get(value) if isinstance(value, Var) else None
        if is_address and is_last_trip and stmt in chosen:
            return True
        if stmt:
            is_last_trip |= stmt in loop.header.phis[:MAX_TRACED]
            states = (
                (a, is_address or isinstance(stmt, Load), is_last_trip)
                for a in stmt.args[:MAX_TRACED]
            )
            pending[:0] = [each for each in states if isinstance(each[0], Var) and each not in seen]
    return False


def _select(
    fn: Function, block: Block, ways: list[Block], join: Block, preds: Predecessors
) -> None:
    test = block.terminator
    assert isinstance(test, Branch)
    code = Builder(fn, test.origin)
    condition = code.emit(test.op, Type.I32, *test.args)
    for phi in join.phis:
        a, b = (incoming(phi, way) for way in ways)
        add_entry(phi, block, a if a == b else code.emit("select", a.type, condition, a, b))
    code.append_to(block)
    jump(block, join)
    for way in ways:
        del preds[join][way]
    preds[join][block] = None
    if len(join.stmts) <= MAX_COST:  # then the whole may be an arm of another `if`
        absorb_followers(block, preds)

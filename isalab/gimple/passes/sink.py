"""Sinking: compute a value as late as can be, and so only on the paths that use it.

This also spares a loop a copy. If `i` is still used after `i + 1` has been computed, the two need
different registers; once the addition comes last, they can share one.
"""

from collections import defaultdict
from dataclasses import replace

from isalab.gimple.build import constant, integer
from isalab.gimple.cfg import Flow, flow_of
from isalab.gimple.ir import Assign, Block, Branch, Function, Load, Store, Var
from isalab.gimple.notes import Notes
from isalab.gimple.ranges import signed_step
from isalab.passes import Context, register

MAX_USERS = 8  # blocks
MAX_STEPS = 24  # in one block; there are no registers for more


@register("sink", level=2)
def sink(fn: Function, context: Context) -> None:
    """Move a computation down into the branch that uses it, and a counter's step to the end."""
    flow, notes = flow_of(fn), Notes(context)
    if len(flow.order) == 1:
        return
    users: dict[Var, dict[Block, None]] = defaultdict(dict)
    carried: dict[Var, Var] = {}  # the phi of a loop's header that each value goes back to
    for block in flow.order:
        for phi in block.phis:
            for arg, source in zip(phi.args, phi.sources, strict=True):
                if isinstance(arg, Var):
                    users[arg][source] = None
                    if flow.rank[source] >= flow.rank[block]:
                        carried[arg] = phi.result
    # Going backwards, every use is in its final place by the time that its definition is met.
    for block in reversed(flow.order):
        staying = []
        for stmt in reversed(block.stmts):
            home = block
            if isinstance(stmt, Assign):
                home = _best_block(block, users[stmt.result], flow, _is_step(stmt, carried))
            if home is block:
                staying.append(stmt)
            else:
                home.stmts.insert(0, stmt)
                if stmt.result not in carried:
                    notes.applied(stmt.origin, "{} is moved down to where it is needed", stmt)
            for arg in stmt.args:
                if isinstance(arg, Var):
                    users[arg][home] = None
        block.stmts = staying[::-1]
    for block in flow.order if carried else ():
        steps = [s for s in block.stmts if isinstance(s, Assign) and _is_step(s, carried)]
        for stmt in steps[:MAX_STEPS]:
            _step_last(block, stmt, carried[stmt.result])


def _is_step(stmt: Assign, carried: dict[Var, Var]) -> bool:
    is_sum = stmt.op == "add" and integer(stmt.args[1]) is not None
    return is_sum and carried.get(stmt.result) is stmt.args[0]


def _best_block(block: Block, users: dict[Block, None], flow: Flow, is_step: bool) -> Block:
    if not users or block in users or len(users) > MAX_USERS:
        return block
    parent, innermost = flow.dominators.parent, flow.loops.innermost
    best = flow.dominators.common(users)
    if is_step and innermost.get(best) is innermost.get(block):
        return best
    # Only a block with one way in is sure to run less often, and never in a deeper loop.
    for _ in range(MAX_USERS):
        if best is block:
            break
        if len(flow.predecessors[best]) == 1 and innermost.get(best) is innermost.get(block):
            return best if len(parent[best].successors) > 1 else block
        best = parent[best]
    return block


def _step_last(block: Block, step: Assign, old: Var) -> None:
    """Move `new = old + c` down to its first use, and let what follows use `new` if it can."""
    stmts, new = block.stmts, step.result
    at = stmts.index(step)
    while at + 2 < len(stmts) and not any(arg is new for arg in stmts[at + 1].args):
        stmts[at], stmts[at + 1] = stmts[at + 1], step
        at += 1
    amount = signed_step(integer(step.args[1]) or 0, new.type)
    for stmt in stmts[at + 1 :]:
        if stmt.args[:1] != [old]:
            continue
        if isinstance(stmt, Load | Store):
            stmt.args[0] = new
            stmt.access = replace(stmt.access, offset=stmt.access.offset - amount)
        elif (
            isinstance(stmt, Branch)
            and stmt.op in ("eq", "ne")
            and (bound := integer(stmt.args[1])) is not None
        ):
            stmt.args = [new, constant(bound + amount, new.type)]

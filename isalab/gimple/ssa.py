"""Static single assignment: give each assignment a variable of its own, and merge them by phis.

This is the method of Cytron and others, pruned by liveness. Later passes use it too: they copy
code or assign a variable in several places, and call `rename` to get back to SSA form. Sets of
variables are the bits of an integer, so all variables are dealt with at once.
"""

from collections.abc import Iterable

from isalab.gimple.build import constant
from isalab.gimple.cfg import Flow, add_entry, incoming, tidy
from isalab.gimple.ir import Block, Function, Phi, Value, Var
from isalab.passes import Context, register


@register("ssa", level=None)
def into_ssa(fn: Function, context: Context) -> None:
    """Give every assignment a variable of its own, with a PHI wherever paths meet."""
    if not fn.is_ssa:
        variables = [v for s in fn.statements() for v in (s.result, *s.args) if isinstance(v, Var)]
        rename(fn, variables, keep_order=True)
        fn.is_ssa = True


def rename(fn: Function, variables: Iterable[Var], keep_order: bool = False) -> None:
    """Tidy the graph and put these variables into SSA form. An unassigned variable reads as 0."""
    flow = tidy(fn, keep_order)
    current: dict[Var, Value] = {var: constant(0, var.type) for var in variables}
    if not current:
        return
    _place_phis(flow, current)
    taken = {param for param in fn.params if isinstance(param, Var) and param in current}
    current.update({param: param for param in taken})
    undo: list[list[tuple[Var, Value]]] = []
    for block, entering in flow.dominators.walk():
        if not entering:
            current.update(reversed(undo.pop()))
            continue
        undo.append([])
        for stmt in (*block.phis, *block.stmts):
            if not isinstance(stmt, Phi):
                stmt.args = [current.get(a, a) if isinstance(a, Var) else a for a in stmt.args]
            if (var := stmt.result) and var in current:
                undo[-1].append((var, current[var]))
                # The first assignment keeps the variable, so that most names stay as they were.
                current[var] = stmt.result = fn.new_var(var.type, var.name) if var in taken else var
                taken.add(var)
        for target in dict.fromkeys(block.successors):
            for phi in target.phis:
                if isinstance(arg := incoming(phi, block), Var) and arg in current:
                    add_entry(phi, block, current[arg])


def _place_phis(flow: Flow, variables: dict[Var, Value]) -> None:
    """A variable needs a phi where an assignment's dominance ends, if it is still wanted there."""
    crossing, assigned, live = _liveness(flow, variables)
    needed = dict.fromkeys(flow.order, 0)
    frontiers = _dominance_frontiers(flow)
    changed = True
    while changed:
        changed = False
        for block, frontier in frontiers.items():
            for join in frontier:
                if more := (assigned[block] | needed[block]) & live[join] & ~needed[join]:
                    needed[join] |= more
                    changed = True
    for block, bits in needed.items():
        preds = flow.predecessors[block]
        while bits:
            var = crossing[(bits & -bits).bit_length() - 1]
            bits &= bits - 1
            block.phis.append(Phi(var, [var] * len(preds), block.stmts[0].origin, list(preds)))


def _dominance_frontiers(flow: Flow) -> dict[Block, list[Block]]:
    """For each block, the first blocks after it that can also be reached without it."""
    frontiers: dict[Block, list[Block]] = {block: [] for block in flow.order}
    parent = flow.dominators.parent
    for join, preds in flow.predecessors.items():
        for block in preds:
            while block is not parent[join] and frontiers[block][-1:] != [join]:
                frontiers[block].append(join)
                block = parent[block]
    return frontiers


def _liveness(
    flow: Flow, variables: dict[Var, Value]
) -> tuple[list[Var], dict[Block, int], dict[Block, int]]:
    """The variables that cross blocks, and which are assigned in each block, and live into it."""
    position: dict[Var, int] = {}
    live = dict.fromkeys(flow.order, 0)
    for_phis = dict(live)  # a phi's operand is used at the end of the block that it comes from
    own: dict[Block, set[Var]] = {}
    for block in flow.order:
        own[block] = seen = {phi.result for phi in block.phis}
        for phi in block.phis:
            for arg, source in zip(phi.args, phi.sources, strict=True):
                if isinstance(arg, Var) and arg in variables:
                    for_phis[source] |= 1 << position.setdefault(arg, len(position))
        for stmt in block.stmts:
            for arg in stmt.args:
                if isinstance(arg, Var) and arg in variables and arg not in seen:
                    live[block] |= 1 << position.setdefault(arg, len(position))
            if stmt.result:
                seen.add(stmt.result)
    assigned = {b: sum(1 << position[v] for v in own[b] if v in position) for b in flow.order}
    backwards = [(block, block.successors) for block in reversed(flow.order)]
    changed = True
    while changed:
        changed = False
        for block, targets in backwards:
            after = for_phis[block]
            for target in targets:
                after |= live[target]
            if more := after & ~assigned[block] & ~live[block]:
                live[block] |= more
                changed = True
    return list(position), assigned, live

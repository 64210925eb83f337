"""Simplify the control-flow graph: fewer blocks, and fewer jumps between them."""

from isalab.gimple.cfg import (
    Flow,
    Predecessors,
    absorb_followers,
    add_entry,
    flow_of,
    incoming,
    jump,
    tidy,
)
from isalab.gimple.ir import Block, Function, Goto, Value
from isalab.gimple.notes import Notes
from isalab.passes import Context, register


@register("cfg-cleanup", level=1)
def clean_up(fn: Function, context: Context) -> None:
    """Bypass empty blocks, drop tests that decide nothing, and join blocks that run in a row."""
    flow = flow_of(fn)
    preds = flow.editable_predecessors()
    notes = Notes(context)
    for block in reversed(flow.order):
        last = block.terminator
        beyond = {to: _bypass(block, to, preds, flow) for to in dict.fromkeys(last.targets)}
        last.targets = [beyond[target] for target in last.targets]
        if len(last.targets) > 1 and last.targets.count(last.targets[0]) == len(last.targets):
            notes.applied(last.origin, "this test is removed: all its outcomes do the same")
            jump(block, last.targets[0])
    for block in flow.order:
        if preds[block] or block is flow.order[0]:
            absorb_followers(block, preds)
    if not flow.describes(fn):
        tidy(fn)


def _bypass(block: Block, empty: Block, preds: Predecessors, flow: Flow) -> Block:
    """Where an edge should lead: past its target, if that does nothing."""
    if not isinstance(empty.stmts[0], Goto) or empty in flow.cycle_entries:
        return empty
    target = empty.successors[0]
    # The block that leads into a loop stays, as the place for code that is moved out of it.
    if target in flow.cycle_entries and flow.rank[target] > flow.rank[empty]:
        return empty
    # If it does not dominate its target, its phis can be used by nothing but the target's.
    if empty.phis and flow.dominates(empty, target):
        return empty
    passed: dict[Value, Value] = {phi.result: incoming(phi, block) for phi in empty.phis}
    values = [passed.get(value := incoming(phi, empty), value) for phi in target.phis]
    if block in preds[target]:
        # There is such an edge already: it must bring the same values, and be there to stay.
        is_same = values == [incoming(phi, block) for phi in target.phis]
        if not is_same or isinstance(target.stmts[0], Goto):
            return empty
    for phi, value in zip(target.phis, values, strict=True):
        add_entry(phi, block, value)
    preds[target][block] = None
    del preds[empty][block]
    if not preds[empty]:
        del preds[target][empty]
    return target

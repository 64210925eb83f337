"""Look at and edit the control-flow graph.

Editing is kept simple by putting off the bookkeeping. A pass makes blocks and redirects edges
freely, and then calls `tidy`, which lists the blocks that can now be reached and drops the phi
entries of edges that are gone.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TypeVar
from weakref import WeakKeyDictionary

from isalab.flow import Dominators, Loop, Loops
from isalab.gimple.ir import (
    Assign,
    Block,
    Branch,
    Call,
    Function,
    Goto,
    Load,
    Phi,
    Return,
    Stmt,
    Store,
    Terminator,
    Value,
    Var,
)
from isalab.lineage import UNCOPIED, note_copy

S = TypeVar("S", bound=Stmt)
Predecessors = dict[Block, dict[Block, None]]


class Flow:
    """The analyses of one shape of the graph."""

    def __init__(self, entry: Block) -> None:
        self.dominators = Dominators(entry)
        self.order, self.rank = self.dominators.order, self.dominators.rank
        self.predecessors = self.dominators.predecessors
        self.dominates = self.dominators.dominates
        self._edges = [(block, list(block.successors)) for block in self.order]

    @cached_property
    def loops(self) -> Loops[Block]:
        return Loops(self.dominators)

    @cached_property
    def cycle_entries(self) -> set[Block]:
        """The targets of edges that go backwards: loop headers, and their like in `goto` code."""
        rank = self.rank
        return {to for block, targets in self._edges for to in targets if rank[to] <= rank[block]}

    def describes(self, fn: Function) -> bool:
        is_same = (block.stmts and block.successors == targets for block, targets in self._edges)
        return self.order[0] is fn.blocks[0] and all(is_same)

    def editable_predecessors(self) -> Predecessors:
        return {block: dict.fromkeys(preds) for block, preds in self.predecessors.items()}

    def preheader(self, loop: Loop[Block]) -> Block:
        """The block that leads into a loop, once `normalise_loops` has made sure of one."""
        return self.dominators.parent[loop.header]


_flows: WeakKeyDictionary[Function, Flow] = WeakKeyDictionary()


def flow_of(fn: Function) -> Flow:
    """The analyses of the graph as it is now. They are redone only if an edge has changed."""
    flow = _flows.get(fn)
    if flow is None or not flow.describes(fn):
        flow = _flows[fn] = Flow(fn.blocks[0])
    return flow


def tidy(fn: Function, keep_order: bool = False) -> Flow:
    """Bring `fn.blocks` and the phis up to date with the edges. Loops are listed in one piece."""
    flow = flow_of(fn)
    if keep_order:
        fn.blocks = [block for block in fn.blocks if block in flow.predecessors]
    else:
        fn.blocks = _loops_together(flow) if flow.cycle_entries else list(flow.order)
    for block, preds in flow.predecessors.items():
        for phi in block.phis:
            if len(phi.sources) != len(preds):
                entries = dict(zip(phi.sources, phi.args, strict=True))
                phi.sources, phi.args = list(preds), [entries[pred] for pred in preds]
    return flow


def _loops_together(flow: Flow) -> list[Block]:
    rank, innermost = flow.rank, flow.loops.innermost
    path: dict[Loop[Block] | None, tuple[int, ...]] = {None: ()}
    for loop in flow.loops:
        path[loop] = (*path[loop.parent], rank[loop.header])
    return sorted(flow.order, key=lambda block: (*path[innermost.get(block)], rank[block]))


def incoming(phi: Phi, source: Block) -> Value:
    at = phi.position(source)
    assert at is not None
    return phi.args[at]


def add_entry(phi: Phi, source: Block, value: Value) -> None:
    """Say what a phi gets from `source`, in place of any entry left over from an earlier edge."""
    if (at := phi.position(source)) is not None:
        phi.args[at] = value
    else:
        phi.sources.append(source)
        phi.args.append(value)


def enter_like(target: Block, model: Block, source: Block) -> None:
    """Let the phis of `target` get from `source` what they get from `model`."""
    for phi in target.phis:
        add_entry(phi, source, incoming(phi, model))


def share_successors(old: Block, new: Block) -> None:
    """Let the successors of `new`, which ends as `old` did, treat the two alike."""
    for target in dict.fromkeys(new.successors):
        enter_like(target, old, new)


def move_tail(block: Block, at: int, rest: Block) -> None:
    """Move the statements from `at` on to an empty block. The caller then ends the first anew."""
    block.stmts, rest.stmts = block.stmts[:at], block.stmts[at:]
    share_successors(block, rest)


def redirect(source: Block, old: Block, new: Block) -> None:
    source.terminator.targets = [new if target is old else target for target in source.successors]


def jump(block: Block, target: Block) -> None:
    """Replace the block's terminator with a `goto`."""
    block.stmts[-1] = Goto(None, [], block.terminator.origin, [target])


def absorb_followers(block: Block, preds: Predecessors) -> None:
    """Join to a block those that follow it and nothing else."""
    while isinstance(block.terminator, Goto) and len(preds[follower := block.successors[0]]) == 1:
        copies = [Assign(p.result, [incoming(p, block)], p.origin, "copy") for p in follower.phis]
        block.stmts[-1:] = [*copies, *follower.stmts]
        if follower.lineage is not UNCOPIED:
            block.lineage = block.lineage.joined(follower.lineage)
        preds[follower] = {}
        for target in dict.fromkeys(block.successors):
            del preds[target][follower]
            preds[target][block] = None
            enter_like(target, follower, block)


def funnel(fn: Function, sources: list[Block], target: Block) -> Block:
    """Put one new, empty block on the edges from `sources` to `target`."""
    block = fn.new_block()
    block.stmts.append(Goto(None, [], sources[0].terminator.origin, [target]))
    for source in sources:
        redirect(source, target, block)
    for phi in target.phis:
        value, *others = values = [incoming(phi, source) for source in sources]
        if any(other != value for other in others):
            value = fn.new_var(phi.result.type, phi.result.name)
            block.phis.append(Phi(value, values, phi.origin, list(sources)))
        add_entry(phi, block, value)
    return block


def normalise_loops(fn: Function) -> Flow:
    """Give each loop one latch, and a preheader: a block that alone enters it, and only that."""
    flow, changed = flow_of(fn), False
    for loop in flow.loops:
        entries = [pred for pred in flow.predecessors[loop.header] if pred not in loop.blocks]
        if len(entries) > 1 or not isinstance(entries[0].terminator, Goto):
            funnel(fn, entries, loop.header)
            changed = True
        if len(loop.latches) > 1:
            funnel(fn, loop.latches, loop.header)
            changed = True
    return tidy(fn) if changed else flow


def exits(loop: Loop[Block]) -> list[tuple[Block, Block]]:
    """The edges that leave a loop."""
    inside = loop.blocks
    return [(b, to) for b in inside for to in dict.fromkeys(b.successors) if to not in inside]


def is_exit_test(block: Block, loop: Loop[Block]) -> bool:
    """Whether a block ends in a branch that may leave the loop."""
    last = block.terminator
    return isinstance(last, Branch) and any(to not in loop.blocks for to in last.targets)


def returned_after(block: Block) -> list[Value] | None:
    """What is returned straight after this block, if nothing else happens first."""
    last = block.terminator
    if isinstance(last, Return):
        return last.args
    if not isinstance(last, Goto):
        return None
    following = last.targets[0]
    if not isinstance(following.stmts[0], Return):
        return None
    values: dict[Value, Value] = {phi.result: incoming(phi, block) for phi in following.phis}
    return [values.get(arg, arg) for arg in following.stmts[0].args]


def copy_stmt(stmt: S) -> S:
    """A statement with the same operands and result, that shares no list with the original."""
    twin = replace(stmt, args=list(stmt.args))
    if isinstance(twin, Phi):
        twin.sources = list(twin.sources)
    elif isinstance(twin, Terminator):
        twin.targets = list(twin.targets)
    elif isinstance(twin, Load | Store) and twin.access.cleared:
        twin.access = replace(twin.access, cleared="")
    return twin


def copy_blocks(fn: Function, blocks: Iterable[Block]) -> dict[Block, Block]:
    """Copy a region. Its inner edges lead to the copies, and its exits to the same places.

    The copies assign the same variables as the originals, which `ssa.rename` then puts right.
    """
    copies = {block: fn.new_block() for block in blocks}
    for block, twin in copies.items():
        note_copy(block, twin)
        twin.phis = [copy_stmt(phi) for phi in block.phis]
        twin.stmts = [copy_stmt(stmt) for stmt in block.stmts]
        for phi in twin.phis:
            phi.sources = [copies.get(source, source) for source in phi.sources]
        twin.terminator.targets = [copies.get(target, target) for target in block.successors]
        for target in block.successors:
            if target not in copies:
                enter_like(target, block, twin)
    return copies


def copy_for_edge(fn: Function, source: Block, block: Block) -> Block:
    """Give `source` a copy of its successor `block`, all to itself."""
    twin = fn.new_block()
    note_copy(block, twin)
    twin.phis = [Phi(p.result, [incoming(p, source)], p.origin, [source]) for p in block.phis]
    twin.stmts = [copy_stmt(stmt) for stmt in block.stmts]
    share_successors(block, twin)
    redirect(source, block, twin)
    return twin


def results(blocks: Iterable[Block]) -> list[Var]:
    """The variables that these blocks assign."""
    return [s.result for block in blocks for s in (*block.phis, *block.stmts) if s.result]


def definitions(fn: Function) -> dict[Var, Stmt]:
    return {s.result: s for block in fn.blocks for s in (*block.phis, *block.stmts) if s.result}


def homes(fn: Function) -> dict[Value, Block]:
    """The block that assigns each variable."""
    return {s.result: b for b in fn.blocks for s in (*b.phis, *b.stmts) if s.result}


def has_call(blocks: Iterable[Block]) -> bool:
    return any(isinstance(stmt, Call) for block in blocks for stmt in block.stmts)


def size(blocks: Iterable[Block]) -> int:
    """The number of statements, as an estimate of the number of instructions."""
    return sum(len(block.stmts) - isinstance(block.stmts[-1], Goto) for block in blocks)

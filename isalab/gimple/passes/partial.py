"""Partial redundancy of loads: a value that is at hand on some of the paths into a block.

The load becomes a phi, and the one path that lacks the value gets a load of its own. The address
is translated through the block's phis, so at the top of a loop this finds what the last trip
stored or loaded: `a[i - 1]` is the `a[i]` of the trip before.
"""

from dataclasses import replace
from itertools import islice

from isalab.gimple.alias import Aliases
from isalab.gimple.build import integer
from isalab.gimple.cfg import definitions, flow_of, funnel, homes, incoming, tidy
from isalab.gimple.ir import (
    Assign,
    Block,
    Builtin,
    Call,
    Function,
    Load,
    Phi,
    Stmt,
    Store,
    Value,
    Var,
)
from isalab.gimple.memory import WRITERS, Memory
from isalab.gimple.notes import Notes
from isalab.gimple.ranges import signed_step
from isalab.gimple.types import Type
from isalab.passes import Context, register

MAX_PREDECESSORS = 6
MAX_BLOCKS = 5
MAX_WRITES = 8  # between the top of a block and a load
MAX_PHIS = 6  # that one block gains, as each holds a register


@register("load-pre", level=2)
def remove_partial_loads(fn: Function, context: Context) -> None:
    """Carry a value into a block, or round a loop, in a variable, instead of loading it again."""
    flow = flow_of(fn)
    joins = [b for b, preds in flow.predecessors.items() if 1 < len(preds) <= MAX_PREDECESSORS]
    if joins and any(isinstance(stmt, Load) for block in fn.blocks for stmt in block.stmts):
        eliminator = Eliminator(fn, context)
        for block in joins:
            eliminator.visit(block)
        eliminator.finish()


class Eliminator:
    def __init__(self, fn: Function, context: Context) -> None:
        self.fn, self.flow, self.notes = fn, flow_of(fn), Notes(context)
        self.aliases = Aliases(fn, context)
        self.memory = Memory(self.aliases, self.flow.predecessors)
        self.definitions, self.homes = definitions(fn), homes(fn)
        self.on_edges: dict[tuple[Block, Block], list[Stmt]] = {}
        for block in self.flow.order:
            self.memory.enter(block)
            for stmt in block.stmts:
                if isinstance(stmt, WRITERS):
                    self.memory.wrote(block, stmt)
                if isinstance(stmt, Load | Store) and not stmt.access.is_volatile:
                    self.memory.holds(block, self.aliases.place(stmt), stmt.result or stmt.args[-1])

    def visit(self, join: Block) -> None:
        """Try the loads of a block, and of the first few that follow it and nothing else."""
        pending: list[tuple[Block, list[Stmt]]] = [(join, [])]
        most = len(join.phis) + MAX_PHIS
        for block, writes in islice(pending, MAX_BLOCKS):
            merged: list[Stmt] = []
            for stmt in block.stmts:
                if isinstance(stmt, Call | Builtin) or len(writes) > MAX_WRITES:
                    break  # after a call, a load may never be reached
                if isinstance(stmt, WRITERS):
                    writes = [*writes, stmt]
                elif (
                    isinstance(stmt, Load)
                    and len(join.phis) < most
                    and self._is_fresh(stmt, writes)
                ):
                    merged += [stmt] if self._make_phi(stmt, join, block is join) else []
            else:
                followers = block.successors[:MAX_BLOCKS]
                pending += [
                    (b, writes)
                    for b in dict.fromkeys(followers)
                    if len(self.flow.predecessors[b]) == 1
                ]
            if merged:
                block.stmts = [stmt for stmt in block.stmts if stmt not in merged]

    def _is_fresh(self, load: Load, writes: list[Stmt]) -> bool:
        place = self.aliases.place(load)
        return not (
            load.access.is_volatile or any(self.aliases.may_write(w, place) for w in writes)
        )

    def _make_phi(self, load: Load, block: Block, is_sure_to_run: bool) -> bool:
        """Define the load's result by a phi, if that takes at most one load elsewhere."""
        found: dict[Block, Value] = {}
        missing: list[tuple[Block, Load]] = []
        for pred in self.flow.predecessors[block]:
            if not (earlier := self._translated(load, block, pred)):
                return False
            values, obstacle = self.memory.search(pred, self.aliases.place(earlier))
            if len(set(values.values())) == 1:
                found[pred] = next(iter(values.values()))
            elif missing or not is_sure_to_run or self.flow.rank[pred] >= self.flow.rank[block]:
                if obstacle:
                    message = "{} was at hand on the way here, but line {} may have overwritten it"
                    self.notes.missed(load.origin, message, load, obstacle.origin.line)
                return False
            else:
                missing.append((pred, earlier))
        if any(value.type is not load.result.type for value in found.values()):
            return False
        for pred, earlier in missing:
            found[pred] = earlier.result = self.fn.new_var(load.result.type, load.result.name)
            self.on_edges.setdefault((pred, block), []).append(earlier)
        block.phis.append(Phi(load.result, list(found.values()), load.origin, list(found)))
        self.notes.applied(load.origin, "{} is not loaded on paths that have it already", load)
        return True

    def _translated(self, load: Load, block: Block, pred: Block) -> Load | None:
        """The same load, in terms of the variables as they are at the end of `pred`."""
        args: list[Value] = []
        for arg in load.args:
            home = self.homes.get(arg)
            if isinstance(arg, Var) and home and self.flow.dominates(block, home):
                if home is not block or not isinstance(phi := self.definitions[arg], Phi):
                    return None
                arg = incoming(phi, pred)
            args.append(arg)
        offset = load.access.offset
        step = self.definitions.get(args[0]) if isinstance(args[0], Var) else None
        if isinstance(step, Assign) and step.op == "add" and (amount := integer(step.args[1])):
            args[0], offset = step.args[0], offset + signed_step(amount, Type.U64)
        return Load(load.result, args, load.origin, replace(load.access, offset=offset, cleared=""))

    def finish(self) -> None:
        for (source, target), loads in self.on_edges.items():
            block = funnel(self.fn, [source], target) if len(source.successors) > 1 else source
            block.stmts[-1:-1] = loads
        if not self.flow.describes(self.fn):
            tidy(self.fn)

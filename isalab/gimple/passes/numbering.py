"""Folding and value numbering: one walk down the dominator tree, in two strengths.

Every definition is met before its uses. So when a statement turns out to be a constant, a copy, or
a repeat of one above it, it is dropped, and its uses are rewritten as the walk reaches them. One
discovery thus leads to the next without a second pass.
"""

from dataclasses import replace

from isalab.diagnostics import NOWHERE
from isalab.gimple.alias import Aliases, effects
from isalab.gimple.build import constant, integer, reinterpret
from isalab.gimple.cfg import definitions, flow_of, tidy
from isalab.gimple.ir import (
    Address,
    Asm,
    Assign,
    Block,
    Branch,
    Call,
    Function,
    Goto,
    Load,
    Phi,
    Stmt,
    Store,
    Switch,
    Value,
    Var,
)
from isalab.gimple.memory import WRITERS, Memory, initial_value
from isalab.gimple.notes import Notes
from isalab.gimple.printer import INFIX, show
from isalab.gimple.ranges import Ranges, signed_step
from isalab.gimple.simplify import COMMUTATIVE, Simplifier
from isalab.gimple.ssa import rename
from isalab.gimple.types import Type
from isalab.passes import Context, register

MAX_OFFSET = 1 << 14  # a larger constant would not fit in a load or store instruction


@register("fold", level=1)
def fold(fn: Function, context: Context) -> None:
    """Propagate constants and copies, and work out at compile time whatever can be."""
    Folder(fn, context).run()


@register("value-numbering", level=1)
def number_values(fn: Function, context: Context) -> None:
    """Reuse a value that has already been computed, loaded or stored."""
    Numberer(fn, context).run()


class Folder:
    def __init__(self, fn: Function, context: Context) -> None:
        self.fn = fn
        self.flow = flow_of(fn)
        self.notes = Notes(context)
        self.folds = fold.is_enabled(context.options)
        self.definitions = definitions(fn)
        self.ranges = Ranges(self.flow, self.definitions)
        self.simplifier = Simplifier(fn, self.definitions, self.ranges, self._emit)
        self.replacements: dict[Var, Value] = {}
        # Edges go from here as branches are decided, and blocks once nothing leads to them.
        self.predecessors = {block: list(preds) for block, preds in self.flow.predecessors.items()}
        self.block, self.origin = fn.blocks[0], NOWHERE
        self.kept: list[Stmt] = []

    def run(self) -> None:
        for block in self.ranges.walk():
            self.block, successors = block, block.successors
            if self._is_reachable(block):
                self.visit_block(block)
                successors = [] if block.successors is successors else successors
                remaining = block.successors
            else:
                remaining = []
            for target in dict.fromkeys(successors):
                if target not in remaining:
                    self.predecessors[target].remove(block)
        for block in self.flow.cycle_entries:
            for phi in block.phis:
                self._substitute(phi)
        self.finish()

    def finish(self) -> None:
        if not self.flow.describes(self.fn):
            tidy(self.fn)

    def _is_reachable(self, block: Block) -> bool:
        dominates = self.flow.dominates
        is_entry = block is self.fn.blocks[0]
        return is_entry or not all(dominates(block, pred) for pred in self.predecessors[block])

    def _substitute(self, stmt: Stmt) -> None:
        known = self.replacements
        stmt.args = [known.get(a, a) if isinstance(a, Var) else a for a in stmt.args]

    def visit_block(self, block: Block) -> None:
        block.phis = [phi for phi in block.phis if self._visit_phi(phi)]
        self.kept = []
        for stmt in block.stmts:
            self._substitute(stmt)
            self.origin = stmt.origin
            if isinstance(stmt, Assign):
                self.visit_assign(stmt)
            elif isinstance(stmt, Load | Store):
                self.visit_access(stmt)
            elif self.folds and isinstance(stmt, Branch | Switch):
                last = self._fold_test(stmt)
                self.kept.append(last)
            else:
                self.visit_other(stmt)
        block.stmts = self.kept

    def _visit_phi(self, phi: Phi) -> bool:
        self._substitute(phi)
        preds = self.predecessors[self.block]
        values = phi.args
        if len(preds) < len(values):
            entries = dict(zip(phi.sources, values, strict=True))
            values = [entries[pred] for pred in preds]
        values = [value for value in values if value is not phi.result]
        # With `goto`, the only way left into a block may be from code that is not yet visited.
        is_entered = self.flow.rank[preds[0]] < self.flow.rank[self.block]
        if is_entered and values.count(values[0]) == len(values):
            self.replacements[phi.result] = values[0]
            return False
        self.ranges.define_phi(phi, self.block)
        return True

    def _emit(self, op: str, type: Type, args: list[Value]) -> Value:
        stmt = Assign(self.fn.new_var(type), args, self.origin, op)
        self.visit_assign(stmt)
        return self.replacements.get(stmt.result, stmt.result)

    def visit_assign(self, stmt: Assign) -> None:
        result, op, args = stmt.result, stmt.op, stmt.args
        self.definitions[result] = stmt
        value = self.simplifier.simplify(stmt) if self.folds else None
        if value is None and self.folds and not result.type.is_float:
            least, most = self.ranges.define(stmt)
            value = constant(least, result.type) if least == most else None
        if value is None:
            self.keep(stmt)
            return
        if op not in ("copy", "convert"):
            self.notes.applied(
                stmt.origin, "{} is just {}", Assign(result, args, NOWHERE, op), value
            )
        self.replace(result, value)

    def replace(self, var: Var, value: Value) -> None:
        self.replacements[var] = value
        if isinstance(value, Var) and not value.name:
            value.name = var.name  # a dump reads better with the programmer's names

    def keep(self, stmt: Assign) -> None:
        self.kept.append(stmt)

    def visit_other(self, stmt: Stmt) -> None:
        self.kept.append(stmt)

    def visit_access(self, stmt: Load | Store) -> None:
        if self.folds:
            self._fold_address(stmt)
            if isinstance(stmt, Load) and (value := self._constant_at(stmt)):
                self.notes.applied(stmt.origin, "{} reads a constant, {}", stmt, value)
                self.replace(stmt.result, value)
                return
        self.keep_access(stmt)

    def keep_access(self, stmt: Load | Store) -> None:
        self.kept.append(stmt)

    def _fold_address(self, stmt: Load | Store) -> None:
        """Move the constant parts of the base and of the index into the offset."""
        args, offset, scale = stmt.args, stmt.access.offset, stmt.access.scale
        if scale:
            split = self.simplifier.split_index(args[1])
            if split and abs(offset + split[1] * scale) < MAX_OFFSET:
                args[1], offset = split[0], offset + split[1] * scale
            if (index := integer(args[1])) is not None:
                del args[1]
                offset, scale = Type.I64.wrap(offset + index * scale), 0
        if isinstance(base := args[0], Address):
            if base.offset:
                args[0], offset = Address(base.of), offset + base.offset
        elif found := self.simplifier.with_constant(base, "add"):
            total = offset + signed_step(found[1], Type.U64)
            if abs(total) < MAX_OFFSET:
                args[0], offset = found[0], total
        if offset != stmt.access.offset or scale != stmt.access.scale:
            stmt.access = replace(stmt.access, offset=offset, scale=scale)

    def _constant_at(self, load: Load) -> Value | None:
        base, access = load.args[0], load.access
        if isinstance(base, Address) and isinstance(base.of, str) and not access.scale:
            variable = self.fn.facts.globals.get(base.of)
            if variable and variable.is_readonly and not access.is_volatile:
                return initial_value(variable, access.offset, access.type)
        return None

    def _fold_test(self, test: Branch | Switch) -> Stmt:
        if isinstance(test, Switch):
            least, most = self.ranges.of(test.args[0])
            if least < most:
                return test
            self.notes.applied(test.origin, "this switch is always on {}", least)
            return Goto(None, [], test.origin, [test.target_for(least)])
        outcome = self.simplifier.simplify_test(test.op, test.args)
        if isinstance(outcome, tuple):
            test.op, test.args = outcome
            return test
        comparison = f"{show(test.args[0])} {INFIX[test.op]} {show(test.args[1])}"
        truth = "true" if outcome else "false"
        self.notes.applied(test.origin, "`{}` is {} here, so is not tested", comparison, truth)
        return Goto(None, [], test.origin, [test.targets[not outcome]])


class Numberer(Folder):
    def __init__(self, fn: Function, context: Context) -> None:
        super().__init__(fn, context)
        self.memory = Memory(Aliases(fn, context), self.predecessors)
        self.computed: dict[tuple[object, ...], tuple[Var, Block]] = {}
        self.merged: list[Var] = []  # assigned in several blocks, so far

    def finish(self) -> None:
        if self.merged:
            rename(self.fn, self.merged)
        super().finish()

    def visit_block(self, block: Block) -> None:
        self.memory.enter(block)
        super().visit_block(block)

    def keep(self, stmt: Assign) -> None:
        args, type = stmt.args, stmt.result.type
        a, b = args[0], args[-1]
        if stmt.op == "copy" and a.type is type:
            self.replace(stmt.result, a)
            return
        is_swappable = stmt.op in COMMUTATIVE and type is not Type.PTR
        if is_swappable and isinstance(a, Var) and isinstance(b, Var) and a.number > b.number:
            args = [b, a]
        if self._is_new(stmt, stmt.result, (stmt.op, type, *args)):
            self.kept.append(stmt)

    def _is_new(self, stmt: Stmt, result: Var, key: tuple[object, ...]) -> bool:
        # The walk never comes back to a part of the tree, so only the latest entry can be of use.
        earlier = self.computed.get(key)
        if earlier and self.flow.dominates(earlier[1], self.block):
            if key[0] != "convert":
                self.notes.applied(stmt.origin, "{} was already computed, as {}", stmt, earlier[0])
            self.replace(result, earlier[0])
            return False
        self.computed[key] = result, self.block
        return True

    def visit_other(self, stmt: Stmt) -> None:
        if isinstance(stmt, Call) and stmt.result:
            does = effects(self.fn.facts.effects, stmt)
            is_formula = not (does.reads or does.writes or self.memory.aliases.read(stmt))
            if is_formula and not self._is_new(stmt, stmt.result, (stmt.signature, *stmt.args)):
                return
        if isinstance(stmt, Asm) and stmt.result and stmt.text.is_formula:
            if self._is_new(stmt, stmt.result, (stmt.text, stmt.result.type, *stmt.args)):
                self.kept.append(stmt)
            return
        if isinstance(stmt, WRITERS):
            self.memory.wrote(self.block, stmt)
        self.kept.append(stmt)

    def keep_access(self, stmt: Load | Store) -> None:
        place = self.memory.aliases.place(stmt)
        is_volatile = stmt.access.is_volatile
        value = stmt.result or stmt.args[-1]
        if isinstance(stmt, Store):
            self.memory.wrote(self.block, stmt)
            self.kept.append(stmt)
        elif is_volatile:
            self.kept.append(stmt)
        else:
            found, obstacle = self.memory.search(self.block, place)
            if found:
                self._reuse(stmt, found)
                value = self.replacements.get(stmt.result, value)
            else:
                if obstacle:
                    message = "{} is loaded again, as {} may have changed it"
                    self.notes.missed(stmt.origin, message, stmt, obstacle)
                self.kept.append(stmt)
        if not is_volatile:
            self.memory.holds(self.block, place, value)

    def _reuse(self, load: Load, found: dict[Block, Value]) -> None:
        self.notes.applied(load.origin, "{} needs no load: the value is already at hand", load)
        value, *others = found.values()
        if all(other == value for other in others):
            self.visit_assign(reinterpret(load.result, value, load.origin))
            return
        # Different paths bring different values, which a phi will merge.
        merged = self.fn.new_var(load.result.type, load.result.name)
        for block, value in found.items():
            block.stmts.insert(-1, reinterpret(merged, value, load.origin))
        self.merged.append(merged)
        self.kept.append(Assign(load.result, [merged], load.origin, "copy"))

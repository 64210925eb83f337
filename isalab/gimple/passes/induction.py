"""Induction variables: step a pointer along an array, and do without the counter.

`a[i]` costs a shift and an add on every trip; a pointer that moves with `i` costs one add, and
serves `a[i + 1]` too (strength reduction). If the counter is then only counted, the loop can test
the pointer instead (exit-test replacement). An index that is not linear in the trip, as in
`a[b[i]]`, is left as it is.
"""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from isalab.flow import Loop
from isalab.gimple.build import UNSIGNED, Builder, integer, is_power_of_two
from isalab.gimple.cfg import (
    add_entry,
    exits,
    has_call,
    incoming,
    jump,
    normalise_loops,
    size,
    tidy,
)
from isalab.gimple.evolution import Count, Evolution, Progression, runs_to_its_end
from isalab.gimple.ir import (
    Assign,
    Block,
    Branch,
    Function,
    Load,
    Phi,
    Stmt,
    Store,
    Value,
    Var,
)
from isalab.gimple.notes import STEPPER, Notes
from isalab.gimple.polynomial import Polynomial
from isalab.gimple.types import Type
from isalab.passes import Context, register

MAX_NEW = 10  # variables for one loop, each of which holds a register
MAX_NEW_ACROSS_CALLS = 4
MAX_OFFSET = 1 << 14  # between accesses that share a pointer
SMALL_LOOP = 80  # statements; in a larger loop, code under a condition probably seldom runs


@register("induction-variables", level=1)
def reduce_strength(fn: Function, context: Context) -> None:
    """Step pointers through arrays instead of indexing them, and simplify each loop's test."""
    flow = normalise_loops(fn)
    if list(flow.loops):
        evolution, notes = Evolution(fn, flow), Notes(context)
        if _widen_counters(fn, evolution, notes):
            evolution = Evolution(fn, flow)
        code = Code(fn, evolution, notes)
        for loop in flow.loops.innermost_first():
            Reducer(code, loop).run()
        code.sweep()
        if not flow.describes(fn):
            tidy(fn)


def _widen_counters(fn: Function, evolution: Evolution, notes: Notes) -> bool:
    """Count in an int in place of a char or a short that never wraps, which saves cutting it."""
    wider: dict[Value, Value] = {}
    for loop in evolution.flow.loops:
        preheader, latch = evolution.flow.preheader(loop), loop.latches[0]
        for phi in loop.header.phis:
            narrow, following = phi.result, incoming(phi, latch)
            cut = evolution.definitions.get(following) if isinstance(following, Var) else None
            if narrow.type.size >= 4 or narrow not in evolution.inductions(loop):
                continue
            if isinstance(cut, Assign) and cut.op == "convert" and cut.args[0].type is Type.I32:
                notes.applied(cut.origin, "{} never wraps round, so it is kept in an int", narrow)
                code = Builder(fn, phi.origin)
                add_entry(phi, preheader, code.convert(incoming(phi, preheader), Type.I32))
                add_entry(phi, latch, cut.args[0])
                code.append_to(preheader)
                phi.result = fn.new_var(Type.I32, narrow.name)
                loop.header.stmts.insert(0, Assign(narrow, [phi.result], phi.origin, "convert"))
                wider |= {narrow: phi.result, following: cut.args[0]}
    for stmt in fn.statements() if wider else ():
        if isinstance(stmt, Assign) and stmt.op == "convert":
            stmt.args = [wider.get(stmt.args[0], stmt.args[0])]
    return bool(wider)


class Code:
    """A function, with the uses of its variables counted, so as to see at once what falls idle."""

    def __init__(self, fn: Function, evolution: Evolution, notes: Notes) -> None:
        self.fn, self.evolution, self.notes = fn, evolution, notes
        self.uses = Counter(a for stmt in fn.statements() for a in stmt.args if isinstance(a, Var))
        self.idle: set[Stmt] = set()
        self.last_original = fn.last_number  # later variables are this pass's own
        for var, stmt in evolution.definitions.items():
            if isinstance(stmt, Assign) and not self.uses[var] and stmt not in self.idle:
                self.idle.add(stmt)
                self._count(stmt.args, -1)

    def add(self, stmts: list[Stmt], block: Block) -> None:
        block.stmts[-1:-1] = stmts
        for stmt in stmts:
            self.note(stmt, block)

    def note(self, stmt: Stmt, block: Block) -> None:
        assert stmt.result
        self.evolution.definitions[stmt.result] = stmt
        self.evolution.homes[stmt.result] = block
        self._count(stmt.args, 1)

    def set_args(self, stmt: Stmt, args: list[Value]) -> None:
        self._count(args, 1)
        self._count(stmt.args, -1)
        stmt.args = args

    def _count(self, values: list[Value], change: int) -> None:
        pending = list(values)
        while pending:
            if isinstance(var := pending.pop(), Var):
                self.uses[var] += change
                stmt = self.evolution.definitions.get(var)
                if isinstance(stmt, Assign) and (stmt in self.idle) != (self.uses[var] == 0):
                    self.idle ^= {stmt}
                    pending += stmt.args

    def is_closed(self, stmts: list[Stmt]) -> bool:
        """Whether these statements' results are used only among themselves."""
        inside = Counter(arg for stmt in stmts for arg in stmt.args if isinstance(arg, Var))
        return all(inside[stmt.result] == self.uses[stmt.result] for stmt in stmts if stmt.result)

    def sweep(self) -> None:
        for block in self.fn.blocks:
            block.stmts = [stmt for stmt in block.stmts if stmt not in self.idle]


class Stepper(NamedTuple):
    """A variable that moves by the same amount on every trip."""

    now: Var
    following: Value
    start: Value
    step: int | None  # if it is constant
    offset: int  # the constant term of the polynomial that it equals


class Reducer:
    def __init__(self, code: Code, loop: Loop[Block]) -> None:
        self.code, self.loop = code, loop
        self.evolution, self.flow = code.evolution, code.evolution.flow
        self.latch, self.preheader = loop.latches[0], self.flow.preheader(loop)
        self.room = MAX_NEW_ACROSS_CALLS if has_call(loop.blocks) else MAX_NEW
        self.steppers: dict[object, list[Stepper]] = {}  # by type and shape
        self.walkers: list[Stepper] = []  # those through which memory is reached on every trip
        for phi in loop.header.phis:
            if moves := self.evolution.inductions(loop).get(phi.result):
                ends = incoming(phi, self.latch), incoming(phi, self.preheader)
                key = phi.result.type, Polynomial.of(phi.result).shape
                self.steppers[key] = [Stepper(phi.result, *ends, moves.step.number, 0)]

    def run(self) -> None:
        if not self.steppers:
            return
        count = self.evolution.counts.get(self.loop)
        if count and self._remove_if_idle():
            return
        always = [block for block in self.loop.blocks if self.flow.dominates(block, self.latch)]
        is_small, innermost = size(self.loop.blocks) <= SMALL_LOOP, self.flow.loops.innermost
        blocks = [
            block
            for block in self.loop.blocks
            if is_small
            or innermost[block] is not self.loop
            or self.flow.dominates(block, self.latch)
        ]
        for block in dict.fromkeys(always + blocks):
            for stmt in block.stmts:
                if isinstance(stmt, Load | Store):
                    self._reduce_address(stmt, is_always=self.flow.dominates(block, self.latch))
        self._reduce_values(blocks)
        if count and count.is_cheap:
            self._replace_test(count)

    def _live(self) -> list[Stmt]:
        stmts = (stmt for block in self.loop.blocks for stmt in (*block.phis, *block.stmts))
        return [stmt for stmt in stmts if stmt not in self.code.idle]

    def _remove_if_idle(self) -> bool:
        stmts, ways_out = self._live(), exits(self.loop)
        is_pure = all(isinstance(s, Assign | Phi) or s is self.latch.terminator for s in stmts)
        if not (is_pure and self.code.is_closed(stmts)):
            return False
        self.code.notes.applied(self.latch.terminator.origin, "this loop does nothing, so it goes")
        jump(self.latch, ways_out[0][1])
        return True

    def _stepper(
        self, value: Polynomial, moves: Progression, type: Type, user: Stmt
    ) -> Stepper | None:
        """A variable that stays within a small constant of the value; a new one if need be."""
        family = self.steppers.setdefault((type, value.shape), [])
        for stepper in family:
            if abs(value.offset - stepper.offset) < MAX_OFFSET:
                return stepper
        if not self.room:
            self.code.notes.missed(
                user.origin, "{} is left as it is: registers would run out", user
            )
            return None
        self.room -= 1
        family.append(
            self._new_stepper(moves, type, value.offset, Builder(self.code.fn, user.origin))
        )
        return family[-1]

    def _new_stepper(self, moves: Progression, type: Type, offset: int, ahead: Builder) -> Stepper:
        fn = self.code.fn
        start = self.evolution.compute(moves.start, type, ahead)
        step = self.evolution.compute(moves.step, Type.I64 if type is Type.PTR else type, ahead)
        self.code.add(ahead.stmts, self.preheader)
        now, following = fn.new_var(type, STEPPER), fn.new_var(type, STEPPER)
        phi = Phi(now, [start, following], ahead.origin, [self.preheader, self.latch])
        self.loop.header.phis.append(phi)
        self.code.note(phi, self.loop.header)
        self.code.add([Assign(following, [now, step], ahead.origin, "add")], self.latch)
        return Stepper(now, following, start, moves.step.number, offset)

    def _reduce_address(self, stmt: Load | Store, is_always: bool) -> None:
        access, address = stmt.access, self.evolution.address(stmt)
        moves = self.evolution.progression(address, self.loop)
        if (
            moves is None
            and access.scale
            and not self.evolution.is_invariant(stmt.args[1], self.loop)
        ):
            message = "{} keeps its index, which does not move by equal steps"
            self.code.notes.missed(stmt.origin, message, stmt)
        if not (
            moves
            and moves.step.terms
            and (stepper := self._stepper(address, moves, Type.PTR, stmt))
        ):
            return
        if stmt.args[0] is not stepper.now:
            self.code.notes.applied(stmt.origin, "{} now uses a pointer that steps along", stmt)
        self.code.set_args(stmt, [stepper.now, *stmt.args[1 + bool(access.scale) :]])
        stmt.access = replace(access, offset=address.offset - stepper.offset, scale=0)
        if is_always:
            self.walkers.append(stepper)

    def _reduce_values(self, blocks: list[Block]) -> None:
        """Step the other linear values that are dear to compute, such as where a row starts."""
        linear: dict[Stmt, tuple[Polynomial, Progression]] = {}
        for stmt in (s for b in blocks for s in b.stmts if s not in self.code.idle):
            if isinstance(stmt, Assign) and not stmt.result.type.is_float:
                value = self.evolution.polynomial(stmt.result, low_half=True)
                moves = self.evolution.progression(value, self.loop)
                if moves and moves.step.terms:
                    linear[stmt] = value, moves
        wanted = {a for s in self._live() if s not in linear for a in s.args if isinstance(a, Var)}
        carried = {stepper.following for family in self.steppers.values() for stepper in family}
        costs: dict[Value | None, int] = {}
        for stmt, (value, moves) in linear.items():
            assert isinstance(stmt, Assign)
            result = stmt.result
            costs[result] = (
                0 if result in carried else _cost(stmt) + sum(costs.get(a, 0) for a in stmt.args)
            )
            if costs[result] < 2 or result not in wanted or result.type.size < 4:
                continue
            type = Type.PTR if result.type is Type.PTR else UNSIGNED[result.type.size]
            if stepper := self._stepper(value, moves, type, stmt):
                if result.number <= self.code.last_original:
                    self.code.notes.applied(stmt.origin, "{} is kept up to date by adding", stmt)
                self._read_from(stepper, stmt, value.offset - stepper.offset)
                costs[result] = 0

    def _read_from(self, stepper: Stepper, stmt: Assign, offset: int) -> None:
        block, code = self.evolution.homes[stmt.result], Builder(self.code.fn, stmt.origin)
        value = code.emit("add", stepper.now.type, stepper.now, offset) if offset else stepper.now
        for new in code.stmts:
            block.stmts.insert(block.stmts.index(stmt), new)
            self.code.note(new, block)
        stmt.op = "convert"
        self.code.set_args(stmt, [value])

    def _replace_test(self, count: Count) -> None:
        test = self.latch.terminator
        assert isinstance(test, Branch)
        ahead, counting = Builder(self.code.fn, test.origin), self._counting(test)
        if self.code.is_closed(counting):
            stepper = self._other_stepper(count, counting)
            if not stepper and integer(count.bound) == 0:
                return
            trips = self.evolution.trips(count, ahead)
            if stepper and stepper.step:
                message = "the loop now tests {}, so that its counter is not needed"
                end = Polynomial.of(stepper.start) + trips * stepper.step
            else:
                message = "the counter only counts, so {} now counts down to zero instead"
                stepper = self._new_stepper(
                    Progression(trips, Polynomial.of(-1)), Type.U64, 0, ahead
                )
                end, ahead = Polynomial.of(0), Builder(self.code.fn, test.origin)
            tested = stepper.following
        elif test.op in ("eq", "ne") or integer(count.bound) == 0:
            return
        else:
            message, tested = "the loop now tests {} for equality, which is cheaper", count.tested
            moves = self.evolution.progression(self.evolution.polynomial(tested), self.loop)
            assert moves
            end = moves.start + (self.evolution.trips(count, ahead) - 1) * count.step
        is_bound = tested.type is count.bound.type and end == self.evolution.polynomial(count.bound)
        limit = count.bound if is_bound else self.evolution.compute(end, tested.type, ahead)
        self.code.add(ahead.stmts, self.preheader)
        self.code.set_args(test, [tested, limit])
        test.op = "ne" if test.targets[0] is self.loop.header else "eq"
        self.code.notes.applied(test.origin, message, tested)

    def _counting(self, test: Branch) -> list[Stmt]:
        """The test, and the statements of the loop that lead up to it."""
        found: dict[Stmt, None] = {test: None}
        pending = list(test.args)
        while pending:
            value = pending.pop()
            if isinstance(value, Var) and not self.evolution.is_invariant(value, self.loop):
                stmt = self.evolution.definitions[value]
                pending += () if stmt in found else stmt.args
                found[stmt] = None
        return list(found)

    def _other_stepper(self, count: Count, counting: list[Stmt]) -> Stepper | None:
        """One that cannot come to its final value early, by wrapping round."""
        is_few = count.tested.type.size < 8 or (count.trips or 1 << 32) < 1 << 32
        # A loop that must run to its end, reaching memory all the way, is not that long either.
        runs_out = runs_to_its_end(self.loop)
        counters = {stmt.result for stmt in counting}
        for stepper in (each for family in self.steppers.values() for each in family):
            if stepper.now.type.size == 8 and stepper.step and stepper.now not in counters:
                is_short = is_few and abs(stepper.step) < 1 << 31
                if is_short or abs(stepper.step) == 1 or (runs_out and stepper in self.walkers):
                    return stepper
        return None


def _cost(stmt: Assign) -> int:
    """Roughly, in instructions."""
    if stmt.op == "mul":
        return 1 if is_power_of_two(integer(stmt.args[1]) or 0) else 3
    return int(stmt.op not in ("copy", "convert"))

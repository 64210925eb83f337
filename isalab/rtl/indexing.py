"""Fewer induction variables, if a user has added loads or stores that add two registers.

Strength reduction steps one pointer for each array, at an add on every trip. Two that move alike
stay the same distance apart, so an indexed access reaches one from the other for nothing. Likewise
a scaled index reaches a pointer from the counter. The GIMPLE is only read; expansion follows the
plan that is made here.
"""

from collections.abc import Iterator
from typing import NamedTuple

from isalab.flow import Dominators
from isalab.gimple import ir as gimple
from isalab.gimple.build import integer
from isalab.isa.expr import Bank, Expr, Op, Reg, op
from isalab.rtl.arithmetic import extension, memory_code
from isalab.rtl.select import Selector

MOST_OFFSETS = 2  # of one pointer's accesses; each takes a register
Access = gimple.Load | gimple.Store
Users = dict[gimple.Value, dict[gimple.Stmt, gimple.Block]]


class Stepper(NamedTuple):
    var: gimple.Var
    entry: gimple.Block  # ahead of its loop
    start: gimple.Value
    step: int
    accesses: dict[Access, gimple.Block]  # those that have it for their address
    has_other_uses: bool


class Follower(NamedTuple):
    """A pointer that is not stepped, since it can be reached from another variable."""

    pointer: Stepper
    leader: Stepper
    shift: int  # of the index

    @property
    def leader_is_index(self) -> bool:
        return self.leader.step != self.pointer.step

    def invariant(self, first_address: Expr, leader_start: Expr) -> Expr:
        if self.leader_is_index:
            return op("minus", first_address, op("ashift", leader_start, self.shift))
        return op("ashiftrt", op("minus", first_address, leader_start), self.shift)

    def address(self, leader: Expr, invariant: Expr) -> Op:
        index, base = (leader, invariant) if self.leader_is_index else (invariant, leader)
        return op("plus", op("ashift", index, self.shift) if self.shift else index, base)


def plan(
    source: gimple.Function, dominators: Dominators[gimple.Block], select: Selector
) -> dict[gimple.Value, Follower]:
    users: Users = {}
    for block in source.blocks:
        for stmt in *block.phis, *block.stmts:
            for arg in stmt.args:
                users.setdefault(arg, {})[stmt] = block
    followers: dict[gimple.Value, Follower] = {}
    for header in dominators.order:
        # Those that must stay come first, and each of the rest follows one that has stayed.
        steppers = sorted(_steppers(header, dominators, users), key=lambda s: not s.has_other_uses)
        leaders: list[Stepper] = []
        for pointer in steppers:
            ways = (way for leader in leaders for way in _ways(pointer, leader, dominators))
            if way := next((way for way in ways if _has_rows(way, select)), None):
                followers[pointer.var] = way
            else:
                leaders.append(pointer)
    return followers


def _steppers(
    header: gimple.Block,
    dominators: Dominators[gimple.Block],
    users: Users,
) -> Iterator[Stepper]:
    for phi in header.phis:
        var, goes_back = phi.result, [dominators.dominates(header, each) for each in phi.sources]
        if sorted(goes_back) != [False, True] or var.type.is_float or var.type.size < 8:
            continue
        latch, uses = goes_back.index(True), users.get(var, {})
        following = phi.args[latch]
        match next((stmt for stmt in uses if stmt.result is following), None):
            case gimple.Assign(op="add", args=[base, by]) if base is var and (step := integer(by)):
                accesses = {
                    stmt: home
                    for stmt, home in uses.items()
                    if isinstance(stmt, Access) and not stmt.access.scale
                    if stmt.args[0] is var and var not in stmt.args[1:]
                }
                is_used = len(uses) > len(accesses) + 1 or len(users[following]) > 1
                entry, start = phi.sources[not latch], phi.args[not latch]
                yield Stepper(var, entry, start, step, accesses, is_used or not accesses)


def _ways(
    pointer: Stepper, leader: Stepper, dominators: Dominators[gimple.Block]
) -> Iterator[Follower]:
    offsets = {stmt.access.offset for stmt in pointer.accesses}
    if pointer.has_other_uses or len(offsets) > MOST_OFFSETS:
        return

    def are_whole_steps_apart(size: int) -> bool:
        """An access that happens is aligned. The leader's must happen whenever the other's does."""
        return all(stmt.access.type.size >= size for stmt in pointer.accesses) and any(
            all(dominators.dominates(home, other) for other in pointer.accesses.values())
            for stmt, home in leader.accesses.items()
            if stmt.access.type.size >= size and stmt.access.offset % size == 0
        )

    for shift in range(4):
        is_alike = pointer.step == leader.step and are_whole_steps_apart(1 << shift)
        if is_alike or pointer.step == leader.step << shift:
            yield Follower(pointer, leader, shift)


def _has_rows(way: Follower, select: Selector) -> bool:
    """Whether each of the pointer's accesses would still be one instruction."""
    backend = select.backend
    address = way.address(backend.sp, backend.fp)

    def has_row(stmt: Access) -> bool:
        type = stmt.access.type
        bank: Bank = "float" if type.is_float else "int"
        code, extend = memory_code(type), extension(type)
        place = op(code, address)
        if isinstance(stmt, gimple.Store):
            forms = [op("store", place, backend.results[bank])]
        else:
            is_free = extend and (bank, extend, code) in backend.patterns.loads
            forms = [op(extend, place)] * bool(extend) + [place] * (not is_free)
        dest = None if isinstance(stmt, gimple.Store) else bank
        found = (select.own_matcher.first(backend.own, dest, form) for form in forms)
        return any(
            it and all(isinstance(v, Reg | int) for v in it.bindings.values()) for it in found
        )

    return all(map(has_row, way.pointer.accesses))

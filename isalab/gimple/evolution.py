"""How integers and pointers change from one trip of a loop to the next, and how many trips it has.

A value is written as a polynomial in the values that cannot be taken apart. A phi in a loop's
header that grows by an invariant amount is an induction variable, and anything linear in those is
`start + trip * step`. Arithmetic in 32 bits is followed only where it cannot wrap.
"""

from typing import NamedTuple

from isalab.flow import Loop
from isalab.gimple.build import Builder, constant, integer, is_power_of_two
from isalab.gimple.cfg import Flow, definitions, exits, has_call, homes, incoming, is_exit_test
from isalab.gimple.ir import (
    Address,
    Assign,
    Block,
    Function,
    Load,
    Phi,
    Store,
    Value,
    Var,
)
from isalab.gimple.polynomial import Atom, Polynomial, Product
from isalab.gimple.ranges import (
    SWAPPED,
    Ranges,
    edge_condition,
    fits,
    signed_step,
)
from isalab.gimple.types import Type

MAX_TERMS = 6
MAX_DEPTH = 16  # of definitions that are followed
_LINEAR = frozenset(("copy", "convert", "add", "sub", "neg", "mul", "shl"))


class Progression(NamedTuple):
    start: Polynomial
    step: Polynomial


class Count(NamedTuple):
    """A loop that goes on until `tested` has gone `distance` or more, `step` at a time."""

    tested: Var
    bound: Value
    step: int  # with `!=`, a factor that this shares with the distance may have been cancelled
    distance: Polynomial  # positive, from one step before the first value that is tested

    @property
    def trips(self) -> int | None:
        distance = self.distance.number
        return None if distance is None else (distance - 1) % (1 << 64) // abs(self.step) + 1

    @property
    def is_cheap(self) -> bool:
        """Whether the number of trips can be had without a division."""
        return self.trips is not None or is_power_of_two(abs(self.step))


class Evolution:
    """The loops must have been normalised."""

    def __init__(self, fn: Function, flow: Flow) -> None:
        self.flow = flow
        self.definitions = definitions(fn)
        self.homes = homes(fn)
        self.counts: dict[Loop[Block], Count] = {}  # of the loops whose latch tests a counter
        self._exact: set[Var] = set()
        self._polynomials: dict[tuple[Var, bool], Polynomial] = {}
        self._inductions: dict[Loop[Block], dict[Atom, Progression]] = {}
        ranges = Ranges(flow, self.definitions)
        by_latch = {loop.latches[0]: loop for loop in flow.loops}
        for block in ranges.survey():
            narrow = (s for s in block.stmts if isinstance(s, Assign) and s.result.type.size < 8)
            self._exact.update(s.result for s in narrow if s.op in _LINEAR and ranges.is_exact(s))
            if block in by_latch and (count := self._count(by_latch[block], ranges)):
                self.counts[by_latch[block]] = count

    def polynomial(self, value: Value, low_half: bool = False, depth: int = 0) -> Polynomial:
        """With `low_half`, a 32-bit value may wrap, and only the result's low 32 bits are right."""
        if not isinstance(value, Var) or depth > MAX_DEPTH:
            return Polynomial.of(value)
        low_half &= value.type.size == 4
        if (value, low_half) not in self._polynomials:
            stmt, found = self.definitions.get(value), Polynomial.of(value)
            is_exact = value.type.size == 8 or low_half or value in self._exact
            if is_exact and isinstance(stmt, Assign) and _is_linear(stmt):
                operands = [self.polynomial(arg, low_half, depth + 1) for arg in stmt.args]
                combined = _combine(stmt, operands)
                found = combined if combined and len(combined.terms) <= MAX_TERMS else found
            self._polynomials[value, low_half] = found
        return self._polynomials[value, low_half]

    def address(self, stmt: Load | Store) -> Polynomial:
        address = self.polynomial(stmt.args[0]) + stmt.access.offset
        if stmt.access.scale:
            address += self.polynomial(stmt.args[1]) * stmt.access.scale
        return address

    def is_invariant(self, value: Value, loop: Loop[Block]) -> bool:
        return not isinstance(value, Var) or self.homes.get(value) not in loop.blocks

    def inductions(self, loop: Loop[Block]) -> dict[Atom, Progression]:
        """The header's phis that grow by the same amount on every trip."""
        if loop not in self._inductions:
            found = self._inductions[loop] = {}
            entry, latch = self.flow.preheader(loop), loop.latches[0]
            phis = [phi for phi in loop.header.phis if not phi.result.type.is_float]
            for phi in phis:
                step = self._step(phi, loop)
                atoms = (atom for product in step.terms for atom in product)
                if all(self.is_invariant(a, loop) and a.type is not Type.PTR for a in atoms):
                    found[phi.result] = Progression(self.polynomial(incoming(phi, entry)), step)
            # In `while (n--)`, the n that the body sees follows one trip behind the counter.
            for phi in (each for each in phis if each.result not in found):
                start = self.polynomial(incoming(phi, entry))
                ahead = self.progression(self.polynomial(incoming(phi, latch)), loop)
                if ahead and ahead.step.number and ahead.start - ahead.step == start:
                    found[phi.result] = Progression(start, ahead.step)
        return self._inductions[loop]

    def _step(self, phi: Phi, loop: Loop[Block]) -> Polynomial:
        now, latch = Polynomial.of(phi.result), loop.latches[0]
        # An unsigned counter that is tested before it is decreased wraps only as the loop ends.
        goes_on = edge_condition(latch, loop.header) if phi.result.type is Type.U32 else None
        if goes_on == ("ne", phi.result, constant(0, Type.U32)):
            step = self.polynomial(incoming(phi, latch), low_half=True) - now
            if step.number == -1:
                return step
        return self.polynomial(incoming(phi, latch)) - now

    def progression(self, polynomial: Polynomial, loop: Loop[Block]) -> Progression | None:
        """Its value on the first trip and its growth on each, if it is linear in the trip."""
        inductions = self.inductions(loop)
        start, step = Polynomial({}), Polynomial({})
        for product, factor in polynomial.terms.items():
            varying = [atom for atom in product if not self.is_invariant(atom, loop)]
            if not varying:
                start += Polynomial({product: factor})
            elif len(varying) == 1 and (induction := inductions.get(varying[0])):
                rest = Polynomial({tuple(a for a in product if a is not varying[0]): factor})
                start += induction.start * rest
                step += induction.step * rest
            else:
                return None
        return Progression(start, step)

    def _count(self, loop: Loop[Block], ranges: Ranges) -> Count | None:
        latch = loop.latches[0]
        if not is_exit_test(latch, loop):
            return None
        if not (condition := edge_condition(latch, loop.header)):
            return None
        op, tested, bound = condition
        if self.is_invariant(tested, loop):
            op, tested, bound = SWAPPED[op], bound, tested
        if not isinstance(tested, Var) or not self.is_invariant(bound, loop):
            return None
        moves = self.progression(self.polynomial(tested), loop)
        if not moves or not (step := moves.step.number) or abs(step) >> 31:
            return None
        before = moves.start - step
        distance = (self.polynomial(bound) - before) * (1 if step > 0 else -1)
        count = Count(tested, bound, step, distance + (op in ("le", "ge")))
        if op == "ne":
            return _without_odd_factor(count) if self._meets_bound(count, loop) else None
        if op not in (("lt", "le") if step > 0 else ("gt", "ge")):
            return None
        if self._may_wrap(tested):
            least, most = ranges.of(bound)
            overshoot = step - (op == "lt") + (op == "gt")
            if not fits((least + min(overshoot, 0), most + max(overshoot, 0)), tested.type):
                return None
        # The distance is right only if the counter set out on the near side of its bound.
        start = self._value_of(before, tested.type, loop)
        return count if start and ranges.decide(op, start, bound) else None

    def _meets_bound(self, count: Count, loop: Loop[Block]) -> bool:
        """Whether a counter that is tested with `!=` cannot jump over its bound."""
        if (distance := count.distance.number) is not None:
            return distance > 0 and distance % count.step == 0
        # If it did, it would overflow or leave its array, unless the loop can end in another way.
        return abs(count.step) == 1 or (runs_to_its_end(loop) and not self._may_wrap(count.tested))

    def _may_wrap(self, tested: Var) -> bool:
        """Only 64-bit unsigned arithmetic is followed even where it wraps."""
        stmt = self.definitions.get(tested)
        is_cast = isinstance(stmt, Assign) and stmt.args[0].type is Type.U64
        return tested.type is Type.U64 or (tested.type is Type.I64 and is_cast)

    def _value_of(self, wanted: Polynomial, type: Type, loop: Loop[Block]) -> Value | None:
        """A constant, or a value with which the loop is entered, that equals this polynomial."""
        if (number := wanted.number) is not None:
            return (
                constant(number, type) if type.size == 8 or fits((number, number), type) else None
            )
        starts = [incoming(phi, self.flow.preheader(loop)) for phi in loop.header.phis]
        starts += [atom for product in wanted.terms for atom in product]
        return next((s for s in starts if s.type is type and self.polynomial(s) == wanted), None)

    def trips(self, count: Count, code: Builder) -> Polynomial:
        """The number of trips, for which `code` may get a shift or a division."""
        if count.trips is not None:
            return Polynomial.of(count.trips)
        if abs(count.step) == 1:
            return count.distance
        short = self.compute(count.distance - 1, Type.U64, code)
        step = abs(count.step)
        op, by = ("shr", step.bit_length() - 1) if is_power_of_two(step) else ("div", step)
        return Polynomial.of(code.emit(op, Type.U64, short, by)) + 1

    def compute(self, polynomial: Polynomial, type: Type, code: Builder) -> Value:
        """Write code for a polynomial, in unsigned arithmetic, which cannot overflow."""
        terms = {product: factor for product, factor in polynomial.terms.items() if product}
        pointers = [p for p, f in terms.items() if len(p) == f == 1 and p[0].type is Type.PTR]
        base = pointers[0][0] if type is Type.PTR and len(pointers) == 1 else None
        if base:
            del terms[pointers[0]]
        wide, offset = Type.U64 if type.size == 8 else Type.U32, polynomial.offset
        if isinstance(base, Address) and fits((offset, offset), Type.I32):
            base, offset = Address(base.of, offset), 0
        total: Value | None = None
        # What changes least often is summed first, so that more can be moved out of outer loops.
        for product in sorted(terms, key=lambda p: (self._depth(p), terms[p] < 0)):
            factor = terms[product]
            term = _multiply(product, abs(factor) if total else factor, wide, code)
            total = code.emit("add" if factor > 0 else "sub", wide, total, term) if total else term
        if base:
            total, wide = code.emit("add", Type.PTR, base, total) if total else base, Type.PTR
        if total and offset:
            total = code.emit("add", wide, total, offset)
        return code.convert(total, type) if total else constant(offset, type)

    def _depth(self, product: Product) -> int:
        blocks = [self.homes[atom] for atom in product if atom in self.homes]
        return max(map(self.flow.loops.depth, blocks), default=0)


def _without_odd_factor(count: Count) -> Count:
    """A pointer that goes exactly 12 * n bytes, 12 at a time, is counted with no division."""
    odd, terms = abs(count.step // (count.step & -count.step)), count.distance.terms
    if any(factor % odd for factor in terms.values()):
        return count
    distance = Polynomial({product: factor // odd for product, factor in terms.items()})
    return count._replace(step=count.step // odd, distance=distance)


def runs_to_its_end(loop: Loop[Block]) -> bool:
    """Whether a counted loop has no `break`, and no call that might not return."""
    return not has_call(loop.blocks) and len(exits(loop)) == 1


def _is_linear(stmt: Assign) -> bool:
    type, first = stmt.result.type, stmt.args[0].type
    if stmt.op not in _LINEAR or type.is_float or first.is_float:
        return False
    # Pointers and integers are kept apart, so that it stays plain what each pointer points to.
    is_alike = (type is Type.PTR) == (first is Type.PTR)
    return is_alike and (len(stmt.args) == 1 or stmt.args[1].type is not Type.PTR)


def _multiply(product: Product, factor: int, type: Type, code: Builder) -> Value:
    value = code.convert(product[0], type)
    for atom in product[1:]:
        value = code.emit("mul", type, value, code.convert(atom, type))
    return value if factor == 1 else code.emit("mul", type, value, factor)


def _combine(stmt: Assign, operands: list[Polynomial]) -> Polynomial | None:
    a, b, type = operands[0], operands[-1], stmt.result.type
    number = integer(stmt.args[-1])
    match stmt.op:
        case "add":
            return a + (b if number is None else signed_step(number, type))
        case "sub":
            return a - b
        case "neg":
            return a * -1
        case "shl":
            return a * (1 << number) if number is not None and 0 <= number < type.bits else None
        case "mul":
            degree = max(map(len, a.terms), default=0) + max(map(len, b.terms), default=0)
            return a * b if degree <= 3 and type is not Type.PTR else None
    return a

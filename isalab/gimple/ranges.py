"""Value ranges: the least and the greatest value that each integer can have.

One walk down the dominator tree finds them, with no iteration. A variable's range comes from its
operands', is narrowed below a branch that tests it, and for a loop's counter is read off the
loop's start and its exit test.
"""

from collections.abc import Iterator, Sequence

from isalab.gimple.build import integer
from isalab.gimple.cfg import Flow, incoming
from isalab.gimple.ir import (
    COMPARISONS,
    Assign,
    Block,
    Branch,
    Const,
    Phi,
    Stmt,
    Switch,
    Value,
    Var,
)
from isalab.gimple.types import Type

MAX_CASES = 32  # of a switch whose edges are looked at one by one

Range = tuple[int, int]
FULL: dict[Type, Range] = {
    t: (-(1 << t.bits - 1), (1 << t.bits - 1) - 1) if t.is_signed else (0, (1 << t.bits) - 1)
    for t in Type
}

# Two integers are in one of three orders, and a comparison accepts a set of them.
_LESS, _EQUAL, _GREATER = 1, 2, 4
_ANY_ORDER = _LESS | _EQUAL | _GREATER
ORDERS = {"lt": _LESS, "eq": _EQUAL, "gt": _GREATER}
ORDERS |= {"le": _LESS | _EQUAL, "ne": _LESS | _GREATER, "ge": _EQUAL | _GREATER}
NEGATED = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}  # integers only
SWAPPED = {"eq": "eq", "ne": "ne", "lt": "gt", "gt": "lt", "le": "ge", "ge": "le"}


def fits(range: Range, type: Type) -> bool:
    least, most = FULL[type]
    return least <= range[0] and range[1] <= most


def edge_condition(source: Block, target: Block) -> tuple[str, Value, Value] | None:
    """A comparison of integers that is true whenever this edge is taken."""
    last = source.terminator
    if not 1 < len(last.targets) <= MAX_CASES or last.args[0].type.is_float:
        return None
    if last.targets.count(target) != 1:
        return None
    if isinstance(last, Branch):
        op = last.op if target is last.targets[0] else NEGATED[last.op]
        return op, last.args[0], last.args[1]
    if isinstance(last, Switch) and target is not last.targets[-1]:
        return "eq", last.args[0], Const(last.cases[last.targets.index(target)], last.args[0].type)
    return None


def verdict(op: str, possible: int) -> bool | None:
    """The result of a comparison, if all the orders that its operands can be in agree on it."""
    if not possible & ORDERS[op]:
        return False
    return None if possible & ~ORDERS[op] else True


def orders(a: Range, b: Range) -> int:
    """The orders that two integers in these ranges can be in."""
    is_equal = a[0] <= b[1] and b[0] <= a[1]
    return _LESS * (a[0] < b[1]) | _EQUAL * is_equal | _GREATER * (a[1] > b[0])


def narrowed(range: Range, op: str, other: Range) -> Range:
    """What is left of a range once `op other` is known to hold."""
    least, most = range
    if op == "ne":
        if other[0] == other[1]:
            least, most = least + (least == other[0]), most - (most == other[0])
    else:
        if op in ("lt", "le", "eq"):
            most = min(most, other[1] - (op == "lt"))
        if op in ("gt", "ge", "eq"):
            least = max(least, other[0] + (op == "gt"))
    return (least, most) if least <= most else range


class Ranges:
    """What is known at the block that `walk` has reached. The user calls `define` as it goes."""

    def __init__(self, flow: Flow, definitions: dict[Var, Stmt]) -> None:
        self._flow = flow
        self._definitions = definitions
        self._ranges: dict[Var, Range] = {}
        self._orders: dict[tuple[Value, Value], int] = {}

    def of(self, value: Value) -> Range:
        if isinstance(value, Var):
            return self._ranges.get(value) or FULL[value.type]
        if isinstance(value, Const) and isinstance(value.value, int):
            return value.value, value.value
        return FULL[value.type]

    def decide(self, op: str, a: Value, b: Value) -> bool | None:
        """The result of comparing two integers, if it is certain."""
        if a is b:
            return verdict(op, _EQUAL)
        return verdict(op, orders(self.of(a), self.of(b)) & self._known_orders(a, b))

    def _known_orders(self, a: Value, b: Value) -> int:
        """Those that the branches on the way here leave possible."""
        return self._orders.get((a, b), _ANY_ORDER)

    def walk(self) -> Iterator[Block]:
        """Visit each block after its dominators, with the branches that lead to it assumed."""
        undo: list[tuple[list[tuple[Var, Range]], list[tuple[tuple[Value, Value], int]]]] = []
        for block, entering in self._flow.dominators.walk():
            if not entering:
                old_ranges, old_orders = undo.pop()
                self._ranges.update(reversed(old_ranges))
                self._orders.update(reversed(old_orders))
                continue
            undo.append(([], []))
            preds = self._flow.predecessors[block]
            if len(preds) == 1 and (condition := edge_condition(preds[0], block)):
                op, a, b = condition
                for test, x, y in (op, a, b), (SWAPPED[op], b, a):
                    if isinstance(x, Var):
                        undo[-1][0].append((x, self.of(x)))
                        self._ranges[x] = narrowed(self.of(x), test, self.of(y))
                    undo[-1][1].append(((x, y), before := self._known_orders(x, y)))
                    self._orders[x, y] = before & ORDERS[test]
            yield block

    def survey(self) -> Iterator[Block]:
        """As `walk`, but with each block's variables defined by the time that it is given."""
        for block in self.walk():
            for phi in block.phis:
                self.define_phi(phi, block)
            for stmt in block.stmts:
                if isinstance(stmt, Assign) and not stmt.result.type.is_float:
                    self.define(stmt)
            yield block

    def is_exact(self, stmt: Assign) -> bool:
        """Whether the result is that of ordinary arithmetic, with no wrapping round."""
        type = stmt.result.type
        return overflow_is_undefined(stmt) or fits(self.unwrapped(stmt.op, type, stmt.args), type)

    def define(self, stmt: Assign) -> Range:
        """Work out the range of an integer result."""
        type = stmt.result.type
        range = self.unwrapped(stmt.op, type, stmt.args)
        if not fits(range, type):
            least, most = FULL[type]
            if overflow_is_undefined(stmt) and range[0] <= most and least <= range[1]:
                least, most = max(least, range[0]), min(most, range[1])
            range = least, most
        self._ranges[stmt.result] = range
        return range

    def unwrapped(self, op: str, type: Type, args: Sequence[Value]) -> Range:
        """The range that a result would have if its type were wide enough."""
        if op in COMPARISONS:
            return 0, 1
        if op == "select":
            a, b = self.of(args[1]), self.of(args[2])
            return min(a[0], b[0]), max(a[1], b[1])
        if args[0].type.is_float:
            return FULL[type]
        least, most = self.of(args[0])
        if len(args) == 2:
            other = self.of(args[1])
            if op == "sub" and not self._known_orders(*args) & _LESS:
                return max(least - other[1], 0), most - other[0]
            if op == "add" and other[0] == other[1] and not type.is_signed:
                other = (signed_step(other[0], type),) * 2
            return _binary(op, (least, most), other, type) or FULL[type]
        if op in ("copy", "convert"):
            return least, most
        return (-most, -least) if op == "neg" else FULL[type]

    def define_phi(self, phi: Phi, block: Block) -> None:
        if phi.result.type.is_float:
            return
        if block not in self._flow.cycle_entries:
            ranges = [self.of(arg) for arg in phi.args]
            self._ranges[phi.result] = min(r[0] for r in ranges), max(r[1] for r in ranges)
        elif len(phi.args) == 2:
            entry, latch = sorted(phi.sources, key=self._flow.rank.__getitem__)
            is_loop = self._flow.dominates(block, latch)
            if is_loop and (range := self._counter(phi, block, entry, latch)):
                self._ranges[phi.result] = range

    def _counter(self, phi: Phi, header: Block, entry: Block, latch: Block) -> Range | None:
        """The range of a variable that goes up or down by a constant on each trip."""
        type, following = phi.result.type, incoming(phi, latch)
        update = self._definition(following)
        if isinstance(update, Assign) and update.op == "convert" and type.size < 4:
            update = self._definition(update.args[0])
        if not isinstance(update, Assign) or update.op != "add":
            return None
        step = integer(update.args[1])
        if not step or self._before_widening(update.args[0]) is not phi.result:
            return None
        step = signed_step(step, update.result.type)
        start = self.of(incoming(phi, entry))
        least, most = (start[0], FULL[type][1]) if step > 0 else (FULL[type][0], start[1])
        if condition := edge_condition(latch, header):
            op, a, b = condition
            stepped = following, update.result  # they differ for a counter narrower than int
            if self._before_widening(b) in stepped:
                op, a, b = SWAPPED[op], b, a
            if self._before_widening(a) in stepped:
                bound = self.of(b if b in self._ranges else self._before_widening(b))
                is_fixed = all(b is not other.result for other in header.phis)
                if op == "ne" and is_fixed and _is_hit(start, step, bound):
                    op = "lt" if step > 0 else "gt"
                again = narrowed((least, most), op, bound)
                least, most = min(start[0], again[0]), max(start[1], again[1])
        cannot_wrap = type.size >= 4 and overflow_is_undefined(update)
        return (least, most) if cannot_wrap or fits((least + step, most + step), type) else None

    def _definition(self, value: Value) -> Stmt | None:
        return self._definitions.get(value) if isinstance(value, Var) else None

    def _before_widening(self, value: Value) -> Value:
        stmt = self._definition(value)
        if isinstance(stmt, Assign) and stmt.op == "convert" and not value.type.is_float:
            source = stmt.args[0]
            if not source.type.is_float and fits(FULL[source.type], value.type):
                return source
        return value


def signed_step(value: int, type: Type) -> int:
    """Adding 0xffffffff to an unsigned int is subtracting 1."""
    return value - (1 << type.bits) if value >> type.bits - 1 > 0 else value


def overflow_is_undefined(stmt: Assign) -> bool:
    type = stmt.result.type
    is_arithmetic = stmt.op in ("add", "sub", "mul", "neg")
    return type.is_signed and is_arithmetic and stmt.args[0].type is stmt.args[-1].type is type


def _is_hit(start: Range, step: int, bound: Range) -> bool:
    """Whether counting from the start is sure to land on the bound, and not to jump over it."""
    is_ahead = start[1] < bound[0] if step > 0 else start[0] > bound[1]
    is_exact = start[0] == start[1] and bound[0] == bound[1] and (bound[0] - start[0]) % step == 0
    return is_ahead and (abs(step) == 1 or is_exact)


def _binary(op: str, a: Range, b: Range, type: Type) -> Range | None:
    if op == "add":
        return a[0] + b[0], a[1] + b[1]
    if op == "sub":
        return a[0] - b[1], a[1] - b[0]
    if op == "mul":
        corners = [x * y for x in a for y in b]
        return min(corners), max(corners)
    if op == "and":
        limits = [most for least, most in (a, b) if least >= 0]
        return (0, min(limits)) if limits else None
    if op in ("or", "xor"):
        return (0, (1 << max(a[1], b[1]).bit_length()) - 1) if min(a[0], b[0]) >= 0 else None
    if op in ("shl", "shr"):
        counts = b if b[0] >= 0 and b[1] < type.bits else (0, type.bits - 1)
        corners = [x << n if op == "shl" else x >> n for x in a for n in counts]
        return min(corners), max(corners)
    if op == "div" and b[0] > 0:
        return (-(-a[0] // b[0]) if a[0] < 0 else a[0] // b[1]), max(a[1], 0) // b[0]
    if op == "rem" and b[0] >= 0 and b[1] > 0:
        return max(min(a[0], 0), 1 - b[1]), min(max(a[1], 0), b[1] - 1)
    return None

"""Two tests of one value in a row, as in `c >= 'a' && c <= 'z'`, become one: `c - 'a' <= 25u`.

Integers wrap round, so they can be thought of as a circle. A comparison with a constant accepts an
arc of it, and where two arcs meet in one piece, one unsigned comparison tests for that.
"""

from typing import NamedTuple

from isalab.gimple.build import UNSIGNED, Builder, constant, integer
from isalab.gimple.cfg import Flow, enter_like, flow_of, incoming, tidy
from isalab.gimple.ir import Block, Branch, Function, Terminator, Value
from isalab.gimple.ranges import FULL
from isalab.gimple.types import Type
from isalab.passes import Context, register


class Arc(NamedTuple):
    """`length` values from `start` upwards, on a circle of `whole` values."""

    start: int
    length: int
    whole: int

    def __invert__(self) -> "Arc":
        return Arc(self.start + self.length, self.whole - self.length, self.whole)

    def __and__(self, other: "Arc") -> "Arc | None":
        """None if they meet in two pieces, or not at all."""
        ahead = (other.start - self.start) % self.whole
        ends = [
            (max(at, 0), min(at + other.length, self.length)) for at in (ahead, ahead - self.whole)
        ]
        pieces = [Arc(self.start + low, high - low, self.whole) for low, high in ends if low < high]
        return pieces[0] if len(pieces) == 1 else None


@register("merge-tests", level=2)
def merge_tests(fn: Function, context: Context) -> None:
    """Test that a value lies between two constants with one comparison instead of two."""
    flow = flow_of(fn)
    for block in flow.order:
        first = block.terminator
        if isinstance(first, Branch) and (accepted := _arc(first)):
            if_true, if_false = first.targets
            if not _merge(fn, flow, block, accepted, if_true, if_false, context):
                _merge(fn, flow, block, ~accepted, if_false, if_true, context)
    if not flow.describes(fn):
        tidy(fn)


def _merge(
    fn: Function, flow: Flow, block: Block, arc: Arc, onward: Block, out: Block, context: Context
) -> bool:
    """Take in the tests that the values of `arc` go on to, if the rest go `out` there too."""
    first, last = block.terminator, block
    value, passing = first.args[0], _weight(first, onward)
    while len(flow.predecessors[onward]) == 1 and (found := _next_test(value, onward, out, block)):
        if not (both := arc & found[0]):
            message = "this test stays apart: with the one before, it is not one range"
            context.remarks.missed(onward.terminator.origin, message)
            break
        arc, last, onward = both, onward, found[1]
        passing = min(passing, _weight(last.terminator, onward))
    if last is block:
        return False
    context.remarks.applied(first.origin, "these tests of one value are done as one")
    enter_like(onward, last, block)
    _test_for(fn, block, value, arc, onward, out)
    if first.weights:
        counts = {onward: passing, out: sum(first.weights) - passing}
        block.terminator.weights = tuple(counts[to] for to in block.successors)
    return True


def _weight(test: Terminator, target: Block) -> int:
    return test.weights[test.targets.index(target)] if test.weights else 0


def _arc(test: Branch) -> Arc | None:
    """The values for which a test is true."""
    number, type = integer(test.args[1]), test.args[0].type
    if number is None or type is Type.PTR:
        return None
    least, whole = FULL[type][0], 1 << type.bits
    if test.op in ("eq", "ne"):
        arc = Arc(number, 1, whole)
    else:
        arc = Arc(least, number - least + (test.op in ("le", "gt")), whole)
    return arc if test.op in ("eq", "lt", "le") else ~arc


def _next_test(value: Value, block: Block, out: Block, head: Block) -> tuple[Arc, Block] | None:
    """If a block only tests the same value, with the same way out: what goes on, and where to."""
    test = block.stmts[0]
    if block.phis or not isinstance(test, Branch) or test.args[0] is not value:
        return None
    if test.targets.count(out) != 1 or not (arc := _arc(test)):
        return None
    if any(incoming(phi, block) != incoming(phi, head) for phi in out.phis):
        return None
    return (arc, test.targets[0]) if test.targets[1] is out else (~arc, test.targets[1])


def _test_for(
    fn: Function, block: Block, value: Value, arc: Arc, inside: Block, out: Block
) -> None:
    if arc.length > arc.whole // 2:
        arc, inside, out = ~arc, out, inside
    code, type = Builder(fn, block.terminator.origin), UNSIGNED[value.type.size]
    distance = code.emit("add", type, code.convert(value, type), -arc.start)
    block.stmts[-1] = Branch(
        None, [distance, constant(arc.length, type)], code.origin, [inside, out], "lt"
    )
    code.append_to(block)

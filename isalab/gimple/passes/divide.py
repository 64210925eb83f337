"""Division by a constant, as multiplication by its reciprocal in fixed point.

With m = 2**s / d rounded up, `x * m >> s` is `x / d` so long as the rounding error, multiplied by
x, stays below one unit: (m*d - 2**s) * x < 2**s. The least such s is found by trying. The method
is Granlund and Montgomery's.
"""

from itertools import count

from isalab.gimple.build import UNSIGNED, Builder, integer, is_power_of_two
from isalab.gimple.cfg import definitions, flow_of
from isalab.gimple.ir import Assign, Block, Const, Function, Stmt, Value
from isalab.gimple.ranges import Range, Ranges
from isalab.gimple.types import Type
from isalab.passes import Context, register


@register("divide-by-constants", level=1)
def divide_by_constants(fn: Function, context: Context) -> None:
    """Replace a division or remainder by a constant with a multiplication and shifts."""
    divisions = [
        stmt
        for block in fn.blocks
        for stmt in block.stmts
        if isinstance(stmt, Assign) and stmt.op in ("div", "rem")
    ]
    for each in divisions:
        if not isinstance(each.args[1], Const):
            why = "its divisor is not a constant"
        elif each.result.type.is_float:
            why = "in floating point, that might round differently"
        else:
            continue
        context.remarks.missed(each.origin, f"this division is not done by multiplying: {why}")
    if not any(map(_divisor, divisions)):
        return
    ranges = Ranges(flow_of(fn), definitions(fn))
    for block in ranges.survey():
        stmts, block.stmts = block.stmts, []
        for stmt in stmts:
            if (divisor := _divisor(stmt)) and isinstance(stmt, Assign):
                code, dividend = Builder(fn, stmt.origin), stmt.args[0]
                divide = _quotient if stmt.op == "div" else _remainder
                value = divide(code, dividend, ranges.of(dividend), divisor)
                how = "shifting" if is_power_of_two(abs(divisor)) else "multiplying"
                context.remarks.applied(stmt.origin, f"division by {divisor} is done by {how}")
                stmt.op, stmt.args = "copy", [value]
                block.stmts += code.stmts
            block.stmts.append(stmt)


@register("share-divisions", level=1)
def share_divisions(fn: Function, context: Context) -> None:
    """Get `x % y` as `x - x / y * y` where the quotient is wanted too."""
    quotients: dict[tuple[Value, ...], Block] = {}
    flow = flow_of(fn)
    for block in flow.order:
        divisions = [s for s in block.stmts if isinstance(s, Assign) and s.op in ("div", "rem")]
        quotients.update((tuple(stmt.args), block) for stmt in divisions if stmt.op == "div")
        for stmt in divisions:
            home = quotients.get(tuple(stmt.args))
            if stmt.op == "rem" and not _divisor(stmt) and home and flow.dominates(home, block):
                context.remarks.applied(stmt.origin, "this remainder is had from the quotient")
                # Value numbering will then see that the two divisions are one.
                code, type, (x, y) = Builder(fn, stmt.origin), stmt.result.type, stmt.args
                multiple = code.emit("mul", type, code.emit("div", type, x, y), y)
                stmt.op, stmt.args = "sub", [x, multiple]
                at = block.stmts.index(stmt)
                block.stmts[at:at] = code.stmts


def _divisor(stmt: Stmt) -> int | None:
    if isinstance(stmt, Assign) and stmt.op in ("div", "rem"):
        divisor = integer(stmt.args[1])
        return divisor if divisor and abs(divisor) > 1 else None
    return None


def _remainder(code: Builder, x: Value, range: Range, divisor: int) -> Value:
    if range[0] >= 0 and is_power_of_two(abs(divisor)):
        return code.emit("and", x.type, x, abs(divisor) - 1)
    multiple = code.emit("mul", x.type, _quotient(code, x, range, divisor), divisor)
    return code.emit("sub", x.type, x, multiple)


def _quotient(code: Builder, x: Value, range: Range, divisor: int) -> Value:
    if range[0] >= 0:
        quotient = code.convert(_of_natural(code, x, range[1], abs(divisor)), x.type)
    else:
        quotient = _of_signed(code, x, abs(divisor))
    return code.emit("neg", x.type, quotient) if divisor < 0 else quotient


def _reciprocal(divisor: int, largest: int, least_shift: int) -> tuple[int, int]:
    """The multiplier and the shift for dividends up to `largest`."""
    shift = next(s for s in count(least_shift) if -(1 << s) % divisor * largest < 1 << s)
    return (1 << shift) // divisor + 1, shift


def _of_natural(code: Builder, x: Value, largest: int, divisor: int) -> Value:
    if is_power_of_two(divisor):
        return code.emit("shr", x.type, x, divisor.bit_length() - 1)
    x = code.convert(x, Type.U64)
    multiplier, shift = _reciprocal(divisor, largest, 1)
    if multiplier * largest < 1 << 64 and shift < 64:
        return code.emit("shr", Type.U64, code.emit("mul", Type.U64, x, multiplier), shift)
    multiplier, shift = _reciprocal(divisor, largest, 64)
    high = code.emit("mulh", Type.U64, x, multiplier)
    if multiplier >> 64:
        # The multiplier has 65 bits, so x is still to be added: by halves, or it would overflow.
        half = code.emit("shr", Type.U64, code.emit("sub", Type.U64, x, high), 1)
        high, shift = code.emit("add", Type.U64, half, high), shift - 1
    return code.emit("shr", Type.U64, high, shift - 64)


def _of_signed(code: Builder, x: Value, divisor: int) -> Value:
    """Shifting rounds down, and C towards zero, so a negative dividend needs a correction."""
    type = x.type
    sign = code.emit("shr", type, x, type.bits - 1)
    if is_power_of_two(divisor):
        shift, unsigned = divisor.bit_length() - 1, UNSIGNED[type.size]
        bits = code.convert(sign if shift > 1 else x, unsigned)
        bias = code.emit("shr", unsigned, bits, type.bits - shift)
        return code.emit("shr", type, code.emit("add", type, x, code.convert(bias, type)), shift)
    multiplier, shift = _reciprocal(divisor, 1 << type.bits - 1, type.bits)
    if type.size == 4:
        product = code.emit("mul", Type.I64, code.convert(x, Type.I64), multiplier)
    else:
        product, shift = code.emit("mulh", type, x, multiplier), shift - 64
        if multiplier >> 63:  # it was taken for a negative number
            product = code.emit("add", type, product, x)
    return code.emit(
        "sub", type, code.convert(code.emit("shr", Type.I64, product, shift), type), sign
    )

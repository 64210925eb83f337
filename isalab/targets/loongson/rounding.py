"""C's rounding functions from the instructions that convert a float to an integer.

The bare instructions differ from C in three ways. `round.l.d` sends ties to even, not away from
zero. An integer has no sign of zero. And NaN, infinities and huge values all give 2**63 - 1.
"""

import math

from isalab.gimple.types import Type
from isalab.isa.expr import Expr, Op, Reg, op
from isalab.rtl.arithmetic import float_constant
from isalab.rtl.select import Selector

CODES = frozenset(
    f"f{name}{bits}" for name in ("floor", "ceil", "trunc", "round") for bits in (32, 64)
)
FRACTION_BITS = {Type.F32: 23, Type.F64: 52}
SUFFIXES = {Type.F32: "s", Type.F64: "d"}


def _type(rounding: Op) -> Type:
    return Type.F32 if rounding.code.endswith("32") else Type.F64


def _choice(test: str, type: Type, a: Expr, b: Expr, yes: Expr, no: Expr) -> Op:
    return op("if_then_else", op("ne", op(f"{test}{type.bits}", a, b), 0), yes, no)


def _constant(select: Selector, value: float, type: Type) -> Reg:
    return select.reg(float_constant(value, type), "float")


def to_integer(select: Selector, dest: Reg, rounding: Op) -> None:
    """Leave the rounded value in a floating register as a 64-bit integer, if it fits in one."""
    name, type = rounding.code[1:-2], _type(rounding)
    x = select.reg(rounding.args[0], "float")
    if name == "round":
        # Adding a whole half would carry the largest value below 0.5 up to 1.
        half = 0.5 - math.ldexp(1, -FRACTION_BITS[type] - 2)
        zero, up, down = (_constant(select, each, type) for each in (0.0, half, -half))
        nudge = select.reg(_choice("flt", type, x, zero, down, up), "float")
        name, x = "trunc", select.reg(op(f"fadd{type.bits}", x, nudge), "float")
    select.named(f"{name}.l.{SUFFIXES[type]}", dest, x)


def to_float(select: Selector, dest: Reg, rounding: Op) -> None:
    type, x = _type(rounding), select.reg(rounding.args[0], "float")
    integer, whole = select.fn.new_pseudo("DF"), select.fn.new_pseudo("DF")
    to_integer(select, integer, op(rounding.code, x))
    select.named(f"cvt.{SUFFIXES[type]}.l", whole, integer)
    # A value too large to have a fraction stays as it is. So does a NaN, which fails the test.
    size = select.reg(op(f"fabs{type.bits}", x), "float")
    limit, zero = (_constant(select, each, type) for each in (2.0 ** FRACTION_BITS[type], 0.0))
    result = select.reg(_choice("flt", type, size, limit, whole, x), "float")
    signed_zero = select.reg(op(f"fmul{type.bits}", x, zero), "float")
    select.set(dest, _choice("feq", type, whole, zero, signed_zero, result))

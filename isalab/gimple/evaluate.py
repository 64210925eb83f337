"""What each operation computes: the one definition that folding and the interpreter share."""

import math
import operator
import struct
from array import array
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from isalab.gimple.ir import COMPARISONS, SHIFTS, Const, Value
from isalab.gimple.types import Type

Operation = Callable[..., Any]  # on Python numbers; raises ArithmeticError where C gives no value

# Each type's code in the `struct` module.
FORMATS = dict(zip(Type, ("<" + code for code in "bBhHiIqQQfd"), strict=True))


def evaluate(op: str, result_type: Type, consts: Sequence[Const]) -> Const | None:
    """The result of an `Assign` of constants, or None if that is for the target to decide.

    Integers wrap. There is no result for an integer division by zero, a shift or a conversion to
    integer that is out of range, or anything that makes a NaN or looks at its bits.
    """
    try:
        value = operation(op, result_type, consts[0].type)(*[const.value for const in consts])
    except ArithmeticError:
        return None
    if op not in ("copy", "select") and value != value:
        return None
    if op == "bitcast" and consts[0].value != consts[0].value:
        return None
    return Const(value, result_type)


def evaluate_given(
    op: str, result_type: Type, args: Sequence[Value], known: Mapping[Value, Value | None]
) -> Const | None:
    """As `evaluate`, if each operand is a constant or is `known` to be one."""
    consts = [value for arg in args if isinstance(value := known.get(arg, arg), Const)]
    return evaluate(op, result_type, consts) if len(consts) == len(args) else None


@cache
def operation(op: str, result: Type, operand: Type) -> Operation:
    """A function that performs `op`, given the types of its result and its first operand."""
    if op in COMPARISONS:
        compare = getattr(operator, op)
        return lambda a, b: int(compare(a, b))
    if op == "select":
        return lambda condition, a, b: a if condition else b
    if op in ("copy", "convert"):
        return _conversion(result, operand)
    if op == "bitcast":
        return lambda a: struct.unpack(FORMATS[result], struct.pack(FORMATS[operand], a))[0]
    if result is Type.F64:
        return _FLOAT[op]
    if result is Type.F32:
        # A double has so many more digits that rounding twice is harmless for these operations.
        in_double = _FLOAT[op]
        return lambda *operands: to_single(in_double(*operands))
    exact, wrap = _INTEGER[op], result.wrap
    if op in SHIFTS:
        return lambda a, count: wrap(exact(a, _shift_count(count, result)))
    return lambda *operands: wrap(exact(*operands))


def to_single(value: float) -> float:
    """Round to the nearest `float`."""
    return array("f", (value,))[0]


def _conversion(result: Type, operand: Type) -> Operation:
    if result is Type.F64:
        return float
    if result is Type.F32:
        return to_single if operand.is_float else _integer_to_single
    if operand.is_float:
        return lambda value: _truncate(value, result)
    return result.wrap


def _integer_to_single(value: int) -> float:
    # Going through a double would round twice. So the digits that a double cannot hold are first
    # squeezed into one sticky bit, which is all that rounding needs to know of them.
    size = abs(value)
    if size >> 53 and size & 0x7FF:
        size = size & ~0x7FF | 0x800
    return to_single(math.copysign(size, value))


def _truncate(value: float, result: Type) -> int:
    if not math.isfinite(value) or result.wrap(int(value)) != int(value):
        raise OverflowError(f"{value} does not fit in {result}")
    return int(value)


def _shift_count(count: int, shifted: Type) -> int:
    if not 0 <= count < shifted.bits:
        raise OverflowError(f"shift of {shifted} by {count}")
    return count


def _quotient(a: int, b: int) -> int:
    """C rounds towards zero, and Python down."""
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _float_quotient(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _rounding(to_integer: Callable[[float], int]) -> Operation:
    """C's rounding functions keep the sign of a zero, and leave NaN and infinities alone."""
    return lambda a: math.copysign(to_integer(a), a) if math.isfinite(a) else a


_INTEGER: dict[str, Operation] = {
    "neg": operator.neg,
    "not": operator.invert,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": _quotient,
    "rem": lambda a, b: a - b * _quotient(a, b),
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "mulh": lambda a, b: a * b >> 64,
    "shl": operator.lshift,
    "shr": operator.rshift,
}
_FLOAT: dict[str, Operation] = {
    "neg": operator.neg,
    "abs": abs,
    "sqrt": lambda a: math.nan if a < 0 else math.sqrt(a),
    "floor": _rounding(math.floor),
    "ceil": _rounding(math.ceil),
    "trunc": _rounding(math.trunc),
    "round": _rounding(lambda a: math.trunc(a) + math.trunc(2 * math.modf(a)[0])),
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": _float_quotient,
}

"""Builds operations, folding those whose operands are known; and recognises constant addresses."""

import math
import struct

from isalab.cfront import types
from isalab.cfront.tree import (
    AddressOf,
    Constant,
    Convert,
    Deref,
    Expr,
    Member,
    Name,
    Operation,
    Step,
    Symbol,
)
from isalab.cfront.types import Array, CType, Floating, Scalar, scalar_of
from isalab.diagnostics import Origin
from isalab.gimple.evaluate import FORMATS, evaluate
from isalab.gimple.ir import Const

# A static symbol, or None for address 0, and a number of bytes from there.
Location = tuple[Symbol | None, int]


def integer(value: int, origin: Origin, type: CType = types.INT) -> Constant:
    """A whole number as a constant of any scalar type."""
    scalar = scalar_of(type)
    return Constant(type, origin, float(value) if scalar.is_float else scalar.wrap(value))


def fold(op: str, type: CType, operands: list[Expr], origin: Origin) -> Constant | None:
    consts = [Const(e.value, scalar_of(e.type)) for e in operands if isinstance(e, Constant)]
    if len(consts) < len(operands):
        return None
    if result := evaluate(op, scalar_of(type), consts):
        return Constant(type, origin, result.value)
    if isinstance(type, Floating):  # a NaN, as from 0.0 / 0.0
        sign = math.copysign(1, consts[0].value) if op in ("neg", "convert") else 1
        return Constant(type, origin, math.copysign(math.nan, -sign if op == "neg" else sign))
    return None


def operation(op: str, type: CType, operands: list[Expr], origin: Origin) -> Expr:
    return fold(op, type, operands, origin) or Operation(type, origin, op, operands)


def size_of(type: CType, origin: Origin) -> Expr:
    if not (isinstance(type, Array) and types.has_variable_size(type)):
        return integer(type.size, origin, types.ULONG)
    length: Expr = integer(type.length or 0, origin, types.ULONG)
    if type.counter:
        length = Name(types.ULONG, origin, type.counter)
    return Operation(types.ULONG, origin, "mul", [length, size_of(type.of, origin)])


def location(expr: Expr) -> Location | None:
    """Where a pointer points, if the linker can tell. It may have been cast to a 64-bit integer."""
    match expr:
        case Constant(value=int(value)):
            return None, value
        case AddressOf():
            return _location_of(expr.operand)
        case Convert() if _is_word(expr.type) and _is_word(expr.operand.type):
            return location(expr.operand)
        case Step(index=Constant(value=int(index))):
            distance = index * expr.stride
            return _moved(location(expr.pointer), distance if expr.op == "add" else -distance)
        case Operation(op="add" | "sub", operands=[base, Constant(value=int(distance))]):
            return _moved(location(base), distance if expr.op == "add" else -distance)
    return None


def _is_word(type: CType) -> bool:
    return isinstance(type, Scalar) and type.size == 8 and not type.scalar.is_float


def _location_of(lvalue: Expr) -> Location | None:
    match lvalue:
        case Name() if lvalue.symbol.kind != "local":
            return lvalue.symbol, 0
        case Deref():
            return location(lvalue.pointer)
        case Member():
            return _moved(_location_of(lvalue.record), lvalue.field.offset)
    return None


def has_known_contents(symbol: Symbol) -> bool:
    """A literal has; and so has a const variable, once it is defined."""
    is_const = symbol.is_defined and symbol.type.qualifiers == types.CONST
    return symbol.kind == "static" and (is_const or not symbol.name)


def known_value(lvalue: Expr) -> Expr | None:
    """The scalar that an lvalue holds, if that is settled before the program starts."""
    type, origin = lvalue.type.plain, lvalue.origin
    if isinstance(lvalue, Name) and lvalue.symbol.constant:
        return Constant(type, origin, lvalue.symbol.constant.value)
    symbol, offset = _location_of(lvalue) or (None, 0)
    if not (symbol and isinstance(type, Scalar) and has_known_contents(symbol)):
        return None
    if (isinstance(lvalue, Member) and lvalue.field.bits) or not 0 <= offset < symbol.type.size:
        return None
    if offset in symbol.pointers:
        to, distance = symbol.pointers[offset]
        start = AddressOf(types.VOID_POINTER, origin, Name(to.type, origin, to))
        moved = Step(start.type, origin, "add", start, integer(distance, origin, types.LONG), 1)
        return Convert(type, origin, moved)
    data = symbol.data[offset : offset + type.size].ljust(type.size, b"\0")
    return Constant(type, origin, struct.unpack(FORMATS[type.scalar], data)[0])


def _moved(start: Location | None, distance: int) -> Location | None:
    return start and (start[0], types.LONG.scalar.wrap(start[1] + distance))

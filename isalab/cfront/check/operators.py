"""The typing rules of C's operators. Operands come here already checked and decayed."""

import operator
from collections.abc import Callable
from typing import NoReturn

from isalab.cfront import types
from isalab.cfront.check import vectors
from isalab.cfront.check.constants import integer, location, operation, size_of
from isalab.cfront.check.context import Context
from isalab.cfront.check.conversions import (
    address_of,
    assigned,
    bit_width,
    convert,
    is_lvalue,
    is_null,
    not_lvalue,
    promote,
    promoted_type,
    truth,
)
from isalab.cfront.errors import fail, note
from isalab.cfront.signs import COMPARISONS, INTEGER_ONLY, OPERATIONS
from isalab.cfront.tree import (
    Assignment,
    Conditional,
    Constant,
    Deref,
    Expr,
    Held,
    Let,
    Logical,
    Name,
    Step,
    Update,
)
from isalab.cfront.types import (
    LONG,
    Arithmetic,
    Array,
    CType,
    Function,
    Integer,
    Pointer,
    Record,
    Scalar,
    Vector,
    Void,
)
from isalab.diagnostics import Origin

_EXACT = {"+": operator.add, "-": operator.sub, "*": operator.mul}


def unary(op: str, operand: Expr, origin: Origin) -> Expr:
    type = operand.type
    if op == "*" and isinstance(type, Pointer):
        return Deref(type.to, origin, operand)
    if op == "!" and isinstance(type, Scalar):
        result = truth(operand, "eq")
        result.origin = origin
        return result
    if op == "+" and isinstance(type, Arithmetic):
        return not_lvalue(promote(operand))
    if (op == "-" and isinstance(type, Arithmetic)) or (op == "~" and isinstance(type, Integer)):
        operand = promote(operand)
        return operation("neg" if op == "-" else "not", operand.type.plain, [operand], origin)
    needs = {"*": "a pointer", "~": "an integer", "!": "a number or a pointer"}.get(op, "a number")
    fail(origin, f"unary '{op}' needs {needs}, not '{type}'")


def address(operand: Expr, origin: Origin) -> Expr:
    if not is_lvalue(operand):
        fail(origin, "'&' needs a variable or another lvalue; this value has no address")
    if bit_width(operand) is not None:
        fail(origin, "a bit-field has no address")
    result = address_of(operand, Pointer(operand.type))
    result.origin = origin
    return result


def binary(cx: Context, op: str, left: Expr, right: Expr, origin: Origin) -> Expr:
    a, b = left.type, right.type
    if op in ("&&", "||"):
        return _logical(op, truth(left), truth(right), origin)
    if isinstance(a, Vector) or isinstance(b, Vector):
        return vectors.binary(cx, op, left, right, origin)
    if isinstance(a, Arithmetic) and isinstance(b, Arithmetic):
        if op not in INTEGER_ONLY or (isinstance(a, Integer) and isinstance(b, Integer)):
            return _arithmetic(cx, op, promote(left), promote(right), origin)
    elif op in COMPARISONS:
        return _compare_pointers(cx, op, left, right, origin)
    elif op in ("+", "-") and isinstance(a, Pointer) and isinstance(b, Integer):
        return step(OPERATIONS[op], left, right, origin)
    elif op == "+" and isinstance(a, Integer) and isinstance(b, Pointer):
        return step("add", right, left, origin)
    elif (
        op == "-"
        and isinstance(a, Pointer)
        and isinstance(b, Pointer)
        and types.similar(a.to, b.to)
    ):
        return _difference(left, right, origin)
    _invalid(op, left, right, origin)


def _invalid(op: str, left: Expr, right: Expr, origin: Origin) -> NoReturn:
    fail(origin, f"invalid operands to '{op}': '{left.type}' and '{right.type}'")


def _logical(op: str, left: Expr, right: Expr, origin: Origin) -> Expr:
    if isinstance(left, Constant):
        return left if bool(left.value) == (op == "||") else right
    return Logical(types.INT, origin, op, left, right)


def _arithmetic(cx: Context, op: str, left: Expr, right: Expr, origin: Origin) -> Expr:
    name = OPERATIONS[op]
    if op in ("<<", ">>"):
        type = left.type.plain
        is_wild = isinstance(right, Constant) and not 0 <= right.value < 8 * type.size
        if is_wild and not cx.in_dead_code:
            cx.warnings.add(
                origin, f"the count for shifting '{type}' must be from 0 to {8 * type.size - 1}"
            )
        return operation(name, type, [left, right], origin)
    type = types.common(left.type.plain, right.type.plain)
    if op in ("/", "%") and isinstance(type, Integer) and is_null(right) and not cx.in_dead_code:
        cx.warnings.add(origin, "division by zero")
    operands = [convert(left, type), convert(right, type)]
    result = operation(name, types.INT if op in COMPARISONS else type, operands, origin)
    if isinstance(result, Constant) and op in _EXACT and not cx.in_dead_code:
        exact = _EXACT[op](*(each.value for each in operands if isinstance(each, Constant)))
        if isinstance(type, Integer) and type.scalar.is_signed and exact != result.value:
            cx.warnings.add(origin, f"the result, {exact}, overflows '{type}'")
    return result


def _compare_pointers(cx: Context, op: str, left: Expr, right: Expr, origin: Origin) -> Expr:
    a, b = left.type, right.type
    if not (isinstance(a, Pointer | Integer) and isinstance(b, Pointer | Integer)):
        _invalid(op, left, right, origin)
    if isinstance(a, Pointer) and isinstance(b, Pointer):
        if not (types.similar(a.to, b.to) or isinstance(a.to, Void) or isinstance(b.to, Void)):
            cx.warnings.add(origin, f"comparing pointers of distinct types, '{a}' and '{b}'")
    elif not is_null(right if isinstance(a, Pointer) else left):
        cx.warnings.add(origin, f"comparing a pointer with an integer: '{a}' and '{b}'")
    operands = [convert(operand, types.VOID_POINTER) for operand in (left, right)]
    return operation(COMPARISONS[op], types.INT, operands, origin)


def _stride(pointer: Expr, origin: Origin) -> Expr:
    assert isinstance(pointer.type, Pointer)
    to = pointer.type.to
    if not to.is_complete and not isinstance(to, Void):
        fail(origin, f"arithmetic on a pointer to the incomplete type '{to}'")
    return convert(size_of(to, origin), LONG)


def step(op: str, pointer: Expr, index: Expr, origin: Origin) -> Expr:
    stride = _stride(pointer, origin)
    if index.type.size < 8 or not isinstance(stride, Constant):
        index = convert(index, LONG)
    if isinstance(stride, Constant):
        return Step(pointer.type.plain, origin, op, pointer, index, int(stride.value))
    distance = operation("mul", LONG, [index, stride], origin)
    return Step(pointer.type.plain, origin, op, pointer, distance, 1)


def _difference(left: Expr, right: Expr, origin: Origin) -> Expr:
    stride = _stride(left, origin)
    a, b = location(left), location(right)
    if a and b and a[0] is b[0]:
        distance: Expr = integer(a[1] - b[1], origin, LONG)
    else:
        distance = operation("sub", LONG, [convert(left, LONG), convert(right, LONG)], origin)
    if not isinstance(stride, Constant) or int(stride.value).bit_count() != 1:
        return operation("div", LONG, [distance, stride], origin)
    shift = int(stride.value).bit_length() - 1  # the division is exact, so a shift will do
    return operation("shr", LONG, [distance, integer(shift, origin)], origin) if shift else distance


def let(value: Expr, origin: Origin, body: Callable[[Expr], Expr]) -> Expr:
    """Compute a value once, for a body that uses it several times."""
    if isinstance(value, Constant):
        return body(value)
    held = Held(value.type.plain, value.origin)
    result = body(held)
    return Let(result.type, origin, held, value, result)


def conditional(cx: Context, condition: Expr, first: Expr, second: Expr, origin: Origin) -> Expr:
    type = _merged_type(cx, first, second, origin)
    first, second = convert(first, type), convert(second, type)
    if isinstance(condition, Constant):
        return not_lvalue(first if condition.value else second)
    return Conditional(type, origin, condition, first, second)


def _merged_type(cx: Context, first: Expr, second: Expr, origin: Origin) -> CType:
    a, b = first.type.plain, second.type.plain
    if isinstance(a, Arithmetic) and isinstance(b, Arithmetic):
        return types.common(promoted_type(first), promoted_type(second))
    if a is b or types.VOID in (a, b):
        return a if a is b else types.VOID
    for type, other in (a, second), (b, first):
        if isinstance(type, Pointer) and is_null(other):
            return type
    mismatch = f"the two results of '?:' have different types, '{a}' and '{b}'"
    if isinstance(a, Pointer) and isinstance(b, Pointer):
        to: CType = types.VOID
        if types.similar(a.to, b.to):
            to = types.composite(a.to, b.to)
        elif not isinstance(a.to, Void) and not isinstance(b.to, Void):
            cx.warnings.add(origin, mismatch)
        return Pointer(to.qualified(a.to.qualifiers | b.to.qualifiers))
    if not (isinstance(a, Pointer | Integer) and isinstance(b, Pointer | Integer)):
        fail(origin, mismatch)
    cx.warnings.add(origin, mismatch)
    return a if isinstance(a, Pointer) else b


def check_modifiable(target: Expr, op: str, origin: Origin) -> None:
    type = target.type
    if isinstance(type, Array):
        fail(origin, f"an array ('{type}') cannot be assigned to; copy its elements instead")
    if not is_lvalue(target) or isinstance(type, Function):
        fail(origin, f"'{op}' needs a variable or another lvalue to change")
    if not type.is_complete:
        fail(origin, f"cannot assign to the incomplete type '{type}'")
    if "const" in type.qualifiers and isinstance(target, Name):
        declared = note(target.symbol.origin, "it is declared here")
        fail(origin, f"cannot change '{target.symbol.name}', which is const", declared)
    if "const" in type.qualifiers:
        fail(origin, f"cannot change something of the read-only type '{type}'")
    if isinstance(type, Record) and type.layout.has_const:
        fail(origin, f"cannot assign to '{type}', which has a const member")


def assign(cx: Context, target: Expr, value: Expr, origin: Origin) -> Expr:
    check_modifiable(target, "=", origin)
    value = assigned(cx, value, target.type, "assigning")
    width = bit_width(target)
    if width and isinstance(value, Constant) and not -(1 << width - 1) <= value.value < 1 << width:
        cx.warn(value, f"{value.value} does not fit in {width} bit{'s' * (width > 1)}")
    return Assignment(target.type.plain, origin, target, value)


def update(
    cx: Context, op: str, target: Expr, operand: Expr, origin: Origin, is_postfix: bool = False
) -> Expr:
    """`target op= operand`. The operand comes first, since a call in it may change the target."""
    if not isinstance(target.type, Scalar) or not isinstance(operand.type, Scalar):
        _invalid(op, target, operand, origin)
    type = target.type.plain
    operand = promote(operand)
    old, held = Held(type, target.origin), Held(operand.type.plain, operand.origin)
    is_known = isinstance(operand, Constant)
    new = binary(cx, op, convert(old, promoted_type(target)), operand if is_known else held, origin)
    result = Update(type, origin, target, old, assigned(cx, new, type, "assigning"), is_postfix)
    return result if is_known else Let(type, origin, held, operand, result)

"""GNU vectors of 8 bytes. Their operators work lane by lane, on the bits in an integer.

A header may offer an instruction instead, by declaring a function such as `__vector_add16`.
"""

from isalab.cfront import types
from isalab.cfront.check import calls, expressions, operators
from isalab.cfront.check.constants import integer
from isalab.cfront.check.context import Context
from isalab.cfront.check.conversions import assigned, convert, is_lvalue
from isalab.cfront.errors import fail, refuse
from isalab.cfront.parse.syntax import Attributes
from isalab.cfront.signs import COMPARISONS
from isalab.cfront.tree import Constant, Deref, Expr, Operation
from isalab.cfront.types import ULONG, CType, Integer, Pointer, Vector
from isalab.diagnostics import Origin

_BITWISE = {"&": "and", "|": "or", "^": "xor"}
_OFFERED = {"+": "add", "-": "sub", "*": "mul", "<<": "shl", ">>": "shr"}
_SIGNED = {1: types.SCHAR, 2: types.SHORT, 4: types.INT, 8: types.LONG}


def with_size(cx: Context, type: CType, attributes: Attributes, origin: Origin) -> CType:
    """The type, or the vector of it that `vector_size` asks for."""
    for name, argument in attributes:
        if name == "vector_size":
            size = argument and expressions.integer_constant(cx, argument, "a vector's size")
            if size != 8 or not isinstance(type.plain, Integer) or type.plain is types.BOOL:
                refuse(origin, "a 'vector_size' other than 8 bytes of integers")
            type = types.vector_of(type.plain).qualified(type.qualifiers)
    return type


def as_type(value: Expr, to: CType) -> Expr:
    """The same 64 bits, between vectors and integers."""
    if isinstance(value.type, Vector) == isinstance(to, Vector):
        return convert(value, to)
    return Operation(to.plain, value.origin, "bitcast", [value])


def constant_bits(value: Expr) -> int | None:
    match value:
        case Operation(type=Vector(), op="bitcast", operands=[Constant(value=int(bits))]):
            return bits % 2**64
    return None


def cast(value: Expr, to: CType, origin: Origin) -> Expr:
    if not all(isinstance(t, Vector | Integer) and t.size == 8 for t in (value.type, to)):
        fail(origin, f"cannot cast '{value.type}' to '{to}'")
    bits = constant_bits(value)
    return as_type(value if bits is None else integer(bits, origin, ULONG), to)


def build(cx: Context, lanes: list[Expr], type: Vector, origin: Origin) -> Expr:
    """A vector of these values, and then zeros."""
    whole: Expr = integer(0, origin, ULONG)
    for number, value in enumerate(lanes):
        value = assigned(cx, value, type.of, "initialising with")
        part = convert(convert(value, types.UNSIGNED[type.of.rank]), ULONG)
        place = integer(number * type.of.scalar.bits, origin)
        part = operators.binary(cx, "<<", part, place, origin)
        whole = operators.binary(cx, "|", whole, part, origin)
    return as_type(whole, type)


def lane(cx: Context, vector: Expr, index: Expr, origin: Origin, is_read: bool = True) -> Expr:
    """`vector[index]`. One that is only read needs no address, and can stay in a register."""
    type = vector.type
    assert isinstance(type, Vector)
    if not isinstance(index.type, Integer):
        fail(index.origin, f"an index must be an integer, not '{index.type}'")
    if isinstance(index, Constant) and not 0 <= index.value < type.length:
        fail(index.origin, f"the index is outside '{type}'")
    if is_lvalue(vector) and not is_read:
        element = type.of.qualified(type.qualifiers)
        first = convert(operators.address(vector, origin), Pointer(element))
        return Deref(element, origin, operators.step("add", first, index, origin))
    place = operators.binary(cx, "*", index, integer(type.of.scalar.bits, origin), origin)
    return convert(operators.binary(cx, ">>", as_type(vector, ULONG), place, origin), type.of)


def unary(cx: Context, op: str, operand: Expr, origin: Origin) -> Expr:
    if op not in "+-~":
        fail(origin, f"unary '{op}' cannot be applied to '{operand.type}'")
    return binary(cx, op.replace("~", "^"), integer(-(op == "~"), origin), operand, origin)


def binary(cx: Context, op: str, left: Expr, right: Expr, origin: Origin) -> Expr:
    a, b = left.type.plain, right.type.plain
    type, other = (a, b) if isinstance(a, Vector) else (b, a)
    assert isinstance(type, Vector)
    if not (
        isinstance(other, Integer) or (isinstance(other, Vector) and other.length == type.length)
    ):
        fail(origin, f"invalid operands to '{op}': '{a}' and '{b}'")
    name = _BITWISE.get(op) or f"{_OFFERED.get(op)}{type.of.scalar.bits}"
    offered = cx.lookup("__vector_" + name + "s" * (op == ">>" and type.of.is_signed))
    is_shift = op in ("<<", ">>")
    has_many_counts = is_shift and isinstance(b, Vector)
    if offered and isinstance(offered.type, types.Function) and not has_many_counts:
        taken = offered.type.result
        second = right if is_shift else as_type(_whole(cx, right, type), taken)
        arguments = [as_type(_whole(cx, left, type), taken), second]
        return convert(calls.call_symbol(cx, offered, arguments, origin), type)
    left, right = _whole(cx, left, type), _whole(cx, right, type)
    if op in _BITWISE:
        bits = operators.binary(cx, op, as_type(left, ULONG), as_type(right, ULONG), origin)
        return as_type(bits, type)

    def given_left(x: Expr) -> Expr:
        return operators.let(right, right.origin, lambda y: _by_lanes(cx, op, x, y, origin))

    return operators.let(left, left.origin, given_left)


def _by_lanes(cx: Context, op: str, left: Expr, right: Expr, origin: Origin) -> Expr:
    type = left.type
    assert isinstance(type, Vector)
    results = []
    for index in (integer(number, origin) for number in range(type.length)):
        x, y = lane(cx, left, index, origin), lane(cx, right, index, origin)
        if op in ("+", "-", "*", "<<"):  # they wrap, where an int would overflow
            x = convert(x, ULONG)
        results.append(operators.binary(cx, op, x, y, origin))
    if op in COMPARISONS:
        results = [operators.unary("-", result, origin) for result in results]
        type = types.vector_of(_SIGNED[type.of.size])
    return build(cx, results, type, origin)


def _whole(cx: Context, value: Expr, type: Vector) -> Expr:
    """A scalar operand stands for the vector that has it in every lane."""
    if isinstance(value.type, Vector):
        return value
    origin = value.origin
    return operators.let(value, origin, lambda x: build(cx, [x] * type.length, type, origin))

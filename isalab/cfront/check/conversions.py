"""C's conversions: of an operand to a value, of a value to a type, and as if by assignment."""

from isalab.cfront import types
from isalab.cfront.check.constants import fold, integer, location, operation
from isalab.cfront.check.context import Context
from isalab.cfront.errors import fail
from isalab.cfront.tree import (
    AddressOf,
    Assignment,
    CompoundLiteral,
    Constant,
    Convert,
    Deref,
    Expr,
    Let,
    Logical,
    Member,
    Name,
    Operation,
    Sequence,
    Update,
)
from isalab.cfront.types import (
    Arithmetic,
    Array,
    CType,
    Enum,
    Function,
    Integer,
    Pointer,
    Record,
    Scalar,
    Vector,
    Void,
)
from isalab.gimple.ir import COMPARISONS


def is_lvalue(expr: Expr) -> bool:
    while isinstance(expr, Member):
        expr = expr.record
    return isinstance(expr, Name | Deref | CompoundLiteral)


def not_lvalue(expr: Expr) -> Expr:
    """The same value, but no longer something that can be assigned to."""
    return Convert(expr.type.plain, expr.origin, expr) if is_lvalue(expr) else expr


def address_of(lvalue: Expr, type: Pointer) -> Expr:
    root = lvalue
    while isinstance(root, Member):
        root = root.record
    if isinstance(root, Name | CompoundLiteral):
        if "register" in root.symbol.traits and not isinstance(lvalue.type, Array):
            fail(lvalue.origin, f"'{root.symbol.name}' is 'register', so it has no address")
        root.symbol.is_address_taken = True
    return AddressOf(type, lvalue.origin, lvalue)


def decayed(expr: Expr) -> Expr:
    """An array stands for the address of its first element, and a function for its own."""
    type = expr.type
    if isinstance(type, Scalar | Void) and not isinstance(type, Enum):
        return expr
    if isinstance(type, Array):
        return address_of(expr, Pointer(type.of))
    if isinstance(type, Function):
        return address_of(expr, Pointer(type))
    if not type.is_complete:
        fail(expr.origin, f"this has the incomplete type '{type}', so it has no value")
    return expr


def convert(expr: Expr, to: CType) -> Expr:
    to = to.plain
    if expr.type.plain is to:
        return expr
    if to is types.BOOL:
        expr = truth(expr)
    if isinstance(expr.type, Pointer) and isinstance(to, Integer):
        place = location(expr)
        if place and place[0] is None:  # the old way to write offsetof
            return integer(place[1], expr.origin, to)
    if isinstance(expr, Constant) and isinstance(to, Scalar):
        if isinstance(expr.value, int) and not to.scalar.is_float:
            return Constant(to, expr.origin, to.scalar.wrap(expr.value))
        return fold("convert", to, [expr], expr.origin) or Convert(to, expr.origin, expr)
    return Convert(to, expr.origin, expr)


def bit_width(expr: Expr) -> int | None:
    """The width of the bit-field whose value this is, if it is one's."""
    while isinstance(expr, Let | Sequence):
        expr = expr.body if isinstance(expr, Let) else expr.value
    if isinstance(expr, Assignment | Update):
        expr = expr.target
    return expr.field.bits.width if isinstance(expr, Member) and expr.field.bits else None


def promoted_type(expr: Expr) -> CType:
    width = bit_width(expr)
    if width is None or width > 32:
        return types.promoted(expr.type)
    return types.INT if width < 32 or types.scalar_of(expr.type).is_signed else types.UINT


def promote(expr: Expr) -> Expr:
    return expr if expr.type is types.INT else convert(expr, promoted_type(expr))


def is_truth_value(expr: Expr) -> bool:
    return isinstance(expr, Logical) or (isinstance(expr, Operation) and expr.op in COMPARISONS)


def truth(expr: Expr, op: str = "ne") -> Expr:
    """An `int` that is 1 if the value is not zero, and else 0; with "eq", the opposite."""
    if not isinstance(expr.type, Scalar) or isinstance(expr.type, Vector):
        fail(expr.origin, f"a condition must be a number or a pointer, not '{expr.type}'")
    inner = expr
    while isinstance(inner, Convert) and isinstance(inner.type, Integer):
        inner = inner.operand
    if is_truth_value(inner):
        if op == "ne":
            return inner
        expr = inner
    if isinstance(expr, AddressOf) and (place := location(expr)):
        symbol, offset = place
        if not symbol or "weak" not in symbol.traits:
            return integer(bool(symbol or offset) == (op == "ne"), expr.origin)
    expr = promote(expr)
    return operation(op, types.INT, [expr, integer(0, expr.origin, expr.type.plain)], expr.origin)


def is_null(expr: Expr) -> bool:
    type = expr.type
    is_void_pointer = isinstance(type, Pointer) and type.to is types.VOID
    is_zero = isinstance(expr, Constant) and expr.value == 0
    return is_zero and (is_void_pointer or isinstance(type, Integer))


def assigned(cx: Context, value: Expr, to: CType, action: str) -> Expr:
    """Convert as assignment does. `action` begins a complaint: "returning", "passing"."""
    to, source = to.plain, value.type.plain
    if isinstance(to, Arithmetic) and isinstance(source, Arithmetic):
        result = convert(value, to)
        if isinstance(value, Constant) and _overflows(value, to):
            cx.warn(value, f"{value.value} does not fit in '{to}'")
        return result
    if isinstance(to, Record | Vector) and to is source:
        return value
    if isinstance(to, Pointer) and isinstance(source, Pointer):
        problem = _pointer_problem(to.to, source.to)
        if _is_packed(value, to.to.align):
            problem = "takes the address of a packed member, which may be misaligned"
    elif isinstance(to, Pointer) and isinstance(source, Integer):
        problem = "" if is_null(value) else "makes a pointer from an integer without a cast"
    elif isinstance(to, Integer) and isinstance(source, Pointer):
        problem = "" if to is types.BOOL else "makes an integer from a pointer without a cast"
    elif isinstance(source, Void):
        fail(value.origin, f"this is 'void', so it has no value to use as '{to}'")
    else:
        fail(
            value.origin, f"{action} '{source}' where '{to}' is needed: the types are incompatible"
        )
    if problem:
        cx.warn(value, f"{action} '{source}' where '{to}' is needed {problem}")
    return convert(value, to)


def _overflows(constant: Constant, to: Arithmetic) -> bool:
    """Whether a value fits neither the signed nor the unsigned type of this size."""
    if not isinstance(to, Integer) or to is types.BOOL:
        return False
    return not -(1 << to.scalar.bits - 1) <= constant.value < 1 << to.scalar.bits


def _is_packed(pointer: Expr, align: int) -> bool:
    """Whether this is the address of a member that is packed tighter than `align`."""
    part = pointer.operand if isinstance(pointer, AddressOf) else None
    while isinstance(part, Member):
        if part.field.align < min(align, part.field.type.align):
            return True
        part = part.record
    return False


def _pointer_problem(to: CType, source: CType) -> str:
    if not (isinstance(to, Void) or isinstance(source, Void) or types.similar(to, source)):
        if isinstance(to, Integer) and isinstance(source, Integer) and to.rank == source.rank:
            return ""  # only the signedness differs, which GCC passes over by default
        return "mixes incompatible pointer types"
    if lost := source.qualifiers - to.qualifiers - {"restrict"}:
        return f"discards '{min(lost)}'"
    return ""

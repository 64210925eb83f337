"""Calls of the C library that are better done on the spot, since the standard says what they do."""

from isalab.gimple.build import Builder, constant, integer
from isalab.gimple.calls import callee_name
from isalab.gimple.ir import Address, Assign, Blit, Call, Const, Function, Slot, Unit, Value
from isalab.gimple.types import Signature, Type
from isalab.passes import Context, register

MAX_MOVES = 16  # loads or stores that may replace a call of memcpy or memset

SIGNATURES = {
    **dict.fromkeys(("labs", "llabs"), Signature(Type.I64, (Type.I64,))),
    **dict.fromkeys(("abs", "isdigit"), Signature(Type.I32, (Type.I32,))),
    "strlen": Signature(Type.U64, (Type.PTR,)),
    "memcpy": Signature(Type.PTR, (Type.PTR, Type.PTR, Type.U64)),
    "memset": Signature(Type.PTR, (Type.PTR, Type.I32, Type.U64)),
}
_SHORT = f"a constant size that takes at most {MAX_MOVES} aligned moves"
NEEDS = {
    "strlen": "for a string that is known and never changes",
    "memcpy": f"for {_SHORT}",
    "memset": f"for zeros, and {_SHORT}",
}


@register("builtins", level=1, whole_unit=True)
def expand_library_calls(unit: Unit, context: Context) -> None:
    """Do the likes of `abs`, `isdigit` and a short `memcpy` without a call."""
    known = {name: sig for name, sig in SIGNATURES.items() if unit.means_the_librarys(name)}
    for fn in unit.functions.values():
        context.remarks.function = fn.name
        for block in fn.blocks:
            stmts, block.stmts = block.stmts, []
            for stmt in stmts:
                code = None
                if (
                    isinstance(stmt, Call)
                    and known.get(name := callee_name(stmt)) == stmt.signature
                ):
                    code = _replacement(unit, fn, stmt, name)
                    if not code:
                        message = f"`{name}` stays a call: it is done in place only {NEEDS[name]}"
                        context.remarks.missed(stmt.origin, message)
                if code:
                    context.remarks.applied(stmt.origin, f"`{name}` is done here, without a call")
                block.stmts += code.stmts if code else [stmt]


def _replacement(unit: Unit, fn: Function, call: Call, name: str) -> Builder | None:
    code, first = Builder(fn, call.origin), call.args[1]
    value: Value | None
    if name in ("memcpy", "memset"):
        value = _blit(unit, code, call, name)
    elif name == "strlen":
        value = _length(unit, first)
    elif name == "isdigit":
        digit = code.emit("sub", Type.U32, code.convert(first, Type.U32), ord("0"))
        value = code.emit("lt", Type.I32, digit, constant(10, Type.U32))
    else:
        is_negative = code.emit("lt", Type.I32, first, constant(0, first.type))
        negated = code.emit("neg", first.type, first)
        value = code.emit("select", first.type, is_negative, negated, first)
    if value and call.result:
        code.stmts.append(Assign(call.result, [value], call.origin, "copy"))
    return code if value else None


def _blit(unit: Unit, code: Builder, call: Call, name: str) -> Value | None:
    _, target, source, count = call.args
    size = integer(count)
    if not size or (name == "memset" and integer(source) != 0):
        return None
    areas = [target, source] if name == "memcpy" else [target]
    align = min(size & -size, 8, *[_alignment(unit, area) for area in areas])
    if size > MAX_MOVES * align:
        return None
    code.stmts.append(Blit(None, areas, call.origin, size, align))
    return target


def _alignment(unit: Unit, pointer: Value) -> int:
    if not isinstance(pointer, Address):
        return 1
    variable = pointer.of if isinstance(pointer.of, Slot) else unit.globals.get(pointer.of)
    low_bits = (variable.align if variable else 1) | pointer.offset
    return low_bits & -low_bits


def _length(unit: Unit, text: Value) -> Const | None:
    if isinstance(text, Address) and isinstance(text.of, str) and text.offset >= 0:
        variable = unit.globals.get(text.of)
        if variable and variable.is_readonly and not (variable.is_weak or variable.pointers):
            return constant(len(variable.data[text.offset :].partition(b"\0")[0]), Type.U64)
    return None

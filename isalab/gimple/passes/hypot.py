"""`hypot` on the spot, for the lengths that are far from overflow and underflow.

The steps are those of the library's own function in libm/exp.c, so no bit of a result depends on
which of the two computed it. Other lengths, infinities and NaN still go to the library.
"""

from isalab.gimple.build import Builder
from isalab.gimple.cfg import move_tail
from isalab.gimple.ir import Block, Branch, Call, Const, Function, Goto, Phi, Value, Var
from isalab.gimple.types import Signature, Type

F64 = Type.F64
SIGNATURES = {
    "hypot": Signature(F64, (F64, F64)),
    "hypotf": Signature(Type.F32, (Type.F32, Type.F32)),
}
# The square of a float is exact as a double, so only the narrowing of the result can overflow.
SAFE = {F64: (("lt", 2.0**300), ("gt", 2.0**-300)), Type.F32: (("lt", 2.0**127),)}
NEARLY_ALWAYS = (1000, 1)


def inline_hypot(fn: Function, block: Block, call: Call, result: Var) -> None:
    """Cut the block at the call, which moves to a side road."""
    origin, at = call.origin, block.stmts.index(call)
    library, rest = fn.new_block(), fn.new_block()
    move_tail(block, at + 1, rest)
    del block.stmts[at]
    call.result = fn.new_var(result.type)
    library.stmts = [call, Goto(None, [], origin, [rest])]

    code = Builder(fn, origin)
    x, y = (code.convert(arg, F64) for arg in call.args[1:])
    squares = code.emit("add", F64, code.emit("mul", F64, x, x), code.emit("mul", F64, y, y))
    length = code.emit("sqrt", F64, squares)
    for test, limit in SAFE[result.type]:
        safe, bound = fn.new_block(), Const(limit, F64)
        branch = Branch(None, [length, bound], origin, [safe, library], test, weights=NEARLY_ALWAYS)
        block.stmts += [*code.stmts, branch]
        block, code = safe, Builder(fn, origin)
    value = _corrected(code, x, y, length) if result.type is F64 else code.convert(length, Type.F32)
    block.stmts = [*code.stmts, Goto(None, [], origin, [rest])]
    rest.phis.append(Phi(result, [value, call.result], origin, [block, library]))


def _corrected(code: Builder, x: Value, y: Value, length: Value) -> Value:
    """One step of Newton's method. The library's function says how it keeps the error exact."""

    def do(op: str, *operands: Value | int) -> Value:
        return code.emit(op, F64, *operands)

    x, y = do("abs", x), do("abs", y)
    x_is_larger = code.emit("gt", Type.I32, x, y)
    large, small = do("select", x_is_larger, x, y), do("select", x_is_larger, y, x)

    over = do("sub", length, small)
    gap = do("mul", do("sub", large, small), 2)
    first = do("mul", large, do("sub", do("mul", over, 2), large))
    if_alike = do("add", first, do("mul", do("sub", over, gap), over))

    over = do("sub", length, large)
    first = do("mul", do("mul", over, 2), do("sub", large, do("mul", small, 2)))
    second = do("mul", do("sub", do("mul", over, 4), small), small)
    if_unlike = do("add", first, do("add", second, do("mul", over, over)))

    are_alike = code.emit("le", Type.I32, length, do("mul", small, 2))
    excess = do("select", are_alike, if_alike, if_unlike)
    return do("sub", length, do("div", excess, do("mul", length, 2)))

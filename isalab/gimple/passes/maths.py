"""Mathematical functions as instructions rather than calls, or the other way round."""

from collections.abc import Iterator
from dataclasses import dataclass

from isalab.gimple.build import Builder, constant
from isalab.gimple.calls import callee_name
from isalab.gimple.cfg import definitions, move_tail, tidy
from isalab.gimple.ir import (
    Access,
    Address,
    Assign,
    Block,
    Branch,
    Call,
    Const,
    Function,
    Goto,
    Stmt,
    Store,
    Unit,
    Value,
    Var,
)
from isalab.gimple.passes import hypot
from isalab.gimple.passes.library import expand_library_calls
from isalab.gimple.types import Signature, Type
from isalab.options import Option, Options, declare
from isalab.passes import Context, Pass

HARDWARE = declare(
    Option(
        "hardware-math",
        "Do fabs and sqrt with an instruction each; if off, the library computes them in C.",
        (True,) * 4,
    )
)
ERRNO = declare(
    Option("math-errno", "Set errno where an inline sqrt is given a negative value.", (True,) * 4)
)
ERRNO_SYMBOL, EDOM = "__errno", 33  # as in the library's errno.h
RARELY = (1, 1000)  # the weights of a branch to an error
MAX_DEPTH = 8
SUFFIXES = {Type.F64: "", Type.F32: "f"}

# The operation and signature of each function, by its name.
ROOTS = {
    name + suffix: (op, Signature(type, (type,)))
    for name, op in (("fabs", "abs"), ("sqrt", "sqrt"))
    for type, suffix in SUFFIXES.items()
}
ROUNDINGS = {
    prefix + op + suffix: (op, Signature(Type.I64 if prefix else type, (type,)))
    for op in ("floor", "ceil", "trunc", "round")
    for prefix in (("", "l", "ll") if op == "round" else ("",))
    for type, suffix in SUFFIXES.items()
}


def _library_calls(unit: Unit, context: Context) -> Iterator[tuple[Function, Block, Call, str]]:
    """The calls of functions from elsewhere, last first, so that a block may be cut at each."""
    for fn in unit.functions.values():
        context.remarks.function = fn.name
        for block in list(fn.blocks):
            for stmt in block.stmts[::-1]:
                if isinstance(stmt, Call) and unit.means_the_librarys(name := callee_name(stmt)):
                    yield fn, block, stmt, name


def _replace(fn: Function, block: Block, call: Call, op: str) -> None:
    code, at = Builder(fn, call.origin), block.stmts.index(call)
    if call.result:
        value = code.convert(code.emit(op, call.args[1].type, call.args[1]), call.result.type)
        code.stmts.append(Assign(call.result, [value], call.origin, "copy"))
    block.stmts[at : at + 1] = code.stmts


def _round_inline(unit: Unit, context: Context) -> None:
    cut: dict[Function, None] = {}
    for fn, block, call, name in _library_calls(unit, context):
        if name in ROUNDINGS and call.signature == ROUNDINGS[name][1]:
            _replace(fn, block, call, ROUNDINGS[name][0])
            context.remarks.applied(call.origin, f"`{name}` is done by conversions, without a call")
        elif call.result and call.signature == hypot.SIGNATURES.get(name):
            if not context.options[HARDWARE.name]:
                message = f"`{name}` stays a call, since it needs a root: -fno-{HARDWARE.name}"
                context.remarks.missed(call.origin, message)
                continue
            hypot.inline_hypot(fn, block, call, call.result)
            cut[fn] = None
            message = f"`{name}` is done here; a length near overflow or underflow still calls it"
            context.remarks.applied(call.origin, message)
    for fn in cut:
        tidy(fn)


def _choose_hardware(unit: Unit, context: Context) -> None:
    if not context.options[HARDWARE.name]:
        _compute_in_c(unit, context)
        return
    known: dict[Function, dict[Var, Stmt]] = {}
    for fn, block, call, name in _library_calls(unit, context):
        if name not in ROOTS or call.signature != ROOTS[name][1]:
            continue
        message = f"`{name}` is one instruction, without a call"
        if "sqrt" in name and context.options[ERRNO.name]:
            known[fn] = known.get(fn) or definitions(fn)
            if _may_be_negative(call.args[1], known[fn]):
                _set_errno_if_negative(fn, block, call)
                message += "; a test beside it sets errno"
        _replace(fn, block, call, ROOTS[name][0])
        context.remarks.applied(call.origin, message)
    for fn in known:
        tidy(fn)


def _may_be_negative(value: Value, known: dict[Var, Stmt], depth: int = 0) -> bool:
    """It cannot if it is a sum of squares, as most lengths are."""
    if isinstance(value, Const):
        return value.value < 0
    stmt = known.get(value) if isinstance(value, Var) and depth < MAX_DEPTH else None
    if isinstance(stmt, Call):
        return callee_name(stmt) not in ROOTS
    if not isinstance(stmt, Assign) or not stmt.args[0].type.is_float:
        return True
    if stmt.op in ("abs", "sqrt") or (stmt.op == "mul" and stmt.args[0] is stmt.args[1]):
        return False
    keeps_sign = stmt.op in ("add", "mul", "convert", "copy")
    return not keeps_sign or any(_may_be_negative(arg, known, depth + 1) for arg in stmt.args)


def _set_errno_if_negative(fn: Function, block: Block, call: Call) -> None:
    """Cut the block after the call. The root itself does not wait for the test."""
    origin, x, cut = call.origin, call.args[1], block.stmts.index(call) + 1
    error, rest = fn.new_block(), fn.new_block()
    move_tail(block, cut, rest)
    access = Access(Type.I32, alias_class=Type.I32.alias_class)
    store = Store(None, [Address(ERRNO_SYMBOL), constant(EDOM, Type.I32)], origin, access)
    error.stmts = [store, Goto(None, [], origin, [rest])]
    test = Branch(None, [x, constant(0, x.type)], origin, [error, rest], "lt", weights=RARELY)
    block.stmts.append(test)


def _compute_in_c(unit: Unit, context: Context) -> None:
    """Send every use, even by a pointer or as a built-in, to the versions in software.c."""
    names = {name: Address(f"__{name}_in_c") for name in ROOTS}
    by_operation = {(op, signature.result): name for name, (op, signature) in ROOTS.items()}
    instead: dict[Value, Address] = {
        Address(name): to for name, to in names.items() if unit.means_the_librarys(name)
    }
    for variable in unit.globals.values():
        variable.pointers = {at: instead.get(to, to) for at, to in variable.pointers.items()}
    for fn in unit.functions.values():
        context.remarks.function = fn.name
        for block in fn.blocks:
            for at, stmt in enumerate(block.stmts):
                key = (stmt.op, stmt.result.type) if isinstance(stmt, Assign) else ("", None)
                if name := by_operation.get(key):
                    args = [names[name], *stmt.args]
                    block.stmts[at] = Call(stmt.result, args, stmt.origin, ROOTS[name][1])
                elif isinstance(stmt, Call) and stmt.args[0] in instead:
                    name = callee_name(stmt)
                if name:
                    message = f"`{name}` is computed in C by the library: -fno-{HARDWARE.name}"
                    context.remarks.missed(stmt.origin, message)
        for stmt in fn.statements():
            stmt.args = [instead.get(arg, arg) for arg in stmt.args]


@dataclass(frozen=True)
class _EitherWay(Pass[Unit]):
    """There is work to do with the switch off too. With it on, the library's own will do."""

    def is_enabled(self, options: Options) -> bool:
        return not options[HARDWARE.name] or expand_library_calls.is_enabled(options)


choose_hardware = _EitherWay(HARDWARE.name, HARDWARE.help, _choose_hardware, True, True)
round_inline = Pass(  # a target that has the conversions declares the switch
    "inline-rounding",
    "Make floor, ceil, trunc and round operations, which the target does without a call.",
    _round_inline,
    optional=True,
    whole_unit=True,
)

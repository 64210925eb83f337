"""Checks calls, including those of functions that nobody declared."""

from pycparser import c_ast

from isalab.cfront import limits, types
from isalab.cfront.check import asm, builtins, expressions, formats
from isalab.cfront.check.context import Context, link_name
from isalab.cfront.check.conversions import assigned, convert, decayed, promote
from isalab.cfront.errors import fail, note
from isalab.cfront.parse.syntax import Node
from isalab.cfront.tree import AddressOf, Call, Expr, Name, Symbol
from isalab.cfront.types import CType, Function, Pointer, Void
from isalab.diagnostics import Origin, did_you_mean

_RETURN_TWICE = {"setjmp", "_setjmp", "sigsetjmp"}


def call(cx: Context, node: Node) -> Expr:
    name = node.name.name if isinstance(node.name, c_ast.ID) else ""
    symbol = cx.lookup(name) if name else None
    is_builtin = name == "alloca" or name.startswith(("__builtin_", "__sync_", "__atomic_"))
    if is_builtin and name not in cx.defined_here and (not symbol or symbol.kind == "function"):
        return builtins.call(cx, name, node.args.exprs, node.coord)
    if name and symbol is None:
        _declare_implicitly(cx, name, node.coord)
    callee = expressions.value(cx, node.name)
    return apply(cx, callee, [expressions.value(cx, each) for each in node.args.exprs], node.coord)


def external(cx: Context, name: str, type: CType, origin: Origin) -> Symbol:
    """The function that the file knows by this name; or else a new one, of this type."""
    symbol = Symbol(name, type, origin, "function", link_name=link_name(name), is_external=True)
    symbol.traits.add("implicit")
    return cx.statics.setdefault(symbol.link_name, symbol)


def library_function(cx: Context, name: str, origin: Origin) -> tuple[str, Symbol] | None:
    """A standard function, with the type that its header gives it, and that header's name."""
    header, declared = cx.library(name) or ("", None)
    if declared is None or declared.kind != "function":
        return None
    symbol = external(cx, name, declared.type, origin)
    symbol.traits |= declared.traits & {"noreturn", "returns_twice"}
    return header, symbol


def _declare_implicitly(cx: Context, name: str, origin: Origin) -> None:
    if found := name not in cx.defined_here and library_function(cx, name, origin):
        header, symbol = found
        hint = f"; add '#include <{header}>'"
    else:
        symbol = external(cx, name, Function(types.INT, None), origin)
        is_shown = len(cx.warnings) < limits.WARNINGS
        hint = did_you_mean(name, cx.visible_names()) if is_shown else ""
        if name in cx.defined_here:
            hint = "; declare it before this call"
        elif macro := cx.library(name):
            hint = f"; add '#include <{macro[0]}>'"
    cx.warnings.add(origin, f"implicit declaration of function '{name}'{hint}")
    cx.scopes[0].names[name] = symbol


def call_symbol(cx: Context, symbol: Symbol, arguments: list[Expr], origin: Origin) -> Expr:
    return apply(cx, decayed(Name(symbol.type, origin, symbol)), arguments, origin)


def apply(cx: Context, callee: Expr, arguments: list[Expr], origin: Origin) -> Expr:
    if not (isinstance(callee.type, Pointer) and isinstance(type := callee.type.to, Function)):
        fail(origin, f"this is '{callee.type}', not a function, so it cannot be called")
    symbol = None
    if isinstance(callee, AddressOf) and isinstance(callee.operand, Name):
        symbol = callee.operand.symbol
    params = type.params or ()
    has_extra = len(arguments) > len(params) and not type.is_variadic and type.params is not None
    if has_extra or len(arguments) < len(params):
        wanted = f"{'at least ' * type.is_variadic}{len(params)} argument{'s' * (len(params) != 1)}"
        subject = f"'{symbol.name}'" if symbol else "the function"
        notes = [note(symbol.origin, f"it is declared here as '{type}'")] if symbol else []
        fail(origin, f"{subject} takes {wanted}, but is given {len(arguments)}", *notes)
    if not type.result.is_complete and not isinstance(type.result, Void):
        fail(origin, f"the function returns the incomplete type '{type.result}'")
    passed = [assigned(cx, arg, to, "passing") for arg, to in zip(arguments, params, strict=False)]
    passed += [_unprototyped(argument) for argument in arguments[len(params) :]]
    if symbol and symbol.is_external and symbol.name not in cx.defined_here:
        formats.check(cx, symbol.name, passed)
    if symbol and symbol.instruction:
        return asm.instruction(symbol.instruction, passed, type.result.plain, origin)
    traits = symbol.traits if symbol else set()
    if cx.function and symbol and ("returns_twice" in traits or symbol.name in _RETURN_TWICE):
        cx.function.calls_setjmp = True
    return Call(type.result.plain, origin, callee, passed, returns="noreturn" not in traits)


def _unprototyped(argument: Expr) -> Expr:
    if isinstance(argument.type, Void):
        fail(argument.origin, "this is 'void', so it has no value to pass")
    argument = promote(argument)
    return convert(argument, types.as_argument(argument.type))

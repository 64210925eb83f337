"""Lowers the functions and variables that the program can use, and leaves out the others."""

from collections.abc import Iterator

from isalab.cfront import types
from isalab.cfront.check.context import Context
from isalab.cfront.lower import memory
from isalab.cfront.lower.builder import passed_as, returned_as, storage_align
from isalab.cfront.lower.memory import Place
from isalab.cfront.lower.statements import Lowerer
from isalab.cfront.tree import Definition, Symbol
from isalab.gimple import ir
from isalab.gimple.types import STACK_ALIGN, Signature, Type


def lower_unit(name: str, cx: Context) -> ir.Unit:
    lowered: dict[str, ir.Function | ir.Global] = {}
    pending = [symbol for symbol in cx.statics.values() if _is_root(symbol, name)]
    while pending:
        symbol = pending.pop()
        if symbol.link_name in lowered or not _is_provided(symbol):
            continue
        item = _function(cx, symbol, symbol.definition) if symbol.definition else _global(symbol)
        item.is_exported = symbol.is_external and symbol.is_owned
        item.is_weak, item.is_used = "weak" in symbol.traits, "used" in symbol.traits
        lowered[symbol.link_name] = item
        pending += [cx.statics[name] for name in _references(item)]
    items = [lowered[name] for name in cx.statics if name in lowered]
    functions = {item.name: item for item in items if isinstance(item, ir.Function)}
    variables = {item.name: item for item in items if isinstance(item, ir.Global)}
    return ir.Unit(name, functions, variables, cx.assembly)


def _is_provided(symbol: Symbol) -> bool:
    return symbol.is_defined if symbol.kind == "function" else symbol.is_owned


def _is_root(symbol: Symbol, file: str) -> bool:
    """What other files can use is kept, and so is all that the user wrote outside headers."""
    if (symbol.is_external and symbol.is_owned) or "used" in symbol.traits:
        return True
    return bool(symbol.name) and symbol.origin.file == file and "inline" not in symbol.traits


def _references(item: ir.Function | ir.Global) -> Iterator[str]:
    if isinstance(item, ir.Global):
        values: list[ir.Value] = [*item.pointers.values()]
    else:
        values = [arg for block in item.blocks for stmt in block.stmts for arg in stmt.args]
    return (each.of for each in values if isinstance(each, ir.Address) and isinstance(each.of, str))


def _global(symbol: Symbol) -> ir.Global:
    type = symbol.type
    pointers = {
        at: ir.Address(to.link_name, offset) for at, (to, offset) in symbol.pointers.items()
    }
    return ir.Global(
        symbol.link_name,
        max(type.size, len(symbol.data)),  # a flexible array member may add to it
        storage_align(type, symbol.align),
        symbol.origin,
        symbol.data,
        pointers,
        is_readonly="literal" in symbol.traits or type.qualifiers - {"restrict"} == types.CONST,
    )


def _function(cx: Context, symbol: Symbol, definition: Definition) -> ir.Function:
    type = symbol.type
    assert isinstance(type, types.Function)
    params = tuple(map(passed_as, definition.passed_as))
    signature = Signature(
        returned_as(type.result), params, len(params) if type.is_variadic else None
    )
    function = ir.Function(symbol.link_name, signature, symbol.origin)
    function.inlining, function.calls_setjmp = _inlining(symbol.traits), definition.calls_setjmp
    lowerer = Lowerer(cx, function)
    for param, passed in zip(definition.params, params, strict=True):
        if isinstance(passed, Type):
            function.params.append(_receive_scalar(lowerer, param, passed))
        else:
            function.params.append(_receive_struct(lowerer, param))
    lowerer.statement(definition.body)
    returns_zero = symbol.name == "main" and signature.result is Type.I32
    last = lowerer.block
    lowerer.end(ir.Return(None, [ir.Const(0, Type.I32)] * returns_zero, definition.end, []))
    lowerer.finish()
    if signature.result and not returns_zero and last in function.blocks:
        cx.warnings.add(definition.end, f"'{symbol.name}' can end here without returning a value")
    return function


def _inlining(traits: set[str]) -> ir.Inlining:
    if traits & {"noinline", "noipa", "returns_twice"}:
        return "never"
    return "always" if "always_inline" in traits else "asked" if "inline" in traits else "allowed"


def _receive_scalar(lowerer: Lowerer, param: Symbol, passed: Type) -> ir.Var:
    home, type = lowerer.home(param), types.scalar_of(param.type)
    if isinstance(home, ir.Var) and type is passed:
        return home
    incoming = lowerer.function.new_var(passed, param.name)
    if isinstance(home, ir.Var):
        lowerer.convert(incoming, type, param.origin, home)
    else:
        memory.store(lowerer, home, lowerer.convert(incoming, type, param.origin), param.origin)
    return incoming


def _receive_struct(lowerer: Lowerer, param: Symbol) -> ir.Slot:
    size, align = param.type.size, min(param.type.natural_align, STACK_ALIGN)
    slot = lowerer.function.new_slot(size, align, param.name)
    place = Place(ir.Address(slot), align, is_volatile=lowerer.function.calls_setjmp)
    if align >= param.type.align:
        lowerer.homes[param] = place
    else:
        home = lowerer.home(param)
        assert isinstance(home, Place)
        memory.blit(lowerer, home, place, size, param.origin)
    return slot

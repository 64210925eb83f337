"""Checks a whole file: its declarations and its function definitions, in order."""

from isalab.cfront import types
from isalab.cfront.check import declarations, statements, typenames
from isalab.cfront.check.context import Context, FunctionState, Library, Scope, link_name
from isalab.cfront.errors import Warnings, fail
from isalab.cfront.parse.syntax import FunctionDefinition, Node, TypeName
from isalab.cfront.tree import Definition, Stmt, Symbol
from isalab.cfront.types import Array, CType, Function, Void


def check_unit(items: list[Node], warnings: Warnings, library: Library) -> Context:
    defined = {item.declarator.name for item in items if isinstance(item, FunctionDefinition)}
    cx = Context(warnings, library, defined)
    for item in items:
        if isinstance(item, FunctionDefinition):
            _define(cx, item)
        else:
            statements.check(cx, item)
        cx.parameters.clear()
    for symbol in cx.statics.values():
        if symbol.link_name in ("memcpy", "memset") and not symbol.is_external:
            symbol.link_name += ".own"  # the compiler itself may call the library's
        if symbol.kind == "static" and symbol.is_owned:
            if isinstance(symbol.type, Array) and not symbol.type.is_complete:
                warnings.add(symbol.origin, f"'{symbol.name}' is taken to have one element")
                symbol.type = Array(symbol.type.of, 1)
            declarations.check_size(symbol)
    cx.statics = {symbol.link_name: symbol for symbol in cx.statics.values()}
    return cx


def _define(cx: Context, node: FunctionDefinition) -> None:
    specifiers, declarator = node.specifiers, node.declarator
    type = typenames.declared_type(cx, typenames.base_type(cx, specifiers), declarator)
    assert isinstance(type, Function)
    if not type.result.is_complete and not isinstance(type.result, Void):
        fail(node.coord, f"'{declarator.name}' returns the incomplete type '{type.result}'")
    if type.params is None:
        params, scope, lengths = _old_style_parameters(cx, node)
        type = _match_prototype(cx, declarator.name, type, params)
    else:
        params, scope, lengths = cx.parameters[declarator.steps[-1]]
    for param in params:
        declarations.check_size(param)
    for each in declarator.parameters or ():
        for step in each.declarator.steps if isinstance(each, TypeName) else ():
            if typenames.has_unspecified_length(step):
                fail(step.coord, "'[*]' is only for a prototype; a definition must give the length")
    passed_as: list[CType] = [*(type.params or [types.as_argument(p.type) for p in params])]

    storage = declarations.storage_class(cx, specifiers)
    attributes = specifiers.attributes + declarator.attributes
    symbol = declarations.declare_function(cx, storage, declarator, type, attributes)
    declarations.begin_definition(symbol, declarator)
    symbol.is_defined = True
    cx.statics[symbol.link_name] = cx.statics.pop(symbol.link_name)  # in order of definition

    cx.function = state = FunctionState(symbol, type.result)
    body = statements.compound(cx, node.body, scope)
    statements.check_labels(state)
    cx.function = None
    body.body[:0] = lengths
    symbol.definition = Definition(params, passed_as, body, node.end, state.calls_setjmp)


def _old_style_parameters(
    cx: Context, node: FunctionDefinition
) -> tuple[list[Symbol], Scope, list[Stmt]]:
    """The parameters of `f(a, b) int a; char *b; { ... }`."""
    listed = node.declarator.parameters or []
    cx.in_parameters = True
    with cx.scope() as scope:
        for declaration in node.old_style:
            base = typenames.base_type(cx, declaration.specifiers)
            for declarator in declaration.declarators:
                if declarator.initialiser or all(declarator.name != each.name for each in listed):
                    fail(
                        declarator.coord,
                        f"'{declarator.name}' is not a parameter; is '{{' missing?",
                    )
                typenames.parameter(cx, base, declaration.specifiers, declarator)
    cx.in_parameters = False
    params: list[Symbol] = []
    for each in listed:
        if each.name not in scope.names:
            cx.warnings.add(each.coord, f"'{each.name}' has no type, and is taken to be 'int'")
        params.append(
            scope.names.setdefault(each.name, Symbol(each.name, types.INT, each.coord, "local"))
        )
        if params[-1] in params[:-1]:
            fail(each.coord, f"there are two parameters named '{each.name}'")
    return params, scope, cx.take_lengths()


def _match_prototype(cx: Context, name: str, type: Function, params: list[Symbol]) -> Function:
    """An old-style definition takes its arguments in the way that an earlier prototype says."""
    earlier = cx.statics.get(link_name(name))
    if not (earlier and isinstance(earlier.type, Function) and earlier.type.params is not None):
        return type
    promised = earlier.type.params
    agree = len(promised) == len(params) and all(
        types.similar(wanted, param.type) or types.similar(wanted, types.as_argument(param.type))
        for wanted, param in zip(promised, params, strict=True)
    )
    own = tuple(param.type.plain for param in params)
    return Function(type.result, promised if agree else own, earlier.type.is_variadic)

"""Works out the type that specifiers and a declarator describe."""

from pycparser import c_ast

from isalab.cfront import limits, types
from isalab.cfront.check import expressions, tags, vectors
from isalab.cfront.check.context import Context, Scope
from isalab.cfront.check.conversions import convert
from isalab.cfront.errors import fail
from isalab.cfront.parse.syntax import Attributes, Declarator, Node, Specifiers, TypeName
from isalab.cfront.tree import Constant, Initialise, Piece, Stmt, Symbol
from isalab.cfront.types import Array, CType, Function, Integer, Pointer, Void
from isalab.diagnostics import Origin

_SPELLINGS: dict[CType, str] = {
    types.VOID: "void",
    types.BOOL: "Bool",
    types.CHAR: "char",
    types.SCHAR: "signed char",
    types.UCHAR: "unsigned char",
    types.SHORT: "short, short int, signed short, signed short int",
    types.USHORT: "unsigned short, unsigned short int",
    types.INT: "int, signed, signed int",
    types.UINT: "unsigned, unsigned int",
    types.LONG: "long, long int, signed long, signed long int",
    types.ULONG: "unsigned long, unsigned long int",
    types.LLONG: "long long, long long int, signed long long, signed long long int",
    types.ULLONG: "unsigned long long, unsigned long long int",
    types.FLOAT: "float",
    types.DOUBLE: "double",
    types.LONG_DOUBLE: "long double",
}
_BASIC = {
    tuple(sorted(spelling.split())): type
    for type, spellings in _SPELLINGS.items()
    for spelling in spellings.split(",")
}


def base_type(cx: Context, specifiers: Specifiers) -> CType:
    nodes = specifiers.types
    words = [node.names[0] for node in nodes if isinstance(node, c_ast.IdentifierType)]
    if not nodes:
        cx.warnings.add(specifiers.coord, "the type is missing, and is taken to be 'int'")
        type: CType | None = types.INT
    elif len(words) < len(nodes):
        type = _composed(cx, nodes[0]) if len(nodes) == 1 else None
    elif len(words) == 1 and (typedef := cx.lookup(words[0])):
        type = typedef.type
    else:
        type = _BASIC.get(tuple(sorted([word.strip("_") for word in words])))
    if type is None:
        fail(nodes[-1].coord, "these words do not make one type")
    type = vectors.with_size(cx, type, specifiers.attributes, specifiers.coord)
    return _qualified(type, specifiers.qualifiers, specifiers.coord)


def _composed(cx: Context, node: Node) -> CType:
    if isinstance(node, c_ast.Enum):
        return tags.enum(cx, node)
    if not isinstance(node, c_ast.TypeOf):
        return tags.record(cx, node)
    if not isinstance(node.expr, TypeName):
        return expressions.check(cx, node.expr).type
    type, lengths = type_name(cx, node.expr)
    cx.pending_lengths += lengths
    return type


def _qualified(type: CType, qualifiers: frozenset[str], origin: Origin) -> CType:
    if "restrict" in qualifiers and not isinstance(type, Pointer | Array):
        fail(origin, f"only a pointer can be 'restrict', not '{type}'")
    return type.qualified(qualifiers)


def type_name(cx: Context, node: TypeName) -> tuple[CType, list[Stmt]]:
    """A type, and the statements that find the lengths of its variable-length arrays."""
    outer = cx.take_lengths()
    type = declared_type(cx, base_type(cx, node.specifiers), node.declarator)
    type = with_attributes(cx, type, node.specifiers.attributes + node.declarator.attributes)
    lengths, cx.pending_lengths = cx.pending_lengths, outer
    return type, lengths


def declared_type(cx: Context, type: CType, declarator: Declarator) -> CType:
    type = vectors.with_size(cx, type, declarator.attributes, declarator.coord)
    for step in declarator.steps:
        if isinstance(step, c_ast.PtrDecl):
            type = Pointer(type).qualified(frozenset([word.strip("_") for word in step.quals]))
        elif isinstance(step, c_ast.ArrayDecl):
            type = _array(cx, type, step)
        else:
            type = _function(cx, type, step)
        if type.depth > limits.DECLARATOR_DEPTH:
            fail(declarator.coord, f"the type is deeper than the limit of {type.depth - 1:,}")
    return type


def has_unspecified_length(step: Node) -> bool:
    return isinstance(step, c_ast.ArrayDecl) and getattr(step.dim, "name", None) == "*"


def _array(cx: Context, of: CType, node: Node) -> Array:
    if isinstance(of, Function) or not of.is_complete:
        kind = "function" if isinstance(of, Function) else "incomplete"
        fail(node.coord, f"an array cannot have elements of the {kind} type '{of}'")
    if of.size % of.align:
        fail(node.coord, "the elements are smaller than their alignment")
    is_unspecified = has_unspecified_length(node)
    if (node.dim_quals or is_unspecified) and not cx.in_parameters:
        fail(node.coord, "only a parameter can have 'static', a qualifier or '*' in its '[]'")
    if node.dim is None:
        return Array(of, None)
    counter = Symbol("", types.ULONG, node.coord, "local")
    if is_unspecified:
        return Array(of, None, counter)
    length = expressions.value(cx, node.dim)
    if not isinstance(length.type, Integer):
        fail(length.origin, f"an array's length must be an integer, not '{length.type}'")
    if isinstance(length, Constant):
        if length.value < 0:
            fail(length.origin, f"an array's length cannot be negative, and this is {length.value}")
        if length.value * of.size >= 1 << 63:
            fail(length.origin, "the array is larger than the address space")
        return Array(of, int(length.value))
    if cx.function is None and not cx.in_parameters:
        fail(length.origin, "outside a function, an array's length must be a constant")
    piece = Piece(0, types.ULONG, None, convert(length, types.ULONG))
    cx.pending_lengths.append(Initialise(length.origin, counter, [piece]))
    return Array(of, None, counter)


def _function(cx: Context, result: CType, node: Node) -> Function:
    if isinstance(result, Array | Function):
        what = "an array" if isinstance(result, Array) else "a function"
        fail(node.coord, f"a function cannot return {what}; return a pointer to it")
    nodes = node.args.params if node.args else []
    if not nodes or isinstance(nodes[0], c_ast.ID):
        return Function(result.plain, None)
    is_variadic = isinstance(nodes[-1], c_ast.EllipsisParam)
    outer = cx.take_lengths(), cx.in_parameters
    cx.in_parameters = True
    cx.scopes.append(Scope())
    params = [
        parameter(cx, base_type(cx, each.specifiers), each.specifiers, each.declarator)
        for each in nodes[: len(nodes) - is_variadic]
    ]
    if len(nodes) == 1 and params[0].type is types.VOID and not params[0].name:
        params = []
    for param in params:
        if isinstance(param.type, Void):
            fail(
                param.origin,
                "a parameter cannot be 'void'; '(void)' alone means that there are none",
            )
    cx.parameters[node] = params, cx.scopes.pop(), cx.pending_lengths
    cx.pending_lengths, cx.in_parameters = outer
    return Function(result.plain, tuple([param.type.plain for param in params]), is_variadic)


def parameter(cx: Context, base: CType, specifiers: Specifiers, declarator: Declarator) -> Symbol:
    if specifiers.storage not in ([], ["register"]):
        fail(specifiers.coord, f"a parameter cannot be '{specifiers.storage[-1]}'")
    type = declared_type(cx, base, declarator)
    traits = {*specifiers.storage}
    if isinstance(type, Array):
        traits.add("array parameter")
        words = declarator.steps[-1].dim_quals if declarator.steps else []
        type = Pointer(type.of).qualified(frozenset(words) - {"static"})
    elif isinstance(type, Function):
        type = Pointer(type)
    symbol = Symbol(declarator.name, type, declarator.coord, "local", traits=traits)
    if symbol.name:
        cx.bind(symbol)
    return symbol


def alignment(cx: Context, attributes: Attributes, natural: int = 0) -> int:
    """The greatest that `aligned` or `_Alignas` asks for; 0 if neither does."""
    result = 0
    for name, argument in attributes:
        if name not in ("aligned", "_Alignas"):
            continue
        if argument is None:
            asked = 16
        elif isinstance(argument, TypeName):
            asked = type_name(cx, argument)[0].align
        else:
            asked = expressions.integer_constant(cx, argument, "an alignment")
        if asked < 0 or asked.bit_count() > 1 or asked > limits.ALIGNMENT:
            fail(argument.coord, f"an alignment must be a power of two up to {limits.ALIGNMENT:,}")
        if name == "_Alignas" and 0 < asked < natural:
            fail(argument.coord, f"'_Alignas' cannot ask for less than the type's own {natural}")
        result = max(result, asked)
    return result


def with_attributes(cx: Context, type: CType, attributes: Attributes) -> CType:
    """The type that a typedef or a type name with these attributes stands for."""
    if not attributes:
        return type
    type = type.variant()
    type.forced_align = alignment(cx, attributes) or type.forced_align
    type.may_alias |= ("may_alias", None) in attributes
    return type

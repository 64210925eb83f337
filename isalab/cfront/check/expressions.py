"""Checks an expression, by the kind of its syntax node."""

from collections.abc import Callable

from pycparser import c_ast

from isalab.cfront import literals, types
from isalab.cfront.check import calls, initialisers, operators, statements, typenames, vectors
from isalab.cfront.check.constants import integer, known_value, size_of
from isalab.cfront.check.context import Context
from isalab.cfront.check.conversions import bit_width, convert, decayed, not_lvalue, promote, truth
from isalab.cfront.errors import UnknownNameError, fail, note, refuse
from isalab.cfront.parse.syntax import LabelAddress, Node, StatementExpression, Strings, TypeName
from isalab.cfront.tree import (
    CompoundLiteral,
    Constant,
    Convert,
    Deref,
    Evaluate,
    Expr,
    Member,
    Name,
    Sequence,
    Stmt,
    Symbol,
)
from isalab.cfront.types import Arithmetic, CType, Integer, Pointer, Record, Vector, Void
from isalab.diagnostics import did_you_mean


def check(cx: Context, node: Node) -> Expr:
    """The expression as it stands: an array is still an array."""
    return _CHECKERS[type(node)](cx, node)


def value(cx: Context, node: Node) -> Expr:
    if type(node) is c_ast.ArrayRef:
        node = _subscript(cx, node, is_read=True)
    expr = node if isinstance(node, Expr) else _CHECKERS[type(node)](cx, node)
    # GCC lets a static initialiser read a const variable, though C does not.
    return (cx.in_static_initialiser and known_value(expr)) or decayed(expr)


def _value_if(cx: Context, is_live: bool, node: Node) -> Expr:
    outer, cx.in_dead_code = cx.in_dead_code, cx.in_dead_code or not is_live
    expr = value(cx, node)
    cx.in_dead_code = outer
    return expr


def _may_be(condition: Expr, outcome: bool) -> bool:
    return not isinstance(condition, Constant) or bool(condition.value) == outcome


def condition(cx: Context, node: Node) -> Expr:
    return truth(value(cx, node))


def integer_constant(cx: Context, node: Node, what: str) -> int:
    expr = value(cx, node)
    if not isinstance(expr.type, Integer):
        fail(expr.origin, f"{what} must be an integer, not '{expr.type}'")
    if not isinstance(expr, Constant):
        fail(expr.origin, f"{what} must be a constant")
    return int(expr.value)


def after(before: list[Stmt], expr: Expr) -> Expr:
    return Sequence(expr.type.plain, expr.origin, before, expr) if before else expr


def _constant(cx: Context, node: Node) -> Expr:
    read = literals.character if node.type == "CHAR_CONST" else literals.number
    number, type = read(node.value, node.coord, cx.warnings)
    return Constant(type, node.coord, number)


def _strings(cx: Context, node: Strings) -> Expr:
    symbol = cx.string(*literals.string(node.pieces, node.coord, cx.warnings), node.coord)
    return Name(symbol.type, node.coord, symbol)


def _identifier(cx: Context, node: Node) -> Expr:
    symbol = cx.lookup(node.name)
    if symbol is None and node.name in ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"):
        name = cx.function.symbol.name if cx.function else ""
        return _strings(cx, Strings(node.coord, [f'"{name}"']))
    if symbol is None or symbol.kind == "typedef":
        tagged = [scope.tags[node.name] for scope in cx.scopes if node.name in scope.tags]
        hint = (
            f"; did you mean '{tagged[-1]}'?"
            if tagged
            else did_you_mean(node.name, cx.visible_names())
        )
        raise UnknownNameError(node.coord, f"'{node.name}' is not declared", node.name, hint)
    if symbol.constant and symbol.kind == "enumerator":
        return Constant(symbol.constant.type, node.coord, symbol.constant.value)
    return Name(symbol.type, node.coord, symbol)


def _unary(cx: Context, node: Node) -> Expr:
    op, origin = node.op.removeprefix("p"), node.coord
    if op in ("sizeof", "_Alignof"):
        return _measure(cx, node)
    if op == "&":
        return operators.address(check(cx, node.expr), origin)
    if op in ("++", "--"):
        target = check(cx, node.expr)
        operators.check_modifiable(target, op, origin)
        return operators.update(cx, op[0], target, integer(1, origin), origin, op != node.op)
    operand = value(cx, node.expr)
    if isinstance(operand.type, Vector):
        return vectors.unary(cx, op, operand, origin)
    return operators.unary(op, operand, origin)


def _measure(cx: Context, node: Node) -> Expr:
    align = 0
    if isinstance(node.expr, TypeName):
        type, before = typenames.type_name(cx, node.expr)
    else:
        operand = check(cx, node.expr)
        type, before = operand.type, [Evaluate(node.coord, operand)]
        if bit_width(operand) is not None and isinstance(operand, Member):
            fail(node.coord, f"'{node.op}' cannot be applied to a bit-field")
        if isinstance(operand, Name):
            align = operand.symbol.align
            if node.op == "sizeof" and "array parameter" in operand.symbol.traits:
                name = operand.symbol.name
                cx.warn(operand, f"'{name}' is a parameter, so this is the size of '{type}'")
        if isinstance(operand, Member):
            align = operand.field.align
    if not type.is_complete and not isinstance(type, Void):
        fail(node.coord, f"'{node.op}' cannot be applied to the incomplete type '{type}'")
    if node.op == "_Alignof":
        return integer(align or type.align, node.coord, types.ULONG)
    return after(before if types.has_variable_size(type) else [], size_of(type, node.coord))


def _binary(cx: Context, node: Node) -> Expr:
    left = value(cx, node.left)
    is_live = node.op not in ("&&", "||") or _may_be(left, node.op == "&&")
    return operators.binary(cx, node.op, left, _value_if(cx, is_live, node.right), node.coord)


def _assignment(cx: Context, node: Node) -> Expr:
    target, operand = check(cx, node.lvalue), value(cx, node.rvalue)
    if node.op == "=":
        return operators.assign(cx, target, operand, node.coord)
    operators.check_modifiable(target, node.op, node.coord)
    return operators.update(cx, node.op[:-1], target, operand, node.coord)


def _conditional(cx: Context, node: Node) -> Expr:
    if node.iftrue is not None:
        test = condition(cx, node.cond)
        first = _value_if(cx, _may_be(test, True), node.iftrue)
        second = _value_if(cx, _may_be(test, False), node.iffalse)
        return operators.conditional(cx, test, first, second, node.coord)
    first, second = promote(value(cx, node.cond)), value(cx, node.iffalse)  # GNU's `a ?: b`
    return operators.let(
        first, node.coord, lambda x: operators.conditional(cx, truth(x), x, second, node.coord)
    )


def _comma(cx: Context, node: Node) -> Expr:
    *first, last = [value(cx, each) for each in node.exprs]
    return after([Evaluate(expr.origin, expr) for expr in first], last)


def _cast(cx: Context, node: Node) -> Expr:
    to, lengths = typenames.type_name(cx, node.to_type)
    operand = value(cx, node.expr)
    source = operand.type
    if (isinstance(to, Vector) or isinstance(source, Vector)) and not isinstance(to, Void):
        return after(lengths, not_lvalue(vectors.cast(operand, to, node.coord)))
    if isinstance(to, Record) and to.is_union and to.plain is not source.plain:
        refuse(node.coord, "a cast to a union type")
    if not (
        isinstance(to, Void)
        or (isinstance(to, Record) and to.plain is source.plain)
        or (isinstance(to, Arithmetic) and isinstance(source, Arithmetic))
        or (isinstance(to, Pointer | Integer) and isinstance(source, Pointer | Integer))
    ):
        fail(node.coord, f"cannot cast '{source}' to '{to}'")
    is_resized = isinstance(to, Pointer) != isinstance(source, Pointer) and to.size != source.size
    if (
        is_resized
        and to.plain not in (types.VOID, types.BOOL)
        and not isinstance(operand, Constant)
    ):
        cx.warnings.add(node.coord, f"casting '{source}' to '{to}', which has another size")
    result = not_lvalue(convert(operand, to))
    if bit_width(result) is not None:  # a cast ends the special promotion of a bit-field
        result = Convert(result.type.plain, node.coord, result)
    if result is not operand:
        result.origin = node.coord
    return after(lengths, result)


def _subscript(cx: Context, node: Node, is_read: bool = False) -> Expr:
    pointer, index = value(cx, node.name), value(cx, node.subscript)
    if isinstance(pointer.type, Vector):
        return vectors.lane(cx, pointer, index, node.coord, is_read)
    if isinstance(index.type, Pointer) and not isinstance(pointer.type, Pointer):
        pointer, index = index, pointer
    if not isinstance(pointer.type, Pointer) or isinstance(pointer.type.to, types.Function):
        fail(node.coord, f"'[]' needs an array or a pointer, not '{pointer.type}'")
    if not isinstance(index.type, Integer):
        fail(index.origin, f"an index must be an integer, not '{index.type}'")
    return Deref(pointer.type.to, node.coord, operators.step("add", pointer, index, node.coord))


def _member(cx: Context, node: Node) -> Expr:
    record = check(cx, node.name)
    if node.type == "->":
        record = decayed(record)
        if not isinstance(record.type, Pointer):
            hint = "; did you mean '.'?" * isinstance(record.type, Record)
            fail(
                node.coord, f"'->' needs a pointer to a struct or union, not '{record.type}'{hint}"
            )
        record = Deref(record.type.to, node.coord, record)
    elif isinstance(record.type, Pointer) and isinstance(record.type.to, Record):
        fail(node.coord, f"'{record.type}' is a pointer; did you mean '->'?")
    for field in member_path(record.type, node.field):
        record = Member(field.type.qualified(record.type.qualifiers), node.coord, record, field)
    return record


def member_path(type: CType, name: Node) -> tuple[types.Field, ...]:
    """The member with this name, after any anonymous members that hold it."""
    if not isinstance(type, Record):
        fail(name.coord, f"'{type}' is not a struct or union, so it has no member '{name.name}'")
    layout = type.layout
    if not layout.is_complete or not layout.defined_at:
        fail(name.coord, f"'{type}' is incomplete here: its members have not been declared")
    if name.name not in layout.paths:
        message = f"'{type}' has no member '{name.name}'{did_you_mean(name.name, layout.paths)}"
        fail(name.coord, message, note(layout.defined_at, "it is defined here"))
    return layout.paths[name.name]


def _compound_literal(cx: Context, node: Node) -> Expr:
    type, lengths = typenames.type_name(cx, node.type)
    if lengths:
        refuse(node.coord, "a compound literal with a variable-length array in its type")
    if isinstance(type, Vector) and (cx.function is None or cx.in_static_initialiser):
        (piece,) = initialisers.initialise(cx, Symbol("", type, node.coord, "local"), node.init)
        assert piece.value
        return piece.value
    if cx.function is None or cx.in_static_initialiser:
        symbol = cx.add_static(Symbol("", type, node.coord, "static"))
        initialisers.initialise_static(cx, symbol, node.init)
        return Name(symbol.type, node.coord, symbol)
    symbol = Symbol("", type, node.coord, "local")
    pieces = initialisers.initialise(cx, symbol, node.init)
    return CompoundLiteral(symbol.type, node.coord, symbol, pieces)


def _generic(cx: Context, node: Node) -> Expr:
    subject = value(cx, node.expr).type.plain
    choices: list[tuple[CType | None, Expr]] = []
    for association in node.associations:
        type = association.type and typenames.type_name(cx, association.type)[0]
        for other, _ in choices:
            if type is other or (type and other and types.compatible(type, other)):
                fail(association.coord, f"'_Generic' already has a case for '{type or 'default'}'")
        choices.append((type, check(cx, association.expr)))
    matches = [expr for type, expr in choices if type and types.compatible(type, subject)]
    matches += [expr for type, expr in choices if type is None]
    if not matches:
        fail(node.coord, f"'_Generic' has no case for '{subject}'")
    return matches[0]


def _statement_expression(cx: Context, node: StatementExpression) -> Expr:
    if cx.function is None or cx.in_parameters:
        fail(node.coord, "a statement expression can only be in a function's body")
    state, lengths = cx.function, cx.take_lengths()
    state.fences += (Symbol("", types.VOID, node.coord, "local"),)
    block = statements.compound(cx, node.block)
    state.fences, cx.pending_lengths = state.fences[:-1], lengths
    body = block.body
    result: Expr = convert(integer(0, node.coord), types.VOID)
    if body and isinstance(last := body[-1], Evaluate):
        body, result = body[:-1], last.expr
    return Sequence(result.type.plain, node.coord, body, result, block.fences)


_CHECKERS: dict[type, Callable[[Context, Node], Expr]] = {
    c_ast.Constant: _constant,
    Strings: _strings,
    c_ast.ID: _identifier,
    c_ast.UnaryOp: _unary,
    c_ast.BinaryOp: _binary,
    c_ast.Assignment: _assignment,
    c_ast.TernaryOp: _conditional,
    c_ast.ExprList: _comma,
    c_ast.Cast: _cast,
    c_ast.ArrayRef: _subscript,
    c_ast.StructRef: _member,
    c_ast.FuncCall: lambda cx, node: calls.call(cx, node),
    c_ast.CompoundLiteral: _compound_literal,
    c_ast.GenericSelection: _generic,
    StatementExpression: _statement_expression,
    LabelAddress: lambda cx, node: statements.label_address(cx, node),
}

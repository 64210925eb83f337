"""Checks statements. Each syntax node gives a list of typed statements, often of one."""

from collections.abc import Callable
from itertools import pairwise

from pycparser import c_ast

from isalab.cfront import types
from isalab.cfront.check import asm, declarations, expressions
from isalab.cfront.check.constants import integer
from isalab.cfront.check.context import Context, FunctionState, Scope
from isalab.cfront.check.conversions import assigned, convert, promote
from isalab.cfront.errors import fail, note
from isalab.cfront.parse.syntax import (
    Asm,
    ComputedGoto,
    Declaration,
    LabelAddress,
    Labelled,
    Node,
    Range,
)
from isalab.cfront.tree import (
    AddressOf,
    Block,
    Case,
    Convert,
    Deref,
    Evaluate,
    Expr,
    Goto,
    If,
    Intrinsic,
    Label,
    Loop,
    Mark,
    Member,
    Name,
    Return,
    Step,
    Stmt,
    Switch,
    Symbol,
)
from isalab.cfront.types import Integer, Void
from isalab.diagnostics import Origin, did_you_mean


def _state(cx: Context) -> FunctionState:
    assert cx.function
    return cx.function


def check(cx: Context, node: Node) -> list[Stmt]:
    if type(node) not in _CONTROL:
        return _CHECKERS.get(type(node), _expression)(cx, node)
    with cx.statement_scope():  # for a tag or an enumerator that the condition declares
        return _CONTROL[type(node)](cx, node)


def _block(cx: Context, nodes: list[Node], origin: Origin, scope: Scope | None = None) -> Block:
    state = _state(cx)
    outer = state.fences
    body: list[Stmt] = []
    with cx.scope(scope):
        for node in nodes:
            body += check(cx, node)
    own, state.fences = state.fences[len(outer) :], outer
    return Block(origin, body, own)


def compound(cx: Context, node: Node, scope: Scope | None = None) -> Block:
    return _block(cx, node.block_items or [], node.coord, scope)


def _substatement(cx: Context, node: Node) -> Stmt:
    with cx.statement_scope():
        stmts = check(cx, node)
    return stmts[0] if len(stmts) == 1 else Block(node.coord, stmts)


def _expression(cx: Context, node: Node) -> list[Stmt]:
    return [Evaluate(node.coord, expressions.value(cx, node))]


def _if(cx: Context, node: Node) -> list[Stmt]:
    condition, then = expressions.condition(cx, node.cond), _substatement(cx, node.iftrue)
    return [If(node.coord, condition, then, node.iffalse and _substatement(cx, node.iffalse))]


def _loop(cx: Context, node: Node) -> list[Stmt]:
    state = _state(cx)
    if isinstance(node, c_ast.For) and node.init is not None:
        first, node.init = node.init, None
        starts = first.decls if isinstance(first, c_ast.DeclList) else [first]
        if isinstance(starts[0], Declaration) and not _declares_only_locals(starts[0]):
            fail(starts[0].coord, "a 'for' loop can declare only ordinary local variables")
        return [_block(cx, [*starts, node], node.coord)]
    condition = node.cond and expressions.condition(cx, node.cond)
    step = getattr(node, "next", None) and expressions.value(cx, node.next)
    next, end = Label(node.coord, state.fences), Label(node.coord, state.fences)
    state.continues.append(next)
    state.breaks.append(end)
    body = _substatement(cx, node.stmt)
    state.continues.pop()
    state.breaks.pop()
    return [Loop(node.coord, condition, step, body, not isinstance(node, c_ast.DoWhile), next, end)]


def _declares_only_locals(declaration: Declaration) -> bool:
    has_function = any(each.parameters is not None for each in declaration.declarators)
    has_tag = any(map(_defines_a_name, declaration.specifiers.types))
    is_automatic = {*declaration.specifiers.storage} <= {"register", "auto"}
    return is_automatic and not (has_function or has_tag)


def _defines_a_name(specifier: Node) -> bool:
    if isinstance(specifier, c_ast.Enum):
        return specifier.values is not None
    return getattr(specifier, "decls", None) is not None and specifier.name is not None


def _switch(cx: Context, node: Node) -> list[Stmt]:
    state = _state(cx)
    value = expressions.value(cx, node.cond)
    if not isinstance(value.type, Integer):
        fail(value.origin, f"'switch' needs an integer, not '{value.type}'")
    switch = Switch(node.coord, promote(value), Label(node.coord, state.fences), Stmt(node.coord))
    state.switches.append(switch)
    state.breaks.append(switch.end)
    switch.body = _substatement(cx, node.stmt)
    state.switches.pop()
    state.breaks.pop()
    for first, second in pairwise(sorted(switch.cases, key=lambda case: case.low)):
        if second.low <= first.high:
            earlier, later = sorted([first.origin, second.origin])
            fail(later, f"there is already a case for {second.low}", note(earlier, "it is here"))
    return [switch]


def _labelled(cx: Context, node: Labelled) -> list[Stmt]:
    state = _state(cx)
    shared = Label(node.coord, state.fences)  # by all the cases
    labels: dict[Label, None] = {}
    for each in node.labels:
        if isinstance(each, Range):
            _case(cx, each, shared)
            labels[shared] = None
            continue
        label = state.labels.setdefault(each.name, Label(each.coord))
        if each.name in state.placed:
            earlier = note(label.origin, "it was first defined here")
            fail(each.coord, f"the label '{each.name}' is defined twice", earlier)
        state.placed.add(each.name)
        label.origin, label.fences = each.coord, state.fences
        labels[label] = None
    marks: list[Stmt] = [Mark(label.origin, label) for label in labels]
    return marks + (check(cx, node.statement) if node.statement else [])


def _case(cx: Context, node: Range, label: Label) -> None:
    state = _state(cx)
    if not state.switches:
        fail(node.coord, f"'{'case' if node.low else 'default'}' is not inside a 'switch'")
    switch = state.switches[-1]
    _check_jump(Goto(node.coord, label, switch.end.fences))
    if node.low is None:
        if switch.default:
            fail(node.coord, "this 'switch' already has a 'default'")
        switch.default = label
        return
    wrap = types.scalar_of(switch.value.type).wrap
    low = wrap(expressions.integer_constant(cx, node.low, "a case's value"))
    high = wrap(expressions.integer_constant(cx, node.high, "a case's value")) if node.high else low
    if low > high:
        cx.warnings.add(node.coord, "this range is empty")
    else:
        switch.cases.append(Case(low, high, label, node.coord))
    narrow = switch.value.operand.type if isinstance(switch.value, Convert) else switch.value.type
    if types.scalar_of(narrow).wrap(low) != low and narrow.size < 4:
        cx.warnings.add(node.coord, f"a '{narrow}' can never be {low}")


def _goto(cx: Context, node: Node) -> list[Stmt]:
    state = _state(cx)
    label = state.labels.setdefault(node.name, Label(node.coord))
    state.gotos.append(Goto(node.coord, label, state.fences))
    return [state.gotos[-1]]


def label_address(cx: Context, node: LabelAddress) -> Expr:
    """A label's address is only its number, and a computed goto is a switch on that."""
    if cx.function is None:
        fail(node.coord, f"there is no label '{node.name}' outside a function")
    label = cx.function.labels.setdefault(node.name, Label(node.coord))
    if label not in cx.function.addressed:
        cx.function.addressed.append(label)
    return integer(cx.function.addressed.index(label) + 1, node.coord, types.VOID_POINTER)


def _computed_goto(cx: Context, node: ComputedGoto) -> list[Stmt]:
    state, origin = _state(cx), node.coord
    address = expressions.value(cx, node.address)
    if not isinstance(address.type, types.Pointer):
        fail(address.origin, f"'goto *' needs a pointer, not '{address.type}'")
    end = Label(origin, state.fences)
    switch = Switch(origin, convert(address, types.LONG), end, Block(origin, []))
    state.computed_gotos.append(switch)
    return [switch, Evaluate(origin, Intrinsic(types.VOID, origin, "trap", []))]


def _leave(cx: Context, node: Node) -> list[Stmt]:
    state, is_break = _state(cx), isinstance(node, c_ast.Break)
    labels = state.breaks if is_break else state.continues
    if not labels:
        problem = (
            "'break' is not in a loop or a 'switch'" if is_break else "'continue' is not in a loop"
        )
        fail(node.coord, problem)
    return [Goto(node.coord, labels[-1], state.fences)]


def check_labels(state: FunctionState) -> None:
    for name, label in state.labels.items():
        if name not in state.placed:
            fail(label.origin, f"there is no label '{name}'{did_you_mean(name, state.placed)}")
    for goto in state.gotos:
        _check_jump(goto)
    for switch in state.computed_gotos:
        for number, label in enumerate(state.addressed, 1):
            _check_jump(Goto(switch.origin, label, switch.end.fences))
            switch.cases.append(Case(number, number, label, switch.origin))


def _check_jump(goto: Goto) -> None:
    for fence in goto.label.fences:
        if fence not in goto.fences:
            scope = f"the scope of '{fence.name}', which has a variable length"
            message = f"this jumps into {scope if fence.name else 'a statement expression'}"
            fail(goto.origin, message, note(fence.origin, "it begins here"))


def _return(cx: Context, node: Node) -> list[Stmt]:
    state = _state(cx)
    name, type = state.symbol.name, state.result
    if "noreturn" in state.symbol.traits:
        cx.warnings.add(node.coord, f"'{name}' is declared not to return")
    if node.expr is None:
        if not isinstance(type, Void):
            cx.warnings.add(node.coord, f"'{name}' should return a value of type '{type}'")
        return [Return(node.coord, None)]
    value = expressions.value(cx, node.expr)
    if isinstance(type, types.Pointer) and (local := _local_pointed_at(value)):
        cx.warn(value, f"this returns the address of '{local.name}', which ends with the call")
    if not isinstance(type, Void):
        return [Return(node.coord, assigned(cx, value, type, "returning"))]
    if not isinstance(value.type, Void):
        cx.warn(value, f"'{name}' is 'void', so it should not return a value")
    return [Evaluate(node.coord, convert(value, type)), Return(node.coord, None)]


def _local_pointed_at(pointer: Expr) -> Symbol | None:
    while isinstance(pointer, Convert | Step):
        pointer = pointer.operand if isinstance(pointer, Convert) else pointer.pointer
    part = pointer.operand if isinstance(pointer, AddressOf) else None
    while isinstance(part, Member):
        part = part.record
    if isinstance(part, Deref):
        return _local_pointed_at(part.pointer)
    return part.symbol if isinstance(part, Name) and part.symbol.kind == "local" else None


def _static_assert(cx: Context, node: Node) -> list[Stmt]:
    declarations.static_assert(cx, node)
    return []


_CONTROL: dict[type, Callable[[Context, Node], list[Stmt]]] = {
    c_ast.If: _if,
    c_ast.While: _loop,
    c_ast.DoWhile: _loop,
    c_ast.For: _loop,
    c_ast.Switch: _switch,
}
_CHECKERS: dict[type, Callable[[Context, Node], list[Stmt]]] = {
    Declaration: lambda cx, node: declarations.declare(cx, node),
    c_ast.StaticAssert: _static_assert,
    c_ast.Compound: lambda cx, node: [compound(cx, node)],
    c_ast.EmptyStatement: lambda cx, node: [Block(node.coord, [])],
    Labelled: _labelled,
    c_ast.Goto: _goto,
    ComputedGoto: _computed_goto,
    c_ast.Break: _leave,
    c_ast.Continue: _leave,
    c_ast.Return: _return,
    Asm: lambda cx, node: asm.statement(cx, node),
}

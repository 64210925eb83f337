"""Check that a function keeps the rules of `ir`: its types, its control flow and SSA form."""

from collections.abc import Iterator
from typing import NoReturn

from isalab.diagnostics import Origin, did_you_mean
from isalab.flow import Dominators, predecessors
from isalab.gimple.evaluate import to_single
from isalab.gimple.ir import (
    BINARY,
    COMPARISONS,
    CONVERSIONS,
    FLOAT_ONLY,
    SHIFTS,
    UNARY,
    Address,
    Assign,
    Blit,
    Block,
    Branch,
    Builtin,
    Call,
    Const,
    Function,
    Goto,
    Load,
    Phi,
    Return,
    Slot,
    Stmt,
    Store,
    Switch,
    Terminator,
    Unreachable,
    Value,
    Var,
)
from isalab.gimple.printer import Printer, label, show
from isalab.gimple.types import Aggregate, Type
from isalab.passes import BrokenRule

Fault = tuple[Block, Stmt | None, str]
_WORDS = (Type.PTR, Type.I64, Type.U64)
_DEFINING = Assign, Load, Phi
_ARITY = dict.fromkeys(UNARY + CONVERSIONS, 1) | dict.fromkeys(BINARY + SHIFTS + COMPARISONS, 2)
_ARITY["select"] = 3
_BUILTIN_ARITY = {"va_start": 1, "va_arg": 3, "alloca": 1, "stack_save": 0, "stack_restore": 1}
_BUILTIN_ARITY |= {"asm_output": 2, "prefetch": 1, "trap": 0}


def verify(fn: Function) -> None:
    """Raise `BrokenRule` at the first fault."""
    verify_shape(fn)
    for check in (_phis, _types, _names, _dominance):
        for fault in check(fn):
            _report(fn, *fault)


def verify_shape(fn: Function) -> None:
    """The rules without which the graph cannot even be walked."""
    if not fn.blocks:
        raise BrokenRule("it has no blocks", "", fn.origin)
    for check in (_kinds, _shape, _edges):
        for fault in check(fn):
            _report(fn, *fault)


def _report(fn: Function, block: Block, culprit: Stmt | None, message: str) -> NoReturn:
    stmts = [*block.phis, *block.stmts]
    at = stmts.index(culprit) if culprit else max(len(stmts) - 1, 0)
    lines = [f"    {label(block)}:"]
    for stmt in stmts[max(0, at - 6) : at + 4]:
        try:
            text = Printer().statement(stmt) if isinstance(stmt, Stmt) else repr(stmt)
        except Exception:  # it has too few operands, or some of the wrong kind
            text = f"{type(stmt).__name__} {getattr(stmt, 'op', '')} of {stmt.args}"
        is_marked = culprit and stmt is culprit
        lines.append(f"--> {text}    ({stmt.origin})" if is_marked else f"    {text}")
    origin = getattr(stmts[at], "origin", fn.origin) if stmts else fn.origin
    raise BrokenRule(message, "\n".join(lines), origin)


def _kinds(fn: Function) -> Iterator[Fault]:
    """What the annotations ask for, which nothing holds a pass in a notebook to."""
    for block in fn.blocks:
        for stmt in (*block.phis, *block.stmts):
            if not isinstance(stmt, Stmt):
                yield block, None, f"{stmt!r} is not a statement"
            for arg in stmt.args:
                if not (isinstance(arg, Value) and isinstance(arg.type, Type)):
                    kinds = "a Var, a Const(value, type) or an Address"
                    yield block, stmt, f"an operand must be {kinds}, and {arg!r} is not"
            if not isinstance(stmt.result, Var if isinstance(stmt, _DEFINING) else Var | None):
                yield block, stmt, "a result must be a Var"
            if not isinstance(stmt.origin, Origin):
                yield block, stmt, "a statement's origin must be an Origin"
            if isinstance(stmt, Assign | Branch) and stmt.op not in _ARITY:
                hint = did_you_mean(str(stmt.op), _ARITY) or f"; there are {', '.join(_ARITY)}"
                yield block, stmt, f"there is no operation '{stmt.op}'{hint}"
            if isinstance(stmt, Phi) and len(stmt.args) != len(stmt.sources):
                yield block, stmt, "the phi needs one entry for each of its sources"


def _shape(fn: Function) -> Iterator[Fault]:
    if len({block.number for block in fn.blocks}) != len(fn.blocks):
        yield fn.blocks[0], None, "two blocks have the same number"
    for block in fn.blocks:
        if not block.stmts or not isinstance(block.stmts[-1], Terminator):
            yield block, None, "the block does not end in a terminator"
        for stmt in block.stmts[:-1]:
            if isinstance(stmt, Terminator | Phi):
                yield block, stmt, "a terminator or a phi is in the middle of the block"
        last = block.terminator
        counts = {Goto: 1, Branch: 2, Return: 0, Unreachable: 0}
        wanted = len(last.cases) + 1 if isinstance(last, Switch) else counts[type(last)]
        if len(last.targets) != wanted:
            yield block, last, f"there should be {wanted} targets"
        if len(last.weights) not in (0, wanted):
            yield block, last, "there should be a count for each target"


def _edges(fn: Function) -> Iterator[Fault]:
    allowed = set(fn.blocks[1:])
    for block in fn.blocks:
        if not allowed.issuperset(block.successors):
            yield block, block.terminator, "a target is the entry, or is not in the function"


def _phis(fn: Function) -> Iterator[Fault]:
    for block, preds in predecessors(fn.blocks).items():
        for phi in block.phis:
            if not len(phi.args) == len(phi.sources) == len(preds) or {*phi.sources} != {*preds}:
                names = ", ".join(map(label, preds))
                yield block, phi, f"the phi needs one entry for each of {names}"


def _types(fn: Function) -> Iterator[Fault]:
    wanted = [(Slot if isinstance(t, Aggregate) else t) for t in fn.signature.params]
    if [(Slot if isinstance(p, Slot) else p.type) for p in fn.params] != wanted:
        yield fn.blocks[0], None, "the parameters do not match the signature"
    for block in fn.blocks:
        for stmt in (*block.phis, *block.stmts):
            if not all(_fits(arg) for arg in stmt.args if isinstance(arg, Const)):
                yield block, stmt, "a constant is not a value of its type"
            if not _is_well_typed(fn, stmt):
                result = f"{stmt.result.type} from " if stmt.result else ""
                types = ", ".join(str(arg.type) for arg in stmt.args)
                message = f"wrong number or types of operands: {result}({types})"
                yield block, stmt, message + _rule_for(stmt)


def _rule_for(stmt: Stmt) -> str:
    if not isinstance(stmt, Assign | Branch):
        return ""
    if len(stmt.args) != _ARITY[stmt.op]:
        return f"; '{stmt.op}' takes {_ARITY[stmt.op]}"
    if stmt.op in COMPARISONS or isinstance(stmt, Branch):
        return "; a comparison takes two of one type, of 32 bits or more, and gives an int"
    if stmt.op in SHIFTS:
        return "; a shift takes integers, and the first has the result's type, of 32 bits or more"
    if stmt.op in (*UNARY, *BINARY):
        return f"; '{stmt.op}' takes the result's own type, which must be one that it works on"
    return ""


def _fits(const: Const) -> bool:
    value = const.value
    if isinstance(value, float):
        is_single = value != value or to_single(value) == value
        return const.type is Type.F64 or (const.type is Type.F32 and is_single)
    return isinstance(value, int) and not const.type.is_float and const.type.wrap(value) == value


def _is_well_typed(fn: Function, stmt: Stmt) -> bool:
    types = [arg.type for arg in stmt.args]
    match stmt:
        case Assign():
            return _is_valid_operation(stmt.op, stmt.result.type, types)
        case Branch():
            return stmt.op in COMPARISONS and _is_valid_operation(stmt.op, Type.I32, types)
        case Phi():
            return all(type is stmt.result.type for type in types)
        case Load() | Store():
            *place, moved = [*types, stmt.result.type] if stmt.result else types
            is_address = len(place) == 1 + bool(stmt.access.scale) and {*place} <= {*_WORDS}
            return is_address and moved is stmt.access.type
        case Blit():
            return len(types) in (1, 2) and {*types} <= {*_WORDS}
        case Call():
            return _is_valid_call(stmt, types)
        case Builtin():
            return len(types) == _BUILTIN_ARITY.get(stmt.name, len(types))
        case Switch():
            if len(types) != 1 or types[0].is_float or len({*stmt.cases}) != len(stmt.cases):
                return False
            return all(types[0].wrap(case) == case for case in stmt.cases)
        case Return():
            return types in ([], [_passed_as(fn.signature.result)])
    return True


def _passed_as(type: Type | Aggregate | None) -> Type | None:
    return Type.PTR if isinstance(type, Aggregate) else type


def _is_valid_call(call: Call, types: list[Type]) -> bool:
    returns = call.signature.result
    wanted = [Type.PTR, *map(_passed_as, call.signature.params)]
    wanted += [Type.PTR] * isinstance(returns, Aggregate)
    return types == wanted and (call.result is None or call.result.type is returns)


def _is_valid_operation(op: str, result: Type, types: list[Type]) -> bool:
    if len(types) != _ARITY.get(op):
        return False
    first, last = types[0], types[-1]
    if op in CONVERSIONS:
        return op == "convert" or first.size == result.size
    if op == "select":
        return not first.is_float and types[1] is last is result
    if op in COMPARISONS:
        return first is last and first.size >= 4 and result is Type.I32
    if op in ("copy", "add", "sub") and {result, first, last} <= {*_WORDS}:
        return True
    if op == "copy":
        return first is result
    if op in SHIFTS:
        return first is result and result.size >= 4 and not (first.is_float or last.is_float)
    if not (first is last is result and result.size >= (8 if op == "mulh" else 4)):
        return False
    return op in ("neg", "add", "sub", "mul", "div") or result.is_float == (op in FLOAT_ONLY)


def _names(fn: Function) -> Iterator[Fault]:
    known: dict[int, Var | Slot] = {local.number: local for local in (*fn.params, *fn.slots)}
    for block in fn.blocks:
        for stmt in (*block.phis, *block.stmts):
            for value in (stmt.result, *stmt.args):
                if isinstance(value, Var) and known.setdefault(value.number, value) is not value:
                    yield block, stmt, f"{show(value)} shares its number with something else"
                slot = value.of if isinstance(value, Address) else None
                if isinstance(slot, Slot) and known.get(slot.number) is not slot:
                    yield block, stmt, "a slot is not one of the function's"


def _dominance(fn: Function) -> Iterator[Fault]:
    if not fn.is_ssa:
        yield from ((b, b.phis[0], "a phi outside SSA form") for b in fn.blocks if b.phis)
        return
    dominators = Dominators(fn.blocks[0])
    yield from (
        (b, None, "the block is unreachable") for b in fn.blocks if b not in dominators.parent
    )
    defined: dict[Value | Slot, tuple[Block, int]] = dict.fromkeys(fn.params, (fn.blocks[0], -1))
    for block in fn.blocks:
        for position, stmt in enumerate((*block.phis, *block.stmts)):
            if stmt.result:
                if stmt.result in defined:
                    yield block, stmt, f"{show(stmt.result)} is assigned twice"
                defined[stmt.result] = block, position

    def reaches(var: Var, block: Block, position: float) -> bool:
        if var not in defined:
            return False
        home, at = defined[var]
        return at < position if home is block else dominators.dominates(home, block)

    for block in fn.blocks:
        for position, stmt in enumerate((*block.phis, *block.stmts)):
            for i, arg in enumerate(stmt.args):
                use = (
                    (stmt.sources[i], float("inf")) if isinstance(stmt, Phi) else (block, position)
                )
                if isinstance(arg, Var) and not reaches(arg, *use):
                    yield block, stmt, f"no definition of {show(arg)} dominates this use"

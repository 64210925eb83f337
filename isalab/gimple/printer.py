"""Print GIMPLE much as GCC's dumps do, in a form that `parser` reads back.

A constant has a C-like suffix (`5ul`, `0B` for a pointer) only where its place does not give its
type. What C notation would hide follows the statement in brackets: `x_2 = p_1->y; [offset 4]`.
"""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from isalab.gimple.ir import (
    COMPARISONS,
    SHIFTS,
    Address,
    Asm,
    Assign,
    Blit,
    Block,
    Branch,
    Builtin,
    Call,
    Const,
    Function,
    Global,
    Goto,
    Inlining,
    Load,
    Phi,
    Return,
    Slot,
    Stmt,
    Store,
    Switch,
    Terminator,
    Unit,
    Value,
    Var,
)
from isalab.gimple.types import Aggregate, Signature, Type
from isalab.listing import Line

INFIX = {
    **{"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%", "mulh": "h*"},
    **{"and": "&", "or": "|", "xor": "^", "shl": "<<", "shr": ">>"},
    **{"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="},
}
PREFIX = {"neg": "-", "not": "~"}
NAMED = {"abs": "ABS_EXPR", "sqrt": "SQRT_EXPR", "bitcast": "VIEW_CONVERT_EXPR"}
NAMED |= {op: f"{op.upper()}_EXPR" for op in ("floor", "ceil", "trunc", "round")}
SUFFIXES = dict(zip(Type, ("c", "uc", "s", "us", "i", "u", "l", "ul", "B", "f", "d"), strict=True))
SYMBOL = r"\.?[^\W\d][\w$]*(?:\.\d+)*"
# A symbol that could be taken for one of these words, or for a local, is printed as @"name".
_RESERVED = re.compile(r"MEM|PHI|Inf|NaN|\w+_EXPR|\.[A-Z_]+|u?(char|short|int|long)|ptr|slot")
_ROW = re.compile(r"(\S.{0,63}$|\S.{0,62}|\S+)(?:, |$)")  # as many names as fit a line
_LIKE_A_LOCAL = re.compile(r"\w*_\d+")


@dataclass
class _Printed:
    """A function's last text. The explorer prints every stage, and most passes change little."""

    state: list[object] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    statements: dict[Stmt, tuple[object, Line]] = field(default_factory=dict)  # with their states
    names: dict[Var | Slot, tuple[str, Type | None]] = field(default_factory=dict)


_PRINTED: WeakKeyDictionary[Function, _Printed] = WeakKeyDictionary()


def print_unit(unit: Unit) -> list[Line]:
    lines = [Line(_global(variable), variable.origin) for variable in unit.globals.values()]
    lines += [Line(f"__asm__ ({json.dumps(text)});", origin) for text, origin in unit.assembly]
    for fn in unit.functions.values():
        lines += [Line("")] * bool(lines) + print_function(fn)
    return lines


def print_function(fn: Function) -> list[Line]:
    last = _PRINTED.get(fn) or _PRINTED.setdefault(fn, _Printed())
    blocks = [[_state(stmt) for stmt in block.phis + block.stmts] for block in fn.blocks]
    slots = [(slot, slot.size, slot.align) for slot in fn.slots]
    numbers = [block.number for block in fn.blocks]
    state: list[object] = [_heading(fn), fn.origin, slots, numbers, blocks]
    if state != last.state:
        last.state, last.lines = state, _function_lines(fn, blocks, last)
    return [*last.lines]


def _state(stmt: Any) -> object:
    """All that a statement's line depends on, which is far quicker to compare than to print."""
    kind, var = type(stmt), stmt.result
    if kind is Assign:
        detail = stmt.op
    elif kind is Load or kind is Store:
        detail = stmt.access
    elif kind is Goto or kind is Branch:
        detail = getattr(stmt, "op", ""), stmt.weights, [target.number for target in stmt.targets]
    elif kind is Phi:
        detail = [source.number for source in stmt.sources]
    elif kind is Call:
        detail = stmt.signature, stmt.callees
    else:
        detail = Printer().statement(stmt)
    return kind, detail, stmt.origin, stmt.args[:], var and (var, var.number, var.name, var.type)


def _function_lines(fn: Function, states: list[list[object]], last: _Printed) -> list[Line]:
    variables, known = _variables(fn), last.statements
    names = {
        v: (local_name(v), getattr(v, "type", None)) for v in (*variables, *fn.params, *fn.slots)
    }
    if any(last.names.get(local, name) != name for local, name in names.items()):
        known.clear()  # a statement's state does not show that an operand was renamed
    last.names |= names
    printer = Printer(frozenset(name for name, _ in names.values()), fn)
    lines = [Line(_heading(fn), fn.origin), Line("{")]
    lines += [Line("  " + text) for text in _declarations(fn, variables)]
    for block, its_states in zip(fn.blocks, states, strict=True):
        lines += [Line("")] * (len(lines) > 2) + [Line(f"  {label(block)}:")]
        for stmt, state in zip(block.phis + block.stmts, its_states, strict=True):
            was, line = known.get(stmt, (None, None))
            if line is None or was != state:
                line = Line("  " + printer.statement(stmt), stmt.origin)
                if _stands_alone(stmt):
                    known[stmt] = state, line
            lines.append(line)
    return [*lines, Line("}")]


def _stands_alone(stmt: Stmt) -> bool:
    """Whether its text owes nothing to the function's result type, or to its locals' names."""
    names = [arg.of for arg in stmt.args if type(arg) is Address and type(arg.of) is str]
    return type(stmt) is not Return and not any(map(_LIKE_A_LOCAL.fullmatch, names))


def show(item: Stmt | Value) -> str:
    """A statement or a value alone, for a remark or a message."""
    printer = Printer()
    if isinstance(item, Stmt):
        return printer.statement(item).partition("; [")[0].removesuffix(";")
    return printer.value(item, item.type)


def label(block: Block) -> str:
    return f"<bb {block.number}>"


def local_name(local: Var | Slot) -> str:
    return f"{local.name or ('D' if isinstance(local, Slot) else '')}_{local.number}"


def evident_signature(result: Var | None, args: Sequence[Value]) -> Signature:
    """The signature that a call has unless it says otherwise."""
    return Signature(result.type if result else None, tuple(arg.type for arg in args))


def operand_type(op: str, result: Type, args: Sequence[Value], position: int) -> Type | None:
    """The type that a constant operand has unless it says otherwise; None for int or double."""
    if op in COMPARISONS:
        other = args[1 - position]
        return None if isinstance(other, Const) else other.type
    if op in ("convert", "bitcast") or (op, position) == ("select", 0):
        return None
    if op in SHIFTS and position == 1:
        return None
    return Type.I64 if result is Type.PTR else result


class Printer:
    def __init__(self, locals: frozenset[str] = frozenset(), fn: Function | None = None) -> None:
        self.locals = locals
        self.returns = fn.signature.result if fn else None

    def statement(self, stmt: Stmt) -> str:
        defines = f"{local_name(stmt.result)} = " if stmt.result else ""
        match stmt:
            case Assign():
                return f"{defines}{self._expression(stmt.op, stmt.result.type, stmt.args)};"
            case Load() | Store():
                return self._access(stmt)
            case Phi():
                entries = zip(stmt.args, stmt.sources, strict=False)
                texts = [f"{self.value(a, stmt.result.type)}({b.number})" for a, b in entries]
                return f"{defines}PHI <{', '.join(texts)}>"
            case Blit():
                areas = [f"MEM <char[{stmt.size}]> [{self.value(arg)}]" for arg in stmt.args]
                source = areas[1] if len(areas) > 1 else "{}"
                return f"{areas[0]} {_becomes(stmt.is_volatile)} {source}; [align {stmt.align}]"
            case Call():
                return defines + self._call(stmt)
            case Asm():
                return defines + self._asm(stmt)
            case Builtin():
                return f"{defines}.{stmt.name.upper()} ({', '.join(map(self.value, stmt.args))});"
        return self._terminator(stmt) + _weights(stmt)

    def value(self, value: Value, expected: Type | None = None) -> str:
        if isinstance(value, Var):
            return local_name(value)
        if isinstance(value, Const):
            return _constant(value, expected)
        name = self._object(value)
        return f"&{name}[{value.offset}B]" if value.offset else f"&{name}"

    def _object(self, address: Address) -> str:
        if isinstance(address.of, Slot):
            return local_name(address.of)
        return f'@"{address.of}"' if address.of in self.locals else _symbol(address.of)

    def _expression(self, op: str, type: Type, args: Sequence[Value]) -> str:
        texts = [self.value(arg, operand_type(op, type, args, i)) for i, arg in enumerate(args)]
        if op in INFIX:
            return f" {INFIX[op]} ".join(texts)
        if op in PREFIX:
            return PREFIX[op] + (f"({texts[0]})" if isinstance(args[0], Const) else texts[0])
        if op in NAMED:
            return f"{NAMED[op]} <{texts[0]}>"
        if op == "select":
            return "{} ? {} : {}".format(*texts)
        return f"({type}) {texts[0]}" if op == "convert" else texts[0]

    def _access(self, stmt: Load | Store) -> str:
        access = stmt.access
        place, notes = self._place(stmt)
        if access.alias_class != access.type.alias_class:
            notes.append(f'alias "{access.alias_class}"')
        if access.cleared:
            notes.append(f'cleared "{access.cleared}"')
        if isinstance(stmt, Load):
            left, right = local_name(stmt.result), place
        else:
            left, right = place, self.value(stmt.args[-1])
        text = f"{left} {_becomes(access.is_volatile)} {right};"
        return f"{text} [{', '.join(notes)}]" if notes else text

    def _place(self, stmt: Load | Store) -> tuple[str, list[str]]:
        """The memory that is accessed, in C's notation if it has one, and what that leaves out."""
        access, base = stmt.access, stmt.args[0]
        offset, size = access.offset, access.type.size
        index = self.value(stmt.args[1], Type.I64) if access.scale else ""
        if isinstance(base, Address):
            offset, base = offset + base.offset, Address(base.of)
        name = self._object(base) if isinstance(base, Address) else self.value(base)
        if not isinstance(base, Const):
            if access.member:
                notes = [f"scale {access.scale}"] * bool(index)
                notes += [f"offset {offset}"] * bool(offset)
                path = f"[{index}]." if index else "->" if isinstance(base, Var) else "."
                return name + path + access.member, notes
            if not index and not offset:
                return "*" * isinstance(base, Var) + name, []
            if not index and offset % size == 0:
                return f"{name}[{offset // size}]", []
            if access.scale == size and not offset:
                return f"{name}[{index}]", []
        terms = [self.value(base), *[f"{index} * {access.scale}"] * bool(index)]
        return f"MEM[{' + '.join(terms + [str(offset)] * bool(offset))}]", []

    def _asm(self, stmt: Asm) -> str:
        template, constraints, clobbers, is_volatile = stmt.text
        parts = [[template], constraints, clobbers]
        quoted = " : ".join(", ".join(map(json.dumps, part)) for part in parts)
        args = ", ".join(map(self.value, stmt.args))
        return f"__asm__{' __volatile__' * is_volatile} ({quoted} : {args});"

    def _call(self, call: Call) -> str:
        callee, *args = call.args
        if isinstance(callee, Address) and not callee.offset:
            name = self._object(callee)
        else:
            name = f"(*{self.value(callee)})"
        text = f"{name} ({', '.join(map(self.value, args))});"
        if call.callees:
            text += f" [callees {', '.join(f'{_symbol(to)} {n}' for to, n in call.callees)}]"
        if call.signature == evident_signature(call.result, args):
            return text
        params = _with_dots([*map(_type, call.signature.params)], call.signature)
        return f"{text} [as {_type(call.signature.result)} ({params})]"

    def _terminator(self, stmt: Stmt) -> str:
        match stmt:
            case Goto():
                return f"goto {label(stmt.targets[0])};"
            case Branch():
                test = self._expression(stmt.op, Type.I32, stmt.args)
                return "if ({}) goto {}; else goto {};".format(test, *map(label, stmt.targets))
            case Switch():
                arms = zip(stmt.cases, stmt.targets, strict=False)
                cases = "".join(f", case {case}: {label(target)}" for case, target in arms)
                default = label(stmt.targets[-1])
                return f"switch ({self.value(stmt.args[0])}) <default: {default}{cases}>"
            case Return():
                expected = self.returns if isinstance(self.returns, Type) else None
                return " ".join(["return", *[self.value(a, expected) for a in stmt.args]]) + ";"
        return ".UNREACHABLE;"


def _weights(stmt: Stmt) -> str:
    weights = stmt.weights if isinstance(stmt, Terminator) else ()
    return f" [counts {', '.join(map(str, weights))}]" if weights else ""


def _constant(const: Const, expected: Type | None) -> str:
    value, type = const.value, const.type
    text = repr(value)
    if not math.isfinite(value):
        text = "-" * (math.copysign(1, value) < 0) + ("Inf" if math.isinf(value) else "NaN")
    usual = expected or (Type.F64 if type.is_float else Type.I32)
    return text if type is usual and type is not Type.PTR else text + SUFFIXES[type]


def _becomes(is_volatile: bool) -> str:
    return "={v}" if is_volatile else "="


@lru_cache(maxsize=4096)
def _symbol(name: str) -> str:
    is_plain = re.fullmatch(SYMBOL, name) and not _RESERVED.fullmatch(name)
    return name if is_plain else f'@"{name}"'


def _type(type: Type | Aggregate | None) -> str:
    if isinstance(type, Aggregate):
        members = "".join(f", {offset}: {member or 'other'}" for offset, member in type.members)
        return f"struct <size {type.size}, align {type.align}{members}>"
    return str(type or "void")


def _with_dots(params: list[str], signature: Signature) -> str:
    if signature.named is not None:
        params.insert(signature.named, "...")
    return ", ".join(params)


def _linkage(definition: Function | Global) -> str:
    linkage = "static " * (not definition.is_exported) + "weak " * definition.is_weak
    return linkage + "used " * definition.is_used


INLINING: dict[Inlining, str] = {
    "never": "noinline ",
    "allowed": "",
    "asked": "inline ",
    "always": "always_inline ",
}


def _heading(fn: Function) -> str:
    params = [
        f"{_type(type)} {'restrict ' * (isinstance(p, Var) and p.is_restrict)}{local_name(p)}"
        for p, type in zip(fn.params, fn.signature.params, strict=False)
    ]
    traits = _linkage(fn) + INLINING[fn.inlining] + "calls_setjmp " * fn.calls_setjmp
    start = traits + _type(fn.signature.result)
    count = "" if fn.count is None else f" [count {fn.count}]"
    return f"{start} {_symbol(fn.name)} ({_with_dots(params, fn.signature)}){count}"


def _variables(fn: Function) -> list[Var]:
    used = {v for s in fn.statements() for v in (s.result, *s.args) if isinstance(v, Var)}
    return sorted(used.difference(fn.params), key=lambda var: var.number)


def _declarations(fn: Function, variables: list[Var]) -> Iterator[str]:
    for slot in fn.slots:
        yield f"slot {local_name(slot)}[{slot.size}]; [align {slot.align}]"
    for type in Type:
        if names := ", ".join([local_name(var) for var in variables if var.type is type]):
            yield from (f"{type} {row};" for row in _ROW.findall(names))


def _global(variable: Global) -> str:
    text = f"{_linkage(variable)}{'const ' * variable.is_readonly}"
    text += f"char {_symbol(variable.name)}[{variable.size}]"
    if data := variable.data.rstrip(b"\0"):
        text += f' = "{_escaped(bytes(data))}"'
    pointers = [f", {at}: {Printer().value(to)}" for at, to in variable.pointers.items()]
    return f"{text}; [align {variable.align}{''.join(pointers)}]"


@lru_cache(maxsize=1024)
def _escaped(data: bytes) -> str:
    return data.decode("latin-1").translate(_ESCAPES)


_ESCAPES = {byte: f"\\x{byte:02x}" for byte in range(256) if not 32 <= byte < 127}
_ESCAPES |= {ord("\n"): "\\n", ord('"'): '\\"', ord("\\"): "\\\\"}

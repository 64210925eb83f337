"""Read back what `printer` writes, so that a pass can be tried on GIMPLE written by hand.

The text has one statement a line, and `//` starts a comment. A function is taken to be in SSA
form unless the caller says otherwise.
"""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar, cast, get_args

from isalab.diagnostics import CompileError, Diagnostic, Origin
from isalab.gimple.evaluate import to_single
from isalab.gimple.ir import (
    Access,
    Address,
    Asm,
    AsmText,
    Assign,
    Blit,
    Block,
    Branch,
    Builtin,
    BuiltinName,
    Call,
    Const,
    Function,
    Global,
    Goto,
    Load,
    Phi,
    Return,
    Slot,
    Stmt,
    Store,
    Switch,
    Terminator,
    Unit,
    Unreachable,
    Value,
    Var,
)
from isalab.gimple.printer import (
    INFIX,
    INLINING,
    NAMED,
    PREFIX,
    SUFFIXES,
    SYMBOL,
    evident_signature,
    operand_type,
    usual_alias_class,
)
from isalab.gimple.types import Aggregate, Signature, Type

T = TypeVar("T")
Operand = Value | str  # a number stays text until its place gives its type

_TYPES = {type.spelling: type for type in Type}
_TYPE = rf"(?:{'|'.join(_TYPES)})\b"
_NUMBER = r"(-?(?:Inf|NaN|\d+(?:\.\d+)?(?:e[-+]?\d+)?))([a-zB]*)"
_NAME = rf'@"[^"]*"|{SYMBOL}'
_STRING = r'"(?:[^"\\]|\\.)*"'
_INFIX = {sign: op for op, sign in INFIX.items()}
_OPERATOR = "|".join(re.escape(sign) for sign in sorted(_INFIX, key=len, reverse=True))
_BUILTINS = "|".join(rf"\.{name.upper()}\b" for name in get_args(BuiltinName) if name != "asm")


def parse_unit(text: str, name: str = "<gimple>", is_ssa: bool = True) -> Unit:
    unit, body = Unit(name), None
    for number, source in enumerate(text.splitlines(), 1):
        line = Cursor(source, Origin(name, number, 1))
        if line.is_over() or line.take(r"\{"):
            continue
        if body and line.take(r"\}"):
            body.finish(line)
            body = None
        elif body:
            body.parse_line(line)
        else:
            body = _definition(line, unit, is_ssa)
        if not line.is_over():
            raise line.error("the end of the line")
    if body:
        raise line.error("'}'")
    return unit


class Cursor:
    """A line, and how far it has been read."""

    def __init__(self, text: str, origin: Origin) -> None:
        self.text, self.origin, self.at = text, origin, 0

    def take(self, pattern: str) -> str:
        match = re.compile(rf"\s*({pattern})").match(self.text, self.at)
        self.at = match.end() if match else self.at
        return match[1] if match else ""

    def sees(self, pattern: str) -> bool:
        return bool(re.compile(rf"\s*(?:{pattern})").match(self.text, self.at))

    def need(self, pattern: str, what: str = "") -> str:
        if text := self.take(pattern):
            return text
        raise self.error(what or "'{}'".format(pattern.replace("\\", "")))

    def is_over(self) -> bool:
        return self.sees("//|$")

    def error(self, expected: str) -> CompileError:
        origin = self.origin._replace(column=self.at + 1)
        return CompileError(Diagnostic(origin, "error", f"expected {expected}", self.text))

    def integer(self) -> int:
        return int(self.need(r"-?\d+", "a whole number"))

    def name(self) -> str:
        return self.need(_NAME, "a name")

    def string(self) -> str:
        try:
            return str(json.loads(self.need(_STRING, "a string")))
        except ValueError:
            raise self.error("a string with valid escapes") from None

    def items(self, item: Callable[[], T], end: str) -> list[T]:
        found: list[T] = []
        while not self.take(end):
            if found:
                self.need(",")
            found.append(item())
        return found

    def notes(self) -> dict[str, str]:
        """What follows a statement, as in `; [offset 4, alias "int"]`."""
        self.need(";")
        pairs = self.items(self._note, r"\]") if self.take(r"\[") else []
        return dict(pairs)

    def _note(self) -> tuple[str, str]:
        key = self.need(
            "align|offset|scale|alias|cleared", "align, offset, scale, alias or cleared"
        )
        is_text = key in ("alias", "cleared")
        return key, self.need(_STRING, "a string")[1:-1] if is_text else str(self.integer())

    def type(self) -> Type | Aggregate | None:
        if self.take(r"void\b"):
            return None
        if not self.take("struct <size"):
            return _TYPES[self.need(_TYPE, "a type")]
        size, _, align = self.integer(), self.need(", align"), self.integer()
        members = []
        while self.take(","):
            offset, _, spelling = self.integer(), self.need(":"), self.need(r"\w+", "a type")
            members.append((offset, _TYPES.get(spelling)))
        self.need(">")
        return Aggregate(size, align, tuple(members))

    def signature(self, result: Type | Aggregate | None, names: list[str] | None) -> Signature:
        """Read parameters in parentheses, and their names too if there is a list for them."""

        def param() -> Type | Aggregate | None:
            if self.take(r"\.\.\."):
                return None
            if not (type := self.type()):
                raise self.error("a parameter that is not void")
            if names is not None:
                names.append(self.take("restrict ") + self.name())
            return type

        self.need(r"\(")
        params = self.items(param, r"\)")
        named = params.index(None) if None in params else None
        return Signature(result, tuple(type for type in params if type), named)

    def address(self, slots: dict[str, Slot]) -> Address:
        self.need("&")
        name = self.name()
        offset = int(self.take(r"\[-?\d+B\]")[1:-2] or 0)
        return Address(slots.get(name) or _symbol(name), offset)


def _symbol(name: str) -> str:
    return name[2:-1] if name.startswith("@") else name


def _definition(line: Cursor, unit: Unit, is_ssa: bool) -> "Body | None":
    is_exported, is_weak = not line.take("static "), bool(line.take("weak "))
    is_readonly = bool(line.take("const "))
    word = line.take("|".join(filter(None, INLINING.values())))
    type, name = line.type(), _symbol(line.name())
    if line.take(r"\["):
        size, _ = line.integer(), line.need(r"\]")
        text = line.need(_STRING, "a string")[1:-1] if line.take("=") else ""
        line.need(r"; \[align")
        variable = unit.globals[name] = Global(name, size, line.integer(), line.origin)
        variable.data = text.encode().decode("unicode_escape").encode("latin-1")
        while line.take(","):
            offset, _ = line.integer(), line.need(":")
            variable.pointers[offset] = line.address({})
        line.need(r"\]")
        variable.is_readonly = is_readonly
        variable.is_exported, variable.is_weak = is_exported, is_weak
        return None
    names: list[str] = []
    fn = unit.functions[name] = Function(name, line.signature(type, names), line.origin)
    fn.is_exported, fn.is_weak, fn.is_ssa = is_exported, is_weak, is_ssa
    fn.inlining = next(kind for kind, spelling in INLINING.items() if spelling == word)
    if line.take(r"\[count"):
        fn.count, _ = line.integer(), line.need(r"\]")
    return Body(fn, names, line)


class Body:
    """The function that is being read."""

    def __init__(self, fn: Function, params: list[str], line: Cursor) -> None:
        self.fn, self.line = fn, line
        self.variables: dict[str, Var] = {}
        self.slots: dict[str, Slot] = {}
        self.blocks: dict[int, Block] = {}
        for name, type in zip(params, fn.signature.params, strict=True):
            if isinstance(type, Aggregate):
                fn.params.append(self._declare_slot(name, type.size, type.align))
            else:
                fn.params.append(var := self._declare(name.removeprefix("restrict "), type))
                var.is_restrict = name.startswith("restrict ")

    def finish(self, line: Cursor) -> None:
        if missing := sorted(self.blocks.keys() - {block.number for block in self.fn.blocks}):
            raise line.error(f"<bb {missing[0]}> before the end of the function")
        self.fn.slots = sorted(self.slots.values(), key=lambda slot: slot.number)
        self.fn.last_block_number = max(self.blocks, default=1)

    def _numbered(self, name: str) -> tuple[str, int]:
        stem, underscore, digits = name.rpartition("_")
        if not (underscore and digits.isdecimal()):
            raise self.line.error(f"a name that ends in a number, such as {name}_1")
        self.fn.last_number = max(self.fn.last_number, int(digits))
        return stem, int(digits)

    def _declare(self, name: str, type: Type) -> Var:
        stem, number = self._numbered(name)
        return self.variables.setdefault(name, Var(number, type, stem))

    def _declare_slot(self, name: str, size: int, align: int) -> Slot:
        stem, number = self._numbered(name)
        slot = self.slots.setdefault(name, Slot(number, size, align, "" if stem == "D" else stem))
        slot.size, slot.align = size, align
        return slot

    def parse_line(self, line: Cursor) -> None:
        self.line = line
        if line.take("slot "):
            name, _, size, _ = line.name(), line.need(r"\["), line.integer(), line.need(r"\]")
            self._declare_slot(name, size, int(line.notes().get("align", 1)))
        elif spelling := line.take(_TYPE):
            line.items(lambda: self._declare(line.name(), _TYPES[spelling]), ";")
        elif line.sees("<bb") or not self.fn.blocks:
            self.fn.blocks.append(self._label())
            line.need(":")
        elif isinstance(stmt := self._terminator() or self._statement(), Phi):
            self.fn.blocks[-1].phis.append(stmt)
        else:
            self.fn.blocks[-1].stmts.append(stmt)
            if isinstance(stmt, Terminator) and line.take(r"\[counts"):
                stmt.weights = tuple(line.items(line.integer, r"\]"))

    def _block(self) -> Block:
        number = self.line.integer()
        return self.blocks.setdefault(number, Block(number))

    def _label(self) -> Block:
        _, block, _ = self.line.need("<bb"), self._block(), self.line.need(">")
        return block

    def _goto(self) -> Block:
        _, block, _ = self.line.need("goto"), self._label(), self.line.need(";")
        return block

    def _operand(self) -> Operand:
        if self.line.sees("&"):
            return self.line.address(self.slots)
        if number := self.line.take(_NUMBER + r"(?![\w$])"):
            return number
        if variable := self.variables.get(self.line.take(_NAME)):
            return variable
        raise self.line.error("a declared variable, a constant or an address")

    def _typed(self, operand: Operand, expected: Type | None = None) -> Value:
        if not isinstance(operand, str):
            return operand
        digits, suffix = cast(re.Match[str], re.fullmatch(_NUMBER, operand)).groups()
        is_whole = digits.lstrip("-").isdecimal()
        usual = expected or (Type.I32 if is_whole else Type.F64)
        type = next((t for t, s in SUFFIXES.items() if s == suffix), None) if suffix else usual
        if type is None or not (is_whole or type.is_float):
            raise self.line.error(f"a constant of the right type, not {operand}")
        if type.is_float:
            return Const(to_single(float(digits)) if type is Type.F32 else float(digits), type)
        return Const(int(digits), type)

    def _value(self, expected: Type | None = None) -> Value:
        return self._typed(self._operand(), expected)

    def _operands(self, op: str, type: Type, operands: list[Operand]) -> list[Value]:
        untyped = [Const(0, type) if isinstance(each, str) else each for each in operands]
        return [self._typed(o, operand_type(op, type, untyped, i)) for i, o in enumerate(operands)]

    def _terminator(self) -> Stmt | None:
        line, origin = self.line, self.line.origin
        if line.sees("goto "):
            return Goto(None, [], origin, [self._goto()])
        if line.take(r"if \("):
            a, op, b = (
                self._operand(),
                _INFIX[line.need(_OPERATOR, "a comparison")],
                self._operand(),
            )
            _, first, _, second = line.need(r"\)"), self._goto(), line.need("else"), self._goto()
            return Branch(None, self._operands(op, Type.I32, [a, b]), origin, [first, second], op)
        if line.take(r"switch \("):
            value, _, default = self._value(), line.need(r"\) <default:"), self._label()
            switch = Switch(None, [value], origin, [default], [])
            while line.take(", case"):
                switch.cases.append(line.integer())
                line.need(":")
                switch.targets.insert(-1, self._label())
            line.need(">")
            return switch
        if line.take(r"return\b"):
            type = self.fn.signature.result
            values = line.items(lambda: self._value(type if isinstance(type, Type) else None), ";")
            return Return(None, values, origin, [])
        return Unreachable(None, [], origin, []) if line.take(r"\.UNREACHABLE;") else None

    def _statement(self) -> Stmt:
        line, start = self.line, self.line.at
        result = self.variables.get(line.take(_NAME))
        if not (result and (becomes := line.take(r"=(?:\{v\})?"))):
            line.at = start
            return self._call(None) or self._blit() or self._store()
        return self._call(result) or self._load(result, becomes != "=") or self._assignment(result)

    def _call(self, result: Var | None) -> Stmt | None:
        line = self.line
        if opening := line.take(r"__asm__(?: __volatile__)? \("):
            template, _ = line.string(), line.need(":")
            constraints, clobbers = (tuple(line.items(line.string, ":")) for _ in range(2))
            text = AsmText(template, constraints, clobbers, "volatile" in opening)
            return Asm(result, line.items(self._value, r"\);"), line.origin, "asm", text)
        if name := line.take(_BUILTINS):
            line.need(r"\(")
            args = line.items(self._value, r"\);")
            return Builtin(result, args, line.origin, cast(BuiltinName, name[1:].lower()))
        if line.take(r"\(\*"):
            callee, _ = self._value(), line.need(r"\)")
        elif line.sees(rf"(?:{_NAME}) \("):
            callee = Address(_symbol(line.name()))
        else:
            return None
        line.need(r"\(")
        args = line.items(self._value, r"\);")
        signature = evident_signature(result, args)
        if line.take(r"\[as "):
            signature, _ = line.signature(line.type(), None), line.need(r"\]")
        return Call(result, [callee, *args], line.origin, signature)

    def _blit(self) -> Blit | None:
        line, area = self.line, r"MEM <char\[\d+\]> \["
        if not (opening := line.take(area)):
            return None
        args = [self._value()]
        is_volatile = "v" in line.need(r"\] =(?:\{v\})?", "'] ='")
        if not line.take(r"\{\}"):
            _, source, _ = line.need(area, "a source"), self._value(), line.need(r"\]")
            args.append(source)
        size, align = int(re.sub(r"\D", "", opening)), int(line.notes().get("align", 1))
        return Blit(None, args, line.origin, size, align, is_volatile)

    def _load(self, result: Var, is_volatile: bool) -> Load | None:
        line, start = self.line, self.line.at
        name = line.take(_NAME)
        is_place = (
            line.sees(r"\[|->|\.") if name in self.variables else name and line.sees(r"[;\[.]")
        )
        line.at = start
        if line.sees(_NUMBER + r"(?![\w$])") or not (is_place or line.sees(r"\*")):
            return None
        args, access = self._place(), self._access
        return Load(result, args[0], line.origin, access(args, result.type, is_volatile))

    def _store(self) -> Store:
        place = self._place()
        is_volatile, value = "v" in self.line.need(r"=(?:\{v\})?", "'='"), self._value()
        access = self._access(place, value.type, is_volatile)
        return Store(None, [*place[0], value], self.line.origin, access)

    def _place(self) -> tuple[list[Value], Access | str]:
        """The base and any index; then the whole access after `MEM`, or else the member's name."""
        line = self.line
        if line.take(r"\*"):
            return [self._value()], ""
        if line.take(r"MEM\["):
            args, access = [self._value()], Access(Type.U8)
            if line.take(r"\+(?= \S+ \*)"):
                args.append(self._value(Type.I64))
                line.need(r"\*")
                access = replace(access, scale=line.integer())
            access = replace(access, offset=line.integer() if line.take(r"\+") else 0)
            line.need(r"\]")
            return args, access
        name = line.name()
        args = [self.variables.get(name) or Address(self.slots.get(name) or _symbol(name))]
        if line.take(r"\["):
            args.append(self._value(Type.I64))
            line.need(r"\]")
        return args, line.need(r"[\w$.]+", "a member") if line.take(r"->|\.") else ""

    def _access(
        self, place: tuple[list[Value], Access | str], type: Type, is_volatile: bool
    ) -> Access:
        (args, shape), notes = place, self.line.notes()
        kind = notes.get("alias", usual_alias_class(type))
        cleared = notes.get("cleared", "")
        if isinstance(shape, Access):
            return Access(type, shape.offset, shape.scale, is_volatile, kind, "", cleared)
        offset, scale = int(notes.get("offset", 0)), int(notes.get("scale", type.size))
        if len(args) > 1 and not shape and isinstance(index := args[1], Const):
            offset = int(index.value) * scale
            del args[1]
        scale = scale if len(args) > 1 else 0
        return Access(type, offset, scale, is_volatile, kind, shape, cleared)

    def _assignment(self, result: Var) -> Stmt:
        line = self.line
        if line.take("PHI <"):
            entries = line.items(lambda: self._phi_entry(result.type), ">")
            return Phi(result, [e[0] for e in entries], line.origin, [e[1] for e in entries])
        op, operands = self._expression()
        line.need(";")
        return Assign(result, self._operands(op, result.type, operands), line.origin, op)

    def _phi_entry(self, type: Type) -> tuple[Value, Block]:
        value, _, block, _ = (
            self._value(type),
            self.line.need(r"\("),
            self._block(),
            self.line.need(r"\)"),
        )
        return value, block

    def _expression(self) -> tuple[str, list[Operand]]:
        line = self.line
        if line.take(rf"\({_TYPE}\)"):
            return "convert", [self._operand()]
        for op, opening in (*NAMED.items(), *PREFIX.items()):
            if not line.sees(_NUMBER) and line.take(opening):
                bracket, operand = line.take("[<(]"), self._operand()
                if bracket:
                    line.need("[>)]", "a closing bracket")
                return op, [operand]
        first = self._operand()
        if line.take(r"\?"):
            chosen, _, other = self._operand(), line.need(":"), self._operand()
            return "select", [first, chosen, other]
        sign = line.take(_OPERATOR)
        return (_INFIX[sign], [first, self._operand()]) if sign else ("copy", [first])

"""Read back what `printer` writes, so that a pass can be tried on GIMPLE written by hand.

The text has one statement a line, and `//` starts a comment. A function is taken to be in SSA
form unless the caller says otherwise.
"""

import json
import re
from collections.abc import Callable, Container
from dataclasses import replace
from functools import lru_cache
from typing import TypeVar, cast, get_args

from isalab.diagnostics import CompileError, Diagnostic, Origin, did_you_mean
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
)
from isalab.gimple.types import Aggregate, Signature, Type

T = TypeVar("T")
Operand = Value | str  # a number stays text until its place gives its type

_TYPES = {type.spelling: type for type in Type}
_TYPE = rf"(?:{'|'.join(_TYPES)})\b"
_NUMBER = r"(-?(?:Inf|NaN|\d{1,400}(?:\.\d+)?(?:e[-+]?\d+)?))([a-zB]*)"
_NAME = rf'@"[^"]*"|{SYMBOL}'
_STRING = r'"(?:[^"\\]|\\.)*"'
_INFIX = {sign: op for op, sign in INFIX.items()}
_OPERATOR = "|".join(re.escape(sign) for sign in sorted(_INFIX, key=len, reverse=True))
_BUILTINS = "|".join(rf"\.{name.upper()}\b" for name in get_args(BuiltinName) if name != "asm")
_LOCAL = re.compile(r"\w*_\d+")
MAX_ALIGN = 1 << 28


def parse_unit(
    text: str, name: str = "<gimple>", is_ssa: bool = True, by_hand: Container[int] = ()
) -> Unit:
    """On the lines `by_hand`, an unknown name such as `t_1` is a slip, and not another file's."""
    unit, body = Unit(name), None
    for number, source in enumerate(text.splitlines(), 1):
        line = Cursor(source, Origin(name, number, 1))
        if line.is_over() or (not (body and body.fn.blocks) and line.take(r"\{")):
            pass
        elif body and line.take(r"\}"):
            body.finish(line)
            body = None
        elif body:
            body.parse_line(line, unit.globals if number in by_hand else None)
        else:
            body = _definition(line, unit, is_ssa)
        if not line.is_over():
            raise line.error("the end of the line")
    if body:
        raise line.error("'}'")
    return unit


@lru_cache(maxsize=256)
def _after_spaces(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\s*({pattern})")


class Cursor:
    """A line, and how far it has been read."""

    def __init__(self, text: str, origin: Origin) -> None:
        self.text, self.origin, self.at = text, origin, 0

    def take(self, pattern: str) -> str:
        if not (match := _after_spaces(pattern).match(self.text, self.at)):
            return ""
        self.at = match.end()
        return match[1]

    def sees(self, pattern: str) -> bool:
        return bool(_after_spaces(pattern).match(self.text, self.at))

    def need(self, pattern: str, what: str = "") -> str:
        if text := self.take(pattern):
            return text
        raise self.error(what or "'{}'".format(pattern.replace("\\", "")))

    def is_over(self) -> bool:
        return self.sees("//|$")

    def error(self, expected: str) -> CompileError:
        self.take(r"(?=\S)")
        return self.fault(f"expected {expected}")

    def fault(self, message: str, back: int = 0) -> CompileError:
        """The caret is `back` characters ahead of where reading has got to."""
        origin = self.origin._replace(column=self.at + 1 - back)
        return CompileError(Diagnostic(origin, "error", message, self.text))

    def integer(self) -> int:
        return int(self.need(r"-?\d{1,30}(?!\d)", "a whole number"))

    def size(self) -> int:
        return int(self.need(r"\d{1,18}(?!\d)", "a size"))

    def alignment(self, value: int) -> int:
        if not 0 < value <= MAX_ALIGN or value.bit_count() != 1:
            raise self.fault(f"an alignment is a power of two, and {value} is not")
        return value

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

    def noted_alignment(self) -> int:
        return self.alignment(int(self.notes().get("align", 1)))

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
        size, _, align = self.size(), self.need(", align"), self.alignment(self.integer())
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
        offset = int(self.take(r"\[-?\d{1,20}B\]")[1:-2] or 0)
        return Address(slots.get(name) or _symbol(name), offset)


def _symbol(name: str) -> str:
    return name[2:-1] if name.startswith("@") else name


def _definition(line: Cursor, unit: Unit, is_ssa: bool) -> "Body | None":
    if line.take(r"__asm__ \("):
        unit.assembly.append((line.string(), line.origin))
        line.need(r"\);")
        return None
    is_exported, is_weak = not line.take("static "), bool(line.take("weak "))
    is_used, is_readonly = bool(line.take("used ")), bool(line.take("const "))
    word = line.take("|".join(filter(None, INLINING.values())))
    calls_setjmp = bool(line.take("calls_setjmp "))
    type, name = line.type(), _symbol(line.name())
    if name in unit.globals or name in unit.functions:
        raise line.fault(f"'{name}' is already defined", len(name))
    if line.take(r"\["):
        if type is not Type.I8:
            raise line.fault(f"a global is given in bytes, as in 'char {name}[8]; [align 8]'", 1)
        variable = unit.globals[name] = _global(line, name)
        variable.is_readonly, variable.is_used = is_readonly, is_used
        variable.is_exported, variable.is_weak = is_exported, is_weak
        return None
    names: list[str] = []
    fn = unit.functions[name] = Function(name, line.signature(type, names), line.origin)
    fn.is_exported, fn.is_weak, fn.is_used, fn.is_ssa = is_exported, is_weak, is_used, is_ssa
    fn.inlining = next(kind for kind, spelling in INLINING.items() if spelling == word)
    fn.calls_setjmp = calls_setjmp
    if line.take(r"\[count"):
        fn.count, _ = line.size(), line.need(r"\]")
    return Body(fn, names, line)


def _global(line: Cursor, name: str) -> Global:
    size, _ = line.size(), line.need(r"\]")
    text = line.need(_STRING, "a string")[1:-1] if line.take("=") else ""
    try:
        data = text.encode(errors="surrogateescape").decode("unicode_escape").encode("latin-1")
    except UnicodeError:
        raise line.fault(r"an escape is one such as \n or \x7f", len(text) + 2) from None
    if len(data) > size:
        raise line.fault(f"{len(data)} bytes do not fit in {name}[{size}]", len(text) + 2)
    line.need(r"; \[align")
    variable = Global(name, size, line.alignment(line.integer()), line.origin, data)
    while line.take(","):
        offset, _ = line.size(), line.need(":")
        if offset + 8 > size:
            raise line.fault(f"a pointer at {offset} does not fit in {name}[{size}]")
        variable.pointers[offset] = line.address({})
    line.need(r"\]")
    return variable


class Body:
    """The function that is being read."""

    def __init__(self, fn: Function, params: list[str], line: Cursor) -> None:
        self.fn, self.line = fn, line
        self.variables: dict[str, Var] = {}
        self.slots: dict[str, Slot] = {}
        self.blocks: dict[int, Block] = {}
        self.mentions: dict[int, tuple[Cursor, int]] = {}  # where each block is first named
        self.globals: Container[str] | None = None
        for name, type in zip(params, fn.signature.params, strict=True):
            if isinstance(type, Aggregate):
                fn.params.append(self._declare_slot(name, type.size, type.align))
            else:
                fn.params.append(var := self._declare(name.removeprefix("restrict "), type))
                var.is_restrict = name.startswith("restrict ")

    def finish(self, line: Cursor) -> None:
        if missing := sorted(self.blocks.keys() - {block.number for block in self.fn.blocks}):
            line, line.at = self.mentions[missing[0]]
            raise line.error(f"<bb {missing[0]}> to be a block of this function")
        self.fn.slots = sorted(self.slots.values(), key=lambda slot: slot.number)
        self.fn.last_block_number = max(self.blocks, default=1)

    def _numbered(self, name: str) -> tuple[str, int]:
        stem, underscore, digits = name.rpartition("_")
        if not (underscore and digits.isdecimal() and len(digits) < 10):
            raise self.line.error(f"a name that ends in a number, such as {name}_1")
        self.fn.last_number = max(self.fn.last_number, int(digits))
        return stem, int(digits)

    def _declare(self, name: str, type: Type) -> Var:
        stem, number = self._numbered(name)
        if (var := self.variables.setdefault(name, Var(number, type, stem))).type is not type:
            raise self.line.fault(f"'{name}' is already declared as {var.type}", len(name))
        return var

    def _declare_slot(self, name: str, size: int, align: int) -> Slot:
        stem, number = self._numbered(name)
        slot = self.slots.setdefault(name, Slot(number, size, align, "" if stem == "D" else stem))
        slot.size, slot.align = size, align
        return slot

    def parse_line(self, line: Cursor, globals: Container[str] | None) -> None:
        """If `globals` are given, no other may have a name like a local's."""
        self.line, self.globals = line, globals
        if line.take("slot "):
            name, _, size, _ = line.name(), line.need(r"\["), line.size(), line.need(r"\]")
            self._declare_slot(name, size, line.noted_alignment())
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
                stmt.weights = tuple(line.items(line.size, r"\]"))

    def _block(self) -> Block:
        start, number = self.line.at, self.line.integer()
        self.mentions.setdefault(number, (self.line, start))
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
        if variable := self.variables.get(name := self.line.take(_NAME)):
            return variable
        if not name:
            raise self.line.error("a declared variable, a constant or an address")
        raise self._undeclared(name)

    def _undeclared(self, name: str) -> CompileError:
        hint = did_you_mean(name, self.variables, 0.8) or "; declare it at the top of the function"
        return self.line.fault(f"expected a declared variable, not '{name}'{hint}", len(name))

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
            a, op = self._operand(), _INFIX[line.need(_OPERATOR, "a comparison")]
            b = self._operand()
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
        signature, callees = evident_signature(result, args), []
        if line.take(r"\[callees "):
            callees = line.items(lambda: (_symbol(line.name()), line.size()), r"\]")
        if line.take(r"\[as "):
            signature, _ = line.signature(line.type(), None), line.need(r"\]")
        return Call(result, [callee, *args], line.origin, signature, tuple(callees))

    def _blit(self) -> Blit | None:
        line, area = self.line, r"MEM <char\[\d{1,18}\]> \["
        if not (opening := line.take(area)):
            return None
        args = [self._value()]
        is_volatile = "v" in line.need(r"\] =(?:\{v\})?", "'] ='")
        if not line.take(r"\{\}"):
            _, source, _ = line.need(area, "a source"), self._value(), line.need(r"\]")
            args.append(source)
        size = int(re.sub(r"\D", "", opening))
        return Blit(None, args, line.origin, size, line.noted_alignment(), is_volatile)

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
        is_local = name in self.variables or name in self.slots
        if (
            self.globals is not None
            and _LOCAL.fullmatch(name)
            and not (is_local or name in self.globals)
        ):
            raise self._undeclared(name)
        args = [self.variables.get(name) or Address(self.slots.get(name) or _symbol(name))]
        if line.take(r"\["):
            args.append(self._value(Type.I64))
            line.need(r"\]")
        return args, line.need(r"[\w$.]+", "a member") if line.take(r"->|\.") else ""

    def _access(
        self, place: tuple[list[Value], Access | str], type: Type, is_volatile: bool
    ) -> Access:
        (args, shape), notes = place, self.line.notes()
        kind = notes.get("alias", type.alias_class)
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
        value = self._value(type)
        _, block, _ = self.line.need(r"\("), self._block(), self.line.need(r"\)")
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

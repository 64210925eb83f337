"""Read the meaning of a row, written in Python's syntax, as RTL effects. Nothing is executed.

    rt = sext32(rs + imm)            operands by name; any operation of `OPERATIONS` as a call
    mem64[rs + imm] = rt             memory
    hi = 0; reg[31] = pc + 8         special registers by name, other fixed registers by number
    sum = rs + rt; rd = sum          any other name is short for its expression
    if rs != rt: goto(target)        also trap("overflow"), syscall(), prefetch(address), pass
    rd = min(rs, rt)                 min, max, minu, maxu, abs, rotl and rotr are spelt out

`>>` is the logical shift, comparisons are signed, and a float literal is a double's bits.
"""

import ast
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from itertools import pairwise

from isalab.diagnostics import InputError, did_you_mean
from isalab.isa.evaluate import signed, substitute
from isalab.isa.expr import (
    GOTO,
    MEMORY_SIZES,
    OPERATIONS,
    PREFETCH,
    SYSCALL,
    TRAP,
    TRAP_CAUSES,
    Effect,
    Expr,
    Hole,
    Op,
    Reg,
    op,
)
from isalab.isa.floats import double_bits

_BINARY: dict[type[ast.AST], str] = {
    ast.Add: "plus", ast.Sub: "minus", ast.Mult: "mult", ast.LShift: "ashift",
    ast.RShift: "lshiftrt", ast.BitAnd: "and", ast.BitOr: "ior", ast.BitXor: "xor",
}  # fmt: skip
_COMPARISONS: dict[type[ast.AST], Callable[[Expr, Expr], Op]] = {
    ast.Eq: lambda a, b: op("eq", a, b),
    ast.NotEq: lambda a, b: op("ne", a, b),
    ast.Lt: lambda a, b: op("lt", a, b),
    ast.LtE: lambda a, b: op("le", a, b),
    ast.Gt: lambda a, b: op("lt", b, a),
    ast.GtE: lambda a, b: op("le", b, a),
}
_ACTIONS = {hole.name: hole for hole in (GOTO, TRAP, PREFETCH)}
SHORTHANDS = {
    "min": "a if a < b else b",
    "max": "a if b < a else b",
    "minu": "a if ltu(a, b) else b",
    "maxu": "a if ltu(b, a) else b",
    "abs": "-a if a < 0 else a",
    "rotl": "a << b | a >> 64 - b",
    "rotr": "a >> b | a << 64 - b",
}
_ADVICE: dict[type[ast.AST], str] = {
    **dict.fromkeys([ast.Div, ast.FloorDiv], "write div(a, b), udiv(a, b) or fdiv64(a, b)"),
    ast.Mod: "write mod(a, b) or umod(a, b)",
    **dict.fromkeys([ast.And, ast.Or], "join tests with & and |, each test in parentheses"),
    ast.Not: "write ~a, or a == 0",
    ast.Subscript: "memory is mem8[address], mem16, mem32, mem64 or memf32",
}


class MeaningError(InputError):
    """A fault at a line and column of a meaning."""

    def __init__(self, text: str, reason: str, line: int, column: int) -> None:
        super().__init__(f"in the meaning '{text}': {reason}")
        self.reason, self.line, self.column = reason, line, column


class _Reader:
    def __init__(self, text: str, operands: Iterable[str], registers: Iterable[Reg]) -> None:
        self.text = text
        self.registers = {reg.number: reg for reg in registers}
        special = [reg for reg in self.registers.values() if reg.bank == "special"]
        self.places: Mapping[str, Expr] = {reg.name.lstrip("$"): reg for reg in special} | {
            name: Hole(name) for name in operands
        }
        self.names: dict[str, Expr] = {**self.places, "pc": Hole("pc")}
        self.unused: dict[str, ast.stmt] = {}
        self.effects: list[Effect] = []

    def error(self, node: ast.stmt | ast.expr, message: str) -> MeaningError:
        return MeaningError(self.text, message, node.lineno, node.col_offset + 1)

    def statement(self, node: ast.stmt, when: Expr) -> None:
        match node:
            case ast.Assign([ast.Name(name)], value) if name not in self.places:
                if when != 1:
                    why = "a name cannot be set under an 'if'; write 'x = a if test else b'"
                    raise self.error(node, f"'{name}' is no operand or register, and {why}")
                self.names[name] = self.expression(value)
                self.unused[name] = node
            case ast.Assign([ast.Name() | ast.Subscript() as dest], value):
                self.effects.append(Effect(self.expression(dest), self.expression(value), when))
            case ast.Expr(ast.Call(ast.Name(name), [value], [])) if name in _ACTIONS:
                self.effects.append(Effect(_ACTIONS[name], self.expression(value), when))
            case ast.Expr(ast.Call(ast.Name("syscall"), [], [])):
                self.effects.append(Effect(SYSCALL, 0, when))
            case ast.If(test, body, otherwise):
                holds = self.expression(test)
                for branch, guard in (body, holds), (otherwise, op("eq", holds, 0)):
                    for inner in branch:
                        both = guard if when == 1 else op("if_then_else", when, guard, 0)
                        self.statement(inner, both)
            case ast.Pass():
                pass
            case _:
                advice = "an effect is written 'destination = value'"
                raise self.error(node, f"'{ast.unparse(node)}' is not an effect; {advice}")

    def expression(self, node: ast.expr) -> Expr:
        match node:
            case ast.Name(name):
                if name not in self.names:
                    raise self.error(node, f"'{name}' is unknown{did_you_mean(name, self.names)}")
                self.unused.pop(name, None)
                return self.names[name]
            case ast.BinOp(left, symbol, right) if type(symbol) in _BINARY:
                return op(_BINARY[type(symbol)], self.expression(left), self.expression(right))
            case ast.Call(ast.Name(code), args, []):
                return self.call(node, code, args)
            case ast.Subscript(ast.Name(code), address) if code in MEMORY_SIZES:
                return op(code, self.expression(address))
            case ast.Subscript(ast.Name("reg"), ast.Constant(int(n))) if n in self.registers:
                return self.registers[n]
            case ast.Constant(int(value)):
                if value.bit_length() > 64:
                    raise self.error(node, "this number has more than 64 bits")
                return signed(value)
            case ast.Constant(float(value)):
                return signed(double_bits(value))
            case ast.Constant(str(cause)) if cause in TRAP_CAUSES:
                return TRAP_CAUSES.index(cause)
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
                return self.expression(ast.copy_location(ast.Constant(-number), node))
            case ast.UnaryOp(ast.USub(), operand):
                return op("minus", 0, self.expression(operand))
            case ast.UnaryOp(ast.Invert(), operand):
                inner = self.expression(operand)
                return ~inner if isinstance(inner, int) else op("not", inner)
            case ast.IfExp(test, body, otherwise):
                return op("if_then_else", *map(self.expression, (test, body, otherwise)))
            case ast.Compare(first, symbols, rest) if {*map(type, symbols)} <= _COMPARISONS.keys():
                pairs = pairwise(map(self.expression, [first, *rest]))
                tests = [_COMPARISONS[type(s)](*p) for s, p in zip(symbols, pairs, strict=True)]
                return reduce(lambda a, b: op("and", a, b), tests)
        advice = _ADVICE.get(type(getattr(node, "op", node)))
        message = f"'{ast.unparse(node)}' is not an RTL expression"
        raise self.error(node, f"{message}; {advice}" if advice else message)

    def call(self, node: ast.expr, code: str, args: list[ast.expr]) -> Expr:
        if code not in OPERATIONS and code not in SHORTHANDS:
            hint = did_you_mean(code, [*OPERATIONS, *SHORTHANDS])
            raise self.error(node, f"'{code}' is not an operation{hint}")
        arity = OPERATIONS.get(code, 1 if code == "abs" else 2)
        if len(args) != arity:
            raise self.error(node, f"'{code}' takes {arity} arguments, not {len(args)}")
        values = list(map(self.expression, args))
        if code in SHORTHANDS:
            given = dict(zip("ab", values, strict=False))
            return substitute(parse_condition(SHORTHANDS[code], "ab"), given)
        return op(code, *values)


def parse_meaning(
    text: str, operands: Iterable[str], registers: Iterable[Reg]
) -> tuple[Effect, ...]:
    reader = _Reader(text, operands, registers)
    try:
        body = ast.parse(text).body
    except SyntaxError as error:
        message = "C's `test ? a : b` is written `a if test else b`" if "?" in text else error.msg
        raise MeaningError(text, message, error.lineno or 1, error.offset or 0) from None
    for statement in body:
        reader.statement(statement, 1)
    for name, node in reader.unused.items():  # most likely a misspelt destination
        raise reader.error(node, f"'{name}' is no operand or register, and is never used")
    return tuple(reader.effects)


def parse_condition(text: str, operands: Iterable[str]) -> Expr:
    """A test on integer operands, such as `pos + size <= 32`."""
    return _Reader(text, operands, ()).expression(ast.parse(text, mode="eval").body)

"""Evaluates the expression of an `#if`, in which every integer is 64 bits wide."""

from typing import NamedTuple

from isalab.cfront import literals
from isalab.cfront.cpp.tokens import Token
from isalab.cfront.errors import Warnings, fail
from isalab.cfront.signs import COMPARISONS, OPERATIONS, PRECEDENCE
from isalab.gimple.evaluate import operation
from isalab.gimple.types import Type


def _shift_left(a: int, count: int) -> int:
    return a << min(count, 64) if count >= 0 else a >> min(-count, 64)


class _Number(NamedTuple):
    value: int
    type: Type = Type.I64


def _common(a: _Number, b: _Number) -> Type:
    return Type.U64 if Type.U64 in (a.type, b.type) else Type.I64


def is_true(directive: Token, tokens: list[Token], warnings: Warnings) -> bool:
    """Whether a condition holds. Its macros, and `defined`, have been replaced already."""
    end = Token("EOF", "the end of the line", (tokens[-1] if tokens else directive).end)
    reader = _Reader([end, *tokens[::-1]], warnings)
    result = reader.expression(is_live=True)
    reader.expect("EOF", "an operator")
    return result.value != 0


class _Reader:
    """Where `is_live` is false, as to the right of `0 &&`, a division by zero is no error."""

    def __init__(self, pending: list[Token], warnings: Warnings) -> None:
        self.pending = pending
        self.warnings = warnings

    def expect(self, type: str, wanted: str) -> None:
        token = self.pending.pop()
        if token.type != type:
            fail(token.origin, f"expected {wanted} in the condition")

    def expression(self, is_live: bool) -> _Number:
        result = self.binary(1, is_live)
        if self.pending[-1].type == "CONDOP":
            self.pending.pop()
            first = self.expression(is_live and result.value != 0)
            self.expect("COLON", "':'")
            second = self.expression(is_live and result.value == 0)
            type = _common(first, second)
            result = _Number(type.wrap((first if result.value else second).value), type)
        if self.pending[-1].type == "COMMA":
            self.pending.pop()
            return self.expression(is_live)
        return result

    def binary(self, lowest: int, is_live: bool) -> _Number:
        left = self.unary(is_live)
        while (level := PRECEDENCE.get(self.pending[-1].value, 0)) >= lowest:
            op = self.pending.pop()
            is_decided = op.value == ("||" if left.value else "&&")
            right = self.binary(level + 1, is_live and not is_decided)
            if op.value in "/%" and right.value == 0:
                if is_live:
                    fail(op.origin, "division by zero in the condition")
                right = _Number(1, right.type)
            left = _apply(op.value, left, right)
        return left

    def unary(self, is_live: bool) -> _Number:
        token = self.pending.pop()
        if token.value in ("+", "-", "~", "!"):
            value, type = self.unary(is_live)
            if token.value == "!":
                return _Number(int(value == 0))
            return _Number(type.wrap({"+": value, "-": -value, "~": ~value}[token.value]), type)
        if token.type == "LPAREN":
            result = self.expression(is_live)
            self.expect("RPAREN", "')'")
            return result
        if token.is_name:
            if self.pending[-1].type == "LPAREN":
                fail(token.origin, f"'{token.value}' is not a macro that takes arguments")
            return _Number(0)
        if token.type == "CHAR_CONST":
            return _Number(literals.character(token.value, token.origin, self.warnings)[0])
        if token.type != "INT_CONST_DEC":
            fail(token.origin, "expected a value in the condition")
        number, _ = literals.number(token.value, token.origin, self.warnings)
        if isinstance(number, float):
            fail(token.origin, "a preprocessor condition cannot use a floating constant")
        is_unsigned = "u" in token.value.lower() or number >> 63
        return _Number(number, Type.U64 if is_unsigned else Type.I64)


def _apply(op: str, left: _Number, right: _Number) -> _Number:
    if op in ("<<", ">>"):
        count = right.value if op == "<<" else -right.value
        return _Number(left.type.wrap(_shift_left(left.value, count)), left.type)
    if op in ("&&", "||"):
        return _Number(int((all if op == "&&" else any)((left.value, right.value))))
    type = _common(left, right)
    value = operation(OPERATIONS[op], type, type)(type.wrap(left.value), type.wrap(right.value))
    return _Number(value, Type.I64 if op in COMPARISONS else type)

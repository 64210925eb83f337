"""The quantities of a problem: integers, or polynomials in symbols that stand for integers.

Text is parsed into a syntax tree, of which only arithmetic is read. sympy's own readers, `sympify`
and `parse_expr`, would run it as Python.
"""

import ast
import operator
import re
from itertools import islice
from numbers import Integral
from typing import TypeAlias

import sympy
from sympy import Expr

from isalab.diagnostics import InputError

MAX_LENGTH = 100  # characters of a text, and parts of an expression
MAX_BITS = 64
MAX_DEGREE = 8
NAME = re.compile(r"[A-Za-z][A-Za-z0-9]{0,15}(_[A-Za-z0-9]{1,15})?")
RESERVED = {"d": "the unknown", "k": "the age of a store", "a1": "a base", "a2": "a base"}
OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
GRAMMAR = "use whole numbers, names, +, -, *, ** and brackets, as in 2*h + 4"

Quantity: TypeAlias = int | str | Expr


class _Refused(Exception):
    """Why a quantity cannot be used."""


def quantity(place: str, value: object) -> Expr:
    """`value` as a sympy expression. `place` names it in an error."""
    try:
        if isinstance(value, str):
            value = _parse(value.strip())
        elif isinstance(value, Integral) and not isinstance(value, bool):
            value = sympy.Integer(int(value))
        if not isinstance(value, Expr):
            raise _Refused(f"give an integer, a symbol or a text, not a {type(value).__name__}")
        return _checked(value)
    except _Refused as reason:
        raise InputError(f"{place}: error: {reason}") from None


def _parse(text: str) -> Expr:
    if len(text) > MAX_LENGTH:
        raise _Refused(f"longer than the limit of {MAX_LENGTH} characters")
    unreadable = _Refused(f"cannot read {text!r}; {GRAMMAR}")
    # Python would warn of a number that runs into a word, as in `1if`.
    words = re.findall(r"\b\d\w*", text)
    if re.search(r"[^\w +*()-]", text, re.ASCII) or not all(map(_is_number, words)):
        raise unreadable

    def read(node: ast.expr) -> Expr:
        match node:
            case ast.Constant(value=int(number)) if not isinstance(number, bool):
                return sympy.Integer(number)
            case ast.Name(id=name):
                return sympy.Symbol(name, integer=True)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                return -read(operand) if isinstance(sign, ast.USub) else read(operand)
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                base, exponent = _checked(read(left)), read(right)
                if not (exponent.is_Integer and 0 <= exponent <= MAX_BITS):
                    raise _Refused(f"an exponent must be a number from 0 to {MAX_BITS}")
                return base**exponent
            case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATORS:
                return OPERATORS[type(op)](read(left), read(right))
        raise unreadable

    try:
        return read(ast.parse(text, mode="eval").body)
    except SyntaxError:
        raise unreadable from None


def _is_number(word: str) -> bool:
    return bool(re.fullmatch(r"\d+|0[xX][0-9a-fA-F]+", word))


def _checked(expression: Expr) -> Expr:
    parts = list(islice(sympy.preorder_traversal(expression), MAX_LENGTH + 1))
    if len(parts) > MAX_LENGTH:
        raise _Refused(f"more than the limit of {MAX_LENGTH} terms and factors")
    for part in parts:
        if part.is_Integer:
            if abs(int(part)) > 1 << MAX_BITS:
                raise _Refused(f"a number is beyond the limit of 2**{MAX_BITS}")
        elif part.is_Symbol:
            _check_symbol(part)
        elif not (part.is_Add or part.is_Mul or _is_whole_power(part)):
            raise _Refused(f"not a whole number for all values; {GRAMMAR}")
    if _degree(expression) > MAX_DEGREE:
        raise _Refused(f"the degree is beyond the limit of {MAX_DEGREE}")
    return expression


def _check_symbol(symbol: sympy.Symbol) -> None:
    if not NAME.fullmatch(symbol.name):
        raise _Refused("a name is up to 16 letters and digits, with perhaps a _subscript")
    if meaning := RESERVED.get(symbol.name.replace("_", "")):
        raise _Refused(f"{symbol.name} is {meaning} in the equations; choose another name")
    if symbol.is_integer is False:
        raise _Refused(f"{symbol.name} must be able to stand for an integer")


def _is_whole_power(part: Expr) -> bool:
    return bool(part.is_Pow and part.exp.is_Integer and part.exp >= 0)


def _degree(expression: Expr) -> int:
    """Found without multiplying out, which is the work that the limit guards against."""
    if expression.is_Pow:
        return _degree(expression.base) * int(expression.exp)
    degrees = [int(expression.is_Symbol), *map(_degree, expression.args)]
    return sum(degrees) if expression.is_Mul else max(degrees)

"""Checks GNU inline assembly, as far as is the same on every target.

Whether an operand is in memory, in an integer register or in a floating one is settled here.
The back end knows the other constraint letters, and the names of registers.
"""

import re

from isalab.cfront import literals, types
from isalab.cfront.check import expressions, operators
from isalab.cfront.check.context import Context
from isalab.cfront.check.conversions import decayed, is_lvalue
from isalab.cfront.errors import fail, refuse
from isalab.cfront.parse import syntax
from isalab.cfront.tree import Asm, Expr, Name, Sequence, Stmt, Symbol
from isalab.cfront.types import CType, Scalar, Void
from isalab.diagnostics import Origin, did_you_mean
from isalab.gimple.ir import ASM_OPERAND, AsmText

MOST_OPERANDS = 30  # as in GCC
_MEMORY = re.compile(r"ZC|[moVRQ<>]")


def text_of(cx: Context, node: syntax.Node) -> str:
    if not isinstance(node, syntax.Strings) or any(piece[0] != '"' for piece in node.pieces):
        fail(node.coord, "assembly must be given as a plain string literal")
    return literals.string(node.pieces, node.coord, cx.warnings)[0][:-1].decode(errors="replace")


def statement(cx: Context, node: syntax.Asm) -> list[Stmt]:
    template, origin = text_of(cx, node.template), node.coord
    if cx.function is None:
        if not node.is_basic:
            fail(origin, "outside a function, 'asm' cannot have operands")
        cx.assembly.append((template, origin))
        return []
    nodes = [*node.outputs, *node.inputs]
    if len(nodes) > MOST_OPERANDS:
        fail(origin, f"an 'asm' can have at most {MOST_OPERANDS} operands")
    names = {each.name: number for number, each in enumerate(nodes) if each.name}
    constraints: list[str] = []
    operands: list[Expr] = []
    for number, each in enumerate(nodes):
        if each.name and names[each.name] != number:
            fail(each.constraint.coord, f"two operands are named '{each.name}'")
        constraint, operand = _operand(cx, each, number < len(node.outputs), names)
        if constraint.isdecimal():
            _check_match(int(constraint), constraints, each.constraint.coord)
        constraints.append(constraint)
        operands.append(operand)
    if node.is_basic:
        template, clobbers = template.replace("%", "%%"), ["memory"]
    else:
        template = _numbered(template, names, len(nodes), node.template.coord)
        clobbers = [text_of(cx, each) for each in node.clobbers]
    is_volatile = node.is_volatile or not node.outputs
    return [Asm(origin, AsmText(template, (*constraints,), (*clobbers,), is_volatile), operands)]


def _number_of(name: str, names: dict[str, int], origin: Origin) -> int:
    if name not in names:
        fail(origin, f"no operand is named '{name}'{did_you_mean(name, names)}")
    return names[name]


def _numbered(template: str, names: dict[str, int], count: int, origin: Origin) -> str:
    """The template with `%[name]` as `%3`."""

    def numbered(found: re.Match[str]) -> str:
        modifier, operand, escape = found.groups("")
        if not operand and not escape:
            fail(origin, "'%' must be followed by an operand; write '%%' for the sign itself")
        if operand.isdecimal() and int(operand) >= count:
            fail(origin, f"there is no operand {found[0]}: this 'asm' has {count}, from %0")
        if operand.startswith("["):
            return f"%{modifier}{_number_of(operand[1:-1], names, origin):03}"
        return found[0]

    return ASM_OPERAND.sub(numbered, template)


def _operand(
    cx: Context, node: syntax.AsmOperand, is_output: bool, names: dict[str, int]
) -> tuple[str, Expr]:
    """A constraint without the choices that are not taken, and an lvalue, value or address."""
    origin, expr = node.constraint.coord, expressions.check(cx, node.expr)
    written = text_of(cx, node.constraint).partition(",")[0]  # the first alternative serves
    prefix = "".join(mark for mark in "=+&" if mark in written)
    letters = re.sub(r"[=+&%?!*\s]", "", written)
    if is_output and prefix not in ("=", "+", "=&", "+&"):
        fail(origin, "an output's constraint must have one of '=' and '+'")
    if prefix and not is_output:
        fail(origin, f"an input's constraint cannot have '{prefix[0]}'")
    if not letters:
        fail(origin, "this constraint allows nothing; did you mean 'r'?")
    others = _MEMORY.sub("", letters)
    allows_memory = others != letters or "g" in letters or "X" in letters
    is_whole = isinstance(expr.type, types.Record) or (
        is_output and not isinstance(expr.type, Scalar)
    )
    if allows_memory and (not others or is_whole):
        if not is_lvalue(expr):
            fail(expr.origin, "a memory operand must be a variable or another lvalue")
        return prefix[:1] + "m", operators.address(expr, expr.origin)
    if is_output:
        operators.check_modifiable(expr, "asm", expr.origin)
    expr = decayed(expr)
    if not isinstance(expr.type, Scalar):
        fail(expr.origin, f"'{expr.type}' cannot be in a register; use the constraint 'm'")
    if not is_output and re.fullmatch(r"\[\w+\]", others):
        return str(_number_of(others[1:-1], names, origin)), expr
    if not is_output and re.fullmatch(r"[0-9]{1,3}", others):
        return str(int(others)), expr
    if re.search(r"[^A-Za-z]", others):
        refuse(origin, f"the constraint '{written}' here")
    if isinstance(expr, Name) and expr.symbol.register:
        return prefix + _in_register(expr.symbol), expr
    is_float = "f" in others and (expr.type.scalar.is_float or not re.search("[rdgX]", others))
    return prefix + ("f" if is_float else others.replace("f", "")), expr


def _check_match(number: int, earlier: list[str], origin: Origin) -> None:
    if number >= len(earlier) or earlier[number][0] != "=" or earlier[number] == "=m":
        fail(origin, f"operand {number} is not a write-only output in a register, to be matched")
    if str(number) in earlier:
        fail(origin, f"another input already matches operand {number}")


def _in_register(symbol: Symbol) -> str:
    """The constraint for a variable that names its register."""
    return f"{'f' * types.scalar_of(symbol.type).is_float}{{{symbol.register}}}"


def name_register(cx: Context, symbol: Symbol, node: syntax.Node) -> list[Stmt]:
    """`register long x asm("$4")` is there as an operand, and starts with what that holds."""
    if "register" not in symbol.traits or not isinstance(symbol.type, Scalar):
        refuse(node.coord, "an 'asm' name for anything but a scalar 'register' variable")
    symbol.register = text_of(cx, node)
    text = AsmText("", ("=" + _in_register(symbol),), (), False)
    return [Asm(node.coord, text, [Name(symbol.type, node.coord, symbol)])]


def instruction(template: str, arguments: list[Expr], result: CType, origin: Origin) -> Expr:
    """A call of a function with the attribute `fp_instruction`. Its result is %0."""
    if isinstance(result, Void) or not all(
        isinstance(type, Scalar) for type in (result, *(each.type for each in arguments))
    ):
        fail(origin, "an 'fp_instruction' must take and give values that fit in registers")
    value = Name(result, origin, Symbol("", result, origin, "local"))
    template = _numbered(template, {}, 1 + len(arguments), origin)
    text = AsmText(template, ("=f", *["f"] * len(arguments)), (), False)
    return Sequence(result, origin, [Asm(origin, text, [value, *arguments])], value)

"""The forms in which the meaning of a user's own row can turn up in the compiler.

The built-in rows are written just as expansion spells things. A user writes `16 * ra`,
`ra & 0xFFFFFFFF` or `ra * 10`, so their meaning is brought to that spelling, or to several.
"""

from collections.abc import Iterator
from functools import reduce

from isalab.isa.evaluate import signed, simplify, substitute
from isalab.isa.expr import MEMORY_SIZES, Expr, Hole, Op, op
from isalab.isa.table import InstructionSet, Row
from isalab.rtl.ir import leaves

# The low 32 bits of these depend only on the low 32 bits of their arguments.
WRAPPING = frozenset(["plus", "minus", "mult", "ashift", "and", "ior", "xor", "not"])
SHIFTS = ("ashift", "lshiftrt", "ashiftrt")
_TESTS = ("eq", "ne", "lt", "le", "ltu", "leu")
_OR_EQUAL = {"lt": "le", "ltu": "leu", "le": "lt", "leu": "ltu"}


def why_unselectable(row: Row) -> str:
    """What keeps the compiler from ever using a row by its meaning; empty if nothing does."""
    parts = [leaf for effect in row.effects for expr in effect for leaf in leaves(expr)]
    dest, value, when = row.effects[0]
    if len(row.effects) > 1:
        return "it has several effects, and a pattern has one"
    for leaf in parts:
        if not isinstance(leaf, int) and not (isinstance(leaf, Hole) and leaf.name in row.operands):
            return f"it uses {getattr(leaf, 'name', leaf)}, which is none of its operands"
    if isinstance(dest, Op) and when != 1:
        return "it stores under a condition, which the compiler does with a branch"
    if not isinstance(dest, Op) and not isinstance(value, Op) and when == 1:
        return "it only copies a value, which the target has its own way to do"
    return ""


def as_shifts(expr: Expr) -> Expr:
    """Expansion spells `x * 8` as a shift, so patterns must too."""
    if not isinstance(expr, Op):
        return expr
    args = tuple(map(as_shifts, expr.args))
    if expr.code == "mult" and isinstance(args[1], int) and args[1].bit_count() == 1 < args[1]:
        return op("ashift", args[0], args[1].bit_length() - 1)
    return Op(expr.code, args)


def signed_digits(factor: int) -> list[tuple[int, int]]:
    """The fewest (sign, shift) terms that add up to a number: 7 is 8 - 1."""
    terms, count = [], 0
    while factor:
        if factor & 1:
            sign = 1 if factor == 3 else 2 - (factor & 3)
            terms.append((sign, count))
            factor -= sign
        factor, count = factor >> 1, count + 1
    return terms


def usual(expr: Expr, low_half: bool = False) -> Expr:
    """A simplified expression as expansion would write it. `low_half`: only those bits count."""
    if not isinstance(expr, Op):
        return expr
    inner = expr.code == "sext32" or (low_half and expr.code in WRAPPING)
    match result := Op(expr.code, tuple(usual(arg, inner) for arg in expr.args)):
        case Op("sext32" | "zext32", (value,)) | Op("and", (value, 0xFFFFFFFF)) if low_half:
            return value
        case Op("sext32", (Op("sext32") as value,)):
            return value
        case Op("and", (value, 0xFFFFFFFF)):
            return op("zext32", value)
        case Op("xor", (value, -1)):
            return op("not", value)
        case Op("minus", (value, int(number))):
            return op("plus", value, signed(-number))
        case Op("if_then_else", (test, *arms)) if getattr(test, "code", "") not in _TESTS:
            return op("if_then_else", op("ne", test, 0), *arms)
    return as_shifts(result)


def _by_shifts(expr: Expr) -> Expr:
    """With `x * 10` as `(x << 3) + (x << 1)`."""
    if not isinstance(expr, Op):
        return expr
    match result := Op(expr.code, tuple(map(_by_shifts, expr.args))):
        case Op("mult", (value, int(factor))) if factor > 0 and len(signed_digits(factor)) <= 2:
            (_, first), (sign, second) = sorted(signed_digits(factor), reverse=True)
            high, low = (op("ashift", value, n) if n else value for n in (first, second))
            return op("plus" if sign > 0 else "minus", high, low)
    return result


def _other_ties(expr: Expr) -> Expr:
    """A minimum or a maximum is the same whichever of two equal values it takes."""
    match expr:
        case Op("if_then_else", (Op(code, sides), *arms)) if code in _OR_EQUAL:
            if set(sides) == set(arms):
                return op("if_then_else", Op(_OR_EQUAL[code], sides), *arms)
    return Op(expr.code, tuple(map(_other_ties, expr.args))) if isinstance(expr, Op) else expr


def _terms(expr: Expr) -> list[Expr]:
    if isinstance(expr, Op) and expr.code == "plus":
        return [term for arg in expr.args for term in _terms(arg)]
    return [expr]


def _constant_last(expr: Expr, registers: set[Expr], in_addresses: set[str]) -> Expr:
    """With each address as the address check has it. The immediates in them are noted."""
    if not isinstance(expr, Op):
        return expr
    if expr.code not in MEMORY_SIZES:
        return Op(expr.code, tuple(_constant_last(a, registers, in_addresses) for a in expr.args))
    terms = sorted(_terms(expr.args[0]), key=lambda term: registers.isdisjoint(leaves(term)))
    if registers.isdisjoint(leaves(terms[-1])):
        in_addresses.update(leaf.name for leaf in leaves(terms[-1]) if isinstance(leaf, Hole))
    return op(expr.code, reduce(lambda total, term: op("plus", total, term), terms))


def spellings(row: Row, isa: InstructionSet) -> Iterator[tuple[Op, str, dict[str, Expr]]]:
    """Each tree to match, with the operand that it sets and the operands that it fixes."""
    if why_unselectable(row):
        return
    dest, value, when = row.effects[0]
    if isinstance(dest, Op):
        value = op("store", dest, value)
    elif when != 1:
        value = op("if_then_else", when, value, dest)
    name = dest.name if isinstance(dest, Hole) else ""
    registers: set[Expr] = {Hole(n) for n, operand in row.operands.items() if operand.bank}
    offsets: set[str] = set()
    value = _constant_last(value, registers, offsets)
    # An offset of 0 leaves no trace in an address.
    zeros: dict[str, Expr] = {n: 0 for n in offsets if 0 in row.operands[n].values}
    for fixed in [{}, zeros] if zeros else [{}]:
        plain = usual(simplify(substitute(value, fixed), isa))
        for tree in dict.fromkeys([plain, _by_shifts(plain), _other_ties(plain)]):
            named = {leaf.name for leaf in leaves(tree) if isinstance(leaf, Hole)}
            if isinstance(tree, Op) and named | {name, *fixed} >= row.operands.keys():
                yield tree, name, fixed

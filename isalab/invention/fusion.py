"""Two instructions as one: the fused meaning, and an `Instruction` that has it."""

from collections.abc import Callable
from typing import NamedTuple

from isalab.diagnostics import InputError
from isalab.invention.code import Code, Site
from isalab.invention.wording import meaning_text
from isalab.isa.evaluate import instantiate, simplify, substitute
from isalab.isa.expr import (
    COMMUTATIVE,
    GOTO,
    MEMORY_SIZES,
    Bank,
    Effect,
    Expr,
    Hole,
    Op,
    Reg,
    op,
    walk,
)
from isalab.isa.table import Format
from isalab.rtl.conditions import COMPARISONS, opposite
from isalab.rtl.ir import Insn
from isalab.rtl.spellings import usual
from isalab.targets.invention.encodings import slots
from isalab.targets.invention.instruction import Instruction
from isalab.targets.invention.rows import make_row
from isalab.targets.target import Target

RESULT, OFFSET = Hole("result"), Hole("disp")
OFFSETS = range(-128, 128)  # what fits beside three registers


class Fused(NamedTuple):
    """The sources are the holes "0", "1" and so on, so that equal pairs give equal values."""

    dest: Expr  # RESULT, memory, or GOTO, in which case `value` is the condition
    value: Expr
    sources: tuple[Bank, ...]
    result: Bank | None


def _with(expr: Expr, leaf: Callable[[Expr], Expr]) -> Expr:
    if isinstance(expr, Op):
        return Op(expr.code, tuple(_with(arg, leaf) for arg in expr.args))
    return leaf(expr)


def _with_offset_open(expr: Expr) -> Expr:
    """One instruction serves all the fields of a struct."""
    match expr:
        case Op(code, (Op("plus", (rest, int(n))),)) if code in MEMORY_SIZES and n in OFFSETS:
            return op(code, op("plus", rest, OFFSET))
        case Op(code, args):
            return Op(code, tuple(map(_with_offset_open, args)))
    return expr


def _value_first(expr: Expr, value: Reg) -> Expr:
    """So that `x + product` and `product + x` count as one pair."""
    if not isinstance(expr, Op):
        return expr
    args = tuple(_value_first(arg, value) for arg in expr.args)
    return Op(expr.code, args[::-1] if expr.code in COMMUTATIVE and args[1] is value else args)


def fuse(code: Code, site: Site) -> Fused | None:
    """None if either is a copy or does several things, so that there is nothing to learn."""

    def effects(insn: Insn, address: int) -> list[Effect]:
        found = instantiate(insn.row.effects, insn.operands, address, code.isa)
        return [] if any(_is_copy(each) for each in found) else found

    first = [e for e in effects(code[site.producer], site.producer) if e.dest is site.value]
    second = effects(code[site.consumer], site.consumer)
    if len(first) != 1 or first[0].when != 1 or len(second) != 1:
        return None
    dest, value, when = second[0]
    if (dest == GOTO) != (when != 1) or (isinstance(dest, Hole) and dest != GOTO):
        return None
    value = _value_first(when if dest == GOTO else value, site.value)
    sources: dict[tuple[Reg, bool], Hole] = {}

    def source(leaf: Expr, is_earlier: bool = False) -> Expr:
        if leaf is site.value and not is_earlier:
            return _with(first[0].value, lambda inner: source(inner, True))
        if not isinstance(leaf, Reg):
            return leaf
        key = leaf, is_earlier and leaf in site.stale
        return sources.setdefault(key, Hole(str(len(sources))))

    place = RESULT if isinstance(dest, Reg) else _with(dest, source)
    whole = usual(simplify(op("set", place, _with(value, source)), code.isa))
    accesses = sum(isinstance(part, Op) and part.code in MEMORY_SIZES for part in walk(whole))
    if accesses == 1 and len(sources) + isinstance(dest, Reg) <= 3:
        whole = _with_offset_open(whole)
    assert isinstance(whole, Op)
    place, value = whole.args
    match value:
        case Op("eq" | "ne" as test, (Op(inner) as flag, 0)) if inner in COMPARISONS:
            value = flag if test == "ne" else opposite(flag)
    banks = tuple(reg.bank for reg, _ in sources)
    return Fused(place, value, banks, dest.bank if isinstance(dest, Reg) else None)


def _is_copy(effect: Effect) -> bool:
    dest, value, _ = effect
    return isinstance(dest, Reg) and isinstance(value, Reg) and dest.bank == value.bank


def _names_in(format: Format, banks: list[Bank], has_result: bool) -> list[str] | None:
    """Register fields for these banks in turn; the format's last one goes to a result."""
    fields = format.fields
    places = [slot.names for slot in slots(format) if fields[slot.names[0]].bank]
    if len(places) < len(banks) or "fn" not in fields:
        return None
    if has_result:
        places = [*places[: len(banks) - 1], places[-1]]
    names = [
        next((name for name in place if fields[name].bank == bank), "")
        for place, bank in zip(places, banks, strict=False)
    ]
    return names if all(names) else None


def _fields(fused: Fused, target: Target) -> tuple[list[str], str]:
    """Names for the sources and then the result, and a format that has them."""
    banks = [*fused.sources, *filter(None, [fused.result])]
    has_offset = OFFSET in [*walk(fused.dest), *walk(fused.value)]
    for name, format in {} if has_offset else target.formats.items():
        if names := _names_in(format, banks, fused.result is not None):
            return names, name
    names = [f"{bank[0].replace('i', 'r')}{'abcdefgh'[n]}" for n, bank in enumerate(banks)]
    room = 26 - 5 * len(names)
    rest = f"disp:s{room - 3} fn:3" if has_offset else f"fn:{room}"
    return names, " ".join(["op:6", *(f"{name}:{name[0]}5" for name in names), rest])


def describe(fused: Fused, name: str, target: Target) -> tuple[str, Instruction | None]:
    """The meaning, and an instruction with it unless a user's own could not have it."""
    names, encoding = _fields(fused, target)
    sources, result = names[: len(fused.sources)], names[len(fused.sources) :]
    holes = {str(n): Hole(each) for n, each in enumerate(sources)}
    if result:
        holes[RESULT.name] = Hole(result[0])
    dest, value = (meaning_text(substitute(expr, holes)) for expr in fused[:2])
    if fused.dest == GOTO:
        return f"if {value}: goto(target)", None
    sources += [OFFSET.name] * ("disp:" in encoding)
    addition = target.isa.rows[0]  # its destination shows where this target writes one
    is_first = addition.effects[0].dest == Hole(next(iter(addition.operands)))
    syntax = f"{name} {','.join(result + sources if is_first else sources + result)}"
    meaning = f"{dest} = {value}"
    try:
        made = Instruction(syntax, meaning=meaning, encoding=encoding)
        make_row(made, target.isa, target.dialect, target.formats)
    except InputError:
        return meaning, None
    is_in_registers = "special" not in (*fused.sources, fused.result)
    return meaning, made if is_in_registers else None

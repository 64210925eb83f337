"""Selecting a user's own rows. They are tried first, and taken unless a built-in one does more.

Their patterns are kept apart from the target's, whose expanders therefore work as they always do.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

from isalab.isa.evaluate import signed, simplify, substitute
from isalab.isa.expr import Bank, Expr, Hole, Op, Reg, Sym, op
from isalab.isa.table import InstructionSet
from isalab.rtl import conditions
from isalab.rtl.ir import is_in_frame, leaves
from isalab.rtl.patterns import Bindings, Match, Matcher, Patterns
from isalab.rtl.spellings import SHIFTS, as_shifts

if TYPE_CHECKING:
    from isalab.rtl.select import Selector

REMARKS = "own-instruction"


class OwnMatcher(Matcher):
    """Also knows that C has many ways to write a shift's count, of which six bits matter."""

    def first(self, patterns: Patterns, bank: Bank | None, expr: Op) -> Match | None:
        found = (self.best(patterns, bank, expr, indexed=each) for each in (True, False))
        return max(filter(None, found), key=lambda each: each.pattern.size, default=None)

    def _argument(
        self, wanted: Op, index: int, expr: Expr, bound: Bindings, low_half: bool
    ) -> Bindings | None:
        part = wanted.args[index]
        if wanted.code in SHIFTS and index == 1 and not isinstance(part, int):
            return self._count(part, expr, bound) or self._match(part, expr, bound, False)
        match wanted:
            case Op("store", (Op("mem8" | "mem16" | "mem32"), Op())) if index == 1:
                low_half = True
        return self._match(part, expr, bound, low_half)

    def _match(self, wanted: Expr, expr: Expr, bound: Bindings, low_half: bool) -> Bindings | None:
        if isinstance(wanted, int) or id(wanted) in self._pattern.formulas:
            expr = self._see(expr)  # a constant may be in a register
        match wanted, self._see(expr):
            case Op("sext32", (Hole(name) as hole,)), Op("sext32", (Reg() as whole,)):
                # Any word would do as it is, unless the operand is needed unextended too.
                if list(leaves(self._pattern.tree)).count(hole) > 1:
                    return self._bind(name, whole, bound) or self._bind(name, expr, bound)
            case Op(code), Op("sext32" | "zext32", (inner,)) if low_half and code[1:] != "ext32":
                return self._match(wanted, inner, bound, True)
            case Op("if_then_else", (test, *arms)), Op("if_then_else", (given, *values)) if (
                low_half
            ):
                found = self._match(test, given, bound, False)
                for arm, value in zip(arms, values, strict=True):
                    found = None if found is None else self._match(arm, value, found, True)
                return found
        return super()._match(wanted, expr, bound, low_half)

    def _bind(self, name: str, expr: Expr, bound: Bindings) -> Bindings | None:
        """The linker and the frame's layout fill in the fields of built-in rows only."""
        if isinstance(expr, Sym) and name in self._pattern.immediates:
            return None
        found = super()._bind(name, expr, bound)
        if found is None and isinstance(seen := self._see(expr), int | Reg):
            return super()._bind(name, seen, bound)
        return found

    def _count(self, wanted: Expr, expr: Expr, bound: Bindings) -> Bindings | None:
        wanted = substitute(wanted, bound)
        holes = {leaf.name for leaf in leaves(wanted) if isinstance(leaf, Hole)}
        if not holes:
            is_same = self._linear(simplify(wanted, self._pattern.isa)) == self._linear(expr)
            return bound if is_same else None
        sign, value, offset = self._linear(expr)
        if not sign and len(holes) == 1:
            number = _counts(wanted, min(holes), self._pattern.isa).get(offset)
            return None if number is None else self._bind(min(holes), number, bound)
        match self._linear(wanted):
            case same_sign, Hole(name), same_offset if (same_sign, same_offset) == (sign, offset):
                return self._bind(name, value, bound)
        return None

    def _linear(self, count: Expr) -> tuple[int, Expr, int]:
        """A count as sign * value + offset, modulo 64."""
        sign, offset = 1, 0
        while True:
            match self._see(count):
                case int(number):
                    return 0, 0, (offset + sign * number) % 64
                case Op("sext32" | "zext32", (inner,)) | Op("and", (inner, 63)):
                    count = inner
                case Op("plus", (inner, int(number))):
                    count, offset = inner, offset + sign * number
                case Op("minus", (int(number), inner)):
                    count, sign, offset = inner, -sign, offset + sign * number
                case _:
                    return sign, count, offset % 64


@lru_cache(maxsize=256)
def _counts(formula: Expr, name: str, isa: InstructionSet) -> dict[int, int]:
    """For each count that a formula can give, the least operand for which it does."""
    results = {n: simplify(substitute(formula, {name: n}), isa) for n in reversed(range(65))}
    return {count % 64: n for n, count in results.items() if isinstance(count, int)}


def _forms(select: "Selector", expr: Op) -> Iterator[Op]:
    """The expression, and others that have the same value."""
    if expr.code in conditions.COMPARISONS:
        tests = conditions.forms(conditions.as_test(select, expr))
        yield from (test for test, sense in tests if sense)
    elif expr.code == "if_then_else":
        condition, yes, no = expr.args
        for test, sense in conditions.forms(conditions.as_test(select, condition)):
            yield op("if_then_else", test, *((yes, no) if sense else (no, yes)))
    else:
        yield from select.fused_forms(expr)
        yield expr


def _gain(found: Match) -> tuple[int, int]:
    return found.pattern.size - found.loose_constants, found.pattern.size


def _through_shared(select: "Selector", bank: Bank, expr: Op) -> Match | None:
    """A match that covers every use of some values, as `abs(a - b)` does those of `a - b`."""

    def see(part: Expr) -> Expr:
        if isinstance(part, Reg) and part in select.shared:
            return select.shared[part][0]
        return select.see(part)

    matcher = OwnMatcher(see, select.is_word, select.backend.needs_words)
    found = matcher.first(select.backend.own, bank, expr)
    covered: Counter[Reg] = Counter()
    pending: list[Expr] = [expr]
    while found and pending:
        if (part := pending.pop()) in found.bindings.values():
            continue
        if isinstance(part, Op):
            pending += part.args
        elif isinstance(part, Reg):
            covered[part] += 1
            pending += [see(part)] if covered[part] == 1 and see(part) is not part else []
    counts = ((select.shared[reg][1], n) for reg, n in covered.items() if reg in select.shared)
    return found if all(uses == n for uses, n in counts) else None


def match_value(select: "Selector", bank: Bank, expr: Op) -> Match | None:
    forms = list(_forms(select, expr))
    # Extending a 32-bit value changes nothing, and lets a row for 32 bits match it.
    is_word = bank == "int" and expr.code != "sext32" and select.is_word(expr)
    words = [op("sext32", form) for form in forms] if is_word else []
    matches = [select.own_matcher.first(select.backend.own, bank, each) for each in forms + words]
    matches += [_through_shared(select, bank, each) for each in forms + words]
    found = max(filter(None, matches), key=_gain, default=None)
    rivals = filter(None, (select.match(bank, form) for form in forms))
    return found if found and all(_gain(found) >= _gain(rival) for rival in rivals) else None


def _addresses(address: Expr) -> Iterator[tuple[Expr, bool]]:
    """Ways to write an address, each with whether it needs a register that is otherwise spared."""
    match address:
        case Op("plus", (Op("plus", (index, base)) as both, int(offset))):
            yield address, any(map(is_in_frame, both.args))
            if isinstance(base, Sym):
                yield op("plus", index, Sym(base.name, base.offset + offset)), True
            else:
                yield op("plus", index, op("plus", base, signed(offset))), True
        case _:
            yield address, any(map(is_in_frame, leaves(address)))


def match_access(
    select: "Selector", bank: Bank | None, operation: Callable[[Expr], Op], address: Expr
) -> Match | None:
    """A load or store that does all of an address's arithmetic, or at least its last addition."""
    if any(isinstance(leaf, Sym) and leaf.part for leaf in leaves(address)):
        return None
    matches = []
    for form, is_dearer in _addresses(address):
        found = select.own_matcher.first(select.backend.own, bank, operation(as_shifts(form)))
        if found and not found.loose_constants:
            codes = [value.code for value in found.bindings.values() if isinstance(value, Op)]
            if not (is_dearer and "ashift" in codes):
                matches.append(found)
    return max(matches, key=_gain, default=None)

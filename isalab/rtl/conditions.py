"""Comparisons, as branches, as values, and as choices between two values.

No target has every comparison. But `a <= 4` is also `a < 5`, and the opposite of `4 < a`, so the
forms are tried in turn and the cheapest that has a row is taken.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from isalab.isa.evaluate import signed
from isalab.isa.expr import Expr, Op, Reg, Sym, op
from isalab.rtl.patterns import Match
from isalab.rtl.spans import ANY

if TYPE_CHECKING:
    from isalab.rtl.select import Selector

_OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "le", "le": "lt", "ltu": "leu", "leu": "ltu"}
COMPARISONS = frozenset(_OPPOSITE)
FLOAT_COMPARISONS = frozenset(name + n for name in ("feq", "flt", "fle") for n in ("32", "64"))


def opposite(test: Op) -> Op:
    args = test.args if test.code in ("eq", "ne") else test.args[::-1]
    return Op(_OPPOSITE[test.code], args)


def _moved_by_one(test: Op) -> Op | None:
    """The same ordering against the next constant: `a <= 4` as `a < 5`."""
    code, (a, b) = test
    if code in ("eq", "ne"):
        return None
    least, greatest = (0, -1) if code[-1] == "u" else ANY
    step = 1 if code[:2] == "le" else -1
    if isinstance(b, int) and b != (greatest if step > 0 else least):
        return op(_OPPOSITE[code], a, signed(b + step))
    if isinstance(a, int) and a != (least if step > 0 else greatest):
        return op(_OPPOSITE[code], signed(a - step), b)
    return None


def forms(test: Op) -> Iterator[tuple[Op, bool]]:
    """Ways to decide a test, each with whether it holds when the test does."""
    for form, sense in (test, True), (opposite(test), False):
        yield form, sense
        if moved := _moved_by_one(form):
            yield moved, sense


def _cheapest(options: Iterator[tuple[Match | None, bool]]) -> tuple[Match, bool] | None:
    best = None
    for found, sense in options:
        if found and not found.loose_constants:
            return found, sense
        if found and not best:
            best = found, sense
    return best


def as_test(select: "Selector", value: Expr) -> Op:
    """A comparison that holds when the value is not zero. `(a < b) != 0` is `a < b`."""
    test = _comparison_in(select, value)
    if not test:
        return op("ne", value, 0)
    is_inverted = False
    while test.code in ("eq", "ne") and test.args[1] == 0:
        if not (inner := _comparison_in(select, test.args[0])):
            break
        test, is_inverted = inner, is_inverted != (test.code == "eq")
    return opposite(test) if is_inverted else test


def _comparison_in(select: "Selector", value: Expr) -> Op | None:
    seen = select.see(value)
    return seen if isinstance(seen, Op) and seen.code in COMPARISONS else None


def _by_row(select: "Selector", test: Op) -> tuple[Match, bool] | None:
    return _cheapest((select.match("int", form), sense) for form, sense in forms(test))


def _difference(select: "Selector", a: Expr, b: Expr) -> Expr:
    """Something that is zero exactly when a equals b."""
    if b == 0:
        return a
    if isinstance(b, int) and abs(b) < 0x8000:
        return select.reg(op("plus", a, -b))
    return select.reg(op("xor", a, b))


def _against_zero(select: "Selector", test: Op) -> Op:
    """An equal test of one register against zero, which every target can branch or select on."""
    by_row = _by_row(select, test)
    if test.code in ("eq", "ne") and (not by_row or by_row[0].loose_constants):
        return op(test.code, _difference(select, *test.args), 0)
    assert by_row, f"no instruction decides {test}"
    flag = select.fn.new_pseudo()
    select.place(by_row[0], flag)
    return op("ne" if by_row[1] else "eq", flag, 0)


def _of_floats(select: "Selector", test: Op) -> Op | None:
    """The comparison of floats whose outcome this test compares with zero, if there is one."""
    inner = select.see(test.args[0])
    is_outcome = test.code in ("eq", "ne") and test.args[1] == 0
    return (
        inner if is_outcome and isinstance(inner, Op) and inner.code in FLOAT_COMPARISONS else None
    )


def branch(select: "Selector", test: Op, label: Sym) -> None:
    """Go to the label if a comparison holds."""
    test = as_test(select, test)
    if floats := _of_floats(select, test):
        select.backend.branch_on_floats(select, floats, test.code == "ne", label)
        return
    alike = (form for form, sense in forms(test) if sense)
    direct = _cheapest((select.match(None, op("branch", form)), True) for form in alike)
    found = direct[0] if direct else select.match(None, op("branch", _against_zero(select, test)))
    assert found, f"no instruction branches on {test}"
    found.bindings.update(dict.fromkeys(found.pattern.immediates - set(found.bindings), label))
    select.place(found, None)


def set_flag(select: "Selector", dest: Reg, test: Op) -> None:
    """Set a register to 1 if a comparison holds, and otherwise to 0."""
    test = as_test(select, test)
    by_row = _by_row(select, test)
    if test.code in ("eq", "ne") and (not by_row or (test.code == "ne" and test.args[1] == 0)):
        gap = _difference(select, *test.args)
        set_flag(select, dest, op("ltu", gap, 1) if test.code == "eq" else op("ltu", 0, gap))
        return
    assert by_row, f"no instruction decides {test}"
    found, sense = by_row
    flag = dest if sense else select.fn.new_pseudo()
    select.place(found, flag)
    if not sense:
        select.set(dest, op("xor", flag, 1))


def set_choice(select: "Selector", dest: Reg, condition: Expr, yes: Expr, no: Expr) -> None:
    """Set a register to one of two values, without a branch."""

    def by_row(test: Op) -> tuple[Match, bool] | None:
        choices = (
            op("if_then_else", form, *((yes, no) if sense else (no, yes)))
            for form, sense in forms(test)
        )
        matches = [found for each in choices if (found := select.match(dest.bank, each))]
        # A row that overwrites one of the values is best given the one that is not needed again.
        matches.sort(key=lambda found: not _is_expendable(select, found))
        return _cheapest((found, True) for found in matches)

    test = as_test(select, condition)
    if floats := _of_floats(select, test):
        values = (yes, no) if test.code == "ne" else (no, yes)
        if select.backend.choose_on_floats(select, dest, floats, *values):
            return
    chosen = by_row(test) or by_row(_against_zero(select, test))
    if chosen:
        select.place(chosen[0], dest)
    else:  # floats, on a target that cannot choose between them by an integer
        select.set(dest, select.reg(op("if_then_else", condition, select.reg(yes), select.reg(no))))


def _is_expendable(select: "Selector", found: Match) -> bool:
    value = found.bindings.get(found.pattern.dest)
    return value in select.foldable if isinstance(value, Reg) else value != 0

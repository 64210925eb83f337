"""The closed form: for each case of the step's sign and of N, the d at which each pair collides."""

from typing import Any, NamedTuple

import sympy
from sympy import Expr, Symbol
from sympy.logic.boolalg import Boolean

from isalab.alias.equations import Equation, L, N, S, Shape, d, d1, d2, equation, h, k
from isalab.alias.problem import Pair, Problem
from isalab.diagnostics import InputError

MAX_ARCS = 10_000
MAX_EXPANDED = 256  # while there are symbols in it


class Every(Boolean):  # type: ignore[misc]
    """`Every(Lambda(k, test), first, last)`: the test holds for each k from first to last.

    sympy has no quantifier. This one turns into an `And` once its ends are numbers.
    """

    def __new__(cls, test: sympy.Lambda, first: Expr, last: Expr) -> Any:
        count = last - first + 1
        if count.is_Integer and (count <= MAX_EXPANDED or not test.free_symbols):
            if count > MAX_ARCS:
                raise InputError(f"iterations: error: over the limit of {MAX_ARCS:,} tests")
            return sympy.And(*(test(first + index) for index in range(count)))
        return super().__new__(cls, test, first, last)

    def _latex(self, printer: Any) -> str:
        test, first, last = self.args
        parts = map(printer._print, (test.variables[0], first, last, test.expr))
        return r"\bigwedge_{{{} = {}}}^{{{}}} \left({}\right)".format(*parts)


class Where(sympy.ConditionSet):  # type: ignore[misc]
    """A `ConditionSet` whose `subs` puts numbers into the condition, which sympy's does not."""

    def _eval_subs(self, old: Expr, new: Expr) -> sympy.Set:
        if old == self.sym:
            return self
        return Where(self.sym, self.condition.subs(old, new), self.base_set)


class Collision(NamedTuple):
    """A pair collides if `low <= d <= high`. If those have k, then for any k in `ages`."""

    pair: Pair
    equation: Equation
    values: dict[Symbol, Expr]  # of the equation's symbols
    low: Expr
    high: Expr

    @property
    def ages(self) -> tuple[Expr, Expr]:
        """The first and last k: how many iterations ago the overtaken stores were made."""
        return sympy.Integer(int(self.pair.is_load_first)), self.values[N]

    def avoided(self, modulus: Expr | None) -> Boolean:
        """The condition on d for no collision."""
        if modulus is None:
            test = sympy.Or(d < self.low, d > self.high)
        else:
            residue = sympy.Mod(d - self.low, modulus, evaluate=False)
            test = sympy.Gt(residue, self.high - self.low, evaluate=False)
        return Every(sympy.Lambda(k, test), *self.ages) if self.equation.shape == "each" else test


class Case(NamedTuple):
    """While `when` holds, d is safe if it avoids all these collisions."""

    when: Boolean
    is_backwards: bool
    collisions: list[Collision]

    def condition(self, modulus: Expr | None) -> Boolean:
        return sympy.And(self.when, *(each.avoided(modulus) for each in self.collisions))


def cases(problem: Problem) -> list[Case]:
    """Just one, unless the step or N has symbols."""
    step, count = problem.step, problem.iterations
    signs = [(step >= 0, False), (step < 0, True)]
    if problem.method == "exact" and not step.is_Integer:
        signs = [(sympy.true, False)]  # each store is taken alone, so their order is of no account
    splits = [(when, is_backwards, count, problem.pairs) for when, is_backwards in signs]
    if problem.method != "distance" and any(pair.is_load_first for pair in problem.pairs):
        # With N = 0, a load that comes first overtakes nothing.
        others = [pair for pair in problem.pairs if not pair.is_load_first]
        splits = [(when & (count >= 1), *rest) for when, *rest in splits]  # type: ignore[misc]
        splits.append((sympy.Eq(count, 0), False, sympy.S.Zero, others))
    return [
        Case(when, is_backwards, [_collision(problem, pair, n, is_backwards) for pair in pairs])
        for when, is_backwards, n, pairs in splits
        if when != sympy.false
    ]


def _collision(problem: Problem, pair: Pair, iterations: Expr, is_backwards: bool) -> Collision:
    load, store, is_load_first = pair
    solved = equation(_shape(problem, pair), is_load_first, is_backwards)
    values = {d1: load.offset, L: load.size, d2: store.offset, S: store.size}
    values |= {h: problem.step, N: iterations}
    return Collision(
        pair, solved, values, solved.low.xreplace(values), solved.high.xreplace(values)
    )


def _shape(problem: Problem, pair: Pair) -> Shape:
    if problem.method == "distance":
        return "centres"
    if problem.method == "pairwise":
        return "ranges"
    # If the load fits in no gap between two stores, one range over all of them is exact.
    step, sizes = problem.step, pair.load.size + pair.store.size
    return "ranges" if step.is_Integer and (abs(step) - sizes).is_negative else "each"

"""Solve a loop's range equations with sympy, and show the working.

problem      checks the input, merges accesses and pairs them
equations    sets up each method's equation, substitutes d and solves it
cases        puts each pair's quantities into that solution: the closed form
sets         turns the closed form into sets of d, and intersects them
derivation   says all that in sentences and formulas, which `typeset` prints

None of it uses the arithmetic of `ranges`, so that each can be tested against the other.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property

import sympy
from sympy.logic.boolalg import Boolean

from isalab.alias import sets
from isalab.alias.cases import MAX_ARCS, Where, cases
from isalab.alias.derivation import derive
from isalab.alias.equations import d
from isalab.alias.expressions import Quantity
from isalab.alias.problem import Problem, pose
from isalab.alias.ranges import PAGE, Access
from isalab.alias.typeset import Steps
from isalab.diagnostics import InputError


def solve(
    accesses: Iterable[Access],
    step: Quantity,
    iterations: Quantity,
    modulus: Quantity | None = PAGE,
    method: str = "pairwise",
) -> "Solution":
    """For which d = a1 - a2 may each load go ahead of the stores of `iterations` earlier trips?

    `accesses` are in the order of the loop's body, and both bases advance by `step` bytes a trip.
    Any number may instead be a sympy expression, or a text such as "2*h".
    """
    return Solution(pose(accesses, step, iterations, modulus, method))


class Solution:
    """The d that a method accepts. A notebook shows its derivation."""

    d = d

    def __init__(self, problem: Problem) -> None:
        self.problem, self.cases = problem, cases(problem)
        self._sets = None if problem.symbols else self._solve_in_numbers()

    def _solve_in_numbers(self) -> list[sets.Pieces]:
        [case], modulus = self.cases, self.problem.modulus
        ages = [sets.ages(collision, modulus) for collision in case.collisions]
        if (count := sum(each.stop - each.start for each in ages)) > MAX_ARCS:
            raise InputError(
                f"iterations: error: the exact method would have {count:,} arcs to intersect, "
                f"and the limit is {MAX_ARCS:,}"
            )
        each = [sets.avoiding(collision, modulus) for collision in case.collisions]
        return [*each, sets.intersection(each, modulus)]

    @property
    def intervals(self) -> list[tuple[float, float]]:
        """The first and last d of each safe stretch. With no modulus, the outermost are inf."""
        if self._sets is None:
            values = ", ".join(f"{name}=..." for name in self.problem.symbols)
            raise InputError(
                "error: how many intervals there are depends on the symbols; "
                f"use .subs({values}).intervals, or .set or .condition for the closed form"
            )
        return sets.inclusive(self._sets[-1])

    @cached_property
    def condition(self) -> Boolean:
        """What a safe `Solution.d` satisfies, in closed form."""
        return sympy.Or(*(case.condition(self.problem.modulus) for case in self.cases))

    @cached_property
    def set(self) -> sympy.Set:
        """The safe d: ranges of integers, or with symbols a `ConditionSet`."""
        if self._sets is not None:
            return sets.integers(self._sets[-1])
        if (modulus := self.problem.modulus) is None:
            return Where(d, self.condition, sympy.S.Integers)
        if modulus.is_Integer:
            return Where(d, self.condition, sympy.Range(modulus))
        return Where(d, self.condition & (d < modulus), sympy.S.Naturals0)

    @cached_property
    def steps(self) -> Steps:
        return derive(self.problem, self.cases, self._sets)

    def subs(
        self, table: Mapping[sympy.Symbol | str, Quantity] | None = None, /, **values: Quantity
    ) -> "Solution":
        """With values for some of its symbols: `subs(h=4, N=2)`, or as in sympy `subs({h: 4})`."""
        by_name = {str(symbol): value for symbol, value in dict(table or {}).items()}
        return Solution(self.problem.subs(by_name | values))

    def __str__(self) -> str:
        return str(self.steps).strip()

    def __repr__(self) -> str:
        answer = f"in {', '.join(self.problem.symbols)}" if self._sets is None else self.intervals
        return f"<{self.problem.method} solution {answer}>"

    def _repr_markdown_(self) -> str:
        return self.steps._repr_markdown_()

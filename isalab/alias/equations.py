"""Each method's equation for one load and one store, and sympy's solution of it for d.

An equation is solved once, in symbols. A pair's own quantities are then put into the result.
"""

from functools import cache
from typing import Literal, NamedTuple

import sympy
from sympy import Expr, Le, Lt, Rel

a1, a2, d, d1, d2, h, k, L, N, S = sympy.symbols("a1 a2 d d1 d2 h k L N S", integer=True)

# What a load is held against: the stores' centre, one range over all of them, or each in turn.
Shape = Literal["centres", "ranges", "each"]
Bytes = tuple[Expr, Expr]  # the first and the last


class Equation(NamedTuple):
    shape: Shape
    load: Bytes
    stores: Bytes
    collision: tuple[Rel, Rel]  # both hold if the method sees a collision
    in_d: tuple[Rel, Rel]  # the same, after a1 = a2 + d
    low: Expr  # the solution: low <= d <= high
    high: Expr


@cache
def equation(shape: Shape, is_load_first: bool, is_backwards: bool) -> Equation:
    load = a1 + d1, a1 + d1 + L - 1
    if shape == "centres":
        stores = a2 + d2, a2 + d2 + S - 1
        apart = (a1 + d1 + L / 2) - (a2 + d2 + S / 2)
        reach = N * (-h if is_backwards else h) + L / 2 + S / 2
        collision = Lt(-reach, apart), Lt(apart, reach)
        in_d = [each.subs(a1, a2 + d) for each in collision]
    else:
        # The store of k iterations ago is k steps back, so the oldest is lowest only if h >= 0.
        newest = int(is_load_first)
        lowest, highest = (
            (k, k) if shape == "each" else (newest, N) if is_backwards else (N, newest)
        )
        stores = a2 + d2 - lowest * h, a2 + d2 - highest * h + S - 1
        collision = Le(stores[0], load[1]), Le(load[0], stores[1])
        in_d = [Le(each.lhs - a2, each.rhs - a2).subs(a1, a2 + d) for each in collision]
    low, high = map(_bound, in_d)
    return Equation(shape, load, stores, collision, (in_d[0], in_d[1]), low, high)


def _bound(inequality: Rel) -> Expr:
    """The first or last integer d that satisfies an inequality."""
    solved = sympy.solve(inequality, d)
    margin = int(solved.rel_op in ("<", ">"))
    return solved.lts + margin if solved.gts == d else solved.gts - margin

"""A loop as the solver sees it: checked quantities, merged accesses, and pairs of them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, islice
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from isalab.alias.expressions import Quantity, quantity
from isalab.alias.ranges import METHODS, Access, Load, Store
from isalab.diagnostics import InputError, did_you_mean

MAX_ACCESSES = 1024
MAX_PAIRS = 256  # once adjacent accesses are merged


class Span(NamedTuple):
    """An access, or several that were merged."""

    is_load: bool
    offset: Expr
    size: Expr

    @property
    def end(self) -> Expr:
        return self.offset + self.size


class Pair(NamedTuple):
    load: Span
    store: Span
    is_load_first: bool


@dataclass(frozen=True)
class Problem:
    body: tuple[Span, ...]
    step: Expr
    iterations: Expr
    modulus: Expr | None
    method: str

    @property
    def accesses(self) -> list[Access]:
        return [(Load if is_load else Store)(offset, size) for is_load, offset, size in self.body]

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        quantities = [self.step, self.iterations, self.modulus or sympy.S.One]
        quantities += [each for span in self.body for each in (span.offset, span.size)]
        found: dict[str, Symbol] = {}
        for symbol in sympy.ordered(sympy.Tuple(*quantities).free_symbols):
            if found.setdefault(symbol.name, symbol) != symbol:
                raise InputError(f"error: two different symbols are both called {symbol.name}")
        return found

    @cached_property
    def minimums(self) -> list[tuple[str, Expr, int]]:
        """Each quantity that has a least value, with its name and that value."""
        found = [("iterations", self.iterations, 0)]
        found += [(f"size of access {n}", span.size, 1) for n, span in enumerate(self.body, 1)]
        return found if self.modulus is None else [*found, ("modulus", self.modulus, 1)]

    @cached_property
    def merged(self) -> list[Span]:
        """Accesses that touch, and have none of the other kind between them, become one."""
        runs = groupby(self.body, lambda span: span.is_load)
        return [span for _, run in runs for span in _merge(run)]

    @cached_property
    def pairs(self) -> list[Pair]:
        loads = [(i, span) for i, span in enumerate(self.merged) if span.is_load]
        stores = [(j, span) for j, span in enumerate(self.merged) if not span.is_load]
        if (count := len(loads) * len(stores)) > MAX_PAIRS:
            raise InputError(f"accesses: error: {count:,} pairs are over the limit of {MAX_PAIRS}")
        return [Pair(load, store, i < j) for i, load in loads for j, store in stores]

    def subs(self, values: Mapping[str, Quantity]) -> "Problem":
        for name in values.keys() - self.symbols.keys():
            known = ", ".join(self.symbols) or "none"
            raise InputError(f"{name}: error: not a symbol of this solution, which has {known}")
        if not values:
            return self
        table = {self.symbols[name]: quantity(name, value) for name, value in values.items()}
        return pose(
            [
                (Load if is_load else Store)(offset.xreplace(table), size.xreplace(table))
                for is_load, offset, size in self.body
            ],
            self.step.xreplace(table),
            self.iterations.xreplace(table),
            self.modulus and self.modulus.xreplace(table),
            self.method,
        )


def pose(
    accesses: Iterable[Access],
    step: Quantity,
    iterations: Quantity,
    modulus: Quantity | None,
    method: str,
) -> Problem:
    """Check what the user gave."""
    if method not in METHODS:
        hint = did_you_mean(str(method), METHODS)
        raise InputError(f"method: error: {method!r} is not one of {', '.join(METHODS)}{hint}")
    if not isinstance(accesses, Iterable):
        raise InputError("accesses: error: give a list of Load and Store")
    body = list(islice(accesses, MAX_ACCESSES + 1))
    if len(body) > MAX_ACCESSES:
        raise InputError(f"accesses: error: more than the limit of {MAX_ACCESSES:,}")
    problem = Problem(
        tuple(_span(number, access) for number, access in enumerate(body, 1)),
        quantity("step", step),
        quantity("iterations", iterations),
        None if modulus is None else quantity("modulus", modulus),
        method,
    )
    for place, value, least in problem.minimums:
        if (value - least).is_negative:
            raise InputError(f"{place}: error: must be at least {least}, and {value} is not")
    return problem


def _span(number: int, access: object) -> Span:
    if not isinstance(access, Load | Store):
        raise InputError(f"access {number}: error: a {type(access).__name__} is no Load or Store")
    offset = quantity(f"offset of access {number}", access.offset)
    size = quantity(f"size of access {number}", access.size)
    return Span(isinstance(access, Load), offset, size)


def _merge(run: Iterable[Span]) -> list[Span]:
    """With symbols, spans are joined only if they touch whatever the values are."""
    spans = list(run)
    if all(span.offset.is_Integer for span in spans):
        spans.sort(key=lambda span: int(span.offset))
    joined = spans[:1]
    for span in spans[1:]:
        last = joined[-1]
        ahead, gap = span.offset - last.offset, span.offset - last.end
        growth = span.end - last.end
        if gap == 0:
            joined[-1] = last._replace(size=last.size + span.size)
        elif ahead.is_nonnegative and gap.is_nonpositive and growth.is_Integer:
            joined[-1] = last._replace(size=last.size + max(growth, 0))
        else:
            joined.append(span)
    return joined

"""The range equations in plain integers, and the cheapest check for their solution.

A loop's loads are at offsets from a base a1, and its stores from a base a2. Both bases advance by
the step h on every trip. Each load is to go ahead of the stores of the N iterations before it, and
of the earlier stores in its own. The unknown is d = a1 - a2. Two virtual pages may be one physical
page, so a check that must survive that takes d modulo the size of a page.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from isalab.diagnostics import InputError

METHODS = ("distance", "pairwise", "exact")
PAGE = 4096
WORD = 1 << 64

Interval = tuple[int, int]  # both ends included


@dataclass(frozen=True)
class Access:
    """`size` bytes, `offset` from the base."""

    offset: int
    size: int


class Load(Access):
    """A read, based at a1."""


class Store(Access):
    """A write, based at a2."""


def union(intervals: Iterable[Interval]) -> list[Interval]:
    """The same integers, as sorted intervals that neither overlap nor touch."""
    joined: list[Interval] = []
    for low, high in sorted(intervals):
        if joined and low <= joined[-1][1] + 1:
            joined[-1] = joined[-1][0], max(high, joined[-1][1])
        else:
            joined.append((low, high))
    return joined


def merge(accesses: Sequence[Access]) -> list[Access]:
    """Join adjacent accesses that have none of the other kind between them in the body.

    No method's solution changes by this; there are just fewer pairs.
    """
    return [
        kind(low, high - low + 1)
        for kind, run in groupby(accesses, type)
        for low, high in union((each.offset, each.offset + each.size - 1) for each in run)
    ]


def pairs(accesses: Sequence[Access]) -> Iterator[tuple[Load, Store, bool]]:
    """Each load with each store, and whether the load comes first in the body."""
    for i, load in enumerate(accesses):
        for j, store in enumerate(accesses):
            if isinstance(load, Load) and isinstance(store, Store):
                yield load, store, i < j


def _meeting(load: Access, store: Access, least: int, most: int) -> Interval:
    """The d at which the load meets the store, when that is shifted by `least` to `most` bytes."""
    apart = store.offset - load.offset
    return apart + least - load.size + 1, apart + most + store.size - 1


def _collisions(
    load: Load, store: Store, is_first: bool, step: int, iterations: int, method: str
) -> list[Interval]:
    if method == "distance":  # it knows neither the direction of the step nor the order
        return [_meeting(load, store, -iterations * abs(step), iterations * abs(step))]
    ages = range(int(is_first), iterations + 1)  # of the stores that the load overtakes
    if not ages:
        return []
    if method == "exact" and abs(step) >= load.size + store.size:
        return [_meeting(load, store, -age * step, -age * step) for age in ages]
    # Sorting mirrors the range for a negative step, where the thesis's formula leaves it empty.
    return [_meeting(load, store, *sorted((-ages[0] * step, -ages[-1] * step)))]


def equations(accesses: Sequence[Access], step: int, iterations: int, method: str) -> list[str]:
    """What a method asks of each load's bytes and each store's, counting from a2."""
    texts = []
    for load, store, is_first in pairs(merge(accesses)):
        last = load.offset + load.size - 1
        read = f"[{minus('d', -load.offset)}, {minus('d', -last)}]"
        for low, high in _collisions(load, store, is_first, step, iterations, method):
            texts.append(f"{read} must miss [{low + last}, {high + load.offset}]")
    return texts


def unsafe_intervals(
    accesses: Sequence[Access],
    step: int,
    iterations: int,
    modulus: int | None = PAGE,
    method: str = "pairwise",
) -> list[Interval]:
    """The d that a method refuses, for accesses in the order of the loop's body."""
    _validate(accesses, iterations, modulus, method)
    found = union(
        interval
        for pair in pairs(merge(accesses))
        for interval in _collisions(*pair, step, iterations, method)
    )
    if modulus is None:
        return found
    return union(part for interval in found for part in _residues(interval, modulus))


def safe_intervals(
    accesses: Sequence[Access],
    step: int,
    iterations: int,
    modulus: int | None = PAGE,
    method: str = "pairwise",
) -> list[tuple[float, float]]:
    """The d that a method accepts. Ends are integers, but the outermost with no modulus are inf."""
    below, above = (-math.inf, math.inf) if modulus is None else (-1, modulus)
    unsafe = unsafe_intervals(accesses, step, iterations, modulus, method)
    fences = pairwise([(below, below), *unsafe, (above, above)])
    return [(left + 1, right - 1) for (_, left), (right, _) in fences if left + 1 < right]


def _residues(interval: Interval, modulus: int) -> list[Interval]:
    low, high = interval
    if high - low + 1 >= modulus:
        return [(0, modulus - 1)]
    low, high = low % modulus, high % modulus
    return [(low, high)] if low <= high else [(0, high), (low, modulus - 1)]


def _validate(
    accesses: Sequence[Access], iterations: int, modulus: int | None, method: str
) -> None:
    if method not in METHODS:
        raise InputError(f"error: the method is one of {', '.join(METHODS)}, not {method!r}")
    if iterations < 0:
        raise InputError(f"error: the number of iterations cannot be negative, as {iterations} is")
    if modulus is not None and modulus < 1:
        raise InputError(f"error: the modulus must be positive or None, not {modulus}")
    for access in accesses:
        if access.size < 1:
            raise InputError(f"error: {access} must have a size of at least one byte")


class Comparison(NamedTuple):
    """`x - subtract op limit`, in 64 bits, unsigned."""

    subtract: int
    op: Literal["lt", "gt", "ne"]
    limit: int

    def holds(self, x: int) -> bool:
        x, limit = (x - self.subtract) % WORD, self.limit % WORD
        return x < limit if self.op == "lt" else x > limit if self.op == "gt" else x != limit

    def __str__(self) -> str:
        sign = {"lt": "<u", "gt": ">u", "ne": "!="}[self.op]
        return f"{minus('x', self.subtract)} {sign} {self.limit}"


@dataclass(frozen=True)
class Check:
    """With x = (d - rotation) mod modulus, d is safe if every comparison holds."""

    rotation: int
    modulus: int | None
    comparisons: tuple[Comparison, ...]
    can_pass: bool = True

    def accepts(self, d: int) -> bool:
        x = (d - self.rotation) % (self.modulus or WORD)
        return self.can_pass and all(each.holds(x) for each in self.comparisons)

    @property
    def operations(self) -> list[str]:
        """One line for each operation, from the two bases on. Empty if the answer is known."""
        if not self.comparisons:
            return []
        lines = ["x = a1 - a2"]
        if self.rotation:
            lines.append(f"x = {minus('x', self.rotation)}")
        if self.modulus:
            is_mask = self.modulus.bit_count() == 1
            lines.append(f"x = x & {self.modulus - 1}" if is_mask else f"x = x mod {self.modulus}")
        for number, each in enumerate(self.comparisons):
            test = str(each._replace(subtract=0))
            if each.subtract:
                lines.append(f"y = {minus('x', each.subtract)}")
                test = test.replace("x", "y")
            lines += [f"t = {test}", "safe = safe & t"] if number else [f"safe = {test}"]
        return lines

    @property
    def cost(self) -> int:
        return len(self.operations)


def minus(name: str, number: int) -> str:
    """`x - 4`, `x + 4` or `x`."""
    return f"{name} {'-' if number > 0 else '+'} {abs(number)}" if number else name


def cheapest_check(unsafe: Sequence[Interval], modulus: int | None = PAGE) -> Check:
    """The check with the fewest operations that refuses just these `unsafe_intervals`.

    The ring of residues is turned until an unsafe arc lies at its end, where one comparison cuts it
    off. Every other arc takes a subtraction too, but no second mask.
    """
    if modulus is None or not unsafe:
        return Check(0, modulus, tuple(_outside(arc, None) for arc in unsafe))
    if unsafe[0] == (0, modulus - 1):
        return Check(0, modulus, (), can_pass=False)

    def turned(by: int) -> Check:
        parts = (part for a, b in unsafe for part in _residues((a - by, b - by), modulus))
        return Check(by, modulus, tuple(_outside(arc, modulus) for arc in union(parts)))

    # An arc of one residue needs no subtraction anywhere, so a wider one gains more from the end.
    wide = [high + 1 for low, high in unsafe if low < high and high + 1 < modulus]
    best = min(map(turned, [0, *wide[:1]]), key=lambda check: check.cost)
    return replace(best, rotation=best.rotation - modulus * (best.rotation > modulus // 2))


def _outside(arc: Interval, modulus: int | None) -> Comparison:
    low, high = arc
    if low == high:
        return Comparison(0, "ne", low)
    if high == (modulus or 0) - 1:  # with no modulus, -1 is the largest unsigned number
        return Comparison(0, "lt", low)
    return Comparison(low, "gt", high - low)


class Sweep(NamedTuple):
    """Unsafe d that spread as a loop runs: from `low - below * t` to `high + above * t`, where t
    is the number of its last trip, counting from 0."""

    low: int
    high: int
    below: int
    above: int

    def over(self, trips: int) -> Interval:
        return self.low - self.below * (trips - 1), self.high + self.above * (trips - 1)


def drifting(
    accesses: Sequence[Access], load_step: int, store_step: int, iterations: int, method: str
) -> Sweep:
    """With unequal steps d changes on every trip, and must stay clear of the unsafe values."""
    unsafe = unsafe_intervals(accesses, store_step, iterations, None, method)
    drift = load_step - store_step
    return Sweep(unsafe[0][0], unsafe[-1][1], max(drift, 0), max(-drift, 0))


def whole_loop(accesses: Sequence[Access], load_step: int, store_step: int) -> Sweep:
    """The `range` method: all that the loop reads must lie to one side of all that it writes."""
    meetings = union(_meeting(load, store, 0, 0) for load, store, _ in pairs(accesses))
    below = max(load_step, 0) + max(-store_step, 0)
    above = max(-load_step, 0) + max(store_step, 0)
    return Sweep(meetings[0][0], meetings[-1][1], below, above)

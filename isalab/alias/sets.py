"""Sets of d, as sorted lists of sympy intervals.

An interval here is half-open, [first, last + 1), so that neighbouring integers join up. Given a
whole `Union`, sympy tries every piece with every other; sorted, only neighbours need be tried.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import sympy
from sympy import Expr, Interval, oo

from isalab.alias.cases import Collision
from isalab.alias.equations import h, k

Pieces = list[Interval]
_piece = lru_cache(4096)(Interval.Ropen)


@lru_cache(16)
def everything(modulus: Expr | None) -> Interval:
    return Interval(-oo, oo) if modulus is None else Interval.Ropen(0, modulus)


def ages(collision: Collision, modulus: Expr | None) -> range:
    """The k that give different arcs. Round a ring, they come to repeat."""
    first, last = map(int, collision.ages)
    if collision.equation.shape != "each":
        return range(1)
    if modulus is not None:
        last = min(last, first + modulus // sympy.igcd(collision.values[h], modulus) - 1)
    return range(first, last + 1)


def avoiding(collision: Collision, modulus: Expr | None) -> Pieces:
    """The d at which a pair does not collide."""
    length = collision.high - collision.low + 1
    starts = (collision.low.xreplace({k: sympy.Integer(age)}) for age in ages(collision, modulus))
    arcs = [piece for start in starts for piece in _arc(start, length, modulus)]
    whole = everything(modulus)
    gaps, reached = [], whole.start
    for arc in sorted(arcs, key=lambda arc: int(arc.start)):
        if reached < arc.start:
            gaps.append(_piece(reached, arc.start))
        reached = max(reached, arc.end)
    return [*gaps, _piece(reached, whole.end)] if reached < whole.end else gaps


def _arc(start: Expr, length: Expr, modulus: Expr | None) -> Pieces:
    if modulus is not None:
        start %= modulus
        if start + length > modulus:  # it goes past the ring's end, and on from 0
            turns = (_piece(low, low + length) for low in (start, start - modulus))
            return [_overlap(turn, everything(modulus)) for turn in turns]
    return [_piece(start, start + length)]


def intersection(sets: Sequence[Pieces], modulus: Expr | None) -> Pieces:
    if len(sets) <= 1:
        return sets[0] if sets else [everything(modulus)]
    half = len(sets) // 2
    return list(_common(intersection(sets[:half], modulus), intersection(sets[half:], modulus)))


def _common(left: Pieces, right: Pieces) -> Iterator[Interval]:
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i].start < right[j].end and right[j].start < left[i].end:
            yield _overlap(left[i], right[j])
        if left[i].end < right[j].end:
            i += 1
        else:
            j += 1


@lru_cache(4096)  # methods often agree, and a slider leaves most pairs as they were
def _overlap(left: Interval, right: Interval) -> Interval:
    for inner, outer in ((left, right), (right, left)):
        if outer.start <= inner.start and inner.end <= outer.end:  # usual, and quick to see
            return inner
    return left.intersect(right)


def inclusive(pieces: Pieces) -> list[tuple[float, float]]:
    """The first and last integer of each piece, or an infinite float where there is none."""

    def plain(end: Expr) -> float:
        return int(end) if end.is_Integer else float(end)

    return [(plain(piece.start), plain(piece.end) - 1) for piece in pieces]


def integers(pieces: Pieces) -> sympy.Set:
    if pieces == [everything(None)]:
        return sympy.S.Integers
    ranges = [sympy.Range(piece.start, piece.end) for piece in pieces]
    return sympy.Union(*ranges, evaluate=len(ranges) < 2)

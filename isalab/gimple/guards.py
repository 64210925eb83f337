"""The run-time check of one pair of streams: what it asks of their distance, and its code."""

from dataclasses import dataclass
from functools import cached_property

from isalab.alias import ranges
from isalab.gimple.build import Builder, constant
from isalab.gimple.evolution import Count, Evolution
from isalab.gimple.ir import Value
from isalab.gimple.polynomial import Polynomial
from isalab.gimple.references import Pair
from isalab.gimple.types import Type

MAX_SHOWN = 4  # equations or intervals, in a remark


@dataclass
class Guard:
    pair: Pair
    method: str
    iterations: int
    modulus: int | None

    @cached_property
    def test(self) -> ranges.Check | ranges.Sweep:
        pair, accesses = self.pair, self.pair.accesses
        steps = pair.source.step, pair.sink.step
        if self.method != "range" and pair.is_steady:
            return ranges.cheapest_check(ranges.unsafe_intervals(*self._problem), self.modulus)
        # A place that stays put meets the other stream's bytes on some trip, or never.
        if self.method == "range" or 0 in steps:
            return ranges.whole_loop(accesses, *steps)
        return ranges.drifting(accesses, *steps, self.iterations, self.method)

    @property
    def _problem(self) -> tuple[list[ranges.Access], int, int, int | None, str]:
        return self.pair.accesses, self.pair.sink.step, self.iterations, self.modulus, self.method

    @property
    def cost(self) -> int:
        """In operations. A sweep has two products, three sums, a mask and a comparison."""
        return self.test.cost if isinstance(self.test, ranges.Check) else 7

    def can_pass(self, trips: int) -> bool:
        """Whether it ever does, for a loop that has at least so many trips."""
        if isinstance(self.test, ranges.Check):
            return self.test.can_pass
        low, high = self.test.over(trips)
        ring, d = self.modulus or ranges.WORD, self.pair.distance.number
        return (ring - 1 if d is None else (d - low) % ring) > high - low

    def emit(self, evolution: Evolution, count: Count, code: Builder) -> list[Value]:
        """Write the check. It passes if none of these ints is 0."""
        test, d = self.test, self.pair.distance

        def residue(polynomial: Polynomial) -> Value:
            x = evolution.compute(polynomial, Type.U64, code)
            return code.emit("and", Type.U64, x, self.modulus - 1) if self.modulus else x

        if isinstance(test, ranges.Sweep):
            last = evolution.trips(count, code) - 1
            x = residue(d - test.low + last * test.below)
            width = last * (test.below + test.above) + (test.high - test.low)
            return [code.emit("gt", Type.I32, x, evolution.compute(width, Type.U64, code))]
        x, outcomes = residue(d - test.rotation), []
        for subtract, op, limit in test.comparisons:
            y = code.emit("sub", Type.U64, x, subtract) if subtract else x
            outcomes.append(code.emit(op, Type.I32, y, constant(limit, Type.U64)))
        return list(outcomes)

    def __str__(self) -> str:
        """The equation and its solution."""
        test, distance = self.test, self.pair.distance
        d = f"d = ({distance}) mod {self.modulus}" if self.modulus else f"d = {distance}"
        if isinstance(test, ranges.Sweep):
            low = f"{test.low} - {test.below}*t" if test.below else test.low
            high = f"{test.high} + {test.above}*t" if test.above else test.high
            return f"{d} must stay out of {low}..{high}, where t + 1 is the number of trips"
        accesses, step, iterations, _, method = self._problem
        equations = _some(ranges.equations(accesses, step, iterations, method))
        if not self.modulus:
            unsafe = [f"{low}..{high}" for low, high in ranges.unsafe_intervals(*self._problem)]
            return f"with {d}, {equations}; so d must stay out of {_some(unsafe)}"
        safe = [f"{low}..{high}" for low, high in ranges.safe_intervals(*self._problem)]
        return f"with {d}, {equations}; so " + (
            f"d must be in {_some(safe)}" if safe else "no d is safe"
        )


def _some(texts: list[str]) -> str:
    rest = len(texts) - MAX_SHOWN
    return ", ".join(texts[:MAX_SHOWN]) + f" and {rest} more" * (rest > 0)

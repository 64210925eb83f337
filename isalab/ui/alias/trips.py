"""The bytes that each iteration touches at one d, and the collision among them, if there is one.

Addresses count from a2 in the present iteration, i. They are compared here as they are, with no
equation, so the picture is a check on the solver.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

from isalab.alias.problem import Problem
from isalab.alias.ranges import Interval, union
from isalab.ui.alias.picture import WIDTH
from isalab.ui.alias.ring import LEFT, RIGHT, signed
from isalab.ui.shapes import box, line, svg, words

MAX_ROWS = 9
ROW, BAR = 17, 7  # heights: a row has its loads above its stores
LONG_GAP, CUT_GAP = 40, 8  # bytes; a longer stretch that nothing touches is drawn cut short


class Touch(NamedTuple):
    """An access in the iteration `age` before the present one, or its part of one turn."""

    age: int
    number: int  # in the body, from 1
    is_load: bool
    first: int
    last: int


class Hit(NamedTuple):
    load: Touch
    store: Touch
    first: int
    last: int


class Trips:
    """`drift` is by how much the loads' step exceeds the stores'."""

    def __init__(self, problem: Problem, d: int, drift: int = 0) -> None:
        self.d, self._drift = d, drift
        self.modulus = None if problem.modulus is None else int(problem.modulus)
        self._step, self._oldest = int(problem.step), int(problem.iterations)
        self._body = [(is_load, int(offset), int(size)) for is_load, offset, size in problem.body]
        loads = [touch for touch in self._touches(0) if touch.is_load]
        self.hits = [
            Hit(load, store, max(load.first, store.first), min(load.last, store.last))
            for age in range(self._oldest + 1)
            for store in self._touches(age)
            if not store.is_load
            for load in loads
            if load.first <= store.last and store.first <= load.last
            if age or store.number < load.number
        ]

    def _touches(self, age: int) -> Iterator[Touch]:
        for number, (is_load, offset, size) in enumerate(self._body, 1):
            first = offset - age * self._step + (self.d - age * self._drift) * is_load
            first = signed(first, self.modulus)
            last = first + min(size, self.modulus or size) - 1
            if self.modulus and last > (top := (self.modulus - 1) // 2):
                yield Touch(age, number, is_load, top + 1 - self.modulus, last - self.modulus)
                last = top
            yield Touch(age, number, is_load, first, last)

    def verdict_html(self) -> str:
        said = f"d = {self.d}"
        if self.modulus and self.d % self.modulus != self.d:
            said += f", which is {self.d % self.modulus} mod {self.modulus}"
        if not self.hits:
            return f'<b class="isalab-good">No collision</b> at {said}: the loads may go ahead.'
        load, store, first, last = self.hits[0]
        which = f"byte {first}" if first == last else f"bytes {first} to {last}"
        return (
            f'<b class="isalab-bad">Collision</b> at {said}: load {load.number} of iteration i '
            f"would read {which} before store {store.number} of iteration {_name(store.age)} "
            f"had written {'it' if first == last else 'them'}."
        )

    def _ages(self) -> list[int]:
        """Oldest first. If there is no room for all, the ends and the collisions are kept."""
        wanted = [0, self._oldest, *(hit.store.age for hit in self.hits), *range(self._oldest)]
        return sorted(list(dict.fromkeys(wanted))[:MAX_ROWS], reverse=True)

    def svg(self) -> str:
        ages = self._ages()
        touches = [touch for age in ages for touch in self._touches(age)]
        if not touches:
            return ""
        tops, bottom = {age: 2 + row * ROW for row, age in enumerate(ages)}, 2 + len(ages) * ROW
        stretches = _stretches(touches)
        x = _axis(stretches)

        def bar(kind: str, first: int, last: int, y: int, height: int, tip: str = "") -> str:
            return box(kind, x(first), y, x(last + 1) - x(first), height, tip)

        present = [touch for touch in touches if touch.is_load and not touch.age]
        shapes = [bar("beam", touch.first, touch.last, 0, bottom) for touch in present]
        for age, top in tops.items():
            shapes.append(words(_name(age), LEFT - 5, top + 12, "end"))
            shapes.append(line("rule", LEFT, top + ROW - 1, RIGHT, top + ROW - 1))
        for age, number, is_load, first, last in touches:
            kind, y = ("load", tops[age]) if is_load else ("store", tops[age] + BAR)
            tip = f"{kind} {number} of iteration {_name(age)}: bytes {first} to {last}"
            shapes.append(bar("past" if is_load and age else kind, first, last, y, BAR, tip))
        for load, store, first, last in self.hits[: MAX_ROWS * len(self._body)]:
            if store.age in tops:
                tip = f"load {load.number} meets store {store.number}: bytes {first} to {last}"
                shapes.append(bar("hit", first, last, tops[store.age] + BAR, BAR, tip))
                shapes.append(bar("hit", first, last, tops[0], BAR, tip))
        for (_, before), (after, _) in pairwise(stretches):
            shapes.append(words("⋯", (x(before + 1) + x(after)) / 2, bottom / 2 + 4))
        shapes += _ticks(sorted({touch.first for touch in touches}), x, bottom)
        return svg(WIDTH, bottom + 16, "The bytes of each iteration", shapes)


def _name(age: int) -> str:
    return f"i \N{MINUS SIGN} {age}" if age else "i"


def _stretches(touches: list[Touch]) -> list[Interval]:
    widened = union((touch.first, touch.last + LONG_GAP) for touch in touches)
    return [(first, last - LONG_GAP) for first, last in widened]


def _axis(stretches: list[Interval]) -> Callable[[int], float]:
    """From an address to its place in the picture."""
    total = sum(last + 1 - first + CUT_GAP for first, last in stretches) - CUT_GAP
    scale = (RIGHT - LEFT) / max(total, 24)

    def x(address: int) -> float:
        gaps = pairwise(stretches)
        cut = sum(
            after - before - 1 - CUT_GAP for (_, before), (after, _) in gaps if after <= address
        )
        return LEFT + (address - stretches[0][0] - cut) * scale

    return x


def _ticks(addresses: list[int], x: Callable[[int], float], y: int) -> Iterator[str]:
    yield words("byte a₂ +", LEFT - 8, y + 13, "end")
    free = LEFT - 6.0
    for address in addresses:
        half = 4 + 3.5 * len(str(address))
        if x(address) - half >= free:
            yield line("tick", x(address), y - 1, x(address), y + 3)
            yield words(address, x(address), y + 13)
            free = x(address) + half

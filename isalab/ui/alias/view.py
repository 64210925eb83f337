"""The disambiguation view's widget.

Every change starts one job, which reads all the controls, solves what is new, and draws. So one
thread does the work, and the newest request always wins.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import ipywidgets

from isalab.alias.expressions import Quantity, quantity
from isalab.alias.problem import Problem, pose
from isalab.alias.ranges import METHODS, PAGE, Access
from isalab.alias.solver import Solution
from isalab.diagnostics import InputError
from isalab.driver import read_files
from isalab.presentation.glossary import meaning
from isalab.studies.loops import Streams
from isalab.ui import panes, theme
from isalab.ui.alias import methods, ring
from isalab.ui.alias.fields import MAX_ACCESSES, AccessTable, Field
from isalab.ui.alias.picture import Picture
from isalab.ui.alias.source import LoopSource
from isalab.ui.alias.trips import Trips
from isalab.ui.controls import caption, key, row, swatch, toggles
from isalab.ui.work import Job, Work

CSS = panes.CSS + Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
EXAMPLE = """\
void scale(float *a, float *b, int n)
{
    for (int i = 0; i < n; i++)
        a[i] = 2 * b[i];
}
"""
MAX_ITERATIONS = 256  # the picture of the bytes goes through every one
NONE = "none"
STEPS, ITERATIONS, DISTANCES = range(-64, 65), range(17), range(-128, 129)
MODULI = [*(1 << bits for bits in range(4, 17)), NONE]
KEY = key(
    [(swatch(kind="safe"), "[accepted]"), (swatch(kind="unsafe"), "[refused]")],
    "Click a [residue] or a bar to pick [distance d|d].",
)
BYTES = {
    "load": "loads that go ahead",
    "past": "earlier loads",
    "store": "stores",
    "hit": "[collision]",
}
BYTES_KEY = key((swatch(kind=kind), words) for kind, words in BYTES.items())
HINT = "For a [closed form], type a name such as h or 2*N in place of a number."


class AliasView(theme.Panel):
    """Which distances between two pointers each run-time check accepts, and why.

    `loop` is C text or a Path, or else a list of `alias.Load` and `alias.Store`. The rest are as
    for `alias.solve`; `step` is by default the C loop's, or 4. `d` is the distance drawn first.
    """

    def __init__(
        self,
        loop: str | Path | Sequence[Access] = EXAMPLE,
        step: Quantity | None = None,
        iterations: Quantity = 2,
        modulus: Quantity | None = PAGE,
        method: str = "pairwise",
        d: int | None = None,
    ) -> None:
        is_c = isinstance(loop, str | Path)
        accesses = [] if isinstance(loop, str | Path) else loop
        given = pose(accesses, 4 if step is None else step, iterations, modulus, method)
        if len(given.body) > MAX_ACCESSES:
            raise InputError(f"accesses: error: the table holds at most {MAX_ACCESSES}")
        self.work, self._is_ready = Work(), False
        self._outcomes: list[methods.Outcome] = []
        self._pair: Streams | None = None  # what the table was last filled from
        self._make_controls(given)
        self.source = None
        if is_c:
            [text] = read_files(loop).values()  # type: ignore[arg-type]
            self.source = LoopSource(text, self._redraw)
            self._follow_source(self.source)
            self.step.value = self.step.value if step is None else given.step
        else:
            self.table.fill(given.accesses)
        if d is not None:
            self.d.value = _number("d", d)
        super().__init__(self._layout(), CSS)
        self.add_class("isalab-alias")
        self._is_ready = True
        self._redraw()

    def _make_controls(self, given: Problem) -> None:
        redraw = self._redraw
        self.step = Field("step h", meaning("step h"), STEPS, given.step, redraw)
        self.iterations = Field("N", meaning("iterations N"), ITERATIONS, given.iterations, redraw)
        self.modulus = Field("modulus", meaning("modulus"), MODULI, given.modulus or NONE, redraw)
        self.d = Field("d = a₁ \N{MINUS SIGN} a₂", meaning("distance d"), DISTANCES, -4, redraw)
        self.table = AccessTable(redraw)
        self.symbols: dict[str, Field] = {}  # the values that the pictures give them
        self.method = toggles({each: (each, methods.HELP[each]) for each in METHODS}, given.method)
        self.method.observe(lambda _: redraw(), "value")

    def _layout(self) -> list[ipywidgets.Widget]:
        self.overview = Picture("overview", self._picked)
        self.bytes, self.derivation = Picture("bytes"), Picture("derivation")
        self._symbol_box = ipywidgets.VBox()
        given = [self.source] if self.source else []
        given += [self.table, self.step, self.iterations, self.modulus, self._symbol_box, self.work]
        columns = [ipywidgets.VBox(given), ipywidgets.VBox([self.overview, self.d, self.bytes])]
        return [
            ipywidgets.HBox(columns).add_class("isalab-alias-columns"),
            row(self.method, ipywidgets.HTML(caption(HINT)), self.export_control),
            self.derivation,
        ]

    @property
    def solution(self) -> Solution:
        """The chosen method's, for the controls as they are."""
        self.work.wait()
        return methods.solved(self._problem())

    def _problem(self) -> Problem:
        modulus = None if self.modulus.value.lower() in (NONE, "") else self.modulus.value
        numbers = self.step.value, self.iterations.value, modulus
        return pose(self.table.accesses, *numbers, self.method.value)

    def _picked(self, shape: str, fraction: float) -> None:
        if self._outcomes:
            self.d.value = ring.picked(self._outcomes, shape, fraction)

    def _redraw(self) -> None:
        if self._is_ready:
            self.work.start("Solving", self._update)

    def _update(self, job: Job) -> None:
        is_drawn = False
        try:
            is_drawn = self._draw(job)
        finally:
            if not job.is_replaced:  # what is left from other values must not pass for these
                (self.remove_class if is_drawn else self.add_class)("isalab-stale")

    def _draw(self, job: Job) -> bool:
        drift = self._follow_source(self.source) if self.source else 0
        problem = self._problem()
        numeric, d = problem.subs(self._values(problem)), _number("d", self.d.value)
        if numeric.iterations > MAX_ITERATIONS:
            raise InputError(f"iterations: error: the view draws at most {MAX_ITERATIONS}")
        outcomes = []
        for method in METHODS:
            # A slider that is being dragged replaces every job, and must still be answered.
            if job.stop.is_set() and not job.is_replaced:
                return False
            outcomes.append(methods.outcome(replace(numeric, method=method)))
        self._outcomes, trips = outcomes, Trips(numeric, d, drift)
        derivation = methods.derivation_html(problem)
        summary = methods.summary_html(outcomes, problem.method, d)
        self.overview.html = (
            f"<div>{ring.ring_svg(outcomes, d)}{summary}</div>{ring.line_svg(outcomes, d)}{KEY}"
        )
        self.bytes.html = f'<p role="status">{trips.verdict_html()}</p>{trips.svg()}{BYTES_KEY}'
        self.derivation.html = derivation
        return True

    def _follow_source(self, source: LoopSource) -> int:
        """Fill the table if the loop is new. Gives the loads' step less the stores'."""
        pair = source.chosen()
        if pair and pair != self._pair:
            self._pair, self.step.value = pair, pair.store_step
            self.table.fill(pair.accesses, [each.spelling for each in pair.written])
            if pair.distance is not None:
                self.d.value = pair.distance
        is_as_compiled = bool(pair) and self._is_as_compiled()
        source.explain(is_edited=not is_as_compiled)
        return pair.load_step - pair.store_step if pair and is_as_compiled else 0

    def _is_as_compiled(self) -> bool:
        def spelt(accesses: list[Access]) -> list[tuple[object, ...]]:
            return [(type(each), str(each.offset), str(each.size)) for each in accesses]

        assert self._pair
        is_same_step = self.step.value == str(self._pair.store_step)
        return is_same_step and spelt(self.table.accesses) == spelt(self._pair.accesses)

    def _values(self, problem: Problem) -> dict[str, int]:
        """The derivation keeps its symbols, but a picture needs numbers: a slider gives each."""
        for name, symbol in problem.symbols.items():
            if name not in self.symbols:
                usual = {problem.iterations: (ITERATIONS, 2), problem.modulus: (MODULI[:-1], PAGE)}
                choices, value = usual.get(symbol, (STEPS, 4))
                tip = f"The value of {name} in the pictures"
                self.symbols[name] = Field(f"draw {name} =", tip, choices, value, self._redraw)
        self._symbol_box.children = [self.symbols[name] for name in problem.symbols]
        return {name: _number(name, self.symbols[name].value) for name in problem.symbols}


def _number(place: str, given: object) -> int:
    value = quantity(place, given)
    if not value.is_Integer:
        raise InputError(f"{place}: error: a picture needs a number here, not {value}")
    return int(value)

"""The three methods side by side: what each accepts, what its check costs, and its derivation."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from isalab.alias import ranges
from isalab.alias.problem import Problem
from isalab.alias.solver import Solution
from isalab.alias.typeset import Step
from isalab.ui.markup import explained, table, text

HELP = {
    "distance": "The older check: the centres of the ranges must be far enough apart",
    "pairwise": "Volkov's: each load must miss the range of the stores that it overtakes",
    "exact": "Every d at which no byte is shared, gaps between stores included",
}
COST_HELP = (
    "Operations of the cheapest check, from the two bases on. "
    "A target may need more, to load constants that do not fit in an instruction."
)
MAX_STEPS = 160  # more could not follow a slider


class Outcome(NamedTuple):
    """One method's answer for a loop that has no symbols."""

    method: str
    modulus: int | None
    safe: list[tuple[float, float]]
    unsafe: list[ranges.Interval]
    check: ranges.Check

    def accepts(self, d: int) -> bool:
        residue = d % self.modulus if self.modulus else d
        return any(low <= residue <= high for low, high in self.safe)

    @property
    def share(self) -> str:
        refused = sum(high - low + 1 for low, high in self.unsafe)
        if not refused:
            return "all"
        if not self.modulus:
            return f"all but {refused:,}"
        # Rounded down, so that 100% is never said of a check that refuses something.
        return f"{(self.modulus - refused) * 10_000 // self.modulus / 100:.2f}%"


@lru_cache(64)
def solved(problem: Problem) -> Solution:
    return Solution(problem)


@lru_cache(64)
def outcome(problem: Problem) -> Outcome:
    safe = solved(problem).intervals
    modulus = None if problem.modulus is None else int(problem.modulus)
    fenced = [(-1, -1), *safe, (modulus, modulus)] if modulus else safe
    gaps = ((int(left) + 1, int(right) - 1) for (_, left), (right, _) in pairwise(fenced))
    unsafe = [(low, high) for low, high in gaps if low <= high]
    return Outcome(problem.method, modulus, safe, unsafe, ranges.cheapest_check(unsafe, modulus))


def summary_html(outcomes: list[Outcome], chosen: str, d: int) -> str:
    def row(each: Outcome) -> list[str]:
        name = explained(each.method, HELP[each.method])
        kind, verdict = ("good", "passes") if each.accepts(d) else ("bad", "fails")
        return [
            f"<b>{name}</b>" if each.method == chosen else name,
            each.share,
            str(each.check.cost),
            f'<span class="isalab-{kind}">{verdict}</span>',
        ]

    headings = ["method", "accepts", explained("instructions", COST_HELP), "this d"]
    [check] = [each.check for each in outcomes if each.method == chosen]
    listing = "\n".join(check.operations) or f"none: {'every' if check.can_pass else 'no'} d passes"
    return (
        f"<div>{table(headings, map(row, outcomes))}"
        f'<p class="isalab-faint">The check of {chosen} (u is for unsigned):</p>'
        f"<pre>{text(listing)}</pre></div>"
    )


@lru_cache(16)
def derivation_html(problem: Problem) -> str:
    solution = solved(problem)
    *working, last = solution.steps.sections()
    if (more := len(working) - MAX_STEPS) > 0:
        note = f"{more:,} more steps are left out here. The view's .solution has them all."
        working[MAX_STEPS:] = [("…", Step("", note, ()))]
    has_one_answer = len(solution.cases) == 1  # if so, it stays in sight
    return "".join(_row(*each) for each in working) + _row(*last, is_pinned=has_one_answer)


def _row(heading: str, step: Step, is_pinned: bool = False) -> str:
    kinds = "isalab-alias-first " * bool(heading) + "isalab-alias-pinned" * is_pinned
    cells = f"<b>{text(heading)}</b><div>{text(step.sentence)}</div><div>{step.mathml}</div>"
    return f'<div class="{kinds}">{cells}</div>'

"""A run of the edited program, beside the original's."""

from isalab.driver.outcomes import differences, outcome_of
from isalab.sim import Result
from isalab.ui.markup import change, figure, text

FIGURES = (
    ("cycles", "simulated cycles", "Clock ticks for the whole run, on a model of the machine"),
    ("instructions", "instructions", "Instructions executed in the whole run, library included"),
)


def figures_html(original: Result, edited: Result) -> str:
    """Only runs that reached their ends are compared."""
    is_comparable = not any(run.stopped or run.fault for run in (original, edited))
    cells = []
    for attribute, name, meaning in FIGURES:
        before, now = getattr(original, attribute), getattr(edited, attribute)
        was = f"original {before:,} {change(before, now)}" if is_comparable else ""
        cells.append(figure(now, name, meaning, was))
    status = f'<div class="isalab-status" role="status">{_verdict(original, edited)}</div>'
    return f'<div class="isalab-figures">{"".join(cells)}{status}</div>'


def _verdict(original: Result, edited: Result) -> str:
    if edited.stopped or original.stopped:
        which = "The edited program" if edited.stopped else "The original"
        return f'<b class="isalab-bad">{which} was stopped before its end</b>'
    before, after = outcome_of(original), outcome_of(edited)
    if before == after:
        return f"The same result as the original<small>exit status {edited.exit_code}</small>"
    first = text(next(differences(before, after)).partition("\n")[0])
    return f'<b class="isalab-bad">A different result</b><small title="{first}">{first}</small>'

"""A run of the edited program, beside the original's."""

from isalab.driver.outcomes import differences, outcome_of
from isalab.sim import Result
from isalab.ui.markup import change, explained, faint, text

MAX_SHOWN_BYTES = 20_000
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
        was = f"original {before:,} {change(before, now)}" if is_comparable else "&nbsp;"
        value = f"<b>{now:,}</b> {explained(name, meaning)}"
        cells.append(f'<div class="isalab-figure">{value}<small>{was}</small></div>')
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


def output_html(result: Result) -> str:
    written = (result.stdout + result.stderr)[:MAX_SHOWN_BYTES].decode(errors="replace")
    fault = f'<pre class="isalab-bad">{text(result.fault)}</pre>' if result.fault else ""
    return fault + (f"<pre>{text(written)}</pre>" if written else faint("It printed nothing."))

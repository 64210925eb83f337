"""Small tables, for results that show themselves in a shell and in a notebook."""

import re
from collections.abc import Sequence
from html import escape

from isalab.diagnostics import printable
from isalab.presentation import glossary

# The first is the heading. The first column is text, and the rest are numbers.
Rows = Sequence[Sequence[str]]

CAUSE_COLUMNS = "cause", "mainly"
_SUMMARY_TERMS = {
    "Simulated": "simulated",
    "IPC": "IPC",
    "cycles": "cycle",
    "misses": "miss",
    "mispredicted branches": "mispredicted branch",
}


def as_text(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([label.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])])
        for label, *numbers in rows
    )


def as_html(rows: Rows) -> str:
    headings, *body = rows

    def cell(heading: str, words: str) -> str:
        if heading in CAUSE_COLUMNS and words in glossary.CAUSES:
            return glossary.term(words)
        # MathJax skips <code>, so a `$` in a line of C stays text.
        return (
            f"<code>{escape(printable(words))}</code>" if heading == headings[0] else escape(words)
        )

    def line(tag: str, first: str, *rest: str) -> str:
        cells = "".join(f"<{tag}>{each}</{tag}>" for each in rest)
        return f'<tr><{tag} style="text-align:left">{first}</{tag}>{cells}</tr>'

    head = [glossary.term("cause", h) if h in CAUSE_COLUMNS else escape(h) for h in headings]
    lines = line("th", *head) + "".join(line("td", *map(cell, headings, row)) for row in body)
    return f'{glossary.FOCUS_STYLE}<table class="isalab-result">{lines}</table>'


def as_paragraph(summary: str) -> str:
    """A sentence about a run, with its terms explained."""
    parts = re.split(rf"\b({'|'.join(_SUMMARY_TERMS)})\b", printable(summary))
    html = (
        glossary.term(_SUMMARY_TERMS[p], p) if i % 2 else escape(p) for i, p in enumerate(parts)
    )
    return f'<p class="isalab-result tex2jax_ignore mathjax_ignore">{"".join(html)}</p>'

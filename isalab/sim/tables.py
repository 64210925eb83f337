"""Small tables, for results that show themselves in a shell and in a notebook."""

from collections.abc import Sequence
from html import escape

from isalab.diagnostics import printable

Rows = Sequence[
    Sequence[str]
]  # the first is the heading; the first column is text, the rest numbers


def as_text(rows: Rows) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([label.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])])
        for label, *numbers in rows
    )


def as_html(rows: Rows) -> str:
    def line(tag: str, label: str, *numbers: str) -> str:
        # MathJax skips <code>, so a `$` in a line of C stays text.
        first = f"<code>{escape(printable(label))}</code>" if tag == "td" else escape(label)
        cells = "".join(f"<{tag}>{escape(number)}</{tag}>" for number in numbers)
        return f'<tr><{tag} style="text-align:left">{first}</{tag}>{cells}</tr>'

    return f"<table>{line('th', *rows[0])}{''.join(line('td', *row) for row in rows[1:])}</table>"

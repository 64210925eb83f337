"""Tables as CSV and LaTeX, in which a user's text stays text."""

import csv
import io
import re
from numbers import Integral, Real
from typing import Any

import pandas as pd

from isalab.studies.report.parts import Table

_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LATEX = {char: "\\" + char for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\texttt{\char18}",
    "[": "{[}",  # after the end of a row, these two would be taken as its arguments
    "*": "{*}",
    "-": "-{}",  # two would make a dash
}
WIDEST_PLAIN = 16  # a column with longer text than this is wrapped


def plain(text: object) -> str:
    """Control characters and bytes that were not UTF-8 are shown by their codes."""
    return _UNSHOWABLE.sub(lambda found: ascii(found[0])[1:-1], str(text))


def is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def is_missing(value: Any) -> bool:
    return pd.isna(value) is True


def rows_of(data: pd.DataFrame) -> list[list[Any]]:
    return [list(row.values()) for row in data.to_dict("records")]


def shown(value: Any, digits: int) -> str:
    if is_missing(value):
        return ""
    if not is_number(value):
        return plain(value)
    return f"{value:,}" if isinstance(value, Integral) else f"{value:z,.{digits}f}"


def _csv_cell(value: Any) -> object:
    if is_missing(value):
        return ""
    if is_number(value):
        return value if isinstance(value, Integral) else float(f"{value:z.6g}")
    text = plain(value)
    # A spreadsheet would run these as formulas, even in quotes.
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def as_csv(data: pd.DataFrame) -> str:
    file = io.StringIO()
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerows(map(_csv_cell, row) for row in [list(data.columns), *rows_of(data)])
    return file.getvalue()


def latex_text(text: object) -> str:
    return "".join(
        _LATEX.get(char, char) if char.isascii() else rf"\isalabchar{{{char}}}{{{ord(char):04X}}}"
        for char in plain(text)
    )


def _latex_cell(value: Any, digits: int) -> str:
    text = shown(value, digits)
    return text.replace("-", "$-$") if is_number(value) else latex_text(text)


def _latex_columns(table: Table) -> str:
    """Columns share the line by the length of what they hold, and wrap within their share."""
    widths, sides = [], []
    for name, column in table.data.items():
        cells = [shown(value, table.digits) for value in column]
        longest_word = max(len(word) for text in [str(name), *cells] for word in text.split(" "))
        widths.append(1 + max(longest_word, min(max(map(len, cells), default=0), WIDEST_PLAIN)))
        sides.append("raggedleft" if pd.api.types.is_numeric_dtype(column) else "raggedright")
    room = rf"\dimexpr\linewidth-{2 * len(widths)}\tabcolsep\relax"
    return "\n".join(
        rf"  >{{\{side}\arraybackslash}}p{{{0.99 * width / max(sum(widths), 80):.3f}{room}}}"
        for width, side in zip(widths, sides, strict=True)
    )


def as_latex(table: Table) -> str:
    heading = " & ".join(map(latex_text, table.data.columns))
    rows = [" & ".join(_latex_cell(v, table.digits) for v in row) for row in rows_of(table.data)]
    lines = [
        r"% Needs \usepackage{array,booktabs,longtable}.",
        # pdfLaTeX stops at a character that it has no font for, so there it prints the code.
        r"\providecommand{\isalabchar}[2]{\ifdefined\Umathchar#1\else[U+#2]\fi}",
        r"\begingroup\scriptsize\setlength{\tabcolsep}{3pt}",
        rf"\begin{{longtable}}{{{_latex_columns(table)}}}",
        rf"\caption{{{latex_text(table.caption)} Simulated.}}\\",
        rf"\toprule {heading} \\ \midrule \endfirsthead",
        rf"\toprule {heading} \\ \midrule \endhead",
        *(row + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{longtable}",
        r"\endgroup",
    ]
    return "\n".join(lines) + "\n"

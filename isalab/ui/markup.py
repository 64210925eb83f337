"""Pieces of HTML. Words and values are escaped; what is said to be HTML already is not."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from isalab.diagnostics import printable
from isalab.presentation import glossary


def text(value: object) -> str:
    """Anything, as HTML that shows it as it is."""
    return escape(printable(str(value)))


def prose(words: str) -> str:
    """The same, but what stands between backquotes is set as code."""
    return re.sub("`([^`]+)`", r"<code>\1</code>", text(words))


def explained(term: str, meaning: str) -> str:
    return glossary.explained(printable(term), printable(meaning))


def faint(words: str) -> str:
    return f'<p class="isalab-faint">{text(words)}</p>'


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], pickable: bool = False) -> str:
    """A table of cells that are HTML already."""
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = [
        (f'<tr data-pick="{index}">' if pickable else "<tr>")
        + "".join(f"<td>{cell}</td>" for cell in row)
        for index, row in enumerate(rows)
    ]
    return f'<table class="isalab-table"><tr>{head}{"".join(body)}</table>'


def bar(share: float, label: str, width: int = 140) -> str:
    """A horizontal bar for a table cell, with its value written after it."""
    return f'<span class="isalab-bar" style="width:{width * share:.1f}px"></span>{text(label)}'


def figure(value: int, name: str, meaning: str, under: str) -> str:
    """One of a run's headline figures. `under` is HTML already, and keeps its room if empty."""
    headline = f"<b>{value:,}</b> {explained(name, meaning)}"
    return f'<div class="isalab-figure">{headline}<small>{under or "&nbsp;"}</small></div>'


def change(before: int, now: int) -> str:
    """Every figure is better when it is smaller."""
    if before == now or not before:
        return "(same)" if before == now else ""
    percent = 100 * (now - before) / before
    amount = f"{percent:+,.1f}%" if abs(percent) >= 0.05 else f"{now - before:+,}"
    kind = "good" if now < before else "bad"
    return f'<b class="isalab-{kind}">{amount.replace("-", "&minus;")}</b>'

"""The base of the explorer's own widgets, and the simplest of them: a sheet of HTML."""

import re
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from html import escape
from pathlib import Path
from typing import Any, ClassVar

import anywidget
import ipywidgets
from traitlets import Dict, Unicode

from isalab.diagnostics import Origin, printable
from isalab.presentation import glossary
from isalab.ui.controls import button
from isalab.ui.controls import shorten as shorten
from isalab.ui.selection import Selection

GLUE = Path(__file__).with_name("glue")
DRAWING = threading.RLock()  # the user's clicks and a job's results come on different threads


def script(name: str) -> str:
    return "".join((GLUE / f"{part}.js").read_text(encoding="utf-8") for part in ("common", name))


class Drawn(anywidget.AnyWidget):
    """A widget that a script in glue/ draws. The script's messages come to `hear`."""

    css_class: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self.add_class(self.css_class)
        self.on_msg(self._received)

    def _received(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        with DRAWING:
            self.hear(**message)

    def set_state(self, sync_data: dict[str, Any]) -> None:
        with DRAWING:
            super().set_state(sync_data)

    @contextmanager
    def hold_sync(self) -> Iterator[None]:
        with DRAWING, super().hold_sync():
            yield

    def hear(self, *args: Any, **message: Any) -> None:
        raise NotImplementedError


def strengths(selection: Selection, origins: Iterable[Origin]) -> dict[int, int]:
    """By position: 1 for what comes from the selected line, 2 if from the very expression."""
    file, line, _ = selection.origin
    return {
        index: 1 + selection.is_exactly(origin)
        for index, origin in enumerate(origins)
        if line and origin.line == line and origin.file == file
    }


class Sheet(Drawn):
    """HTML in which an element with `data-pick="N"` selects the Nth origin, and is lit by it.

    A button with `data-press="N"` calls `on_press(N)`.
    """

    _esm = script("sheet")
    css_class = "isalab-sheet"
    html = Unicode().tag(sync=True)
    lit: "Dict[Any, int]" = Dict().tag(sync=True)

    def __init__(self, selection: Selection, on_press: Callable[[int], None] | None = None) -> None:
        super().__init__()
        self.selection, self._on_press = selection, on_press
        self._origins: Sequence[Origin] = ()
        selection.observe(self._light, "origin")

    def write(self, html: str, origins: Sequence[Origin] = ()) -> None:
        with self.hold_sync():
            self.html, self._origins = html, origins
            self._light()

    def hear(self, pick: int | None = None, press: int | None = None) -> None:
        if press is not None and self._on_press:
            self._on_press(press)
        if pick is not None and pick < len(self._origins):  # it may have been rewritten since
            self.selection.origin = self._origins[pick]

    def _light(self, _change: object = None) -> None:
        with self.hold_sync():
            self.lit = strengths(self.selection, self._origins)


class Notice(ipywidgets.HBox):  # type: ignore[misc]
    """A line of words, with buttons that answer it. It takes no room while it has none."""

    def __init__(self) -> None:
        super().__init__()
        self.add_class("isalab-controls").add_class("isalab-notice")
        self.words = ""
        self._html = ipywidgets.HTML()

    def say(self, words: str = "", *answers: tuple[str, Callable[[], object]]) -> None:
        """Each answer is a button's label and what it does. Any of them takes the notice away."""
        self.words, self._html.value = words, f'<span role="status">{text(words)}</span>'
        buttons = [button(label, label, partial(self._answered, act)) for label, act in answers]
        self.children = [self._html, *buttons] if words else []

    def _answered(self, action: Callable[[], object]) -> None:
        self.say()
        action()


def offer(menu: Any, names: list[str], chosen: str) -> None:
    """Set a menu's names and its choice, which it lists even if it is not among them."""
    options = tuple(dict.fromkeys([*names, chosen]))
    with menu.hold_sync():
        if menu.options != options:
            menu.options = options
        menu.value = chosen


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


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

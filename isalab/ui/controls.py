"""The parts that views are put together from, so that all look and behave alike."""

import threading
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import ipywidgets

from isalab.diagnostics import InputError, did_you_mean
from isalab.presentation.glossary import marked, unmarked
from isalab.ui.markup import text

Pages = Mapping[str, tuple[str, str]]  # by its name in Python: a page's tab, and its caption


def button(label: str, tooltip: str, action: Callable[[], None]) -> ipywidgets.Button:
    widget = ipywidgets.Button(description=label, tooltip=tooltip, layout={"width": "auto"})
    widget.on_click(lambda _: action())
    return widget


def toggles(pages: Pages, value: str) -> ipywidgets.ToggleButtons:
    """Buttons of which one is down."""
    return ipywidgets.ToggleButtons(
        options=[(label, name) for name, (label, _) in pages.items()],
        value=value,
        tooltips=[unmarked(caption) for _, caption in pages.values()],
        style={"button_width": "auto"},
    )


def row(*controls: ipywidgets.Widget) -> ipywidgets.HBox:
    """It wraps when it must."""
    return ipywidgets.HBox(controls).add_class("isalab-controls")


def caption(sentence: str) -> str:
    """One of the lab's own sentences, in faint ink, with its [terms] explained."""
    return f'<span class="isalab-faint">{marked(sentence)}</span>'


def key(entries: Iterable[tuple[str, str]], note: str = "") -> str:
    """A legend. Each entry is a swatch, and words with their [terms] marked."""
    items = "".join(f"<span>{swatch}{marked(words)}</span> " for swatch, words in entries)
    return f'<p class="isalab-legend">{items}{note and caption(note)}</p>'


def swatch(colour: str = "", kind: str = "plain", height: float = 1) -> str:
    """A sample of a mark. Its `kind` is a CSS class, less the prefix, and may give the colour."""
    paint = f"--paint: {colour}; " if colour else ""
    return f'<i class="isalab-swatch isalab-{kind}" style="{paint}--height: {height}"></i>'


class Quiet(threading.local):
    """True in a thread while it sets a view's own controls. The user is still heard in another."""

    _depth = 0

    def __enter__(self) -> None:
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1

    def __bool__(self) -> bool:
        return self._depth > 0

    def set(self, control: ipywidgets.Widget, **traits: Any) -> None:
        with self, control.hold_sync():
            for name, value in traits.items():
                setattr(control, name, value)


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


def offer(menu: ipywidgets.Dropdown, options: Iterable[Any], chosen: object) -> None:
    """Set a menu's options and its choice. Setting the same options would lose the choice."""
    options = tuple(options)
    with menu.hold_sync():
        if menu.options != options:
            menu.options = options
        menu.value = chosen


def check_name(kind: str, name: object, known: Iterable[str]) -> None:
    """For a name that a call gives in place of a click."""
    if name not in (names := list(known)):
        hint = did_you_mean(str(name), names) or f"; there are {', '.join(names)}"
        raise InputError(f"error: no {kind} is called '{name}'{hint}")

"""A pane of HTML whose parts stand for places in the C."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from traitlets import Dict, Unicode

from isalab.diagnostics import Origin
from isalab.ui.drawn import Drawn, script
from isalab.ui.selection import Selection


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

    _esm = script(__file__)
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

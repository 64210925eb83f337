"""HTML and SVG made in Python, on which the user may pick a d.

The pictures are a few dozen shapes, so each is sent whole. That is quicker than patching a plot.
"""

from collections.abc import Callable

from traitlets import Unicode

from isalab.ui.drawn import Drawn, script

WIDTH = 520  # of a picture that fills its column


class Picture(Drawn):
    """An <svg> whose `data-shape` is "ring" or "line" reports how far along it was clicked."""

    _esm = script(__file__)
    css_class = "isalab-picture"
    html = Unicode().tag(sync=True)

    def __init__(self, name: str, on_pick: Callable[[str, float], None] | None = None) -> None:
        super().__init__()
        self.add_class(f"isalab-alias-{name}")
        self._on_pick = on_pick

    def hear(self, shape: str, fraction: float) -> None:
        if self._on_pick:
            self._on_pick(shape, fraction)

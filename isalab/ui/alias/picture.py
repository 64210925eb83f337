"""HTML and SVG made in Python, on which the user may pick a d.

The pictures are a few dozen shapes, so each is sent whole. That is quicker than patching a plot.
"""

from collections.abc import Callable
from pathlib import Path

from traitlets import Unicode

from isalab.ui.explorer.widgets import GLUE, Drawn, text

WIDTH = 520  # of a picture that fills its column


class Picture(Drawn):
    """An <svg> whose `data-shape` is "ring" or "line" reports how far along it was clicked."""

    _esm = "".join(
        path.read_text(encoding="utf-8")
        for path in (GLUE / "common.js", Path(__file__).with_suffix(".js"))
    )
    css_class = "isalab-picture"
    html = Unicode().tag(sync=True)

    def __init__(self, name: str, on_pick: Callable[[str, float], None] | None = None) -> None:
        super().__init__()
        self.add_class(f"isalab-alias-{name}")
        self._on_pick = on_pick

    def hear(self, shape: str, fraction: float) -> None:
        if self._on_pick:
            self._on_pick(shape, fraction)


def svg(width: int, height: float, label: str, shapes: list[str], more: str = "") -> str:
    box = f'viewBox="0 0 {width} {height}" role="img" aria-label="{text(label)}"'
    return f"<svg {box} {more}>{''.join(shapes)}</svg>"


def box(kind: str, x: float, y: float, width: float, height: float, tip: str = "") -> str:
    """At least a pixel wide: one byte among thousands must still be seen."""
    place = f'x="{x:.1f}" y="{y}" width="{max(width, 1):.1f}" height="{height}"'
    return f'<rect class="isalab-{kind}" {place}><title>{text(tip)}</title></rect>'


def line(kind: str, x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<path class="isalab-{kind}" d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}"/>'


def words(said: object, x: float, y: float, anchor: str = "middle", kind: str = "note") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text class="isalab-{kind}" {place}>{text(said)}</text>'

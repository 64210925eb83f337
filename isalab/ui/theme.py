"""One look for every view.

The palette is Okabe and Ito's, whose colours stay distinct with any common colour blindness.
HTML takes its text and background from JupyterLab's CSS variables, so it follows the light and
dark themes. A canvas cannot read those, so plots use a transparent background and GREY ink.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ipywidgets

BLUE = "#0072b2"
ORANGE = "#e69f00"
GREEN = "#009e73"
VERMILION = "#d55e00"
SKY = "#56b4e9"
PURPLE = "#cc79a7"
YELLOW = "#f0e442"
GREY = "#808080"  # legible on both white and black

PALETTE = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, YELLOW, GREY)
GOOD, BAD, SELECTED, HEAT = BLUE, VERMILION, SKY, ORANGE

_COLOURS = {
    "blue": BLUE,
    "orange": ORANGE,
    "green": GREEN,
    "vermilion": VERMILION,
    "purple": PURPLE,
    "good": GOOD,
    "bad": BAD,
    "selected": SELECTED,
    "heat": HEAT,
}
CSS = (
    ".isalab {"
    + "".join(f"--isalab-{name}: {colour};" for name, colour in _COLOURS.items())
    + "}\n"
    + Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
)


class Panel(ipywidgets.VBox):  # type: ignore[misc]
    """The outermost box of a view: what is inside may use the classes of theme.css."""

    def __init__(self, children: Sequence[ipywidgets.Widget], **traits: Any) -> None:
        style = ipywidgets.HTML(f"<style>{CSS}</style>", layout={"display": "none"})
        super().__init__([style, *children], **traits)
        self.add_class("isalab")

"""A Bokeh figure in a widget, with no network.

Bokeh's own ways into a notebook fetch its JavaScript from the web, or save megabytes of it with
each notebook. Here the page asks the kernel for the installed copy, once. Figures travel as
messages too, on request, so a reloaded page gets them again and a saved notebook holds none.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets
from bokeh.embed import json_item
from bokeh.models import FixedTicker, HoverTool
from bokeh.models.annotations.legends import Legend, LegendItem
from bokeh.plotting import figure
from bokeh.util.paths import static_path

from isalab.ui.theme import GREY

FONT_SIZE = "12px"
OnTap = Callable[[str, float, float], None]  # the figure's name, and a place in its own units


class Plot(anywidget.AnyWidget):
    """Shows one figure or layout at a time."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = (
        ".isalab-stale { opacity: 0.35; transition: opacity 0.2s 0.3s; }"  # quick work: no flicker
    )

    def __init__(self, on_tap: OnTap | None = None) -> None:
        super().__init__(layout={"width": "100%"})
        self.figure: Any = None
        self._item = b"null"
        self._on_tap = on_tap
        self.on_msg(self._answer)

    def show(self, figure: Any) -> None:
        """Replace what is shown; None leaves nothing."""
        self.figure = figure
        self._item = json.dumps(figure and json_item(figure)).encode()
        self.send({"kind": "figure"}, [self._item])

    def download(self, name: str, text: str) -> None:
        """Have the browser save a file."""
        self.send({"kind": "download", "name": name}, [text.encode(errors="replace")])

    def _answer(self, _: object, message: dict[str, Any], buffers: object) -> None:
        if message["kind"] == "bokeh":
            self.send({"kind": "bokeh"}, [(static_path() / "js" / "bokeh.min.js").read_bytes()])
        elif message["kind"] == "figure":
            self.send({"kind": "figure"}, [self._item])
        elif message["kind"] == "tap" and self._on_tap:
            self._on_tap(message["name"], message["x"], message["y"])


def new_figure(height: int, x_label: str, y_label: str, **options: Any) -> Any:
    """An empty figure as wide as its place, in ink that suits both the light and the dark theme."""
    plot: Any = figure(
        frame_height=height,
        sizing_mode="stretch_width",
        tools="",
        toolbar_location=None,
        background_fill_color=None,
        border_fill_color=None,
        outline_line_color=None,
        **options,
    )
    for axes, label in ((plot.xaxis, x_label), (plot.yaxis, y_label)):
        for axis in axes:
            axis.update(
                axis_label=label or None,
                axis_label_text_color=GREY,
                axis_label_text_font_size=FONT_SIZE,
                axis_label_text_font_style="normal",
                axis_label_standoff=2,
                axis_line_color=GREY,
                major_label_text_color=GREY,
                major_label_text_font_size=FONT_SIZE,
                major_tick_line_color=GREY,
                major_tick_in=0,
                major_tick_out=4,
                minor_tick_line_color=None,
            )
    for grid in plot.grid:
        grid.update(grid_line_color=GREY, grid_line_alpha=0.15)
    return plot


def label_rows(plot: Any, labels: Sequence[str]) -> None:
    """Name the rows y = 0, 1, ... in a font for code, flush left."""
    width = max(map(len, labels), default=0)
    plot.yaxis.update(
        ticker=FixedTicker(ticks=list(range(len(labels)))),
        major_label_overrides={row: label.ljust(width) for row, label in enumerate(labels)},
        major_label_text_font="monospace",
        major_tick_line_color=None,
        axis_line_color=None,
    )
    plot.ygrid.visible = False


def explain(plot: Any, renderers: list[Any], tip: str = "@tip", **options: Any) -> None:
    """Show a tip when the pointer is over these glyphs. Bokeh fills in each @column as text."""
    html = f'<div style="max-width: 460px; white-space: pre-line; color: #111">{tip}</div>'
    hover = HoverTool(renderers=renderers, tooltips=html, point_policy="follow_mouse", **options)
    plot.add_tools(hover)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def add_legend(plot: Any, items: dict[str, list[Any]], title: str | None = None) -> None:
    legend = Legend(
        items=[LegendItem(label=label, renderers=shown) for label, shown in items.items()],
        background_fill_color=None,
        border_line_color=None,
        label_text_color=GREY,
        label_text_font_size=FONT_SIZE,
        title=title,
        title_text_color=GREY,
        title_text_font_size=FONT_SIZE,
        title_text_font_style="normal",
        location="top_left",
        margin=0,
        spacing=0,
    )
    plot.add_layout(legend, "right")


def button(label: str, tooltip: str, action: Callable[[], None]) -> ipywidgets.Button:
    widget = ipywidgets.Button(description=label, tooltip=tooltip, layout={"width": "auto"})
    widget.on_click(lambda _: action())
    return widget

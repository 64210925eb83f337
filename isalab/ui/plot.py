"""A Bokeh figure in a widget, with no network.

Bokeh's own ways into a notebook fetch its JavaScript from the web, or save megabytes of it with
each notebook. Here the page asks the kernel for the installed copy, once. Figures travel as
messages too, on request, so a reloaded page gets them again and a saved notebook holds none.
"""

import json
import threading
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import anywidget
from bokeh.core.properties import field
from bokeh.core.serialization import Serializer
from bokeh.embed import json_item
from bokeh.models import ColumnDataSource, FixedTicker, HoverTool
from bokeh.models.annotations.legends import Legend, LegendItem
from bokeh.plotting import figure
from bokeh.util.paths import static_path
from traitlets import Unicode

from isalab.presentation.palette import GREY

FONT_SIZE = "12px"
# A canvas cannot read CSS. These stand for the theme's inks, which the page puts in their place.
INK, BAD_INK = "#7f7f7f", "#d55e01"
INKS = {INK: "--jp-ui-font-color1", BAD_INK: "--isalab-bad-ink"}
HATCHES = {"plain": None, "hatched": "/", "dotted": "."}  # Bokeh's name for each kind of swatch
HATCHING = {"hatch_color": "black", "hatch_alpha": 0.45, "hatch_scale": 6}
TIP_STYLE = (
    "max-width: 460px; margin: -5px; padding: 5px; white-space: pre-line; font-size: 13px; "
    "color: var(--jp-ui-font-color0, #111); background: var(--jp-layout-color1, #fff)"
)

OnTap = Callable[[str, float, float], None]  # the figure's name, and a place in its own units
Changes = list[tuple[Any, str, Any]]  # parts of a figure, each with a property and its new value


class Mark(NamedTuple):
    """A part of a figure that the arrow keys can reach: what its tip says, and where to tap it."""

    tip: str
    name: str
    x: float
    y: float


class Plot(anywidget.AnyWidget):
    """Shows one figure or layout at a time. `marks` gives the keyboard what the pointer has."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    label = Unicode().tag(sync=True)  # for a screen reader

    def __init__(
        self, label: str, on_tap: OnTap | None = None, marks: Callable[[], list[Mark]] = list
    ) -> None:
        super().__init__(label=label, layout={"width": "100%", "margin": "0"})
        self.add_class("isalab-plot")
        self._marks, self._place = marks, -1
        self.figure: Any = None
        self._on_tap = on_tap
        self._is_wanted = False  # until a page asks, there is nobody to send to
        self._lock = threading.Lock()  # a page may ask while another thread changes the figure
        self.on_msg(self._answer)

    def show(self, figure: Any, changes: Changes | None = None) -> None:
        """Show a figure, or with None nothing. If it is shown already, only `changes` are sent."""
        with self._lock:
            changes = [(m, name, new) for m, name, new in changes or [] if getattr(m, name) != new]
            for model, name, new in changes:
                setattr(model, name, new)
            is_new, self.figure = figure is not self.figure, figure
            if self._is_wanted and is_new:
                self._send_figure()
            elif self._is_wanted:
                encode = Serializer(deferred=False).encode
                events = [
                    {"kind": "ModelChanged", "model": model.ref, "attr": name, "new": encode(new)}
                    for model, name, new in changes
                ]
                self.send({"kind": "patch"}, [json.dumps({"events": events}).encode()])

    def _send_figure(self) -> None:
        item = self.figure and json_item(self.figure)
        self.send({"kind": "figure", "inks": INKS}, [json.dumps(item).encode()])

    def _answer(self, _: object, message: dict[str, Any], buffers: object) -> None:
        if message["kind"] == "bokeh":
            self.send({"kind": "bokeh"}, [(static_path() / "js" / "bokeh.min.js").read_bytes()])
        elif message["kind"] == "figure":
            with self._lock:
                self._is_wanted = True
                self._send_figure()
        elif message["kind"] == "tap" and self._on_tap:
            self._on_tap(message["name"], message["x"], message["y"])
        elif message["kind"] == "key":
            self.send({"kind": "say", "words": self.press(message["key"])})

    def press(self, key: str) -> str:
        """Move among the marks, or with Enter tap one. Gives what is to be said of it."""
        if not (marks := self._marks()):
            return "There is nothing in this figure."
        moves = {"Home": -len(marks), "End": len(marks), "PageUp": -10, "PageDown": 10}
        moves |= {"ArrowUp": -1, "ArrowLeft": -1, "ArrowDown": 1, "ArrowRight": 1}
        self._place = min(max(self._place + moves.get(key, 0), 0), len(marks) - 1)
        tip, name, x, y = marks[self._place]
        if key == "Enter" and self._on_tap:
            self._on_tap(name, x, y)
        return f"{self._place + 1} of {len(marks)}: {tip}"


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
        min_border_right=12,
        **options,
    )
    for axes, label in ((plot.xaxis, x_label), (plot.yaxis, y_label)):
        for axis in axes:
            axis.update(
                axis_label=label or None,
                axis_label_text_color=INK,
                axis_label_text_font_size=FONT_SIZE,
                axis_label_text_font_style="normal",
                axis_label_standoff=2,
                axis_line_color=GREY,
                major_label_text_color=INK,
                major_label_text_font_size=FONT_SIZE,
                major_tick_line_color=GREY,
                major_tick_in=0,
                major_tick_out=4,
                minor_tick_line_color=None,
            )
    for grid in plot.grid:
        grid.update(grid_line_color=GREY, grid_line_alpha=0.15)
    return plot


def empty_source(columns: str) -> ColumnDataSource:
    return ColumnDataSource({name: [] for name in columns.split()})


def filled(source: ColumnDataSource, rows: Iterable[tuple[Any, ...]]) -> Changes:
    """The change that gives a source these rows."""
    rows = list(rows)
    data = {name: [row[i] for row in rows] for i, name in enumerate(source.data)}
    return [(source, "data", data)]


def label_rows(plot: Any, labels: Sequence[str]) -> None:
    """Name the rows y = 0, 1, ... in a font for code, flush left."""
    plot.yaxis.update(
        ticker=FixedTicker(ticks=list(range(len(labels)))),
        major_label_overrides=row_labels(labels),
        major_label_text_font="monospace",
        major_tick_line_color=None,
        axis_line_color=None,
    )
    plot.ygrid.visible = False


def row_labels(labels: Sequence[str]) -> dict[int, str]:
    width = max(map(len, labels), default=0)
    return {row: label.ljust(width) for row, label in enumerate(labels)}


def explain(plot: Any, renderers: list[Any], tip: str = "@tip", **options: Any) -> None:
    """Show a tip when the pointer is over these glyphs. Bokeh fills in each @column as text."""
    html = f'<div style="{TIP_STYLE}">{tip}</div>'
    options = {"point_policy": "follow_mouse", "attachment": "below", **options}
    plot.add_tools(HoverTool(renderers=renderers, tooltips=html, **options))


def add_legend(plot: Any, column: str, glyphs: Any) -> None:
    """The page makes an entry for each value in the column, so the legend follows the data."""
    legend = Legend(
        items=[LegendItem(label=field(column), renderers=[glyphs])],
        background_fill_color=None,
        border_line_color=None,
        label_text_color=INK,
        label_text_font_size=FONT_SIZE,
        location="top_left",
        margin=4,
        spacing=0,
    )
    plot.add_layout(legend, "right")

"""Charts as PDF and SVG, as wide as a page of a paper. The HTML page shows the same SVG."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from isalab.presentation.palette import PALETTE
from isalab.studies.report.parts import Chart
from isalab.studies.report.text import is_missing, is_number, plain

WIDTH = 6.5  # inches
MAX_LABEL = 28
PANELS_ACROSS = 3
# Markers and hatching tell series apart in grey too, and when the colours run out.
MARKERS = "os^Dv<>p"
HATCHES = "", "////", "", "++++", "", "\\\\\\\\", "xxxx"  # no dots: they add 300 KB to an SVG
STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "hatch.color": "#333333",
    "hatch.linewidth": 0.4,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.fonttype": "none",
    "text.parse_math": False,  # a $ in a program's name is a $
    "text.usetex": False,
}


class Drawing(NamedTuple):
    pdf: bytes
    svg: bytes
    marks: dict[str, tuple[int, str]]  # by the id of an SVG element: its series, and its values


@contextmanager
def _style(chart: Chart) -> Iterator[None]:
    """The same bytes every time, whatever the user's own settings are."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE | {"svg.hashsalt": chart.name})
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the SVG has the character still
        yield


def _values(data: pd.DataFrame, column: str | None) -> list[Any]:
    return list(dict.fromkeys(data[column])) if column else [None]


def _where(data: pd.DataFrame, column: str | None, value: Any) -> pd.DataFrame:
    return data[data[column] == value] if column else data


def _label(value: object) -> str:
    text, half = plain(value), MAX_LABEL // 2
    return text if len(text) <= MAX_LABEL else f"{text[: half - 1]}…{text[-half:]}"


def _errors(chart: Chart, rows: pd.DataFrame) -> Any:
    if not chart.interval:
        return None
    return np.abs([(rows[end] - rows[chart.y]).to_numpy(float) for end in chart.interval])


def _bars(axes: Any, chart: Chart, data: pd.DataFrame) -> Iterator[tuple[int, Any, Any]]:
    """Horizontal, so that any number of names can be read. Gives each series, row and bar."""
    names, series = _values(chart.data, chart.x), _values(chart.data, chart.series)
    is_stacked = chart.kind == "stacked"
    thickness = 0.8 if is_stacked else 0.8 / len(series)
    ends = np.zeros((2, len(names)))  # of the stacks to the right of zero, and to the left
    for number, value in enumerate(series):
        rows = _where(data, chart.series, value)
        places = np.array([names.index(name) for name in rows[chart.x]], int)
        lengths = rows[chart.y].to_numpy(float)
        side = (lengths < 0).astype(int)
        bars = axes.barh(
            places + (0 if is_stacked else thickness * (number + 0.5) - 0.4),
            lengths,
            thickness,
            left=ends[side, places],
            color=PALETTE[number % len(PALETTE)],
            hatch=HATCHES[number % len(HATCHES)],
            xerr=_errors(chart, rows),
            error_kw={"elinewidth": 0.7, "gid": f"{chart.name}-series-{number}"},
        )
        ends[side, places] += lengths * is_stacked
        yield from ((number, row, bar) for row, bar in zip(rows.index, bars, strict=True))
    axes.use_sticky_edges = False
    axes.set_yticks(range(len(names)), map(_label, names))
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=plain(chart.y))
    axes.axvline(0, color="black", linewidth=0.6)
    axes.grid(axis="x")


def _lines(axes: Any, chart: Chart, data: pd.DataFrame) -> Iterator[tuple[int, Any, Any]]:
    for number, value in enumerate(_values(chart.data, chart.series)):
        rows, colour = _where(data, chart.series, value), PALETTE[number % len(PALETTE)]
        xs, ys = rows[chart.x].to_numpy(), rows[chart.y].to_numpy(float)
        line = axes.errorbar(xs, ys, _errors(chart, rows), color=colour, linewidth=1)
        for artist in line.get_children():
            artist.set_gid(f"{chart.name}-series-{number}")
        for row, x, y in zip(rows.index, xs, ys, strict=True):
            marker = MARKERS[number % len(MARKERS)]
            yield number, row, axes.plot(x, y, marker, color=colour, markersize=4)[0]
    if chart.log_x:
        axes.set_xscale("log", base=2)
        axes.xaxis.set_major_formatter("{x:g}")
    if chart.log_y:
        axes.set_yscale("log", nonpositive="mask")
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_formatter("")
    axes.set(xlabel=plain(chart.x), ylabel=plain(chart.y))
    axes.grid()


def _tip(row: dict[Any, Any]) -> str:
    return "\n".join(
        plain(f"{name}: {value:z,.5g}" if is_number(value) else f"{name}: {value}")
        for name, value in row.items()
        if not is_missing(value)
    )


def _panel_height(chart: Chart) -> float:
    if chart.kind == "lines":
        return 2.2
    bars = len(_values(chart.data, chart.series)) if chart.kind == "bars" else 1
    return 0.7 + len(_values(chart.data, chart.x)) * max(0.16, 0.085 * bars)


def _draw(chart: Chart) -> tuple[Figure, dict[str, tuple[int, str]]]:
    data = chart.data.reset_index(drop=True)
    panels, records = _values(data, chart.panels), data.to_dict("records")
    across = min(len(panels), PANELS_ACROSS) or 1
    down = math.ceil(len(panels) / across) or 1
    figure = Figure((WIDTH, 0.3 + down * _panel_height(chart)), layout="constrained")
    is_lines = chart.kind == "lines"
    grid = figure.subplots(down, across, sharex=not is_lines, sharey=True, squeeze=False).flatten()
    marks, samples = {}, {}
    for axes, panel in zip(grid, panels, strict=False):
        plot = _lines if is_lines else _bars
        for series, row, artist in plot(axes, chart, _where(data, chart.panels, panel)):
            artist.set_gid(f"{chart.name}-mark-{row}")
            marks[artist.get_gid()], samples[series] = (series, _tip(records[row])), artist
        axes.set_title(plain(panel) if chart.panels else "")
        if not axes.get_subplotspec().is_first_col():
            axes.set_ylabel("")
    for axes in grid[len(panels) :]:
        axes.remove()
    if chart.series and samples:
        names = _values(data, chart.series)
        handles, labels = [samples[n] for n in sorted(samples)], [*map(plain, names)]
        legend = figure.legend(handles, labels, loc="outside upper center", ncols=4, frameon=False)
        for number, text in enumerate(legend.get_texts()):
            text.set_gid(f"{chart.name}-legend-{number}")
    return figure, marks


@lru_cache(maxsize=32)
def draw(chart: Chart) -> Drawing:
    pdf, svg = io.BytesIO(), io.BytesIO()
    with _style(chart):
        figure, marks = _draw(chart)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        figure.set_layout_engine("none")  # it is laid out now, and that is the slow part
        figure.savefig(svg, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Type")))
    return Drawing(pdf.getvalue(), svg.getvalue(), marks)

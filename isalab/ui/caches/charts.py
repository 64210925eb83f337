"""The cache view's figures. Each comes with what a tap on it means."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from bokeh.layouts import row
from bokeh.models import ColumnDataSource, FixedTicker, NumeralTickFormatter

from isalab.cache import Config
from isalab.cache.analysis import MISSES
from isalab.cache.config import log2, size_text
from isalab.diagnostics import Origin
from isalab.ui import theme
from isalab.ui.caches.report import Report
from isalab.ui.plot import (
    INK,
    Changes,
    add_legend,
    empty_source,
    explain,
    filled,
    label_rows,
    new_figure,
    row_labels,
    shorten,
)

ROWS = 12
ROW_HEIGHT = 19
LABEL_WIDTH = 52
LIGHT = 0.25  # the opacity of the band behind what is selected
COLOURS = dict(zip(MISSES, (theme.SKY, theme.ORANGE, theme.VERMILION), strict=True))
MISS_HELP = {
    "compulsory": "the block had never been used before",
    "capacity": "a fully associative cache of this size would have missed too",
    "conflict": "a fully associative cache of this size would have hit",
}
# The set map's shades: a name, and the highest share of misses that it stands for.
SHADES = {
    "up to 2%": (0.02, theme.BLUE),
    "2 to 10%": (0.1, theme.SKY),
    "10 to 40%": (0.4, theme.ORANGE),
    "over 40%": (1.0, theme.VERMILION),
}


class Chart(NamedTuple):
    figure: Any
    pick: Callable[[str, float, float], Origin | Config | None]
    changes: Changes | None = None


class Ranking:
    """The groups that miss most, as bars of the three Cs. Three pages share this one figure, since
    changing its data is much quicker than building it."""

    def __init__(self) -> None:
        self.plot = plot = rows_figure([""] * ROWS, (0, 1), "misses (simulated)")
        plot.xaxis.formatter = NumeralTickFormatter(format="0,0")
        plot.xaxis.ticker.min_interval = 1
        self.rows = rows = empty_source(f"y width light total count tip {' '.join(MISSES)}")
        light = {"fill_color": theme.SELECTED, "fill_alpha": "light", "line_color": None}
        explain(plot, [plot.hbar("y", 1, "width", source=rows, **light)], limit=1)
        look = {"color": [*COLOURS.values()], "line_width": 0}
        bars = plot.hbar_stack(MISSES, y="y", height=0.7, source=rows, **look)
        font = {"text_baseline": "middle", "text_font_size": "11px", "text_color": INK}
        plot.text("total", "y", "count", source=rows, **font)
        add_legend(plot, {kind: [bar] for kind, bar in zip(MISSES, bars, strict=True)})

    def chart(self, report: Report, page: str, selected: Origin) -> Chart:
        table = report.evictions if page == "evictions" else report.references
        if page == "lines":
            groups = table["line"].map(report.label)
        elif page == "owners":
            groups = table["owner"]
        else:
            evictors = table["evictor"].where(table["evictor"] != table["owner"], "itself")
            groups = table["owner"] + "  evicted by  " + evictors
        names, lit = leaders(table, groups, "misses", report.rows_of(table, selected))
        parts = [table[groups == name] for name in names]
        width, rows = 1.14 * int(parts[0]["misses"].sum()), []
        for y, (name, part) in enumerate(zip(names, parts, strict=True)):
            total, *kinds = (int(part[column].sum()) for column in ["misses", *MISSES])
            story = f"{name}\n{tip(report, part, 'owner' if page == 'lines' else 'line')}"
            rows.append((y, width, LIGHT * (name in lit), total, f" {total:,}", story, *kinds))
        labels = [shorten(name, LABEL_WIDTH) for name in names] + [""] * (ROWS - len(names))
        changes = [
            *filled(self.rows, rows),
            (self.plot.x_range, "end", width),
            (self.plot.yaxis[0], "major_label_overrides", row_labels(labels)),
        ]
        return Chart(self.plot, lambda _, x, y: worst_line(report, parts, y), changes)


def tip(report: Report, part: pd.DataFrame, detail: str) -> str:
    """A group's kinds of miss, and the worst of its lines or owners."""
    lines = [f"{n:,} {kind}: {MISS_HELP[kind]}" for kind in MISSES if (n := part[kind].sum())]
    if "set" in part:
        misses, references = part["misses"].sum(), part["references"].sum()
        lines.insert(0, f"{misses:,} of {references:,} references miss ({misses / references:.1%})")
    worst = part.groupby(detail)["misses"].sum().nlargest(3)
    names = worst.index.map(report.label) if detail == "line" else worst.index
    lines += [f"{n:,} in {name}" for name, n in zip(names, worst, strict=True) if n]
    return "\n".join(lines)


def set_map(report: Report, selected: Origin) -> Chart:
    """Which sets each owner's blocks fall in, shaded by how often they miss there.

    Those that the selected line does not use are paler.
    """
    table, sets = report.references, report.config.sets
    is_selected = report.rows_of(table, selected)
    # Rivals for a set matter most, and among those that never miss, the busiest.
    ranked = table.assign(rank=table["misses"] + table["references"] / 100)
    names, lit = leaders(ranked, table["owner"], "rank", is_selected)
    shown = table[table["owner"].isin(names)]
    cells = shown.groupby(["owner", "set"], as_index=False)[["references", "misses", *MISSES]].sum()
    width = report.sets_per_column
    cells["x"], cells["last"] = cells["set"] + (width - 1) / 2, cells["set"] + width - 1
    cells["y"] = cells["owner"].map(names.index)
    touched = is_selected.groupby([shown["owner"], shown["set"]]).any().to_numpy()
    cells["opacity"] = np.where(touched | (not touched.any()), 1, 0.3)
    limits, colours = zip(*SHADES.values(), strict=True)
    shades = np.searchsorted(limits, cells["misses"] / cells["references"])
    cells["colour"] = [colours[shade] for shade in shades]

    labels = [shorten(name, LABEL_WIDTH) for name in names]
    plot = rows_figure(labels, (-0.5, sets - 0.5), f"set (of {sets:,})")
    plot.xaxis.ticker = FixedTicker(ticks=list(range(0, sets, max(1, sets // 16))))
    bands = [y for y, name in enumerate(names) if name in lit]
    plot.hbar(bands, 1, sets, -1, color=theme.SELECTED, alpha=LIGHT, line_width=0)
    source = ColumnDataSource({str(name): cells[name].to_numpy() for name in cells})
    look = {"fill_color": "colour", "fill_alpha": "opacity", "line_color": None}
    rects = plot.rect("x", "y", width * (0.9 if sets <= 64 else 1), 0.75, source=source, **look)
    keys = {name: [plot.rect(0, -9, 1, 1, color=colour)] for name, (_, colour) in SHADES.items()}
    add_legend(plot, keys, "misses")  # the keys themselves lie out of sight
    place = "set @set" if width == 1 else "sets @set to @last"
    kinds = ", ".join(f"@{kind}{{0,0}} {kind}" for kind in MISSES)
    counts = f"@misses{{0,0}} of @references{{0,0}} references miss\n{kinds}"
    explain(plot, [rects], f"@owner in {place}\n{counts}", limit=1)
    parts = [shown[shown["owner"] == name] for name in names]
    return Chart(plot, lambda _, x, y: worst_line(report, parts, y))


def leaders(
    table: pd.DataFrame, groups: "pd.Series[str]", column: str, is_selected: "pd.Series[bool]"
) -> tuple[list[str], set[str]]:
    """The groups to show, greatest first, and those of the selected line, which are among them."""
    order = table[column].groupby(groups).sum().sort_values(ascending=False, kind="stable")
    lit = set(groups[is_selected])
    kept = [name for name in order.index if name in lit][: ROWS // 2]
    kept += [name for name in order.index[order > 0][:ROWS] if name not in kept]
    return [name for name in order.index if name in kept[:ROWS]], lit


def rows_figure(labels: list[str], x_range: tuple[float, float], x_label: str) -> Any:
    rows = max(len(labels), 6)  # the legend needs some height
    plot = new_figure(rows * ROW_HEIGHT, x_label, "", x_range=x_range, y_range=(rows - 0.5, -0.5))
    label_rows(plot, labels)
    return plot


def worst_line(report: Report, parts: list[pd.DataFrame], y: float) -> Origin | None:
    """The C line with the most misses in the row at y."""
    return report.worst_line(parts[round(y)]) if 0 <= round(y) < len(parts) else None


def curves(ratios: dict[Config, float], current: Config) -> Chart:
    """Miss ratio against size at the current block size, and against block size at its size."""
    fixed = {"size": "block", "block": "size"}
    labels = {
        "size": f"cache size, with {current.block} B blocks",
        "block": f"block size, in a cache of {size_text(current.size)}",
    }
    points = {
        axis: [c for c in ratios if getattr(c, other) == getattr(current, other)]
        for axis, other in fixed.items()
    }
    plots = [curve(ratios, points[axis], axis, labels[axis], current) for axis in fixed]

    def nearest(axis: str, x: float, y: float) -> Config:
        def distance(config: Config) -> tuple[float, float]:
            return abs(log2(getattr(config, axis)) - round(x)), abs(ratios[config] - y)

        return min(points[axis], key=distance)

    return Chart(row(plots, sizing_mode="stretch_width"), nearest)


def curve(
    ratios: dict[Config, float], configs: list[Config], axis: str, label: str, current: Config
) -> Any:
    top = max(ratios[config] for config in configs) * 1.08 or 1
    height = ROWS * ROW_HEIGHT
    plot = new_figure(height, label, "miss ratio (simulated, LRU)", name=axis, y_range=(0, top))
    ticks = {log2(getattr(c, axis)): size_text(getattr(c, axis)) for c in configs}
    plot.xaxis.ticker = FixedTicker(ticks=sorted(ticks)[:: 1 + len(ticks) // 8])
    plot.xaxis.major_label_overrides = ticks
    plot.yaxis.formatter = NumeralTickFormatter(format="0.[000]%")
    plot.vspan([log2(getattr(current, axis))], color=theme.SELECTED, alpha=LIGHT, line_width=14)
    markers = ("circle", "square", "triangle", "diamond", "hex")
    legend = {}
    for i, ways in enumerate(sorted({config.ways for config in ratios})):
        line = sorted((c for c in configs if c.ways == ways), key=lambda c: getattr(c, axis))
        source = ColumnDataSource(
            {
                "x": [log2(getattr(config, axis)) for config in line],
                "y": [ratios[config] for config in line],
                "tip": [f"{config}: {ratios[config]:.3%} miss" for config in line],
            }
        )
        style = {"source": source, "color": theme.PALETTE[i]}
        legend[f"{ways}-way"] = [
            plot.line("x", "y", line_width=2, **style),
            plot.scatter("x", "y", size=8, marker=markers[i], **style),
        ]
    explain(plot, [dots for _, dots in legend.values()])
    if axis == "block":
        add_legend(plot, legend)
    return plot

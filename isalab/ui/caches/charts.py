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
from isalab.ui.plot import INK, add_legend, explain, label_rows, new_figure, shorten

ROWS = 12
ROW_HEIGHT = 19
LABEL_WIDTH = 52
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


def by_line(report: Report, selected: Origin) -> Chart:
    table = report.references
    return ranking(report, table, table["line"].map(report.label), selected, "owner")


def by_owner(report: Report, selected: Origin) -> Chart:
    return ranking(report, report.references, report.references["owner"], selected, "line")


def by_evictor(report: Report, selected: Origin) -> Chart | None:
    table = report.evictions
    if table.empty:
        return None
    evictors = table["evictor"].where(table["evictor"] != table["owner"], "itself")
    return ranking(report, table, table["owner"] + "  evicted by  " + evictors, selected, "line")


def ranking(
    report: Report, table: pd.DataFrame, groups: "pd.Series[str]", selected: Origin, detail: str
) -> Chart:
    """The groups that miss most, as bars of the three Cs. A tip splits a group by `detail`."""
    names, lit = leaders(table, groups, "misses", report.rows_of(table, selected))
    parts = [table[groups == name] for name in names]
    sums = pd.DataFrame([part[MISSES].sum() for part in parts])
    totals = sums.sum(axis=1)
    source = ColumnDataSource(
        {
            **{kind: sums[kind].to_numpy(float) for kind in MISSES},
            "y": np.arange(len(names)),
            "total": totals.to_numpy(float),
            "count": [f" {total:,}" for total in totals],
            "tip": [f"{n}\n{tip(report, p, detail)}" for n, p in zip(names, parts, strict=True)],
        }
    )
    plot = rows_figure(names, lit, (0, max(totals.max(), 1) * 1.14), "misses (simulated)")
    plot.xaxis.formatter = NumeralTickFormatter(format="0,0")
    plot.xaxis.ticker.min_interval = 1
    look = {"color": [*COLOURS.values()], "line_width": 0}
    bars = plot.hbar_stack(MISSES, y="y", height=0.7, source=source, **look)
    plot.text(
        "total", "y", "count", source=source,
        text_baseline="middle", text_font_size="11px", text_color=INK,
    )  # fmt: skip
    add_legend(plot, {kind: [bar] for kind, bar in zip(MISSES, bars, strict=True)})
    whole_rows = plot.hbar("y", 1, plot.x_range.end, source=source, alpha=0)
    explain(plot, [whole_rows])
    return Chart(plot, lambda _, x, y: worst_line(report, parts, y))


def tip(report: Report, part: pd.DataFrame, detail: str) -> str:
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
    limits = [limit for limit, _ in SHADES.values()]
    shades = np.searchsorted(limits, cells["misses"] / cells["references"])

    plot = rows_figure(names, lit, (-0.5, sets - 0.5), f"set (of {sets:,})")
    plot.xaxis.ticker = FixedTicker(ticks=list(range(0, sets, max(1, sets // 16))))
    gap = 0.9 if sets <= 64 else 1
    legend = {}
    for shade, (name, (_, colour)) in enumerate(SHADES.items()):
        if len(part := cells[shades == shade]):
            source = ColumnDataSource({str(name): part[name].to_numpy() for name in part})
            look = {"fill_color": colour, "fill_alpha": "opacity", "line_color": None}
            legend[name] = [plot.rect("x", "y", width * gap, 0.75, source=source, **look)]
    add_legend(plot, legend, "misses")
    place = "set @set" if width == 1 else "sets @set to @last"
    kinds = ", ".join(f"@{kind}{{0,0}} {kind}" for kind in MISSES)
    counts = f"@misses{{0,0}} of @references{{0,0}} references miss\n{kinds}"
    explain(plot, [rects for [rects] in legend.values()], f"@owner in {place}\n{counts}", limit=1)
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


def rows_figure(names: list[str], lit: set[str], x_range: tuple[float, float], label: str) -> Any:
    rows = max(len(names), 5)
    plot = new_figure(rows * ROW_HEIGHT, label, "", x_range=x_range, y_range=(rows - 0.5, -0.5))
    label_rows(plot, [shorten(name, LABEL_WIDTH) for name in names])
    if bands := [y for y, name in enumerate(names) if name in lit]:
        plot.hbar(bands, 1, x_range[1], x_range[0], color=theme.SELECTED, alpha=0.25, line_width=0)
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
    plot.vspan([log2(getattr(current, axis))], color=theme.SELECTED, alpha=0.25, line_width=14)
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

"""The cache view's figures. Each comes with what a tap on it means.

Building a figure takes far longer than changing its data. So each is built empty, once, and a
`Chart` says how to make it show a report.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from bokeh.layouts import row
from bokeh.models import FixedTicker, NumeralTickFormatter

from isalab.cache import Config
from isalab.cache.analysis import MISSES
from isalab.cache.config import log2, size_text
from isalab.diagnostics import Origin
from isalab.presentation import palette
from isalab.presentation.glossary import meaning
from isalab.presentation.words import shorten
from isalab.ui.caches.report import Report
from isalab.ui.controls import key, swatch
from isalab.ui.plot import (
    HATCHES,
    HATCHING,
    INK,
    Changes,
    Mark,
    add_legend,
    empty_source,
    explain,
    filled,
    label_rows,
    new_figure,
    row_labels,
)

ROWS = 12
ROW_HEIGHT = 19
LABEL_WIDTH = 52
LIGHT = 0.25  # the opacity of the band behind what is selected
MARKERS = ("circle", "square", "triangle", "diamond", "hex")
LOOKS = {
    "compulsory": (palette.SKY, "dotted"),
    "capacity": (palette.ORANGE, "plain"),
    "conflict": (palette.VERMILION, "hatched"),
}
MISS_HELP = {kind: meaning(f"{kind} miss").lower().rstrip(".") for kind in MISSES}
# The set map's cells: a name, the highest share of misses that it stands for, colour and height.
SHADES = {
    "up to 2%": (0.02, palette.BLUE, 0.25),
    "2 to 10%": (0.1, palette.SKY, 0.5),
    "10 to 40%": (0.4, palette.ORANGE, 0.75),
    "over 40%": (1.0, palette.VERMILION, 1),
}
KINDS_KEY = key((swatch(*look), f"[{kind} miss|{kind}]") for kind, look in LOOKS.items())
SHADES_KEY = key(
    ((swatch(colour, height=height), name) for name, (_, colour, height) in SHADES.items()),
    "of the [references] to that [set] [miss].",
)
CURVES_KEY = key([], "[Miss ratio] under [LRU], for each number of [ways]. The band is this cache.")


class Chart(NamedTuple):
    figure: Any
    pick: Callable[[str, float, float], Origin | Config | None]
    changes: Changes
    key: str
    marks: Callable[[], list[Mark]]


class Ranking:
    """The groups that miss most, as bars of the three Cs. Three pages share this one figure."""

    def __init__(self) -> None:
        self.plot = plot = rows_figure("misses (simulated)")
        plot.xaxis.formatter = NumeralTickFormatter(format="0,0")
        plot.xaxis.ticker.min_interval = 1
        self.rows = rows = empty_source(f"y width light total count tip {' '.join(MISSES)}")
        light = {"fill_color": palette.SELECTED, "fill_alpha": "light", "line_color": None}
        explain(plot, [plot.hbar("y", 1, "width", source=rows, **light)], limit=1)
        colours, patterns = zip(*LOOKS.values(), strict=True)
        look = {"color": [*colours], "hatch_pattern": [HATCHES[each] for each in patterns]}
        plot.hbar_stack(MISSES, y="y", height=0.7, source=rows, line_width=0, **look, **HATCHING)
        font = {"text_baseline": "middle", "text_font_size": "12px", "text_color": INK}
        plot.text("total", "y", "count", source=rows, **font)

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
        width, rows = 1.18 * int(parts[0]["misses"].sum()), []
        marks = []
        for y, (name, part) in enumerate(zip(names, parts, strict=True)):
            total, *kinds = (int(part[column].sum()) for column in ["misses", *MISSES])
            story = f"{name}\n{tip(report, part, 'owner' if page == 'lines' else 'line')}"
            rows.append((y, width, LIGHT * (name in lit), total, f" {total:,}", story, *kinds))
            marks.append(Mark(story, "", 0, y))
        changes = [
            *filled(self.rows, rows),
            (self.plot.x_range, "end", width),
            row_names(self.plot, names),
        ]
        return Chart(
            self.plot, lambda _, x, y: worst_line(report, parts, y), changes, KINDS_KEY, marks.copy
        )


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


class SetMap:
    """Which sets each owner's blocks fall in, shaded by how often they miss there.

    Those that the selected line does not use are paler.
    """

    def __init__(self) -> None:
        self.plot = plot = rows_figure("set")
        plot.xaxis.ticker = FixedTicker()
        self.bands = empty_source("y right")
        plot.hbar(
            "y",
            1,
            "right",
            -1,
            source=self.bands,
            color=palette.SELECTED,
            alpha=LIGHT,
            line_width=0,
        )
        counts = f"references misses {' '.join(MISSES)}"
        self.cells = empty_source(f"x y width height colour opacity owner place {counts}")
        look = {"fill_color": "colour", "fill_alpha": "opacity", "line_color": None}
        cells = plot.rect("x", "y", "width", "height", source=self.cells, **look)
        kinds = ", ".join(f"@{kind}{{0,0}} {kind}" for kind in MISSES)
        story = f"@owner in @place\n@misses{{0,0}} of @references{{0,0}} references miss\n{kinds}"
        explain(plot, [cells], story, limit=1)

    def chart(self, report: Report, selected: Origin) -> Chart:
        table, sets = report.references, report.config.sets
        is_selected = report.rows_of(table, selected)
        # Rivals for a set matter most, and among those that never miss, the busiest.
        ranked = table.assign(rank=table["misses"] + table["references"] / 100)
        names, lit = leaders(ranked, table["owner"], "rank", is_selected)
        shown = table.assign(touched=is_selected)[table["owner"].isin(names)]
        cells = map_cells(report, shown, names)
        axis = self.plot.xaxis[0]
        changes = [
            (self.cells, "data", {name: cells[name].tolist() for name in self.cells.data}),
            *filled(self.bands, [(y, sets) for y, name in enumerate(names) if name in lit]),
            (self.plot.x_range, "start", -0.5),
            (self.plot.x_range, "end", sets - 0.5),
            (axis, "axis_label", f"set (of {sets:,})"),
            (axis.ticker, "ticks", list(range(0, sets, max(1, sets // 16)))),
            row_names(self.plot, names),
        ]

        def pick(name: str, x: float, y: float) -> Origin | None:
            return worst_line(report, [shown[shown["owner"] == owner] for owner in names], y)

        def marks() -> list[Mark]:
            story = "{owner} in {place}: {misses:,} of {references:,} references miss".format_map
            worst_first = cells.sort_values("misses", ascending=False).to_dict("records")
            return [Mark(story(cell), "", cell["x"], cell["y"]) for cell in worst_first]

        return Chart(self.plot, pick, changes, SHADES_KEY, marks)


def map_cells(report: Report, table: pd.DataFrame, owners: list[str]) -> pd.DataFrame:
    """A row for each owner and column of the map."""
    counts = ["references", "misses", "touched", *MISSES]
    cells = table.groupby(["owner", "set"], as_index=False)[counts].sum()
    width, touched = report.sets_per_column, cells["touched"] > 0
    limits, colours, heights = zip(*SHADES.values(), strict=True)
    shades = np.searchsorted(limits, cells["misses"] / cells["references"])
    return cells.assign(
        x=cells["set"] + (width - 1) / 2,
        y=cells["owner"].map(owners.index),
        width=width * (0.9 if report.config.sets <= 64 else 1),
        height=0.8 * np.array(heights)[shades],
        colour=np.array(colours)[shades],
        opacity=np.where(touched | (not touched.any()), 1, 0.3),
        place=[f"set {n}" if width == 1 else f"sets {n} to {n + width - 1}" for n in cells["set"]],
    )


def leaders(
    table: pd.DataFrame, groups: "pd.Series[str]", column: str, is_selected: "pd.Series[bool]"
) -> tuple[list[str], set[str]]:
    """The groups to show, greatest first, and those of the selected line, which are among them."""
    order = table[column].groupby(groups).sum().sort_values(ascending=False, kind="stable")
    lit = set(groups[is_selected])
    kept = [name for name in order.index if name in lit][: ROWS // 2]
    kept += [name for name in order.index[order > 0][:ROWS] if name not in kept]
    return [name for name in order.index if name in kept[:ROWS]], lit


def rows_figure(x_label: str) -> Any:
    plot = new_figure(ROWS * ROW_HEIGHT, x_label, "", x_range=(0, 1), y_range=(ROWS - 0.5, -0.5))
    label_rows(plot, [""] * ROWS)
    return plot


def row_names(plot: Any, names: list[str]) -> tuple[Any, str, Any]:
    labels = [shorten(name, LABEL_WIDTH) for name in names] + [""] * (ROWS - len(names))
    return plot.yaxis[0], "major_label_overrides", row_labels(labels)


def worst_line(report: Report, parts: list[pd.DataFrame], y: float) -> Origin | None:
    """The C line with the most misses in the row at y."""
    return report.worst_line(parts[round(y)]) if 0 <= round(y) < len(parts) else None


class Curves:
    """Miss ratio against size at the current block size, and against block size at its size."""

    def __init__(self) -> None:
        self.by_size, self.by_block = Curve("size"), Curve("block")
        add_legend(self.by_block.plot, "ways", self.by_block.dots)
        self.layout = row(self.by_size.plot, self.by_block.plot, sizing_mode="stretch_width")

    def chart(self, ratios: dict[Config, float], current: Config) -> Chart:
        points = {
            "size": {c: ratio for c, ratio in ratios.items() if c.block == current.block},
            "block": {c: ratio for c, ratio in ratios.items() if c.size == current.size},
        }
        ways = sorted({config.ways for config in ratios})
        size_label = f"cache size, with {current.block} B blocks"
        block_label = f"block size, in a cache of {size_text(current.size)}"
        changes = [
            *self.by_size.changes(points["size"], ways, current, size_label),
            *self.by_block.changes(points["block"], ways, current, block_label),
        ]

        def nearest(axis: str, x: float, y: float) -> Config:
            def distance(config: Config) -> tuple[float, float]:
                return abs(log2(getattr(config, axis)) - round(x)), abs(ratios[config] - y)

            return min(points[axis], key=distance)

        marks = [
            Mark(f"{c}: {ratios[c]:.3%} miss", axis, log2(getattr(c, axis)), ratios[c])
            for axis, configs in points.items()
            for c in sorted(configs, key=lambda c: (c.size, c.block, c.ways))
        ]
        return Chart(self.layout, nearest, changes, CURVES_KEY, marks.copy)


class Curve:
    """A line for each number of ways. x is the logarithm of one field of a Config."""

    def __init__(self, axis: str) -> None:
        self.axis, ranges = axis, {"x_range": (0, 1), "y_range": (0, 1)}
        label = "miss ratio (simulated, LRU)"
        self.plot = plot = new_figure(ROWS * ROW_HEIGHT, axis, label, name=axis, **ranges)
        plot.xaxis.ticker = FixedTicker()
        plot.yaxis.formatter = NumeralTickFormatter(format="0.[000]%")
        self.mark, self.lines = empty_source("x"), empty_source("xs ys colour")
        self.points = empty_source("x y colour marker ways tip")
        plot.vspan("x", source=self.mark, color=palette.SELECTED, alpha=LIGHT, line_width=14)
        plot.multi_line("xs", "ys", source=self.lines, color="colour", line_width=2)
        look = {"size": 8, "marker": "marker", "color": "colour"}
        self.dots = plot.scatter("x", "y", source=self.points, **look)
        explain(plot, [self.dots])

    def x_of(self, config: Config) -> int:
        return log2(getattr(config, self.axis))

    def changes(
        self, ratios: dict[Config, float], all_ways: list[int], current: Config, label: str
    ) -> Changes:
        lines, points = [], []
        for ways, colour, marker in zip(all_ways, palette.PALETTE, MARKERS, strict=False):
            line = sorted((config for config in ratios if config.ways == ways), key=self.x_of)
            lines.append(([self.x_of(c) for c in line], [ratios[c] for c in line], colour))
            for config in line:
                story = f"{config}: {ratios[config]:.3%} miss"
                points.append(
                    (self.x_of(config), ratios[config], colour, marker, f"{ways}-way", story)
                )
        ticks = {self.x_of(config): size_text(getattr(config, self.axis)) for config in ratios}
        plot, axis = self.plot, self.plot.xaxis[0]
        return [
            *filled(self.lines, lines),
            *filled(self.points, points),
            *filled(self.mark, [(self.x_of(current),)]),
            (plot.x_range, "start", min(ticks) - 0.5),
            (plot.x_range, "end", max(ticks) + 0.5),
            (plot.y_range, "end", max(ratios.values()) * 1.08 or 1),
            (axis, "axis_label", label),
            (axis, "major_label_overrides", ticks),
            (axis.ticker, "ticks", sorted(ticks)[:: 1 + len(ticks) // 8]),
        ]

"""One build's picture: its code cut into rows as long as a way of the cache, and misses by set.

Blocks in one column compete for one set. Where there are too many sets or rows to draw, neighbours
share a cell.
"""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from bokeh.models import BasicTicker, NumeralTickFormatter

from isalab.cache import Config
from isalab.cache.sets import Ints
from isalab.diagnostics import printable
from isalab.presentation import palette
from isalab.presentation.words import shorten
from isalab.sim import Result
from isalab.ui.folding.fetched import Blocks
from isalab.ui.plot import HATCHING, Changes, empty_source, explain, label_rows, new_figure

COLUMNS, ROWS, FEWEST_ROWS = 64, 20, 4
MAP_HEIGHT, BARS_HEIGHT, MARGIN = 260, 60, 118  # pixels
LABEL_WIDTH = 14
DECADES = 4  # of heat, from the hottest cell to the palest
LARGEST_DOT = 13  # pixels


class Grid(NamedTuple):
    """The scale that both pictures share."""

    config: Config
    folds_a_row: int
    rows: int

    @classmethod
    def holding(cls, config: Config, builds: list[Blocks]) -> "Grid":
        folds = max(int(_folds(config, blocks)[-1]) + 1 for blocks in builds)
        folds_a_row = -(-folds // ROWS)
        return cls(config, folds_a_row, -(-folds // folds_a_row))

    @property
    def sets_a_column(self) -> int:
        return max(1, self.config.sets // COLUMNS)


def _folds(config: Config, blocks: Blocks) -> Ints:
    """The stretches of a way's length in which anything ran, numbered from 0."""
    return np.unique(blocks.addresses // (config.size // config.ways), return_inverse=True)[1]


class Cells:
    """The cells in which code ran, as arrays."""

    def __init__(self, result: Result, blocks: Blocks, grid: Grid) -> None:
        sets = blocks.addresses // grid.config.block % grid.config.sets
        places = _folds(grid.config, blocks) // grid.folds_a_row * COLUMNS
        used, cell = np.unique(places + sets // grid.sets_a_column, return_inverse=True)
        self.rows, self.columns = np.divmod(used, COLUMNS)
        self.fetches, self.misses, self.conflicts = (
            np.bincount(cell, counts).astype(np.int64)
            for counts in (blocks.fetches, blocks.misses, blocks.conflicts)
        )
        order = np.lexsort((-blocks.fetches, cell))
        self.hottest = blocks.hottest[order[np.searchsorted(cell[order], range(len(used)))]]
        functions = map(result.executable.function_at, self.hottest.tolist())
        self.names = [printable(each.name) if each else "??" for each in functions]

    def by_column(self, counts: Ints) -> Ints:
        return np.bincount(self.columns, counts, COLUMNS).astype(np.int64)

    def leaders(self, groups: Ints, counts: Ints) -> dict[int, Counter[str]]:
        """For each row or column, a count by function."""
        found: dict[int, Counter[str]] = {}
        for group, name, count in zip(groups.tolist(), self.names, counts.tolist(), strict=True):
            found.setdefault(group, Counter())[name] += count
        return found


class Picture:
    """It is built empty, once, since changing a figure's data is far quicker than making one."""

    def __init__(self, name: str) -> None:
        common = {"x_range": (0, 1), "min_border_left": MARGIN}
        self.map = new_figure(MAP_HEIGHT, "", "", name=name, y_range=(1, 0), **common)
        self.map.xaxis.visible = self.map.xgrid.visible = False
        label_rows(self.map, [""] * ROWS)
        self._cells = empty_source("x y heat dot name fetches misses conflicts")
        look = {"fill_color": palette.SKY, "fill_alpha": "heat", "line_color": None}
        self._boxes = self.map.rect("x", "y", 1, 0.9, source=self._cells, **look)
        self.map.scatter(
            "x", "y", source=self._cells, size="dot", line_color=None, color=palette.BAD
        )
        counts = "@fetches{0,0} fetches\n@misses{0,0} misses, @conflicts{0,0} of them conflicts"
        explain(self.map, [self._boxes], f"@name\n{counts}", limit=1)

        self.bars = new_figure(BARS_HEIGHT, "cache set", "misses", y_range=(0, 1), **common)
        self.bars.xaxis.ticker = BasicTicker(base=2, mantissas=[1], min_interval=1)
        self.bars.yaxis.ticker = BasicTicker(desired_num_ticks=2, min_interval=1)
        self.bars.yaxis.formatter = NumeralTickFormatter(format="0,0")
        self._sets = empty_source("x width misses conflicts tip")
        bars = [
            self.bars.vbar("x", "width", count, source=self._sets, color=colour, line_width=0)
            for count, colour in (("misses", palette.ORANGE), ("conflicts", palette.BAD))
        ]
        bars[1].glyph.update(hatch_pattern="/", **HATCHING)
        explain(self.bars, bars[:1], limit=1, attachment="above")

    def changes(self, cells: Cells, grid: Grid, both: list[Cells]) -> Changes:
        """Shades, dots and bars mean the same in both pictures."""
        width, sets = grid.sets_a_column, grid.config.sets
        hottest = max(each.fetches.max() for each in both)
        worst = max(1, *(each.conflicts.max() for each in both))
        tallest = max(int(each.by_column(each.misses).max()) for each in both)
        warmth = np.clip(1 + np.log10(cells.fetches / hottest) / DECADES, 0, 1)
        data = {
            "x": (cells.columns + 0.5) * width - 0.5,
            "y": cells.rows,
            "heat": (0.2 + 0.8 * warmth**2).round(2),
            "dot": (LARGEST_DOT * np.sqrt(cells.conflicts / worst)).round(),
            "name": np.array(cells.names),
            "fetches": cells.fetches,
            "misses": cells.misses,
            "conflicts": cells.conflicts,
        }
        rows = cells.leaders(cells.rows, cells.fetches)
        names = {row: shorten(each.most_common(1)[0][0], LABEL_WIDTH) for row, each in rows.items()}
        return [
            (self._cells, "data", {name: column.tolist() for name, column in data.items()}),
            (self._sets, "data", _bars(cells, width)),
            (self._boxes.glyph, "width", 0.92 * width),
            (self.map.yaxis[0], "major_label_overrides", dict.fromkeys(range(ROWS), "") | names),
            (self.map.y_range, "start", max(grid.rows, FEWEST_ROWS) - 0.5),
            (self.map.y_range, "end", -0.5),
            (self.bars.y_range, "end", 1.05 * tallest),
            *((plot.x_range, "start", -0.5) for plot in (self.map, self.bars)),
            *((plot.x_range, "end", sets - 0.5) for plot in (self.map, self.bars)),
        ]


def _bars(cells: Cells, width: int) -> dict[str, list[Any]]:
    rivals = cells.leaders(cells.columns, cells.misses)
    columns = np.array([*rivals])
    misses = cells.by_column(cells.misses)[columns]

    def tip(column: int, total: int) -> str:
        first = column * width
        place = f"set {first}" if width == 1 else f"sets {first} to {first + width - 1}"
        worst = (f"{count:,} in {name}" for name, count in rivals[column].most_common(4))
        return "\n".join([f"{total:,} misses in {place}", *worst])

    return {
        "x": ((columns + 0.5) * width - 0.5).tolist(),
        "width": [0.92 * width] * len(columns),
        "misses": misses.tolist(),
        "conflicts": cells.by_column(cells.conflicts)[columns].tolist(),
        "tip": list(map(tip, rivals, misses.tolist())),
    }

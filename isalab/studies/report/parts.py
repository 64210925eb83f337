"""What a study returns. It says what to show, and never how a format spells it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd


@dataclass(frozen=True, eq=False)
class Table:
    """Written as NAME.csv and NAME.tex, and shown on the page."""

    name: str
    caption: str
    data: pd.DataFrame  # its index is left out
    digits: int = 2  # after the point, where it is shown; CSV keeps six significant ones

    def _repr_html_(self) -> str:
        from isalab.studies.report import page

        return page.fragment("table", self)


@dataclass(frozen=True, eq=False)
class Chart:
    """Written as NAME.pdf and NAME.svg. Each row of `data` is a mark; the rest name its columns."""

    name: str
    caption: str
    data: pd.DataFrame
    x: str  # what the bars stand for, or the numbers along which lines run
    y: str
    series: str | None = None  # a colour for each of its values
    interval: tuple[str, str] | None = None  # the ends of error bars
    panels: str | None = None  # a panel for each of its values
    kind: Literal["bars", "stacked", "lines"] = "bars"
    log_x: bool = False  # in powers of two
    log_y: bool = False

    def _repr_html_(self) -> str:
        from isalab.studies.report import page

        return page.fragment("chart", self)


@dataclass(frozen=True, eq=False)
class Results:
    """`evidence` has our figure for each claim in each condition that was measured.

    Its columns are `claim` (a key of the claims file), `variation`, `layout` and `value`. An
    optional `case` column has each claim judged several times, say once for each machine.
    """

    evidence: pd.DataFrame
    findings: Sequence[str]  # sentences, computed from the data
    parts: Sequence[Table | Chart]  # in the order of the page

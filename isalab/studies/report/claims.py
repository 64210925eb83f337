"""A paper's claims, and the one rule by which our figures judge them."""

import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from isalab.diagnostics import InputError, did_you_mean
from isalab.paths import DATA, read_source

FORMAT = 1
CLAIMS = DATA / "claims"
NOMINAL = "none"  # the variation that changes nothing
RULE = (
    "Our figure is a mean over shuffled code layouts, with its 95% interval. A claim is "
    "not reproduced unless that whole interval is on the paper's side of no effect. It is then "
    "reproduced if our effect is between half and twice the paper's, or if the paper gives no "
    "figure; otherwise it has the same direction. A figure that the paper says is exceeded must "
    "be reached in full. A verdict survives if it stays the same under every variation of the "
    "assumed machine parameters."
)


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Claim:
    text: str  # what the paper says
    measure: str  # what we compute in its place, with the unit
    figure: float | None = None  # the paper's, if it gives one
    is_least: bool = False  # the paper says "over" that figure
    above: float | None = None  # the paper's side of no effect: above this value,
    below: float | None = None  # or below this one

    def __post_init__(self) -> None:
        if (self.above is None) == (self.below is None):
            raise TypeError(f"'{self.text}' needs either above or below")
        if self.figure is not None and self.effect(self.figure) <= 0:
            raise TypeError(f"'{self.text}' has a figure that is not {self.side}")

    @property
    def side(self) -> str:
        return f"above {self.above:g}" if self.below is None else f"below {self.below:g}"

    def effect(self, value: float) -> float:
        """How far a value is from no effect, towards the paper's side."""
        return value - (self.above or 0) if self.below is None else self.below - value

    def verdict(self, ours: Estimate) -> str:
        if not (self.effect(ours.low) > 0 and self.effect(ours.high) > 0):
            return "not reproduced"
        if self.figure is None:
            return "reproduced"
        ratio = self.effect(ours.mean) / self.effect(self.figure)
        least = 1 if self.is_least else 0.5
        return "reproduced" if least <= ratio <= 2 else "same direction"


@dataclass(frozen=True)
class Paper:
    name: str
    title: str
    source: str  # who wrote it, and what they measured on
    method: str  # what we do
    claims: dict[str, Claim]


def study_names() -> list[str]:
    return sorted(path.stem for path in CLAIMS.glob("*.toml"))


def load_paper(name: str) -> Paper:
    names = study_names()
    if name not in names:
        hint = did_you_mean(name, names) or f"; there are {', '.join(names)}"
        raise InputError(f"error: no study is called '{name}'{hint}")
    path = CLAIMS / f"{name}.toml"
    try:
        table = tomllib.loads(read_source(path))
        if table.pop("format", None) != FORMAT:
            raise ValueError(f"format must be {FORMAT}")
        claims = {key: Claim(**fields) for key, fields in table.pop("claims", {}).items()}
        return Paper(name, claims=claims, **table)
    except (TypeError, ValueError) as error:
        raise InputError(f"{path}: error: {error}") from None


def _student_t(freedom: int) -> float:
    """The bound of the middle 95%. With t = sqrt(n) tan(a), the density of a is cos(a)^(n-1)."""
    edges = np.linspace(0, np.pi / 2, 20_001)
    area = np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1))
    return float(np.sqrt(freedom) * np.tan(np.interp(0.95 * area[-1], area, edges[1:])))


def estimate(values: Iterable[float]) -> Estimate:
    """The mean and its 95% interval. A single value is taken as exact, as a count of insns is."""
    sample = np.array(list(values), float)
    mean, count = float(sample.mean()), len(sample)
    if np.ptp(sample) == 0:
        return Estimate(*[float(sample[0])] * 3)
    margin = _student_t(count - 1) * float(sample.std(ddof=1)) / count**0.5
    return Estimate(mean, mean - margin, mean + margin)


def summarise(data: pd.DataFrame, by: Sequence[str], value: str) -> pd.DataFrame:
    """For each group, in order of appearance: the mean of a column, with `low` and `high`."""
    groups = data.groupby(list(by), sort=False)[value]
    rows = [(*key, *estimate(values)) for key, values in groups]
    return pd.DataFrame(rows, columns=[*by, value, "low", "high"])


def _estimates(evidence: pd.DataFrame) -> Iterator[tuple[str, Estimate]]:
    """A variation moves the nominal estimate by what it changes in the layouts that it ran in."""
    nominal = evidence[evidence["variation"] == NOMINAL].set_index("layout")["value"]
    ours = estimate(nominal)
    yield NOMINAL, ours
    for name, rows in evidence[evidence["variation"] != NOMINAL].groupby("variation", sort=False):
        shift = (rows.set_index("layout")["value"] - nominal).mean()
        yield str(name), Estimate(*(end + shift for end in ours))


def judge(paper: Paper, evidence: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each claim and case; and one for each of those under each variation."""
    has_cases = "case" in evidence
    evidence = evidence.dropna(subset="value").assign(case=evidence.get("case", ""))
    assert set(evidence["claim"]) <= set(paper.claims), "evidence for a claim that nobody made"
    verdicts: list[dict[str, Any]] = []
    varied = []
    for key, claim in paper.claims.items():
        paper_says = claim.side if claim.figure is None else f"{claim.figure:g}"
        known = {"claim": claim.text, "measure": claim.measure, "paper": paper_says}
        relevant = evidence[evidence["claim"] == key]
        if relevant.empty:
            verdicts.append({**known, "verdict": "not measured"})
        for case, rows in relevant.groupby("case", sort=False):
            (_, ours), *others = _estimates(rows)
            verdict = claim.verdict(ours)
            varied += [(claim.text, case, name, it.mean, claim.verdict(it)) for name, it in others]
            changing = [name for name, it in others if claim.verdict(it) != verdict]
            survives = f"no: {', '.join(changing)}" if changing else "yes" if others else "untried"
            found = {"case": case, "ours": ours.mean, "low": ours.low, "high": ours.high}
            verdicts.append({**known, **found, "verdict": verdict, "survives": survives})
    columns = ["claim", "measure", "case", "paper", "ours", "low", "high", "verdict", "survives"]
    unwanted = [] if has_cases else ["case"]
    sensitivity = pd.DataFrame(varied, columns=["claim", "case", "variation", "ours", "verdict"])
    return (
        pd.DataFrame(verdicts, columns=columns).drop(columns=unwanted),
        sensitivity.drop(columns=unwanted),
    )

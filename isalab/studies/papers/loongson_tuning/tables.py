"""From pairs of runs to gains, and to the changes in the CPI stack that make them up."""

from collections.abc import Sequence

import pandas as pd

from isalab.sim import CAUSES
from isalab.studies.gains import GAIN, geometric_mean
from isalab.studies.papers.loongson_tuning.builds import TOGETHER, WHOLE_SYSTEM
from isalab.studies.papers.loongson_tuning.runs import OLD_CORE, nominal
from isalab.studies.report.claims import summarise
from isalab.studies.report.parts import Chart, Table

FEWER, SMALLER = "instructions saved (%)", "code saved (%)"
SAVED = "cycles saved (%)"
NEGLIGIBLE = 0.05  # per cent: a smaller change is neither a gain nor a loss
CAUSES_DRAWN = 7  # there are eight colours


def with_gains(pairs: pd.DataFrame) -> pd.DataFrame:
    def ratio(count: str) -> "pd.Series[float]":
        return pairs[f"{count}_new"].astype(float) / pairs[f"{count}_old"].astype(float)

    columns = {
        GAIN: 100 * (1 / ratio("cycles") - 1),
        FEWER: 100 * (1 - ratio("instructions")),
        SMALLER: 100 * (1 - ratio("text_bytes")),
    }
    return pairs.assign(**columns)


def mean_gains(pairs: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """The geometric mean of each group, with its interval over the layouts."""
    groups = nominal(pairs).groupby([*by, "layout"], sort=False)[GAIN]
    return summarise(groups.agg(geometric_mean).reset_index(), by, GAIN)


def by_program(pairs: pd.DataFrame) -> pd.DataFrame:
    """Only where the technique changes the code."""
    keys, changed = ["technique", "program", "machine"], pairs[_changes_code(pairs)]
    counts = changed.groupby(keys, sort=False)[[FEWER, SMALLER]].first().reset_index()
    return mean_gains(changed, keys).merge(counts) if len(changed) else _empty(keys)


def _empty(keys: list[str]) -> pd.DataFrame:
    return pd.DataFrame(columns=[*keys, GAIN, "low", "high", FEWER, SMALLER])


def _changes_code(pairs: pd.DataFrame) -> "pd.Series[bool]":
    return pairs["code_old"] != pairs["code_new"]


def tally(programs: pd.DataFrame) -> tuple[int, int]:
    """How many gain, and how many lose, beyond layout luck."""
    gain, lose = programs["low"] > NEGLIGIBLE, programs["high"] < -NEGLIGIBLE
    return int(gain.sum()), int(lose.sum())


def by_technique(pairs: pd.DataFrame) -> pd.DataFrame:
    keys, programs = ["technique", "machine"], by_program(pairs)
    means, rows = mean_gains(pairs, keys), []
    for technique, machine in means[keys].to_numpy():
        some = programs[(programs["technique"] == technique) & (programs["machine"] == machine)]
        rows.append((len(some), *tally(some)))
    counts = pd.DataFrame(rows, columns=["programs changed", "gain", "lose"])
    return means.join(counts).merge(pairs.groupby("technique")[FEWER].mean().reset_index())


def stack(pairs: pd.DataFrame, side: str) -> "pd.Series[float]":
    """The mean cycles of each cause, in per cent of all the old build's cycles."""
    columns = [f"cpi_{cause.replace(' ', '_')}_{side}" for cause in CAUSES]
    shares = pairs[columns].astype(float).div(pairs["cycles_old"].astype(float), axis=0)
    return pd.Series(100 * shares.mean().to_numpy(), CAUSES)


def savings(pairs: pd.DataFrame) -> "pd.Series[float]":
    return stack(pairs, "old") - stack(pairs, "new")


def _by_cause(pairs: pd.DataFrame) -> pd.DataFrame:
    groups = nominal(pairs).groupby(["technique", "machine"], sort=False)
    saved = pd.DataFrame({key: savings(rows) for key, rows in groups}).T
    largest = saved.abs().max().nlargest(CAUSES_DRAWN).index
    saved = saved[largest].assign(other=saved.drop(columns=largest).sum(axis=1))
    saved = saved.rename_axis(["technique", "machine"]).reset_index()
    return saved.melt(["technique", "machine"], var_name="cause", value_name=SAVED)


def parts(pairs: pd.DataFrame) -> list[Table | Chart]:
    suite, stand_ins = pairs[~pairs["stand-in"]], pairs[pairs["stand-in"]]
    techniques, interval = by_technique(suite), ("low", "high")
    whole = pairs[
        pairs["technique"].isin([TOGETHER, WHOLE_SYSTEM]) & (pairs["machine"] == OLD_CORE)
    ]
    found: list[Table | Chart] = [
        Chart(
            "techniques",
            "What each technique gains: geometric means over the programs, with 95% intervals.",
            techniques,
            "technique",
            GAIN,
            "machine",
            interval,
        ),
        Chart(
            "causes",
            "Where each gain comes from in the CPI stack. Bars to the left are cycles added.",
            _by_cause(suite),
            "technique",
            SAVED,
            "cause",
            panels="machine",
            kind="stacked",
        ),
        Chart(
            "system",
            f"Tuning the program, and the C library with it, on {OLD_CORE}.",
            mean_gains(whole, ["program", "technique"]),
            "program",
            GAIN,
            "technique",
            interval,
        ),
    ]
    if len(stand_ins):
        caption = "The stand-ins for the paper's single programs and functions."
        found.append(Table("stand-ins", caption, by_program(stand_ins)))
    caption = "Each program that a technique changes."
    return [*found, Table("programs", caption, by_program(suite))]

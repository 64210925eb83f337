"""GLTO: what rewriting a linked program gains, pass by pass, and on which processor."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from isalab.studies import suite
from isalab.studies.bench import Bench
from isalab.studies.gains import GAIN, gain_of, geometric_mean
from isalab.studies.papers.post_link_runs import (
    ALL,
    COMBINATIONS,
    MACHINE,
    MACHINES,
    PASSES,
    QUICK_TRAINING_RUNS,
    START,
    TRAINING_RUNS,
    WIDTHS,
    points,
)
from isalab.studies.report.claims import NOMINAL, summarise
from isalab.studies.report.parts import Chart, Results, Table
from isalab.studies.suite import Workload

QUICK = "calculator", "sat"
OVERFLOWING = 0.01  # the share of branches out of range at which the two layouts are compared
FAR, UNATTRIBUTED = "out of range", "not attributable"
LUCK = "layout luck (points)"


def run(bench: Bench) -> Results:
    programs = bench.programs(QUICK) if bench.own or bench.quick else suite.applications()
    most = QUICK_TRAINING_RUNS if bench.quick else TRAINING_RUNS
    inputs = {it.name: suite.training_if_any(it, most) for it in programs}
    runs = bench.measure(point for it in programs for point in points(bench, it, inputs[it.name]))
    runs = runs.astype({"cycles": float})
    overall = _overall(runs[(runs["experiment"] == "overall") & (runs["layout"] > 0)], runs)
    runs = _with_gains(runs[(runs["layout"] == 0) & (runs["variation"] == NOMINAL)])
    passes, far = _passes(runs), _out_of_range(runs)
    tables = {
        "machines": summarise(
            overall[overall["variation"] == NOMINAL], ["program", "machine"], GAIN
        ),
        "programs": _programs(runs, inputs, overall),
        "passes": passes.reset_index(),
        "attribution": attribute(passes[list(PASSES)], passes[ALL]),
        "combinations": _combinations(runs, passes),
        "layouts": _layouts(runs),
        "what-if": _what_if(runs),
        "offsets": _offsets(runs),
        "reach": far,
    }
    evidence = _evidence(overall, passes, runs)
    return Results(evidence, list(_findings(evidence, tables)), _parts(tables))


# The tables.


def _overall(shuffled: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """The rewritten program against each shuffled starting point."""
    keys = ["program", "machine", "variation"]
    new = runs[(runs["experiment"] == "overall") & (runs["build"] == ALL)]
    pairs = shuffled.merge(new[[*keys, "cycles"]], on=keys, suffixes=("", " after"))
    return pairs[[*keys, "layout"]].assign(
        **{GAIN: gain_of(pairs["cycles"], pairs["cycles after"])}
    )


def _with_gains(runs: pd.DataFrame) -> pd.DataFrame:
    """Each run beside that of its starting point, on the same machine."""
    keys, counts = ["program", "machine", "change"], ["cycles", "instructions", "text_bytes"]
    starts = runs[runs["build"] == START].drop_duplicates(keys)[keys + counts]
    runs = runs[runs["machine"] == MACHINE].merge(starts, on=keys, suffixes=("", " before"))
    return runs.assign(**{GAIN: gain_of(runs["cycles before"], runs["cycles"])})


def _of(runs: pd.DataFrame, experiment: str) -> pd.DataFrame:
    return runs[(runs["experiment"] == experiment) & (runs["build"] != START)]


def _programs(
    runs: pd.DataFrame, inputs: Mapping[str, list[Workload]], overall: pd.DataFrame
) -> pd.DataFrame:
    new = _of(runs, "overall")
    shuffled = overall[(overall["machine"] == MACHINE) & (overall["variation"] == NOMINAL)]
    columns = {
        "program": new["program"],
        "training inputs": [len(inputs[name]) for name in new["program"]],
        "functions": new["functions"].astype(int),
        "not lifted": new["kept"].astype(int),
        "text before": new["text_bytes before"],
        "text after": new["text_bytes"],
        "instructions saved (%)": 100 * (1 - new["instructions"] / new["instructions before"]),
        GAIN: new[GAIN],
        LUCK: new["program"].map(shuffled.groupby("program")[GAIN].std()),
    }
    return pd.DataFrame(columns)


def _passes(runs: pd.DataFrame) -> pd.DataFrame:
    both = pd.concat([_of(runs, "passes"), _of(runs, "overall")])
    return both.pivot_table(GAIN, "program", "build", sort=False).rename_axis(columns=None)


def attribute(singles: pd.DataFrame, combined: "pd.Series[float]") -> pd.DataFrame:
    """The paper's stacked bars: each single gain times (combined gain / sum of single gains).

    Where gains and losses nearly cancel, that factor means nothing, and the bar stays whole.
    """
    total = singles.sum(axis=1)
    is_sound = (total * combined > 0) & (2 * total.abs() >= singles.abs().sum(axis=1))
    shares = singles.mul((combined / total).where(is_sound), axis=0)
    shares[UNATTRIBUTED] = combined.mask(is_sound)
    return shares.rename_axis("program").reset_index().melt("program", None, "pass", GAIN).dropna()


def _combinations(runs: pd.DataFrame, passes: pd.DataFrame) -> pd.DataFrame:
    rows = _of(runs, "combinations")[["program", "build", GAIN]]
    pairs = zip(rows["program"], rows["build"], strict=True)
    sums = [passes.loc[program][list(COMBINATIONS[build])].sum() for program, build in pairs]
    return rows.assign(**{"sum of single gains": sums})


def _layouts(runs: pd.DataFrame) -> pd.DataFrame:
    rows = _of(runs, "layouts")[["program", "build", "change", GAIN, "icache_misses"]]
    return rows.rename(columns={"build": "layout", "change": "instruction cache"})


def _what_if(runs: pd.DataFrame) -> pd.DataFrame:
    """What each change to the processor gains, for one and the same executable."""
    keys = ["program", "build"]
    as_built = runs[runs["experiment"] == "overall"][[*keys, "cycles"]]
    rows = runs[runs["experiment"] == "what if"].merge(as_built, on=keys, suffixes=("", " built"))
    gains = gain_of(rows["cycles built"], rows["cycles"])
    return rows[[*keys, "change", "branch_mispredicts"]].assign(**{GAIN: gains})


def _offsets(runs: pd.DataFrame) -> pd.DataFrame:
    narrow, full = _of(runs, "offsets"), _of(runs, "reach")
    rows = pd.concat([full[full["program"].isin(narrow["program"])], narrow])
    rows = rows.sort_values(["program", "bits"], ascending=[True, False], kind="stable")
    rows = rows[["program", "build", "bits", "repairs", GAIN]].astype({"repairs": int})
    return rows.rename(columns={"build": "layout", "bits": "offset bits"})


def _out_of_range(runs: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (row["program"], row["build"], bits, int(row[f"far_{bits}"]))
        for row in _of(runs, "reach").to_dict("records")
        for bits in WIDTHS
    ]
    return pd.DataFrame(rows, columns=["program", "layout", "offset bits", FAR])


def _shares_removed(runs: pd.DataFrame) -> Iterator[float]:
    """Our programs are far smaller than SPEC's, so the offset is narrowed until it matters."""
    for _, rows in _of(runs, "reach").groupby("program", sort=False):
        one, two = rows.to_dict("records")
        for column in (f"far_{bits}" for bits in reversed(WIDTHS)):
            if one[column] > OVERFLOWING * one["branches"]:
                yield 100 * (1 - two[column] / one[column])
                break


def _evidence(overall: pd.DataFrame, passes: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """Where a program has one layout only, the programs are the sample that gives an interval."""
    means = overall.groupby(["machine", "variation", "layout"], sort=False)[GAIN].agg(
        geometric_mean
    )
    samples = {
        "direct-calls": list(passes["direct calls"] - passes["constants"]),
        "overlap": list(passes[list(PASSES)].sum(axis=1) - passes[ALL]),
        "two-ended": list(_shares_removed(runs)),
    }
    rows = means.reset_index().to_numpy().tolist()
    rows += [[claim, NOMINAL, *each] for claim, some in samples.items() for each in enumerate(some)]
    return pd.DataFrame(rows, columns=["claim", "variation", "layout", "value"])


def _parts(tables: Mapping[str, pd.DataFrame]) -> list[Table | Chart]:
    def chart(name: str, caption: str, x: str, series: str, y: str = GAIN, **more: Any) -> Chart:
        return Chart(name, caption, tables[name], x, y, series, **more)

    def table(name: str, caption: str) -> Table:
        return Table(name, caption, tables[name])

    return [
        chart(
            "attribution",
            "The gain on the 2E, shared out as in the paper: each pass's gain alone, times the "
            "combined gain over the sum of the single gains. Where those nearly cancel, or point "
            "the other way, the bar is left whole.",
            "program",
            "pass",
            kind="stacked",
        ),
        table("passes", "Gains in per cent on the 2E, of each pass alone and of all together."),
        chart(
            "machines",
            "The gain of all passes on each machine, with 95% intervals over starting layouts.",
            "program",
            "machine",
            interval=("low", "high"),
        ),
        table(
            "programs",
            "Each program on the 2E, as linked. Text is in bytes. Layout luck is the "
            "standard deviation of the gain when the starting point is shuffled.",
        ),
        chart("combinations", "Combinations of passes, on the 2E.", "program", "build"),
        chart(
            "layouts",
            "Rival layouts, with no other pass. Each changes one thing in Pettis and Hansen's.",
            "program",
            "layout",
            panels="instruction cache",
        ),
        chart(
            "what-if",
            "What a change to the 2E gains, before and after rewriting. As built, its return "
            "stack has 4 entries and its BTB 16.",
            "program",
            "change",
            panels="build",
        ),
        chart(
            "reach",
            "The branches that a narrower offset would leave out of range, in each layout. Zero "
            "has no mark. The claim is judged where a curve ends, which favours two ends most.",
            "offset bits",
            "layout",
            FAR,
            panels="program",
            kind="lines",
            log_y=True,
        ),
        table("offsets", "The gain of reordering, once each branch out of range has its jump."),
    ]


# The findings.


def _listed(gains: "pd.Series[float]") -> str:
    return ", ".join(f"{name} {gain:+z.1f}%" for name, gain in gains.items())


def _means(rows: pd.DataFrame, by: str) -> str:
    return _listed(rows.groupby(by, sort=False)[GAIN].agg(geometric_mean))


def _findings(evidence: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    nominal = evidence[evidence["claim"].isin(MACHINES) & (evidence["variation"] == NOMINAL)]
    for machine, mean, low, high in summarise(nominal, ["claim"], "value").to_numpy():
        yield (
            f"On {machine}, the geometric mean gain over -fgot-calls builds is {mean:+z.1f}% "
            f"({low:+z.1f} to {high:+z.1f})."
        )
    programs = tables["programs"]
    mean = geometric_mean(programs[GAIN])
    yield (
        f"As linked, the mean gain on {MACHINE} is {mean:+z.1f}%. Shuffling alone "
        f"moves a gain by {programs[LUCK].mean():.1f} points (one standard deviation), so a "
        "smaller difference between two builds below means little."
    )
    if untrained := list(programs.loc[programs["training inputs"] == 0, "program"]):
        yield (
            f"For want of training inputs, the profile of {', '.join(untrained)} is of the "
            "measured run itself, which flatters the gain."
        )
    singles = (
        tables["passes"][list(PASSES)]
        .agg(geometric_mean)
        .sort_values(ascending=False, kind="stable")
    )
    yield f"The mean gain of each pass alone: {_listed(singles)}."
    examined = ", ".join(tables["layouts"]["program"].unique())
    yield f"On {examined}, combinations gain: {_means(tables['combinations'], 'build')}."
    for cache, rows in tables["layouts"].groupby("instruction cache", sort=False):
        yield f"With the instruction cache {cache}, layouts gain: {_means(rows, 'layout')}."
    changes = tables["what-if"]
    after = changes[changes["build"] == ALL]
    yield f"After rewriting, changes to the 2E gain: {_means(after, 'change')}."
    for bits, rows in tables["offsets"].groupby("offset bits", sort=False):
        repairs = rows.groupby("layout", sort=False)["repairs"].sum()
        counts = " and ".join(f"{count:,} under {name}" for name, count in repairs.items())
        yield (
            f"With {bits} offset bits, the branches that need a jump are {counts}; "
            f"the gains are {_means(rows, 'layout')}."
        )

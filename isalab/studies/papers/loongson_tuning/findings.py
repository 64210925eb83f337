"""The report's sentences, all computed from the runs."""

from collections.abc import Iterable, Iterator

import pandas as pd

from isalab.studies.papers.loongson_tuning import builds, tables
from isalab.studies.papers.loongson_tuning.builds import FROM_SCRATCH, TOGETHER, WHOLE_SYSTEM
from isalab.studies.papers.loongson_tuning.evidence import TESTS
from isalab.studies.papers.loongson_tuning.runs import NEW_CORE, OLD_CORE, nominal
from isalab.studies.papers.loongson_tuning.tables import FEWER, GAIN, NEGLIGIBLE
from isalab.studies.report.claims import Claim, estimate


def on_gains(pairs: pd.DataFrame) -> Iterator[str]:
    means = tables.by_technique(pairs[~pairs["stand-in"]]).set_index(["machine", "technique"])
    old, new = (means.xs(core).to_dict("index") for core in (OLD_CORE, NEW_CORE))
    yield (
        f"All together, the techniques gain {_shown(old[TOGETHER])} on {OLD_CORE} and "
        f"{_shown(new[TOGETHER])} on {NEW_CORE}. With the C library rebuilt too, they gain "
        f"{_shown(old[WHOLE_SYSTEM])} and {_shown(new[WHOLE_SYSTEM])}."
    )
    alone = sorted(("MIPS64r2", *builds.SWITCHES), key=lambda name: -old[name][GAIN])
    gaining = [name for name in alone if old[name]["low"] > 0 and old[name][GAIN] > NEGLIGIBLE]
    kept = [name for name in gaining if new[name][GAIN] >= old[name][GAIN] / 2]
    for heading, names in (
        (
            f"These belong to the old core, as less than half is left on {NEW_CORE}",
            [name for name in gaining if name not in kept],
        ),
        (f"These keep at least half on {NEW_CORE}", kept),
        ("These gain nothing on the old core", [name for name in alone if name not in gaining]),
    ):
        if names:
            both = (f"{n} ({old[n][GAIN]:+z.2f}%, then {new[n][GAIN]:+z.2f}%)" for n in names)
            yield f"{heading}: {'; '.join(both)}."
    even = old[builds.EVEN_REGISTERS]
    yield (
        f"Keeping to the even FP registers gains {_shown(even)}, and makes {even['lose']} of the "
        f"{pairs[~pairs['stand-in']]['program'].nunique()} programs slower."
    )


def _shown(row: dict[object, float]) -> str:
    return f"{row[GAIN]:+z.2f}% ({row['low']:+z.2f} to {row['high']:+z.2f})"


def on_library(pairs: pd.DataFrame) -> Iterator[str]:
    rows = pairs[pairs["stand-in"] & (pairs["machine"] == OLD_CORE)]
    if "multi_calc" not in set(rows["program"]):
        return
    gains = tables.mean_gains(rows, ["technique", "program"]).set_index(["technique", "program"])
    program, system, scratch = (gains[GAIN].xs(n) for n in (TOGETHER, WHOLE_SYSTEM, FROM_SCRATCH))
    for name, title in ("multi_calc", "multi_calc"), ("blocks", "A loop of memset and memcpy"):
        yield (
            f"{title} gains {program[name]:+z.2f}% from tuning the program, and "
            f"{system[name]:+z.2f}% from tuning the whole system; or {scratch[name]:+z.2f}%, if "
            "the old build's library is as untuned as its program."
        )
    singles = scratch[list(builds.SINGLES)]
    yield (
        f"In that last comparison, {len(singles)} of multi_calc's functions, run singly, gain from "
        f"{singles.min():+z.2f}% ({singles.idxmin()}) to {singles.max():+z.2f}% "
        f"({singles.idxmax()})."
    )


def on_outputs(pairs: pd.DataFrame) -> Iterator[str]:
    """The sweep checks a build against -O0 with the same macros; this covers -DMMI as well."""
    differing = pairs[pairs["printed_old"] != pairs["printed_new"]]
    for program, technique in differing[["program", "technique"]].drop_duplicates().to_numpy():
        yield f"{program} prints something else with {technique}, so its gain there means nothing."
    if differing.empty:
        builds = pairs.melt("program", ["old", "new"])[["program", "value"]].drop_duplicates()
        yield f"Each program prints the same in all its builds, {len(builds)} in total."


def on_shortfall(key: str, claim: Claim, rows: pd.DataFrame, values: Iterable[float]) -> str | None:
    """Why our figure is not the paper's, as far as the CPI stacks tell."""
    ours, rows = estimate(values), nominal(rows)
    if claim.verdict(ours) == "reproduced":
        return None
    opening = f"'{claim.text}': ours is {ours.mean:z.2f} ({ours.low:z.2f} to {ours.high:z.2f})."
    programs = tables.by_program(rows)
    if programs.empty:
        return f"{opening} The technique changes no code in these programs."
    if TESTS[key].summary == "max":
        rows = rows[rows["program"] == programs.set_index("program")[GAIN].idxmax()]
    return f"{opening} {_spread(rows)} {_stacks(rows)}"


def _spread(rows: pd.DataFrame) -> str:
    programs, count = tables.by_program(rows).sort_values(GAIN), rows["program"].nunique()
    fewer = rows[FEWER].mean()
    executed = f"executes {abs(fewer):.2f}% {'fewer' if fewer >= 0 else 'more'} instructions"
    if count == 1:
        return f"{rows['program'].iloc[0]} {executed}."
    gain, lose = tables.tally(programs)
    worst, best = (
        f"{it['program']} ({it[GAIN]:+z.2f}%)" for _, it in programs.iloc[[0, -1]].iterrows()
    )
    return (
        f"Of {count} programs, {len(programs)} change, {gain} gain and {lose} lose, from {worst} to "
        f"{best}. The average one {executed}."
    )


def _stacks(rows: pd.DataFrame) -> str:
    before, after = tables.stack(rows, "old"), tables.stack(rows, "new")
    saved = before - after

    def listed(shares: "pd.Series[float]", digits: int) -> str:
        largest = shares[shares >= 0.005].nlargest(2).items()
        return " and ".join(f"{share:.{digits}f} of {cause}" for cause, share in largest) or "none"

    return (
        f"In every 100 cycles, it saves {listed(saved, 2)}, and adds {listed(-saved, 2)}. "
        f"The largest parts that remain are {listed(after, 1)}."
    )

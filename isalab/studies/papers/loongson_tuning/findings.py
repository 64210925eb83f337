"""The report's sentences, all computed from the runs."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from isalab.studies.gains import GAIN
from isalab.studies.papers.loongson_tuning import builds, tables
from isalab.studies.papers.loongson_tuning.builds import FROM_SCRATCH, TOGETHER, WHOLE_SYSTEM
from isalab.studies.papers.loongson_tuning.evidence import TESTS
from isalab.studies.papers.loongson_tuning.runs import NEW_CORE, OLD_CORE, nominal
from isalab.studies.papers.loongson_tuning.tables import FEWER, NEGLIGIBLE
from isalab.studies.report.claims import Claim, estimate


def on_gains(pairs: pd.DataFrame) -> Iterator[str]:
    pairs = pairs[~pairs["stand-in"]]
    means = tables.by_technique(pairs).to_dict("records")
    old, new = (
        {row["technique"]: row for row in means if row["machine"] == core}
        for core in (OLD_CORE, NEW_CORE)
    )
    together = pairs[(pairs["technique"] == TOGETHER) & (pairs["machine"] == OLD_CORE)]
    each = tables.mean_gains(together, ["program"]).set_index("program")[GAIN]
    yield (
        f"All together, the techniques gain {_shown(old[TOGETHER])} on {OLD_CORE}, where the "
        f"median program gains {each.median():+z.2f}% and the best, {each.idxmax()}, "
        f"{each.max():+z.2f}%. On {NEW_CORE} they gain {_shown(new[TOGETHER])}. With the C library "
        f"rebuilt too, the two figures are {old[WHOLE_SYSTEM][GAIN]:+z.2f}% and "
        f"{new[WHOLE_SYSTEM][GAIN]:+z.2f}%."
    )
    groups: dict[str, list[str]] = {}
    for name in sorted(("MIPS64r2", *builds.SWITCHES), key=lambda name: -old[name][GAIN]):
        both = f"{name} ({old[name][GAIN]:+z.2f}%, then {new[name][GAIN]:+z.2f}%)"
        groups.setdefault(_kind(old[name], new[name]), []).append(both)
    yield from (f"{kind}: {'; '.join(names)}." for kind, names in groups.items())
    even = old[builds.EVEN_REGISTERS]
    yield (
        f"Keeping to the even FP registers changes the speed by {_shown(even)}. It slows "
        f"{even['lose']} of {len(each)} programs beyond layout luck."
    )


def _kind(old: Mapping[Any, float], new: Mapping[Any, float]) -> str:
    if old["low"] <= 0 or old[GAIN] < NEGLIGIBLE:
        return f"A mean gain on {OLD_CORE} that is under {NEGLIGIBLE}%, or within layout luck"
    if new["low"] < old[GAIN] / 2 <= new["high"]:
        return f"Gains of which the layouts leave open whether half is left on {NEW_CORE}"
    if new[GAIN] < old[GAIN] / 2:
        return f"Gains that belong to the old core, as less than half is left on {NEW_CORE}"
    return f"Gains of which at least half is left on {NEW_CORE}"


def _shown(row: Mapping[Any, float]) -> str:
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
        f"Against the untuned library, {len(singles)} functions of multi_calc, run singly, gain "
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


def on_difference(key: str, claim: Claim, rows: pd.DataFrame, ours: Iterable[float]) -> str | None:
    """Why our figure is not the paper's, as far as the CPI stacks tell."""
    figure, rows = estimate(ours), nominal(rows)
    if claim.verdict(figure) == "reproduced":
        return None
    opening = f"'{claim.text}': ours is {figure.mean:z.2f}."
    programs = tables.by_program(rows)
    if programs.empty:
        return f"{opening} The technique changes no code here."
    if TESTS[key].summary == "max":
        rows = rows[rows["program"] == programs.set_index("program")[GAIN].idxmax()]
    before, after = tables.stack(rows, "old"), tables.stack(rows, "new")
    is_larger = claim.figure is not None and figure.mean > claim.figure
    why = _on_excess(before, after) if is_larger else _on_shortfall(before, after, claim)
    return f"{opening} {_on_programs(rows)} {why}"


def _on_programs(rows: pd.DataFrame) -> str:
    count, fewer = rows["program"].nunique(), rows[FEWER].mean()
    executes = f"executes {abs(fewer):.2f}% {'fewer' if fewer >= 0 else 'more'} instructions"
    if count == 1:
        return f"The new build of {rows['program'].iloc[0]} {executes}."
    programs = tables.by_program(rows)
    (gain, lose), gains = tables.tally(programs), programs.set_index("program")[GAIN]
    extremes = dict.fromkeys((str(gains.idxmin()), str(gains.idxmax())))
    ends = (f"{n} {gains[n]:+z.2f}%" for n in extremes)
    return (
        f"Of {count} programs, the code changes in {len(programs)} ({' to '.join(ends)}); beyond "
        f"layout luck, {gain} gain and {lose} lose. The average program {executes}."
    )


def _listed(shares: "pd.Series[float]", digits: int) -> str:
    largest = shares[shares >= 0.005].nlargest(2).items()
    return " and ".join(f"{share:.{digits}f} of {cause}" for cause, share in largest) or "none"


def _on_shortfall(before: "pd.Series[float]", after: "pd.Series[float]", claim: Claim) -> str:
    saved, main = before - after, before.nlargest(2).index
    needed = claim.figure and 100 * claim.figure / (100 + claim.figure)
    return (
        f"In 100 cycles, it saves {_listed(saved, 2)}, and adds {_listed(-saved, 2)}. With the "
        f"smaller causes, the saving is {saved.sum():z.2f}"
        + (f", where the paper's figure needs {needed:.1f}." if needed else ".")
        + f" The stack's largest parts, {_listed(before[main], 1)}, become "
        + f"{' and '.join(f'{share:.1f}' for share in after[main])}."
    )


def _on_excess(before: "pd.Series[float]", after: "pd.Series[float]") -> str:
    main = (before - after).nlargest(2).index
    changes = (f"{cause} from {before[cause]:.1f} to {after[cause]:.1f}" for cause in main)
    return f"In 100 cycles of the old build, it cuts {' and '.join(changes)}."

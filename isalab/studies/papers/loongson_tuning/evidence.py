"""Our figure for each of the paper's claims."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from isalab.studies.gains import GAIN, geometric_mean
from isalab.studies.papers.loongson_tuning import builds, tables
from isalab.studies.papers.loongson_tuning.runs import OLD_CORE
from isalab.studies.papers.loongson_tuning.tables import FEWER, SMALLER
from isalab.studies.report.claims import NOMINAL


class Test(NamedTuple):
    technique: str
    programs: tuple[str, ...] = ()  # by default, all but the stand-ins
    column: str = GAIN
    summary: Any = geometric_mean


TESTS = {
    "release-2": Test("MIPS64r2"),
    "schedule": Test("scheduling"),
    "coremark": Test(builds.FOR_5KC, ("listwalk", "matmul", "bytecode", "crc32")),
    "mixed": Test(builds.FOR_5KC),
    "muldiv": Test("gs multiply, divide"),
    "muldiv-fewer": Test("gs multiply, divide", column=FEWER, summary="mean"),
    "prefetch": Test("prefetching"),
    "pairs": Test("paired saves"),
    "pairs-best": Test("paired saves", summary="max"),
    "pairs-smaller": Test("paired saves", column=SMALLER, summary="mean"),
    "lucas": Test("inline rounding", ("lucas",)),
    "mesa": Test("inline rounding", ("raytrace",)),
    "fabs": Test("hardware fabs, sqrt", ("fabs",)),
    "sqrt": Test("hardware fabs, sqrt", ("sqrt",)),
    "level": Test(builds.LEVEL, ("trigonometry",)),
    "vectors": Test(builds.VECTORS, builds.PIXELS),
    "together": Test(builds.TOGETHER),
    "system": Test(builds.FROM_SCRATCH, ("multi_calc",)),
}


def behind_claims(pairs: pd.DataFrame, are_own: bool) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each claim that was measured, with its runs. A user's `sqrt` stands in for nothing."""
    for claim, test in TESTS.items():
        rows = pairs[(pairs["machine"] == OLD_CORE) & (pairs["technique"] == test.technique)]
        rows = rows[rows["program"].isin(test.programs) if test.programs else ~rows["stand-in"]]
        if len(rows) and not (are_own and test.programs):
            yield claim, rows


def evidence(behind: dict[str, pd.DataFrame]) -> pd.DataFrame:
    found: list[tuple[Any, ...]] = []
    for claim, rows in behind.items():
        if claim == "mixed":  # it is the layouts together that tell whether a program gains
            found.append((claim, NOMINAL, 1, float(min(tables.tally(tables.by_program(rows))))))
            continue
        groups = rows.groupby(["variation", "layout"], sort=False)[TESTS[claim].column]
        values = groups.agg(TESTS[claim].summary).reset_index()
        found += [(claim, *row) for row in values.to_numpy()]
    return pd.DataFrame(found, columns=["claim", "variation", "layout", "value"])

"""Code-expanding optimisations and the instruction cache: what bigger code costs, and buys."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from isalab.cache.config import WORD
from isalab.studies.bench import Bench
from isalab.studies.papers.code_expansion_runs import BLOCKS, BUILDS, CACHE, SIZES, inputs, measure
from isalab.studies.report.claims import NOMINAL, summarise
from isalab.studies.report.parts import Chart, Results, Table

SMALL, MEDIUM, LARGE = SIZES[:3], SIZES[3:6], SIZES[6:]
BLOCK = 32  # the machine's own, for what is shown at one block size
# The assumed cycles that a miss waits, and bytes that then arrive in each cycle.
REFILLS = {NOMINAL: (10, 4), "longer wait": (40, 4), "wider bus": (10, 16)}
COUNTS = ["misses", "bytes", "forwarded misses", "forwarded bytes"]
MEAN = "(geometric mean)"  # in the place of a program's name
RATIO, REMOVED = "miss ratio (%)", "misses removed (%)"


def run(bench: Bench) -> Results:
    programs = inputs(bench)
    runs, caches = measure(bench, programs)
    for name, (wait, width) in REFILLS.items():
        if name != NOMINAL:
            bench.varied["refill time", name] = {"cycles a miss": wait, "bytes a cycle": width}
    shuffled = _in_every_layout(caches, bench.layouts)
    builds = _builds(runs)
    removed = _removed(_in_every_layout(caches, [0, *bench.layouts]))
    findings = [
        *(
            f"{it.name} has no training inputs, so its profile is of the very run that is "
            f"measured, which flatters it. Put some in {it.name}.training/."
            for it, training in programs
            if not training and it.name not in bench.failures
        ),
        *_on_builds(builds),
        *_on_placement(removed, shuffled),
        *_on_caches(shuffled),
    ]
    parts = [*_build_parts(builds), *_placement_parts(removed, shuffled), *_cache_parts(shuffled)]
    return Results(_evidence(shuffled, builds), findings, parts)


# The tables.


def _in_every_layout(rows: pd.DataFrame, layouts: Sequence[int]) -> pd.DataFrame:
    """A placed build was run once, and stands for itself in each layout."""
    plain, placed = rows[rows["build"] == "no"], rows[rows["build"] != "no"]
    repeated = (placed.assign(layout=layout) for layout in layouts)
    return pd.concat([plain[plain["layout"].isin(layouts)], *repeated], ignore_index=True)


def _geometric(rows: pd.DataFrame, by: Sequence[str], values: Any) -> Any:
    """The geometric mean of a value for each row, in groups."""
    return np.exp(np.log(values).groupby([rows[key] for key in by], sort=False).mean())


def _ratio(rows: pd.DataFrame, count: str = "misses") -> Any:
    return 100 * rows[count] / rows["instructions"]


def _change(new: Any, old: Any) -> Any:
    return 100 * (new / old - 1)


def _builds(runs: pd.DataFrame) -> pd.DataFrame:
    """Sizes are as linked, since shuffling adds gaps. Cycles are means over the layouts."""
    keys = ["program", "build"]
    linked = runs[runs["layout"] == 0].set_index(keys)
    timed = runs[(runs["layout"] > 0) | (runs["build"] != "no")].groupby(keys, sort=False)
    columns = {
        "static KB": linked["text_bytes"] / 1024,
        "executed KB": linked["executed_bytes"] / 1024,
        "million instructions": linked["instructions"] / 1e6,
        "sequence length": linked["instructions"] / linked["sequences"],
        "million cycles": timed["cycles"].mean() / 1e6,
        "million cycles at 2 KB": timed["small_cache_cycles"].mean() / 1e6,
    }
    return pd.DataFrame(columns, linked.index).astype(float)


def _relative(builds: pd.DataFrame) -> pd.DataFrame:
    """Each build over the build no, as a geometric mean over the programs."""
    means: pd.DataFrame = np.exp(np.log(builds).groupby(level="build", sort=False).mean())  # type: ignore[attr-defined]
    return (means / means.loc["no"]).rename(
        columns=lambda name: (
            name.removeprefix("million ")
            .replace("static KB", "static size")
            .replace("executed KB", "executed size")
        )
    )


def _removed(caches: pd.DataFrame) -> pd.DataFrame:
    """The share of the misses that placement removes, for each program and as their mean."""
    rows = caches[caches["KB"].isin([1, 2]) & (caches["ways"] == 1)]
    keys = ["program", "KB", "block", "layout"]
    misses = rows.pivot_table("misses", keys, "build", sort=False)
    left = (misses["pl"] / misses["no"]).rename("left").reset_index()
    mean = _geometric(left, keys[1:], left["left"]).reset_index().assign(program=MEAN)
    both = pd.concat([left, mean], ignore_index=True)
    shares = both.assign(**{REMOVED: 100 * (1 - both["left"])})
    linked = shares[shares["layout"] == 0].rename(columns={REMOVED: "as linked"})
    means = summarise(shares[shares["layout"] > 0], keys[:3], REMOVED)
    return means.merge(linked[[*keys[:3], "as linked"]])


def _evidence(caches: pd.DataFrame, builds: pd.DataFrame) -> pd.DataFrame:
    length = _relative(builds)["sequence length"]
    sequential = {"sequential": _change(length["su"], length["in"])}
    rows = [
        (claim, variation, layout, value)
        for layout, direct in caches[caches["ways"] == 1].groupby("layout")
        for variation, refill in REFILLS.items()
        for claim, value in (_figures(direct, *refill) | sequential).items()
    ]
    return pd.DataFrame(rows, columns=["claim", "variation", "layout", "value"])


def _refill(rows: pd.DataFrame, prefix: str, wait: int, width: int) -> Any:
    return wait * rows[f"{prefix}misses"] + rows[f"{prefix}bytes"] / width


def _by_size(rows: pd.DataFrame, values: Any) -> Any:
    """Geometric means, with a row for each size and a column for each build."""
    return _geometric(rows, ["KB", "build"], values).unstack()


def _against(table: Any, new: str, old: str, sizes: Sequence[int]) -> float:
    return float(100 * np.expm1(np.log(table[new] / table[old])[list(sizes)].mean()))


def _figures(rows: pd.DataFrame, wait: int, width: int) -> dict[str, float]:
    """Our figure for each claim about caches, from the direct-mapped ones of one layout."""
    ratio, insns = _by_size(rows, _ratio(rows)), rows["instructions"]
    whole, forwarded = (_refill(rows, prefix, wait, width) for prefix in ("", "forwarded "))
    plain, ahead = _by_size(rows, whole / insns), _by_size(rows, forwarded / insns)
    moved = _by_size(rows, rows["forwarded bytes"] / rows["forwarded misses"])
    return {
        "placement": _against(ratio, "pl", "no", SMALL),
        "inlining-small": _against(ratio, "in", "pl", SMALL),
        "inlining-medium": _against(ratio, "in", "pl", MEDIUM),
        "superscalar": _change(ratio["su"], ratio["in"]).min(),
        "forwarding": _change(ahead["su"], plain["in"]).max(),
        "together-small": _against(_by_size(rows, forwarded), "su", "no", SMALL),
        "together-large": 100 * (ahead["su"] - ahead["no"])[LARGE].abs().max(),
        "half-the-cache": ratio["pl"][1] / ratio["no"][2],
        "bytes-a-miss": _against(moved, "pl", "no", SMALL),
    }


def _halved(caches: pd.DataFrame) -> pd.DataFrame:
    rows = caches[(caches["ways"] == 1) & (caches["block"] == BLOCK)]
    ratios = rows.assign(ratio=_ratio(rows)).pivot_table(
        "ratio", "program", ["build", "KB"], sort=False
    )
    wanted = ("no", 1), ("pl", 1), ("no", 2), ("pl", 2)
    table = pd.DataFrame({f"{build} at {size} KB": ratios[build, size] for build, size in wanted})
    return table.assign(**{"pl at 1 over no at 2": ratios["pl", 1] / ratios["no", 2]}).reset_index()


def _means(caches: pd.DataFrame) -> pd.DataFrame:
    """For each build and cache: geometric means over the programs, averaged over the layouts."""
    columns = {
        "misses": caches["misses"],
        RATIO: _ratio(caches),
        "traffic (%)": _ratio(caches, "bytes") / WORD,
        "forwarded misses": caches["forwarded misses"],
        "forwarded miss ratio (%)": _ratio(caches, "forwarded misses"),
        "forwarded traffic (%)": _ratio(caches, "forwarded bytes") / WORD,
        "forwarded bytes a miss": caches["forwarded bytes"] / caches["forwarded misses"],
    }
    keys = ["build", *CACHE]
    means = _geometric(caches, [*keys, "layout"], pd.DataFrame(columns))
    table: pd.DataFrame = means.groupby(level=keys, sort=False).mean().reset_index()
    return table.round({"misses": 0, "forwarded misses": 0}).convert_dtypes()


def _build_parts(builds: pd.DataFrame) -> list[Table | Chart]:
    return [
        Table(
            "growth",
            "Each build over the build no, as a geometric mean over the programs.",
            _relative(builds).reset_index(),
            digits=3,
        ),
        Table(
            "builds",
            "Sizes include the C library; executed code is what ran at least once. A sequence is "
            "the instructions from one jump or taken branch to the next. Cycles are on gs464, "
            "with its own instruction cache and with a direct-mapped one of 2 KB.",
            builds.reset_index(),
        ),
    ]


def _placement_parts(removed: pd.DataFrame, caches: pd.DataFrame) -> list[Table | Chart]:
    shown = removed[removed["block"] == BLOCK]
    return [
        Chart(
            "placement",
            f"The share of the misses that placement removes from direct-mapped caches with "
            f"{BLOCK}-byte blocks, with 95% intervals over the layouts of the unplaced build.",
            shown.assign(cache=shown["KB"].map("{} KB".format)).drop(columns=["KB", "block"]),
            "program",
            REMOVED,
            "cache",
            interval=("low", "high"),
        ),
        Table("removed", "The same for every block size, and against no as linked.", removed, 1),
        Table(
            "halved",
            f"Does placement make up for half the cache? Miss ratios in per cent, direct-mapped, "
            f"with {BLOCK}-byte blocks.",
            _halved(caches),
            digits=3,
        ),
    ]


def _cache_parts(caches: pd.DataFrame) -> list[Table | Chart]:
    means = _means(caches)
    direct, own = means[means["ways"] == 1], means[means["block"] == BLOCK]
    kinds = {"traffic (%)": "whole blocks", "forwarded traffic (%)": "load forwarding"}
    traffic = direct[direct["KB"] == 2].rename(columns=kinds)
    each = caches.groupby(["program", "build", *CACHE], sort=False)[["instructions", *COUNTS]]
    programs = each.mean().round().astype(int).reset_index()
    ratios = programs.assign(**{RATIO: _ratio(programs)})

    def lines(name: str, caption: str, data: pd.DataFrame, x: str, y: str, panels: str) -> Chart:
        data = data[["build", panels, x, y]]
        return Chart(name, caption, data, x, y, "build", None, panels, "lines", True, True)

    ways = own.assign(cache=own["ways"].map("{}-way".format))
    return [
        lines("miss-ratios", f"Miss ratios, with {BLOCK}-byte blocks.", ways, "KB", RATIO, "cache"),
        lines(
            "miss-counts",
            "The same as counts, since the builds execute different numbers of instructions.",
            *(ways, "KB", "misses", "cache"),
        ),
        lines(
            "program-ratios",
            f"Each program's miss ratio, direct-mapped, with {BLOCK}-byte blocks.",
            ratios[(ratios["ways"] == 1) & (ratios["block"] == BLOCK)],
            *("KB", RATIO, "program"),
        ),
        lines(
            "traffic",
            "Bytes brought in for each 100 that are executed, by a direct-mapped cache of 2 KB.",
            traffic.melt(["build", "block"], [*kinds.values()], "fill", "bytes moved (%)"),
            *("block", "bytes moved (%)", "fill"),
        ),
        Table(
            "caches",
            "Every cache, as geometric means over the programs. Forwarded: with load forwarding.",
            means,
            digits=3,
        ),
        Table("counts", "Every cache and program; for no, the mean over layouts.", programs),
    ]


# The findings.


def _on_builds(builds: pd.DataFrame) -> Iterator[str]:
    change = 100 * (_relative(builds) - 1)
    for build in [*BUILDS][1:]:
        row = change.loc[build]
        yield (
            f"Against no, the build {build} changes static size by {row['static size']:+z.0f}%, "
            f"executed size by {row['executed size']:+z.0f}%, instructions by "
            f"{row['instructions']:+z.1f}%, the length of a sequence by "
            f"{row['sequence length']:+z.0f}%, and cycles by {row['cycles']:+z.1f}% "
            f"({row['cycles at 2 KB']:+z.1f}% with a 2 KB instruction cache)."
        )


def _on_placement(removed: pd.DataFrame, caches: pd.DataFrame) -> Iterator[str]:
    for size, rows in removed[removed["block"] == BLOCK].groupby("KB"):
        mean = rows[rows["program"] == MEAN].iloc[0]
        each = rows[rows["program"] != MEAN].set_index("program")[REMOVED]
        yield (
            f"Placement removes {mean[REMOVED]:z.0f}% ({mean['low']:z.0f} to {mean['high']:z.0f}) "
            f"of the misses of a direct-mapped {size} KB cache with {BLOCK}-byte blocks, as a "
            f"geometric mean. The median program loses {each.median():z.0f}% of its misses; the "
            f"range is from {each.min():z.0f}% ({each.idxmin()}) to {each.max():z.0f}% "
            f"({each.idxmax()})."
        )
    halved = _halved(caches)["pl at 1 over no at 2"]
    yield (
        f"1 KB with placement misses no more often than 2 KB without in {(halved <= 1).sum()} of "
        f"{len(halved)} programs; the ratio is from {halved.min():.2f} to {halved.max():.2f}."
    )


def _on_caches(caches: pd.DataFrame) -> Iterator[str]:
    rows = caches[caches["ways"] == 1]

    def su_against_in(values: Any) -> str:
        return f"{_against(_by_size(rows, values), 'su', 'in', SIZES):+z.0f}%"

    forwarded, whole = (_refill(rows, prefix, *REFILLS[NOMINAL]) for prefix in ("forwarded ", ""))
    yield (
        f"Over all direct-mapped caches, the superscalar optimisations change the miss ratio by "
        f"{su_against_in(_ratio(rows))} and the count of misses by {su_against_in(rows['misses'])}."
        f" They change refill time by {su_against_in(whole)} when whole blocks are filled, and by "
        f"{su_against_in(forwarded)} when both builds have load forwarding."
    )
    saved = {
        count: 100 * (_geometric(rows, ["block"], rows[f"forwarded {count}"] / rows[count]) - 1)
        for count in ("bytes", "misses")
    }
    effects = (
        f"{saved['bytes'][n]:+z.0f}% and {saved['misses'][n]:+z.0f}% with {n}-byte blocks"
        for n in (BLOCKS[0], BLOCKS[-1])
    )
    yield f"Load forwarding changes traffic and misses by {', and by '.join(effects)}."

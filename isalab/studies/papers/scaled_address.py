"""Multiply-add addressing on SW64: what it gains, and why some programs lose."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from isalab.sim import Result
from isalab.studies import padding
from isalab.studies.bench import Bench
from isalab.studies.points import Job, Point
from isalab.studies.report.claims import NOMINAL, summarise
from isalab.studies.report.parts import Chart, Results, Table
from isalab.studies.suite import Workload

QUICK = "squares", "blocksort", "netflow", "quicksort", "sparse", "fft"
SCALED = [f"s{n}{operation}{size}" for size in "lw" for operation in ("add", "sub") for n in (4, 8)]
READINGS = {"forwarding": False, "wait for commit": True}
STAND_INS = {"bzip2": "blocksort", "mcf": "netflow"}  # the kernels that do their kind of work
FLOATING_SHARE = 0.05  # of executed instructions, from which a program counts as floating-point
ALIGNMENTS = 16, 128  # a fetch group, and a cache line
NEGLIGIBLE = 0.01  # per cent: a smaller change is neither a gain nor a loss
GAIN = "gain (%)"


def run(bench: Bench) -> Results:
    programs = {it.name: it for it in bench.programs(QUICK)}
    pairs = [(it, reading) for it in programs.values() for reading in READINGS]
    plain = bench.measure(
        _point(*pair, build, task=count_instructions) for pair in pairs for build in ("off", "on")
    )
    shuffled = bench.measure(
        each
        for pair in pairs
        for build in ("off", "on")
        for each in bench.conditions(_point(*pair, build))
    )
    plain = plain[plain["program"].isin(shuffled["program"])]
    usage = _usage(plain)
    gains = _gains(shuffled, ["program", "reading", "variation", "layout"])
    gains = gains.merge(usage[["program", "kind"]])
    means = summarise(gains[gains["variation"] == NOMINAL], ["program", "reading"], GAIN)
    means["unshuffled"] = means.merge(_gains(plain, ["program", "reading"]), on=_PAIR)[f"{GAIN}_y"]
    slower = means[(means["unshuffled"] < -NEGLIGIBLE) | (means["high"] < -NEGLIGIBLE)]
    findings = [*_on_gains(gains, means), _on_usage(usage)]
    parts: list[Table | Chart] = [
        Chart(
            "gains",
            "Speed gained from scaled addressing: means over shuffled layouts, with 95% intervals.",
            means,
            "program",
            GAIN,
            series="reading",
            interval=("low", "high"),
        ),
        Table("programs", "Gains in per cent, over shuffled layouts and as linked.", means),
        Table("instructions", "How often each scaled instruction is executed.", usage),
    ]
    controls = bench.measure(
        point
        for name, reading in zip(slower["program"], slower["reading"], strict=True)
        for point in _controls(programs[name], reading)
    )
    if controls.empty:
        findings.append("No program gets slower, so there is no loss to explain.")
    else:
        losses, aligned = _losses(pd.concat([plain, controls]), slower, controls)
        findings += _on_losses(losses, aligned)
        parts += _loss_parts(losses, aligned)
    return Results(_evidence(gains, has_stand_ins=not bench.own), findings, parts)


# The runs.

_PAIR = ["program", "reading"]


def _point(program: Workload, reading: str, build: str, align: int = 4, **task: Any) -> Point:
    options = {"scaled_address": build != "off", "align_loops": align, "align_functions": align}
    machine = {"memory.wait_for_base_commit": READINGS[reading]}
    labels = {"reading": reading, "build": build, "align": align}
    return Point(program, options, "sw3231", machine, labels, **task)


def _controls(program: Workload, reading: str) -> Iterator[Point]:
    yield _point(program, reading, "held", task=hold_in_place)
    for align in ALIGNMENTS:
        yield from (_point(program, reading, build, align) for build in ("off", "on"))


def count_instructions(job: Job) -> tuple[Result, Mapping[str, Any]]:
    result, counts = job.run(job.build()), Counter[str]()
    for _, mnemonic, timing, count in padding.executed(result):
        counts["floating" if timing.startswith("f") else mnemonic] += count
    return result, {name: counts[name] for name in [*SCALED, "floating"]}


def hold_in_place(job: Job) -> tuple[Result, Mapping[str, Any]]:
    old = job.build(scaled_address=False)
    result = job.run(padding.held_in_place(job.build(), old))
    return result, {"in_place": padding.share_in_place(result, old)}


# The tables.


def _gain(old: Any, new: Any) -> Any:
    """As the paper has it: old time over new time, less one."""
    return 100 * (old.astype(float) / new.astype(float) - 1)


def _by_build(runs: pd.DataFrame, keys: Sequence[str], count: str = "cycles") -> pd.DataFrame:
    return runs.pivot_table(count, list(keys), "build", aggfunc="first", sort=False)


def _gains(runs: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    cycles = _by_build(runs, keys)
    return pd.DataFrame({GAIN: _gain(cycles["off"], cycles["on"])}).reset_index()


def _geometric_mean(gains: "pd.Series[float]") -> float:
    return float(100 * np.expm1(np.log1p(gains / 100).mean()))


def _usage(plain: pd.DataFrame) -> pd.DataFrame:
    once = plain.drop_duplicates(["program", "build"]).set_index("program")
    off, on = (once[once["build"] == build] for build in ("off", "on"))
    is_floating = on["floating"] >= FLOATING_SHARE * on["instructions"]
    columns = {
        "kind": is_floating.map({True: "floating", False: "integer"}),
        "instructions saved (%)": 100 * (1 - on["instructions"] / off["instructions"]),
        **{name: on[name].astype(int) for name in SCALED},
    }
    return pd.DataFrame(columns).reset_index()


def _evidence(gains: pd.DataFrame, has_stand_ins: bool) -> pd.DataFrame:
    rows = []
    for condition, group in gains.groupby(["reading", "variation", "layout"], sort=False):
        gain = group.set_index("program")[GAIN]
        figures = {"some-lose": (gain < -NEGLIGIBLE).sum(), "losses-small": max(-gain.min(), 0)}
        for kind, some in group.groupby("kind")[GAIN]:
            figures[f"{kind}-mean"] = _geometric_mean(some)
            figures[f"{kind}-gaining"] = 100 * (some > NEGLIGIBLE).mean()
            if kind == "floating":
                figures["floating-best"] = some.max()
        if has_stand_ins:
            figures |= {claim: gain.get(name) for claim, name in STAND_INS.items()}
        rows += [(claim, *condition, value) for claim, value in figures.items()]
    return pd.DataFrame(rows, columns=["claim", "case", "variation", "layout", "value"])


def _losses(
    runs: pd.DataFrame, slower: pd.DataFrame, controls: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each loss in two parts that add up to it; and the same programs with aligned code."""
    held = controls[controls["build"] == "held"].set_index(_PAIR)
    cycles, misses = (
        _by_build(runs[runs["align"] == 4], _PAIR, count).loc[held.index]
        for count in ("cycles", "branch_mispredicts")
    )
    total, instructions = (_gain(cycles["off"], cycles[build]) for build in ("on", "held"))
    moved, over_layouts = total - instructions, slower.set_index(_PAIR).loc[held.index]
    losses = pd.DataFrame(
        {
            GAIN: total,
            "instructions": instructions,
            "moved code": moved,
            "cause": np.where(moved < instructions, "moved code", "instructions"),
            "branches held (%)": 100 * held["in_place"],
            "mispredictions from moving": (misses["on"] - misses["held"]).astype(int),
            "shuffled low": over_layouts["low"],
            "shuffled high": over_layouts["high"],
        }
    )
    aligned = pd.DataFrame({"unaligned": total})
    for align in ALIGNMENTS:
        both = _by_build(controls[controls["align"] == align], _PAIR)
        aligned[f"both at {align}"] = _gain(both["off"], both["on"])
        aligned[f"only new at {align}"] = _gain(cycles["off"], both["on"])
    return losses.reset_index(), aligned.reset_index()


def _loss_parts(losses: pd.DataFrame, aligned: pd.DataFrame) -> list[Table | Chart]:
    split = losses.melt(_PAIR, ["instructions", "moved code"], "effect", GAIN.upper())
    return [
        Chart(
            "loss-causes",
            "The programs that get slower: the effect of the new instructions at the old "
            "addresses, and that of then closing the gaps.",
            split.rename(columns={GAIN.upper(): GAIN}),
            "program",
            GAIN,
            series="effect",
            panels="reading",
        ),
        Table(
            "losses",
            "Each loss as linked, in per cent. The instructions' part is measured with a nop for "
            "each saved instruction, which holds branches at their old addresses; the rest comes "
            "from removing the nops. The last columns bound the mean gain over shuffled layouts.",
            losses,
        ),
        Table(
            "alignment",
            "Gains in per cent when functions and innermost loops are aligned to 16 or 128 bytes: "
            "in both builds, or only in the one with scaled addressing.",
            aligned,
        ),
    ]


# The findings.


def _on_gains(gains: pd.DataFrame, means: pd.DataFrame) -> Iterator[str]:
    nominal = gains[gains["variation"] == NOMINAL]
    overall = nominal.groupby(["reading", "layout"], sort=False)[GAIN].agg(_geometric_mean)
    for reading, mean, low, high in summarise(overall.reset_index(), ["reading"], GAIN).to_numpy():
        rows = means[means["reading"] == reading]
        best = rows.sort_values(GAIN, kind="stable").iloc[-1]
        up, down = (rows["low"] > NEGLIGIBLE).sum(), (rows["high"] < -NEGLIGIBLE).sum()
        yield (
            f"Under the reading '{reading}', the geometric mean gain is {mean:+z.2f}% "
            f"({low:+z.2f} to {high:+z.2f}). Beyond layout luck, {up} of {len(rows)} programs gain "
            f"and {down} lose. The best is {best['program']}, at {best[GAIN]:+z.2f}%."
        )


def _on_usage(usage: pd.DataFrame) -> str:
    totals = usage[SCALED].sum().sort_values(ascending=False, kind="stable")
    used = [f"{name} {count:,} times" for name, count in totals.items() if count]
    unused = [name for name in SCALED if not totals[name]]
    return (
        f"Of the eight scaled instructions, {len(used)} are executed"
        + (f": {', '.join(used)}." if used else ".")
        + (f" Never executed: {', '.join(unused)}." if used and unused else "")
    )


def _on_losses(losses: pd.DataFrame, aligned: pd.DataFrame) -> Iterator[str]:
    by_moving = (losses["cause"] == "moved code").sum()
    lasting = (losses["shuffled high"] < -NEGLIGIBLE).sum()
    yield (
        f"Counting each reading, {len(losses)} of the comparisons show a loss. Moved code is the "
        f"larger cause in {by_moving}, and the instructions in {len(losses) - by_moving}. Over "
        f"shuffled layouts, the loss remains beyond doubt in {lasting}."
    )
    for row in losses.merge(aligned).to_dict("records"):
        start = f"{row['program']} ({row['reading']})"
        if row[GAIN] >= -NEGLIGIBLE:
            yield f"{start} loses on average over shuffled layouts, but not as linked."
            continue
        cures = [str(n) for n in ALIGNMENTS if row[f"both at {n}"] >= -NEGLIGIBLE]
        cure = f"to {' or '.join(cures)} bytes removes" if cures else "does not remove"
        yield (
            f"{start} changes by {row[GAIN]:+.2f}%: {row['instructions']:+z.2f} from the "
            f"instructions and {row['moved code']:+z.2f} from moved code. Aligning both builds "
            f"{cure} the loss."
        )

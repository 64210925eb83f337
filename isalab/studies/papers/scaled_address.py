"""Multiply-add addressing on SW64: what it gains, and why some programs lose."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd

from isalab.sim import Result
from isalab.studies import padding
from isalab.studies.bench import Bench
from isalab.studies.gains import GAIN, gain_of, geometric_mean
from isalab.studies.points import Job, Point
from isalab.studies.report.claims import NOMINAL, summarise
from isalab.studies.report.parts import Chart, Results, Table
from isalab.studies.suite import Workload

QUICK = "blocksort", "netflow", "quicksort", "wordcount", "sparse", "fft"
SCALED = [f"s{n}{operation}{size}" for size in "lw" for operation in ("add", "sub") for n in (4, 8)]
READINGS = {"forwarding": False, "wait for commit": True}
STAND_INS = {"bzip2": "blocksort", "mcf": "netflow"}  # the kernels that do their kind of work
FLOATING_SHARE = 0.05  # of executed instructions, from which a program counts as floating-point
UNALIGNED = 4
ALIGNMENTS = 16, 128  # a fetch group, and a cache line
NEGLIGIBLE = 0.01  # per cent: a smaller change is neither a gain nor a loss
PAIR = ["program", "reading"]
BUILDS = "off", "on"


def run(bench: Bench) -> Results:
    programs = {it.name: it for it in bench.programs(QUICK)}
    builds = [(it, r, build) for it in programs.values() for build in BUILDS for r in READINGS]
    linked = bench.measure(_point(*each, task=count_instructions) for each in builds)
    shuffled = bench.measure(point for each in builds for point in bench.conditions(_point(*each)))
    means = _means(linked, shuffled)
    slower = means[(means["as linked"] < -NEGLIGIBLE) | (means["high"] < -NEGLIGIBLE)]
    controls = bench.measure(
        point
        for name, reading in zip(slower["program"], slower["reading"], strict=True)
        for point in _controls(bench, programs[name], reading)
    )
    linked, shuffled, means = map(bench.without_failures, (linked, shuffled, means))
    usage = _usage(linked)
    gains = _gains(shuffled, [*PAIR, "variation", "layout"]).merge(usage[["program", "kind"]])
    findings = [*_on_gains(gains, means), _on_usage(usage)]
    parts = _gain_parts(means, usage)
    if controls.empty:
        findings.append("No program gets slower, so there is no loss to explain.")
    else:
        runs = pd.concat([linked, shuffled[shuffled["variation"] == NOMINAL], controls])
        runs = runs.merge(controls[PAIR].drop_duplicates()).fillna({"layout": 0})
        losses, aligned = _losses(runs, means), _aligned(runs)
        findings += _on_losses(losses, aligned)
        parts += _loss_parts(losses, aligned)
    return Results(_evidence(gains, has_stand_ins=not bench.own), findings, parts)


# The runs.


def _point(it: Workload, reading: str, build: str, align: int = UNALIGNED, **task: Any) -> Point:
    options = {"scaled_address": build != "off", "align_loops": align, "align_functions": align}
    machine = {"memory.wait_for_base_commit": READINGS[reading]}
    labels = {"reading": reading, "build": build, "align": align}
    return Point(it, options, "sw3231", machine, labels, **task)


def _controls(bench: Bench, program: Workload, reading: str) -> Iterator[Point]:
    yield _point(program, reading, "held", task=hold_in_place)
    for align in ALIGNMENTS:
        for build in BUILDS:
            yield (aligned := _point(program, reading, build, align))
            yield from bench.shuffled(aligned)


def count_instructions(job: Job) -> tuple[Result, Mapping[str, Any]]:
    result, counts = job.run(job.build()), Counter[str]()
    for address, mnemonic, timing, count in padding.executed(result):
        counts[mnemonic] += count
        # Integer division is done in floating point, by a routine in assembly. That is not counted.
        if timing.startswith("f") and not result.executable.origin_at(address).file.endswith(".s"):
            counts["floating"] += count
    return result, {name: counts[name] for name in [*SCALED, "floating"]}


def hold_in_place(job: Job) -> tuple[Result, Mapping[str, Any]]:
    old = job.build(scaled_address=False)
    result = job.run(padding.held_in_place(job.build(), old))
    return result, {"in_place": padding.share_in_place(result, old)}


# The tables.


def _by_build(runs: pd.DataFrame, keys: Sequence[str], count: str = "cycles") -> pd.DataFrame:
    return runs.pivot_table(count, list(keys), "build", aggfunc="first", sort=False)


def _gains(runs: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    cycles = _by_build(runs, keys)
    return pd.DataFrame({GAIN: gain_of(cycles["off"], cycles["on"])}).reset_index()


def _means(linked: pd.DataFrame, shuffled: pd.DataFrame) -> pd.DataFrame:
    nominal = _gains(shuffled[shuffled["variation"] == NOMINAL], [*PAIR, "layout"])
    as_linked = _gains(linked, PAIR).rename(columns={GAIN: "as linked"})
    return summarise(nominal, PAIR, GAIN).merge(as_linked)


def _usage(linked: pd.DataFrame) -> pd.DataFrame:
    once = linked.drop_duplicates(["program", "build"]).set_index("program")
    off, on = (once[once["build"] == build] for build in BUILDS)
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
            figures[f"{kind}-mean"] = geometric_mean(some)
            figures[f"{kind}-gaining"] = 100 * (some > NEGLIGIBLE).mean()
            if kind == "floating":
                figures["floating-best"] = some.max()
        if has_stand_ins:
            figures |= {claim: gain.get(name) for claim, name in STAND_INS.items()}
        rows += [(claim, *condition, value) for claim, value in figures.items()]
    return pd.DataFrame(rows, columns=["claim", "case", "variation", "layout", "value"])


def _losses(runs: pd.DataFrame, means: pd.DataFrame) -> pd.DataFrame:
    """Each loss as linked, in two parts that add up to it."""
    runs = runs[(runs["align"] == UNALIGNED) & (runs["layout"] == 0)]
    cycles, misses = (_by_build(runs, PAIR, count) for count in ("cycles", "branch_mispredicts"))
    total, instructions = (gain_of(cycles["off"], cycles[build]) for build in ("on", "held"))
    over_layouts = means.set_index(PAIR).loc[cycles.index]
    columns = {
        GAIN: total,
        "instructions": instructions,
        "moved code": total - instructions,
        "branches held (%)": 100 * _by_build(runs, PAIR, "in_place")["held"],
        "wrong guesses from moving": (misses["on"] - misses["held"]).astype(int),
        "shuffled low": over_layouts["low"],
        "shuffled high": over_layouts["high"],
    }
    losses = pd.DataFrame(columns).reset_index()
    return losses.assign(cause=[_cause(row) for row in losses.to_dict("records")])


def _cause(loss: Mapping[Any, Any]) -> str:
    """Nops are not free, so a loss with them convicts the instructions only if shuffling agrees."""
    is_lasting = loss["shuffled high"] < -NEGLIGIBLE
    if loss["instructions"] <= loss["moved code"]:
        return "instructions" if is_lasting else "undecided"
    return "undecided" if is_lasting else "moved code"


def _aligned(runs: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for pair, group in runs[runs["build"] != "held"].groupby(PAIR, sort=False):
        cycles = _by_build(group, ["align", "layout"])
        for align in UNALIGNED, *ALIGNMENTS:
            these = cycles.xs(align)
            gains = gain_of(these["off"], these["on"])
            price = 100 * (these["on"] / cycles.xs(UNALIGNED)["on"] - 1).drop(0).mean()
            rows.append((*pair, align, gains[0], gains.drop(0).min(), gains.drop(0).max(), price))
    columns = ["alignment", "as linked", "worst layout", "best layout", "cycles added (%)"]
    return pd.DataFrame(rows, columns=[*PAIR, *columns])


def _gain_parts(means: pd.DataFrame, usage: pd.DataFrame) -> list[Table | Chart]:
    caption = "Speed gained by scaled addressing: means over shuffled layouts, with 95% intervals."
    return [
        Chart("gains", caption, means, "program", GAIN, "reading", interval=("low", "high")),
        Table("programs", "Gains in per cent, over shuffled layouts and as linked.", means),
        Table("instructions", "How often each scaled instruction is executed.", usage),
    ]


def _loss_parts(losses: pd.DataFrame, aligned: pd.DataFrame) -> list[Table | Chart]:
    split = losses.drop(columns=GAIN).melt(PAIR, ["instructions", "moved code"], "effect", GAIN)
    return [
        Chart(
            "loss-causes",
            "The programs that get slower: the effect of the new instructions at the old "
            "addresses, and that of then closing the gaps.",
            split,
            "program",
            GAIN,
            series="effect",
            panels="reading",
        ),
        Table(
            "losses",
            "Each loss as linked, in per cent. The instructions' part is measured with a nop for "
            "each saved instruction, which holds branches at their old addresses; the rest comes "
            "from removing the nops. A cause is named if it has the larger part, and if the mean "
            "gain over shuffled layouts, bounded by low and high, agrees.",
            losses,
        ),
        Table(
            "alignment",
            "Gains in per cent when both builds align functions and innermost loops to this many "
            "bytes; 4 is no alignment. The last column is what aligning itself costs.",
            aligned,
        ),
    ]


# The findings.


def _on_gains(gains: pd.DataFrame, means: pd.DataFrame) -> Iterator[str]:
    nominal = gains[gains["variation"] == NOMINAL]
    overall = nominal.groupby(["reading", "layout"], sort=False)[GAIN].agg(geometric_mean)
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
    causes = losses["cause"].value_counts()
    yield (
        f"Counting each reading, a program is slower in {len(losses)} of the comparisons. The "
        f"cause is moved code in {causes.get('moved code', 0)}, the instructions in "
        f"{causes.get('instructions', 0)}, and undecided in {causes.get('undecided', 0)}."
    )
    worst = aligned.groupby("alignment")["worst layout"].min()
    for align in ALIGNMENTS:
        rows = aligned[aligned["alignment"] == align]
        is_cured = rows["as linked"] >= -NEGLIGIBLE
        always = is_cured & (rows["worst layout"] >= -NEGLIGIBLE)
        yield (
            f"Aligning both builds to {align} bytes removes the loss as linked in {is_cured.sum()} "
            f"of these {len(rows)}, and in every layout in {always.sum()}. The worst "
            f"layout goes from {worst[UNALIGNED]:+z.2f}% to {worst[align]:+z.2f}%, and aligning "
            f"itself changes the cycles by {rows['cycles added (%)'].mean():+z.2f}% on average."
        )
    for reading, rows in losses[losses[GAIN] < -NEGLIGIBLE].groupby("reading", sort=False):
        row = rows.sort_values(GAIN, kind="stable").iloc[0]
        yield (
            f"The largest loss as linked under '{reading}' is {row['program']}, at "
            f"{row[GAIN]:+.2f}%: {row['instructions']:+z.2f} from the instructions and "
            f"{row['moved code']:+z.2f} from moved code."
        )

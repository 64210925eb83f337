"""Run-time disambiguation: how often each check passes, what it costs, and what that gains."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from isalab import driver
from isalab.diagnostics import Origin
from isalab.driver.program import Program
from isalab.gimple.clearance import CHECK
from isalab.paths import KERNELS
from isalab.rtl.ir import Function, Insn
from isalab.sim import Result
from isalab.studies import suite
from isalab.studies.bench import Bench
from isalab.studies.gains import GAIN, gain_of, geometric_mean
from isalab.studies.points import Job, Point
from isalab.studies.report.claims import NOMINAL
from isalab.studies.report.parts import Chart, Results, Table
from isalab.studies.suite import Workload

LOOPS = KERNELS / "loops"
SHARED_PAGE = LOOPS / "shared_page.c"
QUICK = "rod", "queue", "particles", "unpack"
METHODS = "distance", "pairwise", "exact", "range"
NOTICEABLE = 1.0  # per cent
FAST, COST = "in the fast copy (%)", "instructions a check"


class Case(NamedTuple):
    target: str
    machine: str
    tune: str


CASES = {
    "inorder4": Case("sw64", "inorder4", "inorder4"),
    "mips5kc": Case("loongson", "mips5kc", "mips5kc"),
    "sw3231": Case("sw64", "sw3231", "sw3231"),
    "sw3231, forced": Case("sw64", "sw3231", "inorder4"),
    "gs464": Case("loongson", "gs464", "gs464"),
    "gs464, forced": Case("loongson", "gs464", "inorder4"),
}
JUDGED = "inorder4", "sw3231"  # in every layout and variation


def run(bench: Bench) -> Results:
    programs = {it.name: it for it in _programs(bench)}
    counted = bench.measure(
        _point(it, "inorder4", method, task=count_checks)
        for it in programs.values()
        for method in METHODS
    )
    checks, pages = _checks(counted), _shared_page_table()
    checked = [programs[name] for name in checks["program"].unique()]
    findings = [
        f"A check runs in {len(checked)} of {counted['program'].nunique()} programs.",
        _on_pages(pages),
    ]
    demonstration = Table("shared-page", "One page at two addresses: counting up to 12.", pages)
    if not checked:
        nothing = pd.DataFrame(columns=["claim", "variation", "layout", "value"])
        return Results(nothing, findings, [demonstration])
    timed = bench.measure(
        _point(it, case, method)
        for it in checked
        for case in (JUDGED if bench.quick else CASES)
        for method in ("off", *METHODS)
    )
    varied = bench.measure(
        each
        for it in checked
        for case in JUDGED
        for method in ("off", "distance", "pairwise")
        for each in bench.conditions(_point(it, case, method))
    )
    gains = _gains(timed)
    methods = _by_method(checks, gains)
    findings[1:1] = [*_on_checks(methods), *_on_gains(gains)]
    parts = [*_parts(checks, gains, methods), demonstration]
    return Results(_evidence(methods, varied), findings, parts)


def shared_page(method: str) -> Result:
    """Run a loop whose source and target are one physical page. It exits with 1 if it is wrong."""
    return driver.compile(SHARED_PAGE, opt=3, runtime_alias=method).run(timing=False)


# The runs.


def _programs(bench: Bench) -> list[Workload]:
    if bench.own:
        return list(bench.own)
    if bench.quick:
        return suite.from_paths(LOOPS / f"{name}.c" for name in QUICK)
    return [*suite.from_paths(sorted({*LOOPS.glob("*.c")} - {SHARED_PAGE})), *suite.kernels()]


def _point(program: Workload, case: str, method: str, **task: Any) -> Point:
    target, machine, tune = CASES[case]
    options = {"target": target, "opt": 3, "tune": tune, "runtime_alias": method}
    return Point(program, options, machine, labels={"case": case, "method": method}, **task)


def count_checks(job: Job) -> tuple[Result, Mapping[str, Any]]:
    """A loop's work is measured by its stores: those of its fast copy bear the check's mark."""
    program = job.build()
    result = job.run(program, timing=False)
    # A check's instructions have the line of their loop, and no column.
    remarks = (each for each in program.remarks if each.pass_name == "runtime-alias")
    places = {each.origin._replace(column=0) for each in remarks if each.kind == "applied"}
    counts, stores, versioned = Counter[str](), Counter[Origin](), set()
    for insn, count in _executed(program, result):
        if insn.shape.stores:
            stores[insn.origin] += count
            if insn.memory.cleared.startswith(CHECK):
                counts["fast_stores"] += count
                versioned.add(insn.origin)
        elif insn.origin in places and not insn.is_move:
            is_branch = insn.shape.jumps and insn.row.effects[0].when != 1
            counts["checks"] += count * is_branch
            counts["check_instructions"] += count * (is_branch or not insn.shape.jumps)
    counts["loop_stores"] = sum(stores[origin] for origin in versioned)
    names = "checks", "check_instructions", "fast_stores", "loop_stores"
    return result, {name: counts[name] for name in names}


def _executed(program: Program, result: Result) -> Iterator[tuple[Insn, int]]:
    """The program's own insns, each with the number of times that it ran."""
    executable, counts = program.executable, result.profile.by_address()
    functions = program.functions("final")
    for symbol in executable.functions:
        # Static functions may share a name, so each address must also have the right origin.
        fn = functions.get(symbol.name)
        for index, insn in enumerate(fn.insns() if isinstance(fn, Function) else ()):
            if executable.origin_at(address := symbol.address + 4 * index) == insn.origin:
                yield insn, counts.get(address, 0)


# The tables.


def _checks(counted: pd.DataFrame) -> pd.DataFrame:
    """Of the programs in which any check ran. A loop that a method declines counts as slow."""
    rows = counted[counted.groupby("program")["checks"].transform("max") > 0]
    work = rows.groupby("program")["loop_stores"].transform("max").astype(float)
    ran = rows["checks"].astype(float)
    columns: dict[str, Any] = {
        "checks": rows["checks"].astype(int),
        COST: rows["check_instructions"].astype(float) / ran.where(ran > 0),
        FAST: 100 * rows["fast_stores"].astype(float) / work.clip(lower=1),
    }
    return rows[["program", "method"]].assign(**columns)


def _cycles(runs: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return runs.pivot_table("cycles", keys, "method", aggfunc="first", sort=False)


def _gains(timed: pd.DataFrame) -> pd.DataFrame:
    cycles = _cycles(timed, ["case", "program"])
    return pd.DataFrame({m: gain_of(cycles["off"], cycles[m]) for m in METHODS}).reset_index()


def _by_method(checks: pd.DataFrame, gains: pd.DataFrame) -> pd.DataFrame:
    means = checks.groupby("method", sort=False)[[FAST, COST]].mean()
    return means.join(gains.groupby("case", sort=False)[list(METHODS)].agg(geometric_mean).T)


def _shared_page_table() -> pd.DataFrame:
    results = {method: shared_page(method) for method in ("off", *METHODS)}
    rows = [(name, it.stdout.decode().strip(), not it.exit_code) for name, it in results.items()]
    return pd.DataFrame(rows, columns=["method", "output", "is right"])


def _evidence(methods: pd.DataFrame, varied: pd.DataFrame) -> pd.DataFrame:
    better = methods.loc["pairwise"] - methods.loc["distance"]
    rows: list[tuple[object, ...]] = [
        ("more-often", "inorder4", NOMINAL, 0, better[FAST]),
        ("fewer-operations", "inorder4", NOMINAL, 0, -better[COST]),
    ]
    conditions = ["case", "variation", "layout"]
    for condition, cycles in _cycles(varied, [*conditions, "program"]).groupby(
        conditions, sort=False
    ):
        over_none, over_older = (
            gain_of(cycles[m], cycles["pairwise"]) for m in ("off", "distance")
        )
        rows += [
            ("faster-than-older", *condition, (over_older > NOTICEABLE).sum()),
            ("faster-than-none", *condition, (over_none > NOTICEABLE).sum()),
            ("some-lose", *condition, (over_none < -NOTICEABLE).sum()),
        ]
    return pd.DataFrame(rows, columns=["claim", *conditions, "value"])


def _parts(checks: pd.DataFrame, gains: pd.DataFrame, methods: pd.DataFrame) -> list[Table | Chart]:
    judged = gains[gains["case"].isin(JUDGED)].melt(["case", "program"], METHODS, "method", GAIN)
    share = "The share of the checked loops' stores that their fast copies make"
    return [
        Table(
            "methods",
            "Means over the programs. Under each machine is the geometric mean gain in per cent.",
            methods.rename_axis("method").reset_index(),
        ),
        Chart("fast-copy", f"{share}.", checks, "program", FAST, series="method"),
        Chart(
            "gains", "Speed gained over no check.", judged, "program", GAIN, "method", panels="case"
        ),
        Table(
            "checks",
            f"{share}, and what a check costs, its branch included. Trips that do not fill a turn "
            "count as slow. A check that is the same for every row of a nest is computed once.",
            checks,
        ),
        Table("programs", "Gains in per cent over no check, as linked.", gains),
    ]


# The findings.


def _on_checks(methods: pd.DataFrame) -> Iterator[str]:
    for method, row in methods.dropna(subset=COST).iterrows():
        yield (
            f"With '{method}', the fast copy does {row[FAST]:.0f}% of the checked loops' work, and "
            f"a check takes {row[COST]:.1f} instructions."
        )


def _on_gains(gains: pd.DataFrame) -> Iterator[str]:
    for case, rows in gains.groupby("case", sort=False):
        gain = rows.set_index("program")["pairwise"]
        yield (
            f"On {case}, 'pairwise' gains {geometric_mean(gain):+z.1f}% over no check: from "
            f"{gain.min():+z.1f}% ({gain.idxmin()}) to {gain.max():+z.1f}% ({gain.idxmax()})."
        )


def _on_pages(pages: pd.DataFrame) -> str:
    wrong = ", ".join(f"'{method}'" for method in pages["method"][~pages["is right"]])
    return f"With one page at two addresses, the result is wrong under {wrong or 'no method'}."

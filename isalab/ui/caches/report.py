"""A run's references put through one cache, in the program's own terms: C lines and symbols."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

import numpy as np
import pandas as pd

from isalab.cache import Config, only
from isalab.cache.analysis import Analysis
from isalab.cache.regions import Region, Regions
from isalab.cache.stacks import Sweep
from isalab.cache.stepper import Piece
from isalab.cache.trace import Addresses
from isalab.diagnostics import InputError, Origin
from isalab.sim import Result, Stopped
from isalab.sim.memory import ADDRESS_SPACE, MEMORY_LIMIT
from isalab.ui.runs import line_at, line_label
from isalab.ui.work import Job

SIDES = {"l1d": "data", "l1i": "instruction"}
SIZES = [256 << i for i in range(13)]
BLOCKS = [8 << i for i in range(6)]
WAYS = [1, 2, 4, 8]


class Report:
    """`references` and `evictions` are the tables of `Analysis`, with a `line` column that indexes
    `lines`. Code with no line information goes under its function's name, as line 0."""

    def __init__(self, result: Result, side: str, config: Config, by_block: bool, job: Job) -> None:
        self.result, self.side, self.config = result, side, config
        self.regions = data_regions(result) if side == "l1d" else code_regions(result, by_block)
        span = range(result.profile.addresses[0], result.profile.addresses[-1] + 1)
        analysis = Analysis(config, self.regions, span)
        for piece in trace(result, side, lambda: job):
            analysis.access(*piece)
        self.counts = analysis.cache.counts()
        self.sets_per_column = analysis.sets_per_column
        self.references, self.evictions = analysis.references(), analysis.evictions()

        line_of = {pc: line_at(result, pc) for pc in self.references["pc"].unique().tolist()}
        self.lines = sorted(set(line_of.values()))
        self._numbers = {line: number for number, line in enumerate(self.lines)}
        number_of = {pc: self._numbers[line] for pc, line in line_of.items()}
        for table in (self.references, self.evictions):
            table["line"] = table["pc"].map(number_of)
        self.label = [line_label(result, line) for line in self.lines].__getitem__

    def rows_of(self, table: pd.DataFrame, origin: Origin) -> "pd.Series[bool]":
        """Which rows come from this origin's line."""
        return table["line"] == self._numbers.get(origin._replace(column=0), -1)

    def worst_line(self, table: pd.DataFrame) -> Origin:
        """The line with the most misses in these rows."""
        misses = table.groupby("line")["misses"].transform("sum")
        return self.lines[int(table["line"].iloc[misses.argmax()])]

    def pcs_of(self, origin: Origin) -> Addresses:
        pcs = self.references["pc"][self.rows_of(self.references, origin)]
        return np.unique(pcs.to_numpy(np.uint64))


def trace(result: Result, side: str, job: Callable[[], Job]) -> Iterator[Piece]:
    """The references that reach one of the two first-level caches.

    `job()` is whichever job is reading, for one replay may serve many steps.
    """

    def progress(done: int) -> None:
        job().report("Replaying the run", done / result.instructions)

    for piece in only(result.references(progress=progress), SIDES[side]):
        if job().stop.is_set():
            raise Stopped
        yield piece.kind, piece.address.view(np.uint64), piece.pc.view(np.uint64)


def miss_ratios(result: Result, side: str, around: Config, job: Job) -> dict[Config, float]:
    """LRU caches of every size with this one's block, and of every block with its size."""
    shapes = {*product(SIZES, [around.block]), *product([around.size], [*BLOCKS, around.block])}
    configs = []
    for (size, block), ways in product(shapes, {*WAYS, around.ways}):
        with suppress(InputError):  # some have less than one set
            configs.append(Config(size, block, ways))
    sweep = Sweep(configs)
    for _, addresses, _ in trace(result, side, lambda: job):
        sweep.access(addresses)
    return {c: n / sweep.references for c, n in zip(configs, sweep.misses(), strict=True)}


def data_regions(result: Result) -> Regions:
    executable = result.executable
    end = max(segment.address + segment.size for segment in executable.segments)
    gap = min(segment.address for segment in executable.segments) + MEMORY_LIMIT
    regions = [Region("(heap)", end, gap - end), Region("(stack)", gap, ADDRESS_SPACE)]
    for segment in executable.segments:
        name = "(other data)" if segment.is_writable else "(constants)"
        regions.append(Region(name, segment.address, segment.size))
    return Regions(regions + [Region(s.name, s.address, s.size) for s in executable.symbols])


def code_regions(result: Result, by_block: bool) -> Regions:
    """Functions, or their blocks: stretches whose instructions all ran equally often."""
    functions = result.executable.functions
    limit = max(part.stop for part in result.executable.code)
    ends = [*(function.address for function in functions[1:]), limit]
    # Assembly need not give a function's size.
    whole = [
        Region(f.name, f.address, f.size or end - f.address)
        for f, end in zip(functions, ends, strict=False)
    ]
    if not by_block:
        return Regions(whole)
    addresses, counts = result.profile.addresses.astype(np.int64), result.profile.counts
    owners = Regions(whole).owners_of(addresses.view(np.uint64))
    breaks = (np.diff(addresses) != 4) | (np.diff(counts) != 0) | (np.diff(owners) != 0)
    blocks = []
    for block in np.split(addresses, np.flatnonzero(breaks) + 1):
        start = int(block[0])
        function, line = result.executable.function_at(start), line_at(result, start).line
        name = f"{function.name}+{start - function.address:#x}" if function else f"{start:#x}"
        blocks.append(Region(f"{name} (line {line})" if line else name, start, 4 * len(block)))
    return Regions(blocks)

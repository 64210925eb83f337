"""Misses by instruction, owner and set; who evicts whom; stepping."""

import numpy as np
import pytest

from isalab.cache import Config, stepper
from isalab.cache.analysis import Analysis
from isalab.cache.model import CONFLICT, HIT
from isalab.cache.regions import UNNAMED, Region, Regions

REGIONS = Regions([Region("a", 0, 256), Region("b", 1024, 256), Region("data", 0, 2048)])
CODE = range(0x4000, 0x4010)


def piece(addresses, pcs):
    return np.zeros(len(pcs), np.uint8), np.array(addresses, np.uint64), np.array(pcs, np.uint64)


# a[i] + b[i], with both in the same sets of a direct-mapped cache.
PING_PONG = piece([base + i for i in range(0, 256, 8) for base in (0, 1024)], [0x4000, 0x4004] * 32)


def test_the_innermost_region_owns_an_address():
    names = [REGIONS.name_of(address) for address in (0, 255, 256, 1024, 1280, 2048, 2**64 - 1)]
    assert names == ["a", "a", "data", "b", "data", UNNAMED, UNNAMED]


def test_misses_are_traced_to_instruction_owner_set_and_evictor():
    analysis = Analysis(Config(1024, 32, 1), REGIONS, CODE)
    analysis.access(*PING_PONG)
    table = analysis.references()
    rows = table[["pc", "owner", "set", "hit", "compulsory", "capacity", "conflict"]]
    assert rows.values.tolist() == [
        [pc, owner, index, 0, 1, 0, 3]
        for pc, owner in [(0x4000, "a"), (0x4004, "b")]
        for index in range(8)
    ]
    pairs = analysis.evictions()[["owner", "evictor", "conflict"]]
    assert pairs.values.tolist() == [["a", "b", 24], ["b", "a", 24]]


def test_memory_does_not_grow_with_the_run_and_the_totals_hold():
    analysis = Analysis(Config(8192, 4, 1), REGIONS, CODE)
    random = np.random.default_rng(0)
    for _ in range(300):
        analysis.access(*piece(random.integers(0, 20_000, 2000), [0x4008] * 2000))
    assert sum(len(keys) for keys, _ in analysis.uses.parts) < 10_000
    table, counts = analysis.references(), analysis.cache.counts()
    assert table.references.sum() == 600_000 and table.set.max() == 2040
    assert [table[c].sum() for c in ("capacity", "conflict")] == [
        counts["capacity"],
        counts["conflict"],
    ]
    assert analysis.evictions().misses.sum() == counts["capacity"] + counts["conflict"]


def test_a_trace_with_no_references_gives_empty_tables():
    analysis = Analysis(Config(64, 16, 1), REGIONS, CODE)
    analysis.access(*piece([], []))
    assert analysis.references().empty and analysis.evictions().empty


def test_steps_are_the_same_in_any_order(monkeypatch):
    monkeypatch.setattr(stepper, "STRETCH", 5)
    steps = stepper.Stepper(Config(1024, 32, 1), lambda: [PING_PONG])
    for number in [3, 4, 5, 63, 9, 8, 41]:
        step = steps.find(number)
        assert (step.number, step.address) == (number, PING_PONG[1][number])
        assert (step.outcome == CONFLICT) == (number % 8 > 1)
        last = {int(a) // 32 % 32: (n, a) for n, a in enumerate(PING_PONG[1][:number])}
        held = {s: pair for s, pair in enumerate(zip(*step.before, strict=True)) if pair[0] >= 0}
        assert held == last
    assert steps.find(64) is None
    assert steps.find(0, lambda stretch: stretch.events.outcomes == HIT) is None
    assert steps.find(4, lambda stretch: stretch.pcs == 0x4004).number == 5


def test_stepping_goes_on_after_a_stop():
    stops = [KeyboardInterrupt]

    def trace():
        yield PING_PONG
        if stops:
            raise stops.pop()
        yield PING_PONG

    steps = stepper.Stepper(Config(1024, 32, 1), trace)
    with pytest.raises(KeyboardInterrupt):
        steps.find(100)
    assert steps.find(100).number == 100

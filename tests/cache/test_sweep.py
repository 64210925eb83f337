"""The one-pass sweep against Dinero IV's results and against the model, cache by cache."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from isalab import cache
from isalab.diagnostics import InputError

VECTORS = Path(__file__).parent / "vectors"


@pytest.mark.parametrize("name", ["instr", "data", "conflict"])
def test_misses_equal_dineros(name):
    rows = pd.read_csv(VECTORS / f"{name}.tsv", sep="\t")
    rows = rows.query("repl == 'lru' and alloc == 'yes' and subblock == block")
    assert len(rows) >= 12
    for row in rows.itertuples():
        trace = cache.read_trace(VECTORS / f"{name}.din.gz")
        table = cache.sweep(trace, [row.size], [row.block], [row.ways])
        assert table.misses.tolist() == [row.demand_misses]


@pytest.mark.parametrize("ways", [[1, 2, 4], [8, 1, 2], [2]])
def test_caches_swept_together_miss_as_each_does_alone(ways):
    random = np.random.default_rng(0)
    steps = np.where(random.random(20_000) < 0.2, random.integers(-900, 900, 20_000), 4)
    addresses = np.cumsum(steps) % 9000 - 4000
    table = cache.sweep(addresses, sizes=[4096, "1K", 2048], blocks=[128, 4, 32], ways=ways)
    assert list(table) == ["size", "block", "ways", "misses"] and len(table) == 9 * len(ways)
    for row in table.itertuples():
        alone = cache.simulate(addresses, size=row.size, block=row.block, ways=row.ways)
        assert row.misses == alone["demand_misses"]


@pytest.mark.parametrize(
    ("addresses", "misses"),
    [
        ([], 0),
        (range(0, 64, 4), 2),
        ((4 * i for i in range(16)), 2),
        ([0, 2**64 - 1, 2**64 - 33], 3),
        (np.array([0, 9, 32, 9], np.uint32)[::2], 2),
        (pd.Series([0, 1024, 0]), 3),
    ],
)
def test_addresses_come_in_any_sequence(addresses, misses):
    assert cache.sweep(addresses, [1024], [32], [1]).misses.tolist() == [misses]


@pytest.mark.parametrize("addresses", [[1.5], ["10"], [[1, 2]], [2**64], 7, "trace.din"])
def test_what_is_not_addresses_is_refused(addresses):
    with pytest.raises(InputError, match=r"^addresses: "):
        cache.sweep(addresses, [1024], [32], [1])


def test_an_impossible_cache_is_refused():
    with pytest.raises(InputError, match=r"^ways: 0"):
        cache.sweep([0], [1024], [32], [1, 0])

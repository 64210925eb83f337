"""Caches simulated by the sequence, against the model that takes each fetch as Dinero does."""

from itertools import product

import numpy as np
import pytest

import isalab
from isalab import cache
from isalab.cache import Config
from isalab.cache.sequences import ABSENT, CONFLICT, PARTIAL, WORDS, Fold, Sweep
from isalab.paths import KERNELS
from isalab.sim import fetches

GEOMETRIES = list(product([2048, 512, 1024], [4, 16, 128], [1, 2, 4]))


def random_sequences(seed):
    """A few hot stretches among many cold ones."""
    random = np.random.default_rng(seed)
    firsts = random.integers(0, 1500, 150)
    some = np.column_stack([firsts, firsts + random.integers(0, 40, 150)]).astype(np.int32)
    return some[random.zipf(1.3, 600) % 150]


def unrolled(sequences):
    return 4 * np.concatenate([np.arange(first, last + 1) for first, last in sequences])


@pytest.mark.parametrize("seed", range(2))
def test_counts_are_the_models(seed):
    sequences, sweep = random_sequences(seed), Sweep([Config(*each) for each in GEOMETRIES])
    addresses, pieces = unrolled(sequences), np.array_split(sequences, 3)
    for piece in pieces:
        sweep.fetch(piece)
    for (size, block, ways), tally in zip(GEOMETRIES, sweep.tally, strict=True):
        geometry = {"size": size, "block": block, "ways": ways}
        whole = cache.simulate(addresses, **geometry)
        forwarded = cache.simulate(addresses, **geometry, subblock=4, fetch="load-forward")
        assert tally[ABSENT] == whole["demand_misses"]
        assert tally[ABSENT] + tally[PARTIAL] == forwarded["demand_misses"]
        assert 4 * tally[WORDS] == forwarded["bytes_from_memory"]
        fold = Fold(Config(**geometry), sequences.max() + 1)
        for piece in pieces:
            fold.fetch(piece)
        assert fold.tally.sum(axis=0).tolist() == [*tally, whole["conflict"]]
    assert sweep.tally[:, PARTIAL].any()


def test_a_miss_is_charged_to_its_block():
    fold = Fold(Config(64, 16, 1), 32)
    fold.fetch(np.array([[2, 5], [16, 16], [1, 1], [0, 0]], np.int32))
    assert fold.tally[:5, ABSENT].tolist() == [2, 1, 0, 0, 1]
    assert fold.tally[0, [PARTIAL, WORDS, CONFLICT]].tolist() == [1, 2 + 3 + 1, 1]


@pytest.mark.parametrize("target", ["sw64", "loongson"])
def test_a_runs_sequences_are_its_fetches_however_it_is_sliced(target, monkeypatch):
    monkeypatch.setattr("isalab.sim.process.SLICE", 997)
    result = isalab.compile(KERNELS / "hanoi.c", target).run(timing=False, max_instructions=20_000)
    pieces = list(fetches.sequences(result))
    found = np.concatenate(pieces)
    expected = np.concatenate([it[1] for it in cache.only(result.references(), "instruction")])
    assert len(pieces) > 10
    assert (unrolled(found) + fetches.extent(result).start).tolist() == expected.tolist()
    assert (found[1:, 0] != found[:-1, 1] + 1).all()

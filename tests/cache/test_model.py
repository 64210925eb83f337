"""The cache model against Dinero IV's results, and against a plain model where Dinero has none."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from isalab import cache
from isalab.cache.model import CONFLICT, HIT, Cache
from isalab.cache.trace import WRITE
from isalab.diagnostics import InputError

VECTORS = Path(__file__).parent / "vectors"
ROWS = [
    pytest.param(name, row, id="-".join([name, *list(row.values())[:8]]))
    for name in ("instr", "data", "conflict")
    for row in csv.DictReader((VECTORS / f"{name}.tsv").read_text().splitlines(), delimiter="\t")
]


@pytest.mark.parametrize(("name", "row"), ROWS)
def test_every_count_equals_dineros(name, row):
    row = row | {"fetch": row["fetch"].replace("load_forward", "next-subblock")}
    found = cache.simulate_file(
        VECTORS / f"{name}.din.gz",
        **{field: int(row[field]) for field in ("size", "block", "subblock", "ways")},
        replace=row["repl"],
        fetch=row["fetch"],
        write=row["write"],
        write_allocate=row["alloc"] == "yes",
    )
    assert {column: str(value) for column, value in found.items()} == row


def plain_model(config, kinds, addresses):
    """Misses, bytes in and bytes out, from a dictionary of (valid, dirty) for each set."""
    sets = [{} for _ in range(config.sets)]
    misses = fetched = written = 0
    parts = config.block // config.fetched
    for kind, address in zip(kinds.tolist(), addresses.tolist(), strict=True):
        tag, index, offset = config.split(address)
        ways, part = sets[index], offset // config.fetched
        if tag in ways and config.replace == "lru":
            ways[tag] = ways.pop(tag)
        missed = tag not in ways or part not in ways[tag][0]
        misses += missed
        if missed and kind == WRITE and not config.write_allocate:
            written += 4
            continue
        if tag not in ways and len(ways) == config.ways:
            written += len(ways.pop(next(iter(ways)))[1]) * config.fetched
        valid, dirty = ways.setdefault(tag, (set(), set()))
        wanted = {part}
        if config.fetch == "load-forward" and missed:
            wanted = set(range(part, parts))
        if config.fetch == "next-subblock" and kind != WRITE:
            wanted.add(min(part + 1, parts - 1))
        fetched += len(wanted - valid) * config.fetched
        valid |= wanted
        if kind == WRITE and config.write == "back":
            dirty.add(part)
        elif kind == WRITE:
            written += 4
    written += sum(len(dirty) for ways in sets for _, dirty in ways.values()) * config.fetched
    return misses, fetched, written


@pytest.mark.parametrize("seed", range(60))
def test_any_mix_of_policies_agrees_with_a_plain_model(seed):
    random = np.random.default_rng(seed)
    block, ways = random.choice([16, 64, 256]), random.choice([1, 2, 3, 8])
    config = cache.Config(
        size=block * ways * random.choice([1, 4]),
        block=block,
        ways=ways,
        subblock=random.choice([4, 16]),
        replace=random.choice(["lru", "fifo"]),
        fetch=random.choice(["demand", "next-subblock", "load-forward"]),
        write=random.choice(["back", "through"]),
        write_allocate=random.random() < 0.5,
    )
    kinds = random.integers(0, 3, 2000).astype(np.uint8)
    # Around zero, so that the highest addresses are among them.
    addresses = random.integers(-config.size, config.size, 2000).view(np.uint64)
    model = Cache(config)
    for piece in np.split(np.arange(2000), [1, 7, 900]):
        model.access(kinds[piece], addresses[piece])
    counts = model.counts()
    found = counts["demand_misses"], counts["bytes_from_memory"], counts["bytes_to_memory"]
    assert found == plain_model(config, kinds, addresses)
    assert counts["compulsory"] + counts["capacity"] + counts["conflict"] == found[0]


def read(config, addresses):
    return Cache(config).access(np.zeros(len(addresses), np.uint8), np.array(addresses, np.uint64))


@pytest.mark.parametrize("seed", range(10))
def test_random_replacement_never_evicts_while_a_way_is_free(seed):
    events = read(cache.Config(1024, 32, 8, replace="random", seed=seed), [*range(0, 1024, 32)] * 2)
    assert (events.outcomes[32:] == HIT).all()


def test_random_replacement_is_even_and_follows_its_seed():
    first, again, other = (
        read(cache.Config(128, 32, 4, replace="random", seed=seed), range(0, 32 * 8000, 32)).slots
        for seed in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).mean() > 0.7
    assert np.bincount(first) == pytest.approx([2000] * 4, rel=0.07)


def test_a_miss_names_the_address_that_evicted_its_block():
    events = read(cache.Config(64, 16, 1), [0, 68, 4])
    assert (events.outcomes[2], events.evictors.tolist()) == (CONFLICT, [-1, -1, 68])


def test_blocks_are_remembered_as_the_records_grow():
    counts = cache.simulate(np.tile(np.arange(300_000) * 64, 2), size="1K", block=64, ways=2)
    assert (counts["compulsory"], counts["capacity"]) == (300_000, 300_000)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("ways", 0), ("ways", -1), ("ways", 1.5), ("block", 48), ("block", 0), ("block", 2),
        ("size", 1000), ("size", 32), ("size", 192), ("size", 1 << 60), ("size", "big"),
        ("subblock", 64), ("subblock", 0), ("subblock", 12),
        ("replace", "mru"), ("fetch", "always"), ("write", "around"), ("seed", -1),
    ],
)  # fmt: skip
def test_an_impossible_cache_is_refused_by_field(field, value):
    with pytest.raises(InputError, match=f"^{field}: "):
        cache.simulate([0], **{"size": 1024, "block": 32, "ways": 2, field: value})


def test_importing_the_package_is_light():
    code = "import sys, isalab.cache; assert not {'numba', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

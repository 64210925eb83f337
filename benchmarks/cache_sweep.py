"""`cache.sweep` against pycachesim: 108 LRU caches on the instruction and data traces of kernels.

    python benchmarks/cache_sweep.py [--references N] [FILE.c ...]

Each kernel's argument is raised to fill the trace. Both get it ready in memory, in the form that
each reads fastest. Times are CPU seconds, and the misses must be equal in every cache.
"""

import argparse
import time
from pathlib import Path
from statistics import geometric_mean

import cachesim
import numpy as np

import isalab
from isalab import cache
from isalab.paths import KERNELS

GRID = {"sizes": [1024 << i for i in range(9)], "blocks": [16, 32, 64, 128], "ways": [1, 2, 4]}
TARGETS = ("sw64", "loongson")
SHORTEST = 100_000  # references; a shorter trace would time the setting up


def trace(result, side, limit):
    """The first references of a run to one of its two caches."""
    parts = []
    for piece in cache.only(result.references(), side):
        parts.append(piece.address)
        if sum(map(len, parts)) >= limit:
            break
    return np.concatenate(parts)[:limit]


def pycachesim_misses(addresses, size, block, ways):
    level = cachesim.Cache("L1", size // (block * ways), ways, block, "LRU")
    memory = cachesim.MainMemory()
    memory.load_to(level)
    memory.store_from(level)
    cachesim.CacheSimulator(level, memory).load(addresses, length=1)  # one call; the loop is in C
    return level.stats()["MISS_count"]


def compare(addresses):
    """The seconds that isalab and pycachesim take."""
    as_list = addresses.tolist()
    start = time.process_time()
    table = cache.sweep(addresses, **GRID)
    middle = time.process_time()
    theirs = [pycachesim_misses(as_list, c.size, c.block, c.ways) for c in table.itertuples()]
    end = time.process_time()
    if table["misses"].tolist() != theirs:
        raise SystemExit(f"the misses differ:\n{table.assign(pycachesim=theirs).to_string()}")
    return middle - start, end - middle


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path, default=sorted(KERNELS.glob("*.c")))
    parser.add_argument("--references", type=int, default=2_000_000, help="the most in a trace")
    options = parser.parse_args()
    cache.sweep([0], **GRID)  # loads the compiled code
    ratios = {"instruction": [], "data": []}
    print(f"{'trace':36}{'references':>12}{'isalab':>10}{'pycachesim':>12}{'ratio':>8}")
    for file in options.files:
        for target in TARGETS:
            program, limit = isalab.compile(file, target=target), 20 * options.references
            result = program.run(args=[1000], timing=False, max_instructions=limit)
            for side in ratios:
                addresses = trace(result, side, options.references)
                if len(addresses) >= SHORTEST:
                    ours, theirs = compare(addresses)
                    ratios[side].append(theirs / ours)
                    name = f"{file.stem} {target} {side}"
                    times = f"{ours:10.4f}{theirs:12.2f}{theirs / ours:8.0f}"
                    print(f"{name:36}{len(addresses):12,}{times}", flush=True)
    ratios["all"] = ratios["instruction"] + ratios["data"]
    for side, found in ratios.items():
        if found:
            print(
                f"geometric mean over {side} traces: {geometric_mean(found):.0f} times pycachesim"
            )


if __name__ == "__main__":
    main()

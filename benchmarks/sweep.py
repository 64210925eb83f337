"""How a sweep scales: two workers against one, and the memory of 10,000 points.

python benchmarks/sweep.py [speed] [memory]      each takes under a minute on two quiet cores
"""

import resource
import sys
import time
import tracemalloc

import isalab
from isalab.studies import suite

TINY = "int main(void) { return 0; }"


def seconds(workers):
    """From starting the workers to the table. It has 64 runs of each program, as a study has."""
    options = {"scaled_address": [False, True], "layout_seed": range(8)}
    machine = {"memory.wait_for_base_commit": [False, True], "memory.latency": [150, 300]}
    how = {"workers": workers, "cache": False, "progress": False}
    started = time.perf_counter()
    table = isalab.sweep(suite.kernels()[::2], options, set=machine, **how)
    return len(table), time.perf_counter() - started


def speed():
    (points, one), (_, two) = seconds(1), seconds(2)
    print(f"{points} points: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f} times")


def memory():
    axes = {"options": {"layout_seed": range(100)}, "set": {"memory.latency": range(100, 200)}}
    # Reading any file reserves 16 MB for a moment, which would hide the sweep's own peak.
    machine = isalab.load_machine("sw3231")
    tracemalloc.start()
    table = isalab.sweep(TINY, **axes, machines=machine, cache=False, progress=False)
    peak, own = tracemalloc.get_traced_memory()[1], table.memory_usage(deep=True).sum()
    largest = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(
        f"{len(table):,} points: peak {peak / 2**20:.1f} MB, of which the table {own / 2**20:.1f};",
        f"the whole process took at most {largest / 1024:.0f} MB",
    )


if __name__ == "__main__":
    # This warms the caches on disk, but leaves no worker that the sweeps could use.
    isalab.sweep(TINY, workers=3, cache=False, progress=False)
    for name in sys.argv[1:] or ["speed", "memory"]:
        {"speed": speed, "memory": memory}[name]()

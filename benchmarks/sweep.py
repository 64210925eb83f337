"""How a sweep scales: two workers against one, and the memory of 10,000 points.

python benchmarks/sweep.py
"""

import resource
import time
import tracemalloc

import isalab
from isalab.studies import suite

TINY = "int main(void) { return 0; }"


def seconds(workers):
    """From starting the workers to the table, with nothing cached."""
    options = {"scaled_address": [False, True], "layout_seed": range(10)}
    started = time.perf_counter()
    table = isalab.sweep(suite.kernels(), options, workers=workers, cache=False, progress=False)
    return len(table), time.perf_counter() - started


def memory():
    axes = {"options": {"layout_seed": range(100)}, "set": {"memory.latency": range(100, 200)}}
    tracemalloc.start()
    table = isalab.sweep(TINY, **axes, cache=False, progress=False)
    peak, own = tracemalloc.get_traced_memory()[1], table.memory_usage(deep=True).sum()
    print(
        f"{len(table):,} points: peak {peak / 2**20:.1f} MB, of which the table {own / 2**20:.1f}"
    )


def main():
    isalab.sweep(TINY, workers=3, progress=False)  # warms the caches, but leaves no usable worker
    (points, one), (_, two) = seconds(1), seconds(2)
    print(f"{points} points: {one:.1f} s on one worker, {two:.1f} s on two: {one / two:.2f} times")
    memory()
    largest = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"the whole process took at most {largest / 1024:.0f} MB")


if __name__ == "__main__":
    main()

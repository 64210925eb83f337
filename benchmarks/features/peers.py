"""The ratios that the other benchmarks measure, in shorter runs than docs/figures.md quotes."""

import re
import sys
from functools import cache
from pathlib import Path

from features.cases import Case, Failed, Row, finish
from isalab.paths import KERNELS

EACH_KERNEL = sorted(map(str, KERNELS.glob("*.c")))
SIMULATOR = "simulator.py", "--instructions=20000000", *EACH_KERNEL[::3]
CACHES = "cache_sweep.py", "--references=500000", *EACH_KERNEL[::3]
COMPILE = "compile_speed.py", "--only"

# A command, what stands just before the ratio in its output, and the ratio's target.
AT_LEAST = {
    "full timing over llvm-mca": (SIMULATOR, "timing runs", 20),
    "cache.sweep over pycachesim": (CACHES, "all traces:", 100),
    "cache.sweep over pycachesim, data traces": (CACHES, "data traces:", 100),
    "compile over ppci": ((*COMPILE, "ppci"), r"ppci [\d.]+ s:", 10),
    "sweep on two workers over one": (("sweep.py", "speed"), "on two:", 1.7),
}
AT_MOST = {
    "--no-timing time over QEMU's": (SIMULATOR, "takes", 5),
    "compile time over GCC's": ((*COMPILE, "gcc"), "geometric mean", 2),
    "compile time of ten times the code": ((*COMPILE, "growth"), "at worst", 15),
}


def cases(inputs):
    for table in AT_LEAST, AT_MOST:
        for name, (*how, target) in table.items():
            yield Case("peers", name, how, target, unit="times", is_floor=table is AT_LEAST)


@cache
def _output(script, *words):
    return finish([sys.executable, Path(__file__).parents[1] / script, *words]).output


def measure(wanted, scratch):
    for case in wanted:
        command, before = case.how
        try:
            yield Row(case, warm=float(re.search(rf"{before} ([\d.]+)", _output(*command))[1]))
        except Failed as error:
            yield Row.failure(case, error)

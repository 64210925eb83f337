"""How long compiling takes: against the cross GCC and ppci, and as programs grow.

    python benchmarks/compile_speed.py [--only gcc|ppci|growth] [--large FILE.c] [FOLDER...]

Nothing is remembered from one compilation to the next, except the C library and the tokens of its
headers, as in a live kernel. Each of our figures is the best of several runs.
"""

import argparse
import io
import logging
import subprocess
import tempfile
import time
from pathlib import Path

from generated import generated
from programs import CROSS_GCC, find_programs, summary

import isalab
from isalab import cfront, compiler, driver
from isalab.compiler.compilation import Compilation
from isalab.paths import read_source


def best(action, runs=5, clock=time.perf_counter):
    def once():
        compiler.forget()
        started = clock()
        action()
        return clock() - started

    return min(once() for _ in range(runs))


def against_gcc(programs, scratch):
    ratios = {}
    for name, files in programs.items():
        command = [CROSS_GCC, "-O2", "-w", *files, "-o", scratch / "a.out", "-lm"]
        theirs = best(lambda command=command: subprocess.run(command, check=True))
        ours = best(lambda files=files: isalab.compile(files, target="loongson").elf)
        ratios[name] = ours / theirs
        lines = sum(read_source(path).count("\n") for path in files)
        print(f"{name:16}{lines:6} lines {1000 * ours:7.1f} ms, GCC {1000 * theirs:7.1f} ms")
    print("compile and link, our time over GCC's:", summary(ratios))


def against_ppci(name, text):
    from ppci.api import cc

    logging.disable(logging.WARNING)
    settings = driver.configure("loongson")
    plain = cfront.preprocess(name, text, settings.environment())
    ours = best(lambda: Compilation({name: text}, settings), 3, time.process_time)
    theirs = best(lambda: cc(io.StringIO(plain), "x86_64", opt_level=2), 1, time.process_time)
    lines = text.count("\n")
    print(f"{name}, {lines} lines: {ours:.2f} s, ppci {theirs:.2f} s: {theirs / ours:.1f} times")


def growth():
    ratios = []
    for shape, small, large in ("one function", (1, 300), (1, 3000)), ("many", (15, 20), (150, 20)):
        for target in "sw64", "loongson":
            times = [
                best(lambda text=text, target=target: isalab.compile(text, target), runs=2)
                for text in (generated(*small), generated(*large))
            ]
            ratios.append(times[1] / times[0])
            print(
                f"300 and 3,000 statements as {shape}, {target}: "
                f"{times[0]:.2f} s and {times[1]:.2f} s: {ratios[-1]:.1f} times"
            )
    print(f"at worst {max(ratios):.1f} times")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help="by default, kernels/")
    parser.add_argument("--large", type=Path, help="the file for ppci; by default, a generated one")
    parser.add_argument("--only", choices=["gcc", "ppci", "growth"])
    flags = parser.parse_args()
    if flags.only in (None, "gcc"):
        with tempfile.TemporaryDirectory() as scratch:
            against_gcc(find_programs(flags.folders), Path(scratch))
    if flags.only in (None, "ppci"):
        text = read_source(flags.large) if flags.large else generated(45, 20)
        against_ppci(str(flags.large or "generated.c"), text)
    if flags.only in (None, "growth"):
        growth()


if __name__ == "__main__":
    main()

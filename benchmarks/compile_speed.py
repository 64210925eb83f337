"""How long compiling takes: against the cross GCC and ppci, as programs grow, and from a shell.

    python benchmarks/compile_speed.py [--large FILE.c] [FOLDER...]

Nothing is remembered from one compilation to the next, except the C library and the tokens of its
headers, as in a live kernel. Each of our figures is the best of several runs.
"""

import argparse
import io
import logging
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from programs import CROSS_GCC, find_programs, summary

import isalab
from isalab import cfront, compiler, driver
from isalab.compilation import Compilation
from isalab.paths import KERNELS, read_source

STATEMENTS = [
    "for (i = 0; i < n; i++) a[i] = b[i] * {k} + {x};",
    "if ({x} > {y} + {k}) {x} -= a[{y} & 63]; else {y} += {k};",
    "{x} = ({y} << 3) ^ ({x} + b[{k}]);",
    "while ({x} > {k}) {x} = {x} / 2 - a[{k}];",
    "b[{k}] = helper({x}, {y}) + a[{x} & 31];",
    "switch ({x} & 3) {{ case 0: {y}++; break; case 1: {y} -= {k}; break; default: {x} ^= {y}; }}",
]


def generated(functions, lines_each):
    """Ordinary loops, branches and calls, one statement a line."""
    chance = random.Random(1)
    text = ["int a[64], b[64];", "int (*helper)(int, int);"]
    for number in range(functions):
        text.append(f"int f{number}(int n, int p, int q) {{ int i, r = n, s = p, t = q;")
        for _ in range(lines_each):
            x, y = chance.sample("pqrst", 2)
            text.append(chance.choice(STATEMENTS).format(x=x, y=y, k=chance.randrange(1, 60)))
        text.append("return p + q + r + s + t; }")
    return "\n".join([*text, "int main(void) { return 0; }", ""])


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
    for shape, small, large in ("one function", (1, 300), (1, 3000)), ("many", (15, 20), (150, 20)):
        for target in "sw64", "loongson":
            times = [
                best(lambda text=text, target=target: isalab.compile(text, target), runs=2)
                for text in (generated(*small), generated(*large))
            ]
            print(
                f"300 and 3,000 statements as {shape}, {target}: "
                f"{times[0]:.2f} s and {times[1]:.2f} s: {times[1] / times[0]:.1f} times"
            )


def from_a_shell():
    command = [sys.executable, "-m", "isalab"]
    for words in ["--help"], ["run", KERNELS / "squares.c"]:
        seconds = best(lambda w=words: subprocess.run(command + w, check=True, capture_output=True))
        print(f"isalab {words[0]}: {seconds:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help="by default, kernels/")
    parser.add_argument("--large", type=Path, help="the file for ppci; by default, a generated one")
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        against_gcc(find_programs(flags.folders), Path(scratch))
    if flags.large:
        against_ppci(str(flags.large), read_source(flags.large))
    else:
        against_ppci("generated.c", generated(45, 20))
    growth()
    from_a_shell()


if __name__ == "__main__":
    main()

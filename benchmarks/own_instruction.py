"""How long a cell takes that adds an instruction and compares: extend, compile, two timed runs.

    python benchmarks/own_instruction.py

The kernel is warm, and has compiled the program for the built-in target. Each try has another
latency, so nothing of the extended target is remembered. Times are CPU seconds, the median of five.
"""

import time
from statistics import median

import isalab
from isalab.paths import KERNELS

PROGRAMS = ["squares.c", "crc32.c", "dijkstra.c", "apps/compress.c"]
MEANINGS = {
    "sw64": ("new rc,(rb,ra)", "rc = sext32(mem32[rb + ra * 4])"),
    "loongson": ("new rd,(rs,rt)", "rd = sext32(mem32[rs + rt * 4])"),
}


def timed(action, *args):
    started = time.process_time()
    result = action(*args)
    return time.process_time() - started, result


def cell(path, plain, latency):
    syntax, meaning = MEANINGS[plain.target.name]
    new = isalab.Instruction(syntax, meaning=meaning, latency=latency)
    change = isalab.compare(plain, isalab.compile(path, isalab.extend(plain.target, new)))
    change._repr_html_()
    return change


def main():
    print(f"{'program':18}{'target':10}{'instructions':>14}{'cell':>8}{'candidates':>12}")
    for name in PROGRAMS:
        for target in MEANINGS:
            plain = isalab.compile(KERNELS / name, target)
            result = plain.run()
            seconds = median(timed(cell, KERNELS / name, plain, n)[0] for n in range(1, 6))
            listing = timed(isalab.candidates, result)[0]
            print(f"{name:18}{target:10}{result.instructions:14,}{seconds:8.2f}{listing:12.2f}")


if __name__ == "__main__":
    main()

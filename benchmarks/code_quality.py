"""Simulated cycles of our -O2 against GCC's, on gs464 with MIPS64r2 instructions.

    python benchmarks/code_quality.py [FOLDER...]

Only the compilers differ. GCC's assembly, made without position-independent code, is linked with
the same C library as ours and runs on the same simulator.
"""

import argparse
import subprocess

from programs import CROSS_GCC, find_programs, input_for, summary

import isalab
from isalab import targets
from isalab.compiler import HEADERS
from isalab.paths import KERNELS

# Were sin and cos built in, GCC would call sincos, which is not in the C standard or our library.
GCC_FLAGS = "-O2 -march=mips64r2 -mtune=gs464 -nostdinc -fno-builtin-sin -fno-builtin-cos"
GCC = [
    CROSS_GCC,
    *GCC_FLAGS.split(),
    f"-I{HEADERS}",
    f"-I{targets.load('loongson').folder}/include",
]
NOT_PIC = ["-mno-abicalls", "-fno-pic", "-msym32", "-G0"]


def by_gcc(files, flags_for=lambda path: ["-w"]):
    commands = {f"{p}.s": [*GCC, *NOT_PIC, *flags_for(p), "-S", p, "-o", "-"] for p in files}
    texts = {name: subprocess.check_output(words, text=True) for name, words in commands.items()}
    return isalab.compile(texts, target="loongson")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", metavar="FOLDER", help="by default, kernels/")
    ratios = {}
    print(f"{'program':18}{'cycles':>12}{'GCC':>12}{'ratio':>7}{'instructions':>14}")
    for name, files in find_programs(parser.parse_args().folders or [KERNELS]).items():
        stdin = input_for(name, files)
        ours = isalab.compile(files, target="loongson", arch="mips64r2").run("gs464", (), stdin)
        theirs = by_gcc(files).run("gs464", (), stdin)
        if ours.exit_code != theirs.exit_code or ours.fault:
            raise SystemExit(f"{name}: ours exits {ours.exit_code}, GCC's {theirs.exit_code}")
        ratios[name] = ours.cycles / theirs.cycles
        executed = ours.instructions / theirs.instructions
        note = "" if ours.stdout == theirs.stdout else "  (the output differs)"
        print(
            f"{name:18}{ours.cycles:12}{theirs.cycles:12}{ratios[name]:7.3f}{executed:14.3f}{note}"
        )
    print(summary(ratios))


if __name__ == "__main__":
    main()

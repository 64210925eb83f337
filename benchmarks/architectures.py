"""Simulated cycles of the suite on a Loongson core, under each --arch level.

    python benchmarks/architectures.py [PROGRAM...] [--machine NAME] [--without SWITCH]...

Options are the defaults of -O2, so the C library is the same in every column: built for mips64.
`--without` adds a column for loongson3a with one switch off.
"""

import argparse
from statistics import geometric_mean

import isalab
from isalab import targets
from isalab.studies import suite


def run(workload, machine, options):
    program = isalab.compile(workload.files, "loongson", **options)
    return program.run(machine, workload.args, workload.stdin)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help="by default, all")
    parser.add_argument("--machine", default="gs464")
    parser.add_argument("--without", action="append", default=[], metavar="SWITCH")
    flags = parser.parse_args()
    workloads = [*map(suite.by_name, flags.programs)] or suite.kernels() + suite.applications()
    first, *others = targets.load("loongson").architectures
    builds = {arch: {"arch": arch} for arch in others}
    builds |= {f"no-{switch}": {switch: False} for switch in flags.without}
    speedups = {name: [] for name in builds}
    print(f"{'program':16}{first + ' cycles':>14}", *(f"{name:>18}" for name in builds))
    for workload in workloads:
        base = run(workload, flags.machine, {"arch": first})
        for name, options in builds.items():
            result = run(workload, flags.machine, options)
            if result.fault or (result.exit_code, result.stdout) != (base.exit_code, base.stdout):
                raise SystemExit(f"{workload.name}: the result under {name} differs")
            speedups[name].append(base.cycles / result.cycles)
        gains = (f"{each[-1] - 1:+18.1%}" for each in speedups.values())
        print(f"{workload.name:16}{base.cycles:14}", *gains, flush=True)
    means = (f"{geometric_mean(each) - 1:+18.2%}" for each in speedups.values())
    print(f"{'geometric mean':30}", *means)


if __name__ == "__main__":
    main()

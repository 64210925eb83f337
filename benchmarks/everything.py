"""Every feature through each interface, cold and warm, with peak memory; the worst gap first.

    python benchmarks/everything.py                      all of it
    python benchmarks/everything.py "shell run" explore  the rows with all the words of any of these
    python benchmarks/everything.py --programs FOLDER    on your own C as well

The programs are generated from a new seed each time: one of the usual size, about 500 lines, and
one ten times that. Cold is the first time, and warm a later one; what takes over 2 s, and gains
nothing from the caches, is not repeated. The gap is the marked figure over its target, so above 1
is a miss. Each module of features/ says how its rows are measured.
"""

import argparse
import random
import sys
import tempfile
import time
from pathlib import Path

from features import browser, calls, cases, notebooks, peers, report, shell
from features.inputs import prepare, use_own_caches

GROUPS = shell, calls, notebooks, browser, peers


def is_wanted(case, names):
    words = f"{case.interface} {case.name} {case.label}".lower().replace(",", " ").split()
    return not names or any(set(name.lower().split()) <= set(words) for name in names)


def parse_flags():
    description, _, epilog = __doc__.partition("\n")
    parser = argparse.ArgumentParser(
        description=description, epilog=epilog, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="WORDS", help="which rows to measure")
    add("--list", action="store_true", help="name the rows, and measure nothing")
    add("--programs", action="append", default=[], metavar="FOLDER", help="or one C file")
    add("--seed", type=int, default=random.randrange(10**6), help="to repeat a run's programs")
    add("--whole-studies", action="store_true", help="add them, at some minutes each")
    add("--cpu", action="store_true", help="on a busy computer: count CPU time")
    add("--csv", type=Path, metavar="FILE", help="write the table there too, after each row")
    return parser.parse_args()


def main():
    flags, rows, started = parse_flags(), [], time.monotonic()
    cases.Clock.is_cpu = flags.cpu
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        inputs = prepare(scratch, flags.seed, flags.programs)
        chosen = {
            group: [
                case
                for case in group.cases(inputs)
                if is_wanted(case, flags.names) and (flags.whole_studies or not case.is_long)
            ]
            for group in GROUPS
        }
        listed = [case for wanted in chosen.values() for case in wanted]
        if not listed:
            sys.exit("No row has those words; --list names them all.")
        if flags.list:
            return print(*listed, sep="\n")
        use_own_caches(scratch)
        try:
            for group, wanted in chosen.items():
                for row in group.measure(wanted, scratch) if wanted else ():
                    rows.append(row)
                    so_far = f"{len(rows)} of {len(listed)}, {time.monotonic() - started:.0f} s"
                    print(f"{so_far}: {report.line(row)}", file=sys.stderr)
                    if flags.csv:
                        report.write_csv(rows, flags.csv)
        finally:  # what was measured before a Ctrl-C is worth having
            print(report.table(rows))
            sizes = ", ".join(f"{each.label} has {each.lines:,} lines" for each in inputs)
            print(f"\nSeed {flags.seed}: {sizes}.")
    return int(any(row.has_failed for row in rows))


if __name__ == "__main__":
    sys.exit(main())

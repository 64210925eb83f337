"""`isalab tune`. The findings go to standard error, and the winner's flags to standard output."""

import sys
from argparse import ArgumentParser
from typing import Any

from isalab.arguments import add_compile_flags, add_machine_flags, add_sweep_flags, compile_keywords
from isalab.diagnostics import printable


def main(parser: ArgumentParser, words: list[str]) -> int:
    parser.usage = "isalab tune PROGRAM [OPTIONS]"
    add = parser.add_argument
    add("program", metavar="PROGRAM", help="a C file, a folder of them, or a name from the suite")
    add_machine_flags(parser)
    add("--budget", type=int, metavar="N", help="how many builds to try; 100 by default")
    add("--seconds", type=float, metavar="S", help="end the search sooner, after about S seconds")
    add("--seed", type=int, metavar="N", help="another order of trying")
    add("--only", metavar="NAME,...", help="search just these options")
    add_sweep_flags(parser)
    add_compile_flags(parser)
    flags = parser.parse_args(words)
    names = "budget", "seconds", "seed", "scheduler", "workers", "max_instructions"
    search = {name: getattr(flags, name) for name in names} | {
        "set": dict(flags.set),
        "space": flags.only and flags.only.split(","),
        "cache": flags.cache,
        "check_output": not flags.no_output_check,
    }
    given: dict[str, Any] = {name: value for name, value in search.items() if value is not None}

    from isalab.driver import configure
    from isalab.studies.search.tuning import tune

    options = compile_keywords(flags)
    # A word after -f must be an option, and no keyword of `tune`.
    configure(**{name: value for name, value in options.items() if name != "arch"})
    tuning = tune(flags.program, flags.machine, **given, **options)
    print(printable("\n".join(tuning.findings)), file=sys.stderr)
    print(tuning.flags)
    return 0 if tuning.is_finished else 130

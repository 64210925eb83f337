"""`isalab blame`."""

import sys
from argparse import ArgumentParser

from isalab.arguments import add_compile_flags, compile_keywords, whole_number
from isalab.commands.terminal import progress_line, split_arguments
from isalab.diagnostics import InputError, printable

CHANGED = 3  # 1 is for errors in the input
NOT_OPTIONS = {"args", "stdin", "files", "max_steps", "quick", "progress"}


def main(parser: ArgumentParser, words: list[str]) -> int:
    parser.usage = "isalab blame [OPTIONS] FILE... [-- ARG...]"
    parser.epilog = f"The exit status is 0 if all stages agree, and {CHANGED} if one is named."
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_compile_flags(parser)
    add = parser.add_argument_group("interpreting").add_argument
    add("--read", action="append", default=[], metavar="PATH", help="let the program read PATH")
    add("--max-steps", type=whole_number, metavar="N", help="the most statements to interpret")
    add("--quick", action="store_true", help="stop if the first stage and the simulator agree")
    flags, args = split_arguments(parser, words)
    options = compile_keywords(flags)
    for name in NOT_OPTIONS.intersection(options):
        raise InputError(f"error: unknown option '{name}'")

    from isalab import bisection

    with progress_line() as report:
        verdict = bisection.blame(
            flags.files,
            args=args,
            stdin=sys.stdin.buffer,
            files=flags.read,
            max_steps=bisection.MAX_STEPS if flags.max_steps is None else flags.max_steps,
            quick=flags.quick,
            progress=report,
            **options,
        )
    print(printable(verdict.message))
    return CHANGED if verdict.stage else 0

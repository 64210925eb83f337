"""`isalab postlink`."""

import sys
from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter

from isalab.arguments import switch
from isalab.commands.terminal import check_output, progress_line, write_output
from isalab.diagnostics import InputError, printable
from isalab.options import Option
from isalab.postlink import OPTIONS, optimise

KEYWORDS = "source", "profile", "opt", "progress"  # of `optimise`, and no options


def _describe(option: Option) -> str:
    default = option.defaults[2]
    if isinstance(default, bool):
        return f"  -f[no-]{option.name}\n      {option.help}"
    values = "|".join(option.choices) or ("N" if isinstance(default, int) else "NAME")
    return f"  -f{option.name}={values}\n      {option.help}" + f" [{default}]" * bool(default)


def _add_flags(parser: ArgumentParser) -> None:
    parser.formatter_class = RawDescriptionHelpFormatter
    parser.epilog = "switches:\n" + "\n".join(map(_describe, OPTIONS.values()))
    add = parser.add_argument
    add("file", metavar="ELF", help="a static executable, linked with --emit-relocs")
    add("-o", dest="output", metavar="OUT", required=True, help="the new executable")
    add("--profile", action="append", default=[], metavar="FILE",
        help="counts from `isalab run --profile-out`; several are added up")  # fmt: skip
    for level in range(4):
        help = SUPPRESS if level else "turn every pass off, but for those that -f names"
        add(f"-O{level}", dest="opt", action="store_const", const=level, default=2, help=help)
    add("-f", dest="switches", action="append", default=[], type=switch,
        metavar="[no-]NAME[=VALUE]", help="set a switch")  # fmt: skip
    add("--kept", action="store_true", help="list the functions that are kept as they are, and why")
    add("--remarks", action="store_true", help="list what each pass did, and declined to do")
    add("-q", "--quiet", action="store_true", help="print no summary")


def main(parser: ArgumentParser, words: list[str]) -> int:
    _add_flags(parser)
    flags = parser.parse_args(words)
    check_output(flags.output, [flags.file, *flags.profile])
    options = dict(flags.switches)
    for name in options.keys() & KEYWORDS:
        raise InputError(f"error: unknown option '{name}'")
    with progress_line() as report:
        result = optimise(flags.file, flags.profile, flags.opt, progress=report, **options)
    write_output(flags.output, result.elf, is_executable=True)
    lines = [f"{name}: {reason}" for name, reason in result.kept.items()] if flags.kept else []
    for each in result.remarks if flags.remarks else ():
        place = f"{each.origin}: " if each.origin.line else ""
        lines.append(f"{place}{each.function}: {each.kind}: {each.message} [{each.pass_name}]")
    for line in lines:
        print(printable(line), file=sys.stderr if flags.output == "-" else sys.stdout)
    if not flags.quiet:
        print(f"isalab: {result.summary}", file=sys.stderr)
    return 0

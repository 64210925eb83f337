"""`isalab postlink`."""

import os
import sys
from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from tempfile import TemporaryDirectory

from isalab.commands.terminal import check_output, show_progress, write_output
from isalab.diagnostics import InputError, printable
from isalab.options import Option, Setting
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
    add("-f", dest="switches", action="append", default=[], metavar="[no-]NAME[=VALUE]",
        help="set a switch")  # fmt: skip
    add("--kept", action="store_true", help="list the functions that are kept as they are, and why")
    add("--remarks", action="store_true", help="list what each pass did, and declined to do")
    add("-q", "--quiet", action="store_true", help="print no summary")


def main(parser: ArgumentParser, words: list[str]) -> int:
    _add_flags(parser)
    flags = parser.parse_args(words)
    check_output(flags.output, [flags.file, *flags.profile])
    options: dict[str, Setting] = {}
    for name, equals, value in (text.partition("=") for text in flags.switches):
        options[name if equals else name.removeprefix("no-")] = (
            value if equals else name[:3] != "no-"
        )
    for name in options.keys() & KEYWORDS:
        raise InputError(f"error: unknown option '{name}'")
    try:
        result = optimise(flags.file, flags.profile, flags.opt, progress=show_progress, **options)
    finally:
        show_progress("")
    _write_whole(flags.output, result.elf)
    lines = [f"{name}: {reason}" for name, reason in result.kept.items()] if flags.kept else []
    for each in result.remarks if flags.remarks else ():
        place = f"{each.origin}: " if each.origin.line else ""
        lines.append(f"{place}{each.function}: {each.kind}: {each.message} [{each.pass_name}]")
    for line in lines:
        print(printable(line), file=sys.stderr if flags.output == "-" else sys.stdout)
    if not flags.quiet:
        print(f"isalab: {result.summary}", file=sys.stderr)
    return 0


def _write_whole(name: str, data: bytes) -> None:
    """By renaming, so that a failure leaves nothing, and a hard link to the input is not hurt."""
    path = Path(name).resolve()
    if name == "-" or (path.exists() and not path.is_file()):
        return write_output(name, data)
    try:
        with TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder, "draft")
            draft.touch(0o777)
            draft.write_bytes(data)
            os.replace(draft, path)
    except OSError as error:
        raise InputError(f"{name}: error: {error.strerror}") from None

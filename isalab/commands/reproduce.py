"""`isalab reproduce`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from isalab.arguments import add_sweep_flags
from isalab.diagnostics import printable


def main(parser: ArgumentParser, words: list[str]) -> int:
    parser.usage = (
        "isalab reproduce STUDY|all [PROGRAM...] --out DIR [OPTIONS]\n"
        "       isalab reproduce --check MANIFEST [--out DIR]"
    )
    add = parser.add_argument
    add("study", nargs="?", metavar="STUDY", help="a study, or all, which puts each in DIR/STUDY")
    add("programs", nargs="*", metavar="PROGRAM", help="your own: a C file, or a folder of them")
    add("--out", type=Path, metavar="DIR", help="where the report goes; other files there are safe")
    add("--quick", action="store_true", help="a few programs, layouts and machine variations")
    add_sweep_flags(parser)
    add("--check", type=Path, metavar="MANIFEST", help="repeat a report's run, and compare")
    flags = parser.parse_intermixed_args(words)
    how = {"scheduler": flags.scheduler, "workers": flags.workers}
    if flags.check:
        if flags.study or flags.quick or flags.no_output_check or flags.max_instructions:
            parser.error("--check takes the study and its settings from the manifest")
        return _check(flags, how)
    from isalab.studies.report.claims import study_names

    if not flags.study:
        parser.error(f"name a study: {', '.join(study_names())} or all")
    if not flags.out:
        parser.error("say where the report goes, with --out DIR")
    is_all = flags.study == "all"
    outs = {n: flags.out / n for n in study_names()} if is_all else {flags.study: flags.out}
    return _reproduce(outs, flags, how)


def _reproduce(outs: dict[str, Path], flags: Namespace, how: dict[str, Any]) -> int:
    from isalab.studies.report import folder
    from isalab.studies.reproduction import reproduce
    from isalab.studies.sweeps import workloads

    own = workloads(flags.programs)
    how |= {"cache": flags.cache, "quick": flags.quick, "check_output": not flags.no_output_check}
    if flags.max_instructions is not None:
        how["max_instructions"] = flags.max_instructions
    for name, out in outs.items():
        folder.check(out, name)
    status = 0
    for name, out in outs.items():
        report = reproduce(name, own, out=out, **how)
        print(printable(f"{report}\n\nThe report is {out / folder.PAGE}\n"), flush=True)
        for program, why in report.failures.items():
            print(printable(f"{program}: error: left out of {name}: {why}"), file=sys.stderr)
            status = 1
    return status


def _check(flags: Namespace, how: dict[str, Any]) -> int:
    from isalab.studies.reproduction import check

    problems = check(flags.check, out=flags.out, **how)
    print(printable("\n".join(problems)) or "Repeated: every table is the same, byte for byte.")
    return 1 if problems else 0

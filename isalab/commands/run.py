"""`isalab run`."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from isalab.arguments import add_compile_flags, add_machine_flags, whole_number
from isalab.commands import cc
from isalab.commands.terminal import (
    check_output,
    progress_line,
    split_arguments,
    write_output,
)
from isalab.diagnostics import InputError

if TYPE_CHECKING:
    from isalab.driver.program import Runnable
    from isalab.sim import Result

STOPPED = 124  # as `timeout` exits


def _add_flags(parser: ArgumentParser) -> None:
    parser.usage = "isalab run [OPTIONS] FILE... [-- ARG...]"
    parser.add_argument("files", nargs="+", metavar="FILE")
    add_compile_flags(parser)
    add_machine_flags(simulating := parser.add_argument_group("simulating"))
    add = simulating.add_argument
    add("--no-timing", action="store_true", help="execute only")
    add("--max-instructions", type=whole_number, metavar="N",
        help=f"stop after N, and exit {STOPPED}")  # fmt: skip
    add("--read", action="append", default=[], metavar="PATH", help="let the program read PATH")
    add("--write", action="append", default=[], metavar="PATH", help="let it change PATH too")
    add("--stats", metavar="FILE", help="write the counts as JSON")
    add("--trace", metavar="FILE", help="write every memory reference as a Dinero trace")
    add("--profile-out", metavar="FILE", help="write what ran how often, for --profile")
    add("-q", "--quiet", dest="no_summary", action="store_true", help="print no summary")


def main(parser: ArgumentParser, words: list[str]) -> int:
    _add_flags(parser)
    flags, args = split_arguments(parser, words)
    for output in flags.stats, flags.trace, flags.profile_out:
        check_output(output, [*flags.files, *flags.read, *flags.write])
    program = _load_elf(flags) if _is_elf(flags.files[0]) else cc.build(flags)
    with progress_line() as report:
        result = program.run(
            flags.machine,
            args,
            sys.stdin.buffer,
            set=dict(flags.set),
            timing=not flags.no_timing,
            max_instructions=flags.max_instructions,
            files=flags.read,
            writable=flags.write,
            stdout=sys.stdout.buffer,
            stderr=sys.stderr.buffer,
            progress=lambda count: report(f"{count:,} instructions so far; Ctrl-C stops"),
        )
    _report(result, flags)
    if flags.stats:
        stats = result.stats() | {"compile_seconds": getattr(program, "compile_seconds", 0.0)}
        write_output(flags.stats, json.dumps(stats, indent=2) + "\n")
    if flags.trace:
        from isalab import cache

        cache.write_trace(flags.trace, result.references())
    if flags.profile_out:
        from isalab.driver.training import record_profile

        with progress_line() as report:
            profile = record_profile(
                program, result, progress=lambda count: report(f"{count:,} instructions counted")
            )
        write_output(flags.profile_out, profile.text())
    return STOPPED if result.exit_code is None else result.exit_code


def _is_elf(name: str) -> bool:
    from isalab.driver import ELF_MAGIC

    if not Path(name).is_file():  # a pipe can be read only once
        return False
    with open(name, "rb") as file:
        return file.read(len(ELF_MAGIC)) == ELF_MAGIC


def _load_elf(flags: Namespace) -> "Runnable":
    from isalab import driver, targets

    name, *others = flags.files
    if others:
        raise InputError(f"{name}: error: an executable runs alone; its arguments follow `--`")
    program = driver.load(name)
    target = program.target
    if flags.target and targets.load(flags.target) not in (target, target.built_in):
        raise InputError(f"{name}: error: built for {target.label}, not {flags.target}")
    return program


def _report(result: "Result", flags: Namespace) -> None:
    if result.fault:
        print(result.fault, file=sys.stderr)
    if result.stopped:
        print(f"isalab: stopped after {result.instructions:,} instructions", file=sys.stderr)
    if not flags.no_summary:
        counts = f"{result.instructions:,} instructions"
        if result.machine:
            counts += f", {result.cycles:,} cycles on {result.machine.name}, IPC {result.ipc:.2f}"
        print(f"isalab: {counts} (simulated)", file=sys.stderr)

"""What the subcommands share: progress, warnings and output files."""

import sys
from collections.abc import Iterable
from pathlib import Path

from isalab.diagnostics import Diagnostic, InputError


def show_progress(text: str) -> None:
    """Keep one line of a terminal up to date; "" clears it. Logs and pipes are spared."""
    if sys.stderr.isatty():
        print(f"\r\x1b[K{text and 'isalab: ' + text}", end="", file=sys.stderr, flush=True)


def show_warnings(warnings: Iterable[Diagnostic], is_quiet: bool) -> None:
    for warning in () if is_quiet else warnings:
        print(warning, file=sys.stderr)


def check_output(name: str | None, inputs: Iterable[str]) -> None:
    """Refuse, before any work is done, to write over one of the inputs."""
    if name and Path(name).resolve() in {Path(each).resolve() for each in inputs}:
        raise InputError(f"{name}: error: this output would overwrite an input")


def write_output(name: str, content: str | bytes) -> None:
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    if name == "-":
        sys.stdout.buffer.write(data)
        return
    try:
        Path(name).write_bytes(data)
    except OSError as error:
        raise InputError(f"{name}: error: {error.strerror}") from None

"""What the subcommands share: progress, warnings and output files."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from isalab.diagnostics import Diagnostic, InputError
from isalab.storage import disk

# What people write by hand. A slip such as `-o *.c` makes an output of one of those.
_HANDWRITTEN = {
    ".c": "a C file",
    ".h": "a C file",
    ".s": "an assembly file",
    ".asm": "an assembly file",
    ".toml": "a TOML file",
    ".ipynb": "a notebook",
    ".isalab": "a saved explorer",
}


def show_progress(text: str) -> None:
    """Keep one line of a terminal up to date; "" clears it. Logs and pipes are spared."""
    if sys.stderr.isatty():
        # Blanks, since not every Windows console knows the code that erases a line.
        width = shutil.get_terminal_size().columns - 1
        line = f"isalab: {text}"[:width] if text else ""
        print(f"\r{' ' * width}\r{line}", end="", file=sys.stderr, flush=True)


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Gives `show_progress`, and clears the line however the block ends."""
    try:
        yield show_progress
    finally:
        show_progress("")


def show_warnings(warnings: Sequence[Diagnostic], flags: Namespace) -> None:
    if warnings and not flags.quiet:
        print(*warnings, sep="\n", file=sys.stderr)
        if flags.is_strict:
            raise InputError("error: there are warnings, and -Werror is on")


def split_arguments(parser: ArgumentParser, words: list[str]) -> tuple[Namespace, list[str]]:
    """The command's own flags, and the program's arguments, which follow `--`."""
    end = words.index("--") if "--" in words else len(words)
    flags = parser.parse_intermixed_args(words[:end])
    for name in flags.files[1:]:
        if Path(name).suffix.lower() not in (".c", ".h", ".i", ".s", ".asm"):
            raise InputError(
                f"{name}: error: not a C or assembly file; the program's arguments follow `--`"
            )
    return flags, words[end + 1 :]


def check_output(name: str | None, inputs: Iterable[str], suffix: str = "") -> None:
    """Refuse, before any work is done, an output that cannot be written or should not be.

    `suffix` is that of the output's own kind, if it is source text.
    """
    if not name or name == "-":
        return
    path = Path(name)
    if path.resolve() in {Path(each).resolve() for each in inputs}:
        raise InputError(f"{name}: error: this output would overwrite an input")
    kind = _HANDWRITTEN.get(path.suffix.lower())
    if kind and kind != _HANDWRITTEN.get(suffix) and path.exists():
        raise InputError(f"{name}: error: this output would overwrite {kind}")
    if path.is_dir():
        raise InputError(f"{name}: error: this output is a folder")
    if not path.parent.is_dir():
        raise InputError(f"{name}: error: there is no folder '{path.parent}' for this output")


def write_output(name: str, content: str | bytes, is_executable: bool = False) -> None:
    data = content.encode(errors="surrogateescape") if isinstance(content, str) else content
    if name == "-":
        sys.stdout.buffer.write(data)
        return
    disk.write(path := Path(name), data, overwrite=True)
    if is_executable and path.is_file():
        path.chmod(path.stat().st_mode | 0o111)

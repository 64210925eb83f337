"""`isalab lab`."""

import sys
from argparse import ArgumentParser
from pathlib import Path

from isalab.commands.terminal import show_progress

OWN_FLAGS = "--app", "--copy-only", "-h", "--help"


def main(parser: ArgumentParser, words: list[str]) -> int:
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help="where your copy is")
    either = parser.add_mutually_exclusive_group().add_argument
    either("--app", action="store_true", help="serve the explorer alone, with limits and no Python")
    either("--copy-only", action="store_true", help="copy the course, and start nothing")
    parser.epilog = (
        "Other flags, such as --no-browser and --port=8890, follow DIR and go to Jupyter."
    )
    rest = [word for word in words if word not in (*OWN_FLAGS, "--")]
    folder = [word for word in rest[:1] if not word.startswith("-")]
    flags = parser.parse_args(folder + [word for word in words if word in OWN_FLAGS])
    for_jupyter = rest[len(folder) :]
    if flags.app and folder:
        parser.error("--app serves the lab's own programs, and takes no DIR")

    from isalab import lab
    from isalab.lab import warming

    if flags.app:
        from isalab.ui.app import server

        _warm()  # always, since the page's kernels keep nothing
        return server.serve(for_jupyter)
    course = flags.folder or lab.default_folder()
    lab.copy_course(course)
    if flags.copy_only:
        return 0
    if not warming.is_warm():
        _warm()
    return lab.serve(course, for_jupyter)


def _warm() -> None:
    from isalab.lab import warming

    print("isalab: preparing the C library and the simulator", file=sys.stderr, flush=True)
    warming.warm(show_progress)

"""`isalab warm`."""

import os
import sys
from argparse import ArgumentParser
from tempfile import TemporaryFile

from isalab.commands.terminal import show_progress
from isalab.diagnostics import InputError
from isalab.paths import SHARED_CACHE, cache_folder


def main(parser: ArgumentParser, words: list[str]) -> int:
    parser.add_argument("--shared", action="store_true", help="for all users of this installation")
    if parser.parse_args(words).shared:
        os.environ["ISALAB_CACHE_DIR"] = str(SHARED_CACHE)
        os.umask(0o022)  # all may read it, and no other may put code there
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(f"{folder}: error: cannot keep caches here: {error.strerror}") from None

    from isalab.lab import warming

    warming.warm(show_progress)
    print(f"isalab: the caches in {folder} are warm", file=sys.stderr)
    return 0

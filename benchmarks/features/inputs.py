"""The programs that rows run on, and caches that hold none of their results."""

import compileall
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from generated import assembly, generated
from programs import find_programs

from features.cases import ISALAB, finish
from isalab.paths import PACKAGE, cache_folder

FUNCTIONS, STATEMENTS, USUAL_LINES = 9, 20, 500
WARM_SHELVES = "libraries", "machine-code", "warmed"  # what `isalab warm` fills


class Input(NamedTuple):
    label: str
    folder: Path  # where its commands run
    files: list[Path]
    lines: int
    is_generated: bool  # so its argument says how long to run

    def allow(self, seconds):
        """A target for the usual size grows in proportion to a larger program."""
        return seconds * max(round(self.lines / USUAL_LINES), 1)


def prepare(scratch, seed, folders):
    programs = {}
    for label, times in ("usual", 1), ("tenfold", 10):
        programs[label] = [path := scratch / f"{label}.c"]
        path.write_text(generated(times * FUNCTIONS, STATEMENTS, seed))
    own = find_programs(folders) if folders else {}
    if folders and not own:
        sys.exit(f"There is no C program in {', '.join(folders)}.")
    inputs = []
    for number, (label, files) in enumerate([*programs.items(), *own.items()]):
        (folder := scratch / f"input-{number}").mkdir()
        lines = sum(file.read_bytes().count(b"\n") for file in files)
        (folder / "a.s").write_text(assembly(lines, seed))
        files = [file.resolve() for file in files]
        inputs.append(Input(label, folder, files, lines, number < len(programs)))
    return inputs


def use_own_caches(scratch):
    """From here on, the caches are as a new user's are after `isalab warm`."""
    compileall.compile_dir(PACKAGE, quiet=1)  # as pip does, whatever PYTHONDONTWRITEBYTECODE says
    finish([*ISALAB, "warm"])
    for shelf in WARM_SHELVES:
        if (cache_folder() / shelf).is_dir():  # or it is the installation's
            shutil.copytree(cache_folder() / shelf, scratch / "cache" / shelf)
    os.environ["ISALAB_CACHE_DIR"] = str(scratch / "cache")

"""One visitor's kernel: it reads the lab's own files, and writes only to a scratch folder."""

import errno
import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from isalab import confinement
from isalab.paths import DATA, KERNELS, PACKAGE

READABLE = PACKAGE / "runtime", PACKAGE / "targets", KERNELS, DATA
SCRATCH = "ISALAB_APP_SCRATCH"  # the variable in which the server names that folder
# The audit events that change the disk, and how many of the arguments of each are paths.
_CHANGES = {"open": 1, "os.mkdir": 1, "os.remove": 1, "os.rmdir": 1, "os.rename": 2}


def begin() -> Any:
    confine(Path(os.environ[SCRATCH]))
    from isalab.ui.explorer import explore

    return explore(confined=True)


def confine(scratch: Path) -> None:
    """There is no way back from this."""
    confinement.confine(confinement.Bounds(READABLE))
    tempfile.tempdir = os.environ["MPLCONFIGDIR"] = str(scratch)
    sys.addaudithook(partial(_refuse_changes, confinement.Bounds((scratch,))))


def _refuse_changes(writable: confinement.Bounds, event: str, arguments: tuple[Any, ...]) -> None:
    """The page has no control that writes a file. This holds even if a view forgets that."""
    if event not in _CHANGES or (event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        return
    for name in arguments[: _CHANGES[event]]:
        if isinstance(name, int) or name == os.devnull:
            continue
        if not writable.admits(Path(os.fsdecode(name))):
            raise PermissionError(errno.EACCES, "this page changes no file", name)

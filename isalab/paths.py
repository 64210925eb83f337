"""Where the lab's own files and its caches are, and how the user's files are read."""

import hashlib
import os
import sys
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from isalab import confinement
from isalab.diagnostics import InputError

PACKAGE = Path(__file__).parent

# A wheel carries notebooks/, kernels/ and data/ inside the package; a checkout, beside it.
SHARE = PACKAGE / "share" if (PACKAGE / "share").is_dir() else PACKAGE.parent
NOTEBOOKS = SHARE / "notebooks"
KERNELS = SHARE / "kernels"
DATA = SHARE / "data"
# What `isalab warm --shared` has made for every user of this installation. It is only read.
SHARED_CACHE = Path(sys.prefix, "var", "cache", "isalab")

_NO_RESULTS = ("ui/", "commands/", "share/")
MAX_SOURCE_BYTES = 16 << 20
MAX_FILE_BYTES = 256 << 20


def cache_folder() -> Path:
    """The one folder that isalab writes its caches to."""
    return Path(os.environ.get("ISALAB_CACHE_DIR") or user_cache_path("isalab"))


@cache
def fingerprint(*but: str) -> str:
    """A hash of the lab's code, without the views, the commands and any folders named here.

    The built-in machines count as code, since the scheduler orders instructions by them.
    """
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sorted(DATA.glob("machines/*.toml")))))
    files = {path.relative_to(PACKAGE).as_posix(): path for path in PACKAGE.rglob("*")}
    for name in sorted(files):
        if name.endswith((".py", ".c", ".h", ".s")) and not name.startswith(_NO_RESULTS + but):
            digest.update(name.encode() + files[name].read_bytes())
    return digest.hexdigest()[:16]


def read_file(name: str, limit: int = MAX_FILE_BYTES) -> bytes:
    """The bytes of an executable, a profile or a program's input."""
    _check_reach(Path(name))
    try:
        with open(name, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{name}: error: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{name}: error: larger than the limit of {limit >> 20} MB")
    return data


def read_source(path: Path) -> str:
    """The text of a C or assembly file. Bytes that are not UTF-8 survive, to be written back."""
    _check_reach(path)
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            text = file.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: error: {error.strerror}") from None
    if text.startswith("\x7fELF"):
        raise InputError(f"{path}: error: this is compiled code, where source text is expected")
    if len(text) > MAX_SOURCE_BYTES:
        raise InputError(f"{path}: error: larger than the limit of {MAX_SOURCE_BYTES >> 20} MB")
    return text


def _check_reach(path: Path) -> None:
    if (bounds := confinement.current()) and not bounds.admits(path):
        raise InputError(f"{path}: error: this page reads only the lab's own files")

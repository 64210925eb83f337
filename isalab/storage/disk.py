"""Writing the user's work to disk: whole or not at all, and never over other work unasked."""

import os
import secrets
import shutil
from pathlib import Path

from isalab.diagnostics import InputError


class DifferentFileError(InputError):
    """Something else is already saved under that name."""


def write(path: Path, data: bytes, overwrite: bool = False) -> None:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: error: cannot save, as this is not a plain file")
        if path.exists() and not overwrite and path.read_bytes() != data:
            advice = "give another name, or overwrite=True"
            raise DifferentFileError(f"{path}: error: a different file has this name; {advice}")
        _replace(path.resolve(), data)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{path}: error: cannot save: {reason}") from None


def _replace(path: Path, data: bytes) -> None:
    spare = path.with_name(f".isalab-{secrets.token_hex(8)}")
    try:
        with spare.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            path.open("ab").close()  # renaming would pay no heed to a file's being read-only
            shutil.copymode(path, spare)
        spare.replace(path)
    finally:
        spare.unlink(missing_ok=True)

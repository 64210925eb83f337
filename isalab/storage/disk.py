"""Writing files whole or not at all, and never over the user's other work unasked."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from isalab.diagnostics import InputError


class DifferentFileError(InputError):
    """Something else is already saved under that name."""


def write(path: Path, data: bytes, overwrite: bool = False) -> None:
    with _explained(path):
        if not overwrite and path.exists():
            if not path.is_file():
                raise InputError(f"{path}: error: cannot save, as this is not a plain file")
            if path.read_bytes() != data:
                advice = "give another name, or overwrite=True"
                raise DifferentFileError(f"{path}: error: a different file has this name; {advice}")
    with writing(path) as file:
        file.write(data)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """Open one of the user's files. What it held stays, unless the block reaches its end."""
    with _explained(path):
        if _is_stream(path):
            with path.open("ab") as file:  # /dev/stdout may be a file with output in it already
                yield file
            return
        with replacing(Path(os.path.realpath(path))) as spare:
            with spare.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                path.open("ab").close()  # renaming would pay no heed to a file's being read-only
                shutil.copymode(path, spare)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A spare name beside a file. What the block writes there then takes the file's name."""
    spare = path.with_name(f".isalab-{secrets.token_hex(8)}.partial")
    try:
        yield spare
        spare.replace(path)
    finally:
        spare.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """A pipe or a device cannot be replaced. Nor may a file that standard output is going to."""
    if not path.is_file():
        return path.exists()
    return any(os.path.samestat(path.stat(), os.fstat(descriptor)) for descriptor in (1, 2))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # the second is for a name that no file can have
        reason = getattr(error, "strerror", error)
        raise InputError(f"{path}: error: cannot save: {reason}") from None

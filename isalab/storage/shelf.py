"""Things that are slow to make, kept on disk for every process of the user.

An entry is one file, which appears whole or not at all and starts with its own checksum. So
writers need not agree on anything, and a damaged entry is only a missing one.
"""

import hashlib
import logging
import os
import pickle
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from isalab import confinement
from isalab.paths import SHARED_CACHE, cache_folder
from isalab.storage import disk

T = TypeVar("T")

FORMAT = b"isalab shelf 1\n"
HEADER_BYTES = len(FORMAT) + hashlib.sha256().digest_size
BLOCK_BYTES = 4096  # the least that a file takes
PATIENCE_SECONDS = 300  # for another process that is making the same thing


@dataclass(frozen=True)
class Shelf:
    name: str  # of its folder in the cache
    capacity: int = 64 << 20  # in bytes; beyond it, what was used longest ago goes

    def get(self, key: object) -> Any:
        """None if there is no sound entry. A key's `repr` must say all that its value rests on."""
        for folder in cache_folder(), SHARED_CACHE:
            path = folder / self.name / _file_name(key)
            try:
                data = path.read_bytes()
            except OSError:
                continue
            if data[:HEADER_BYTES] == _header(data[HEADER_BYTES:]):
                with suppress(OSError):
                    os.utime(path)
                return pickle.loads(data[HEADER_BYTES:])
        return None

    def put(self, key: object, value: object) -> None:
        if confinement.current():
            return  # a visitor leaves nothing behind for others
        folder, data = cache_folder() / self.name, pickle.dumps(value)
        path = folder / _file_name(key)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with disk.replacing(path) as spare:
                spare.write_bytes(_header(data) + data)
            self._make_room(folder)
        except OSError as error:
            # Windows replaces no file that is being read; but then the entry is there already.
            if self.get(key) is None:
                report_unkept(cache_folder(), str(error.strerror))

    def made(self, key: object, make: Callable[[], T], label: str) -> T:
        """The entry, made if need be. Of processes that give one label, one makes and all gain."""
        value: T | None = self.get(key)
        if value is not None:
            return value
        from filelock import FileLock

        with ExitStack() as held:
            with suppress(OSError):  # the lock only saves work
                (locks := cache_folder() / "locks").mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(locks / f"{self.name}-{label}", PATIENCE_SECONDS))
            if (value := self.get(key)) is None:
                value = make()
                self.put(key, value)
        return value

    def _make_room(self, folder: Path) -> None:
        """What a killed writer left behind grows old too, and goes the same way."""
        files, total = [], 0
        for path in folder.iterdir():
            with suppress(FileNotFoundError):  # another process is at it as well
                status = path.stat()
                files.append((status.st_mtime_ns, max(status.st_size, BLOCK_BYTES), path))
        for _, size, path in sorted(files, reverse=True):
            total += size
            if total > self.capacity:
                with suppress(OSError):
                    path.unlink()


def _file_name(key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:32]


def _header(data: bytes) -> bytes:
    return FORMAT + hashlib.sha256(data).digest()


@cache  # so that it is said once
def report_unkept(folder: Path, reason: str) -> None:
    logging.getLogger("isalab").warning(
        f"isalab: nothing can be kept in {folder} ({reason}), so work will be repeated; "
        "set ISALAB_CACHE_DIR to a folder that you can write to"
    )

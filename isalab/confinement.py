"""The bounds of a process that serves a visitor, as each kernel of `isalab lab --app` does.

They hold for the whole process, so that no view can forget to pass them on. An ordinary process
has none.
"""

import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from isalab.diagnostics import InputError

POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Bounds:
    folders: tuple[Path, ...]  # all that the visitor's text can name
    instructions: int = 200_000_000  # in one run
    guest_bytes: int = 256 << 20  # a program's code, data and heap
    initialised_bytes: int = 4 << 20  # in one variable; the compiler holds them many times over
    source_characters: int = 500_000  # in all of its files
    compile_seconds: float = 30  # of processor time, so that a busy server refuses no more
    compile_bytes: int = 512 << 20

    def admits(self, path: Path) -> bool:
        """Whether a path stays inside all the way. Going out and back would tell what is there."""
        path = Path.cwd() / path
        steps = [path, *(parent for parent in path.parents if parent.name == "..")]
        # As it is written first: on Windows, to resolve a path may ask another machine.
        return "\0" not in str(path) and all(
            self._holds(Path(resolve(step)))
            for resolve in (os.path.normpath, os.path.realpath)
            for step in steps
        )

    def _holds(self, path: Path) -> bool:
        return any(
            path.is_relative_to(folder) or path.is_relative_to(os.path.realpath(folder))
            for folder in self.folders
        )


_bounds: Bounds | None = None


def confine(bounds: Bounds) -> None:
    global _bounds
    _bounds = bounds


def current() -> Bounds | None:
    return _bounds


def guest_bytes(usual: int) -> int:
    return min(usual, _bounds.guest_bytes) if _bounds else usual


def initialised_bytes(usual: int) -> int:
    return min(usual, _bounds.initialised_bytes) if _bounds else usual


class _Exceeded(BaseException):
    """No `except Exception` on the way out may take it for a fault of its own."""


@contextmanager
def compiling(files: Mapping[str, str]) -> Iterator[None]:
    """Hold a compilation of these files to the bounds, if there are any."""
    if not _bounds:
        yield
        return
    if sum(len(name) + len(text) for name, text in files.items()) > _bounds.source_characters:
        limit = f"{_bounds.source_characters:,} characters"
        raise InputError(f"error: the program is longer than this page's limit of {limit}")
    watch = _Watch(_bounds)
    try:
        try:
            watch.start()
            yield
        finally:
            watch.end()
    except _Exceeded:
        raise InputError(f"error: compiling took more than this page's {watch.limit}") from None


class _Watch(threading.Thread):
    """Interrupts the thread that made it, wherever that is: the passes need not look at a clock."""

    def __init__(self, bounds: Bounds) -> None:
        import psutil

        super().__init__(daemon=True)
        self.limit = ""  # the one that was passed
        self._bounds, self._watched, self._process = bounds, threading.get_ident(), psutil.Process()
        self._seconds, self._bytes = time.process_time(), self._process.memory_info().rss
        self._ended, self._lock = threading.Event(), threading.Lock()

    def run(self) -> None:
        import ctypes

        while not self.limit and not self._ended.wait(POLL_SECONDS):
            if time.process_time() - self._seconds > self._bounds.compile_seconds:
                self.limit = f"limit of {self._bounds.compile_seconds:g} seconds"
            elif self._process.memory_info().rss - self._bytes > self._bounds.compile_bytes:
                self.limit = f"limit of {self._bounds.compile_bytes >> 20} MB of memory"
        with self._lock:
            if not self._ended.is_set():
                thread, error = ctypes.c_ulong(self._watched), ctypes.py_object(_Exceeded)
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)

    def end(self) -> None:
        with self._lock:
            self._ended.set()

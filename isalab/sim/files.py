"""All that a program can reach outside its own memory, and a journal of what it found there.

The program uses the host's paths, but one that does not resolve to somewhere inside what it was
handed does not exist. A replay reads the journal in place of the host, so it repeats the run
exactly, and prints and changes nothing.
"""

import errno
import hashlib
import io
import marshal
import os
import threading
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO, Protocol, cast

from isalab.diagnostics import InputError

MAX_CAPTURED_BYTES = 16 << 20
CUT_NOTE = f"only the first {MAX_CAPTURED_BYTES >> 20} MB of the output is kept"
MAX_OPEN_FILES = 256
MAX_TRANSFER = 1 << 24  # in one call, so that Stop is heard between calls

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


def failure(code: int) -> OSError:
    return OSError(code, os.strerror(code))


def path_list(given: Paths) -> list[Path]:
    """One path may stand for a list. Its letters must not: the first would be the root folder."""
    if isinstance(given, str | os.PathLike):
        return [Path(given)] if given else []
    return list(map(Path, given))


class Capture(io.BytesIO):
    """Output that is kept up to a limit. The rest is hashed, so that runs are compared in full."""

    def __init__(self) -> None:
        super().__init__()
        self._rest, self._is_cut = hashlib.sha256(), False

    def write(self, data: Any) -> int:
        room = MAX_CAPTURED_BYTES - self.tell()
        self._is_cut |= len(data) > room
        self._rest.update(data[room:])
        return super().write(data[:room])

    @property
    def unkept(self) -> bytes:
        """A hash of what came past the limit; empty if nothing did."""
        return self._rest.digest() if self._is_cut else b""


class Files:
    """Each method takes and gives plain values, or raises OSError, so it can be journalled."""

    def __init__(
        self,
        streams: tuple[BinaryIO, BinaryIO, BinaryIO],
        readable: Paths,
        writable: Paths,
    ) -> None:
        self._streams = streams
        self._open: dict[int, BinaryIO] = dict(enumerate(streams))
        self._folder = Path.cwd()
        self._writable = [Path(os.path.realpath(path)) for path in path_list(writable)]
        self._visible = list(self._writable)
        for path in path_list(readable):
            if not path.exists():
                raise InputError(f"{path}: error: no such file or folder to hand to the program")
            self._visible.append(_resolve(path))

    def close(self) -> None:
        for descriptor in list(self._open):
            self.release(descriptor)

    def _file(self, descriptor: int) -> BinaryIO:
        if descriptor not in self._open:
            raise failure(errno.EBADF)
        return self._open[descriptor]

    def _find(self, name: bytes, to_change: bool, follow: bool = True) -> Path:
        try:
            given = self._folder / os.fsdecode(name)
            is_name = not follow and given.name != ".."
            path = _resolve(given.parent) / given.name if is_name else _resolve(given)
        except ValueError:  # bytes that can be no name on Windows
            raise failure(errno.ENOENT) from None
        if not name or not any(map(path.is_relative_to, self._visible)):
            raise failure(errno.ENOENT)
        if to_change and not any(map(path.is_relative_to, self._writable)):
            raise failure(errno.EROFS)
        if path.exists() and not path.is_file():  # opening a pipe or a device could hang
            raise failure(errno.EISDIR if path.is_dir() else errno.EACCES)
        return path

    def open(self, name: bytes, mode: str, flags: int) -> int:
        """`mode` is r, w or r+; `flags` are the host's O_CREAT, O_TRUNC, O_APPEND and O_EXCL."""
        path = self._find(name, to_change=mode != "r" or flags != 0)
        descriptor = self._free_descriptor()

        def opener(path: str, implied: int) -> int:
            return os.open(path, implied & ~(os.O_CREAT | os.O_TRUNC) | flags, 0o666)

        self._open[descriptor] = io.FileIO(path, mode, opener=opener)
        return descriptor

    def _free_descriptor(self) -> int:
        if len(self._open) == MAX_OPEN_FILES:
            raise failure(errno.EMFILE)
        return next(n for n in range(MAX_OPEN_FILES) if n not in self._open)

    def reserve(self) -> int:
        """A descriptor that can be neither read nor written, for a file in the guest's memory."""
        descriptor = self._free_descriptor()
        self._open[descriptor] = cast(BinaryIO, io.RawIOBase())
        return descriptor

    def truncate(self, descriptor: int, size: int) -> int:
        if (file := self._file(descriptor)) in self._streams or not file.writable():
            raise failure(errno.EINVAL)
        file.truncate(size)
        return 0

    def release(self, descriptor: int) -> int:
        if (file := self._file(descriptor)) not in self._streams:
            file.close()
        del self._open[descriptor]
        return 0

    def read(self, descriptor: int, size: int) -> bytes:
        file = self._file(descriptor)
        if file in self._streams[1:] or not file.readable():
            raise failure(errno.EBADF)
        # read1 gives what has been typed so far, where read would wait for all `size` bytes.
        return (file.read1 if isinstance(file, io.BufferedIOBase) else file.read)(size) or b""

    def write(self, descriptor: int, data: bytes) -> int:
        """Gives 0, as all is always written."""
        file = self._file(descriptor)
        if file is self._streams[0] or not file.writable():
            raise failure(errno.EBADF)
        written = file.write(data)
        while isinstance(file, io.RawIOBase) and (data := data[written or 0 :]):
            written = file.write(data)
        file.flush()
        return 0

    def seek(self, descriptor: int, offset: int, whence: int) -> int:
        if (file := self._file(descriptor)) in self._streams:
            raise failure(errno.ESPIPE)
        if whence not in (os.SEEK_SET, os.SEEK_CUR, os.SEEK_END):
            raise failure(errno.EINVAL)
        return file.seek(offset, whence)

    def size(self, descriptor: int, name: bytes) -> int:
        """Of the file with that name or else that descriptor; -1 for a standard stream."""
        if name:
            return self._find(name, to_change=False).stat().st_size
        file = self._file(descriptor)
        return -1 if file in self._streams else os.fstat(file.fileno()).st_size

    def unlink(self, name: bytes) -> int:
        self._find(name, to_change=True, follow=False).unlink()
        return 0

    def rename(self, old: bytes, new: bytes) -> int:
        os.replace(*(self._find(name, to_change=True, follow=False) for name in (old, new)))
        return 0


def _resolve(path: Path) -> Path:
    resolved = os.path.realpath(path)
    if resolved != os.path.realpath(resolved):  # it gave up at a loop, and left later links alone
        raise failure(errno.ELOOP)
    return Path(resolved)


class Journal:
    """The answers that were not 0 or empty, by the number of the request. It spills to disk."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(1 << 20)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)

    def add(self, request: int, answer: Any, error: int) -> None:
        entry = marshal.dumps((request, answer, error))
        self._file.write(len(entry).to_bytes(4, "little") + entry)

    def read(self, position: int) -> tuple[tuple[int, Any, int], int] | None:
        """The entry at a position and the position of the next; None at the end."""
        with self._lock:  # several replays may be under way
            self._file.seek(position)
            entry = self._file.read(int.from_bytes(self._file.read(4), "little"))
        return (marshal.loads(entry), position + 4 + len(entry)) if entry else None

    def __iter__(self) -> Iterator[tuple[int, Any, int]]:
        position = 0
        while found := self.read(position):
            entry, position = found
            yield entry


class Outside(Protocol):
    """Whatever answers a program's requests: `method` is one of those of `Files`."""

    def ask(self, method: str, *args: object) -> Any: ...


class Recording:
    """Asks the files, and writes the journal."""

    def __init__(self, files: Files, journal: Journal) -> None:
        self._files, self._journal, self._requests = files, journal, 0

    def ask(self, method: str, *args: object) -> Any:
        self._requests += 1
        try:
            answer = getattr(self._files, method)(*args)
        except OSError as error:
            code = error.errno or errno.EIO
            self._journal.add(self._requests, None, code)
            raise failure(code) from None
        if answer:
            self._journal.add(self._requests, answer, 0)
        return answer


class Replaying:
    """Answers from the journal."""

    def __init__(self, journal: Journal) -> None:
        self._entries, self._requests = iter(journal), 0
        self._next = next(self._entries, None)

    def ask(self, method: str, *args: object) -> Any:
        self._requests += 1
        if not self._next or self._next[0] != self._requests:
            return b"" if method == "read" else 0
        (_, answer, error), self._next = self._next, next(self._entries, None)
        if error:
            raise failure(error)
        return answer

"""The world outside a program that runs the same stretch many times."""

import errno
import io
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from isalab.sim.files import Capture, Files, Journal, failure


class Mark(NamedTuple):
    position: int = 0  # in the journal
    printed: tuple[int, int] = (0, 0)  # bytes of stdout and stderr


class Tape:
    """The host hears each request once. After a rewind, the journal answers in its place."""

    def __init__(
        self, stdin: bytes, files: Iterable[str | Path], writable: Iterable[str | Path]
    ) -> None:
        self._streams = Capture(), Capture()
        self._files = Files((io.BytesIO(stdin), *self._streams), files, writable)
        self._journal = Journal()
        self.mark = Mark()  # set it back to rewind
        weakref.finalize(self, self._files.close)

    def ask(self, method: str, *args: object) -> Any:
        while not (found := self._journal.read(self.mark.position)):
            self._record(method, args)
        (_, (answer, printed), error), position = found
        self.mark = Mark(position, printed)
        if error:
            raise failure(error)
        return answer

    def _record(self, method: str, args: tuple[object, ...]) -> None:
        try:
            answer, error = getattr(self._files, method)(*args), 0
        except OSError as raised:
            answer, error = None, raised.errno or errno.EIO
        self._journal.add(0, (answer, tuple(stream.tell() for stream in self._streams)), error)

    def printed(self, stream: int) -> bytes:
        """What has gone to stdout (0) or stderr (1), up to the mark."""
        return self._streams[stream].getvalue()[: self.mark.printed[stream]]

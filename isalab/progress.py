"""Hearing how far a compilation is, and ending it there.

The compiler announces each step. Whoever listens on that thread may raise, which abandons the
compilation; the files and functions that were finished stay remembered.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str], None]
_LISTENER: ContextVar[Listener] = ContextVar("listener", default=lambda step: None)


def announce(step: str) -> None:
    _LISTENER.get()(step)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _LISTENER.set(listener)
    try:
        yield
    finally:
        _LISTENER.reset(token)

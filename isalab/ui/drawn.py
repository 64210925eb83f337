"""The base of the widgets that a script of the lab's own draws."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

import anywidget

DRAWING = threading.RLock()  # the user's clicks and a job's results come on different threads


def script(beside: str | Path) -> str:
    """The script that has this file's name, after the helpers that all such scripts share."""
    paths = (Path(each).with_suffix(".js") for each in (__file__, beside))
    return "".join(path.read_text(encoding="utf-8") for path in paths)


class Drawn(anywidget.AnyWidget):
    """A widget that its `script` draws. The script's messages come to `hear`."""

    css_class: ClassVar[str]

    def __init__(self) -> None:
        super().__init__()
        self.add_class(self.css_class)
        self.on_msg(self._received)

    def _received(self, _widget: object, message: dict[str, Any], _buffers: object) -> None:
        with DRAWING:
            self.hear(**message)

    def set_state(self, sync_data: dict[str, Any]) -> None:
        with DRAWING:
            super().set_state(sync_data)

    @contextmanager
    def hold_sync(self) -> Iterator[None]:
        with DRAWING, super().hold_sync():
            yield

    def hear(self, *args: Any, **message: Any) -> None:
        raise NotImplementedError

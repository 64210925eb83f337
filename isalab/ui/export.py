"""Any view as a picture or as a page that needs no network.

Only the browser knows what is on the screen: how far a pane is scrolled, which theme is on, how
wide the window is. So export.js copies the view there, and either saves it or sends it here.
"""

import queue
import threading
import time
from pathlib import Path
from typing import Any

import anywidget
from traitlets import Dict

from isalab.diagnostics import InputError
from isalab.ui.listening import listen

FORMATS = {
    "png": "A picture, for slides",
    "svg": "A picture that stays sharp in a browser",
    "html": "A page that opens offline, with text to copy",
}
PATIENCE = 30  # seconds


def format_of(path: Path) -> str:
    if (kind := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise InputError(f"{path}: error: the name must end in .png, .svg or .html")
    return kind


class ExportControl(anywidget.AnyWidget):
    """The Export button of the view that holds it."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    offer: "Dict[str, Any]" = Dict().tag(sync=True)
    # A trait and not a message, so that a view which is still being drawn sees it too.
    request: "Dict[str, Any]" = Dict().tag(sync=True)

    def __init__(self, name: str) -> None:
        super().__init__(offer={"name": name, "formats": FORMATS})
        self.add_class("isalab-export")
        self.is_on_a_page = False
        self._answers: queue.SimpleQueue[tuple[dict[str, Any], bytes]] = queue.SimpleQueue()
        self._asking, self._asked = threading.Lock(), 0
        self.on_msg(self._hear)

    def _hear(self, _: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        self.is_on_a_page = True
        if "number" in message:
            self._answers.put((message, b"".join(buffers)))

    def fetch(self, kind: str, kernel: object) -> bytes:
        """Ask the page for the file. It comes in pieces, since a message has a greatest size."""
        with self._asking:
            self._asked += 1
            self.request = {"number": self._asked, "format": kind}
            try:
                return self._collect(kernel)
            finally:
                self.request = {}

    def _collect(self, kernel: object) -> bytes:
        pieces: dict[str, bytearray] = {}  # by sender: a view may be on show in several places
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            if self._answers.empty():
                listen(kernel, 0.02)
                continue
            message, piece = self._answers.get()
            if message["number"] != self._asked:
                continue
            if "error" in message:
                raise InputError(f"error: cannot export the view: {message['error']}")
            data = pieces.setdefault(message["sender"], bytearray())
            data += piece
            if len(data) == message["size"]:
                return bytes(data)
        raise InputError("error: cannot export the view, since no browser is showing it")

"""Any view as a picture or as a page that needs no network.

Only the browser knows what is on the screen: how far a pane is scrolled, which theme is on, how
wide the window is. So export.js copies the view there, and either saves it or sends it here.
"""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
from traitlets import Dict

from isalab.diagnostics import InputError

FORMATS = {
    "png": "A picture, for slides",
    "svg": "A picture that stays sharp in a browser",
    "html": "A page that opens offline, with text to copy",
}
PATIENCE = 60  # seconds
Answer = tuple[dict[str, Any], bytes]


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
        self._asked = 0
        self._listeners: dict[int, Callable[[Answer], object]] = {}  # by the request's number
        self._asking = asyncio.Lock()
        self.on_msg(self._hear)

    def _hear(self, _: object, message: dict[str, Any], buffers: list[memoryview]) -> None:
        self.is_on_a_page = True
        if listener := self._listeners.get(message.get("number", 0)):
            listener((message, b"".join(buffers)))

    async def fetch(self, kind: str) -> bytes:
        """Ask the page for the file. A kernel hears widgets while a cell awaits."""
        loop, answers = asyncio.get_running_loop(), asyncio.Queue[Answer]()

        def listener(answer: Answer) -> None:  # a subshell would call it on a thread of its own
            loop.call_soon_threadsafe(answers.put_nowait, answer)

        async with self._asking:
            self._asked += 1
            self._listeners = {self._asked: listener}
            self.request = {"number": self._asked, "format": kind}
            try:
                return await asyncio.wait_for(_assembled(answers), PATIENCE)
            except TimeoutError:
                raise InputError("error: cannot export the view: no browser answers") from None
            finally:
                self._listeners, self.request = {}, {}


async def _assembled(answers: asyncio.Queue[Answer]) -> bytes:
    """The file comes in pieces, since a message has a greatest size."""
    pieces: dict[str, bytearray] = {}  # by sender: a view may be on show in several places
    while True:
        message, piece = await answers.get()
        if "error" in message:
            raise InputError(f"error: cannot export the view: {message['error']}")
        data = pieces.setdefault(message["sender"], bytearray())
        data += piece
        if len(data) == message["size"]:
            return bytes(data)

"""Buttons that move work between the kernel and the user's own computer, through the browser.

What a button gives is made when it is pressed, so a large program is not sent at every change.
"""

from base64 import b64decode
from collections.abc import Callable
from typing import Literal, NamedTuple

from traitlets import Int, List

from isalab.diagnostics import InputError
from isalab.ui.drawn import Drawn, script

MAX_UPLOAD = 6 << 20  # bytes; in base 64, this still fits one message to a Jupyter server


class Offer(NamedTuple):
    label: str
    help: str
    way: Literal["download", "copy"]
    make: Callable[[], tuple[str, bytes]]  # a file's name and its content


class Upload(NamedTuple):
    label: str
    help: str
    suffixes: tuple[str, ...]
    take: Callable[[dict[str, bytes]], None]


class Transfer(Drawn):
    _esm = script(__file__)
    css_class = "isalab-transfer"
    buttons: List[dict[str, str]] = List().tag(sync=True)
    most_bytes = Int(MAX_UPLOAD).tag(sync=True)

    def __init__(self, complain: Callable[[InputError], None], *actions: Offer | Upload) -> None:
        super().__init__()
        self._complain, self._actions = complain, {each.label: each for each in actions}
        self.buttons = [_described(each) for each in actions]

    def hear(self, label: str, files: dict[str, str] | None = None) -> None:
        action = self._actions[label]
        try:
            if isinstance(action, Offer):
                name, data = action.make()
                self.send({"label": label, "name": name}, [data])
            elif files is None:
                raise InputError(f"error: an upload is limited to {MAX_UPLOAD >> 20} MB")
            else:
                action.take({name: b64decode(data) for name, data in files.items()})
        except InputError as error:
            self.send({"label": label})
            self._complain(error)


def _described(action: Offer | Upload) -> dict[str, str]:
    about = {"label": action.label, "help": action.help}
    if isinstance(action, Offer):
        return about | {"way": action.way}
    return about | {"accept": ",".join(action.suffixes)}

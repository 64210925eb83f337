"""The kernel's half of the editor. An edit travels as the lines that changed."""

import re
import zlib
from typing import Any

from traitlets import Bool, Dict, Unicode

from isalab.ui.drawn import DRAWING, Drawn, script


class Editor(Drawn):
    _esm = script(__file__)
    css_class = "isalab-pane"
    files: "Dict[str, str]" = Dict().tag(sync=True, echo_update=False)
    grammars: "Dict[str, str]" = Dict().tag(sync=True)
    current = Unicode().tag(sync=True)
    marks: "Dict[str, Any]" = Dict().tag(sync=True)
    note = Unicode().tag(sync=True)
    footer = Unicode().tag(sync=True)
    is_alarming = Bool().tag(sync=True)
    label = Unicode("C source").tag(sync=True)

    def _received(self, widget: object, message: dict[str, Any], buffers: object) -> None:
        if "edit" not in message:
            super()._received(widget, message, buffers)
            return
        with DRAWING:
            self.splice(**message["edit"])

    def splice(
        self, file: str, lines: list[str], before: int, after: int, checksum: int, sender: str
    ) -> None:
        """Put lines between the first `before` and the last `after` lines of a file."""
        if file not in self.files:
            return
        old = self.files[file].split("\n")
        text = "\n".join([*old[:before], *lines, *old[len(old) - after :]])
        text = text.encode(errors="replace").decode()  # a browser allows half a character
        if (before or after) and zlib.adler32(text.encode()) != checksum:
            self.send({"resend": file, "sender": sender})  # it was typed over another text
            return
        # Other windows on this kernel follow the edit.
        self.send(
            {"file": file, "lines": lines, "before": before, "after": after, "sender": sender}
        )
        self.set_state({"files": self.files | {file: text}})


def token_at(text: str, column: int, tokens: re.Pattern[str]) -> str:
    found = tokens.match(text, column - 1) if column else None
    return found[0] if found else ""


def span(kind: str, line: int, column: int, text: str, tokens: re.Pattern[str]) -> dict[str, Any]:
    """A mark on a line whose text this is, and on the token at a column unless that is 0."""
    before, token = text[: max(column - 1, 0)], token_at(text, column, tokens)
    return {"kind": kind, "line": line, "before": before, "token": token}

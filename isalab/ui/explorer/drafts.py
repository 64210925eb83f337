"""A spare copy of what is typed, since a notebook does not save that, and a reload ends an app."""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from traitlets import Unicode

from isalab.diagnostics import InputError
from isalab.storage import disk
from isalab.ui.controls import Notice
from isalab.ui.drawn import Drawn, script
from isalab.ui.explorer import state
from isalab.ui.explorer.trial import Setup

Files = Mapping[str, str]
FOLDER = Path(".ipynb_checkpoints")  # where Jupyter keeps its own spare copies


class InBrowser(Drawn):
    """Text that the browser's tab keeps through a reload. `on_found` hears of what it had."""

    _esm = script(__file__)
    css_class = "isalab-hidden"
    key = Unicode().tag(sync=True)
    text = Unicode(None, allow_none=True).tag(sync=True)

    def __init__(self, key: str, on_found: Callable[[bytes], None]) -> None:
        super().__init__()
        self.key, self._on_found = key, on_found

    def hear(self, found: str) -> None:
        if self.text is None:
            self._on_found(found.encode())

    def put(self, data: bytes) -> None:
        self.text = data.decode()


class OnDisk:
    def __init__(self, key: str, on_found: Callable[[bytes], None]) -> None:
        self._path = FOLDER.resolve() / (key + state.SUFFIX)
        with suppress(OSError):
            on_found(self._path.read_bytes())

    def put(self, data: bytes) -> None:
        with suppress(OSError, InputError):  # a read-only folder must not stop the editing
            if data:
                self._path.parent.mkdir(exist_ok=True)
                disk.write(self._path, data, overwrite=True)
            else:
                self._path.unlink(missing_ok=True)


class Draft(Notice):
    """Keeps the latest edit, and offers it to the next explorer of the same program."""

    def __init__(self, setup: Setup, restore: Callable[[Files], None]) -> None:
        super().__init__()
        self._original, self._restore = setup.files, restore
        self._kept = setup.files
        key = "isalab-" + hashlib.sha256(json.dumps(dict(setup.files)).encode()).hexdigest()[:16]
        self.store = (InBrowser if setup.confined else OnDisk)(key, self._offer)

    def keep(self, files: Files) -> None:
        if files != self._kept:
            self._kept = files
            is_edited = files != self._original
            self.store.put(state.dumps(state.State(Setup(files))) if is_edited else b"")

    def _offer(self, data: bytes) -> None:
        with suppress(InputError):
            files = state.loads(data, "the draft").setup.files
            self.say(
                "You edited this program in an earlier explorer.",
                ("Bring back my edits", lambda: self._restore(files)),
                ("Discard them", self._discard),
            )

    def _discard(self) -> None:
        if self._kept == self._original:  # or else newer edits have taken their place
            self.store.put(b"")

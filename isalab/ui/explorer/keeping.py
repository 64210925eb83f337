"""The Save tab. In a confined explorer it has only what goes through the browser."""

import io
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import ipywidgets

from isalab.diagnostics import InputError
from isalab.paths import read_file, read_source
from isalab.storage import disk
from isalab.ui.controls import Notice, button, row
from isalab.ui.explorer import repeating, state
from isalab.ui.transfer import Offer, Transfer, Upload

if TYPE_CHECKING:
    from isalab.ui.explorer.view import Explorer

SOURCES = (".c", ".h", ".s")
MAIN = re.compile(r"\bmain\s*\(")


class SaveView(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, explorer: "Explorer") -> None:
        self._explorer, editor = explorer, explorer.source
        self._is_confined = explorer.controls.setup.confined
        self._suggested = ""
        self.state_name = ipywidgets.Text(description="Name")
        self.name = ipywidgets.Text(editor.current, description="Name")
        self.notice = Notice()
        self._remove = button("Remove", "Take the named file out of the program", self.remove)
        self.whole = Transfer(
            self._complain,
            Offer("Download", "Keep all of this on your computer", "download", self._whole),
            Upload("Upload", "Open an explorer from your computer", (state.SUFFIX,), self._restore),
        )
        self.single = Transfer(
            self._complain,
            Offer("Download file", "Keep the file in the editor", "download", self._single),
            Upload("Upload files", "Add files from your computer", SOURCES, self._add_uploaded),
        )
        self.repeat = Transfer(
            self._complain,
            Offer("Copy as a cell", "Python that opens this explorer again", "copy", self._python),
            Offer("Copy as a command", "A shell command for this run", "copy", self._command),
        )
        self.caveat = Notice()
        super().__init__([self._grid(), self.notice, self.caveat])
        for box in self.name, self.state_name:
            box.observe(lambda _: self.notice.say(), "value")
        editor.observe(lambda change: setattr(self.name, "value", change.new), "current")

    def _grid(self) -> ipywidgets.Box:
        def on_disk(label: str, action: Callable[[], None], help: str) -> list[ipywidgets.Button]:
            return [] if self._is_confined else [button(label, help, partial(self._try, action))]

        add = button("Add", "Add the named file to the program", partial(self._try, self.add))
        rows = {
            "The whole explorer": [
                self.state_name,
                *on_disk("Save", self.save, "Write text, settings and view beside the notebook"),
                *on_disk("Open", self.reopen, "Bring back the explorer saved under this name"),
                self.whole,
            ],
            "One file": [
                self.name,
                *on_disk("Save file", self.save_file, "Write the file in the editor to disk"),
                add,
                self._remove,
                self.single,
            ],
            "To repeat it": [self.repeat],
        }
        cells = []
        for heading, controls in rows.items():
            cells += [ipywidgets.Label(heading), row(*controls)]
        return ipywidgets.Box(cells).add_class("isalab-saving")

    def show(self, _subject: object) -> None:
        self._remove.disabled = len(self._files) == 1
        if self.state_name.value == self._suggested:  # the user has not chosen a name
            self._suggested = Path(next(iter(self._files))).stem + state.SUFFIX
            self.state_name.value = self._suggested
        self.caveat.say(self._explorer.unstorable())

    @property
    def _files(self) -> dict[str, str]:
        return dict(self._explorer.controls.setup.files)

    def _try(self, action: Callable[[], None]) -> None:
        try:
            action()
        except InputError as error:
            self._complain(error)

    def _complain(self, error: InputError) -> None:
        self.notice.say(str(error))

    # The kernel's disk

    def save(self) -> None:
        def write(path: Path, overwrite: bool) -> None:
            disk.write(path, state.dumps(self._explorer.state), overwrite)
            self._explorer.note_saved(self._files)

        self._write(self._state_path(), write)

    def reopen(self) -> None:
        name = str(self._state_path())
        self._restore({name: read_file(name)})

    def save_file(self) -> None:
        name = self._explorer.source.current

        def write(path: Path, overwrite: bool) -> None:
            disk.write(path, self._single()[1], overwrite)
            self._explorer.note_saved([name])

        self._write(Path(self.name.value.strip()), write)

    def _write(self, path: Path, write: Callable[[Path, bool], object], sure: bool = False) -> None:
        try:
            write(path, sure)
        except disk.DifferentFileError:
            again = partial(self._try, partial(self._write, path, write, True))
            self.notice.say(f"{path} exists, and is different.", ("Overwrite it", again))
        else:
            self.notice.say(f"Saved {path.resolve()}.")

    def _state_path(self) -> Path:
        return Path(self.state_name.value.strip().removesuffix(state.SUFFIX) + state.SUFFIX)

    # The program's files

    def add(self) -> None:
        """Add the named file, with its text if the disk has it."""
        path, name = Path(self.name.value.strip()), self.name.value.strip()
        if name in self._files or path.suffix not in SOURCES:
            raise InputError("Type a new name that ends in .c, .h or .s.")
        text = read_source(path) if not self._is_confined and os.path.exists(path) else ""
        self._explorer.load_files({**self._files, name: text}, name)

    def remove(self) -> None:
        if (name := self.name.value.strip()) not in self._files:
            self.notice.say(f"The program has no file called {name}.")
        else:
            rest = {each: text for each, text in self._files.items() if each != name}
            self._explorer.replace_files(rest, f"Took {name} out of the program.")

    # The browser

    def _whole(self) -> tuple[str, bytes]:
        return self._state_path().name, self._explorer.saved()

    def _single(self) -> tuple[str, bytes]:
        name = self._explorer.source.current
        return Path(name).name, self._files[name].encode(errors="surrogateescape")

    def _python(self) -> tuple[str, bytes]:
        return "explorer.py", repeating.as_python(self._explorer.state).encode()

    def _command(self) -> tuple[str, bytes]:
        return "explorer.sh", repeating.as_command(self._explorer.state.setup).encode()

    def _restore(self, files: dict[str, bytes]) -> None:
        if len(files) != 1:
            raise InputError("Choose one saved explorer.")
        [(name, data)] = files.items()
        loaded = state.loads(data, name, self._is_confined, self._explorer.passes)
        self._explorer.restore(loaded, f"Opened {name}. {state.left_out(loaded.lacking)}")
        self._explorer.note_saved(self._files)
        self.notice.say()

    def _add_uploaded(self, uploaded: dict[str, bytes]) -> None:
        """A file with a `main` takes the place of the one that has a `main` now."""
        for name in uploaded:
            if Path(name).suffix not in SOURCES:
                raise InputError(f"{name}: error: not a .c, .h or .s file")
        new = {name: _as_source(data) for name, data in uploaded.items()}
        kept = {name: text for name, text in self._files.items() if not MAIN.search(text)}
        files = (kept if any(map(MAIN.search, new.values())) else self._files) | new
        self._explorer.replace_files(files, f"Uploaded {', '.join(new)}.", next(iter(new), ""))


def _as_source(data: bytes) -> str:
    """As `read_source` would give it."""
    return io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", "surrogateescape").read()

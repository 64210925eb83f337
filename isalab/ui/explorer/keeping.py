"""Not losing the user's work: a notebook does not save what is typed into a widget."""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import ipywidgets

from isalab.diagnostics import InputError
from isalab.paths import read_source
from isalab.ui.explorer.controls import Controls
from isalab.ui.explorer.source_pane import SourcePane
from isalab.ui.explorer.widgets import Sheet, faint, text

Files = Mapping[str, str]
DRAFTS = Path(".ipynb_checkpoints")  # where Jupyter keeps its own spare copies


def _button(label: str, action: Callable[[], None]) -> ipywidgets.Button:
    button = ipywidgets.Button(description=label)
    button.on_click(lambda _: action())
    return button


class Draft(ipywidgets.HBox):  # type: ignore[misc]
    """Keeps the latest edit on disk, and offers it to the next explorer of the same program."""

    def __init__(self, original: Files, restore: Callable[[Files], None]) -> None:
        super().__init__()
        self.add_class("isalab-controls").add_class("isalab-draft")
        self._original = original
        digest = hashlib.sha256(json.dumps(dict(original)).encode()).hexdigest()[:16]
        self._path = DRAFTS.resolve() / f"isalab-{digest}.json"
        if files := self._read():
            self.children = [
                ipywidgets.Label("You edited this program in an earlier explorer."),
                _button("Bring back my edits", lambda: self._answer(lambda: restore(files))),
                _button("Discard them", lambda: self._answer(lambda: self.keep(original))),
            ]

    def keep(self, files: Files) -> None:
        with suppress(OSError):  # a read-only folder must not stop the editing
            if files == self._original:
                self._path.unlink(missing_ok=True)
            else:
                self._path.parent.mkdir(exist_ok=True)
                self._path.write_text(json.dumps(dict(files)), encoding="ascii")

    def _read(self) -> Files:
        with suppress(OSError, ValueError, AttributeError):
            files = json.loads(self._path.read_text(encoding="ascii"))
            return {name: source for name, source in files.items() if isinstance(source, str)}
        return {}

    def _answer(self, action: Callable[[], None]) -> None:
        self.children = []
        action()


class FilesView(ipywidgets.VBox):  # type: ignore[misc]
    """Saves the file in the editor, adds and removes files, and writes the explorer as a cell."""

    def __init__(
        self,
        controls: Controls,
        editor: SourcePane,
        on_load: Callable[[Files, str], None],
        on_save: Callable[[str], None],
    ) -> None:
        self._controls, self._editor = controls, editor
        self._on_load, self._on_save = on_load, on_save
        self.name = ipywidgets.Text(editor.current, description="File name")
        self.message = ipywidgets.HTML()
        self.cell = Sheet(editor.selection)
        self._overwrite = _button("Overwrite it", lambda: self.save(overwrite=True))
        self._remove = _button("Remove from the program", self.remove)
        save, add = _button("Save", self.save), _button("Add to the program", self.add)
        actions = ipywidgets.HBox([self.name, save, add, self._remove])
        self._answer = ipywidgets.HBox()
        rows = [row.add_class("isalab-controls") for row in (actions, self._answer)]
        super().__init__([*rows, self.cell])
        self.name.observe(lambda _: self._say(""), "value")
        editor.observe(lambda change: setattr(self.name, "value", change.new), "current")

    def show(self, _subject: object) -> None:
        setup = self._controls.setup
        cell = text(setup.as_cell())
        self._remove.disabled = len(setup.files) == 1
        self.cell.write(
            faint("The notebook does not save what you type in the explorer, but it saves cells.")
            + f'<button class="isalab-button" data-copy="{cell}">Copy as a cell</button>'
            + f"<pre>{cell}</pre>"
        )

    def save(self, overwrite: bool = False) -> None:
        """Write the file that the editor shows. Another file of that name needs a second click."""
        path, name = Path(self.name.value.strip()), self._editor.current
        data = self._controls.setup.files[name].encode(errors="surrogateescape")
        try:
            if not overwrite and path.is_file() and path.read_bytes() != data:
                self._say(f"{path} exists, and its text is different.", self._overwrite)
                return
            path.write_bytes(data)
        except (OSError, ValueError) as error:
            self._say(f"Cannot save {path}: {getattr(error, 'strerror', error)}.")
        else:
            self._on_save(name)
            self._say(f"Saved {path.resolve()}.")

    def add(self) -> None:
        """Add the named file, with its text if it exists."""
        name, files = self.name.value.strip(), self._controls.setup.files
        if name in files or Path(name).suffix not in (".c", ".h", ".s"):
            self._say("Type a new name that ends in .c, .h or .s.")
            return
        try:
            source = read_source(Path(name)) if Path(name).exists() else ""
        except InputError as error:
            self._say(str(error))
        else:
            self._on_load({**files, name: source}, name)

    def remove(self) -> None:
        name, files = self.name.value.strip(), self._controls.setup.files

        def confirmed() -> None:
            self._on_load({n: s for n, s in self._controls.setup.files.items() if n != name}, "")
            self._say(f"Removed {name}. No file on disk was changed.")

        if name in files:
            self._say(f"Unsaved text in {name} will be lost.", _button("Remove it", confirmed))
        else:
            self._say(f"The program has no file called {name}.")

    def _say(self, words: str, *buttons: ipywidgets.Button) -> None:
        self.message.value = text(words)
        self._answer.children = [self.message, *buttons] if words else []

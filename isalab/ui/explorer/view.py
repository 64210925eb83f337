"""The explorer as a whole: its parts, and what ties them together.

The controls hold a `Setup`. Each change to it starts a job, whose results are shown here.
"""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import ipywidgets
from IPython.display import display

from isalab import sim
from isalab.diagnostics import NOWHERE, Diagnostic, InputError, Origin
from isalab.driver import PathName
from isalab.driver.checking import WrongResult
from isalab.driver.program import Program
from isalab.storage import disk
from isalab.targets.target import Target
from isalab.ui import panes
from isalab.ui.controls import Notice
from isalab.ui.drawn import DRAWING
from isalab.ui.explorer import repeating
from isalab.ui.explorer.answering import answer
from isalab.ui.explorer.assembly_pane import AssemblyPane
from isalab.ui.explorer.controls import Controls
from isalab.ui.explorer.drafts import Draft, Files, InBrowser
from isalab.ui.explorer.examples import Examples
from isalab.ui.explorer.figures import figures_html, not_run_html
from isalab.ui.explorer.gains import GainsView
from isalab.ui.explorer.pages import pages
from isalab.ui.explorer.slider import PassSlider
from isalab.ui.explorer.source_pane import SourcePane
from isalab.ui.explorer.state import SUFFIX, State, dumps, left_out
from isalab.ui.explorer.tabs import Tabs
from isalab.ui.explorer.trial import Build, Trial
from isalab.ui.panes.listing import ListingPane
from isalab.ui.panes.sheet import Sheet
from isalab.ui.selection import Selection
from isalab.ui.theme import Panel
from isalab.ui.work import Work, failure_html

CSS = panes.CSS + Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
CLOSE = "Close", lambda: None
FULL_SCREEN = '<button class="isalab-button" data-full-screen=".isalab">Full screen</button>'


class Explorer(Panel):
    """`program` and `result` are those behind the figures, once any work in hand is done."""

    def __init__(self, state: State) -> None:
        setup = state.setup
        self.build: Build | None = None
        self.trial: Trial | None = None
        self.passes = setup.passes
        self._saved = dict(setup.files)
        self._included: Files = {}  # what was last read from disk

        self.selection = Selection()
        self.work = Work()
        self.controls = Controls(setup, self._setup_changed)
        self.examples = Examples(self._open_example) if setup.confined else None
        self.source = SourcePane(self.selection, self._origins)
        self.source.load(setup.files)
        self.source.observe(self._edited, "files")
        self.stage = ListingPane(self.selection, "GIMPLE")
        self.assembly = AssemblyPane(self.selection)
        self.slider = PassSlider(self.stage, state.stage)
        self.figures = ipywidgets.HTML()
        self.trouble = ipywidgets.HTML().add_class("isalab-trouble")  # too long for a pane's foot
        self.marks_changes = ipywidgets.Checkbox(True, description="mark changes", indent=False)
        self.marks_changes.tooltip = "Show the lines that a pass or a switch added and removed"
        self.marks_changes.observe(self._marking_changed, "value")
        self.draft, self.notice = Draft(setup, self.load_files), Notice()
        self.tabs = Tabs(pages(self), state.tab, self.selection)
        self.tabs.offer("setup", setup)
        self.slider.observe(lambda _: self.tabs.slider_moved(), "index")
        super().__init__(self._layout(), css=CSS)
        self.add_class("isalab-explorer")
        self._look_as_in(state)
        self.notice.say(left_out(state.lacking), CLOSE)
        self._start()

    @property
    def program(self) -> Program | None:
        self.wait()
        return self.trial.program if self.trial else None

    @property
    def result(self) -> sim.Result | None:
        self.wait()
        return self.trial.result if self.trial else None

    def wait(self) -> None:
        self.work.wait()
        self.slider.work.wait()
        self.tabs.work.wait()

    async def export_tab(self, path: Path | str, overwrite: bool = False) -> Path:
        """As `export`, for the open tab alone."""
        self.wait()
        if not self.export_control.is_on_a_page:
            display(self)  # type: ignore[no-untyped-call]
        self.tabs.panel.export_control.is_on_a_page = True
        return await self.tabs.panel.export(path, overwrite)

    def _layout(self) -> list[ipywidgets.Widget]:
        def row(css_class: str, *children: ipywidgets.Widget | None) -> ipywidgets.HBox:
            return ipywidgets.HBox([*filter(None, children)]).add_class(css_class)

        full_screen = Sheet(self.selection)
        full_screen.write(FULL_SCREEN)
        store = self.draft.store
        return [
            *([store] if isinstance(store, InBrowser) else []),
            self.draft,
            row(
                "isalab-top", self.examples, self.controls.toolbar, full_screen, self.export_control
            ),
            self.notice,
            row("isalab-results", self.figures, self.slider.work, self.work),
            self.trouble,
            row("isalab-passes", self.slider, self.marks_changes),
            row("isalab-panes", self.source, self.stage, self.assembly),
            self.tabs,
        ]

    # Keeping work

    @property
    def state(self) -> State:
        """All that is on the screen. Headers from disk join the files, so that it stands alone."""
        setup = self.controls.setup
        headers = {
            name: text
            for name, text in self._included.items()
            if name.endswith(".h") and name not in setup.files
        }
        return State(
            replace(setup, files={**setup.files, **headers}),
            self.slider.wanted,
            self.tabs.last_view,
            self.selection.origin,
            self.source.current,
            self.marks_changes.value,
        )

    def save(self, path: PathName, overwrite: bool = False) -> None:
        """Write the whole state to a file, which `isalab.explore(Path(...))` restores."""
        if Path(path).suffix != SUFFIX:
            raise InputError(f"{path}: error: the name of a saved explorer ends in {SUFFIX}")
        disk.write(Path(path), dumps(self.state), overwrite)
        self.note_saved(self.controls.setup.files)
        if caveat := self.unstorable():
            warnings.warn(caveat, stacklevel=2)

    def unstorable(self) -> str:
        """What a saved file or a copy would lack, in words."""
        words = left_out([each.name for each in self.controls.setup.passes])
        held = self.state.setup.files
        if lacking := ", ".join(name for name in self._included if name not in held):
            words += f" Of the files that it includes, only .h files are kept, and not {lacking}."
        if (edit := self.tabs.pages["Edit"].view) and edit.edited_stages:
            words += " The Edit tab's text is not part of this; that tab copies it as a cell."
        return words.strip()

    def saved(self) -> bytes:
        """The same, for the browser to keep."""
        self.note_saved(self.controls.setup.files)
        return dumps(self.state)

    def as_python(self) -> str:
        """A cell that opens this explorer again."""
        self.wait()
        return repeating.as_python(self.state)

    def as_command(self) -> str:
        """A shell command that repeats the run."""
        self.wait()
        return repeating.as_command(self.state.setup)

    def restore(self, state: State, news: str = "") -> None:
        """Become another state. With `news`, say so, and offer the way back."""
        state.setup.check()
        before = replace(self.state, setup=self.controls.setup)
        self._included = {}
        self.controls.load(state.setup)
        self.source.load(state.setup.files)
        self._look_as_in(state)
        self.notice.say(news, ("Undo", partial(self.restore, before)), CLOSE)

    def _look_as_in(self, state: State) -> None:
        self.marks_changes.value = state.marks_changes
        self.slider.select(state.stage)
        self.selection.origin = state.selection
        if state.file in state.setup.files:
            self.source.current = state.file
        if state.tab in self.tabs.pages:
            self.tabs.select(state.tab)

    def load_files(self, files: Files, current: str = "") -> None:
        self.controls.change(files=files)
        self.source.load(files, current)

    def replace_files(self, files: Files, news: str, current: str = "") -> None:
        """The same, for a change that may take text away."""
        setup = replace(self.controls.setup, files=files)
        self.restore(replace(self.state, setup=setup, selection=NOWHERE, file=current), news)

    def _open_example(self, files: Files) -> None:
        had_edits = bool(self.source.note)
        setup = replace(self.controls.setup, files=files, args=(), stdin=b"", guide=None)
        news = "The example has taken the place of your edits." * had_edits
        self.restore(replace(self.state, setup=setup, selection=NOWHERE), news)
        self.note_saved(files)

    def note_saved(self, names: Iterable[str] = ()) -> None:
        files = self.controls.setup.files
        self._saved |= {name: files[name] for name in names}
        is_saved = files.items() <= self._saved.items()
        self.source.note = "" if is_saved else "edited: keep it with the Save tab"

    # What the user does

    def _origins(self) -> Iterator[Origin]:
        yield from (line.origin for pane in (self.stage, self.assembly) for line in pane.lines)

    def _edited(self, _change: object) -> None:
        self.controls.change(files=self.source.texts)

    def use_target(self, target: Target) -> None:
        self.controls.change(target=target)

    def _marking_changed(self, _change: object) -> None:
        with DRAWING:
            for view in self.slider, self.assembly:
                view.marks_changes = self.marks_changes.value
                view.draw()

    def _setup_changed(self) -> None:
        setup = self.controls.setup
        self.notice.say()
        self._start()
        if isinstance(gains := self.tabs.pages["Gains"].view, GainsView):
            gains.work.stop()  # it would slow the answer, to measure a program that has gone
        if self.examples:
            self.examples.follow(setup.files)
        self.tabs.offer("setup", setup)
        self.draft.keep(setup.files)
        self.note_saved()

    def _start(self) -> None:
        self.work.start("Compiling", partial(answer, self, self.controls.setup))

    # What the job finds

    def show_build(self, build: Build) -> None:
        self.build, self._included, self.trouble.value = build, build.included, ""
        self.assembly.show_build(build)
        self.slider.show([*build.code.stages.values()])
        self.source.show_build(build)
        self.remove_class("isalab-uncompiled").remove_class("isalab-unlinked")
        self.tabs.offer("build", build)

    def show_trial(self, trial: Trial) -> None:
        with DRAWING:
            self.trial = trial
            self.figures.value = figures_html(trial)
            self.assembly.show_trial(trial)
            self.source.show_trial(trial)
        self.tabs.offer("trial", trial)
        self.tabs.offer("outcome", trial)
        self.tabs.offer("result", trial.result)

    def show_error(self, error: InputError, build: Build | None = None) -> None:
        """The last good result stays, dimmed. `build` is the code, if it got so far."""
        self.add_class("isalab-unlinked" if build else "isalab-uncompiled")
        words, _, more = str(error).partition("\n")
        placeless = Diagnostic(NOWHERE, "error", words.split("error: ", 1)[-1])
        problem = getattr(error, "diagnostic", placeless)
        self.trouble.value = failure_html(error) if more and problem is placeless else ""
        with DRAWING:
            self.source.show_problem(problem)
            if not self.trial:
                self.figures.value = not_run_html(problem.message)
        if build:
            self.tabs.offer("outcome", build)

    def show_accusation(self, error: WrongResult) -> None:
        self.trouble.value = failure_html(error)
        words = f"the pass '{error.pass_name}' changes the result"
        with DRAWING:
            self.source.show_problem(Diagnostic(error.origin, "error", words))

    def show_stopped(self) -> None:
        self.add_class("isalab-uncompiled")
        self.notice.say(
            "Stopped. What is dimmed is from before the change.", ("Go on", self._start)
        )

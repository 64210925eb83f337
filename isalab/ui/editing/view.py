"""The edit view as a whole.

Each stage has a text of its own, and the figures are those of the one in the editor. A text that
differs from the compiler's is never replaced unless the user asks.
"""

from dataclasses import dataclass
from functools import partial
from inspect import signature
from pathlib import Path
from typing import Any

import ipywidgets

from isalab import confinement
from isalab.compiler.editing import name_for
from isalab.compiler.revision import Revision
from isalab.diagnostics import NOWHERE, CompileError, Diagnostic, InputError, did_you_mean
from isalab.driver import EditableProgram
from isalab.driver.checking import WrongResult
from isalab.driver.outcomes import reopener
from isalab.driver.program import Runnable, machine_for
from isalab.listing import Listing
from isalab.sim import Result
from isalab.ui.controls import Notice, Quiet, button, check_name, offer, row
from isalab.ui.drawn import DRAWING
from isalab.ui.editing.pane import StagePane
from isalab.ui.editing.report import figures_html
from isalab.ui.explorer.drafts import Draft, Files
from isalab.ui.explorer.repeating import literal
from isalab.ui.explorer.trial import Setup
from isalab.ui.explorer.view import CSS as EXPLORER_CSS
from isalab.ui.panes import changes
from isalab.ui.panes.listing import ListingPane
from isalab.ui.panes.sheet import Sheet
from isalab.ui.panes.syntax import TITLES
from isalab.ui.runs import bounded, output_html
from isalab.ui.selection import Selection
from isalab.ui.theme import Panel
from isalab.ui.transfer import Offer, Transfer
from isalab.ui.work import Abandoned, Job, Work, failure_html

CSS = EXPLORER_CSS + Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
COPY_HELP = "The call of program.edit that repeats this edit; a notebook saves only cells"


@dataclass(eq=False)
class Original:
    """A program, and how it is to be run."""

    program: EditableProgram
    how: dict[str, Any]
    result: Result | None = None
    wrong: WrongResult | None = None

    def __post_init__(self) -> None:
        self._open_stdin = reopener(self.how.get("stdin", b""))

    def run(self, program: EditableProgram, job: Job) -> Result:
        job.report("Simulating")
        limits = bounded(job)
        own = {"stdin": self._open_stdin(), "progress": limits["progress"], "stop": limits["stop"]}
        return program.run(**limits | self.how | own)

    def own_result(self, job: Job) -> Result:
        if self.result:
            return self.result
        try:
            result = self.run(self.program, job)
        except WrongResult as wrong:  # an edit may be an attempt to mend it
            self.wrong, result = wrong, wrong.result
        self.result = None if job.stop.is_set() else result
        return result


class EditView(Panel):
    """Edit a stage of a program. Further keywords are those of `Program.run`.

    `program` and `result` are the edited program and its run, or None while the text has an error.
    """

    def __init__(
        self,
        program: EditableProgram | None = None,
        stage: str = "gimple",
        *,
        selection: Selection | None = None,
        **run: Any,
    ) -> None:
        self.selection, self.work = selection or Selection(), Work()
        self._original: Original | None = None
        self._answer: tuple[EditableProgram | None, Result | None] = None, None
        self._typed: dict[str, str] = {}  # by stage
        self._drafts: dict[tuple[str, str], Draft] = {}  # by stage, and the compiler's text
        self._stage, self._quiet = stage, Quiet()

        self.menu = ipywidgets.Dropdown(description="Stage", tooltip="Whose output to edit")
        self.menu.observe(lambda change: self._chosen(change.new), "value")
        self.editor = StagePane(self.selection)
        self.editor.observe(self._edited, "files")
        self.editor.observe(lambda change: self._chosen(change.new), "current")
        self.assembly = ListingPane(self.selection, "Assembly")
        self.assembly.footer = "What the later passes make of it, against the original."
        self.figures, self.notice, self._offers = ipywidgets.HTML(), Notice(), ipywidgets.VBox()
        self.output = Sheet(self.selection)
        as_cell = Offer("Copy as a cell", COPY_HELP, "copy", lambda: ("edited.py", self._cell()))
        copy = Transfer(lambda error: self.notice.say(str(error)), as_cell)
        revert = button("Revert", "Go back to the compiler's text for this stage", self.revert)
        controls = row(self.menu, revert)
        rows = [
            ipywidgets.HBox([controls, copy, self.export_control]).add_class("isalab-top"),
            self.notice,
            self._offers,
            ipywidgets.HBox([self.figures, self.work]).add_class("isalab-results"),
            ipywidgets.HBox([self.editor, self.assembly]).add_class("isalab-panes"),
            self.output,
        ]
        super().__init__(rows, css=CSS)
        self.add_class("isalab-explorer").add_class("isalab-editing")
        if program is not None:
            self.show(program, stage, **run)

    @property
    def program(self) -> EditableProgram | None:
        self.work.wait()
        return self._answer[0]

    @property
    def result(self) -> Result | None:
        self.work.wait()
        return self._answer[1]

    @property
    def text(self) -> str:
        """What is in the editor."""
        return self.editor.files[self.editor.current]

    @text.setter
    def text(self, value: str) -> None:
        self.editor.files = self.editor.files | {self.editor.current: value}

    def show(self, program: EditableProgram, stage: str | None = None, **run: Any) -> None:
        """Go over to another program or input; at once, unless that would undo an edit."""
        if not isinstance(program, EditableProgram):
            raise InputError("error: give a program, as isalab.compile(source) makes one")
        stages = program.stages
        if stage is not None:
            check_name("stage", stage, stages)
        known = signature(Runnable.run).parameters
        for name in run.keys() - known.keys():
            raise InputError(f"error: a run has no keyword '{name}'{did_you_mean(name, known)}")
        machine_for(program.target, run.get("machine"), run.get("set") or {})
        go_over = partial(self._adopt, Original(program, run), stage)
        with DRAWING:
            if all(stages.get(name) == self._listing(name) for name in self._typed):
                self.notice.say()
                go_over()
            else:
                words = "The program has changed. This is still your edit of the earlier one."
                self.notice.say(words, ("Edit the new one", go_over))

    def revert(self) -> None:
        if (typed := self._typed.get(stage := self._stage)) is not None:
            self.text = str(self._listing(stage))
            undo = "Undo", lambda: self._restore(self._listing(stage), {stage: typed})
            self.notice.say(f"'{stage}' is as the compiler made it.", undo)

    def _cell(self) -> bytes:
        call = f"edited = program.edit({self._stage!r}, {literal(self.text)})"
        return call.encode(errors="surrogateescape")

    def _listing(self, stage: str) -> Listing:
        assert self._original
        return self._original.program.stages[stage]

    def _adopt(self, original: Original, stage: str | None) -> None:
        """An edit that no longer fits stays in its draft, which is offered if its text returns."""
        stages = original.program.stages
        self._typed = {n: t for n, t in self._typed.items() if stages.get(n) == self._listing(n)}
        self._drafts = {key: it for key, it in self._drafts.items() if key[0] in self._typed}
        self._original = original
        self._load(next(name for name in (stage, self._stage, *stages) if name in stages))

    def _load(self, stage: str) -> None:
        assert self._original
        listing, self._stage = self._listing(stage), stage
        stages = self._original.program.stages.values()
        choices = [(f"{it.name} ({TITLES[it.language]})", it.name) for it in stages]
        with self._quiet:
            offer(self.menu, choices, stage)
            self.editor.load(self._typed | {stage: self._typed.get(stage, str(listing))}, listing)
        self._offers.children = [self._draft(listing), *self._stores(listing)]
        self._start()

    def _draft(self, listing: Listing) -> Draft:
        key = listing.name, str(listing)
        if key not in self._drafts:
            setup = Setup(dict([key]), confined=confinement.current() is not None)
            self._drafts[key] = Draft(setup, partial(self._restore, listing))
        return self._drafts[key]

    def _stores(self, listing: Listing) -> list[ipywidgets.Widget]:
        """A draft that the browser keeps has to be on the page."""
        store = self._draft(listing).store
        return [store] if isinstance(store, ipywidgets.Widget) else []

    # What the user does

    def _chosen(self, stage: str) -> None:
        if not self._quiet and stage != self._stage:
            with DRAWING:
                self._load(stage)

    def _restore(self, listing: Listing, files: Files) -> None:
        self._chosen(listing.name)
        self.text = files.get(listing.name, self.text)

    def _edited(self, _change: object) -> None:
        if self._quiet or not self._original:
            return
        stages = self._original.program.stages
        for stage in self.editor.files.keys() & stages.keys():
            self._typed[stage] = typed = self.editor.files[stage]
            self._draft(stages[stage]).keep({stage: typed})
            if typed == stages[stage]:
                del self._typed[stage]
        self._start()

    # The job

    def _start(self) -> None:
        assert self._original
        listing = self._listing(self._stage)
        typed = self._typed.get(self._stage, str(listing))
        self.work.start("Compiling", partial(self._try, self._original, listing, typed))

    def _try(self, original: Original, listing: Listing, typed: str, job: Job) -> None:
        self._answer = None, None
        revision, program = Revision(listing.lines, typed), original.program
        try:
            if typed != listing:
                program = program.edit(listing.name, typed)
            self._show_code(original.program, program, revision, job)
            before = original.own_result(job)
            if program is original.program and original.wrong:
                raise original.wrong
            after = before if program is original.program else original.run(program, job)
        except InputError as error:
            self._show_error(error, listing.name, revision, job)
        except Abandoned:
            self._show_error(InputError("compiling was stopped"), listing.name, revision, job)
        else:
            self._answer = program, after
            if not job.is_replaced:
                self.figures.value = figures_html(before, after)
                self.output.write(output_html(after))
                self.remove_class("isalab-unrun")

    def _show_code(
        self, before: EditableProgram, after: EditableProgram, revision: Revision, job: Job
    ) -> None:
        old, new = (changes.essential(each.assembly) for each in (before, after))
        lines = changes.marked(old, new, changes.without_operands)
        with DRAWING:
            if not job.is_replaced:
                self.editor.show(revision, None)
                self.assembly.note = changes.tally(lines)
                self.assembly.show(lines, "assembly")

    def _show_error(self, error: InputError, stage: str, revision: Revision, job: Job) -> None:
        problem = Diagnostic(
            NOWHERE, "error", str(error).partition("\n")[0].removeprefix("error: ")
        )
        if isinstance(error, CompileError) and error.diagnostic.origin.file == name_for(stage):
            problem = error.diagnostic
        ran = output_html(error.result) if isinstance(error, WrongResult) else ""
        with DRAWING:
            if not job.is_replaced:
                self.editor.show(revision, problem)
                self.figures.value = '<p class="isalab-bad">This text has no result yet.</p>'
                self.output.write(failure_html(error) + ran)
                self.add_class("isalab-unrun")

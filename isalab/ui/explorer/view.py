"""The explorer as a whole.

The controls hold a `Setup`. Each change to it starts a job that compiles, shows the `Build`,
runs, and shows the `Trial`. The code therefore appears even if the program never ends.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets

from isalab import profiles, sim
from isalab.compilation import collector_paused
from isalab.diagnostics import (
    NOWHERE,
    CompileError,
    Diagnostic,
    InputError,
    Origin,
    did_you_mean,
    printable,
)
from isalab.driver import Profiles, Source, link_program, read_files
from isalab.options import REGISTRY
from isalab.program import Program
from isalab.training import record_profile
from isalab.ui.explorer.assembly_pane import AssemblyPane
from isalab.ui.explorer.console import Console
from isalab.ui.explorer.controls import Controls
from isalab.ui.explorer.figures import CyclesView, figures_html, not_run_html
from isalab.ui.explorer.gains import GainsView
from isalab.ui.explorer.graph import GraphView
from isalab.ui.explorer.keeping import Draft, Files, FilesView
from isalab.ui.explorer.listing_pane import ListingPane
from isalab.ui.explorer.reasons import AddressView, RemarksView
from isalab.ui.explorer.registers import RegistersView
from isalab.ui.explorer.slider import PassSlider
from isalab.ui.explorer.source_pane import SourcePane
from isalab.ui.explorer.switchboard import Switchboard
from isalab.ui.explorer.tabs import Page, Tabs
from isalab.ui.explorer.trial import Build, Guide, Input, Setup, Trial
from isalab.ui.explorer.widgets import DRAWING, Sheet
from isalab.ui.selection import Selection
from isalab.ui.theme import Panel
from isalab.ui.work import Job, Work

STYLE = Path(__file__).with_suffix(".css")
FULL_SCREEN = '<button class="isalab-button" data-full-screen=".isalab">Full screen</button>'
SENDING_SECONDS = 0.02
UNRECORDED = "recording was stopped, so there is no profile; untick it, or change something"
STARTER = '#include <stdio.h>\n\nint main(void) {\n    printf("Hello\\n");\n    return 0;\n}\n'


def explore(
    source: Source = STARTER,
    target: str = "sw64",
    opt: int = 2,
    *,
    arch: str | None = None,
    machine: str | None = None,
    args: Sequence[object] = (),
    stdin: bytes | str = b"",
    profile: Profiles | bool = False,
    stage: str = "gimple",
    tab: str = "Output",
    **options: Any,
) -> "Explorer":
    """Open the linked views on some C: its text, a Path, several paths, or names with their text.

    `stage` and `tab` say what is shown first, and `profile=True` records a profile from the first
    run. The rest is as for `compile` and `Program.run`.
    """
    spelt = {key: key.replace("_", "-") for key in options}
    switches = {n: REGISTRY[n].checked(options[key]) for key, n in spelt.items() if n in REGISTRY}
    extras = {key: options[key] for key, name in spelt.items() if name not in REGISTRY}
    files, words = read_files(source), tuple(map(str, args))
    data = stdin.encode() if isinstance(stdin, str) else stdin
    setup = Setup(files, target, opt, arch, machine, switches, extras, words, data, _guide(profile))
    _check(setup, stage)
    return Explorer(setup, stage, tab)


def _guide(profile: Profiles | bool) -> Guide | None:
    if isinstance(profile, bool) or not profile:
        return Guide() if profile else None
    given = profile if isinstance(profile, list | tuple) else [profile]
    paths = tuple(os.fspath(each) for each in given if isinstance(each, str | os.PathLike))
    return Guide(profiles.merge(profile), paths if len(paths) == len(given) else ())


def _check(setup: Setup, stage: str) -> None:
    """A wrong argument is the cell's mistake, and raises. Wrong C is mended in the editor."""
    with suppress(CompileError):
        if stage not in (stages := setup.compile().stages):
            hint = did_you_mean(stage, stages) or f"; there are {', '.join(stages)}"
            raise InputError(f"error: no stage is called '{stage}'{hint}")
    if setup.machine and setup.target not in sim.load_machine(setup.machine).targets:
        raise InputError(f"error: the machine {setup.machine} does not run {setup.target} code")


class Explorer(Panel):
    """`program` and `result` are those behind the figures, once any work in hand is done."""

    def __init__(self, setup: Setup, stage: str, tab: str) -> None:
        self.build: Build | None = None
        self.trial: Trial | None = None
        self._saved = dict(setup.files)

        self.selection = Selection()
        self.work = Work()
        self.controls = Controls(setup, self._setup_changed)
        self.source = SourcePane(self.selection, self._origins)
        self.source.load(setup.files)
        self.source.observe(self._edited, "files")
        self.stage = ListingPane(self.selection, "GIMPLE")
        self.assembly = AssemblyPane(self.selection)
        self.slider = PassSlider(self.stage, stage)
        self.figures = ipywidgets.HTML()
        self.marks_changes = ipywidgets.Checkbox(True, description="mark changes", indent=False)
        self.marks_changes.tooltip = "Show the lines that a pass or a switch added and removed"
        self.marks_changes.observe(self._marking_changed, "value")
        self.draft = Draft(setup.files, self._load)
        self.tabs = Tabs(self._pages(), tab, self.selection)
        self.tabs.offer("setup", setup)
        self.slider.observe(self._slider_moved, "index")
        super().__init__(self._layout())
        self.add_class("isalab-explorer")
        self.work.start("Compiling", partial(self._answer, setup))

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
        self.tabs.work.wait()

    def __repr__(self) -> str:
        return "<isalab explorer: run this cell in JupyterLab to see it>"

    def _layout(self) -> list[ipywidgets.Widget]:
        def row(css_class: str, *children: ipywidgets.Widget) -> ipywidgets.HBox:
            return ipywidgets.HBox(children).add_class(css_class)

        full_screen = Sheet(self.selection)
        full_screen.write(FULL_SCREEN)
        style = f"<style>{STYLE.read_text(encoding='utf-8')}</style>"
        return [
            ipywidgets.HTML(style, layout={"display": "none"}),
            self.draft,
            row("isalab-top", self.controls.toolbar, self.marks_changes, full_screen),
            row("isalab-results", self.figures, self.work),
            self.slider,
            row("isalab-panes", self.source, self.stage, self.assembly),
            self.tabs,
        ]

    def _pages(self) -> list[Page]:
        controls = self.controls

        def files(_selection: Selection) -> FilesView:
            return FilesView(controls, self.source, self._load, self._saved_file)

        return [
            Page("Output", lambda _: Console(controls), "trial"),
            Page("Switches", lambda _: Switchboard(controls.switches, controls.reset), "setup"),
            Page("Remarks", RemarksView, "build"),
            Page("Addresses", AddressView, "build"),
            Page("Cycles", CyclesView, "trial"),
            Page("Gains", GainsView, "trial"),
            Page("Flow graph", partial(GraphView, slider_stage=self._stage_name), "outcome"),
            Page("Registers", RegistersView, "outcome"),
            Page("Pipeline", _pipeline_view, "result"),
            Page("Cache", _cache_view, "result"),
            Page("Layout", _layout_view, "trial"),
            Page("Save", files, "setup"),
        ]

    def _stage_name(self) -> str:
        return self.slider.stage.name

    def _slider_moved(self, _change: object) -> None:
        if isinstance(graph := self.tabs.pages["Flow graph"].view, GraphView):
            graph.slider_moved()

    def _origins(self) -> Iterator[Origin]:
        yield from (line.origin for pane in (self.stage, self.assembly) for line in pane.lines)

    # What the user does

    def _edited(self, _change: object) -> None:
        # The browser cannot hold bytes that are not UTF-8, so an untouched file keeps its own.
        known = {(name, printable(text)): text for name, text in self.controls.setup.files.items()}
        self.controls.change(files={f[0]: known.get(f, f[1]) for f in self.source.files.items()})

    def _load(self, files: Files, current: str = "") -> None:
        self.controls.change(files=files)
        self.source.load(files, current)

    def _saved_file(self, name: str) -> None:
        self._saved[name] = self.controls.setup.files[name]
        self._note_unsaved()

    def _note_unsaved(self) -> None:
        is_saved = self.controls.setup.files.items() <= self._saved.items()
        self.source.note = "" if is_saved else "edited: keep it with the Save tab"

    def _marking_changed(self, _change: object) -> None:
        with DRAWING:
            for view in self.slider, self.assembly:
                view.marks_changes = self.marks_changes.value
                view.draw()

    def _setup_changed(self) -> None:
        setup = self.controls.setup
        self.work.start("Compiling", partial(self._answer, setup))
        if isinstance(gains := self.tabs.pages["Gains"].view, GainsView):
            gains.work.stop()  # it would slow the answer, to measure a program that has gone
        self.tabs.offer("setup", setup)
        self.draft.keep(setup.files)
        self._note_unsaved()

    # The job

    def _answer(self, setup: Setup, job: Job) -> None:
        """A garbage collection halts every thread, so it waits until the answer has been sent."""
        with collector_paused():
            self._compile_and_run(setup, job)
            job.stop.wait(SENDING_SECONDS)

    def _compile_and_run(self, setup: Setup, job: Job) -> None:
        if setup.guide and not setup.guide.profile:
            self._record(setup, setup.guide, job)
            if not setup.guide.profile:
                return
        self._try(setup, job)

    def _record(self, setup: Setup, guide: Guide, job: Job) -> None:
        """Fill in the profile, from a run without one. That run is then there to compare with."""
        plain = replace(setup, guide=None)
        if not (self.trial and self.trial.setup == plain):
            self._try(plain, job)
        if not (trial := self.trial) or trial.setup != plain or job.is_replaced:
            return
        job.report("Recording a profile")
        try:
            guide.profile = record_profile(trial.program, trial.result, stop=job.stop)
        except sim.Stopped:
            if not job.is_replaced:
                self._show_error(InputError(UNRECORDED), "isalab-unlinked")
        except InputError as error:
            self._show_error(error, "isalab-unlinked")

    def _try(self, setup: Setup, job: Job) -> None:
        try:
            build = Build(setup, setup.compile())
        except InputError as error:
            self._show_error(error, "isalab-uncompiled")
            return
        if job.is_replaced:
            return
        self._show_build(build)
        job.report("Linking")
        try:
            program = link_program(build.code)
        except InputError as error:
            self._show_error(error, "isalab-unlinked")
            self.tabs.offer("outcome", build)
            return
        job.report("Simulating")
        stdin = Input(setup.stdin)
        result = setup.run(program, job, stdin)
        if not job.is_replaced:
            lacked_input, earlier = stdin.was_read and not setup.stdin, self._last_complete()
            self._show_trial(Trial(setup, build.code, program, result, lacked_input, earlier))

    def _last_complete(self) -> Trial | None:
        if self.trial and not self.trial.is_complete:
            return self.trial.earlier
        return self.trial and replace(self.trial, earlier=None)

    def _show_error(self, error: InputError, state: str) -> None:
        """The last good result stays, and `state` says how much of it is dimmed."""
        self.add_class(state)
        placeless = Diagnostic(NOWHERE, "error", str(error).split("error: ")[-1])
        problem = getattr(error, "diagnostic", placeless)
        with DRAWING:
            self.source.show_problem(problem)
            if not self.trial:
                self.figures.value = not_run_html(problem.message)

    def _show_build(self, build: Build) -> None:
        with DRAWING:
            self.build = build
            self.remove_class("isalab-uncompiled").remove_class("isalab-unlinked")
            self.assembly.show_build(build)
            self.slider.show([*build.code.stages.values()])
            self.source.show_build(build)
        self.tabs.offer("build", build)

    def _show_trial(self, trial: Trial) -> None:
        with DRAWING:
            self.trial = trial
            self.figures.value = figures_html(trial)
            self.assembly.show_trial(trial)
            self.source.show_trial(trial)
        self.tabs.offer("trial", trial)
        self.tabs.offer("outcome", trial)
        self.tabs.offer("result", trial.result)


def _pipeline_view(selection: Selection) -> ipywidgets.Widget:
    from isalab.ui.pipeline import PipelineView  # here, since Bokeh is slow to import

    return PipelineView(selection=selection)


def _layout_view(selection: Selection) -> ipywidgets.Widget:
    from isalab.ui.explorer.layout import LayoutView

    return LayoutView(selection=selection)


def _cache_view(selection: Selection) -> ipywidgets.Widget:
    from isalab.ui.caches import CacheView

    return CacheView(selection=selection)

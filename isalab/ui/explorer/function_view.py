"""What the views of one function share: choosing the function, and drawing it on a thread."""

from collections.abc import Mapping

import ipywidgets

from isalab.compiler import AnyFunction
from isalab.compiler.compilation import Compilation
from isalab.diagnostics import Origin
from isalab.gimple import ir as gimple
from isalab.ui.controls import Quiet, offer
from isalab.ui.explorer.trial import Build, Trial
from isalab.ui.markup import faint
from isalab.ui.panes.sheet import Sheet
from isalab.ui.selection import Selection
from isalab.ui.work import Work


def origins_in(fn: AnyFunction) -> list[Origin]:
    code = fn.statements() if isinstance(fn, gimple.Function) else fn.insns()
    return [fn.origin, *(each.origin for each in code)]


class FunctionView(ipywidgets.VBox):  # type: ignore[misc]
    """Shows the function that holds the selected line, or else the one that takes most cycles."""

    def __init__(self, selection: Selection, *controls: ipywidgets.Widget) -> None:
        self.selection, self.work = selection, Work()
        self.sheet = Sheet(selection).add_class("isalab-tall")
        self.function = ipywidgets.Dropdown(description="Function")
        row = ipywidgets.HBox([self.function, *controls, self.work]).add_class("isalab-controls")
        super().__init__([row, self.sheet])
        self._build: Build | None = None
        self._origins: dict[str, set[tuple[str, int]]] = {}  # the lines in each function
        self._kept: dict[str, Mapping[str, AnyFunction]] = {}  # by stage
        self._kept_for: Compilation | None = None
        self._quiet = Quiet()
        for control in self.function, *controls:
            control.observe(lambda _: self.redraw(), "value")
        selection.observe(lambda _: self._follow_selection(), "origin")

    def stage(self, build: Build) -> str:
        """The stage whose functions are shown."""
        raise NotImplementedError

    def draw(self, build: Build, fn: AnyFunction) -> tuple[str, list[Origin]]:
        """HTML for a sheet, and its origins."""
        raise NotImplementedError

    def show(self, build: Build) -> None:
        self._build = build
        self.redraw()

    def redraw(self) -> None:
        if (build := self._build) and not self._quiet:
            self.work.start("Drawing", lambda _job: self._draw(build))

    def _functions(self, build: Build, stage: str) -> Mapping[str, AnyFunction]:
        """They are compiled afresh, which takes seconds in a large program, so two stages stay."""
        if self._kept_for is not build.code:
            self._kept, self._kept_for = {}, build.code
        if stage not in self._kept:
            self._kept = dict([*self._kept.items()][-1:]) | {stage: build.code.functions(stage)}
        return self._kept[stage]

    def _draw(self, build: Build) -> None:
        functions = self._functions(build, self.stage(build))
        self._origins = {
            n: {o[:2] for o in origins_in(fn) if o.line} for n, fn in functions.items()
        }
        costs = build.result.by_function() if isinstance(build, Trial) else {}
        hottest = [name for name in costs if name in functions]
        choices = [self.function.value, *self._holders(), *hottest, *functions]
        with self._quiet:
            offer(self.function, functions, next((n for n in choices if n in functions), None))
        if name := self.function.value:
            self.sheet.write(*self.draw(build, functions[name]))
        else:
            self.sheet.write(faint("The program has no function in C."))

    def _holders(self) -> list[str]:
        """After inlining, several functions may hold the selected line."""
        return [name for name, lines in self._origins.items() if self.selection.origin[:2] in lines]

    def _follow_selection(self) -> None:
        holders = self._holders()
        if holders and self.function.value not in holders:
            self.function.value = holders[0]

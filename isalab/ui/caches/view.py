"""The cache view's widget: its controls, and one page at a time.

Every change starts one job, which reads the controls, replays the run if the cache is new, and
draws. So there is one thread that touches the report, and the newest request always wins.
"""

from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets
import numpy as np
from numpy.typing import NDArray

from isalab.cache import Config, configure
from isalab.cache.analysis import MISSES
from isalab.cache.config import CHOICES, parse_size, size_text
from isalab.cache.model import HIT
from isalab.cache.stepper import Stepper, Stretch, Wanted
from isalab.cache.trace import Addresses
from isalab.diagnostics import InputError, Origin
from isalab.presentation.glossary import explained, meaning, term
from isalab.sim import Result
from isalab.ui import theme
from isalab.ui.caches import charts
from isalab.ui.caches.report import BLOCKS, SIDES, SIZES, Report, miss_ratios, trace
from isalab.ui.caches.step import step_html
from isalab.ui.controls import Quiet, button, caption, row, toggles
from isalab.ui.plot import Mark, Plot
from isalab.ui.runs import check_timed, stoppable
from isalab.ui.selection import Selection
from isalab.ui.work import Job, Task, Work

CSS = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
PAGES = {
    "lines": ("By line", "The C lines that [miss] most. Click one to select it."),
    "owners": ("By owner", "The [owners] that [miss] most. Click one for its worst line."),
    "evictions": ("Evictions", "Misses on [blocks] that had been cached, by who [evicted] them."),
    "map": ("Set map", "The [sets] that each [owner] uses. Those in one column compete."),
    "step": ("Step", "One [reference] at a time, and the cache as that reference leaves it."),
    "sizes": ("Sizes", "The same [references] in other caches. Click a point to try it."),
}
OFFERED: dict[str, list[Any]] = {
    "size": SIZES,
    "block": BLOCKS,
    "ways": [1, 2, 4, 8, 16],
    "replace": list(CHOICES["replace"]),
}
SETTING_TERMS = {"size": "cache size", "block": "block", "ways": "way", "replace": "replacement"}
SIDE_TOGGLES = {
    "l1d": ("Data", "The first-level cache for loads and stores"),
    "l1i": ("Instructions", "The first-level cache for code"),
}


class CacheView(theme.Panel):
    """Where a run's first-level cache misses come from.

    `side` is "l1d" or "l1i", and `page` a key of PAGES. `size`, `block`, `ways` and `replace` try
    another cache than the machine's on the same references.
    """

    def __init__(
        self,
        result: Result | None = None,
        selection: Selection | None = None,
        side: str = "l1d",
        page: str = "lines",
        **settings: int | str,
    ) -> None:
        for name, value, known in [("side", side, [*SIDES]), ("page", page, [*PAGES])]:
            if value not in known:
                raise InputError(f"{name}: {value!r} is not one of {', '.join(known)}")
        if unknown := settings.keys() - OFFERED.keys():
            raise InputError(f"{min(unknown)}: a cache view takes {', '.join(OFFERED)}")
        for name in settings.keys() & {"size", "block"}:
            settings[name] = parse_size(name, settings[name])
        self.selection = selection or Selection()
        self.result: Result | None = None
        self.report: Report | None = None
        self.work = Work()
        # Each figure keeps its own widget, hidden when it is not wanted, so it is drawn only once.
        self._plots: dict[Any, Plot] = {}
        self._shelf = ipywidgets.VBox()
        self._changes: dict[str, dict[str, Any]] = {"l1d": {}, "l1i": {}, side: settings}
        self._chart: charts.Chart | None = None
        self._request: object = None  # what the report was made for
        self._has_stepped = False
        self._quiet = Quiet()
        super().__init__([*self._controls(side, page), self.work, self._shelf, self.text], CSS)
        self.selection.observe(self._redraw, "origin")
        if result is not None:
            self.show(result)

    _ranking = cached_property(lambda _: charts.Ranking())
    _set_map = cached_property(lambda _: charts.SetMap())
    _curves = cached_property(lambda _: charts.Curves())

    def _controls(self, side: str, page: str) -> list[ipywidgets.Widget]:
        self.side, self.page = toggles(SIDE_TOGGLES, side), toggles(PAGES, page)
        self.by_block = ipywidgets.Checkbox(
            description="by basic block", indent=False, tooltip=meaning("basic block")
        )
        self.settings = {
            name: ipywidgets.Dropdown(description=name, tooltip=meaning(its_term))
            for name, its_term in SETTING_TERMS.items()
        }
        self.number = ipywidgets.IntText(description="reference", tooltip="Counted from 0")
        self.summary, self.caption, self.text = (ipywidgets.HTML() for _ in range(3))
        self.side.observe(self._begin, "value")
        self.by_block.observe(self._redraw, "value")
        self.page.observe(self._redraw, "value")
        self.number.observe(self._number_changed, "value")
        for dropdown in self.settings.values():
            dropdown.observe(self._setting_changed, "value")
        self._reset = button("Reset", "Go back to the machine's own cache", lambda: self._try({}))
        steps = [
            button("Back", "The reference before", lambda: self._step(-1)),
            button("Next", "The next reference", lambda: self._step(1)),
            button("Next miss", "The next reference that misses", lambda: self._seek(is_miss)),
            button("Next on line", "The selected line's next one", self._seek_line),
        ]
        self._stepping = row(*steps, self.number)
        self._stepping.layout.display = "none"
        top = row(
            self.side, *self.settings.values(), self._reset, self.by_block, self.export_control
        )
        return [top, self.summary, row(self.page, self.caption), self._stepping]

    def show(self, result: Result) -> None:
        """Take a new run. What the user changed in the cache's settings stays changed."""
        check_timed(result, "cache")
        self.result = result
        self._begin()

    def _begin(self, change: object = None) -> None:
        self._has_stepped = False
        self._redraw()

    def _machines_cache(self) -> dict[str, Any]:
        assert self.result and self.result.machine
        level = self.result.machine.caches[self.side.value]
        return {name: getattr(level, name) for name in OFFERED}

    def _setting_changed(self, change: Any) -> None:
        if not self._quiet:
            self._try(self._changes[self.side.value] | {change.owner.description: change.new})

    def _try(self, changes: dict[str, Any]) -> None:
        self._changes[self.side.value] = changes
        self._redraw()

    def _marks(self) -> list[Mark]:
        return self._chart.marks() if self._chart else []

    def _tapped(self, name: str, x: float, y: float) -> None:
        picked = self._chart.pick(name, x, y) if self._chart else None
        if isinstance(picked, Config):
            self._try({field: getattr(picked, field) for field in OFFERED})
        elif isinstance(picked, Origin) and picked.line:
            self.selection.origin = picked

    def _redraw(self, change: object = None) -> None:
        if self.result:
            self._start(self._draw_and_prepare)

    def _start(self, task: Task) -> None:
        def stopped() -> None:
            self.caption.value = "Stopped. Change a setting or the page to start again."

        self.work.start("Replaying the run", stoppable(task, stopped))

    def _analysed(self, job: Job) -> Report:
        """The report for the present controls, made if need be."""
        assert self.result
        side, settings = self.side.value, self._machines_cache() | self._changes[self.side.value]
        request = (self.result, side, settings, self.by_block.value)
        if self.report and request == self._request:
            return self.report
        self.report, self._request = None, request
        self._show_body(None)
        self._show_settings(settings)
        self.summary.value = "&nbsp;<br>&nbsp;"
        config = configure(**settings)
        self.report = report = Report(request[0], side, config, request[3], job)
        self._job = job
        self._stepper = Stepper(config, lambda: trace(report.result, side, lambda: self._job))
        self._ratios: dict[Config, float] = {}
        self.summary.value = self._summary_html(report)
        return report

    def _show_settings(self, settings: dict[str, Any]) -> None:
        self._reset.disabled = settings == self._machines_cache()
        for name, dropdown in self.settings.items():
            label = size_text if name in ("size", "block") else str
            values = sorted({*OFFERED[name], settings[name]})
            options = [(label(value), value) for value in values]
            self._quiet.set(dropdown, options=options, value=settings[name])
        self.by_block.layout.display = None if self.side.value == "l1i" else "none"

    def _summary_html(self, report: Report) -> str:
        machine, counts = report.result.machine, report.counts
        assert machine
        misses, references = counts["demand_misses"], counts["demand_fetches"]
        kinds = ", ".join(f"{counts[kind]:,} {term(f'{kind} miss', kind)}" for kind in MISSES)
        name = f"{escape(machine.name)}'s {SIDES[report.side]} cache"
        is_own = report.config == configure(**self._machines_cache())
        parameters = {field: machine.parameters[f"{report.side}.{field}"] for field in OFFERED}
        if not is_own:
            name = f"{name}, altered"
        elif not all(parameter.source for parameter in parameters.values()):
            origins = "\n".join(f"{field} is {p.provenance}" for field, p in parameters.items())
            name += f", {explained('partly assumed', origins)}"
        return (
            f"<b>{misses:,} {term('misses')}</b> in {references:,} {term('references')} "
            f"({misses / max(1, references):.2%}): {kinds}.<br>"
            f'<span class="isalab-faint">{term("Simulated")}: {name}.</span>'
        )

    def _draw_and_prepare(self, job: Job) -> None:
        """A figure takes longest to make the first time, so that is done before it is asked for."""
        self._draw(job)
        if not job.stop.is_set():
            self._plot_of(self._set_map.plot)
            self._plot_of(self._curves.layout)

    def _draw(self, job: Job) -> None:
        report, page = self._analysed(job), self.page.value
        self.caption.value = caption(PAGES[page][1])
        self._stepping.layout.display = None if page == "step" else "none"
        if report.references.empty:
            self._show_body("The run made no references to this cache.")
        elif page == "step" and not self._has_stepped:
            # The start-up code's references are of little interest, so begin with the program's.
            is_selected = len(report.pcs_of(self.selection.origin))
            line = self.selection.origin if is_selected else report.worst_line(report.references)
            self._show_step(job, 0, is_among(report.pcs_of(line)))
        elif page == "step":
            self._show_step(job, self.number.value)
        elif page == "sizes":
            self._ratios = self._ratios or miss_ratios(
                report.result, report.side, report.config, job
            )
            self._show_body(self._curves.chart(self._ratios, report.config))
        elif page == "map":
            self._show_body(self._set_map.chart(report, self.selection.origin))
        elif page == "evictions" and report.evictions.empty:
            self._show_body("No block was needed again after it had been evicted.")
        else:
            self._show_body(self._ranking.chart(report, page, self.selection.origin))

    def _show_body(self, body: charts.Chart | str | None) -> None:
        """A chart or some HTML. With None, what is there fades until it is replaced."""
        (self.add_class if body is None else self.remove_class)("isalab-stale")
        self._chart = body if isinstance(body, charts.Chart) else None
        if body is None:
            return
        self.text.value = body if isinstance(body, str) else body.key
        figure = self._chart and self._chart.figure
        if self._chart:
            self._plot_of(figure).show(figure, self._chart.changes)
        for its_figure, plot in self._plots.items():
            plot.layout.display = "grid" if its_figure is figure else "none"

    def _plot_of(self, figure: Any) -> Plot:
        if figure not in self._plots:
            plot = self._plots[figure] = Plot("Chart of cache misses", self._tapped, self._marks)
            plot.layout.display = "none"
            plot.show(figure)
            self._shelf.children = [*self._plots.values()]
        return self._plots[figure]

    def _step(self, by: int) -> None:
        self.number.value += by  # so that quick clicks add up

    def _number_changed(self, change: object) -> None:
        if not self._quiet:
            self._has_stepped = True
            self._redraw()

    def _seek(self, wanted: Wanted) -> None:
        self._start(lambda job: self._show_step(job, self.number.value + 1, wanted))

    def _seek_line(self) -> None:
        if self.report and len(pcs := self.report.pcs_of(self.selection.origin)):
            self._seek(is_among(pcs))
        else:
            self.caption.value = "First select a line that uses this cache, on the page By line."

    def _show_step(self, job: Job, number: int, wanted: Wanted | None = None) -> None:
        report, self._job = self._analysed(job), job
        if not wanted:
            number = min(max(number, 0), report.counts["demand_fetches"] - 1)
        step = self._stepper.find(number, wanted)
        if not step:
            self.caption.value = "There is no later one."
        elif not job.is_replaced:
            self._show_body(step_html(report, step))
            self._has_stepped = True
            self._quiet.set(self.number, value=step.number)


def is_among(pcs: Addresses) -> Wanted:
    return lambda stretch: np.isin(stretch.pcs, pcs)


def is_miss(stretch: Stretch) -> NDArray[np.bool_]:
    return np.not_equal(stretch.events.outcomes, HIT)

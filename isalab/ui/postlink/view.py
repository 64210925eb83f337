"""The post-link view's widget: its controls, and one page at a time.

Every change starts one job, which reads the controls and draws, so the newest request always wins.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import ipywidgets

from isalab.diagnostics import InputError, did_you_mean, printable
from isalab.postlink import Optimised
from isalab.postlink.options import FEWEST_OFFSET_BITS
from isalab.presentation.glossary import meaning
from isalab.ui import theme
from isalab.ui.controls import button, caption, row, toggles
from isalab.ui.markup import faint, text
from isalab.ui.postlink.chains import FUNCTIONS, Chains
from isalab.ui.postlink.ends import Ends
from isalab.ui.postlink.file import file_html
from isalab.ui.postlink.graphs import Drawing, heaviest
from isalab.ui.postlink.reach import reach_html
from isalab.ui.work import Job, Work

CSS = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
PAGES = {
    "file": (
        "File",
        "The [sections] of the [ELF] file. Gaps pad it to whole pages.",
    ),
    "calls": ("Calls", "The heaviest calls left after [inlining]. A stronger colour runs more."),
    "chains": ("Chains", "[Chains] merging. Thick green [edges] join neighbours in a chain."),
    "ends": ("Two ends", "Each [part] goes to the north or the south end."),
    "branches": ("Branches", "How far each conditional branch goes, before any [repair]."),
}
MOST_CALLS, MOST_BITS = 60, 21


class PostlinkView(theme.Panel):
    """How `postlink.optimise` laid a program out. Give one result, or a dict of them to compare.

    `page` is a key of PAGES. `function` is the one whose blocks are chained, in place of the
    functions themselves, and `bits` the width of a branch's offset.
    """

    def __init__(
        self,
        result: Optimised | Mapping[str, Optimised],
        page: str = "file",
        function: str = FUNCTIONS,
        bits: int = 16,
    ) -> None:
        self.results = dict(result) if isinstance(result, Mapping) else {"this layout": result}
        _check(self.results, page, function, bits)
        # What takes time to prepare is kept, so that a slider only draws.
        self._chains, self._ends, self._calls = cache(Chains), cache(Ends), cache(_calls_html)
        self.work, self.picture, self.caption = Work(), ipywidgets.HTML(), ipywidgets.HTML()
        self.picture.add_class("isalab-postlink-page")
        self.summary = ipywidgets.HTML()
        self._make_controls(page, function, bits)
        first = row(self.page, self.caption, self.export_control)
        super().__init__([first, row(*self._controls(), self.work), self.picture], CSS)
        self.add_class("isalab-postlink")
        self._redraw()

    @property
    def result(self) -> Optimised:
        return self.results[self.layout_name.value]

    def _make_controls(self, page: str, function: str, bits: int) -> None:
        self.page = toggles(PAGES, page)
        self.layout_name = ipywidgets.Dropdown(
            options=list(self.results),
            description="layout",
            tooltip="Which of the results is drawn",
        )
        self.function = ipywidgets.Dropdown(
            options=_subjects(self.results),
            value=function,
            description="chain",
            tooltip=meaning("chain"),
        )
        self.calls = ipywidgets.IntSlider(
            20, 1, MOST_CALLS, description="edges", tooltip=meaning("edge")
        )
        self.merge = ipywidgets.IntSlider(0, 0, description="step")
        self.placing = ipywidgets.IntSlider(1, 0, description="step")
        self.bits = ipywidgets.IntSlider(
            bits,
            FEWEST_OFFSET_BITS,
            MOST_BITS,
            description="offset bits",
            tooltip=meaning("branch offset"),
        )
        self._back = button("Back", "The step before", lambda: self._step(-1))
        self._next = button("Next", "The next step", lambda: self._step(1))
        self.function.observe(lambda _: setattr(self.merge, "value", 0), "value")
        sliders = self.calls, self.merge, self.placing, self.bits
        for control in self.page, self.layout_name, self.function, *sliders:
            control.observe(self._redraw, "value")

    def _controls(self) -> dict[ipywidgets.Widget, tuple[str, ...]]:
        """Each with the pages that show it."""
        return {
            self.layout_name: tuple(PAGES) if len(self.results) > 1 else (),
            self.summary: ("file",),
            self.function: ("chains",),
            self._back: ("chains", "ends"),
            self._next: ("chains", "ends"),
            self.calls: ("calls",),
            self.merge: ("chains",),
            self.placing: ("ends",),
            self.bits: ("branches",),
        }

    def _step(self, by: int) -> None:
        (self.merge if self.page.value == "chains" else self.placing).value += by

    def _redraw(self, _change: object = None) -> None:
        for control, pages in self._controls().items():
            control.layout.display = None if self.page.value in pages else "none"
        self.caption.value = caption(PAGES[self.page.value][1])
        self.work.start("Drawing", self._draw)

    def _draw(self, _job: Job) -> None:
        self.picture.value = self._html(self.page.value, self.result)

    def _html(self, page: str, result: Optimised) -> str:
        if page == "file":
            self.summary.value = text(result.summary)
            return file_html(result)
        if page == "calls":
            self.calls.max = min(MOST_CALLS, len(heaviest(result.call_graph))) or 1
            return self._calls(result, self.calls.value)
        if page == "chains":
            if self.function.value and self.function.value not in result.block_graphs:
                return faint("The blocks of this function were not reordered in this layout.")
            chains = self._chains(result, self.function.value)
            self.merge.max = len(chains.merges)
            return chains.html(self.merge.value)
        if page == "ends":
            ends = self._ends(result)
            self.placing.max = len(ends.placings)
            return ends.html(self.placing.value)
        return reach_html(self.results, result, self.bits.value)


def _calls_html(result: Optimised, count: int) -> str:
    edges = heaviest(result.call_graph)[:count]
    if not edges:
        return faint("No call is known to run: there was no profile, or every pass was off.")
    return Drawing(result.call_graph, edges).svg({})


def _subjects(results: Mapping[str, Optimised]) -> list[tuple[str, str]]:
    """What can be chained, with the busiest function first."""
    counts = {
        name: result.call_graph.counts.get(name, 0)
        for result in results.values()
        for name in result.block_graphs
    }
    names = sorted(counts, key=counts.__getitem__, reverse=True)
    return [("the functions", FUNCTIONS), *((f"blocks of {printable(n)}", n) for n in names)]


def _check(results: Mapping[str, Optimised], page: str, function: str, bits: int) -> None:
    if not results or not all(isinstance(each, Optimised) for each in results.values()):
        raise InputError("error: give what isalab.postlink.optimise returns, or a dict of those")
    if page not in PAGES:
        raise InputError(f"page: {page!r} is not one of {', '.join(PAGES)}")
    if bits not in range(FEWEST_OFFSET_BITS, MOST_BITS + 1):
        raise InputError(f"bits: {bits!r} is not from {FEWEST_OFFSET_BITS} to {MOST_BITS}")
    if function not in (known := [name for _, name in _subjects(results)]):
        hint = did_you_mean(str(function), known)
        raise InputError(f"function: no blocks of {function!r} were reordered{hint}")

"""The tabs under the explorer. A view is made when first opened, and updated only while open."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import ipywidgets
from traitlets import Int, List

from isalab.ui.controls import check_name
from isalab.ui.drawn import DRAWING, Drawn, script
from isalab.ui.markup import faint
from isalab.ui.selection import Selection
from isalab.ui.theme import Panel
from isalab.ui.work import Job, Work

# "outcome" is the trial, or the build if that cannot be linked.
Subject = Literal["setup", "build", "outcome", "trial", "result"]


@dataclass
class Page:
    title: str
    make: Callable[[Selection], Any]  # gives a widget with a `show` method
    subject: Subject  # what `show` is given
    help: str
    begins_group: bool = False
    view: Any = None
    shown: object = None
    selection: Selection = field(default_factory=Selection)  # follows the explorer's while open


class TabBar(Drawn):
    _esm = script(__file__)
    css_class = "isalab-tab-bar"
    pages: List[dict[str, object]] = List().tag(sync=True)
    index = Int().tag(sync=True)

    def __init__(self, pages: list[Page]) -> None:
        super().__init__()
        self.pages = [
            {"title": page.title, "help": page.help, "begins_group": page.begins_group}
            for page in pages
        ]


class TabView(Panel):
    """Holds the open tab, so that it can be exported alone."""


class Tabs(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, pages: list[Page], first: str, selection: Selection) -> None:
        self.pages = {page.title: page for page in pages}
        self.selection, self.work = selection, Work()
        self._latest: dict[Subject, object] = {}
        self._waiting = ipywidgets.HTML(faint("The program has not run yet."))
        self.last_view = first  # what a saved explorer opens at, though Save was open to save it
        self._boxes: dict[str, ipywidgets.VBox] = {}
        self.bar, self._body = TabBar(pages), ipywidgets.VBox([self.work, self._waiting])
        self.panel = TabView([self._body])
        self.panel.add_class("isalab-tab-body")
        super().__init__([self.bar, self.panel])
        self.add_class("isalab-tabs")
        self.select(first)
        self.bar.observe(self._opened, "index")
        selection.observe(lambda _: self._pass_selection_down(), "origin")
        for page in pages:
            page.selection.observe(lambda c: setattr(selection, "origin", c.new), "origin")

    @property
    def page(self) -> Page:
        """The one that is open."""
        return [*self.pages.values()][self.bar.index]

    def select(self, title: str) -> None:
        check_name("tab", title, self.pages)
        self.bar.index = [*self.pages].index(title)
        self._refresh()

    def slider_moved(self) -> None:
        """Tell the open view, if it follows the slider. Others hear when they are opened."""
        if hasattr(view := self.page.view, "slider_moved"):
            view.slider_moved()

    def offer(self, subject: Subject, value: object) -> None:
        self._latest[subject] = value
        self._refresh()

    def _opened(self, _change: object) -> None:
        self.last_view = self.last_view if self.page.title == "Save" else self.page.title
        if self.page.subject == "setup":
            self.page.shown = None  # these are quick to draw, and Save tells of the other tabs
        self._refresh()
        self.slider_moved()

    def _pass_selection_down(self) -> None:
        self.page.selection.origin = self.selection.origin

    def _refresh(self) -> None:
        with DRAWING:
            page = self.page
            if page.title not in self._boxes:
                self._boxes[page.title] = ipywidgets.VBox()
                self._body.children += (self._boxes[page.title],)
            for title, box in self._boxes.items():
                box.layout.display = None if title == page.title else "none"
            self._dress()
            self._pass_selection_down()
        if page.view is None or page.shown is not self._latest.get(page.subject):
            self.work.start(f"Drawing the {page.title} tab", partial(self._show, page))

    def _dress(self) -> None:
        """A view that can stand alone has an Export button of its own."""
        page = self.page
        self.panel.export_control.layout.display = "none" if isinstance(page.view, Panel) else None
        self._waiting.layout.display = "none" if page.subject in self._latest else None

    def _show(self, page: Page, _job: Job) -> None:
        if page.view is None:
            page.view = page.make(page.selection)
            self._boxes[page.title].children = [page.view]
            self._dress()
        latest = self._latest.get(page.subject)
        if latest is not page.shown:
            page.view.show(latest)
            page.shown = latest

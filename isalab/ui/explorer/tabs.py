"""The tabs under the explorer. A view is made when first opened, and updated only while open."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import ipywidgets

from isalab.diagnostics import InputError, did_you_mean
from isalab.ui.explorer.widgets import faint
from isalab.ui.selection import Selection
from isalab.ui.work import Job, Work

# "outcome" is the trial, or the build if that cannot be linked.
Subject = Literal["setup", "build", "outcome", "trial", "result"]


@dataclass
class Page:
    title: str
    make: Callable[[Selection], Any]  # gives a widget with a `show` method
    subject: Subject  # what `show` is given
    view: Any = None
    shown: object = None
    selection: Selection = field(default_factory=Selection)  # follows the explorer's while open


class Tabs(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, pages: list[Page], first: str, selection: Selection) -> None:
        self.pages = {page.title: page for page in pages}
        self.selection, self.work = selection, Work()
        self._latest: dict[Subject, object] = {}
        self._waiting = ipywidgets.HTML(faint("The program has not run yet."))
        self.bar = ipywidgets.Tab([ipywidgets.VBox() for _ in pages], titles=[*self.pages])
        super().__init__([self.bar, self.work])
        self.add_class("isalab-tabs")
        self.select(first)
        self.bar.observe(lambda _: self._refresh(), "selected_index")
        selection.observe(lambda _: self._pass_selection_down(), "origin")
        for page in pages:
            page.selection.observe(lambda c: setattr(selection, "origin", c.new), "origin")

    @property
    def page(self) -> Page:
        """The one that is open."""
        return self.pages[self.bar.titles[self.bar.selected_index]]

    def select(self, title: str) -> None:
        if title not in self.pages:
            hint = did_you_mean(title, self.pages) or f"; there are {', '.join(self.pages)}"
            raise InputError(f"error: no tab is called '{title}'{hint}")
        self.bar.selected_index = self.bar.titles.index(title)
        self._refresh()

    def offer(self, subject: Subject, value: object) -> None:
        self._latest[subject] = value
        self._refresh()

    def _pass_selection_down(self) -> None:
        self.page.selection.origin = self.selection.origin

    def _refresh(self) -> None:
        self._pass_selection_down()
        page = self.page
        if page.view is None or page.shown is not self._latest.get(page.subject):
            self.work.start(f"Drawing the {page.title} tab", self._show)

    def _show(self, _job: Job) -> None:
        page = self.page
        if page.view is None:
            page.view = page.make(page.selection)
        latest = self._latest.get(page.subject)
        waiting = [self._waiting] if latest is None else []
        self.bar.children[self.bar.titles.index(page.title)].children = [*waiting, page.view]
        if latest is not page.shown:
            page.shown = latest
            page.view.show(latest)

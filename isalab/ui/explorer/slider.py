"""The slider over the passes."""

from itertools import pairwise
from typing import Any

from traitlets import Int, List

from isalab.listing import Listing
from isalab.ui.explorer import changes
from isalab.ui.explorer.listing_pane import ListingPane
from isalab.ui.explorer.widgets import Drawn, script

TITLES = {"gimple": "GIMPLE", "rtl": "RTL", "assembly": "Assembly"}


class PassSlider(Drawn):
    """One stop for each stage. It shows the chosen stage in a pane, with what its pass changed."""

    _esm = script("slider")
    css_class = "isalab-slider"
    stops: List[dict[str, Any]] = List().tag(sync=True)
    index = Int().tag(sync=True)

    def __init__(self, pane: ListingPane, stage: str) -> None:
        super().__init__()
        self.pane = pane
        self.marks_changes = True
        self.wanted = stage  # kept while a switch takes that stage away
        self._stages: list[Listing] = []
        self._is_showing = False
        self.observe(self._moved, "index")

    @property
    def stage(self) -> Listing:
        return self._stages[min(self.index, len(self._stages) - 1)]

    def select(self, stage: str) -> None:
        """Go to a stage by its name, now or once the program has it."""
        self.wanted = stage
        if stage in (names := [each.name for each in self._stages]):
            self.index = names.index(stage)

    def show(self, stages: list[Listing]) -> None:
        names = [stage.name for stage in stages]
        earlier = [stage.name for stage in self._stages[: self.index + 1]]
        choices = [self.wanted, *reversed(earlier), names[0]]
        with self.hold_sync():
            self._stages, self._is_showing = stages, True
            self.stops = [_stop(old, new) for old, new in pairwise([None, *stages]) if new]
            self.index = names.index(next(name for name in choices if name in names))
            self._is_showing = False
        self.draw()

    def _moved(self, _change: object) -> None:
        if self._stages and not self._is_showing:
            self.wanted = self.stage.name
            self.draw()

    def draw(self) -> None:
        if not self._stages:
            return
        new = self.stage
        old = self._stages[self.index - 1] if self.index else None
        lines, note = changes.unmarked(new.lines), ""
        if old and old.language != new.language:
            note = f"made from {TITLES[old.language]}"
        elif old == new:
            note = "changed nothing"
        elif old and self.marks_changes:
            lines = changes.marked(old.lines, new.lines)
            note = changes.tally(lines)
        with self.pane.hold_sync():
            self.pane.heading = TITLES[new.language] + (f" after {new.name}" if old else "")
            self.pane.note, self.pane.footer = note, new.help
            tips = [f"was: {line.was.strip()}" if line.was else "" for line in lines]
            self.pane.show(lines, new.language, tips)


def _stop(old: Listing | None, new: Listing) -> dict[str, Any]:
    added = removed = 0.0
    if old and old.language == new.language and old != new:
        # The square root lets a change of one line be seen beside a change of most.
        counts = changes.weigh(old.lines, new.lines)
        added, removed = (round(min(1, count / len(new.lines)) ** 0.5, 2) for count in counts)
    return {
        "name": new.name,
        "language": new.language,
        "begins": "" if old and old.language == new.language else TITLES[new.language],
        "label": new.name + ": no change" * (old == new),
        "help": new.help,
        "added": added,
        "removed": removed,
        "is_idle": old == new,
    }

"""The slider over the passes."""

from collections import Counter
from functools import lru_cache, partial
from itertools import pairwise
from typing import Any

from traitlets import Int, List

from isalab.listing import Listing
from isalab.presentation.glossary import meaning
from isalab.ui.controls import Quiet
from isalab.ui.drawn import DRAWING, Drawn, script
from isalab.ui.panes import changes
from isalab.ui.panes.listing import ListingPane
from isalab.ui.panes.syntax import TITLES
from isalab.ui.work import Job, Work

MAX_AT_ONCE = 1500  # lines; a longer stage is shown first, and compared on a thread


class PassSlider(Drawn):
    """One stop for each stage. It shows the chosen stage in a pane, with what its pass changed."""

    _esm = script(__file__)
    css_class = "isalab-slider"
    stops: List[dict[str, Any]] = List().tag(sync=True)
    index = Int().tag(sync=True)

    def __init__(self, pane: ListingPane, stage: str) -> None:
        super().__init__()
        self.pane, self.work = pane, Work()
        self.marks_changes = True
        self.wanted = stage  # kept while a switch takes that stage away
        self._stages: list[Listing] = []
        self._quiet = Quiet()
        self.observe(self._moved, "index")

    @property
    def stage(self) -> Listing:
        return self._stages[min(self.index, len(self._stages) - 1)]

    def stage_name(self) -> str:
        return self.stage.name if self._stages else self.wanted

    def select(self, stage: str) -> None:
        """Go to a stage by its name, now or once the program has it."""
        self.wanted = stage
        if stage in (names := [each.name for each in self._stages]):
            self.index = names.index(stage)

    def show(self, stages: list[Listing]) -> None:
        names = [stage.name for stage in stages]
        stops = [_stop(old, new) for old, new in pairwise([None, *stages]) if new is not None]
        with self.hold_sync():
            earlier = [stage.name for stage in self._stages[: self.index + 1]]
            choices = [self.wanted, *reversed(earlier), names[0]]
            self._stages, self.stops = stages, stops
            with self._quiet:
                self.index = names.index(next(name for name in choices if name in names))
            self.draw()

    def _moved(self, _change: object) -> None:
        if self._stages and not self._quiet:
            self.wanted = self.stage.name
            self.draw()

    def draw(self) -> None:
        if not self._stages:
            return
        new, old = self.stage, self._stages[self.index - 1] if self.index else None
        self.work.stop()
        if old is None:
            self._fill_pane(changes.unmarked(new.lines), "")
        elif old.language != new.language:
            self._fill_pane(changes.unmarked(new.lines), f"made from {TITLES[old.language]}")
        elif old == new or not self.marks_changes:
            self._fill_pane(changes.unmarked(new.lines), "changed nothing" * (old == new))
        elif len(new.lines) <= MAX_AT_ONCE:
            self._fill_pane(lines := changes.marked(old.lines, new.lines), changes.tally(lines))
        else:
            self._fill_pane(changes.unmarked(new.lines), "changes not yet marked")
            self.work.start("Marking the changes", partial(self._mark, old, new))

    def _mark(self, old: Listing, new: Listing, job: Job) -> None:
        lines = changes.marked(old.lines, new.lines)
        with DRAWING:
            if not job.stop.is_set():
                self._fill_pane(lines, changes.tally(lines))

    def _fill_pane(self, lines: list[changes.MarkedLine], note: str) -> None:
        stage = self.stage
        with self.pane.hold_sync():
            self.pane.heading = TITLES[stage.language] + f" after {stage.name}" * bool(self.index)
            self.pane.about = meaning(TITLES[stage.language])
            self.pane.note, self.pane.footer = note, stage.help
            self.pane.show(lines, stage.language)


@lru_cache(maxsize=2)  # each stage is compared with the one before it and the one after
def _counted(stage: str) -> Counter[str]:
    return Counter(stage.split("\n"))


def _stop(old: Listing | None, new: Listing) -> dict[str, Any]:
    added = removed = 0.0
    if old and old.language == new.language and old != new:
        # The square root lets a change of one line be seen beside a change of most.
        counts = changes.weigh(_counted(old), _counted(new))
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

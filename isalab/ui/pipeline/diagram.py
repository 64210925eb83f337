"""A pipeline diagram as plain shapes, which the screen, SVG and Kanata all draw from.

x is the cycle and y the row. A stage covers the cycles from its start up to, but not including, its
end, so a one-cycle stage is one unit wide.
"""

from dataclasses import dataclass
from typing import NamedTuple

from isalab.diagnostics import Origin
from isalab.presentation import palette
from isalab.sim import CAUSES, Result, Window
from isalab.ui.runs import line_at, line_label


class Stage(NamedTuple):
    letter: str  # in Kanata, whose viewer draws dependences only to stages with an X in the name
    name: str
    colour: str
    term: str  # in the glossary
    height: float = 1  # this and the pattern tell stages apart without their colours
    pattern: str = "plain"


FETCH = Stage("F", "fetch", palette.SKY, "fetch stage", height=0.7)
WAIT = Stage("W", "wait", palette.ORANGE, "wait stage", height=0.4)
EXECUTE = Stage("X", "execute", palette.BLUE, "execute stage")
MISS = Stage("Xm", "cache miss", palette.VERMILION, "miss stage", pattern="hatched")
LATE = Stage("Xl", "late hit", palette.PURPLE, "late hit", pattern="dotted")
DONE = Stage("D", "done", palette.GREY, "done stage", height=0.15)
COMMIT = Stage("C", "commit", palette.GREEN, "commit")
STAGES = (FETCH, WAIT, EXECUTE, MISS, LATE, DONE, COMMIT)


class Bar(NamedTuple):
    stage: Stage
    start: int
    end: int


class Row(NamedTuple):
    number: int  # of the instruction in the run
    address: int
    text: str
    origin: Origin
    bars: list[Bar]
    stalls: dict[str, int]  # the cycles charged to it, by cause
    tip: str

    @property
    def label(self) -> str:
        return f"{self.origin.line or '':>3}  {self.text}"

    @property
    def note(self) -> str:
        """The stall that it cost the run, under the name of the largest cause."""
        lost = {cause: cycles for cause, cycles in self.stalls.items() if cause != CAUSES[0]}
        return f" +{sum(lost.values())} {max(lost, key=lost.__getitem__)}" if lost else ""


class Arrow(NamedTuple):
    """From the cycle in which a value is ready to that in which its user issues."""

    x_start: int
    y_start: int
    x_end: int
    y_end: int
    was_awaited: bool


@dataclass
class Diagram:
    """Some rows of a window. The rest of the window gives the context: ports and queues."""

    result: Result
    window: Window
    shown: range  # places in the window

    def __post_init__(self) -> None:
        self.rows = [self._row(i) for i in self.shown]
        self.arrows = [arrow for i in self.shown for arrow in self._arrows_to(i)]
        start = min(row.bars[0].start for row in self.rows)
        self.cycles = range(start, self.rows[-1].bars[-1].end)

    @property
    def title(self) -> str:
        return f"{self.window.machine.name}, simulated"

    def chosen_arrows(self, choice: str) -> list[Arrow]:
        """Which are wanted: "all", "none", or those "waited for"."""
        return [a for a in self.arrows if choice == "all" or (choice != "none" and a.was_awaited)]

    def _row(self, i: int) -> Row:
        window, result = self.window, self.result
        number, address = int(window.number[i]), int(window.address[i])
        events = (window.fetch, window.rename, window.issue, window.complete, window.commit)
        fetch, rename, issue, complete, commit = (int(cycles[i]) for cycles in events)
        bars = [
            Bar(FETCH, fetch, rename),
            Bar(WAIT, rename, issue),
            Bar(self._execution(i), issue, min(complete, commit)),
            Bar(DONE, complete, commit),
            Bar(COMMIT, commit, commit + 1),
        ]
        stalls = {cause: int(n) for cause, n in zip(CAUSES, window.cycles[i], strict=True) if n}
        text = " ".join(window.text[i].split())
        charged = ", ".join(f"{cycles} {cause}" for cause, cycles in stalls.items())
        tip = [
            f"#{number:,} at {address:#x}: {text}",
            line_label(result, line_at(result, address)),
            window.explain(i),
            f"Cycles charged to it: {charged or 'none'}.",
        ]
        origin = result.executable.origin_at(address)
        bars = [bar for bar in bars if bar.start < bar.end]
        return Row(number, address, text, origin, bars, stalls, "\n".join(tip))

    def _execution(self, i: int) -> Stage:
        window = self.window
        if window.level[i] > 1:
            return MISS
        latency = window.latency[i]
        return (
            LATE if window.level[i] and window.complete[i] - window.issue[i] > latency else EXECUTE
        )

    def _arrows_to(self, i: int) -> list[Arrow]:
        window, top = self.window, self.shown.start
        arrows = []
        for number in sorted({*window.producers[i].tolist(), int(window.producer[i])} - {-1}):
            if (source := number - int(window.number[0])) in self.shown:
                ready, issue = int(window.complete[source]), int(window.issue[i])
                was_awaited = number == int(window.producer[i])
                arrows.append(Arrow(ready, source - top, issue, i - top, was_awaited))
        return arrows

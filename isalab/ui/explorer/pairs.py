"""The Pairs tab: the dependent instructions that run most, each a click from being one."""

from collections.abc import Callable

import ipywidgets

from isalab.diagnostics import Origin
from isalab.invention.pairs import Pair, candidates, places_text
from isalab.presentation.glossary import marked
from isalab.targets.invention.extension import extend
from isalab.targets.target import Target
from isalab.ui.explorer.trial import Trial
from isalab.ui.markup import bar, explained, faint, table, text
from isalab.ui.panes.sheet import Sheet
from isalab.ui.selection import Selection

ABOUT = (
    "Candidates for a new instruction: in each pair the second reads what the first has set, "
    "within one [basic block]. Try one, and the target gains it; the Target menu leads back."
)
HEADINGS = (
    "Pair",
    explained("Runs", "How often it ran, and its share of all the instructions that ran"),
    explained("Value dies", "The runs in which nothing else reads the value, so the first can go"),
    "As one instruction",
    "",
    explained("Where", "The line at which it ran most"),
)


class PairsView(ipywidgets.VBox):  # type: ignore[misc]
    def __init__(self, selection: Selection, use: Callable[[Target], None]) -> None:
        self.sheet, self._use = Sheet(selection, self._try), use
        self._shown: tuple[Target, list[Pair]] | None = None
        super().__init__([self.sheet])
        self.add_class("isalab-pairs")

    def show(self, trial: Trial) -> None:
        pairs, total = candidates(trial.result), trial.result.instructions
        self._shown = trial.setup.target, pairs
        rows = [_cells(number, pair, total) for number, pair in enumerate(pairs)]
        html = table(HEADINGS, rows, pickable=True) + f'<p class="isalab-faint">{marked(ABOUT)}</p>'
        origins = [Origin(*pair.lines[0], 0) for pair in pairs]
        self.sheet.write(html if rows else faint("No dependent pair ran."), origins)

    def _try(self, number: int) -> None:
        target, pairs = self._shown or (None, [])
        if target and number < len(pairs) and (instruction := pairs[number].instruction):
            self._use(extend(target, instruction))


def _cells(number: int, pair: Pair, total: int) -> list[str]:
    offer = f'<button class="isalab-button" data-press="{number}">Try it</button>'
    if not pair.instruction or not pair.dies:
        reason = "saves nothing" if pair.instruction else "cannot be added"
        offer = f'<span class="isalab-faint">{reason}</span>'
    return [
        f"<code>{text(pair.producer)} \u2192 {text(pair.consumer)}</code>",
        bar(pair.count / total, f"{pair.count:,} ({pair.count / total:.0%})", width=100),
        f"{pair.dies / pair.count:.0%}",
        f"<code>{text(pair.meaning)}</code>",
        offer,
        text(places_text(pair.lines[:1])),
    ]

"""The C loop that the view starts from, and what the compiler finds in it."""

from collections.abc import Callable

import ipywidgets

from isalab.diagnostics import CompileError, Diagnostic, InputError
from isalab.studies.loops import FILE, InnermostLoop, Streams, innermost_loops
from isalab.ui.alias.fields import MAX_ACCESSES
from isalab.ui.explorer.source_pane import SourcePane
from isalab.ui.markup import text
from isalab.ui.selection import Selection


class Editor(SourcePane):
    """The explorer's C pane, with no run behind it."""

    def mark(self, problem: Diagnostic | None) -> None:
        self._problem = problem
        self._draw()


class LoopSource(ipywidgets.VBox):  # type: ignore[misc]
    """An editor, and a choice among the pairs of bases in its innermost loops."""

    def __init__(self, source: str, on_change: Callable[[], None]) -> None:
        self.editor = Editor(Selection(), list)
        self.editor.load({FILE: source})
        self.choice = ipywidgets.Dropdown(tooltip="A loop, and a pair of bases in it")
        self.note = ipywidgets.HTML()
        super().__init__([self.editor, self.choice, self.note])
        self.add_class("isalab-alias-source")
        self._compiled: str | None = None
        self._pairs: list[tuple[InnermostLoop, Streams]] = []
        self._trouble = ""
        self.editor.observe(lambda _: on_change(), "files")
        self.choice.observe(lambda _: on_change(), "index")

    def chosen(self) -> Streams | None:
        """Compile the text if it is new. None if that gives no pair."""
        if (source := self.editor.files[FILE]) != self._compiled:
            self._compile(source)
            self._compiled = source
        return None if self._trouble else self._pairs[self.choice.index or 0][1]

    def _compile(self, source: str) -> None:
        try:
            pairs = _pairs(source)
        except InputError as error:
            self._trouble = str(error).partition("\n")[0]
            self.editor.mark(error.diagnostic if isinstance(error, CompileError) else None)
            return
        self.editor.mark(None)
        self._pairs, self._trouble = pairs, ""
        index = self.choice.index or 0
        with self.choice.hold_sync():
            self.choice.options = [
                f"line {loop.origin.line}: loads from a₁ = {pair.load_base}, "
                f"stores to a₂ = {pair.store_base}"
                for loop, pair in pairs
            ]
            self.choice.index = index if index < len(pairs) else 0

    def explain(self, is_edited: bool) -> None:
        """Say what the table leaves unsaid."""
        if self._trouble:
            said = f"{self._trouble}. The table is as it was."
        elif is_edited:
            said = "The table or the step has been changed, and is no longer this loop's."
        else:
            said = " ".join(_remarks(*self._pairs[self.choice.index or 0]))
        kind = "bad" if self._trouble else "faint"
        self.note.value = said and f'<span class="isalab-{kind}">{text(said)}</span>'


def _pairs(source: str) -> list[tuple[InnermostLoop, Streams]]:
    loops = innermost_loops(source)
    pairs = [(loop, pair) for loop in loops for pair in loop.pairs]
    if not loops:
        raise InputError("There is no loop here that the compiler keeps")
    if not pairs:
        line, reason = loops[0].origin.line, loops[0].reason
        raise InputError(f"The loop at line {line} has nothing to solve: {reason}")
    if not (fitting := [each for each in pairs if len(each[1].written) <= MAX_ACCESSES]):
        raise InputError(f"The loop has more than the {MAX_ACCESSES} accesses that the table holds")
    return fitting


def _remarks(loop: InnermostLoop, pair: Streams) -> list[str]:
    said = []
    if pair.distance is not None:
        said.append(f"The compiler knows that d starts at {pair.distance}.")
    elif pair.is_proved_apart:
        said.append("The compiler proves these apart, and needs no check.")
    if drift := pair.load_step - pair.store_step:
        said.append(
            f"The loads step by {pair.load_step} and the stores by {pair.store_step}, so d changes "
            f"by {drift} on each trip. Every d that the loop passes through must be safe."
        )
    if loop.irregular:
        names = ", ".join(each.spelling for each in loop.irregular[:4])
        said.append(f"Left out, for want of a constant step: {names}.")
    return said

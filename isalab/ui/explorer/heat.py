"""Where the cycles went, as labels for the margin of a pane."""

from collections.abc import Iterator, Mapping, Sequence

from isalab.binary import Executable
from isalab.diagnostics import NOWHERE, Origin
from isalab.presentation.words import counted
from isalab.ui.explorer.trial import Trial
from isalab.ui.panes.changes import MarkedLine
from isalab.ui.panes.listing import Heat


def of_source(trial: Trial, file: str) -> dict[int, Heat]:
    """By line number."""
    costs = {line: cost for (name, line), cost in trial.by_line.items() if name == file}
    notes = {n: counted(cost.instructions, "instruction") for n, cost in costs.items()}
    return _heat({line: cost.cycles for line, cost in costs.items()}, notes, trial)


def of_assembly(trial: Trial, lines: Sequence[MarkedLine]) -> dict[int, Heat]:
    """By position among these lines of the trial's assembly."""
    ran = runs(trial, lines)
    notes = {index: f"run {counted(count, 'time')}" for index, (count, _) in ran.items()}
    return _heat({index: cycles for index, (_, cycles) in ran.items()}, notes, trial)


def runs(trial: Trial, lines: Sequence[MarkedLine]) -> dict[int, tuple[int, int]]:
    """The count and the cycles of each instruction that ran, by its position among the lines."""
    profile = trial.result.profile
    figures = zip(profile.counts.tolist(), profile.cycles.sum(axis=1).tolist(), strict=True)
    ran = dict(zip(profile.addresses.tolist(), figures, strict=True))
    return {index: ran[at] for index, at in addresses(lines, trial.program.executable) if at in ran}


def is_instruction(text: str) -> bool:
    return text.startswith("\t") and not text.startswith(("\t.", "\t#")) and text[-1] != ":"


def addresses(lines: Sequence[MarkedLine], executable: Executable) -> Iterator[tuple[int, int]]:
    """Each instruction's position and address, counting from the label of its function.

    Static functions may share a name, and a line written by hand may become several instructions,
    so a count is believed only where the executable gives that address the same origin.
    """
    starts: dict[str, list[int]] = {}
    for function in executable.functions:
        starts.setdefault(f"{function.name}:", []).append(function.address)
    candidates: list[int] = []
    previous = NOWHERE
    for index, (text, origin, mark, _) in enumerate(lines):
        if mark != "-" and is_instruction(text):
            if origin != previous and previous.line:  # an asm may be more words than lines
                candidates = [_past(previous, at, executable) for at in candidates]
            previous = origin
            if origin.line:
                candidates = [at for at in candidates if executable.origin_at(at) == origin]
            if len(candidates) == 1:
                yield index, candidates[0]
            candidates = [at + 4 for at in candidates]
        elif mark != "-" and text.endswith(":") and not text.startswith((".L", "\t")):
            candidates, previous = starts.get(text, []), NOWHERE


def _past(origin: Origin, address: int, executable: Executable) -> int:
    """The first address from here on that has another origin, or no code."""
    while executable.origin_at(address) == origin and any(address in c for c in executable.code):
        address += 4
    return address


def _heat(cycles: Mapping[int, int], notes: Mapping[int, str], trial: Trial) -> dict[int, Heat]:
    total = trial.result.cycles or 1
    most = max([total / 4, *cycles.values()])  # so that nothing looks hot if the library is
    return {
        key: Heat(
            share=round(count / most, 2),
            label=f"{count / total:.0%}" if count / total >= 0.005 else "",
            title=f"{counted(count, 'cycle')} ({count / total:.1%}), {notes[key]}",
        )
        for key, count in cycles.items()
    }

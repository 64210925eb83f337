"""What a search found, as sentences, tables, charts and the flags that repeat it."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

import pandas as pd

from isalab import targets
from isalab.options import flag
from isalab.presentation.words import counted
from isalab.studies.gains import GAIN
from isalab.studies.report.claims import Estimate
from isalab.studies.report.parts import Chart
from isalab.studies.report.text import plain
from isalab.studies.search.climb import Trial
from isalab.studies.search.judge import is_real
from isalab.studies.search.space import FIXES_LAYOUT, Changes, flags


@dataclass(eq=False, repr=False)
class Tuning:
    program: str
    machine: str
    training_inputs: int  # besides the measuring one
    start: Mapping[str, Any]
    history: Sequence[Trial]
    changes: Changes = field(default_factory=dict)  # the winner's; none if nothing was confirmed
    is_finished: bool = False  # if not, `changes` is the best so far, and may be luck
    gain: Estimate | None = None  # on the measuring input, of `changes` or else of `refused`
    as_linked: float | None = None
    worths: Mapping[str, Estimate | None] = field(default_factory=dict)  # by flag
    refused: Changes = field(default_factory=dict)  # won in training, but not when measured
    error: str = ""  # if that is because it failed

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of `isalab.compile` that build the winner."""
        return {**self.start, **{name.replace("-", "_"): it for name, it in self.changes.items()}}

    @property
    def flags(self) -> str:
        """The same for `isalab cc` and `isalab run`."""
        options = self.options
        target = options.pop("target")
        if not isinstance(target, str):  # the shell needs the file that `Target.save` writes
            target = f"{targets.load(target).label}.toml"
        words = ["--target", target, f"-O{options.pop('opt', 2)}"]
        if arch := options.pop("arch", None):
            words += ["--arch", arch]
        for name, value in (options.pop("defines", None) or {}).items():
            words.append(f"-U{name}" if value is None else f"-D{name}={value}")
        return shlex.join(words + [flag(n.replace("_", "-"), it) for n, it in options.items()])

    @property
    def trials(self) -> pd.DataFrame:
        """Every build that was tried. Its gain is in training, and mostly from a single run."""
        rows = [
            (number, " ".join(flags(it.changes)), it.gain, it.best, it.is_kept, it.error)
            for number, it in enumerate(self.history, 1)
        ]
        return pd.DataFrame(rows, columns=["trial", "flags", GAIN, "best (%)", "kept", "error"])

    @property
    def mattered(self) -> pd.DataFrame:
        """What each of the winner's options gains on the measuring input, given the others."""
        rows = [(name, *worth) for name, worth in self.worths.items() if worth]
        table = pd.DataFrame(rows, columns=["option", GAIN, "low", "high"])
        return table.sort_values(GAIN, ascending=False, kind="stable", ignore_index=True)

    @property
    def progress(self) -> Chart:
        steps = [(0, 0.0, "")]
        for number, trial in enumerate(self.history, 1):
            if trial.is_kept:
                steps.append((number - 1, *steps[-1][1:]))
            if trial.is_kept or number == len(self.history):
                steps.append((number, trial.best, " ".join(flags(trial.changes)) * trial.is_kept))
        table = pd.DataFrame(steps, columns=["builds tried", GAIN, "flags"])
        caption = "The best gain so far in training, which includes some luck."
        return Chart("progress", caption, table, "builds tried", GAIN, kind="lines")

    @property
    def findings(self) -> list[str]:
        return [*self._on_gain(), *self._on_options(), *self._on_method()]

    def _on_gain(self) -> Iterator[str]:
        tried = len(self.history)
        yield f"{self.program} on {self.machine}, simulated. Builds tried: {tried}."
        refused = " ".join(flags(self.refused))
        if not self.is_finished:
            yield "The search was stopped. The flags are its best so far, and may be luck." + (
                f" With a budget of {tried}, it goes on to confirm them." * bool(self.changes)
            )
        elif self.changes and self.gain:
            yield f"The winner gains {_shown(self.gain)}, and {self.as_linked:+z.2f}% as linked."
        else:
            yield "No build is faster than the start by more than layout luck."
            if self.gain:
                yield f"{refused} won in training, but then measured {_shown(self.gain)}."
            elif self.error:
                yield f"{refused} won in training, but failed when measured: {self.error}"

    def _on_options(self) -> Iterator[str]:
        for name, *ends in self.mattered.to_numpy():
            doubt = "" if is_real(Estimate(*ends)) else ", which may be nothing"
            yield f"Taking back {name} shows that it is worth {_shown(Estimate(*ends))}{doubt}."
        for name in (name for name, worth in self.worths.items() if worth is None):
            yield f"The winner fails without {name}."

    def _on_method(self) -> Iterator[str]:
        if count := self.training_inputs:
            yield f"Builds were chosen on {counted(count, 'training input')} only."
        else:
            yield "Its one input served both to choose and to measure, so others may gain less."
        for name in FIXES_LAYOUT:
            if name in self.changes or (name == "place" and self.start.get(name)):
                yield f"-f{name} fixes where code lies, so the intervals miss some layout luck."
        if failed := [trial for trial in self.history if trial.error]:
            first = f"{' '.join(flags(failed[0].changes))}: {failed[0].error}"
            yield f"{len(failed)} of the builds failed and were left out. The first was {first}"

    def __repr__(self) -> str:
        return "\n".join(map(plain, [*self.findings, self.flags]))

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{escape(plain(finding))}</li>" for finding in self.findings)
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><ul>{items}</ul>'
            f"<pre>{escape(plain(self.flags))}</pre></div>{self.progress._repr_html_()}"
        )


def _shown(gain: Estimate) -> str:
    return f"{gain.mean:+z.2f}% (95%: {gain.low:+z.2f} to {gain.high:+z.2f})"

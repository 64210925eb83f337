"""Why one run took more cycles than another: the change split by cause, function and C line.

Each split adds up to the whole change, because each run's charges add up to its cycles.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from isalab.diagnostics import InputError
from isalab.presentation.words import counted
from isalab.sim.causes import CAUSES
from isalab.sim.profile import Cost, Key
from isalab.sim.result import Result
from isalab.sim.tables import Rows, as_html, as_paragraph, as_text

MAX_LINES_SHOWN, MAX_TEXT_SHOWN = 10, 60
LEAST_SHARE_SHOWN = 0.001  # of the largest change in a line; the start-up code always jitters


class Change(NamedTuple):
    """Of one part of a program. `cycles` and the rest are the second run's less the first's."""

    before: Cost
    after: Cost

    @property
    def cycles(self) -> int:
        return self.after.cycles - self.before.cycles

    @property
    def instructions(self) -> int:
        return self.after.instructions - self.before.instructions

    @property
    def by_cause(self) -> dict[str, int]:
        before, after = self.before.cpi_stack, self.after.cpi_stack
        return {cause: after.get(cause, 0) - before.get(cause, 0) for cause in CAUSES}


def _changes(before: Mapping[Key, Cost], after: Mapping[Key, Cost]) -> dict[Key, Change]:
    changes = {
        key: Change(before.get(key, Cost()), after.get(key, Cost())) for key in [*before, *after]
    }
    return dict(sorted(changes.items(), key=lambda pair: -abs(pair[1].cycles)))


@dataclass(frozen=True, repr=False)
class Difference:
    before: Result
    after: Result

    @property
    def cycles(self) -> int:
        return self.after.cycles - self.before.cycles

    @property
    def instructions(self) -> int:
        return self.after.instructions - self.before.instructions

    @property
    def by_cause(self) -> dict[str, int]:
        return Change(self.before.total, self.after.total).by_cause

    @cached_property
    def by_function(self) -> dict[str, Change]:
        """The largest change first."""
        return _changes(self.before.by_function(), self.after.by_function())

    @cached_property
    def by_line(self) -> dict[tuple[str, int], Change]:
        """By (file, line), the largest change first."""
        return _changes(self.before.by_line(), self.after.by_line())

    @cached_property
    def own_instructions(self) -> dict[str, int]:
        """How often each of the user's own instructions ran in the second run, by its syntax."""
        after, rows = self.after, self.after.isa.own_rows
        addresses = after.profile.addresses.tolist() if rows else []
        words = np.array([after.launch.word_at(address) or 0 for address in addresses], np.int64)
        return {r.syntax: int(after.profile.counts[words & r.mask == r.match].sum()) for r in rows}

    def _uses(self) -> list[str]:
        return [
            f"Your '{syntax}' ran {counted(count, 'time')}."
            if count
            else f"Your '{syntax}' never ran; isalab.explain(program) tells why."
            for syntax, count in self.own_instructions.items()
        ]

    def _summary(self) -> str:
        before, after = self.before, self.after
        share = f" ({self.cycles / before.cycles:+.2%})" if before.cycles else ""
        text = (
            f"Simulated: {before.cycles:,} to {after.cycles:,} cycles{share}, "
            f"{before.instructions:,} to {after.instructions:,} instructions."
        )
        if before.stopped or after.stopped:
            return f"{text} A run was stopped before its end."
        if (before.stdout_digest, before.exit_code) != (after.stdout_digest, after.exit_code):
            return f"{text} The two runs gave different results."
        return text

    def _tables(self) -> list[Rows]:
        before, after = self.before.cpi_stack, self.after.cpi_stack
        causes = [
            (cause, f"{before[cause]:,}", f"{after[cause]:,}", f"{change:+,}")
            for cause, change in sorted(self.by_cause.items(), key=lambda pair: -abs(pair[1]))
            if change
        ]
        lines = [
            (
                self._label(*line),
                f"{change.instructions:+,}",
                f"{change.cycles:+,}",
                _mainly(change) if change.cycles else "",
            )
            for line, change in self._notable_lines()[:MAX_LINES_SHOWN]
        ]
        tables = [
            [("cause", "before", "after", "change"), *causes],
            [("line", "instructions", "cycles", "mainly"), *lines],
        ]
        return [table for table in tables if len(table) > 1]

    def _notable_lines(self) -> list[tuple[tuple[str, int], Change]]:
        sizes = {
            line: max(abs(it.cycles), abs(it.instructions)) for line, it in self.by_line.items()
        }
        least = LEAST_SHARE_SHOWN * max(sizes.values(), default=0)
        return [(line, change) for line, change in self.by_line.items() if sizes[line] > least]

    def _label(self, file: str, line: int) -> str:
        text = self.after.launch.text_of(file, line).strip()
        if len(text) > MAX_TEXT_SHOWN:
            text = text[: MAX_TEXT_SHOWN - 3] + "..."
        place = f"{PurePath(file).name}:{line}" if file else "(no line)"
        return f"{place}  {text}".rstrip()

    def __repr__(self) -> str:
        summary = "\n".join([self._summary(), *self._uses()])
        return "\n\n".join([summary, *map(as_text, self._tables())])

    def _repr_html_(self) -> str:
        summary = as_paragraph(self._summary()) + "".join(
            f"<p>{escape(it)}</p>" for it in self._uses()
        )
        return f"<div>{summary}{''.join(map(as_html, self._tables()))}</div>"


def _mainly(change: Change) -> str:
    by_cause = change.by_cause
    return max(by_cause, key=lambda cause: by_cause[cause] * change.cycles)


def difference(result: Result, other: Result) -> Difference:
    """What changed from `result` to `other`."""
    if not (result.machine and other.machine):
        raise InputError("error: only runs that were timed on a machine can be compared")
    return Difference(result, other)

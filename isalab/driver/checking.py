"""Holding a user's passes to account: a program must do what it does without them.

If it does not, the passes are added one by one, and then the functions that the guilty one changed,
until the result goes wrong. Every trial is simulated, so this suits programs of any length.
"""

from bisect import bisect_left
from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any, BinaryIO

from isalab.compiler import AnyFunction, manager
from isalab.compiler.compilation import Compilation
from isalab.compiler.own_passes import OwnPass
from isalab.diagnostics import NOWHERE, InputError, Origin
from isalab.driver.outcomes import Outcome, differences, outcome_of, reopener
from isalab.driver.program import Program, Runnable
from isalab.gimple import ir as gimple
from isalab.gimple import printer as gimple_printer
from isalab.listing import Line
from isalab.options import Options
from isalab.passes import Context
from isalab.rtl import printer as rtl_printer
from isalab.sim import Result

# A run that takes this many times the instructions, and this many more, is taken to be endless.
MOST_SLOWDOWN, SLACK = 50, 10_000_000
MAX_LINES_SHOWN = 12
ADVICE = "If the pass is meant to change the result, make it with changes_result=True."

Link = Callable[[Compilation], Program]
Change = tuple[list[Line], list[Line]]  # a function before and after


class WrongResult(InputError):
    """A user's pass changes what the program does. `result` is the run that went wrong."""

    result: Result
    pass_name: str
    function: str
    origin: Origin  # of the first statement that the pass changed there


class _Stopped(Exception):
    """The user has had enough of the search."""


def suspects(code: Compilation) -> list[OwnPass]:
    """The user's passes that promise to keep the result, in the order in which they run."""
    settings = code.settings
    ran = manager.all_stages(settings.options, settings.passes).values()
    return [each for each in ran if isinstance(each, OwnPass) and not each.changes_result]


class Check:
    """One input to a program that a user's passes have had a hand in."""

    def __init__(
        self, program: Program, link: Link, stdin: bytes | str | BinaryIO, **how: Any
    ) -> None:
        """`how` has the other keywords of `Program.run`."""
        self.program, self.code, self.link = program, program.compilation, link
        self.open_stdin, self.how = reopener(stdin), how
        self.passes = suspects(self.code)
        self.unsteady: set[tuple[str, int]] = set()  # lines of output that cannot be judged

    def run(self) -> Result:
        """The run that was asked for, unless it goes wrong."""
        reference = self._build([])
        if reference.executable.digest == self.program.executable.digest:
            return self._run(self.program)
        allowed = self.how.get("max_instructions")
        expected = self._quietly(reference, allowed)
        if expected.stopped and allowed and not self._quietly(self.program, allowed).stopped:
            # A pass may have ended it early by dropping work.
            expected = self._quietly(reference, _limit(expected))
        if expected.stopped:
            return self._run(self.program)
        self.expected, self.limit = outcome_of(expected), _limit(expected)
        limit = self.limit if allowed is None else min(allowed, self.limit)
        result = self._run(self.program, max_instructions=limit)
        is_streamed = self.how.get("stdout") or self.how.get("stderr")
        seen = self._quietly(self.program, limit) if is_streamed else result
        if (seen.stopped and seen.instructions < self.limit) or not self._differences(seen):
            return result
        try:
            self._find_unsteady_lines()
            if not self._differences(seen):
                return result
            error = self._accusation(seen)
        except _Stopped:
            error = _wrong(self.passes[-1], "", "", self._differences(seen), self.passes)
        error.result = result
        raise error

    def _run(self, program: Program, **changes: Any) -> Result:
        return Runnable.run(program, stdin=self.open_stdin(), **self.how | changes)

    def _quietly(self, program: Program, limit: int | None) -> Result:
        return self._run(program, timing=False, stdout=None, stderr=None, max_instructions=limit)

    def _trial(self, program: Program) -> Result:
        result = self._quietly(program, self.limit)
        if result.stopped and result.instructions < self.limit:
            raise _Stopped
        return result

    def _build(self, kept: Sequence[OwnPass]) -> Program:
        """The program with only some of the suspects, each perhaps in a narrower form."""
        settings, by_name = self.code.settings, {each.name: each for each in kept}
        off = {each.name: False for each in self.passes if each.name not in by_name}
        passes = tuple(by_name.get(each.name, each) for each in settings.passes)
        changed = replace(settings, options=settings.options.changed(off), passes=passes)
        return self.link(self.code.again(changed))

    def _differences(self, result: Result) -> list[str]:
        expected, found = self._steady(self.expected), self._steady(outcome_of(result))
        return [] if expected == found else list(differences(expected, found))

    def _find_unsteady_lines(self) -> None:
        """What prints a time or an address changes with any pass, as it does from -O0 to -O2."""
        settings, outcomes = self.code.settings, []
        for level in 0, 2:
            plain = replace(settings, options=Options(settings.target.name, level, {}), passes=())
            try:
                outcomes.append(self._trial(self.link(Compilation(settings.texts, plain))))
            except InputError:  # as with inline assembly that needs the optimiser
                return
        for stream in ("stdout", "stderr") if not any(r.stopped for r in outcomes) else ():
            pairs = zip_longest(*(getattr(each, stream).splitlines() for each in outcomes))
            self.unsteady |= {(stream, n) for n, (a, b) in enumerate(pairs) if a != b}

    def _steady(self, outcome: Outcome) -> Outcome:
        def masked(stream: str) -> bytes:
            lines = enumerate(getattr(outcome, stream).splitlines(True))
            return b"".join(b"...\n" if (stream, n) in self.unsteady else x for n, x in lines)

        return replace(outcome, stdout=masked("stdout"), stderr=masked("stderr"))

    def _accusation(self, seen: Result) -> WrongResult:
        def goes_wrong(passes: Sequence[OwnPass]) -> list[str]:
            return self._differences(self._trial(self._build(passes)))

        passes = self.passes
        index = bisect_left(
            range(len(passes) - 1), True, key=lambda n: bool(goes_wrong(passes[: n + 1]))
        )
        earlier, culprit = passes[:index], passes[index]
        changes: dict[str, Change] = {}
        self._build([*earlier, _watched(culprit, changes)])
        if not (names := list(changes)):  # it does something else each time that it runs
            return _wrong(culprit, "", "", self._differences(seen))

        def with_first(count: int) -> list[str]:
            return goes_wrong([*earlier, _confined(culprit, names[:count])])

        index = bisect_left(range(len(names) - 1), True, key=lambda n: bool(with_first(n + 1)))
        shown, origin = _shown(*changes[names[index]])
        found = with_first(index + 1) or self._differences(seen)
        error = _wrong(culprit, names[index], shown, found)
        error.origin = origin
        return error


def _limit(reference: Result) -> int:
    return MOST_SLOWDOWN * reference.instructions + SLACK


def _printed(fn: AnyFunction) -> list[Line]:
    if isinstance(fn, gimple.Function):
        return gimple_printer.print_function(fn)
    return rtl_printer.print_function(fn)


def _watched(own: OwnPass, changes: dict[str, Change]) -> OwnPass:
    def run(fn: AnyFunction, context: Context) -> None:
        before = _printed(fn)
        own.apply(fn, context)
        if (after := _printed(fn)) != before:
            changes.setdefault(fn.name, (before, after))

    return replace(own, run=run)


def _confined(own: OwnPass, functions: Container[str]) -> OwnPass:
    def run(fn: AnyFunction, context: Context) -> None:
        if fn.name in functions:
            own.run(fn, context)

    return replace(own, run=run)


def _shown(before: list[Line], after: list[Line]) -> tuple[str, Origin]:
    """The statements that went and came, each with its line of C, and the first one's origin."""
    old, new = ([line for line in lines if line.origin.line] for lines in (before, after))
    marked = [
        (sign, line)
        for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        for sign, lines in (("-", old[a:b]), ("+", new[c:d]))
        for line in lines
        if kind != "equal"
    ]
    texts = [f"  {sign} {text.strip()}    ({origin})" for sign, (text, origin) in marked]
    if (more := len(texts) - MAX_LINES_SHOWN) > 0:
        texts[MAX_LINES_SHOWN:] = [f"  ... and {more} more"]
    return "\n".join(texts), marked[0][1].origin if marked else NOWHERE


def _wrong(
    culprit: OwnPass, function: str, shown: str, found: list[str], among: Sequence[OwnPass] = ()
) -> WrongResult:
    names = " or ".join(f"'{each.name}'" for each in among or [culprit])
    where = f", in the function '{function}'," if function else ""
    lines = [f"error: the pass {names}{where} changes the result: {'; '.join(found)}"]
    lines += [f"What it did to '{function}':", shown] if shown else []
    error = WrongResult("\n".join([*lines, ADVICE]))
    error.pass_name, error.function, error.origin = culprit.name, function, NOWHERE
    return error

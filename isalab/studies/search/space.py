"""The options that a search may change. They come from the registry, so a new pass joins in."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from isalab import sim
from isalab.compiler import Settings
from isalab.diagnostics import InputError, did_you_mean
from isalab.options import LEVELS, REGISTRY, Option, Setting, flag

Changes = dict[str, Setting]  # options by name, where they differ from the start

CHANGES_RESULTS = "fp-contract", "strict-aliasing", "math-errno", "alias-modulus"
NO_OPTIMISATION = "verify", "layout-seed", "kernel-mode", "odd-fp-registers", "got-calls"
# These undo the shuffling by which a gain is told from luck. They are tried only if named.
FIXES_LAYOUT = "place", "align-functions", "align-loops"
SLOW_TO_BUILD = ("rebuild-runtime",)
UNSAFE_VALUES = {("runtime-alias", "range")}  # wrong where two addresses are one page


class Space:
    def __init__(
        self,
        start: Settings,
        held: Iterable[str],
        wanted: Iterable[str] | Mapping[str, Iterable[Setting]] | None = None,
    ) -> None:
        """`wanted` narrows the space to some options, and may give their values."""
        self.start, self._target, held = dict(start.options), start.target, set(held)
        self._level = start.options.level
        if wanted is None:
            unwanted = {*CHANGES_RESULTS, *NO_OPTIMISATION, *FIXES_LAYOUT, *SLOW_TO_BUILD, *held}
            wanted = sorted(self.start.keys() - unwanted)
        self.values: dict[str, list[Setting]] = {}
        for spelling in [wanted] if isinstance(wanted, str) else wanted:
            option = self._option(spelling.replace("_", "-"), held)
            given = wanted[spelling] if isinstance(wanted, Mapping) else self._usual(option)
            if isinstance(given, str) or not isinstance(given, Iterable):
                given = [given]
            values = dict.fromkeys([self.start[option.name], *map(option.checked, given)])
            if unsafe := [value for value in values if (option.name, value) in UNSAFE_VALUES]:
                raise InputError(f"error: {flag(option.name, unsafe[0])} can change results")
            self.values[option.name] = list(values)

    def _option(self, name: str, held: set[str]) -> Option:
        if name not in self.start:
            hint = did_you_mean(name, self.start)
            raise InputError(f"error: {self._target.name} has no option '{name}'{hint}")
        for names, why in (
            (CHANGES_RESULTS, "it can change results"),
            (NO_OPTIMISATION, "it is no optimisation"),
            (held, "it is given a value too"),
        ):
            if name in names:
                raise InputError(f"error: '{name}' cannot be searched: {why}")
        return REGISTRY[name]

    def _usual(self, option: Option) -> list[Any]:
        now = self.start[option.name]
        if option.choices:
            return [each for each in option.choices if (option.name, each) not in UNSAFE_VALUES]
        if isinstance(now, bool):
            return [not now]
        if isinstance(now, int):
            is_boundary = option.name in FIXES_LAYOUT
            return (
                [4, 16, 32, 64] if is_boundary else [now // 2, 2 * now, 4 * now, *option.defaults]
            )
        machines = map(sim.load_machine, sim.machine_names() if option.name == "tune" else ())
        suitable = (each.name for each in machines if self._target.name in each.targets)
        return [name for name in suitable if name != self._target.default_machine]

    def levels(self) -> Iterator[Changes]:
        """What each higher -O level would change, as far as that is in the space."""
        for level in reversed(LEVELS[self._level + 1 :]):
            defaults = {name: REGISTRY[name].defaults[level] for name in self.values}
            yield {name: value for name, value in defaults.items() if value in self.values[name]}

    def steps(self) -> list[Changes]:
        """Every way to set one option."""
        return [{name: value} for name, values in self.values.items() for value in values]

    def after(self, changes: Changes, step: Changes) -> Changes:
        return {n: value for n, value in sorted((changes | step).items()) if value != self.start[n]}

    def is_idle(self, step: Changes, changes: Changes) -> bool:
        """A number such as `peel-growth` does nothing while its switch, `peel`, is off."""
        now = self.start | changes | step
        return all(
            type(value) is int and now.get(name.rpartition("-")[0]) is False
            for name, value in step.items()
        )


def flags(changes: Changes) -> list[str]:
    return [flag(name, value) for name, value in changes.items()]

"""The option registry: the one source of `-f` flags, keyword arguments, widgets and their help.

An option is declared where it is used: a pass declares its switch, a target its own options.
"""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass

from isalab.diagnostics import InputError, did_you_mean

Setting = bool | int | str
LEVELS = range(4)


@dataclass(frozen=True)
class Option:
    """One switch. Its type is that of its defaults."""

    name: str  # as in `-fNAME`; as a keyword argument it has underscores for hyphens
    help: str
    defaults: tuple[Setting, ...]  # at -O0, -O1, -O2 and -O3
    targets: tuple[str, ...] = ()  # empty if it applies to all
    choices: tuple[str, ...] = ()

    def applies_to(self, target: str) -> bool:
        return not self.targets or target in self.targets

    def checked(self, value: Setting) -> Setting:
        """The value in this option's type. Text is accepted, since that is all a shell has."""
        if self.choices:
            if value in self.choices:
                return value
            expected = "one of " + ", ".join(self.choices)
        elif isinstance(self.defaults[0], bool):
            if isinstance(value, bool):
                return value
            expected = f"True or False (-f{self.name} or -fno-{self.name})"
        elif isinstance(self.defaults[0], str):
            if isinstance(value, str):
                return value
            expected = f"a name (-f{self.name}=NAME)"
        else:
            if str(value).isdecimal():
                return int(value)
            expected = "a whole number"
        raise InputError(f"error: option '{self.name}' takes {expected}, not {value!r}")


REGISTRY: dict[str, Option] = {}


def declare(option: Option) -> Option:
    REGISTRY[option.name] = option
    return option


def from_level(level: int) -> tuple[bool, ...]:
    """Defaults for a switch that is on at this -O level and above."""
    return tuple(each >= level for each in LEVELS)


class Options(Mapping[str, Setting]):
    """The value of every registered option, for one compilation."""

    def __init__(
        self, target: str, level: int, chosen: Mapping[str, Setting], own: Iterable[Option] = ()
    ) -> None:
        """`own` are the switches of the user's passes, which only this compilation has."""
        if level not in LEVELS:
            raise InputError(f"error: the optimisation level is 0, 1, 2 or 3, not {level!r}")
        self.level = level
        self.declared = known = REGISTRY | {option.name: option for option in own}
        self._values = {name: option.defaults[level] for name, option in known.items()}
        for spelling, value in chosen.items():
            name = spelling.replace("_", "-")
            if name not in known:
                raise InputError(f"error: unknown option '{name}'{did_you_mean(name, known)}")
            self._values[name] = known[name].checked(value)
        # Another target's options are accepted and have no effect, so that one set serves both.
        self._values = {n: v for n, v in self._values.items() if known[n].applies_to(target)}
        self.consulted: dict[str, Setting | None] = {}  # so a result can be kept until one changes

    def __getitem__(self, name: str) -> Setting:
        self.consulted[name] = self._values.get(name)
        return self._values[name]

    def agree_with(self, consulted: Mapping[str, Setting | None]) -> bool:
        return all(self._values.get(name) == value for name, value in consulted.items())

    def unconsulted(self) -> "Options":
        """The same values, with a clean record of which have been looked at."""
        twin = copy(self)
        twin.consulted = {}
        return twin

    def changed(self, values: Mapping[str, Setting]) -> "Options":
        twin = self.unconsulted()
        twin._values = self._values | dict(values)
        return twin

    def built_in(self) -> "Options":
        """Without the switches of the user's passes."""
        twin = self.unconsulted()
        twin._values = {name: value for name, value in self._values.items() if name in REGISTRY}
        return twin

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def flag(name: str, value: Setting) -> str:
    """As the shell takes it."""
    if isinstance(value, bool):
        return f"-f{'' if value else 'no-'}{name}"
    return f"-f{name}={value}"

"""The targets. Nothing outside this package names one."""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from isalab.diagnostics import InputError, did_you_mean
from isalab.targets import loongson, sw64  # noqa: F401 (they declare their options)

if TYPE_CHECKING:
    from isalab.targets.target import Target

NAMES = ("sw64", "loongson")
DEFAULT = NAMES[0]


@cache
def load(name: str) -> "Target":
    if name not in NAMES:
        hint = did_you_mean(str(name), NAMES) or f"; there are {' and '.join(NAMES)}"
        raise InputError(f"error: unknown target '{name}'{hint}")
    target: Target = import_module(f"{__name__}.{name}.target").TARGET
    return target


def for_elf_machine(number: int, file: str) -> "Target":
    for name in NAMES:
        if load(name).dialect.machine == number:
            return load(name)
    raise InputError(
        f"{file}: error: built for another processor (ELF machine {number}), "
        f"not {' or '.join(NAMES)}"
    )

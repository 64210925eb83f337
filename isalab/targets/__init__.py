"""The targets. Nothing outside this package names one."""

import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from isalab.diagnostics import InputError, did_you_mean
from isalab.paths import read_source

if TYPE_CHECKING:
    from isalab.binary import Executable
    from isalab.targets.target import Target

NAMES = ("sw64", "loongson")
DEFAULT = NAMES[0]

AnyTarget: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any] | Target"


for _name in sorted(NAMES):
    import_module(f"{__name__}.{_name}")  # which only declares its options; the rest waits for use


def load(given: AnyTarget) -> "Target":
    """A built-in target by name, or an extended one: itself, its TOML file or its `portable`."""
    if given in NAMES:
        target: Target = import_module(f"{__name__}.{given}.target").TARGET
        return target
    from isalab.targets import target as kind
    from isalab.targets.invention import extension, instruction

    if isinstance(given, kind.Target):
        return given
    if isinstance(given, Mapping):
        return extension.from_table(given)
    if isinstance(given, os.PathLike) or (isinstance(given, str) and given.endswith(".toml")):
        return extension.from_toml(read_source(Path(given)), os.fspath(given))
    if isinstance(given, instruction.Instruction):
        raise InputError('error: an Instruction is no target; isalab.extend("sw64", it) makes one')
    hint = did_you_mean(str(given), NAMES) or f"; there are {' and '.join(NAMES)}"
    raise InputError(f"error: unknown target '{given}'{hint}")


def for_executable(executable: "Executable", file: str) -> "Target":
    """The target that a file was built for, with any instructions that a user added to it."""
    target = _for_elf_machine(executable.machine, file)
    if not executable.extension:
        return target
    from isalab.targets.invention import extension

    extended = extension.from_toml(executable.extension, file)
    if extended.built_in is not target:
        raise InputError(f"{file}: error: its own instructions are for another target")
    return extended


def _for_elf_machine(number: int, file: str) -> "Target":
    for name in NAMES:
        if load(name).dialect.machine == number:
            return load(name)
    raise InputError(
        f"{file}: error: built for another processor (ELF machine {number}), "
        f"not {' or '.join(NAMES)}"
    )

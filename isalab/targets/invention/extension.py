"""`isalab.extend`: a target with more instructions. The one that it extends stays as it is."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

from isalab import targets
from isalab.diagnostics import InputError
from isalab.targets.invention import display, files
from isalab.targets.invention.instruction import Instruction
from isalab.targets.invention.rows import make_row
from isalab.targets.target import Target

MAX_INSTRUCTIONS = 200


def extend(target: targets.AnyTarget, *instructions: Instruction) -> Target:
    """A target that has these instructions too. Any `target=` takes it."""
    for each in instructions:
        if not isinstance(each, Instruction):
            raise InputError(f"error: extend takes a target and then Instructions, not {each!r}")
    base = targets.load(target)
    if len(everything := base.invented + instructions) > MAX_INSTRUCTIONS:
        raise InputError(f"error: a target takes at most {MAX_INSTRUCTIONS} more instructions")
    return _extended(base.built_in, everything) if everything else base


@lru_cache(maxsize=32)
def _extended(base: Target, instructions: tuple[Instruction, ...]) -> Target:
    """Results are remembered by a target's identity: the same words give the same one, and any
    others a new one."""
    isa, invented = base.isa, list[Instruction]()
    for given in instructions:
        row, settled = make_row(given, isa, base.dialect, base.formats)
        isa = isa.extended([row])
        invented.append(settled)
    if tuple(invented) != instructions:
        return _extended(base, tuple(invented))
    return replace(
        base,
        title=f"{base.title} + {', '.join(dict.fromkeys(each.mnemonic for each in invented))}",
        dialect=replace(base.dialect, isa=isa, extension=files.as_toml(base.name, invented)),
        backend_class=type(base.backend_class.__name__, (base.backend_class,), {"isa": isa}),
        invented=instructions,
        extends=base,
    )


def from_table(table: Mapping[str, Any]) -> Target:
    base, instructions = files.from_table(table)
    if not isinstance(base, str) or base not in targets.NAMES:
        names = " or ".join(f'"{name}"' for name in targets.NAMES)
        raise InputError(f"error: 'extends' must be {names}, not {base!r}")
    return extend(base, *instructions)


def from_toml(text: str, file: str) -> Target:
    try:
        return from_table(files.parse(text))
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def preview(instruction: Instruction) -> str | None:
    """An instruction by itself, as it would be on the first target that takes it."""
    for name in targets.NAMES:
        with suppress(InputError):
            target = extend(name, instruction)
            return display.target_html(target)
    return None


def formats(target: targets.AnyTarget = targets.DEFAULT) -> display.Formats:
    """The formats that an instruction of your own can have, and the codes that are free."""
    return display.Formats(targets.load(target))

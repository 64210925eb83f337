"""An extended target as data: the TOML that `--target FILE.toml` reads, and an ELF carries."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from isalab.diagnostics import InputError, did_you_mean
from isalab.targets.invention.instruction import Instruction

FORMAT = 1


def as_table(base: str, instructions: Sequence[Instruction]) -> dict[str, Any]:
    given = [{key: value for key, value in asdict(it).items() if value} for it in instructions]
    return {"format": FORMAT, "extends": base, "instruction": given}


def as_toml(base: str, instructions: Sequence[Instruction]) -> str:
    # JSON spells whole numbers and ASCII text as TOML does.
    lines = [f"format = {FORMAT}", f"extends = {json.dumps(base)}"]
    for each in as_table(base, instructions)["instruction"]:
        lines += ["", "[[instruction]]", *(f"{k} = {json.dumps(v)}" for k, v in each.items())]
    return "\n".join(lines) + "\n"


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"error: not TOML: {error}") from None


def _check_keys(table: Mapping[str, Any], known: Sequence[str], place: str) -> None:
    for key in table.keys() - known:
        hint = did_you_mean(str(key), known) or f"; there are {', '.join(known)}"
        raise InputError(f"error: {place} has an unknown key, '{key}'{hint}")


def from_table(table: Mapping[str, Any]) -> tuple[object, list[Instruction]]:
    """What it says that it extends, and with what."""
    if table.get("format") != FORMAT:
        raise InputError(f"error: format must be {FORMAT}: begin the file with 'format = {FORMAT}'")
    _check_keys(table, ["format", "extends", "instruction"], "the target")
    entries = table.get("instruction", [])
    if not isinstance(entries, list) or not all(isinstance(each, Mapping) for each in entries):
        raise InputError("error: each instruction is a table that starts with [[instruction]]")
    for number, entry in enumerate(entries, 1):
        _check_keys(entry, [field.name for field in fields(Instruction)], f"instruction {number}")
        if "syntax" not in entry:
            raise InputError(f"error: instruction {number} has no syntax")
    return table.get("extends"), [Instruction(**entry) for entry in entries]

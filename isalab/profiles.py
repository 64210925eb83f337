"""Execution profiles: what ran how often, and the file that keeps that.

Counts for C are by the blocks of each function as the front end lowers it, so they suit any
options. Counts for an executable are by address, so they suit that executable alone. Each is filed
under a hash of its code, which is how a stale profile is recognised.
"""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from isalab.diagnostics import InputError
from isalab.paths import read_file
from isalab.storage import disk

FORMAT, VERSION = "isalab profile", 1
MAX_COUNT = 1 << 64
# The passes that a profile guides, as keywords for `isalab.compile`.
GUIDED = dict.fromkeys(
    ["place", "inline_hot", "superblocks", "unroll", "peel", "expand_targets"], True
)

Table = Counter[tuple[Any, ...]]
Tables = dict[str, Table]

# For each part of the file, its tables, and the columns ahead of the count.
_COLUMNS: dict[str, dict[str, tuple[type, ...]]] = {
    "functions": {
        "blocks": (int,),  # the block's place in the function
        "edges": (int, int),  # a block, and the way out of it
        "calls": (int, str),  # the call's place among the function's calls, and the callee
        "loops": (int, str),  # the header, and "entries" or "trips"
    },
    "library": {"calls": (str,)},  # the callee
    "executables": {
        "addresses": (int,),
        "jumps": (int, int),  # from the last instruction, which may be a delay slot, to the next
    },
}


@dataclass(frozen=True, eq=False, repr=False)
class ExecutionProfile:
    """The counts of one or more runs. `a + b` merges two."""

    runs: int = 0
    functions: dict[str, Tables] = field(default_factory=dict)  # by "name shape"
    library: dict[str, Tables] = field(default_factory=dict)  # by the calling function
    executables: dict[str, Tables] = field(default_factory=dict)  # by `Executable.digest`

    def __add__(self, other: "ExecutionProfile") -> "ExecutionProfile":
        return merge([self, other])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ExecutionProfile) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"<ExecutionProfile of {self.runs} run(s) and {len(self.functions)} C function(s)>"

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.text().encode()).hexdigest()

    def text(self) -> str:
        """As JSON. Rows are sorted, so equal counts give equal text."""
        content: dict[str, Any] = {"format": FORMAT, "version": VERSION, "runs": self.runs}
        for part in _COLUMNS:
            content[part] = {
                key: {
                    name: sorted([*row, n] for row, n in rows.items()) for name, rows in t.items()
                }
                for key, t in getattr(self, part).items()
            }
        return json.dumps(content, separators=(",", ":"), sort_keys=True) + "\n"

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        disk.write(Path(path), self.text().encode(), overwrite)


AnyProfile = ExecutionProfile | str | os.PathLike[str]


def tables(part: str) -> Tables:
    """Empty tables for one function or executable."""
    return {name: Counter() for name in _COLUMNS[part]}


def merge(profiles: AnyProfile | Iterable[AnyProfile]) -> ExecutionProfile:
    """The sum of some profiles, each given as it is or as its file."""
    if isinstance(profiles, str) or not isinstance(profiles, Iterable):
        profiles = [profiles]
    some = [_as_profile(each) for each in profiles]
    if len(some) == 1:
        return some[0]
    total = ExecutionProfile(sum(each.runs for each in some))
    for part in _COLUMNS:
        for key, counted in (item for each in some for item in getattr(each, part).items()):
            for name, table in getattr(total, part).setdefault(key, tables(part)).items():
                table.update(counted[name])
    return total


def _as_profile(given: object) -> ExecutionProfile:
    if isinstance(given, str | os.PathLike):
        return read(given)
    if not isinstance(given, ExecutionProfile):
        raise InputError(
            "error: a profile is what isalab.record_profile(program, result) gives, or a file's "
            f"name; this is a {type(given).__name__}"
        )
    return given


def read(path: str | os.PathLike[str]) -> ExecutionProfile:
    return parse(read_file(os.fspath(path)), os.fspath(path))


def parse(text: str | bytes, name: str) -> ExecutionProfile:
    place = f"{name}: error:"
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{place} not a profile, or not a whole one; --profile-out writes them")
    if (version := content.get("version")) != VERSION:
        raise InputError(f"{place} a profile of version {version!r}; this isalab reads {VERSION}")
    try:
        parts = {part: _read_part(part, content[part]) for part in _COLUMNS}
        return ExecutionProfile(_checked([content["runs"]], ())[1], **parts)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"{place} the profile is damaged at {str(error)[:80]}") from None


def _read_part(part: str, content: Any) -> dict[str, Tables]:
    return {
        key: {
            name: Counter(dict(_checked(row, columns) for row in counted[name]))
            for name, columns in _COLUMNS[part].items()
        }
        for key, counted in content.items()
    }


def _checked(row: Any, columns: tuple[type, ...]) -> tuple[tuple[Any, ...], int]:
    if tuple(map(type, row)) != (*columns, int) or not 0 <= row[-1] < MAX_COUNT:
        raise ValueError(row)
    return tuple(row[:-1]), row[-1]

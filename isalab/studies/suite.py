"""The programs that studies measure: the kernels, the applications, or the user's own.

A workload holds the text of its files and its whole input, so it can be hashed by content and sent
to a worker that shares no disk.
"""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from isalab.diagnostics import InputError, did_you_mean
from isalab.paths import KERNELS, read_source
from isalab.studies import inputs

APPLICATIONS = KERNELS / "apps"
MAX_FILES = 1000


@dataclass(frozen=True)
class Workload:
    """A program, as file names and their texts, with what it is run on."""

    name: str
    files: Mapping[str, str] = field(repr=False, hash=False)
    args: tuple[str, ...] = ()
    stdin: bytes = field(default=b"", repr=False)


def kernels() -> list[Workload]:
    """The small programs, which need no input."""
    return [_from_file(path) for path in _sources(KERNELS).values()]


def applications() -> list[Workload]:
    """The large programs, each with its measuring input."""
    return [by_name(name) for name in _sources(APPLICATIONS)]


def training(name: str, count: int = 20) -> list[Workload]:
    """An application with each of its first `count` training inputs."""
    sources = _sources(APPLICATIONS)
    if name not in sources:
        raise InputError(f"error: '{name}' has no training inputs; {', '.join(sources)} have")
    if count < 1:
        raise InputError(f"error: the number of training inputs must be at least 1, not {count}")
    program = _from_file(sources[name])
    return [
        replace(program, name=f"{name}-training-{number}", stdin=inputs.training(name, number))
        for number in range(1, count + 1)
    ]


def by_name(name: str) -> Workload:
    """A kernel, or an application with its measuring input."""
    small, large = _sources(KERNELS), _sources(APPLICATIONS)
    if name in small:
        return _from_file(small[name])
    if name in large:
        return replace(_from_file(large[name]), stdin=inputs.measuring(name))
    hint = did_you_mean(name, small | large)
    raise InputError(f"error: the suite has no program '{name}'{hint}")


def from_paths(paths: Iterable[str | os.PathLike[str]]) -> list[Workload]:
    """The user's programs. Each is a C file, or a folder of C files and headers."""
    programs = [_from_path(Path(path)) for path in paths]
    for name, count in Counter(program.name for program in programs).items():
        if count > 1:
            raise InputError(f"error: {count} programs are named '{name}'; rename all but one")
    return programs


def _sources(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("*.c"))}


def _from_file(path: Path) -> Workload:
    return Workload(path.stem, {path.name: read_source(path)})


def _from_path(path: Path) -> Workload:
    if path.is_dir():
        return _from_folder(path)
    if path.suffix == ".c":
        return _from_file(path)
    cause = "not a C file or a folder" if path.exists() else "No such file or directory"
    raise InputError(f"{path}: error: {cause}")


def _from_folder(folder: Path) -> Workload:
    sources = _sources(folder).values()
    if not sources:
        raise InputError(f"{folder}: error: the folder holds no C file")
    paths = [*sources, *sorted(folder.rglob("*.h"))]
    if len(paths) > MAX_FILES:
        raise InputError(f"{folder}: error: more than the limit of {MAX_FILES} files")
    files = {path.relative_to(folder).as_posix(): read_source(path) for path in paths}
    return Workload(folder.resolve().name, files)

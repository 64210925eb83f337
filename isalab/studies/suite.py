"""The programs that studies measure: the kernels, the applications, or the user's own.

A workload holds the text of its files and its whole input, so it can be hashed by content and sent
to a worker that shares no disk.
"""

import os
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from isalab.diagnostics import InputError, did_you_mean
from isalab.paths import KERNELS, read_file, read_source
from isalab.studies import inputs
from isalab.studies.gathering import MAX_FILES, gather

APPLICATIONS = KERNELS / "apps"
TRAINING_INPUTS = 20
MAX_INPUT_BYTES = 64 << 20


@dataclass(frozen=True)
class Workload:
    """A program, as file names and their texts, with what it is run on."""

    name: str
    files: Mapping[str, str] = field(repr=False, hash=False)
    args: tuple[str, ...] = ()
    stdin: bytes = field(default=b"", repr=False)
    training: tuple["Workload", ...] = field(default=(), repr=False)  # the same, on other inputs


def kernels() -> list[Workload]:
    """The small programs, which need no input."""
    return from_paths(_kernels().values())


def application_names() -> list[str]:
    return list(_programs(APPLICATIONS))


def applications() -> list[Workload]:
    """The large programs, each with its measuring input."""
    return [by_name(name) for name in application_names()]


def by_name(name: str) -> Workload:
    """A kernel, or an application with its measuring input."""
    small, large = _kernels(), _programs(APPLICATIONS)
    if name in small:
        return _from_path(small[name])
    if name in large:
        return replace(_from_path(large[name]), stdin=inputs.measuring(name))
    hint = did_you_mean(name, small | large)
    raise InputError(f"error: the suite has no program '{name}'{hint}")


def training(program: str | Workload, count: int = TRAINING_INPUTS) -> list[Workload]:
    """An application, or a program that brought its own, on up to `count` training inputs."""
    if count < 1:
        raise InputError(f"error: the number of training inputs must be at least 1, not {count}")
    program = by_name(program) if isinstance(program, str) else program
    if not (runs := training_if_any(program, count)):
        name = program.name
        raise InputError(f"error: '{name}' has no training inputs; put some in {name}.training/")
    return runs


def training_if_any(program: Workload, count: int) -> list[Workload]:
    """The same, but empty for a program that has none."""
    name = program.name
    if program.training:
        return list(program.training[:count])
    if name not in application_names() or program.files != by_name(name).files:
        return []  # a user's program may share an application's name
    return [
        Workload(f"{name}-training-{number}", program.files, stdin=inputs.training(name, number))
        for number in range(1, count + 1)
    ]


def from_paths(paths: Iterable[str | os.PathLike[str]]) -> list[Workload]:
    """The user's programs. Each is a C file, or a folder of C files and headers.

    Beside NAME.c, or inside the folder NAME, may lie NAME.args, NAME.stdin, and a folder
    NAME.training with more files of those two kinds.
    """
    return uniquely_named([_from_path(Path(path)) for path in paths])


def uniquely_named(programs: list[Workload]) -> list[Workload]:
    """Refuses programs whose rows in a table could not be told apart."""
    for name, count in Counter(program.name for program in programs).items():
        if count > 1:
            raise InputError(f"error: {count} programs are named '{name}'; rename all but one")
    return programs


def _kernels() -> dict[str, Path]:
    """The subfolders are sets of programs, for particular studies."""
    return {name: path for name, path in _programs(KERNELS).items() if path.is_file()}


def _programs(folder: Path) -> dict[str, Path]:
    paths = sorted(folder.iterdir())
    return {path.stem: path for path in paths if path.suffix == ".c" or any(path.glob("*.c"))}


def _from_path(path: Path) -> Workload:
    if path.is_dir():
        folder, name = path, path.resolve().name
        if not (sources := sorted(path.glob("*.c"))):
            raise InputError(f"{path}: error: the folder holds no C file")
        files = gather(folder, [*sources, *sorted(path.rglob("*.h"))])
    elif path.suffix == ".c":
        folder, name = path.parent, path.stem
        files = gather(folder, [path])
    else:
        cause = "not a C file or a folder" if path.exists() else "No such file or directory"
        raise InputError(f"{path}: error: {cause}")
    program = Workload(name, files)
    runs = _training_runs(program, folder / f"{name}.training")
    return replace(_with_input(program, folder, name), training=runs)


def _training_runs(program: Workload, folder: Path) -> tuple[Workload, ...]:
    if not folder.is_dir():
        return ()
    paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    if len(paths) > MAX_FILES:
        raise InputError(f"{folder}: error: more than the limit of {MAX_FILES} files")
    for path in paths:
        if path.suffix not in (".args", ".stdin"):
            raise InputError(f"{path}: error: a training input's name must end in .stdin or .args")
    return tuple(
        _with_input(replace(program, name=f"{program.name}-training-{stem}"), folder, stem)
        for stem in dict.fromkeys(path.stem for path in paths)
    )


def _with_input(program: Workload, folder: Path, stem: str) -> Workload:
    if os.path.lexists(path := folder / f"{stem}.args"):
        program = replace(program, args=_read_arguments(path))
    if os.path.lexists(path := folder / f"{stem}.stdin"):
        program = replace(program, stdin=read_file(str(path), MAX_INPUT_BYTES))
    return program


def _read_arguments(path: Path) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(read_source(path)))
    except ValueError as error:
        raise InputError(f"{path}: error: {str(error).lower()}") from None

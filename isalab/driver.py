"""From the user's files to a program: compile or assemble each one, then link them."""

import gc
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from isalab import runtime, targets
from isalab.binary import Executable, ObjectFile, assemble, link, read_elf
from isalab.compiler import CompiledFile, Settings, compile_file
from isalab.diagnostics import CompileError, InputError, Origin
from isalab.listing import Line, Listing
from isalab.options import Options, Setting
from isalab.paths import PACKAGE, read_source
from isalab.program import Program, Runnable
from isalab.remarks import RemarkList
from isalab.rtl import assembly

PathName = str | os.PathLike[str]
Source = PathName | Sequence[PathName] | Mapping[str, str]
ELF_MAGIC = b"\x7fELF"
MAX_ELF_BYTES = 1 << 28


def compile(
    source: Source,
    target: str = targets.DEFAULT,
    opt: int = 2,
    *,
    arch: str | None = None,
    includes: Iterable[PathName] = (),
    defines: Mapping[str, object] | None = None,
    snapshots: bool = False,
    **options: Setting,
) -> Program:
    """Compile and link a program.

    `source` is C text, a Path, a list of C and assembly files, or a dict from file name to text.
    Further keywords are options of the registry, as in `scaled_address=False`. `snapshots` prints
    the stages in the same go, which is quicker if they are sure to be wanted.
    """
    settings = configure(target, opt, arch=arch, includes=includes, defines=defines, **options)
    return build(source, settings, snapshots)


def configure(
    target: str = targets.DEFAULT,
    opt: int = 2,
    *,
    arch: str | None = None,
    includes: Iterable[PathName] = (),
    defines: Mapping[str, object] | None = None,
    **options: Setting,
) -> Settings:
    chosen = targets.load(target)
    folders = tuple(map(Path, includes))
    values = Options(target, opt, options)
    return Settings(chosen, chosen.architecture(arch), values, folders, dict(defines or {}))


def read_files(source: Source) -> dict[str, str]:
    """The text of each file by its name."""
    if isinstance(source, str):
        return {"main.c": source}
    if isinstance(source, Mapping):
        return dict(source)
    paths = [source] if isinstance(source, os.PathLike) else source
    return {os.fspath(path): read_source(Path(path)) for path in paths}


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Compiling makes many objects that all stay alive. Searching them for garbage again and again
    would take a quarter of the time, and more for larger programs."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
def translate(
    files: Mapping[str, str], settings: Settings, snapshots: bool = False
) -> dict[str, CompiledFile]:
    """Each file as assembly. Headers are only there to be included."""
    settings = replace(settings, texts=files)
    compiled = {}
    for name, text in files.items():
        if is_assembly(name):
            numbered = enumerate(text.splitlines(), 1)
            lines = [Line(line, Origin(name, number, 0)) for number, line in numbered]
            compiled[name] = CompiledFile(lines, [], [], [], {name: text})
        elif not name.endswith(".h"):
            compiled[name] = compile_file(name, text, settings, snapshots)
    if not compiled:
        raise InputError("error: there is no C or assembly file to compile")
    return compiled


def is_assembly(name: str) -> bool:
    return name.lower().endswith((".s", ".asm"))


def final_listing(compiled: Iterable[CompiledFile]) -> Listing:
    lines = [line for each in compiled for line in each.lines]
    return Listing("final", "assembly", lines, assembly.HELP)


def stage_listings(compiled: Iterable[CompiledFile]) -> dict[str, Listing]:
    """Each stage's snapshots of all files and functions, joined."""
    parts: dict[str, list[Listing]] = {}
    for each in compiled:
        for snapshot in each.snapshots:
            parts.setdefault(snapshot.name, []).append(snapshot)
    return {
        name: Listing(
            name, first.language, [x for p in (first, *rest) for x in p.lines], first.help
        )
        for name, (first, *rest) in parts.items()
    }


@_collector_paused()
def build(source: Source, settings: Settings, snapshots: bool = False) -> Program:
    library = runtime.library(settings.target)
    started, files = time.perf_counter(), read_files(source)
    compiled = translate(files, settings, snapshots)
    sources = {name: text for each in compiled.values() for name, text in each.sources.items()}
    objects = [
        assemble(
            files[name] if is_assembly(name) else assembly.with_locations(each.lines),
            name,
            settings.target.dialect,
        )
        for name, each in compiled.items()
    ]
    return Program(
        target=settings.target,
        executable=_link(objects, library, settings, sources),
        sources={name: text for name, text in sources.items() if not _is_the_labs(name)} | files,
        architecture=settings.architecture,
        options=settings.options,
        files=list(files),
        warnings=[warning for each in compiled.values() for warning in each.warnings],
        remarks=RemarkList(remark for each in compiled.values() for remark in each.remarks),
        assembly=final_listing(compiled.values()),
        compile_seconds=time.perf_counter() - started,
        take_snapshots=lambda: stage_listings(
            (compiled if snapshots else translate(files, settings, True)).values()
        ),
    )


def _is_the_labs(name: str) -> bool:
    """A header of the library, or the text that is read ahead of every file."""
    return name.startswith("<") or Path(name).is_relative_to(PACKAGE)


def _link(
    objects: list[ObjectFile],
    library: list[ObjectFile],
    settings: Settings,
    sources: dict[str, str],
) -> Executable:
    try:
        return link(objects, library, settings.target.dialect)
    except (
        CompileError
    ) as error:  # the linker knows the place, but has no text to put a caret under
        file, line, _ = error.diagnostic.origin
        text = "".join(sources.get(file, "").split("\n")[line - 1 : line])
        raise CompileError(replace(error.diagnostic, source_line=text)) from None


def load(path: PathName) -> Runnable:
    """Read a static executable, of the lab's making or another compiler's."""
    name = os.fspath(path)
    try:
        with open(path, "rb") as file:
            data = file.read(MAX_ELF_BYTES + 1)
    except OSError as error:
        raise InputError(f"{name}: error: {error.strerror}") from None
    if len(data) > MAX_ELF_BYTES:
        raise InputError(f"{name}: error: larger than the limit of {MAX_ELF_BYTES >> 20} MB")
    executable = read_elf(data, name)
    return Runnable(targets.for_elf_machine(executable.machine, name), executable, {})


def warm(report: runtime.Report) -> None:
    """Fill the caches, so that nobody waits for them at a first result."""
    from isalab import sim

    for name in targets.NAMES:
        runtime.library(targets.load(name), report)
    report("preparing the simulator")
    sim.warm()

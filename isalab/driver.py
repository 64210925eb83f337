"""From the user's files to a program: compile or assemble each one, then link them."""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from isalab import profiles, runtime, targets
from isalab.binary import ObjectFile, link, read_elf
from isalab.cfront.inlined import Inlining
from isalab.compilation import Compilation, collector_paused
from isalab.compiler import Settings, with_source_line
from isalab.diagnostics import CompileError, InputError
from isalab.gimple.feedback import Feedback
from isalab.options import Option, Options, Setting, declare
from isalab.ordering import section_order
from isalab.paths import read_file, read_source
from isalab.program import Program, Runnable
from isalab.runtime.rebuild import library_for
from isalab.targets.target import Target

PathName = str | os.PathLike[str]
Source = PathName | Sequence[PathName] | Mapping[str, str]
Profiles = profiles.AnyProfile | Sequence[profiles.AnyProfile]
ELF_MAGIC = b"\x7fELF"
LAYOUT_SEED = declare(
    Option("layout-seed", "Unless 0, link the functions in a shuffled order, with gaps.", (0,) * 4)
)


def compile(
    source: Source,
    target: str | Target = targets.DEFAULT,
    opt: int = 2,
    *,
    arch: str | None = None,
    includes: Iterable[PathName] = (),
    defines: Mapping[str, object] | None = None,
    profile: Profiles = (),
    snapshots: bool = False,
    **options: Setting,
) -> Program:
    """Compile and link a program.

    `source` is C text, a Path, a list of C and assembly files, or a dict from file name to text.
    Further keywords are options of the registry, as in `scaled_address=False`. `profile` is an
    execution profile, its file, or a list of those. `snapshots` prints the stages in the same go,
    which is quicker if they are sure to be wanted.
    """
    settings = configure(
        target, opt, arch=arch, includes=includes, defines=defines, profile=profile, **options
    )
    return build(source, settings, snapshots)


def configure(
    target: str | Target = targets.DEFAULT,
    opt: int = 2,
    *,
    arch: str | None = None,
    includes: Iterable[PathName] = (),
    defines: Mapping[str, object] | None = None,
    profile: Profiles = (),
    **options: Setting,
) -> Settings:
    chosen = target if isinstance(target, Target) else targets.load(target)
    folders = tuple(map(Path, includes))
    values = Options(chosen.name, opt, options)
    settings = Settings(chosen, chosen.architecture(arch), values, folders, dict(defines or {}))
    return replace(settings, prepare=Feedback(profiles.merge(profile))) if profile else settings


def read_files(source: Source) -> dict[str, str]:
    """The text of each file by its name."""
    if isinstance(source, str):
        if source.endswith((".c", ".s")) and len(source.split()) == 1:
            raise InputError(f"error: a str is C text; for a file, give Path({source!r})")
        return {"main.c": source}
    if isinstance(source, Mapping):
        return dict(source)
    paths = [source] if isinstance(source, os.PathLike) else source
    return {os.fspath(path): read_source(Path(path)) for path in paths}


def build(
    source: Source,
    settings: Settings,
    snapshots: bool = False,
    report: runtime.Report = lambda step: None,
) -> Program:
    return link_program(Compilation(read_files(source), settings, snapshots), report)


def link_program(code: Compilation, report: runtime.Report = lambda step: None) -> Program:
    """`report` hears of each step if the library has to be compiled."""
    target, seed = code.settings.target, int(code.settings.options[LAYOUT_SEED.name])
    runtime.library(target, report)  # building it once is no part of this program's time
    started = time.perf_counter()
    try:
        with collector_paused():
            objects = code.objects()
            library = library_for(objects, code.settings, report)
            order = _section_order(code, [*objects, *library])
            executable = link(objects, library, target.dialect, seed, order)
    except CompileError as error:
        raise with_source_line(error, code.sources) from None
    executable.uninline = Inlining(code.functions, code.sources)
    seconds = code.seconds + time.perf_counter() - started
    return Program(target, executable, code.sources, code, seconds)


def _section_order(code: Compilation, objects: list[ObjectFile]) -> list[str]:
    if not code.usage:
        return []
    feedback = code.settings.prepare
    profile = feedback.profile if isinstance(feedback, Feedback) else None
    return section_order(code.usage, profile, objects, code.settings.target.isa)


def load(path: PathName) -> Runnable:
    """Read a static executable, of the lab's making or another compiler's."""
    name = os.fspath(path)
    executable = read_elf(read_file(name), name)
    return Runnable(targets.for_elf_machine(executable.machine, name), executable, {})


def warm(report: runtime.Report) -> None:
    """Fill the caches, so that nobody waits for them at a first result."""
    from isalab import sim

    for name in targets.NAMES:
        runtime.library(targets.load(name), report)
    report("preparing the simulator")
    sim.warm()

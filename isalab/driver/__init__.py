"""From the user's files to a program: compile or assemble each one, then link them.

program               what comes of it, and runs of that
ordering, training    the order of functions that follows from a profile, and recording one
checking, outcomes    holding a run to the one without the user's passes
backtrace             putting inlined functions back into the call stack of a fault
comparison            `isalab.compare`
"""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from isalab import confinement, profiles, runtime, targets
from isalab.binary import link, read_elf
from isalab.compiler import Settings, editing, manager
from isalab.compiler.compilation import Compilation, collector_paused
from isalab.compiler.one_file import with_source_line
from isalab.compiler.own_passes import OwnPass
from isalab.diagnostics import CompileError, InputError
from isalab.driver import checking
from isalab.driver.backtrace import InlinedCalls
from isalab.driver.ordering import section_order
from isalab.driver.program import Program, Runnable
from isalab.options import Option, Options, Setting, declare
from isalab.paths import read_file, read_source
from isalab.runtime.rebuild import library_for
from isalab.sim import Machine, Result
from isalab.sim.files import path_list

PathName = str | os.PathLike[str]
Source = PathName | Sequence[PathName] | Mapping[str, str]
Profiles = profiles.AnyProfile | Sequence[profiles.AnyProfile]
ELF_MAGIC = b"\x7fELF"
LAYOUT_SEED = declare(
    Option("layout-seed", "Unless 0, link the functions in a shuffled order, with gaps.", (0,) * 4)
)


class EditableProgram(Program):
    """A program, with what takes compiling and linking it again."""

    def edit(self, stage: str, text: str) -> "EditableProgram":
        """A new program, which goes on from a changed `str(self.stages[stage])`."""
        return editing.continued(self.compilation, stage, text, link_program)

    def run(
        self,
        machine: str | Path | Machine | None = None,
        args: Sequence[object] = (),
        stdin: bytes | str | BinaryIO = b"",
        **how: Any,
    ) -> Result:
        if not (suspects := checking.suspects(self.compilation)):
            return super().run(machine, args, stdin, **how)
        if how.get("writable"):
            raise InputError(
                f"error: the pass '{suspects[0].name}' cannot be checked, as a run that changes "
                "files cannot be made twice; to run it unchecked, make it with changes_result=True"
            )
        how["files"] = path_list(how.get("files", ()))
        return checking.Check(self, link_program, stdin, machine=machine, args=args, **how).run()


def compile(
    source: Source,
    target: targets.AnyTarget = targets.DEFAULT,
    opt: int = 2,
    *,
    arch: str | None = None,
    includes: Iterable[PathName] = (),
    defines: Mapping[str, object] | None = None,
    profile: Profiles = (),
    passes: OwnPass | Sequence[OwnPass] = (),
    snapshots: bool = False,
    **options: Setting,
) -> EditableProgram:
    """Compile and link a program.

    `source` is C text, a Path, a list of C and assembly files, or a dict from file name to text.
    Further keywords are options of the registry, as in `scaled_address=False`. `profile` is an
    execution profile, its file, or a list of those. `passes` are the user's own, each with a switch
    of its name. `snapshots` prints the stages in the same go, which is quicker if they are wanted.
    """
    settings = configure(
        target,
        opt,
        arch=arch,
        includes=includes,
        defines=defines,
        profile=profile,
        passes=passes,
        **options,
    )
    return build(source, settings, snapshots)


def configure(
    target: targets.AnyTarget = targets.DEFAULT,
    opt: int = 2,
    *,
    arch: str | None = None,
    includes: Iterable[PathName] = (),
    defines: Mapping[str, object] | None = None,
    profile: Profiles = (),
    passes: OwnPass | Sequence[OwnPass] = (),
    **options: Setting,
) -> Settings:
    chosen = targets.load(target)
    own = manager.checked_passes(passes)
    return Settings(
        chosen,
        options=Options(chosen.name, opt, options, [each.switch for each in own]),
        architecture=chosen.architecture(arch),
        includes=tuple(path_list(includes)),
        defines=dict(defines or {}),
        profile=profiles.merge(profile) if profile else None,
        passes=own,
    )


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
) -> EditableProgram:
    return link_program(Compilation(read_files(source), settings, snapshots), report)


def link_program(code: Compilation, report: runtime.Report = lambda step: None) -> EditableProgram:
    """`report` hears of each step if the library has to be compiled."""
    target, seed = code.settings.target, int(code.settings.options[LAYOUT_SEED.name])
    runtime.library(target, report)  # building it once is no part of this program's time
    started = time.perf_counter()
    try:
        with collector_paused(), confinement.compiling(code.settings.texts):
            objects = code.objects()
            library = library_for(objects, code.settings.built_in(), report)
            usage, profile, members = code.usage, code.settings.profile, [*objects, *library]
            order = section_order(usage, profile, members, target.isa) if usage else []
            executable = link(objects, library, target.dialect, seed, order)
    except CompileError as error:
        raise with_source_line(error, code.sources) from None
    executable.uninline = InlinedCalls(code.functions, code.sources)
    seconds = code.seconds + time.perf_counter() - started
    return EditableProgram(target, executable, code.sources, code, seconds)


def load(path: PathName) -> Runnable:
    """Read a static executable, of the lab's making or another compiler's."""
    name = os.fspath(path)
    executable = read_elf(read_file(name), name)
    return Runnable(targets.for_executable(executable, name), executable, {})

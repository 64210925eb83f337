"""-frebuild-runtime: the library as the program's own options compile it.

Only the files that the program reaches are compiled. Each is kept on disk, in a folder for its
options.
"""

import hashlib
import pickle
import shutil
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from uuid import uuid4

from isalab.binary import ObjectFile
from isalab.binary.linker import members_used
from isalab.compiler import Settings
from isalab.gimple import pipeline as gimple_pipeline
from isalab.options import Option, Options, declare
from isalab.paths import PACKAGE, cache_folder, fingerprint
from isalab.rtl import pipeline as rtl_pipeline
from isalab.rtl.select import CONTRACT
from isalab.runtime import Report, compile_member, library

REBUILD = declare(
    Option("rebuild-runtime", "Compile the C library too with these options.", (False,) * 4)
)
# The library is exact only if nothing is fused, and the other two act after it is compiled.
_LEFT_AT_DEFAULTS = CONTRACT.name, REBUILD.name, "layout-seed"
FOLDERS_KEPT = 200


def library_for(
    objects: Sequence[ObjectFile], settings: Settings, report: Report
) -> list[ObjectFile]:
    """The library to link a program's objects with."""
    members = library(settings.target, report)
    if not settings.options[REBUILD.name]:
        return members
    members, settings = list(members), _for_library(settings)
    folder = _folder(settings)
    done = {index for index, member in enumerate(members) if not member.name.endswith(".c")}
    # Other options may bring other calls, and so more files.
    while waiting := sorted(members_used(objects, members, settings.target.dialect) - done):
        for count, index in enumerate(waiting, 1):
            path = PACKAGE.parent / members[index].name
            members[index] = _kept(folder, path) or _compiled(
                folder, path, settings, report, f"{count} of {len(waiting)}"
            )
        done.update(waiting)
    return members


def _for_library(settings: Settings) -> Settings:
    """The options, without the program's macros, headers and profile."""
    target, options = settings.target, settings.options
    chosen = {name: value for name, value in options.items() if name not in _LEFT_AT_DEFAULTS}
    defines = {"__KERNEL_MODE__": 1} if options.get("kernel-mode") else {}
    own = Options(target.name, options.level, chosen)
    return Settings(target, settings.architecture, own, defines=defines)


@cache
def _version() -> str:
    return fingerprint("cache/", "studies/")


def _folder(settings: Settings) -> Path | None:
    """Where objects with these settings are kept; nowhere, if a notebook has added a pass."""
    passes = [*gimple_pipeline.PASSES, *rtl_pipeline.PASSES]
    if not all(each.run.__module__.startswith("isalab.") for each in passes):
        return None
    target, options = settings.target, settings.options
    compiler = _version(), [p.name for p in passes], [(r.syntax, r.rtl) for r in target.isa.rows]
    key = compiler, target.name, settings.architecture, options.level, sorted(options.items())
    return cache_folder() / "rebuilt" / hashlib.sha256(repr(key).encode()).hexdigest()[:24]


def _file_in(folder: Path, source: Path) -> Path:
    return folder / f"{source.parent.name}-{source.stem}.pickle"


def _kept(folder: Path | None, source: Path) -> ObjectFile | None:
    try:
        return pickle.loads(_file_in(folder, source).read_bytes()) if folder else None
    except FileNotFoundError:
        return None


def _compiled(
    folder: Path | None, source: Path, settings: Settings, report: Report, step: str
) -> ObjectFile:
    report(f"compiling the C library with these options: {step}, {source.name}")
    member = compile_member(source, settings)
    if folder:
        with suppress(FileNotFoundError):  # another process may be clearing old folders away
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
                folders = sorted(folder.parent.iterdir(), key=lambda each: each.stat().st_mtime)
                for old in folders[:-FOLDERS_KEPT]:
                    shutil.rmtree(old, ignore_errors=True)
            partial = folder / uuid4().hex
            partial.write_bytes(pickle.dumps(member))
            partial.replace(_file_in(folder, source))
    return member

"""-frebuild-runtime: the library as the program's own options compile it.

Only the files that the program reaches are compiled. Each is kept on disk, under its options.
"""

import hashlib
from collections.abc import Sequence
from functools import cache

from isalab.binary import ObjectFile
from isalab.binary.linker import members_used
from isalab.compiler import Settings
from isalab.gimple import pipeline as gimple_pipeline
from isalab.options import Option, Options, declare
from isalab.paths import PACKAGE, fingerprint
from isalab.rtl import pipeline as rtl_pipeline
from isalab.rtl.select import CONTRACT
from isalab.runtime import Report, compile_member, library
from isalab.storage.shelf import Shelf

REBUILD = declare(
    Option("rebuild-runtime", "Compile the C library too with these options.", (False,) * 4)
)
# The library is exact only if nothing is fused, and the other two act after it is compiled.
_LEFT_AT_DEFAULTS = CONTRACT.name, REBUILD.name, "layout-seed"
MEMBERS = Shelf("members")


def library_for(
    objects: Sequence[ObjectFile], settings: Settings, report: Report
) -> list[ObjectFile]:
    """The library to link a program's objects with."""
    members = library(settings.target, report)
    if not settings.options[REBUILD.name]:
        return members
    members, settings = list(members), _for_library(settings)
    key = _key(settings)
    done = {index for index, member in enumerate(members) if not member.name.endswith(".c")}
    # Other options may bring other calls, and so more files.
    while waiting := sorted(members_used(objects, members, settings.target.dialect) - done):
        for count, index in enumerate(waiting, 1):
            step = f"{count} of {len(waiting)}"
            members[index] = _member(key, members[index].name, settings, report, step)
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


def _key(settings: Settings) -> object:
    """What objects with these settings are kept under; None, if a notebook has added a pass."""
    passes = [*gimple_pipeline.PASSES, *rtl_pipeline.PASSES]
    if not all(each.run.__module__.startswith("isalab.") for each in passes):
        return None
    target, options = settings.target, settings.options
    compiler = _version(), [p.name for p in passes], [(r.syntax, r.rtl) for r in target.isa.rows]
    key = compiler, target.portable, settings.architecture, options.level, sorted(options.items())
    return hashlib.sha256(repr(key).encode()).hexdigest()


def _member(key: object, name: str, settings: Settings, report: Report, step: str) -> ObjectFile:
    member: ObjectFile | None = MEMBERS.get((key, name)) if key else None
    if member is None:
        path = PACKAGE.parent / name
        report(f"compiling the C library with these options: {step}, {path.name}")
        member = compile_member(path, settings)
        if key:
            MEMBERS.put((key, name), member)
    return member

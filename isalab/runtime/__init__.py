"""The C library. isalab compiles it itself, once for each target, into the user's cache folder.

It is built for the target's first architecture and with none of the target's optional
instructions. So it runs under every `--arch`, and a switch such as `-fno-scaled-address` holds
for the whole executable. `rebuild` compiles it with a program's own options instead.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from isalab.binary import ObjectFile, assemble
from isalab.compiler import Settings, compile_file
from isalab.options import REGISTRY, Options
from isalab.paths import PACKAGE, fingerprint, read_source
from isalab.rtl.assembly import with_locations
from isalab.storage.shelf import Shelf
from isalab.targets.target import Target

FOLDER = Path(__file__).parent
LIBRARIES = Shelf("libraries", 16 << 20)

Report = Callable[[str], None]
_LOADED: dict[Target, list[ObjectFile]] = {}


def library(target: Target, report: Report = lambda step: None) -> list[ObjectFile]:
    """The library's objects. `report` hears of each step if they have to be built."""
    target = target.built_in  # a user's own instructions leave the library as it is
    if target not in _LOADED:
        # A change to the compiler changes the objects as surely as one to the library does.
        version = fingerprint("sim/", "cache/", "studies/")
        build = partial(_build, target, report)
        _LOADED[target] = LIBRARIES.made((target.name, version), build, target.name)
    return _LOADED[target]


def _build(target: Target, report: Report) -> list[ObjectFile]:
    optional = {row.feature for row in target.isa.rows}.intersection(REGISTRY)
    options = Options(target.name, 2, dict.fromkeys(optional, False))
    settings = Settings(target, target.architectures[0], options)
    paths = [*sorted((target.folder / "runtime").glob("*.s")), *sorted(FOLDER.glob("lib*/*.c"))]
    objects = []
    for count, path in enumerate(paths, 1):
        report(f"compiling the C library for {target.name}: {count} of {len(paths)}")
        objects.append(compile_member(path, settings))
    return objects


def compile_member(path: Path, settings: Settings) -> ObjectFile:
    name, text = path.relative_to(PACKAGE.parent).as_posix(), read_source(path)
    if path.suffix == ".c":
        text = with_locations(compile_file(str(path), text, settings).lines)
    member = assemble(text, name, settings.target.dialect)
    # Origins name the file within the package, wherever that is installed.
    for index, file in enumerate(map(Path, member.files)):
        if file.is_relative_to(PACKAGE):
            member.files[index] = file.relative_to(PACKAGE.parent).as_posix()
    return member

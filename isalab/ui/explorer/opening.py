"""`isalab.explore`: from the arguments of a call, or from a saved file, to an explorer."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from isalab import confinement, profiles, sim, targets
from isalab.compiler import manager
from isalab.compiler.own_passes import OwnPass
from isalab.diagnostics import InputError, Origin
from isalab.driver import PathName, Profiles, Source, read_files
from isalab.options import Setting
from isalab.paths import read_file
from isalab.ui.app.visit import READABLE
from isalab.ui.controls import check_name
from isalab.ui.explorer import state as saved
from isalab.ui.explorer.state import State
from isalab.ui.explorer.trial import Guide, Setup
from isalab.ui.explorer.view import Explorer

STARTER = '#include <stdio.h>\n\nint main(void) {\n    printf("Hello\\n");\n    return 0;\n}\n'


def explore(
    source: Source = STARTER,
    target: "targets.AnyTarget | None" = None,
    opt: int | None = None,
    *,
    arch: str | None = None,
    includes: Iterable[PathName] | None = None,
    defines: Mapping[str, object] | None = None,
    profile: Profiles | bool | None = None,
    passes: OwnPass | Sequence[OwnPass] = (),
    machine: str | Path | sim.Machine | None = None,
    set: Mapping[str, object] | None = None,
    args: Sequence[object] | None = None,
    stdin: bytes | str | None = None,
    stage: str | None = None,
    tab: str | None = None,
    selection: tuple[str, int, int] | None = None,
    confined: bool = False,
    **options: Setting,
) -> Explorer:
    """Open the linked views on some C: its text, a Path, several paths, or names with their text.

    The Path of an `.isalab` file restores a saved explorer, with whatever else the call gives.
    `stage`, `tab` and `selection` say what is shown first, and `profile=True` records a profile
    from the first run. A `confined` explorer lets its user reach none of this computer's files, and
    holds the whole process to the app's limits from then on. The rest is as for
    `compile` and `Program.run`.
    """
    own = manager.checked_passes(passes)
    start = _start(source, confined, own)
    setup = start.setup if target is None else start.setup.with_target(targets.load(target))
    setup = replace(
        setup,
        **_given(
            opt=opt,
            arch=arch,
            includes=None if includes is None else tuple(map(os.fspath, includes)),
            defines=defines and {k: v if v is None else str(v) for k, v in defines.items()},
            machine=machine and _machine(machine),
            overrides=set and {key: _spelt(value) for key, value in set.items()},
            args=None if args is None else tuple(map(_word, args)),
            stdin=stdin.encode() if isinstance(stdin, str) else stdin,
        ),
        passes=own,
        guide=setup.guide if profile is None else _guide(profile),
    ).with_switches(options)
    setup.check()
    if stage:
        check_name("stage", stage, [*manager.all_stages(setup.options, setup.passes), "final"])
    shown = _given(stage=stage, tab=tab, selection=selection and Origin(*selection))
    if confined and not confinement.current():
        confinement.confine(confinement.Bounds(READABLE))
    return Explorer(replace(start, setup=setup, **shown))


def _start(source: Source, confined: bool, passes: Sequence[OwnPass]) -> State:
    if isinstance(source, str) and source.endswith(saved.SUFFIX) and "\n" not in source:
        raise InputError(f"error: a str is C text; for a file, give Path({source!r})")
    if isinstance(source, os.PathLike) and (name := os.fspath(source)).endswith(saved.SUFFIX):
        return saved.loads(read_file(name), name, confined, passes)
    files = read_files(source)
    if confined and isinstance(source, os.PathLike):  # the server's folders are not for its users
        files = {Path(name).name: text for name, text in files.items()}
    return State(Setup(files, confined=confined))


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _word(arg: object) -> str:
    return os.fsdecode(arg) if isinstance(arg, bytes) else str(arg)


def _spelt(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _machine(given: str | Path | sim.Machine) -> str | sim.Machine:
    """A file is read once, so that the explorer does not depend on it afterwards."""
    if isinstance(given, sim.Machine) or given in sim.machine_names():
        return given if isinstance(given, sim.Machine) else str(given)
    return sim.load_machine(given)


def _guide(profile: Profiles | bool) -> Guide | None:
    if isinstance(profile, bool) or not profile:
        return Guide() if profile else None
    given = profile if isinstance(profile, list | tuple) else [profile]
    paths = tuple(os.fspath(each) for each in given if isinstance(each, str | os.PathLike))
    return Guide(profiles.merge(profile), paths if len(paths) == len(given) else ())

"""An explorer's whole state, and the `.isalab` file that keeps it.

The file is JSON, and stands alone: it holds the text of the program, its profile and any machine
of the user's own, never their paths. So reading one opens no other file and runs no code.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from isalab import profiles, sim, targets
from isalab.compiler.own_passes import OwnPass
from isalab.diagnostics import NOWHERE, InputError, Origin
from isalab.paths import MAX_SOURCE_BYTES
from isalab.sim.machine import Parameter
from isalab.sim.parameters import FIELDS
from isalab.targets.target import Target
from isalab.ui.explorer.trial import Guide, Setup

FORMAT, VERSION, SUFFIX = "isalab explorer", 1, ".isalab"


@dataclass(frozen=True)
class State:
    setup: Setup
    stage: str = "gimple"
    tab: str = "Output"
    selection: Origin = NOWHERE
    file: str = ""  # the one in the editor
    marks_changes: bool = True
    lacking: tuple[str, ...] = ()  # passes that it was saved with, and has not been given again


def left_out(names: Sequence[str]) -> str:
    """What to tell the user of their passes, which are Python, and so are never stored."""
    if not names:
        return ""
    listed = ", ".join(f"'{name}'" for name in names)
    return (
        f"A file cannot hold a pass that is written in a cell: {listed}. Run its cell, and "
        "open the file with isalab.explore(Path(...), passes=[...])."
    )


def dumps(state: State) -> bytes:
    setup = state.setup
    content = {
        "format": FORMAT,
        "version": VERSION,
        "target": setup.target.portable,
        "opt": setup.opt,
        "arch": setup.arch or "",
        "machine": _machine_data(setup.machine),
        "set": dict(setup.overrides),
        "switches": dict(setup.switches),
        "passes": [each.name for each in setup.passes],
        "includes": setup.includes,
        "defines": dict(setup.defines),
        "args": setup.args,
        "stdin": setup.stdin.decode("latin-1"),  # a character for each byte
        "stage": state.stage,
        "tab": state.tab,
        "selection": state.selection,
        "file": state.file,
        "marks_changes": state.marks_changes,
        "files": {name: text.split("\n") for name, text in setup.files.items()},  # for `diff`
        "profile": _profile_data(setup.guide),
    }
    return json.dumps(content, indent=1).encode() + b"\n"


def _profile_data(guide: Guide | None) -> str | bool:
    """True stands for a profile that is still to be recorded."""
    return guide.profile.text() if guide and guide.profile else bool(guide)


def _machine_data(machine: str | sim.Machine | None) -> object:
    if not isinstance(machine, sim.Machine):
        return machine or ""
    return {
        "name": machine.name,
        "description": machine.description,
        "targets": machine.targets,
        "parameters": {k: [str(p.value), p.source, p.note] for k, p in machine.parameters.items()},
    }


def loads(data: bytes, name: str, confined: bool = False, passes: Sequence[OwnPass] = ()) -> State:
    """`name` is the file's, for messages. Of `passes`, it takes those that it was saved with."""
    place = f"{name}: error:"
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"{place} not a saved explorer, or not a whole one")
    try:
        if (version := _Fields(content).one("version", int)) != VERSION:
            advice = "; a newer isalab saved it, so upgrade to open it" * (version > VERSION)
            raise InputError(f"its format is version {version}, and not {VERSION}{advice}")
        state = _state(_Fields(content), passes)
        state = replace(state, setup=replace(state.setup, confined=confined).with_switches({}))
        state.setup.check()
    except InputError as error:
        raise InputError(f"{place} {str(error).split('error: ')[-1]}") from None
    return state


class _Fields:
    """A JSON object whose values are given out only if they are of the right kind."""

    def __init__(self, content: dict[str, Any]) -> None:
        self.content = content

    def one(self, key: str, *kinds: type) -> Any:
        if key not in self.content or not _is_one_of(self.content[key], kinds):
            raise _damaged(key)
        return self.content[key]

    def row(self, key: str, *kinds: type) -> list[Any]:
        """A list with one value of each kind."""
        row: list[Any] = self.one(key, list)
        if len(row) != len(kinds) or not all(map(_is_one_of, row, zip(kinds))):
            raise _damaged(key)
        return row

    def texts(self, key: str) -> tuple[str, ...]:
        return tuple(self.row(key, *[str] * len(self.one(key, list))))

    def table(self, key: str, *kinds: type) -> dict[str, Any]:
        inner = self.inner(key)
        return {name: inner.one(name, *kinds) for name in inner.content}

    def inner(self, key: str) -> "_Fields":
        if not all(_is_one_of(name, (str,)) for name in self.one(key, dict)):
            raise _damaged(key)
        return _Fields(self.content[key])


def _is_one_of(value: object, kinds: tuple[type, ...]) -> bool:
    try:
        if isinstance(value, str):  # JSON can spell halves of characters that no file could hold
            value.encode(errors="surrogateescape")
    except UnicodeError:
        return False
    return type(value) in kinds


def _damaged(key: str) -> InputError:
    return InputError(f"the file is damaged at {key[:80]!r}")


def _state(fields: _Fields, passes: Sequence[OwnPass]) -> State:
    at_hand, named = {each.name: each for each in passes}, fields.texts("passes")
    lacking = tuple(name for name in named if name not in at_hand)
    switches = fields.table("switches", bool, int, str)
    files = fields.inner("files")
    if max(stdin := fields.one("stdin", str), default="") > "\xff":
        raise _damaged("stdin")
    setup = Setup(
        files={name: "\n".join(files.texts(name)) for name in files.content},
        target=_target(fields.one("target", str, dict)),
        opt=fields.one("opt", int),
        arch=fields.one("arch", str) or None,
        machine=_machine(fields),
        overrides=fields.table("set", str),
        switches={name: value for name, value in switches.items() if name not in lacking},
        passes=tuple(at_hand[name] for name in named if name in at_hand),
        includes=fields.texts("includes"),
        defines=fields.table("defines", str, type(None)),
        args=fields.texts("args"),
        stdin=stdin.encode("latin-1"),
        guide=_guide(fields.one("profile", str, bool)),
    )
    stage, tab, file = (fields.one(key, str) for key in ("stage", "tab", "file"))
    selection = Origin(*fields.row("selection", str, int, int))
    if not all(0 <= number <= MAX_SOURCE_BYTES for number in (selection.line, selection.column)):
        raise _damaged("selection")
    return State(setup, stage, tab, selection, file, fields.one("marks_changes", bool), lacking)


def _target(data: str | dict[str, Any]) -> Target:
    if isinstance(data, str) and data not in targets.NAMES:  # it would be taken for a file's name
        raise InputError(f"no target is called {data[:80]!r}")
    return targets.load(data)


def _guide(data: str | bool) -> Guide | None:
    if isinstance(data, bool):
        return Guide() if data else None
    return Guide(profiles.parse(data, "profile"))


def _machine(fields: _Fields) -> str | sim.Machine | None:
    if isinstance(name := fields.one("machine", str, dict), str):
        if name and name not in sim.machine_names():
            raise InputError(f"no machine is called {name[:80]!r}")
        return name or None
    own = fields.inner("machine")
    rows = {key: own.inner("parameters").row(key, str, str, str) for key in FIELDS}
    blank = sim.Machine(own.one("name", str), own.one("description", str), own.texts("targets"), {})
    checked = blank.changed({key: row[0] for key, row in rows.items()})
    return replace(blank, parameters={k: Parameter(checked[k], *rows[k][1:]) for k in rows})

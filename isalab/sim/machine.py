"""Machines: reading them from TOML, changing a parameter, and refusing the impossible.

A machine is a flat set of parameters (see parameters.py), each with where it came from. It sets
timing only. docs/machines.md describes the file format.
"""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from isalab.cache.config import check_geometry
from isalab.diagnostics import InputError, did_you_mean
from isalab.paths import DATA, read_source
from isalab.sim.parameters import CACHES, FIELDS, MAX_PORTS, SPECIAL_CASES, TIMINGS, Value

FORMAT = 1
MACHINES = DATA / "machines"


class Parameter(NamedTuple):
    value: Value
    source: str = ""  # the public source; empty if the value is assumed
    note: str = ""  # why an assumed value was chosen

    @property
    def provenance(self) -> str:
        return f"sourced: {self.source}" if self.source else f"assumed: {self.note}"


class CacheLevel(NamedTuple):
    size: int
    block: int
    ways: int
    replace: str
    latency: int  # on top of the level above; an L1 hit's time is the latency of a load


class ClassTiming(NamedTuple):
    latency: int
    repeat: int
    ports: tuple[str, ...]


@dataclass(frozen=True)
class Machine:
    name: str
    description: str
    targets: tuple[str, ...]
    parameters: Mapping[str, Parameter]

    def __getitem__(self, key: str) -> Any:
        return self.parameters[key].value

    @cached_property
    def ports(self) -> tuple[str, ...]:
        return tuple(self["core.ports"].split())

    @cached_property
    def caches(self) -> dict[str, CacheLevel]:
        """The levels that exist."""
        return {
            name: CacheLevel(
                *(self[f"{name}.{key}"] for key in ("size", "block", "ways", "replace")),
                latency=0 if name.startswith("l1") else self[f"{name}.latency"],
            )  # type: ignore[misc]
            for name in CACHES
            if self[f"{name}.size"]
        }

    def timing(self, name: str) -> ClassTiming:
        """How the instructions of one timing class run."""
        general = SPECIAL_CASES.get(name, name)
        latency, repeat = (
            self[f"{key}.{name}"] or self[f"{key}.{general}"] for key in ("latency", "repeat")
        )
        return ClassTiming(latency, repeat, tuple(self[f"ports.{general}"].split()))

    def issue_queue(self, timing: str) -> str:
        """Where the instructions of a class wait to issue: integer, float or memory."""
        is_memory = timing.endswith(("load", "store")) or timing in ("prefetch", "transfer")
        queue = "memory" if is_memory else "float" if timing.startswith("f") else "integer"
        return queue if self[f"queues.{queue}"] else "integer"

    def order_queue(self, timing: str) -> str:
        """The queue that they hold an entry of until they commit: load, store, branch or none."""
        if timing.endswith("store"):
            return "store" if self["queues.store"] else "load"
        if timing.endswith("load") or timing == "prefetch":
            return "load"
        return "branch" if timing.endswith("branch") else ""

    def changed(self, overrides: Mapping[str, object]) -> "Machine":
        """This machine with some parameters set, as by `--set`."""
        parameters = dict(self.parameters)
        for key, value in overrides.items():
            parameters[key] = Parameter(_parse(self.name, key, value), note="set by the user")
        machine = Machine(self.name, self.description, self.targets, parameters)
        for key, problem in _impossibilities(machine):
            raise _refusal(self.name, f"{key} {problem}")
        for name, level in machine.caches.items():
            check_geometry(level.size, level.block, level.ways, f"{self.name}: error: {name}.")
        return machine

    def __repr__(self) -> str:
        return f"<machine {self.name}: {self.description}>"

    def _repr_html_(self) -> str:
        rows = "".join(
            f'<tr title="{escape(FIELDS[key].help)}"><td><code>{key}</code></td>'
            f"<td>{escape(str(parameter.value))}</td>"
            f'<td style="text-align:left">{escape(parameter.provenance)}</td></tr>'
            for key, parameter in self.parameters.items()
        )
        title = f"<b>{escape(self.name)}</b>: {escape(self.description)}"
        return f"<details><summary>{title}</summary><table>{rows}</table></details>"


def machine_names() -> list[str]:
    return sorted(path.stem for path in MACHINES.glob("*.toml"))


def load_machine(name: str | Path, overrides: Mapping[str, object] | None = None) -> Machine:
    """A built-in machine by its name, or one's own by the path of its TOML file."""
    machine = _read(_locate(name, Path()), ())
    parameters = {}
    for key, field in FIELDS.items():
        if key in machine.parameters:
            parameters[key] = machine.parameters[key]
        elif field.default is not None:
            parameters[key] = Parameter(field.default, note="the default")
        else:
            raise _refusal(name, f"{key} is missing ({field.help})")
    complete = Machine(machine.name, machine.description, machine.targets, parameters)
    return complete.changed(overrides or {})


def _refusal(place: object, message: str) -> InputError:
    return InputError(f"{place}: error: {message}")


def _locate(name: str | Path, folder: Path) -> Path:
    if isinstance(name, Path) or name.endswith(".toml"):
        return folder / name
    names = machine_names()
    if name not in names:
        hint = did_you_mean(name, names) or f"; there are {', '.join(names)}, or give a .toml file"
        raise InputError(f"error: no machine is called '{name}'{hint}")
    return MACHINES / f"{name}.toml"


def _read(path: Path, extended_by: tuple[Path, ...]) -> Machine:
    """The parameters that a file, and those that it extends, give."""
    if path.resolve() in extended_by:
        raise _refusal(path, "extends goes round in a circle")
    try:
        table = tomllib.loads(read_source(path))
    except (ValueError, RecursionError) as error:
        raise _refusal(path, f"not TOML: {error}") from None
    if table.pop("format", None) != FORMAT:
        raise _refusal(path, f"format must be {FORMAT}: begin the file with 'format = {FORMAT}'")
    parent = Machine("", "", (), {})
    if base := _take(path, table, "extends", ""):
        parent = _read(_locate(base, path.parent), (*extended_by, path.resolve()))
    description = _take(path, table, "description", parent.description)
    targets = tuple(map(str, _take(path, table, "targets", list(parent.targets))))
    if not targets:
        raise _refusal(path, "targets is missing (a list of the instruction sets that it runs)")
    # The parent's sources describe another core, so here its values are assumptions.
    inherited = {
        key: Parameter(parameter.value, note=f"as on {parent.name}")
        for key, parameter in parent.parameters.items()
    }
    return Machine(path.stem, description, targets, inherited | _given(path, table))


def _take(path: Path, table: dict[str, Any], key: str, default: Any) -> Any:
    value = table.pop(key, default)
    if not isinstance(value, type(default)):
        raise _refusal(path, f"{key} must be {'a list' if isinstance(default, list) else 'text'}")
    return value


def _given(path: Path, table: dict[str, Any]) -> dict[str, Parameter]:
    groups = []
    for kind, label in (("sourced", "source"), ("assumed", "reason")):
        for group in _take(path, table, kind, []):
            if not isinstance(group, dict) or not (text := _take(path, group, label, "")):
                raise _refusal(path, f"each [[{kind}]] table needs a {label}")
            groups.append((group, (text, "") if kind == "sourced" else ("", text)))
    groups.append((table, ("", f"given in {path.name}")))
    parameters = {}
    for group, provenance in groups:
        for key, value in _flatten(group):
            if key in parameters:
                raise _refusal(path, f"{key} is given twice")
            parameters[key] = Parameter(_parse(path, key, value), *provenance)
    return parameters


def _flatten(table: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{key}", inner) for key, inner in value.items())
        else:
            yield name, value


def _parse(place: object, key: str, value: object) -> Value:
    if key not in FIELDS:
        raise _refusal(place, f"no parameter is called '{key}'{did_you_mean(key, FIELDS)}")
    try:
        return FIELDS[key].parse(value)
    except ValueError as error:
        raise _refusal(place, f"{key} {error}") from None


def _impossibilities(machine: Machine) -> Iterator[tuple[str, str]]:
    """Values that are each in range but do not fit together."""
    if not 1 <= len(set(machine.ports)) == len(machine.ports) <= MAX_PORTS:
        yield "core.ports", f"must be 1 to {MAX_PORTS} different names"
    for name in TIMINGS:
        ports = machine.timing(name).ports
        if not ports or not set(ports) <= set(machine.ports):
            yield f"ports.{name}", f"must be some of core.ports ({machine['core.ports']})"
    if machine["branch.penalty"] < (least := machine["fetch.stages"] + 2):
        yield "branch.penalty", f"must be at least fetch.stages + 2, which is {least}"

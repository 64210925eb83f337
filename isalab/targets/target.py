"""Everything that the lab knows of one target, gathered for the driver."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import get_args

from isalab.binary import Dialect
from isalab.diagnostics import InputError
from isalab.isa.linux import LinuxAbi
from isalab.isa.table import InstructionSet, Timing
from isalab.options import REGISTRY, Options
from isalab.rtl.backend import Backend, Core
from isalab.rtl.schedule import TUNE, schedule
from isalab.rtl.select import CONTRACT
from isalab.sim.machine import load_machine


@dataclass(frozen=True, eq=False, repr=False)
class Target:
    name: str
    title: str
    dialect: Dialect
    linux: LinuxAbi
    backend_class: type[Backend]
    default_machine: str
    # Each architecture adds its features to those before it. The last is the default.
    architectures: tuple[str, ...]
    prelude: str  # C that is read ahead of every file: the target's macros and its va_list
    folder: Path  # holds include/ and runtime/
    macros: Mapping[str, str] = field(default_factory=dict)  # what an architecture adds to it

    def __repr__(self) -> str:
        return f"Target({self.name!r})"

    @property
    def isa(self) -> InstructionSet:
        return self.dialect.isa

    def architecture(self, name: str | None) -> str:
        if name is not None and name not in self.architectures:
            known = ", ".join(self.architectures)
            raise InputError(f"error: '{name}' is no architecture of {self.name}; it has {known}")
        return name or self.architectures[-1]

    def features(self, architecture: str, options: Options) -> frozenset[str]:
        """A row's feature is the name of an architecture, or of a switch."""
        included = self.architectures[: self.architectures.index(architecture) + 1]
        switches = {row.feature for row in self.isa.rows}.intersection(REGISTRY)
        features = frozenset([*included, *filter(options.get, switches)])
        if options[CONTRACT.name] == "fast":
            features |= {CONTRACT.name}
        return features

    def tuned_for(self, options: Options) -> str:
        """The machine that the code is meant for."""
        name = str(options[TUNE.name] or self.default_machine)
        if name.endswith(".toml"):
            raise InputError(f"error: option '{TUNE.name}' takes a built-in machine, not a file")
        return name

    def prelude_for(self, architecture: str) -> str:
        return self.prelude + self.macros.get(architecture, "")

    def backend(self, architecture: str, options: Options) -> Backend:
        core = _core(self.tuned_for(options)) if schedule.is_enabled(options) else None
        return self.backend_class(self.features(architecture, options), core)


@cache
def _core(name: str) -> Core:
    machine = load_machine(name)
    classes = tuple((each, machine.timing(each)) for each in get_args(Timing))
    return Core(machine.name, machine["core.rename_width"], classes)

"""Everything that the lab knows of one target, gathered for the driver."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, get_args

from isalab.binary import Dialect
from isalab.diagnostics import InputError
from isalab.isa.linux import LinuxAbi
from isalab.isa.table import Format, InstructionSet, Timing
from isalab.options import REGISTRY, Options
from isalab.rtl.backend import Backend, Core
from isalab.rtl.schedule import TUNE, schedule
from isalab.rtl.select import CONTRACT
from isalab.sim.machine import load_machine
from isalab.storage import disk
from isalab.targets.invention import display, files
from isalab.targets.invention.instruction import Instruction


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
    formats: Mapping[str, Format]  # by the names that a user's own instruction may give
    macros: Mapping[str, str] = field(default_factory=dict)  # what an architecture adds to it
    # If a user has extended it: their instructions, each with its encoding spelt out in full.
    invented: tuple[Instruction, ...] = ()
    extends: "Target | None" = None

    def __repr__(self) -> str:
        return f"Target({self.label!r})"

    def _repr_html_(self) -> str:
        return display.target_html(self)

    def __reduce__(self) -> tuple[Any, ...]:
        from isalab.targets import load

        return load, (self.portable,)

    @property
    def built_in(self) -> "Target":
        return self.extends or self

    @property
    def label(self) -> str:
        """Its name, and those of the user's own instructions."""
        return "+".join([self.name, *dict.fromkeys(row.mnemonic for row in self.isa.own_rows)])

    @property
    def portable(self) -> str | dict[str, Any]:
        """All that `targets.load` needs to make it again, as plain JSON values."""
        return files.as_table(self.name, self.invented) if self.invented else self.name

    @property
    def toml(self) -> str:
        return files.as_toml(self.name, self.invented)

    def save(self, path: str | Path, overwrite: bool = False) -> None:
        """Write the file that `--target FILE.toml` reads."""
        disk.write(Path(path), self.toml.encode(), overwrite)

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

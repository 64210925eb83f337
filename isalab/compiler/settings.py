"""What a compilation is given besides its files."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from isalab import cfront
from isalab.compiler.own_passes import OwnPass
from isalab.diagnostics import Diagnostic
from isalab.gimple import ir as gimple
from isalab.listing import Language
from isalab.options import Options
from isalab.paths import PACKAGE
from isalab.profiles import ExecutionProfile
from isalab.rtl.backend import Backend
from isalab.targets.target import Target

HEADERS = PACKAGE / "runtime" / "include"


@dataclass(frozen=True)
class Settings:
    """All that decides what a file compiles to, besides its text."""

    target: Target
    architecture: str
    options: Options
    includes: tuple[Path, ...] = ()
    defines: Mapping[str, object] = field(default_factory=dict)  # None undefines
    texts: Mapping[str, str] = field(default_factory=dict)  # files that are not read from disk
    profile: ExecutionProfile | None = None
    # What is done to a unit ahead of the passes, in place of giving it the profile. It may warn.
    prepare: Callable[[gimple.Unit], list[Diagnostic]] | None = None
    passes: tuple[OwnPass, ...] = ()  # the user's; their switches are among the options
    replaced: frozenset[str] = frozenset()  # the library's names that the program's files define

    def own_passes(self, language: Language | None = None) -> list[OwnPass]:
        """Those that are switched on."""
        on = (each for each in self.passes if each.is_enabled(self.options))
        return [each for each in on if language in (None, each.language)]

    def built_in(self) -> "Settings":
        return replace(self, options=self.options.built_in(), passes=())

    def environment(self) -> cfront.Environment:
        lines = [
            f"#undef {name}" if value is None else f"#define {name} {value}"
            for name, value in self.defines.items()
        ]
        return cfront.Environment(
            system_includes=(HEADERS, self.target.folder / "include"),
            user_includes=self.includes,
            prelude=self.target.prelude_for(self.architecture)
            + "".join(line + "\n" for line in lines),
            texts=tuple(self.texts.items()),
        )

    def backend(self) -> Backend:
        return self.target.backend(self.architecture, self.options)

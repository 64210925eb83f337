"""All the files of a program, compiled but not yet linked."""

import gc
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from isalab import confinement
from isalab.binary import ObjectFile, assemble
from isalab.compiler import manager
from isalab.compiler.one_file import (
    AnyFunction,
    CompiledFile,
    compile_file,
    expanded_to,
    translated,
    trim,
    unit_at,
    with_source_line,
)
from isalab.compiler.own_passes import PassError
from isalab.compiler.settings import Settings
from isalab.diagnostics import CompileError, Diagnostic, InputError, Origin, did_you_mean
from isalab.gimple.ir import Unit
from isalab.gimple.pipeline import UNDERSTOOD
from isalab.listing import Language, Line, Listing
from isalab.paths import PACKAGE
from isalab.remarks import RemarkList
from isalab.rtl import assembly

_LABEL = re.compile(r"^[ \t]*(\w+)[ \t]*:", re.MULTILINE)
_PREPROCESSOR_LINE = re.compile(r"\s*#(include|define|if|ifdef|ifndef)\b")
# In a program of several files, what stands ahead of each one's name in a listing.
FILE_HEADINGS: dict[Language, str] = {
    "gimple": "// File ",
    "rtl": ";; File ",
    "assembly": "\t# File ",
}


@contextmanager
def collector_paused() -> Iterator[None]:
    """Compiling makes many objects that stay alive, and Python would search them over and over."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def is_assembly(name: str) -> bool:
    return name.lower().endswith((".s", ".asm"))


def as_written(name: str, text: str) -> CompiledFile:
    lines = [Line(line, Origin(name, n, 0)) for n, line in enumerate(text.splitlines(), 1)]
    for line, origin in lines if name.endswith(".S") else ():
        if _PREPROCESSOR_LINE.match(line):  # the assembler would take it for a comment
            message = "assembly files are not preprocessed; use .set for constants"
            raise CompileError(Diagnostic(origin, "error", message, line))
    return CompiledFile(lines, [], [], {name: text}, {}, Unit(name))


def _no_such_stage(stage: str, known: list[str]) -> InputError:
    hint = did_you_mean(str(stage), known) or f"; the stages are {', '.join(known)}"
    return InputError(f"error: no pass named '{stage}' ran{hint}")


class Listings(dict[str, Listing]):
    """By stage. A wrong name is answered with the right ones."""

    def __missing__(self, stage: str) -> Listing:
        raise _no_such_stage(stage, list(self))


class Compilation:
    def __init__(
        self, files: Mapping[str, str], settings: Settings, snapshots: bool = False
    ) -> None:
        """Compile C and assembly, given by file name. Headers are only there to be included."""
        self.settings = replace(settings, texts=files)
        # A user's pass might do something else, were it run again for the snapshots.
        self._has_snapshots = snapshots or bool(settings.own_passes())
        started = time.perf_counter()
        self._compiled = self._compile(self._has_snapshots)
        # Seldom, one file defines a function that the passes took, in another, for the library's.
        if len(self._compiled) > 1 and (replaced := self._replaced()) != settings.replaced:
            self.settings = replace(self.settings, replaced=replaced)
            self._compiled = self._compile(self._has_snapshots)
        self.seconds = time.perf_counter() - started
        if not self._compiled:
            raise InputError("error: there is no C or assembly file to compile")
        compiled = self._compiled.values()
        self.warnings = [warning for each in compiled for warning in each.warnings]
        records = (record for each in compiled for record in each.records)
        self.remarks = RemarkList(remark for each in records for remark in each.distinct_remarks())
        # Static functions of one name are placed together, where the hottest of them belongs.
        usage = (item for each in compiled for item in each.usage.items())
        self.usage = dict(sorted(usage, key=lambda item: item[1].insns))
        # The user's own text: not the library's headers, nor what is read ahead of every file.
        self.sources = dict(files) | {
            name: text
            for each in compiled
            for name, text in each.sources.items()
            if not name.startswith("<") and not Path(name).is_relative_to(PACKAGE)
        }

    def again(self, settings: Settings) -> "Compilation":
        """The same program with other settings."""
        return Compilation(self.settings.texts, settings)

    def _compile(self, snapshots: bool) -> dict[str, CompiledFile]:
        texts = self.settings.texts
        try:
            with collector_paused(), confinement.compiling(texts):
                files = {n: self._file(n, snapshots) for n in texts if not n.endswith(".h")}
        except Exception as error:
            if isinstance(error, InputError) or not (cause := self._unusual()):
                raise
            step = "".join(f", at {note}" for note in getattr(error, "__notes__", [])[:1])
            problem = f"{type(error).__name__}: {error}".removesuffix(": ")
            raise PassError(
                f"error: the compiler cannot go on from {cause}{step}: {problem}"
            ) from error
        trim()
        return files

    def _file(self, name: str, snapshots: bool) -> CompiledFile:
        text = self.settings.texts[name]
        if is_assembly(name):
            return as_written(name, text)
        return compile_file(name, text, self.settings, snapshots)

    def _replaced(self) -> frozenset[str]:
        names: list[str] = []
        for name, file in self._compiled.items():
            names += _LABEL.findall(file.sources[name]) if is_assembly(name) else []
            names += [fn.name for fn in file.unit.functions.values() if fn.is_exported]
        return UNDERSTOOD.intersection(names)

    def _unusual(self) -> str:
        """What may have given a later pass code that it was not written for."""
        names = " or ".join(f"'{each.name}'" for each in self.settings.own_passes())
        return names and f"what the pass {names} left"

    @cached_property
    def printed(self) -> dict[str, CompiledFile]:
        """Each file, with its snapshots."""
        return self._compiled if self._has_snapshots else self._compile(True)

    def _heading(self, name: str, language: Language) -> list[Line]:
        return [Line(FILE_HEADINGS[language] + name)] * (len(self._compiled) > 1)

    @cached_property
    def assembly(self) -> Listing:
        files = self._compiled.items()
        lines = [x for name, it in files for x in (*self._heading(name, "assembly"), *it.lines)]
        return Listing("final", "assembly", lines, assembly.HELP)

    @cached_property
    def stages(self) -> dict[str, Listing]:
        """For each stage, the snapshots of all files and functions joined."""
        parts: dict[str, list[Listing]] = {}
        for file, each in self.printed.items():
            begun = set()
            for it in (snapshot for record in each.records for snapshot in record.snapshots):
                if it.name not in begun:
                    heading = Listing(
                        it.name, it.language, self._heading(file, it.language), it.help
                    )
                    parts.setdefault(it.name, []).append(heading)
                    begun.add(it.name)
                parts[it.name].append(it)
        joined = {name: Listing.joined(some) for name, some in parts.items()}
        return Listings(joined, final=self.assembly)

    def check_stage(self, stage: str) -> None:
        known = [*manager.all_stages(self.settings.options, self.settings.passes), "final"]
        if stage not in known:
            raise _no_such_stage(stage, known)

    def functions(self, stage: str, only: str | None = None) -> dict[str, AnyFunction]:
        """The IR after a stage, made afresh. To ask for `only` one function is far quicker."""
        self.check_stage(stage)
        names = (name for name in self._compiled if not is_assembly(name))
        found = (fn for name in names for fn in self._functions_in(name, stage, only))
        return {fn.name: fn for fn in found if only in (None, fn.name)}

    def _functions_in(self, name: str, stage: str, only: str | None) -> list[AnyFunction]:
        settings = self.settings
        if stage not in manager.pipeline("gimple", settings.passes):
            return expanded_to(stage, self._compiled[name].unit, settings, only)
        unit = translated(name, settings.texts[name], settings).unit
        return unit_at(stage, unit, settings, "gimple") if only in (None, *unit.functions) else []

    def objects(self) -> list[ObjectFile]:
        return [self._assembled(name, each) for name, each in self._compiled.items()]

    def _assembled(self, name: str, file: CompiledFile) -> ObjectFile:
        dialect = self.settings.target.dialect
        if is_assembly(name):
            return assemble(file.sources[name], name, dialect)
        text = assembly.with_locations(file.lines)
        try:
            return assemble(text, name, dialect)
        except CompileError as error:  # in inline assembly: show the C that it came from
            _, number, _ = error.diagnostic.origin
            before = text.split("\n")[:number]
            index = number - 1 - sum(line.startswith(("\t.loc ", "\t.file ")) for line in before)
            line, origin = file.lines[index]
            message = f"in the assembly '{line.strip()}': {error.diagnostic.message}"
            fault = Diagnostic(origin if origin.file else Origin(name, 0, 0), "error", message)
            raise with_source_line(CompileError(fault), file.sources) from None

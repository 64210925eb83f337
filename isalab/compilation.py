"""All the files of a program, compiled but not yet linked."""

import gc
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from isalab.binary import ObjectFile, assemble
from isalab.compiler import (
    AnyFunction,
    CompiledFile,
    Settings,
    compile_file,
    functions_at,
    with_source_line,
)
from isalab.diagnostics import CompileError, Diagnostic, InputError, Origin
from isalab.listing import Line, Listing
from isalab.paths import PACKAGE
from isalab.remarks import RemarkList
from isalab.rtl import assembly

_PREPROCESSOR_LINE = re.compile(r"\s*#(include|define|if|ifdef|ifndef)\b")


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


def _as_written(name: str, text: str) -> CompiledFile:
    lines = [Line(line, Origin(name, n, 0)) for n, line in enumerate(text.splitlines(), 1)]
    for line, origin in lines if name.endswith(".S") else ():
        if _PREPROCESSOR_LINE.match(line):  # the assembler would take it for a comment
            message = "assembly files are not preprocessed; use .set for constants"
            raise CompileError(Diagnostic(origin, "error", message, line))
    return CompiledFile(lines, [], [], [], {name: text}, {})


class Compilation:
    def __init__(
        self, files: Mapping[str, str], settings: Settings, snapshots: bool = False
    ) -> None:
        """Compile C and assembly, given by file name. Headers are only there to be included."""
        self.settings = replace(settings, texts=files)
        self._has_snapshots = snapshots
        started = time.perf_counter()
        self._compiled = self._compile(snapshots)
        self.seconds = time.perf_counter() - started
        if not self._compiled:
            raise InputError("error: there is no C or assembly file to compile")
        compiled = self._compiled.values()
        self.warnings = [warning for each in compiled for warning in each.warnings]
        self.remarks = RemarkList(remark for each in compiled for remark in each.remarks)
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

    def _compile(self, snapshots: bool) -> dict[str, CompiledFile]:
        with collector_paused():
            return {
                name: _as_written(name, text)
                if is_assembly(name)
                else compile_file(name, text, self.settings, snapshots)
                for name, text in self.settings.texts.items()
                if not name.endswith(".h")
            }

    @cached_property
    def assembly(self) -> Listing:
        lines = [line for each in self._compiled.values() for line in each.lines]
        return Listing("final", "assembly", lines, assembly.HELP)

    @cached_property
    def stages(self) -> dict[str, Listing]:
        """For each stage, the snapshots of all files and functions joined."""
        parts: dict[str, list[Listing]] = {}
        for each in (self._compiled if self._has_snapshots else self._compile(True)).values():
            for snapshot in each.snapshots:
                parts.setdefault(snapshot.name, []).append(snapshot)
        joined = (
            Listing(name, some[0].language, [x for each in some for x in each.lines], some[0].help)
            for name, some in parts.items()
        )
        return {listing.name: listing for listing in (*joined, self.assembly)}

    def functions(self, stage: str) -> dict[str, AnyFunction]:
        texts = self.settings.texts
        return {
            fn_name: fn
            for name in self._compiled
            if not is_assembly(name)
            for fn_name, fn in functions_at(stage, name, texts[name], self.settings).items()
        }

    def objects(self) -> list[ObjectFile]:
        return [self._assembled(name, each) for name, each in self._compiled.items()]

    def _assembled(self, name: str, file: CompiledFile) -> ObjectFile:
        dialect = self.settings.target.dialect
        if is_assembly(name):
            return assemble(self.settings.texts[name], name, dialect)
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

"""One C file from text to assembly: the front end, the GIMPLE passes, then each function's RTL."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from isalab import cfront, manager
from isalab.diagnostics import CompileError, Diagnostic, InputError, did_you_mean
from isalab.gimple import ir as gimple
from isalab.gimple import pipeline as gimple_pipeline
from isalab.gimple.printer import print_function
from isalab.listing import Line, Listing
from isalab.manager import Record
from isalab.memo import Memo
from isalab.options import Options
from isalab.paths import PACKAGE, read_source
from isalab.remarks import Remark
from isalab.rtl import assembly
from isalab.rtl import ir as rtl
from isalab.rtl import pipeline as rtl_pipeline
from isalab.rtl.backend import Backend
from isalab.targets.target import Target

AnyFunction = gimple.Function | rtl.Function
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
    # What is done to a unit ahead of the passes, such as giving it a profile. It may warn.
    prepare: Callable[[gimple.Unit], list[Diagnostic]] | None = None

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


class CompiledFile(NamedTuple):
    lines: list[Line]
    warnings: list[Diagnostic]
    remarks: list[Remark]
    snapshots: list[Listing]  # those of the whole unit, then those of each function
    sources: Mapping[str, str]
    usage: Mapping[str, rtl.Usage]  # of the functions that are placed


class _Optimised(NamedTuple):
    translation: cfront.Translation
    record: Record
    texts: dict[str, tuple[Line, ...]]  # each function as printed, which is its identity


class _Generated(NamedTuple):
    lines: list[Line]
    pool: list[str]
    record: Record
    usage: rtl.Usage | None


_TREES: Memo[cfront.Translation] = Memo(capacity=32)
_UNITS: Memo[_Optimised] = Memo(capacity=64)
_FUNCTIONS: Memo[_Generated] = Memo(capacity=1024)


def forget() -> None:
    """Drop every remembered result, as a benchmark must."""
    _TREES.clear()
    _UNITS.clear()
    _FUNCTIONS.clear()


def compile_file(name: str, text: str, settings: Settings, snapshots: bool = False) -> CompiledFile:
    translation, record, texts = _optimised(name, text, settings, snapshots)
    unit, backend = translation.unit, settings.backend()
    try:
        functions = [
            _generated(fn, texts[fn.name], backend, settings.options, snapshots)
            for fn in unit.functions.values()
        ]
    except CompileError as error:
        raise with_source_line(error, translation.sources) from None
    lines = [Line("\t" + directive) for directive in backend.directives]
    for written, origin in unit.assembly:
        lines += [Line("\t.text"), *assembly.inline_lines(written, origin, backend)]
    lines += [line for each in functions for line in each.lines]
    lines += [line for each in unit.globals.values() for line in assembly.global_lines(each)]
    lines += assembly.pool_lines(dict.fromkeys(name for each in functions for name in each.pool))
    records = [record, *(each.record for each in functions)]
    return CompiledFile(
        lines,
        translation.warnings,
        [remark for each in records for remark in each.distinct_remarks()],
        [snapshot for each in records for snapshot in each.snapshots],
        translation.sources,
        {name: it.usage for name, it in zip(unit.functions, functions, strict=True) if it.usage},
    )


def with_source_line(error: CompileError, sources: Mapping[str, str]) -> CompileError:
    """The back end and the linker know an error's place, but have no text to put a caret under."""
    file, line, _ = error.diagnostic.origin
    text = "".join(sources.get(file, "").split("\n")[line - 1 : line])
    return CompileError(replace(error.diagnostic, source_line=error.diagnostic.source_line or text))


def functions_at(stage: str, name: str, text: str, settings: Settings) -> dict[str, AnyFunction]:
    """A file's functions, compiled afresh as far as a stage."""
    options, record = settings.options, Record(False)
    if stage == "gimple" or stage in dict(manager.stages(gimple_pipeline.PASSES, options)):
        unit = _translated(name, text, settings).unit
        next(each for each in manager.optimise(unit, options, record) if each == stage)
        return dict(unit.functions)
    stages = ["expand", *dict(manager.stages(rtl_pipeline.PASSES, options))]
    wanted, backend = stages[-1] if stage == "final" else stage, settings.backend()
    if wanted not in stages:
        raise InputError(f"error: no pass named '{stage}' ran{did_you_mean(stage, stages)}")
    return {
        source.name: next(
            fn for each, fn in manager.generate(source, backend, options, record) if each == wanted
        )
        for source in _optimised(name, text, settings, False).translation.unit.functions.values()
    }


def _translated(name: str, text: str, settings: Settings) -> cfront.Translation:
    """The passes change a unit, so it is lowered each time. It is parsed and checked only once."""
    environment, new = settings.environment(), []

    def make(_: Options) -> cfront.Translation:
        new.append(cfront.translate(name, text, environment))
        return new[0]

    key = name, text, environment, Path.cwd()
    known = _TREES.get(key, settings.options, make, lambda it: _is_fresh(it, name, settings))
    translation = known if new else known.again()
    if settings.prepare:
        translation.warnings.extend(settings.prepare(translation.unit))
    return translation


def _optimised(name: str, text: str, settings: Settings, snapshots: bool) -> _Optimised:
    def make(options: Options) -> _Optimised:
        translation, record = _translated(name, text, settings), Record(snapshots)
        unit = translation.unit
        deque(manager.optimise(unit, options, record), maxlen=0)
        texts = {fn.name: tuple(print_function(fn)) for fn in unit.functions.values()}
        return _Optimised(translation, record, texts)

    surroundings = settings.environment(), settings.prepare, Path.cwd()
    key = name, text, surroundings, snapshots, tuple(gimple_pipeline.PASSES)
    return _UNITS.get(
        key, settings.options, make, lambda it: _is_fresh(it.translation, name, settings)
    )


def _is_fresh(translation: cfront.Translation, name: str, settings: Settings) -> bool:
    if any(map(os.path.isfile, translation.absent)):
        return False  # a new header hides one that was used
    on_disk = translation.sources.keys() - {name, *settings.texts}
    return _unchanged((path, translation.sources[path]) for path in on_disk)


def _unchanged(files: Iterable[tuple[str, str]]) -> bool:
    try:
        return all(name[0] == "<" or read_source(Path(name)) == text for name, text in files)
    except InputError:
        return False


def _generated(
    source: gimple.Function,
    text: tuple[Line, ...],
    backend: Backend,
    options: Options,
    snapshots: bool,
) -> _Generated:
    def make(options: Options) -> _Generated:
        record = Record(snapshots)
        *_, (_, fn) = manager.generate(source, backend, options, record)
        return _Generated(
            assembly.function_lines(source, fn),
            assembly.pooled_constants(fn),
            record,
            fn.usage,
        )

    key = text, backend.patterns, backend.core, snapshots, tuple(rtl_pipeline.PASSES)
    return _FUNCTIONS.get(key, options, make)

"""One C file from text to assembly: the front end, the GIMPLE passes, then each function's RTL."""

import os
from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from isalab import cfront, progress
from isalab.compiler import manager
from isalab.compiler.manager import Record
from isalab.compiler.memo import Memo
from isalab.compiler.own_passes import OwnPass
from isalab.compiler.settings import Settings
from isalab.diagnostics import CompileError, Diagnostic, InputError
from isalab.gimple import ir as gimple
from isalab.gimple import pipeline as gimple_pipeline
from isalab.gimple.feedback import Feedback
from isalab.gimple.printer import print_function
from isalab.listing import Line
from isalab.options import Options
from isalab.paths import read_source
from isalab.rtl import assembly
from isalab.rtl import ir as rtl
from isalab.rtl import pipeline as rtl_pipeline
from isalab.rtl.backend import Backend

AnyFunction = gimple.Function | rtl.Function


class CompiledFile(NamedTuple):
    lines: list[Line]
    warnings: list[Diagnostic]
    records: list[Record]  # that of the whole unit, then that of each function
    sources: Mapping[str, str]
    usage: Mapping[str, rtl.Usage]  # of the functions that are placed
    unit: gimple.Unit  # as the last GIMPLE pass left it; it is shared, and must not be changed


class _Optimised(NamedTuple):
    tree: cfront.Tree
    translation: cfront.Translation
    record: Record
    texts: dict[str, tuple[Line, ...]]  # each function as printed, which is its identity


class Generated(NamedTuple):
    lines: list[Line]
    pool: list[str]
    record: Record
    usage: rtl.Usage | None


# Sizes are roughly in bytes. A snapshot shares most of its lines with the one before it.
SPARE, SOURCE_BYTE, CODE_LINE, SNAPSHOT_LINE = 100 << 20, 200, 1000, 100


def _tree_size(tree: cfront.Tree) -> int:
    return SOURCE_BYTE * sum(map(len, tree.sources.values()))


def _code_size(lines: int, record: Record) -> int:
    return CODE_LINE * lines + SNAPSHOT_LINE * sum(len(each.lines) for each in record.snapshots)


_TREES: Memo[cfront.Tree] = Memo(32, _tree_size, SPARE)
_UNITS: Memo[_Optimised] = Memo(
    64, lambda it: _code_size(sum(map(len, it.texts.values())), it.record), SPARE
)
_FUNCTIONS: Memo[Generated] = Memo(1024, lambda it: _code_size(len(it.lines), it.record), SPARE)


def trim() -> None:
    """After a program is compiled: drop results that it did not use, if they take much memory."""
    for memo in _TREES, _UNITS, _FUNCTIONS:
        memo.trim()


def forget() -> None:
    """Drop every remembered result, as a benchmark must."""
    _TREES.clear()
    _UNITS.clear()
    _FUNCTIONS.clear()


def compile_file(name: str, text: str, settings: Settings, snapshots: bool = False) -> CompiledFile:
    _, translation, record, texts = _optimised(name, text, settings, snapshots)
    unit, sources = translation.unit, translation.sources
    try:
        functions = generate_all(unit, texts, settings, snapshots)
    except CompileError as error:
        raise with_source_line(error, sources) from None
    start = CompiledFile([], translation.warnings, [record], sources, {}, unit)
    return finished(start, functions, settings.backend())


def finished(file: CompiledFile, code: Mapping[str, Generated], backend: Backend) -> CompiledFile:
    """A file that has been through GIMPLE, with its functions' code and its data written out."""
    unit, functions = file.unit, code.values()
    lines = [Line("\t" + directive) for directive in backend.directives]
    for written, origin in unit.assembly:
        lines += [Line("\t.text"), *assembly.inline_lines(written, origin, backend)]
    lines += [line for each in functions for line in each.lines]
    lines += [line for each in unit.globals.values() for line in assembly.global_lines(each)]
    lines += assembly.pool_lines(dict.fromkeys(name for each in functions for name in each.pool))
    return file._replace(
        lines=lines,
        records=[*file.records, *(each.record for each in functions)],
        usage={name: each.usage for name, each in code.items() if each.usage},
    )


def with_source_line(error: CompileError, sources: Mapping[str, str]) -> CompileError:
    """The back end and the linker know an error's place, but have no text to put a caret under."""
    file, line, _ = error.diagnostic.origin
    text = "".join(sources.get(file, "").split("\n")[line - 1 : line])
    return CompileError(replace(error.diagnostic, source_line=error.diagnostic.source_line or text))


def functions_at(stage: str, name: str, text: str, settings: Settings) -> dict[str, AnyFunction]:
    """A file's functions, compiled afresh as far as a stage of GIMPLE."""
    unit = translated(name, text, settings).unit
    return {fn.name: fn for fn in unit_at(stage, unit, settings, "gimple")}


def unit_at(stage: str, unit: gimple.Unit, settings: Settings, start: str) -> list[AnyFunction]:
    """The functions of a unit that is at `start`, once the passes have brought it to a stage."""
    stages = manager.optimise(unit, settings.options, Record(False), settings.passes, start)
    next(each for each in stages if each == stage)
    return [*unit.functions.values()]


def expanded_to(
    stage: str, unit: gimple.Unit, settings: Settings, only: str | None
) -> list[AnyFunction]:
    backend, options, own = settings.backend(), settings.options, settings.passes
    sources = (fn for fn in unit.functions.values() if only in (None, fn.name))
    return [
        reaching(stage, manager.generate(f, backend, options, Record(False), own)) for f in sources
    ]


def reaching(stage: str, stages: Iterator[tuple[str, rtl.Function]]) -> rtl.Function:
    """The function at a stage of RTL, or after the last for "final"."""
    for reached, fn in stages:  # noqa: B007
        if reached == stage:
            break
    return fn


def _tree(name: str, text: str, settings: Settings) -> cfront.Tree:
    def make(_: Options) -> cfront.Tree:
        progress.announce(f"reading {name}")
        return cfront.read(name, text, settings.environment())

    key = name, text, _surroundings(settings)
    return _TREES.get(key, settings.options, make, lambda tree: _is_fresh(tree, name, settings))


def translated(name: str, text: str, settings: Settings) -> cfront.Translation:
    return _lowered(_tree(name, text, settings), settings)


def _lowered(tree: cfront.Tree, settings: Settings) -> cfront.Translation:
    """The passes change a unit, so it is lowered each time. It is parsed and checked only once."""
    translation = tree.lower()
    translation.unit.replaced = settings.replaced
    if settings.prepare:
        translation.warnings.extend(settings.prepare(translation.unit))
    elif settings.profile:
        translation.warnings.extend(Feedback(settings.profile)(translation.unit))
    return translation


def _optimised(name: str, text: str, settings: Settings, snapshots: bool) -> _Optimised:
    surroundings = _surroundings(settings), settings.profile, settings.prepare, settings.replaced
    key = name, text, surroundings, snapshots, tuple(gimple_pipeline.PASSES)
    own = settings.passes if settings.own_passes("gimple") else ()

    def make(options: Options) -> _Optimised:
        tree, record = _tree(name, text, settings), Record(snapshots)
        for earlier in () if own else _UNITS.variants(key, options):
            record.ready |= earlier.record.still_true(options) if earlier.tree is tree else {}
        translation = _lowered(tree, settings)
        unit = translation.unit
        deque(manager.optimise(unit, options, record, own), maxlen=0)
        return _Optimised(tree, translation, record, identities(unit))

    if own:
        return make(settings.options)
    return _UNITS.get(key, settings.options, make, lambda it: _is_fresh(it.tree, name, settings))


def _surroundings(settings: Settings) -> Hashable:
    """Of the other files only the names count here, since few of them are included."""
    return replace(settings.environment(), texts=()), tuple(settings.texts), Path.cwd()


def _is_fresh(tree: cfront.Tree, name: str, settings: Settings) -> bool:
    if any(map(os.path.isfile, tree.absent)):
        return False  # a new header hides one that was used
    given = tree.sources.keys() & settings.texts.keys() - {name}
    if any(tree.sources[path] != settings.texts[path] for path in given):
        return False
    on_disk = tree.sources.keys() - {name, *settings.texts}
    return _unchanged((path, tree.sources[path]) for path in on_disk)


def _unchanged(files: Iterable[tuple[str, str]]) -> bool:
    try:
        return all(name[0] == "<" or read_source(Path(name)) == text for name, text in files)
    except InputError:
        return False


def identities(unit: gimple.Unit) -> dict[str, tuple[Line, ...]]:
    return {fn.name: tuple(print_function(fn)) for fn in unit.functions.values()}


def generate_all(
    unit: gimple.Unit, texts: Mapping[str, tuple[Line, ...]], settings: Settings, snapshots: bool
) -> dict[str, Generated]:
    backend, options = settings.backend(), settings.options
    own: Sequence[OwnPass] = settings.passes if settings.own_passes("rtl") else ()
    shared = backend.patterns, backend.core, snapshots, tuple(rtl_pipeline.PASSES)

    def generated(source: gimple.Function) -> Generated:
        def make(options: Options) -> Generated:
            record = Record(snapshots)
            fn = reaching("final", manager.generate(source, backend, options, record, own))
            return written_out(source, fn, record)

        return make(options) if own else _FUNCTIONS.get((texts[source.name], shared), options, make)

    return {name: generated(source) for name, source in unit.functions.items()}


def written_out(source: gimple.Function, fn: rtl.Function, record: Record) -> Generated:
    lines = assembly.function_lines(source, fn)
    return Generated(lines, assembly.pooled_constants(fn), record, fn.usage)

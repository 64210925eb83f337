"""Going on from a stage whose text the user has changed.

The text is read with each statement's line as its origin, so that a fault can be shown there. Once
it is verified, the statements get the origins of the C, and the passes after the stage run.
"""

import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TypeVar

from isalab import confinement
from isalab.binary import ObjectFile, assemble
from isalab.compiler import manager, one_file
from isalab.compiler.compilation import FILE_HEADINGS, Compilation, as_written, is_assembly
from isalab.compiler.manager import Record
from isalab.compiler.one_file import AnyFunction, CompiledFile
from isalab.compiler.revision import Revision
from isalab.compiler.settings import Settings
from isalab.diagnostics import CompileError, Diagnostic, InputError, Origin
from isalab.gimple import ir as gimple
from isalab.gimple.parser import parse_unit
from isalab.gimple.passes.symbols import learn_facts
from isalab.gimple.rewrite import settle
from isalab.gimple.types import Signature
from isalab.listing import Line, Listing
from isalab.passes import BrokenRule, Context
from isalab.remarks import Remarks
from isalab.rtl import ir as rtl
from isalab.rtl import parser as rtl_parser
from isalab.rtl.rewrite import forget_constants
from isalab.rtl.verify import verify

MAX_CHARACTERS = 50_000_000
_NAMED = re.compile(r"(?<=')[^' ]+(?=')|\b\w*_\d+\b")  # what a message is about

Linked = TypeVar("Linked")


def continued(
    code: Compilation, stage: str, text: str, link: Callable[[Compilation], Linked]
) -> Linked:
    """Compile and link from a stage's new text. Every error is placed in that text."""
    code.check_stage(stage)
    if stage not in code.stages:
        raise InputError(f"error: the program has no C function, and so no stage '{stage}'")
    if not isinstance(text, str):
        raise InputError(f"error: give the text of '{stage}' as a str, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"error: the text is over the limit of {MAX_CHARACTERS:,} characters")
    with confinement.compiling({stage: text}):
        edit = Edit(code.stages[stage], text)
    try:
        return link(Edited(code, edit, code.settings))
    except CompileError as error:
        found = error.diagnostic
    if found.origin.file != edit.name:  # it is placed in the C, where the user has changed nothing
        edit.keeps_own_lines = True
        try:
            link(Edited(code, edit, code.settings))
        except CompileError as error:
            found = error.diagnostic
    raise CompileError(edit.shown(found))


class Edit(Revision):
    """A stage's new text."""

    def __init__(self, listing: Listing, text: str) -> None:
        super().__init__(listing.lines, text)
        self.stage, self.language = listing.name, listing.language
        self.name = name_for(listing.name)
        self.keeps_own_lines = False  # as origins, in place of the C's
        heading = FILE_HEADINGS[self.language]
        lines = (line for line in listing.lines if not line.origin.file)
        self._headings = {
            text.strip(): text.removeprefix(heading)
            for text, _ in lines
            if text.startswith(heading)
        }

    def span_of(self, file: str) -> range:
        """The lines that belong to one of the program's files, counting from 0."""
        if not self._headings:
            return range(len(self.texts))
        starts = [n for n, text in enumerate(self.texts) if text.strip() in self._headings]
        found = {self._headings[self.texts[n].strip()]: n for n in reversed(starts)}
        for heading, name in self._headings.items():
            if name not in found:
                raise self.error(1, f"the line '{heading}' is missing, and says whose code follows")
        for n in sorted(set(starts) - set(found.values())):
            raise self.error(n + 1, "there is already a line that names this file")
        for n in (n for n in range(starts[0]) if self.texts[n].strip()):
            raise self.error(n + 1, "this stands ahead of the line that names the first file")
        start = found.get(file, len(self.texts))
        return range(start + 1, next((n for n in starts if n > start), len(self.texts)))

    def text_of(self, file: str) -> str:
        """One file's part, on the same lines as in the whole."""
        span = self.span_of(file)
        return "\n" * span.start + "\n".join(self.texts[span.start : span.stop]) + "\n"

    def origin(self, own: Origin) -> Origin:
        return own if self.keeps_own_lines else self.origins[own.line]

    def error(self, line: int, message: str) -> CompileError:
        return CompileError(Diagnostic(Origin(self.name, line, 0), "error", message))

    def shown(self, fault: Diagnostic) -> Diagnostic:
        """With its line, and a caret under what it names unless it has a better place."""
        file, number, column = fault.origin
        if file != self.name or not 0 < number <= len(self.texts):
            return fault
        text = self.texts[number - 1]
        if column <= (start := len(text) - len(text.lstrip()) + 1):
            words = (rf"(?<!\w){re.escape(word)}(?!\w)" for word in _NAMED.findall(fault.message))
            places = (found.start() + 1 for word in words if (found := re.search(word, text)))
            column = next(places, start)
        return replace(fault, origin=Origin(file, number, column), source_line=text)

    def outdated(self) -> set[int]:
        """The insns whose braces were changed, while the meaning ahead of them was left."""
        pairs = ((n, self.earlier[n].text) for n in self.changed if n in self.earlier)
        return {n for n, old in pairs if _meaning(old) == _meaning(self.texts[n - 1])}


def name_for(stage: str) -> str:
    """What an edited text is called in messages."""
    return f"<edited {stage}>"


def _meaning(line: str) -> list[str]:
    return line.partition("{")[0].split()


@contextmanager
def _verifying(fn: AnyFunction) -> Iterator[None]:
    try:
        yield
    except BrokenRule as error:
        message = f"in '{fn.name}': {error.rule}"
        raise CompileError(Diagnostic(error.origin, "error", message)) from None


class Edited(Compilation):
    """Up to the edited stage, its stages and remarks are those of the program that it came from."""

    def __init__(self, parent: Compilation, edit: Edit, settings: Settings) -> None:
        self._parent, self._edit = parent, edit
        own = settings.passes
        stages = [*manager.pipeline("gimple", own), *manager.pipeline("rtl", own), "final"]
        self._passed = manager.passed_by(edit.stage, stages)
        super().__init__(parent.settings.texts, settings)

    def again(self, settings: Settings) -> Compilation:
        return Edited(self._parent, self._edit, settings)

    def _unusual(self) -> str:
        return " or ".join(filter(None, ["the edited text", super()._unusual()]))

    def _file(self, name: str, snapshots: bool) -> CompiledFile:
        old, language = self._parent.printed[name], self._edit.language
        if language == "assembly":
            return self._from_assembly(name, old)
        if is_assembly(name):
            return old
        stage, begun = self._edit.stage, old.records
        begun = [each for each in begun if next(iter(each.reached)) in self._passed]
        old = old._replace(records=[r.before(stage) if stage in r.reached else r for r in begun])
        if language == "gimple":
            return self._from_gimple(name, old, snapshots)
        return self._from_rtl(name, old, snapshots)

    def _functions_in(self, name: str, stage: str, only: str | None) -> list[AnyFunction]:
        settings, start = self.settings, self._edit.stage
        if stage in self._passed[:-1]:
            return self._parent._functions_in(name, stage, only)
        if self._edit.language == "assembly":
            raise InputError("error: the assembly was edited, so no RTL describes the final code")
        if self._edit.language == "rtl":
            options, own = settings.options, settings.passes
            runs = (manager.refine(f, options, Record(False), own, start) for f in self._rtl(name))
            return [one_file.reaching(stage, run) for run in runs]
        if stage in manager.pipeline("gimple", settings.passes):
            return one_file.unit_at(stage, self._unit(name), settings, start)
        return super()._functions_in(name, stage, only)

    # GIMPLE

    def _from_gimple(self, name: str, old: CompiledFile, snapshots: bool) -> CompiledFile:
        settings, unit, record = self.settings, self._unit(name), Record(snapshots)
        deque(
            manager.optimise(unit, settings.options, record, settings.passes, self._edit.stage), 0
        )
        code = one_file.generate_all(unit, one_file.identities(unit), settings, snapshots)
        file = old._replace(records=[*old.records, record], unit=unit)
        return one_file.finished(file, code, settings.backend())

    def _unit(self, name: str) -> gimple.Unit:
        unit, origin, options = self._read_unit(name), self._edit.origin, self.settings.options
        if learn_facts.name in self._passed and learn_facts.is_enabled(options):
            # Dumps leave the facts out, and the edit may have made the old ones false. The pass
            # that finds them changes code too, so it is given a copy.
            learn_facts.run(copy := self._read_unit(name), Context(options, Remarks()))
            for fn in unit.functions.values():
                fn.facts = copy.functions[fn.name].facts
        for fn in unit.functions.values():
            fn.origin = origin(fn.origin)
            for stmt in fn.statements():
                stmt.origin = origin(stmt.origin)
        for variable in unit.globals.values():
            variable.origin = origin(variable.origin)
        unit.name, unit.assembly = name, [(text, origin(at)) for text, at in unit.assembly]
        return unit

    def _read_unit(self, name: str) -> gimple.Unit:
        edit = self._edit
        unit = parse_unit(edit.text_of(name), edit.name, "ssa" in self._passed, edit.changed)
        unit.replaced = self.settings.replaced
        for fn in unit.functions.values():
            with _verifying(fn):
                settle(fn)
        return unit

    # RTL

    def _from_rtl(self, name: str, old: CompiledFile, snapshots: bool) -> CompiledFile:
        """The dumps hold only code. Data, and which functions are static, stay as they were."""
        settings, code = self.settings, {}
        for fn in self._rtl(name):
            source = old.unit.functions.get(fn.name)
            source = source or gimple.Function(fn.name, Signature(None, ()))
            fn.usage, record = old.usage.get(fn.name), Record(snapshots)
            run = manager.refine(fn, settings.options, record, settings.passes, self._edit.stage)
            one_file.reaching("final", run)
            code[fn.name] = one_file.written_out(replace(source, origin=fn.origin), fn, record)
        return one_file.finished(old, code, settings.backend())

    def _rtl(self, name: str) -> list[rtl.Function]:
        edit, backend = self._edit, self.settings.backend()
        functions = rtl_parser.parse(edit.text_of(name), backend, edit.name, edit.outdated())
        seen = set()
        for fn in functions:
            if fn.name in seen:
                raise edit.error(fn.origin.line, f"there is already a function '{fn.name}'")
            seen.add(fn.name)
            fn.passed = self._passed
            forget_constants(fn, {i for i in fn.insns() if i.origin.line in edit.changed})
            with _verifying(fn):
                verify(fn)
            if "jumps" not in fn.passed:
                fn.remove_unreachable_blocks()
            fn.origin = edit.origin(fn.origin)
            for insn in fn.insns():
                insn.origin = edit.origin(insn.origin)
        return functions

    # Assembly

    def _from_assembly(self, name: str, old: CompiledFile) -> CompiledFile:
        edit, span = self._edit, self._edit.span_of(name)
        if is_assembly(name):  # it is its own source
            return as_written(name, "".join(edit.texts[n] + "\n" for n in span))
        return old._replace(lines=[Line(edit.texts[n], edit.origins[n + 1]) for n in span])

    def _assembled(self, name: str, file: CompiledFile) -> ObjectFile:
        edit = self._edit
        if edit.language == "assembly" and edit.keeps_own_lines:
            return assemble(edit.text_of(name), edit.name, self.settings.target.dialect)
        return super()._assembled(name, file)

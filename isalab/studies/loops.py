"""The loads and stores of a C loop, in the form that `isalab.alias.solve` takes."""

import re
from typing import NamedTuple

from isalab import driver
from isalab.alias.ranges import Access, Store
from isalab.compiler import functions_at
from isalab.diagnostics import Origin
from isalab.gimple.alias import Aliases
from isalab.gimple.cfg import normalise_loops
from isalab.gimple.evolution import Evolution
from isalab.gimple.ir import Function
from isalab.gimple.references import Pair, Reference, References
from isalab.passes import Context
from isalab.remarks import Remarks

FILE = "main.c"
# Loops keep the shape that they were written in.
AS_WRITTEN = ("inline", "unused_symbols", "unroll_completely", "loop_idioms")


class Written(NamedTuple):
    access: Access  # a Load or a Store
    spelling: str  # as in `b[i - 1]`
    origin: Origin


class Streams(NamedTuple):
    """The loads from one base, a1, and the stores from one base, a2."""

    load_base: str
    store_base: str
    load_step: int
    store_step: int
    written: list[Written]  # in the order of the body
    distance: int | None  # a1 - a2 on the first trip, if the compiler knows it
    is_proved_apart: bool

    @property
    def accesses(self) -> list[Access]:
        return [each.access for each in self.written]


class InnermostLoop(NamedTuple):
    function: str
    origin: Origin
    pairs: list[Streams]  # those that only a run-time check can decide come first
    irregular: list[Written]  # neither invariant nor inductive; their offsets mean nothing
    reason: str  # why there is no pair, if there is none


def innermost_loops(source: str) -> list[InnermostLoop]:
    """Those of some C text, which needs no `main`, in the order of their lines."""
    settings = driver.configure(**dict.fromkeys(AS_WRITTEN, False))  # type: ignore[arg-type]
    context, lines, found = Context(settings.options, Remarks()), source.split("\n"), []
    for fn in functions_at("licm", FILE, source, settings).values():
        assert isinstance(fn, Function)
        flow = normalise_loops(fn)
        evolution, aliases = Evolution(fn, flow), Aliases(fn, context)
        inner = (loop for loop in flow.loops if not loop.children)
        found += [_described(fn, References(loop, evolution, aliases), lines) for loop in inner]
    return sorted((loop for loop in found if loop.origin.file == FILE), key=lambda x: x.origin)


def _described(fn: Function, references: References, lines: list[str]) -> InnermostLoop:
    def written(reference: Reference) -> Written:
        origin, access = reference.stmt.origin, reference.access
        line = lines[origin.line - 1] if origin.file == FILE and origin.line <= len(lines) else ""
        return Written(access, _spelling(line, origin.column - 1, access), origin)

    def streams(pair: Pair) -> Streams:
        return Streams(
            *(str(pair.source.base), str(pair.sink.base), pair.source.step, pair.sink.step),
            [written(each) for each in pair.references],
            pair.distance.number,
            references.doubtful(pair, pair.loads) is None,
        )

    pairs = [streams(pair) for pair in references.pairs()]
    pairs.sort(key=lambda pair: (pair.distance is not None, pair.is_proved_apart))
    irregular = [written(each) for each in references.all if not each.stream]
    if pairs:
        reason = ""
    elif not (references.loads and references.stores):
        reason = f"it has no {'store' if references.loads else 'load'}"
    else:
        reason = f"`{irregular[0].spelling}` does not advance by a constant step"
    origin = references.loop.latches[0].terminator.origin
    return InnermostLoop(fn.name, origin, pairs, irregular, reason)


_INSIDE = r"[^][()]*+"
for _ in range(4):  # levels of brackets
    _INSIDE = rf"(?:[^][()]|[\[(]{_INSIDE}[])])*+"
_SUFFIX = rf"(?:\[{_INSIDE}\]|(?:\.|->)\w+)"
_POSTFIX = rf"(?:\b\w++|\({_INSIDE}\))(?:{_SUFFIX}|\+\+|--)*+"
_PLACE = rf"(?:\*|\+\+|--|\({_INSIDE}\)(?=[\w(]))*{_POSTFIX}"
_REACH = 120  # characters


def _spelling(line: str, at: int, access: Access) -> str:
    """The C around an access's origin: the operator of a load, or the `=` or `++` of a store."""
    before, after = line[max(at - _REACH, 0) : at].rstrip(), line[at : at + _REACH]
    if isinstance(access, Store):
        is_prefix = re.match(r"(\+\+|--)\s*[\w(*]", after)
        found = (
            re.match(_PLACE, after[2:].lstrip()) if is_prefix else re.search(_PLACE + "$", before)
        )
    elif suffix := re.match(_SUFFIX, after):
        found = re.search(_POSTFIX + "$", before + suffix[0])
    else:
        found = re.match(_PLACE if after.startswith("*") else r"\w+", after)
    return found[0] if found else type(access).__name__.lower()

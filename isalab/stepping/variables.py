"""C's variables: their types, from the source once more, and their places in the executable."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache, cached_property
from itertools import takewhile
from typing import NamedTuple

from isalab import cfront
from isalab.binary.executable import Symbol
from isalab.cfront import tree, types
from isalab.compiler import Settings, manager, translated
from isalab.compiler.compilation import is_assembly
from isalab.diagnostics import NOWHERE, InputError, Origin
from isalab.driver.program import Program, Runnable
from isalab.gimple import ir as gimple
from isalab.gimple import pipeline as gimple_pipeline
from isalab.isa.expr import Reg
from isalab.options import Options
from isalab.rtl import pipeline as rtl_pipeline
from isalab.rtl.ir import Insn
from isalab.stepping import homes
from isalab.stepping.code import Code, Routine

UNTYPED = {1: types.SCHAR, 2: types.SHORT, 4: types.INT, 8: types.LONG}


class Variable(NamedTuple):
    name: str
    type: types.CType
    place: homes.Place | None  # an int is an address; None if its value is nowhere just now
    is_typed: bool = True  # if not, the type is only a guess from its size
    is_spilt: bool = False  # at its address is a copy of a whole register


class Local(NamedTuple):
    name: str
    type: types.CType
    lines: range  # its scope


@dataclass
class Locals:
    """Those of one function, by a label that tells apart those of one name."""

    declared: dict[str, Local]
    homes: homes.Homes


@dataclass
class _Unit:
    statics: list[tree.Symbol]
    functions: dict[str, gimple.Function] = field(default_factory=dict)
    declared: dict[str, dict[str, Local]] = field(default_factory=dict)


def untyped(symbol: Symbol) -> Variable:
    """A label in assembly has no size, and is taken to be of 8 bytes."""
    type = UNTYPED.get(symbol.size or 8) or types.Array(types.UCHAR, symbol.size)
    return Variable(symbol.name, type, symbol.address, is_typed=False)


class Variables:
    def __init__(self, program: Runnable, code: Code) -> None:
        self._program, self._code = program, code
        self._settings = program.compilation.settings if isinstance(program, Program) else None
        self.knows_locals = self._settings is not None and _is_unoptimised(self._settings)
        self.locals_of = cache(self._locals_of)

    @cached_property
    def _units(self) -> dict[str, _Unit]:
        units, settings = {}, self._settings
        for name, text in settings.texts.items() if settings else ():
            if settings and not (is_assembly(name) or name.endswith(".h")):
                try:
                    units[name] = self._unit(name, text, settings)
                except InputError:  # a header has changed since the program was compiled
                    continue
        return units

    def _unit(self, name: str, text: str, settings: Settings) -> _Unit:
        if not self.knows_locals:
            return _Unit([*translated(name, text, settings).statics.values()])
        checked = cfront.read(name, text, settings.environment())  # anew, as locals are renamed
        unit = _Unit([*checked.lower().statics.values()])
        for symbol in unit.statics:
            if symbol.definition and symbol.origin.file in self._code.files:
                unit.declared[symbol.link_name] = _label_locals(symbol.definition)
        lowered = checked.lower().unit
        deque(manager.optimise(lowered, settings.options, manager.Record(False)), maxlen=0)
        unit.functions = lowered.functions
        return unit

    @cached_property
    def globals(self) -> list[Variable]:
        """The user's own that were linked, with the static variables of functions."""
        declared: dict[str, list[tree.Symbol]] = {}
        for each in (each for unit in self._units.values() for each in unit.statics):
            if each.name and each.kind == "static" and each.is_owned:
                declared.setdefault(each.link_name, []).append(each)
        linked = [s for s in self._own_symbols() if not self._code.is_code(s.address)]
        counts, found = Counter(symbol.name for symbol in linked), []
        for symbol in linked:
            # Files may each have a static of one name. If one was left out, which is not known.
            candidates = declared.get(symbol.name, [])
            known = candidates.pop(0) if len(candidates) == counts[symbol.name] else None
            if known and known.type.size <= symbol.size:  # unless an edit has changed it
                found.append(Variable(known.name, known.type, symbol.address))
            else:
                found.append(untyped(symbol))
            counts[symbol.name] -= 1
        return found

    def _own_symbols(self) -> Iterator[Symbol]:
        symbols = self._code.executable.symbols
        if not isinstance(self._program, Program):
            if words := set(re.findall(r"\w+", "\n".join(self._code.launch.sources.values()))):
                return (s for s in symbols if s.size and s.name.partition(".")[0] in words)
            # Most of the library's names start with _.
            return (s for s in symbols if s.is_global and s.size and not s.name.startswith("_"))
        own = {name for file in self._program.compilation.objects() for name in file.definitions}
        return takewhile(lambda symbol: symbol.name in own, symbols)  # the library's follow

    def _locals_of(self, routine: Routine) -> Locals | None:
        """None unless generating the function again gives the very code that is running."""
        settings = self._settings
        for unit in self._units.values() if self.knows_locals else ():
            if settings and routine.name in unit.declared.keys() & unit.functions.keys():
                source, record = unit.functions[routine.name], manager.Record(False)
                found = homes.watch(
                    manager.generate(source, settings.backend(), settings.options, record)
                )
                pairs = zip(found.insns, routine.addresses, strict=False)
                is_whole = len(found.insns) == len(routine.addresses)
                if is_whole and all(self._is_at(insn, address) for insn, address in pairs):
                    return Locals(unit.declared[routine.name], found)
        return None

    def _is_at(self, insn: Insn, address: int) -> bool:
        row, operands = self._code.decode(address) or (None, {})
        settled = {k: v for k, v in insn.operands.items() if isinstance(v, Reg | int)}
        origin = self._code.executable.origin_at(address)
        is_same = row is not None and row.syntax == insn.row.syntax
        return is_same and settled.items() <= operands.items() and insn.origin in (origin, NOWHERE)

    def locals_at(self, address: int, entry_sp: int) -> list[Variable] | None:
        """Those in scope, the innermost last; None if they are not known."""
        routine, line = self._code.routine_at(address), self._code.line_at(address)
        if not line or not (known := self.locals_of(routine)):
            return None
        places = known.homes.places[routine.addresses.index(address)]
        found = []
        for label, (name, type, lines) in known.declared.items():
            place = places.get(label, places.get(label + homes.AS_CONSTANT))
            place = known.homes.slots.get(label, place)
            if type.is_variable or type.align > 16:  # its place holds no more than an address
                place = None
            elif isinstance(place, int):
                place += entry_sp
            if line[1] in lines:
                is_spilt = label not in known.homes.slots
                found.append(Variable(name, type, place, is_spilt=is_spilt))
        return found

    def in_frame(self, address: int, entry_sp: int) -> list[Variable]:
        """The locals of the function at an address that stay in its frame all along."""
        known = self.locals_of(self._code.routine_at(address))
        return [
            Variable(local.name, local.type, entry_sp + known.homes.slots[label])
            for label, local in (known.declared.items() if known else ())
            if known and label in known.homes.slots and local.type.align <= 16
        ]


def _is_unoptimised(settings: Settings) -> bool:
    plain = Options(settings.target.name, 0, {})
    passes = [*gimple_pipeline.PASSES, *rtl_pipeline.PASSES]
    is_extra = (each.is_enabled(settings.options) and not each.is_enabled(plain) for each in passes)
    return settings.options.level == 0 and not any(is_extra)


def _walk(root: object) -> Iterator[tuple[object, tuple[tree.Block, ...]]]:
    """Each node of a function's tree, with the blocks around it."""
    pending: list[tuple[object, tuple[tree.Block, ...]]] = [(root, ())]
    while pending:
        node, blocks = pending.pop()
        yield node, blocks
        blocks = (*blocks, node) if isinstance(node, tree.Block) else blocks
        if isinstance(node, tree.Stmt | tree.Expr) and is_dataclass(node):
            pending += [(getattr(node, each.name), blocks) for each in fields(node)]
        elif isinstance(node, list | tree.Piece):
            pending += [(each, blocks) for each in node]


def _label_locals(definition: tree.Definition) -> dict[str, Local]:
    """Give each local a name of its own, which the compiler will pass on to its pseudos."""
    around: dict[tree.Symbol, tuple[tree.Block, ...]] = dict.fromkeys(definition.params, ())
    ends: dict[tree.Block, int] = {}
    for node, blocks in _walk(definition.body):
        if isinstance(node, tree.Symbol) and node.kind == "local":
            inside = (b for b in around.get(node, blocks) if b in blocks and b.origin < node.origin)
            around[node] = tuple(inside)
        elif isinstance(node, Origin) and node.file == definition.end.file:
            ends |= {block: max(ends.get(block, 0), node.line) for block in blocks}
    declared: dict[str, Local] = {}
    for symbol in sorted(around, key=lambda each: each.origin):
        if symbol.name:
            inner = around[symbol][1:]
            first = 0 if symbol in definition.params else symbol.origin.line
            last = ends.get(inner[-1], 0) if inner else definition.end.line
            label = f"{symbol.name}_{len(declared)}"
            declared[label] = Local(symbol.name, symbol.type, range(first, last + 1))
            symbol.name = label
    return declared

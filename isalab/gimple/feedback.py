"""Profile feedback: probes that count what a function does, and those counts put back on it.

Both happen ahead of every pass. From then on the counts travel as the weights of each branch, which
copying a statement keeps, and block frequencies are worked out from them whenever they are wanted.
"""

import hashlib
from collections import Counter
from dataclasses import dataclass, field

from isalab.diagnostics import Diagnostic, Origin
from isalab.flow import Dominators, Loops
from isalab.gimple.build import constant
from isalab.gimple.calls import callee_name
from isalab.gimple.ir import (
    Access,
    Address,
    Assign,
    Branch,
    Call,
    Const,
    Function,
    Global,
    Goto,
    Stmt,
    Store,
    Switch,
    Unit,
    Value,
    Var,
)
from isalab.gimple.types import Type
from isalab.profiles import ExecutionProfile, Table, Tables, tables

PROBED = ".Lprobed"  # the word that every probe stores to
Edge = tuple[int, int | None]  # a block, and the way out of it if there are several


def key_of(fn: Function) -> str:
    """Its name, and a hash of what it does and decides. Comments and line numbers do not count."""
    place = {block: index for index, block in enumerate(fn.blocks)}
    shape = [
        ([_outline(stmt) for stmt in block.stmts], [place[to] for to in block.successors])
        for block in fn.blocks
    ]
    return f"{fn.name} {hashlib.sha256(repr(shape).encode()).hexdigest()[:16]}"


def _outline(stmt: Stmt) -> object:
    """A call's arguments are left out, since `assert` passes its line number."""
    if isinstance(stmt, Call):
        return callee_name(stmt)
    what = stmt.op if isinstance(stmt, Assign | Branch) else type(stmt).__name__
    return what, stmt.cases if isinstance(stmt, Switch) else [_operand(arg) for arg in stmt.args]


def _operand(value: Value) -> object:
    """An address is left out, since the name of a string depends on the functions before it."""
    return value.value if isinstance(value, Const) else isinstance(value, Var) and value.name


def _calls(fn: Function) -> list[Call]:
    return [stmt for stmt in fn.statements() if isinstance(stmt, Call)]


@dataclass(frozen=True)
class Feedback:
    """Puts a profile's counts on the functions that are still as they were."""

    profile: ExecutionProfile

    def __call__(self, unit: Unit) -> list[Diagnostic]:
        names = {key.partition(" ")[0] for key in self.profile.functions}
        unknown = []
        for fn in unit.functions.values():
            if counted := self.profile.functions.get(key_of(fn)):
                _annotate(fn, counted)
            else:
                unknown.append(fn)
        if unknown and len(unknown) == len(unit.functions):
            why = "is stale, or of another program" if names else "is of an executable, not of C"
            return [_warning(unknown[0], f"the profile fits nothing in this file: it {why}")]
        how = {fn: "has changed" if fn.name in names else "is new" for fn in unknown}
        return [_warning(fn, f"the profile is stale: '{fn.name}' {how[fn]}") for fn in unknown]


def _warning(fn: Function, message: str) -> Diagnostic:
    return Diagnostic(fn.origin, "warning", f"{message}; static estimates serve instead")


def _annotate(fn: Function, counted: Tables) -> None:
    fn.count = counted["blocks"][0,]
    for index, block in enumerate(fn.blocks):
        weights = tuple(counted["edges"][index, way] for way in range(len(block.successors)))
        if len(weights) > 1 and any(weights):
            block.terminator.weights = weights
    calls = {site: call for site, call in enumerate(_calls(fn)) if not callee_name(call)}
    for (site, callee), count in sorted(counted["calls"].items(), key=lambda it: (-it[1], it[0])):
        if site in calls:
            calls[site].callees += ((callee, count),)


@dataclass(eq=False)
class Probes:
    """Makes the counting build of a program.

    A probe is a volatile store, so no pass drops or repeats one. Each probe and each call is given
    an origin of its own, by which the simulator's counts lead back to what it stands for.
    """

    meanings: dict[Origin, tuple[str, str, tuple[int, ...]]] = field(default_factory=dict)
    loops: dict[str, dict[int, list[Edge]]] = field(default_factory=dict)  # closing edges by header

    def __call__(self, unit: Unit) -> list[Diagnostic]:
        unit.globals[PROBED] = Global(PROBED, 8, 8, is_exported=False)
        for fn in unit.functions.values():
            self._insert(fn, key_of(fn))
        return []

    def _origin(self, key: str, table: str, *row: int) -> Origin:
        origin = Origin("<probes>", len(self.meanings) + 1, 0)
        self.meanings[origin] = key, table, row
        return origin

    def _probe(self, key: str, table: str, *row: int) -> Store:
        args: list[Value] = [Address(PROBED), constant(0, Type.I64)]
        return Store(None, args, self._origin(key, table, *row), Access(Type.I64, is_volatile=True))

    def _insert(self, fn: Function, key: str) -> None:
        place = {block: index for index, block in enumerate(fn.blocks)}
        self.loops[key] = {
            place[loop.header]: [
                (place[latch], way if len(latch.successors) > 1 else None)
                for latch in loop.latches
                for way, to in enumerate(latch.successors)
                if to is loop.header
            ]
            for loop in Loops(Dominators(fn.blocks[0]))
        }
        for site, call in enumerate(_calls(fn)):
            call.origin = self._origin(key, "calls", site)
        for block, index in place.items():
            block.stmts.insert(0, self._probe(key, "blocks", index))
            targets = block.successors
            for way, target in enumerate(targets if len(targets) > 1 else ()):
                edge = targets[way] = fn.new_block()
                onwards = Goto(None, [], block.terminator.origin, [target])
                edge.stmts = [self._probe(key, "edges", index, way), onwards]
                fn.blocks.append(edge)

    def read(self, stores: Counter[Origin], calls: Table) -> dict[str, Tables]:
        """Each function's tables, from the stores of each origin and its calls of each name."""
        found = {key: tables("functions") for key in self.loops}
        counts = [((origin,), count) for origin, count in stores.items()]
        for (origin, *callee), count in [*counts, *calls.items()]:
            key, table, row = self.meanings.get(origin, ("", "", ()))
            if table and (table == "calls") == bool(callee):
                found[key][table][*row, *callee] += count
        for key, counted in found.items():
            blocks, edges = counted["blocks"], counted["edges"]
            for header, closing in self.loops[key].items():
                if trips := blocks[header,]:
                    again = sum(blocks[b,] if way is None else edges[b, way] for b, way in closing)
                    counted["loops"].update({(header, "entries"): trips - again})
                    counted["loops"].update({(header, "trips"): trips})
        return found

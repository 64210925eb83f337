"""Loop-invariant code motion: do once, outside a loop, what need not be done on every trip.

Inner loops come first, so that code can climb out of a whole nest. Whatever is moved holds a
register throughout the loop, so there is a limit to how much is.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from isalab.flow import Loop
from isalab.gimple.alias import Aliases, Extent, Place, Root, effects
from isalab.gimple.build import in_variable, may_trap
from isalab.gimple.cfg import exits, funnel, homes, normalise_loops, size
from isalab.gimple.ir import (
    Asm,
    Assign,
    Block,
    Builtin,
    Call,
    Function,
    Load,
    Slot,
    Stmt,
    Store,
    Var,
)
from isalab.gimple.notes import Notes
from isalab.gimple.ssa import rename
from isalab.passes import Context, register

MAX_HOISTED = 24
MAX_KEPT = 8  # places that are kept in variables
MAX_ACROSS_CALLS = 8  # few registers survive a call
SMALL_LOOP = 80  # statements; in a larger loop, code under a condition probably seldom runs
MAX_RIVALS = 64  # accesses that one place is compared with
MAX_EXITS = 6


@register("licm", level=1)
def move_invariants(fn: Function, context: Context) -> None:
    """Compute ahead of a loop what is the same on every trip, and put off stores until after it."""
    if list(normalise_loops(fn).loops):
        Mover(fn, context).run()


class Accesses:
    """A loop's accesses, sorted by object so that a question need not visit them all."""

    def __init__(self, aliases: Aliases) -> None:
        self._aliases = aliases
        self._of_objects: dict[Root, dict[Place, Stmt]] = defaultdict(dict)
        self._by_pointer: dict[Place, Stmt] = {}
        self.all: dict[Place, Stmt] = {}
        self.calls: dict[frozenset[str] | None, Stmt] = {}  # by the globals that they touch
        self.classes: dict[Extent, str] = {}  # what all the accesses of a place agree on

    def add(self, place: Place, stmt: Stmt) -> None:
        for group in (
            self.all,
            self._of_objects[place.root] if _is_object(place) else self._by_pointer,
        ):
            if place not in group or not _is_plain_access(stmt):
                group[place] = stmt
        if self.classes.setdefault(place.extent, place.alias_class) != place.alias_class:
            self.classes[place.extent] = ""

    def rival(self, place: Place, but_itself: bool = False) -> Stmt | None:
        """A statement that may touch the place, other than by a plain access of just that."""
        for count, (only, call) in enumerate(self.calls.items()):
            if count > MAX_RIVALS or self._aliases.callee_can_reach(place, only):
                return call
        groups = (
            [self._of_objects[place.root], self._by_pointer] if _is_object(place) else [self.all]
        )
        for group in groups:
            for count, (other, stmt) in enumerate(group.items()):
                is_excused = but_itself and other.extent == place.extent and _is_plain_access(stmt)
                if count > MAX_RIVALS or (not is_excused and self._aliases.overlap(place, other)):
                    return stmt
        return None


def _is_object(place: Place) -> bool:
    return isinstance(place.root, Slot | str)


def _is_plain_access(stmt: Stmt) -> bool:
    return isinstance(stmt, Load | Store) and not stmt.access.is_volatile


class Mover:
    def __init__(self, fn: Function, context: Context) -> None:
        self.fn, self.notes = fn, Notes(context)
        self.flow = normalise_loops(fn)
        self.aliases = Aliases(fn, context)
        self.homes = homes(fn)
        self.kept: list[Var] = []

    def run(self) -> None:
        certain = {loop: self._certain(loop) for loop in self.flow.loops}
        for loop in self.flow.loops.innermost_first():
            self._hoist(loop, certain[loop])
        for loop in self.flow.loops:
            self._keep_in_variables(loop, certain[loop])
        if self.kept:
            rename(self.fn, self.kept)

    def _certain(self, loop: Loop[Block]) -> dict[Block, Stmt | None]:
        """The blocks that are sure to run, each up to any call in it that may not return."""
        last = self.flow.dominators.common([*loop.latches, *(source for source, _ in exits(loop))])
        certain: dict[Block, Stmt | None] = {}
        for block in loop.blocks:
            calls = (s for s in block.stmts if isinstance(s, Call | Builtin))
            stop = next(
                (s for s in calls if effects(self.fn.facts.effects, s).may_not_return), None
            )
            if self.flow.dominates(block, last):
                certain[block] = stop
            if stop:
                break
        return certain

    def _accesses(self, loop: Loop[Block], with_reads: bool) -> Accesses:
        found = Accesses(self.aliases)
        for stmt in (s for block in loop.blocks for s in block.stmts if not isinstance(s, Assign)):
            for place in (
                self.aliases.written(stmt),
                *(self.aliases.read(stmt) if with_reads else ()),
            ):
                if place:
                    found.add(place, stmt)
            does = effects(self.fn.facts.effects, stmt)
            if does.writes:
                found.calls[does.writes_only] = stmt
            if does.reads and with_reads:
                found.calls[does.reads_only] = stmt
        return found

    def _is_invariant(self, operands: Iterable[object], loop: Loop[Block]) -> bool:
        return not any(isinstance(v, Var) and self.homes.get(v) in loop.blocks for v in operands)

    def _hoist(self, loop: Loop[Block], certain: dict[Block, Stmt | None]) -> None:
        preheader, writes = self.flow.preheader(loop), self._accesses(loop, with_reads=False)
        room = MAX_ACROSS_CALLS if writes.calls else MAX_HOISTED
        is_small = size(loop.blocks) <= SMALL_LOOP
        for block in loop.blocks:
            if self.flow.loops.innermost[block] is not loop:
                continue
            if not (is_small or self.flow.dominates(block, loop.latches[0])):
                continue
            is_certain, staying = block in certain, []
            for stmt in block.stmts:
                if (
                    stmt.result
                    and self._is_invariant(stmt.args, loop)
                    and self._moves(stmt, is_certain, writes, room)
                ):
                    preheader.stmts.insert(-1, stmt)
                    self.homes[stmt.result] = preheader
                    room -= not _is_trivial(stmt)
                else:
                    staying.append(stmt)
                    is_certain &= stmt is not certain.get(block)
            block.stmts = staying

    def _moves(self, stmt: Stmt, is_certain: bool, writes: Accesses, room: int) -> bool:
        """Decide on a statement whose operands are invariant, and say why."""
        if isinstance(stmt, Assign):
            is_safe = not may_trap(stmt)
        elif isinstance(stmt, Load) and not stmt.access.is_volatile:
            place = self.aliases.place(stmt)
            if not self.aliases.is_constant(place) and (writer := writes.rival(place)):
                if (
                    not isinstance(writer, Store)
                    or self.aliases.place(writer).extent != place.extent
                ):
                    message = "{} stays in the loop: {} may change what it reads"
                    self.notes.missed(stmt.origin, message, stmt, writer)
                return False
            is_safe = self.aliases.cannot_fault(place)
        elif self._is_formula(stmt, writes):
            is_safe = False
        else:
            return False
        if not (is_safe or is_certain):
            message = "{} stays in the loop: it might fault, and it might not have been reached"
            self.notes.missed(stmt.origin, message, stmt)
            return False
        if room <= 0:
            self.notes.missed(stmt.origin, "{} stays in the loop: registers would run out", stmt)
        elif not _is_trivial(stmt):
            self.notes.applied(stmt.origin, "{} is the same on every trip, so is done once", stmt)
        return room > 0

    def _is_formula(self, stmt: Stmt, writes: Accesses) -> bool:
        """Whether it is a call that gives the same result each time, and does nothing else."""
        if isinstance(stmt, Asm):
            return stmt.text.is_formula
        if not isinstance(stmt, Call) or self.aliases.read(stmt):
            return False
        does = effects(self.fn.facts.effects, stmt)
        return not (
            does.writes or does.may_not_return or (does.reads and (writes.all or writes.calls))
        )

    def _keep_in_variables(self, loop: Loop[Block], certain: dict[Block, Stmt | None]) -> None:
        """Load a place before the loop, and store it after, if nothing else there can see it."""
        writes = [(s, block) for block in loop.blocks for s in block.stmts if isinstance(s, Store)]
        sure = {store for store, block in writes if block in certain and not certain[block]}
        stores: dict[Extent, Store] = {}
        through_pointers, last = Accesses(self.aliases), None
        for store, _ in writes:
            place = self.aliases.place(store)
            if not _is_object(place):
                through_pointers.add(place._replace(alias_class=""), last := store)
            is_fixed = not store.access.is_volatile and self._is_invariant(store.args[:-1], loop)
            if is_fixed and (store in sure or place.extent not in stores):
                stores[place.extent] = store
        if not stores or len(exits(loop)) > MAX_EXITS:
            return
        accesses = self._accesses(loop, with_reads=True)
        chosen: dict[Extent, Store] = {}
        for key, store in stores.items():
            place = self.aliases.place(store)._replace(alias_class=accesses.classes[key])
            rival = accesses.rival(place, but_itself=True)
            # A store may give allocated memory a new type, so types do not let one pass another.
            if not (rival or _is_object(place) or (store is last and store in sure)):
                rival = through_pointers.rival(place, but_itself=True)
            is_writable = self.aliases.cannot_fault(place) and not self.aliases.is_constant(place)
            if rival:
                message = "{} is stored on every trip: {} may use the same memory"
                self.notes.missed(store.origin, message, store, rival)
            elif not (store in sure or is_writable):
                message = "{} is stored in the loop: it might fault, and might not be reached"
                self.notes.missed(store.origin, message, store)
            elif len(chosen) < MAX_KEPT:
                self.notes.applied(store.origin, "{} is put off until the loop ends", store)
                chosen[key] = store
        if chosen:
            self._rewrite(loop, chosen, accesses)

    def _rewrite(self, loop: Loop[Block], chosen: dict[Extent, Store], accesses: Accesses) -> None:
        variables = {key: self.fn.new_var(store.access.type) for key, store in chosen.items()}
        self.kept += variables.values()
        for block in loop.blocks:
            for at, stmt in enumerate(block.stmts):
                if isinstance(stmt, Load | Store) and (
                    var := variables.get(self.aliases.place(stmt).extent)
                ):
                    block.stmts[at] = in_variable(stmt, var)
        landings = [funnel(self.fn, [source], target) for source, target in exits(loop)]
        for key, store in chosen.items():
            var, address = variables[key], store.args[:-1]
            access = replace(store.access, alias_class=accesses.classes[key])
            self.flow.preheader(loop).stmts.insert(-1, Load(var, address, store.origin, access))
            for block in landings:
                block.stmts.insert(-1, Store(None, [*address, var], store.origin, access))


def _is_trivial(stmt: Stmt) -> bool:
    return isinstance(stmt, Assign) and stmt.op in ("copy", "convert")

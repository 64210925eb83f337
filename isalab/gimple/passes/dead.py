"""Remove what nothing needs: computations whose results go unused, and stores never read."""

from isalab.gimple.alias import NO_EFFECTS, Aliases, Place, Root, effects, is_volatile
from isalab.gimple.ir import (
    Address,
    Assign,
    Blit,
    Block,
    Builtin,
    Call,
    Function,
    Load,
    Phi,
    Return,
    Slot,
    Stmt,
    Store,
    Var,
)
from isalab.gimple.notes import Notes
from isalab.gimple.types import Aggregate
from isalab.passes import Context, register

REMEMBERED = 16  # later stores that an earlier one is compared with


@register("dead-code", level=1)
def remove_dead_code(fn: Function, context: Context) -> None:
    """Remove computations whose results are never used."""
    # Everything is presumed dead until something with an effect needs it. So a cycle of
    # statements that only feed each other, such as an idle counter, goes too.
    optional: dict[object, Stmt] = {}
    pending: list[Stmt] = []
    for block in fn.blocks:
        for stmt in (*block.phis, *block.stmts):
            if isinstance(stmt, Assign | Phi) or _has_no_effect(fn, stmt):
                optional[stmt.result or stmt] = stmt
            else:
                pending.append(stmt)
    slots: set[Slot | Var | str] = set(fn.params)
    while pending:
        for arg in pending.pop().args:
            if isinstance(arg, Var):
                if needed := optional.pop(arg, None):
                    pending.append(needed)
            elif isinstance(arg, Address):
                slots.add(arg.of)
    fn.slots = [slot for slot in fn.slots if slot in slots]
    if not optional:
        return
    notes, dead = Notes(context), set(optional.values())
    for stmt in optional.values():
        # Other passes leave temporaries behind them, which are of no interest.
        if isinstance(stmt, Call) or (
            stmt.result and stmt.result.name and not isinstance(stmt, Phi)
        ):
            notes.applied(stmt.origin, "{} is removed: nothing uses its result", stmt)
    for block in fn.blocks:
        block.phis = [phi for phi in block.phis if phi not in dead]
        block.stmts = [stmt for stmt in block.stmts if stmt not in dead]


def _has_no_effect(fn: Function, stmt: Stmt) -> bool:
    if isinstance(stmt, Call) and not isinstance(stmt.signature.result, Aggregate):
        does = effects(fn.facts.effects, stmt)
        return not (does.writes or does.may_not_return)
    if isinstance(stmt, Builtin) and stmt.name.startswith("asm"):
        return effects({}, stmt) == NO_EFFECTS
    return isinstance(stmt, Load) and not stmt.access.is_volatile


@register("dead-stores", level=1)
def remove_dead_stores(fn: Function, context: Context) -> None:
    """Remove stores that are overwritten, or go out of scope, before anything reads them."""
    stores = [s for block in fn.blocks for s in block.stmts if isinstance(s, Store | Blit)]
    if not stores:
        return
    aliases, notes = Aliases(fn, context), Notes(context)
    read = {place.root for block in fn.blocks for s in block.stmts for place in aliases.read(s)}
    unread = set[Root](fn.slots) - read - aliases.escaped
    for block in fn.blocks:
        dead = _dead_stores(fn, block, aliases, unread, notes)
        for stmt, reason in reversed(dead.items()):
            notes.applied(stmt.origin, "{} is removed: {}", stmt, reason)
        if dead:
            block.stmts = [stmt for stmt in block.stmts if stmt not in dead]


def _dead_stores(
    fn: Function, block: Block, aliases: Aliases, unread: set[Root], notes: Notes
) -> dict[Stmt, str]:
    """Go backwards, knowing which places are about to be overwritten."""
    dead: dict[Stmt, str] = {}
    doomed: list[Place] = []
    spared: list[tuple[Place, Stmt]] = []  # places that were doomed, and what may read them first
    # At the end of the function, all slots are doomed until one is read.
    is_ending = isinstance(block.terminator, Return) and not fn.returns_aggregate
    for stmt in reversed(block.stmts):
        if isinstance(stmt, Assign):
            continue
        if isinstance(stmt, Store | Blit) and not is_volatile(stmt):
            place = aliases.written(stmt)
            assert place
            if place.root in unread or (is_ending and isinstance(place.root, Slot)):
                dead[stmt] = "nothing reads it"
                continue
            if any(_covers(later, place) for later in doomed):
                dead[stmt] = "it is overwritten before it is read"
                continue
            if reader := next((by for later, by in spared[::-1] if _covers(later, place)), None):
                message = "{} stays: it is overwritten later, but line {} may read it first"
                notes.missed(stmt.origin, message, stmt, reader.origin.line)
            doomed = [*doomed[1 - REMEMBERED :], place]
        if not isinstance(stmt, Store) and stmt is not block.stmts[-1]:
            if seen := [place for place in doomed if aliases.may_read(stmt, place)]:
                doomed = [place for place in doomed if place not in seen]
                spared = [*spared, *((place, stmt) for place in seen)][-REMEMBERED:]
            is_ending = False
    return dead


def _covers(big: Place, small: Place) -> bool:
    return big.has_base_of(small) and 0 <= small.offset - big.offset <= big.size - small.size

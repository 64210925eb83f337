"""A loop that only fills or copies memory becomes a call of the library, which goes by words."""

from isalab.flow import Loop
from isalab.gimple.alias import Aliases
from isalab.gimple.build import Builder, constant
from isalab.gimple.cfg import jump, normalise_loops, tidy
from isalab.gimple.evolution import Evolution
from isalab.gimple.ir import (
    Address,
    Assign,
    Block,
    Call,
    Function,
    Load,
    Store,
    Unit,
    Var,
)
from isalab.gimple.passes.library import SIGNATURES
from isalab.gimple.types import Type
from isalab.passes import Context, register

MIN_TRIPS = 32  # below this, the call costs more than it saves


@register("loop-idioms", level=2, whole_unit=True)
def call_library(unit: Unit, context: Context) -> None:
    """Replace a loop that fills or copies an array with `memset` or `memcpy`."""
    if not (unit.means_the_librarys("memset") and unit.means_the_librarys("memcpy")):
        return  # such a loop may be the very one that they are made of
    for fn in unit.functions.values():
        context.remarks.function = fn.name
        flow = normalise_loops(fn)
        if not (loops := [loop for loop in flow.loops if _moves(loop)]):
            continue
        evolution, aliases = Evolution(fn, flow), Aliases(fn, context)
        homes = evolution.homes
        # A loop stays if anything outside it wants a value from it.
        wanted = {
            homes[arg]
            for block in fn.blocks
            for stmt in (*block.phis, *block.stmts)
            for arg in stmt.args
            if isinstance(arg, Var) and homes.get(arg, block) is not block
        }
        for loop in loops:
            if loop.header not in wanted:
                _replace(fn, loop, evolution, aliases, context)
        if not flow.describes(fn):
            tidy(fn)


def _moves(loop: Loop[Block]) -> list[Load | Store]:
    """The loop's store, after the load that it copies if any; empty if the loop does more."""
    stmts = [stmt for stmt in loop.header.stmts[:-1] if not isinstance(stmt, Assign)]
    moves = [s for s in stmts if isinstance(s, Load | Store) and not s.access.is_volatile]
    if len(loop.blocks) > 1 or moves != stmts:
        return []
    match moves:
        case [Store()]:
            return moves
        case [Load() as load, Store() as store] if store.args[-1] is load.result:
            return moves
    return []


def _replace(
    fn: Function, loop: Loop[Block], evolution: Evolution, aliases: Aliases, context: Context
) -> None:
    moves, count = _moves(loop)[::-1], evolution.counts.get(loop)
    store, size = moves[0], moves[0].access.type.size

    name = "memcpy" if len(moves) == 2 else "memset"

    def decline(why: str) -> None:
        context.remarks.missed(store.origin, f"this is not a `{name}`: {why}")

    if name == "memset" and not evolution.is_invariant(store.args[-1], loop):
        return  # it looks like neither
    if not count or not count.is_cheap:
        return decline("its trips cannot be counted first")
    if (count.trips or MIN_TRIPS) < MIN_TRIPS:
        return decline(f"a call costs more than it saves on {count.trips} trips")
    starts = []
    for move in moves:
        walk = evolution.progression(evolution.address(move), loop)
        if not walk or walk.step.number != size:
            return decline("it does not go upwards through adjacent elements")
        starts.append(walk.start)
    code, value = Builder(fn, store.origin), store.args[-1]
    if name == "memcpy":
        if aliases.may_share_object(*[aliases.root(move.args[0]) for move in moves]):
            return decline("the arrays may overlap")
        second = evolution.compute(starts[1], Type.PTR, code)
    elif value == constant(0, value.type) or size == 1:
        second = code.convert(value, Type.I32) if size == 1 else constant(0, Type.I32)
    else:
        return decline("elements that are wider than a byte are filled that way only with 0")
    context.remarks.applied(store.origin, f"this loop is now a call of `{name}`")
    target = evolution.compute(starts[0], Type.PTR, code)
    length = evolution.compute(evolution.trips(count, code) * size, Type.U64, code)
    call = Call(None, [Address(name), target, second, length], store.origin, SIGNATURES[name])
    block = loop.header
    block.phis, block.stmts[:-1] = [], [*code.stmts, call]
    jump(block, next(target for target in block.successors if target is not block))

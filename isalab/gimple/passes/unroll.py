"""Loop unrolling: several copies of the body in a row, with one test for them all, or none."""

from isalab.flow import Loop
from isalab.gimple.alias import Aliases
from isalab.gimple.build import Builder, constant
from isalab.gimple.cfg import (
    Flow,
    add_entry,
    copy_blocks,
    enter_like,
    funnel,
    has_call,
    incoming,
    is_exit_test,
    jump,
    normalise_loops,
    redirect,
    results,
    size,
)
from isalab.gimple.clearance import clear, is_marked
from isalab.gimple.evaluate import evaluate_given
from isalab.gimple.evolution import Count, Evolution
from isalab.gimple.ir import Assign, Block, Branch, Function, Phi, Value, Var
from isalab.gimple.references import References, reads_and_writes
from isalab.gimple.ssa import rename
from isalab.gimple.types import Type
from isalab.options import Option, declare
from isalab.passes import Context, register

FACTOR = declare(
    Option(
        "unroll-factor",
        "How many copies of a loop's body unrolling makes.",
        ("4",) * 4,
        choices=("2", "4", "8", "16"),
    )
)
ODD = "__odd"  # counts the trips that do not fill a turn; C reserves such names
MAX_BODY = 32  # statements of a loop that is unrolled in part
MAX_TRIPS = 16  # of a loop that is unrolled completely
MAX_FLAT = (32, 32, 32, 200)  # and its statements afterwards, at each level


def unroll(fn: Function, loop: Loop[Block], times: int) -> list[Block]:
    """Chain `times` copies of a normalised loop's body, the original first; return their latches.

    Every copy keeps its tests, so the loop does as before. The caller may remove those that it
    knows the outcome of, and must then `rename` the `results` of the loop's blocks.
    """
    header, latch = loop.header, loop.latches[0]
    carried = [incoming(phi, latch) for phi in header.phis]
    copies = [{header: header, latch: latch}]
    copies += [copy_blocks(fn, loop.blocks) for _ in range(times - 1)]
    for this, following in zip(copies, copies[1:] + copies[:1], strict=True):
        redirect(this[latch], this[header], following[header])
        for phi, value in zip(following[header].phis, carried, strict=True):
            add_entry(phi, this[latch], value)
    return [copy[latch] for copy in copies]


@register("unroll-completely", level=2)
def unroll_completely(fn: Function, context: Context) -> None:
    """Replace a short loop that has a few trips, known in advance, with straight-line code."""
    flow, copied = normalise_loops(fn), []
    for loop in flow.loops:
        if loop.children:
            continue
        test = loop.latches[0].terminator
        if not (trips := _few_trips(loop, flow)):
            message = f"not written out: this loop is not known to end within {MAX_TRIPS} trips"
            context.remarks.missed(test.origin, message)
            continue
        # The counter and the test fold away.
        flat, limit = trips * (size(loop.blocks) - 2), MAX_FLAT[context.options.level]
        if flat > limit and trips > 1:
            message = (
                f"this loop's {trips} trips would take {flat} statements; the limit is {limit}"
            )
            context.remarks.missed(test.origin, message)
            continue
        context.remarks.applied(test.origin, f"this loop is written out {trips} times, and is gone")
        again = test.targets.index(loop.header)
        copied += results(loop.blocks)
        *early, last = unroll(fn, loop, trips)
        for latch in early:
            jump(latch, latch.successors[again])
        jump(last, last.successors[1 - again])
    if copied:
        rename(fn, copied)


def _few_trips(loop: Loop[Block], flow: Flow) -> int | None:
    """Find the number of trips by running whatever in the loop depends only on constants."""
    latch, source = loop.latches[0], flow.preheader(loop)
    test = latch.terminator
    if not (isinstance(test, Branch) and is_exit_test(latch, loop)):
        return None
    needed = _leading_to(test, loop)
    known: dict[Value, Value | None] = {}
    for trips in range(1, MAX_TRIPS + 1):
        entering = {phi.result: incoming(phi, source) for phi in loop.header.phis}
        known = {var: known.get(value, value) for var, value in entering.items()}
        for stmt in needed:
            known[stmt.result] = evaluate_given(stmt.op, stmt.result.type, stmt.args, known)
        if (outcome := evaluate_given(test.op, Type.I32, test.args, known)) is None:
            return None
        if test.targets[not outcome.value] is not loop.header:
            return trips
        source = latch
    return None


def _leading_to(test: Branch, loop: Loop[Block]) -> list[Assign]:
    """The loop's computations that the test depends on, in this trip or the next, in order."""
    stmts: dict[Value, Assign] = {
        s.result: s for b in loop.blocks for s in b.stmts if isinstance(s, Assign)
    }
    sources: dict[Value, Assign | Phi] = {**stmts, **{phi.result: phi for phi in loop.header.phis}}
    pending = list(test.args)
    while pending:
        if stmt := sources.pop(pending.pop(), None):
            pending += stmt.args
    return [stmt for var, stmt in stmts.items() if var not in sources]


@register("unroll-loops", level=3)
def unroll_loops(fn: Function, context: Context) -> None:
    """Do several trips of a small counted loop for each test."""
    flow, copied = normalise_loops(fn), []
    inner = [loop for loop in flow.loops if not loop.children]
    if not inner:
        return
    evolution, times = Evolution(fn, flow), int(context.options[FACTOR.name])
    aliases = Aliases(fn, context) if any(map(_can_be_cleared, inner)) else None
    for loop in inner:
        count, test = evolution.counts.get(loop), loop.latches[0].terminator
        if is_unrolled(loop):
            continue
        if not (count and count.is_cheap):
            context.remarks.missed(test.origin, "not unrolled: its trips cannot be counted first")
        elif size(loop.blocks) > MAX_BODY:
            context.remarks.missed(test.origin, "not unrolled: its test is a small part of it")
        elif has_call(loop.blocks):
            context.remarks.missed(test.origin, "not unrolled: its call costs more than its test")
        else:
            context.remarks.applied(test.origin, f"this loop now does {times} trips for each test")
            copied += results(loop.blocks)
            proved = None
            if aliases and _can_be_cleared(loop):
                proved = clear(References(loop, evolution, aliases), times - 1)
            latches = unroll_counted(fn, loop, flow.preheader(loop), count, times, evolution)
            if proved and proved.loads and proved.stores:
                proved.mark(latches)  # or the scheduler would see only pointers
    if copied:
        rename(fn, copied)


def _can_be_cleared(loop: Loop[Block]) -> bool:
    return len(loop.blocks) == 1 and reads_and_writes(loop)


def is_unrolled(loop: Loop[Block]) -> bool:
    """Whether an earlier pass has unrolled it, or made it to do the trips that are left over."""
    return is_marked(loop.header) or any(phi.result.name == ODD for phi in loop.header.phis)


def unroll_counted(
    fn: Function, loop: Loop[Block], entry: Block, count: Count, times: int, evolution: Evolution
) -> list[Block]:
    """As `unroll`, but with one test for all the copies. `entry` is the loop's preheader."""
    test = loop.latches[0].terminator
    if count.trips is None or count.trips % times:
        code = Builder(fn, test.origin)
        trips = evolution.compute(evolution.trips(count, code), Type.U64, code)
        odd = code.emit("and", Type.U64, trips, times - 1)
        code.append_to(entry)
        _peel_odd_trips(fn, loop, entry, odd, times)
    again = test.targets.index(loop.header)
    test.weights = tuple(n // times if way == again else n for way, n in enumerate(test.weights))
    latches = unroll(fn, loop, times)
    for latch in latches[:-1]:
        jump(latch, latch.successors[again])
    return latches


def _peel_odd_trips(
    fn: Function, loop: Loop[Block], preheader: Block, odd: Var, times: int
) -> None:
    """Put a copy of the loop in front of it, which stops after `odd` trips."""
    header, latch = loop.header, loop.latches[0]
    origin, zero = latch.terminator.origin, constant(0, odd.type)
    copy = copy_blocks(fn, loop.blocks)
    preheader.stmts[-1] = Branch(None, [odd, zero], origin, [copy[header], header], "ne")
    counter = funnel(fn, [copy[latch]], copy[header])
    left, fewer = fn.new_var(odd.type, ODD), fn.new_var(odd.type, ODD)
    copy[header].phis.append(Phi(left, [odd, fewer], origin, [preheader, counter]))
    weights = (times - 2, 2) if latch.terminator.weights else ()  # half of `times`, on average
    counter.stmts = [
        Assign(fewer, [left, constant(-1, odd.type)], origin, "add"),
        Branch(None, [fewer, zero], origin, [copy[header], header], "ne", weights=weights),
    ]
    enter_like(header, latch, counter)

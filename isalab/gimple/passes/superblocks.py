"""Superblocks: traces that are entered at the top only, and the loops that are made of them.

Each of these passes copies hot code, so that its usual path has fewer joins and taken branches.
What is known at the top of a superblock holds all the way down, for the passes that follow, and
the scheduler treats it as one block.
"""

from collections import defaultdict
from collections.abc import Iterator

from isalab.flow import Loop
from isalab.gimple.cfg import (
    copy_blocks,
    copy_for_edge,
    enter_like,
    flow_of,
    has_call,
    normalise_loops,
    redirect,
    results,
    size,
)
from isalab.gimple.evolution import Evolution
from isalab.gimple.heat import Budget, Heat, growth_option
from isalab.gimple.ir import Block, Function, Switch, Unit, Var
from isalab.gimple.passes.unroll import FACTOR, is_unrolled, unroll, unroll_counted
from isalab.gimple.ssa import rename
from isalab.passes import NO_LEVEL, Context, register
from isalab.traces import select_traces

TAIL_GROWTH = growth_option("superblocks", 20)
UNROLL_GROWTH = growth_option("unroll", 30)
PEEL_GROWTH = growth_option("peel", 10)
MAX_TAIL = 60  # statements
MAX_UNROLLED = 96  # statements, once it is unrolled
MOST_TRIPS_PEELED = 3
MAX_PEELED = 48  # statements

Copied = dict[Function, list[Var]]


def _repair(copied: Copied) -> None:
    for fn, variables in copied.items():
        rename(fn, variables)


def _can_copy(block: Block) -> bool:
    return not isinstance(block.terminator, Switch)


@register("superblocks", level=NO_LEVEL, whole_unit=True)
def form_superblocks(unit: Unit, context: Context) -> None:
    """Copy the tail of each hot trace, so that no other path joins it, and schedule it as one."""
    heat, budget = Heat(unit), Budget(unit, TAIL_GROWTH, context)
    traces = [
        (fn, trace) for fn, known in heat.frequencies.items() for trace in select_traces(known)
    ]
    copied: Copied = defaultdict(list)
    for fn, trace in sorted(traces, key=lambda each: -heat.counts[each[1][0]]):
        predecessors = heat.frequencies[fn].dominators.predecessors
        joins = [n for n, block in enumerate(trace) if n and len(predecessors[block]) > 1]
        if not joins or not heat.is_hot(trace[0]):
            continue
        last, tail = trace[joins[0] - 1], _copyable_start(trace[joins[0] :])
        origin, context.remarks.function = trace[joins[0]].stmts[0].origin, fn.name
        if not tail:
            context.remarks.missed(origin, "other paths still join here: it is too long to copy")
        elif not budget.spend(size(tail)):
            context.remarks.missed(origin, f"other paths still join here: {budget.excuse}")
        else:
            message = f"the usual path has its own copy of {size(tail)} statements from here"
            context.remarks.applied(origin, message)
            copied[fn] += results(tail)
            for block in tail:
                last = copy_for_edge(fn, last, block)
    _repair(copied)


def _copyable_start(blocks: list[Block]) -> list[Block]:
    statements = 0
    for count, block in enumerate(blocks):
        statements += size([block])
        if statements > MAX_TAIL or not _can_copy(block):
            return blocks[:count]
    return blocks


def _hot_loops(heat: Heat, context: Context) -> Iterator[tuple[Function, Loop[Block], float]]:
    """The innermost ones, hottest first, each with its trips for one entry."""
    loops = [
        (fn, loop, known.trips[loop.header])
        for fn, known in heat.frequencies.items()
        for loop in known.loops
        if not loop.children and heat.is_hot(loop.header) and not is_unrolled(loop)
    ]
    for each in sorted(loops, key=lambda each: -heat.counts[each[1].header]):
        context.remarks.function = each[0].name
        yield each


@register("peel", level=NO_LEVEL, whole_unit=True)
def peel_loops(unit: Unit, context: Context) -> None:
    """Write out the first trips of a hot loop that seldom makes more."""
    for fn in unit.functions.values():
        normalise_loops(fn)
    heat, budget = Heat(unit), Budget(unit, PEEL_GROWTH, context)
    copied: Copied = defaultdict(list)
    for fn, loop, trips in _hot_loops(heat, context):
        origin, times = loop.header.terminator.origin, round(trips)
        if times > MOST_TRIPS_PEELED:
            context.remarks.missed(origin, f"not peeled: it makes about {times:,} trips at a time")
        elif times * size(loop.blocks) > MAX_PEELED or not all(map(_can_copy, loop.blocks)):
            context.remarks.missed(origin, "not peeled: it is too long to copy")
        elif not budget.spend(times * size(loop.blocks)):
            context.remarks.missed(origin, f"not peeled: {budget.excuse}")
        else:
            message = (
                f"it makes {trips:.1f} trips at a time, so {times} are written out ahead of it"
            )
            context.remarks.applied(origin, message)
            copied[fn] += results(loop.blocks)
            entry = heat.frequencies[fn].dominators.parent[loop.header]
            for _ in range(times):
                entry = _peel_one(fn, loop, entry)
    _repair(copied)


def _peel_one(fn: Function, loop: Loop[Block], entry: Block) -> Block:
    """Put a trip between a loop and the block that enters it. Returns the new such block."""
    header, latch = loop.header, loop.latches[0]
    copy = copy_blocks(fn, loop.blocks)
    redirect(entry, header, copy[header])
    redirect(copy[latch], copy[header], header)
    enter_like(header, latch, copy[latch])
    return copy[latch]


@register("unroll", level=NO_LEVEL, whole_unit=True)
def unroll_superblocks(unit: Unit, context: Context) -> None:
    """Unroll the usual path round a hot loop, whether or not its trips can be counted."""
    for fn in unit.functions.values():
        normalise_loops(fn)
    heat, budget = Heat(unit), Budget(unit, UNROLL_GROWTH, context)
    evolutions = {fn: Evolution(fn, flow_of(fn)) for fn in unit.functions.values()}
    copied: Copied = defaultdict(list)
    for fn, loop, trips in _hot_loops(heat, context):
        path, again = _usual_path(loop, heat.frequencies[fn].chances)
        origin, times = loop.header.terminator.origin, int(context.options[FACTOR.name])
        while times > 1 and (times * size(path) > MAX_UNROLLED or again**times < 0.3):
            times //= 2
        if has_call(path):
            context.remarks.missed(origin, "not unrolled: its call costs more than its branch")
        elif times == 1 or not all(map(_can_copy, path)):
            why = "it is too long" if again**2 >= 0.3 else "no one path round it repeats often"
            context.remarks.missed(origin, f"not unrolled: {why}")
        elif not budget.spend(times * size(path)):
            context.remarks.missed(origin, f"not unrolled: {budget.excuse}")
        else:
            context.remarks.applied(
                origin, f"the usual path round this loop is there {times} times"
            )
            copied[fn] += results(path)
            count = evolutions[fn].counts.get(loop)
            if count and count.is_cheap and len(path) == len(loop.blocks) and trips >= 3 * times:
                entry = evolutions[fn].flow.preheader(loop)
                unroll_counted(fn, loop, entry, count, times, evolutions[fn])
            else:
                unroll(fn, Loop(loop.header, path[-1:], dict.fromkeys(path)), times)
    _repair(copied)


def _usual_path(
    loop: Loop[Block], chances: dict[Block, dict[Block, float]]
) -> tuple[list[Block], float]:
    """The likeliest way from a loop's header round to it, and the chance that a trip takes it."""
    path, chance = {loop.header: None}, 1.0
    while True:
        ways = chances[next(reversed(path))]
        block = max((to for to in ways if to in loop.blocks), key=ways.__getitem__)
        chance *= ways[block]
        if block in path:
            return list(path), chance if block is loop.header else 0
        path[block] = None

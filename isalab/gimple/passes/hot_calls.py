"""Inlining by profile: the calls that run most for the code that they would add go first."""

from copy import copy

from isalab.gimple.calls import callee_name
from isalab.gimple.cfg import move_tail, size, tidy
from isalab.gimple.heat import Budget, Heat, growth_option
from isalab.gimple.ir import Address, Block, Branch, Call, Function, Goto, Phi, Unit, Value
from isalab.gimple.passes.inline import MAX_FRAME, expand_calls, hand_over, obstacle_to
from isalab.passes import NO_LEVEL, Context, register

GROWTH = growth_option("inline-hot", 40)
MAX_CALLEE = 300  # statements; the call is a small part of a longer one
DOMINANT = 0.5  # the share of a call by pointer that makes one callee worth testing for


@register("inline-hot", level=NO_LEVEL, whole_unit=True)
def inline_hot(unit: Unit, context: Context) -> None:
    """Inline the calls that run most often, even of large functions or through a pointer."""
    heat, budget = Heat(unit), Budget(unit, GROWTH, context)
    for fn in heat.frequencies:
        context.remarks.function = fn.name
        _promote_calls(fn, unit, heat, budget, context)
    heat = Heat(unit)  # with the calls that are now direct
    chosen = _choose(unit, heat, copy(budget), context)
    for caller in heat.graph.callees_first():
        context.remarks.function = caller.name
        for block in heat.frequencies[caller].dominators.order:
            calls = {}
            for call in [stmt for stmt in block.stmts if isinstance(stmt, Call) and stmt in chosen]:
                callee = chosen[call]  # which may have grown since it was chosen
                if budget.spend(_cost(call, callee, heat)):
                    message = f"`{callee.name}` is inlined: {_times(block, caller, heat)}"
                    context.remarks.applied(call.origin, message)
                    calls[call] = callee
                    hand_over(callee, heat.counts[block])
                else:
                    context.remarks.missed(call.origin, _declined(call, budget.excuse))
            if calls:
                expand_calls(caller, block, calls)
        tidy(caller)


def _cost(call: Call, callee: Function, heat: Heat) -> int:
    """A function is removed once its only call is inlined."""
    return 0 if heat.graph.all_calls(callee) == [call] else size(callee.blocks)


def _times(block: Block, caller: Function, heat: Heat) -> str:
    verb = "should run" if caller.count is None else "runs"
    count = round(heat.counts[block])
    return f"this call {verb} {'once' if count == 1 else f'about {count:,} times'}"


def _declined(call: Call, why: str) -> str:
    return f"`{callee_name(call)}` is not inlined: {why}"


def _choose(unit: Unit, heat: Heat, budget: Budget, context: Context) -> dict[Call, Function]:
    rank = {fn: index for index, fn in enumerate(heat.graph.callees_first())}
    sizes = {fn: size(fn.blocks) for fn in rank}
    sites = [
        (caller, block, call, unit.functions.get(callee_name(call)))
        for caller in rank
        for block in heat.frequencies[caller].dominators.order
        for call in block.stmts
        if isinstance(call, Call) and callee_name(call)
    ]
    sites.sort(key=lambda site: -heat.counts[site[1]] / (sizes[site[3]] + 1) if site[3] else 0)
    chosen = {}
    for caller, block, call, callee in sites:
        if not callee:
            why = "it is in another file, or the library" if heat.is_hot(block) else ""
        elif not heat.is_hot(block):
            why = f"{_times(block, caller, heat)}, which is not hot"
        elif rank[callee] >= rank[caller]:
            why = "it is recursive"
        elif sizes[callee] > MAX_CALLEE:
            why = f"its size is {sizes[callee]} statements, and the limit is {MAX_CALLEE}"
        elif not (why := _obstacle(call, callee)):
            why = "" if budget.spend(_cost(call, callee, heat)) else budget.excuse
        if why:
            context.remarks.function = caller.name
            context.remarks.missed(call.origin, _declined(call, why))
        elif callee:
            chosen[call] = callee
    return chosen


def _obstacle(call: Call, callee: Function) -> str:
    if call.signature != callee.signature:
        return "the call does not match its definition"
    if sum(slot.size for slot in callee.slots) > MAX_FRAME:
        return "it would add too much to the caller's stack frame"
    return obstacle_to(callee)


def _promote_calls(fn: Function, unit: Unit, heat: Heat, budget: Budget, context: Context) -> None:
    """`p(x)` becomes `p == f ? f(x) : p(x)`, if the profile says that p is mostly f."""
    for block in filter(heat.is_hot, heat.frequencies[fn].dominators.order):
        calls = [s for s in block.stmts if isinstance(s, Call) and s.callees and not callee_name(s)]
        for call in reversed(calls):
            (name, count), total = call.callees[0], sum(count for _, count in call.callees)
            callee = unit.functions.get(name)
            is_worth_it = callee and count > DOMINANT * total and not _obstacle(call, callee)
            if is_worth_it and budget.spend(len(call.args) + 1):
                message = (
                    f"this calls `{name}` {count / total:.0%} of the time, so it tests for that"
                )
                context.remarks.applied(call.origin, message)
                _test_for(fn, block, call, Address(name), (count, total - count))
    tidy(fn)


def _test_for(
    fn: Function, block: Block, call: Call, callee: Address, weights: tuple[int, int]
) -> None:
    at, origin, result = block.stmts.index(call), call.origin, call.result
    direct, indirect, after = fn.new_block(), fn.new_block(), fn.new_block()
    move_tail(block, at + 1, after)
    test = Branch(None, [call.args[0], callee], origin, [direct, indirect], "eq", weights=weights)
    block.stmts[at] = test
    results: list[Value] = []
    for way, address in (direct, callee), (indirect, call.args[0]):
        own = result and fn.new_var(result.type, result.name)
        results += [own] if own else []
        twin = Call(own, [address, *call.args[1:]], origin, call.signature)
        way.stmts = [twin, Goto(None, [], origin, [after])]
    after.phis = [Phi(result, results, origin, [direct, indirect])] if result else []

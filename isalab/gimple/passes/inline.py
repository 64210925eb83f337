"""Inlining: put a copy of a function's body in place of a call.

Callees are dealt with before their callers, so a function is judged at the size that it has once
its own calls have been inlined.
"""

from dataclasses import replace
from functools import cache

from isalab.gimple.build import constant
from isalab.gimple.calls import CallGraph, callee_name
from isalab.gimple.cfg import copy_blocks, flow_of, jump, share_successors, size, tidy
from isalab.gimple.heat import Frequencies
from isalab.gimple.ir import (
    Address,
    Assign,
    Blit,
    Block,
    Builtin,
    Call,
    Function,
    Goto,
    Phi,
    Return,
    Slot,
    Unit,
    Value,
    Var,
)
from isalab.gimple.types import Aggregate
from isalab.lineage import Lineage
from isalab.options import Option, declare
from isalab.passes import Context, register

LIMIT = declare(
    Option(
        "inline-limit",
        "The most statements in a function that is inlined; more in a loop, or if marked inline.",
        (6, 6, 16, 40),
    )
)
MAX_ONLY_CALL = 600  # statements of a function that is inlined since it has just one call
MAX_GROWTH = 1500  # statements that a caller may gain, on top of three times its own
MAX_FRAME = 1024  # bytes of slots; the caller might be recursive, and would keep them all


@register("inline", level=1, whole_unit=True)
def inline(unit: Unit, context: Context) -> None:
    """Replace calls of small functions, and of those that are called once, with their bodies."""
    inliner = Inliner(unit, context)
    for caller in inliner.graph.callees_first():
        context.remarks.function = caller.name
        inliner.inline_into(caller)


class Inliner:
    def __init__(self, unit: Unit, context: Context) -> None:
        self.unit, self.remarks = unit, context.remarks
        self.graph = CallGraph(unit)
        self.limit = int(context.options[LIMIT.name])
        self.sizes: dict[Function, int] = {}  # of the functions that are finished
        self.recursive: set[Function] = set()
        self.obstacle = cache(obstacle_to)

    def inline_into(self, caller: Function) -> None:
        flow = flow_of(caller)
        room = MAX_GROWTH + 3 * size(caller.blocks)
        runs = Frequencies(caller).of_block if caller.count else {}
        for block in flow.order:
            chosen: dict[Call, Function] = {}
            for call in block.stmts:
                if isinstance(call, Call) and (
                    callee := self.unit.functions.get(callee_name(call))
                ):
                    is_chosen, why = self._judge(call, callee, flow.loops.depth(block), room)
                    if is_chosen:
                        self.remarks.applied(call.origin, f"`{callee.name}` is inlined: {why}")
                        chosen[call] = callee
                        room -= self.sizes[callee]
                        hand_over(callee, runs.get(block, 0) * (caller.count or 0))
                    else:
                        self.remarks.missed(call.origin, f"`{callee.name}` is not inlined: {why}")
            if chosen:
                expand_calls(caller, block, chosen)
        if not flow.describes(caller):
            tidy(caller)
        self._inline_into_itself(caller)
        self.sizes[caller] = size(caller.blocks)

    def _inline_into_itself(self, fn: Function) -> None:
        """A tiny recursive function is mostly call and return, which this does half as often."""
        calls = {
            s: b
            for b in fn.blocks
            for s in b.stmts
            if isinstance(s, Call) and callee_name(s) == fn.name
        }
        if calls:
            self.recursive.add(fn)
        if len(calls) != 1 or size(fn.blocks) > self.limit or fn.slots or obstacle_to(fn):
            return
        ((call, block),) = calls.items()
        if call.signature == fn.signature:
            self.remarks.applied(call.origin, f"`{fn.name}` is inlined into itself, once")
            before = replace(fn, blocks=list(copy_blocks(fn, fn.blocks).values()))
            expand_calls(fn, block, {call: before})
            tidy(fn)

    def _judge(self, call: Call, callee: Function, depth: int, room: int) -> tuple[bool, str]:
        if callee not in self.sizes or callee in self.recursive:
            return False, "it is recursive"
        if obstacle := self.obstacle(callee):
            return False, obstacle
        if call.signature != callee.signature:
            return False, "the call does not match its definition"
        count = self.sizes[callee]
        if count > room:
            return False, "the caller has grown too much already"
        if callee.inlining == "always":
            return True, "it is marked always_inline"
        if (frame := sum(slot.size for slot in callee.slots)) > MAX_FRAME:
            return False, f"it would add {frame} bytes to the caller's stack frame"
        if self.graph.all_calls(callee) == [call] and count <= MAX_ONLY_CALL:
            return True, "this is its only call"
        # The call itself takes statements, and constant arguments are likely to fold some away.
        limit = self.limit * (5 if callee.inlining == "asked" else 2 if depth else 1)
        limit += sum(1 if isinstance(arg, Var) else 2 for arg in call.args) if limit else 0
        return count <= limit, f"its size is {count} statements, and the limit here is {limit}"


def hand_over(callee: Function, calls: float) -> None:
    """Take the calls that are inlined off a function's count."""
    if callee.count:
        callee.count = max(callee.count - round(calls), 0)


def obstacle_to(callee: Function) -> str:
    """Why a function can never be inlined; empty if it can."""
    if callee.inlining == "never":
        return "it is marked noinline"
    if callee.calls_setjmp:
        return "it calls setjmp"
    if callee.is_weak:
        return "it is weak, so another file may replace it"
    if callee.signature.named is not None:
        return "it takes a variable number of arguments"
    for stmt in callee.statements():
        if isinstance(stmt, Builtin) and stmt.name == "alloca":
            return "it allocates on the stack at run time"
    return ""


def expand_calls(caller: Function, first: Block, chosen: dict[Call, Function]) -> None:
    """Cut a block at each chosen call, and put the callee's blocks in the gap."""
    block, stmts = first, first.stmts
    block.stmts = []
    for stmt in stmts:
        if isinstance(stmt, Call) and stmt in chosen:
            block = _expand(caller, block, stmt, chosen[stmt])
        else:
            block.stmts.append(stmt)
    share_successors(first, block)


def _expand(caller: Function, before: Block, call: Call, callee: Function) -> Block:
    """Returns the block in which the caller carries on."""
    slots = {old: caller.new_slot(old.size, old.align, old.name) for old in callee.slots}

    @cache
    def own(var: Var) -> Var:
        return caller.new_var(var.type, var.name)

    def translate(value: Value) -> Value:
        if isinstance(value, Address) and isinstance(value.of, Slot):
            return Address(slots[value.of], value.offset)
        return own(value) if isinstance(value, Var) else value

    for param, type, arg in zip(callee.params, call.signature.params, call.args[1:], strict=False):
        if isinstance(param, Var):
            before.stmts.append(Assign(own(param), [arg], call.origin, "copy"))
        elif isinstance(type, Aggregate):
            areas = [Address(slots[param]), arg]
            before.stmts.append(Blit(None, areas, call.origin, type.size, type.align))
    copies = copy_blocks(caller, callee.blocks)
    before.stmts.append(Goto(None, [], call.origin, [copies[callee.blocks[0]]]))
    after = caller.new_block()
    after.phis = [Phi(call.result, [], call.origin, [])] if call.result else []
    for block in copies.values():
        block.lineage = Lineage(inlined=(callee.name,))
        for stmt in (*block.phis, *block.stmts):
            stmt.args = [translate(arg) for arg in stmt.args]
            stmt.result = stmt.result and own(stmt.result)
        if isinstance(block.terminator, Return):
            _return_to(after, block, call)
    return after


def _return_to(after: Block, block: Block, call: Call) -> None:
    last, type = block.terminator, call.signature.result
    jump(block, after)
    if isinstance(type, Aggregate) and last.args:
        areas = [call.args[-1], last.args[0]]
        block.stmts.insert(-1, Blit(None, areas, last.origin, type.size, type.align))
    for phi in after.phis:
        phi.args.append(last.args[0] if last.args else constant(0, phi.result.type))
        phi.sources.append(block)

"""Tail recursion: a function whose last act is to call itself can jump back to its start.

`return n * f(n - 1)` is not quite a tail call, but as integer multiplication is associative, the
factors can be gathered on the way down, in an accumulator. So can the terms of a sum.
"""

from typing import NamedTuple

from isalab.gimple.build import UNSIGNED, Builder, constant
from isalab.gimple.calls import callee_name
from isalab.gimple.cfg import returned_after
from isalab.gimple.ir import Assign, Block, Builtin, Call, Function, Goto, Phi, Return, Var
from isalab.gimple.ssa import rename
from isalab.gimple.types import Type
from isalab.passes import Context, register

IDENTITY = {"add": 0, "mul": 1}


class TailCall(NamedTuple):
    block: Block
    call: Call
    pending: Assign | None  # what is still to be done to the result


@register("tail-recursion", level=2)
def loop_instead_of_recursing(fn: Function, context: Context) -> None:
    """Turn a function's final call of itself into a loop."""
    tails = [tail for block in fn.blocks if (tail := _tail_call(fn, block))]
    for stmt in (stmt for block in fn.blocks for stmt in block.stmts if isinstance(stmt, Call)):
        if callee_name(stmt) == fn.name and not any(stmt is tail.call for tail in tails):
            message = f"`{fn.name}` still calls itself here: there is work left after this call"
            context.remarks.missed(stmt.origin, message)
    if not tails or fn.is_weak or fn.signature.named is not None or fn.returns_aggregate:
        return
    if fn.slots or fn.calls_setjmp or any(isinstance(stmt, Builtin) for stmt in fn.statements()):
        message = "this call stays: it might use variables in the caller's stack frame"
        context.remarks.missed(tails[0].call.origin, message)
        return
    op = next((tail.pending.op for tail in tails if tail.pending), "")
    tails = [tail for tail in tails if not tail.pending or tail.pending.op == op]
    start = fn.blocks[0]
    entry = fn.new_block()
    entry.stmts.append(Goto(None, [], fn.origin, [start]))
    variables = [param for param in fn.params if isinstance(param, Var)]
    # Each parameter's phi assigns it anew, and renaming then tells the two apart.
    start.phis = [Phi(param, [param], fn.origin, [entry]) for param in variables]
    total = None
    if op and isinstance(type := fn.signature.result, Type):
        # The terms are added in another order, so a signed sum might overflow where it did not.
        total = fn.new_var(UNSIGNED[type.size], "accumulated")
        start.phis.append(Phi(total, [constant(IDENTITY[op], total.type)], fn.origin, [entry]))
    for tail in tails:
        context.remarks.applied(
            tail.call.origin, f"`{fn.name}` now loops instead of calling itself"
        )
        _jump_back(fn, tail, start, total)
    for block in fn.blocks:
        last = block.terminator
        if total and isinstance(last, Return) and last.args:
            code, value = Builder(fn, last.origin), last.args[0]
            whole = code.emit(op, total.type, total, code.convert(value, total.type))
            last.args = [code.convert(whole, value.type)]
            code.append_to(block)
    fn.blocks.insert(0, entry)
    rename(fn, variables)


def _tail_call(fn: Function, block: Block) -> TailCall | None:
    stmts = block.stmts
    at = len(stmts) - 2
    while at >= 0 and isinstance(stmts[at], Assign):
        at -= 1
    call = stmts[at]
    if not isinstance(call, Call) or callee_name(call) != fn.name or call.signature != fn.signature:
        return None
    returned = returned_after(block)
    users = [s for s in stmts[at + 1 : -1] if call.result in s.args]
    if returned is None:
        return None
    if not users:
        return TailCall(block, call, None) if returned in ([], [call.result]) else None
    last = stmts[-2]
    if users != [last] or not isinstance(last, Assign) or returned != [last.result]:
        return None
    type = last.result.type
    if last.op not in IDENTITY or type.is_float or type is Type.PTR or last.args[0] is last.args[1]:
        return None
    return TailCall(block, call, last)


def _jump_back(fn: Function, tail: TailCall, start: Block, total: Var | None) -> None:
    block, call, pending = tail
    values = call.args[1:]
    code = Builder(fn, call.origin)
    if total and pending:
        term = pending.args[pending.args[0] is call.result]
        values.append(code.emit(pending.op, total.type, total, code.convert(term, total.type)))
    elif total:
        values.append(total)
    block.stmts = [stmt for stmt in block.stmts[:-1] if stmt not in (call, pending)]
    block.stmts += [*code.stmts, Goto(None, [], call.origin, [start])]
    for phi, value in zip(start.phis, values, strict=True):
        phi.args.append(value)
        phi.sources.append(block)

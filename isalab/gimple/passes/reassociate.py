"""Reassociation: in a chain such as `a + b + c + d`, combine first the operands that come first.

Constants then meet and fold, a loop's invariants meet and can be moved out of it, and a value that
is late, such as one that is carried from the last trip, waits for one operation and not for all.
"""

from collections import Counter
from heapq import heapify, heappop, heappush

from isalab.flow import Loop
from isalab.gimple.build import UNSIGNED, Builder, integer
from isalab.gimple.cfg import flow_of, homes
from isalab.gimple.ir import Assign, Block, Function, Stmt, Value, Var
from isalab.gimple.types import Type
from isalab.passes import Context, register

ASSOCIATIVE = ("add", "mul", "and", "or", "xor")
MAX_OPERANDS = 6  # all of which need a register at once
CONSTANT, INVARIANT, COUNTER, CARRIED = -100, -50, 0, 8  # when such values count as ready
DELAYS = {"copy": 0, "convert": 0, "mul": 4}  # in cycles; other operations take one


@register("reassociate", level=2)
def reassociate(fn: Function, context: Context) -> None:
    """Regroup sums and the like, so that constants and a loop's invariants come together."""
    uses = Counter(arg for stmt in fn.statements() for arg in stmt.args if isinstance(arg, Var))
    flow, home = flow_of(fn), homes(fn)
    for block in flow.order:
        chains = _chains(block, uses)
        for last in [stmt for stmt in chains if stmt.result.type.is_float]:
            message = "this chain keeps its order: in floating point, another may round differently"
            context.remarks.missed(last.origin, message)
            del chains[last]
        if chains:
            clock = Clock(block, flow.loops.innermost.get(block), home)
            stmts, block.stmts = block.stmts, []
            for stmt in stmts:
                clock.run(stmt)
                if isinstance(stmt, Assign) and stmt in chains:
                    block.stmts += _regroup(fn, stmt, chains[stmt], clock, context)
                block.stmts.append(stmt)


def _chains(block: Block, uses: Counter[Var]) -> dict[Assign, list[Value]]:
    """For the last statement of each chain of one operation, the operands of the whole."""
    open_chains: dict[Var, tuple[Assign, list[Value]]] = {}
    for stmt in block.stmts:
        if not isinstance(stmt, Assign) or stmt.op not in ASSOCIATIVE:
            continue
        type = stmt.result.type
        if type is Type.PTR or any(arg.type is not type for arg in stmt.args):
            continue
        operands: list[Value] = []
        for arg in stmt.args:
            inner = open_chains.get(arg) if isinstance(arg, Var) and uses[arg] == 1 else None
            if inner and inner[0].op == stmt.op and len(operands) + len(inner[1]) < MAX_OPERANDS:
                operands += open_chains.pop(inner[0].result)[1]
            else:
                operands.append(arg)
        open_chains[stmt.result] = stmt, operands
    return {stmt: operands for stmt, operands in open_chains.values() if len(operands) > 2}


class Clock:
    """A rough idea of the cycle in which each value is ready, within one trip of a loop."""

    def __init__(self, block: Block, loop: Loop[Block] | None, home: dict[Value, Block]) -> None:
        self._loop, self._home = loop, home
        self.times: dict[Value, int] = {}
        if loop and block is loop.header:
            steps = {
                s.args[0]
                for s in block.stmts
                if isinstance(s, Assign) and s.op == "add" and integer(s.args[1])
            }
            self.times = {p.result: COUNTER if p.result in steps else CARRIED for p in block.phis}

    def ready(self, value: Value) -> int:
        if not isinstance(value, Var):
            return CONSTANT
        if self._loop and self._home.get(value) not in self._loop.blocks:
            return INVARIANT
        return self.times.get(value, COUNTER)

    def run(self, stmt: Stmt) -> None:
        if stmt.result:
            start = max(map(self.ready, stmt.args), default=COUNTER)
            if isinstance(stmt, Assign):
                self.times[stmt.result] = start + DELAYS.get(stmt.op, 1)
            else:
                self.times[stmt.result] = max(start, COUNTER) + 4


def _regroup(
    fn: Function, last: Assign, operands: list[Value], clock: Clock, context: Context
) -> list[Stmt]:
    """Returns the statements that go ahead of the last, which then only takes their result."""
    # In another order, a signed sum might overflow; an unsigned one is allowed to.
    code, type = Builder(fn, last.origin), UNSIGNED[last.result.type.size]
    queue = [
        (clock.ready(value), at, code.convert(value, type)) for at, value in enumerate(operands)
    ]
    fixed = sum(time < COUNTER for time, _, _ in queue)
    delay = DELAYS.get(last.op, 1)
    heapify(queue)
    while len(queue) > 1:
        (_, _, a), (time, at, b) = heappop(queue), heappop(queue)
        heappush(queue, (time + delay, at, code.emit(last.op, type, b, a)))
    time, _, total = queue[0]
    is_late = clock.times[last.result] > CARRIED and time < clock.times[last.result]
    if fixed < 2 and not is_late:
        return []
    why = "its fixed operands come together" if fixed > 1 else "its latest operand comes last"
    context.remarks.applied(last.origin, f"this chain is regrouped, so that {why}")
    last.op, last.args, clock.times[last.result] = "convert", [total], time
    return code.stmts

"""List scheduling: start the slow chains early, and fill their waits with other work.

It runs before registers are allocated, when only true dependences tie insns together. The price is
that values live longer, so it falls back to the order as written when registers run short.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from isalab.isa.expr import FIRST_PSEUDO, Bank, Reg
from isalab.options import Option, declare
from isalab.passes import Context, register
from isalab.rtl.allocate.even import assignable
from isalab.rtl.asm_row import AsmRow
from isalab.rtl.backend import Core
from isalab.rtl.dependence import may_conflict, touches_memory
from isalab.rtl.ir import Block, Function, Insn, Pseudo
from isalab.rtl.liveness import Liveness, step_back
from isalab.rtl.speculation import may_run_early, superblocks

TUNE = declare(
    Option("tune", "The built-in machine whose latencies and ports to schedule for.", ("",) * 4)
)
SUPERBLOCKS = "superblocks"  # the switch of the GIMPLE pass that forms them
LONGEST_REGION = 128  # the work grows with the square of this
SPARE_REGISTERS = 6


@dataclass(eq=False, slots=True)
class _Task:
    insn: Insn
    index: int
    followers: list[tuple["_Task", int]] = field(default_factory=list)  # and the cycles they wait
    waiting_for: int = 0
    earliest: int = 0
    branches_ahead: int = 0  # work that may be wasted takes only the slots that are left over
    height: int = 0  # cycles from here to the end of the longest chain

    def precede(self, other: "_Task", cycles: int) -> None:
        self.followers.append((other, cycles))
        other.waiting_for += 1


@register("schedule", level=2)
def schedule(fn: Function, context: Context) -> None:
    """Reorder the insns of each block so that the machine waits less for their results."""
    core, liveness = fn.backend.core, Liveness(fn)
    assert core is not None
    banks = {reg.number: reg.bank for insn in fn.insns() for reg in insn.defs}
    room = Counter(reg.bank for reg in assignable(fn.backend, context.options))
    is_global = context.options.get(SUPERBLOCKS)
    for blocks in superblocks(fn) if is_global else [[block] for block in fn.blocks]:
        exits = {
            block.insns[-1]: liveness.on_entry[elsewhere]
            for block, following in pairwise(blocks)
            for elsewhere in block.successors
            if elsewhere is not following
        }
        live, parts = set(liveness.on_exit[blocks[-1]]).union(*exits.values()), []
        replaces = _loop_copies(blocks[-1])
        for region in reversed(_regions([insn for block in blocks for insn in block.insns], fn)):
            order = region
            if len(region) > 2:
                tasks = _tasks(region, core, replaces)
                _explain_waits(tasks, context)
                _tie(tasks, exits, fn)
                order = _list_schedule(tasks, core, _Pressure(region, live, banks, room))
            if order != region:
                message = f"{len(region)} insns are reordered for {core.name}"
                context.remarks.applied(region[0].origin, message)
            for insn in reversed(region):
                step_back(live, insn)
            parts.append(order)
        _deal_out([insn for part in reversed(parts) for insn in part], blocks, context)


def _explain_waits(tasks: list[_Task], context: Context) -> None:
    """Name the last store that each load cannot go ahead of."""
    waits = {
        follower.insn: task.insn
        for task in tasks
        if task.insn.shape.stores
        for follower, _ in task.followers
        if follower.insn.shape.loads
    }
    for load, store in waits.items():
        if may_conflict(store, load, same_base=False):  # or a register is what it waits for
            message = f"the store of line {store.origin.line} may write what this load reads"
            context.remarks.missed(load.origin, f"{message}, so the load stays behind it")


def _deal_out(insns: list[Insn], blocks: list[Block], context: Context) -> None:
    """Give each block of a superblock the insns up to its branch."""
    start = 0
    for block in blocks[:-1]:
        branch, own = block.insns[-1], set(block.insns)
        end = insns.index(branch, start) + 1
        block.insns, start = insns[start:end], end
        if early := sum(insn not in own for insn in block.insns):
            message = f"{early} insns of the usual path start ahead of this branch"
            context.remarks.applied(branch.origin, message)
    blocks[-1].insns = insns[start:]


def _tie(tasks: list[_Task], exits: dict[Insn, set[int]], fn: Function) -> None:
    """Nothing moves down past a branch, and only harmless work moves up past one."""
    branches: list[_Task] = []
    start = 0
    for task in tasks:
        for branch in reversed(branches):
            if not may_run_early(task.insn, exits[branch.insn], fn):
                branch.precede(task, 0)
                break
        task.branches_ahead = len(branches)
        if task.insn.shape.jumps:
            for earlier in tasks[start : task.index]:
                earlier.precede(task, 0)
            branches.append(task)
            start = task.index + 1


def order_allocated(region: list[Insn], fn: Function) -> list[Insn]:
    """A better order for straight-line insns whose registers are already the machine's."""
    core = fn.backend.core
    assert core is not None
    tasks = _tasks(region, core, {})
    _tie(tasks, {}, fn)
    return _list_schedule(tasks, core, _Pressure(region, set(), {}, Counter()))


def _regions(insns: list[Insn], fn: Function) -> list[list[Insn]]:
    """Runs of insns that may be reordered. Calls and what sets them up stay where they are."""
    fixed = {*fn.backend.allocatable} - {fn.frame_base}
    regions: list[list[Insn]] = [[]]
    for insn in insns:
        is_barrier = insn.is_call or fn.backend.sp in insn.defs or insn.linkage
        if (
            is_barrier
            or isinstance(insn.row, AsmRow)
            or not fixed.isdisjoint(insn.uses + insn.defs)
        ):
            regions += [[insn], []]
        elif len(regions[-1]) < LONGEST_REGION:
            regions[-1].append(insn)
        else:
            regions.append([insn])
    return regions


def _loop_copies(block: Block) -> dict[Reg, Reg]:
    """For each value that is copied to a variable as the block ends, that variable."""
    nearby = [block, *(each for each in block.successors if len(each.successors) == 1)]
    return {i.uses[0]: i.defs[0] for each in nearby for i in each.insns[-16:] if i.is_move}


def _tasks(region: list[Insn], core: Core, replaces: dict[Reg, Reg]) -> list[_Task]:
    tasks = [_Task(insn, index) for index, insn in enumerate(region)]
    setter: dict[Reg, _Task] = {}
    readers: dict[Reg, list[_Task]] = {}
    accesses: list[tuple[_Task, object]] = []
    for task in tasks:
        insn = task.insn
        if touches_memory(insn) or insn.shape.signals:
            base = (insn.base, setter.get(insn.base)) if touches_memory(insn) else None
            for earlier, other in accesses:
                if not (base and other) or may_conflict(earlier.insn, insn, base == other):
                    earlier.precede(task, 0)
            accesses.append((task, base))
        for reg in insn.uses:
            if reg in setter:
                setter[reg].precede(task, _latency(setter[reg].insn, core))
            readers.setdefault(reg, []).append(task)
        for reg in insn.defs:
            # `next = i + 1` stays after the readers of i, or the two could not share a register.
            before = [*readers.pop(reg, ()), *readers.get(replaces.get(reg, reg), ())]
            for earlier in [*before, *([setter[reg]] if reg in setter else [])]:
                if earlier is not task:
                    earlier.precede(task, 0)
            setter[reg] = task
    return tasks


def _latency(insn: Insn, core: Core) -> int:
    """A copy is expected to vanish when registers are allocated."""
    return 0 if insn.is_move else insn.row.latency or core.timings[insn.row.timing][0]


class _Pressure:
    """How many more values of each bank can be live, as a region's insns are placed."""

    def __init__(
        self, region: list[Insn], live_after: set[int], banks: dict[int, Bank], room: Counter[Bank]
    ) -> None:
        self.live_after = live_after
        self.reads_left = Counter(reg for insn in region for reg in insn.uses)
        live = set(live_after)
        for insn in reversed(region):
            step_back(live, insn)
        self.room = room.copy()
        self.room.subtract(banks[number] for number in live if number >= FIRST_PSEUDO)

    def is_tight_for(self, insn: Insn) -> bool:
        return any(isinstance(r, Pseudo) and self.room[r.bank] < SPARE_REGISTERS for r in insn.defs)

    def place(self, insn: Insn) -> None:
        for reg in insn.uses:
            self.reads_left[reg] -= 1
            is_last = not self.reads_left[reg] and reg.number not in self.live_after
            self.room[reg.bank] += is_last and isinstance(reg, Pseudo)
        for reg in insn.defs:
            self.room[reg.bank] -= isinstance(reg, Pseudo) and reg not in insn.uses


def _list_schedule(tasks: list[_Task], core: Core, pressure: _Pressure) -> list[Insn]:
    for task in reversed(tasks):
        chains = (follower.height + cycles for follower, cycles in task.followers)
        task.height = max([_latency(task.insn, core), *chains])
    ready = [task for task in tasks if not task.waiting_for]
    free_from: Counter[str] = Counter()  # for each port, the next cycle in which it is free
    order: list[Insn] = []
    cycle = issued = 0

    def port_for(task: _Task) -> str:
        return min(core.timings[task.insn.row.timing][2], key=free_from.__getitem__)

    def start_of(task: _Task) -> int:
        return max(cycle, task.earliest, 0 if task.insn.is_move else free_from[port_for(task)])

    def priority(task: _Task) -> tuple[int, ...]:
        return start_of(task), task.branches_ahead, -task.height, task.index

    while ready:
        task = min(ready, key=priority)
        if pressure.is_tight_for(task.insn):
            # Insns of a bank that is short keep their order, but do not hold up the other bank's.
            first = min(ready, key=lambda task: task.index)
            free = (each for each in ready if not pressure.is_tight_for(each.insn))
            task = min([first, *free], key=priority)
        start = start_of(task)
        if not task.insn.is_move:
            row, repeat = task.insn.row, core.timings[task.insn.row.timing][1]
            free_from[port_for(task)] = start + min(repeat, row.latency or repeat)
            issued = issued + 1 if start == cycle else 1
            cycle, issued = (start + 1, 0) if issued == core.width else (start, issued)
        ready.remove(task)
        order.append(task.insn)
        pressure.place(task.insn)
        for follower, cycles in task.followers:
            follower.earliest = max(follower.earliest, start + cycles)
            follower.waiting_for -= 1
            if not follower.waiting_for:
                ready.append(follower)
    return order

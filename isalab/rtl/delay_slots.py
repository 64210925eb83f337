"""Delay slots: on MIPS the instruction after a jump runs whether or not the jump is taken.

Every other pass sees a machine without them. This one comes last, and looks for useful work to put
there: from before the jump, else from where it goes, else a nop.
"""

from collections.abc import Iterator

from isalab.flow import predecessors
from isalab.isa.evaluate import signed
from isalab.isa.expr import Reg, Sym
from isalab.passes import Context, register
from isalab.remarks import Remarks
from isalab.rtl.dependence import may_conflict, offset_of, step_of, touches_memory
from isalab.rtl.ir import Block, Function, Insn
from isalab.rtl.liveness import Liveness
from isalab.rtl.select import Selector
from isalab.rtl.speculation import is_slow

FILL = "fill-delay-slots"  # a target that has delay slots declares the switch
LOOK_BACK, LOOK_AHEAD = 12, 6


@register("delay-slots", level=None)
def delay_slots(fn: Function, context: Context) -> None:
    """Give each jump the instruction that runs in its shadow."""
    if any(insn.row.delay_slots for insn in fn.insns()):
        Filler(fn, context.remarks, bool(context.options.get(FILL))).run()


class Filler:
    def __init__(self, fn: Function, remarks: Remarks, may_fill: bool) -> None:
        self.fn, self.remarks, self.may_fill = fn, remarks, may_fill
        self.may_look_ahead = may_fill  # and not only before each jump
        self.given: dict[Block, Insn] = {}  # slots of exits that the caller has chosen itself
        self.live = Liveness(fn).on_entry if self.may_fill else {}
        self.predecessors = predecessors(fn.blocks)
        self.position = {block: index for index, block in enumerate(fn.blocks)}
        self.entered_late: dict[Block, Block] = {}  # to the label after its first insn

    def run(self) -> None:
        unfilled = [block for block in self.fn.blocks if not self._fill_from_before(block)]
        for block in unfilled:
            jump = block.insns[-1]
            found = (
                self._from_successor(block) if self.may_look_ahead and not jump.linkage else None
            )
            block.insns.append(self._slot(jump, found))
        blocks = []
        for block in self.fn.blocks:
            blocks.append(block)
            if rest := self.entered_late.get(block):
                rest.insns = block.insns[1:]
                rest.successors, rest.table = block.successors, block.table
                block.insns, block.successors, block.table = block.insns[:1], [rest], ""
                blocks.append(rest)
        self.fn.blocks = blocks

    def _slot(self, jump: Insn, found: Insn | None) -> Insn:
        """What was found for a jump's slot, or else a nop."""
        if found:
            message = f"'{found.row.mnemonic}' fills the slot after '{jump.row.mnemonic}'"
            self.remarks.applied(jump.origin, message)
            return found
        if self.may_fill:
            message = f"a nop follows '{jump.row.mnemonic}': nothing nearby is free to move there"
            self.remarks.missed(jump.origin, message)
        select = Selector(self.fn, jump.origin)
        self.fn.backend.nop(select)
        return select.out[0]

    def _fill_from_before(self, block: Block) -> bool:
        """Fill a block's slots, but for its exit's if nothing before suits; tell if all are."""
        done: list[Insn] = []
        loose: list[Insn] = []  # since the last slot
        is_complete = True
        for insn in block.insns:
            if not insn.row.delay_slots:
                loose.append(insn)
                continue
            found = None if insn.is_call else self.given.get(block)
            found = found or (_take_independent(loose, insn) if self.may_fill else None)
            is_complete = bool(found or insn.is_call)
            done += [*loose, insn, self._slot(insn, found)] if is_complete else [*loose, insn]
            loose = []
        block.insns = done + loose
        return is_complete

    def _from_successor(self, block: Block) -> Insn | None:
        if block.table:
            return None
        taken, *fallen = block.successors
        if fallen and self.predecessors[fallen[0]] == [block] and start_alike(taken, fallen[0]):
            fallen[0].insns.pop(0)
            return (
                taken.insns.pop(0)
                if self.predecessors[taken] == [block]
                else self._copy_first(block)
            )
        options = [(taken, fallen), *((each, [taken]) for each in fallen)]
        if self.position.get(taken, 0) > self.position[block]:
            options.reverse()  # a forward branch is less likely to be taken
        for source, others in options:
            is_own = self.predecessors[source] == [block]
            for index in _could_come_first(source.insns[: LOOK_AHEAD if is_own else 1]):
                insn = source.insns[index]
                if all(is_harmless(insn, self.live[other], self.fn) for other in others):
                    if is_own:
                        return source.insns.pop(index)
                    if source is taken:
                        return self._copy_first(block)
        return None

    def _copy_first(self, block: Block) -> Insn:
        """Others go to the target too, so it keeps its first insn, and this jump enters later."""
        target, jump = block.successors[0], block.insns[-1]
        if target not in self.entered_late:
            self.entered_late[target] = self.fn.new_block()
        block.successors = [self.entered_late[target], *block.successors[1:]]
        jump.operands[jump.shape.target] = Sym(block.successors[0].label)
        return target.insns[0].copy()


def is_harmless(insn: Insn, live: set[int], fn: Function) -> bool:
    """Whether an insn may also run on a path that it does not belong to, where these are live."""
    if insn.has_side_effects or is_slow(insn):
        return False
    if insn.shape.loads and not (insn.memory.object and insn.base is fn.backend.sp):
        return False
    return all(reg in fn.backend.allocatable and reg.number not in live for reg in insn.defs)


def start_alike(one: Block, other: Block) -> bool:
    """Whether both begin with the same insn, which then suits the slot whatever it does."""
    if not (one.insns and other.insns):
        return False
    a, b = one.insns[0], other.insns[0]
    return (a.row, a.operands) == (b.row, b.operands) and not (a.shape.jumps or a.shape.signals)


def _could_come_first(insns: list[Insn]) -> Iterator[int]:
    """The positions of the insns that depend on none before them."""
    read: set[Reg] = set()
    written: set[Reg] = set()
    for index, insn in enumerate(insns):
        if insn.shape.jumps or insn.shape.signals:
            return
        is_free = written.isdisjoint(insn.uses + insn.defs) and read.isdisjoint(insn.defs)
        if is_free and not (index and touches_memory(insn)):
            yield index
        read.update(insn.uses)
        written.update(insn.defs)


def _take_independent(before: list[Insn], jump: Insn) -> Insn | None:
    """Remove and give an insn that can move past the later ones and the jump."""
    # What a call passes or a return gives back is not needed until after the slot.
    read: set[Reg] = set(jump.uses[: len(jump.shape.reads)])
    written: set[Reg] = set(jump.defs[: len(jump.shape.writes)])
    steps: dict[Reg, int] = {}  # registers that have only been advanced by a constant
    accesses: list[Insn] = []
    for index in range(len(before) - 1, max(len(before) - LOOK_BACK, 0) - 1, -1):
        insn = before[index]
        if insn.shape.signals:
            break
        is_free = read.isdisjoint(insn.defs) and written.isdisjoint(insn.defs)
        if is_free and touches_memory(insn):
            is_free = not any(may_conflict(insn, later, False) for later in accesses)
        if is_free and (written.isdisjoint(insn.uses) or _adjust_offset(insn, written, steps)):
            return before.pop(index)
        for reg in insn.defs:
            step = step_of(insn)
            if step is not None and reg not in written:
                steps[reg] = step
            else:
                steps.pop(reg, None)
        read.update(insn.uses)
        written.update(insn.defs)
        accesses += [insn] if touches_memory(insn) else []
    return None


def _adjust_offset(insn: Insn, written: set[Reg], steps: dict[Reg, int]) -> bool:
    """Let a load or store pass the increment of its base, by taking that off its offset."""
    offset = offset_of(insn) if touches_memory(insn) else None
    if offset is None or insn.base not in steps or not written.isdisjoint(insn.uses[:-1]):
        return False
    moved = offset - steps[insn.base]
    if moved != signed(moved, 16) or insn.memory.object.startswith("@"):
        return False  # nothing in the frame is safe once the stack pointer has passed it
    name = next(name for name, value in insn.operands.items() if isinstance(value, int))
    insn.operands[name] = moved
    return True

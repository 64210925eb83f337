"""Scheduling, and putting delay slots back: the compiler's own code, told what must not move."""

from isalab.flow import predecessors
from isalab.postlink import rows
from isalab.postlink.edits import nop_of
from isalab.postlink.model import Lifted, Routine, block_counts
from isalab.presentation.words import counted
from isalab.remarks import Remarks
from isalab.rtl.delay_slots import Filler, is_harmless, start_alike
from isalab.rtl.ir import Block, Function, Insn
from isalab.rtl.liveness import Liveness
from isalab.rtl.schedule import LONGEST_REGION, order_allocated


def mark_fences(fn: Function) -> None:
    """The compiler's passes move nothing past an insn that may signal."""
    uses_hi_lo = any(insn.row.timing.endswith("hilo") for insn in fn.insns())
    for insn in fn.insns():
        # A three-operand multiply may leave HI and LO unpredictable.
        if rows.is_fence(insn.row) or (uses_hi_lo and insn.row.mnemonic == "mul"):
            insn.shape = insn.shape._replace(signals=True)


def reschedule(program: Lifted) -> None:
    """Reorder the instructions of each block that runs, for the latencies of the machine."""
    core, sp = program.backend.core, program.backend.sp
    assert core
    for routine in program.lifted():
        fn, changed = routine.fn, 0
        mark_fences(fn)
        for block, count in block_counts(fn).items():
            if count < 1 + (not program.has_profile):
                continue
            regions: list[list[Insn]] = [[]]
            for insn in block.insns:
                if insn.linkage or insn.shape.signals or sp in insn.defs:
                    regions += [[insn], []]
                elif len(regions[-1]) < LONGEST_REGION:
                    regions[-1].append(insn)
                else:
                    regions.append([insn])
            order = [i for r in regions for i in (order_allocated(r, fn) if len(r) > 2 else r)]
            changed += order != block.insns
            block.insns = order
        if changed:
            program.applied(routine, f"{counted(changed, 'block')} reordered for {core.name}")


def choose_slots(fn: Function) -> dict[Block, Insn]:
    """Take out the insns that follow a branch and can only go in its slot, not ahead of it.

    That empties the blocks which were made for them, so layout need not find room for those.
    """
    before, chosen = predecessors(fn.blocks), {}
    live: dict[Block, set[int]] = {}

    def end_of(block: Block) -> Block:
        """Where control goes on, if a block loses its first insn."""
        return block.successors[0] if len(block.insns) == len(block.successors) == 1 else block

    for block in fn.blocks:
        if len(block.successors) != 2 or block.table or not block.insns[-1].row.delay_slots:
            continue
        own = [each for each in block.successors if before[each] == [block]]
        is_common = len(own) == 2 and start_alike(*own) and end_of(own[0]) is not end_of(own[1])
        if is_common and any(reg in block.insns[-1].uses for reg in own[0].insns[0].defs):
            chosen[block] = own[0].insns.pop(0)
            del own[1].insns[0]
            continue
        for edge in own:
            other = block.successors[edge is block.successors[0]]
            if end_of(edge) not in (edge, other) and other.insns:
                live = live or Liveness(fn).on_entry
                if is_harmless(edge.insns[0], live[other], fn):
                    chosen[block] = edge.insns.pop()
                    break
    return chosen


def fill_slots(routine: Routine, chosen: dict[Block, Insn], program: Lifted) -> None:
    """Fill each slot from ahead of its jump, or, if refill-slots is on, from where it goes."""
    fn = routine.fn
    if not any(insn.row.delay_slots for insn in fn.insns()):
        return
    for block, slot in chosen.items():
        block.insns[-1].uses += slot.uses  # so that liveness sees them
    filler = Filler(fn, Remarks(), may_fill=True)
    filler.given, filler.may_look_ahead = chosen, bool(program.options["refill-slots"])
    filler.run()
    if filler.may_look_ahead:
        nop = nop_of(fn)
        slots = sum(insn.row.delay_slots for insn in fn.insns())
        if empty := sum(rows.is_nop(insn, nop) for insn in fn.insns()):
            program.missed(routine, f"{counted(empty, 'delay slot')} left with a nop")
        if slots > empty:
            program.applied(routine, f"{counted(slots - empty, 'delay slot')} filled")

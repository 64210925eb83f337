"""Removing insns whose results nothing reads."""

from isalab.isa.expr import FIRST_PSEUDO, Sym
from isalab.passes import Context, register
from isalab.rtl.ir import FrameObject, Function, Insn
from isalab.rtl.liveness import Liveness, step_back


def remove_dead_insns(fn: Function) -> list[Insn]:
    """Remove them, and tell which they were."""
    liveness, removed = Liveness(fn), []
    is_free = fn.backend.allocatable.__contains__
    for block in fn.blocks:
        live, kept = liveness.on_exit[block], []
        for insn in reversed(block.insns):
            if insn.has_side_effects or any(
                reg.number in live or not (reg.number >= FIRST_PSEUDO or is_free(reg))
                for reg in insn.defs
            ):
                step_back(live, insn)
                kept.append(insn)
            else:
                removed.append(insn)
        block.insns = kept[::-1]
    return removed


def _remove_unread_frame_objects(fn: Function) -> None:
    """A struct whose members were all taken from registers is only ever stored."""

    def named_in(insn: Insn) -> set[str]:
        return {value.name for value in insn.operands.values() if isinstance(value, Sym)}

    unread = set(fn.frame)
    for insn in fn.insns() if unread else ():
        if not insn.shape.stores or insn.memory.is_volatile:
            unread -= named_in(insn)
    for block in fn.blocks if unread else ():
        block.insns = [insn for insn in block.insns if unread.isdisjoint(named_in(insn))]
    for name in unread:
        fn.frame[name] = FrameObject(0, 1)


@register("dead-insns", level=1)
def dead_insns(fn: Function, context: Context) -> None:
    """Delete insns whose results are never read."""
    _remove_unread_frame_objects(fn)
    for insn in remove_dead_insns(fn):
        if not insn.is_move:
            context.remarks.applied(insn.origin, f"'{insn.row.mnemonic}' is gone: nothing reads it")

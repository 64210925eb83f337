"""Spilling loads a value for every use, though a register often still holds it from the last."""

from isalab.flow import predecessors, reverse_postorder
from isalab.isa.expr import Reg
from isalab.passes import Context, register
from isalab.rtl.dead_code import remove_dead_insns
from isalab.rtl.ir import SPILL, Block, Function, Insn
from isalab.rtl.select import Selector

Held = dict[Reg, str]  # the spill slot whose value each register has


def _slot(insn: Insn) -> str:
    return insn.memory.object if insn.memory.object.startswith(SPILL) else ""


@register("reuse-reloads", level=1)
def reuse_reloads(fn: Function, context: Context) -> None:
    """Take a spilled value from a register that still holds it, rather than from the frame."""
    if not any(name.startswith(SPILL) for name in fn.frame):
        return
    before, select = predecessors(fn.blocks), Selector(fn, fn.origin)
    on_exit: dict[Block, Held] = {}
    for block in reverse_postorder(fn.blocks[0]):
        # Nothing is known yet of a block that closes a loop, so nothing is held at its header.
        first, *others = [on_exit.get(each, {}) for each in before[block]] or [{}]
        held = {r: slot for r, slot in first.items() if all(o.get(r) == slot for o in others)}
        for insn in block.insns:
            holders = [r for r, slot in held.items() if insn.shape.loads and slot == _slot(insn)]
            if not holders:
                select.out.append(insn)
            else:
                context.remarks.applied(insn.origin, "a spilled value is still in a register here")
                if insn.defs[0] not in holders:
                    select.origin = insn.origin
                    select.set(insn.defs[0], holders[0])
            _update(held, insn)
        block.insns, on_exit[block] = select.take(), held
    # A slot that is no longer loaded need not be stored.
    loaded = {_slot(insn) for insn in fn.insns() if insn.shape.loads} | {""}
    for block in fn.blocks:
        block.insns = [insn for insn in block.insns if _slot(insn) in loaded]
    remove_dead_insns(fn)


def _update(held: Held, insn: Insn) -> None:
    slot = _slot(insn)
    copied = held.get(insn.uses[0]) if insn.is_move else None
    stale = (
        [r for r, each in held.items() if each == slot] if insn.shape.stores else insn.overwrites
    )
    for reg in stale:
        held.pop(reg, None)
    if slot:
        held[insn.uses[0] if insn.shape.stores else insn.defs[0]] = slot
    elif copied:
        held[insn.defs[0]] = copied

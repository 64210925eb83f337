"""Saved registers: finding the stores and loads that save them, and dropping those not needed."""

from collections import defaultdict

from isalab.isa.expr import Reg
from isalab.postlink import rows
from isalab.rtl.dependence import step_of
from isalab.rtl.ir import SAVED, Function, Insn, Memory


def is_saved(insn: Insn) -> bool:
    """Whether it is a save or a restore."""
    return insn.memory.object.startswith(SAVED)


def saved_register(insn: Insn) -> Reg:
    return insn.defs[0] if insn.shape.loads else insn.uses[0]


def frame_accesses(fn: Function) -> dict[Insn, tuple[int, frozenset[Reg]]] | None:
    """Each access's offset from the sp of entry, with the registers that were written before it.

    None unless sp moves only by constants, and is back where it was at every way out.
    """
    sp, watched = fn.backend.sp, frozenset([fn.backend.ra, *fn.backend.saved])
    states, pending = {fn.blocks[0]: (0, frozenset[Reg]())}, [fn.blocks[0]]
    found = {}
    while pending:
        block = pending.pop()
        depth, written = states[block]
        for insn in block.insns:
            if insn.memory.object and (access := rows.access_of(insn.row)):
                if not isinstance(offset := insn.operands[access.offset], int):
                    return None
                found[insn] = depth + offset, written
            for reg in insn.defs:
                if reg is sp:
                    if (step := step_of(insn)) is None:
                        return None
                    depth += step
                elif reg in watched and reg not in written:
                    written |= {reg}
        if depth and (last := block.exit) and last.linkage and not block.table:
            return None
        for successor in block.successors:
            old = states.get(successor)
            if old and old[0] != depth:
                return None
            if not old or not written <= old[1]:
                states[successor] = depth, written | old[1] if old else written
                pending.append(successor)
    return found


def mark_saves(fn: Function) -> None:
    """A slot is a save if it only ever gets a register's value on entry, and only gives it back."""
    accesses = frame_accesses(fn) or {}
    slots = defaultdict(list)
    for insn, (offset, _) in accesses.items():
        slots[offset // 8].append(insn)
    saves = defaultdict(list)
    for slot, insns in slots.items():
        stores = [insn for insn in insns if insn.shape.stores]
        reg = saved_register(insns[0])
        if (
            slot < 0 < len(stores) < len(insns)
            and (reg is fn.backend.ra or reg in fn.backend.saved)
            and all(i.shape.loads + i.shape.stores == 8 and saved_register(i) is reg for i in insns)
            and not any(reg in accesses[store][1] for store in stores)
        ):
            saves[reg].append(insns)
    candidates = {insn for groups in saves.values() for insns in groups for insn in insns}
    # A register that is saved though it never changes is there to be seen, as by a collector.
    written = {reg for insn in fn.insns() if insn not in candidates for reg in insn.defs}
    for reg, (insns, *others) in saves.items():
        for insn in insns if reg in written and not others else ():
            insn.memory = Memory(f"{SAVED}.{reg.number}")


def remove_needless_saves(fn: Function) -> list[Insn]:
    """Those of registers that nothing overwrites now, and those that are never restored."""
    saves = [insn for insn in fn.insns() if insn.memory.object and is_saved(insn)]
    if not saves:
        return []
    others = set(fn.insns()).difference(saves)
    written = {reg for insn in others for reg in insn.defs}
    written.update(*{insn.linkage.clobbers for insn in others if insn.linkage})
    restored = {insn.memory for insn in saves if insn.shape.loads}
    gone = [i for i in saves if saved_register(i) not in written or i.memory not in restored]
    _remove(fn, gone)
    return gone


def remove_empty_frame(fn: Function) -> list[Insn]:
    """The moves of sp in a function that keeps nothing on the stack, and calls nothing."""
    sp = fn.backend.sp
    moves = [insn for insn in fn.insns() if sp in insn.defs]
    users = (i for i in fn.insns() if sp in i.uses[: len(i.shape.reads)] and sp not in i.defs)
    if not moves or any(users) or any(i.is_call for i in fn.insns()) or frame_accesses(fn) is None:
        return []
    _remove(fn, moves)
    return moves


def _remove(fn: Function, insns: list[Insn]) -> None:
    gone = set(insns)
    for block in fn.blocks if gone else ():
        block.insns = [insn for insn in block.insns if insn not in gone]

"""Removing what is never read, and what is never reached."""

from collections.abc import Iterable
from copy import copy

from isalab.isa.evaluate import signed
from isalab.isa.expr import Reg
from isalab.postlink import frames, rows
from isalab.postlink.edits import tidy
from isalab.postlink.liveness import update_linkages
from isalab.postlink.model import Lifted
from isalab.presentation.words import counted
from isalab.rtl.dead_code import remove_dead_insns
from isalab.rtl.dependence import step_of
from isalab.rtl.ir import Block, Function, Insn
from isalab.rtl.liveness import Liveness


def remove_unreachable(program: Lifted) -> None:
    """Drop the functions that neither data nor reachable code refers to."""
    live = program.reachable(program.roots())
    for routine in [routine for routine in program.routines.values() if routine not in live]:
        del program.routines[routine.name]
        program.applied(routine, f"its {routine.size:,} bytes are gone: nothing refers to it")


def sweep(fn: Function, registers: Iterable[Reg]) -> int:
    """Remove the dead insns that set some registers, and the saves that this makes needless."""
    backend, fn.backend = fn.backend, copy(fn.backend)
    fn.backend.allocatable = dict.fromkeys(registers)  # others are never taken for dead
    removed = len(remove_dead_insns(fn))
    fn.backend = backend
    return removed + len(frames.remove_needless_saves(fn))


def remove_dead_code(program: Lifted) -> None:
    """Delete instructions whose results no caller or callee reads, and needless saves."""
    backend, routines = program.backend, [each for each in program.lifted() if not each.is_swept]
    registers = [*backend.allocatable, backend.ra, backend.scratch]
    if routines:
        update_linkages(program)
    for routine in routines:
        fn, routine.is_swept = routine.fn, True
        count = more = sweep(fn, registers)
        while more and routine.instructions_run:  # one round seldom leaves much
            count += (more := sweep(fn, registers))
        count += len(frames.remove_empty_frame(fn)) + _fold_offsets(fn)
        if count:
            tidy(fn)
            program.applied(routine, f"{counted(count, 'instruction')} gone: nothing reads them")


def _may_fold(block: Block, sp: Reg) -> bool:
    stepped = set()
    for insn in block.insns:
        if insn.shape.loads or insn.shape.stores:
            if insn.base in stepped:
                return True
        elif insn.defs == insn.uses and step_of(insn) and insn.defs[0] is not sp:
            stepped.add(insn.defs[0])
    return False


def _fold_offsets(fn: Function) -> int:
    """Drop `r = r + c` if only loads and stores read the sum, and give them the c instead."""
    blocks = [block for block in fn.blocks if _may_fold(block, fn.backend.sp)]
    if not blocks:
        return 0
    liveness = Liveness(fn)
    return sum(_fold_in_block(block, liveness.on_exit[block], fn) for block in blocks)


def _fold_in_block(block: Block, pinned: set[int], fn: Function) -> int:
    """Going backwards, `pinned` are the registers that are read with no offset to adjust."""
    users: dict[Reg, list[tuple[Insn, str, int]]] = {}  # each with its offset's name and value
    folded = 0
    for index in reversed(range(len(block.insns))):
        insn = block.insns[index]
        step = step_of(insn)
        if step and (reg := insn.defs[0]).number not in pinned and reg in fn.backend.allocatable:
            moved = [(user, name, offset + step) for user, name, offset in users.get(reg, ())]
            if moved and all(offset == signed(offset, 16) for _, _, offset in moved):
                for user, name, offset in moved:
                    user.operands[name] = offset
                users[reg], folded = moved, folded + 1
                del block.insns[index]
                continue
        for reg in insn.overwrites:
            pinned.discard(reg.number)
            users.pop(reg, None)
        read = list(insn.uses)
        access = rows.access_of(insn.row)
        if access and isinstance(constant := insn.operands[access.offset], int):
            users.setdefault(read.pop(), []).append((insn, access.offset, constant))  # the base
        pinned.update([reg.number for reg in read])
    return folded

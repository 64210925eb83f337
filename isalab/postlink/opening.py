"""From code in a line to a graph: delay slots and plain jumps go, as the compiler's passes expect.

A slot's instruction moves ahead of its jump. If it overwrites what a branch tests, it goes on both
ways out instead.
"""

from isalab.isa.expr import Sym
from isalab.postlink import rows
from isalab.postlink.control import last_jump
from isalab.postlink.edits import direct_jump, nop_of, tidy
from isalab.postlink.model import CALL, TAIL, Lifted, Routine
from isalab.rtl.frequency import Frequencies
from isalab.rtl.ir import Block, Function, Insn
from isalab.rtl.select import Selector


def open_program(program: Lifted) -> None:
    for routine in program.lifted():
        _open(routine, program)
    _cut_after_calls_that_never_return(program)
    for routine in program.lifted():
        tidy(routine.fn)
        if not program.has_profile:
            _estimate(routine.fn)


def _open(routine: Routine, program: Lifted) -> None:
    fn, nop, last = routine.fn, nop_of(routine.fn), routine.fn.blocks[-1]
    entry = fn.new_block()
    entry.successors, entry.weights = fn.blocks[:1], [fn.count or 0]
    blocks = [entry]
    for block in fn.blocks:
        blocks.append(block)
        insn = last_jump(block)
        jump = insn and rows.jump_of(insn, fn.backend.isa)
        slot = block.insns.pop() if insn and insn.row.delay_slots else nop
        block.insns = [each for each in block.insns if not rows.is_nop(each, nop)]
        added = []
        if block is last and (not jump or jump.is_conditional or jump.link):
            added.append(_way_on(block, routine))
        if insn and jump and jump.is_conditional and insn.linkage:
            added.append(_stub(block, insn, fn))
        if insn and jump and not rows.is_nop(slot, nop):
            added[:0] = _place_slot(block, jump, slot, fn)
        if insn and jump:
            _normalise(block, jump, fn)
        blocks += added
    fn.blocks, routine.falls_into = blocks, None
    fn.remove_unreachable_blocks()


def _way_on(block: Block, routine: Routine) -> Block:
    """Running off the end of a routine is a jump to the next."""
    end = routine.fn.new_block()
    if routine.falls_into:
        end.insns.append(direct_jump(routine.fn, Sym(routine.falls_into.name), TAIL))
    block.successors, block.weights = [*block.successors, end], [*block.weights, 0]
    return end


def _stub(block: Block, branch: Insn, fn: Function) -> Block:
    """A branch to another routine goes to a block of this one, which jumps there."""
    stub, target = fn.new_block(), rows.target_of(branch)
    stub.insns, branch.linkage = [direct_jump(fn, target, TAIL, branch)], None
    block.successors, block.weights = [stub, *block.successors], [0, *block.weights]
    return stub


def _place_slot(block: Block, jump: rows.Jump, slot: Insn, fn: Function) -> list[Block]:
    """Gives any blocks that it adds."""
    insn, zeros = block.insns[-1], fn.backend.isa.zero_registers
    clashes = any(reg in insn.uses and reg not in zeros for reg in slot.defs)
    if jump.is_conditional and (clashes or insn.row.is_likely):
        edges = []
        for index in range(1 if insn.row.is_likely else 2):
            edges.append(edge := fn.new_block())
            edge.insns, edge.successors = [slot.copy()], [block.successors[index]]
            edge.weights, block.successors[index] = [block.weights[index]], edge
        return edges[::-1]
    if jump.through and clashes:
        select = Selector(fn, insn.origin)
        select.set(fn.backend.scratch, jump.through)
        block.insns[-1:-1] = select.out
        insn.set_operand(str(insn.shape.reads[0]), fn.backend.scratch)
    block.insns.insert(-1, slot)
    return []


def _normalise(block: Block, jump: rows.Jump, fn: Function) -> None:
    """Leave only plain branches, and the jumps and calls that reach farthest."""
    insn, target = block.insns[-1], block.insns[-1].operands.get(block.insns[-1].shape.target)
    if jump.is_conditional:
        if insn.row.is_likely:
            alike = (row for row in fn.backend.isa.rows if row.effects == insn.row.effects)
            row = next(row for row in alike if not row.is_likely)
            block.insns[-1] = Insn(row, insn.operands, insn.origin)
        block.set_successors(block.successors)
    elif isinstance(target, Sym) and not insn.linkage:
        block.insns.pop()
    elif isinstance(target, Sym) and jump.link in (None, fn.backend.ra):
        block.insns[-1] = direct_jump(fn, target, CALL if jump.link else TAIL, insn)


def _cut_after_calls_that_never_return(program: Lifted) -> None:
    """What follows a call of `exit` or `abort` is unrelated code, and no successor of it.

    A routine is taken not to return until a path through it is found.
    """
    returning = {routine for routine in program.routines.values() if routine.why_kept}
    waiting: dict[Routine, list[tuple[Routine, Block]]] = {}
    pending = [(routine, routine.fn.blocks[0]) for routine in program.lifted()]
    passed = set()
    while pending:
        routine, block = pending.pop()
        if block in passed:
            continue
        last = block.insns[-1] if block.insns else None
        callee = last and (program.callee(last) or program.hints.get(last))
        if callee and callee not in returning:
            waiting.setdefault(callee, []).append((routine, block))
            continue
        passed.add(block)
        pending += [(routine, successor) for successor in block.successors]
        if last and last.linkage and not last.is_call:
            returning.add(routine)
            pending += waiting.pop(routine, [])
    for _, block in (site for sites in waiting.values() for site in sites):
        block.successors, block.weights = [], []


def _estimate(fn: Function) -> None:
    """Without a profile, each function is taken to be called once."""
    frequencies, fn.count = Frequencies(fn, use_profile=False), 1
    for block in fn.blocks:
        block.weights = [frequencies.of_edge[block, successor] for successor in block.successors]

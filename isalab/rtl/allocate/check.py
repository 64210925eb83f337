"""A check on the allocator that shares none of its reasoning.

It follows the code forwards, tracking which pseudos each machine register holds, and demands that
every read finds its value where the allocation says it is.
"""

from collections.abc import Callable, Mapping

from isalab.diagnostics import InternalError
from isalab.isa.expr import Reg
from isalab.rtl.ir import Block, Function, Insn
from isalab.rtl.printer import insn_text

Holdings = frozenset[tuple[Reg, Reg]]  # (a machine register, a register whose value it holds)


def check_allocation(fn: Function, assigned: Mapping[Reg, Reg]) -> None:
    def place(reg: Reg) -> Reg:
        return assigned.get(reg, reg)

    start = frozenset((reg, reg) for reg in fn.backend.isa.registers)
    on_entry: dict[Block, Holdings] = {fn.blocks[0]: start}
    pending = {fn.blocks[0]: None}
    while pending:
        block = next(iter(pending))
        del pending[block]
        held = on_entry[block]
        for insn in block.insns:
            # A trap may glance at a register that nobody set; the operands are what matters.
            for reg in (r for r in insn.uses if r not in insn.shape.reads):
                if (place(reg), reg) not in held:
                    raise InternalError(
                        f"register allocation in {fn.name}: {place(reg).name} does not hold "
                        f"register {reg.number} at\n  {insn_text(insn, fn.backend.isa)}"
                    )
            held = _after(insn, held, place)
        for successor in block.successors:
            common = on_entry.get(successor, held) & held
            if on_entry.get(successor) != common:
                on_entry[successor], pending[successor] = common, None


def _after(insn: Insn, held: Holdings, place: Callable[[Reg], Reg]) -> Holdings:
    overwritten, renewed = set(map(place, insn.overwrites)), set(insn.defs)
    kept = {pair for pair in held if pair[0] not in overwritten and pair[1] not in renewed}
    if insn.is_move:
        source, dest = place(insn.uses[0]), place(insn.defs[0])
        kept |= {(dest, value) for where, value in held if where is source}
    return frozenset(kept | {(place(reg), reg) for reg in insn.defs})

"""What the passes share for changing a function: new jumps and nops, and tidying up afterwards."""

from isalab.flow import predecessors
from isalab.isa.expr import Reg, Sym
from isalab.rtl.ir import Function, Insn, Linkage
from isalab.rtl.layout import skip_empty_blocks
from isalab.rtl.select import Selector


def nop_of(fn: Function) -> Insn:
    select = Selector(fn, fn.origin)
    fn.backend.nop(select)
    return select.out[0]


def direct_jump(
    fn: Function, to: Sym | Reg, linkage: Linkage | None, like: Insn | None = None
) -> Insn:
    """The target's jump or call of longest reach."""
    select = Selector(fn, like.origin if like else fn.origin)
    fn.backend.jump(select, to, linkage)
    return select.out[0]


def tidy(fn: Function) -> None:
    """Drop empty and unreachable blocks, and join each block to one that only it leads to."""
    totals = {block: sum(block.weights) for block in fn.blocks}
    skip_empty_blocks(fn)
    before, joined = predecessors(fn.blocks), set()
    for block in fn.blocks:
        if len(block.successors) == 1 and not block.table:
            block.weights = [totals[block]]
    for block in fn.blocks:
        while block not in joined and len(block.successors) == 1 and not block.exit:
            (only,) = block.successors
            if len(before[only]) > 1 or only is block:
                break
            block.insns += only.insns
            block.successors, block.weights, block.table = only.successors, only.weights, only.table
            joined.add(only)
    fn.blocks = [block for block in fn.blocks if block not in joined]

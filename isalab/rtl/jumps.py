"""Adding the jumps that the order of the blocks needs, and turning branches round to save some."""

from functools import cache

from isalab.isa.expr import Op, Sym
from isalab.isa.table import InstructionSet, Row
from isalab.passes import Context, register
from isalab.rtl import align
from isalab.rtl.asm_row import AsmRow
from isalab.rtl.conditions import COMPARISONS, opposite
from isalab.rtl.ir import Block, Function, Insn
from isalab.rtl.layout import skip_empty_blocks
from isalab.rtl.select import Selector

LONGEST_RETURN_COPIED = 4


@register("jumps", level=None)
def add_jumps(fn: Function, context: Context) -> None:
    """Make each block fall into the next where it can, and jump where it cannot."""
    connect_blocks(fn, may_copy_returns=context.options.level > 0)
    _lengthen_branches(fn, Selector(fn, fn.origin), align.boundary(align.LOOPS, context.options))


def connect_blocks(fn: Function, may_copy_returns: bool) -> None:
    skip_empty_blocks(fn)
    select, blocks = Selector(fn, fn.origin), []
    position = {block: index for index, block in enumerate(fn.blocks)}
    for block, following in zip(fn.blocks, [*fn.blocks[1:], None], strict=True):
        blocks.append(block)
        if following and following.is_cold != block.is_cold:
            following = None  # the linker puts it elsewhere
        select.origin = block.insns[-1].origin if block.insns else select.origin
        if block.is_branch:
            taken, other = block.successors
            is_other_likelier = position[other] <= position[block] < position[taken]  # a loop
            if any(block.weights):
                is_other_likelier = block.weights[1] > block.weights[0]
            if taken is following or (other is not following and is_other_likelier):
                _invert(block, fn.backend.isa)
            if block.successors[1] is not following:
                blocks.append(_jump_instead(block, select))
        elif not block.exit and block.successors and block.successors[0] is not following:
            _jump_or_return(block, select, may_copy_returns)
    fn.blocks = blocks
    fn.remove_unreachable_blocks()


def _jump_or_return(block: Block, select: Selector, may_copy: bool) -> None:
    (target,) = block.successors
    returns = target.exit and not target.successors
    if may_copy and returns and len(target.insns) <= LONGEST_RETURN_COPIED:
        block.insns, block.successors = [*block.insns, *(i.copy() for i in target.insns)], []
    else:
        select.backend.jump(select, Sym(target.label))
        block.insns += select.take()


def _jump_instead(block: Block, select: Selector) -> Block:
    """A new block for a branch to fall into, which jumps to where it fell before."""
    jump = select.fn.new_block()
    jump.successors, block.successors = [block.successors[1]], [block.successors[0], jump]
    _jump_or_return(jump, select, may_copy=False)
    return jump


def _most_words(insn: Insn) -> int:
    return insn.row.most_words if isinstance(insn.row, AsmRow) else 1 + insn.row.delay_slots


def _lengthen_branches(fn: Function, select: Selector, padding: int) -> None:
    """A branch that might not reach goes round a jump instead.

    Sizes are overestimated, as if every branch were lengthened and every block padded for
    alignment, so one pass is enough.
    """
    address, ends = {}, {}
    here = 0
    for block in fn.blocks:
        address[block] = here = here + padding - 4
        here += 4 * (sum(map(_most_words, block.insns)) + 2 * block.is_branch)
        ends[block] = here
    blocks = []
    for block in fn.blocks:
        blocks.append(block)
        if block.is_branch:
            branch = block.insns[-1]
            reach = branch.row.operands[branch.shape.target].values.stop - 32
            if abs(address[block.successors[0]] - ends[block]) > reach:
                select.origin = branch.origin
                _invert(block, fn.backend.isa)
                blocks.append(_jump_instead(block, select))
    fn.blocks = blocks


@cache
def opposite_row(row: Row, isa: InstructionSet) -> Row | None:
    """The branch that is taken exactly when this one is not, if there is one."""
    (effect,) = row.effects
    if not isinstance(effect.when, Op) or effect.when.code not in COMPARISONS:
        return None
    wanted = (effect._replace(when=opposite(effect.when)),)
    alike = (r for r in isa.rows if r.timing == row.timing and r.is_likely == row.is_likely)
    return next((other for other in alike if other.effects == wanted), None)


def _invert(block: Block, isa: InstructionSet) -> None:
    branch = block.insns[-1]
    row = opposite_row(branch.row, isa)
    assert row, f"{branch.row} has no opposite"
    block.insns[-1] = Insn(row, branch.operands, branch.origin)
    block.set_successors(block.successors[::-1])
    block.weights = block.weights[::-1]

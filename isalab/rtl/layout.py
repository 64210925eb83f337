"""Putting blocks in a line, and adding the jumps that this order needs."""

from functools import cache

from isalab.flow import Dominators
from isalab.isa.expr import Op, Sym
from isalab.isa.table import InstructionSet, Row
from isalab.passes import Context, register
from isalab.placement import block_chains
from isalab.rtl import align
from isalab.rtl.asm_row import AsmRow
from isalab.rtl.conditions import COMPARISONS, opposite
from isalab.rtl.frequency import Frequencies
from isalab.rtl.ir import Block, Function, Insn
from isalab.rtl.liveness import Liveness
from isalab.rtl.select import Selector

COLD = 0.01  # of the function's calls
LONGEST_RETURN_COPIED = 4


def skip_empty_blocks(fn: Function) -> None:
    def destination(block: Block) -> Block:
        seen = set()
        while not block.insns and len(block.successors) == 1 and block not in seen:
            seen.add(block)  # an empty loop leads nowhere
            block = block.successors[0]
        return block

    for block in fn.blocks:
        block.set_successors([destination(successor) for successor in block.successors])
        if len(block.successors) == 2 and len(set(block.successors)) == 1 and not block.table:
            del block.insns[-1], block.successors[1]
            block.weights = ()
    fn.remove_unreachable_blocks()


@register("reorder-blocks", level=1)
def reorder_blocks(fn: Function, context: Context) -> None:
    """Order the blocks so that the likely path falls through, with rare ones at the end."""
    skip_empty_blocks(fn)
    _copy_before_branching(fn)
    frequencies = Frequencies(fn, use_profile=False)  # that is for -fplace
    position = frequencies.dominators.rank
    chains = block_chains(frequencies.dominators.order, fall_through_gains(frequencies))

    def rank(chain: list[Block]) -> tuple[bool, int]:
        is_cold = max(frequencies.of_block[block] for block in chain) < COLD
        return is_cold, min(position[block] for block in chain)

    chains.sort(key=rank)
    fn.blocks = [block for chain in chains for block in chain]
    for chain in chains:
        if rank(chain)[0] and chain[0].insns and not chain[-1].successors and not chain[-1].exit:
            context.remarks.applied(chain[0].insns[0].origin, "moved to the end: it seldom runs")


def _copy_before_branching(fn: Function) -> None:
    """Copies on a loop's closing edge go ahead of its branch, if the way out does not mind."""
    edges = [
        (block, edge, way_out)
        for block in fn.blocks
        if _is_branch(block)
        for edge, way_out in (block.successors, block.successors[::-1])
        if len(edge.successors) == 1 and all(insn.is_move for insn in edge.insns)
    ]
    if not edges:
        return
    dominators, live = Dominators(fn.blocks[0]), Liveness(fn).on_entry
    for block, edge, way_out in edges:
        is_closing = dominators.dominates(edge.successors[0], block)
        needed = live[way_out] | {reg.number for reg in block.insns[-1].uses}
        is_harmless = needed.isdisjoint(insn.defs[0].number for insn in edge.insns)
        if is_closing and is_harmless and dominators.predecessors[edge] == [block]:
            block.append(edge.insns)
            live[edge], edge.insns = live[edge.successors[0]], []
    skip_empty_blocks(fn)


def fall_through_gains(frequencies: Frequencies) -> dict[tuple[Block, Block], float]:
    """What it is worth for each edge's target to follow its source."""
    return {
        # Falling through saves a branch being taken, but it saves a jump altogether.
        (source, target): flow * (2 if len(source.successors) == 1 else 1)
        for (source, target), flow in frequencies.of_edge.items()
        # A loop's closing branch is taken on every trip anyway; only a closing jump can be saved.
        if not source.table
        and not (len(source.successors) > 1 and frequencies.dominators.dominates(target, source))
    }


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


def _is_branch(block: Block) -> bool:
    return len(block.successors) == 2 and not block.table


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
        if _is_branch(block):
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
        here += 4 * (sum(map(_most_words, block.insns)) + 2 * _is_branch(block))
        ends[block] = here
    blocks = []
    for block in fn.blocks:
        blocks.append(block)
        if _is_branch(block):
            branch = block.insns[-1]
            reach = branch.row.operands[branch.shape.target].values.stop - 32
            if abs(address[block.successors[0]] - ends[block]) > reach:
                select.origin = branch.origin
                _invert(block, fn.backend.isa)
                blocks.append(_jump_instead(block, select))
    fn.blocks = blocks

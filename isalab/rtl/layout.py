"""Putting blocks in a line, so that the likely path falls through."""

from isalab.flow import Dominators
from isalab.passes import Context, register
from isalab.placement import block_chains
from isalab.rtl.frequency import Frequencies
from isalab.rtl.ir import Block, Function
from isalab.rtl.liveness import Liveness

COLD = 0.01  # of the function's calls


def skip_empty_blocks(fn: Function) -> None:
    def destination(block: Block) -> Block:
        seen = set()
        while not block.insns and len(block.successors) == 1 and block not in seen:
            seen.add(block)  # an empty loop leads nowhere
            block = block.successors[0]
        return block

    for block in fn.blocks:
        block.set_successors([destination(successor) for successor in block.successors])
        if block.is_branch and block.successors[0] is block.successors[1]:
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
        if block.is_branch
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

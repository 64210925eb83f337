"""Placement within a function: traces in a row, the hot ones together, and cold code apart."""

from collections import defaultdict
from itertools import pairwise

from isalab.isa.expr import Sym
from isalab.passes import NO_LEVEL, Context, register
from isalab.placement import block_chains
from isalab.rtl.frequency import Frequencies
from isalab.rtl.ir import Block, Function, Usage
from isalab.rtl.layout import fall_through_gains, skip_empty_blocks
from isalab.traces import select_traces

COLD = 0.002  # the share of a function's work that its cold part may do
COLD_IF_GUESSED = 0.01  # of its calls
TRACE_BONUS = 1.5  # less than a jump is worth, so a trace may be cut to close a loop without one


@register("place", level=NO_LEVEL)
def place(fn: Function, context: Context) -> None:
    """Put blocks that run in a row together, rare ones apart, and functions near their callers."""
    skip_empty_blocks(fn)
    frequencies = Frequencies(fn)
    runs = frequencies.of_block
    limit = _least_warm(frequencies) if fn.count else COLD_IF_GUESSED
    chains = _chains(frequencies, limit)
    hot = _in_order_of_flow(
        [c for c in chains if runs[c[0]] >= limit or c[0] is fn.blocks[0]], frequencies
    )
    placed = {block for chain in hot for block in chain}
    cold = [block for chain in chains for block in chain if block not in placed]
    fn.blocks = [*(block for chain in hot for block in chain), *cold]
    for block in cold:
        block.is_cold = True
    fn.usage = _usage(fn, frequencies)
    moved = sum(len(block.insns) for block in cold)
    message = f"{len(hot)} traces stay together, and {moved} insns that seldom run go elsewhere"
    context.remarks.applied(fn.origin, "placed last: it never ran" if fn.count == 0 else message)


def _least_warm(frequencies: Frequencies) -> float:
    work = sorted((runs, runs * len(block.insns)) for block, runs in frequencies.of_block.items())
    allowed = COLD * sum(insns for _, insns in work)
    for runs, insns in work:
        allowed -= insns
        if allowed < 0:
            return runs
    return 0


def _chains(frequencies: Frequencies, limit: float) -> list[list[Block]]:
    """Traces, joined end to end where one leads to another that is as hot or as cold."""
    runs, gains = frequencies.of_block, fall_through_gains(frequencies)
    for trace in select_traces(frequencies):
        for edge in pairwise(trace):
            if edge in gains:
                gains[edge] *= TRACE_BONUS
    alike = {
        (a, b): gain for (a, b), gain in gains.items() if (runs[a] < limit) == (runs[b] < limit)
    }
    return block_chains(frequencies.dominators.order, alike)


def _in_order_of_flow(chains: list[list[Block]], frequencies: Frequencies) -> list[list[Block]]:
    """Start with the entry, and go on with whichever chain those so far lead to most."""
    home = {block: index for index, chain in enumerate(chains) for block in chain}
    pull: dict[int, float] = {0: 0}
    order: dict[int, None] = {}
    unseen = iter(range(len(chains)))
    while len(order) < len(chains):
        index = (
            max(pull, key=pull.__getitem__) if pull else next(n for n in unseen if n not in order)
        )
        pull.pop(index, None)
        order[index] = None
        for block in chains[index]:
            for successor in frequencies.chances[block]:
                if (other := home.get(successor, index)) not in order:
                    pull[other] = pull.get(other, 0) + frequencies.of_edge[block, successor]
    return [chains[index] for index in order]


def _usage(fn: Function, frequencies: Frequencies) -> Usage:
    count = 1 if fn.count is None else fn.count
    calls: dict[str, float] = defaultdict(float)
    for block in fn.blocks:
        for insn in block.insns:
            callee = insn.operands.get(insn.shape.target) if insn.linkage else None
            if isinstance(callee, Sym):
                calls[callee.name] += count * frequencies.of_block[block]
    insns = sum(frequencies.of_block[block] * len(block.insns) for block in fn.blocks)
    return Usage(count * insns, calls)

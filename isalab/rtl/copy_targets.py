"""Branch target expansion: where a hot path would have to jump, copy what it would jump to."""

from isalab.options import Option, declare
from isalab.passes import NO_LEVEL, Context, register
from isalab.rtl.frequency import Frequencies
from isalab.rtl.ir import Block, Function
from isalab.rtl.layout import skip_empty_blocks

GROWTH = declare(
    Option(
        "expand-targets-growth",
        "The most that expand-targets may add to a function, in per cent.",
        (25,) * 4,
    )
)
SMALLEST_FUNCTION = 60  # insns; a smaller one may grow as if it had this many
LONGEST_COPY = 24  # insns
HOT = 0.01  # of the runs of the function's hottest block
LEAST_COUNT = 200  # in a profile


@register("expand-targets", level=NO_LEVEL)
def expand_targets(fn: Function, context: Context) -> None:
    """Put a copy of its target in the place of a jump that is often taken."""
    skip_empty_blocks(fn)
    frequencies = Frequencies(fn)
    following = dict(zip(fn.blocks, [*fn.blocks[1:], None], strict=True))
    size = sum(len(block.insns) for block in fn.blocks)
    budget = max(size, SMALLEST_FUNCTION) * int(context.options[GROWTH.name]) // 100
    least = HOT * max(frequencies.of_block.values())
    if fn.count is not None:
        least = max(least, LEAST_COUNT / (fn.count or 1e-9))
    jumps = [
        (frequencies.of_edge[block, target], block, target)
        for block in fn.blocks
        if (target := _jumps_to(block, following[block], frequencies))
    ]
    copies: dict[Block, list[Block]] = {}
    targets = {block: target for _, block, target in jumps}
    for flow, block, target in sorted(jumps, key=lambda jump: -jump[0]):
        if flow < least:
            break
        run, origin = _up_to_taken_branch(target, following, frequencies), target.insns[0].origin
        length = sum(len(each.insns) for each in run)
        if not run or block in run:
            context.remarks.missed(origin, "a jump to here stays: too much would have to be copied")
        elif length > budget:
            message = f"a jump to here stays: the budget that {GROWTH.name} sets is spent"
            context.remarks.missed(origin, message)
        else:
            context.remarks.applied(
                origin, f"{length} insns from here are copied in place of a jump"
            )
            budget -= length
            copies[block] = _copy(fn, run)
    for block, run in copies.items():
        block.redirect(targets[block], run[0])
    fn.blocks = [each for block in fn.blocks for each in (block, *copies.get(block, ()))]
    fn.remove_unreachable_blocks()


def _jumps_to(block: Block, following: Block | None, frequencies: Frequencies) -> Block | None:
    """Where a block goes by a jump, or mostly by a taken branch that closes no loop."""
    if block.table or not block.successors:
        return None
    target = max(block.successors, key=frequencies.chances[block].__getitem__)
    is_closing = len(block.successors) > 1 and frequencies.dominators.dominates(target, block)
    if target is following or is_closing or not target.insns:
        return None
    return target if frequencies.chances[block][target] > 0.8 else None


def _up_to_taken_branch(
    block: Block | None, following: dict[Block, Block | None], frequencies: Frequencies
) -> list[Block]:
    """The blocks that usually run from here without a jump; none if they are too long.

    A copy that stopped sooner would only move the jump.
    """
    run, length = [], 0
    while block and (length := length + len(block.insns)) <= LONGEST_COPY:
        run.append(block)
        after = following[block]
        if block.table or not after or frequencies.chances[block].get(after, 0) < 0.5:
            return run
        block = after
    return []


def _copy(fn: Function, run: list[Block]) -> list[Block]:
    twins = [fn.copy_block(block) for block in run]
    for twin, original, after in zip(twins, run[1:], twins[1:], strict=False):
        twin.redirect(original, after)
    return twins

"""Shrink-wrapping: a function that may return early sets up its frame only on the other path."""

from isalab.flow import Dominators, Loops, reverse_postorder
from isalab.isa.expr import Reg
from isalab.passes import Context, register
from isalab.rtl.ir import Block, Function, Insn, Pseudo, is_in_frame
from isalab.rtl.liveness import Liveness
from isalab.rtl.select import Selector

MOST_INSNS_COPIED = 8


def _needs_frame(insn: Insn, fn: Function) -> bool:
    if insn.linkage:
        return insn.linkage.kind == "call"
    if fn.backend.ra in insn.defs:  # inline assembly may clobber it
        return True
    touched = insn.uses + insn.defs
    return any(reg is fn.backend.sp or reg in fn.backend.saved for reg in touched) or any(
        map(is_in_frame, insn.operands.values())
    )


def _first_to_need_frame(fn: Function) -> tuple[Block, list[Block]] | None:
    """The last block that comes before every need of the frame, and is in no loop.

    With it, the blocks that it leads to and that can also be reached another way.
    """
    needy = [block for block in fn.blocks if any(_needs_frame(i, fn) for i in block.insns)]
    if not needy:
        return None
    if needy[0] is fn.blocks[0]:
        return needy[0], []
    dominators = Dominators(fn.blocks[0])
    start, loops = dominators.common(needy), Loops(dominators)
    while loops.depth(start):
        start = dominators.parent[start]
    after = reverse_postorder(start)
    if any(start in block.successors for block in after):  # a cycle that is no natural loop
        return fn.blocks[0], []
    return start, [block for block in after if not dominators.dominates(start, block)]


def prologue_block(fn: Function) -> Block:
    """Where the frame is set up. Every return that can be reached from there takes it down."""
    start, shared = _first_to_need_frame(fn) or (fn.blocks[0], [])
    return fn.blocks[0] if shared else start


@register("shrink-wrap", level=2)
def shrink_wrap(fn: Function, context: Context) -> None:
    """Let a path that makes no call return without saving and restoring registers."""
    if not (found := _first_to_need_frame(fn)):
        return
    start, shared = found
    if start is fn.blocks[0] and _can_return_without_frame(fn):
        message = "the frame is set up on entry: no later block comes before all that needs it"
        context.remarks.missed(fn.origin, message)
    if start is fn.blocks[0] or not start.insns:
        return
    origin = start.insns[0].origin
    is_too_long = sum(len(block.insns) for block in shared) > MOST_INSNS_COPIED
    if is_too_long or any(block.table for block in shared):
        message = "the frame is set up on entry: the paths share too much code"
        context.remarks.missed(origin, message)
        return
    _unshare(fn, start, shared)
    _split_ranges(fn, start)
    context.remarks.applied(origin, "registers are saved only from here on, where calls need it")


def _can_return_without_frame(fn: Function) -> bool:
    pending, seen = fn.blocks[:1], set()
    while pending:
        block = pending.pop()
        if block not in seen and not any(_needs_frame(insn, fn) for insn in block.insns):
            if not block.successors:
                return True
            pending += block.successors
        seen.add(block)
    return False


def _unshare(fn: Function, start: Block, shared: list[Block]) -> None:
    """Give the path with the frame its own copy of the way out."""
    own = [block for block in reverse_postorder(start) if block not in shared]
    twins = {block: fn.copy_block(block) for block in shared}
    for block in [*own, *twins.values()]:
        block.set_successors([twins.get(each, each) for each in block.successors])
    fn.blocks += twins.values()


def _split_ranges(fn: Function, start: Block) -> None:
    """Values get new pseudos here, so that those before need no callee-saved register."""
    live, region = Liveness(fn).on_entry[start], reverse_postorder(start)
    read = (reg for block in region for insn in block.insns for reg in insn.uses)
    new: dict[Reg, Reg] = {
        reg: fn.new_pseudo_like(reg)
        for reg in dict.fromkeys(read)
        if isinstance(reg, Pseudo) and reg.number in live and reg not in fn.constants
    }
    for block in region:
        for insn in block.insns:
            insn.rename(new)
    select = Selector(fn, start.insns[0].origin)
    for old, fresh in new.items():
        select.set(fresh, old)
    fn.splits.update(select.out)
    start.insns[:0] = select.take()

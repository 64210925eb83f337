"""What lets the scheduler treat a superblock as one block: what may move past its side exits."""

from isalab.isa.expr import Sym
from isalab.rtl.frequency import Frequencies
from isalab.rtl.ir import Block, Function, Insn, Pseudo

LIKELY = 0.9  # work that is done ahead of a branch is wasted whenever that goes the other way


def superblocks(fn: Function) -> list[list[Block]]:
    """The blocks in runs. Each of a run mostly branches to the next, which has no other way in."""
    frequencies = Frequencies(fn)
    predecessors = frequencies.dominators.predecessors
    follower = {
        block: successor
        for block, chances in frequencies.chances.items()
        for successor, chance in chances.items()
        if len(chances) == 2 and not block.table
        if chance >= LIKELY and predecessors[successor] == [block]
    }
    followers = set(follower.values())
    runs = [[block] for block in fn.blocks if block not in followers]
    for run in runs:
        while run[-1] in follower:
            run.append(follower[run[-1]])
    return runs


def is_slow(insn: Insn) -> bool:
    """A division or a root takes too long to be done just in case."""
    return insn.row.timing.startswith(("div", "fdiv", "fsqrt"))


def may_run_early(insn: Insn, needed_elsewhere: set[int], fn: Function) -> bool:
    """Whether an insn does no harm on a side exit, where these registers are live."""
    if insn.has_side_effects or insn.is_move or is_slow(insn):
        return False
    if insn.shape.loads and not _cannot_fault(insn, fn):
        return False
    return all(isinstance(reg, Pseudo) and reg.number not in needed_elsewhere for reg in insn.defs)


def _cannot_fault(load: Insn, fn: Function) -> bool:
    """Neither target has a load that ignores a bad address, so it must be known to be good."""
    place = next((value for value in load.operands.values() if isinstance(value, Sym)), None)
    if place and place.name in fn.frame and load.base is fn.frame_base:
        return 0 <= place.offset <= fn.frame[place.name].size - load.shape.loads
    return load.memory.is_constant and load.base in fn.constants

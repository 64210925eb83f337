"""Which registers hold a value that will still be read, at the edges of each block.

Sets hold register numbers, so that their order is the same on every run. Only what is newly live
is passed on to predecessors, which keeps the work in proportion to the live ranges.
"""

from isalab.flow import predecessors
from isalab.rtl.ir import Block, Function, Insn


def step_back(live: set[int], insn: Insn) -> None:
    """Turn what is live after an insn into what is live before it."""
    for reg in insn.defs:
        live.discard(reg.number)
    if insn.linkage:
        live.difference_update([reg.number for reg in insn.linkage.clobbers])
    for reg in insn.uses:
        live.add(reg.number)


class Liveness:
    def __init__(self, fn: Function) -> None:
        self.on_entry: dict[Block, set[int]] = {}
        self.on_exit: dict[Block, set[int]] = {block: set() for block in fn.blocks}
        written: dict[Block, set[int]] = {}
        for block in fn.blocks:
            live = self.on_entry[block] = set()
            for insn in reversed(block.insns):
                step_back(live, insn)
            written[block] = {reg.number for insn in block.insns for reg in insn.overwrites}
        before = predecessors(fn.blocks)
        news = {block: set(live) for block, live in self.on_entry.items()}
        while news:
            block, fresh = news.popitem()
            for earlier in before[block]:
                added = fresh - self.on_exit[earlier]
                self.on_exit[earlier] |= added
                added = added - written[earlier] - self.on_entry[earlier]
                if added:
                    self.on_entry[earlier] |= added
                    news.setdefault(earlier, set()).update(added)

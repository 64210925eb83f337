"""A guess at how often each block and edge runs, for each call of the function.

Loops turn several times, equality is rarer than not, and a path that ends the program is rare.
"""

from collections import defaultdict

from isalab.flow import Dominators, Loop, Loops
from isalab.isa.expr import Op
from isalab.rtl.ir import Block, Function

TRIPS = 8.0
DEEPEST = 12  # loops below this depth are no hotter, or the figures would overflow
_CHANCE_TAKEN = {"eq": 0.35, "ne": 0.65}


class Frequencies:
    def __init__(self, fn: Function) -> None:
        self.dominators = Dominators(fn.blocks[0])
        self.loops = Loops(self.dominators)
        self.of_block: dict[Block, float] = defaultdict(float, {fn.blocks[0]: 1.0})
        self.of_edge: dict[tuple[Block, Block], float] = defaultdict(float)
        self._entries: dict[Loop[Block], float] = {}
        self._exit_counts: dict[Loop[Block], int] = defaultdict(int)
        for block in self.dominators.order:
            for successor in block.successors:
                if (left := self._loop_left(block, successor)) and not _ends_program(successor):
                    self._exit_counts[left] += 1
        for block in self.dominators.order:
            self._spread(block)

    def _spread(self, block: Block) -> None:
        loop = self.loops.innermost.get(block)
        if loop and loop.header is block:
            self._entries[loop] = self.of_block[block]
            self.of_block[block] *= TRIPS if loop.depth <= DEEPEST else 1
        count = self.of_block[block] = max(self.of_block[block], 1e-9)
        weights = self._weights(block)
        total = sum(weights)
        for successor, weight in zip(block.successors, weights, strict=True):
            flow = count * weight / total
            left = self._loop_left(block, successor)
            if left in self._entries and left and not _ends_program(successor):
                flow = self._entries[left] / self._exit_counts[left]  # what goes in comes out
            self.of_edge[block, successor] += flow
            if not self.dominators.dominates(successor, block):
                self.of_block[successor] += flow

    def _loop_left(self, block: Block, successor: Block) -> Loop[Block] | None:
        """The outermost loop that an edge leaves."""
        left, loop = None, self.loops.innermost.get(block)
        while loop and successor not in loop.blocks:
            left, loop = loop, loop.parent
        return left

    def _weights(self, block: Block) -> list[float]:
        weights = [1.0] * len(block.successors)
        if len(weights) == 2 and not block.table and block.exit:
            test = block.exit.row.effects[0].when
            taken = _CHANCE_TAKEN.get(test.code, 0.5) if isinstance(test, Op) else 0.5
            weights = [taken, 1 - taken]
        for index, successor in enumerate(block.successors):
            if _ends_program(successor):
                weights[index] /= 1000
            elif self._loop_left(block, successor):
                weights[index] /= 2 * TRIPS
            elif self._enters_loop(block, successor):
                weights[index] *= TRIPS
            elif any(insn.is_call for insn in successor.insns[:12]):
                weights[index] /= 2
        return weights

    def _enters_loop(self, block: Block, successor: Block) -> bool:
        """A rotated loop has a test ahead of it, which seldom fails."""
        if len(successor.successors) == 1 and len(self.dominators.predecessors[successor]) == 1:
            successor = successor.successors[0]
        return self.loops.depth(successor) > self.loops.depth(block)


def _ends_program(block: Block) -> bool:
    return not block.successors and not block.exit

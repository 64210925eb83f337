"""How often each block and edge runs, for each call of a function, in either IR.

A branch's odds are those that a profile measured or else a guess: loops turn several times,
equality is rarer than not, and a path that ends the program is rare. Frequencies follow from the
odds as Wu and Larus showed: a loop that goes round again with chance p makes 1 / (1 - p) trips.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Generic

from isalab.flow import B, Dominators, Loop, Loops

TRIPS = 8.0
ENDLESS_TRIPS = 1000.0  # of a loop that is left only from within a call
NEVER, MOST = 1e-9, 1e30  # bounds that keep ratios meaningful
_CHANCE_TAKEN = {"eq": 0.35, "ne": 0.65}


class Frequencies(ABC, Generic[B]):
    def __init__(self, dominators: Dominators[B], loops: Loops[B]) -> None:
        self.dominators, self.loops = dominators, loops
        self.chances = {block: self._chances(block) for block in dominators.order}
        self.trips: dict[B, float] = {}  # for each entry into a loop, by its header
        for loop in loops.innermost_first():
            self._spread(loop.blocks)
            leaving = 1 - sum(self.of_edge[latch, loop.header] for latch in loop.latches)
            self.trips[loop.header] = 1 / leaving if leaving > NEVER else ENDLESS_TRIPS
        self._spread(dominators.order)

    @abstractmethod
    def measured(self, block: B) -> Sequence[float]:
        """How often a profile saw each successor follow; empty if that is not known."""

    @abstractmethod
    def test_of(self, block: B) -> str:
        """The comparison under which a block with two successors goes to the first, such as eq."""

    @abstractmethod
    def calls_soon(self, block: B) -> bool: ...

    @abstractmethod
    def ends_program(self, block: B) -> bool: ...

    def _spread(self, blocks: Iterable[B]) -> None:
        """Let one run enter the first of some blocks, and follow it through the others."""
        self.of_block: dict[B, float] = defaultdict(float, {next(iter(blocks)): 1.0})
        self.of_edge: dict[tuple[B, B], float] = defaultdict(float)
        done: set[B] = set()
        for block in blocks:
            done.add(block)
            count = max(self.of_block[block], NEVER) * self.trips.get(block, 1)
            count = self.of_block[block] = min(count, MOST)
            for successor, chance in self.chances[block].items():
                self.of_edge[block, successor] = count * chance
                if successor not in done:
                    self.of_block[successor] += count * chance

    def _chances(self, block: B) -> dict[B, float]:
        successors = block.successors
        if len(successors) < 2:
            return dict.fromkeys(successors, 1.0)
        weights = self.measured(block) or self._guess(block)
        chances, total = dict.fromkeys(successors, 0.0), sum(weights)
        for successor, weight in zip(successors, weights, strict=True):
            chances[successor] += weight / total
        return chances

    def _guess(self, block: B) -> list[float]:
        weights = [1.0] * len(block.successors)
        loop = self.loops.innermost.get(block)
        if len(weights) == 2 and not any(_leaves(loop, to) for to in block.successors):
            taken = _CHANCE_TAKEN.get(self.test_of(block), 0.5)
            weights = [taken, 1 - taken]
        for index, successor in enumerate(block.successors):
            if self.ends_program(successor):
                weights[index] /= 1000
            elif _leaves(loop, successor):
                weights[index] /= TRIPS if loop and block in loop.latches else 2 * TRIPS
            elif self._enters_loop(block, successor):
                weights[index] *= TRIPS
            elif self.calls_soon(successor):
                weights[index] /= 1 if loop and successor is loop.header else 2
        return weights

    def _enters_loop(self, block: B, successor: B) -> bool:
        """A rotated loop has a test ahead of it, which seldom fails."""
        if len(successor.successors) == 1 and len(self.dominators.predecessors[successor]) == 1:
            successor = successor.successors[0]
        return self.loops.depth(successor) > self.loops.depth(block)


def _leaves(loop: Loop[B] | None, successor: B) -> bool:
    return loop is not None and successor not in loop.blocks

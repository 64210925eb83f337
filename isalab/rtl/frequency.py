"""Block and edge frequencies for RTL."""

from collections.abc import Sequence

from isalab import frequency
from isalab.flow import Dominators, Loops
from isalab.isa.expr import Op
from isalab.rtl.ir import Block, Function


class Frequencies(frequency.Frequencies[Block]):
    def __init__(self, fn: Function, use_profile: bool = True) -> None:
        self._use_profile = use_profile
        dominators = Dominators(fn.blocks[0])
        super().__init__(dominators, Loops(dominators))

    def measured(self, block: Block) -> Sequence[float]:
        return block.weights if self._use_profile and any(block.weights) else ()

    def test_of(self, block: Block) -> str:
        test = block.exit.row.effects[0].when if block.exit and not block.table else None
        return test.code if isinstance(test, Op) else ""

    def calls_soon(self, block: Block) -> bool:
        return any(insn.is_call for insn in block.insns[:12])

    def ends_program(self, block: Block) -> bool:
        return not block.successors and not block.exit

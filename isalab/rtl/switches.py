"""`switch`: a binary search over the cases, with a jump table wherever they are dense."""

from isalab.isa.evaluate import signed
from isalab.isa.expr import Op, Reg, Sym, op
from isalab.options import Option, declare, from_level
from isalab.rtl import conditions
from isalab.rtl.ir import Block, Memory
from isalab.rtl.select import Selector

JUMP_TABLES = declare(
    Option("jump-tables", "Jump through a table for a switch with dense cases.", from_level(0))
)
FEWEST_IN_TABLE = 5
MOST_ENTRIES_A_CASE = 8

Cases = list[tuple[int, Block]]  # in order


class SwitchLowering:
    def __init__(self, select: Selector, value: Reg, default: Block, use_tables: bool) -> None:
        self.select, self.value, self.default = select, value, default
        self.use_tables = use_tables
        self.blocks: list[Block] = []

    def decide(self, cases: Cases) -> Block:
        """A block that goes on to the right one of these cases, or to the default."""
        if not cases:
            return self.default
        low, high = cases[0][0], cases[-1][0]
        dense = len(cases) >= FEWEST_IN_TABLE and high - low < MOST_ENTRIES_A_CASE * len(cases)
        if dense and self.use_tables:
            return self._table(cases, low, high)
        block, middle = self._new_block(), len(cases) // 2
        if len(cases) <= 3:
            self._branch(block, op("eq", self.value, low), cases[0][1], self.decide(cases[1:]))
        else:
            below, above = self.decide(cases[:middle]), self.decide(cases[middle:])
            self._branch(block, op("lt", self.value, cases[middle][0]), below, above)
        return block

    def _new_block(self) -> Block:
        self.blocks.append(self.select.fn.new_block())
        return self.blocks[-1]

    def _branch(self, block: Block, test: Op, yes: Block, no: Block) -> None:
        conditions.branch(self.select, test, Sym(yes.label))
        block.insns, block.successors = self.select.take(), [yes, no]

    def _table(self, cases: Cases, low: int, high: int) -> Block:
        select, check, jump = self.select, self._new_block(), self._new_block()
        if 0 < low < 4:  # a few more entries save the subtraction
            low = 0
        index = select.reg(op("plus", self.value, signed(-low))) if low else self.value
        self._branch(check, op("ltu", high - low, index), self.default, jump)
        jump.table, target = f"{jump.label}.table", select.fn.new_pseudo()
        entry = op("plus", op("ashift", index, 3), Sym(jump.table))
        select.load(target, "mem64", entry, Memory(jump.table))
        select.backend.jump(select, target)
        known = dict(cases)
        jump.insns = select.take()
        jump.successors = [known.get(value, self.default) for value in range(low, high + 1)]
        if select.remarks:
            message = f"{len(cases)} cases go through a table of {high - low + 1} addresses"
            select.remarks.applied(select.origin, message)
        return check

"""`switch`: a binary search over the cases, with a jump table wherever they are dense."""

from collections.abc import Iterable
from typing import NamedTuple

from isalab.isa.evaluate import signed
from isalab.isa.expr import Op, Reg, Sym, op
from isalab.options import Option, declare, from_level
from isalab.rtl import conditions
from isalab.rtl.ir import Block, Memory
from isalab.rtl.select import Selector

JUMP_TABLES = declare(
    Option("jump-tables", "Jump through a table for a switch with dense cases.", from_level(0))
)
FEWEST_IN_TABLE = 6  # an indirect jump is harder to predict than a few branches
MOST_ENTRIES_A_RUN = 8


class Run(NamedTuple):
    """Consecutive cases that go to one place."""

    low: int
    high: int
    target: Block


def runs_of(cases: Iterable[tuple[int, Block]]) -> list[Run]:
    runs: list[Run] = []
    for value, target in sorted(cases, key=lambda case: case[0]):
        continues = runs and runs[-1].high == value - 1 and runs[-1].target is target
        runs.append(Run(runs.pop().low if continues else value, value, target))
    return runs


class SwitchLowering:
    def __init__(self, select: Selector, value: Reg, default: Block, use_tables: bool) -> None:
        self.select, self.value, self.default = select, value, default
        self.use_tables = use_tables
        self.blocks: list[Block] = []

    def decide(self, runs: list[Run]) -> Block:
        """A block that goes on to the target of the right run, or to the default."""
        if not runs:
            return self.default
        width = runs[-1].high - runs[0].low
        entries = sum(min(run.high - run.low + 1, 4) * MOST_ENTRIES_A_RUN for run in runs)
        if self.use_tables and len(runs) >= FEWEST_IN_TABLE and width < entries:
            return self._table(runs)
        block, middle = self._new_block(), len(runs) // 2
        if len(runs) <= 3:
            (low, high, target), others = runs[0], self.decide(runs[1:])
            is_one = op("eq", self.value, low)
            test = is_one if low == high else op("leu", self._less(low), high - low)
            self._branch(block, test, target, others)
        else:
            below, above = self.decide(runs[:middle]), self.decide(runs[middle:])
            self._branch(block, op("lt", self.value, runs[middle].low), below, above)
        return block

    def _less(self, low: int) -> Reg:
        """The value less a bound. Taken as unsigned, it is huge if the value is below the bound."""
        return self.select.reg(op("plus", self.value, signed(-low))) if low else self.value

    def _new_block(self) -> Block:
        self.blocks.append(self.select.fn.new_block())
        return self.blocks[-1]

    def _branch(self, block: Block, test: Op, yes: Block, no: Block) -> None:
        conditions.branch(self.select, test, Sym(yes.label))
        block.insns, block.successors = self.select.take(), [yes, no]

    def _table(self, runs: list[Run]) -> Block:
        low, high = runs[0].low, runs[-1].high
        select, check, jump = self.select, self._new_block(), self._new_block()
        if 0 < low < 4:  # a few more entries save the subtraction
            low = 0
        index = self._less(low)
        self._branch(check, op("ltu", high - low, index), self.default, jump)
        jump.table, target = f"{jump.label}.table", select.fn.new_pseudo()
        entry = op("plus", op("ashift", index, 3), Sym(jump.table))
        select.load(target, "mem64", entry, Memory(jump.table))
        select.backend.jump(select, target)
        known = {value: run.target for run in runs for value in range(run.low, run.high + 1)}
        jump.insns = select.take()
        jump.successors = [known.get(value, self.default) for value in range(low, high + 1)]
        if select.remarks:
            message = f"{len(known)} cases go through a table of {high - low + 1} addresses"
            select.remarks.applied(select.origin, message)
        return check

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
DOMINANT = 0.5  # a run with a larger share in the profile is tested for first


class Run(NamedTuple):
    """Consecutive cases that go to one place."""

    low: int
    high: int
    target: Block
    weight: int = 0  # how often a profile saw them


def runs_of(cases: Iterable[tuple[int, Block, int]]) -> list[Run]:
    runs: list[Run] = []
    for value, target, weight in sorted(cases, key=lambda case: case[0]):
        if runs and runs[-1].high == value - 1 and runs[-1].target is target:
            runs[-1] = runs[-1]._replace(high=value, weight=runs[-1].weight + weight)
        else:
            runs.append(Run(value, value, target, weight))
    return runs


def _weight(runs: list[Run]) -> int:
    return sum(run.weight for run in runs)


def _is_dense(runs: list[Run]) -> bool:
    entries = sum(min(run.high - run.low + 1, 4) * MOST_ENTRIES_A_RUN for run in runs)
    return runs[-1].high - runs[0].low < entries


class SwitchLowering:
    def __init__(self, select: Selector, value: Reg, default: Block, use_tables: bool) -> None:
        self.select, self.value, self.default = select, value, default
        self.use_tables = use_tables
        self.blocks: list[Block] = []

    def decide(self, runs: list[Run], otherwise: float) -> Block:
        """A block that goes on to the target of the right run, or to the default.

        `otherwise` is the default's weight.
        """
        if not runs:
            return self.default
        commonest = max(runs, key=lambda run: run.weight)
        if commonest.weight > DOMINANT * (_weight(runs) + otherwise):
            return self._test_for(commonest, runs, otherwise)
        if self.use_tables and len(runs) >= FEWEST_IN_TABLE and _is_dense(runs):
            return self._table(runs, otherwise)
        if len(runs) <= 3:
            return self._test_for(commonest, runs, otherwise)
        block, middle = self._new_block(), len(runs) // 2
        halves = runs[:middle], runs[middle:]
        below, above = (self.decide(half, otherwise / 2) for half in halves)
        self._branch(block, op("lt", self.value, runs[middle].low), below, above)
        block.weights = [_weight(half) + otherwise / 2 for half in halves]
        return block

    def explain(self, runs: list[Run]) -> None:
        """Say why there is no table, if `decide` made none."""
        if not self.use_tables or not runs or any(block.table for block in self.blocks):
            return
        if len(runs) < FEWEST_IN_TABLE:
            why = f"with fewer than {FEWEST_IN_TABLE} ways to go, comparisons are quicker"
        elif not _is_dense(runs):
            why = "its cases lie too far apart"
        else:
            why = "its commonest cases are tested first, and the rest are too few or far apart"
        self.select.remark(JUMP_TABLES.name, "missed", f"this switch gets no jump table: {why}")

    def _test_for(self, run: Run, runs: list[Run], otherwise: float) -> Block:
        (low, high, target, weight), rest = run, [each for each in runs if each is not run]
        block, others = self._new_block(), self.decide(rest, otherwise)
        test = op("eq", self.value, low) if low == high else op("leu", self._less(low), high - low)
        self._branch(block, test, target, others)
        block.weights = weight, _weight(rest) + otherwise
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

    def _table(self, runs: list[Run], otherwise: float) -> Block:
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
        known = {value: run for run in runs for value in range(run.low, run.high + 1)}
        jump.insns = select.take()
        entries = [known.get(value, Run(0, 0, self.default)) for value in range(low, high + 1)]
        jump.successors = [run.target for run in entries]
        jump.weights = [run.weight / (run.high - run.low + 1) for run in entries]
        check.weights = otherwise, _weight(runs)
        message = f"{len(known)} cases go through a table of {high - low + 1} addresses"
        select.remark(JUMP_TABLES.name, "applied", message)
        return check

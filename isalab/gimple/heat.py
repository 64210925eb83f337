"""Where a unit spends its time, and how much bigger a pass may make it to save some."""

from collections import defaultdict
from collections.abc import Sequence

from isalab import frequency
from isalab.gimple.calls import CallGraph, callee_name
from isalab.gimple.cfg import flow_of, size
from isalab.gimple.ir import Block, Branch, Call, Function, Unit, Unreachable
from isalab.options import Option, declare
from isalab.passes import Context

HOT_SHARE = 0.99  # of all the statements executed are in hot blocks
LEAST_HOT_COUNT = 50  # in a profile; even a file that hardly runs has a hottest block
SMALLEST_UNIT = 300  # statements; a smaller one may grow as if it had this many


class Frequencies(frequency.Frequencies[Block]):
    def __init__(self, fn: Function) -> None:
        flow = flow_of(fn)
        super().__init__(flow.dominators, flow.loops)

    def measured(self, block: Block) -> Sequence[float]:
        return block.terminator.weights if any(block.terminator.weights) else ()

    def test_of(self, block: Block) -> str:
        return block.terminator.op if isinstance(block.terminator, Branch) else ""

    def calls_soon(self, block: Block) -> bool:
        return any(isinstance(stmt, Call) for stmt in block.stmts[:8])

    def ends_program(self, block: Block) -> bool:
        return isinstance(block.terminator, Unreachable)


class Heat:
    """How often each block of a unit runs. Where the profile is silent, each call from outside
    the unit is taken to happen once."""

    def __init__(self, unit: Unit) -> None:
        self.graph = CallGraph(unit)
        self.frequencies: dict[Function, Frequencies] = {}
        self.counts: dict[Block, float] = {}
        calls: dict[str, float] = defaultdict(float)
        for fn in reversed(self.graph.callees_first()):
            guess = min(calls[fn.name] + (self.graph.all_calls(fn) is None), frequency.MOST)
            self.frequencies[fn] = Frequencies(fn)
            for block, runs in self.frequencies[fn].of_block.items():
                self.counts[block] = runs * (guess if fn.count is None else fn.count)
                for stmt in block.stmts:
                    if isinstance(stmt, Call):
                        calls[callee_name(stmt)] += self.counts[block]
        is_measured = any(fn.count is not None for fn in self.frequencies)
        self.threshold = max(self._least_hot_count(), LEAST_HOT_COUNT if is_measured else 2)

    def _least_hot_count(self) -> float:
        work = sorted(((n, n * len(b.stmts)) for b, n in self.counts.items()), reverse=True)
        left = HOT_SHARE * sum(statements for _, statements in work)
        for count, statements in work:
            left -= statements
            if left <= 0:
                return count
        return 0

    def is_hot(self, block: Block) -> bool:
        return self.counts[block] >= self.threshold


def growth_option(name: str, percent: int) -> Option:
    help = f"The most that {name} may add to a file, in per cent."
    return declare(Option(f"{name}-growth", help, (percent,) * 4))


class Budget:
    """The statements that a pass may still add to a unit."""

    def __init__(self, unit: Unit, growth: Option, context: Context) -> None:
        statements = sum(size(fn.blocks) for fn in unit.functions.values())
        self.left = max(statements, SMALLEST_UNIT) * int(context.options[growth.name]) // 100
        self.excuse = f"the budget that {growth.name} sets is spent"

    def spend(self, statements: int) -> bool:
        """Whether there was enough."""
        if statements > self.left:
            return False
        self.left -= statements
        return True

"""Roughly how many cycles one turn of an unrolled loop takes, given which loads may move.

On an in-order machine, each statement takes the first cycle in which its operands and a port are
ready, as a good schedule would have it. An out-of-order machine overlaps trips by itself, and is
held back only by its width and its ports. Either gains from a load that is no longer needed.
"""

from collections import Counter

from isalab.gimple.build import integer, is_power_of_two
from isalab.gimple.cfg import incoming
from isalab.gimple.clearance import Clearance
from isalab.gimple.ir import Assign, Load, Stmt, Store, Value
from isalab.gimple.references import Reference, References
from isalab.passes import Machine

_FLOAT_CLASSES = {"add": "fadd", "sub": "fadd", "mul": "fmul", "convert": "fconvert"}


def cycles(references: References, clearance: Clearance, trips: int, machine: Machine) -> int:
    """For a loop of one block."""
    body, turn = references.loop.header, _Turn(clearance, machine)
    by_stmt: dict[Stmt, Reference] = {each.stmt: each for each in references.all}
    carried: dict[Value, Value] = {phi.result: incoming(phi, body) for phi in body.phis}
    for trip in range(trips):
        turn.ready.update({var: turn.ready.get(value, 0) for var, value in carried.items()})
        for stmt in body.stmts:
            if isinstance(stmt, Load):
                turn.load(by_stmt[stmt], trip)
            elif isinstance(stmt, Store):
                turn.store(by_stmt[stmt], trip)
            elif trip == trips - 1 or not (stmt is body.terminator or _is_step(stmt, carried)):
                turn.issue(stmt)
    return turn.length


def _is_step(stmt: Stmt, carried: dict[Value, Value]) -> bool:
    """Such as `p = p + 4`, which is done once for all the trips."""
    return carried.get(stmt.args[0]) is stmt.result and integer(stmt.args[-1]) is not None


class _Turn:
    def __init__(self, clearance: Clearance, machine: Machine) -> None:
        self.clearance, self.machine = clearance, machine
        self.ready: dict[Value | None, int] = {}
        self.length = 0
        self._issued: Counter[int] = Counter()
        self._busy: set[tuple[str, int]] = set()
        self._stores: list[tuple[Reference, int, int]] = []  # with their trips and their cycles
        # For each place that was loaded or stored: how many stores had been made, and when.
        self._at_hand: dict[object, tuple[int, int]] = {}

    def issue(self, stmt: Stmt, earliest: int = 0) -> int:
        machine, timing = self.machine, _timing_class(stmt)
        cycle = max([earliest, *(self.ready.get(arg, 0) for arg in stmt.args)])
        if not timing:
            self.ready[stmt.result] = cycle
            return cycle
        cycle = cycle if machine["core.in_order"] else 0
        width = min(machine["core.rename_width"], machine["core.issue_width"])
        ports = machine[f"ports.{timing}"].split()
        while self._issued[cycle] == width or all((p, cycle) in self._busy for p in ports):
            cycle += 1
        port = next(port for port in ports if (port, cycle) not in self._busy)
        end = cycle + machine[f"repeat.{timing}"]
        self._busy.update((port, each) for each in range(cycle, end))
        self._issued[cycle] += 1
        self.ready[stmt.result] = cycle + machine[f"latency.{timing}"]
        self.length = max(self.length, end)
        return cycle

    def store(self, store: Reference, trip: int) -> None:
        after = max((cycle for _, _, cycle in self._stores), default=0)
        self._stores.append((store, trip, self.issue(store.stmt, after)))
        self._at_hand[_place(store, trip)] = len(self._stores), self._stores[-1][2]

    def load(self, load: Reference, trip: int) -> None:
        obstacles = [
            (number, cycle)
            for number, (store, then, cycle) in enumerate(self._stores, 1)
            if not self._passes(load, trip, store, then)
        ]
        last, cycle = max(obstacles, default=(0, 0))
        stores_before, ready = self._at_hand.get(_place(load, trip), (-1, 0))
        if stores_before >= last:
            self.ready[load.stmt.result] = ready
        else:
            self.issue(load.stmt, cycle)
        self._at_hand[_place(load, trip)] = len(self._stores), self.ready[load.stmt.result]

    def _passes(self, load: Reference, trip: int, store: Reference, then: int) -> bool:
        if load in self.clearance.loads and store in self.clearance.stores:
            return True
        if not load.stream or load.stream is not store.stream:
            return False
        apart = load.offset - store.offset + (trip - then) * load.stream.step
        return not -load.access.size < apart < store.access.size


def _place(reference: Reference, trip: int) -> object:
    if stream := reference.stream:
        return stream, reference.offset + trip * stream.step, reference.access.size
    return reference, trip


def _timing_class(stmt: Stmt) -> str:
    """Empty for what usually takes no instruction."""
    if isinstance(stmt, Load | Store):
        return "f" * stmt.access.type.is_float + ("load" if stmt.result else "store")
    if not isinstance(stmt, Assign):
        return "branch"
    op, type = stmt.op, stmt.result.type
    if op == "copy":
        return ""
    if type.is_float or stmt.args[0].type.is_float:
        return f"f{op}{type.bits}" if op in ("div", "sqrt") else _FLOAT_CLASSES.get(op, "fmove")
    number = integer(stmt.args[-1])
    if op in ("div", "rem") and number is None:
        return f"div{type.bits}"
    if op in ("mul", "mulh", "div", "rem") and not is_power_of_two(number or 0):
        return "mul"
    return "" if op == "convert" else "alu"

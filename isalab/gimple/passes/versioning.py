"""Run-time disambiguation, after Volkov: compile a loop twice, and let a check choose.

The fast copy is unrolled N + 1 times into one block, and its accesses are marked as cleared. So the
scheduler may move a load ahead of the stores of N iterations, and no further, since the block ends
there. Trips that do not fill a turn are done first, one by one, so no load is speculative. The slow
copy is the loop as it was, and later passes treat it like any other.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, reduce

from isalab.alias.ranges import METHODS, PAGE
from isalab.diagnostics import Origin
from isalab.flow import Loop
from isalab.gimple import estimate
from isalab.gimple.alias import Aliases, is_volatile
from isalab.gimple.build import Builder, constant
from isalab.gimple.cfg import (
    absorb_followers,
    copy_blocks,
    flow_of,
    funnel,
    normalise_loops,
    results,
    size,
    tidy,
)
from isalab.gimple.clearance import Clearance, clear
from isalab.gimple.evolution import Count, Evolution
from isalab.gimple.guards import Guard
from isalab.gimple.ir import Assign, Block, Branch, Function, Load, Store, Var
from isalab.gimple.passes.unroll import FACTOR, unroll_counted
from isalab.gimple.references import References, Stream, reads_and_writes
from isalab.gimple.ssa import rename
from isalab.gimple.types import Type
from isalab.options import Option, Options, declare
from isalab.passes import Context, Machine, Pass

METHOD = declare(
    Option(
        "runtime-alias",
        "Check on entry to a loop that its loads can go ahead of its stores, by this method.",
        ("off",) * 4,
        choices=("off", *METHODS, "range"),
    )
)
MODULUS = declare(
    Option(
        "alias-modulus",
        "Run-time alias checks trust only this much of an address, as pages may be shared.",
        (str(PAGE),) * 4,
        choices=(str(PAGE), "none"),
    )
)
UNTUNED = "inorder4"  # whoever asks for checks, and names no machine, has one that needs them
MAX_TURN = 128  # statements: the scheduler reorders no more at once
MAX_GUARDS = 12
USUAL_TRIPS = 32  # of a loop that is counted only at run time
LEAST_GAIN = 1.08  # a smaller one is within the estimate's error


class _Declined(Exception):
    """With the reason."""


@dataclass
class Plan:
    loop: Loop[Block]
    count: Count
    times: int
    clearance: Clearance
    guards: list[Guard]


def _version_loops(fn: Function, context: Context) -> None:
    flow = normalise_loops(fn)
    inner = [loop for loop in flow.loops if not loop.children and reads_and_writes(loop)]
    if not inner:
        return
    evolution, aliases, plans = Evolution(fn, flow), Aliases(fn, context), []
    for loop in inner:
        try:
            plans.append(Planner(References(loop, evolution, aliases), evolution, context).plan())
        except _Declined as reason:
            context.remarks.missed(_origin(loop), f"no run-time check: {reason}")
    if plans:
        rename(fn, [var for plan in plans for var in _version(fn, plan, evolution)])
        predecessors = flow_of(fn).editable_predecessors()
        for plan in plans:
            absorb_followers(plan.loop.header, predecessors)
        tidy(fn)


class _Versioning(Pass[Function]):
    def is_enabled(self, options: Options) -> bool:
        return options[METHOD.name] != "off"


version_loops = _Versioning(METHOD.name, METHOD.help, _version_loops, True, False)


def _origin(loop: Loop[Block]) -> Origin:
    return loop.latches[0].terminator.origin


@cache
def _machine(load: Callable[[str], Machine], name: str) -> Machine:
    return load(name)


class Planner:
    """Decides what to check in one loop, if anything, and says why."""

    def __init__(self, references: References, evolution: Evolution, context: Context) -> None:
        self.references, self.loop, self.remarks = references, references.loop, context.remarks
        self.count = _count(self.loop, evolution)
        options = context.options
        self.method, modulus = str(options[METHOD.name]), options[MODULUS.name]
        self.modulus = None if self.method == "range" or modulus == "none" else int(modulus)
        self.machine_name = str(options.get("tune") or UNTUNED)
        assert context.load_machine
        self.machine = _machine(context.load_machine, self.machine_name)
        self.times = int(options[FACTOR.name])
        while self.times > 2 and self.times * size(self.loop.blocks) > MAX_TURN:
            self.times //= 2

    def plan(self) -> Plan:
        if self.count.trips and self.count.trips < self.times:
            raise _Declined(f"it has only {self.count.trips} trips")
        checked = self._checkable()
        slow, fast = self._cycles([]), self._cycles(checked)
        prediction = f"{self.times} trips should take {{}} cycles on {self.machine_name}"
        if slow < fast * LEAST_GAIN:
            raise _Declined(f"{prediction.format(slow)} as it is, and {fast} with a check")
        for stream in checked[::-1]:
            others = [each for each in checked if each is not stream]
            if self._cycles(others) <= fast:
                self._leave_out(stream, "moving it would gain nothing")
                checked = others
        clearance = self._clear(checked)
        guards = self._guards(clearance)
        if len(guards) > MAX_GUARDS:
            raise _Declined(f"it would take {len(guards)} checks; the limit is {MAX_GUARDS}")
        cost = sum(guard.cost for guard in guards)
        if (saved := (slow - fast) * ((self.count.trips or USUAL_TRIPS) // self.times)) <= cost:
            raise _Declined(f"it would take {cost} operations to save about {saved} cycles")
        self.remarks.applied(
            _origin(self.loop),
            f"a check of {cost} operations picks a copy of this loop whose loads go ahead of the "
            f"stores of N = {self.times - 1} iterations; {prediction.format(fast)}, not {slow}",
        )
        for guard in guards:
            self.remarks.applied(guard.pair.loads[0].stmt.origin, f"checked at run time: {guard}")
        return Plan(self.loop, self.count, self.times, clearance, guards)

    def _checkable(self) -> list[Stream]:
        """The streams of loads that need a check, and might pass it."""
        references = self.references
        streams = [load.stream for load in references.loads if load.stream]
        guards = self._guards(self._clear(streams))
        checked = dict.fromkeys(guard.pair.source for guard in guards)
        for guard in guards:
            if not guard.can_pass(self.count.trips or self.times):
                self._leave_out(guard.pair.source, f"it could never pass, as {guard}")
                checked.pop(guard.pair.source, None)
        if checked:
            return list(checked)
        if guards:
            raise _Declined("it could never pass")
        proved = self._clear([])
        if len(proved.loads + proved.stores) == len(references.all):
            raise _Declined("its loads are proved independent of its stores")
        if all(each.stream for each in references.all):
            raise _Declined("the loads that cannot move do read what was just stored")
        raise _Declined("the addresses that are in doubt do not advance by a constant step")

    def _leave_out(self, stream: Stream, reason: str) -> None:
        self.remarks.missed(stream.loads[0].stmt.origin, f"this load is not checked: {reason}")

    def _clear(self, checked: list[Stream]) -> Clearance:
        return clear(self.references, self.times - 1, checked)

    def _guards(self, clearance: Clearance) -> list[Guard]:
        return [Guard(pair, self.method, self.times - 1, self.modulus) for pair in clearance.pairs]

    def _cycles(self, checked: list[Stream]) -> int:
        return estimate.cycles(self.references, self._clear(checked), self.times, self.machine)


def _count(loop: Loop[Block], evolution: Evolution) -> Count:
    """Its trips, if it has the shape that the fast copy needs."""
    stmts = [stmt for block in loop.blocks for stmt in block.stmts if stmt is not block.terminator]
    if not all(isinstance(stmt, Assign | Load | Store) for stmt in stmts):
        raise _Declined("it makes a call or copies a struct")
    if any(map(is_volatile, stmts)):
        raise _Declined("it has a volatile access")
    if sum(len(block.successors) > 1 for block in loop.blocks) > 1:
        raise _Declined("its body branches, and a load that moved up might read what it should not")
    if len(loop.blocks) > 1:
        raise _Declined("it is not one block that ends in its test, as most loops are from -O1")
    if not (count := evolution.counts.get(loop)):
        raise _Declined("its trips cannot be counted first")
    if 2 * len(stmts) > MAX_TURN:
        raise _Declined(f"its body has {len(stmts)} statements; the limit is {MAX_TURN // 2}")
    return count


def _version(fn: Function, plan: Plan, evolution: Evolution) -> list[Var]:
    """Make the two copies, and give the variables that are then assigned in both."""
    loop, body = plan.loop, plan.loop.header
    preheader, copied = evolution.flow.preheader(loop), results(loop.blocks)
    # The check belongs to the loop's line but to no column, which tells it apart in a profile.
    code = Builder(fn, _origin(loop)._replace(column=0))
    outcomes = [each for guard in plan.guards for each in guard.emit(evolution, plan.count, code)]
    is_safe = reduce(lambda a, b: code.emit("and", Type.I32, a, b), outcomes)
    code.append_to(_earliest_place(code, loop, evolution))
    slow = copy_blocks(fn, loop.blocks)[body]
    fast = funnel(fn, [preheader], body)
    zero = constant(0, Type.I32)
    preheader.stmts[-1] = Branch(None, [is_safe, zero], code.origin, [fast, slow], "ne")
    _hoist_invariant_loads(plan, fast, evolution)
    trips = unroll_counted(fn, loop, fast, plan.count, plan.times, evolution)
    plan.clearance.mark(trips)
    return copied


def _hoist_invariant_loads(plan: Plan, entry: Block, evolution: Evolution) -> None:
    """Their check covers all the trips, so if it covers all the stores, they are done once."""
    body, (loads, stores, _) = plan.loop.header, plan.clearance
    if len(stores) == sum(isinstance(stmt, Store) for stmt in body.stmts):
        # A loop may have just one trip, for which the order of the body is all that is known.
        for load in (each for each in loads if each.position < stores[0].position):
            if all(evolution.is_invariant(arg, plan.loop) for arg in load.stmt.args):
                body.stmts.remove(load.stmt)
                entry.stmts.insert(-1, load.stmt)


def _earliest_place(code: Builder, loop: Loop[Block], evolution: Evolution) -> Block:
    """Ahead of all the loops round this one that do not change what the code reads."""
    operands = [arg for stmt in code.stmts for arg in stmt.args]
    while (outer := loop.parent) and all(evolution.is_invariant(a, outer) for a in operands):
        loop = outer
    return evolution.flow.preheader(loop)

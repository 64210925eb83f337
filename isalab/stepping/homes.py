"""Where each local variable is at each instruction of a function.

The compiler writes no debugging information for this, so the function is generated once more, and
watched. Ahead of register allocation, an insn that sets a variable's pseudo is an assignment to
it. The variable then stays in that pseudo's home until something else is put there. That holds
only if no pass has moved or shared code, so it is asked of unoptimised code alone.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from isalab.flow import reverse_postorder
from isalab.isa.expr import Reg
from isalab.rtl.ir import INCOMING, SPILL, Block, Function, Insn, Pseudo


class Constant(NamedTuple):
    """The value of a variable that was last set to a number, and so need be kept nowhere."""

    bits: int


Place = Reg | int | Constant  # an int is a distance from where the stack pointer was on entry
Places = dict[str, Place]  # by variable; its Constant is under its name and AS_CONSTANT
AS_CONSTANT = "="


class Step(NamedTuple):
    """An insn as it was ahead of allocation."""

    insn: Insn
    source: Reg | None  # if it is a copy
    reads: list[Reg]
    writes: dict[Reg, str]  # each with the variable that it assigns, if any


@dataclass
class Homes:
    insns: list[Insn]
    places: list[Places]  # ahead of each of those
    slots: dict[str, int]  # of what lives in the frame all along


def watch(stages: Iterator[tuple[str, Function]]) -> Homes:
    """`stages` gives a function after each RTL pass, from expansion on."""
    _, fn = next(stages)
    steps = {block: [*map(_step, block.insns)] for block in reverse_postorder(fn.blocks[0])}
    edges = {block: list(block.successors) for block in steps}
    constants = {reg: Constant(bits) for reg, bits in fn.constants.items() if isinstance(bits, int)}
    for reg in (reg for insn in fn.insns() for reg in insn.defs if isinstance(reg, Pseudo)):
        reg.name = str(reg.number)  # a spill slot is named after its pseudo
    deque(stages, maxlen=0)
    flow = _Flow(fn, steps, edges, constants)
    slots = {name[1:].rpartition(".")[0]: flow.distance(name) for name in fn.frame}
    insns, places = [*fn.insns()], [each for block in fn.blocks for each in flow.places(block)]
    arguments = flow.arguments()
    for index, insn in enumerate(takewhile(lambda each: each.origin == fn.origin, insns)):
        places[index] = arguments | places[index]  # in the prologue they are where they came
        arguments = {name: at for name, at in arguments.items() if at not in insn.overwrites}
        if insn in flow.step_of and not insn.is_move:
            break
    return Homes(insns, places, slots)


def _step(insn: Insn) -> Step:
    writes = {reg: reg.name * isinstance(reg, Pseudo) for reg in insn.overwrites}
    return Step(insn, insn.uses[0] if insn.is_move else None, list(insn.uses), writes)


def _shared(a: Places, b: Places) -> Places:
    return {name: place for name, place in a.items() if b.get(name) == place}


class _Flow:
    """Follows variables through the steps, once the function is finished."""

    def __init__(
        self,
        fn: Function,
        steps: Mapping[Block, list[Step]],
        edges: Mapping[Block, list[Block]],
        constants: Mapping[Reg, Constant],
    ) -> None:
        self.fn, self.steps, self.edges, self.constants = fn, steps, edges, constants
        self.step_of = {step.insn: step for each in steps.values() for step in each}
        self.final = set(fn.insns())
        self.has_spills = any(home.kind != "register" for home in fn.homes.values())
        # Pseudos that were merged have the very same Home.
        numbers = {name: name.split(".")[1] for name in fn.frame if name.startswith(SPILL)}
        self.spilled = {
            id(fn.homes[int(number)]): self.distance(name)
            for name, number in numbers.items()
            if number.isdecimal() and fn.homes[int(number)].kind == "frame"
        }
        self.live: dict[Insn, set[Reg]] = {}  # after each
        self.before: dict[Insn | Block, Places] = {}
        self.after: dict[Insn | Block, Places] = {}
        self._find_live()
        self._find_places()

    def distance(self, name: str) -> int:
        return self.fn.offsets[name] - self.fn.offsets[INCOMING]

    def home(self, reg: Reg) -> Place | None:
        if not isinstance(reg, Pseudo):
            return reg
        home = self.fn.homes.get(reg.number)
        return home.register if home and home.kind == "register" else self.spilled.get(id(home))

    def arguments(self) -> Places:
        """Those that arrive in registers are there from the start."""
        places: Places = {}
        for _, source, _, writes in next(iter(self.steps.values())):
            if not source or isinstance(source, Pseudo):
                break
            places |= {name: source for name in writes.values() if name}
        return places

    def _happens(self, step: Step, live: set[Reg]) -> bool:
        """Whether its result is sure to be there. An insn that is gone may have been useless."""
        if step.insn in self.final or not live.isdisjoint(step.writes):
            return True
        homes = [*map(self.home, step.writes)]  # a copy to the frame has become a store
        return bool(step.source and isinstance(homes[0], int) and homes != [self.home(step.source)])

    def _find_live(self) -> None:
        on_entry: dict[Block, set[Reg]] = {block: set() for block in self.steps}
        is_changed = True
        while is_changed:
            is_changed = False
            for block, steps in reversed([*self.steps.items()]):
                live = set[Reg]().union(*(on_entry[each] for each in self.edges[block]))
                for step in reversed(steps):
                    self.live[step.insn] = live
                    if self._happens(step, live):
                        live = live.difference(step.writes).union(step.reads)
                is_changed |= live != on_entry[block]
                on_entry[block] = live

    def _find_places(self) -> None:
        self.before[next(iter(self.steps))], is_changed = self.arguments(), True
        while is_changed:
            is_changed = False
            for block, steps in self.steps.items():
                places = self.before[block]
                for step in steps:
                    self.before[step.insn] = places
                    places = self.after[step.insn] = self._across(step, places)
                self.after[block] = places
                for successor in self.edges[block]:
                    known = self.before.get(successor)
                    self.before[successor] = places if known is None else _shared(known, places)
                    is_changed |= self.before[successor] != known

    def _across(self, step: Step, places: Places) -> Places:
        live, source = self.live[step.insn], step.source
        for reg, variable in step.writes.items():
            home, stale = self.home(reg), (variable, variable + AS_CONSTANT)
            is_idle = source is not None and home == self.home(source)
            places = {n: p for n, p in places.items() if n not in stale and (is_idle or p != home)}
            if variable and reg in self.constants:
                places[variable + AS_CONSTANT] = self.constants[reg]
            is_held = is_idle and (source in live or not isinstance(source, Pseudo))
            if variable and home is not None and (is_held or self._happens(step, live)):
                places[variable] = home
        if self.has_spills:  # a reload may take any register that is not in use
            busy = set(map(self.home, live))
            places = {n: p for n, p in places.items() if not isinstance(p, Reg) or p in busy}
        return places

    def places(self, block: Block) -> Iterator[Places]:
        """At an insn that was added later, only what holds on both sides of it is known."""
        earlier, lost = self.before.get(block, {}), set()
        laters, later = [], self.after.get(block, {})
        for insn in reversed(block.insns):
            later = self.before.get(insn, later)
            laters.append(later)
        for insn, later in zip(block.insns, reversed(laters), strict=True):
            step = self.step_of.get(insn)
            known = later if step else _shared(earlier, later)
            yield {name: place for name, place in known.items() if place not in lost}
            if step:  # a variable that it sets in the frame is yet to be stored there
                assigned, now = step.writes.values(), self.after[insn].items()
                earlier = {n: p for n, p in now if not (isinstance(p, int) and n in assigned)}
            elif not self.has_spills:
                lost.update(insn.defs)  # as when the epilogue restores a register

"""Where each local variable is at each instruction of a function.

The compiler writes no debugging information for this, so the function is generated once more, and
watched. Ahead of register allocation, an insn that sets a variable's pseudo is an assignment to
it. The variable then stays in that pseudo's home until something else is put there. That holds
only if no pass has moved or shared code, so it is asked of unoptimised code alone.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from isalab.flow import reverse_postorder
from isalab.isa.expr import Reg
from isalab.rtl.ir import INCOMING, Block, Function, Insn, Pseudo
from isalab.rtl.liveness import Liveness, step_back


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
    writes: list[tuple[Reg, str]]  # each with the variable that it assigns, if any
    live: set[int]  # registers, after it


@dataclass
class Homes:
    insns: list[Insn]
    places: list[Places]  # ahead of each of those
    slots: dict[str, int]  # of what lives in the frame all along


def watch(stages: Iterator[tuple[str, Function]]) -> Homes:
    """`stages` gives a function after each RTL pass, from expansion on."""
    _, fn = next(stages)
    steps = _steps(fn)
    constants = {reg: Constant(bits) for reg, bits in fn.constants.items() if isinstance(bits, int)}
    order, edges = reverse_postorder(fn.blocks[0]), {b: list(b.successors) for b in fn.blocks}
    # A spill slot is named after its pseudo.
    for reg in {reg for insn in fn.insns() for reg in insn.defs if isinstance(reg, Pseudo)}:
        reg.name = str(reg.number)
    for _ in stages:
        pass
    flow = _Flow(fn, steps, constants)
    flow.solve(order, edges)
    slots = {name[1:].rpartition(".")[0]: flow.distance(name) for name in fn.frame}
    insns, places = [*fn.insns()], [each for block in fn.blocks for each in flow.places(block)]
    arguments = flow.before[order[0]]
    for index, insn in enumerate(takewhile(lambda each: each.origin == fn.origin, insns)):
        places[index] = arguments | places[index]  # in the prologue they are where they came
        arguments = {name: at for name, at in arguments.items() if at not in insn.overwrites}
        if insn in flow.assigned and not insn.is_move:
            break
    return Homes(insns, places, slots)


def _steps(fn: Function) -> dict[Block, list[Step]]:
    on_exit, steps = Liveness(fn).on_exit, {}
    for block in fn.blocks:
        live, found = set(on_exit[block]), []
        for insn in reversed(block.insns):
            writes = [(reg, reg.name * isinstance(reg, Pseudo)) for reg in insn.overwrites]
            found.append(Step(insn, insn.uses[0] if insn.is_move else None, writes, set(live)))
            step_back(live, insn)
        steps[block] = found[::-1]
    return steps


def _shared(a: Places, b: Places) -> Places:
    return {name: place for name, place in a.items() if b.get(name) == place}


class _Flow:
    def __init__(
        self, fn: Function, steps: Mapping[Block, list[Step]], constants: Mapping[Reg, Constant]
    ) -> None:
        self.fn, self.steps, self.constants = fn, steps, constants
        self.final = set(fn.insns())
        self.has_spills = any(home.kind != "register" for home in fn.homes.values())
        # Pseudos that were merged have the very same Home.
        spills = (name for name in fn.frame if name.startswith("@spill."))
        numbers = {name: name.split(".")[1] for name in spills}
        self.spilled = {
            id(fn.homes[int(number)]): self.distance(name)
            for name, number in numbers.items()
            if number.isdecimal() and fn.homes[int(number)].kind == "frame"
        }
        every = (step for each in steps.values() for step in each)
        self.assigned = {step.insn: {name for _, name in step.writes} for step in every}
        self.before: dict[Insn | Block, Places] = {}
        self.after: dict[Insn | Block, Places] = {}

    def distance(self, name: str) -> int:
        return self.fn.offsets[name] - self.fn.offsets[INCOMING]

    def home(self, reg: Reg | int) -> Place | None:
        number = reg.number if isinstance(reg, Reg) else reg
        if number < len(registers := self.fn.backend.isa.registers):
            return registers[number]
        home = self.fn.homes.get(number)
        return home.register if home and home.kind == "register" else self.spilled.get(id(home))

    def arguments(self, entry: Block) -> Places:
        """Those that arrive in registers are there from the start."""
        places: Places = {}
        for _, source, writes, _ in self.steps[entry]:
            if not source or isinstance(source, Pseudo):
                break
            places |= {name: source for _, name in writes if name}
        return places

    def solve(self, order: list[Block], edges: Mapping[Block, list[Block]]) -> None:
        self.before[order[0]], is_changed = self.arguments(order[0]), True
        while is_changed:
            is_changed = False
            for block in order:
                places = self.before[block]
                for step in self.steps[block]:
                    self.before[step.insn] = places
                    places = self.after[step.insn] = self.across(step, places)
                self.after[block] = places
                for successor in edges[block]:
                    known = self.before.get(successor)
                    self.before[successor] = places if known is None else _shared(known, places)
                    is_changed |= self.before[successor] != known

    def across(self, step: Step, places: Places) -> Places:
        source = self.home(step.source) if step.source else None
        for reg, variable in step.writes:
            home = self.home(reg)
            is_idle = home is not None and home == source
            stale = variable, variable + AS_CONSTANT
            places = {n: p for n, p in places.items() if n not in stale and (is_idle or p != home)}
            if variable and reg in self.constants:
                places[variable + AS_CONSTANT] = self.constants[reg]
            # A copy to or from the frame has become a store or a load.
            is_done = step.insn in self.final or is_idle or (step.source and self.has_spills)
            if variable and home is not None and is_done:
                places[variable] = home
        if self.has_spills:  # a reload may take any register that is not in use
            busy = set(map(self.home, step.live))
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
            is_added = insn not in self.before
            known = _shared(earlier, later) if is_added else later
            yield {name: place for name, place in known.items() if place not in lost}
            if not is_added:  # a variable that it sets in the frame is yet to be stored there
                assigned = self.assigned[insn]
                now = self.after[insn].items()
                earlier = {n: p for n, p in now if not (isinstance(p, int) and n in assigned)}
            elif not self.has_spills:
                lost.update(insn.defs)  # as when the epilogue restores a register

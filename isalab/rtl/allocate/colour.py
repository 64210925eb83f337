"""Giving each live range a machine register that none of its neighbours has.

A range with fewer neighbours than registers can always be coloured, so it is set aside, which may
free others. When none is left, the range that is cheapest to spill is set aside in hope. Colours
are then chosen in the reverse order, and a range that finds none is spilled.
"""

import math
from dataclasses import dataclass, field

from isalab.isa.expr import FIRST_PSEUDO, Bank, Reg
from isalab.rtl.allocate.graph import Graph, Node, mask_of
from isalab.rtl.ir import Function

SAVE_AND_RESTORE = 2.0  # what the first use of a callee-saved register costs, in instructions


@dataclass
class Colouring:
    registers: dict[int, Reg] = field(default_factory=dict)  # by the pseudo's number
    spilled: list[Node] = field(default_factory=list)
    saved_at_calls: list[Node] = field(default_factory=list)  # in a register that calls overwrite


class Colourer:
    def __init__(
        self, fn: Function, graph: Graph, registers: list[Reg], first_reload: int, may_split: bool
    ) -> None:
        self.fn, self.nodes = fn, graph.nodes
        self.first_reload = first_reload  # pseudos from this number on came from spilling
        self.may_split = may_split
        backend = fn.backend
        usable = [r for r in registers if r is not fn.frame_base]
        self.order: dict[Bank, list[Reg]] = {
            bank: [reg for reg in usable if reg.bank == bank] for bank in ("int", "float")
        }
        self.bank_masks = {bank: mask_of(regs) for bank, regs in self.order.items()}
        self.unsaved = mask_of(backend.saved)  # callee-saved registers that nothing uses yet
        self.result = Colouring()

    def run(self) -> Colouring:
        for node in reversed(self._set_aside()):
            self._choose(node)
        return self.result

    def _spill_cost(self, node: Node) -> float:
        if node.reg.number >= self.first_reload:
            return math.inf
        if node.reg in self.fn.constants:  # computed again at each use, and no longer where it was
            return node.reads - node.writes
        return node.reads + node.writes

    def _set_aside(self) -> list[Node]:
        nodes, stack = self.nodes, []
        room = {
            number: (self.bank_masks[node.reg.bank] & ~node.forbidden & ~node.clobbered).bit_count()
            - len(node.neighbours)
            for number, node in nodes.items()
        }
        by_price = sorted(
            nodes, key=lambda n: self._spill_cost(nodes[n]) / (len(nodes[n].neighbours) + 1)
        )
        hopefuls = iter(by_price)
        easy = [number for number in reversed(by_price) if room[number] > 0]
        while room:
            number = easy.pop() if easy else next(n for n in hopefuls if n in room)
            del room[number]
            stack.append(nodes[number])
            for other in nodes[number].neighbours:
                if other in room:
                    room[other] += 1
                    if room[other] == 1:
                        easy.append(other)
        return stack

    def _choose(self, node: Node) -> None:
        registers = self.result.registers
        taken = node.forbidden
        wished = 0  # by neighbours that have yet to choose
        for other in node.neighbours:
            if other in registers:
                taken |= 1 << registers[other].number
            elif copies := self.nodes[other].copies:
                wished |= 1 << copies[0][1] if copies[0][1] < FIRST_PSEUDO else 0
        free = self.bank_masks[node.reg.bank] & ~taken
        lasting = free & ~node.clobbered
        is_constant = node.reg in self.fn.constants
        # Each way to hold the value has a price; the first of the cheapest is taken.
        prices = [
            (0.0, lasting & ~self.unsaved),
            (SAVE_AND_RESTORE, lasting),
            (self._split_cost(node), free if self.may_split and not is_constant else 0),
        ]
        price, choices = min(
            ((p, c) for p, c in prices if c), default=(math.inf, 0), key=lambda o: o[0]
        )
        if not choices or (price > self._spill_cost(node) and (is_constant or choices != lasting)):
            self.result.spilled.append(node)
            return
        reg = registers[node.reg.number] = self._prefer(node, choices, wished)
        self.unsaved &= ~(1 << reg.number)
        if node.clobbered >> reg.number & 1:
            self.result.saved_at_calls.append(node)

    def _split_cost(self, node: Node) -> float:
        """A store before each call or wherever the value is set, and a load after each call.

        The load counts double: unlike those of an epilogue, something is waiting for it.
        """
        calls = sum(frequency for _, frequency in node.calls)
        return 2 * calls + min(calls, node.writes) if calls else math.inf

    def _prefer(self, node: Node, choices: int, wished: int) -> Reg:
        """A register that makes a copy needless, or else one that leaves that open to others."""
        machine = self.fn.backend.isa.registers
        for _, other in node.copies:
            reg = machine[other] if other < FIRST_PSEUDO else self.result.registers.get(other)
            if reg and choices >> reg.number & 1:
                return reg
        choices = choices & ~wished or choices
        return next(reg for reg in self.order[node.reg.bank] if choices >> reg.number & 1)

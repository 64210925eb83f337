"""The interference graph: two pseudos are neighbours if they hold different values at one time."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from isalab.isa.expr import FIRST_PSEUDO, Reg
from isalab.rtl.asm_row import AsmRow
from isalab.rtl.ir import Block, Function, Insn
from isalab.rtl.liveness import Liveness


@dataclass(eq=False, slots=True)
class Node:
    """One live range. Sets of machine registers are bit masks."""

    reg: Reg
    neighbours: set[int] = field(default_factory=set)
    forbidden: int = 0  # machine registers that are in use during the range
    clobbered: int = 0  # those that a call within the range overwrites
    calls: list[tuple[Insn, float]] = field(default_factory=list)  # with their frequencies
    reads: float = 0  # how often, by the estimate
    writes: float = 0
    copies: list[tuple[float, int]] = field(default_factory=list)  # how often, and with which

    def absorb(self, other: "Node") -> None:
        self.neighbours |= other.neighbours
        self.forbidden |= other.forbidden
        self.clobbered |= other.clobbered
        self.calls = list(dict([*self.calls, *other.calls]).items())
        self.reads += other.reads
        self.writes += other.writes
        self.copies += other.copies


def mask_of(regs: Iterable[Reg]) -> int:
    return sum({1 << reg.number for reg in regs if reg.number < FIRST_PSEUDO})


class Graph:
    def __init__(self, fn: Function, frequency: dict[Block, float]) -> None:
        self.nodes = {
            reg.number: Node(reg)
            for insn in fn.insns()
            for reg in insn.defs
            if reg.number >= FIRST_PSEUDO
        }
        self.moves: list[tuple[float, Insn]] = []  # between two pseudos
        liveness = Liveness(fn)
        for block in fn.blocks:
            live = {number for number in liveness.on_exit[block] if number >= FIRST_PSEUDO}
            self._scan(block, live, frequency[block])
        self._complete_edges()

    def _complete_edges(self) -> None:
        """The scan notes each edge at one end, and takes no account of banks."""
        floats = {number for number, node in self.nodes.items() if node.reg.bank == "float"}
        for number, node in self.nodes.items():
            if number in floats:
                node.neighbours = node.neighbours & floats
            elif floats:
                node.neighbours = node.neighbours - floats
            for other in node.neighbours:
                self.nodes[other].neighbours.add(number)

    def _scan(self, block: Block, live: set[int], frequency: float) -> None:
        """Walk a block backwards. No machine register is live from one block to the next."""
        nodes, machine = self.nodes, 0
        for insn in reversed(block.insns):
            if insn.is_move:  # its two sides hold one value, so they do not interfere here
                self._note_copy(insn, frequency)
                live.discard(insn.uses[0].number)
                machine &= ~mask_of(insn.uses)
            if len(insn.defs) > 1:  # even a result that nothing reads needs a register of its own
                live.update(reg.number for reg in insn.defs if reg.number >= FIRST_PSEUDO)
                machine |= mask_of(insn.defs)
            if isinstance(insn.row, AsmRow):
                self._keep_apart(insn.row.rivals(insn.operands))
            written = 0
            for reg in insn.defs:
                if reg.number < FIRST_PSEUDO:
                    written |= 1 << reg.number
                else:
                    live.discard(reg.number)
                    node = nodes[reg.number]
                    node.neighbours |= live
                    node.forbidden |= machine
                    node.writes += frequency
            if written:
                for number in live:
                    nodes[number].forbidden |= written
                machine &= ~written
            if insn.linkage and insn.is_call:
                clobbered = mask_of(insn.linkage.clobbers)
                for number in live:
                    nodes[number].clobbered |= clobbered
                    nodes[number].calls.append((insn, frequency))
            for reg in insn.uses:
                if reg.number < FIRST_PSEUDO:
                    machine |= 1 << reg.number
                else:
                    live.add(reg.number)
                    nodes[reg.number].reads += frequency

    def _keep_apart(self, pairs: Iterable[tuple[Reg, Reg]]) -> None:
        for pair in pairs:
            low, high = sorted(reg.number for reg in pair)
            if low >= FIRST_PSEUDO:
                self.nodes[high].neighbours.add(low)
            elif high >= FIRST_PSEUDO:
                self.nodes[high].forbidden |= 1 << low

    def _note_copy(self, move: Insn, frequency: float) -> None:
        ends = move.defs[0].number, move.uses[0].number
        for one, other in ends, ends[::-1]:
            if one >= FIRST_PSEUDO:
                self.nodes[one].copies.append((frequency, other))
        if min(ends) >= FIRST_PSEUDO:
            self.moves.append((frequency, move))

    def coalesce(self, fn: Function) -> dict[int, int]:
        """Merge the two sides of every copy that can be, and tell what went into what."""
        leader: dict[int, int] = {}

        def find(number: int) -> int:
            root = number
            while root in leader:
                root = leader[root]
            while number != root:
                leader[number], number = root, leader[number]
            return root

        old = dict(self.nodes)
        for frequency, move in sorted(self.moves, key=lambda entry: -entry[0]):
            a, b = (self.nodes[find(reg.number)] for reg in (move.defs[0], move.uses[0]))
            # A constant stays by itself, so that it can be computed again rather than spilled.
            if a is b or a.reg in fn.constants or b.reg in fn.constants or move in fn.splits:
                continue
            if b.reg.number not in a.neighbours:
                keep, drop = (a, b) if len(a.neighbours) >= len(b.neighbours) else (b, a)
                self._merge(keep, drop, frequency)
                leader[drop.reg.number] = keep.reg.number
        for node in self.nodes.values():
            others = ((frequency, find(other)) for frequency, other in node.copies)
            node.copies = sorted((c for c in others if c[1] != node.reg.number), reverse=True)
        merged = {number: find(number) for number in list(leader)}
        fn.rename({old[number].reg: self.nodes[root].reg for number, root in merged.items()})
        return merged

    def _merge(self, keep: Node, drop: Node, frequency: float) -> None:
        del self.nodes[drop.reg.number]
        for other in drop.neighbours:
            self.nodes[other].neighbours.discard(drop.reg.number)
            self.nodes[other].neighbours.add(keep.reg.number)
        keep.absorb(drop)
        keep.reg.name = keep.reg.name or drop.reg.name
        keep.reads -= frequency  # the copy itself goes
        keep.writes -= frequency

"""Giving the code its addresses, and repairing the branches that then cannot reach."""

from collections import Counter
from typing import NamedTuple

from isalab.isa.expr import Sym
from isalab.postlink import rows
from isalab.postlink.edits import direct_jump, nop_of
from isalab.postlink.layout import Layout, Part
from isalab.postlink.model import TAIL, Lifted
from isalab.presentation.words import counted
from isalab.rtl.ir import Block, Insn
from isalab.rtl.jumps import opposite_row


class Branch(NamedTuple):
    """A conditional branch of a lifted function, as the layout left it before any repair."""

    function: str
    offset: int  # of the branch, from the start of the code
    distance: int  # in bytes, from the instruction after it
    taken: float  # how often, in the profile

    def fits(self, bits: int) -> bool:
        return -(2 << bits) <= self.distance < 2 << bits


class _Site(NamedTuple):
    part: Part
    block: Block
    position: int

    @property
    def insn(self) -> Insn:
        return self.block.insns[self.position]


class Addresses:
    """Offsets count from the start of the code."""

    def __init__(self, program: Lifted, layout: Layout, is_rearranged: bool) -> None:
        self.program, self.parts, self.isa = program, layout.parts, program.backend.isa
        self.alignment = 4
        self.offsets: dict[str, int] = {}
        self.size = 0
        self.stubs: dict[tuple[Part, Sym], Block] = {}
        self.repairs: Counter[Part] = Counter()
        if is_rearranged:
            sections = program.image.sections
            self.alignment = max(s.alignment for s in sections if s.address in program.image.code)
            for part in self.parts:
                if following := part.routine.falls_into:
                    part.blocks = [*part.blocks, self._stub(part, Sym(following.name))]
        self._assign()
        sites = [
            _Site(part, block, index)
            for part in self.parts
            for block in part.blocks
            for index, insn in enumerate(block.insns)
            if insn.shape.target and insn.row.operands[insn.shape.target].kind == "b"
        ]
        self.branches = [
            Branch(site.part.routine.name, self._place(site), self._distance(site), taken)
            for site in sites
            if (taken := layout.taken.get(site.insn)) is not None
        ]
        self._repair_all(sites)

    def _repair_all(self, sites: list[_Site]) -> None:
        """A repair adds code, which may put other branches out of reach."""
        program = self.program
        while far := [site for site in sites if not self._reaches(site, self._distance(site))]:
            for site in far:
                self._repair(site)
            self._assign()
        program.pass_name = "repair-branches"
        for part, count in self.repairs.items():
            program.applied(part.routine, f"{counted(count, 'branch')} out of reach got a jump")

    def _assign(self) -> None:
        here, start = 0, self.program.image.code.start
        for part in self.parts:
            if part.routine.why_kept:  # it may hold aligned data
                here += (part.routine.start - start - here) % max(self.alignment, 4)
            part.address = self.offsets[part.name] = here
            for block in part.blocks:
                self.offsets[block.label] = here
                here += 4 * len(block.insns)
        self.size = here

    def _place(self, site: _Site) -> int:
        return self.offsets[site.block.label] + 4 * site.position

    def _distance(self, site: _Site) -> int:
        target = rows.target_of(site.insn)
        return self.offsets[target.name] + target.offset - self._place(site) - 4

    def _reaches(self, site: _Site, distance: int) -> bool:
        insn = site.insn
        field = insn.row.operands[insn.shape.target]
        bits = int(self.program.options["offset-bits"])
        if bits and not site.part.routine.why_kept and not -(2 << bits) <= distance < 2 << bits:
            return not rows.jump_of(insn, self.isa).is_conditional and distance + 4 in field.values
        return field.kind == "j" or distance + 4 in field.values

    def _repair(self, site: _Site) -> None:
        part, block, index = site
        insn, target, fn = block.insns[index], rows.target_of(site.insn), part.routine.fn
        jump = rows.jump_of(insn, self.isa)
        if not jump.is_conditional:
            longer = direct_jump(fn, target, insn.linkage, insn)
            if longer.row.operands[longer.shape.target].kind != "j":
                raise self.program.image.refusal(f"a jump in '{part.name}' cannot reach its target")
            block.insns[index] = longer
            return
        if not self.program.options["repair-branches"]:
            raise self.program.image.refusal(
                f"a branch in '{part.name}' must go {abs(self._distance(site)):,} bytes, "
                "which is out of its reach, and repair-branches is off"
            )
        self.repairs[part] += 1
        last = next(each for each in reversed(part.blocks) if each.label in self.offsets)
        to_end = self.offsets[last.label] + 4 * len(last.insns) - self._place(site)
        if self._reaches(site, to_end + 8 * self.repairs[part]):
            # A jump at the end of the part costs nothing when the branch is not taken.
            if (part, target) not in self.stubs:
                self.stubs[part, target] = self._stub(part, target)
                part.blocks = [*part.blocks, self.stubs[part, target]]
            insn.operands[insn.shape.target] = Sym(self.stubs[part, target].label)
        elif (row := opposite_row(insn.row, self.isa)) and not part.routine.why_kept:
            past, after = fn.new_block(), part.blocks.index(block) + 1
            part.blocks[after:after] = [self._stub(part, target), past]
            operands = insn.operands | {insn.shape.target: Sym(past.label)}
            block.insns[index] = Insn(row, operands, insn.origin)
        else:
            raise self.program.image.refusal(f"'{part.name}' is kept, and is too long to repair")

    def _stub(self, part: Part, target: Sym) -> Block:
        fn = part.routine.fn
        stub, jump = fn.new_block(), direct_jump(fn, target, TAIL)
        stub.insns = [jump, *(nop_of(fn) for _ in range(jump.row.delay_slots))]
        return stub

"""Recovering a routine's blocks and edges, or finding why that cannot be done with certainty.

The result is in the form that the compiler's last pass leaves: every word is there, in its order,
and each jump is followed by its delay slot.
"""

from collections import Counter
from itertools import pairwise

from isalab.flow import reverse_postorder
from isalab.isa.expr import Op, Reg, Sym
from isalab.postlink import rows
from isalab.postlink.edits import nop_of
from isalab.postlink.model import RETURN, TAIL, Lifted, Routine
from isalab.profiles import Tables
from isalab.rtl.ir import Block, Function, Insn
from isalab.rtl.jumps import opposite_row


def last_jump(block: Block) -> Insn | None:
    """The jump that ends a block whose delay slots are in place."""
    return next((insn for insn in block.insns[-2:] if insn.shape.jumps), None)


class Recovery:
    def __init__(self, program: Lifted, profile: Tables | None) -> None:
        self.program, self.backend, self.isa = program, program.backend, program.backend.isa
        self.runs = profile["addresses"] if profile else Counter()
        self.taken = profile["jumps"] if profile else Counter()
        self.nop = nop_of(Function("", self.backend))
        self.direct_sites: set[int] = set()  # the last words of calls whose callee is known
        self.gp_relative = {s.name for s in program.pointers.values() if s.part == "gpdword"}

    def recover(self, routine: Routine, following: Routine | None) -> None:
        insns = routine.fn.blocks[0].insns
        routine.fn.count = self.runs[routine.start,]
        routine.why_kept = routine.why_kept or self._doubt(routine, insns)
        if not routine.why_kept:
            blocks = self._blocks(routine, insns)
            routine.why_kept = self._unexplained_code(blocks)
        if not routine.why_kept:
            routine.fn.blocks = list(blocks.values())
            self._connect(routine, blocks)
        routine.falls_into = following if self._runs_off_end(routine, insns) else None

    def _runs_off_end(self, routine: Routine, insns: list[Insn]) -> bool:
        if not routine.why_kept:
            return True  # its blocks tell whether it really does
        for index in reversed(range(len(insns))):
            insn = insns[index]
            if insn.shape.jumps:
                jump, rest = rows.jump_of(insn, self.isa), insns[index + 1 + insn.row.delay_slots :]
                is_padding = all(self._is_padding(each) for each in rest)
                return bool(jump.is_conditional or jump.link or not is_padding)
        return True

    def _is_padding(self, insn: Insn) -> bool:
        return rows.is_nop(insn, self.nop)

    def _doubt(self, routine: Routine, insns: list[Insn]) -> str:
        slots, entered, has_table = set(), set(routine.landings), False
        for index, insn in enumerate(insns):
            if not insn.shape.jumps:
                continue
            jump, target = rows.jump_of(insn, self.isa), insn.operands.get(insn.shape.target)
            if isinstance(target, Sym) and target.name == routine.name:
                entered.add(target.offset)
                if jump.link and target.offset:
                    return "it finds its own address by calling into itself"
            if jump.is_conditional and (jump.link or not opposite_row(insn.row, self.isa)):
                return f"'{insn.row.mnemonic}' cannot be turned round"
            if insn.row.delay_slots:
                slots.add(4 * index + 4)
                if doubt := self._slot_doubt(insn, insns[index + 1 : index + 2], insns):
                    return doubt
            if jump.through and not jump.link and insn not in self.program.hints:
                has_table |= insn.linkage is TAIL
                if self._is_computed(routine, insn, jump.through, insns[:index]):
                    return "it jumps to an address that it computes"
        if slots & entered or any(offset % 4 for offset in entered):
            return "a jump goes into a delay slot, or into the middle of a word"
        if routine.landings and (not has_table or f"{routine.name}.cold" in self.program.routines):
            return "data points to a label inside it, for a jump that may be elsewhere"
        return ""

    def _slot_doubt(self, insn: Insn, slots: list[Insn], insns: list[Insn]) -> str:
        if not slots or slots[0].shape.jumps or slots[0].linkage:
            return "a delay slot is missing, or holds a jump"
        jump, slot = rows.jump_of(insn, self.isa), slots[0]
        if jump.link in slot.uses + slot.defs:
            return "a call's delay slot uses its return address"
        if jump.through in slot.defs:  # the target is then copied to the scratch register
            scratch = self.backend.scratch
            if insn.linkage is RETURN or any(scratch in i.uses + i.defs for i in insns):
                return "a jump's delay slot overwrites its target"
        return ""

    def _is_computed(self, routine: Routine, jump: Insn, reg: Reg, before: list[Insn]) -> bool:
        """Whether the target of a jump is other than a pointer that was loaded or passed in."""
        if jump.linkage is TAIL and reg is not self.backend.callee and not routine.landings:
            return True
        for insn in reversed(before):
            if insn.shape.jumps and not rows.jump_of(insn, self.isa).is_conditional:
                break
            if reg not in insn.defs:
                continue
            value = rows.value_of(insn, self.isa)
            if isinstance(value, Reg):
                reg = value
                continue
            if insn.shape.loads:  # a return address comes from the frame, and not from a table
                return jump.linkage is RETURN and bool(routine.landings) and not insn.memory.object
            if isinstance(value, Op) and value.code == "plus" and len(insn.uses) == 2:
                return jump.linkage is RETURN or routine.name not in self.gp_relative
            is_address = any(isinstance(each, Sym) for each in insn.operands.values())
            return not (is_address or insn.row.timing == "select")
        return False

    def _blocks(self, routine: Routine, insns: list[Insn]) -> dict[int, Block]:
        """By offset, with their successors."""
        leaders = {0, routine.size, *routine.landings}
        for index, insn in enumerate(insns):
            if insn.shape.jumps:
                leaders.add(4 * (index + 1 + insn.row.delay_slots))
                if not insn.linkage:
                    leaders.add(rows.target_of(insn).offset)
        blocks = {}
        for start, stop in pairwise(sorted(leaders)):
            block = blocks[start] = routine.fn.new_block()
            block.insns = insns[start // 4 : stop // 4]
        for start, block in blocks.items():
            last, end = last_jump(block), start + 4 * len(block.insns)
            jump = last and rows.jump_of(last, self.isa)
            if last and not last.linkage:
                block.successors.append(blocks[rows.target_of(last).offset])
            elif last and routine.landings and self._goes_anywhere(last):
                block.successors = [blocks[offset] for offset in routine.landings]
                block.table = f"{routine.name}.table"
            if end in blocks and (not jump or jump.is_conditional or jump.link):
                block.successors.append(blocks[end])
        return blocks

    def _goes_anywhere(self, jump: Insn) -> bool:
        """Whether it is an indirect jump that is no call, no return, and has no hint."""
        return jump.linkage is TAIL and not jump.shape.target and jump not in self.program.hints

    def _unexplained_code(self, blocks: dict[int, Block]) -> str:
        """Code that no edge leads to may be where an unknown jump goes."""
        if not any(map(self._goes_anywhere, filter(None, map(last_jump, blocks.values())))):
            return ""
        lost = set(blocks.values()).difference(reverse_postorder(blocks[0]))
        if all(self._is_padding(insn) for block in lost for insn in block.insns):
            return ""
        return "it has an indirect jump, and code that nothing is known to lead to"

    def _connect(self, routine: Routine, blocks: dict[int, Block]) -> None:
        """Point the branches at labels, and weigh the edges."""
        address = {block: routine.start + offset for offset, block in blocks.items()}
        for block, start in address.items():
            insn, last = last_jump(block), start + 4 * len(block.insns) - 4
            count = self.runs[last - 4 * bool(insn and insn.row.delay_slots),]
            block.weights = [count] * len(block.successors)
            if not insn:
                continue
            if block.table:
                block.weights = [self.taken[last, address[to]] for to in block.successors]
                if rows.jump_of(insn, self.isa).through is not self.backend.callee:
                    insn.linkage = None  # a tail call would go through that register
            elif not insn.linkage:
                insn.operands[insn.shape.target] = Sym(block.successors[0].label)
                if len(block.successors) == 2:
                    taken = min(self.taken[last, address[block.successors[0]]], count)
                    block.weights = [taken, count - taken]
            elif insn.shape.target or insn in self.program.hints:
                self.direct_sites.add(last)

"""Liveness across calls, which relies on no calling convention where the callee is known.

Each routine gets three sets of registers, as bit masks: those that it `changes`, those that its
callers have `wanted` once it returns, and those that it `needs` on entry. They end up in the
linkage of each call and return, where the compiler's own liveness reads them.
"""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from isalab.isa.expr import FIRST_PSEUDO, Reg, Sym
from isalab.isa.table import InstructionSet
from isalab.postlink.frames import is_saved
from isalab.postlink.model import Lifted, Routine
from isalab.rtl.allocate.graph import mask_of
from isalab.rtl.ir import Block, Insn, Linkage

RESULT_REGISTERS = 4  # of each bank, from the first; no ABI here returns a value in more
REGISTERS = (1 << FIRST_PSEUDO) - 1  # the bits above these stand for saves in the frame


class Changes:
    """The registers that each routine may leave changed. None stands for an unknown callee."""

    def __init__(self, program: Lifted) -> None:
        backend = program.backend
        special = (reg for reg in backend.isa.registers if reg.bank == "special")
        self.of: dict[Routine | None, int] = {
            None: mask_of([*backend.clobbered_by_calls, *special])
        }
        self.callers: dict[Routine | None, list[tuple[Routine, int]]] = defaultdict(list)
        for routine in program.routines.values():
            unpreserved, written = ~mask_of([*routine.preserves, backend.sp]), set()
            for insn in routine.fn.insns():
                written.update(insn.defs)
                if insn.linkage and insn.linkage.kind != "return":
                    passed_on = unpreserved if insn.is_call else -1
                    self.callers[program.callee(insn)].append((routine, passed_on))
            if routine.falls_into:
                self.callers[routine.falls_into].append((routine, -1))
            self.of[routine] = mask_of(written - backend.isa.zero_registers) & unpreserved
        pending = list(self.of)
        while pending:
            callee = pending.pop()
            for caller, passed_on in self.callers[callee]:
                if self.of[callee] & passed_on & ~self.of[caller]:
                    self.of[caller] |= self.of[callee] & passed_on
                    pending.append(caller)


class _Step(NamedTuple):
    """A run of plain insns, or one that is more than that."""

    uses: int
    defs: int
    kind: str = ""  # that of its linkage, or "copy" for a save or a restore
    callee: Routine | None = None


class _Solver:
    def __init__(self, program: Lifted) -> None:
        self.program, backend, linux = program, program.backend, program.image.target.linux
        self.changes = Changes(program)
        self.saved = mask_of([*backend.saved, backend.sp])
        self.system = mask_of([backend.sp]) | sum(
            1 << number for number in {linux.number_register, *linux.argument_registers}
        )
        arguments = [reg for bank in backend.arguments.values() for reg in bank]
        self.needs: dict[Routine | None, int] = defaultdict(int)
        self.needs[None] = mask_of([*arguments, backend.callee, backend.sp, backend.ra])
        self.wanted: dict[Routine | None, int] = defaultdict(int)
        self.taken = program.address_taken()
        results = sum((1 << RESULT_REGISTERS) - 1 << r.number for r in backend.results.values())
        self.wanted.update(dict.fromkeys(self.taken, results | self.saved))
        for routine in program.routines.values():
            if routine.may_return_elsewhere:
                self.wanted[routine] = REGISTERS & ~mask_of([backend.callee])
        self.steps = {routine: _steps(routine, program) for routine in program.routines.values()}
        self.live: dict[Block, int] = defaultdict(int)
        self.pending = dict.fromkeys(program.routines.values())
        while self.pending:
            batch = list(self.pending)
            for routine in batch:
                del self.pending[routine]
                needs = self._kept(routine) if routine.why_kept else self._lifted(routine)
                self._need(routine, needs & REGISTERS)

    def _need(self, routine: Routine | None, needs: int) -> None:
        if needs & ~self.needs[routine]:
            self.needs[routine] |= needs
            self.pending.update((caller, None) for caller, _ in self.changes.callers[routine])
            if routine in self.taken:
                self._need(None, needs)

    def _want(self, routine: Routine | None, live: int) -> None:
        if routine and (news := live & self.changes.of[routine] & ~self.wanted[routine]):
            self.wanted[routine] |= news
            self.pending[routine] = None

    def result(self, routine: Routine) -> int:
        """What a routine must leave right. Whatever it never changes stays live in its callers."""
        return self.wanted[routine] & self.changes.of[routine]

    def _lifted(self, routine: Routine) -> int:
        result, live_in, is_moving = self.result(routine), self.live, True
        while is_moving:
            is_moving = False
            for block, steps in self.steps[routine]:
                live = 0
                for successor in block.successors:
                    live |= live_in[successor]
                for uses, defs, kind, callee in steps:
                    if not kind:
                        live = live & ~defs | uses
                    elif kind == "copy":  # saving a register is no reason to set it
                        live = live & ~defs | (uses if live & defs else 0)
                    elif kind == "helper":
                        live |= self.system
                    elif kind == "return":
                        live |= result | uses
                    else:
                        after = live if kind == "call" else result
                        self._want(callee, after)
                        before = (after & ~self.changes.of[callee] | self.needs[callee]) & ~defs
                        live = before | uses | (live if kind == "tail" else 0)
                if live & ~live_in[block]:
                    live_in[block] |= live
                    is_moving = True
        return live_in[routine.fn.blocks[0]]

    def _kept(self, routine: Routine) -> int:
        """With no edges to go by, whatever it reads anywhere is live everywhere."""
        backend = self.program.backend
        ((_, steps),) = self.steps[routine]
        live = self.result(routine)
        for step in steps:
            live |= self.system if step.kind == "helper" else step.uses
            live |= self.needs[step.callee] if step.kind in ("call", "tail") else 0
        for step in steps:
            is_usual_call = step.kind == "call" and step.defs == 1 << backend.ra.number
            self._want(step.callee, live & ~(is_usual_call << backend.callee.number))
        return live & ~_sets_up_gp(routine)

    def linkage(self, insn: Insn, routine: Routine) -> Linkage:
        assert insn.linkage
        kind, callee = insn.linkage.kind, self.program.callee(insn)
        uses, clobbers = self.system, 0
        if kind == "call":
            uses = self.needs[callee] & ~mask_of(insn.defs) | mask_of([self.program.backend.sp])
            clobbers = self.changes.of[callee]
        elif kind == "tail":
            uses = self.needs[callee] | self.result(routine) & ~self.changes.of[callee] | self.saved
        elif kind == "return":
            uses = self.result(routine) | self.saved
        isa = self.program.backend.isa
        return Linkage(kind, _registers(uses, isa), (), _registers(clobbers, isa))


def _sets_up_gp(routine: Routine) -> int:
    """The register in which a routine forms gp, and whose old value it only saves."""
    for insn in routine.fn.insns():
        if any(isinstance(each, Sym) and each.part == "gp_high" for each in insn.operands.values()):
            return mask_of(routine.preserves.intersection(insn.defs))
    return 0


def _steps(routine: Routine, program: Lifted) -> list[tuple[Block, list[_Step]]]:
    """The blocks, and the steps of each, backwards."""
    slots: dict[str, int] = {}
    blocks = []
    for block in reversed(routine.fn.blocks):
        steps = [_Step(0, 0, "tail", routine.falls_into)] if routine.falls_into else []
        read = written = 0
        for insn in reversed(block.insns):
            uses, defs = mask_of(insn.uses[: len(insn.shape.reads)]), mask_of(insn.defs)
            if insn.linkage:
                step = _Step(uses, defs, insn.linkage.kind, program.callee(insn))
            elif insn.memory.object and is_saved(insn):
                slot = slots.setdefault(insn.memory.object, 1 << FIRST_PSEUDO + len(slots))
                step = _Step(slot if defs else uses, defs or slot, "copy")
            else:
                read = (read if routine.why_kept else read & ~defs) | uses
                written |= defs
                continue
            steps += [_Step(read, written), step] if read or written else [step]
            read = written = 0
        blocks.append((block, [*steps, _Step(read, written)]))
    return blocks


@cache
def _registers(mask: int, isa: InstructionSet) -> tuple[Reg, ...]:
    return tuple(reg for reg in isa.registers if mask >> reg.number & 1)


def update_linkages(program: Lifted) -> None:
    """Let every call and return of the lifted routines say what it reads and overwrites."""
    solver, program.has_linkages = _Solver(program), True
    for routine in program.lifted():
        for block in routine.fn.blocks:
            for index, insn in enumerate(block.insns):
                if insn.linkage:
                    linkage = solver.linkage(insn, routine)
                    block.insns[index] = Insn(insn.row, insn.operands, insn.origin, linkage=linkage)

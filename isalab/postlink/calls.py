"""Making indirect calls direct, and removing what only served them.

A position-independent caller loads the callee's address, which the callee then turns into gp. Once
gp is set from a constant instead, and the call is direct, nothing reads that address.
"""

from collections.abc import Iterable

from isalab.flow import predecessors, reverse_postorder
from isalab.isa.expr import Reg, Sym
from isalab.postlink import rows
from isalab.postlink.constants import WORD_LIMIT, build
from isalab.postlink.dead import sweep
from isalab.postlink.edits import direct_jump, tidy
from isalab.postlink.liveness import update_linkages
from isalab.postlink.model import CALL, GOT_SLOT, TAIL, Lifted, Routine
from isalab.postlink.values import State, Value, Values
from isalab.presentation.words import counted
from isalab.rtl.ir import Block, Insn
from isalab.rtl.select import Selector


def make_calls_direct(program: Lifted) -> None:
    """Call known functions directly, without loading their addresses or deriving gp from them."""
    values = Values(program)
    rewriters = [_Rewriter(routine, values) for routine in program.lifted()]
    for each in rewriters:
        each.run()
    update_linkages(program)
    for each in rewriters:
        if each.made_direct:
            program.applied(each.routine, f"{counted(each.made_direct, 'call')} made direct")
        if each.made_direct or each.gp_registers or program.got:
            registers = [program.backend.callee, *each.gp_registers]
            count = sweep(each.routine.fn, registers)
            if count and not program.options["dead-code"]:  # gp may have served only those loads
                count += sweep(each.routine.fn, registers)
            if count := count + len(each.steps):
                tidy(each.routine.fn)
                message = f"{counted(count, 'instruction')} of address loads and gp set-up gone"
                program.applied(each.routine, message)


class _Rewriter:
    def __init__(self, routine: Routine, values: Values) -> None:
        self.routine, self.values, self.program = routine, values, values.program
        self.gp_registers: set[Reg] = set()
        self.made_direct = 0
        self.steps: set[Insn] = set()  # on the way to gp
        self.needs_steps = False  # for a use that is not replaced

    def run(self) -> None:
        """Values are followed until paths join."""
        fn = self.routine.fn
        before = predecessors(fn.blocks)
        at_end: dict[Block, State] = {}
        for block in reverse_postorder(fn.blocks[0]):
            is_only = len(before[block]) == 1
            state = dict(at_end[before[block][0]] if is_only else self.values.always)
            block.insns = [new for old in block.insns for new in self._insn(old, block, state)]
            at_end[block] = state
            if any(len(before[each]) > 1 for each in block.successors):
                self.needs_steps |= _has_terms(state.values())
        if self.needs_steps:
            self.steps.clear()
        for block in fn.blocks if self.steps else ():
            block.insns = [insn for insn in block.insns if insn not in self.steps]

    def _insn(self, insn: Insn, block: Block, state: State) -> list[Insn]:
        if insn.linkage:
            self.needs_steps |= _has_terms(state.values())
            is_table = block.table and insn is block.insns[-1]
            if insn.linkage in (CALL, TAIL) and not insn.shape.target and not is_table:
                insn = self._direct(insn, state)
        elif insn.memory is GOT_SLOT:
            self.gp_registers.add(insn.base)
        has_terms = _has_terms(map(state.get, insn.uses))
        value = self.values.step(insn, state)
        if isinstance(value, frozenset):
            self.steps.add(insn)
            self.gp_registers.update(insn.defs)
        elif has_terms:
            if isinstance(value, int) and (replacement := self._set_gp(insn, value)):
                return replacement
            self.needs_steps = True
        elif value == self.program.gp:  # set from an absolute address, in two steps
            self.gp_registers.update(insn.uses)
        return [insn]

    def _set_gp(self, insn: Insn, gp: int) -> list[Insn]:
        select = Selector(self.routine.fn, insn.origin)
        self.gp_registers.update(insn.defs)
        if not build(select, insn.defs[0], gp, self.program):
            if gp // (gp & -gp) < WORD_LIMIT:  # a word, shifted
                select.set(insn.defs[0], gp)
            else:
                self.program.missed(self.routine, "gp is too long a constant to set outright")
        return select.out

    def _direct(self, insn: Insn, state: State) -> Insn:
        jump, hinted = rows.jump_of(insn, self.program.backend.isa), self.program.hints.get(insn)
        target = Sym(hinted.name) if hinted else jump.through and state.get(jump.through)
        is_known = isinstance(target, Sym) and target.name in self.program.routines
        is_usual = jump.link in (None, self.program.backend.ra)
        if isinstance(target, Sym) and is_known and is_usual and not target.part:
            self.made_direct += 1
            del self.routine.seen_calls[target.name]  # now the insn shows them
            return direct_jump(self.routine.fn, target, insn.linkage, insn)
        self.program.missed(self.routine, "a call stays indirect: its callee may vary", insn.origin)
        return insn


def _has_terms(values: Iterable[Value | None]) -> bool:
    return frozenset in map(type, values)

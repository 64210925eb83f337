"""The copies that allocation leaves: their readers need not wait for them."""

from isalab.isa.expr import Reg
from isalab.passes import Context, register
from isalab.rtl.allocate.even import assignable
from isalab.rtl.asm_row import AsmRow
from isalab.rtl.dead_code import remove_dead_insns
from isalab.rtl.ir import Function, Insn


@register("forward-copies", level=1)
def forward_copies(fn: Function, context: Context) -> None:
    """Read the source of a copy rather than its result, while both hold the same value."""
    has_changed, usable = False, set(assignable(fn.backend, context.options))
    for block in fn.blocks:
        source_of: dict[Reg, Reg] = {}
        kept = []
        for insn in block.insns:
            is_bound = insn.linkage or isinstance(insn.row, AsmRow)
            if source_of and not is_bound and _forward(insn, source_of):
                has_changed = True
            if insn.is_move and insn.uses[0] in (insn.defs[0], source_of.get(insn.defs[0])):
                context.remarks.applied(insn.origin, "a copy is gone: the value is there already")
                continue
            if source_of:
                changed = set(insn.overwrites)
                source_of = {k: v for k, v in source_of.items() if changed.isdisjoint((k, v))}
            if insn.is_move and usable.issuperset((*insn.defs, insn.uses[0])):
                source_of[insn.defs[0]] = insn.uses[0]
            kept.append(insn)
        block.insns = kept
    if has_changed:
        remove_dead_insns(fn)


def _forward(insn: Insn, source_of: dict[Reg, Reg]) -> bool:
    """Rename what an insn reads, but for an operand that it also writes."""
    only_read = (r for r in insn.shape.reads if isinstance(r, str) and r not in insn.shape.writes)
    stale = [(name, reg) for name in only_read if (reg := insn.operands[name]) in source_of]
    for name, reg in stale:
        assert isinstance(reg, Reg)
        insn.set_operand(name, source_of[reg])
    return bool(stale)

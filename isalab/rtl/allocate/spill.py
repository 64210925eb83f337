"""Keeping values in the frame: for their whole life, or only while a call is made."""

from isalab.isa.expr import Reg, Sym
from isalab.rtl.allocate.graph import Node
from isalab.rtl.ir import SPILL, Function, Insn, Memory
from isalab.rtl.select import Selector


def _slot_for(fn: Function, reg: Reg) -> Sym:
    return fn.new_frame_object(f"{SPILL}.{reg.name}" if reg.name else SPILL, 8, 8)


def spill(fn: Function, regs: list[Reg]) -> None:
    """Load each of these just before every use and store it after every change.

    A constant needs no memory: it is computed again instead.
    """
    recipes = {reg: fn.constants.pop(reg) for reg in regs if reg in fn.constants}
    slots = {reg: _slot_for(fn, reg) for reg in regs if reg not in recipes}
    spilled, select = set(regs), Selector(fn, fn.origin)

    def fetch(dest: Reg, reg: Reg) -> None:
        if reg in recipes:
            select.start_with(dest, recipes[reg])
        else:
            select.load(dest, "mem64", slots[reg], Memory(slots[reg].name))

    def put(reg: Reg, source: Reg) -> None:
        select.store("mem64", slots[reg], source, Memory(slots[reg].name))

    def rewrite(insn: Insn) -> None:
        reads = [reg for reg in dict.fromkeys(insn.uses) if reg in spilled]
        writes = [reg for reg in insn.defs if reg in spilled]
        if writes and writes[0] in recipes:
            return
        if insn.is_move and not writes:
            fetch(insn.defs[0], reads[0])
        elif insn.is_move and not reads:
            put(writes[0], insn.uses[0])
        else:
            brief = {reg: fn.new_pseudo_like(reg) for reg in dict.fromkeys(reads + writes)}
            for reg in reads:
                fetch(brief[reg], reg)
            insn.rename(brief)
            select.out.append(insn)
            for reg in writes:
                put(reg, brief[reg])

    for block in fn.blocks:
        for insn in block.insns:
            if spilled.isdisjoint(insn.uses) and spilled.isdisjoint(insn.defs):
                select.out.append(insn)
            else:
                select.origin = insn.origin
                rewrite(insn)
        block.insns = select.take()


def save_around_calls(fn: Function, nodes: list[Node], registers: dict[int, Reg]) -> None:
    """Split these ranges at the calls that overwrite their registers."""
    slots = {node.reg: _slot_for(fn, node.reg) for node in nodes}
    saved_when_set = {n.reg for n in nodes if n.writes < sum(often for _, often in n.calls)}
    crossing: dict[Insn, list[Reg]] = {}
    for node in nodes:
        for call, _ in node.calls:
            if registers[node.reg.number] in call.overwrites:
                crossing.setdefault(call, []).append(node.reg)
    select = Selector(fn, fn.origin)
    for block in fn.blocks:
        for insn in block.insns:
            select.origin = insn.origin
            for reg in crossing.get(insn, ()):
                if reg not in saved_when_set:
                    select.store("mem64", slots[reg], reg, Memory(slots[reg].name))
            select.out.append(insn)
            for reg in insn.defs:
                if reg in saved_when_set:
                    select.store("mem64", slots[reg], reg, Memory(slots[reg].name))
            restored: dict[Reg, Reg] = {}  # a copy may share its source's register
            for reg in crossing.get(insn, ()):
                if (twin := restored.setdefault(registers[reg.number], reg)) is reg:
                    select.load(reg, "mem64", slots[reg], Memory(slots[reg].name))
                else:
                    select.set(reg, twin)
        block.insns = select.take()

"""Finding and changing single insns, for a short pass.

Each change gives the block a new list, so a loop over `fn.insns()` can make them as it goes.
"""

from collections.abc import Mapping

from isalab.diagnostics import NOWHERE, did_you_mean
from isalab.isa.expr import Reg
from isalab.rtl.backend import Backend
from isalab.rtl.ir import UNKNOWN_MEMORY, Block, Function, Insn, Operand, Pseudo
from isalab.rtl.patterns import fits
from isalab.rtl.printer import forms
from isalab.rtl.select import Selector
from isalab.rtl.verify import verify, verify_operands

States = Mapping[Insn, object]


def definition(fn: Function, reg: Operand) -> Insn | None:
    """The insn that sets a pseudo register, if only one does. RTL is not in SSA form."""
    setters = [insn for insn in fn.insns() if reg in insn.defs]
    return setters[0] if len(setters) == 1 and isinstance(reg, Pseudo) else None


def uses(fn: Function, reg: Reg) -> list[Insn]:
    """The insns that read a register, anywhere in the function."""
    return [insn for insn in fn.insns() if reg in insn.uses]


def block_of(fn: Function, insn: Insn) -> Block:
    for block in fn.blocks:
        if insn in block.insns:
            return block
    raise ValueError(f"`{insn}` is not in '{fn.name}'")


def make(fn: Function, mnemonic: str, *values: Operand | str) -> Insn:
    """A new insn, with operands in the order of the dumps. A str names a machine register."""
    isa = fn.backend.isa
    if not (rows := isa.named(mnemonic)):
        hint = did_you_mean(mnemonic, isa.rows_by_mnemonic)
        raise ValueError(f"{isa.name} has no instruction '{mnemonic}'{hint}")
    operands = [_register(fn.backend, v) if isinstance(v, str) else v for v in values]
    for row in rows:
        if len(row.operands) == len(operands) and all(
            getattr(value, "bank", None) == field.bank if field.bank else fits(value, field)
            for field, value in zip(row.operands.values(), operands, strict=True)
        ):
            return Insn(row, dict(zip(row.operands, operands, strict=True)), NOWHERE)
    raise ValueError(f"the operands do not fit {forms(rows)}")


def _register(backend: Backend, name: str) -> Reg:
    if name not in backend.isa.registers_by_name:
        raise ValueError(f"{backend.isa.name} has no register '{name}'")
    return backend.isa.register(name)


def replace(fn: Function, insn: Insn, *new: Insn) -> None:
    """Put some insns in the place of one, which may be among them. New ones take its origin."""
    block = block_of(fn, insn)
    for each in new:
        if each.origin == NOWHERE:
            each.origin = insn.origin
        if insn.memory.is_volatile and each.memory is UNKNOWN_MEMORY and insn not in new:
            each.memory = UNKNOWN_MEMORY._replace(is_volatile=True)
    at = block.insns.index(insn)
    block.insns = [*block.insns[:at], *new, *block.insns[at + 1 :]]


def insert_before(fn: Function, insn: Insn, *new: Insn) -> None:
    replace(fn, insn, *new, insn)


def remove(fn: Function, insn: Insn) -> None:
    replace(fn, insn)


def is_move(fn: Function, insn: Insn) -> bool:
    """Whether this is how the target copies a register."""
    if len(insn.defs) != 1 or not insn.uses or insn.defs[0].bank == "special":
        return False
    select = Selector(fn, insn.origin)
    if insn.defs[0].bank == insn.uses[0].bank:
        select.set(insn.defs[0], insn.uses[0])
    return any(i.is_move and (i.row, i.operands) == (insn.row, insn.operands) for i in select.out)


def states(fn: Function) -> States:
    """What each insn is now, for `settle` to tell which have changed."""
    return {insn: (insn.row, dict(insn.operands)) for insn in fn.insns()}


def settle(fn: Function, before: States) -> None:
    """After changes by hand: work out again what was known of the changed insns, and verify."""
    verify_operands(fn)
    changed = {insn for insn, state in states(fn).items() if before.get(insn) != state}
    for insn in changed:
        insn.refresh()
        insn.is_move = is_move(fn, insn)
    gone = before.keys() - set(fn.insns())
    forget_constants(fn, changed | gone)
    fn.splits -= changed | gone
    verify(fn)


def forget_constants(fn: Function, changed: set[Insn]) -> None:
    """The allocator may compute a constant again, so it must not believe in an old value."""
    doubted: set[Reg] = {reg for insn in changed for reg in insn.defs if isinstance(reg, Pseudo)}
    while doubted:
        for reg in doubted:
            fn.constants.pop(reg, None)
        readers = (insn for insn in fn.insns() if not doubted.isdisjoint(insn.uses))
        doubted = {r for insn in readers for r in insn.defs if r in fn.constants}

"""Saving and restoring two registers with one 128-bit store and one load (He, Lian and Wang).

The two must be of one bank, and their place a multiple of 16 bytes from the stack pointer, which
is aligned to that itself. The rows are found by what they move.
"""

from functools import cache

from isalab.isa.expr import Bank, Hole, Reg
from isalab.isa.table import InstructionSet, Row
from isalab.passes import Context
from isalab.rtl.ir import Function, Insn, Memory, Operand, shape_of
from isalab.rtl.select import Selector

SWITCH = "pair-saves"  # a target that has such rows declares it
FPU_IS_OFF = "kernel-mode"  # the feature that a backend has instead, if that is what prevents it
PAIR_BYTES = 16


@cache
def _row(isa: InstructionSet, bank: Bank, is_store: bool) -> Row:
    return next(
        row
        for row in isa.rows
        if row.feature == SWITCH and bool(shape_of(row).stores) == is_store
        if row.operands[_halves(row)[0]].bank == bank
    )


def _halves(row: Row) -> list[str]:
    """The operands that go with the low address and with the high one."""
    return [part.name for effect in row.effects for part in effect[:2] if isinstance(part, Hole)]


def _offset_operand(row: Row) -> str:
    return next(name for name, operand in row.operands.items() if not operand.bank)


def group_saves(fn: Function, regs: list[Reg], context: Context) -> list[tuple[Reg, ...]]:
    """The registers that a function saves, in pairs where they can be and otherwise singly."""
    singly: list[tuple[Reg, ...]] = [(reg,) for reg in regs]
    banks = [[reg for reg in regs if reg.bank == bank] for bank in ("int", "float")]
    pairs = [pair for bank in banks for pair in zip(bank[::2], bank[1::2], strict=False)]
    if not pairs or not context.options.get(SWITCH):
        return singly
    remarks = context.remarks.under(SWITCH)
    if why := _obstacle(fn, len(pairs)):
        remarks.missed(fn.origin, f"{len(regs)} registers are saved one by one: {why}")
        return singly
    message = f"{2 * len(pairs)} of {len(regs)} saved registers are stored and loaded in pairs"
    remarks.applied(fn.origin, message)
    return [*pairs, *((bank[-1],) for bank in banks if len(bank) % 2)]


def _obstacle(fn: Function, pairs: int) -> str:
    if FPU_IS_OFF in fn.backend.features:
        return "this core makes 128-bit accesses in its FPU, which is off in kernel mode"
    if SWITCH not in fn.backend.features:
        return "this architecture has no 128-bit loads and stores"
    row = _row(fn.backend.isa, "int", True)
    if fn.outgoing_size + PAIR_BYTES * pairs > row.operands[_offset_operand(row)].values[-1]:
        return "the arguments for its calls put them out of a 128-bit store's reach"
    return ""


def move_pair(
    select: Selector, pair: tuple[Reg, ...], offset: int, memory: Memory, is_store: bool
) -> None:
    """Store or load two registers at an offset from the stack pointer."""
    row = _row(select.backend.isa, pair[0].bank, is_store)
    operands: dict[str, Operand] = dict.fromkeys(row.operands, select.backend.sp)
    operands.update(zip(_halves(row), pair, strict=True))
    operands[_offset_operand(row)] = offset
    select.out.append(Insn(row, operands, select.origin, memory))

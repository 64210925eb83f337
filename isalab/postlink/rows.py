"""What the optimiser asks of an instruction, answered from its row in the table."""

from functools import cache
from typing import NamedTuple

from isalab.isa.evaluate import instantiate
from isalab.isa.expr import GOTO, MEMORY_SIZES, SYSCALL, Expr, Hole, Op, Reg, Sym
from isalab.isa.table import Format, InstructionSet, Row
from isalab.rtl.ir import Insn, shape_of
from isalab.rtl.spellings import why_unselectable

# Stands for a word that is no instruction, or that must not be taken for one.
WORD = Row(".4byte word", Format("word:x32")(), "system", "pass")
WORD.registers = []


class Jump(NamedTuple):
    is_conditional: bool
    link: Reg | None  # gets the return address
    through: Reg | None  # holds the target


def jump_of(insn: Insn, isa: InstructionSet) -> Jump:
    registers = tuple(item for item in insn.operands.items() if isinstance(item[1], Reg))
    return _jump(insn.row, registers, isa)


@cache
def _jump(row: Row, registers: tuple[tuple[str, Reg], ...], isa: InstructionSet) -> Jump:
    effects = instantiate(row.effects, dict(registers), 0, isa)
    always = [effect.value for effect in effects if effect.dest == GOTO and effect.when == 1]
    link = next((effect.dest for effect in effects if isinstance(effect.dest, Reg)), None)
    return Jump(not always, link, next((to for to in always if isinstance(to, Reg)), None))


def target_of(insn: Insn) -> Sym:
    """Where a direct jump goes."""
    target = insn.operands[insn.shape.target]
    assert isinstance(target, Sym)
    return target


class Access(NamedTuple):
    """The operands of a plain load or store."""

    value: str
    base: str
    offset: str


@cache
def access_of(row: Row) -> Access | None:
    """None unless all that the row does is to move a register from or to base + offset."""
    if len(row.effects) != 1:
        return None
    dest, source, _ = row.effects[0]
    while isinstance(source, Op) and source.code.startswith("sext"):
        source = source.args[0]
    for value, place in (dest, source), (source, dest):
        match value, place:
            case Hole(name), Op(code, (Op("plus", (Hole(base), Hole(offset))),)):
                if code in MEMORY_SIZES and not row.operands[offset].bank:
                    return Access(name, base, offset)
    return None


@cache
def calls_system(row: Row) -> bool:
    return any(effect.dest == SYSCALL for effect in row.effects)


@cache
def is_fence(row: Row) -> bool:
    """Whether nothing may move past it, as it matters in a way that its meaning does not say.

    Such are barriers, locked and unaligned accesses, and the floating-point control register.
    """
    shape = shape_of(row)
    if shape.loads or shape.stores:
        return not access_of(row) and row.timing not in ("fload", "fstore")
    is_special = any(isinstance(r, Reg) and r.bank == "special" for r in shape.reads + shape.writes)
    return row.timing == "system" or (is_special and not row.timing.endswith("hilo"))


@cache
def is_unfamiliar(row: Row) -> bool:
    """Whether it is a user's own, and could break what passes take for granted of memory."""
    shape = shape_of(row)
    return row.is_own and bool(shape.loads or shape.stores or why_unselectable(row))


@cache
def may_raise_flags(row: Row) -> bool:
    return row.timing.startswith(("fadd", "fmul", "fma", "fdiv", "fsqrt", "fcompare", "fconvert"))


def value_of(insn: Insn, isa: InstructionSet) -> Expr | None:
    """What an insn puts in its one register, if that is all it does."""
    effects = instantiate(insn.row.effects, insn.operands, 0, isa)
    is_plain = len(effects) == 1 and isinstance(effects[0].dest, Reg) and effects[0].when == 1
    return effects[0].value if is_plain else None


def is_nop(insn: Insn, nop: Insn) -> bool:
    return insn.row is nop.row and insn.operands == nop.operands

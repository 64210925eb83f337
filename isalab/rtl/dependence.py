"""Which insns must keep their order."""

from isalab.isa.expr import Hole, Op
from isalab.rtl.ir import SAVED, SPILL, Insn


def offset_of(insn: Insn) -> int | None:
    """The constant that a load, store or add adds to its base, if that is all it adds."""
    if insn.row.is_own:  # it may scale the constant, or do anything else with it
        return None
    constants = [value for value in insn.operands.values() if isinstance(value, int)]
    registers = 2 if insn.shape.stores else 1
    return constants[0] if len(constants) == 1 and len(insn.uses) == registers else None


def is_sum(insn: Insn) -> bool:
    """Whether all that it does is to add two operands."""
    match insn.row.effects:
        case [(_, Op("plus", (Hole(), Hole())), 1)]:
            return True
    return False


def step_of(insn: Insn) -> int | None:
    """How far an insn advances a register in place, if that is all it does."""
    return offset_of(insn) if is_sum(insn) and insn.defs == insn.uses else None


def may_conflict(a: Insn, b: Insn, same_base: bool) -> bool:
    """Whether an access to memory must stay ahead of a later one.

    `same_base` says that their base registers hold the same value.
    """
    one, other = a.memory, b.memory
    if one.is_volatile and other.is_volatile:
        return True
    if not (a.shape.stores or b.shape.stores) or one.is_constant or other.is_constant:
        return False
    if one.cleared and one.cleared == other.cleared and not b.shape.stores:
        return False
    if one.object != other.object:
        # No pointer leads to a spill slot or a saved register.
        private = any(m.object.startswith((SPILL, SAVED)) for m in (one, other))
        if private or (one.object and other.object):
            return False
    # Types only tell that a load cannot read an earlier store: a later one may reuse the memory.
    # And they count for nothing within what is plainly one object.
    is_one_object = same_base or (one.object and other.object)
    if not (b.shape.stores or is_one_object) and "" != one.alias_class != other.alias_class != "":
        return False
    first, second = offset_of(a), offset_of(b)
    if same_base and first is not None and second is not None:
        return -_width(a) < first - second < _width(b)
    return True


def _width(insn: Insn) -> int:
    return insn.shape.loads or insn.shape.stores


def touches_memory(insn: Insn) -> bool:
    return bool(_width(insn))

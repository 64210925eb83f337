"""The rules that RTL keeps from pass to pass."""

from collections import Counter

from isalab.diagnostics import InternalError
from isalab.flow import reverse_postorder
from isalab.isa.expr import FIRST_PSEUDO, Expr, Reg, Sym
from isalab.rtl.ir import Block, Function, Insn, Pseudo
from isalab.rtl.liveness import Liveness
from isalab.rtl.patterns import fits
from isalab.rtl.printer import effects_of, insn_text
from isalab.rtl.spans import OF_MODE, WORD, Span, hull, span_of, within


def verify(fn: Function) -> None:
    """Raise InternalError at the first broken rule."""
    known = set(fn.blocks)
    for block in fn.blocks:
        if not known.issuperset(block.successors):
            raise InternalError(f"{block.label} goes to a block that is not in the function")
        _check_exit(fn, block)
        for insn in block.insns:
            _check_operands(fn, block, insn)
    if unset := [n for n in Liveness(fn).on_entry[fn.blocks[0]] if n >= FIRST_PSEUDO]:
        raise InternalError(f"register {min(unset)} may be read before it is set")
    _check_extension(fn)


def _fault(fn: Function, block: Block, insn: Insn, message: str) -> InternalError:
    index = block.insns.index(insn)
    lines = [
        f"{'>' if each is insn else ' '} {insn_text(each, fn.backend.isa)}"
        for each in block.insns[max(index - 4, 0) : index + 3]
    ]
    return InternalError("\n".join([message, f"{block.label}:", *lines]))


def _check_operands(fn: Function, block: Block, insn: Insn) -> None:
    for name, operand in insn.row.operands.items():
        value = insn.operands[name]
        if operand.bank and not (isinstance(value, Reg) and value.bank == operand.bank):
            raise _fault(fn, block, insn, f"'{name}' must be a register of the {operand.bank} bank")
        if not operand.bank and not fits(value, operand):
            raise _fault(fn, block, insn, f"'{name}' does not fit its field")


def _check_exit(fn: Function, block: Block) -> None:
    exits = [insn for insn in block.insns if insn.shape.jumps and not insn.is_call]
    if not exits:
        if len(block.successors) > 1:
            raise InternalError(f"{block.label} has several successors and no branch")
        return
    last = exits[0]
    if len(block.insns) - 1 - block.insns.index(last) not in (0, last.row.delay_slots):
        raise _fault(fn, block, last, "a jump is in the middle of its block")
    if last.shape.target and not last.linkage:
        labels = [Sym(successor.label) for successor in block.successors[:1]]
        if labels != [last.operands[last.shape.target]]:
            raise _fault(fn, block, last, "a jump does not go to its block's first successor")


def _check_extension(fn: Function) -> None:
    """Whatever sets a pseudo of 32 bits or fewer must leave it sign-extended, provably."""
    sets_left = Counter(reg for insn in fn.insns() for reg in insn.defs)
    so_far: dict[Reg, Span] = {}
    special: dict[Expr, Span] = {}  # HI and LO are read soon after they are set
    for block in reverse_postorder(fn.blocks[0]):
        for insn in block.insns:
            dest = insn.defs[0] if len(insn.defs) == 1 else None
            # A pseudo that is set again further on, as in a loop, is known only by its mode.
            known = {r: so_far[r] for r in insn.uses if r in so_far and sets_left[r] <= (r is dest)}
            if any(reg.bank == "special" for reg in insn.defs):
                effects = effects_of(insn, fn.backend.isa)
                special.update((each.dest, span_of(each.value, known)) for each in effects)
            if not isinstance(dest, Pseudo):
                continue
            span = _span_set_by(fn, insn, dest, known, special)
            if dest.bank == "int" and dest.mode != "DI" and not within(span, WORD):
                raise _fault(fn, block, insn, "a 32-bit value may not be sign-extended")
            so_far[dest] = hull(span, so_far.get(dest, span))
            sets_left[dest] -= 1


def _span_set_by(
    fn: Function, insn: Insn, dest: Pseudo, known: dict[Reg, Span], special: dict[Expr, Span]
) -> Span:
    if isinstance(constant := fn.constants.get(dest), int):
        return constant, constant
    value = effects_of(insn, fn.backend.isa)[0].value
    if isinstance(value, Reg) and not isinstance(value, Pseudo):
        return special.get(value, OF_MODE[dest.mode])  # else the ABI's promise
    if insn.memory.object.startswith(("@incoming", "@spill")) or insn.memory.is_constant:
        return OF_MODE[dest.mode]
    return span_of(value, known)

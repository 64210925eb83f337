"""The rules that RTL keeps from pass to pass."""

from collections import Counter

from isalab.diagnostics import Origin
from isalab.flow import reverse_postorder
from isalab.isa.expr import FIRST_PSEUDO, Expr, Reg, Sym
from isalab.passes import BrokenRule
from isalab.rtl.ir import INCOMING, SPILL, Block, Function, Insn, Pseudo, is_in_frame
from isalab.rtl.liveness import Liveness
from isalab.rtl.patterns import fits
from isalab.rtl.printer import effects_of, forms, insn_text
from isalab.rtl.spans import OF_MODE, WORD, Span, hull, span_of, within


def verify(fn: Function) -> None:
    """Raise `BrokenRule` at the first fault."""
    verify_operands(fn)
    known = set(fn.blocks)
    for block in fn.blocks:
        if not known.issuperset(block.successors):
            raise _block_fault(fn, block, "goes to a block that is not in the function")
        if fn.blocks[0] in block.successors and _jumps_are_implied(fn):
            raise _block_fault(fn, block, "goes to the entry, where nothing may")
        _check_exit(fn, block)
    _check_set_before_use(fn)
    _check_extension(fn)


def _jumps_are_implied(fn: Function) -> bool:
    return "expand" in fn.passed and "jumps" not in fn.passed


def _fault(fn: Function, block: Block, insn: Insn, message: str) -> BrokenRule:
    index, lines = block.insns.index(insn), [f"    {block.label}:"]
    for each in block.insns[max(index - 4, 0) : index + 3]:
        try:
            text = insn_text(each, fn.backend.isa)
        except Exception:  # operands of the wrong kind have no meaning
            text = repr(each)
        lines.append(f"--> {text}    ({insn.origin})" if each is insn else f"    {text}")
    return BrokenRule(message, "\n".join(lines), insn.origin)


def _block_fault(fn: Function, block: Block, message: str) -> BrokenRule:
    origin = block.insns[-1].origin if block.insns else fn.origin
    return BrokenRule(f"{block.label} {message}", "", origin)


def verify_operands(fn: Function) -> None:
    """The rules that need nothing worked out."""
    if not fn.blocks:
        raise BrokenRule("it has no blocks", "", fn.origin)
    for block in fn.blocks:
        if strays := [each for each in block.insns if not isinstance(each, Insn)]:
            raise BrokenRule(f"{block.label} holds {strays[0]!r}, which is no Insn", "", fn.origin)
        for insn in block.insns:
            if message := _operand_fault(fn, insn):
                raise _fault(fn, block, insn, message)


def _operand_fault(fn: Function, insn: Insn) -> str:
    if list(insn.operands) != list(insn.row.operands):
        return f"the operands are not those of {forms([insn.row])}"
    if not isinstance(insn.origin, Origin):
        return "an insn's origin must be an Origin"
    for name, operand in insn.row.operands.items():
        value = insn.operands[name]
        if operand.bank and not (isinstance(value, Reg) and value.bank == operand.bank):
            return f"'{name}' must be a register of the {operand.bank} bank"
        if not operand.bank and not fits(value, operand):
            return f"'{name}' does not fit its field in {forms([insn.row])}"
        if isinstance(value, Pseudo) and "regalloc" in fn.passed:
            return f"r{value.number} is a pseudo register, and there are none after 'regalloc'"
        if is_in_frame(value) and "frame" in fn.passed:
            return "after 'frame', an offset in the frame must be a number"
    return ""


def _check_set_before_use(fn: Function) -> None:
    liveness = Liveness(fn)
    if not (unset := [n for n in liveness.on_entry[fn.blocks[0]] if n >= FIRST_PSEUDO]):
        return
    for block in reverse_postorder(fn.blocks[0]):
        for insn in block.insns if min(unset) in liveness.on_entry[block] else ():
            if any(reg.number == min(unset) for reg in insn.uses):
                raise _fault(fn, block, insn, f"register {min(unset)} may be read before it is set")


def _check_exit(fn: Function, block: Block) -> None:
    exits = [insn for insn in block.insns if insn.shape.jumps and not insn.is_call]
    if not exits:
        if len(block.successors) > 1:
            raise _block_fault(fn, block, "has several successors and no branch")
        return
    last = exits[0]
    if len(block.insns) - 1 - block.insns.index(last) not in (0, last.row.delay_slots):
        raise _fault(fn, block, last, "a jump is in the middle of its block")
    if last.shape.target and not last.linkage:
        is_conditional = any(effect.when != 1 for effect in last.row.effects)
        if is_conditional and len(block.successors) != 2 and _jumps_are_implied(fn):
            raise _fault(fn, block, last, "a block that ends in a branch needs two successors")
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
    memory = insn.memory
    if memory.object == INCOMING or memory.object.startswith(SPILL) or memory.is_constant:
        return OF_MODE[dest.mode]
    return span_of(value, known)

"""The stack frame: where everything lies in it, and the code that sets it up and takes it down.

From the stack pointer up: arguments for callees; registers saved in pairs, whose instructions reach
least far; other saved registers, spills and variables, the small ones first so that most are within
a 16-bit offset; this function's own variadic registers.
"""

from typing import NamedTuple

from isalab.diagnostics import CompileError, Diagnostic
from isalab.flow import reverse_postorder
from isalab.gimple.types import STACK_ALIGN, round_up
from isalab.isa.evaluate import signed
from isalab.isa.expr import Reg, Sym, op
from isalab.passes import Context, register
from isalab.rtl.ir import ABOVE_OUTGOING, INCOMING, SAVED, Function, Insn, Memory, is_in_frame
from isalab.rtl.pairs import group_saves, move_pair
from isalab.rtl.select import Selector
from isalab.rtl.shrink_wrap import prologue_block, shrink_wrap

LARGEST_FRAME = 1 << 30


class _Save(NamedTuple):
    regs: tuple[Reg, ...]  # one, or a pair
    slot: str
    offset: int


@register("frame", level=None)
def lay_out_frame(fn: Function, context: Context) -> None:
    """Give everything in the frame its offset, and add the prologue and epilogue."""
    backend = fn.backend
    written = {reg for insn in fn.insns() for reg in insn.defs} | {fn.frame_base}
    groups = group_saves(fn, [r for r in (backend.ra, *backend.saved) if r in written], context)
    slots = {regs: fn.new_frame_object(SAVED, 8 * len(regs), 8 * len(regs)) for regs in groups}
    offsets = _offsets(fn, first={slot.name for regs, slot in slots.items() if len(regs) > 1})
    fn.offsets = offsets
    saves = [_Save(regs, slot.name, offsets[slot.name]) for regs, slot in slots.items()]
    if size := offsets[INCOMING]:
        start = prologue_block(fn) if shrink_wrap.is_enabled(context.options) else fn.blocks[0]
        start.insns[:0] = _prologue(fn, size, saves)
        for block in reverse_postorder(start):
            if (last := block.exit) and last.linkage:
                block.append(_epilogue(Selector(fn, last.origin), size, saves))
    select = Selector(fn, fn.origin)
    for block in fn.blocks:
        for insn in block.insns:
            _settle_offset(insn, offsets, select)
            select.out.append(insn)
        block.insns = select.take()
        if (last := block.exit) and last.linkage:  # the caller is about to read these again
            linkage = last.linkage._replace(uses=(*last.linkage.uses, *backend.saved))
            block.insns[-1] = Insn(last.row, last.operands, last.origin, linkage=linkage)


def _offsets(fn: Function, first: set[str]) -> dict[str, int]:
    end = round_up(fn.outgoing_size, STACK_ALIGN)
    offsets = {ABOVE_OUTGOING: end}
    for name in sorted(fn.frame, key=lambda name: (name not in first, fn.frame[name].size)):
        size, align = fn.frame[name]
        offsets[name] = round_up(end, align)
        end = offsets[name] + size
    offsets[INCOMING] = round_up(end, STACK_ALIGN) + fn.varargs_size
    if end > LARGEST_FRAME:
        message = f"the variables of '{fn.name}' take {end} bytes, over the limit of 1 GiB"
        raise CompileError(Diagnostic(fn.origin, "error", message))
    return offsets


def _move_stack_pointer(select: Selector, distance: int) -> None:
    sp, scratch = select.backend.sp, select.backend.scratch
    if distance == signed(distance, 16):
        select.set(sp, op("plus", sp, distance))
    else:
        select.set(scratch, distance)
        select.set(sp, op("plus", sp, scratch))


def _transfer(select: Selector, saves: list[_Save], is_store: bool) -> None:
    for regs, slot, offset in saves:
        address = op("plus", select.backend.sp, Sym(slot, 0, "low"))
        if len(regs) > 1:
            move_pair(select, regs, offset, Memory(slot), is_store)
        elif is_store:
            select.store("mem64", address, regs[0], Memory(slot))
        else:
            select.load(regs[0], "mem64", address, Memory(slot))


def _prologue(fn: Function, size: int, saves: list[_Save]) -> list[Insn]:
    select = Selector(fn, fn.origin)
    _move_stack_pointer(select, -size)
    _transfer(select, saves, is_store=True)
    if fn.has_alloca:
        select.set(fn.frame_base, fn.backend.sp)
    return select.take()


def _epilogue(select: Selector, size: int, saves: list[_Save]) -> list[Insn]:
    if select.fn.has_alloca:
        select.set(select.backend.sp, select.fn.frame_base)
    _transfer(select, saves, is_store=False)
    _move_stack_pointer(select, size)
    return select.take()


def _settle_offset(insn: Insn, offsets: dict[str, int], select: Selector) -> None:
    """Turn a frame symbol into a number. What does not fit is added to the base beforehand."""
    for name, value in insn.operands.items():
        if isinstance(value, Sym) and is_in_frame(value):
            offset = signed(offsets[value.name] + value.offset, 32)
            low = insn.operands[name] = signed(offset, 16)
            if low != offset:
                scratch, select.origin = select.backend.scratch, insn.origin
                select.set(scratch, offset - low)
                select.set(scratch, op("plus", scratch, insn.base))
                insn.set_base(scratch)
            return

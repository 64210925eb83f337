"""Calls through the global offset table, which is where a link-time optimiser used to start.

A function sets gp from an absolute address, as under GCC's -mno-shared, since the C library calls
it directly and does not pass it its own address. The allocator picks gp's register.
"""

from isalab.isa.expr import Sym
from isalab.passes import Context, Pass
from isalab.rtl.ir import Function
from isalab.rtl.select import Selector


def _call_through_got(fn: Function, context: Context) -> None:
    backend, select, gp = fn.backend, Selector(fn, fn.origin), None
    for block in fn.blocks:
        for insn in block.insns:
            callee = insn.operands.get(insn.shape.target)
            if insn.linkage and isinstance(callee, Sym):
                select.origin = insn.origin
                gp = gp or fn.new_pseudo(name="gp")
                backend.load_from_got(select, backend.callee, callee, gp)
                backend.jump(select, backend.callee, insn.linkage)
                context.remarks.applied(insn.origin, f"'{callee.name}' is called through the GOT")
            else:
                select.out.append(insn)
        block.insns = select.take()
    if gp:
        select.origin = fn.origin
        select.set(gp, Sym("_gp"))
        del fn.constants[gp]  # it is set once, not recomputed at each call
        fn.blocks[0].insns[:0] = select.take()


# A target that has a GOT declares the switch.
got_calls = Pass(
    "got-calls", "Load each callee's address from the GOT.", _call_through_got, True, False
)

"""The allocator's outer loop: colour, spill what found no register, and try again."""

from collections.abc import Callable

from isalab.diagnostics import InternalError, Origin
from isalab.isa.expr import Reg
from isalab.options import Option, declare, from_level
from isalab.passes import Context, register
from isalab.rtl.allocate import even
from isalab.rtl.allocate.check import check_allocation
from isalab.rtl.allocate.colour import Colourer, Colouring
from isalab.rtl.allocate.graph import Graph
from isalab.rtl.allocate.spill import save_around_calls, spill
from isalab.rtl.dead_code import remove_dead_insns
from isalab.rtl.frequency import Frequencies
from isalab.rtl.ir import Function, Home

COALESCE = declare(
    Option("coalesce", "Give both sides of a copy one register, so the copy goes.", from_level(0))
)
SPLIT = declare(
    Option(
        "split-ranges",
        "Keep a value in a register between calls, and in the frame only during them.",
        from_level(1),
    )
)


@register("regalloc", level=None)
def allocate_registers(fn: Function, context: Context) -> None:
    """Give every pseudo register a machine register or, failing that, a place in the frame."""
    frequency, first_reload = Frequencies(fn).of_block, fn.next_pseudo
    graph = Graph(fn, frequency)
    merged = _coalesce(fn, graph, context) if context.options[COALESCE.name] else {}
    may_split = bool(context.options[SPLIT.name])
    usable, everything = even.assignable(fn.backend, context.options), [*fn.backend.allocatable]

    def colour(registers: list[Reg]) -> Colouring:
        return Colourer(fn, graph, registers, first_reload, may_split).run()

    if usable != everything and any(node.reg.bank == "float" for node in graph.nodes.values()):
        _tell_cost_of_rule(fn, colour(usable), colour(everything), context)
    while (colouring := colour(usable)).spilled:
        regs = [node.reg for node in colouring.spilled]
        if any(reg.number >= first_reload for reg in regs):
            raise InternalError(f"register allocation in {fn.name}: a reload found no register")
        message = "lives in the frame: no register is free for its whole life"
        _remark(fn, regs, message, context.remarks.missed)
        fn.homes |= {r.number: Home("recomputed" if r in fn.constants else "frame") for r in regs}
        spill(fn, regs)
        remove_dead_insns(fn)  # the first steps of constants that are now computed elsewhere
        graph = Graph(fn, frequency)
    if colouring.saved_at_calls:
        regs = [node.reg for node in colouring.saved_at_calls]
        message = "is kept in the frame during calls, and in a register between"
        _remark(fn, regs, message, context.remarks.under(SPLIT.name).applied)
        save_around_calls(fn, colouring.saved_at_calls, colouring.registers)
    _note_homes(fn, colouring, merged)
    assigned = {graph.nodes[number].reg: reg for number, reg in colouring.registers.items()}
    if context.options["verify"]:
        check_allocation(fn, assigned)
    fn.rename(assigned)
    if colouring.saved_at_calls:
        remove_dead_insns(fn)  # a value need not be loaded between two calls that it merely crosses


def _coalesce(fn: Function, graph: Graph, context: Context) -> dict[int, int]:
    remarks = context.remarks.under(COALESCE.name)
    copies = [(move, move.defs[0], move.uses[0]) for _, move in graph.moves]
    merged = graph.coalesce(fn)
    for move, a, b in copies:
        # Copies between temporaries are the compiler's own business.
        if (name := a.name or b.name) and move not in fn.splits:
            if merged.get(a.number, a.number) == merged.get(b.number, b.number):
                remarks.applied(move.origin, f"a copy of {name!r} is gone: one register does both")
            elif a not in fn.constants and b not in fn.constants:
                remarks.missed(move.origin, f"a copy of {name!r} stays: both values are needed")
    return merged


def _tell_cost_of_rule(fn: Function, ruled: Colouring, free: Colouring, context: Context) -> None:
    """Compare the first colouring with one that may use odd floating registers too."""
    displaced, anyway = (
        sum(node.reg.bank == "float" for node in (*each.spilled, *each.saved_at_calls))
        for each in (ruled, free)
    )
    remarks = context.remarks.under(even.SWITCH)
    if displaced > anyway:
        fn.spilled_by_rule = displaced - anyway
        message = f"floating spills number {displaced}, against {anyway} with odd ones too"
        remarks.missed(fn.origin, f"with only even registers, {message}")
    else:
        remarks.applied(fn.origin, "only even floating registers are used, at no cost in spills")


def _note_homes(fn: Function, colouring: Colouring, merged: dict[int, int]) -> None:
    split = {node.reg.number for node in colouring.saved_at_calls}
    for number, reg in colouring.registers.items():
        fn.homes[number] = Home("register between calls" if number in split else "register", reg)
    fn.homes |= {number: fn.homes[root] for number, root in merged.items() if root in fn.homes}


def _remark(fn: Function, regs: list[Reg], what: str, say: Callable[[Origin, str], None]) -> None:
    wanted = {reg for reg in regs if reg not in fn.constants}
    first_set: dict[Reg, Origin] = {}
    for insn in fn.insns():
        for reg in wanted.intersection(insn.defs):
            first_set.setdefault(reg, insn.origin)
    for reg, origin in first_set.items():
        say(origin, f"{repr(reg.name) if reg.name else 'a value'} {what}")

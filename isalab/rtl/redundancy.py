"""Computing once what expansion computes again and again, such as constants and addresses.

GIMPLE has already done this for everything that C shows. Both passes rely on pseudos still being
much like SSA names: one that is set more than once is only ever set ahead of all its readers.
"""

from collections import Counter
from collections.abc import Callable

from isalab.flow import Dominators, Loop
from isalab.isa.expr import Reg
from isalab.passes import Context, register
from isalab.rtl.frequency import Frequencies
from isalab.rtl.ir import Block, Function, Insn, Pseudo


def _movable_test(fn: Function) -> Callable[[Insn], bool]:
    """A test for insns that give the same result wherever their inputs are available."""
    times_set = Counter(reg for insn in fn.insns() for reg in insn.defs)
    backend = fn.backend
    changing = {*backend.allocatable, *([backend.sp] if fn.has_alloca else [])} - {fn.frame_base}

    def is_movable(insn: Insn) -> bool:
        if insn.is_move or len(insn.defs) != 1 or insn.has_side_effects:
            return False
        if times_set[insn.defs[0]] != 1 or not isinstance(insn.defs[0], Pseudo):
            return False
        if insn.shape.loads and not insn.memory.is_constant:
            return False
        return not any(reg in changing or reg.bank == "special" for reg in insn.uses)

    return is_movable


@register("cse", level=1)
def common_subexpressions(fn: Function, context: Context) -> None:
    """Reuse a constant, an address or any other result that an earlier insn has computed."""
    is_movable = _movable_test(fn)
    available: dict[object, Insn] = {}
    added: dict[Block, list[object]] = {}
    replaced: dict[Reg, Reg] = {}
    for block, entering in Dominators(fn.blocks[0]).walk():
        if not entering:
            for key in added.pop(block):
                del available[key]
            continue
        kept, added[block] = [], []
        for insn in block.insns:
            if any(reg in replaced for reg in insn.uses):
                insn.rename(replaced)
            if is_movable(insn):
                key = insn.row, *(v for v in insn.operands.values() if v is not insn.defs[0])
                if earlier := available.get(key):
                    replaced[insn.defs[0]] = earlier.defs[0]
                    message = (
                        f"'{insn.row.mnemonic}' reuses the result from line {earlier.origin.line}"
                    )
                    context.remarks.applied(insn.origin, message)
                    continue
                available[key] = insn
                added[block].append(key)
            kept.append(insn)
        block.insns = kept


@register("hoist-insns", level=1)
def hoist_insns(fn: Function, context: Context) -> None:
    """Move ahead of a loop the constants and addresses that it would compute on every trip."""
    frequencies = Frequencies(fn)
    is_movable = _movable_test(fn)
    preheaders: dict[Block, Block] = {}
    for loop in frequencies.loops.innermost_first():
        varying = {reg for block in _body(loop, preheaders) for i in block.insns for reg in i.defs}
        hoisted: list[Insn] = []
        entries = [
            p for p in frequencies.dominators.predecessors[loop.header] if p not in loop.blocks
        ]
        entered = sum(frequencies.of_edge[entry, loop.header] for entry in entries)
        for block in _body(loop, preheaders):
            if frequencies.of_block[block] < entered:
                continue  # it runs less often than the loop is entered
            kept = []
            for insn in block.insns:
                if is_movable(insn) and varying.isdisjoint(insn.uses):
                    varying.remove(insn.defs[0])
                    hoisted.append(insn)
                    message = f"'{insn.row.mnemonic}' runs once, ahead of its loop"
                    context.remarks.applied(insn.origin, message)
                else:
                    kept.append(insn)
            block.insns = kept
        if hoisted:
            ahead = preheaders[loop.header] = fn.new_block()
            ahead.insns, ahead.successors = hoisted, [loop.header]
            frequencies.of_block[ahead] = entered
            for entry in entries:
                entry.redirect(loop.header, ahead)
    fn.blocks = [b for block in fn.blocks for b in (preheaders.get(block), block) if b]


def _body(loop: Loop[Block], preheaders: dict[Block, Block]) -> list[Block]:
    """A loop's blocks, with those that have been put ahead of its inner loops."""
    return [b for block in loop.blocks for b in (preheaders.get(block), block) if b]

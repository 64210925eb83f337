"""Aligning code. A core fetches from one line at a time, so where a loop starts can matter."""

from isalab.diagnostics import InputError
from isalab.flow import Dominators, Loops
from isalab.options import Option, Options, declare
from isalab.passes import Context, register
from isalab.rtl.ir import Block, Function
from isalab.rtl.select import Selector

FUNCTIONS = declare(
    Option("align-functions", "Start each function at a multiple of this many bytes.", (4,) * 4)
)
LOOPS = declare(
    Option("align-loops", "Start each innermost loop at a multiple of this many bytes.", (4,) * 4)
)
WIDEST = 4096


def boundary(option: Option, options: Options) -> int:
    value = int(options[option.name])
    if value.bit_count() != 1 or value > WIDEST:
        raise InputError(f"error: option '{option.name}' takes a power of two up to {WIDEST}")
    return max(value, 4)


def function_alignment(options: Options) -> int:
    """Loops are aligned by counting from the function's start, so that must be aligned too."""
    return max(boundary(FUNCTIONS, options), boundary(LOOPS, options))


@register("align", level=None)
def align_loops(fn: Function, context: Context) -> None:
    """Put nops ahead of each innermost loop, if align-loops asks for a wider boundary."""
    words = boundary(LOOPS, context.options) // 4
    if words == 1:
        return
    loops = Loops(Dominators(fn.blocks[0]))
    waiting = {loop for loop in loops if not loop.children}
    blocks, position = fn.blocks[:1], len(fn.blocks[0].insns)
    for block in fn.blocks[1:]:
        loop = loops.innermost.get(block)
        if loop in waiting and position % words and block.insns:
            select, padding = Selector(fn, block.insns[0].origin), fn.new_block()
            for _ in range(-position % words):
                fn.backend.nop(select)
            padding.insns, padding.successors = select.take(), [block]
            if _falls_through(blocks[-1]):
                blocks[-1].successors = [*blocks[-1].successors[:-1], padding]
            blocks.append(padding)
            position += len(padding.insns)
            context.remarks.applied(select.origin, f"{len(padding.insns)} nops align this loop")
        if loop and block.insns:
            waiting.discard(loop)
        blocks.append(block)
        position += len(block.insns)
    fn.blocks = blocks


def _falls_through(block: Block) -> bool:
    jumps = any(insn.shape.jumps and not insn.is_call for insn in block.insns[-2:])
    return len(block.successors) == 1 + jumps and not block.table

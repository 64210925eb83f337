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
    Option(
        "align-loops",
        "Start innermost loops at a multiple of this many bytes; 0 does if that saves a fetch.",
        (4, 4, 0, 0),
    )
)
WIDEST = 4096
FETCH = 16  # bytes; what every core fetches at once, or more
LONGEST_FETCH_BOUND = 20  # insns; one more fetch is a small part of a longer loop


def boundary(option: Option, options: Options) -> int:
    value = int(options[option.name]) or FETCH
    if value.bit_count() != 1 or value > WIDEST:
        raise InputError(f"error: option '{option.name}' takes a power of two up to {WIDEST}")
    return max(value, 4)


@register("align", level=None)
def align_loops(fn: Function, context: Context) -> None:
    """Put nops ahead of an innermost loop, so that it starts where a fetch does."""
    words = boundary(LOOPS, context.options) // 4
    fn.alignment = boundary(FUNCTIONS, context.options)
    if words == 1:
        return
    is_sparing, loops = not context.options[LOOPS.name], Loops(Dominators(fn.blocks[0]))
    lengths = {loop: sum(len(b.insns) for b in loop.blocks) for loop in loops if not loop.children}
    if is_sparing:
        lengths = {loop: n for loop, n in lengths.items() if n <= LONGEST_FETCH_BOUND}
    if lengths or not is_sparing:  # loops are aligned by counting from the function's start
        fn.alignment = max(fn.alignment, 4 * words)
    blocks, position = fn.blocks[:1], len(fn.blocks[0].insns)
    for block in fn.blocks[1:]:
        loop, late = loops.innermost.get(block), position % words
        length = lengths.pop(loop, 0) if loop and block.insns and not block.is_cold else 0
        if length and late and not (is_sparing and late <= -length % words):
            blocks.append(_padding(fn, blocks[-1], block, words - late))
            position += words - late
            context.remarks.applied(block.insns[0].origin, f"{words - late} nops align this loop")
        blocks.append(block)
        position += len(block.insns)
    fn.blocks = blocks


def _padding(fn: Function, before: Block, block: Block, nops: int) -> Block:
    select, padding = Selector(fn, block.insns[0].origin), fn.new_block()
    for _ in range(nops):
        fn.backend.nop(select)
    padding.insns, padding.successors = select.take(), [block]
    if _falls_through(before):
        before.successors = [*before.successors[:-1], padding]
    return padding


def _falls_through(block: Block) -> bool:
    jumps = any(insn.shape.jumps and not insn.is_call for insn in block.insns[-2:])
    return len(block.successors) == 1 + jumps and not block.table

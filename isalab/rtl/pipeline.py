"""The RTL passes, in the order in which they run after expansion."""

from isalab.passes import Pass
from isalab.rtl.align import align_loops
from isalab.rtl.allocate.copies import forward_copies
from isalab.rtl.allocate.reloads import reuse_reloads
from isalab.rtl.allocate.rounds import allocate_registers
from isalab.rtl.copy_targets import expand_targets
from isalab.rtl.dead_code import dead_insns
from isalab.rtl.delay_slots import delay_slots
from isalab.rtl.frame import lay_out_frame
from isalab.rtl.got_calls import got_calls
from isalab.rtl.ir import Function
from isalab.rtl.jumps import add_jumps
from isalab.rtl.layout import reorder_blocks
from isalab.rtl.place import place
from isalab.rtl.prefetch import prefetch_loops
from isalab.rtl.redundancy import common_subexpressions, hoist_insns
from isalab.rtl.schedule import schedule
from isalab.rtl.shrink_wrap import shrink_wrap

PASSES: list[Pass[Function]] = [
    hoist_insns,
    common_subexpressions,
    dead_insns,
    got_calls,
    shrink_wrap,
    schedule,
    prefetch_loops,
    allocate_registers,
    reuse_reloads,
    forward_copies,
    lay_out_frame,
    reorder_blocks,
    place,
    expand_targets,
    add_jumps,
    delay_slots,
    align_loops,
]

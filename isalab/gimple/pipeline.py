"""The GIMPLE passes, in the order in which they run."""

from typing import Any

from isalab.gimple.passes import hypot, library, maths, symbols
from isalab.gimple.passes.branchless import convert_ifs
from isalab.gimple.passes.cleanup import clean_up
from isalab.gimple.passes.dead import remove_dead_code, remove_dead_stores
from isalab.gimple.passes.divide import divide_by_constants, share_divisions
from isalab.gimple.passes.hot_calls import inline_hot
from isalab.gimple.passes.idioms import call_library
from isalab.gimple.passes.induction import reduce_strength
from isalab.gimple.passes.inline import inline
from isalab.gimple.passes.intervals import merge_tests
from isalab.gimple.passes.library import expand_library_calls
from isalab.gimple.passes.licm import move_invariants
from isalab.gimple.passes.maths import choose_hardware, round_inline
from isalab.gimple.passes.numbering import fold, number_values
from isalab.gimple.passes.partial import remove_partial_loads
from isalab.gimple.passes.reassociate import reassociate
from isalab.gimple.passes.recursion import loop_instead_of_recursing
from isalab.gimple.passes.rotate import rotate_loops
from isalab.gimple.passes.scalars import replace_scalars
from isalab.gimple.passes.sink import sink
from isalab.gimple.passes.superblocks import form_superblocks, peel_loops, unroll_superblocks
from isalab.gimple.passes.symbols import learn_facts, remove_unused
from isalab.gimple.passes.tables import look_up_switches
from isalab.gimple.passes.threads import thread_jumps
from isalab.gimple.passes.unroll import unroll_completely, unroll_loops
from isalab.gimple.passes.versioning import version_loops
from isalab.gimple.ssa import into_ssa
from isalab.passes import Pass

PASSES: list[Pass[Any]] = [
    into_ssa,
    # Shrink each function, so that the inliner sees its true size.
    *(fold, remove_dead_code, clean_up, merge_tests, look_up_switches),
    *(loop_instead_of_recursing, inline, inline_hot, remove_unused),
    # Make the most of what inlining has brought together.
    *(fold, remove_dead_code, choose_hardware, round_inline, expand_library_calls),
    *(replace_scalars, learn_facts, clean_up, thread_jumps),
    # Give loops their shape, and take out of them what can go.
    *(rotate_loops, unroll_completely, number_values, remove_dead_code, clean_up),
    *(replace_scalars, merge_tests, convert_ifs, move_invariants, call_library, peel_loops),
    # Make what is left cheaper.
    *(reduce_strength, version_loops, unroll_loops),
    *(divide_by_constants, share_divisions, reassociate),
    *(form_superblocks, unroll_superblocks),
    # Clear up after all that.
    *(number_values, remove_dead_stores, remove_dead_code, move_invariants),
    *(remove_partial_loads, thread_jumps, sink, clean_up, remove_unused),
]

# The library's functions of which a pass knows what they do.
UNDERSTOOD = frozenset(
    [*library.SIGNATURES, *maths.ROOTS, *maths.ROUNDINGS, *hypot.SIGNATURES, *symbols.LIBRARY]
)

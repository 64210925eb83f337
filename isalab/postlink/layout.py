"""The order of blocks in each function, and of the parts of functions in the file."""

from collections import defaultdict
from dataclasses import dataclass, field

from isalab import placement
from isalab.placement import Graph
from isalab.postlink import slots
from isalab.postlink.liveness import update_linkages
from isalab.postlink.model import Lifted, Routine, block_counts, size_of
from isalab.presentation.words import counted
from isalab.rtl.frequency import Frequencies
from isalab.rtl.ir import Block, Function, Insn
from isalab.rtl.jumps import connect_blocks
from isalab.rtl.layout import fall_through_gains, skip_empty_blocks

FUNCTION_ORDERS = {"pettis-hansen": placement.procedure_order, "c3": placement.call_chain_order}
LARGEST_FOR_EXT_TSP = 2000  # blocks that run; its work grows with the square of this


@dataclass(eq=False)
class Part:
    """Code that is placed as one piece: a routine, or the hot or the cold blocks of one."""

    name: str
    routine: Routine
    blocks: list[Block]
    address: int = 0


@dataclass
class Layout:
    """The result, and the graphs that it came from."""

    parts: list[Part] = field(default_factory=list)
    taken: dict[Insn, float] = field(default_factory=dict)  # how often each branch is
    block_graphs: dict[str, Graph[str]] = field(default_factory=dict)
    call_graph: Graph[str] = field(default_factory=lambda: Graph({}, {}, {}))
    part_graph: Graph[str] = field(default_factory=lambda: Graph({}, {}, {}))


def as_it_was(program: Lifted) -> Layout:
    return Layout([Part(name, each, each.fn.blocks) for name, each in program.routines.items()])


def lay_out(program: Lifted, cache_size: int) -> Layout:
    layout = Layout(call_graph=_call_graph(program))
    if not program.has_linkages:
        update_linkages(program)
    for routine in program.lifted():
        _finish(routine, program, layout)
    names = list(program.routines)
    if order := FUNCTION_ORDERS.get(str(program.options["function-order"])):
        program.pass_name, names = "function-order", order(layout.call_graph)
        for place, name in enumerate(names, 1):
            if layout.call_graph.counts.get(name):
                program.applied(program.routines[name], f"placed {place} of {len(names)}")
    layout.parts = _parts([program.routines[name] for name in names])
    layout.part_graph = _part_graph(layout)
    if program.options["two-ended"]:
        _grow_both_ends(program, layout, cache_size)
    return layout


def _call_graph(program: Lifted) -> Graph[str]:
    """A routine's count is of the instructions that it runs."""
    edges: dict[tuple[str, str], float] = defaultdict(float)
    counts = {}
    for name, routine in program.routines.items():
        runs = {} if routine.why_kept else block_counts(routine.fn)
        counts[name] = sum(count * len(block.insns) for block, count in runs.items())
        counts[name] += routine.instructions_run * bool(routine.why_kept)
        for block, count in runs.items():
            for callee in filter(None, map(program.callee, block.insns)) if count else ():
                edges[name, callee.name] += count
        for other, count in routine.seen_calls.items():
            if other in program.routines:
                edges[name, other] += count
    sizes = {name: size_of(routine.fn.blocks) for name, routine in program.routines.items()}
    return Graph(sizes, counts, dict(edges))


def _finish(routine: Routine, program: Lifted, layout: Layout) -> None:
    """Order a function's blocks, and give it its jumps and delay slots."""
    fn = routine.fn
    slots.mark_fences(fn)
    chosen = slots.choose_slots(fn)
    skip_empty_blocks(fn)
    counts = block_counts(fn)
    if any(counts.values()) and program.options["block-order"] != "keep":
        program.pass_name = "block-order"
        layout.block_graphs[fn.name] = _order_blocks(routine, counts, program)
    if any(counts.values()) and program.options["split-cold"] and program.has_profile:
        program.pass_name = "split-cold"
        _split(routine, counts, program)
    connect_blocks(fn, may_copy_returns=bool(fn.count) and program.options["block-order"] != "keep")
    slots.mark_fences(fn)
    for block in fn.blocks:
        if len(block.successors) == 2 and not block.table:
            layout.taken[block.insns[-1]] = block.weights[0] if program.has_profile else 0
    program.pass_name = "refill-slots"
    slots.fill_slots(routine, chosen, program)
    is_cold = False
    for block in fn.blocks:  # new blocks go with the one before
        is_cold = block.is_cold = is_cold or block.is_cold


def block_order(graph: Graph[str], how: str, steps: list[placement.Merge[str]] | None) -> list[str]:
    """The entry is the graph's first node."""
    entry = next(iter(graph.sizes))
    if how == "ext-tsp" and len(graph.sizes) <= LARGEST_FOR_EXT_TSP:
        chains = placement.ext_tsp_chains(graph, entry, steps)
    else:
        chains = placement.block_chains(graph.sizes, graph.edges, steps)
    return [label for chain in chains for label in chain]


def _order_blocks(routine: Routine, counts: dict[Block, float], program: Lifted) -> Graph[str]:
    fn, how = routine.fn, str(program.options["block-order"])
    hot = {block.label: block for block in fn.blocks if counts[block] or block is fn.blocks[0]}
    edges = _edges(fn) if how == "ext-tsp" else _gains(fn)
    graph = Graph(
        {label: size_of([block]) for label, block in hot.items()},
        {label: counts[block] for label, block in hot.items()},
        {(a.label, b.label): n for (a, b), n in edges.items() if a.label in hot and b.label in hot},
    )
    order = [hot[label] for label in block_order(graph, how, None)]
    order += [block for block in fn.blocks if block.label not in hot]
    if order != fn.blocks:
        program.applied(routine, f"{counted(len(hot), 'block')} chained along the heaviest edges")
    fn.blocks = order
    return graph


def _edges(fn: Function) -> dict[tuple[Block, Block], float]:
    edges: dict[tuple[Block, Block], float] = defaultdict(float)
    for block in fn.blocks:
        for successor, weight in zip(block.successors, block.weights, strict=True):
            edges[block, successor] += weight
    return edges


def _gains(fn: Function) -> dict[tuple[Block, Block], float]:
    """The compiler's weights for falling through, for all calls together."""
    gains = fall_through_gains(Frequencies(fn))
    return {edge: gain * (fn.count or 1) for edge, gain in gains.items()}


def _split(routine: Routine, counts: dict[Block, float], program: Lifted) -> None:
    fn = routine.fn
    cold = [block for block in fn.blocks[1:] if not counts[block]]
    if cold:
        for block in cold:
            block.is_cold = True
        fn.blocks.sort(key=lambda block: block.is_cold)
        program.applied(routine, f"{size_of(cold):,} bytes that never ran are moved away")


def _parts(routines: list[Routine]) -> list[Part]:
    """Cold parts come between the routines that ran and those that did not."""
    hot, cold = [], []
    for routine in routines:
        hot.append(Part(routine.name, routine, [b for b in routine.fn.blocks if not b.is_cold]))
        if blocks := [block for block in routine.fn.blocks if block.is_cold]:
            cold.append(Part(f"{routine.name}.cold", routine, blocks))
    end = max((n for n, each in enumerate(routines, 1) if each.instructions_run), default=0)
    return hot[:end] + cold + hot[end:]


def _part_graph(layout: Layout) -> Graph[str]:
    """Parts are relatives if a branch joins them, or a call that ran."""
    edges = dict(layout.call_graph.edges)
    for part in layout.parts:
        if part.name != part.routine.name:
            edges[part.routine.name, part.name] = 0
    sizes = {part.name: size_of(part.blocks) for part in layout.parts}
    return Graph(sizes, layout.call_graph.counts, edges)


def _grow_both_ends(program: Lifted, layout: Layout, cache_size: int) -> None:
    parts, steps = {part.name: part for part in layout.parts}, list[placement.Placing[str]]()
    order = placement.two_ended_order(layout.part_graph, cache_size, steps)
    layout.parts, program.pass_name = [parts[name] for name in order], "two-ended"
    for step in steps:
        if step.reason != "shorter end":
            program.applied(parts[step.node].routine, f"{step.node} goes {step.end}: {step.reason}")

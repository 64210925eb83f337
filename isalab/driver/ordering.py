"""The order of functions under -fplace: hot ones near their callers, cold parts last."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from isalab.binary import ObjectFile
from isalab.isa.table import InstructionSet
from isalab.placement import Graph, procedure_order
from isalab.profiles import ExecutionProfile
from isalab.rtl.assembly import COLD_SUFFIX, TEXT_PREFIX
from isalab.rtl.ir import Usage


def section_order(
    usage: Mapping[str, Usage],
    profile: ExecutionProfile | None,
    objects: Iterable[ObjectFile],
    isa: InstructionSet,
) -> list[str]:
    """The sections of code that the linker is to put first."""
    sizes: Counter[str] = Counter()
    for section in (each for file in objects for each in file.sections if each.kind == "text"):
        sizes[section.name.removeprefix(TEXT_PREFIX)] += section.size + section.alignment
    graph = _call_graph(usage, profile, sizes)
    order = _with_cold_parts(procedure_order(graph), sizes, _shortest_reach(isa))
    return [TEXT_PREFIX + name for name in order]


def _call_graph(
    usage: Mapping[str, Usage], profile: ExecutionProfile | None, sizes: Counter[str]
) -> Graph[str]:
    calls = {(name, to): n for name, it in usage.items() for to, n in it.calls.items() if n >= 0.5}
    if profile:
        # The compiler sees neither the library's calls nor those through pointers.
        called = {callee for _, callee in calls}
        unseen: dict[tuple[str, str], float] = defaultdict(float)
        for key, counted in [*profile.library.items(), *profile.functions.items()]:
            caller = key.partition(" ")[0]
            for (*_, callee), count in counted["calls"].items():
                if key in profile.library or callee not in called:
                    unseen[caller, callee] += count
        calls = dict(sorted(unseen.items())) | calls
    calls = {pair: n for pair, n in calls.items() if pair[0] in sizes and pair[1] in sizes}
    insns: dict[str, float] = defaultdict(float)
    for (caller, callee), times in calls.items():
        insns.setdefault(caller, 0)
        insns[callee] += times * sizes[callee] / 8  # a guess, for a function of the library
    insns.update({name: it.insns for name, it in usage.items()})
    return Graph({name: sizes[name] for name in insns}, insns, calls)


def _shortest_reach(isa: InstructionSet) -> int:
    operands = (operand for row in isa.rows for operand in row.operands.values())
    return min(operand.values.stop for operand in operands if operand.is_target)


def _with_cold_parts(functions: list[str], sizes: Counter[str], reach: int) -> list[str]:
    """Cold parts go last, but no further than a branch from their functions can reach."""
    order: list[str] = []
    waiting: list[str] = []
    span = 0  # from the first function whose cold part is waiting, to the end of the last such part
    for name in functions:
        cold = name + COLD_SUFFIX
        span += sizes[name] + sizes[cold]
        if span > reach:
            order += waiting
            waiting, span = [], sizes[name] + sizes[cold]
        order.append(name)
        waiting += [cold] if cold in sizes else []
    return order + waiting

"""Puts inlined functions back into a fault's call stack.

An instruction keeps the origin of its C statement, but not the calls that it was inlined through.
Those are found again, only when a program faults, from the calls in the unoptimised GIMPLE.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from functools import cached_property

from isalab.binary.executable import Calls
from isalab.diagnostics import InputError, Origin
from isalab.gimple import ir
from isalab.gimple.calls import callee_name


class InlinedCalls:
    def __init__(
        self, functions: Callable[[str], Mapping[str, object]], files: Container[str]
    ) -> None:
        """`functions` gives the program's functions at a stage; `files` are the user's own."""
        self._functions, self._files = functions, files

    @cached_property
    def _statements(self) -> list[tuple[str, ir.Stmt]]:
        try:
            functions = self._functions("gimple")
        except InputError:  # a header has changed since the program was compiled
            return []
        return [
            (name, stmt)
            for name, fn in functions.items()
            if isinstance(fn, ir.Function)
            for block in fn.blocks
            for stmt in block.stmts
        ]

    @cached_property
    def _owners(self) -> dict[Origin, set[str]]:
        """Functions share an origin only if one macro defines them all."""
        owners = defaultdict(set)
        for name, stmt in self._statements:
            owners[stmt.origin].add(name)
        return owners

    @cached_property
    def _sites(self) -> dict[str, dict[str, list[Origin]]]:
        """By callee and then by caller, the places of the calls."""
        sites: dict[str, dict[str, list[Origin]]] = defaultdict(lambda: defaultdict(list))
        for name, stmt in self._statements:
            if isinstance(stmt, ir.Call) and (callee := callee_name(stmt)):
                sites[callee][name].append(stmt.origin)
        return sites

    def __call__(self, function: str, origin: Origin) -> Calls:
        """Only what is sure: a caller has no line if it has several that could be meant."""
        owners = self._owners[origin] if origin.file in self._files else set()
        inner = min(owners) if len(owners) == 1 else function
        calls = [(inner, origin)]
        while inner != function:
            seen = {name for name, _ in calls}
            callers = [c for c in self._sites[inner] if self._reaches(function, c, set(seen))]
            if len(callers) != 1:
                return [*calls, (function, Origin(origin.file, 0, 0))]
            first, *others = self._sites[inner][callers[0]]
            inner = callers[0]
            is_sure = all(other[:2] == first[:2] for other in others)
            calls.append((inner, first if is_sure else Origin(first.file, 0, 0)))
        return calls

    def _reaches(self, outer: str, inner: str, avoided: set[str]) -> bool:
        """Whether calls lead from `outer` to `inner` without passing the avoided functions."""
        pending = [inner]
        while pending:
            if (name := pending.pop()) not in avoided:
                if name == outer:
                    return True
                avoided.add(name)
                pending += self._sites[name]
        return False

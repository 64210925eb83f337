"""Which of a loop's loads may go ahead of its stores: by proof, or thanks to a run-time check.

Either way the answer is left on the accesses as one mark, `Access.cleared`. Alias analysis and the
scheduler read that, and need not know who provided it.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from isalab.alias.ranges import PAGE, cheapest_check, unsafe_intervals
from isalab.gimple.ir import Block, Load, Store
from isalab.gimple.references import Pair, Reference, References, Stream

CHECK, PROOF = "check", "proof"  # how a mark begins


class Clearance(NamedTuple):
    """Each of the loads may go ahead of all the stores, provided that the pairs pass a check."""

    loads: list[Reference]
    stores: list[Reference]
    pairs: list[Pair]

    def mark(self, trips: list[Block]) -> None:
        """Mark the accesses in each copy of an unrolled body. The original is the first."""
        cleared = {each.stmt for each in self.loads + self.stores}
        mark = f"{CHECK if self.pairs else PROOF}{trips[0].number}"
        for at, original in enumerate(trips[0].stmts):
            for stmt in (block.stmts[at] for block in trips if original in cleared):
                assert isinstance(stmt, Load | Store)
                stmt.access = replace(stmt.access, cleared=mark)


def clear(references: References, iterations: int, checked: Collection[Stream] = ()) -> Clearance:
    """For loads that go `iterations` trips ahead, if the `checked` streams of loads are checked."""
    pairs = {(pair.source, pair.sink): pair for pair in references.pairs()}

    def passes(load: Reference, store: Reference) -> bool:
        if references.are_apart(load, store):
            return True
        if not (load.stream and store.stream):
            return False
        pair = pairs[load.stream, store.stream]
        return (
            not _collides(pair, load, store, iterations)
            if pair.is_known
            else load.stream in checked
        )

    regular = [store for store in references.stores if store.stream]
    movable = (load for load in references.loads if not load.stmt.access.is_volatile)
    loads = [load for load in movable if all(passes(load, store) for store in regular)]
    stores = [store for store in references.stores if all(passes(load, store) for load in loads)]
    doubtful = (references.doubtful(pair, loads) for pair in pairs.values() if not pair.is_known)
    return Clearance(loads, stores, [pair for pair in doubtful if pair])


def _collides(pair: Pair, load: Reference, store: Reference, iterations: int) -> bool:
    """The compiler knows d, so it makes the check itself."""
    two = [each.access for each in sorted((load, store), key=lambda each: each.position)]
    unsafe = unsafe_intervals(two, pair.sink.step, iterations, PAGE, "exact")
    return not cheapest_check(unsafe).accepts(pair.distance.offset)


def is_marked(block: Block) -> bool:
    return any(isinstance(stmt, Load | Store) and stmt.access.cleared for stmt in block.stmts)

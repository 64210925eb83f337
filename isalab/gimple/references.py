"""A loop's loads and stores, as run-time disambiguation sees them.

An address is invariant, or inductive: it advances by a constant step. Addresses that differ by a
constant form a stream, which has one base. Each stream of loads makes a pair with each stream of
stores, and a pair has one unknown: the distance d from the stores' base a2 to the loads' base a1.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product

from isalab.alias import ranges
from isalab.flow import Loop
from isalab.gimple.alias import Aliases
from isalab.gimple.evolution import Evolution
from isalab.gimple.ir import Block, Load, Store
from isalab.gimple.polynomial import Polynomial


@dataclass(eq=False)
class Stream:
    base: Polynomial  # on the first trip
    step: int  # 0 if the addresses are invariant
    loads: list["Reference"] = field(default_factory=list)
    stores: list["Reference"] = field(default_factory=list)


@dataclass(eq=False)
class Reference:
    stmt: Load | Store
    position: int  # in the body
    stream: Stream | None = None  # None if the address is neither invariant nor inductive
    offset: int = 0

    @property
    def access(self) -> ranges.Access:
        kind = ranges.Load if isinstance(self.stmt, Load) else ranges.Store
        return kind(self.offset, self.stmt.access.type.size)


@dataclass(eq=False)
class Pair:
    source: Stream  # of the loads
    sink: Stream  # of the stores
    references: list[Reference]  # in the order of the body
    distance: Polynomial

    @property
    def accesses(self) -> list[ranges.Access]:
        return [reference.access for reference in self.references]

    @property
    def loads(self) -> list[Reference]:
        return [each for each in self.references if isinstance(each.stmt, Load)]

    @property
    def is_steady(self) -> bool:
        """Whether d is the same on every trip."""
        return self.source.step == self.sink.step

    @property
    def is_known(self) -> bool:
        return self.is_steady and self.distance.number is not None


def reads_and_writes(loop: Loop[Block]) -> bool:
    return {Load, Store} <= {type(stmt) for block in loop.blocks for stmt in block.stmts}


class References:
    """Those of one innermost, normalised loop."""

    def __init__(self, loop: Loop[Block], evolution: Evolution, aliases: Aliases) -> None:
        self.loop, self._evolution, self._aliases = loop, evolution, aliases
        self._streams: dict[object, Stream] = {}
        stmts = (s for block in loop.blocks for s in block.stmts if isinstance(s, Load | Store))
        self.all = [self._classify(stmt, position) for position, stmt in enumerate(stmts)]
        self.loads = [each for each in self.all if isinstance(each.stmt, Load)]
        self.stores = [each for each in self.all if isinstance(each.stmt, Store)]

    def _classify(self, stmt: Load | Store, position: int) -> Reference:
        moves = self._evolution.progression(self._evolution.address(stmt), self.loop)
        if not moves or (step := moves.step.number) is None or stmt.access.is_volatile:
            return Reference(stmt, position)
        start = moves.start
        stream = self._streams.setdefault((start.shape, step), Stream(start - start.offset, step))
        reference = Reference(stmt, position, stream, start.offset)
        (stream.loads if isinstance(stmt, Load) else stream.stores).append(reference)
        return reference

    def are_apart(self, load: Reference, store: Reference) -> bool:
        """Whether the load provably reads nothing that the store writes, in two trips or more."""
        # A pointer that walks along an array is not in a variable too small for two elements.
        room = self._aliases.size_of(self._aliases.root(load.stmt.args[0]))
        walk = abs(store.stream.step) + store.access.size if store.stream else 0
        return 0 < room < walk or self._aliases.never_meet(load.stmt, store.stmt)

    def pairs(self) -> Iterator[Pair]:
        for source, sink in product(self._streams.values(), repeat=2):
            if source.loads and sink.stores:
                references = sorted(source.loads + sink.stores, key=lambda each: each.position)
                yield Pair(source, sink, references, self._settled(source.base - sink.base))

    def doubtful(self, pair: Pair, loads: list[Reference]) -> Pair | None:
        """What is left of a pair for these loads, without the accesses that are proved apart."""
        wanted = (load for load in pair.source.loads if load in loads)
        found = {
            r for two in product(wanted, pair.sink.stores) if not self.are_apart(*two) for r in two
        }
        references = [each for each in pair.references if each in found]
        return Pair(pair.source, pair.sink, references, pair.distance) if found else None

    def _settled(self, distance: Polynomial) -> Polynomial:
        """Without what cancels in outer loops, where all rows are as far apart as the first."""
        outer = self.loop.parent
        while outer and (moves := self._evolution.progression(distance, outer)):
            if moves.step.terms:
                break
            distance, outer = moves.start, outer.parent
        return distance

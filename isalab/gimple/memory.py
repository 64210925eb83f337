"""What memory is known to hold, for value numbering.

A load looks backwards, along every path, for an earlier load or store of the same place, and gives
up at anything that may have written there. The search is bounded, and is not even begun for a
place that has not been seen before.
"""

import struct
from typing import NamedTuple

from isalab.gimple.alias import Aliases, Extent, Place
from isalab.gimple.evaluate import FORMATS
from isalab.gimple.ir import Blit, Block, Builtin, Call, Const, Global, Stmt, Store, Value
from isalab.gimple.types import Type

SEARCH_LIMIT = 60  # blocks and writes that one load may look at
WRITERS = (Store, Blit, Call, Builtin)


class Search(NamedTuple):
    """The end of a search: the values that blocks leave in the place, or what stopped it."""

    found: dict[Block, Value]
    obstacle: Stmt | None = None


class Memory:
    def __init__(self, aliases: Aliases, predecessors: dict[Block, list[Block]]) -> None:
        self.aliases = aliases
        self._predecessors = predecessors
        self._writes: dict[Block, list[Stmt]] = {}
        # The last value seen in each place and block, with the number of writes that it follows.
        self._seen: dict[Extent, dict[Block, tuple[int, Value]]] = {}

    def enter(self, block: Block) -> None:
        self._writes[block] = []

    def wrote(self, block: Block, stmt: Stmt) -> None:
        self._writes[block].append(stmt)

    def holds(self, block: Block, place: Place, value: Value) -> None:
        self._seen.setdefault(place.extent, {})[block] = len(self._writes[block]), value

    def search(self, start: Block, place: Place) -> Search:
        """What the place holds now. If `start` itself knows, it is the only block found."""
        seen = self._seen.get(place.extent)
        if not seen:
            return Search({})
        is_constant = self.aliases.is_constant(place)
        found: dict[Block, Value] = {}
        pending, visited, budget = [(start, self._writes[start])], set(), SEARCH_LIMIT
        while pending:
            block, writes = pending.pop()
            after, value = seen.get(block, (0, None))
            budget -= 1
            for at in () if is_constant else range(len(writes) - 1, after - 1, -1):
                budget -= 1
                if budget < 0 or self.aliases.may_write(writes[at], place):
                    return Search({}, writes[at] if budget >= 0 and value else None)
            if value:
                found[block] = value
                continue
            preds = self._predecessors[block]
            if place.cleared:
                place = place._replace(cleared="")  # the mark says nothing of other turns
            if not preds or len(preds) > budget:
                return Search({})
            for pred in preds:
                if pred not in visited:
                    visited.add(pred)
                    pending.append((pred, self._all_writes(pred, start)))
        return Search(found)

    def _all_writes(self, block: Block, current: Block) -> list[Stmt]:
        """A back edge leads to code that the walk has not reached yet."""
        if block is current:
            return [stmt for stmt in block.stmts if isinstance(stmt, WRITERS)]
        if block not in self._writes:
            self._writes[block] = [stmt for stmt in block.stmts if isinstance(stmt, WRITERS)]
        return self._writes[block]


def initial_value(variable: Global, offset: int, type: Type) -> Value | None:
    """What a global starts with at this offset, unless that is part of an address, or a NaN."""
    if not 0 <= offset <= variable.size - type.size:
        return None
    if type is Type.PTR and offset in variable.pointers:
        return variable.pointers[offset]
    if any(at in variable.pointers for at in range(offset - 7, offset + type.size)):
        return None
    data = variable.data[offset : offset + type.size].ljust(type.size, b"\0")
    (value,) = struct.unpack(FORMATS[type], data)
    return Const(value, type) if value == value else None

"""Control-flow analyses that GIMPLE and RTL share: order, dominators and loops.

Nothing here recurses, since generated C can nest deeper than Python's stack.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, Self, TypeVar


class Node(Protocol):
    @property
    def successors(self) -> Sequence[Self]: ...


B = TypeVar("B", bound=Node)


def reverse_postorder(entry: B) -> list[B]:
    """The reachable blocks, each ahead of its successors except along back edges."""
    order, seen = [], {entry}
    # Successors are visited last first, so that the first comes first once the order is reversed.
    stack = [(entry, reversed(entry.successors))]
    while stack:
        block, pending = stack[-1]
        for successor in pending:
            if successor not in seen:
                seen.add(successor)
                stack.append((successor, reversed(successor.successors)))
                break
        else:
            order.append(block)
            stack.pop()
    return order[::-1]


def predecessors(blocks: Sequence[B]) -> dict[B, list[B]]:
    """For each block, those that can go to it, each listed once."""
    found: dict[B, list[B]] = {block: [] for block in blocks}
    for block in blocks:
        for successor in dict.fromkeys(block.successors):
            found[successor].append(block)
    return found


class Dominators(Generic[B]):
    """The dominator tree of the reachable blocks, by Cooper, Harvey and Kennedy's iteration."""

    def __init__(self, entry: B) -> None:
        self.order = reverse_postorder(entry)
        self.rank = {block: index for index, block in enumerate(self.order)}
        self.predecessors = predecessors(self.order)
        self.parent = self._immediate_dominators()  # the entry is its own parent
        self.children: dict[B, list[B]] = {block: [] for block in self.order}
        for block in self.order[1:]:
            self.children[self.parent[block]].append(block)
        self._entered: dict[B, int] = {}
        self._left: dict[B, int] = {}
        for time, (block, entering) in enumerate(self.walk()):
            (self._entered if entering else self._left)[block] = time

    def dominates(self, above: B, below: B) -> bool:
        return self._entered[above] <= self._entered[below] <= self._left[above]

    def common(self, blocks: Iterable[B]) -> B:
        """The last block that dominates all of these."""
        above, *others = blocks
        for block in others:
            while not self.dominates(above, block):
                above = self.parent[above]
        return above

    def walk(self) -> Iterator[tuple[B, bool]]:
        """Visit the tree depth first: (block, True) going down, (block, False) coming back."""
        stack = [(self.order[0], True)]
        while stack:
            block, entering = stack.pop()
            yield block, entering
            if entering:
                stack.append((block, False))
                stack.extend((child, True) for child in reversed(self.children[block]))

    def _immediate_dominators(self) -> dict[B, B]:
        rank, parent = self.rank, {0: 0}

        def meet(a: int, b: int) -> int:
            while a != b:
                a, b = (parent[a], b) if a > b else (a, parent[b])
            return a

        changed = True
        while changed:
            changed = False
            for index, block in enumerate(self.order[1:], 1):
                known = [rank[p] for p in reversed(self.predecessors[block]) if rank[p] in parent]
                best = known[0]
                for other in known[1:]:
                    best = meet(best, other)
                if parent.get(index) != best:
                    parent[index], changed = best, True
        return {self.order[below]: self.order[above] for below, above in parent.items()}


@dataclass(eq=False)
class Loop(Generic[B]):
    """A natural loop: a header, and the blocks that reach a back edge without passing it."""

    header: B
    latches: list[B]
    blocks: dict[B, None]  # an ordered set, in reverse postorder; inner loops' blocks too
    parent: "Loop[B] | None" = None
    children: "list[Loop[B]]" = field(default_factory=list)
    depth: int = 1


class Loops(Generic[B]):
    """The natural loops of a function. Iteration gives outer loops before those inside them."""

    def __init__(self, dominators: Dominators[B]) -> None:
        self.innermost: dict[B, Loop[B]] = {}
        self._loops: list[Loop[B]] = []
        rank = dominators.rank
        for header in dominators.order:
            latches = [
                p for p in dominators.predecessors[header] if dominators.dominates(header, p)
            ]
            if latches:
                body = _blocks_reaching(latches, header, dominators.predecessors)
                self._add(Loop(header, latches, dict.fromkeys(sorted(body, key=rank.__getitem__))))

    def _add(self, loop: Loop[B]) -> None:
        if parent := self.innermost.get(loop.header):
            loop.parent, loop.depth = parent, parent.depth + 1
            parent.children.append(loop)
        self.innermost.update(dict.fromkeys(loop.blocks, loop))
        self._loops.append(loop)

    def __iter__(self) -> Iterator[Loop[B]]:
        return iter(self._loops)

    def innermost_first(self) -> list[Loop[B]]:
        return self._loops[::-1]

    def depth(self, block: B) -> int:
        return self.innermost[block].depth if block in self.innermost else 0


def _blocks_reaching(latches: list[B], header: B, preds: dict[B, list[B]]) -> set[B]:
    body, pending = {header}, list(latches)
    while pending:
        block = pending.pop()
        if block not in body:
            body.add(block)
            pending.extend(preds[block])
    return body

"""Names for parts of memory: functions, blocks of code, variables, the stack."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from isalab.cache.sets import Ints
from isalab.cache.trace import Addresses

UNNAMED = "(unnamed)"


class Region(NamedTuple):
    name: str
    start: int
    size: int


class Regions:
    """Gives every address an owner, by number. Owner 0 has whatever lies in no region.

    Where regions overlap, the one that starts later wins until it ends, so a variable may lie in
    a segment. Regions of one name, such as two files' static variables, have one owner.
    """

    def __init__(self, regions: Iterable[Region]) -> None:
        regions = sorted(regions, key=lambda region: (region.start, -region.size))
        edges = {0, *(r.start for r in regions), *(r.start + r.size for r in regions)}
        self.edges = np.array(sorted(edges), np.uint64)
        self.owners = np.zeros(len(edges), np.int64)  # from each edge to the next
        numbers = {UNNAMED: 0}
        for name, start, size in regions:
            first, last = self.edges.searchsorted(np.array([start, start + size], np.uint64))
            self.owners[first:last] = numbers.setdefault(name, len(numbers))
        self.names = list(numbers)

    def owners_of(self, addresses: Addresses) -> Ints:
        return self.owners[self.edges.searchsorted(addresses, side="right") - 1]

    def name_of(self, address: int) -> str:
        return self.names[int(self.owners_of(np.array([address], np.uint64))[0])]

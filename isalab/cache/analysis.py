"""Where a cache's misses come from: which instruction, which owner, which set, and who evicted it.

A run may be of any length, so references are counted as they pass, under keys that pack what is
worth knowing about each. There are at most as many keys as the program has instructions, times the
owners and columns that each reaches. A column is a set, or neighbouring sets in a large cache.
"""

import numpy as np
import pandas as pd

from isalab.cache.config import Config
from isalab.cache.model import OUTCOMES, Cache
from isalab.cache.regions import Regions
from isalab.cache.sets import Ints
from isalab.cache.trace import Addresses, Kinds

MAX_COLUMNS = 256
MISSES = list(OUTCOMES[1:])


class Tally:
    """How often each tuple of small numbers has occurred."""

    def __init__(self, *limits: int) -> None:
        self.limits = limits
        self.parts: list[tuple[Ints, Ints]] = [(np.zeros(0, np.int64), np.zeros(0, np.int64))]

    def add(self, *columns: Ints) -> None:
        keys = np.ravel_multi_index(columns, self.limits)
        self.parts.append(np.unique(keys, return_counts=True))
        # Merging only when the new outweigh the old keeps the work in proportion to the input.
        if len(self.parts) > 64 or sum(len(k) for k, _ in self.parts) > 3 * len(self.parts[0][0]):
            self.merge()

    def merge(self) -> None:
        keys, counts = map(np.concatenate, zip(*self.parts, strict=True))
        distinct, places = np.unique(keys, return_inverse=True)
        self.parts = [(distinct, np.bincount(places, counts).astype(np.int64))]

    def table(self, *names: str) -> pd.DataFrame:
        """A column for each member of the tuples, and `count`."""
        self.merge()
        [(keys, counts)] = self.parts
        columns = dict(zip(names, np.unravel_index(keys, self.limits), strict=True))
        return pd.DataFrame({**columns, "count": counts})


class Analysis:
    """Feeds one cache, and keeps account. `code` holds the address of every instruction."""

    def __init__(self, config: Config, regions: Regions, code: range) -> None:
        self.config, self.regions, self.code = config, regions, code
        self.cache = Cache(config)
        self.sets_per_column = max(1, config.sets // MAX_COLUMNS)
        owners, columns = len(regions.names), config.sets // self.sets_per_column
        self.uses = Tally(len(code), owners, columns, len(OUTCOMES))
        self.rivals = Tally(len(code), owners, owners, len(OUTCOMES))

    def access(self, kinds: Kinds, addresses: Addresses, pcs: Addresses) -> None:
        """Make these references, each on behalf of the instruction at its pc."""
        events = self.cache.access(kinds, addresses)
        places = pcs.view(np.int64) - self.code.start
        owners, outcomes = self.regions.owners_of(addresses), events.outcomes.astype(np.int64)
        sets = addresses.view(np.int64) >> self.config.offset_bits & self.config.sets - 1
        self.uses.add(places, owners, sets // self.sets_per_column, outcomes)
        again = np.flatnonzero(events.evictors != -1)
        evictors = self.regions.owners_of(events.evictors[again].view(np.uint64))
        self.rivals.add(places[again], owners[again], evictors, outcomes[again])

    def references(self) -> pd.DataFrame:
        """Hits and each kind of miss, by `pc`, `owner` and `set` (the first of its column)."""
        table = self.named(self.uses.table("pc", "owner", "set", "outcome"))
        table["set"] *= self.sets_per_column
        return table

    def evictions(self) -> pd.DataFrame:
        """Misses by `pc` on blocks of `owner` that had been in the cache until `evictor` came."""
        table = self.named(self.rivals.table("pc", "owner", "evictor", "outcome"))
        table["evictor"] = np.array(self.regions.names, object)[table["evictor"]]
        return table

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        """Turn a tally's numbers into addresses and names, and its outcomes into columns."""
        outcomes, counts = table.pop("outcome"), table.pop("count")
        keys = list(table)
        for number, name in enumerate(OUTCOMES):
            table[name] = counts * (outcomes == number)
        table = table.groupby(keys, as_index=False).sum()
        table["pc"] += self.code.start
        table["owner"] = np.array(self.regions.names, object)[table["owner"]]
        table["misses"] = table[MISSES].sum(axis=1)
        table["references"] = table["hit"] + table["misses"]
        return table

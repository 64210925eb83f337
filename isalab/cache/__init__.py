"""Cache models and sweeps, used by the simulator and on their own.

Importing this package is cheap: Numba and pandas are loaded by the functions that need them.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from isalab.cache.config import Config, parse_size

if TYPE_CHECKING:
    import pandas as pd

    from isalab.cache.trace import References

__all__ = ["Config", "only", "read_trace", "simulate", "simulate_file", "sweep", "write_trace"]

Size = int | str  # bytes, or text such as "8K"


def simulate(addresses: Any, **cache: Any) -> dict[str, int]:
    """The counts of one cache on addresses, or on a trace. The keywords are `Config`'s fields."""
    from isalab.cache.trace import reads

    return count(configure(**cache), reads(addresses))


def simulate_file(path: Path | str, **cache: Any) -> dict[str, Any]:
    """A cache's settings, then its counts on a Dinero trace. The keywords are `Config`'s fields."""
    config = configure(**cache)
    settings = {
        "size": config.size,
        "block": config.block,
        "subblock": config.fetched,
        "ways": config.ways,
        "repl": config.replace,
        "fetch": config.fetch,
        "write": config.write,
        "alloc": "yes" if config.write_allocate else "no",
    }
    return settings | count(config, read_trace(path))


def sweep(
    addresses: Any, sizes: Iterable[Size], blocks: Iterable[Size], ways: Iterable[int]
) -> "pd.DataFrame":
    """The misses of an LRU cache of every size, block size and number of ways, in one pass.

    `addresses` is a list or an array, or an iterator over a trace's pieces. The columns are size,
    block, ways and misses, and `.attrs["references"]` is the length of the trace.
    """
    import pandas as pd

    from isalab.cache.stacks import Sweep
    from isalab.cache.trace import reads

    caches = Sweep(configure(*geometry) for geometry in product(sizes, blocks, ways))
    for piece in reads(addresses):
        caches.access(piece.addresses)
    rows = [
        (c.size, c.block, c.ways, n) for c, n in zip(caches.configs, caches.misses(), strict=True)
    ]
    table = pd.DataFrame(rows, columns=["size", "block", "ways", "misses"])
    table.attrs["references"] = caches.references
    return table


def only(trace: Iterable[Any], side: str) -> Iterator[Any]:
    """The "data" or the "instruction" references of a trace, such as `result.references()`."""
    from isalab.cache.trace import one_side

    return one_side(trace, side)


def read_trace(path: Path | str) -> Iterator["References"]:
    """The references of a Dinero file, in pieces."""
    from isalab.cache import dinero

    return dinero.read(Path(path))


def write_trace(path: Path | str, trace: Iterable[Any]) -> int:
    """Write a trace's pieces as a Dinero file, and return the number of references."""
    from isalab.cache import dinero

    return dinero.write(Path(path), trace)


def configure(
    size: Size, block: Size, ways: int, subblock: Size | None = None, **policies: Any
) -> Config:
    fetched = None if subblock is None else parse_size("subblock", subblock)
    return Config(parse_size("size", size), parse_size("block", block), ways, fetched, **policies)


def count(config: Config, trace: Iterable["References"]) -> dict[str, int]:
    from isalab.cache.model import Cache

    cache = Cache(config)
    for piece in trace:
        cache.access(piece.kinds, piece.addresses)
    return cache.counts()

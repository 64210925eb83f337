"""A trace: the references that a program makes to memory, handed on in pieces of bounded length."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from isalab.diagnostics import InputError

Kinds = NDArray[np.uint8]
Addresses = NDArray[np.uint64]

READ, WRITE, FETCH = range(3)  # Dinero's labels
KINDS = ("read", "write", "fetch")
PIECE = 1 << 20


class References(NamedTuple):
    kinds: Kinds
    addresses: Addresses


def one_side(trace: Iterable[Any], side: str) -> Iterator[Any]:
    """A trace's "data" or its "instruction" references. A piece's first array has the kinds."""
    if side not in ("data", "instruction"):
        raise InputError(f"side: {side!r} is not one of data, instruction")
    for piece in trace:
        kept = np.flatnonzero((piece[0] == FETCH) == (side == "instruction"))
        yield piece._make(column[kept] for column in piece)


def reads(addresses: Any) -> Iterator[References]:
    """A trace from what the user has: a trace already, or any sequence of addresses to read."""
    if isinstance(addresses, Iterator):
        head = list(islice(addresses, 1))
        if head and isinstance(head[0], tuple):
            for kinds, its_addresses, *_ in chain(head, addresses):
                yield References(kinds, as_addresses(its_addresses))
            return
        addresses = [*head, *addresses]
    array = as_addresses(addresses)
    for start in range(0, len(array), PIECE):
        piece = array[start : start + PIECE]
        yield References(np.full(len(piece), READ, np.uint8), piece)


def as_addresses(values: Any) -> Addresses:
    """The user's list or array of addresses; an array of 64-bit integers is not copied."""
    array = np.asarray(values)
    is_odd = array.ndim == 1 and array.dtype.kind in "fO"
    if is_odd and all(type(value) is int and 0 <= value < 1 << 64 for value in values):
        array = np.array(values, np.uint64)  # left alone, NumPy makes floats of the highest ones
    if array.ndim != 1 or array.dtype.kind not in "iu":
        raise InputError("addresses: must be a flat list or array of whole numbers below 2**64")
    # A negative number stands for the address with the same 64 bits.
    wide = np.int64 if array.dtype.kind == "i" else np.uint64
    return np.ascontiguousarray(array, wide).view(np.uint64)

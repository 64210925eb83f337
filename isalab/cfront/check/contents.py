"""Turns the pieces of an initialiser into the bytes and pointers that a variable starts with."""

import struct

from isalab import confinement
from isalab.cfront import limits, types
from isalab.cfront.check import vectors
from isalab.cfront.check.constants import has_known_contents, location
from isalab.cfront.errors import fail
from isalab.cfront.tree import Constant, Expr, Name, Piece, Symbol
from isalab.gimple.evaluate import FORMATS


def set_contents(symbol: Symbol, pieces: list[Piece]) -> Expr | None:
    """Work out a static variable's bytes and pointers; or return a value that is not constant."""
    end = max([piece.offset + _extent(piece) for piece in pieces if piece.value], default=0)
    if end > (limit := confinement.initialised_bytes(limits.INITIALISED_BYTES)):
        fail(symbol.origin, f"this initialises more than the limit of {limit >> 20} MB")
    data = bytearray(end)
    for piece in pieces:
        offset, type, bits, value = piece
        size = min(_extent(piece), max(0, end - offset))
        if symbol.pointers and not bits:
            _forget_pointers(symbol, offset, size)
        if value is None:
            data[offset : offset + size] = bytes(size)
        elif isinstance(value, Constant) and bits:
            first, shift = divmod(bits.start, 8)
            mask = (1 << bits.width) - 1 << shift
            old = int.from_bytes(data[offset + first : offset + size], "little")
            new = old & ~mask | int(value.value) << shift & mask
            data[offset + first : offset + size] = new.to_bytes(size - first, "little")
        elif isinstance(value, Constant):
            struct.pack_into(FORMATS[types.scalar_of(type)], data, offset, value.value)
        elif (lanes := vectors.constant_bits(value)) is not None:
            struct.pack_into("<Q", data, offset, lanes)
        elif isinstance(value, Name) and has_known_contents(value.symbol):
            data[offset : offset + size] = value.symbol.data[:size].ljust(size, b"\0")
            symbol.pointers |= {offset + at: to for at, to in value.symbol.pointers.items()}
        elif size == 8 and not bits and (place := location(value)):
            struct.pack_into("<q", data, offset, 0 if place[0] else place[1])
            if place[0]:
                symbol.pointers[offset] = place[0], place[1]
        else:
            return value
    symbol.data = bytes(data)
    return None


def _extent(piece: Piece) -> int:
    return (sum(piece.bits) + 7) // 8 if piece.bits else piece.type.size


def _forget_pointers(symbol: Symbol, offset: int, size: int) -> None:
    is_small = size < len(symbol.pointers)
    for at in range(offset, offset + size) if is_small else list(symbol.pointers):
        if offset <= at < offset + size:
            symbol.pointers.pop(at, None)

"""A C value in memory as a Python value: a number, bytes, a list or a dict."""

import struct
from collections.abc import Callable

from isalab.cfront import types
from isalab.isa.evaluate import signed
from isalab.stepping.registers import float_text

Read = Callable[[int, int], bytes]  # some bytes at an address


class Pointer(int):
    def __repr__(self) -> str:
        return hex(self)


class Single(float):
    def __repr__(self) -> str:
        return float_text(float(self), 32)


class More:
    """Stands for what was left out."""

    def __repr__(self) -> str:
        return "..."


def value_of(type: types.CType, read: Read, address: int, limit: int | None = None) -> object:
    """With a `limit`, about so many scalars are read. An array of `char` is bytes."""
    if isinstance(type, types.Array | types.Vector):
        length = type.length or 0
        if type.of.plain is types.CHAR:
            shown = length if limit is None else min(length, 4 * limit)
            return read(address, shown) + b"..." * (shown < length)
        shown = length if limit is None else min(length, max(limit // _scalars(type.of), 1))
        items = [value_of(type.of, read, address + n * type.of.size, limit) for n in range(shown)]
        return items + [More()] * (shown < length)
    if isinstance(type, types.Record):
        return {
            name: _member(path, read, address, limit) for name, path in type.layout.paths.items()
        }
    data = read(address, type.size)
    if isinstance(type, types.Floating):
        return (
            Single(*struct.unpack("<f", data)) if type.size == 4 else struct.unpack("<d", data)[0]
        )
    number = int.from_bytes(data, "little", signed=_is_signed(type))
    return Pointer(number) if isinstance(type, types.Pointer) else number


def _is_signed(type: types.CType) -> bool:
    return isinstance(type, types.Integer) and type.is_signed


def _scalars(type: types.CType) -> int:
    return max(type.size // type.natural_align, 1)


def _member(path: tuple[types.Field, ...], read: Read, address: int, limit: int | None) -> object:
    address, field = address + sum(each.offset for each in path), path[-1]
    if not field.bits:
        return value_of(field.type, read, address, limit)
    first, start = divmod(field.bits.start, 8)
    width = field.bits.width
    bits = int.from_bytes(read(address + first, (start + width + 7) // 8), "little") >> start
    return signed(bits, width) if _is_signed(field.type) else bits & (1 << width) - 1


def text_of(value: object) -> str:
    """Much as C would write it."""
    if isinstance(value, list):
        return "{" + ", ".join(map(text_of, value)) + "}"
    if isinstance(value, dict):
        return "{" + ", ".join(f".{name} = {text_of(each)}" for name, each in value.items()) + "}"
    if isinstance(value, bytes):
        text = value.rstrip(b"\0").decode("latin-1").encode("unicode_escape").decode()
        return '"' + text.replace('"', '\\"').replace("\\x00", "\\0") + '"'
    return repr(value)

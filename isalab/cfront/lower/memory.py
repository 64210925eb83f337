"""Reads and writes places in memory.

GIMPLE's accesses are naturally aligned. So a bit-field, or a member of a packed struct, is a run
of bits that is gathered from, or scattered over, whichever aligned units hold it.
"""

from dataclasses import dataclass, replace

from isalab.cfront.lower.builder import Builder
from isalab.cfront.types import Bits
from isalab.diagnostics import Origin
from isalab.gimple import ir
from isalab.gimple.build import SIGNED, UNSIGNED
from isalab.gimple.types import Type


@dataclass(slots=True)
class Place:
    """The memory at base + index * scale + offset, an address that is a multiple of `align`."""

    base: ir.Value
    align: int
    offset: int = 0
    index: ir.Value | None = None
    scale: int = 0
    is_volatile: bool = False
    may_alias: bool = False  # it may be read and written as any type, as in a union
    member: str = ""
    bits: Bits | None = None

    def moved(self, distance: int) -> "Place":
        align = min(self.align, distance & -distance or self.align)
        offset = Type.I64.wrap(self.offset + distance)
        return Place(
            self.base, align, offset, self.index, self.scale, self.is_volatile, self.may_alias
        )

    @property
    def args(self) -> list[ir.Value]:
        return [self.base] if self.index is None else [self.base, self.index]

    def access(self, type: Type) -> ir.Access:
        alias_class = "" if self.may_alias else type.alias_class
        return ir.Access(type, self.offset, self.scale, self.is_volatile, alias_class, self.member)


def address(out: Builder, place: Place, origin: Origin, into: ir.Var | None = None) -> ir.Value:
    base, offset = place.base, place.offset
    if isinstance(base, ir.Address):
        base, offset = out.with_constant("add", base, offset, origin), 0
    if place.index is not None:
        distance = out.with_constant("mul", place.index, place.scale, origin)
        base = out.assign("add", Type.PTR, [base, distance], origin, None if offset else into)
    if offset:
        return out.assign("add", Type.PTR, [base, ir.Const(offset, Type.I64)], origin, into)
    return out.copy(base, origin, into)


def blit(out: Builder, to: Place, source: Place | None, size: int, origin: Origin) -> None:
    """Copy bytes or, without a source, set them to zero."""
    places = [to, source] if source else [to]
    if size:
        args = [address(out, place, origin) for place in places]
        align = min(place.align for place in places)
        out.emit(ir.Blit(None, args, origin, size, align, any(p.is_volatile for p in places)))


def load(
    out: Builder, place: Place, type: Type, origin: Origin, into: ir.Var | None = None
) -> ir.Value:
    if place.bits is None and place.align >= type.size:
        result = into or out.function.new_var(type)
        out.emit(ir.Load(result, place.args, origin, place.access(type)))
        return result
    width, work, units = _units(place, type)
    gathered: ir.Value | None = None
    for unit, unit_type, position in units:
        part = out.convert(load(out, unit, unit_type, origin), work, origin)
        part = out.with_constant("shl" if position > 0 else "shr", part, abs(position), origin)
        gathered = part if gathered is None else out.assign("or", work, [gathered, part], origin)
    assert gathered is not None
    if type.is_float:
        return out.assign("bitcast", type, [gathered], origin, into)
    return out.convert(_extend(out, gathered, width, type, origin), type, origin, into)


def store(out: Builder, place: Place, value: ir.Value, origin: Origin) -> None:
    type = value.type
    if place.bits is None and place.align >= type.size:
        out.emit(ir.Store(None, [*place.args, value], origin, place.access(type)))
        return
    width, work, units = _units(place, type)
    bits = out.assign("bitcast", work, [value], origin) if type.is_float else value
    bits = out.convert(bits, work, origin)
    for unit, unit_type, position in units:
        part = out.with_constant("shr" if position > 0 else "shl", bits, abs(position), origin)
        ones, whole = (1 << width) - 1, (1 << unit_type.bits) - 1
        mask = (ones >> position if position > 0 else ones << -position) & whole
        if mask != whole:
            old = out.convert(load(out, unit, unit_type, origin), work, origin)
            kept = out.with_constant("and", old, ~mask, origin)
            part = out.assign(
                "or", work, [kept, out.with_constant("and", part, mask, origin)], origin
            )
        store(out, unit, out.convert(part, unit_type, origin), origin)


def as_stored(out: Builder, place: Place, value: ir.Value, origin: Origin) -> ir.Value:
    """What reading a place would give after storing this: a bit-field keeps only its low bits."""
    if place.bits is None:
        return value
    wide = out.convert(value, UNSIGNED[max(4, value.type.size)], origin)
    return out.convert(_extend(out, wide, place.bits.width, value.type, origin), value.type, origin)


def _extend(out: Builder, bits: ir.Value, width: int, type: Type, origin: Origin) -> ir.Value:
    """Replace all above the low `width` bits with zeros, or with the sign if the type has one."""
    if width == type.bits:
        return bits
    if not type.is_signed:
        return out.with_constant("and", bits, (1 << width) - 1, origin)
    spare = bits.type.bits - width
    top = out.with_constant("shl", bits, spare, origin)
    signed = out.convert(top, SIGNED[bits.type.size], origin)
    return out.with_constant("shr", signed, spare, origin)


def _units(place: Place, type: Type) -> tuple[int, Type, list[tuple[Place, Type, int]]]:
    """A value's width, a type to work in, and its units, each with its position in the value."""
    start, width = place.bits or (0, type.bits)
    sizes = [size for size in UNSIGNED if size <= place.align]
    last = start + width - 1
    # The smallest unit that holds all of it; failing that, several of the largest.
    size = next((n for n in sizes if start // (8 * n) == last // (8 * n)), sizes[-1])
    if place.bits is None:
        size = min(size, type.size)
    offsets = range(start // (8 * size) * size, last // 8 + 1, size)
    whole = replace(place, may_alias=True)
    units = [
        (replace(whole.moved(at), member=place.member), UNSIGNED[size], 8 * at - start)
        for at in offsets
    ]
    return width, UNSIGNED[max(4, size, type.size)], units

"""Every place that holds an address, and what that address is of.

Each relocation is worked out again and compared with the file, so nothing moves on a guess. The
GOT has no relocations of its own: a slot is known by the instructions that load it.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from isalab.binary.dialect import Relocation
from isalab.binary.elf import SHN_ABS, STT_TLS, Symbol
from isalab.isa.evaluate import signed
from isalab.isa.floats import MASK64
from isalab.isa.table import EncodingError
from isalab.postlink.image import Image, Kept

# What lies ahead of the code moves as one piece, and so does all that lies after it.
Zone = Literal["absolute", "head", "code", "data"]
HINT, BRANCHES = "hint", ("b", "j")
GP_REACH = 0x8000  # _gp may lie this far past the end of the program


class Reference(NamedTuple):
    place: int
    part: str  # a key of `Dialect.relocations_by_part`, or HINT
    target: int
    zone: Zone
    bits: int = 0  # that the linker set at the place
    slot: int = 0  # the address of the GOT slot, if it goes through one


def zone_of(symbol: Symbol, image: Image) -> Zone:
    """By the symbol and not the sum, since `array - 1` may point anywhere."""
    is_inside = image.extent.start <= symbol.address <= image.extent.stop + GP_REACH
    if (
        not symbol.section
        or symbol.kind == STT_TLS
        or (symbol.section == SHN_ABS and not is_inside)
    ):
        return "absolute"
    if symbol.address < image.code.start:
        return "head"
    return "code" if symbol.address in image.code else "data"


def find_references(image: Image) -> Iterator[Reference]:
    dialect = image.target.dialect
    known = {each.number: (part, each) for part, each in dialect.relocations_by_part.items()}
    for kept in image.relocations:
        if kept.number in known:
            part, relocation = known[kept.number]
            if not (relocation.in_slot and _is_bypassed(kept, image)):
                yield _checked(kept, part, relocation, image)
        elif kept.number == dialect.call_hint:
            target = kept.symbol.address + kept.addend
            yield Reference(kept.place, HINT, target, zone_of(kept.symbol, image))
        elif kept.number not in dialect.thread_offsets:
            raise image.refusal(
                f"the relocation at {kept.place:#x} is of type {kept.number & 0xFF}, "
                "which is not supported; -mxgot is one cause"
            )


def _is_bypassed(kept: Kept, image: Image) -> bool:
    """GNU ld may turn the load of an undefined weak symbol into the constant 0."""
    if kept.symbol.section:
        return False
    decoded = image.target.isa.decode(image.read(kept.place, 4), kept.place)
    return decoded is not None and decoded[0].timing != "load"


def _checked(kept: Kept, part: str, relocation: Relocation, image: Image) -> Reference:
    place, zone = kept.place, zone_of(kept.symbol, image)
    if kept.symbol.name.startswith("__stop_") and image.is_in_code(kept.symbol):
        raise image.refusal(f"it uses '{kept.symbol.name}', and sections of code do not stay whole")
    target = kept.symbol.address + kept.addend
    if relocation.is_biased and kept.symbol.is_local and zone != "absolute":
        target = _unbiased(target, image)
    if zone == "code" and target not in image.code:
        if target != image.code.stop:
            raise image.refusal(f"the address at {place:#x} counts from code, but leads out of it")
        zone = "data"
    if part in BRANCHES:  # decoding the instruction tells where it goes
        return Reference(place, part, target, zone)
    content = image.read(place, relocation.size)
    try:
        if relocation.in_slot:
            slot = image.gp + signed(content, 16)
            held = image.read(slot, 8)
            if kept.symbol.kind == STT_TLS:
                return Reference(place, part, signed(held), zone, content & 0xFFFF, slot)
            if held == relocation.in_slot(target) & MASK64:
                return Reference(place, part, target, zone, content & 0xFFFF, slot)
        else:
            bits = relocation.bits(target, place, image.gp)
            if content & (bits | 0xFFFF) == bits:
                return Reference(place, part, target, zone, bits)
    except EncodingError:
        pass
    raise image.refusal(
        f"the relocation at {place:#x} does not match what is there; "
        "the file was changed after linking, or has more than one GOT"
    )


def _unbiased(target: int, image: Image) -> int:
    """The addend has _gp taken off only if its symbol was local before linking, too."""
    return target if target in image.extent else target + image.gp

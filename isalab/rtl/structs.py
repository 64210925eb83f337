"""Small structs travel in registers, 8 bytes to each. Going by way of memory is slow, so here
they are packed straight from their members, and their members read straight from the registers."""

from collections.abc import Sequence

from isalab.gimple.types import Aggregate, Type
from isalab.isa.expr import Expr, Reg, Sym, op
from isalab.rtl.arithmetic import MODES, extension
from isalab.rtl.ir import is_in_frame
from isalab.rtl.select import Selector

MOST_PIECES = 4
Part = tuple[int, Type, Reg]  # an offset in a struct, and the register for what lies there


def piece_size(type: Aggregate) -> int:
    """How many bytes to read at a time: a load is quickest if no wider than the last store."""
    sizes = [
        member.size for _, member in type.members if member and member.size >= 8 // MOST_PIECES
    ]
    return min(type.align, 8, *sizes)


def pack(select: Selector, address: Expr, type: Aggregate, offset: int) -> Reg:
    """The 8 bytes from an offset on, or as many of them as the struct has."""
    size = piece_size(type)
    packed: Reg | None = None
    for at in range(offset, min(offset + 8, type.size), size):
        piece, shift = select.fn.new_pseudo(), 8 * (at - offset)
        extend = "sext32" if size == 4 and shift else ""  # what it extends is shifted out
        select.load(piece, f"mem{8 * size}", op("plus", address, at), extend=extend)
        packed = select.reg(op("ior", packed, op("ashift", piece, shift))) if packed else piece
    assert packed
    return packed


class Arrivals:
    """The structs that have just come in registers, for as long as their slots cannot change."""

    def __init__(self) -> None:
        self._structs: dict[str, tuple[int, list[Part]]] = {}  # by slot: its end, and parts

    def note(self, address: Expr, type: Aggregate, parts: Sequence[Part]) -> None:
        if isinstance(address, Sym) and is_in_frame(address):
            start = address.offset
            moved = [(start + at, held, reg) for at, held, reg in parts]
            self._structs[address.name] = start + type.size, moved

    def forget(self) -> None:
        self._structs.clear()

    def member(self, address: Expr, type: Type) -> Expr | None:
        """What a load would give, if it reads a member of such a struct."""
        if not isinstance(address, Sym) or address.name not in self._structs:
            return None
        end, parts = self._structs[address.name]
        for start, held, reg in parts if address.offset < end else ():
            skipped = address.offset - start
            if held.is_float and (skipped, type) == (0, held):
                return reg
            if not held.is_float and 0 <= skipped <= 8 - type.size and type is not Type.F64:
                return _field(reg, 8 * skipped, type)
        return None


def _field(reg: Reg, shift: int, type: Type) -> Expr:
    if shift + type.bits == 64 and extension(type):
        return op("ashiftrt", reg, shift)
    low = op("lshiftrt", reg, shift) if shift else reg
    if type is Type.F32:
        return op("unpack32", low)
    if MODES[type] == "DI":
        return low
    return op(extension(type), low) if extension(type) else op("and", low, type.wrap(-1))

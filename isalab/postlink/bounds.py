"""Cutting the code into routines. Symbols give most of the cuts, but they are not exact bounds."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from isalab.binary.elf import STT_FUNC, STT_OBJECT, Symbol
from isalab.binary.instructions import encoder_for
from isalab.postlink.image import Image
from isalab.postlink.model import GP_PARTS
from isalab.postlink.references import BRANCHES, HINT, Reference


class Piece(NamedTuple):
    name: str
    extent: range
    doubt: str = ""  # why it cannot be lifted, if that is already clear


def cut(
    image: Image, words: Sequence[int], references: list[Reference], unwound: list[range]
) -> list[Piece]:
    """Pieces that cover all the code, in order, each with the padding that follows it."""
    named = _named_starts(image)
    inward = [each for each in references if each.zone == "code"]
    called = {each.target for each in inward if each.part in (HINT, "call16")}
    taken = sorted({e.target for e in inward if e.part not in (HINT, *BRANCHES, *GP_PARTS)})
    starts = {*named, image.executable.entry, *(each.start for each in image.executable.code)}
    starts |= _strays(image, words, named, sorted(starts), taken)
    order, pieces, used = sorted(starts), [], {""}
    in_code = sorted({e.target for e in inward if e.place in image.code}.intersection(taken))
    for start, stop in zip(order, [*order[1:], image.code.stop], strict=True):
        symbol = named.get(start)
        name = symbol.name if symbol else f"code.{start:x}"
        used.add(name := f"{name}.{start:x}" if name in used else name)
        is_function = symbol.kind == STT_FUNC if symbol else start in called
        doubt = ""
        if not is_function and (symbol or _any_within(taken, start, stop)):
            doubt = "no symbol says that it is a function, and it may be data"
        elif _any_within(in_code, start + 1, stop):
            doubt = "code takes the address of a label inside it"
        pieces.append(Piece(name, range(start, stop), doubt))
    marked = {each.place for each in references if each.part in (HINT, *BRANCHES)}
    spans = list(_doubtful_branches(pieces, image, words, marked))
    pieces = _fused(pieces, spans, "it holds what may be data, or may be a branch to a neighbour")
    return _fused(pieces, unwound, "the program can unwind the stack, and a table describes it")


def _named_starts(image: Image) -> dict[int, Symbol]:
    """Of several names for one address, a global function with a short name wins."""
    symbols = [
        symbol
        for symbol in image.symbols
        if symbol.kind in (STT_FUNC, STT_OBJECT) and image.is_in_code(symbol)
    ]
    symbols.sort(key=lambda s: (s.kind, not s.is_local, -len(s.name)))
    sizes = {symbol.address: symbol.size for symbol in sorted(symbols, key=lambda s: s.size)}
    named, end = {}, 0
    for address, symbol in sorted({symbol.address: symbol for symbol in symbols}.items()):
        if address in image.code and address % 4 == 0 and address >= end:  # not a second entry
            named[address], end = symbol._replace(size=sizes[address]), address + sizes[address]
    return named


def _strays(
    image: Image,
    words: Sequence[int],
    named: dict[int, Symbol],
    starts: list[int],
    taken: list[int],
) -> set[int]:
    """Where something other than padding follows the end of a symbol."""
    padding = 0, int.from_bytes(encoder_for(image.target.dialect).nop, "little")
    found = set()
    for start, stop in zip(starts, [*starts[1:], image.code.stop], strict=True):
        if start in named and named[start].size:
            gap = range(start + named[start].size + 3 & -4, stop, 4)
            filled = [at for at in gap if words[at - image.code.start >> 2] not in padding]
            if filled:
                found.add(gap.start if _any_within(taken, gap.start, filled[0]) else filled[0])
    return found


def _any_within(addresses: list[int], start: int, stop: int) -> bool:
    return bisect_left(addresses, start) < bisect_left(addresses, stop)


def _doubtful_branches(
    pieces: list[Piece], image: Image, words: Sequence[int], marked: set[int]
) -> Iterator[range]:
    """A word that may be data must not be changed, though it reads as a branch out of its piece.

    So all from there to the target must stay together.
    """
    for piece in filter(lambda piece: piece.doubt, pieces):
        for address in piece.extent[::4]:
            decoded = image.target.isa.decode(words[address - image.code.start >> 2], address)
            if not decoded or address in marked:
                continue
            row, operands = decoded
            for name, to in operands.items():
                is_branch = row.operands[name].kind == "b" and to in image.code
                if is_branch and isinstance(to, int) and to not in piece.extent:
                    yield range(min(address, to), max(address, to) + 4)


def _fused(pieces: list[Piece], spans: Iterable[range], doubt: str) -> list[Piece]:
    """Make one piece, which is kept, of all that a span touches."""
    starts, touched, joined = [piece.extent.start for piece in pieces], set(), set[int]()
    for span in filter(None, spans):
        touched.add(first := bisect_left(starts, span.start + 1) - 1)
        joined.update(range(first + 1, bisect_left(starts, span.stop)))
    fused: list[Piece] = []
    for index, piece in enumerate(pieces):
        if index in joined:
            fused[-1] = fused[-1]._replace(extent=range(fused[-1].extent.start, piece.extent.stop))
        else:
            fused.append(piece._replace(doubt=doubt) if index in touched else piece)
    return fused

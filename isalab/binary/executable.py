"""A linked program in memory: what the linker makes, an ELF file holds and the simulator runs."""

import hashlib
import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from isalab.diagnostics import NOWHERE, Origin


class Segment(NamedTuple):
    address: int
    data: bytes
    size: int  # in memory; what lies past the data is zero
    is_writable: bool
    is_executable: bool


class Symbol(NamedTuple):
    name: str
    address: int
    size: int
    is_function: bool
    is_global: bool


class Fixed(NamedTuple):
    """A relocation that the linker has applied."""

    place: int
    number: int
    base: int | None  # the address of the symbol or section that it names; None if absolute
    addend: int


LineTable = list[tuple[int, Origin]]  # sorted; an origin holds until the next address
Calls = list[tuple[str, Origin]]  # functions, the innermost first, each with the place it is at


@dataclass(eq=False)
class Executable:
    machine: int  # the ELF e_machine
    entry: int
    segments: list[Segment]
    code: list[range]  # the addresses of the executable sections
    symbols: list[Symbol]
    read_lines: Callable[[], LineTable] = field(repr=False)  # few runs need it, and it is slow
    program_headers: tuple[int, int] = (0, 0)  # their address in memory, and how many there are
    read_relocations: Callable[[], list[Fixed]] = field(default=list, repr=False)  # if we linked it
    # Given a function and a place in its code, restores the calls that inlining took away.
    uninline: Callable[[str, Origin], Calls] | None = field(default=None, repr=False)
    extension: str = field(default="", repr=False)  # as in `Dialect`, if it was read from a file

    @cached_property
    def lines(self) -> LineTable:
        return self.read_lines()

    @cached_property
    def functions(self) -> list[Symbol]:
        return sorted((s for s in self.symbols if s.is_function), key=lambda s: s.address)

    @cached_property
    def labels(self) -> dict[int, Symbol]:
        """By address. Of several names for one, a global function with a short name is taken."""
        ranked = sorted(self.symbols, key=lambda s: (s.is_function, s.is_global, -len(s.name)))
        return {symbol.address: symbol for symbol in ranked}

    @cached_property
    def digest(self) -> str:
        """A hash of the code and its place, the same before and after it has been an ELF file."""
        return hashlib.sha256(repr(list(self.words())).encode()).hexdigest()[:16]

    def is_code(self, address: int) -> bool:
        return any(address in extent for extent in self.code)

    def origin_at(self, address: int) -> Origin:
        index = bisect_right(self.lines, address, key=lambda entry: entry[0])
        return self.lines[index - 1][1] if index else NOWHERE

    def function_at(self, address: int) -> Symbol | None:
        index = bisect_right(self.functions, address, key=lambda symbol: symbol.address)
        return self.functions[index - 1] if index else None

    def calls_at(self, address: int) -> Calls:
        """The functions of the source that an instruction is in: several, if some were inlined."""
        function = self.function_at(address)
        place = function.name if function else "", self.origin_at(address)
        return self.uninline(*place) if self.uninline else [place]

    def words(self) -> Iterator[tuple[int, int]]:
        """Each 32-bit word of code, after its address."""
        for extent in self.code:
            for segment in self.segments:
                if 0 <= (start := extent.start - segment.address) < len(segment.data):
                    data = segment.data[start : start + len(extent)] + bytes(-len(extent) % 4)
                    yield from zip(
                        extent[::4], struct.unpack(f"<{len(data) // 4}I", data), strict=False
                    )

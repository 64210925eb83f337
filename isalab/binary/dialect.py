"""What the assembler and the linker need to know about a target, beyond its instruction table."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from isalab.isa.table import EncodingError, InstructionSet, Operand


class Relocation(NamedTuple):
    """One way to write an address into code or data."""

    number: int  # in the target's ELF ABI; MIPS applies up to three in turn, a byte for each
    size: int  # of the place, in bytes
    bits: Callable[[int, int, int], int]  # (address, place, _gp) -> the bits to set at the place
    is_relative: bool = False  # only the distance from the place counts
    # If the address goes through the GOT: what its slot holds. `bits` then gets the slot's address.
    in_slot: Callable[[int], int] | None = None
    is_biased: bool = False  # with a local symbol, GNU ld keeps the addend less _gp
    sets_gp: bool = False  # it turns the address of its own place into _gp


def absolute(number: int, size: int) -> Relocation:
    """A whole address, as data."""

    def bits(address: int, place: int, gp: int) -> int:
        if not -(1 << 8 * size - 1) <= address < 1 << 8 * size:
            raise EncodingError(f"the address {address:#x} does not fit in {size} bytes")
        return address & (1 << 8 * size) - 1

    return Relocation(number, size, bits)


def branch(number: int, field: Operand) -> Relocation:
    """The target of a branch or jump."""
    return Relocation(number, 4, lambda to, place, _: field.encode(to, place), field.kind == "b")


def signed_part(value: int, index: int) -> int:
    """16 bits of a value, adjusted for the lower parts, which the machine sign-extends."""
    carries = sum(0x8000 << 16 * lower for lower in range(index))
    return value + carries >> 16 * index & 0xFFFF


# What stands for a macro: instructions separated by "; ", in which the operands' names are
# replaced, or a function from the operands to such a text. Operands whose names start with r, f
# and cc are registers. A function gets registers and addresses as text, and constants as integers.
# In an expansion, "." is the address of its first instruction, and delay slots are spelt out,
# except that of a final branch.
Macro = str | Callable[..., str]


@dataclass(frozen=True, eq=False)
class Dialect:
    isa: InstructionSet
    macros: Mapping[str, Macro]  # by syntax; tried when no row takes the operands
    # By use: "4" and "8" for data, "b" and "j" for targets, and operators: "%lo", "!gprellow".
    relocations: Mapping[str, Relocation]
    word_size: int  # the bytes in a .word
    machine: int  # e_machine
    flags: int  # e_flags
    base: int  # the address of the first instruction
    reach: int  # how many bytes from there the usual addressing sequence can span
    page_size: int
    call_hint: int = -1  # a relocation that changes no bits, but names what an indirect call calls
    thread_offsets: frozenset[int] = frozenset()  # relocations that hold no address
    has_triple_relocations: bool = False  # in which case a file keeps r_info in another order
    extension: str = ""  # the TOML of a user's own instructions, which an executable carries

    @cached_property
    def relocations_by_number(self) -> dict[int, Relocation]:
        return {relocation.number: relocation for relocation in self.relocations.values()}

    @cached_property
    def relocations_by_part(self) -> dict[str, Relocation]:
        """By the `Sym.part` that asks for each; by its own key if no part does."""
        parts = {
            suffix.strip() or form.partition("({")[0]: part
            for part, (form, suffix) in self.isa.symbol_parts.items()
        }
        return {parts.get(key, key): relocation for key, relocation in self.relocations.items()}

    def relocation_info(self, symbol: int, number: int) -> bytes:
        """The r_info field of a relocation in a file."""
        if self.has_triple_relocations:
            return symbol.to_bytes(4, "little") + number.to_bytes(4, "big")
        return (symbol << 32 | number).to_bytes(8, "little")

    def read_relocation_info(self, info: bytes) -> tuple[int, int]:
        """The symbol's index, and the relocation's number."""
        if self.has_triple_relocations:
            return int.from_bytes(info[:4], "little"), int.from_bytes(info[4:], "big")
        return divmod(int.from_bytes(info, "little"), 1 << 32)

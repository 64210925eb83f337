"""What a cache is: its geometry and policies, checked so that an impossible one is never built."""

import re
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

from isalab.diagnostics import InputError

CHOICES = {
    "replace": ("lru", "fifo", "random"),
    "fetch": ("demand", "next-subblock", "load-forward"),
    "write": ("back", "through"),
}
WORD = 4  # bytes in a reference of a Dinero trace, and so in the smallest sub-block
MAX_SUBBLOCKS = 64  # a block's valid bits fill one integer
MAX_BLOCK = 1 << 20
MAX_BLOCKS = 1 << 23
MAX_WAYS = 1 << 16
UNITS = {"G": 1 << 30, "M": 1 << 20, "K": 1 << 10, "": 1}


class Split(NamedTuple):
    tag: int
    set: int
    offset: int


@dataclass(frozen=True)
class Config:
    """One cache. Sizes are in bytes."""

    size: int
    block: int
    ways: int
    subblock: int | None = None  # the unit that is fetched; a whole block unless given
    replace: str = "lru"
    fetch: str = "demand"
    write: str = "back"
    write_allocate: bool = True
    seed: int = 1  # of random replacement

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if type(value) not in (int, bool, str) and isinstance(value, Integral):
                object.__setattr__(self, name, int(value))  # NumPy's integers overflow
        check_geometry(self.size, self.block, self.ways)
        check_power_of_two("subblock", self.fetched, WORD, self.block)
        if self.block > self.fetched * MAX_SUBBLOCKS:
            raise InputError(
                f"subblock: {self.fetched} cuts a block of {self.block} bytes into more than "
                f"{MAX_SUBBLOCKS} parts"
            )
        check_range("seed", self.seed, 0, (1 << 15) - 1)
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{name}: {value!r} is not one of {', '.join(choices)}")

    @property
    def fetched(self) -> int:
        """The bytes of a sub-block."""
        return self.block if self.subblock is None else self.subblock

    @property
    def sets(self) -> int:
        return self.size // (self.block * self.ways)

    @property
    def offset_bits(self) -> int:
        return log2(self.block)

    @property
    def set_bits(self) -> int:
        return log2(self.sets)

    def split(self, address: int) -> Split:
        """The three fields of an address."""
        block, offset = divmod(address, self.block)
        return Split(*divmod(block, self.sets), offset)

    def __str__(self) -> str:
        ways = "direct-mapped" if self.ways == 1 else f"{self.ways}-way, {self.replace}"
        return f"{size_text(self.size)}, {self.block} B blocks, {ways}"


def check_geometry(size: int, block: int, ways: int, prefix: str = "") -> None:
    """Refuse a cache that cannot be built, naming the field (after `prefix`) that is at fault."""
    check_power_of_two(f"{prefix}block", block, WORD, MAX_BLOCK)
    check_range(f"{prefix}ways", ways, 1, MAX_WAYS)
    check_range(f"{prefix}size", size, 1, block * MAX_BLOCKS)
    sets, rest = divmod(size, block * ways)
    if rest or sets.bit_count() != 1:
        raise InputError(
            f"{prefix}size: {size} must be block x ways ({block} x {ways} = {block * ways}) "
            "times a power of two, the number of sets"
        )


def check_range(name: str, value: object, low: int, high: int) -> None:
    if not isinstance(value, int) or not low <= value <= high:
        raise InputError(f"{name}: {value!r} must be a whole number from {low} to {high}")


def check_power_of_two(name: str, value: int, low: int, high: int) -> None:
    check_range(name, value, low, high)
    if value.bit_count() != 1:
        raise InputError(f"{name}: {value} must be a power of two")


def parse_size(name: str, size: int | str) -> int:
    """Bytes from a number, or from text such as 512, 8K or 1MB."""
    if not isinstance(size, str):
        return size
    match = re.fullmatch(r"(\d{1,15}) ?([KMG]?)(I?B)?", size.strip().upper())
    if not match:
        raise InputError(f"{name}: {size!r} is not a size such as 512, 8K or 1M")
    return int(match[1]) * UNITS[match[2]]


def size_text(size: int) -> str:
    return next(f"{size // unit} {name}B" for name, unit in UNITS.items() if size % unit == 0)


def log2(power: int) -> int:
    return power.bit_length() - 1

"""The types that are left once C has been lowered: scalars, and blocks of bytes."""

from dataclasses import dataclass
from enum import Enum

STACK_ALIGN = 16  # in both ABIs


def round_up(number: int, multiple: int) -> int:
    return number + -number % multiple


class Type(Enum):
    """A scalar type. Both targets are LP64 and little-endian, so GIMPLE is the same for both."""

    I8 = ("char", 1, "signed")
    U8 = ("uchar", 1, "unsigned")
    I16 = ("short", 2, "signed")
    U16 = ("ushort", 2, "unsigned")
    I32 = ("int", 4, "signed")
    U32 = ("uint", 4, "unsigned")
    I64 = ("long", 8, "signed")
    U64 = ("ulong", 8, "unsigned")
    PTR = ("ptr", 8, "unsigned")
    F32 = ("float", 4, "float")
    F64 = ("double", 8, "float")

    def __init__(self, spelling: str, size: int, kind: str) -> None:
        self.spelling = spelling
        self.size = size
        self.bits = 8 * size
        self.is_signed = kind == "signed"
        self.is_float = kind == "float"
        # Of a plain access of this type. In C, characters may overlap anything.
        self.alias_class = "" if size == 1 else spelling.removeprefix("u")

    __hash__ = object.__hash__  # Enum's own hash is written in Python, and types are hashed a lot

    def __str__(self) -> str:
        return self.spelling

    def wrap(self, value: int) -> int:
        """The value of this integer type that has the same low bits."""
        value &= (1 << self.bits) - 1
        return value - (1 << self.bits) if self.is_signed and value >> (self.bits - 1) else value


@dataclass(frozen=True)
class Aggregate:
    """A struct or union that is passed or returned by value, as much as an ABI needs to know."""

    size: int
    align: int
    # A struct's direct members, as (offset, type); the type is None unless the member is a scalar.
    # Empty for a union.
    members: tuple[tuple[int, Type | None], ...] = ()


@dataclass(frozen=True)
class Signature:
    """How a function is called. At a call, `params` lists every argument that is passed."""

    result: Type | Aggregate | None
    params: tuple[Type | Aggregate, ...]
    named: int | None = None  # for a variadic function, how many parameters precede the `...`

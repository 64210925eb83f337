"""RTL expressions: the one language for what an instruction means and what the compiler wants.

Every value is 64 bits wide. A 32-bit operation says so itself, as in `sext32(a + b)`, and a float
is the bits that its register holds. Constants are Python integers in the signed 64-bit range.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

Bank = Literal["int", "float", "special"]


@dataclass(eq=False, slots=True)
class Reg:
    """A machine register or, in the compiler, a pseudo register. There is one object for each."""

    number: int  # 0-31 integer, 32-63 floating, 64-95 special (HI, LO, ...), then pseudos
    bank: Bank
    name: str  # as the assembler spells it; for a pseudo, the C variable that it holds, if any

    def __repr__(self) -> str:
        return f"Reg({self.number}, {self.name!r})"


FIRST_FLOAT, FIRST_SPECIAL, FIRST_PSEUDO = 32, 64, 96


@dataclass(frozen=True, slots=True)
class Sym:
    """An address that the linker will settle, or the part of it that fits an immediate field."""

    name: str
    offset: int = 0
    part: str = ""  # "high", "low", or another key of the instruction set's `symbol_parts`


@dataclass(frozen=True, slots=True)
class Hole:
    """In a row's meaning, the operand of this name, or "pc", the instruction's own address."""

    name: str


class Op(NamedTuple):
    code: str  # a key of OPERATIONS
    args: tuple["Expr", ...]


Expr = int | Reg | Sym | Hole | Op


def op(code: str, *args: Expr) -> Op:
    return Op(code, args)


def walk(expr: Expr) -> Iterator[Expr]:
    """An expression and all its parts, each ahead of its arguments."""
    yield expr
    if isinstance(expr, Op):
        for arg in expr.args:
            yield from walk(arg)


def _codes(arity: int, names: str) -> dict[str, int]:
    return dict.fromkeys(names.split(), arity)


def _float_codes(arity: int, names: str) -> dict[str, int]:
    return {name + width: arity for name in names.split() for width in ("32", "64")}


# Every operation, with its number of arguments. The names are GCC's where it has one.
OPERATIONS = {
    # Shift counts are taken modulo 64. x / 0 and x % 0 are 0; the least integer / -1 is itself.
    **_codes(2, "plus minus mult smulh umulh div mod udiv umod"),
    **_codes(2, "and ior xor ashift lshiftrt ashiftrt"),
    **_codes(1, "not sext8 sext16 sext32 zext32 clz ctz popcount"),  # clz and ctz of 0 are 64
    **_codes(2, "eq ne lt le ltu leu"),  # 1 or 0; greater-than swaps its arguments
    **_codes(3, "if_then_else"),  # the first argument is tested against zero
    # Naturally aligned memory, zero-extended. memf32 converts to and from the register layout.
    **_codes(1, "mem8 mem16 mem32 mem64 memf32"),
    # The low half of an access to 16 aligned bytes. A later effect gives the high half, as mem64.
    **_codes(1, "mem128"),
    # IEEE arithmetic, to nearest. fma is a * b + c, rounded once. fneg and fabs change one bit.
    **_float_codes(2, "fadd fsub fmul fdiv"),
    **_float_codes(1, "fsqrt fneg fabs"),
    **_float_codes(3, "fma"),
    **_float_codes(2, "feq flt fle funordered"),  # 1 or 0
    **_float_codes(1, "float"),  # from a signed 64-bit integer
    **_codes(1, "float_extend float_truncate"),  # float to double; double to float
    **_codes(1, "fnearest64 ffloor64 fceil64"),  # round a double to a whole number; ties to even
    **_codes(1, "fix64"),  # double to integer, toward zero, modulo 2**64; 0 for NaN and infinity
    # A float from its register layout to its 32 bits in memory (zero-extended), and back.
    **_codes(1, "pack32 unpack32"),
}
MEMORY_SIZES = {"mem8": 1, "mem16": 2, "mem32": 4, "mem64": 8, "memf32": 4, "mem128": 16}
COMMUTATIVE = frozenset(
    _codes(2, "plus mult smulh umulh and ior xor eq ne")
    | _float_codes(2, "fadd fmul feq funordered")
)

# Destinations that are neither register nor memory.
GOTO = Hole("goto")  # continue at this address, after the delay slot if there is one
TRAP = Hole("trap")  # stop the program; the value is an index into TRAP_CAUSES
SYSCALL = Hole("syscall")  # call Linux; the value is unused
PREFETCH = Hole("prefetch")  # bring this address into the cache; never faults

TRAP_CAUSES = ("break", "divide by zero", "overflow", "illegal instruction", "rounding mode")


class Effect(NamedTuple):
    """`if when: dest = value`. An instruction's effects all read their inputs before any writes.

    Writes to a zero register are dropped.
    """

    dest: Expr  # a register, memory, or one of the four destinations above
    value: Expr
    when: Expr = 1

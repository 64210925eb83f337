"""What the micro-ops that only compute do. Values are int64; a float is its register's bits.

The definitions are isalab.isa.evaluate's, and a test holds the two equal on every row.
"""

from typing import Any

import numpy as np

from isalab.jit import inline
from isalab.sim.intrinsics import Record, clz, ctz, fma, popcount, umulh
from isalab.sim.microops import READS_SINGLES, WRITES_SINGLE, Kind

QUIET = 1 << 51
INVALID = -1 << 51  # the NaN that x86 makes


@inline
def calculate(kind: int, a: Any, b: Any, micro_op: Record, values: Any, cpu: Record) -> Any:
    """The compiler merges this chain of tests with its caller's into one jump table."""
    if kind == Kind.ADD:
        return a + b
    if kind == Kind.ADD32:
        return sext32(a + b)
    if kind == Kind.SUB:
        return a - b
    if kind == Kind.SUB32:
        return sext32(a - b)
    if kind == Kind.MUL_ADD:
        return a * b + values[micro_op.c]
    if kind == Kind.MUL_ADD32:
        return sext32(a * b + values[micro_op.c])
    if kind == Kind.AND:
        return a & b
    if kind == Kind.OR:
        return a | b
    if kind == Kind.XOR:
        return a ^ b
    if kind == Kind.AND_NOT:
        return a & ~b
    if kind == Kind.SHL:
        return a << (b & 63)
    if kind == Kind.SHR:
        return shift_right(a, b)
    if kind == Kind.SAR:
        return a >> (b & 63)
    if kind == Kind.SHL32:
        return sext32(a << (b & 63))
    if kind == Kind.SHR32:
        return sext32((a & 0xFFFFFFFF) >> (b & 63))
    if kind == Kind.SAR32:
        return sext32(a) >> (b & 63)
    if kind == Kind.EXTRACT:
        return shift_right(a, b) & values[micro_op.c]
    if kind == Kind.EXTEND:
        return a << (b & 63) >> (b & 63)
    if kind == Kind.EQ:
        return np.int64(a == b)
    if kind == Kind.LT:
        return np.int64(a < b)
    if kind == Kind.LE:
        return np.int64(a <= b)
    if kind == Kind.LTU:
        return np.int64(np.uint64(a) < np.uint64(b))
    if kind == Kind.LEU:
        return np.int64(np.uint64(a) <= np.uint64(b))
    if kind == Kind.SELECT:
        c = values[micro_op.c]
        return b if a else c
    if kind == Kind.SMULH:
        return umulh(a, b) - (a >> 63 & b) - (b >> 63 & a)
    if kind == Kind.UMULH:
        return umulh(a, b)
    if kind == Kind.DIV:
        return quotient(a, b)
    if kind == Kind.MOD:
        return a - quotient(a, b) * b if b else 0
    if kind == Kind.UDIV:
        return np.int64(np.uint64(a) // np.uint64(b)) if b else 0
    if kind == Kind.UMOD:
        return np.int64(np.uint64(a) % np.uint64(b)) if b else 0
    if kind == Kind.CLZ:
        return clz(a)
    if kind == Kind.CTZ:
        return ctz(a)
    if kind == Kind.POPCOUNT:
        return popcount(a)
    if kind == Kind.PACK:
        return pack(a, cpu)
    if kind == Kind.UNPACK:
        return unpack(a, cpu)
    return calculate_float(kind, a, b, values[micro_op.c], micro_op.singles, cpu)


@inline
def sext32(a: Any) -> Any:
    return np.int64(np.int32(a))


@inline
def shift_right(a: Any, count: Any) -> Any:
    return np.int64(np.uint64(a) >> np.uint64(count & 63))


@inline
def quotient(a: Any, b: Any) -> Any:
    """Toward zero, where Python's division rounds down."""
    if b == 0:
        return 0
    size = np.int64(magnitude(a) // magnitude(b))
    return size if a ^ b >= 0 else np.int64(np.uint64(0) - np.uint64(size))


@inline
def magnitude(a: Any) -> Any:
    return np.uint64(a ^ a >> 63) + np.uint64(a < 0)


@inline
def calculate_float(kind: int, a: Any, b: Any, c: Any, singles: int, cpu: Record) -> Any:
    """Floats are worked on as doubles: but for fma, rounding twice gives the same result."""
    if singles & READS_SINGLES:
        x, y, z = read_single(a, cpu), read_single(b, cpu), read_single(c, cpu)
    else:
        x, y, z = as_double(a), as_double(b), as_double(c)
    if kind == Kind.FADD:
        value = x + y
    elif kind == Kind.FSUB:
        value = x - y
    elif kind == Kind.FMUL:
        value = x * y
    elif kind == Kind.FDIV:
        value = x / y
    elif kind == Kind.FMA:
        value = fma(np.float32(x), np.float32(y), np.float32(z)) if singles else fma(x, y, z)
    elif kind == Kind.FSQRT:
        value = np.sqrt(x)
    elif kind == Kind.FCONVERT:
        value = x
    elif kind == Kind.FLOAT:
        value = np.float32(a) if singles else np.float64(a)
    elif kind == Kind.FNEAREST:
        value = np.rint(x)
    elif kind == Kind.FFLOOR:
        value = np.floor(x)
    elif kind == Kind.FCEIL:
        value = np.ceil(x)
    elif kind == Kind.FIX:
        return fix(a)
    elif kind == Kind.FEQ:
        return np.int64(x == y)
    elif kind == Kind.FLT:
        return np.int64(x < y)
    elif kind == Kind.FLE:
        return np.int64(x <= y)
    else:
        return np.int64(x != x or y != y)
    if value != value:
        if cpu.has_default_nans:
            return cpu.single_nan if singles & WRITES_SINGLE else cpu.double_nan
        value = first_nan(x, y, z)
    if singles & WRITES_SINGLE:
        return unpack(np.int64(np.float32(value).view(np.uint32)), cpu)
    return as_bits(value)


@inline
def first_nan(x: Any, y: Any, z: Any) -> Any:
    """The NaN that an operation gives, chosen here so that it does not depend on the host."""
    for operand in (x, y, z):
        if operand != operand:
            return as_double(as_bits(operand) | QUIET)
    return as_double(INVALID)


@inline
def fix(bits: Any) -> Any:
    """A double as an integer, toward zero and modulo 2**64; 0 for NaN and infinity."""
    if abs(as_double(bits)) < 2.0**63:
        return np.int64(as_double(bits))
    shift = (bits >> 52 & 0x7FF) - 1075
    size = np.uint64(bits & (1 << 52) - 1 | 1 << 52) << np.uint64(shift & 63)
    return 0 if shift > 63 else np.int64(np.uint64(0) - size if bits < 0 else size)


@inline
def as_double(bits: Any) -> Any:
    return np.int64(bits).view(np.float64)


@inline
def as_bits(value: Any) -> Any:
    return np.float64(value).view(np.int64)


@inline
def read_single(bits: Any, cpu: Record) -> Any:
    return np.float64(np.uint32(pack(bits, cpu)).view(np.float32))


@inline
def pack(bits: Any, cpu: Record) -> Any:
    if cpu.wide_floats:
        return (bits >> 62 & 3) << 30 | bits >> 29 & (1 << 30) - 1
    return bits & 0xFFFFFFFF


@inline
def unpack(bits: Any, cpu: Record) -> Any:
    if not cpu.wide_floats:
        return bits & 0xFFFFFFFF
    exponent = bits >> 23 & 0xFF
    widened = 0 if exponent == 0 else 0x7FF if exponent == 0xFF else exponent - 127 + 1023
    return (bits >> 31 & 1) << 63 | widened << 52 | (bits & (1 << 23) - 1) << 29

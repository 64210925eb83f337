"""IEEE arithmetic on the bits that a register holds, rounded to nearest.

Python's floats are doubles. They serve for single precision too: a double has more than twice a
float's digits, so rounding one sum, product, quotient or root twice does no harm. Fused
multiply-adds and conversions from integers get no such guarantee, and are worked out exactly.
"""

import math
import operator
import struct
from collections.abc import Callable, Sequence
from typing import Protocol

MASK32, MASK64 = (1 << 32) - 1, (1 << 64) - 1
SIGN32, SIGN64 = 1 << 31, 1 << 63
INVALID = 0xFFF8 << 48  # the NaN that x86 makes; used where the instruction set fixes none


class Layout(Protocol):
    """What arithmetic needs to know about an instruction set."""

    wide_floats: bool
    default_nans: tuple[int, int] | None


def double_bits(value: float) -> int:
    return int.from_bytes(struct.pack("<d", value), "little")


def float_bits(value: float) -> int:
    """The 32 bits of the nearest float."""
    try:
        return int.from_bytes(struct.pack("<f", value), "little")
    except OverflowError:
        return float_bits(math.copysign(math.inf, value))


def pack32(bits: int, layout: Layout) -> int:
    if layout.wide_floats:
        return (bits >> 62 & 3) << 30 | bits >> 29 & (1 << 30) - 1
    return bits & MASK32


def unpack32(bits: int, layout: Layout) -> int:
    if not layout.wide_floats:
        return bits & MASK32
    exponent = bits >> 23 & 0xFF
    widened = {0: 0, 0xFF: 0x7FF}.get(exponent, exponent - 127 + 1023)
    return (bits >> 31 & 1) << 63 | widened << 52 | (bits & (1 << 23) - 1) << 29


def read(bits: int, width: int, layout: Layout) -> float:
    """The number in a register."""
    if width == 32:
        return float(struct.unpack("<f", pack32(bits, layout).to_bytes(4, "little"))[0])
    return float(struct.unpack("<d", (bits & MASK64).to_bytes(8, "little"))[0])


def write(value: float, width: int, layout: Layout) -> int:
    """The register that holds the result of an operation."""
    if math.isnan(value) and layout.default_nans:
        return layout.default_nans[width == 64]
    return unpack32(float_bits(value), layout) if width == 32 else double_bits(value)


def _round_ratio(top: int, bottom: int, width: int) -> float:
    """top / bottom as a double; for a float, as the double that will round to the right one."""
    try:
        value = top / bottom
    except OverflowError:
        return math.inf if top > 0 else -math.inf
    near_top, near_bottom = value.as_integer_ratio()
    error = top * near_bottom - near_top * bottom
    if width == 32 and error and not double_bits(value) & 1:  # an odd last bit breaks false ties
        return math.nextafter(value, math.inf if error > 0 else -math.inf)
    return value


def _fused(a: float, b: float, c: float, width: int) -> float:
    if not (math.isfinite(a) and math.isfinite(b) and a and b):
        return a * b + c
    if not math.isfinite(c):
        return c
    (an, ad), (bn, bd), (cn, cd) = (x.as_integer_ratio() for x in (a, b, c))
    return _round_ratio(an * bn * cd + cn * ad * bd, ad * bd * cd, width)


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _whole(rounding: Callable[[float], int]) -> Callable[[float], float]:
    return lambda x: math.copysign(rounding(x), x) if math.isfinite(x) else x


_ARITHMETIC: dict[str, Callable[..., float]] = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": _divide,
    "fsqrt": lambda x: math.sqrt(x) if x >= 0 else math.nan,
    "fnearest": _whole(round),
    "ffloor": _whole(math.floor),
    "fceil": _whole(math.ceil),
}
_COMPARISONS: dict[str, Callable[[float, float], bool]] = {
    "feq": operator.eq,
    "flt": operator.lt,
    "fle": operator.le,
    "funordered": lambda a, b: math.isnan(a) or math.isnan(b),
}


def _calculate(name: str, width: int, values: list[float], layout: Layout) -> int:
    if name == "fma":
        result = _fused(values[0], values[1], values[2], width)
    else:
        result = _ARITHMETIC[name](*values)
    if math.isnan(result):  # chosen here, so that it does not depend on the host
        nans = [double_bits(value) | 1 << 51 for value in values if math.isnan(value)]
        result = read(nans[0] if nans else INVALID, 64, layout)
    return write(result, width, layout)


def operate(code: str, args: Sequence[int], layout: Layout) -> int:
    """The result of a floating operation. Only its low 64 bits count."""
    match code:
        case "pack32":
            return pack32(args[0], layout)
        case "unpack32":
            return unpack32(args[0], layout)
        case "float_extend":
            return write(read(args[0], 32, layout), 64, layout)
        case "float_truncate":
            return write(read(args[0], 64, layout), 32, layout)
        case "fix64":
            value = read(args[0], 64, layout)
            return int(value) if math.isfinite(value) else 0
    name, width = code[:-2], int(code[-2:])
    if name == "float":
        return write(_round_ratio(args[0], 1, width), width, layout)
    if name in ("fneg", "fabs"):
        sign = SIGN32 if width == 32 and not layout.wide_floats else SIGN64
        return args[0] & sign - 1 | (~args[0] & sign if name == "fneg" else 0)
    values = [read(arg, width, layout) for arg in args]
    if name in _COMPARISONS:
        return int(_COMPARISONS[name](*values))
    return _calculate(name, width, values, layout)

"""The least and greatest value that an expression can have, as a signed 64-bit integer.

Expansion leaves out an extension that the span shows to be needless, and the verifier uses the
same reasoning to check that every 32-bit value is sign-extended.
"""

from collections.abc import Mapping

from isalab.isa.expr import Expr, Op, Reg
from isalab.rtl.ir import Mode, Pseudo

Span = tuple[int, int]

ANY: Span = (-(1 << 63), (1 << 63) - 1)
WORD: Span = (-(1 << 31), (1 << 31) - 1)
OF_MODE: dict[Mode, Span] = {
    "QI": (-0x80, 0x7F), "UQI": (0, 0xFF), "HI": (-0x8000, 0x7FFF), "UHI": (0, 0xFFFF),
    "SI": WORD, "DI": ANY, "SF": ANY, "DF": ANY,
}  # fmt: skip

EXTENSIONS = {
    "sext8": OF_MODE["QI"], "sext16": OF_MODE["HI"], "sext32": WORD, "zext32": (0, 0xFFFFFFFF),
}  # fmt: skip
_FIXED = (
    {"mem8": (0, 0xFF), "mem16": (0, 0xFFFF), "mem32": (0, 0xFFFFFFFF)}
    | dict.fromkeys(["clz", "ctz", "popcount"], (0, 64))
    | dict.fromkeys(["eq", "ne", "lt", "le", "ltu", "leu"], (0, 1))
    | {name + width: (0, 1) for name in ("feq", "flt", "fle") for width in ("32", "64")}
)


def within(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def hull(*spans: Span) -> Span:
    return min(low for low, _ in spans), max(high for _, high in spans)


def span_of(expr: Expr, known: Mapping[Reg, Span]) -> Span:
    if isinstance(expr, Pseudo):
        return known.get(expr) or OF_MODE[expr.mode]
    if isinstance(expr, int):
        return expr, expr
    if not isinstance(expr, Op):
        return ANY
    if expr.code in _FIXED:
        return _FIXED[expr.code]
    args = [span_of(arg, known) for arg in expr.args]
    if limit := EXTENSIONS.get(expr.code):
        return args[0] if within(args[0], limit) else limit
    if expr.code == "not":
        return ~args[0][1], ~args[0][0]
    if expr.code == "if_then_else":
        return hull(args[1], args[2])
    result = _binary(expr.code, *args) if len(args) == 2 else ANY
    return result if within(result, ANY) else ANY


def _binary(code: str, a: Span, b: Span) -> Span:
    count = b[0] & 63 if b[0] == b[1] else None
    match code:
        case "plus":
            return a[0] + b[0], a[1] + b[1]
        case "minus":
            return a[0] - b[1], a[1] - b[0]
        case "mult":
            corners = [x * y for x in a for y in b]
            return min(corners), max(corners)
        case "mod" if within(a, WORD):
            return WORD
        case "ashift" if count is not None:
            return a[0] << count, a[1] << count
        case "lshiftrt" if a[0] < 0:
            return (0, (1 << 64 - count) - 1) if count else a if count == 0 else ANY
        case "lshiftrt" | "ashiftrt":
            return hull(a, (0, 0)) if count is None else (a[0] >> count, a[1] >> count)
        case "ior" if a[0] == a[1] and b[0] == b[1]:  # as a long constant is made
            return a[0] | b[0], a[0] | b[0]
        case "and" if a[0] >= 0 or b[0] >= 0:
            return 0, min(high for low, high in (a, b) if low >= 0)
        case "and" | "ior" | "xor":
            low, high = hull(a, b)
            limit = 1 << max(high, ~low).bit_length()
            return -limit if low < 0 else 0, limit - 1
    return ANY

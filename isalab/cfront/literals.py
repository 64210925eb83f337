"""The values and types of numbers, characters and strings as they are written."""

import math
import re
from fractions import Fraction

from isalab.cfront import types
from isalab.cfront.errors import Warnings, fail, refuse
from isalab.cfront.types import Floating, Integer
from isalab.diagnostics import Origin

_INTEGER = re.compile(
    r"(0[xX][0-9a-fA-F]+|0[bB][01]+|[0-9]+)([uU]?(?:ll|LL|[lL])?|(?:ll|LL|[lL])[uU])"
)
_FLOAT = re.compile(
    r"((?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=e))(?:e[+-]?[0-9]+)?"
    r"|0x(?:[0-9a-f]+\.?[0-9a-f]*|\.[0-9a-f]+)p[+-]?[0-9]+)([fl]?)"
)
_LONGEST_NUMBER = 2000  # characters; the exact value of any double takes under 1,100
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]*|[0-7]{1,3}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.?)", re.DOTALL)
_SIMPLE_ESCAPES = dict(zip("abefnrtvE\\'\"?", b"\a\b\x1b\f\n\r\t\v\x1b\\'\"?", strict=True))
_ELEMENTS = {"": types.CHAR, "u8": types.CHAR, "L": types.INT, "u": types.USHORT, "U": types.UINT}
_ENCODINGS = {1: "utf-8", 2: "utf-16-le", 4: "utf-32-le"}
_CANDIDATES = (types.INT, types.UINT, types.LONG, types.ULONG, types.LLONG, types.ULLONG)


def number(text: str, origin: Origin, warnings: Warnings) -> tuple[int | float, Integer | Floating]:
    if len(text) > _LONGEST_NUMBER:
        fail(origin, f"the number is longer than the limit of {_LONGEST_NUMBER:,} characters")
    if match := _INTEGER.fullmatch(text):
        return _integer(match[1], match[2].lower(), origin, warnings)
    if match := _FLOAT.fullmatch(text.lower()):
        type = {"": types.DOUBLE, "f": types.FLOAT, "l": types.LONG_DOUBLE}[match[2]]
        value = _single(match[1]) if type is types.FLOAT else _double(match[1])
        if math.isinf(value):
            warnings.add(origin, f"the constant is too large for '{type}'")
        return value, type
    if re.fullmatch(r"[0-9.]+[fl]?[ij][fl]?", text.lower()):
        refuse(origin, "an imaginary constant")
    fail(origin, f"'{text}' is not a valid number")


def _integer(digits: str, suffix: str, origin: Origin, warnings: Warnings) -> tuple[int, Integer]:
    is_decimal = digits[0] != "0"
    is_octal = not is_decimal and digits.isdigit()
    if is_octal and (bad := re.search("[89]", digits)):
        fail(origin, f"'{digits}' begins with 0, so it is octal and cannot have the digit {bad[0]}")
    value = int(digits, 8 if is_octal else 0)
    # The type is the first that holds the value, among those that the spelling allows.
    for type in _CANDIDATES[2 * suffix.count("l") :]:
        is_allowed = "u" not in suffix if type.is_signed else "u" in suffix or not is_decimal
        if is_allowed and value >> (type.scalar.bits - type.is_signed) == 0:
            return value, type
    problem = "does not fit in 64 bits" if value >> 64 else "is so large that it is unsigned"
    warnings.add(origin, f"the constant {problem}")
    return types.ULONG.scalar.wrap(value), types.ULONG


def _double(text: str) -> float:
    try:
        return float.fromhex(text) if "x" in text else float(text)
    except OverflowError:
        return math.inf


def _single(text: str) -> float:
    """The nearest float. Going by way of the nearest double would round twice."""
    near = _double(text)
    if near == 0 or math.isinf(near):
        return near
    if "x" in text:
        digits, exponent = text[2:].split("p")
        whole, _, fraction = digits.partition(".")
        exact = int(whole + fraction, 16) * Fraction(2) ** (int(exponent) - 4 * len(fraction))
    else:
        exact = Fraction(text)
    step = Fraction(2) ** max(math.frexp(near)[1] - 24, -149)
    rounded = round(exact / step) * step
    return float(rounded) if rounded < 2**128 else math.inf


def character(text: str, origin: Origin, warnings: Warnings) -> tuple[int, Integer]:
    prefix, _, body = text[:-1].partition("'")
    type = _ELEMENTS[prefix]
    data = _encode(body, type.size, origin, warnings)
    if not data:
        fail(origin, "a character constant cannot be empty")
    if len(data) > type.size:
        warnings.add(origin, f"{text} is more than one character; a string needs double quotes")
        if not prefix:
            return types.INT.scalar.wrap(int.from_bytes(data[-4:], "big")), types.INT
    value = type.scalar.wrap(int.from_bytes(data[-type.size :], "little"))
    return value, type if prefix else types.INT


def string(pieces: list[str], origin: Origin, warnings: Warnings) -> tuple[bytes, Integer]:
    """The bytes of adjacent literals, with the final zero, and the type of their elements."""
    parts = [piece[:-1].partition('"') for piece in pieces]
    prefixes = {prefix for prefix, _, _ in parts if prefix}
    if len(prefixes) > 1:
        fail(origin, "string literals with different prefixes cannot be joined")
    type = _ELEMENTS[prefixes.pop() if prefixes else ""]
    data = b"".join([_encode(body, type.size, origin, warnings) for _, _, body in parts])
    return data + bytes(type.size), type


def _encode(body: str, size: int, origin: Origin, warnings: Warnings) -> bytes:
    data = bytearray()
    for index, part in enumerate(_ESCAPE.split(body)):
        meaning = _escape(part, origin, warnings) if index % 2 else part
        if isinstance(meaning, int):
            if meaning >> 8 * size:
                warnings.add(origin, f"the escape '\\{part}' is too large for a character")
            data += (meaning % (1 << 8 * size)).to_bytes(size, "little")
            continue
        try:
            # In a narrow string, bytes of a legacy encoding pass through untouched.
            data += meaning.encode(_ENCODINGS[size], "surrogateescape" if size == 1 else "strict")
        except UnicodeEncodeError:
            fail(origin, "this literal must be valid UTF-8; save the file in that encoding")
    return bytes(data)


def _escape(text: str, origin: Origin, warnings: Warnings) -> int | str:
    """What follows a backslash means one element's value, or a character to be encoded."""
    if text in _SIMPLE_ESCAPES:
        return _SIMPLE_ESCAPES[text]
    if text in ("", "x", "u", "U"):
        fail(origin, f"the escape '\\{text}' is incomplete; a backslash itself is written '\\\\'")
    if text[0] in "01234567":
        return int(text, 8)
    if text[0] == "x":
        return int(text[1:], 16)
    if text[0] in "uU":
        code = int(text[1:], 16)
        if code > 0x10FFFF or 0xD800 <= code < 0xE000:
            fail(origin, f"'\\{text}' is not a Unicode character")
        return chr(code)
    warnings.add(origin, f"unknown escape '\\{text}'")
    return text

"""Warns when the arguments of `printf` or `scanf` do not match a literal format."""

import re
from collections.abc import Iterator

from isalab.cfront import types
from isalab.cfront.check.context import Context
from isalab.cfront.tree import AddressOf, Convert, Expr, Name
from isalab.cfront.types import Arithmetic, CType, Pointer, Void

# Which argument is the format.
_FORMAT_AT = {"printf": 0, "scanf": 0, "snprintf": 2} | dict.fromkeys(
    ("fprintf", "sprintf", "fscanf", "sscanf"), 1
)
_CONVERSION = re.compile(r"%([-+ #0-9.*']*)(hh|ll|[hlLjzt]?)(\[\^?.[^]]*]|.)", re.DOTALL)
_INTEGERS = {"hh": types.CHAR, "h": types.SHORT, "": types.INT}


def check(cx: Context, function: str, arguments: list[Expr]) -> None:
    if _FORMAT_AT.get(function, len(arguments)) >= len(arguments):
        return
    format, *rest = arguments[_FORMAT_AT[function] :]
    format = format.operand if isinstance(format, Convert) else format
    literal = format.operand if isinstance(format, AddressOf) else None
    if not isinstance(literal, Name) or "literal" not in literal.symbol.traits:
        return
    text = literal.symbol.data.partition(b"\0")[0].decode(errors="replace")
    wanted = list(_wanted(text, is_input=function.endswith("scanf")))
    for index, (conversion, type) in enumerate(wanted):
        if type is None:
            return  # an extension, after which we cannot tell which argument is whose
        if index == len(rest):
            return cx.warn(format, f"'{conversion}' has no argument")
        given = rest[index].type.plain
        if not _fits(given, type):
            hint = "; is '&' missing?" * (isinstance(type, Pointer) and _fits(Pointer(given), type))
            cx.warn(rest[index], f"'{conversion}' needs '{type}', but this is '{given}'{hint}")
    if len(rest) > len(wanted):
        cx.warn(rest[len(wanted)], "the format has no conversion for this argument")


def _wanted(format: str, is_input: bool) -> Iterator[tuple[str, CType | None]]:
    for match in _CONVERSION.finditer(format):
        flags, length, letter = match[1], match[2], match[3][0]
        if letter == "%" or (is_input and "*" in flags):
            continue
        yield from [(match[0], types.INT)] * flags.count("*")
        type: CType | None = None
        if letter in "diouxXn":
            type = _INTEGERS.get(length, types.LONG)
        elif letter in "aefgAEFG":
            type = types.DOUBLE if length else types.FLOAT
        elif letter in "cs[":
            type = types.INT if length else types.CHAR
        elif letter == "p":
            type = types.VOID_POINTER
        is_address = is_input or letter in "sn"
        yield match[0], type and (Pointer(type) if is_address else types.as_argument(type))


def _fits(given: CType, wanted: CType) -> bool:
    """Whether the call will work: signedness, and `long` for `long long`, do not matter."""
    if isinstance(given, Pointer) and isinstance(wanted, Pointer):
        return (
            isinstance(wanted.to, Void) or isinstance(given.to, Void) or _fits(given.to, wanted.to)
        )
    if isinstance(given, Arithmetic) and isinstance(wanted, Arithmetic):
        return (given.size, given.scalar.is_float) == (wanted.size, wanted.scalar.is_float)
    return False

"""An RTL expression as a user would write it in a meaning: the way back from `isa.meaning`."""

import ast

from isalab.isa.expr import MEMORY_SIZES, Expr, Op

_SYMBOLS = {
    "plus": "+", "minus": "-", "mult": "*", "ashift": "<<", "lshiftrt": ">>", "and": "&",
    "ior": "|", "xor": "^", "eq": "==", "ne": "!=", "lt": "<", "le": "<=",
}  # fmt: skip


def meaning_text(expr: Expr) -> str:
    """As a user would write it, with no needless parentheses."""
    return ast.unparse(ast.parse(_text(expr))).replace("HEX", "0x")


def _text(expr: Expr) -> str:
    match expr:
        case Op("plus", (rest, int(number))) if number < 0:
            return f"({_text(rest)} - {_text(-number)})"
        case Op("minus", (0, value)):
            return f"(-{_text(value)})"
        case Op(code, (a, b)) if code in _SYMBOLS:
            return f"({_text(a)} {_SYMBOLS[code]} {_text(b)})"
        case Op("not", (value,)):
            return f"(~{_text(value)})"
        case Op("if_then_else", (Op("lt", (a, 0)), Op("minus", (0, b)), c)) if a == b == c:
            return f"abs({_text(a)})"
        case Op("if_then_else", (Op("lt", (a, b)), yes, no)) if {a, b} == {yes, no}:
            return f"{'min' if yes == a else 'max'}({_text(yes)}, {_text(no)})"
        case Op("if_then_else", (test, yes, no)):
            return f"({_text(yes)} if {_text(test)} else {_text(no)})"
        case Op(code, (address,)) if code in MEMORY_SIZES:
            return f"{code}[{_text(address)}]"
        case Op(code, args):
            return f"{code}({', '.join(map(_text, args))})"
        case int(number):  # a long one passes for a name, which Python leaves in hex
            return str(number) if abs(number) < 256 else f"{'-' * (number < 0)}HEX{abs(number):x}"
    return expr.name

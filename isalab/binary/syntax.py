"""The small pieces of GNU assembler syntax: statements, lists, strings and expressions."""

import re
from collections.abc import Iterator

from isalab.isa.evaluate import operate, signed
from isalab.isa.table import PLAIN_INTEGERS

# A constant, a symbol, or an RTL operation on two expressions.
Expression = int | str | tuple[str, "Expression", "Expression"]

NAME = r"[^\W\d][\w.$]*|\.[\w.$]*|\$[A-Z][\w.$]*"  # $L2 is a label; $t2 is a register
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_CHARACTER = r"'(?:[^\\\n]|\\[0-7]{1,3}|\\x[0-9a-fA-F]+|\\.)'?"
_LINE_COMMENT = r"#.*|//.*"


class AssemblyError(Exception):
    """A fault in the current statement. The caret goes under `fragment`, if the line has it."""

    def __init__(self, message: str, fragment: str = "") -> None:
        super().__init__(message)
        self.fragment = fragment


def blank_block_comments(text: str) -> str:
    """Turn each /* comment */ into spaces, so that lines and columns stay as they are."""

    def blank(match: re.Match[str]) -> str:
        if not match[0].startswith("/*"):
            return match[0]
        spaces = re.sub(r"[^\n]", " ", match[0])
        return spaces if match[1] else "/*" + spaces[2:]  # left for its line to complain about

    if "/*" not in text:
        return text
    return re.sub(rf'{_STRING}|".*|{_CHARACTER}|{_LINE_COMMENT}|/\*(?s:.*?)(\*/|\Z)', blank, text)


_NEEDS_CARE = re.compile(r"[#;/]")
_STATEMENT_END = re.compile(rf'{_STRING}|".*|{_CHARACTER}|(;|/\*|{_LINE_COMMENT})')
_LIST_ITEM_END = re.compile(rf'{_STRING}|".*|{_CHARACTER}|(,)')


def _pieces(text: str, ends: re.Pattern[str]) -> Iterator[tuple[int, str]]:
    start = 0
    for match in ends.finditer(text):
        if match[1] == "/*":
            raise AssemblyError("this comment has no end", "/*")
        if match[1]:
            yield start, text[start : match.start()]
            start = match.end()
    yield start, text[start:]


def statements(line: str) -> list[tuple[int, str]]:
    """The statements on a line, without comments, each with the index where it starts."""
    return list(_pieces(line, _STATEMENT_END)) if _NEEDS_CARE.search(line) else [(0, line)]


_OUTER_COMMA = re.compile(r",(?![\s$\w]{1,16}\))")  # not the one in `8($4,$5)`


def split_list(text: str) -> list[str]:
    """Operands that are separated by commas."""
    if "'" in text or '"' in text:
        return [piece.strip() for _, piece in _pieces(text, _LIST_ITEM_END)]
    pieces = _OUTER_COMMA.split(text) if "(" in text else text.split(",")
    return [piece.strip() for piece in pieces] if text else []


_ESCAPES = dict(zip(b"abfnrtv", b"\a\b\f\n\r\t\v", strict=True))


def _unescape(text: str) -> bytes:
    def byte(match: re.Match[bytes]) -> bytes:
        if match[3]:
            return bytes([_ESCAPES.get(match[3][0], match[3][0])])
        return bytes([(int(match[1], 8) if match[1] else int(match[2], 16)) & 0xFF])

    raw = text.encode(errors="surrogateescape")
    return re.sub(rb"\\(?:([0-7]{1,3})|[xX]([0-9a-fA-F]+)|(.))", byte, raw)


def parse_string(text: str) -> bytes:
    """One quoted string, or several in a row."""
    if not re.fullmatch(rf"(?:{_STRING}\s*)++", text):
        raise AssemblyError("expected a string in double quotes", text)
    return b"".join(_unescape(part[1:-1]) for part in re.findall(_STRING, text))


# Unlike C, GNU as binds shifts as tightly as products, and logic more tightly than sums.
_OPERATORS = {
    "*": (3, "mult"), "/": (3, "div"), "%": (3, "mod"), "<<": (3, "ashift"), ">>": (3, "lshiftrt"),
    "|": (2, "ior"), "&": (2, "and"), "^": (2, "xor"), "+": (1, "plus"), "-": (1, "minus"),
}  # fmt: skip
_TOKEN = re.compile(rf"{NAME}|\$?\w+|{_CHARACTER}|<<|>>|\S")
_SYMBOL = re.compile(rf"{NAME}|[0-9]+[bf]")
_NUMBER = re.compile(r"0[xX][0-9a-fA-F]+|0[bB][01]+|(0[0-7]*)|[1-9][0-9]*")
_MAX_TOKENS = 400


def combine(code: str, a: Expression, b: Expression) -> Expression:
    """An operation on two expressions, done at once if both are constants."""
    if not (isinstance(a, int) and isinstance(b, int)):
        return code, a, b
    if code in ("div", "mod") and b == 0:
        raise AssemblyError("division by zero")
    if code in ("ashift", "lshiftrt") and b not in range(64):
        raise AssemblyError(f"the shift count {b} is out of range: 0 to 63")
    return operate(code, (a, b), PLAIN_INTEGERS)


def _atom(token: str) -> Expression:
    if number := _NUMBER.fullmatch(token):
        if len(token) > 80 or (value := int(token, 8 if number[1] else 0)) >> 64:
            raise AssemblyError("this number does not fit in 64 bits", token)
        return signed(value)
    if _SYMBOL.fullmatch(token):
        return token
    if token[0] == "'" and len(token) > 1:
        character = _unescape(token[1:] if token in ("''", "'\\'") else token[1:].removesuffix("'"))
        if len(character) == 1:
            return character[0]
    raise AssemblyError(f"expected a number or a symbol, not '{token}'", token)


def _operand(tokens: list[str]) -> Expression:
    if not tokens:
        raise AssemblyError("expected a number or a symbol")
    match token := tokens.pop():
        case "+":
            return _operand(tokens)
        case "-":
            return combine("minus", 0, _operand(tokens))
        case "~":
            return combine("xor", _operand(tokens), -1)
        case "(":
            inner = _operations(tokens, 1)
            if not tokens or tokens.pop() != ")":
                raise AssemblyError("this '(' has no ')'", "(")
            return inner
    return _atom(token)


def _operations(tokens: list[str], weakest: int) -> Expression:
    left = _operand(tokens)
    while tokens and _OPERATORS.get(tokens[-1], (0, ""))[0] >= weakest:
        strength, code = _OPERATORS[tokens.pop()]
        left = combine(code, left, _operations(tokens, strength + 1))
    return left


def parse_expression(text: str) -> Expression:
    tokens = _TOKEN.findall(text)[::-1]  # the next one is last
    if len(tokens) > _MAX_TOKENS:
        raise AssemblyError(f"an expression may have at most {_MAX_TOKENS} tokens", text)
    expression = _operations(tokens, 1)
    if tokens:
        raise AssemblyError(f"unexpected '{tokens[-1]}'", text[text.rfind(tokens[-1]) :])
    return expression

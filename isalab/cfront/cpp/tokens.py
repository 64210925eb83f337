"""Splits text into tokens that remember their place, and groups them into directives and text.

A token's `type` is the name that pycparser has for it, so the parser reads these same objects.
"""

import re
from dataclasses import dataclass
from itertools import accumulate

from isalab.cfront import limits
from isalab.cfront.errors import fail
from isalab.diagnostics import Origin


@dataclass(slots=True, eq=False)
class Token:
    type: str
    value: str
    origin: Origin
    is_spaced: bool = False  # white space comes before it
    hidden: frozenset[str] = frozenset()  # the macros that made it, which it cannot call again

    @property
    def is_name(self) -> bool:
        return self.type in ("ID", "TYPEID") or self.value in KEYWORDS

    @property
    def end(self) -> Origin:
        return self.origin._replace(column=self.origin.column + len(self.value))


@dataclass(slots=True, eq=False)
class Chunk:
    """One directive, without its `#`, or all the text between two directives."""

    tokens: list[Token]
    is_directive: bool


def _table(text: str) -> dict[str, str]:
    words = text.split()
    return dict(zip(words[::2], words[1::2], strict=True))


PUNCTUATORS = _table("""
    ... ELLIPSIS  <<= LSHIFTEQUAL  >>= RSHIFTEQUAL  ++ PLUSPLUS  -- MINUSMINUS  -> ARROW  && LAND
    || LOR  << LSHIFT  >> RSHIFT  <= LE  >= GE  == EQ  != NE  *= TIMESEQUAL  /= DIVEQUAL
    %= MODEQUAL  += PLUSEQUAL  -= MINUSEQUAL  &= ANDEQUAL  |= OREQUAL  ^= XOREQUAL  = EQUALS
    + PLUS  - MINUS  * TIMES  / DIVIDE  % MOD  | OR  & AND  ~ NOT  ^ XOR  ! LNOT  < LT  > GT
    ? CONDOP  <: LBRACKET  :> RBRACKET  <% LBRACE  %> RBRACE  %:%: PASTE  %: HASH  ## PASTE  # HASH
    ( LPAREN  ) RPAREN  [ LBRACKET  ] RBRACKET  { LBRACE  } RBRACE  , COMMA  . PERIOD  ; SEMI
    : COLON
""")

_STANDARD_KEYWORDS = """
    auto break case char const continue default do double else enum extern float for goto if inline
    int long register restrict return short signed sizeof static struct switch typedef union
    unsigned void volatile while _Alignas _Alignof _Bool _Generic _Noreturn _Static_assert
"""
_GNU_KEYWORDS = _table("""
    const CONST  volatile VOLATILE  restrict RESTRICT  inline INLINE  signed SIGNED  asm ASM
    typeof TYPEOF  alignof _ALIGNOF  attribute ATTRIBUTE
""")
UNSUPPORTED_KEYWORDS = """
    _Atomic _Complex _Imaginary _Thread_local __thread __complex__ __real__ __imag__ __int128
    __int128_t __uint128_t __float128 _Float16 _Float128 _Decimal32 _Decimal64 _Decimal128 _BitInt
    __label__
"""
KEYWORDS = {
    **{word: word.upper() for word in _STANDARD_KEYWORDS.split()},
    **{f"__{word}{end}": type for word, type in _GNU_KEYWORDS.items() for end in ("", "__")},
    **dict.fromkeys(UNSUPPORTED_KEYWORDS.split(), "UNSUPPORTED"),
    **_table("asm ASM  typeof TYPEOF  __extension__ EXTENSION  __auto_type VOID"),
    **_table("__builtin_offsetof OFFSETOF  __builtin_va_arg __BUILTIN_VA_ARG"),
}
_FIXED_TYPES = PUNCTUATORS | KEYWORDS

# The groups are named for token types. Every number is an INT_CONST_DEC until it is evaluated.
_TOKEN = re.compile(
    r"""(?P<space> (?: [ \t\f\v]+ | //[^\n]* | /\*.*?\*/ )*+ )
    (?: (?P<STRING_LITERAL> (?:u8|[LuU])? " (?: [^"\\\n]+ | \\[^\n] )*+ " )
      | (?P<CHAR_CONST> [LuU]? ' (?: [^'\\\n]+ | \\[^\n] )*+ ' )
      | (?P<INT_CONST_DEC> \.?[0-9] (?: [eEpP][+-] | [\w.] )*+ )
      | (?P<ID> (?: [\w$]+ | \\u[0-9a-fA-F]{4} | \\U000[0-9a-fA-F]{5} )++ )
      | (?P<newline> \n )
      | (?P<open_comment> /\* )
      | (?P<punctuator> PUNCTUATORS )
      | (?P<STRAY> ["'][^\n]* | . )
    )""".replace("PUNCTUATORS", "|".join(map(re.escape, sorted(PUNCTUATORS, key=len)[::-1]))),
    re.VERBOSE | re.DOTALL,
)


def physical_lines(text: str) -> list[str]:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _splice(text: str) -> tuple[str, list[int]]:
    """Join the lines that end in a backslash; also say where each line begins in the result."""
    lines = [
        bare[:-1] if (bare := line.rstrip(" \t")).endswith("\\") else line + "\n"
        for line in physical_lines(text.removesuffix("\x1a"))  # DOS editors end a file with ^Z
    ]
    lines.append("\n")
    return "".join(lines), [0, *accumulate(map(len, lines))]


def tokenise(file: str, text: str) -> list[Chunk]:
    text, starts = _splice(text)
    chunks = [Chunk([], is_directive=False)]
    tokens = chunks[0].tokens
    line = 1
    is_first = True  # on its line
    for count, match in enumerate(_TOKEN.finditer(text)):
        group = match.lastgroup or ""
        if group == "newline":
            is_first = True
            if chunks[-1].is_directive:
                chunks.append(Chunk(tokens := [], is_directive=False))
            continue
        start = match.end(1)
        while start >= starts[line]:
            line += 1
        origin = Origin(file, line, start - starts[line - 1] + 1)
        if group == "open_comment":
            fail(origin, "this comment is never closed with '*/'")
        if count > limits.TOKENS:
            fail(origin, f"the file is longer than the limit of {limits.TOKENS:,} tokens")
        value = match[group]
        if group == "ID" and "\\" in value:
            value = _with_letters(value, origin)
        type = _FIXED_TYPES.get(value, group)
        if is_first and type == "HASH":
            chunks.append(Chunk(tokens := [], is_directive=True))
        else:
            tokens.append(Token(type, value, origin, is_first or start > match.start()))
        is_first = False
    return [chunk for chunk in chunks if chunk.tokens]


def _with_letters(name: str, origin: Origin) -> str:
    """A name in which each universal character name is replaced by its letter."""
    spelt = re.sub(r"\\(u.{4}|U.{8})", lambda match: chr(int(match[1][1:], 16)), name)
    if not spelt.replace("$", "_").isidentifier() or re.search(r"\\(u|U0000)00[0-9]", name):
        fail(origin, f"'{name}' has a character that cannot be in a name")
    return spelt


def type_of(text: str) -> str | None:
    """The type of the token that this text spells; None unless it spells exactly one."""
    match = _TOKEN.match(text)
    if not match or match[1] or match.end() < len(text) or match.lastgroup == "open_comment":
        return None
    return _FIXED_TYPES.get(text, match.lastgroup)


def spell(tokens: list[Token]) -> str:
    return "".join(" " * token.is_spaced + token.value for token in tokens).lstrip(" ")


def escape(text: str) -> str:
    """The text as it is written inside a string literal."""
    return text.replace("\\", "\\\\").replace('"', '\\"')


def split_arguments(tokens: list[Token], start: int) -> tuple[list[list[Token]], int]:
    """What commas separate in the brackets that open at `start`, and the index after them."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for index in range(start + 1, len(tokens)):
        token = tokens[index]
        depth += (token.type in ("LPAREN", "LBRACKET")) - (token.type in ("RPAREN", "RBRACKET"))
        if depth < 0:
            return parts, index + 1
        if depth == 0 and token.type == "COMMA":
            parts.append([])
        else:
            parts[-1].append(token)
    fail(tokens[start].origin, f"this '{tokens[start].value}' is never closed")

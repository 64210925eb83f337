"""The bottom layer of the parser: pycparser reading our tokens, and saying well what is wrong."""

from itertools import takewhile
from typing import NoReturn

from pycparser.c_parser import CParser

from isalab.cfront.cpp.macros import Uses
from isalab.cfront.cpp.tokens import KEYWORDS, PUNCTUATORS, Token
from isalab.cfront.errors import UnknownNameError, fail, note, refuse
from isalab.diagnostics import NOWHERE, Origin, did_you_mean

NAMES = ("ID", "TYPEID")
_SPELLINGS = {type: f"'{text}'" for text, type in PUNCTUATORS.items()} | {
    "WHILE": "'while'",
    "STRING_LITERAL": "a string literal",
    **dict.fromkeys(NAMES, "a name"),
}
_CLOSERS = {"LPAREN": "RPAREN", "LBRACKET": "RBRACKET", "LBRACE": "RBRACE"}
_BEFORE_A_TYPE = {"SEMI", "LBRACE", "RBRACE", "LPAREN", "COMMA", "EOF", "RPAREN"} | {
    *("STATIC", "EXTERN", "TYPEDEF", "CONST", "VOLATILE", "INLINE", "REGISTER")
}
# pycparser's own complaints, by how they begin.
_EXPECTED = {
    "Invalid expression": "an expression",
    "Invalid declarator": "a name to declare",
    "Invalid struct/union": "a tag or '{'",
    "Expected identifier": "a name",
}


def with_end(tokens: list[Token]) -> list[Token]:
    """Add the end of input, twice, so that looking two tokens ahead is always safe."""
    return tokens + [Token("EOF", "", tokens[-1].end if tokens else NOWHERE)] * 2


class Reader(CParser):  # type: ignore[misc]
    def __init__(self, tokens: list[Token], uses: Uses) -> None:
        super().__init__()
        self.tokens = with_end(tokens)
        self.position = 0
        self.macro_uses = uses

    def _peek(self, k: int = 1) -> Token:
        token = self.tokens[self.position + k - 1]
        if token.type in NAMES and token is not self._typedef_checked_token:
            self._classify_identifier(token)
        return token

    def _peek_type(self, k: int = 1) -> str:
        type = self.tokens[self.position + k - 1].type
        return self._peek(k).type if type in NAMES else type

    def _advance(self) -> Token:
        token = self._peek()
        if token.type == "EOF":
            self.expected("more")
        self.position += 1
        return token

    def _accept(self, type: str) -> Token | None:
        """Take the next token if it is this punctuator or keyword."""
        token = self.tokens[self.position]
        if token.type != type:
            return None
        self.position += 1
        return token

    def _expect(self, type: str) -> Token:
        token = self._peek()
        if token.type != type:
            self.expected(_SPELLINGS[type])
        self.position += 1
        return token

    def _mark(self) -> int:
        return self.position

    def _reset(self, mark: int) -> None:
        self.position = mark

    def _tok_coord(self, token: Token) -> Origin:
        return token.origin

    def _parse_error(self, message: str, coord: object) -> NoReturn:
        for start, wanted in _EXPECTED.items():
            if message.startswith(start):
                self.position -= start == "Expected identifier"
                self.expected(wanted)
        origin = coord if isinstance(coord, Origin) else self._peek().origin
        fail(origin, message[0].lower() + message[1:])

    def _add_identifier(self, name: str, coord: Origin) -> None:
        self.declare(name, is_type=False)

    def declare(self, name: str, is_type: bool) -> None:
        """Note whether a name is a type here. Clashes are for the checker to find."""
        self._scope_stack[-1][name] = is_type
        self._typedef_checked_token = None

    def after(self, token: Token) -> Origin:
        """The place just past a token, or past the macro that made it."""
        if not token.hidden:
            return token.end
        ends = [end for start, (_, end) in self.macro_uses.items() if start <= token.origin < end]
        return max(ends, default=token.end)

    def expected(self, wanted: str) -> NoReturn:
        token, previous = self._peek(), self.tokens[self.position - 1]
        if token.type == "ASM":
            refuse(token.origin, "'asm' in a type or an expression")
        if token.type == "ELSE" and previous.type in ("SEMI", "RBRACE"):
            fail(token.origin, "this 'else' has no 'if' before it")
        self._suspect_unknown_type(previous, token)
        opener = self._innermost_open()
        if token.type == "EOF" and opener and wanted != "';'":
            wanted = _SPELLINGS[_CLOSERS[opener.type]]
        found = "at the end of the input" if token.type == "EOF" else f"before '{token.value[:40]}'"
        closes = opener and wanted == _SPELLINGS[_CLOSERS[opener.type]]
        notes = (
            [note(opener.origin, f"to match this '{opener.value}'")] if opener and closes else []
        )
        # What is missing belongs after the last good token, which may be lines earlier.
        is_missing = self.position > 0 and (wanted == "';'" or closes or token.type == "EOF")
        origin = self.after(previous) if is_missing else token.origin
        if token.hidden and token.origin == previous.origin:  # both came from one macro's body
            origin = token.origin
        if wanted == "a name to declare" and token.is_name:
            found += ", which is a keyword"
        if wanted == "';'" and token.type == "LBRACE" and self._follows("elseif", "elif"):
            found += "; did you mean 'else if'?"
        fail(origin, f"expected {wanted} {found}", *notes)

    def _follows(self, *words: str) -> bool:
        """Whether the statement that is being read has one of these words."""
        before = reversed(self.tokens[: self.position])
        statement = takewhile(lambda token: token.type not in ("SEMI", "LBRACE", "RBRACE"), before)
        return any(token.value in words for token in statement)

    def _innermost_open(self) -> Token | None:
        still_open: list[Token] = []
        for token in self.tokens[: self.position]:
            if token.type in _CLOSERS:
                still_open.append(token)
            elif still_open and token.type == _CLOSERS[still_open[-1].type]:
                still_open.pop()
        return still_open[-1] if still_open else None

    def _suspect_unknown_type(self, previous: Token, token: Token) -> None:
        """In `itn x` or `retrun 0`, the fault is the first word and not a missing `;`."""
        follows = token.is_name or token.type in ("TIMES", "INT_CONST_DEC", "STRING_LITERAL")
        if (
            previous.type == "ID"
            and follows
            and token.origin.line == previous.origin.line
            and self.tokens[self.position - 2].type in _BEFORE_A_TYPE
            and not any(previous.value in scope for scope in self._scope_stack[1:])
        ):
            self.unknown_type(previous)

    def unknown_type(self, name: Token, last_resort: str = "") -> NoReturn:
        known = [word for scope in self._scope_stack for word, is_type in scope.items() if is_type]
        hint = did_you_mean(name.value, [*known, *KEYWORDS])
        hint = hint or "".join(
            f"; did you mean '{word}'?" for word in KEYWORDS if sorted(word) == sorted(name.value)
        )
        for keyword, tag in zip(self.tokens, self.tokens[1 : self.position], strict=False):
            if keyword.type in ("STRUCT", "UNION", "ENUM") and tag.value == name.value:
                hint = f"; did you mean '{keyword.value} {name.value}'?"
        message = f"unknown type name '{name.value}'"
        if hint == "; did you mean 'return'?":
            message = f"unknown word '{name.value}'"
        raise UnknownNameError(name.origin, message, name.value, hint or last_resort)

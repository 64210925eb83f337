"""Macro definition and expansion, by Prosser's hide-set algorithm.

Each token carries the set of macros that produced it, and cannot call those again: that is all it
takes to stop recursion. A token from a macro's body takes the place where the macro was used, and
a token from an argument keeps its own, so every origin is in text that the user can see.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from isalab.cfront import limits
from isalab.cfront.cpp.tokens import Chunk, Token, escape, spell, type_of
from isalab.cfront.errors import fail, note
from isalab.diagnostics import NOWHERE, Origin

# Stands for an empty argument beside `##`, and is dropped once the pasting is done.
_PLACEMARKER = Token("PLACEMARKER", "", NOWHERE)


@dataclass(frozen=True, eq=False)
class Macro:
    name: str
    origin: Origin
    body: list[Token]
    params: tuple[str, ...] | None = None  # None for a macro that is used without parentheses
    is_variadic: bool = False  # the last parameter takes all the remaining arguments
    # For __LINE__ and its like: computes the expansion from the name and the arguments.
    compute: Callable[[Token, list[list[Token]]], list[Token]] | None = None

    def is_same_as(self, other: "Macro") -> bool:
        return (self.params, spell(self.body)) == (other.params, spell(other.body))


Uses = dict[Origin, tuple[Macro, Origin]]  # by where each use of a macro begins: what, and its end


@lru_cache(maxsize=4096)  # a header's chunks are cached, so its macros need be read only once
def read_definition(directive: Chunk) -> Macro:
    _, name, *body = directive.tokens
    params: tuple[str, ...] | None = None
    is_variadic = False
    if body and body[0].type == "LPAREN" and not body[0].is_spaced:
        end = next((i for i, token in enumerate(body) if token.type == "RPAREN"), None)
        if end is None:
            fail(body[-1].end, "expected ')' to end the macro's parameters")
        is_variadic = body[end - 1].type == "ELLIPSIS"
        params = _read_parameters(body[1 : end + 1]) if end > 1 else ()
        body = body[end + 1 :]
        operands = {*params, "__VA_OPT__"}
        for token, following in zip(body, [*body[1:], _PLACEMARKER], strict=False):
            if token.type == "HASH" and following.value not in operands:
                fail(token.origin, "'#' must be followed by a parameter of the macro")
    _check_ends(body)
    return Macro(name.value, name.origin, body, params, is_variadic)


def _check_ends(body: list[Token]) -> None:
    for token in body[:1] + body[-1:]:
        if token.type == "PASTE":
            fail(token.origin, "'##' cannot be at either end of a macro")


def _read_parameters(tokens: list[Token]) -> tuple[str, ...]:
    """The names in `a, b, ...)`, or in GNU's `a, rest...)`."""
    if tokens[-2].type == "ELLIPSIS":
        is_named = len(tokens) > 2 and tokens[-3].is_name
        rest = [] if is_named else [Token("ID", "__VA_ARGS__", tokens[-2].origin)]
        tokens = [*tokens[:-2], *rest, tokens[-1]]
    names: dict[str, None] = {}
    for index, token in enumerate(tokens):
        if index % 2:
            if token.type not in ("COMMA", "RPAREN"):
                fail(token.origin, "expected ',' or ')' after a macro's parameter")
        elif not token.is_name:
            fail(token.origin, "expected the name of a macro parameter")
        elif token.value in names:
            fail(token.origin, f"the macro has two parameters named '{token.value}'")
        else:
            names[token.value] = None
    return tuple(names)


@dataclass
class _Use:
    """One use of a macro, while it is being replaced."""

    macro: Macro
    name: Token
    arguments: dict[str, list[Token]]  # as written
    expanded: dict[str, list[Token]]  # filled when first needed
    omits_rest: bool = False  # a variadic macro was not even given an empty last argument


class Expander:
    def __init__(self) -> None:
        self.macros: dict[str, Macro] = {}
        self.uses: Uses = {}
        self._work = 0
        self._depth = 0

    def expand(
        self, tokens: list[Token], more: Callable[[], list[Token]] = list, in_if: bool = False
    ) -> list[Token]:
        """Replace every macro. If arguments run past the end, `more` gives the text after it."""
        macros = self.macros
        output: list[Token] = []
        pending = tokens[::-1]
        while pending:
            token = pending.pop()
            macro = macros.get(token.value)
            if in_if and token.value == "defined":
                output.append(self._defined(token, pending))
            elif macro is None or token.value in token.hidden:
                output.append(token)
            elif macro.params is None:
                pending += self._replace(macro, token, [], token)[::-1]
            elif pending and pending[-1].type == "LPAREN":
                arguments, closing = self._collect(macro, token, pending, more)
                pending += self._replace(macro, token, arguments, closing)[::-1]
            else:
                output.append(token)
        return output

    def _defined(self, operator: Token, pending: list[Token]) -> Token:
        is_bracketed = bool(pending) and pending[-1].type == "LPAREN"
        if is_bracketed:
            pending.pop()
        if not pending or not pending[-1].is_name:
            fail(operator.origin, "'defined' needs the name of a macro")
        name = pending.pop()
        if is_bracketed and (not pending or pending.pop().type != "RPAREN"):
            fail(name.end, "expected ')' after the operand of 'defined'")
        return Token("INT_CONST_DEC", str(int(name.value in self.macros)), operator.origin)

    def _collect(
        self, macro: Macro, name: Token, pending: list[Token], more: Callable[[], list[Token]]
    ) -> tuple[list[list[Token]], Token]:
        """Take a macro's arguments, and their closing parenthesis, off the pending tokens."""
        pending.pop()
        arguments: list[list[Token]] = [[]]
        last = len(macro.params or ()) if macro.is_variadic else 0
        depth = 0
        while True:
            if not pending:
                pending += more()[::-1]
            if not pending:
                fail(name.origin, f"the arguments of macro '{macro.name}' are never closed")
            token = pending.pop()
            depth += (token.type == "LPAREN") - (token.type == "RPAREN")
            if depth < 0:
                self._spend(sum(map(len, arguments)), name)
                return arguments, token
            if depth == 0 and token.type == "COMMA" and len(arguments) != last:
                arguments.append([])
            else:
                arguments[-1].append(token)

    def _replace(
        self, macro: Macro, name: Token, arguments: list[list[Token]], last: Token
    ) -> list[Token]:
        if not name.hidden:
            self.uses[name.origin] = macro, last.end
        use = _bind(macro, name, arguments)
        hidden = (name.hidden & last.hidden) | {macro.name}
        self._depth += 1
        if max(len(hidden), self._depth) > limits.MACRO_DEPTH:
            fail(name.origin, f"macros nest deeper than the limit of {limits.MACRO_DEPTH:,}")
        if macro.compute:
            tokens = macro.compute(name, arguments)
        else:
            tokens = self._substitute(use, macro.body)
        self._depth -= 1
        self._spend(4 + len(tokens) + len(hidden) // 8, name)
        unions = {other: other | hidden for other in {token.hidden for token in tokens}}
        result = [
            Token(token.type, token.value, token.origin, token.is_spaced, unions[token.hidden])
            for token in tokens
            if token is not _PLACEMARKER
        ]
        if result:
            result[0].is_spaced = name.is_spaced
        return result

    def _spend(self, work: int, name: Token) -> None:
        self._work += work
        if self._work > limits.TOKENS:
            fail(name.origin, f"macros expand to more than the limit of {limits.TOKENS:,} tokens")

    def _substitute(self, use: _Use, body: list[Token]) -> list[Token]:
        """The body, with arguments in place of parameters, and `#` and `##` carried out."""
        output: list[Token] = []
        index = 0
        while index < len(body):
            if body[index].type != "PASTE":
                tokens, index = self._operand(use, body, index)
                output += tokens
                continue
            is_rest = use.macro.is_variadic and body[index + 1].value == [*use.arguments][-1]
            tokens, index = self._operand(use, body, index + 1)
            if not (is_rest and output[-1].type == "COMMA"):
                output[-1:] = [self._paste(output[-1], tokens[0], use.name), *tokens[1:]]
            elif use.omits_rest:  # GNU: `, ## __VA_ARGS__` takes the comma away with it
                output[-1] = _PLACEMARKER
            else:
                output += tokens
        return output

    def _operand(self, use: _Use, body: list[Token], index: int) -> tuple[list[Token], int]:
        """What the item of the body at `index` becomes, and where the next item is."""
        token = body[index]
        if token.value in use.arguments:
            neighbours = body[max(index - 1, 0)].type, body[min(index + 1, len(body) - 1)].type
            if "PASTE" in neighbours or neighbours[0] == "HASH":
                tokens = use.arguments[token.value]
            else:
                tokens = self._expanded(use, token.value)
            self._spend(len(tokens) // 4, use.name)
            return _respaced(tokens, token.is_spaced), index + 1
        if token.type == "HASH" and use.macro.params is not None:
            tokens, index = self._operand(use, body, index + 1)
            text = _stringify([token for token in tokens if token is not _PLACEMARKER])
            self._spend(len(text) // 8, use.name)
            return [Token("STRING_LITERAL", text, use.name.origin, token.is_spaced)], index
        if token.value == "__VA_OPT__" and use.macro.is_variadic:
            end = _end_of_option(body, index)
            is_wanted = bool(self._expanded(use, [*use.arguments][-1]))
            tokens = self._substitute(use, body[index + 2 : end]) if is_wanted else []
            return _respaced(tokens, token.is_spaced), end + 1
        return [Token(token.type, token.value, use.name.origin, token.is_spaced)], index + 1

    def _expanded(self, use: _Use, param: str) -> list[Token]:
        if param not in use.expanded:
            use.expanded[param] = self.expand(use.arguments[param])
        return use.expanded[param]

    def _paste(self, left: Token, right: Token, name: Token) -> Token:
        if left is _PLACEMARKER or right is _PLACEMARKER:
            return right if left is _PLACEMARKER else left
        text = left.value + right.value
        self._spend(len(text) // 8, name)
        type = type_of(text)
        if type is None:
            fail(name.origin, f"pasting '{left.value}' and '{right.value}' does not make one token")
        return Token(type, text, name.origin, left.is_spaced, left.hidden & right.hidden)


def _bind(macro: Macro, name: Token, arguments: list[list[Token]]) -> _Use:
    params = macro.params or ()
    if arguments == [[]] and len(params) == macro.is_variadic:
        arguments = []
    omits_rest = macro.is_variadic and len(arguments) == len(params) - 1
    if len(arguments) + omits_rest != len(params):
        wanted = f"at least {len(params) - 1}" if macro.is_variadic else len(params)
        message = f"macro '{macro.name}' takes {wanted} argument(s), but is given {len(arguments)}"
        fail(name.origin, message, note(macro.origin, f"'{macro.name}' is defined here"))
    return _Use(macro, name, dict(zip(params, [*arguments, []], strict=False)), {}, omits_rest)


def _respaced(tokens: list[Token], is_spaced: bool) -> list[Token]:
    if not tokens or tokens[0] is _PLACEMARKER:
        return tokens or [_PLACEMARKER]
    first = tokens[0]
    return [Token(first.type, first.value, first.origin, is_spaced, first.hidden), *tokens[1:]]


def _stringify(tokens: list[Token]) -> str:
    quoted = ("STRING_LITERAL", "CHAR_CONST")
    parts = [
        " " * token.is_spaced + (escape(token.value) if token.type in quoted else token.value)
        for token in tokens
    ]
    return '"' + "".join(parts).lstrip(" ") + '"'


def _end_of_option(body: list[Token], start: int) -> int:
    """The index of the parenthesis that closes the `__VA_OPT__` at `start`."""
    depth = 0
    for index in range(start + 1, len(body)):
        depth += (body[index].type == "LPAREN") - (body[index].type == "RPAREN")
        if depth == 0 and index > start + 1:
            _check_ends(body[start + 2 : index])
            return index
        if depth <= 0:
            break
    fail(body[start].origin, "'__VA_OPT__' must be followed by text in parentheses")

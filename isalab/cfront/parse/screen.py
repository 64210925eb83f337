"""Takes out of the token stream what is no part of C's grammar, before the parser sees it.

GNU attributes can stand almost anywhere. Those that matter are set aside under the position of
the next token, and the parser collects them when it has read the construct around them.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import NoReturn

from isalab.cfront import limits
from isalab.cfront.cpp.tokens import Token, split_arguments
from isalab.cfront.errors import Warnings, fail, refuse
from isalab.diagnostics import did_you_mean

_HONOURED = """
    aligned always_inline gnu_inline may_alias noinline noipa noreturn packed returns_twice used
    weak vector_size fp_instruction
"""
_HARMLESS = """
    access alloc_align alloc_size artificial assume_aligned cdecl cold const deprecated
    designated_init error externally_visible fallthrough fastcall flatten format format_arg
    gcc_struct hot leaf malloc maybe_unused no_instrument_function no_sanitize no_sanitize_address
    no_stack_protector noclone nocommon nodiscard nonnull nonstring nothrow optimize pure regparm
    retain returns_nonnull section sentinel stdcall target unavailable unused visibility
    warn_unused_result warning
"""
_REFUSED = """
    alias cleanup common constructor copy destructor ifunc interrupt mode ms_struct naked
    scalar_storage_order transparent_union weakref
"""
HONOURED, HARMLESS, REFUSED = (set(names.split()) for names in (_HONOURED, _HARMLESS, _REFUSED))

# What word processors and slides put in place of the characters that C needs.
_LOOK_ALIKES = {
    **dict.fromkeys("\u201c\u201d\u201e\u2033", '"'),
    **dict.fromkeys("\u2018\u2019\u2032\u00b4`", "'"),
    **dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-"),
    **{"\u00d7": "*", "\u2217": "*", "\u00f7": "/", "\u3002": ".", "\u3010": "[", "\u3011": "]"},
    **{"\u2264": "<=", "\u2265": ">=", "\u2260": "!="},
}
_NESTING = {"LPAREN": 1, "LBRACKET": 1, "LBRACE": 1, "RPAREN": -1, "RBRACKET": -1, "RBRACE": -1}
_SPECIAL = {"ATTRIBUTE", "EXTENSION", "PRAGMA", "UNSUPPORTED", "STRAY", "HASH", "PASTE"}


@dataclass
class Screened:
    tokens: list[Token] = field(default_factory=list)
    # By the index of the next token: each attribute's name, and the tokens of its argument.
    attributes: dict[int, list[tuple[Token, list[Token]]]] = field(default_factory=dict)
    packing: list[tuple[int, int]] = field(default_factory=list)  # from which index on, and what


def screen(tokens: list[Token], warnings: Warnings) -> Screened:
    result = Screened()
    kept = result.tokens
    packs = [0]
    depth = resume = 0
    for index, token in enumerate(tokens):
        if index < resume:
            continue
        if token.type in _NESTING:
            if token.type == "LBRACKET" and _types_at(tokens, index) == ["LBRACKET"] * 2:
                resume = _set_aside(tokens, index, result, warnings)
                continue
            depth += _NESTING[token.type]
            if depth > limits.BRACKET_DEPTH:
                fail(token.origin, f"brackets nest deeper than the limit of {depth - 1:,}")
        if token.type not in _SPECIAL:
            kept.append(token)
        elif token.type == "ATTRIBUTE":
            if _types_at(tokens, index + 1) != ["LPAREN"] * 2:
                fail(token.end, f"expected '((' after '{token.value}'")
            resume = _set_aside(tokens, index + 1, result, warnings)
        elif token.type == "PRAGMA":
            if re.match(r"#pragma pack\b", token.value):
                _pack(token, packs, warnings)
                result.packing.append((len(kept), packs[-1]))
        elif token.type == "UNSUPPORTED":
            refuse(token.origin, f"'{token.value}'")
        elif token.type != "EXTENSION":
            _stray(token)
    return result


def _types_at(tokens: list[Token], index: int) -> list[str]:
    return [token.type for token in tokens[index : index + 2]]


def attribute_name(token: Token) -> str:
    return token.value.removeprefix("__").removesuffix("__")


def is_known(attribute: str) -> bool:
    return attribute.strip("_") in HONOURED | HARMLESS


def _set_aside(tokens: list[Token], start: int, result: Screened, warnings: Warnings) -> int:
    """Read `((a, b(c)))` or `[[a, gnu::b(c)]]`, and return the index after it."""
    attributes, end = split_arguments(tokens, start + 1)
    if end == len(tokens) or tokens[end].type not in ("RPAREN", "RBRACKET"):
        fail(tokens[end - 1].end, "expected a second closing bracket after the attributes")
    for attribute in filter(None, attributes):
        if len(attribute) > 3 and _types_at(attribute, 1) == ["COLON"] * 2:
            attribute = attribute[3:]
        first, name = attribute[0], attribute_name(attribute[0])
        if not first.is_name:
            fail(first.origin, "expected the name of an attribute")
        if name in REFUSED:
            refuse(first.origin, f"the attribute '{name}'")
        if name in HONOURED:
            result.attributes.setdefault(len(result.tokens), []).append((first, attribute[1:]))
        elif name not in HARMLESS:
            hint = did_you_mean(name, HONOURED | HARMLESS)
            warnings.add(first.origin, f"unknown attribute '{name}' is ignored{hint}")
    return end + 1


def _pack(pragma: Token, packs: list[int], warnings: Warnings) -> None:
    """Obey `#pragma pack`. The last of `packs` caps the alignment of members; 0 does not."""
    text = pragma.value.replace(" ", "")
    match = re.fullmatch(r"#pragmapack\((push|pop)?,?(0|1|2|4|8|16)?\);?", text)
    if not match:
        refuse(pragma.origin, "this form of '#pragma pack'")
    action, size = match.groups()
    if action == "push":
        packs.append(packs[-1])
    elif action == "pop" and len(packs) > 1:
        packs.pop()
    elif action == "pop":
        warnings.add(pragma.origin, "'#pragma pack(pop)' has no matching push")
    if size or not action:
        packs[-1] = int(size or 0)


def _stray(token: Token) -> NoReturn:
    first = token.value[0]
    if first in "\"'":
        fail(token.origin, f"the closing {first} is missing from this line")
    if "\udc80" <= first <= "\udcff":
        byte = f"0x{ord(first) & 0xFF:02X}"
        fail(token.origin, f"stray byte {byte} outside a string or comment; it is not UTF-8")
    if first.isascii() and first.isprintable():
        fail(token.origin, f"stray '{token.value}' in the program")
    described = f"U+{ord(first):04X} {unicodedata.name(first, 'control character').lower()}"
    plain = _LOOK_ALIKES.get(first) or unicodedata.normalize("NFKC", first)
    if first.isspace():
        fail(token.origin, f"stray {described}; use an ordinary space")
    if not first.isprintable():
        fail(token.origin, f"stray invisible character, {described}; delete it")
    hint = f"; did you mean {plain}?" if plain.isascii() else ""
    fail(token.origin, f"stray {first} ({described}) in the program{hint}")

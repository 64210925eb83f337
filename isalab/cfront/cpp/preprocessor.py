"""Carries out the directives, and hands the text between them to the macro expander.

`#line` changes only what `__LINE__` and `__FILE__` say. Origins stay true to the real file, since
the explorer and the error messages show its lines.
"""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import count
from pathlib import Path

from isalab import confinement
from isalab.cfront import limits
from isalab.cfront.cpp import conditions
from isalab.cfront.cpp.macros import Expander, Macro, read_definition
from isalab.cfront.cpp.predefined import PREDEFINED
from isalab.cfront.cpp.tokens import Chunk, Token, escape, spell, tokenise, type_of
from isalab.cfront.errors import Warnings, fail, note, refuse
from isalab.diagnostics import NOWHERE, InputError, Origin, did_you_mean
from isalab.paths import read_source

BUILT_IN, PRELUDE = "<built-in>", "<command line>"
_OPENERS = ("if", "ifdef", "ifndef")
_ALTERNATIVES = ("elif", "elifdef", "elifndef", "else")

_ABSENT = {
    "it belongs to C++, and this is C": "iostream string vector cstdio cmath bits/stdc++.h",
    "it belongs to DOS or Windows": "conio.h dos.h graphics.h io.h process.h windows.h",
    "threads are not supported": "omp.h pthread.h semaphore.h stdatomic.h threads.h",
    "complex numbers are not supported": "complex.h",
    "it belongs to x86": "emmintrin.h immintrin.h x86intrin.h xmmintrin.h",
}

_tokenise_header = lru_cache(maxsize=128)(tokenise)


@dataclass(frozen=True)
class Environment:
    """Everything outside a file that decides what it means."""

    system_includes: tuple[Path, ...] = ()
    user_includes: tuple[Path, ...] = ()
    prelude: str = ""  # C text that is read first: the target's definitions, then -D and -U
    texts: tuple[tuple[str, str], ...] = ()  # files by name that are read from here, not from disk
    bounds: confinement.Bounds | None = field(default_factory=confinement.current)


@dataclass
class _Conditional:
    opener: Token
    is_active: bool  # the current group is being read
    is_settled: bool  # no later group may be
    has_else: bool = False


@dataclass
class _File:
    name: str
    chunks: list[Chunk]
    presumed_name: str  # this and the shift are what `#line` sets
    line_shift: int = 0
    position: int = 0
    conditionals: list[_Conditional] = field(default_factory=list)

    @property
    def is_active(self) -> bool:
        return not self.conditionals or self.conditionals[-1].is_active


class Preprocessor:
    def __init__(
        self, env: Environment, features: Mapping[str, Callable[[str], bool]] = {}
    ) -> None:
        """`features` are operators such as `__has_builtin`, which later stages answer."""
        self.env, self._features = env, features
        self.warnings = Warnings()
        self.sources: dict[str, str] = {}
        self.absent: set[str] = set()
        self.included_at: dict[str, Origin] = {}
        self.system_headers: set[str] = set()
        self.expander = Expander()
        self.macros = self.expander.macros
        self._texts = dict(env.texts)
        self._text_names = {os.path.normpath(name): name for name in self._texts}
        self._system_folders = tuple(f"{folder}{os.sep}" for folder in env.system_includes)
        self._files: list[_File] = []
        self._once: set[str] = set()
        self._guards: dict[str, str] = {}  # a file is empty while its guard macro is defined
        self._pushed: dict[str, list[Macro | None]] = {}
        self._includes = 0
        self._tokens_read = 0
        self._directives: dict[str, Callable[[Chunk], None]] = {
            "define": self._define,
            "undef": self._undef,
            "include": self._include,
            "include_next": self._include,
            "line": self._line,
            "error": self._complain,
            "warning": self._complain,
            "ident": lambda directive: None,
        }
        self._define_computed_macros()

    def run(self, name: str, text: str) -> list[Token]:
        """The file's tokens. A pragma that is not for the preprocessor is one PRAGMA token."""
        self.sources[name] = text
        self._files.append(_File(name, tokenise(name, text), name))
        for file, contents in (PRELUDE, self.env.prelude), (BUILT_IN, PREDEFINED):
            self._files.append(_File(file, _tokenise_header(file, contents), file))
        output: list[Token] = []
        while self._files:
            output += self.expander.expand(self._next_text(), self._next_text)
            if self._files[-1].position == len(self._files[-1].chunks):
                self._close_file()
        return output

    def _next_text(self) -> list[Token]:
        """Obey directives up to the next text. There is none at the end of a file."""
        while (file := self._files[-1]).position < len(file.chunks):
            chunk = file.chunks[file.position]
            file.position += 1
            first = chunk.tokens[0]
            if chunk.is_directive and first.value in (*_OPENERS, *_ALTERNATIVES, "endif"):
                self._conditional(file, chunk)
            elif not file.is_active:
                continue
            elif not chunk.is_directive:
                return chunk.tokens
            elif first.value == "pragma":
                if kept := self._pragma(chunk.tokens[1:], first.origin):
                    return kept
            elif first.type == "INT_CONST_DEC":  # a line marker in the output of `gcc -E`
                self._line(Chunk([first, *chunk.tokens], is_directive=True))
            elif first.value in self._directives:
                self._directives[first.value](chunk)
            else:
                known = [*self._directives, *_OPENERS, *_ALTERNATIVES, "endif", "pragma"]
                hint = did_you_mean(first.value, known)
                fail(first.origin, f"unknown directive '#{first.value}'{hint}")
        return []

    def _close_file(self) -> None:
        if still_open := self._files.pop().conditionals:
            opener = still_open[-1].opener
            fail(opener.origin, f"this '#{opener.value}' has no '#endif'")

    def _conditional(self, file: _File, directive: Chunk) -> None:
        keyword = directive.tokens[0]
        if keyword.value in _OPENERS:
            file.conditionals.append(_Conditional(keyword, False, is_settled=not file.is_active))
        elif not file.conditionals:
            fail(keyword.origin, f"'#{keyword.value}' without '#if'")
        current = file.conditionals[-1]
        if keyword.value == "endif":
            file.conditionals.pop()
            first = file.chunks[0].tokens
            is_whole_file = current.opener is first[0] and file.position == len(file.chunks)
            if is_whole_file and first[0].value == "ifndef":
                self._guards[file.name] = first[1].value
            return
        if current.has_else:
            fail(keyword.origin, f"'#{keyword.value}' after '#else'")
        if keyword.value in _ALTERNATIVES:
            current.opener = keyword
        current.has_else = keyword.value == "else"
        current.is_active = not current.is_settled and self._holds(directive)
        current.is_settled |= current.is_active

    def _holds(self, directive: Chunk) -> bool:
        keyword, *rest = directive.tokens
        if keyword.value in ("if", "elif"):
            tokens = self.expander.expand(rest, in_if=True)
            return conditions.is_true(keyword, tokens, self.warnings)
        if keyword.value == "else":
            return True
        return (_macro_name(directive) in self.macros) != keyword.value.endswith("ndef")

    def _define(self, directive: Chunk) -> None:
        name = _macro_name(directive)
        macro = read_definition(directive)
        if name == "defined":
            fail(macro.origin, "'defined' cannot be the name of a macro")
        if (old := self.macros.get(name)) and not old.is_same_as(macro):
            earlier = note(old.origin, "the earlier definition is here")
            self.warnings.add(macro.origin, f"macro '{name}' is redefined", earlier)
        self.macros[name] = macro

    def _undef(self, directive: Chunk) -> None:
        self.macros.pop(_macro_name(directive), None)

    def _complain(self, directive: Chunk) -> None:
        keyword = directive.tokens[0]
        report = fail if keyword.value == "error" else self.warnings.add
        report(keyword.origin, f"#{spell(directive.tokens)}")

    def _line(self, directive: Chunk) -> None:
        keyword, *rest = directive.tokens
        tokens = self.expander.expand(rest)
        if not tokens or not re.fullmatch("[0-9]{1,10}", tokens[0].value):
            fail(keyword.origin, "'#line' needs a line number")
        file = self._files[-1]
        file.line_shift = int(tokens[0].value) - rest[-1].origin.line - 1
        if len(tokens) > 1:
            file.presumed_name = _unquote(tokens[1:2], keyword.origin)

    def _include(self, directive: Chunk) -> None:
        keyword, *rest = directive.tokens
        origin = (rest[0] if rest else keyword).origin
        name, folders = self._search_path(rest, origin)
        while keyword.value == "include_next" and Path(self._files[-1].name).parent in folders:
            del folders[0]
        path = self._find(name, folders)
        if path is None:
            known = [h.name for each in folders if self._reaches(each) for h in each.glob("*.h")]
            reasons = (f"; {why}" for why, names in _ABSENT.items() if name in names.split())
            hint = next(reasons, "") or did_you_mean(name, known)
            fail(origin, f"cannot find the header '{name}'{hint}")
        if self._guards.get(path) in self.macros or (
            self._once and os.path.realpath(path) in self._once
        ):
            return
        if path not in self.sources:
            try:
                self.sources[path] = (
                    self._texts[path] if path in self._texts else read_source(Path(path))
                )
            except InputError as error:
                fail(origin, str(error).replace(": error:", ":"))
            self.included_at[path] = origin
        if path.startswith(self._system_folders):
            self.system_headers.add(path)
        self._open(path, origin)

    def _find(self, name: str, folders: list[Path]) -> str | None:
        for path in (folder / name for folder in folders):
            if given := self._text_names.get(os.path.normpath(path)):
                return given  # as the user spelt it, whatever the host's separator is
            if not self._reaches(path):
                continue  # exactly as if it were not there
            if os.path.isfile(path):
                return str(path)
            self.absent.add(str(path))
        return None

    def _reaches(self, path: Path) -> bool:
        return not self.env.bounds or self.env.bounds.admits(path)

    def _open(self, path: str, origin: Origin) -> None:
        chunks = _tokenise_header(path, self.sources[path])
        self._files.append(_File(path, chunks, path))
        self._includes += 1
        self._tokens_read += sum(len(chunk.tokens) for chunk in chunks)
        if len(self._files) > limits.INCLUDE_DEPTH:
            fail(origin, f"'#include' nests deeper than the limit of {limits.INCLUDE_DEPTH}")
        if self._includes > limits.INCLUDES:
            fail(origin, f"more files are included than the limit of {limits.INCLUDES:,}")
        if self._tokens_read > limits.TOKENS:
            fail(origin, f"the headers are longer than the limit of {limits.TOKENS:,} tokens")

    def _search_path(self, tokens: list[Token], origin: Origin) -> tuple[str, list[Path]]:
        """The name in `"name"` or `<name>`, and the folders to look for it in."""
        if tokens and tokens[0].is_name:
            tokens = self.expander.expand(tokens)
        folders = [*self.env.user_includes, *self.env.system_includes]
        if match := re.match(r'"([^"]+)"|<([^>]+)>', spell(tokens)):
            beside = [Path(self._files[-1].name).parent] if match[1] else []
            return match[1] or match[2], beside + folders
        fail(origin, 'expected a header\'s name, as <name.h> or "name.h"')

    def _pragma(self, tokens: list[Token], origin: Origin) -> list[Token]:
        kind = tokens[0].value if tokens else ""
        if kind == "once":
            self._once.add(os.path.realpath(self._files[-1].name))
        elif kind == "push_macro":
            name = _unquote(tokens[2:3], origin)
            self._pushed.setdefault(name, []).append(self.macros.get(name))
        elif kind == "pop_macro":
            name = _unquote(tokens[2:3], origin)
            if self._pushed.get(name):
                self.macros.pop(name, None)
                if saved := self._pushed[name].pop():
                    self.macros[name] = saved
        elif kind in ("weak", "redefine_extname", "scalar_storage_order"):
            refuse(origin, f"'#pragma {kind}'")
        else:
            return [Token("PRAGMA", f"#pragma {spell(tokens)}", origin)]
        return []

    def _define_computed_macros(self) -> None:
        def define(
            name: str, value: Callable[[Token, list[Token]], object], arity: int = 0
        ) -> None:
            def compute(token: Token, arguments: list[list[Token]]) -> list[Token]:
                text = str(value(token, arguments[0] if arguments else []))
                return [Token(type_of(text) or "STRAY", text, token.origin)]

            params = ("operand",) if arity else None
            self.macros[name] = Macro(name, NOWHERE, [], params, compute=compute)

        files, counter = self._files, count()
        define("__LINE__", lambda token, _: token.origin.line + files[-1].line_shift)
        define("__FILE__", lambda *_: f'"{escape(files[-1].presumed_name)}"')
        define("__BASE_FILE__", lambda *_: f'"{escape(files[0].name)}"')
        define("__INCLUDE_LEVEL__", lambda *_: len(files) - 1)
        define("__COUNTER__", lambda *_: next(counter))
        define("__has_include", self._has_include, arity=1)
        for name, test in self._features.items():
            define(name, partial(_has_feature, test), arity=1)
        self.macros["_Pragma"] = Macro("_Pragma", NOWHERE, [], ("text",), compute=self._operator)

    def _has_include(self, name: Token, operand: list[Token]) -> int:
        return int(self._find(*self._search_path(operand, name.origin)) is not None)

    def _operator(self, name: Token, arguments: list[list[Token]]) -> list[Token]:
        """`_Pragma("text")` is `#pragma text`."""
        text = _unquote(self.expander.expand(arguments[0]), name.origin)
        chunks = tokenise(name.origin.file, text)
        return self._pragma(chunks[0].tokens if chunks else [], name.origin)


def _has_feature(test: Callable[[str], bool], operator: Token, operand: list[Token]) -> int:
    if not operand or not operand[-1].is_name:
        fail(operator.origin, f"'{operator.value}' needs a name")
    return int(test(operand[-1].value))


def _macro_name(directive: Chunk) -> str:
    keyword, *rest = directive.tokens[:2]
    if not rest or not rest[0].is_name:
        fail(rest[0].origin if rest else keyword.end, f"'#{keyword.value}' needs a macro's name")
    return rest[0].value


def _unquote(tokens: list[Token], origin: Origin) -> str:
    if len(tokens) != 1 or tokens[0].type != "STRING_LITERAL":
        fail(origin, "expected a string literal")
    return re.sub(r'\\(["\\])', r"\1", tokens[0].value.partition('"')[2][:-1])


def as_text(tokens: list[Token]) -> str:
    """Preprocessed text, laid out like the source, that splits into the same tokens again."""
    parts: list[str] = []
    previous = Token("PRAGMA", "", NOWHERE)
    for token in tokens:
        file, line, column = token.origin
        is_new_line = file != previous.origin.file or line > previous.origin.line
        if token.type == "PRAGMA":
            parts.append("\n")
        elif previous.type == "PRAGMA" or (is_new_line and token.is_spaced):
            parts.append("\n" + " " * (column - 1))
        elif token.is_spaced or _might_join(previous.value, token.value):
            parts.append(" ")
        parts.append(token.value)
        previous = token
    return "".join(parts).removeprefix("\n") + "\n"


def _might_join(left: str, right: str) -> bool:
    start = left + right[0]
    return bool(type_of(start) or type_of(left + right)) or start in ("//", "/*", "..", "%:%")

"""What the checker knows at each point of the program: the scopes, and the function it is in."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from isalab.cfront.errors import Warnings, fail, note
from isalab.cfront.parse.syntax import Node
from isalab.cfront.tree import Expr, Fences, Goto, Label, Stmt, Switch, Symbol
from isalab.cfront.types import Array, CType, Enum, Integer, Record
from isalab.diagnostics import Origin

# Finds a name in the standard headers: the header, and what it declares (None for a macro).
Library = Callable[[str], tuple[str, Symbol | None] | None]


@dataclass
class Scope:
    names: dict[str, Symbol] = field(default_factory=dict)
    tags: dict[str, Record | Enum] = field(default_factory=dict)


@dataclass
class FunctionState:
    symbol: Symbol
    result: CType
    labels: dict[str, Label] = field(default_factory=dict)
    placed: set[str] = field(default_factory=set)  # the labels that have been seen, not just used
    gotos: list[Goto] = field(default_factory=list)
    addressed: list[Label] = field(default_factory=list)  # `&&label` is 1 + an index here
    computed_gotos: list[Switch] = field(default_factory=list)
    breaks: list[Label] = field(default_factory=list)
    continues: list[Label] = field(default_factory=list)
    switches: list[Switch] = field(default_factory=list)
    fences: Fences = ()
    calls_setjmp: bool = False


@dataclass
class Context:
    warnings: Warnings
    library: Library
    defined_here: set[str]  # the functions that this file defines, earlier or later
    scopes: list[Scope] = field(default_factory=lambda: [Scope()])
    statics: dict[str, Symbol] = field(default_factory=dict)  # and functions, by link name
    strings: dict[tuple[bytes, CType], Symbol] = field(default_factory=dict)
    assembly: list[tuple[str, Origin]] = field(default_factory=list)  # `asm` outside functions
    function: FunctionState | None = None
    # Computes the lengths of the variable-length arrays in the types that were just read.
    pending_lengths: list[Stmt] = field(default_factory=list)
    # The parameters of the function being defined, with the scope and lengths that they made.
    parameters: dict[Node, tuple[list[Symbol], Scope, list[Stmt]]] = field(default_factory=dict)
    in_parameters: bool = False
    in_static_initialiser: bool = False
    in_dead_code: bool = False  # as after `0 &&`, where a division by zero is harmless
    _anonymous: int = 0

    @property
    def at_file_scope(self) -> bool:
        return len(self.scopes) == 1

    @contextmanager
    def scope(self, scope: Scope | None = None) -> Iterator[Scope]:
        self.scopes.append(scope or Scope())
        yield self.scopes[-1]
        self.scopes.pop()

    @contextmanager
    def statement_scope(self) -> Iterator[None]:
        """An empty scope is used again, so that a long `else if` chain does not slow lookups."""
        inner = self.scopes[-1]
        if inner.names or inner.tags:
            with self.scope():
                yield
        else:
            yield
            inner.names.clear()
            inner.tags.clear()

    def lookup(self, name: str) -> Symbol | None:
        for scope in reversed(self.scopes):
            if name in scope.names:
                return scope.names[name]
        return None

    def visible_names(self) -> list[str]:
        return [name for scope in self.scopes for name in scope.names]

    def bind(self, symbol: Symbol, origin: Origin | None = None) -> None:
        old = self.scopes[-1].names.setdefault(symbol.name, symbol)
        if old is not symbol:
            message = f"'{symbol.name}' is already declared in this scope"
            fail(origin or symbol.origin, message, note(old.origin, "it was declared here"))

    def take_lengths(self) -> list[Stmt]:
        lengths, self.pending_lengths = self.pending_lengths, []
        return lengths

    def add_static(self, symbol: Symbol) -> Symbol:
        """Give storage, under a name of its own, to a local static or to a literal."""
        if symbol.name:
            symbol.link_name = f"{link_name(symbol.name)}.{len(self.statics)}"
        else:
            symbol.link_name = self.anonymous_name()
        self.statics[symbol.link_name] = symbol
        symbol.is_owned = True
        return symbol

    def anonymous_name(self) -> str:
        self._anonymous += 1
        return f".LC{self._anonymous - 1}"

    def string(self, data: bytes, element: Integer, origin: Origin) -> Symbol:
        if (data, element) not in self.strings:
            type = Array(element, len(data) // element.size)
            symbol = Symbol("", type, origin, "static", traits={"literal"}, data=data)
            self.strings[data, element] = self.add_static(symbol)
        return self.strings[data, element]

    def warn(self, at: Expr, message: str) -> None:
        self.warnings.add(at.origin, message)

    def fence(self, symbol: Symbol) -> None:
        if self.function and symbol.type.is_variable:
            self.function.fences += (symbol,)


def link_name(name: str) -> str:
    """The name as an assembler can read it: `$` and letters beyond ASCII are spelled by number."""
    return re.sub(r"[^A-Za-z0-9_]", lambda match: f"_U{ord(match[0]):04x}", name)

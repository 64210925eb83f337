"""The syntax nodes that we add to pycparser's. As in those, `coord` is the node's origin."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from pycparser import c_ast

from isalab.diagnostics import Origin

Node: TypeAlias = Any  # one of these or of pycparser's, which come without type information

# By name, each with its argument if it has one. `#pragma pack(n)` gives a struct `pack`.
Attributes: TypeAlias = list[tuple[str, Node]]


@dataclass(slots=True)
class Specifiers:
    """What comes before the declarators: `static const unsigned long`."""

    coord: Origin
    types: list[Node] = field(default_factory=list)
    qualifiers: frozenset[str] = frozenset()
    storage: list[str] = field(default_factory=list)
    attributes: Attributes = field(default_factory=list)  # `inline` and `_Alignas` included


@dataclass(slots=True)
class Declarator:
    """`*name[3] = value`. The steps are pycparser's nodes, in the order that they build a type."""

    coord: Origin
    name: str
    steps: list[Node]
    attributes: Attributes
    initialiser: Node = None
    width: Node = None  # of a bit-field
    asm_name: Node = None  # the string in `asm("$4")`

    @property
    def parameters(self) -> list[Node] | None:
        """Its parameters as written, if this declares a function."""
        if not self.steps or not isinstance(self.steps[-1], c_ast.FuncDecl):
            return None
        return self.steps[-1].args.params if self.steps[-1].args else []


@dataclass(slots=True)
class Declaration:
    coord: Origin
    specifiers: Specifiers
    declarators: list[Declarator]


@dataclass(slots=True)
class TypeName:
    """A type in a cast or `sizeof`, or one parameter, which may have a name."""

    coord: Origin
    specifiers: Specifiers
    declarator: Declarator


@dataclass(slots=True)
class FunctionDefinition:
    coord: Origin
    specifiers: Specifiers
    declarator: Declarator
    old_style: list[Declaration]  # the declarations between `)` and `{`
    body: Node
    end: Origin


@dataclass(slots=True)
class Strings:
    """Adjacent string literals, as written."""

    coord: Origin
    pieces: list[str]


@dataclass(slots=True)
class StatementExpression:
    """GNU's `({ ... })`, which pycparser does not tell from a block."""

    coord: Origin
    block: Node


@dataclass(slots=True)
class Range:
    """`low ... high`, or just `low`, after `case` or in a designator. `default` has neither."""

    coord: Origin
    low: Node
    high: Node


@dataclass(slots=True)
class Labelled:
    coord: Origin
    labels: list[Node]  # each an ID or a Range
    statement: Node  # None before a declaration or a closing brace


@dataclass(slots=True)
class AsmOperand:
    """`[name] "constraint" (expr)`."""

    name: str
    constraint: Strings
    expr: Node


@dataclass(slots=True)
class Asm:
    coord: Origin
    template: Strings
    is_volatile: bool
    is_basic: bool  # it has no colons, and so its `%` is not special
    outputs: list[AsmOperand]
    inputs: list[AsmOperand]
    clobbers: list[Strings]


@dataclass(slots=True)
class LabelAddress:
    """GNU's `&&label`."""

    coord: Origin
    name: str


@dataclass(slots=True)
class ComputedGoto:
    """GNU's `goto *address`."""

    coord: Origin
    address: Node

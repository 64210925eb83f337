"""The typed tree: what the checker makes of C, and what lowering reads.

Everything that C leaves implicit is spelled out. Names are resolved, every conversion is a node,
`a[i]` is `*(a + i)`, constants are folded, and `break` and `continue` are jumps to labels. Only
the reading of an lvalue is left unsaid.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from isalab.cfront.types import Bits, CType, Field
from isalab.diagnostics import Origin
from isalab.gimple.ir import AsmText


@dataclass(eq=False, slots=True)
class Symbol:
    """What a name stands for. Literals and the compiler's own variables have no name."""

    name: str
    type: CType
    origin: Origin
    kind: Literal["local", "static", "function", "typedef", "enumerator"]
    align: int = 0  # as asked for; 0 for that of the type
    # Attributes, and `register`, `inline`, `array parameter`, `literal` and `implicit`.
    traits: set[str] = field(default_factory=set)
    is_address_taken: bool = False
    constant: "Constant | None" = None  # of an enumerator, or of a const variable
    register: str = ""  # where a local variable is as an operand of `asm`, if it says so
    instruction: str = ""  # the assembly that stands for a call of this function, if any

    # The rest is for functions and static variables.
    link_name: str = ""
    is_external: bool = False  # other files can name it
    is_defined: bool = False  # by a body or an initialiser
    is_owned: bool = False  # this file must provide it: not merely `extern`, nor merely `inline`
    data: bytes = b""
    pointers: "dict[int, tuple[Symbol, int]]" = field(default_factory=dict)  # by offset
    definition: "Definition | None" = None


# Scopes that a jump may leave but not enter, outermost first: that of a name whose type has a
# variable-length array, or a statement expression (a symbol without a name). Leaving the scope of
# a variable-length array frees it.
Fences = tuple[Symbol, ...]


@dataclass(eq=False, slots=True)
class Expr:
    type: CType
    origin: Origin


@dataclass(eq=False, slots=True)
class Constant(Expr):
    value: int | float


@dataclass(eq=False, slots=True)
class Name(Expr):
    symbol: Symbol


@dataclass(eq=False, slots=True)
class Deref(Expr):
    pointer: Expr


@dataclass(eq=False, slots=True)
class Member(Expr):
    record: Expr
    field: Field


@dataclass(eq=False, slots=True)
class AddressOf(Expr):
    """`&x`, and also an array or a function that is used as a value."""

    operand: Expr


@dataclass(eq=False, slots=True)
class Operation(Expr):
    """An operator of GIMPLE, on operands that have the types it needs."""

    op: str
    operands: list[Expr]


@dataclass(eq=False, slots=True)
class Convert(Expr):
    operand: Expr


@dataclass(eq=False, slots=True)
class Step(Expr):
    """A pointer moved by `index * stride` bytes."""

    op: str  # add or sub
    pointer: Expr
    index: Expr
    stride: int


@dataclass(eq=False, slots=True)
class Logical(Expr):
    """`&&` or `||`. Like every condition, its operands are 0 or 1."""

    op: str
    left: Expr
    right: Expr


@dataclass(eq=False, slots=True)
class Conditional(Expr):
    condition: Expr
    if_true: Expr
    if_false: Expr


@dataclass(eq=False, slots=True)
class Sequence(Expr):
    """Statements and then a value: the comma operator, or GNU's `({ ... })`."""

    before: "list[Stmt]"
    value: Expr
    fences: Fences = ()  # as in a Block


@dataclass(eq=False, slots=True)
class Held(Expr):
    """A scalar that an enclosing `Let` or `Update` has computed already."""


@dataclass(eq=False, slots=True)
class Let(Expr):
    held: Held
    value: Expr
    body: Expr


@dataclass(eq=False, slots=True)
class Assignment(Expr):
    target: Expr
    value: Expr


@dataclass(eq=False, slots=True)
class Update(Expr):
    """`x += y` or `x++`: the target is found once, read as `old`, and given the value `new`."""

    target: Expr
    old: Held
    new: Expr
    is_postfix: bool


@dataclass(eq=False, slots=True)
class Call(Expr):
    callee: Expr  # a pointer to a function
    arguments: list[Expr]
    returns: bool = True


@dataclass(eq=False, slots=True)
class Intrinsic(Expr):
    """One of GIMPLE's built-in statements, or `unreachable`."""

    name: Literal["va_start", "va_arg", "alloca", "prefetch", "trap", "unreachable"]
    arguments: list[Expr]


class Piece(NamedTuple):
    """Part of an initialiser. A later piece overrides an earlier; what none covers is zero."""

    offset: int
    type: CType
    bits: Bits | None
    value: Expr | None  # None sets the part to zero; for an array, the value is a string literal


@dataclass(eq=False, slots=True)
class CompoundLiteral(Expr):
    symbol: Symbol
    pieces: list[Piece]


@dataclass(eq=False, slots=True)
class Label:
    origin: Origin
    fences: Fences = ()  # those around it


@dataclass(eq=False, slots=True)
class Stmt:
    origin: Origin


@dataclass(eq=False, slots=True)
class Evaluate(Stmt):
    expr: Expr


@dataclass(eq=False, slots=True)
class Initialise(Stmt):
    symbol: Symbol
    pieces: list[Piece]


@dataclass(eq=False, slots=True)
class Allocate(Stmt):
    """Make room for a variable-length array."""

    symbol: Symbol
    size: Expr


@dataclass(eq=False, slots=True)
class Asm(Stmt):
    """An operand is an lvalue for an output in a register, an address for memory, or a value."""

    text: AsmText
    operands: list[Expr]


@dataclass(eq=False, slots=True)
class Block(Stmt):
    body: list[Stmt]
    fences: Fences = ()  # those that end with it


@dataclass(eq=False, slots=True)
class If(Stmt):
    condition: Expr
    then: Stmt
    otherwise: Stmt | None


@dataclass(eq=False, slots=True)
class Loop(Stmt):
    condition: Expr | None
    step: Expr | None
    body: Stmt
    tests_first: bool
    next: Label
    end: Label


class Case(NamedTuple):
    low: int
    high: int
    label: Label
    origin: Origin


@dataclass(eq=False, slots=True)
class Switch(Stmt):
    value: Expr
    end: Label
    body: Stmt
    cases: list[Case] = field(default_factory=list)
    default: Label | None = None


@dataclass(eq=False, slots=True)
class Mark(Stmt):
    """The label is here."""

    label: Label


@dataclass(eq=False, slots=True)
class Goto(Stmt):
    label: Label
    fences: Fences  # those around the jump itself


@dataclass(eq=False, slots=True)
class Return(Stmt):
    value: Expr | None


@dataclass(eq=False)
class Definition:
    """A function's body. An old-style parameter is passed in a wider type than it has."""

    params: list[Symbol]
    passed_as: list[CType]
    body: Stmt
    end: Origin
    calls_setjmp: bool

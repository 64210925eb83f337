"""GIMPLE: each statement does one thing, to operands that are variables or constants.

A scalar whose address is never taken is a `Var`. Everything else lives in memory, in a `Slot` or
a `Global`, and is reached by `Load` and `Store`. Every statement keeps all its operands in `args`
and what it defines in `result`, so a pass can follow data flow without knowing the statement.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from isalab.diagnostics import NOWHERE, Origin
from isalab.gimple.types import Aggregate, Signature, Type
from isalab.lineage import UNCOPIED, Lineage


@dataclass(eq=False, slots=True)
class Var:
    """A scalar variable. In SSA form it is assigned once; before, any number of times."""

    number: int  # unique in its function
    type: Type
    name: str = ""  # the C variable that it stands for; empty for a temporary
    is_restrict: bool = False

    def __repr__(self) -> str:
        return f"{self.name}_{self.number}"


@dataclass(frozen=True, slots=True, eq=False)
class Const:
    """An integer within its type's range, or a float that its type can hold exactly."""

    value: int | float
    type: Type

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Const) or self.type is not other.type:
            return False
        a, b = self.value, other.value
        if isinstance(a, int):
            return a == b
        # 0.0 and -0.0 are different constants, and a NaN is the same constant as itself.
        return (a == b or (a != a and b != b)) and math.copysign(1, a) == math.copysign(1, b)

    def __hash__(self) -> int:
        return hash(self.value) if self.value == self.value else 0


@dataclass(eq=False, slots=True)
class Slot:
    """Memory in the function's stack frame."""

    number: int  # unique in its function
    size: int
    align: int
    name: str = ""


@dataclass(frozen=True, slots=True)
class Address:
    """The address of a slot, or of a global or function by name, plus a constant."""

    of: Slot | str
    offset: int = 0

    @property
    def type(self) -> Type:
        return Type.PTR


Value = Var | Const | Address


@dataclass(eq=False, slots=True)
class Stmt:
    result: Var | None
    args: list[Value]
    origin: Origin

    def __repr__(self) -> str:
        from isalab.gimple.printer import show

        return show(self)


# Arithmetic is on types of 32 bits or more, as in C; narrower values are only copied, converted,
# selected, loaded, stored and passed. Operands have the result's type, except as noted, and
# except that `ptr` mixes freely with the 64-bit integers in copy, add and sub.
# Signed overflow is undefined, so a pass may assume that there is none.
FLOAT_ONLY = ("abs", "sqrt", "floor", "ceil", "trunc", "round")  # as in C's library
UNARY = ("copy", "neg", "not", *FLOAT_ONLY)
BINARY = ("add", "sub", "mul", "div", "rem", "and", "or", "xor", "mulh")  # mulh: high 64 bits
SHIFTS = ("shl", "shr")  # the count has any integer type; shr is arithmetic on a signed type
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")  # operands of one type; the result is an int
CONVERSIONS = ("convert", "bitcast")  # as a C cast; the same bits as a type of the same size
SELECT = "select"  # args[1] if the integer args[0] is not zero, else args[2]


@dataclass(eq=False, slots=True, repr=False)
class Assign(Stmt):
    """`result = op(args)`."""

    __match_args__ = ("op", "args")  # as in `case Assign("mul", [x, Const(8)])`

    result: Var
    op: str


@dataclass(frozen=True, slots=True)
class Access:
    """How a load or store reaches memory: at base + index * scale + offset, naturally aligned."""

    type: Type
    offset: int = 0
    scale: int = 0  # 0 if there is no index; an index is a 64-bit integer
    is_volatile: bool = False
    # Accesses of two different classes never overlap (C's aliasing rule). "" overlaps anything.
    alias_class: str = ""
    member: str = ""  # the struct member's name, for dumps
    # A load reads nothing that an earlier store with the same mark wrote in the same run of their
    # block. The mark says what has cleared them, as in "check3" or "proof5". A copy is unmarked.
    cleared: str = ""


@dataclass(eq=False, slots=True, repr=False)
class Load(Stmt):
    """`result = memory`; args are the base, then the index if any. This is GCC's ARRAY_REF."""

    result: Var
    access: Access


@dataclass(eq=False, slots=True, repr=False)
class Store(Stmt):
    """`memory = value`; args are the base, the index if any, and last the value."""

    access: Access


@dataclass(eq=False, slots=True, repr=False)
class Blit(Stmt):
    """Copy `size` bytes to args[0] from args[1] or, with one arg, set them to zero.

    The two areas are the same or do not overlap, and both are aligned to `align`.
    """

    size: int
    align: int
    is_volatile: bool = False


@dataclass(eq=False, slots=True, repr=False)
class Call(Stmt):
    """Call args[0] with the args after it.

    An aggregate is passed as its address, and the call copies it. If the result is an aggregate,
    one more arg at the end says where to put it: memory that the callee has no other way to reach.
    """

    signature: Signature
    callees: tuple[tuple[str, int], ...] = ()  # of a call by pointer in a profile, commonest first


BuiltinName = Literal[
    "va_start",  # (address of a va_list)
    "va_arg",  # (address of a va_list, size, 1 if floating else 0) -> the argument's address
    "alloca",  # (size) -> 16-aligned memory that lasts until return or stack_restore
    "stack_save",  # () -> a mark
    "stack_restore",  # (mark)
    "asm",  # see Asm
    "asm_output",  # (the result of the Asm just before, n) -> its nth further output
    "prefetch",  # (address) is only a hint, and any address will do
    "trap",  # () stops the program
]


@dataclass(eq=False, slots=True, repr=False)
class Builtin(Stmt):
    """An operation with side effects, which only the target knows how to do."""

    name: BuiltinName


# In a template: an operand with any modifier, or an escape, or else a stray sign.
ASM_OPERAND = re.compile(r"%(?:([a-zA-Z]?)([0-9]{1,3}|\[\w+\])|([%={|}]))?")


class AsmText(NamedTuple):
    """What was written in an `asm`, with a constraint for each operand in the template's order.

    After any of `=+&`, a constraint is "m", "f", an output's number, a register's name in braces
    (after "f" for a floating value), or letters for integer registers and constants.
    """

    template: str
    constraints: tuple[str, ...]
    clobbers: tuple[str, ...]
    is_volatile: bool

    @property
    def results(self) -> list[int]:
        """The operands that give a value."""
        return [n for n, c in enumerate(self.constraints) if c[0] in "=+" and c[-1] != "m"]

    @property
    def arguments(self) -> list[int]:
        """The operands that take a value, or an address in memory."""
        return [n for n, c in enumerate(self.constraints) if c[0] != "=" or c[-1] == "m"]

    def is_floating(self, operand: int) -> bool:
        constraint = self.constraints[operand]
        if constraint.isdecimal():
            return self.is_floating(int(constraint))
        return constraint.lstrip("=+&")[0] == "f"

    @property
    def is_pure(self) -> bool:
        """All that it does is to compute its results from its arguments."""
        has_memory = "memory" in self.clobbers or any(c[-1] == "m" for c in self.constraints)
        return not (self.is_volatile or has_memory)

    @property
    def is_formula(self) -> bool:
        """It may be moved or shared, as no `asm_output` has to stay with it."""
        return self.is_pure and len(self.results) == 1


@dataclass(eq=False, slots=True, repr=False)
class Asm(Builtin):
    """Inline assembly. Its result is its first output in a register."""

    text: AsmText


@dataclass(eq=False, slots=True, repr=False)
class Phi(Stmt):
    """`result = args[i]` when control comes from `sources[i]`; one entry for each predecessor."""

    result: Var
    sources: list["Block"]  # may be appended to or replaced, but not otherwise changed
    _indexed: list["Block"] | None = field(default=None, init=False, repr=False)
    _positions: dict["Block", int] = field(init=False, repr=False)

    def position(self, source: "Block") -> int | None:
        """Where a block is in `sources`; quickly, as a `switch` may join thousands of them."""
        if self._indexed is not self.sources:
            self._indexed, self._positions = self.sources, {}
        for at in range(len(self._positions), len(self.sources)):
            self._positions[self.sources[at]] = at
        return self._positions.get(source)


@dataclass(eq=False, slots=True, repr=False)
class Terminator(Stmt):
    """The last statement of a block, and only that."""

    targets: list["Block"]
    # How often a profile saw each target follow. Only the ratios matter; empty if unknown.
    weights: tuple[int, ...] = field(default=(), kw_only=True)


@dataclass(eq=False, slots=True, repr=False)
class Goto(Terminator):
    """Go to targets[0]."""


@dataclass(eq=False, slots=True, repr=False)
class Branch(Terminator):
    """Go to targets[0] if `args[0] op args[1]`, a comparison, and otherwise to targets[1]."""

    op: str


@dataclass(eq=False, slots=True, repr=False)
class Switch(Terminator):
    """Go to targets[i] if args[0] equals cases[i], and to the one extra, last target if none."""

    cases: list[int]

    def target_for(self, value: int) -> "Block":
        return self.targets[self.cases.index(value) if value in self.cases else -1]


@dataclass(eq=False, slots=True, repr=False)
class Return(Terminator):
    """Return args[0], or the aggregate at that address. With no args, any result is undefined."""


@dataclass(eq=False, slots=True, repr=False)
class Unreachable(Terminator):
    """Control never gets here, as after a call of `exit`."""


@dataclass(eq=False, slots=True)
class Block:
    number: int  # unique in its function
    phis: list[Phi] = field(default_factory=list)
    stmts: list[Stmt] = field(default_factory=list)
    lineage: Lineage = UNCOPIED

    def __repr__(self) -> str:
        return f"<bb {self.number}>"

    @property
    def terminator(self) -> Terminator:
        last = self.stmts[-1]
        assert isinstance(last, Terminator)
        return last

    @property
    def successors(self) -> list["Block"]:
        return self.terminator.targets


Inlining = Literal["never", "allowed", "asked", "always"]


class Effects(NamedTuple):
    """What a call may do, besides giving a result."""

    reads: bool = True  # memory that its caller can see
    writes: bool = True  # the same, or anything else that can be observed
    may_not_return: bool = True
    # The only globals that it reads or writes, if it does nothing else and follows no pointer.
    reads_only: frozenset[str] | None = None
    writes_only: frozenset[str] | None = None


@dataclass(eq=False)
class Facts:
    """What is known of the unit's symbols. Knowing nothing is always safe."""

    globals: dict[str, "Global"] = field(default_factory=dict)  # those that cannot be overridden
    private: set[str] = field(default_factory=set)  # globals that no pointer can reach
    effects: dict[str, Effects] = field(default_factory=dict)  # by function


@dataclass(eq=False)
class Function:
    name: str
    signature: Signature
    origin: Origin = NOWHERE
    params: list[Var | Slot] = field(default_factory=list)  # an aggregate arrives in a slot
    blocks: list[Block] = field(default_factory=list)  # the entry is first, with no predecessors
    slots: list[Slot] = field(default_factory=list)  # parameters' slots included
    is_exported: bool = True
    is_weak: bool = False
    is_used: bool = False  # assembly may name it, where no pass can see
    inlining: Inlining = "allowed"
    calls_setjmp: bool = False  # then a longjmp may come back to its frame, which has to last
    is_ssa: bool = False
    count: int | None = None  # its calls, if a profile tells
    last_number: int = 0  # of variables and slots
    last_block_number: int = 1  # GCC's first real block is number 2
    facts: Facts = field(default_factory=Facts)  # shared by the functions of a unit

    def __repr__(self) -> str:
        from isalab.gimple.printer import print_function

        return "\n".join(line.text for line in print_function(self))

    def new_var(self, type: Type, name: str = "") -> Var:
        self.last_number += 1
        return Var(self.last_number, type, name)

    def new_slot(self, size: int, align: int, name: str = "") -> Slot:
        self.last_number += 1
        self.slots.append(Slot(self.last_number, size, align, name))
        return self.slots[-1]

    def new_block(self) -> Block:
        """A block that is not yet in `blocks`; the caller decides where it goes."""
        self.last_block_number += 1
        return Block(self.last_block_number)

    def statements(self) -> Iterator[Stmt]:
        for block in self.blocks:
            yield from block.phis
            yield from block.stmts

    @property
    def returns_aggregate(self) -> bool:
        return isinstance(self.signature.result, Aggregate)


@dataclass(eq=False)
class Global:
    """A variable with static storage, or a string literal, that this unit defines."""

    name: str  # unique in the unit, and valid in assembly: `count.3`, `.LC0`
    size: int
    align: int
    origin: Origin = NOWHERE
    data: bytes = b""  # the first bytes; the rest are zero
    pointers: dict[int, Address] = field(default_factory=dict)  # by offset, 8 bytes each
    is_readonly: bool = False
    is_exported: bool = True
    is_weak: bool = False
    is_used: bool = False  # assembly may name it, where no pass can see


@dataclass(eq=False)
class Unit:
    """One translation unit. A name that is used and not defined here is left to the linker."""

    name: str
    functions: dict[str, Function] = field(default_factory=dict)
    globals: dict[str, Global] = field(default_factory=dict)
    assembly: list[tuple[str, Origin]] = field(default_factory=list)  # `asm` outside functions
    replaced: frozenset[str] = frozenset()  # the library's names that the program's files define

    def means_the_librarys(self, name: str) -> bool:
        return not (name in self.functions or name in self.globals or name in self.replaced)

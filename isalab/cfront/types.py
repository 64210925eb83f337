"""C's types, for an LP64 machine on which `char` is signed and `long double` is `double`.

`const int` is a variant: a copy of `int` with a qualifier, whose `plain` is `int` again. Each
arithmetic type and each struct has one plain object, so those compare by identity.
"""

from copy import copy
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from isalab.diagnostics import Origin
from isalab.gimple.types import Type

if TYPE_CHECKING:
    from isalab.cfront.tree import Symbol


class CType:
    qualifiers: frozenset[str] = frozenset()  # const, volatile, restrict
    forced_align = 0  # by an attribute on a typedef
    may_alias = False
    depth = 0  # how many pointers, arrays and functions it is built of
    is_variable = False  # it is, or leads to, an array whose length is found at run time

    def __init__(self) -> None:
        self.plain = self

    @property
    def size(self) -> int:
        return 1  # GNU C lets `void *` and function pointers step by bytes

    @property
    def natural_align(self) -> int:
        return self.size

    @property
    def align(self) -> int:
        return self.forced_align or self.natural_align

    @property
    def is_complete(self) -> bool:
        return True

    def variant(self) -> "CType":
        return copy(self)

    def qualified(self, qualifiers: frozenset[str]) -> "CType":
        if qualifiers <= self.qualifiers:
            return self
        result = self.variant()
        result.qualifiers = self.qualifiers | qualifiers
        return result

    def declare(self, inner: str) -> str:
        """How C would declare `inner` to have this type."""
        raise NotImplementedError

    def _after(self, name: str, inner: str) -> str:
        return " ".join([*sorted(self.qualifiers), name, inner]).rstrip()

    def __str__(self) -> str:
        return self.declare("")


class Void(CType):
    @property
    def is_complete(self) -> bool:
        return False

    def declare(self, inner: str) -> str:
        return self._after("void", inner)


class Scalar(CType):
    scalar: Type  # what it becomes in GIMPLE

    @property
    def size(self) -> int:
        return self.scalar.size


class Arithmetic(Scalar):
    def __init__(self, name: str, scalar: Type, rank: int) -> None:
        super().__init__()
        self.name = name
        self.scalar = scalar
        self.rank = rank  # in a mixed operation, the type of higher rank wins

    def declare(self, inner: str) -> str:
        return self._after(self.name, inner)


class Integer(Arithmetic):
    @property
    def is_signed(self) -> bool:
        return self.scalar.is_signed


class Floating(Arithmetic):
    pass


class Enum(Integer):
    """Until its constants are known, an enum is taken to be an `unsigned int`."""

    def __init__(self, tag: str) -> None:
        super().__init__(f"enum {tag}", UINT.scalar, UINT.rank)
        self.underlying = UINT
        self.defined_at: Origin | None = None
        self._variants = [self]  # GNU C lets `const enum e` be written ahead of the constants

    @property
    def is_complete(self) -> bool:
        return self.defined_at is not None

    def variant(self) -> CType:
        self._variants.append(copy(self))
        return self._variants[-1]

    def define(self, underlying: Integer, origin: Origin) -> None:
        for each in self._variants:
            each.underlying, each.scalar, each.rank = underlying, underlying.scalar, underlying.rank
            each.defined_at = origin


class Pointer(Scalar):
    scalar = Type.PTR

    def __init__(self, to: CType) -> None:
        super().__init__()
        self.to = to
        self.depth = to.depth + 1
        self.is_variable = to.is_variable

    def declare(self, inner: str) -> str:
        text = "*" + " ".join([*sorted(self.qualifiers), inner]).rstrip()
        return self.to.declare(f"({text})" if isinstance(self.to, Array | Function) else text)


class Vector(Scalar):
    """Integers that fill 8 bytes. They are moved as a double is, in a floating register."""

    scalar = Type.F64
    may_alias = True  # it is usual to point one at an array of its elements

    def __init__(self, of: Integer) -> None:
        super().__init__()
        self.of = of
        self.length = 8 // of.size

    def declare(self, inner: str) -> str:
        return self._after(f"__vector({self.length}) {self.of}", inner)


@cache
def vector_of(element: Integer) -> Vector:
    return Vector(element)


class Array(CType):
    """The length is a number, or is held in the variable `counter`, or is not known."""

    def __init__(self, of: CType, length: int | None, counter: "Symbol | None" = None) -> None:
        super().__init__()
        self.of = of
        self.length = length
        self.counter = counter
        self.qualifiers = of.qualifiers
        self.depth = of.depth + 1
        self.is_variable = of.is_variable or counter is not None
        self._size = of.size * (length or 0)

    @property
    def size(self) -> int:
        return self._size

    @property
    def natural_align(self) -> int:
        return self.of.align

    @property
    def is_complete(self) -> bool:
        return self.length is not None or self.counter is not None

    def qualified(self, qualifiers: frozenset[str]) -> CType:
        if qualifiers <= self.qualifiers:
            return self
        result = Array(self.of.qualified(qualifiers), self.length, self.counter)
        result.forced_align = self.forced_align
        return result

    def declare(self, inner: str) -> str:
        length = "*" if self.counter else "" if self.length is None else self.length
        return self.of.declare(f"{inner}[{length}]")


class Function(CType):
    """`params` is None if there is no prototype, as in `int f()`."""

    def __init__(
        self, result: CType, params: tuple[CType, ...] | None, is_variadic: bool = False
    ) -> None:
        super().__init__()
        self.result = result
        self.params = params
        self.is_variadic = is_variadic
        self.depth = max(part.depth for part in (result, *(params or ()))) + 1

    def qualified(self, qualifiers: frozenset[str]) -> CType:
        return self

    def declare(self, inner: str) -> str:
        params = [*map(str, self.params or ()), *["..."] * self.is_variadic]
        return self.result.declare(f"{inner}({'void' if self.params == () else ', '.join(params)})")


class Bits(NamedTuple):
    """Where a bit-field is, counting from the lowest bit of its struct's first byte."""

    start: int
    width: int


@dataclass(frozen=True, eq=False)
class Field:
    name: str  # empty for an anonymous struct or union
    type: CType
    offset: int  # 0 for a bit-field
    align: int
    bits: Bits | None = None


@dataclass(eq=False)
class Layout:
    """What the definition of a struct or union settles, for all its variants."""

    defined_at: Origin | None = None
    is_complete: bool = False
    fields: list[Field] = field(default_factory=list)  # without the unnamed bit-fields
    paths: dict[str, tuple[Field, ...]] = field(default_factory=dict)  # through anonymous members
    size: int = 0
    align: int = 1
    has_const: bool = False


class Record(CType):
    """A struct or a union."""

    def __init__(self, keyword: str, tag: str) -> None:
        super().__init__()
        self.name = f"{keyword} {tag}"
        self.is_union = keyword == "union"
        self.layout = Layout()

    @property
    def size(self) -> int:
        return self.layout.size

    @property
    def natural_align(self) -> int:
        return self.layout.align

    @property
    def is_complete(self) -> bool:
        return self.layout.is_complete

    def declare(self, inner: str) -> str:
        return self._after(self.name, inner)


VOID = Void()
BOOL = Integer("_Bool", Type.U8, 0)
CHAR = Integer("char", Type.I8, 1)
SCHAR = Integer("signed char", Type.I8, 1)
UCHAR = Integer("unsigned char", Type.U8, 1)
SHORT = Integer("short", Type.I16, 2)
USHORT = Integer("unsigned short", Type.U16, 2)
INT = Integer("int", Type.I32, 3)
UINT = Integer("unsigned int", Type.U32, 3)
LONG = Integer("long", Type.I64, 4)
ULONG = Integer("unsigned long", Type.U64, 4)
LLONG = Integer("long long", Type.I64, 5)
ULLONG = Integer("unsigned long long", Type.U64, 5)
FLOAT = Floating("float", Type.F32, 6)
DOUBLE = Floating("double", Type.F64, 7)
LONG_DOUBLE = Floating("long double", Type.F64, 8)
VOID_POINTER = Pointer(VOID)
UNSIGNED = {1: UCHAR, 2: USHORT, 3: UINT, 4: ULONG, 5: ULLONG}  # by rank
CONST = frozenset({"const"})


def scalar_of(type: CType) -> Type:
    assert isinstance(type, Scalar)
    return type.scalar


def has_variable_size(type: CType) -> bool:
    return isinstance(type, Array) and (type.counter is not None or has_variable_size(type.of))


def promoted(type: CType) -> CType:
    """The type that a value has in arithmetic: nothing is narrower than `int`."""
    type = type.plain
    if isinstance(type, Enum):
        type = type.underlying
    return INT if isinstance(type, Integer) and type.rank < INT.rank else type


def as_argument(type: CType) -> CType:
    """The type in which a value is passed where no prototype says otherwise."""
    return DOUBLE if type.plain is FLOAT else promoted(type)


def common(a: CType, b: CType) -> CType:
    """The usual arithmetic conversions, for two promoted types."""
    assert isinstance(a, Arithmetic) and isinstance(b, Arithmetic)
    low, high = (a, b) if a.rank <= b.rank else (b, a)
    if isinstance(high, Integer) and low.size == high.size and not low.scalar.is_signed:
        return UNSIGNED[high.rank]
    return high


def compatible(a: CType, b: CType) -> bool:
    """Whether two declarations with these types could be of the same thing."""
    return a.qualifiers == b.qualifiers and similar(a, b)


def similar(a: CType, b: CType) -> bool:
    """Whether two types are compatible but for their own qualifiers."""
    a, b = a.plain, b.plain
    if a is b:
        return True
    if isinstance(a, Pointer) and isinstance(b, Pointer):
        return compatible(a.to, b.to)
    if isinstance(a, Array) and isinstance(b, Array):
        return similar(a.of, b.of) and (a.length == b.length or None in (a.length, b.length))
    if isinstance(a, Function) and isinstance(b, Function):
        return similar(a.result, b.result) and _same_parameters(a, b)
    return (isinstance(a, Enum) and a.underlying is b) or (
        isinstance(b, Enum) and b.underlying is a
    )


def _same_parameters(a: Function, b: Function) -> bool:
    if a.is_variadic != b.is_variadic:
        return False
    if a.params is None or b.params is None:
        return all(similar(param, as_argument(param)) for param in a.params or b.params or ())
    return len(a.params) == len(b.params) and all(map(similar, a.params, b.params))


def composite(old: CType, new: CType) -> CType:
    """Of two compatible types, the one that says more."""
    if isinstance(old, Pointer) and isinstance(new, Pointer):
        return new if composite(old.to, new.to) is new.to else old
    if isinstance(new, Function) and new.params is None:
        return old
    return new if new.is_complete else old

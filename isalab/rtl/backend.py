"""What the code generator needs from a target besides its table: an ABI, and a few sequences."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, ClassVar

from isalab.gimple.types import Aggregate, Type
from isalab.isa.expr import Bank, Expr, Op, Reg, Sym
from isalab.isa.table import InstructionSet, Row
from isalab.rtl.ir import Linkage
from isalab.rtl.patterns import Patterns

if TYPE_CHECKING:
    from isalab.rtl.select import Selector


@dataclass(frozen=True)
class Core:
    """What the scheduler knows of a machine."""

    name: str
    width: int
    # For each timing class: its latency, the cycles that it holds a port, and the ports.
    classes: tuple[tuple[str, tuple[int, int, tuple[str, ...]]], ...]

    @cached_property
    def timings(self) -> dict[str, tuple[int, int, tuple[str, ...]]]:
        return dict(self.classes)


class Backend(ABC):
    """A target, with the features that one compilation may use."""

    isa: ClassVar[InstructionSet]
    sp: ClassVar[Reg]
    fp: ClassVar[Reg]
    ra: ClassVar[Reg]
    scratch: ClassVar[Reg]  # never allocated: it forms large frame offsets afterwards
    callee: ClassVar[Reg]  # holds the address in a call through a pointer
    zero: ClassVar[dict[Bank, Reg]]
    # Arguments fill 8-byte slots by position: slot i is the i-th register of one bank or the other.
    arguments: ClassVar[dict[Bank, list[Reg]]]
    results: ClassVar[dict[Bank, Reg]]
    temporaries: ClassVar[tuple[Reg, ...]]  # in order of preference; calls clobber them
    saved: ClassVar[tuple[Reg, ...]]  # a function that uses one must restore it
    unnamed_floats_bank: ClassVar[Bank]  # where floats after a `...` are passed
    needs_words: ClassVar[bool]  # a 32-bit operation is unpredictable on unextended inputs
    idioms: ClassVar[tuple[str, ...]] = ()  # operations that `expand` sees even if a row matches
    # The target's own constraint letters for inline assembly, and what each allows.
    constraints: ClassVar[dict[str, Bank | Reg | range]] = {}
    directives: ClassVar[tuple[str, ...]] = ()  # what opens an assembly file

    def __init__(self, features: frozenset[str], core: Core | None = None) -> None:
        self.features = features
        self.core = core  # None if nothing is to be scheduled
        self.allocatable = dict.fromkeys([*self.temporaries, *self.saved])  # an ordered set
        self.clobbered_by_calls = (*self.temporaries, self.ra, self.scratch)
        found = _patterns(self.isa, len(self.isa.rows), features)
        self.patterns, self.switched_off, self.own = found

    def chunk_bank(self, aggregate: Aggregate, offset: int) -> Bank:
        """Where these 8 bytes of a struct argument are passed."""
        return "int"

    def result_parts(self, aggregate: Aggregate) -> list[tuple[int, Type, Reg]] | None:
        """The offset, type and register of each part of a result; None if it goes by memory."""
        return None

    def check_divisor(self, select: "Selector", divisor: Expr) -> None:
        """Stop the program if the divisor is zero, unless dividing does so itself."""
        return

    def load_from_got(self, select: "Selector", dest: Reg, function: Sym, gp: Reg) -> None:
        """Load a function's address from the GOT, if the target has one."""
        raise NotImplementedError

    @abstractmethod
    def copy(self, select: "Selector", dest: Reg, source: Reg) -> None:
        """Copy 64 bits, within a bank or between banks."""

    @abstractmethod
    def constant(self, select: "Selector", dest: Reg, value: int) -> None:
        """Load a value that fits in 32 bits, signed."""

    @abstractmethod
    def high_part(self, select: "Selector", dest: Reg, symbol: Sym) -> None:
        """Load what the low part of a symbol must be added to."""

    @abstractmethod
    def expand(self, select: "Selector", dest: Reg, expr: Op) -> bool:
        """Compute what no row does, or none without a constant in a register. False to decline."""

    @abstractmethod
    def branch_on_floats(self, select: "Selector", test: Op, sense: bool, label: Sym) -> None:
        """Go to the label if the comparison's outcome equals `sense`."""

    @abstractmethod
    def choose_on_floats(
        self, select: "Selector", dest: Reg, test: Op, yes: Expr, no: Expr
    ) -> bool:
        """Set a register to one of two values by a comparison's outcome. False to decline."""

    @abstractmethod
    def jump(self, select: "Selector", to: Sym | Reg, linkage: Linkage | None = None) -> None:
        """Go to a label or an address. A call, by its linkage, also sets the return address."""

    @abstractmethod
    def trap(self, select: "Selector") -> None: ...

    @abstractmethod
    def nop(self, select: "Selector") -> None: ...

    @abstractmethod
    def save_varargs(self, select: "Selector", first_slot: int) -> None:
        """On entry to a variadic function, store the argument registers from this slot on."""

    @abstractmethod
    def va_start(self, select: "Selector", va_list: Expr, first_slot: int) -> None: ...

    @abstractmethod
    def va_arg(self, select: "Selector", dest: Reg, va_list: Expr, size: int, bank: Bank) -> None:
        """Give the address of the next argument, and step past its `size` bytes."""


@lru_cache(maxsize=16)
def _patterns(
    isa: InstructionSet, rows: int, features: frozenset[str]
) -> tuple[Patterns, Patterns, Patterns]:
    """The patterns in use, those that a switch rules out, and those of the user's own rows.

    A table that grows is read again.
    """

    def is_on(row: Row) -> bool:
        return not row.feature or row.feature in features

    selectable = [row for row in isa.rows if row.selectable and not row.is_own]
    return (
        Patterns((row for row in selectable if is_on(row)), isa),
        Patterns((row for row in selectable if not is_on(row)), isa),
        Patterns((row for row in isa.rows if row.is_own), isa),
    )


def registers(isa: InstructionSet, prefix: str, *numbers: int | range) -> list[Reg]:
    """Registers by number, as in `registers(isa, "$f", 0, range(10, 16))`."""
    groups = (each if isinstance(each, range) else [each] for each in numbers)
    return [isa.register(f"{prefix}{number}") for group in groups for number in group]

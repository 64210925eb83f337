"""The whole program, lifted: its routines, and the addresses in its data that must follow them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from isalab.diagnostics import Origin
from isalab.isa.expr import Reg, Sym
from isalab.options import Setting
from isalab.postlink.image import Image
from isalab.remarks import Remark, RemarkList
from isalab.rtl.backend import Backend
from isalab.rtl.ir import Block, Function, Insn, Linkage, Memory

# Two symbols that no routine has. Their offsets are a plain number, and an address as it was.
NUMBER, HEAD = "", ".head"
GP_PARTS = "gp_high", "gp_low"

# What is read and written is filled in by `liveness`.
CALL, TAIL, RETURN = Linkage("call", ()), Linkage("tail", ()), Linkage("return", ())
SYSTEM_CALL = Linkage("helper", ())

GOT_SLOT = Memory(is_constant=True)
FRAME = Memory("@frame")
# Machine code does not say what was volatile, nor whether the floating-point flags are read.
VOLATILE = Memory(is_volatile=True)


@dataclass(eq=False, repr=False)
class Routine:
    """A function, or other bytes among the code.

    One that is kept has a single block, and moves only as a whole.
    """

    name: str
    start: int  # in the input
    size: int
    fn: Function
    why_kept: str = ""  # as it is, word for word; empty if it is lifted
    landings: list[int] = field(default_factory=list)  # offsets that its jump tables hold
    falls_into: "Routine | None" = None  # if it is kept, and control may run off its end
    preserves: set[Reg] = field(default_factory=set)  # callee-saved registers that it puts back
    may_return_elsewhere: bool = False  # than to its caller, as `longjmp` does
    is_swept: bool = False  # of dead code, since it last changed
    instructions_run: int = 0  # in the profile
    seen_calls: Counter[str] = field(default_factory=Counter)  # those that no lifted insn shows

    def __repr__(self) -> str:
        return f"Routine({self.name!r})"


class Slot(NamedTuple):
    """An entry of the GOT."""

    address: int  # in the input
    value: int | Sym


@dataclass(eq=False, repr=False)
class Lifted:
    """Addresses of data are final from the start, so only those of code are symbols."""

    image: Image
    backend: Backend
    options: dict[str, Setting]
    shift: int  # how far the data moves
    contents: bytearray  # the file, with all final addresses filled in
    has_profile: bool
    entry: Sym = field(init=False)
    routines: dict[str, Routine] = field(default_factory=dict)  # in the order of the input
    pointers: dict[int, Sym] = field(default_factory=dict)  # to code, by their place in the input
    frames: dict[int, Sym] = field(default_factory=dict)  # likewise, those in the unwind tables
    got: dict[str, Slot] = field(default_factory=dict)  # by the symbol that a load of it has
    hints: dict[Insn, Routine] = field(default_factory=dict)  # what an indirect call calls
    remarks: RemarkList = field(default_factory=RemarkList)
    has_linkages: bool = False  # whether calls and returns say what they read; see `liveness`
    pass_name: str = "lift"

    @property
    def gp(self) -> int:
        return self.image.gp + self.shift

    @property
    def is_low(self) -> bool:
        """Whether any address can be built in two instructions."""
        return self.image.extent.stop + self.shift < (1 << 31) - (1 << 16)

    def lifted(self) -> list[Routine]:
        return [routine for routine in self.routines.values() if not routine.why_kept]

    def callee(self, insn: Insn) -> Routine | None:
        """What a direct call or tail call goes to."""
        target = insn.operands.get(insn.shape.target) if insn.linkage else None
        return self.routines.get(target.name) if isinstance(target, Sym) else None

    def mentions(self, routine: Routine) -> Iterator[tuple[Routine, bool]]:
        """The routines that one names, each with whether that takes its address."""
        for insn in routine.fn.insns():
            for name, value in insn.operands.items():
                if isinstance(value, Sym):
                    symbol = self.got[value.name].value if value.name in self.got else value
                    if isinstance(symbol, Sym) and symbol.name in self.routines:
                        is_taken = name != insn.shape.target and symbol.part not in GP_PARTS
                        yield self.routines[symbol.name], is_taken
        if routine.falls_into:
            yield routine.falls_into, False

    def roots(self) -> list[Routine]:
        """The entry, and the routines that data points to, other than by their own jump tables."""
        found = []
        for symbol in self.entry, *self.pointers.values():
            routine = self.routines.get(symbol.name)
            if routine and not (symbol.offset and symbol.offset in routine.landings):
                found.append(routine)
        return found

    def address_taken(self) -> set[Routine]:
        """The routines that may be called from anywhere."""
        mentions = (each for routine in self.routines.values() for each in self.mentions(routine))
        return {*self.roots(), *(routine for routine, is_taken in mentions if is_taken)}

    def reachable(self, roots: Iterable[Routine]) -> set[Routine]:
        seen = set(roots)
        pending = list(seen)
        while pending:
            found = {routine for routine, _ in self.mentions(pending.pop())} - seen
            seen |= found
            pending += found
        return seen

    def applied(self, routine: Routine, message: str, origin: Origin | None = None) -> None:
        where = _place(routine, origin)
        self.remarks.append(Remark(self.pass_name, routine.name, where, "applied", message))

    def missed(self, routine: Routine, message: str, origin: Origin | None = None) -> None:
        where = _place(routine, origin)
        self.remarks.append(Remark(self.pass_name, routine.name, where, "missed", message))


def _place(routine: Routine, origin: Origin | None) -> Origin:
    """Where there is no line information, the routine's name is all that says where."""
    known = origin or routine.fn.origin
    return known if known.line else Origin(routine.name, 0, 0)


def block_counts(fn: Function) -> dict[Block, float]:
    """How often each block runs, from the weights of the edges that lead to it."""
    counts = dict.fromkeys(fn.blocks, 0.0)
    counts[fn.blocks[0]] = fn.count or 0
    for block in fn.blocks:
        for successor, weight in zip(block.successors, block.weights, strict=False):
            counts[successor] += weight
    return counts


def size_of(blocks: Iterable[Block]) -> int:
    return 4 * sum(len(block.insns) for block in blocks)

"""RTL: every insn is a row of the target's table, with its operands filled in.

So an insn's meaning is always at hand, and what it reads and writes is derived, never declared.
Until registers are allocated, operands may be pseudo registers. Until the frame is laid out, they
may be offsets in it, written as symbols that start with `@`. Until blocks are laid out, jumps are
implied by `Block.successors`.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from isalab.diagnostics import NOWHERE, Origin
from isalab.flow import reverse_postorder
from isalab.isa.expr import FIRST_PSEUDO, GOTO, MEMORY_SIZES, Expr, Hole, Op, Reg, Sym
from isalab.isa.table import Row
from isalab.lineage import UNCOPIED, Lineage, note_copy

if TYPE_CHECKING:
    from isalab.rtl.backend import Backend

# GCC's names: quarter, half, single and double integers, single and double floats. U is unsigned.
Mode = Literal["QI", "UQI", "HI", "UHI", "SI", "DI", "SF", "DF"]
Operand = Reg | int | Sym


@dataclass(eq=False, slots=True, repr=False)
class Pseudo(Reg):
    """A register of which there are as many as the compiler likes.

    Whatever its mode, it is 64 bits wide. An SI value is kept sign-extended, even if unsigned.
    """

    mode: Mode


class Shape(NamedTuple):
    """What a row does, whatever its operands."""

    reads: tuple[str | Reg, ...]  # operands by name, and registers that are not operands
    writes: tuple[str | Reg, ...]
    loads: int  # bytes
    stores: int
    jumps: bool
    signals: bool  # it may trap or call the system
    target: str  # the operand that says where it jumps, if that is a label


def leaves(expr: Expr) -> Iterator[Expr]:
    if isinstance(expr, Op):
        for arg in expr.args:
            yield from leaves(arg)
    else:
        yield expr


def _bytes_accessed(expr: Expr) -> int:
    if not isinstance(expr, Op):
        return 0
    return MEMORY_SIZES.get(expr.code) or max(map(_bytes_accessed, expr.args))


@cache
def shape_of(row: Row) -> Shape:
    def registers(exprs: Sequence[Expr]) -> tuple[str | Reg, ...]:
        names = {Hole(name) for name, operand in row.operands.items() if operand.bank}
        found = [leaf for expr in exprs for leaf in leaves(expr)]
        named = [leaf.name for leaf in found if isinstance(leaf, Hole) and leaf in names]
        return (*dict.fromkeys(named), *dict.fromkeys(r for r in found if isinstance(r, Reg)))

    places = [effect.dest for effect in row.effects if isinstance(effect.dest, Op)]
    others = [effect.dest for effect in row.effects if not isinstance(effect.dest, Op)]
    inputs = [part for effect in row.effects for part in (effect.value, effect.when)]
    writes = registers(others)
    return Shape(
        reads=registers([*inputs, *places]),
        writes=writes,
        loads=max(map(_bytes_accessed, inputs), default=0),
        stores=max(map(_bytes_accessed, places), default=0),
        jumps=GOTO in others,
        signals=len(others) - others.count(GOTO) > len(writes),
        target=next((name for name, operand in row.operands.items() if operand.is_target), ""),
    )


class Memory(NamedTuple):
    """What is known about the memory that an insn reaches."""

    object: str = ""  # the variable or frame object, if known; two different ones never overlap
    alias_class: str = ""  # as in GIMPLE
    is_volatile: bool = False
    is_constant: bool = False
    cleared: str = ""  # as in GIMPLE


UNKNOWN_MEMORY = Memory()


class Linkage(NamedTuple):
    """What a call or return does by convention, which its row cannot know."""

    kind: Literal["call", "helper", "tail", "return"]  # a helper has a convention of its own
    uses: tuple[Reg, ...]
    defs: tuple[Reg, ...] = ()
    clobbers: tuple[Reg, ...] = ()


class Insn:
    __match_args__ = ("mnemonic", "values")  # as in `case Insn("sll", [a, 3, dest])`
    __slots__ = (
        "defs",
        "is_move",
        "linkage",
        "memory",
        "operands",
        "origin",
        "row",
        "shape",
        "uses",
    )

    def __init__(
        self,
        row: Row,
        operands: dict[str, Operand],
        origin: Origin,
        memory: Memory = UNKNOWN_MEMORY,
        linkage: Linkage | None = None,
    ) -> None:
        self.row = row
        self.shape = shape_of(row)
        self.operands = operands
        self.origin = origin
        self.memory = memory
        self.linkage = linkage
        self.is_move = False  # copies uses[0] to defs[0], within one bank
        self._find_registers()

    def __repr__(self) -> str:
        from isalab.rtl.printer import assembly_text

        return assembly_text(self)

    @property
    def mnemonic(self) -> str:
        return self.row.mnemonic

    @property
    def values(self) -> tuple[Operand, ...]:
        """Its operands, in the order of the dumps."""
        return tuple(self.operands.values())

    def refresh(self) -> None:
        """Work out what it reads and writes again, after its row or operands were assigned."""
        self.shape = shape_of(self.row)
        self._find_registers()

    def _find_registers(self) -> None:
        known: Mapping[str | Reg, Reg] = self.operands  # type: ignore[assignment]
        self.uses = [known[r] if isinstance(r, str) else r for r in self.shape.reads]
        self.defs = [known[r] if isinstance(r, str) else r for r in self.shape.writes]
        if self.linkage:
            self.uses += self.linkage.uses
            self.defs += self.linkage.defs

    def rename(self, new: Mapping[Reg, Reg]) -> None:
        """Put other registers in the place of some."""
        self.operands = {
            name: new.get(value, value) if isinstance(value, Reg) else value
            for name, value in self.operands.items()
        }
        self._find_registers()

    @property
    def base(self) -> Reg:
        """For a load, a store or an add of a constant: the register that the offset is added to."""
        return self.uses[len(self.shape.reads) - 1]

    def set_base(self, reg: Reg) -> None:
        self.set_operand(str(self.shape.reads[-1]), reg)

    def set_operand(self, name: str, reg: Reg) -> None:
        self.operands[name] = reg
        self._find_registers()

    def copy(self) -> "Insn":
        memory = self.memory._replace(cleared="") if self.memory.cleared else self.memory
        twin = Insn(self.row, dict(self.operands), self.origin, memory, self.linkage)
        twin.is_move = self.is_move
        return twin

    @property
    def has_side_effects(self) -> bool:
        shape = self.shape
        return bool(shape.stores or shape.jumps or shape.signals or self.memory.is_volatile)

    @property
    def overwrites(self) -> list[Reg]:
        """Its results, and whatever else a call may change."""
        return [*self.defs, *self.linkage.clobbers] if self.linkage else self.defs

    @property
    def is_call(self) -> bool:
        """It goes elsewhere and comes back."""
        return self.linkage is not None and self.linkage.kind in ("call", "helper")


@dataclass(eq=False, slots=True)
class Block:
    """Straight-line code. With two successors it ends in a branch, taken to the first of them."""

    label: str
    insns: list[Insn] = field(default_factory=list)
    successors: list["Block"] = field(default_factory=list)
    table: str = ""  # if it ends in a jump through a table, its label; the entries are `successors`
    weights: Sequence[float] = ()  # how often a profile saw each successor follow, if it is known
    is_cold: bool = False  # from the first such block on, the function is in a section of its own
    lineage: Lineage = UNCOPIED

    def __repr__(self) -> str:
        return self.label

    @property
    def exit(self) -> Insn | None:
        """The branch, jump or return that ends it, if any."""
        last = self.insns[-1] if self.insns else None
        return last if last and last.shape.jumps and not last.is_call else None

    @property
    def is_branch(self) -> bool:
        return len(self.successors) == 2 and not self.table

    def append(self, insns: list[Insn]) -> None:
        """Add insns at the end, but ahead of any exit."""
        end = len(self.insns) - (self.exit is not None)
        self.insns[end:end] = insns

    def redirect(self, old: "Block", new: "Block") -> None:
        self.set_successors([new if each is old else each for each in self.successors])

    def set_successors(self, successors: list["Block"]) -> None:
        self.successors = successors
        if (last := self.exit) and last.shape.target and not last.linkage:
            last.operands[last.shape.target] = Sym(successors[0].label)


class FrameObject(NamedTuple):
    size: int
    align: int


class Home(NamedTuple):
    """Where the allocator put a pseudo."""

    kind: Literal["register", "register between calls", "frame", "recomputed"]
    register: Reg | None = None


class Usage(NamedTuple):
    """What a function does over a whole run, for the order of functions."""

    insns: float
    calls: Mapping[str, float]


INCOMING = "@incoming"  # the arguments that the caller left on the stack
ABOVE_OUTGOING = "@above_outgoing"  # the end of those that this function leaves for its callees
# A variable's object is `@name.N`. The compiler's own have a second `@`, which no C name can give.
SPILL, SAVED = "@@spill", "@@saved"  # no pointer leads to either kind
TEMPORARY = "@@temporary"


def is_in_frame(expr: object) -> bool:
    return isinstance(expr, Sym) and expr.name[0] == "@"


def is_far(symbol: Sym) -> bool:
    """Whether its offset needs an addition of its own: a high and a low part make only 32 bits."""
    return abs(symbol.offset) >= 1 << 28


@dataclass(eq=False)
class Function:
    name: str
    backend: "Backend"
    origin: Origin = NOWHERE
    blocks: list[Block] = field(default_factory=list)  # the entry is first, with no predecessors
    frame: dict[str, FrameObject] = field(default_factory=dict)
    offsets: dict[str, int] = field(default_factory=dict)  # of those objects, once it is laid out
    outgoing_size: int = 0
    varargs_size: int = 0  # where register arguments are saved, just below the incoming ones
    has_alloca: bool = False
    count: int | None = None  # its calls, if a profile tells
    alignment: int = 4
    usage: Usage | None = None  # once it is placed
    constants: dict[Reg, Expr] = field(default_factory=dict)  # pseudos that are cheap to recompute
    splits: set[Insn] = field(default_factory=set)  # copies that cut a live range on purpose
    homes: dict[int, Home] = field(default_factory=dict)  # by pseudo, once they are allocated
    spilled_by_rule: int = 0  # how many more would have had a register, were odd ones allowed
    next_pseudo: int = FIRST_PSEUDO
    last_block_number: int = 0
    passed: Sequence[str] = ()  # the stages that are behind it, each of which may add a rule

    def __repr__(self) -> str:
        from isalab.rtl.printer import print_function

        return "\n".join(line.text for line in print_function(self))

    @property
    def frame_base(self) -> Reg:
        """The register that frame offsets count from."""
        return self.backend.fp if self.has_alloca else self.backend.sp

    def new_pseudo(self, mode: Mode = "DI", name: str = "") -> Pseudo:
        self.next_pseudo += 1
        return Pseudo(self.next_pseudo - 1, "float" if mode[1] == "F" else "int", name, mode)

    def new_pseudo_like(self, reg: Reg) -> Reg:
        assert isinstance(reg, Pseudo)
        return self.new_pseudo(reg.mode, reg.name)

    def new_block(self, number: int = 0) -> Block:
        """A block that is not yet in `blocks`; the caller decides where it goes."""
        if not number:
            number = self.last_block_number = self.last_block_number + 1
        return Block(f".L{self.name}_{number}")

    def copy_block(self, block: Block) -> Block:
        """A new block that does the same, and goes to the same places."""
        twin = self.new_block()
        note_copy(block, twin)
        twin.insns = [insn.copy() for insn in block.insns]
        twin.successors, twin.table, twin.weights = block.successors, block.table, block.weights
        return twin

    def new_frame_object(self, stem: str, size: int, align: int) -> Sym:
        name = f"{stem}.{len(self.frame)}"
        self.frame[name] = FrameObject(size, align)
        return Sym(name)

    def rename(self, new: Mapping[Reg, Reg]) -> None:
        """Put other registers in the place of some, and drop the copies that become needless."""
        for block in self.blocks:
            for insn in block.insns:
                if any(reg in new for reg in insn.defs + insn.uses):
                    insn.rename(new)
            block.insns = [i for i in block.insns if not i.is_move or i.defs[0] is not i.uses[0]]

    def remove_unreachable_blocks(self) -> None:
        reached = set(reverse_postorder(self.blocks[0]))
        self.blocks = [block for block in self.blocks if block in reached]

    def insns(self) -> Iterator[Insn]:
        for block in self.blocks:
            yield from block.insns


POOL_PREFIX = ".Lconst."


def pool_symbol(bits: int, size: int) -> Sym:
    """A constant in memory. Its name is its value, so functions share it without arranging to."""
    return Sym(f"{POOL_PREFIX}{bits & (1 << 8 * size) - 1:0{2 * size}x}")

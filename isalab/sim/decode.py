"""From an instruction's word to its micro-ops and to the record that timing reads.

Lowering a meaning is slow, so it is done once for each row and each way in which its register
operands can coincide or be zero. A word then only fills in that template, and is remembered too.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from isalab.diagnostics import InputError
from isalab.isa.evaluate import instantiate, simplify, substitute
from isalab.isa.expr import (
    GOTO,
    MEMORY_SIZES,
    PREFETCH,
    TRAP_CAUSES,
    Effect,
    Expr,
    Hole,
    Op,
    Reg,
    walk,
)
from isalab.isa.table import InstructionSet, Row
from isalab.sim.lower import Jump, Lowering, MicroOp, is_constant, is_memory
from isalab.sim.microops import (
    INSTRUCTION,
    MAX_ACCESSES,
    MAX_REGISTERS,
    NO_RESULT,
    NO_SOURCE,
    USUAL_SOURCES,
    Access,
    Kind,
)
from isalab.sim.parameters import TIMINGS

PC = Hole("pc")
MAX_REMEMBERED_WORDS = 1 << 17


class Decoded(NamedTuple):
    """One instruction. Each operand of its micro-ops and of its jump is a Reg or an int."""

    micro_ops: list[MicroOp]
    jump: Jump | None
    record: bytes  # an INSTRUCTION
    has_delay_slot: bool = False
    is_likely: bool = False
    latency: int = 0  # if its row has its own


ILLEGAL = Decoded(
    [MicroOp(Kind.TRAP, 0, 0, 0, 0, TRAP_CAUSES.index("illegal instruction"))],
    Jump(Kind.SYSCALL),  # ends the block
    bytes(INSTRUCTION.itemsize),
)


def _registers(exprs: Iterable[Expr]) -> list[Reg]:
    parts = (part for expr in exprs for part in walk(expr))
    return list(dict.fromkeys(part for part in parts if isinstance(part, Reg)))


def _read_by(effect: Effect) -> list[Expr]:
    dest, value, when = effect
    return [value, when, dest] if is_memory(dest) or when != 1 else [value, when]


class _Template:
    """A row lowered with stand-ins for its registers and holes for its immediates."""

    def __init__(self, row: Row, stand_ins: Mapping[str, Reg], isa: InstructionSet) -> None:
        self.row, self.stand_ins = row, stand_ins
        effects = instantiate(row.effects, stand_ins, PC, isa)  # type: ignore[arg-type]
        gotos = [effect for effect in effects if effect.dest == GOTO]
        if not gotos and any(effect.dest == GOTO for effect in row.effects):
            effects.append(Effect(GOTO, PC, 0))  # never taken, but a branch all the same
        lowering = Lowering(effects, isa.wide_floats)
        self.micro_ops, self.jump = lowering.micro_ops, lowering.jump
        self.is_branch = self.jump is not None and self.jump.kind != Kind.SYSCALL
        self.is_relative = any(o.is_target for o in row.operands.values()) or any(
            PC in walk(part) for effect in effects for part in effect
        )
        # Hardware waits for a register even where algebra shows that it makes no difference.
        read = (substitute(expr, stand_ins) for effect in row.effects for expr in _read_by(effect))
        self.sources = [reg for reg in _registers(read) if reg not in isa.zero_registers]
        self.results = [effect.dest for effect in effects if isinstance(effect.dest, Reg)]
        self.addresses = sum(Kind.LOAD8 <= m.kind <= Kind.PREFETCH for m in self.micro_ops)
        self._describe_access(effects)
        self._refuse_excess(gotos)

    def _describe_access(self, effects: list[Effect]) -> None:
        parts = (part for effect in effects for expr in effect for part in walk(expr))
        place = next((part for part in parts if is_memory(part)), None)
        prefetched = next((effect.value for effect in effects if effect.dest == PREFETCH), None)
        self.access, self.size, self.bases = Access.NONE, 0, []
        if isinstance(place, Op):
            is_store = any(is_memory(effect.dest) for effect in effects)
            self.access = Access.STORE if is_store else Access.LOAD
            self.size, self.bases = MEMORY_SIZES[place.code], _registers([place])
        elif prefetched is not None:
            self.access = Access.HINT if self.row.timing == "prefetch" else Access.PREFETCH
            self.size, self.bases = 1, _registers([prefetched])

    def _refuse_excess(self, gotos: list[Effect]) -> None:
        if max(len(self.sources), len(self.results)) > MAX_REGISTERS:
            problem = f"reads or writes over {MAX_REGISTERS} registers"
        elif self.addresses > MAX_ACCESSES:
            problem = f"makes over {MAX_ACCESSES} memory accesses"
        elif len(gotos) > 1 or any(g.when != 1 and not is_constant(g.value) for g in gotos):
            problem = "has several gotos, or a conditional one through a register"
        else:
            return
        raise InputError(f"error: '{self.row.syntax}' cannot be simulated: it {problem}")

    def fill(self, operands: dict[str, Reg | int], isa: InstructionSet) -> Decoded:
        actual = {reg: operands[name] for name, reg in self.stand_ins.items()}

        def settle(expr: Expr) -> Expr:
            if isinstance(expr, Reg):
                return actual.get(expr, expr)
            if isinstance(expr, Hole):
                return operands[expr.name]
            return expr if isinstance(expr, int) else simplify(substitute(expr, operands), isa)

        def numbers(registers: list[Reg]) -> list[int]:
            return [actual.get(reg, reg).number for reg in registers]  # type: ignore[union-attr]

        micro_ops = [MicroOp(m.kind, m.singles, *map(settle, m[2:])) for m in self.micro_ops]
        jump = self.jump
        if jump:
            kind, a, b, target, is_inverted = jump
            jump = Jump(kind, settle(a), settle(b), settle(target), is_inverted)
        record = self._record(*map(numbers, (self.sources, self.results, self.bases)))
        row = self.row
        return Decoded(micro_ops, jump, record, row.delay_slots > 0, row.is_likely, row.latency)

    def _record(self, sources: list[int], results: list[int], bases: list[int]) -> bytes:
        banks = [reg.bank for reg in self.results]
        return bytes([
            TIMINGS.index(self.row.timing),
            self.access,
            self.size,
            self.addresses,
            *[*bases, NO_SOURCE, NO_SOURCE][:2],
            1 if "int" in banks else 2 if "float" in banks else 0,
            self.is_branch,
            len(sources) > USUAL_SOURCES or len(results) > 1,
            *sources, *[NO_SOURCE] * (MAX_REGISTERS - len(sources)),
            *results, *[NO_RESULT] * (MAX_REGISTERS - len(results)),
        ])  # fmt: skip


class Decoder:
    def __init__(self, isa: InstructionSet) -> None:
        self._isa = isa
        self._words: dict[int, Decoded] = {}
        self._templates: dict[tuple[object, ...], _Template] = {}
        self._fixed: dict[Row, frozenset[Reg]] = {}

    def decode(self, word: int, address: int) -> Decoded:
        if decoded := self._words.get(word):
            return decoded
        found = self._isa.decode(word, address)
        if not found:
            return ILLEGAL
        row, operands = found
        if not row.is_own and self._isa.built_in is not self._isa:
            return decoder_for(self._isa.built_in).decode(word, address)  # which may know it
        template = self._template(row, operands)
        decoded = template.fill({**operands, "pc": address}, self._isa)
        if not template.is_relative and len(self._words) < MAX_REMEMBERED_WORDS:
            self._words[word] = decoded
        return decoded

    def _template(self, row: Row, operands: dict[str, Reg | int]) -> _Template:
        if row not in self._fixed:
            named = _registers(part for effect in row.effects for part in effect)
            self._fixed[row] = self._isa.zero_registers.union(named)
        fixed = self._fixed[row]
        given = {name: reg for name, reg in operands.items() if isinstance(reg, Reg)}
        registers = list(given.values())
        key = (row, *[reg if reg in fixed else registers.index(reg) for reg in registers])
        if key not in self._templates:
            # The first instruction of this shape lends its registers as the stand-ins.
            self._templates[key] = _Template(row, given, self._isa)
        return self._templates[key]


def check_simulable(row: Row, isa: InstructionSet) -> None:
    """Raise InputError if a row asks more of the engine than one instruction may."""
    banks = {name: field.values for name, field in row.operands.items() if field.bank}
    stand_ins = {name: isa.registers[banks[name][n + 1]] for n, name in enumerate(banks)}
    _Template(row, stand_ins, isa)


@lru_cache(maxsize=8)
def decoder_for(isa: InstructionSet) -> Decoder:
    """Decoders are kept, since one program after another runs the same library code."""
    return Decoder(isa)

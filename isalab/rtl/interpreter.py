"""Run RTL, from any stage, by the meanings of its rows. It is slow, and is for finding faults.

Each function is laid out as steps, four bytes apart, in a gap that the linker leaves for it. So a
call, a return or a jump through a table is a jump to an address, as on the machine, and the C
library's real code runs in the same loop. What a stage still leaves implied (the prologue, a jump
to a successor, a delay slot) is a step too, done here in a way that owes nothing to the pass that
will write it out.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from isalab.diagnostics import CompileError, Diagnostic
from isalab.gimple import ir as gimple
from isalab.gimple.build import UNSIGNED
from isalab.gimple.types import STACK_ALIGN, Type, round_up
from isalab.gimple.world import Fault, World
from isalab.isa.evaluate import State, execute, instantiate, signed
from isalab.isa.expr import GOTO, SYSCALL, TRAP, TRAP_CAUSES, Effect, Expr, Reg, Sym
from isalab.isa.table import InstructionSet, Row
from isalab.listing import Line
from isalab.rtl.asm_row import AsmRow
from isalab.rtl.delay_slots import delay_slots
from isalab.rtl.frame import lay_out_frame
from isalab.rtl.ir import ABOVE_OUTGOING, INCOMING, Block, Function, Insn, Pseudo, is_in_frame
from isalab.rtl.jumps import add_jumps
from isalab.rtl.printer import insn_text

# A block stands for a jump to it.
Step = Insn | Block | Literal["enter", "leave", "resume", "nop", "end"]


def _unit(address: int, size: int) -> Type:
    """What an access moves. One of 16 bytes moves its low half, and another effect the rest."""
    if size == 16 and address % 16:
        raise Fault(f"misaligned access of 16 bytes at {address:#x}")
    return UNSIGNED[min(size, 8)]


class Routine:
    """A function, as the named passes have left it, laid out as steps."""

    def __init__(self, source: gimple.Function, fn: Function, done: Collection[str]) -> None:
        self.source, self.fn, self._done = source, fn, done
        self.steps: list[Step] = [] if lay_out_frame.name in done else ["enter"]
        self.starts: dict[Block, int] = {}
        for block in fn.blocks:
            self.starts[block] = 4 * len(self.steps)
            self.steps += self._steps_of(block)
        self.steps.append("end")
        values = dict.fromkeys(value for insn in fn.insns() for value in insn.operands.values())
        self.pseudos: list[Reg] = [value for value in values if isinstance(value, Pseudo)]
        self.symbols = sorted({v.name for v in values if isinstance(v, Sym) and not is_in_frame(v)})
        self.places = _frame_offsets(fn)  # and, once it is loaded, the symbols' addresses
        self.address = 0

    def _steps_of(self, block: Block) -> Iterator[Step]:
        is_frameless = lay_out_frame.name not in self._done
        for insn in block.insns:
            if is_frameless and insn.linkage and not insn.is_call:
                yield "leave"
            yield insn
            if insn.row.delay_slots and delay_slots.name not in self._done:
                yield "nop"
            if is_frameless and insn.is_call:
                yield "resume"
        if add_jumps.name not in self._done:
            yield block.successors[-1] if block.successors else "end"

    def gap(self, label: str) -> list[Line]:
        """Assembly for the linker: room for the steps, then the address of each symbol used."""
        name, blocks = self.fn.name, self.fn.blocks
        texts = [f".section .text.{name}", ".balign 8", f"{name}:", f"{label}:"]
        if self.source.is_exported:
            texts.append(f"{'.weak' if self.source.is_weak else '.globl'} {name}")
        done = 0
        for block in blocks:
            texts += [f".zero {self.starts[block] - done}", f"{block.label}:"]
            done = self.starts[block]
        texts.append(f".zero {self._size - done}")
        texts += [f".8byte {symbol}" for symbol in self.symbols]
        for block in filter(lambda block: block.table, blocks):
            texts += [f"{block.table}:", *(f".8byte {each.label}" for each in block.successors)]
        return [Line("\t" + text, self.fn.origin) for text in texts]

    @property
    def _size(self) -> int:
        return round_up(4 * len(self.steps), 8)

    def load(self, address: int, world: World) -> None:
        self.address = address
        for index, name in enumerate(self.symbols):
            self.places[name] = int(world.load(address + self._size + 8 * index, Type.I64))

    def effects(self, insn: Insn, address: int) -> list[Effect]:
        if isinstance(insn.row, AsmRow):
            if insn.row.most_words:
                raise CompileError(
                    Diagnostic(insn.origin, "error", "inline assembly cannot be interpreted")
                )
            return []
        operands: dict[str, Expr] = {**insn.operands}
        for name, value in insn.operands.items():
            if isinstance(value, Sym):
                whole = self.places[value.name] + value.offset
                low = whole if is_in_frame(value) else signed(whole, 16)
                if value.part == "high":
                    return [Effect(insn.defs[0], whole - low)]
                if value.part == "call16":  # a load from the GOT, which is not made yet
                    return [Effect(insn.defs[0], whole)]
                operands[name] = low if value.part else whole
        return instantiate(insn.row.effects, operands, address, self.fn.backend.isa)


def _frame_offsets(fn: Function) -> dict[str, int]:
    """The plainest of frames: everything in order, and aligned as the stack is."""
    areas = [("", fn.outgoing_size), (ABOVE_OUTGOING, STACK_ALIGN)]
    areas += [(name, each.size) for name, each in fn.frame.items()]
    offsets, end = {}, 0
    for name, size in [*areas, ("", fn.varargs_size), (INCOMING, 0)]:
        offsets[name] = end
        end += round_up(size, STACK_ALIGN)
    return offsets


class _Activation(NamedTuple):
    """What a call of a function that has no prologue yet must put back when it is over."""

    stack_pointer: int
    registers: dict[Reg, int]
    pseudos: dict[Reg, int]  # those of an outer call of the same function


class Interpreter(State):
    """`routines` are by address. `system` serves a system call, reading and writing registers."""

    def __init__(
        self,
        isa: InstructionSet,
        routines: Mapping[int, Routine],
        world: World,
        system: Callable[[dict[Reg, int]], None],
        max_steps: int,
    ) -> None:
        super().__init__(dict.fromkeys(isa.registers, 0))
        self.isa, self.world, self.system = isa, world, system
        self.steps, self.max_steps = 0, max_steps
        self._activations: list[_Activation] = []
        self._rtl: dict[int, tuple[Routine, Step]] = {}
        self._decoded: dict[int, tuple[list[Effect], Row | None]] = {}
        for start, routine in routines.items():
            routine.load(start, world)
            self._rtl.update((start + 4 * i, (routine, s)) for i, s in enumerate(routine.steps))

    def load(self, address: int, size: int) -> int:
        return int(self.world.load(address, _unit(address, size)))

    def store(self, address: int, size: int, value: int) -> None:
        unit = _unit(address, size)
        self.world.store(address, unit, unit.wrap(value))

    def run(self, entry: int) -> None:
        """Go on until `system` raises an exception, or there is a Fault."""
        pc, following, last_in_rtl = entry, entry + 4, 0
        try:
            while True:
                self.steps += 1
                if self.steps > self.max_steps:
                    raise Fault(f"stopped after {self.max_steps} steps")
                if pc in self._rtl:
                    last_in_rtl = pc
                pc, following = self._step(pc, following)
        except Fault as error:
            raise Fault(f"{self._place(last_in_rtl)}{error}") from None

    def _step(self, pc: int, following: int) -> tuple[int, int]:
        """Do one step, and give the addresses of the next two."""
        if pc not in self._decoded:
            self._decoded[pc] = self._decode(pc)
        effects, row = self._decoded[pc]
        if not row:
            following = self._implied(*self._rtl[pc]) or following
            return following, following + 4
        outcome = execute(effects, self, self.isa)
        if TRAP in outcome:
            raise Fault(TRAP_CAUSES[outcome[TRAP] % len(TRAP_CAUSES)])
        if SYSCALL in outcome:
            self.system(self.registers)
        if GOTO in outcome:
            target = outcome[GOTO]
            return (following, target) if row.delay_slots else (target, target + 4)
        return (following + 4, following + 8) if row.is_likely else (following, following + 4)

    def _decode(self, pc: int) -> tuple[list[Effect], Row | None]:
        if pc in self._rtl:
            routine, step = self._rtl[pc]
            return (routine.effects(step, pc), step.row) if isinstance(step, Insn) else ([], None)
        with suppress(Fault):
            if found := self.isa.decode(self.load(pc, 4), pc):
                row, operands = found
                return instantiate(row.effects, operands, pc, self.isa), row
        raise Fault(f"there is no code at {pc:#x}")

    def _implied(self, routine: Routine, step: Step) -> int | None:
        """Do what no insn does yet. If that is a jump, give its target."""
        backend, registers = routine.fn.backend, self.registers
        if isinstance(step, Block):
            return routine.address + routine.starts[step]
        if step == "enter":
            kept = {reg: registers[reg] for reg in (backend.sp, backend.ra, *backend.saved)}
            outer = {reg: registers.get(reg, 0) for reg in routine.pseudos}
            self._activations.append(_Activation(registers[backend.sp], kept, outer))
            registers[backend.sp] -= routine.places[INCOMING]
            registers[routine.fn.frame_base] = registers[backend.sp]
        elif step == "leave":
            activation = self._activations.pop()
            registers.update(activation.registers | activation.pseudos)
        elif step == "resume":  # after a longjmp, the calls that it skipped are over
            while self._activations[-1].stack_pointer <= registers[backend.sp]:
                registers.update(self._activations.pop().pseudos)
        elif step == "end":
            raise Fault("control ran off the end of the code")
        return None

    def _place(self, pc: int) -> str:
        """The insn to blame: one that faults, or the last before the library's code did."""
        if pc not in self._rtl:
            return ""
        routine, step = self._rtl[pc]
        if not isinstance(step, Insn):
            return f"{routine.fn.origin}: in {routine.fn.name}: "
        return f"{step.origin}: in {routine.fn.name}, `{insn_text(step, self.isa)}`: "

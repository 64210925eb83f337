"""Run GIMPLE directly. Its purpose is to name the first pass that changes a program's result.

It is slow, and strict: a wild or misaligned access, a division by zero and the like stop it with a
`Fault`. A `World` holds the memory and answers for functions that have no GIMPLE.
"""

import math
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from isalab.diagnostics import CompileError, Diagnostic
from isalab.gimple.cfg import incoming
from isalab.gimple.evaluate import operation
from isalab.gimple.ir import (
    Asm,
    Assign,
    Blit,
    Block,
    Branch,
    Builtin,
    Call,
    Const,
    Function,
    Global,
    Goto,
    Load,
    Return,
    Slot,
    Stmt,
    Store,
    Switch,
    Unit,
    Value,
    Var,
)
from isalab.gimple.printer import show
from isalab.gimple.types import Aggregate, Type, round_up
from isalab.gimple.world import Fault, Number, World


@dataclass
class Frame:
    """One call in progress."""

    fn: Function
    symbols: dict[str, int]
    stack_pointer: int  # as it was before the call
    call: Call | None  # that made this frame
    block: Block
    pending: Iterator[Stmt]
    values: dict[Var | Slot, Number] = field(default_factory=dict)
    unnamed: int = 0  # the address of the variable arguments


class Interpreter:
    """Links units into a world's memory. A `va_list` is a pointer to arguments 8 bytes apart."""

    def __init__(self, units: Sequence[Unit], world: World, max_steps: int = 10_000_000) -> None:
        self.world = world
        self.steps, self.max_steps = 0, max_steps
        self._code: dict[int, tuple[Function, dict[str, int]] | str] = {}  # by address
        self._frames: list[Frame] = []
        self._asm_outputs: list[Number] = []  # of the latest asm
        self.exported: dict[str, int] = {}
        own = [self._place(unit) for unit in units]
        for unit, symbols in zip(units, own, strict=True):
            for variable in unit.globals.values():
                for offset, target in variable.pointers.items():
                    address = self._find(str(target.of), symbols) + target.offset
                    place = self._find(variable.name, symbols) + offset
                    world.write(place, struct.pack("<q", address))

    def _place(self, unit: Unit) -> dict[str, int]:
        symbols: dict[str, int] = {}  # those that are private to the unit
        definitions: list[Function | Global] = [*unit.functions.values(), *unit.globals.values()]
        for each in definitions:
            if isinstance(each, Function):
                address = self.world.allocate(4, 4)
                self._code[address] = each, symbols
            else:
                address = self.world.allocate(each.size, each.align)
                self.world.write(address, each.data)
            if not (each.is_weak and each.name in self.exported):
                (self.exported if each.is_exported else symbols)[each.name] = address
        return symbols

    def _find(self, name: str, symbols: dict[str, int]) -> int:
        if name not in symbols and name not in self.exported:
            self.exported[name] = self.world.allocate(4, 4)
            self._code[self.exported[name]] = name
        return symbols.get(name) or self.exported[name]

    def call(self, name: str, *args: Number) -> Number | None:
        """Run an exported function to its end, and give its result."""
        target = self._code.get(self.exported.get(name, 0))
        if not isinstance(target, tuple):
            raise Fault(f"there is no function '{name}'")
        self._frames = []
        self._enter(*target, None, list(args))
        while True:
            frame = self._frames[-1]
            stmt = next(frame.pending)
            try:
                self.steps += 1
                if self.steps > self.max_steps:
                    raise Fault(f"stopped after {self.max_steps} steps")
                result = self._execute(frame, stmt)
            except (Fault, ArithmeticError) as error:
                raise Fault(f"{stmt.origin}: in {frame.fn.name}, `{show(stmt)}`: {error}") from None
            if not self._frames:
                return result

    def _value(self, frame: Frame, value: Value) -> Number:
        if isinstance(value, Var):
            return frame.values.get(value, 0.0 if value.type.is_float else 0)
        if isinstance(value, Const):
            return value.value
        if isinstance(value.of, Slot):
            return Type.PTR.wrap(int(frame.values[value.of]) + value.offset)
        return Type.PTR.wrap(self._find(value.of, frame.symbols) + value.offset)

    def _execute(self, frame: Frame, stmt: Stmt) -> Number | None:
        args = [self._value(frame, arg) for arg in stmt.args]
        result: Number | None = None
        match stmt:
            case Assign():
                result = _compute(stmt, args)
            case Load() | Store():
                access = stmt.access
                index = args[1] * access.scale if access.scale else 0
                address = Type.PTR.wrap(int(args[0] + index + access.offset))
                if isinstance(stmt, Load):
                    result = self.world.load(address, access.type)
                else:
                    self.world.store(address, access.type, args[-1])
            case Goto():
                self._jump(frame, stmt.targets[0])
            case Branch():
                holds = operation(stmt.op, Type.I32, stmt.args[0].type)(*args)
                self._jump(frame, stmt.targets[not holds])
            case Switch():
                self._jump(frame, stmt.target_for(int(args[0])))
            case Blit():
                if any(area % stmt.align for area in args):
                    raise Fault("misaligned block copy")
                data = self.world.read(int(args[1]), stmt.size) if args[1:] else bytes(stmt.size)
                self.world.write(int(args[0]), data)
            case Call():
                result = self._call(stmt, args)
            case Asm():
                self._asm_outputs = _outputs_of(stmt, args)
                result = self._asm_outputs[0] if stmt.result else None
            case Builtin(name="asm_output"):
                result = self._asm_outputs[int(args[1])]
            case Builtin():
                result = self._builtin(frame, stmt.name, [int(arg) for arg in args])
            case Return():
                return self._leave(frame, args)
            case _:
                raise Fault("control reached code that was said to be unreachable")
        if stmt.result and result is not None:
            frame.values[stmt.result] = result
        return None

    def _jump(self, frame: Frame, target: Block) -> None:
        if target.phis:  # all the phis of a block act at once
            values = [self._value(frame, incoming(p, frame.block)) for p in target.phis]
            frame.values.update(zip((phi.result for phi in target.phis), values, strict=True))
        frame.block, frame.pending = target, iter(target.stmts)

    def _call(self, call: Call, args: list[Number]) -> Number | None:
        target = self._code.get(int(args[0]))
        if target is None:
            raise Fault("call of something that is not a function")
        if isinstance(target, str):
            return self.world.call(target, args[1:])
        self._enter(*target, call, args[1:])
        return None

    def _enter(
        self, fn: Function, symbols: dict[str, int], call: Call | None, args: list[Number]
    ) -> None:
        world, entry = self.world, fn.blocks[0]
        frame = Frame(fn, symbols, world.stack_pointer, call, entry, iter(entry.stmts))
        world.push(16, 16)  # so that endless recursion overflows the stack
        frame.values = {slot: world.push(slot.size, slot.align) for slot in fn.slots}
        for param, type, arg in zip(fn.params, fn.signature.params, args, strict=False):
            if isinstance(type, Aggregate):
                world.write(int(frame.values[param]), world.read(int(arg), type.size))
            else:
                frame.values[param] = arg
        if call and (named := fn.signature.named) is not None:
            unnamed = zip(call.signature.params[named:], args[named:], strict=False)
            data = b"".join(self._in_words(type, arg) for type, arg in unnamed)
            frame.unnamed = world.push(len(data), 8)
            world.write(frame.unnamed, data)
        self._frames.append(frame)

    def _in_words(self, type: Type | Aggregate, arg: Number) -> bytes:
        if isinstance(type, Aggregate):
            return self.world.read(int(arg), type.size) + bytes(-type.size % 8)
        return struct.pack("<d", arg) if type.is_float else struct.pack("<Q", int(arg) % (1 << 64))

    def _leave(self, frame: Frame, args: list[Number]) -> Number | None:
        self._frames.pop()
        call, type = frame.call, frame.fn.signature.result
        if call and args and isinstance(type, Aggregate):
            target = self._value(self._frames[-1], call.args[-1])
            self.world.write(int(target), self.world.read(int(args[0]), type.size))
        elif call and call.result:
            self._frames[-1].values[call.result] = args[0] if args else 0
        self.world.stack_pointer = frame.stack_pointer
        return args[0] if args else None

    def _builtin(self, frame: Frame, name: str, args: list[int]) -> Number | None:
        world = self.world
        if name == "va_start":
            world.store(args[0], Type.PTR, frame.unnamed)
        elif name == "va_arg":
            address = world.load(args[0], Type.PTR)
            world.store(args[0], Type.PTR, address + round_up(args[1], 8))
            return address
        elif name == "alloca":
            return world.push(args[0], 16)
        elif name == "stack_save":
            return world.stack_pointer
        elif name == "stack_restore":
            world.stack_pointer = args[0]
        elif name != "prefetch":
            raise Fault("trap")
        return None


def _outputs_of(stmt: Asm, args: list[Number]) -> list[Number]:
    """Only an `asm` without instructions has a meaning in GIMPLE: it passes its inputs on."""
    text = stmt.text
    if text.template.strip():
        raise CompileError(
            Diagnostic(stmt.origin, "error", "inline assembly cannot be interpreted")
        )
    given = {
        int(text.constraints[n]) if text.constraints[n].isdecimal() else n: value
        for n, value in zip(text.arguments, args, strict=True)
    }
    return [given.get(n, 0.0 if text.is_floating(n) else 0) for n in text.results]


def _compute(stmt: Assign, args: list[Number]) -> Number:
    try:
        result: Number = operation(stmt.op, stmt.result.type, stmt.args[0].type)(*args)
    except OverflowError:
        # A shift out of range does not trap, so passes may run one whose result is not used.
        return math.nan if stmt.result.type.is_float else 0
    return result

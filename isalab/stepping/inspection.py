"""All that can be looked at in a stopped program. Nothing here changes it."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from isalab.cfront import types
from isalab.diagnostics import InputError, did_you_mean, printable
from isalab.driver.program import Runnable
from isalab.isa import floats
from isalab.isa.expr import Reg
from isalab.sim.fault import Fault
from isalab.sim.memory import BadAddress
from isalab.stepping.code import Code
from isalab.stepping.homes import Constant
from isalab.stepping.instruction import Instruction, Moment, explain
from isalab.stepping.process import SteppedProcess
from isalab.stepping.registers import Registers, abi_names
from isalab.stepping.values import value_of
from isalab.stepping.variables import Variable, Variables, untyped

_ADDRESS = re.compile(r"\s*(&?)([\w.$]+)\s*(?:([-+])\s*(\w+))?\s*")


class Frame(NamedTuple):
    """One open call."""

    function: str
    address: int  # the current instruction, or in an outer frame the call
    file: str
    line: int  # 0 if it is not in the user's source
    memory: range  # its part of the stack
    return_address: int | None


class Inspection:
    def __init__(self, program: Runnable, process: SteppedProcess) -> None:
        self.program, self.process = program, process
        launch, translation = process.launch, process.code
        self.code = Code(launch, translation.code_base, len(translation.entries), launch.sources)
        self.names = abi_names(program.target)
        self.debug = Variables(program, self.code)
        self._first_sp = self.sp

    def __repr__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.code.name_of(self.pc)
        where = f"in {self.function or '??'} at {place}: {self.code.text(self.pc)}"
        return printable(f"<Stepper after {self.position:,} instructions: {self.ending or where}>")

    # The place.

    @property
    def position(self) -> int:
        """How many instructions have run, which is also the number of the next."""
        return self.process.instructions

    @property
    def pc(self) -> int:
        """The instruction that runs next; at the end, the one that ended the run."""
        return self.process.last_pc if self._has_run else self.process.pc

    @property
    def _has_run(self) -> bool:
        return self.has_ended and not self.process.has_failed_here

    @property
    def line(self) -> int:
        """0 outside the user's source."""
        return (self.code.line_at(self.pc) or ("", 0))[1]

    @property
    def file(self) -> str:
        return (self.code.line_at(self.pc) or ("", 0))[0]

    @property
    def function(self) -> str:
        return next(self.frames()).function

    @cached_property
    def main_file(self) -> str:
        main = self.code.symbols.get("main")
        line = self.code.line_at(main.address) if main else None
        return line[0] if line else next(iter(self.code.files), "")

    @property
    def instruction(self) -> Instruction:
        now = Moment(self.names, self.registers.bits, self.process.memory.read)
        return explain(self.code, self.pc, now, self._has_run)

    # The end.

    @property
    def has_ended(self) -> bool:
        return self.process.exit_code is not None

    @property
    def exit_code(self) -> int | None:
        return self.process.exit_code

    @property
    def fault(self) -> Fault | None:
        return self.process.fault

    @property
    def ending(self) -> str:
        """How the run ended; empty if it goes on."""
        if self.fault:
            return f"{self.fault.cause}: {self.fault.detail}".rstrip(": ")
        return f"exited with status {self.exit_code}" if self.has_ended else ""

    @property
    def stdout(self) -> bytes:
        return self.process.tape.printed(0)

    @property
    def stderr(self) -> bytes:
        return self.process.tape.printed(1)

    # Registers, the stack and memory.

    @property
    def registers(self) -> Registers:
        bits = self.process.code.values[: len(self.names)].tolist()
        return Registers(self.names, self.program.target.isa, bits)

    @property
    def sp(self) -> int:
        return int(self.process.code.values[self.program.target.linux.stack_pointer])

    @property
    def stack(self) -> list[Frame]:
        """The innermost first."""
        return list(self.frames())

    def frames(self) -> Iterator[Frame]:
        address, low = self.pc, self.sp
        calls = self.process.open_calls()[::-1]
        for index in range(len(calls) + 1):
            back, high = calls[index].tolist() if index < len(calls) else (None, self._first_sp)
            file, line = self.code.line_at(address) or ("", 0)
            call = None if back is None else back - 4 - 4 * self.code.is_delay_slot(back - 4)
            name = self.code.function_at(address, call)
            yield Frame(name, address, file, line, range(low, high), back)
            address, low = call or 0, high

    def address_of(self, where: int | str) -> int:
        """A number, a variable, a symbol or a register ("$sp"), with any offset: "a+8".

        A pointer stands for what it points to, as in C, and "&p" for the pointer itself.
        """
        if not isinstance(where, str):
            return int(where)
        if not (parts := _ADDRESS.fullmatch(where)):
            raise InputError(f"error: '{where}' is not an address, a name, or a name and an offset")
        ampersand, name, sign, offset = parts.groups("")
        base = _number(name) if name[0].isdecimal() else self._named(name, bool(ampersand))
        return (base + (_number(sign + offset) if sign else 0)) % 2**64

    def _named(self, name: str, wants_own: bool) -> int:
        variable = self._visible().get(name)
        if not variable:
            is_register = name[0] == "$" or (
                name in self.registers and name not in self.code.symbols
            )
            return self.registers[name] if is_register else self.code.symbol(name).address
        if isinstance(variable.type, types.Pointer) and not wants_own:
            place = self.value(variable)
        else:
            place = variable.place
        if isinstance(place, Reg):
            raise InputError(f"error: '{name}' has no address: it is in {self.where(variable)}")
        if not isinstance(place, int):
            raise InputError(f"error: '{name}' is not in memory just now")
        return place

    def memory(self, where: int | str, size: int = 8) -> bytes:
        address = self.address_of(where)
        if size < 0:
            raise InputError(f"error: a size must not be negative, as {size} is")
        try:
            return self.process.memory.read(address, size)
        except BadAddress:
            raise InputError(
                f"error: the program cannot read {size} bytes at {address:#x}"
            ) from None

    # Variables.

    @property
    def variables(self) -> Mapping[str, object]:
        """By name: the locals whose values are known, and the globals."""
        return _Values(self)

    def locals(self) -> list[Variable] | None:
        """None where they cannot be told: in optimised code, and outside the user's C."""
        frame = next(self.frames())
        if self._has_run or frame.return_address is None:
            return None
        return self.debug.locals_at(frame.address, frame.memory.stop)

    def _visible(self) -> dict[str, Variable]:
        return {each.name: each for each in (*self.debug.globals, *(self.locals() or ()))}

    def where(self, variable: Variable) -> str:
        place = variable.place
        if isinstance(place, Reg):
            return self.names[place.number].name
        return hex(place) if isinstance(place, int) else ""

    def value(self, variable: Variable, limit: int | None = None) -> object:
        """None if it is nowhere. With a `limit`, an array is cut short after so many scalars."""
        type, place, read = variable.type, variable.place, self.process.memory.read
        try:
            if isinstance(place, Reg):
                bits = self.registers.bits[place.number]
            elif isinstance(place, Constant):
                bits = place.bits
            elif place is not None and variable.is_spilt:
                bits = int.from_bytes(read(place, 8), "little")
            else:
                return None if place is None else value_of(type, read, place, limit)
        except BadAddress:
            return None
        if type.plain is types.FLOAT:
            bits = floats.pack32(bits, self.program.target.isa)
        data = (bits % 2**64).to_bytes(8, "little")
        return value_of(type, lambda start, size: data[start : start + size], 0)


def _number(text: str) -> int:
    try:
        return int(text, 0)
    except ValueError:
        raise InputError(f"error: '{text}' is not a number; hex starts with 0x") from None


class _Values(Mapping[str, object]):
    """Each is read only when asked for, as an array may be large."""

    def __init__(self, program: Inspection) -> None:
        self._program = program

    def _known(self) -> list[str]:
        return [name for name, each in self._program._visible().items() if each.place is not None]

    def __getitem__(self, name: str) -> object:
        program = self._program
        visible, symbol = program._visible(), program.code.symbols.get(name)
        if name in visible and visible[name].place is None:
            raise InputError(f"error: '{name}' has no value yet, or is no longer kept")
        if name in visible or (symbol and not program.code.is_code(symbol.address)):
            return program.value(visible.get(name) or untyped(program.code.symbol(name)))
        hint = "" if program.debug.knows_locals else "; locals are known only at opt=0"
        raise InputError(f"error: no variable '{name}' here{did_you_mean(name, visible) or hint}")

    def __contains__(self, name: object) -> bool:
        return name in self._known()

    def __iter__(self) -> Iterator[str]:
        return iter(self._known())

    def __len__(self) -> int:
        return len(self._known())

    def __repr__(self) -> str:
        visible = self._program._visible()
        return repr({name: self._program.value(visible[name], limit=32) for name in self})

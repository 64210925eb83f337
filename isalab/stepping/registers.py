"""The registers by their names in the ABI, and how a 64-bit value is written."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from isalab.diagnostics import InputError, did_you_mean
from isalab.isa import floats
from isalab.isa.expr import Reg
from isalab.isa.table import InstructionSet
from isalab.targets.target import Target

SMALL = 1_000_000  # anything larger is more likely an address or a pattern of bits


class Named(NamedTuple):
    reg: Reg
    name: str  # without the dollar sign
    role: str


def abi_names(target: Target) -> list[Named]:
    """By number. What the table does not name is named by its role: v0, a0, s0, t0 and so on."""
    isa, abi = target.isa, target.backend_class
    roles: dict[Reg, tuple[str, str]] = {}
    roles |= dict.fromkeys(abi.temporaries, ("t", "a temporary: a call may overwrite it"))
    roles |= dict.fromkeys(abi.saved, ("s", "saved: a function that uses it must restore it"))
    for registers in abi.arguments.values():
        roles |= {reg: ("a", f"argument {n} of a call") for n, reg in enumerate(registers, 1)}
    roles |= dict.fromkeys(abi.results.values(), ("v", "the result of a call"))
    roles |= dict.fromkeys(isa.zero_registers, ("", "always zero"))
    roles[abi.sp] = "", "the stack pointer"
    roles[abi.ra] = "", "the return address of a call"
    roles[abi.scratch] = "", "the assembler's temporary"
    counters = {letter: count() for letter in "tsav"}
    result = []
    for reg in isa.registers:
        usual = "a special register" if reg.bank == "special" else "reserved by the ABI"
        letter, role = roles.get(reg, ("", usual))
        names = [name.lstrip("$") for name, each in isa.registers_by_name.items() if each is reg]
        words = [name for name in names if not name.lstrip("r").isdecimal()]
        result.append(Named(reg, words[0] if words else f"{letter}{next(counters[letter])}", role))
    return result


def as_float(bits: int, isa: InstructionSet) -> tuple[float, int]:
    """The number in a floating register, and its width: 32 if only the low half is in use."""
    width = 32 if 0 < bits < 1 << 32 and not isa.wide_floats else 64
    return floats.read(bits, width, isa), width


def float_text(value: float, width: int) -> str:
    """The fewest digits that tell the value from its neighbours."""
    if width == 64 or not math.isfinite(value):
        return repr(value)
    shorter = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next(f"{x!r}f" for x in shorter if floats.float_bits(x) == floats.float_bits(value))


def number_text(value: int) -> str:
    return str(value) if abs(value) < SMALL else hex(value % 2**64)


def value_text(value: int, reg: Reg, isa: InstructionSet) -> str:
    """In the form that is most likely meant. An integer in a floating register stays in hex."""
    if reg.bank != "float":
        return number_text(value)
    number, width = as_float(value, isa)
    is_normal = value == 0 or abs(number) > (1e-38 if width == 32 else 1e-308)
    return float_text(number, width) if is_normal else hex(value % 2**64)


class Registers(Mapping[str, int]):
    """The registers at one moment, as signed integers. Any name will do: "a0", "$a0" or "$4"."""

    def __init__(self, names: Sequence[Named], isa: InstructionSet, bits: Sequence[int]) -> None:
        self._names, self._isa, self.bits = names, isa, bits

    def _number(self, name: str) -> int:
        bare, spelt = str(name).lstrip("$"), self._isa.registers_by_name
        for each in self._names:
            if bare == each.name or spelt.get("$" + bare) is each.reg:
                return each.reg.number
        hint = did_you_mean(bare, self)
        raise InputError(f"error: {self._isa.name} has no register '{name}'{hint}")

    def __getitem__(self, name: str) -> int:
        return self.bits[self._number(name)]

    def __contains__(self, name: object) -> bool:
        return any(name == each.name for each in self._names)

    def __iter__(self) -> Iterator[str]:
        return (each.name for each in self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))

    def as_float(self, name: str) -> float:
        return as_float(self[name], self._isa)[0]

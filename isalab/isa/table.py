"""The instruction table: a row gives one instruction's syntax, encoding, timing class and meaning.

The assembler, disassembler, simulator and instruction selector all read these rows, and nothing
else describes an instruction.
"""

import re
from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from isalab.diagnostics import InputError
from isalab.isa.evaluate import signed, simplify, substitute
from isalab.isa.expr import FIRST_FLOAT, FIRST_SPECIAL, Bank, Effect, Expr, Reg, Sym
from isalab.isa.meaning import parse_condition, parse_meaning

# A machine file gives each class a latency and ports.
Timing = Literal[
    "alu", "shift", "select", "count", "mul", "div32", "div64",
    "mul_hilo", "mul64_hilo", "div32_hilo", "div64_hilo", "move_hilo",
    "load", "store", "fload", "fstore", "prefetch", "branch", "fbranch", "system",
    "fadd", "fmul32", "fmul", "fma", "fmove", "fcompare", "fconvert", "fselect", "transfer",
    "fdiv32", "fdiv64", "fsqrt32", "fsqrt64",
]  # fmt: skip
MAX_OWN_LATENCY = 100

# A branch operand's value is the address that it goes to, not the offset that is encoded.
Operands = Mapping[str, Reg | int | Sym]

OPERAND_NAME = re.compile(r"(?<![$\w])[a-z]\w*")  # the rest of a syntax is literal, as is "$31"


class EncodingError(InputError):
    """An operand does not fit its instruction."""


@dataclass(frozen=True)
class Operand:
    """What may stand in one place of an instruction's syntax, and where its bits go."""

    bank: Bank | None  # a register of this bank, or else an integer
    values: range  # the integers or register numbers that fit; for a branch target, the distances
    is_target: bool = False
    kind: str = "u"  # a letter of `Format`
    width: int = 0
    ones: int = 0  # a word with 1 in this field, which a few encodings have more than once
    bias: int = 0  # the value that a field of zeros stands for
    counted_from: str = ""  # the field holds this other operand's value plus its own

    def place(self, bits: int) -> int:
        """The low bits of a number, moved to this field."""
        return (bits & (1 << self.width) - 1) * self.ones

    def encode(self, value: int, address: int) -> int:
        if self.is_target:
            return self.place(self._words_to(value, address))
        if value not in self.values:
            if value % self.values.step:
                raise EncodingError(f"{value} is not a multiple of {self.values.step}")
            raise EncodingError(f"{value} is out of range: {self.values[0]} to {self.values[-1]}")
        return self.place((value - self.bias) // self.values.step)

    def _words_to(self, target: int, address: int) -> int:
        if target % 4:
            raise EncodingError(f"the target {target:#x} is not a multiple of 4")
        if self.kind == "j":
            if (target ^ address + 4) >> self.width + 2:
                region = f"{4 << self.width >> 20} MiB region"
                raise EncodingError(f"the target {target:#x} is outside the jump's {region}")
            return target >> 2
        if target - address not in self.values:
            reach = f"{self.values[0]} to {self.values[-1]}"
            raise EncodingError(f"the target is {target - address} bytes away; {reach} is in reach")
        return target - address - 4 >> 2

    def decode(self, word: int, address: int) -> int:
        bits = word >> self.ones.bit_length() - 1 & (1 << self.width) - 1
        if self.kind == "s":
            return signed(bits, self.width) * self.values.step
        if self.kind == "b":
            return address + 4 + 4 * signed(bits, self.width)
        if self.kind == "j":
            return address + 4 & -4 << self.width | bits << 2
        return bits + self.bias


_BANKS: dict[str, tuple[Bank, int]] = {
    "r": ("int", 0),
    "f": ("float", FIRST_FLOAT),
    "c": ("special", FIRST_SPECIAL),
}
_FIELD = re.compile(r"(\w+):([a-z]?)(\d+)(?:\+(\d+))?(?:-(\w+))?(?:=(\d+))?(?:\*(\d+))?")


def _operand(kind: str, width: int, bias: int, counted_from: str, step: int) -> Operand:
    bank, bias = _BANKS.get(kind, (None, bias))
    half = 1 << width - 1
    if kind in "bj":
        values = range(4 - 4 * half, 4 + 4 * half, 4)
    elif kind == "s":
        values = range(-half * step, half * step, step)
    else:
        values = range(1 if counted_from else bias, bias + 2 * half)
    return Operand(bank, values, kind in "bj", kind, width, 0, bias, counted_from)


class Format:
    """The fields of a 32-bit word from the top down, as in "op:6 rs:r5 rt:r5|ft:f5 imm:s16".

    A letter before the width gives the kind: a register (r integer, f floating, c the first few
    special ones), a number (s signed, u unsigned, x unsigned and shown in hex), or a target (b in
    words from the next instruction, j in words within its region). `|` joins names for the same
    bits. "size:u5+1" holds size - 1, and "size:u5+1-pos" holds pos + size - 1. "rb:r5=31" holds
    31, not 0, in a row that does not use it. "imm:s9*16" holds imm / 16.
    """

    def __init__(self, layout: str) -> None:
        self.layout = layout
        self.fields: dict[str, Operand] = {}
        self.spare = 0  # the word with no field given
        shift = 32
        for slot in layout.split():
            top = shift
            for text in slot.split("|"):
                if not (parts := _FIELD.fullmatch(text)) or not 0 < int(parts[3]) <= top:
                    raise InputError(f"in the format '{layout}': cannot place '{text}'")
                name, kind, width, bias, counted_from, spare, step = parts.groups("")
                shift = top - int(width)
                known = self.fields.get(name)
                known = known or _operand(
                    kind or "u", int(width), int(bias or 0), counted_from, int(step or 1)
                )
                self.fields[name] = replace(known, ones=known.ones | 1 << shift)
                self.spare |= int(spare or 0) << shift
        if shift:
            raise InputError(f"the format '{layout}' has {32 - shift} bits, not 32")

    def __call__(self, **fixed: int) -> "Encoding":
        return Encoding(self, fixed)


class Encoding(NamedTuple):
    format: Format
    fixed: dict[str, int]  # the opcode and other fields that tell this instruction from the rest


@dataclass(eq=False, repr=False)
class Row:
    """One instruction. All but its mnemonic is worked out on first use, so tables load fast."""

    syntax: str  # "daddiu rt,rs,imm"
    encoding: Encoding
    timing: Timing
    rtl: str  # the meaning as it is written in the table; see `isalab.isa.meaning`
    _: KW_ONLY
    delay_slots: int = 0
    is_likely: bool = False  # the delay slot runs only if the branch is taken
    feature: str = ""  # what the compiler needs switched on before it selects this row
    selectable: bool = True  # False if the compiler must never pick it by its meaning alone
    requires: str = ""  # a condition on the integer operands together: "pos + size <= 32"
    is_own: bool = False  # a user has added it to a target
    latency: int = 0  # unless 0, it holds on every machine, in place of that of the timing class
    mnemonic: str = field(init=False)
    pattern: str = field(init=False)  # the syntax after the mnemonic
    registers: list[Reg] = field(init=False)  # those of the instruction set that holds the row

    def __post_init__(self) -> None:
        self.mnemonic, _, pattern = self.syntax.partition(" ")
        self.pattern = pattern.replace(" ", "")

    def __repr__(self) -> str:
        return f"Row({self.syntax!r})"

    def _field(self, name: str) -> Operand:
        if name not in self.encoding.format.fields:
            raise InputError(f"the format of '{self.syntax}' has no field '{name}'")
        return self.encoding.format.fields[name]

    @cached_property
    def operands(self) -> dict[str, Operand]:
        """In the order of the syntax."""
        return {name: self._field(name) for name in OPERAND_NAME.findall(self.pattern)}

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        """The meaning, with a Hole for each operand."""
        return parse_meaning(self.rtl, self.operands, self.registers)

    @cached_property
    def mask(self) -> int:
        """The bits that belong to no operand."""
        return 0xFFFFFFFF - sum(operand.place(-1) for operand in self.operands.values())

    @cached_property
    def match(self) -> int:
        """What those bits hold."""
        word = self.encoding.format.spare
        for name, value in self.encoding.fixed.items():
            word = word & ~self._field(name).place(-1) | self._field(name).place(value)
        return word & self.mask

    @cached_property
    def template(self) -> str:
        """The syntax for `str.format`."""
        return f"{self.mnemonic} {OPERAND_NAME.sub(lambda name: '{}', self.pattern)}".rstrip()

    @cached_property
    def _condition(self) -> Expr:
        return parse_condition(self.requires, self.operands)

    def allows(self, operands: Operands) -> bool:
        """Whether operands that each fit their own field also suit one another."""
        if not self.requires:
            return True
        return simplify(substitute(self._condition, operands), PLAIN_INTEGERS) == 1

    def encode(self, operands: Mapping[str, Reg | int], address: int) -> int:
        if not self.allows(operands):
            raise EncodingError(f"'{self.syntax}' needs {self.requires}")
        word = self.match
        for name, operand in self.operands.items():
            value = operands[name]
            number = value.number if isinstance(value, Reg) else value
            if operand.counted_from and isinstance(start := operands[operand.counted_from], int):
                number += start
            word |= operand.encode(number, address)
        return word

    def decode(self, word: int, address: int) -> dict[str, Reg | int] | None:
        """The operands in a word that has this row's fixed bits, if they are valid."""
        operands: dict[str, Reg | int] = {}
        for name, operand in self.operands.items():
            value = operand.decode(word, address)
            is_repeated = operand.ones.bit_count() > 1
            if is_repeated and word & operand.place(-1) != operand.encode(value, 0):
                return None  # its copies disagree
            if operand.counted_from:
                value -= self.operands[operand.counted_from].decode(word, address)
            operands[name] = self.registers[value] if operand.bank else value
        return operands if self.allows(operands) else None


class InstructionSet:
    def __init__(
        self,
        name: str,
        rows: Iterable[Row],
        *,
        register_names: Iterable[str],  # by number; other names follow the first, after spaces
        zero_registers: Iterable[str] = (),
        wide_floats: bool = False,
        default_nans: tuple[int, int] | None = None,
        symbol_parts: Mapping[str, tuple[str, str]] | None = None,
    ) -> None:
        self.name = name
        self.rows: list[Row] = []
        self.built_in = self  # without any rows that a user has added
        self.registers: list[Reg] = []  # by number
        self.registers_by_name: dict[str, Reg] = {}
        for number, names in enumerate(map(str.split, register_names)):
            bank = next(bank for bank, first in reversed(_BANKS.values()) if number >= first)
            self.registers.append(Reg(number, bank, names[0]))
            self.registers_by_name.update(dict.fromkeys(names, self.registers[-1]))
        self.zero_registers = frozenset(map(self.register, zero_registers))
        self.wide_floats = wide_floats  # a float is in a double's layout, not in the low half
        self.default_nans = default_nans  # (float, double) bits of every NaN result, if fixed
        # How each part of a symbol is written: the operand, and what follows the instruction.
        self.symbol_parts = {"": ("{}", ""), **(symbol_parts or {})}
        self.rows_by_mnemonic: dict[str, list[Row]] = {}
        self._add(rows)

    def _add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            row.registers = self.registers
            self.rows.append(row)
            self.rows_by_mnemonic[row.mnemonic] = [*self.named(row.mnemonic), row]

    def extended(self, rows: Iterable[Row]) -> "InstructionSet":
        """Another instruction set, with these rows too. It shares this one's registers and rows."""
        twin = copy(self)
        twin.rows, twin.rows_by_mnemonic = list(self.rows), dict(self.rows_by_mnemonic)
        vars(twin).pop("_by_opcode", None)
        twin._add(rows)
        return twin

    @property
    def own_rows(self) -> list[Row]:
        return self.rows[len(self.built_in.rows) :]

    def __repr__(self) -> str:
        return f"InstructionSet({self.name!r})"

    def register(self, name: str) -> Reg:
        return self.registers_by_name[name]

    def named(self, mnemonic: str) -> list[Row]:
        return self.rows_by_mnemonic.get(mnemonic, [])

    @cached_property
    def _by_opcode(self) -> list[dict[int, dict[int, Row]]]:
        """For each value of the top six bits: rows by mask, the most specific first, and match."""
        index: list[dict[int, dict[int, Row]]] = [{} for _ in range(64)]
        for row in sorted(self.rows, key=lambda row: -row.mask.bit_count()):
            index[row.match >> 26].setdefault(row.mask, {})[row.match] = row
        return index

    def decode(self, word: int, address: int) -> tuple[Row, dict[str, Reg | int]] | None:
        for mask, rows in self._by_opcode[word >> 26].items():
            if row := rows.get(word & mask):
                operands = row.decode(word, address)
                return None if operands is None else (row, operands)
        return None

    def format(self, row: Row, operands: Operands) -> str:
        """The instruction as the assembler reads it."""
        texts, suffix = [], ""
        for name, operand in row.operands.items():
            value = operands[name]
            if isinstance(value, Reg):
                texts.append(value.name)
            elif isinstance(value, Sym):
                form, suffix = self.symbol_parts[value.part]
                offset = f"{value.offset:+}" if value.offset else ""
                texts.append(form.format(value.name + offset))
            else:
                texts.append(hex(value) if operand.kind in "xbj" else str(value))
        return row.template.format(*texts) + suffix


PLAIN_INTEGERS = InstructionSet("", [], register_names=[])  # for arithmetic on no machine

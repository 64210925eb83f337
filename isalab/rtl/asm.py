"""Expanding inline assembly: each operand becomes a number in the text, or a register.

A single instruction that the table can vouch for becomes an ordinary insn, which is scheduled
like any other. That is what makes the vector built-ins cheap.
"""

import re
from collections import Counter
from typing import NoReturn

from isalab.diagnostics import CompileError, Diagnostic
from isalab.gimple.ir import ASM_OPERAND, AsmText
from isalab.isa.expr import Bank, Expr, Reg, Sym
from isalab.rtl.asm_row import asm_row, role_of
from isalab.rtl.ir import Insn, Operand, is_in_frame, shape_of
from isalab.rtl.select import Selector

_ANY_REGISTER, _ANY_CONSTANT = "rgXp", "igX"
_ONE_INSTRUCTION = re.compile(r"\s*([\w.]+)\s+(%\d+(?:\s*,\s*%\d+)*)\s*")


class AsmExpansion:
    def __init__(self, select: Selector, text: AsmText) -> None:
        self.select, self.text, self.backend = select, text, select.backend
        self.operands: dict[int, Operand] = {}
        self.roles: dict[int, str] = {}  # of the operands that the insn has

    def fail(self, message: str) -> NoReturn:
        raise CompileError(Diagnostic(self.select.origin, "error", message))

    def emit(self, args: list[Expr], results: list[Reg]) -> None:
        text, select = self.text, self.select
        values = dict(zip(text.arguments, args, strict=True))
        matches = {n: int(c) for n, c in enumerate(text.constraints) if c.isdecimal()}
        values |= {output: values[number] for number, output in matches.items()}
        outputs = dict(zip(text.results, results, strict=True))
        clobbers = [self.register(name) for name in text.clobbers if name not in ("memory", "cc")]
        copies: list[tuple[Reg, Reg]] = []  # to named registers, once all values are computed
        for number in range(len(text.constraints)):
            if number in matches:
                self.operands[number] = self.operands[matches[number]]
            else:
                copies += self.place(number, values.get(number), outputs.get(number))
        self.check_room(clobbers)
        for named, value in copies:
            if dict(copies)[named] is not value:
                self.fail(f"two inputs are both to be in '{named.name}'")
            select.set(named, value)
        select.out.append(self.known_insn() or self.opaque_insn(clobbers))
        for number, result in outputs.items():
            if self.operands[number] is not result:
                select.set(result, self.operands[number])

    def register(self, name: str) -> Reg:
        """A register that the assembly may write."""
        known, bare = self.backend.isa.registers_by_name, name.lstrip("$%#")
        reg = known.get("$" + bare) or known.get(bare)
        if reg is None:
            self.fail(f"{self.backend.isa.name} has no register '{name}'")
        is_fixed = reg is known.get("$gp") and reg not in self.backend.allocatable
        if is_fixed or reg in (self.backend.sp, self.select.fn.frame_base):
            self.fail(f"'{name}' is reserved here, so it cannot be an operand or be clobbered")
        return reg

    def place(self, number: int, value: Expr | None, result: Reg | None) -> list[tuple[Reg, Reg]]:
        """Choose where an operand goes, and tell what must yet be copied to a named register."""
        select, constraint = self.select, self.text.constraints[number]
        letters = constraint.lstrip("=+&")
        bank: Bank = "float" if self.text.is_floating(number) else "int"
        if "{" in letters:
            allowed: list[Bank | Reg | range] = [self.register(letters.partition("{")[2][:-1])]
        else:
            allowed = [self.meaning(letter) for letter in letters]
        if result is None and letters != "m" and _is_constant_for(value, letters, allowed):
            assert isinstance(value, int | Sym)
            self.operands[number] = value
            return []
        named = next((each for each in allowed if isinstance(each, Reg)), None)
        if bank not in allowed and not named:
            what = "a constant in its range" if result is None else "a register, as an output must"
            verb = "is not" if result is None else "does not allow"
            self.fail(f"operand {number}, with the constraint '{constraint}', {verb} {what}")
        prefix = (
            "" if result is None else ("=" if value is None else "+") + "&" * ("&" in constraint)
        )
        if named and bank not in allowed:
            if named.bank == "special" or named in self.backend.isa.zero_registers:
                self.fail(f"'{named.name}' as an operand is not supported")
            self.operands[number], self.roles[number] = named, role_of(prefix, named.bank)
            return [] if value is None else [(named, select.reg(value, bank))]
        if result is None:
            assert value is not None
            result = select.reg(value, bank)
        elif value is not None:
            select.start_with(result, value)
        self.operands[number], self.roles[number] = result, role_of(prefix, bank)
        return []

    def meaning(self, letter: str) -> Bank | Reg | range:
        if letter in _ANY_REGISTER + "mf":
            return "float" if letter == "f" else "int"
        if letter in "ins":
            return range(0) if letter == "s" else range(-(1 << 63), 1 << 63)
        if letter not in self.backend.constraints:
            self.fail(f"the constraint '{letter}' is not supported on {self.backend.isa.name}")
        return self.backend.constraints[letter]

    def check_room(self, clobbers: list[Reg]) -> None:
        taken = {*clobbers, *self.operands.values(), self.select.fn.frame_base}
        free = Counter(reg.bank for reg in self.backend.allocatable if reg not in taken)
        for bank in "int", "float":
            roles = [
                role
                for number, role in self.roles.items()
                if (reg := self.operands[number]) not in self.backend.isa.registers
                if isinstance(reg, Reg) and reg.bank == bank
            ]
            inputs = sum(role[0] != "=" or "&" in role for role in roles)
            if max(inputs, sum(role[0] in "=+" for role in roles)) > free[bank]:
                self.fail(f"this 'asm' needs more {bank} registers than the {free[bank]} it leaves")

    def known_insn(self) -> Insn | None:
        """The table's own insn, if that does just what the constraints say."""
        found = _ONE_INSTRUCTION.fullmatch(self.text.template)
        if not found or not self.text.is_formula or self.text.clobbers:
            return None
        given = [self.operands[int(digits)] for digits in re.findall(r"\d+", found[2])]
        (output,) = self.text.results
        for row in (
            self.backend.isa.named(found[1]) if self.roles[output][:2] in ("=r", "=f") else ()
        ):
            banks = [operand.bank for operand in row.operands.values()]
            shape = shape_of(row)
            if banks != [getattr(each, "bank", "") for each in given] or "(" in row.pattern:
                continue
            insn = Insn(row, dict(zip(row.operands, given, strict=True)), self.select.origin)
            result = self.operands[output]
            is_plain = all(isinstance(name, str) for name in shape.reads) and "$" not in row.pattern
            if is_plain and not insn.has_side_effects and insn.defs == [result]:
                return None if result in insn.uses else insn
        return None

    def opaque_insn(self, clobbers: list[Reg]) -> Insn:
        pieces, done, template = [], 0, self.text.template
        for found in ASM_OPERAND.finditer(template):
            pieces += [_literal(template[done : found.start()]), self.spelled(*found.groups(""))]
            done = found.end()
        text = "".join(pieces) + _literal(template[done:])
        row = asm_row(text, tuple(self.roles.values()), tuple(clobbers))
        operands = [self.operands[number] for number in self.roles]
        return Insn(row, dict(zip(row.operands, operands, strict=True)), self.select.origin)

    def spelled(self, modifier: str, digits: str, escape: str) -> str:
        """What stands for `%z1` or `%=` in the row's text."""
        if escape:
            return "{id}" if escape == "=" else _literal(escape)
        value = self.operands[int(digits)]
        if isinstance(value, Reg) and modifier in ("", "z", "r", "a"):
            blank = f"{{{[self.operands[number] for number in self.roles].index(value)}}}"
            is_memory = modifier == "a" or self.text.constraints[int(digits)].endswith("m")
            return f"0({blank})" if is_memory else blank
        if isinstance(value, Sym) and modifier in ("", "z", "c"):
            return f"{value.name}{value.offset:+}" if value.offset else value.name
        if isinstance(value, int):
            if value == 0 and modifier in ("z", "r"):
                return self.backend.zero["int"].name
            forms = {"x": hex(value & 0xFFFF), "X": hex(value % 2**64), "n": str(-value)}
            if modifier in ("", "z", "r", "c", "d", *forms):
                return forms.get(modifier, str(value))
        self.fail(f"the modifier '%{modifier}' is not supported for operand {int(digits)}")


def _is_constant_for(value: Expr | None, letters: str, allowed: list[Bank | Reg | range]) -> bool:
    if isinstance(value, Sym):
        return not is_in_frame(value) and any(letter in letters for letter in _ANY_CONSTANT + "s")
    if not isinstance(value, int) or "{" in letters:
        return False
    in_range = any(isinstance(each, range) and value in each for each in allowed)
    return in_range or any(letter in letters for letter in _ANY_CONSTANT)


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")

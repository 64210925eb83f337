"""Inline assembly as RTL sees it: a row that is in no table, and whose meaning is a blank.

All that passes know is which registers it reads and writes. It counts as signalling, as a system
call does, so none of them moves it, drops it or takes an access to memory past it.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache

from isalab.isa.expr import Bank, Effect, Hole, Op, Reg
from isalab.isa.table import Format, Operand, Row

LONGEST_MACRO = 16  # words
_REGISTERS: dict[str, Operand] = Format("r:r5 f:f5 _:22").fields


class AsmRow(Row):
    """In `text`, `{0}` is the first operand and `{id}` is a number for this copy of the insn.

    A role is a constraint at its plainest, such as "r", "=f" or "+&r".
    """

    def __init__(self, text: str, roles: tuple[str, ...], clobbers: tuple[Reg, ...]) -> None:
        self.text, self.clobbers = text, clobbers
        self.roles = {f"x{number}": role for number, role in enumerate(roles)}
        super().__init__(f"asm {','.join(self.roles)}", Format("_:32")(), "alu", text)

    @cached_property
    def operands(self) -> dict[str, Operand]:
        return {name: _REGISTERS[role[-1]] for name, role in self.roles.items()}

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        itself = Hole("asm")
        inputs = [Hole(name) for name, role in self.roles.items() if role[0] != "="]
        outputs = [Hole(name) for name, role in self.roles.items() if role[0] in "=+"]
        unknown = Op("asm_operands", (itself, *inputs))
        return tuple(Effect(dest, unknown) for dest in (*outputs, *self.clobbers, itself))

    @cached_property
    def most_words(self) -> int:
        return LONGEST_MACRO * len(re.findall(r"[^;\n]*[^;\s]", self.text))

    def rivals(self, operands: Mapping[str, object]) -> Iterator[tuple[Reg, Reg]]:
        """Registers that must differ, since one may be written before the other is read."""
        regs = {name: reg for name, reg in operands.items() if isinstance(reg, Reg)}
        early = [regs[name] for name, role in self.roles.items() if "&" in role]
        for reg in (*early, *self.clobbers):
            yield from ((reg, other) for other in regs.values() if other is not reg)


asm_row = lru_cache(maxsize=4096)(AsmRow)


def role_of(prefix: str, bank: Bank) -> str:
    return prefix + ("f" if bank == "float" else "r")

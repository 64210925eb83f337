"""One instruction, explained from its row: its bit fields, and its meaning with the values in.

The outcome is worked out from the meaning, for the reader. Only the engine ever runs the program.
"""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from isalab.isa import floats
from isalab.isa.evaluate import State, evaluate, signed
from isalab.isa.expr import GOTO, MEMORY_SIZES, SYSCALL, TRAP, TRAP_CAUSES, Effect, Op, Reg
from isalab.isa.table import Row
from isalab.sim.memory import BadAddress
from isalab.stepping.code import Code
from isalab.stepping.registers import Named, number_text, value_text


class Field(NamedTuple):
    name: str
    low: int  # its lowest bit
    width: int
    bits: int
    operand: str  # what it stands for; empty if it is not an operand

    def __str__(self) -> str:
        return f"{self.name}={self.bits:0{self.width}b}"


@dataclass(frozen=True)
class Instruction:
    address: int
    word: int
    text: str  # "daddiu $sp,$sp,-32"
    syntax: str  # "daddiu rt,rs,imm"
    fields: list[Field]  # from the top bit down
    meaning: str  # "rt = rs + imm"
    with_values: str  # "sp = 0x8ffff000 + -32"
    outcome: list[str]  # ["sp = 0x8fffefe0"]
    is_delay_slot: bool

    @property
    def mnemonic(self) -> str:
        return self.text.split()[0]

    def __str__(self) -> str:
        fields = " ".join(map(str, self.fields))
        return "\n".join([self.text, fields, self.meaning, self.with_values, *self.outcome])


class Moment(State):
    """The registers and the memory of a process, for `evaluate` to read."""

    def __init__(
        self, names: Sequence[Named], bits: Sequence[int], read: Callable[[int, int], bytes]
    ) -> None:
        super().__init__({each.reg: bits[each.reg.number] for each in names})
        self.names, self._read = {each.reg: each.name for each in names}, read

    def load(self, address: int, size: int) -> int:
        if address % size:
            raise BadAddress
        return int.from_bytes(self._read(address, size)[:8], "little")


def explain(code: Code, address: int, now: Moment, has_run: bool) -> Instruction:
    """If it `has_run`, its inputs are gone, so no values are put in."""
    word, text = code.launch.word_at(address) or 0, code.text(address)
    is_slot = code.is_delay_slot(address)
    if not (decoded := code.decode(address)):
        whole = [Field("?", 0, 32, word, "")]
        return Instruction(address, word, text, "", whole, "no instruction", "", [], is_slot)
    row, operands = decoded
    spelt = {
        name: now.names[value]
        if isinstance(value, Reg)
        else (code.name_of if row.operands[name].is_target else number_text)(value)
        for name, value in operands.items()
    }
    filled = "" if has_run else _with_values(row, {**operands, "pc": address}, code, now)
    outcome = [] if has_run else list(_outcome(row, code.effects(address), code, now))
    fields = _fields(row, word, spelt)
    return Instruction(address, word, text, row.syntax, fields, row.rtl, filled, outcome, is_slot)


def _fields(row: Row, word: int, operands: Mapping[str, str]) -> list[Field]:
    """A format may give the same bits several names. Those that the row uses come first."""
    known, fields, taken = row.encoding.format.fields, [], 0
    for name in dict.fromkeys([*operands, *row.encoding.fixed, *known]):
        width = known[name].width
        for low in (bit for bit in range(32) if known[name].ones >> bit & 1):
            if not taken & (mask := (1 << width) - 1 << low):
                taken |= mask
                fields.append(Field(name, low, width, (word & mask) >> low, operands.get(name, "")))
    return sorted(fields, key=lambda field: -field.low)


def _with_values(row: Row, operands: Mapping[str, Reg | int], code: Code, now: Moment) -> str:
    special = {reg.name.lstrip("$"): reg for reg in row.registers if reg.bank == "special"}
    known = {**special, **operands}

    class Filler(ast.NodeTransformer):
        def filled(self, value: Reg | int, context: ast.expr_context) -> ast.AST:
            if not isinstance(value, Reg):
                return ast.Name(number_text(value))
            if isinstance(context, ast.Store):
                return ast.Name(now.names[value])
            return ast.Name(value_text(now.registers[value], value, code.launch.isa))

        def visit_Name(self, node: ast.Name) -> ast.AST:
            return self.filled(known[node.id], node.ctx) if node.id in known else node

        def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
            match node:
                case ast.Subscript(ast.Name("reg"), ast.Constant(int(number)), context):
                    return self.filled(row.registers[number], context)
            return self.generic_visit(node)

        def visit_Compare(self, node: ast.Compare) -> ast.AST:
            """In brackets, since `a & 1 != 0` would mean something else to a reader of C."""
            self.generic_visit(node)
            if isinstance(node.left, ast.BinOp):
                node.left = ast.Name(f"({ast.unparse(node.left)})")
            return node

        def visit_Constant(self, node: ast.Constant) -> ast.AST:
            """As it was written, which is often in hex."""
            return ast.Name(ast.get_source_segment(row.rtl, node) or repr(node.value))

    separator = "\n" if "\n" in row.rtl else "; "
    text = ast.unparse(Filler().visit(ast.parse(row.rtl)))
    return text.replace(":\n    ", ": ").replace("\n    ", "; ").replace("\n", separator)


def _outcome(row: Row, effects: Sequence[Effect], code: Code, now: Moment) -> Iterator[str]:
    isa = code.launch.isa
    try:
        acting = [
            (dest, evaluate(value, now, isa))
            for dest, value, when in effects
            if evaluate(when, now, isa)
        ]
        for dest, _ in acting:
            if isinstance(dest, Op):
                evaluate(dest, now, isa)
    except BadAddress:
        yield "faults: that address is misaligned, or not the program's"
        return
    if traps := [value for dest, value in acting if dest == TRAP]:
        yield f"traps: {TRAP_CAUSES[traps[0] % len(TRAP_CAUSES)]}"
        return
    for dest, value in acting:
        if isinstance(dest, Reg):
            yield f"{now.names[dest]} = {value_text(value, dest, isa)}"
        elif isinstance(dest, Op):
            size = min(MEMORY_SIZES[dest.code], 8)
            bits = floats.pack32(value, isa) if dest.code == "memf32" else value
            place = evaluate(dest.args[0], now, isa) % 2**64
            yield f"mem{8 * size}[{place:#x}] = {number_text(signed(bits, 8 * size))}"
        elif dest == GOTO:
            when = ", after its delay slot" * row.delay_slots
            yield f"goes to {code.name_of(value % 2**64)}{when}"
        elif dest == SYSCALL:
            linux = code.launch.linux
            number = now.registers[isa.registers[linux.number_register]]
            yield f"system call {number}: {linux.calls.get(number, 'not served')}"
        else:
            yield f"prefetches {value % 2**64:#x}"
    if any(effect.dest == GOTO for effect in row.effects) and GOTO not in dict(acting):
        yield "not taken" + ", so its delay slot is skipped" * row.is_likely
    elif not acting:
        yield "changes nothing"

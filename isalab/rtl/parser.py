"""Read back what `printer` writes, so that a pass can be tried on RTL written by hand.

An insn is what stands in its braces. The meaning before them may be left out. If it is there, it
gives the pseudos their modes and names, and must be what the row does. `//` starts a comment.
"""

import re
from collections import Counter
from collections.abc import Container
from functools import partial
from typing import get_args
from urllib.parse import unquote

from isalab.diagnostics import CompileError, Diagnostic, Origin, did_you_mean
from isalab.isa.expr import FIRST_PSEUDO, MEMORY_SIZES, Bank, Expr, Reg, Sym, op
from isalab.isa.table import Operand as Field
from isalab.isa.table import Row
from isalab.rtl.asm_row import asm_row
from isalab.rtl.backend import Backend
from isalab.rtl.ir import (
    ABOVE_OUTGOING,
    INCOMING,
    Block,
    FrameObject,
    Function,
    Insn,
    Linkage,
    Memory,
    Mode,
    Operand,
    Pseudo,
    is_in_frame,
)
from isalab.rtl.patterns import fits
from isalab.rtl.printer import effects_of, forms, meaning_text
from isalab.rtl.rewrite import is_move

_DIGITS = r"\d{1,20}"
_FUNCTION = re.compile(r";; Function (\S+)")
_FRAME = re.compile(rf";; frame (@\S+) size ({_DIGITS}) align ([1-9]\d{{0,9}})")
_SETTING = re.compile(rf";; (outgoing_size|varargs_size|has_alloca|count|alignment) ({_DIGITS})")
_COUNTS = r"(?: counts((?: \d+(?:\.\d+)?(?:e[-+]\d+)?)+))?"
_LABEL = re.compile(r"([^\s{(;]+):( ;; cold)?(?: ;; goes to (.+?)(?: by (\S+))?" + _COUNTS + ")?")
_INSN = re.compile(r"([^{]*)\{ ?([^\s;}]+)([^;}]*)(?:;([^}]*))?\}")
_DECLARED = re.compile(rf"\(reg:({'|'.join(get_args(Mode))}) ({_DIGITS})(?: \[([^\]]*)\])?\)")
_PSEUDO = re.compile(rf"r({_DIGITS})")
_NUMBER = re.compile(rf"-?{_DIGITS}")
_SYMBOL = re.compile(rf"(?:(high|low|call16):)?([^\s\d+:,-][^\s+:,-]*)([-+]{_DIGITS})?")
_KINDS = ("call", "helper", "tail", "return")
_NOTES = (*_KINDS, "uses", "sets", "clobbers", "split", "equals", "roles", "text")
_MEMORY_NOTES = {name.removeprefix("is_"): name for name in Memory._fields}

Numbered = tuple[Origin, str]


def parse(
    text: str, backend: Backend, file: str = "<rtl>", outdated: Container[int] = ()
) -> list[Function]:
    """The functions in a dump. An insn's origin is its line.

    On the `outdated` lines the braces have been changed, and the meaning has not followed.
    """
    groups: list[list[Numbered]] = []
    for number, line in enumerate(text.splitlines(), 1):
        if code := _code(line):
            numbered = Origin(file, number, len(line) - len(line.lstrip()) + 1), line
            if _FUNCTION.fullmatch(code):
                groups.append([])
            elif not groups:
                raise _error(numbered, "expected ';; Function NAME'")
            groups[-1].append(numbered)
    return [_Reader(lines, backend, outdated).read() for lines in groups]


def _code(line: str) -> str:
    return " ".join(line.partition("//")[0].split())


def _error(line: Numbered, message: str) -> CompileError:
    return CompileError(Diagnostic(line[0], "error", message, line[1]))


class _Reader:
    def __init__(self, lines: list[Numbered], backend: Backend, outdated: Container[int]) -> None:
        self.line, *self.body = lines
        self.outdated = outdated
        self.isa = backend.isa
        self.fn = Function(_code(self.line[1]).split()[-1], backend, self.line[0])
        self.blocks: dict[str, Block] = {}
        self.pseudos: dict[int, Pseudo] = {}

    def read(self) -> Function:
        fn = self.fn
        self.declare()
        for line in self.body:
            self.line, code = line, _code(line[1])
            if found := _FRAME.fullmatch(code):
                fn.frame[found[1]] = FrameObject(int(found[2]), int(found[3]))
            elif found := _SETTING.fullmatch(code):
                setattr(fn, found[1], (bool if found[1] == "has_alloca" else int)(int(found[2])))
            elif found := _LABEL.fullmatch(code):
                fn.blocks.append(block := self.blocks[found[1]])
                block.is_cold, block.table = bool(found[2]), found[4] or ""
                block.successors = [self.block(label) for label in (found[3] or "").split()]
                block.weights = [float(count) for count in (found[5] or "").split()]
            elif not (found := _INSN.fullmatch(code)):
                raise self.error("expected a label, or an insn with its row and operands in braces")
            elif not fn.blocks:
                raise self.error("an insn must follow a label")
            else:
                fn.blocks[-1].insns.append(self.insn(*found.groups("")))
        if not fn.blocks:
            raise self.error(f"'{fn.name}' has no blocks")
        self.find_plain_constants()
        fn.next_pseudo = max(self.pseudos, default=FIRST_PSEUDO - 1) + 1
        numbers = (label.rpartition("_")[2] for label in self.blocks)
        fn.last_block_number = max((int(n) for n in numbers if _NUMBER.fullmatch(n)), default=0)
        return fn

    def error(self, message: str, word: str = "", after: bool = False) -> CompileError:
        """The caret goes at or after a word, which is looked for in the braces first."""
        origin, text = self.line
        at = max(text.find(word, max(text.find("{"), 0)), -1) if word else -1
        column = at + 1 + after * len(word) if at >= 0 else origin.column
        return _error((origin._replace(column=column), text), message)

    def declare(self) -> None:
        """Find the labels and the pseudos' modes first, since a use may come earlier."""
        for line in self.body:
            code = _code(line[1])
            if found := _LABEL.fullmatch(code):
                if found[1] in self.blocks:
                    raise _error(line, f"there is already a block '{found[1]}'")
                self.blocks[found[1]] = Block(found[1])
            for mode, number, name in _DECLARED.findall(code):
                bank: Bank = "float" if mode[1] == "F" else "int"
                self.pseudos.setdefault(int(number), Pseudo(int(number), bank, name, mode))

    def block(self, label: str) -> Block:
        if label not in self.blocks:
            raise self.error(
                f"there is no block '{label}'{did_you_mean(label, self.blocks)}", label
            )
        return self.blocks[label]

    def insn(self, meaning: str, mnemonic: str, operands: str, notes_text: str) -> Insn:
        notes = dict(note.strip().partition("=")[::2] for note in notes_text.split(";") if note)
        rows = [self.asm(notes)] if mnemonic == "asm" else self.isa.named(mnemonic)
        row, values = self.row(mnemonic, rows, operands.replace(",", " ").split())
        for name in notes.keys() - {*_NOTES, *_MEMORY_NOTES}:
            hint = did_you_mean(name, [*_NOTES, *_MEMORY_NOTES])
            raise self.error(f"unknown note '{name}'{hint}", name)
        known = {
            field: notes[name] or True for name, field in _MEMORY_NOTES.items() if name in notes
        }
        insn = Insn(row, values, self.line[0], Memory(**known), self.linkage(notes))  # type: ignore[arg-type]
        if insn.linkage and not insn.shape.jumps:
            raise self.error(f"'{mnemonic}' does not jump, so it is no {insn.linkage.kind}")
        insn.is_move = is_move(self.fn, insn)
        if "split" in notes:
            self.fn.splits.add(insn)
        if "equals" in notes and insn.defs:
            self.fn.constants[insn.defs[0]] = self.constant(notes["equals"])
        is_claimed = meaning and self.line[0].line not in self.outdated
        if is_claimed and meaning.strip() != (true := meaning_text(insn, self.isa)):
            raise self.error(
                f"the meaning disagrees with the braces, which say {true}; "
                "change what is in the braces, and leave the meaning out"
            )
        return insn

    def asm(self, notes: dict[str, str]) -> Row:
        roles = notes.get("roles", "").replace(",", " ").split()
        if not all(re.fullmatch(r"([=+]&?)?[rf]", role) for role in roles):
            raise self.error("the roles of an asm are such as r, =f and +&r")
        text = unquote(notes.get("text", "").translate(str.maketrans("<>~", "{} ")))
        return asm_row(text, tuple(roles), self.registers(notes, "clobbers"))

    def row(
        self, mnemonic: str, rows: list[Row], words: list[str]
    ) -> tuple[Row, dict[str, Operand]]:
        """Rows may share a mnemonic, and differ in taking a register or a number."""
        if not rows:
            hint = did_you_mean(mnemonic, self.isa.rows_by_mnemonic)
            raise self.error(f"{self.isa.name} has no instruction '{mnemonic}'{hint}", mnemonic)
        for row in rows:
            if len(words) == len(row.operands):
                values = list(map(self.operand, words, row.operands.values()))
                operands = {
                    n: v for n, v in zip(row.operands, values, strict=True) if v is not None
                }
                if len(operands) == len(words) and row.allows(operands):
                    return row, operands
        raise self.error(f"the operands do not fit {forms(rows)}", f"{mnemonic} ", after=True)

    def operand(self, word: str, field: Field) -> Operand | None:
        if not field.bank:
            value = self.immediate(word)
            return value if value is not None and fits(value, field) else None
        if (found := _PSEUDO.fullmatch(word)) and (number := int(found[1])) >= FIRST_PSEUDO:
            mode: Mode = "DF" if field.bank == "float" else "DI"
            pseudo = self.pseudos.setdefault(number, Pseudo(number, field.bank, "", mode))
            return pseudo if pseudo.bank == field.bank else None
        reg = self.isa.registers_by_name.get(word)
        return reg if reg and reg.number in field.values else None

    def immediate(self, word: str) -> int | Sym | None:
        if _NUMBER.fullmatch(word):
            return int(word)
        if not (found := _SYMBOL.fullmatch(word)):
            return None
        symbol = Sym(found[2], int(found[3] or 0), found[1] or "")
        if is_in_frame(symbol) and symbol.name not in (*self.fn.frame, INCOMING, ABOVE_OUTGOING):
            raise self.error(f"there is no '{symbol.name}' in the frame", symbol.name)
        return symbol

    def constant(self, text: str) -> Expr:
        code, _, address = text.partition(":")
        value = self.immediate(address if code in MEMORY_SIZES else text)
        if value is None:
            raise self.error(f"'{text}' is no constant")
        return op(code, value) if code in MEMORY_SIZES else value

    def registers(self, notes: dict[str, str], role: str) -> tuple[Reg, ...]:
        names = notes.get(role, "").replace(",", " ").split()
        for name in set(names) - self.isa.registers_by_name.keys():
            raise self.error(f"{self.isa.name} has no register '{name}'", name)
        return tuple(map(self.isa.register, names))

    def linkage(self, notes: dict[str, str]) -> Linkage | None:
        registers = partial(self.registers, notes)
        kind = next(filter(notes.__contains__, _KINDS), None)
        clobbers = self.fn.backend.clobbered_by_calls if kind == "call" else registers("clobbers")
        return kind and Linkage(kind, registers("uses"), registers("sets"), clobbers)  # type: ignore[arg-type, return-value]

    def find_plain_constants(self) -> None:
        """A pseudo that is only ever set to one of its insn's operands needs no note to say so."""
        times_set = Counter(reg for insn in self.fn.insns() for reg in insn.defs)
        for insn in self.fn.insns():
            dest = insn.defs[0] if len(insn.defs) == 1 else None
            if isinstance(dest, Pseudo) and times_set[dest] == 1:
                computed = [effect.value for effect in effects_of(insn, self.isa)]
                for value in insn.operands.values():
                    is_high = isinstance(value, Sym) and value.part == "high"
                    if is_high or (isinstance(value, int) and [value] == computed):
                        self.fn.constants.setdefault(dest, value)

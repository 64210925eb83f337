"""From the text of one instruction or macro to words.

Operands are read without regard to the mnemonic. Their shape, such as "r,n(r)", then picks the
rows and macros that could take them, and the first that does wins.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from isalab.binary.dialect import Dialect, Macro, Relocation
from isalab.binary.syntax import AssemblyError, Expression, parse_expression, split_list
from isalab.diagnostics import did_you_mean
from isalab.isa.expr import Reg
from isalab.isa.table import OPERAND_NAME, EncodingError, Operand, Row


class Symbolic(NamedTuple):
    """An operand that is not a plain number."""

    text: str  # without the operator
    expression: Expression
    operator: str = ""  # a key of `Dialect.relocations`


Value = Reg | int | Symbolic
Constants = Callable[[Symbolic], int | None]


class Word(NamedTuple):
    bits: int
    delay_slots: int
    fixup: tuple[Relocation, Symbolic] | None  # what is still to be filled in
    uses_temporary: bool = False  # a macro chose the assembler's own register, $at


class _Form(NamedTuple):
    syntax: str
    shape: str
    places: list[str | Value]  # an operand's name, or the value that must stand there
    action: Row | Macro


_LETTERS = {"int": "r", "float": "f", "special": "c", None: "n"}
_REGISTER = re.compile(r"\$[a-z0-9]\w*")
_BASE = re.compile(rf"\(\s*{_REGISTER.pattern}(\s*,\s*{_REGISTER.pattern})?\s*\)$")
_OPERATOR = re.compile(r"(%\w+)\s*(\(.*\)(?:\s*[-+].*)?)")
_SUFFIX = re.compile(r"![a-z_]\w*(?:![0-9]+)?$")
_MEMORY = re.compile(r"(.*)\((\w+)(?:,(\w+))?\)")


class Encoder:
    """Reads the instructions of one dialect. It remembers what it can from file to file."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect, self.isa = dialect, dialect.isa
        self.macros: dict[str, list[tuple[str, Macro]]] = {}
        for syntax, macro in dialect.macros.items():
            self.macros.setdefault(syntax.partition(" ")[0], []).append((syntax, macro))
        self._forms: dict[str, list[_Form]] = {}
        self._operand = lru_cache(1 << 15)(self._read_operand)
        # Whole lines that hold one instruction and no symbol: bytes, delay slots and column.
        self.known_lines: dict[str, tuple[bytes, int, int]] = {}
        self.nop = self.encode("nop", "", lambda _: None)[0].bits.to_bytes(4, "little")

    def _register(self, name: str) -> Reg:
        if name not in self.isa.registers_by_name:
            raise AssemblyError(f"{self.isa.name} has no register '{name}'", name)
        return self.isa.register(name)

    def names_temporary(self, operands: str) -> bool:
        return self._register("$at") in map(
            self.isa.registers_by_name.get, _REGISTER.findall(operands)
        )

    def _read_operand(self, text: str) -> tuple[str, tuple[Value, ...]]:
        if base := _BASE.search(text):
            shape, values = self._read_operand(text[: base.start()].rstrip() or "0")
            registers = [self._register(name) for name in _REGISTER.findall(base[0])]
            letters = "".join(_LETTERS[register.bank] for register in registers)
            return f"{shape}({letters})", (*values, *registers)
        if _REGISTER.fullmatch(text):
            register = self._register(text)
            return _LETTERS[register.bank], (register,)
        if call := _OPERATOR.fullmatch(text):
            return "n", (self._with_operator(call[2], call[1]),)
        if not text:
            raise AssemblyError("an operand is missing")
        expression = parse_expression(text)
        return "n", (expression if isinstance(expression, int) else Symbolic(text, expression),)

    def _with_operator(self, text: str, operator: str) -> Symbolic:
        if operator not in self.dialect.relocations:
            names = self.dialect.relocations
            known = ", ".join(name for name in names if name[0] in "%!" and "(" not in name)
            raise AssemblyError(f"'{operator}' is not supported; there are {known}", operator)
        return Symbolic(text, parse_expression(text), operator)

    def _form(self, syntax: str, action: Row | Macro) -> _Form:
        def letter(name: str) -> str:
            if isinstance(action, Row):
                return _LETTERS[action.operands[name].bank]
            return name[0] if name.startswith(("r", "f", "cc")) else "n"

        shapes, places = [], list[str | Value]()
        for text in split_list(syntax.partition(" ")[2]):
            memory = _MEMORY.fullmatch(text)
            letters = []
            for part in [p for p in memory.groups() if p is not None] if memory else [text]:
                if OPERAND_NAME.fullmatch(part):
                    shape, place = letter(part), list[str | Value]([part])
                else:
                    shape, literal = self._operand(part or "0")
                    place = list(literal)
                letters.append(shape)
                places += place
            shapes.append(f"{letters[0]}({''.join(letters[1:])})" if memory else letters[0])
        return _Form(syntax, ",".join(shapes), places, action)

    def _forms_of(self, mnemonic: str) -> list[_Form]:
        if mnemonic not in self._forms:
            name = mnemonic.lower()
            forms = [self._form(row.syntax, row) for row in self.isa.named(name)]
            forms += [self._form(*macro) for macro in self.macros.get(name, [])]
            if not forms:
                hint = did_you_mean(name, [*self.isa.rows_by_mnemonic, *self.macros])
                raise AssemblyError(f"{self.isa.name} has no instruction '{mnemonic}'{hint}")
            self._forms[mnemonic] = forms
        return self._forms[mnemonic]

    def _read_operands(self, text: str, constant: Constants) -> tuple[str, list[Value]]:
        suffix = _SUFFIX.search(text) if "!" in text else None
        shapes, values = [], list[Value]()
        for piece in split_list(text[: suffix.start()] if suffix else text):
            shape, parts = self._operand(piece)
            shapes.append(shape)
            values += parts
        for index, value in enumerate(values):
            if suffix and not isinstance(value, Reg):
                values[index], suffix = self._with_operator(_spell(value), suffix[0]), None
            elif isinstance(value, Symbolic) and not value.operator:
                known = constant(value)
                values[index] = value if known is None else known
        if suffix:
            raise AssemblyError(f"'{suffix[0]}' needs an address to apply to", suffix[0])
        return ",".join(shapes), values

    def encode(self, mnemonic: str, text: str, constant: Constants) -> list[Word]:
        """`constant` gives the value of an expression, or None if it is an address."""
        forms = self._forms_of(mnemonic)
        shape, values = self._read_operands(text, constant)
        refusal = None
        for form in forms:
            if form.shape != shape or (operands := _match(form, values)) is None:
                continue
            try:
                if isinstance(form.action, Row):
                    return [self._encode_row(form.action, operands)]
                return self._expand(form.action, operands)
            except EncodingError as error:
                refusal = refusal or error
        if refusal:
            numbers = [piece for piece in split_list(text) if not _REGISTER.fullmatch(piece)]
            raise AssemblyError(str(refusal), numbers[0] if len(numbers) == 1 else text)
        expected = " or ".join(f"'{form.syntax}'" for form in forms)
        raise AssemblyError(f"these operands do not suit {expected}", text)

    def _encode_row(self, row: Row, operands: dict[str, Value]) -> Word:
        known: dict[str, Reg | int] = {}
        fixup = None
        for name, field in row.operands.items():
            value = operands[name]
            if isinstance(value, Symbolic) or field.is_target:
                assert not isinstance(value, Reg)
                address = Symbolic(str(value), value) if isinstance(value, int) else value
                fixup = self._relocation(field, address), address
                value = 4 if field.kind == "b" else 0  # either way, a field of zeros
            known[name] = value
        return Word(row.encode(known, 0), row.delay_slots, fixup)

    def _relocation(self, field: Operand, value: Symbolic) -> Relocation:
        if field.is_target and not value.operator:
            return self.dialect.relocations[field.kind]
        if value.operator and field.place(-1) == 0xFFFF and not field.is_target:
            return self.dialect.relocations[value.operator]
        if value.operator:
            raise EncodingError(f"'{value.operator}' needs a 16-bit immediate field")
        raise EncodingError(f"'{value.text}' is not a constant, and this operand must be one")

    def _expand(self, macro: Macro, operands: dict[str, Value]) -> list[Word]:
        texts = {name: _spell(value) for name, value in operands.items()}
        if isinstance(macro, str):
            expansion = OPERAND_NAME.sub(lambda name: texts.get(name[0], name[0]), macro)
        else:
            expansion = macro(*(v if isinstance(v, int) else texts[n] for n, v in operands.items()))
        words = []
        for instruction in expansion.split("; "):
            mnemonic, _, text = instruction.partition(" ")
            try:
                inner = self.encode(mnemonic, text, lambda _: None)
            except AssemblyError as error:
                raise EncodingError(str(error)) from None
            words += [w._replace(uses_temporary=True) for w in inner] if "$at" in text else inner
        return words


def _match(form: _Form, values: list[Value]) -> dict[str, Value] | None:
    operands = {}
    for place, value in zip(form.places, values, strict=True):
        if isinstance(place, str):
            operands[place] = value
        elif place != value:
            return None
    return operands


def _spell(value: Value) -> str:
    if isinstance(value, Symbolic):
        if value.operator.startswith("!"):
            raise EncodingError(f"'{value.operator}' needs a plain instruction, not a macro")
        return value.operator + value.text
    return value.name if isinstance(value, Reg) else str(value)


encoder_for = lru_cache(maxsize=8)(Encoder)

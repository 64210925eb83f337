"""Where an instruction goes among the 2**32 words: its format, its codes, and what is in the way.

Two rows clash if some word fits both, which is when they agree in every bit that both fix.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import NamedTuple, NoReturn

from isalab.diagnostics import InputError, did_you_mean
from isalab.isa.table import OPERAND_NAME, Format, InstructionSet, Row
from isalab.targets.invention.instruction import Instruction

OPCODES = range(64)
MOST_CODES_TRIED = 1024
_FIELD = re.compile(
    r"(?:[a-z]\w*|_):(?:[rf]5(?:=31)?|s\d\d?(?:\*[1-9]\d{0,4})?|[ux]?\d\d?(?:\+\d{1,9})?)"
)
_HOW = "give a format and its codes, as in 'NAME op=0x10 fn=0x0e', or 'like' and an instruction"


class Slot(NamedTuple):
    """Some bits of a format, and the fields that name them."""

    names: list[str]
    low: int
    width: int

    @property
    def bits(self) -> str:
        return f"{self.low + self.width - 1}-{self.low}" if self.width > 1 else str(self.low)

    def of(self, word: int) -> int:
        return word >> self.low & (1 << self.width) - 1


def slots(format: Format) -> Iterator[Slot]:
    low = 32
    for text in format.layout.split():
        width = int(re.findall(r":[a-z]?(\d+)", text)[0])
        low -= width
        yield Slot(re.findall(r"(\w+):", text), low, width)


def free_opcodes(isa: InstructionSet) -> list[int]:
    """The values of the top six bits that no instruction has."""
    return sorted(set(OPCODES) - {row.match >> 26 for row in isa.rows})


def as_runs(numbers: Iterable[int]) -> str:
    """Such as "0x07, 0x0d-0x0f"."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda p: p[1] - p[0]))
    return ", ".join(f"{r[0]:#04x}" + (f"-{r[-1]:#04x}" if r[1:] else "") for r in runs) or "none"


def rivals(row: Row, rows: Iterable[Row]) -> Iterator[Row]:
    return (each for each in rows if not (each.match ^ row.match) & each.mask & row.mask)


def with_codes(row: Row, **codes: int) -> Row:
    return replace(row, encoding=row.encoding.format(**row.encoding.fixed | codes))


def _outwards(start: int, width: int) -> Iterator[int]:
    near = (start + sign * step for step in range(1 << width) for sign in (1, -1)[: step + 1])
    return islice((code for code in near if 0 <= code < 1 << width), MOST_CODES_TRIED)


def _bit_string(row: Row, shape: Sequence[Slot]) -> str:
    marks = "".join(str(row.match >> n & 1) if row.mask >> n & 1 else "." for n in range(32))
    return " ".join(marks[slot.low :][: slot.width][::-1] for slot in shape)


class Placement:
    """Reads one instruction's encoding, and finds it a place among an instruction set's rows."""

    def __init__(
        self, given: Instruction, syntax: str, isa: InstructionSet, formats: Mapping[str, Format]
    ) -> None:
        self.given, self.isa, self.formats = given, isa, formats
        self.operands = OPERAND_NAME.findall(syntax.partition(" ")[2])
        self.codes: dict[str, int] = {}  # those that the user insists on
        self.model: Row | None = None
        text = re.sub(r"\s*=\s*", "=", given.encoding)
        words = re.findall(r"[^\s,()]+", text)
        settings = [word for word in words if "=" in word and ":" not in word]
        self.format = self._format([word for word in words if word not in settings])
        self._check_operands()
        for setting in settings:
            self._set(*setting.split("=", 1))
        inherited: dict[str, int] = self.model.encoding.fixed if self.model else {}
        taken = sum(self.format.fields[name].place(-1) for name in self.operands)
        kept = {n: v for n, v in inherited.items() if not self.format.fields[n].place(-1) & taken}
        self.wanted = Row(syntax, self.format(**kept | self.codes), "alu", "")

    def _refuse(self, why: str, word: str = "") -> NoReturn:
        self.given.refuse("encoding", why, self.given.encoding.find(word) if word else -1)

    def _has_operands(self, format: Format) -> bool:
        return format.fields.keys() >= set(self.operands)

    def _format(self, words: list[str]) -> Format:
        match words:
            case []:
                return self._default_format()
            case ["like", name]:
                if not (rows := self.isa.named(name)):
                    hint = did_you_mean(name, self.isa.rows_by_mnemonic)
                    self._refuse(f"{self.isa.name} has no instruction '{name}'{hint}", name)
                self.model = max(rows, key=lambda row: self._has_operands(row.encoding.format))
                return self.model.encoding.format
            case [first, *_] if ":" in first:
                return self._own_format(words)
            case [name] if name in self.formats:
                return self.formats[name]
            case [name] if name.isidentifier() and name != "like":
                hint = did_you_mean(name, self.formats)
                if not hint and self.isa.named(name):
                    hint = f"; did you mean 'like {name}'?"
                hint = hint or f"; it has {', '.join(self.formats)}"
                self._refuse(f"{self.isa.name} has no format '{name}'{hint}", name)
        self._refuse(_HOW)

    def _default_format(self) -> Format:
        for format in filter(self._has_operands, self.formats.values()):
            return format
        listed = "".join(f"\n    {name:11}{each.layout}" for name, each in self.formats.items())
        why = f"no format of {self.isa.name} has fields named {', '.join(self.operands)}"
        self.given.refuse("syntax", f"{why}; name the operands after those of one of these{listed}")

    def _own_format(self, words: list[str]) -> Format:
        fields = [field for word in words for field in word.split("|")]
        for field in fields:
            if not _FIELD.fullmatch(field):
                kinds = "a register (ra:r5, fa:f5), a number (imm:s9, lit:u8) or a code (fn:6)"
                self._refuse(f"'{field}' is no field; a field is {kinds}", field)
        for name, count in Counter(field.partition(":")[0] for field in fields).items():
            if count > 1 and name != "_":
                self._refuse(f"{count} fields are named '{name}'", f"{name}:")
        if words[0] != "op:6":
            self._refuse("every format starts with the opcode, 'op:6'", words[0])
        widths = [set(re.findall(r":[a-z]?(\d+)", word)) for word in words]
        for word, width in zip(words, widths, strict=True):
            if len(width) > 1:
                self._refuse("fields that share their bits must be equally wide", word)
        if (total := sum(int(min(width)) for width in widths)) != 32:
            self._refuse(f"the fields take {total} bits, and an instruction has 32")
        try:
            return Format(" ".join(words))
        except InputError as error:
            self._refuse(str(error))

    def _check_operands(self) -> None:
        fields, syntax = self.format.fields, self.given.syntax
        used: dict[int, str] = {}
        for name in self.operands:
            at = [found.start() for found in re.finditer(rf"\b{name}\b", syntax)][-1]
            field, why = fields.get(name), ""
            if not field:
                others = [key for key, each in self.formats.items() if self._has_operands(each)]
                hint = f"; the format {others[0]} has all these operands" if others else ""
                why = f"'{name}' is no field of its format, '{self.format.layout}'{hint}"
            elif name == "op":
                why = "the opcode cannot be an operand"
            elif field.is_target or field.bank == "special" or field.counted_from:
                why = f"'{name}' must be an integer or floating register, or a plain number"
            elif (other := used.setdefault(field.ones, name)) != name:
                why = f"'{name}' and '{other}' are the same bits of the format"
            if why:
                self.given.refuse("syntax", why, at)

    def _set(self, name: str, text: str) -> None:
        fields = self.format.fields
        if name not in fields:
            self._refuse(f"'{name}' is no field of the format '{self.format.layout}'", name)
        for other in [*self.operands, *self.codes]:
            if fields[other].ones & fields[name].ones:
                holds = "the operand" if other in self.operands else "a value for"
                self._refuse(f"the bits of '{name}' hold {holds} '{other}' already", name)
        try:
            value = int(text, 0)
        except ValueError:
            self._refuse(f"'{text}' is no number; write it as 14, 0x0e or 0b1110", f"={text}")
        width = fields[name].width
        if not 0 <= value < 1 << width:
            holds = f"has {width} bits, which hold 0 to {(1 << width) - 1:#x}"
            self._refuse(f"{text} does not fit: '{name}' {holds}", f"={text}")
        self.codes[name] = value

    def _opcodes(self) -> list[int]:
        """The one asked for, those of instructions that look like this one, and then the rest."""
        asked = self.wanted.encoding.fixed.get("op")
        alike = [row for row in self.isa.rows if row.encoding.format.layout == self.format.layout]
        twins = [row for row in alike if set(row.operands) == set(self.operands)]
        usual = Counter(row.match >> 26 for row in twins or alike)
        free = sorted(free_opcodes(self.isa), key=lambda op: abs(op - (asked or 0)))
        shared = [op for op, _ in usual.most_common()] if self._has_function_code() else []
        return list(dict.fromkeys([*([] if asked is None else [asked]), *shared, *free, *OPCODES]))

    def _has_function_code(self) -> bool:
        return "fn" in self.format.fields and self.wanted.mask & self.format.fields["fn"].ones != 0

    def _free(self, kept: Mapping[str, int]) -> Row | None:
        """The nearest encoding that clashes with nothing, and has these codes."""
        for op in [kept["op"]] if "op" in kept else self._opcodes():
            neighbours = [row for row in self.isa.rows if row.match >> 26 == op]
            tries: Iterable[dict[str, int]] = [{}]
            if self._has_function_code() and "fn" not in kept:
                start = self.wanted.encoding.fixed.get("fn", 0)
                tries = ({"fn": fn} for fn in _outwards(start, self.format.fields["fn"].width))
            for codes in tries:
                if not any(rivals(row := with_codes(self.wanted, op=op, **codes), neighbours)):
                    return row
        return None

    def row(self) -> Row:
        """A row with the syntax and the encoding, and as yet no meaning."""
        return self._free(self.codes) or self._explain_clash()

    def spelt(self, row: Row) -> str:
        """The encoding in full, so that it means the same whatever else is in the table."""
        name = next((n for n, each in self.formats.items() if each is self.format), None)
        fixed = sorted(row.encoding.fixed.items(), key=lambda f: -self.format.fields[f[0]].ones)
        return " ".join([name or self.format.layout, *(f"{n}={v:#04x}" for n, v in fixed)])

    def _explain_clash(self) -> NoReturn:
        row = with_codes(self.wanted, op=self._opcodes()[0])
        rival, *others = rivals(row, self.isa.rows)
        shape, both = list(slots(self.format)), row.mask & rival.mask
        shared = [
            f"{s.names[0]}={s.of(row.match):#04x} in bits {s.bits}"
            for s in shape
            if s.of(both) and s.names[0] in row.encoding.fixed
        ]
        more = f" and {len(others)} more" if others else ""
        pair = row, rival
        width = max(len(each.mnemonic) for each in pair)
        free = self._free({})
        self._refuse(
            "\n".join([
                f"it clashes with '{rival.syntax}'{more}: a word with {' and '.join(shared)} "
                "could be either",
                *(f"    {each.mnemonic:{width}}  {_bit_string(each, shape)}" for each in pair),
                "    (bit 31 first; a dot is a bit of an operand)",
                f"The nearest free encoding is '{self.spelt(free)}'."
                if free
                else "This format has no encoding left; one with a function code needs less room.",
            ])
        )  # fmt: skip

"""From a user's description to a row of the table, with every mistake explained on the way."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from textwrap import dedent
from typing import cast, get_args

from isalab.binary import Dialect
from isalab.diagnostics import InputError, did_you_mean
from isalab.isa.expr import GOTO, MEMORY_SIZES, PREFETCH, SYSCALL, Expr, Hole, Op, walk
from isalab.isa.meaning import MeaningError
from isalab.isa.table import OPERAND_NAME, Format, InstructionSet, Row, Timing
from isalab.rtl.ir import shape_of
from isalab.rtl.patterns import bank_of
from isalab.sim.decode import check_simulable
from isalab.targets.invention.encodings import Placement
from isalab.targets.invention.instruction import Instruction

MAX_OPERATIONS = 200
_NAME = r"\s*[a-z]\w*\s*"
_OPERAND = re.compile(rf"(?:{_NAME}|\s*)\({_NAME}(?:,{_NAME})?\)\s*|{_NAME}")
_MEMORY_CLASSES = ("load", "store", "fload", "fstore", "prefetch")
_SPECIAL_CLASSES = ("branch", "hilo", "system", *_MEMORY_CLASSES)
# The class of a meaning is that of the first of these that it has an operation of.
_CLASSES: dict[Timing, str] = {
    "fdiv64": "fdiv64", "fdiv32": "fdiv32", "fsqrt64": "fsqrt64", "fsqrt32": "fsqrt32",
    "fma": "fma", "fmul": "fmul", "fadd": "fadd fsub", "fcompare": "feq flt fle funordered",
    "fconvert": "float fix fnearest ffloor fceil", "div64": "div udiv mod umod",
    "mul": "mult smulh umulh", "count": "clz ctz popcount",
}  # fmt: skip
_FOR_FLOATS = {
    "plus": "fadd64(a, b)", "minus": "fsub64(a, b) or fneg64(a)", "mult": "fmul64(a, b)",
    "div": "fdiv64(a, b)", "lt": "flt64(a, b)", "le": "fle64(a, b)",
}  # fmt: skip


def make_row(
    given: Instruction, isa: InstructionSet, dialect: Dialect, formats: Mapping[str, Format]
) -> tuple[Row, Instruction]:
    """The row to add to `isa`, and the description again with nothing left to be chosen."""
    given = replace(given, syntax=given.syntax.strip(), meaning=dedent(given.meaning).strip())
    placement = Placement(given, _syntax(given, isa, dialect), isa, formats)
    row = replace(placement.row(), rtl=given.meaning, is_own=True, latency=given.latency or 0)
    row.registers = isa.registers
    _check_shape(given, row, isa)
    _check_meaning(given, row)
    row.timing = _timing(given, row)
    try:
        check_simulable(row, isa)
    except InputError as error:
        given.refuse("meaning", str(error).removeprefix("error: "))
    return row, replace(given, syntax=row.syntax, encoding=placement.spelt(row))


def _syntax(given: Instruction, isa: InstructionSet, dialect: Dialect) -> str:
    name, text = given.mnemonic, given.syntax
    if not re.fullmatch(r"[a-z][a-z0-9_.]{0,31}", name):
        rule = "up to 32 lower-case letters, digits, '_' and '.', as in 'mymul ra,rb,rc'"
        given.refuse("syntax", f"it starts with a name of {rule}", 0)
    macros = [syntax for syntax in [*dialect.macros, "asm"] if syntax.split()[0] == name]
    for taken in [*(row.syntax for row in isa.built_in.named(name)), *macros]:
        given.refuse("syntax", f"the name is taken: {isa.name} has '{taken}'; choose another", 0)
    at = len(name)
    while at < len(text):
        found = _OPERAND.match(text, at)
        if not found or text[found.end() :][:1] not in ("", ",") or text[found.end() :] == ",":
            forms = "fields' names between commas; an address is as 'disp(rb)' or '(rb,ra)'"
            given.refuse("syntax", f"the operands are {forms}", found.end() if found else at)
        at = found.end() + 1
    seen = set()
    for found in OPERAND_NAME.finditer(text, len(name)):
        if found[0] in seen:
            given.refuse("syntax", f"'{found[0]}' is an operand twice", found.start())
        seen.add(found[0])
    return f"{name} {''.join(text[len(name) :].split())}".rstrip()


def _check_shape(given: Instruction, row: Row, isa: InstructionSet) -> None:
    """The assembler knows the forms of one name apart by their kinds of operand."""

    def shape(row: Row) -> str:
        return OPERAND_NAME.sub(lambda name: str(row.operands[name[0]].bank), row.pattern)

    for other in isa.named(row.mnemonic):
        if shape(other) == shape(row):
            why = f"the name is taken by your '{other.syntax}', which has the same kinds of operand"
            given.refuse("syntax", why, 0)
    for found in re.finditer(r"\((.*?)\)", row.pattern):
        for name in found[1].split(","):
            if not row.operands[name].bank:
                why = f"only registers stand in parentheses; write '{name}(...)'"
                given.refuse("syntax", why, given.syntax.rfind(name))


def _size(expr: Expr, known: dict[int, int]) -> int:
    """Its operations. A named part is counted at each use, but looked at once."""
    if isinstance(expr, Op) and id(expr) not in known:
        known[id(expr)] = 1 + sum(_size(arg, known) for arg in expr.args)
    return known.get(id(expr), 0)


def _parts(row: Row) -> Iterator[Expr]:
    return (part for effect in row.effects for expr in effect for part in walk(expr))


def _check_meaning(given: Instruction, row: Row) -> None:
    too_large = f"it is larger than the limit of {MAX_OPERATIONS} operations"
    try:
        size = sum(_size(expr, {}) for effect in row.effects for expr in effect)
    except MeaningError as error:
        at = sum(map(len, row.rtl.splitlines(True)[: error.line - 1])) + max(error.column - 1, 0)
        operands = f" (the operands are {', '.join(row.operands) or 'none'})"
        given.refuse("meaning", error.reason + operands * error.reason.startswith("'"), at)
    except (RecursionError, MemoryError):  # Python's parser gives up so on deep nesting
        given.refuse("meaning", too_large)
    if size > MAX_OPERATIONS:
        given.refuse("meaning", too_large)
    if not row.effects:
        given.refuse("meaning", "it has no effect; write one as in 'rc = ra + rb'")
    for why, word in _faults(row):
        found = re.search(rf"\b{word}\b", row.rtl)
        given.refuse("meaning", why, found.start() if word and found else -1)


def _faults(row: Row) -> Iterator[tuple[str, str]]:
    """What is wrong with a meaning that parses, and the word to point at."""
    always = [dest for dest, _, when in row.effects if when == 1]
    for dest, _, _ in row.effects:
        name = getattr(dest, "name", "")
        if dest in (GOTO, SYSCALL):
            yield "an instruction of your own cannot branch or call the system", name
        if isinstance(dest, Hole) and name in row.operands and not row.operands[name].bank:
            yield f"'{name}' is a number in the instruction, so it cannot be set", name
        if always.count(dest) > 1:
            why = "all effects happen at once; give the first value a name of its own"
            yield f"{f'{name!r}' if name else 'one place'} is set twice, and {why}", name
    parts = list(_parts(row))
    for name in row.operands:
        if Hole(name) not in parts:
            yield f"it never uses the operand '{name}'", ""

    def is_float(expr: Expr) -> bool:
        if isinstance(expr, Hole) and expr.name in row.operands:
            return row.operands[expr.name].bank == "float"
        return isinstance(expr, Op) and expr.code != "fix64" and bank_of(expr) == "float"

    for part in parts:
        if isinstance(part, Op) and part.code in _FOR_FLOATS and any(map(is_float, part.args)):
            advice = f"for doubles write {_FOR_FLOATS[part.code]}, and for floats the same with 32"
            yield f"+, -, *, <, min, max and abs work on integers; {advice}", ""


def _timing(given: Instruction, row: Row) -> Timing:
    usual = _usual_timing(row)
    if not given.timing or given.timing == usual:
        return usual
    if usual in _MEMORY_CLASSES:
        given.refuse("timing", f"it reaches memory, so its class is '{usual}'")
    classes = [name for name in get_args(Timing) if not name.endswith(_SPECIAL_CLASSES)]
    if given.timing not in classes:
        hint = did_you_mean(given.timing, classes) or f"; there are {', '.join(classes)}"
        given.refuse("timing", f"'{given.timing}' is no class of arithmetic{hint}")
    return cast(Timing, given.timing)


def _usual_timing(row: Row) -> Timing:
    shape, banks = shape_of(row), {operand.bank for operand in row.operands.values()}
    if shape.stores:
        return "fstore" if "float" in banks else "store"
    if shape.loads:
        return "fload" if "float" in banks else "load"
    if any(effect.dest == PREFETCH for effect in row.effects):
        return "prefetch"
    codes = _codes(_parts(row))
    for timing, starts in _CLASSES.items():
        if any(code.startswith(tuple(starts.split())) for code in codes):
            return "fma" if timing == "fmul" and codes & {"fadd32", "fadd64"} else timing
    if "float" in banks:
        return "transfer" if "int" in banks else "fmove"
    return "alu"


def _codes(parts: Iterable[Expr]) -> set[str]:
    """A product with a constant needs no multiplier."""
    return {
        part.code
        for part in parts
        if isinstance(part, Op) and part.code not in MEMORY_SIZES
        if part.code != "mult" or not any(isinstance(arg, int) for arg in part.args)
    }

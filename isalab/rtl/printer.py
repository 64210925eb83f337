"""RTL as text: each insn's meaning as GCC would print it, then the row and its operands.

    (set (reg:SI 98 [sum]) (sign_extend:SI (plus (reg:SI 97) (const_int 1)))) {addw r97,1,r98}

Working out a meaning is slow, and the explorer prints every stage. So it is done once for each
form of insn, with blanks where the registers and symbols go, and an insn that a pass leaves alone
keeps its line.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from urllib.parse import quote
from weakref import WeakKeyDictionary

from isalab.isa.evaluate import instantiate
from isalab.isa.expr import GOTO, Effect, Expr, Hole, Op, Reg, Sym, op
from isalab.isa.table import InstructionSet, Row
from isalab.isa.table import Operand as Field
from isalab.listing import Line
from isalab.rtl.asm_row import AsmRow
from isalab.rtl.ir import Block, Function, Insn, Linkage, Memory, Operand, Pseudo, is_in_frame

_GCC_NAMES = {
    "mem8": "mem:QI", "mem16": "mem:HI", "mem32": "mem:SI", "mem64": "mem:DI", "memf32": "mem:SF",
    "sext8": "sign_extend:QI", "sext16": "sign_extend:HI", "sext32": "sign_extend:SI",
    "zext32": "zero_extend:SI",
} | {
    f"{ours}{bits}": f"{theirs}:{mode}"
    for bits, mode in [(32, "SF"), (64, "DF")]
    for ours, theirs in [
        ("fadd", "plus"), ("fsub", "minus"), ("fmul", "mult"), ("fdiv", "div"), ("fneg", "neg"),
        ("fabs", "abs"), ("fsqrt", "sqrt"), ("feq", "eq"), ("flt", "lt"), ("fle", "le"),
        ("float", "float"),
    ]
}  # fmt: skip
_BLANKS = [Reg(-1, "special", f"{{{index}}}") for index in range(8)]  # one for each operand
_PRINTED: WeakKeyDictionary[Function, dict[Insn, tuple[object, Line]]] = WeakKeyDictionary()


def expression_text(expr: Expr) -> str:
    if isinstance(expr, Op):
        name = _GCC_NAMES.get(expr.code, expr.code)
        return f"({name} {' '.join([expression_text(arg) for arg in expr.args])})"
    if isinstance(expr, Pseudo):
        return f"(reg:{expr.mode} {expr.number}{f' [{expr.name}]' if expr.name else ''})"
    if isinstance(expr, Reg):
        return f"(reg {expr.name})" if expr.number >= 0 else expr.name
    if isinstance(expr, Sym):
        kind = "frame_offset" if is_in_frame(expr) else expr.part or "symbol_ref"
        return f"({kind} {_sum(expr)})"
    return f"({expr.name})" if isinstance(expr, Hole) else f"(const_int {expr})"


def _sum(symbol: Sym) -> str:
    return f"{symbol.name}{symbol.offset:+}" if symbol.offset else symbol.name


def effects_of(insn: Insn, isa: InstructionSet) -> list[Effect]:
    """What an insn does, with its own address left open."""
    for value in insn.operands.values():
        if isinstance(value, Sym) and value.part == "high":
            # The row shifts the field into place, and `high` already stands for the shifted value.
            return [Effect(insn.defs[0], op("plus", insn.uses[0], value) if insn.uses else value)]
    return instantiate(insn.row.effects, {**insn.operands}, Hole("pc"), isa)  # type: ignore[arg-type]


def _effect_text(effect: Effect) -> str:
    dest, value, when = effect
    place = "(pc)" if dest == GOTO else expression_text(dest)
    text = f"(set {place} {expression_text(value)})"
    return text if when == 1 else f"(cond_exec {expression_text(when)} {text})"


@lru_cache(maxsize=4096)
def _meaning_form(row: Row, fixed: tuple[Expr, ...], kind: str, isa: InstructionSet) -> str:
    """A meaning for `str.format`. Each of `fixed` is an operand, or the blank that it will fill."""
    operands = dict(zip(row.operands, fixed, strict=True))
    effects = instantiate(row.effects, operands, Hole("pc"), isa)  # type: ignore[arg-type]
    if kind == "return":
        return "(return)"
    if kind:
        return f"(call {next(expression_text(e.value) for e in effects if e.dest == GOTO)})"
    texts = [_effect_text(effect) for effect in effects]
    return texts[0] if len(texts) == 1 else f"(parallel {' '.join(texts)})" if texts else "(nop)"


def meaning_text(insn: Insn, isa: InstructionSet) -> str:
    if isinstance(insn.row, AsmRow):
        parts = [f"(set {expression_text(reg)})" for reg in insn.defs]
        parts += [f"(use {expression_text(reg)})" for reg in insn.uses]
        return f"({' '.join(['asm_operands', *parts])})"
    values = list(insn.operands.values())
    fixed: list[Expr] = []
    for value in values:
        if isinstance(value, Sym) and value.part == "high":
            return _effect_text(effects_of(insn, isa)[0])
        can_simplify = isinstance(value, int) or value in isa.zero_registers
        fixed.append(value if can_simplify else _BLANKS[values.index(value)])
    form = _meaning_form(insn.row, tuple(fixed), insn.linkage.kind if insn.linkage else "", isa)
    return form.format(*map(expression_text, values))


def _operand_text(value: Operand) -> str:
    if isinstance(value, Reg):
        return f"r{value.number}" if isinstance(value, Pseudo) else value.name
    if isinstance(value, Sym):
        return f"{value.part}:{_sum(value)}" if value.part else _sum(value)
    return str(value)


def assembly_text(insn: Insn) -> str:
    """The row's name and operands, in the order of its syntax."""
    operands = ",".join([_operand_text(value) for value in insn.operands.values()])
    return f"{insn.row.mnemonic} {operands}".rstrip()


def forms(rows: Iterable[Row]) -> str:
    """The operands that some rows take, for a message."""
    texts = (f"'{r.mnemonic} {','.join(map(_described, r.operands.items()))}'" for r in rows)
    return " or ".join(texts)


def _described(operand: tuple[str, Field]) -> str:
    name, field = operand
    if field.is_target:
        return "<label>"
    return (
        f"<{field.bank} register>"
        if field.bank
        else f"<{name}: {field.values[0]} to {field.values[-1]}>"
    )


def _notes(linkage: Linkage | None, memory: Memory) -> Iterator[str]:
    if linkage:
        yield linkage.kind
        for role, regs in ("uses", linkage.uses), ("sets", linkage.defs):
            if regs:
                yield f"{role}={','.join(reg.name for reg in regs)}"
        if linkage.kind == "helper":
            yield f"clobbers={','.join(reg.name for reg in linkage.clobbers)}"
    for name, value in memory._asdict().items():
        if value:
            yield name.removeprefix("is_") if value is True else f"{name}={value}"


@lru_cache(maxsize=1024)
def _notes_text(linkage: Linkage | None, memory: Memory) -> str:
    return "".join(f"; {note}" for note in _notes(linkage, memory))


def _escaped(text: str) -> str:
    """As one word that a dump can hold: <0> for an operand, ~ for a space, and else as in a URL."""
    word = quote(text, safe="{} $(),:+=").replace("~", "%7E")
    return word.translate(str.maketrans("{} ", "<>~"))


def insn_text(insn: Insn, isa: InstructionSet, note: str = "") -> str:
    notes = _notes_text(insn.linkage, insn.memory)
    if isinstance(row := insn.row, AsmRow):
        notes += f"; roles={','.join(row.roles.values())}"
        notes += f"; clobbers={','.join(reg.name for reg in row.clobbers)}"
        notes += f"; text={_escaped(row.text)}"
    return f"{meaning_text(insn, isa)} {{{assembly_text(insn)}{notes}{note}}}"


def _note_for_allocator(insn: Insn, fn: Function) -> str:
    """What the function knows of an insn's result. GCC has such notes too, as REG_EQUIV."""
    if insn in fn.splits:
        return "; split"
    constant = fn.constants.get(insn.defs[0]) if insn.defs else None
    if constant is None or constant in insn.operands.values():  # then it goes without saying
        return ""
    if isinstance(constant, Op):
        return f"; equals={constant.code}:{_operand_text(constant.args[0])}"  # type: ignore[arg-type]
    return f"; equals={_operand_text(constant)}"  # type: ignore[arg-type]


def _label_text(block: Block) -> str:
    table = f" by {block.table}" if block.table else ""
    if any(block.weights):
        table += f" counts {' '.join(f'{weight:g}' for weight in block.weights)}"
    successors = " ".join(successor.label for successor in block.successors)
    label = f"{block.label}:{' ;; cold' * block.is_cold}"
    return f"{label} ;; goes to {successors}{table}" if successors else label


def print_function(fn: Function) -> list[Line]:
    lines = [Line(f";; Function {fn.name}", fn.origin)]
    lines += [
        Line(f";; frame {name} size {o.size} align {o.align}") for name, o in fn.frame.items()
    ]
    for name in "outgoing_size", "varargs_size", "has_alloca":
        if value := getattr(fn, name):
            lines.append(Line(f";; {name} {value:d}"))
    if fn.alignment > 4:
        lines.append(Line(f";; alignment {fn.alignment}"))
    if fn.count is not None:
        lines.append(Line(f";; count {fn.count}"))
    printed = _PRINTED.setdefault(fn, {})
    for block in fn.blocks:
        lines.append(Line(_label_text(block)))
        for insn in block.insns:
            note = _note_for_allocator(insn, fn)
            state = insn.row, insn.operands.copy(), insn.memory, insn.linkage, insn.origin, note
            if insn not in printed or printed[insn][0] != state:
                text = insn_text(insn, fn.backend.isa, note)
                printed[insn] = state, Line("  " + text, insn.origin)
            lines.append(printed[insn][1])
    return [*lines, Line("")]

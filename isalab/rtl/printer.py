"""RTL as text: each insn's meaning as GCC would print it, then the row and its operands."""

from collections.abc import Iterator

from isalab.isa.evaluate import instantiate
from isalab.isa.expr import GOTO, Effect, Expr, Hole, Op, Reg, Sym, op
from isalab.isa.table import InstructionSet
from isalab.listing import Line
from isalab.rtl.ir import UNKNOWN_MEMORY, Block, Function, Insn, Operand, Pseudo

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


def expression_text(expr: Expr) -> str:
    if isinstance(expr, Op):
        name = _GCC_NAMES.get(expr.code, expr.code)
        return f"({name} {' '.join([expression_text(arg) for arg in expr.args])})"
    if isinstance(expr, Pseudo):
        return f"(reg:{expr.mode} {expr.number}{f' [{expr.name}]' if expr.name else ''})"
    if isinstance(expr, Reg):
        return f"(reg {expr.name})"
    if isinstance(expr, Sym):
        return (
            f"({'frame_offset' if expr.name[0] == '@' else expr.part or 'symbol_ref'} {_sum(expr)})"
        )
    return f"({expr.name})" if isinstance(expr, Hole) else f"(const_int {expr})"


def _sum(symbol: Sym) -> str:
    return f"{symbol.name}{symbol.offset:+}" if symbol.offset else symbol.name


def effects_of(insn: Insn, isa: InstructionSet) -> list[Effect]:
    """What an insn does, with its own address left open."""
    operands: dict[str, Expr] = {**insn.operands}
    for name, value in insn.operands.items():
        if isinstance(value, Sym) and value.part == "high":
            # The row shifts the field into place, and `high` already stands for the shifted value.
            return [Effect(insn.defs[0], op("plus", insn.uses[0], value) if insn.uses else value)]
        operands[name] = value
    return instantiate(insn.row.effects, operands, Hole("pc"), isa)  # type: ignore[arg-type]


def _effect_text(effect: Effect) -> str:
    dest, value, when = effect
    place = "(pc)" if dest == GOTO else expression_text(dest)
    text = f"(set {place} {expression_text(value)})"
    return text if when == 1 else f"(cond_exec {expression_text(when)} {text})"


def meaning_text(insn: Insn, isa: InstructionSet) -> str:
    effects = effects_of(insn, isa)
    if insn.linkage and insn.linkage.kind == "return":
        return "(return)"
    if insn.linkage:
        return f"(call {next(expression_text(e.value) for e in effects if e.dest == GOTO)})"
    texts = [_effect_text(effect) for effect in effects]
    return texts[0] if len(texts) == 1 else f"(parallel {' '.join(texts)})" if texts else "(nop)"


def _operand_text(value: Operand) -> str:
    if isinstance(value, Pseudo):
        return f"r{value.number}"
    if isinstance(value, Sym):
        return f"{value.part}:{_sum(value)}" if value.part else _sum(value)
    return value.name if isinstance(value, Reg) else str(value)


def assembly_text(insn: Insn, isa: InstructionSet) -> str:
    """The row's name and operands, in the order of its syntax."""
    operands = ",".join([_operand_text(value) for value in insn.operands.values()])
    return f"{insn.row.mnemonic} {operands}".rstrip()


def _notes(insn: Insn) -> Iterator[str]:
    if linkage := insn.linkage:
        yield linkage.kind
        for role, regs in ("uses", linkage.uses), ("sets", linkage.defs):
            if regs:
                yield f"{role}={','.join(reg.name for reg in regs)}"
        if linkage.kind == "helper":
            yield f"clobbers={','.join(reg.name for reg in linkage.clobbers)}"
    if insn.memory is not UNKNOWN_MEMORY:
        for name, value in insn.memory._asdict().items():
            if value:
                yield name[3:] if value is True else f"{name}={value}"


def insn_text(insn: Insn, isa: InstructionSet) -> str:
    row = "; ".join([assembly_text(insn, isa), *_notes(insn)])
    return f"{meaning_text(insn, isa)} {{{row}}}"


def _label_text(block: Block) -> str:
    table = f" by {block.table}" if block.table else ""
    successors = " ".join(successor.label for successor in block.successors)
    return f"{block.label}: ;; goes to {successors}{table}" if successors else f"{block.label}:"


def print_function(fn: Function) -> list[Line]:
    lines = [Line(f";; Function {fn.name}", fn.origin)]
    lines += [
        Line(f";; frame {name} size {o.size} align {o.align}") for name, o in fn.frame.items()
    ]
    for name in "outgoing_size", "varargs_size", "has_alloca":
        if value := getattr(fn, name):
            lines.append(Line(f";; {name} {value:d}"))
    for block in fn.blocks:
        lines.append(Line(_label_text(block)))
        lines += [Line("  " + insn_text(i, fn.backend.isa), i.origin) for i in block.insns]
    return [*lines, Line("")]

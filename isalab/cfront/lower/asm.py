"""Lowers inline assembly. Each operand gets the type of the register that it is to be in."""

from isalab.cfront import tree
from isalab.cfront.lower import memory
from isalab.cfront.lower.expressions import ExpressionLowerer
from isalab.cfront.types import scalar_of
from isalab.diagnostics import Origin
from isalab.gimple import ir
from isalab.gimple.build import SIGNED
from isalab.gimple.types import Type


def lower_asm(out: ExpressionLowerer, stmt: tree.Asm) -> None:
    text, origin = stmt.text, stmt.origin
    targets = {number: out.target(stmt.operands[number]) for number in text.results}
    args = []
    for number in text.arguments:
        operand = stmt.operands[number]
        if number in targets:
            value = out.read(targets[number], scalar_of(operand.type), origin)
        else:
            value = out.value(operand)
        if value.type.is_float != text.is_floating(number):
            value = _as_type(out, value, _register_type(value.type, text, number), origin)
        args.append(value)
    types = {number: scalar_of(stmt.operands[number].type) for number in targets}
    results = [out.function.new_var(_register_type(types[n], text, n)) for n in targets]
    out.emit(ir.Asm(results[0] if results else None, args, origin, "asm", text))
    for position, result in enumerate(results[1:], 1):
        out.emit(
            ir.Builtin(result, [results[0], ir.Const(position, Type.I32)], origin, "asm_output")
        )
    for (number, target), result in zip(targets.items(), results, strict=True):
        value = _as_type(out, result, types[number], origin)
        if isinstance(target, ir.Var):
            out.copy(value, origin, target)
        else:
            memory.store(out, target, value, origin)


def _register_type(type: Type, text: ir.AsmText, number: int) -> Type:
    """An integer is as wide as its register, since the assembly need not keep it extended."""
    if text.is_floating(number):
        return type if type.is_float else Type.F64
    return type if type.size == 8 and not type.is_float else Type.I64


def _as_type(out: ExpressionLowerer, value: ir.Value, type: Type, origin: Origin) -> ir.Value:
    """The value with the same low bits."""
    if value.type.is_float and not type.is_float:
        value = out.assign("bitcast", SIGNED[value.type.size], [value], origin)
    elif type.is_float and not value.type.is_float:
        value = out.convert(value, SIGNED[type.size], origin)
        value = out.assign("bitcast", type, [value], origin)
    return out.convert(value, type, origin)

"""Appends GIMPLE statements to a function, one block after another."""

from isalab.cfront import tree
from isalab.cfront.types import CType, Record, Scalar, Void, scalar_of
from isalab.diagnostics import Origin
from isalab.flow import reverse_postorder
from isalab.gimple import ir
from isalab.gimple.evaluate import evaluate
from isalab.gimple.types import Aggregate, Type


def storage_align(type: CType, asked: int = 0) -> int:
    """As with GCC, arrays and structs begin on a word, so they can be copied a word at a time."""
    return max(asked, type.align, type.natural_align, 1 if isinstance(type, Scalar) else 8)


def passed_as(type: CType) -> Type | Aggregate:
    if not isinstance(type, Record):
        return scalar_of(type)
    members = [
        (field.bits.start // 8, None)
        if field.bits
        else (field.offset, field.type.scalar if isinstance(field.type, Scalar) else None)
        for field in type.layout.fields
    ]
    return Aggregate(type.size, type.natural_align, () if type.is_union else tuple(members))


def returned_as(type: CType) -> Type | Aggregate | None:
    return None if isinstance(type, Void) else passed_as(type)


class Builder:
    """After a jump, statements go to a fresh block. If nothing leads there, `finish` drops it."""

    def __init__(self, function: ir.Function) -> None:
        self.function = function
        self.block = function.new_block()
        self.entry = self.block
        function.blocks.append(self.block)
        self._labels: dict[tree.Label, ir.Block] = {}

    def emit(self, stmt: ir.Stmt) -> None:
        self.block.stmts.append(stmt)

    def assign(
        self, op: str, type: Type, args: list[ir.Value], origin: Origin, into: ir.Var | None = None
    ) -> ir.Var:
        result = into or self.function.new_var(type)
        self.block.stmts.append(ir.Assign(result, args, origin, op))
        return result

    def copy(self, value: ir.Value, origin: Origin, into: ir.Var | None) -> ir.Value:
        """Put a value in a variable, if one is asked for."""
        if into is None or into is value:
            return value
        return self.assign("copy", into.type, [value], origin, into)

    def convert(
        self, value: ir.Value, type: Type, origin: Origin, into: ir.Var | None = None
    ) -> ir.Value:
        if isinstance(value, ir.Const):
            value = evaluate("convert", type, [value]) or value
        if value.type is type:
            return self.copy(value, origin, into)
        return self.assign("convert", type, [value], origin, into)

    def with_constant(self, op: str, value: ir.Value, number: int, origin: Origin) -> ir.Value:
        """`value op number`, unless that is sure to be the value itself."""
        if number == {"mul": 1, "and": -1}.get(op, 0):
            return value
        if isinstance(value, ir.Address) and op == "add":
            return ir.Address(value.of, Type.I64.wrap(value.offset + number))
        type = Type.I32 if op in ir.SHIFTS else Type.I64 if value.type is Type.PTR else value.type
        operand = ir.Const(type.wrap(number), type)
        folded = isinstance(value, ir.Const) and evaluate(op, value.type, [value, operand])
        return folded or self.assign(op, value.type, [value, operand], origin)

    def align_up(self, address: ir.Value, align: int, origin: Origin) -> ir.Value:
        number = self.convert(
            self.with_constant("add", address, align - 1, origin), Type.U64, origin
        )
        return self.convert(self.with_constant("and", number, -align, origin), Type.PTR, origin)

    def block_at(self, label: tree.Label) -> ir.Block:
        if label not in self._labels:
            self._labels[label] = self.function.new_block()
        return self._labels[label]

    def is_target(self, label: tree.Label) -> bool:
        return label in self._labels

    def end(self, terminator: ir.Terminator) -> None:
        self.block.stmts.append(terminator)
        self.block = self.function.new_block()  # left out of the function, as nothing can reach it

    def goto(self, target: ir.Block, origin: Origin) -> None:
        self.end(ir.Goto(None, [], origin, [target]))

    def start(self, block: ir.Block, origin: Origin) -> None:
        """Go on in this block, falling into it from the current one."""
        self.block.stmts.append(ir.Goto(None, [], origin, [block]))
        self.block = block
        self.function.blocks.append(block)

    def finish(self) -> None:
        """Drop what cannot be reached, and number the other blocks in order."""
        reached = set(reverse_postorder(self.entry))
        self.function.blocks = [block for block in self.function.blocks if block in reached]
        for number, block in enumerate(self.function.blocks, 2):
            block.number = self.function.last_block_number = number

"""Small tools for passes that write new statements."""

from functools import lru_cache

from isalab.diagnostics import Origin
from isalab.gimple.ir import Assign, Block, Const, Function, Load, Stmt, Store, Value, Var
from isalab.gimple.types import Type

UNSIGNED = {1: Type.U8, 2: Type.U16, 4: Type.U32, 8: Type.U64}  # by size
SIGNED = {1: Type.I8, 2: Type.I16, 4: Type.I32, 8: Type.I64}


@lru_cache(maxsize=1024)
def constant(value: int, type: Type) -> Const:
    """A whole number as a constant of any type, wrapped to fit."""
    return Const(float(value) if type.is_float else type.wrap(value), type)


def integer(value: Value) -> int | None:
    """The value of an integer constant."""
    return value.value if isinstance(value, Const) and isinstance(value.value, int) else None


def is_power_of_two(number: int) -> bool:
    return number > 0 and number.bit_count() == 1


def may_trap(stmt: Assign) -> bool:
    """Only integer division can, so anything else may be computed just in case."""
    return stmt.op in ("div", "rem") and not (stmt.result.type.is_float or integer(stmt.args[1]))


def reinterpret(result: Var, value: Value, origin: Origin) -> Assign:
    """`result = value`, where the two are of one size and are to have the same bits."""
    if result.type is value.type:
        return Assign(result, [value], origin, "copy")
    is_cast = result.type.is_float == value.type.is_float
    return Assign(result, [value], origin, "convert" if is_cast else "bitcast")


def in_variable(access: Load | Store, var: Var) -> Assign:
    """What a load or store becomes when a variable stands for the memory."""
    target, source = (access.result, var) if access.result else (var, access.args[-1])
    return reinterpret(target, source, access.origin)


class Builder:
    """Collects new statements that share an origin."""

    def __init__(self, fn: Function, origin: Origin) -> None:
        self.fn = fn
        self.origin = origin
        self.stmts: list[Stmt] = []

    def emit(self, op: str, type: Type, *operands: Value | int) -> Var:
        """A plain number stands for a constant of the result's type, or for a shift count."""
        implied = Type.I32 if op in ("shl", "shr") else Type.I64 if type is Type.PTR else type
        args = [constant(each, implied) if isinstance(each, int) else each for each in operands]
        result = self.fn.new_var(type)
        self.stmts.append(Assign(result, args, self.origin, op))
        return result

    def convert(self, value: Value, type: Type) -> Value:
        if (number := integer(value)) is not None:
            return constant(number, type)
        return value if value.type is type else self.emit("convert", type, value)

    def append_to(self, block: Block) -> None:
        """Move the statements to the end of a block, ahead of its terminator."""
        block.stmts[-1:-1] = self.stmts
        self.stmts = []

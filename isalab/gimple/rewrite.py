"""Finding and changing single statements, for a short pass.

Each change gives the block a new list, so a loop over `fn.statements()` can make them as it goes.
Each call searches the function; a pass over very large ones would use `cfg.definitions` instead.
"""

from collections import Counter

from isalab.flow import predecessors, reverse_postorder
from isalab.gimple.build import constant
from isalab.gimple.ir import (
    COMPARISONS,
    SELECT,
    Address,
    Assign,
    Block,
    Branch,
    Const,
    Function,
    Phi,
    Stmt,
    Terminator,
    Value,
    Var,
)
from isalab.gimple.printer import operand_type
from isalab.gimple.types import Type
from isalab.gimple.verify import verify, verify_shape

Operand = Value | int | float  # a number is a constant of the type that its place calls for


def definition(fn: Function, value: Value) -> Stmt | None:
    """The statement that assigns a variable; None for a parameter, a constant or an address."""
    return next((stmt for stmt in fn.statements() if stmt.result is value), None)


def uses(fn: Function, var: Var) -> list[Stmt]:
    """The statements that read a variable."""
    return [stmt for stmt in fn.statements() if var in stmt.args]


def block_of(fn: Function, stmt: Stmt) -> Block:
    for block in fn.blocks:
        if stmt in block.stmts or stmt in block.phis:
            return block
    raise ValueError(f"`{stmt}` is not in '{fn.name}'")


def rewrite(stmt: Assign | Branch, op: str, *operands: Operand) -> None:
    """Make an assignment compute something else, or a branch test something else."""
    if not isinstance(stmt, Assign | Branch):
        raise TypeError(f"`{stmt}` is a {type(stmt).__name__}; use `replace` for it")
    stmt.op, stmt.args = op, _typed(op, stmt.result.type if stmt.result else Type.I32, operands)


def emit_before(
    fn: Function, stmt: Stmt, op: str, *operands: Operand, type: Type | None = None
) -> Var:
    """Compute a new variable just ahead of a statement. By default it has its operands' type."""
    result = fn.new_var(type or _result_type(op, operands))
    replace(fn, stmt, Assign(result, _typed(op, result.type, operands), stmt.origin, op), stmt)
    return result


def replace(fn: Function, stmt: Stmt, *new: Stmt) -> None:
    """Put some statements in the place of one, which may be among them."""
    block = block_of(fn, stmt)
    if isinstance(stmt, Phi):  # what is no phi has to follow all of them
        phis = [each for each in new if isinstance(each, Phi)]
        block.phis = [*(phi for phi in block.phis if phi is not stmt), *phis]
        block.stmts = [*(each for each in new if each not in phis), *block.stmts]
    else:
        at = block.stmts.index(stmt)
        block.stmts = [*block.stmts[:at], *new, *block.stmts[at + 1 :]]


def remove(fn: Function, stmt: Stmt) -> None:
    replace(fn, stmt)


def replace_uses(fn: Function, var: Var, new: Operand) -> None:
    """Make all that reads a variable read something else."""
    value = _as(new, var.type)
    for stmt in uses(fn, var):
        stmt.args = [value if arg is var else arg for arg in stmt.args]


def _result_type(op: str, operands: tuple[Operand, ...]) -> Type:
    if op in COMPARISONS:
        return Type.I32
    values = [each for each in operands[op == SELECT :] if isinstance(each, Value)]
    if not values or op in ("convert", "bitcast"):
        raise TypeError(f"the type of this '{op}' is not evident; give it, as in type=Type.I64")
    return values[0].type


def _typed(op: str, result: Type, operands: tuple[Operand, ...]) -> list[Value]:
    untyped = [each if isinstance(each, Value) else Const(0, result) for each in operands]
    return [_as(each, operand_type(op, result, untyped, n)) for n, each in enumerate(operands)]


def _as(operand: Operand, type: Type | None) -> Value:
    if isinstance(operand, int):
        return constant(int(operand), type or Type.I32)
    return Const(operand, type or Type.F64) if isinstance(operand, float) else operand


def footprint(fn: Function) -> Counter[tuple[type, str]]:
    """How many statements of each kind reach memory, and how many name each symbol."""
    found: Counter[tuple[type, str]] = Counter()
    for stmt in fn.statements():
        names = [a.of for a in stmt.args if isinstance(a, Address) and isinstance(a.of, str)]
        reaches_memory = not isinstance(stmt, Assign | Phi | Terminator)
        found.update((type(stmt), name) for name in names + [""] * reaches_memory)
    return found


def doubt_facts(fn: Function, before: Counter[tuple[type, str]]) -> None:
    """If a function may now do more than it did, later passes must not trust what was learnt."""
    if footprint(fn) - before:
        fn.facts.effects.clear()
        fn.facts.private.clear()


def settle(fn: Function) -> None:
    """After changes by hand: drop the blocks and phi entries that no edge leads to, and verify."""
    verify_shape(fn)
    if fn.is_ssa:
        reached = set(reverse_postorder(fn.blocks[0]))
        fn.blocks = [block for block in fn.blocks if block in reached]
        for block, preds in predecessors(fn.blocks).items():
            for phi in block.phis:
                kept = [at for at, source in enumerate(phi.sources) if source in preds]
                phi.args, phi.sources = [phi.args[n] for n in kept], [phi.sources[n] for n in kept]
    verify(fn)

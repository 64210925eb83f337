"""A `switch` that only picks constants becomes a look-up in a table, with no jump to mispredict."""

from isalab.gimple.build import UNSIGNED, Builder, constant, integer
from isalab.gimple.cfg import add_entry, incoming, tidy
from isalab.gimple.ir import (
    Access,
    Address,
    Block,
    Branch,
    Function,
    Global,
    Goto,
    Load,
    Return,
    Switch,
    Unit,
    Value,
    Var,
)
from isalab.gimple.ranges import fits
from isalab.gimple.types import Type
from isalab.passes import Context, register

MIN_CASES = 4
MAX_SPREAD = 4  # entries of the table for each case


@register("switch-tables", level=2, whole_unit=True)
def look_up_switches(unit: Unit, context: Context) -> None:
    """Replace a `switch` whose cases only choose constants with a look-up in a table."""
    for fn in unit.functions.values():
        context.remarks.function = fn.name
        switches = [block for block in fn.blocks if isinstance(block.terminator, Switch)]
        converted = [_convert(unit, fn, block, context) for block in switches]
        if any(converted):
            tidy(fn)


def _convert(unit: Unit, fn: Function, block: Block, context: Context) -> bool:
    switch = block.terminator
    assert isinstance(switch, Switch)

    def decline(why: str) -> bool:
        context.remarks.missed(switch.origin, f"this switch is no look-up of values: {why}")
        return False

    if len(switch.cases) < MIN_CASES:
        return decline(f"it has fewer than {MIN_CASES} cases")
    first, count = min(switch.cases), max(switch.cases) - min(switch.cases) + 1
    if count > MAX_SPREAD * len(switch.cases):
        return decline(f"its {len(switch.cases)} cases would need a table of {count} entries")
    targets, default = dict(zip(switch.cases, switch.targets, strict=False)), switch.targets[-1]
    outcomes = [_outcome(block, targets.get(first + at, default)) for at in range(count)]
    join, example = outcomes[0]
    if not example or any(other is not join for other, _ in outcomes):
        return decline("its cases do more than choose a value")
    columns = list(zip(*[values for _, values in outcomes], strict=True))
    if not all(len({*c}) == 1 or None not in map(integer, c) for c in columns):
        return decline("the values that it chooses are not all integer constants")
    context.remarks.applied(switch.origin, f"this switch is now a look-up among {count} entries")
    type, code = UNSIGNED[max(4, switch.args[0].type.size)], Builder(fn, switch.origin)
    index = code.emit("add", type, code.convert(switch.args[0], type), -first)
    lookup = fn.new_block()
    block.stmts[-1] = Branch(
        None, [index, constant(count, type)], code.origin, [lookup, default], "lt"
    )
    if switch.weights:
        block.terminator.weights = sum(switch.weights[:-1]), switch.weights[-1]
    code.append_to(block)
    values = [c[0] if len({*c}) == 1 else _look_up(unit, code, c, index) for c in columns]
    last = Goto(None, [], code.origin, [join]) if join else Return(None, values, code.origin, [])
    lookup.stmts = [*code.stmts, last]
    for phi, value in zip(join.phis if join else (), values, strict=False):
        add_entry(phi, lookup, value)
    return True


def _outcome(source: Block, target: Block) -> tuple[Block | None, list[Value]]:
    """Where an edge ends up, and what it gives the phis there; or None and what it returns."""
    last = target.stmts[0]
    if not target.phis and isinstance(last, Return) and last.args:
        return None, last.args
    if not target.phis and isinstance(last, Goto):
        source, target = target, last.targets[0]
    return target, [incoming(phi, source) for phi in target.phis]


def _look_up(unit: Unit, code: Builder, column: tuple[Value, ...], index: Var) -> Value:
    numbers, wanted = [integer(value) or 0 for value in column], column[0].type
    type = next(type for type in Type if fits((min(numbers), max(numbers)), type))
    data = b"".join(n.to_bytes(type.size, "little", signed=type.is_signed) for n in numbers)
    name = f"CSWTCH.{len(unit.globals)}"
    while name in unit.globals:
        name += ".1"
    unit.globals[name] = Global(
        name, len(data), type.size, code.origin, data, is_readonly=True, is_exported=False
    )
    access = Access(type, scale=type.size, alias_class=type.alias_class)
    entry, args = code.fn.new_var(type), [Address(name), code.convert(index, Type.U64)]
    code.stmts.append(Load(entry, args, code.origin, access))
    return code.convert(entry, wanted)

"""Passes that look at a whole unit: what its functions and variables do, and which are needed."""

from dataclasses import replace

from isalab.gimple.alias import NO_EFFECTS, Aliases, Root, effects, is_volatile
from isalab.gimple.calls import CallGraph
from isalab.gimple.cfg import flow_of
from isalab.gimple.ir import (
    Address,
    Assign,
    Blit,
    Call,
    Const,
    Effects,
    Facts,
    Function,
    Return,
    Store,
    Unit,
    Var,
)
from isalab.gimple.printer import show
from isalab.passes import Context, register

MAX_LISTED = 24  # globals that a function is known to touch

_SEARCHES = Effects(reads=True, writes=False, may_not_return=False)
LIBRARY = dict.fromkeys(("strlen", "strcmp", "strncmp", "strchr", "memcmp", "memchr"), _SEARCHES)
# These depend on nothing but their argument, since the only locale is "C".
_CLASSES = "alnum alpha blank cntrl digit graph lower print punct space upper xdigit"
LIBRARY |= dict.fromkeys(["tolower", "toupper", *["is" + c for c in _CLASSES.split()]], NO_EFFECTS)


@register("unused-symbols", level=1, whole_unit=True)
def remove_unused(unit: Unit, context: Context) -> None:
    """Remove the static functions and variables that nothing uses."""
    used = set(CallGraph(unit).used)
    for name, fn in unit.functions.items():
        if fn not in used:
            context.remarks.function = name
            context.remarks.applied(fn.origin, f"`{name}` is removed: no call of it is left")
    unit.functions = {name: fn for name, fn in unit.functions.items() if fn in used}
    unit.globals = {name: var for name, var in unit.globals.items() if var in used}


@register("interprocedural", level=1, whole_unit=True)
def learn_facts(unit: Unit, context: Context) -> None:
    """Find variables that never change, functions without effects, and constant arguments."""
    facts = Facts({name: var for name, var in unit.globals.items() if not var.is_weak})
    facts.effects = {name: does for name, does in LIBRARY.items() if unit.means_the_librarys(name)}
    graph = CallGraph(unit)
    for fn in unit.functions.values():
        fn.facts = facts
        context.remarks.function = fn.name
        _pass_constants(fn, graph, context)
    aliases = {fn: Aliases(fn, context) for fn in unit.functions.values()}
    _study_variables(unit, facts, aliases, context)
    for fn in graph.callees_first():
        if not fn.is_weak:
            facts.effects[fn.name] = does = _effects(fn, aliases[fn])
            if not does.writes and graph.symbols[fn.name].calls:
                context.remarks.function = fn.name
                what = "changes no memory" if does.reads else "depends only on its arguments"
                context.remarks.applied(fn.origin, f"`{fn.name}` {what}, which its callers can use")


def _pass_constants(fn: Function, graph: CallGraph, context: Context) -> None:
    calls = graph.all_calls(fn)
    if not calls or fn.signature.named is not None:
        return
    if any(call.signature != fn.signature for call in calls):
        return
    for position, param in reversed(list(enumerate(fn.params))):
        value = calls[0].args[position + 1]
        is_fixed = isinstance(value, Address) and isinstance(value.of, str)
        if not isinstance(param, Var) or not (is_fixed or isinstance(value, Const)):
            continue
        # A restrict pointer tells more than its value would.
        if not param.is_restrict and all(call.args[position + 1] == value for call in calls):
            _drop_parameter(fn, position, calls)
            fn.blocks[0].stmts.insert(0, Assign(param, [value], fn.origin, "copy"))
            message = f"every call of `{fn.name}` passes `{show(value)}` as `{param.name}`"
            context.remarks.applied(fn.origin, message)


def _drop_parameter(fn: Function, position: int, calls: list[Call]) -> None:
    """An address that is no longer passed may then be one that never escapes."""
    types = fn.signature.params
    fn.signature = replace(fn.signature, params=types[:position] + types[position + 1 :])
    del fn.params[position]
    for call in calls:
        call.signature = fn.signature
        del call.args[position + 1]


def _study_variables(
    unit: Unit, facts: Facts, aliases: dict[Function, Aliases], context: Context
) -> None:
    """All accesses of a static variable are in sight, unless its address escapes."""
    exposed: set[Root] = {p.of for var in unit.globals.values() for p in var.pointers.values()}
    exposed.update(name for name, var in unit.globals.items() if var.is_used)
    read: set[Root] = set()
    written: set[Root] = set()
    for fn, known in aliases.items():
        exposed |= known.escaped
        for stmt in (stmt for block in fn.blocks for stmt in block.stmts):
            if not isinstance(stmt, Assign):
                sources = [place.root for place in known.read(stmt)]
                targets = [place.root] if (place := known.written(stmt)) else []
                read.update(sources)
                written.update(targets)
                exposed.update(sources + targets if is_volatile(stmt) else ())
    facts.private = {n for n, var in facts.globals.items() if not (var.is_exported or n in exposed)}
    context.remarks.function = ""
    for name, var in facts.globals.items():
        if name in facts.private and not var.is_readonly:
            if name not in read and name in written:
                context.remarks.applied(var.origin, f"`{name}` is never read, so its stores go")
            elif name in read and name not in written:
                context.remarks.applied(var.origin, f"`{name}` is never changed, so is a constant")
                var.is_readonly = True
    if unread := (facts.private & written) - read:
        for fn, known in aliases.items():
            for block in fn.blocks:
                block.stmts = [
                    stmt
                    for stmt in block.stmts
                    if not (isinstance(stmt, Store | Blit) and known.root(stmt.args[0]) in unread)
                ]


def _effects(fn: Function, aliases: Aliases) -> Effects:
    read: set[Root] = set()  # with None for memory that is not known
    written: set[Root] = set()
    may_not_return = bool(flow_of(fn).cycle_entries)
    for stmt in (stmt for block in fn.blocks for stmt in block.stmts):
        if isinstance(stmt, Assign):
            continue
        if is_volatile(stmt):
            return Effects()
        does = effects(fn.facts.effects, stmt)
        may_not_return |= does.may_not_return
        read.update((does.reads_only or [None]) if does.reads else ())
        written.update((does.writes_only or [None]) if does.writes else ())
        read.update(place.root for place in aliases.read(stmt) if not aliases.is_constant(place))
        if target := aliases.written(stmt):
            written.add(target.root)
        if isinstance(stmt, Return) and fn.returns_aggregate:
            read.update(map(aliases.root, stmt.args))
    read, written = read.difference(fn.slots), written.difference(fn.slots)
    return Effects(bool(read), bool(written), may_not_return, _names(read), _names(written))


def _names(roots: set[Root]) -> frozenset[str] | None:
    names = frozenset(root for root in roots if isinstance(root, str))
    return names if len(roots) == len(names) <= MAX_LISTED else None

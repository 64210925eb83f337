"""Scalar replacement: keep the parts of a local struct or array in variables, not in memory.

A slot qualifies if every access names a fixed part of it. That is often so only after inlining
and unrolling, which is when this pass runs. Copies of whole structs are first taken apart.
"""

from isalab.diagnostics import Origin
from isalab.gimple.alias import is_volatile
from isalab.gimple.build import UNSIGNED, constant, in_variable
from isalab.gimple.ir import (
    Access,
    Address,
    Blit,
    Function,
    Load,
    Slot,
    Stmt,
    Store,
    Value,
    Var,
)
from isalab.gimple.ssa import rename
from isalab.passes import Context, register

MAX_COPIED = 128  # bytes of a slot whose block copies are taken apart
MAX_PARTS = 24

Parts = dict[int, Access]  # by offset
Variables = dict[tuple[Slot | str, int], Var]  # by slot and offset


@register("scalar-replacement", level=1)
def replace_scalars(fn: Function, context: Context) -> None:
    """Keep the parts of local structs and arrays in variables, unless an address is needed."""
    if not fn.slots:
        return
    survey = Survey(fn)
    if survey.blits:
        survey.split_blits()
        survey = Survey(fn)
        for blit in survey.blits:
            for area in blit.args:
                survey.refuse(area, blit.origin, "it is copied as a whole")
    for slot, (origin, why) in survey.refused.items():
        if slot.name and slot.size <= MAX_COPIED:
            context.remarks.missed(origin, f"`{slot.name}` stays in memory: {why}")
    variables: Variables = {}
    for slot, parts in survey.parts.items():
        if slot.name and parts:
            message = f"`{slot.name}` is kept in {len(parts)} variable{'s' * (len(parts) > 1)}"
            context.remarks.applied(survey.first_use[slot], message + ", not in memory")
        for offset, access in parts.items():
            suffix = access.member.replace(".", "_") or offset
            name = slot.name if access.type.size == slot.size else f"{slot.name}${suffix}"
            variables[slot, offset] = fn.new_var(access.type, slot.name and name)
    if variables:
        _use_variables(fn, variables)


class Survey:
    """How each slot is used."""

    def __init__(self, fn: Function) -> None:
        self.fn = fn
        self.parts: dict[Slot, Parts] = {slot: {} for slot in fn.slots}  # of those that qualify
        self.refused: dict[Slot, tuple[Origin, str]] = {}
        self.first_use: dict[Slot, Origin] = {}
        self.blits: list[Blit] = []
        for stmt in fn.statements():
            for position, arg in enumerate(stmt.args):
                if isinstance(arg, Address) and isinstance(arg.of, Slot) and arg.of in self.parts:
                    self.first_use.setdefault(arg.of, stmt.origin)
                    if why := self._note_use(stmt, position, arg.of, arg.offset):
                        self.refuse(arg, stmt.origin, why)

    def refuse(self, area: Value, origin: Origin, why: str) -> None:
        if isinstance(area, Address) and isinstance(area.of, Slot) and area.of in self.parts:
            del self.parts[area.of]
            self.refused[area.of] = origin, why

    def _note_use(self, stmt: Stmt, position: int, slot: Slot, offset: int) -> str:
        """Returns the reason why this use rules the slot out, if it does."""
        if is_volatile(stmt):
            return "it is volatile"
        if isinstance(stmt, Blit):
            self.blits.append(stmt)
            return "it is large, and is copied as a whole" if slot.size > MAX_COPIED else ""
        if position or not isinstance(stmt, Load | Store):
            return "its address is needed"
        if stmt.access.scale:
            return "it is indexed by a variable"
        parts, offset = self.parts[slot], offset + stmt.access.offset
        if not 0 <= offset <= slot.size - stmt.access.type.size:
            return "it is accessed out of its bounds"
        if not _add_part(parts, offset, stmt.access):
            return "parts of different sizes overlap"
        return "it has too many parts" if len(parts) > MAX_PARTS else ""

    def _parts_in(self, area: Value) -> tuple[Parts, int] | None:
        if isinstance(area, Address) and isinstance(area.of, Slot) and area.of in self.parts:
            return self.parts[area.of], area.offset
        return None

    def split_blits(self) -> None:
        """Cut each copy along the lines of the parts on both sides of it."""
        # Going both ways carries the parts along a chain of copies.
        for blit in (*self.blits, *reversed(self.blits)):
            self._layout(blit)
        layouts = {blit: self._layout(blit) for blit in self.blits}
        for block in self.fn.blocks:
            stmts, block.stmts = block.stmts, []
            for stmt in stmts:
                layout = layouts.get(stmt) if isinstance(stmt, Blit) else None
                if isinstance(stmt, Blit) and layout is not None and _fill_gaps(layout, stmt):
                    block.stmts += _piecewise(self.fn, stmt, layout)
                else:
                    block.stmts.append(stmt)

    def _layout(self, blit: Blit) -> Parts | None:
        """The known parts of the copied bytes, which both sides then share; None if they clash."""
        sides = [side for area in blit.args if (side := self._parts_in(area))]
        layout: Parts = {}
        for parts, start in sides:
            for offset, access in parts.items():
                at, size = offset - start, access.type.size
                if -size < at < blit.size:
                    is_whole = 0 <= at <= blit.size - size and at % size == 0 and size <= blit.align
                    if not (is_whole and _add_part(layout, at, access)):
                        return None
        for parts, start in sides:
            for at, access in layout.items():
                _add_part(parts, start + at, access)
        return layout if sides else None


def _add_part(parts: Parts, offset: int, access: Access) -> bool:
    """Returns False if it overlaps a part that is not just the same bytes."""
    size = access.type.size
    if offset in parts:
        return parts[offset].type.size == size
    if any(at < offset + size and offset < at + other.type.size for at, other in parts.items()):
        return False
    parts[offset] = access
    return True


def _fill_gaps(layout: Parts, blit: Blit) -> bool:
    """Cover the bytes that no part names with the widest integers that fit."""
    at = 0
    while at < blit.size and len(layout) <= MAX_PARTS:
        for size in (8, 4, 2, 1):
            is_aligned = size <= blit.align and at % size == 0 and at + size <= blit.size
            if at not in layout and is_aligned:
                _add_part(layout, at, Access(UNSIGNED[size]))
        at += layout[at].type.size
    return len(layout) <= MAX_PARTS


def _piecewise(fn: Function, blit: Blit, layout: Parts) -> list[Stmt]:
    stmts: list[Stmt] = []
    for at, part in sorted(layout.items()):
        access = Access(part.type, at, member=part.member)
        value: Value = constant(0, part.type)
        if len(blit.args) > 1:
            value = fn.new_var(part.type)
            stmts.append(Load(value, [blit.args[1]], blit.origin, access))
        stmts.append(Store(None, [blit.args[0], value], blit.origin, access))
    return stmts


def _use_variables(fn: Function, variables: Variables) -> None:
    for block in fn.blocks:
        for at, stmt in enumerate(block.stmts):
            if not (isinstance(stmt, Load | Store) and isinstance(base := stmt.args[0], Address)):
                continue
            if var := variables.get((base.of, base.offset + stmt.access.offset)):
                block.stmts[at] = in_variable(stmt, var)
    # A struct that is passed by value still arrives in its slot.
    fn.blocks[0].stmts[:0] = [
        Load(var, [Address(slot)], fn.origin, Access(var.type, offset))
        for (slot, offset), var in variables.items()
        if slot in fn.params
    ]
    rename(fn, variables.values())

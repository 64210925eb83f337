"""Alias analysis: can these two statements touch the same memory?

Each pointer is traced to its root, which is the object or the parameter that it was computed from.
Two places are apart if their roots are different objects, if one is in an object whose address
has not escaped and the other is not, if they lie at different offsets from one pointer, if C's
type rule says so, or if one is reached through a `restrict` parameter. Those are proofs. The other
source of answers is a run-time check, which leaves its mark on the accesses that it has cleared.
"""

from typing import NamedTuple

from isalab.gimple.calls import callee_name
from isalab.gimple.cfg import flow_of
from isalab.gimple.ir import (
    COMPARISONS,
    Address,
    Asm,
    Assign,
    Blit,
    Branch,
    Builtin,
    Call,
    Effects,
    Function,
    Global,
    Load,
    Phi,
    Slot,
    Stmt,
    Store,
    Value,
    Var,
)
from isalab.gimple.types import Aggregate, Type
from isalab.options import Option, declare, from_level
from isalab.passes import Context

STRICT_ALIASING = declare(
    Option(
        "strict-aliasing",
        "Assume, as C allows, that accesses of different types never overlap.",
        from_level(2),
    )
)

Root = Slot | str | Var | None  # a slot, a global's name, a parameter, or unknown
Extent = tuple[object, ...]
_ANYTHING = Effects()
NO_EFFECTS = Effects(reads=False, writes=False, may_not_return=False)


class Place(NamedTuple):
    """`size` bytes at start + index * scale + offset."""

    start: object  # a pointer, or the slot or the name of an object
    index_value: Value | None
    scale: int
    offset: int
    size: int
    root: Root
    alias_class: str
    cleared: str = ""  # a load's mark; it holds for the stores above the load in its block

    @property
    def extent(self) -> Extent:
        """Its bytes, whatever else is known of them."""
        return self[:5]

    def has_base_of(self, other: "Place") -> bool:
        """Whether their addresses differ by their offsets alone."""
        return self[:3] == other[:3]


class Aliases:
    """Answers hold while statements move or go. New pointers are taken to point anywhere."""

    def __init__(self, fn: Function, context: Context) -> None:
        self._facts = fn.facts
        self._trusts_types = context.options[STRICT_ALIASING.name]
        self._roots = _trace_roots(fn)
        self.escaped = self._escaped_objects(fn)

    def root(self, pointer: Value) -> Root:
        if isinstance(pointer, Var):
            return self._roots.get(pointer)
        return pointer.of if isinstance(pointer, Address) else None

    def place(self, stmt: Load | Store) -> Place:
        access, base = stmt.access, stmt.args[0]
        index = stmt.args[1] if access.scale else None
        kind = access.alias_class if self._trusts_types else ""
        size, mark = access.type.size, access.cleared if stmt.result else ""
        if isinstance(base, Address):
            offset = base.offset + access.offset
            return Place(base.of, index, access.scale, offset, size, base.of, kind, mark)
        return Place(base, index, access.scale, access.offset, size, self.root(base), kind, mark)

    def area(self, pointer: Value, size: int) -> Place:
        if isinstance(pointer, Address):
            return Place(pointer.of, None, 0, pointer.offset, size, pointer.of, "")
        return Place(pointer, None, 0, 0, size, self.root(pointer), "")

    def overlap(self, a: Place, b: Place) -> bool:
        """Whether they may share a byte, if any variables that they share have one value."""
        if a.has_base_of(b):
            return a.offset < b.offset + b.size and b.offset < a.offset + a.size
        if _types_differ(a, b):
            return False
        if a.start == b.start:
            return not _in_different_columns(a, b)
        return self.may_share_object(a.root, b.root)

    def never_meet(self, load: Load | Store, store: Load | Store) -> bool:
        """Whether they are apart whatever values their variables have, as on different trips."""
        a, b = self.place(load), self.place(store)
        return (
            self.is_constant(a) or _types_differ(a, b) or not self.may_share_object(a.root, b.root)
        )

    def may_share_object(self, a: Root, b: Root) -> bool:
        if a is None or b is None:
            return self.is_reachable(a or b)
        return a == b or self._may_point_into(a, b) or self._may_point_into(b, a)

    def _may_point_into(self, pointer: Root, other: Root) -> bool:
        # A parameter was computed before this call's slots existed.
        if not isinstance(pointer, Var) or pointer.is_restrict or isinstance(other, Slot):
            return False
        return not other.is_restrict if isinstance(other, Var) else self.is_reachable(other)

    def is_reachable(self, root: Root) -> bool:
        """Whether a pointer of unknown origin may point there."""
        if isinstance(root, Slot):
            return root in self.escaped
        return root not in self._facts.private or root in self.escaped

    def is_constant(self, place: Place) -> bool:
        variable = self._facts.globals.get(place.root) if isinstance(place.root, str) else None
        return variable is not None and variable.is_readonly

    def size_of(self, root: Root) -> int:
        """That of an object; 0 if it is unknown."""
        known = self._facts.globals.get(root) if isinstance(root, str) else root
        return known.size if isinstance(known, Slot | Global) else 0

    def cannot_fault(self, place: Place) -> bool:
        """Whether the place is plainly inside an object, so that it is safe to read at any time."""
        start = place.start
        known = self._facts.globals.get(start) if isinstance(start, str) else start
        if not isinstance(known, Slot | Global) or place.index_value is not None:
            return False
        is_aligned = known.align % place.size == place.offset % place.size == 0
        return is_aligned and 0 <= place.offset <= known.size - place.size

    def written(self, stmt: Stmt) -> Place | None:
        """The place that a statement names as its destination."""
        if isinstance(stmt, Store):
            return self.place(stmt)
        if isinstance(stmt, Blit):
            return self.area(stmt.args[0], stmt.size)
        if isinstance(stmt, Call) and isinstance(stmt.signature.result, Aggregate):
            return self.area(stmt.args[-1], stmt.signature.result.size)
        return None

    def read(self, stmt: Stmt) -> list[Place]:
        """The places that a statement names as its sources."""
        if isinstance(stmt, Load):
            return [self.place(stmt)]
        if isinstance(stmt, Blit):
            return [self.area(source, stmt.size) for source in stmt.args[1:]]
        if isinstance(stmt, Call):
            passed = zip(stmt.args[1:], stmt.signature.params, strict=False)
            return [self.area(a, type.size) for a, type in passed if isinstance(type, Aggregate)]
        return []

    def callee_can_reach(self, place: Place, only: frozenset[str] | None) -> bool:
        """Whether a function can touch the place, if it touches `only` certain globals, or any."""
        root = place.root
        if isinstance(root, Slot):
            return only is None and root in self.escaped
        if only is None or isinstance(root, str):
            return only is None or root in only
        return any(self.may_share_object(root, name) for name in only)

    def may_write(self, stmt: Stmt, place: Place) -> bool:
        if place.cleared and isinstance(stmt, Store) and stmt.access.cleared == place.cleared:
            return False
        if (target := self.written(stmt)) and self.overlap(target, place):
            return True
        does = effects(self._facts.effects, stmt)
        return does.writes and self.callee_can_reach(place, does.writes_only)

    def may_read(self, stmt: Stmt, place: Place) -> bool:
        if any(self.overlap(source, place) for source in self.read(stmt)):
            return True
        does = effects(self._facts.effects, stmt)
        return does.reads and self.callee_can_reach(place, does.reads_only)

    def _escaped_objects(self, fn: Function) -> set[Root]:
        """The roots of pointers that are stored, passed, turned to integers or mixed up."""
        escaped: set[Root] = set()
        roots = self._roots
        for block in fn.blocks:
            for stmt in (*block.phis, *block.stmts):
                if isinstance(stmt, Load | Branch | Blit):
                    continue
                if isinstance(stmt, Assign) and stmt.op in COMPARISONS:
                    continue
                kept = roots.get(stmt.result) if stmt.result else None
                for arg in stmt.args[-1:] if isinstance(stmt, Store) else stmt.args:
                    if (root := self.root(arg)) and root != kept:
                        escaped.add(root)
        return escaped


def effects(known: dict[str, Effects], stmt: Stmt) -> Effects:
    """What a statement may do to memory that it does not name."""
    if isinstance(stmt, Call):
        return known.get(callee_name(stmt), _ANYTHING)
    if isinstance(stmt, Builtin) and stmt.name.startswith("asm"):
        return _ANYTHING if isinstance(stmt, Asm) and not stmt.text.is_pure else NO_EFFECTS
    if isinstance(stmt, Builtin) and stmt.name == "prefetch":
        return Effects(reads=False, writes=False)  # yet it is not dead, and stays where it is
    return _ANYTHING if isinstance(stmt, Builtin) else NO_EFFECTS


def is_volatile(stmt: Stmt) -> bool:
    if isinstance(stmt, Load | Store):
        return stmt.access.is_volatile
    return isinstance(stmt, Blit) and stmt.is_volatile


def _types_differ(a: Place, b: Place) -> bool:
    """Types count for nothing within what is plainly one object: people pun, and GCC lets them."""
    is_one_object = a.start == b.start or (a.root == b.root and isinstance(a.root, Slot | str))
    return "" != a.alias_class != b.alias_class != "" and not is_one_object


def _in_different_columns(a: Place, b: Place) -> bool:
    """Whatever i and j are, `a[i].x` is not `a[j].y`."""
    if a.scale != b.scale:
        return False
    distance = (b.offset - a.offset) % a.scale
    return a.size <= distance <= a.scale - b.size


def _trace_roots(fn: Function) -> dict[Var, Root]:
    """Start by trusting what comes round a loop, and withdraw that where it proves wrong."""
    roots: dict[Var, Root] = {p: p for p in fn.params if isinstance(p, Var) and p.type is Type.PTR}
    derived: list[tuple[Var, list[Value]]] = []
    for block in flow_of(fn).order:
        for stmt in (*block.phis, *block.stmts):
            if (pointer := stmt.result) and pointer.type is Type.PTR:
                if isinstance(stmt, Phi):
                    derived.append((pointer, stmt.args))
                elif isinstance(stmt, Assign):
                    sources = stmt.args[1:] if stmt.op == "select" else stmt.args[:1]
                    derived.append((pointer, sources))
                else:
                    roots[pointer] = None
    changed = True
    while changed:
        changed = False
        for pointer, sources in derived:
            found: set[Root] = set()
            for source in sources:
                if not isinstance(source, Var):
                    found.add(source.of if isinstance(source, Address) else None)
                elif source in roots or source.type is not Type.PTR:
                    found.add(roots.get(source))
            root = found.pop() if len(found) == 1 else None
            if pointer not in roots or roots[pointer] not in (root, None):
                roots[pointer], changed = root if pointer not in roots else None, True
    return roots

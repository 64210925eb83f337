"""Flattens an initialiser into pieces, each a value at an offset.

Inner braces may be left out, and a designator may jump anywhere. So the walk keeps a stack of
cursors: the first is in the object that the braces are for, and each next one in a part of that.
"""

from dataclasses import dataclass
from typing import NamedTuple

from pycparser import c_ast

from isalab.cfront import limits, types
from isalab.cfront.check import expressions, vectors
from isalab.cfront.check.contents import set_contents
from isalab.cfront.check.context import Context
from isalab.cfront.check.conversions import assigned
from isalab.cfront.errors import fail
from isalab.cfront.parse.syntax import Node, Range, Strings
from isalab.cfront.tree import Constant, Expr, Piece, Symbol
from isalab.cfront.types import Array, Bits, CType, Field, Integer, Record, Scalar, Vector
from isalab.diagnostics import Origin


class _Part(NamedTuple):
    offset: int
    type: CType
    bits: Bits | None = None


@dataclass(slots=True)
class _Cursor:
    offset: int
    type: Array | Record
    index: int = 0

    @property
    def is_finished(self) -> bool:
        if isinstance(self.type, Record):
            return self.index >= len(self.type.layout.fields)
        return self.type.length is not None and self.index >= self.type.length

    @property
    def part(self) -> _Part:
        if isinstance(self.type, Array):
            return _Part(self.offset + self.index * self.type.of.size, self.type.of)
        field = self.type.layout.fields[self.index]
        return _Part(self.offset + field.offset, field.type, field.bits)

    def advance(self) -> None:
        self.index += 1
        if isinstance(self.type, Record) and self.type.is_union:
            self.index = len(self.type.layout.fields)


def initialise(cx: Context, symbol: Symbol, node: Node) -> list[Piece]:
    """The pieces of a variable's initialiser. An array without a length gets one from it."""
    type = symbol.type
    if types.has_variable_size(type):
        fail(symbol.origin, "a variable-length array cannot have an initialiser")
    if isinstance(type, types.Function) or not (type.is_complete or isinstance(type, Array)):
        fail(symbol.origin, f"something of the incomplete type '{type}' cannot be initialised")
    walk = _Walk(cx)
    length = walk.whole(_Part(0, type), node)
    if isinstance(type, Array) and type.length is None:
        symbol.type = Array(type.of, length)
    if symbol.kind == "local" and walk.end > 8 * symbol.type.size:
        fail(symbol.origin, "only a static variable's flexible array member can be initialised")
    if isinstance(type, Scalar) and type.qualifiers == types.CONST and walk.pieces:
        value = walk.pieces[0].value
        symbol.constant = value if isinstance(value, Constant) else None
    return walk.pieces


class _Walk:
    def __init__(self, cx: Context) -> None:
        self.cx = cx
        self.pieces: list[Piece] = []
        self.end = 0  # in bits: nothing from here on has been set
        self.active: dict[tuple[int, CType], int] = {}  # the member that each union was last given

    def add(self, part: _Part, value: Expr | None) -> None:
        self.pieces.append(Piece(part.offset, part.type, part.bits, value))
        extent = sum(part.bits) if part.bits else 8 * part.type.size
        self.end = max(self.end, 8 * part.offset + extent)

    def clear(self, part: _Part) -> None:
        """Forget whatever an earlier designator put in this part."""
        if 8 * part.offset < self.end:
            self.add(part, None)

    def whole(self, part: _Part, node: Node) -> int:
        """Initialise all of a part from one initialiser. For an array, return its length."""
        items = node.exprs if isinstance(node, c_ast.InitList) else None
        if _takes_string(part.type, items[0] if items and len(items) == 1 else node):
            return self.string(part, expressions.check(self.cx, items[0] if items else node))
        if items is None:
            if isinstance(part.type, Array):
                fail(node.coord, "an array must be initialised by a list in braces")
            self.single(part, expressions.value(self.cx, node))
            return 0
        if isinstance(part.type, Array | Record):
            self.clear(part)
            return self.braced(_Cursor(part.offset, part.type), items)
        if isinstance(part.type, Vector):
            self.add(part, self.vector(part.type, items, node.coord))
            return 0
        if not items or isinstance(items[0], c_ast.NamedInitializer):
            fail(node.coord, f"'{part.type}' needs just one value in the braces")
        if len(items) > 1:
            self.cx.warnings.add(items[1].coord, f"too many initialisers for '{part.type}'")
        return self.whole(part, items[0])

    def vector(self, type: Vector, items: list[Node], origin: Origin) -> Expr:
        if len(items) > type.length or any(
            isinstance(item, c_ast.NamedInitializer | c_ast.InitList) for item in items
        ):
            fail(origin, f"'{type}' takes a plain list of up to {type.length} values")
        lanes = [expressions.value(self.cx, item) for item in items]
        return vectors.build(self.cx, lanes, type, origin)

    def single(self, part: _Part, value: Expr) -> None:
        self.add(part, assigned(self.cx, value, part.type, "initialising with"))

    def string(self, part: _Part, literal: Expr) -> int:
        array, given = part.type, literal.type
        assert isinstance(array, Array) and isinstance(given, Array) and given.length
        if array.of.size != given.of.size:
            fail(literal.origin, f"'{array}' cannot be initialised by a string of '{given.of}'")
        if array.length is not None and given.length - 1 > array.length:
            self.cx.warn(literal, f"the string is too long for '{array}'")
        self.clear(part)
        length = given.length if array.length is None else min(given.length, array.length)
        self.add(_Part(part.offset, Array(array.of, length)), literal)
        return length

    def braced(self, root: _Cursor, items: list[Node]) -> int:
        stack, length = [root], 0
        for item in items:
            ranges: list[tuple[int, int]] = []
            if isinstance(item, c_ast.NamedInitializer):
                del stack[1:]
                ranges = self.designate(stack, item.name)
                item = item.expr
            first = len(self.pieces)
            if not self.place(stack, item):
                self.cx.warnings.add(item.coord, f"too many initialisers for '{root.type}'")
                continue
            for count, stride in ranges:
                self.repeat(first, count, stride, item.coord)
            length = max(length, root.index + 1)
            stack[-1].advance()
        return length

    def place(self, stack: list[_Cursor], node: Node) -> bool:
        """Give an initialiser to the next part that can take it, if there is one."""
        value: Expr | None = None
        while True:
            while stack[-1].is_finished:
                if len(stack) == 1:
                    return False
                stack.pop()
                stack[-1].advance()
            part = self.enter(stack[-1])
            if isinstance(node, c_ast.InitList) or _takes_string(part.type, node):
                self.whole(part, node)
                return True
            value = value or expressions.value(self.cx, node)
            if not isinstance(part.type, Array | Record) or part.type.plain is value.type.plain:
                self.single(part, value)
                return True
            if part.type.size == 0 and part.type.is_complete:
                fail(node.coord, f"'{part.type}' is empty, so its initialiser needs braces")
            stack.append(_Cursor(part.offset, part.type))

    def enter(self, cursor: _Cursor) -> _Part:
        if isinstance(cursor.type, Record) and cursor.type.is_union:
            key = cursor.offset, cursor.type.plain
            if self.active.setdefault(key, cursor.index) != cursor.index:
                self.active[key] = cursor.index
                self.clear(_Part(cursor.offset, cursor.type))
        return cursor.part

    def designate(self, stack: list[_Cursor], designators: list[Node]) -> list[tuple[int, int]]:
        """Move to a designated part. For each `[a ... b]`, go to b and return (b - a, stride)."""
        ranges = []
        type: CType = stack[0].type
        cursor: _Cursor | None = stack[0]
        for designator in designators:
            steps: list[int] = []
            if isinstance(designator, Range):
                low, high = self.indexes(type, designator)
                assert isinstance(type, Array)
                ranges += [(high - low, type.of.size)] * (high > low)
                steps = [high]
            else:
                steps = _positions(type, expressions.member_path(type, designator))
            for index in steps:
                if cursor is None:
                    part = self.enter(stack[-1])
                    assert isinstance(part.type, Array | Record)
                    stack.append(_Cursor(part.offset, part.type))
                stack[-1].index, cursor = index, None
            type = stack[-1].part.type
        return ranges

    def indexes(self, array: CType, node: Range) -> tuple[int, int]:
        if not isinstance(array, Array):
            fail(node.coord, f"'{array}' is not an array, so it has no index")
        low = expressions.integer_constant(self.cx, node.low, "an index")
        high = expressions.integer_constant(self.cx, node.high, "an index") if node.high else low
        if not 0 <= low <= high or (array.length is not None and high >= array.length):
            fail(node.coord, f"the index is outside '{array}'")
        return low, high

    def repeat(self, first: int, count: int, stride: int, origin: Origin) -> None:
        """Copy the pieces from `first` on to the `count` elements before theirs."""
        model = self.pieces[first:]
        if len(self.pieces) + count * max(1, len(model)) > limits.INITIALISERS:
            fail(origin, f"the range sets more than the limit of {limits.INITIALISERS:,} values")
        for back in range(stride, stride * count + 1, stride or 1):
            self.pieces += [Piece(piece.offset - back, *piece[1:]) for piece in model]


def _positions(record: CType, path: tuple[Field, ...]) -> list[int]:
    positions = []
    for field in path:
        assert isinstance(record, Record)
        positions.append(record.layout.fields.index(field))
        record = field.type
    return positions


def _takes_string(type: CType, node: Node) -> bool:
    return isinstance(node, Strings) and isinstance(type, Array) and isinstance(type.of, Integer)


def initialise_static(cx: Context, symbol: Symbol, node: Node) -> None:
    outer, cx.in_static_initialiser = cx.in_static_initialiser, True
    pieces = initialise(cx, symbol, node)
    cx.in_static_initialiser = outer
    if culprit := set_contents(symbol, pieces):
        fail(culprit.origin, "the initialiser of a static or global variable must be a constant")
    symbol.is_defined = True

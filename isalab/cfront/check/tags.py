"""Defines structs, unions and enums, laid out as GCC does on a little-endian System V machine."""

from typing import NamedTuple

from pycparser import c_ast

from isalab.cfront import types
from isalab.cfront.check import declarations, expressions, typenames
from isalab.cfront.check.constants import integer
from isalab.cfront.check.context import Context
from isalab.cfront.errors import fail, note, refuse
from isalab.cfront.parse.syntax import Attributes, Declaration, Declarator, Node
from isalab.cfront.tree import Symbol
from isalab.cfront.types import Array, Bits, CType, Enum, Field, Function, Integer, Record
from isalab.diagnostics import Origin
from isalab.gimple.types import round_up


class _Member(NamedTuple):
    name: str
    type: CType
    origin: Origin
    width: int | None
    asked_align: int
    is_packed: bool


def tag(cx: Context, node: Node, declares: bool) -> Record | Enum:
    """The type that a tag names. One that is unknown, or is being declared, joins this scope."""
    keyword = type(node).__name__.lower()
    for scope in cx.scopes[-1:] if declares else reversed(cx.scopes):
        if found := scope.tags.get(node.name):
            if not found.name.startswith(keyword):
                fail(node.coord, f"'{node.name}' is already the tag of '{found}'")
            return found
    name = node.name or f"(unnamed, line {node.coord.line})"
    new = Enum(name) if keyword == "enum" else Record(keyword, name)
    if node.name:
        cx.scopes[-1].tags[name] = new
    if cx.in_parameters:
        cx.warnings.add(node.coord, f"'{new}' is first declared here, so only this list can see it")
    return new


def _check_first_definition(type: CType, earlier: Origin | None, origin: Origin) -> None:
    if earlier:
        fail(origin, f"'{type}' is defined twice", note(earlier, "it was first defined here"))


def record(cx: Context, node: Node) -> CType:
    type = tag(cx, node, declares=node.decls is not None)
    assert isinstance(type, Record)
    if node.decls is None:
        return type
    _check_first_definition(type, type.layout.defined_at, node.coord)
    type.layout.defined_at = node.coord
    type.may_alias = ("may_alias", None) in node.attributes
    members: list[_Member] = []
    for declaration in node.decls:
        if isinstance(declaration, Declaration):
            members += _members(cx, declaration, ("packed", None) in node.attributes)
        else:
            declarations.static_assert(cx, declaration)
    for member in members:
        is_flexible = isinstance(member.type, Array) and not member.type.is_complete
        if is_flexible and (member is not members[-1] or member is members[0] or type.is_union):
            fail(
                member.origin, "an array without a length must follow all other members of a struct"
            )
    cap = dict(node.attributes).get("pack", 0)
    _lay_out(type, members, cap, typenames.alignment(cx, node.attributes))
    return type


def _members(cx: Context, declaration: Declaration, is_packed: bool) -> list[_Member]:
    specifiers = declaration.specifiers
    base = typenames.base_type(cx, specifiers)
    declarators = declaration.declarators
    if not declarators:
        first = specifiers.types[0] if specifiers.types else None
        if isinstance(first, c_ast.Struct | c_ast.Union) and first.name is None:
            declarators = [Declarator(declaration.coord, "", [], [])]
        else:
            cx.warnings.add(declaration.coord, "this declares no member")
    members = []
    for declarator in declarators:
        name, origin = declarator.name, declarator.coord
        type = typenames.declared_type(cx, base, declarator)
        if isinstance(type, Function):
            fail(origin, f"the member '{name}' cannot be a function; use a pointer to one")
        if type.is_variable:
            refuse(origin, "a member whose type has a variable-length array")
        if not type.is_complete and not isinstance(type, Array):
            fail(origin, f"the member '{name}' has the incomplete type '{type}'")
        attributes: Attributes = specifiers.attributes + declarator.attributes
        width = declarator.width and _width(cx, declarator, type)
        align = typenames.alignment(cx, attributes, type.align)
        packed = is_packed or ("packed", None) in attributes
        members.append(_Member(name, type, origin, width, align, packed))
    return members


def _width(cx: Context, declarator: Declarator, type: CType) -> int:
    if not isinstance(type, Integer):
        fail(declarator.coord, f"a bit-field must have an integer type, not '{type}'")
    width = expressions.integer_constant(cx, declarator.width, "the width of a bit-field")
    least, most = int(bool(declarator.name)), 1 if type.plain is types.BOOL else 8 * type.size
    if not least <= width <= most:
        fail(declarator.width.coord, f"the width must be from {least} to {most}, not {width}")
    return width


def _lay_out(record: Record, members: list[_Member], cap: int, asked_align: int) -> None:
    """Place each member. `cap`, from `#pragma pack`, limits alignments unless it is 0."""
    layout = record.layout
    layout.align = max(1, asked_align)
    end = 0  # in bits
    for member in members:
        type, width = member.type, member.width
        is_packed = member.is_packed and not (cap and width)  # for bit-fields, the pragma wins
        align = max(1 if is_packed else type.align, member.asked_align)
        align = min(align, cap or align)
        start = 0 if record.is_union else end
        if width is None:
            start = round_up(start, 8 * align)
        elif width == 0:
            start = round_up(start, 8 * max(type.align, member.asked_align))
        else:
            start = round_up(start, 8 * min(member.asked_align, align) or 1)
            straddles = start % (8 * type.align) + width > 8 * type.size
            if straddles and not member.is_packed and not cap:
                start = round_up(start, 8 * type.align)
        end = max(end, start + (8 * type.size if width is None else width))
        if width is None:
            _add(record, Field(member.name, type, start // 8, align), member.origin)
        elif member.name:
            _add(record, Field(member.name, type, 0, align, Bits(start, width)), member.origin)
    layout.size = round_up(end, 8 * layout.align) // 8
    layout.is_complete = True


def _add(record: Record, field: Field, origin: Origin) -> None:
    layout, type = record.layout, field.type
    layout.fields.append(field)
    layout.align = max(layout.align, field.align)
    layout.has_const |= "const" in type.qualifiers
    layout.has_const |= isinstance(type, Record) and type.layout.has_const
    is_anonymous = isinstance(type, Record) and not field.name
    paths = type.layout.paths if isinstance(type, Record) and is_anonymous else {field.name: ()}
    for name, path in paths.items():
        if name in layout.paths:
            fail(origin, f"'{record}' already has a member '{name}'")
        layout.paths[name] = (field, *path)


def enum(cx: Context, node: Node) -> CType:
    type = tag(cx, node, declares=node.values is not None)
    assert isinstance(type, Enum)
    if node.values is None:
        return type
    _check_first_definition(type, type.defined_at, node.coord)
    values: list[int] = []
    for each in node.values.enumerators:
        if each.value is None:
            value = values[-1] + 1 if values else 0
            if value in (1 << 31, 1 << 32, 1 << 63, 1 << 64):
                fail(each.coord, f"the value of '{each.name}' overflows")
        else:
            value = expressions.integer_constant(cx, each.value, "an enumerator's value")
        values.append(value)
        constant = integer(value, each.coord, _holder([value], _ENUMERATOR_TYPES))
        cx.bind(Symbol(each.name, constant.type, each.coord, "enumerator", constant=constant))
    is_packed = ("packed", None) in node.attributes
    type.define(_holder(values, _ENUM_TYPES if is_packed else _ENUM_TYPES[4:]), node.coord)
    return type


_ENUMERATOR_TYPES = (types.INT, types.UINT, types.LONG, types.ULONG)
_ENUM_TYPES = (
    *(types.UCHAR, types.SCHAR, types.USHORT, types.SHORT),
    *(types.UINT, types.INT, types.ULONG, types.LONG),
)


def _holder(values: list[int], candidates: tuple[Integer, ...]) -> Integer:
    """The first of the types that holds all the values."""
    for type in candidates:
        if all(type.scalar.wrap(value) == value for value in values):
            return type
    return candidates[-1]

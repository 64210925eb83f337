"""GCC's `__builtin_` functions. Most are rewritten as ordinary expressions or library calls."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from pycparser import c_ast

from isalab.cfront import types
from isalab.cfront.check import calls, expressions, operators, typenames
from isalab.cfront.check.constants import integer, operation
from isalab.cfront.check.context import Context
from isalab.cfront.check.conversions import assigned, convert, is_lvalue, not_lvalue
from isalab.cfront.errors import fail, refuse
from isalab.cfront.parse.syntax import Node
from isalab.cfront.tree import Constant, Deref, Evaluate, Expr, Intrinsic
from isalab.cfront.types import CType, Floating, Function, Integer, Pointer
from isalab.diagnostics import Origin

_ANY = Pointer(types.VOID.qualified(types.CONST))
_ANY_VOLATILE = Pointer(types.VOID.qualified(types.CONST | {"volatile"}))


@dataclass
class _Site:
    """One call of a built-in function."""

    cx: Context
    name: str  # without `__builtin_`
    nodes: list[Node]
    origin: Origin

    def value(self, index: int, type: CType | None = None) -> Expr:
        expr = expressions.value(self.cx, self.nodes[index])
        return assigned(self.cx, expr, type, "passing") if type else expr

    def floating(self, index: int) -> Expr:
        expr = self.value(index)
        if not isinstance(expr.type, Floating):
            fail(expr.origin, f"'__builtin_{self.name}' needs a floating value, not '{expr.type}'")
        return expr

    def va_list(self, index: int) -> Expr:
        expr, wanted = expressions.check(self.cx, self.nodes[index]), "__builtin_va_list"
        declared = self.cx.lookup(wanted)
        if not (declared and is_lvalue(expr) and types.similar(expr.type, declared.type)):
            fail(expr.origin, f"'{self.name}' needs a 'va_list' variable, not '{expr.type}'")
        return expr

    def binary(self, op: str, left: Expr, right: Expr | int) -> Expr:
        right = integer(right, self.origin) if isinstance(right, int) else right
        return operators.binary(self.cx, op, left, right, self.origin)

    def let(self, value: Expr, body: Callable[[Expr], Expr]) -> Expr:
        return operators.let(value, self.origin, body)


def call(cx: Context, full_name: str, nodes: list[Node], origin: Origin) -> Expr:
    site = _Site(cx, full_name.removeprefix("__builtin_"), nodes, origin)
    for pattern, counts, expand in _BUILTINS:
        if re.fullmatch(pattern, site.name):
            if len(nodes) not in counts:
                fail(origin, f"'{full_name}' takes {counts[0]} argument(s), not {len(nodes)}")
            return expand(site)
    if found := calls.library_function(cx, site.name, origin):
        return calls.call_symbol(cx, found[1], [site.value(i) for i in range(len(nodes))], origin)
    refuse(origin, f"the built-in function '{full_name}'")


def is_known(full_name: str) -> bool:
    name = full_name.removeprefix("__builtin_")
    return name != full_name and any(re.fullmatch(pattern, name) for pattern, _, _ in _BUILTINS)


def _va_start(site: _Site) -> Expr:
    type = site.cx.function and site.cx.function.symbol.type
    if not (isinstance(type, Function) and type.is_variadic):
        fail(site.origin, "'va_start' is only for a function whose parameters end in '...'")
    site.value(1)
    address = operators.address(site.va_list(0), site.origin)
    return Intrinsic(types.VOID, site.origin, "va_start", [address])


def _va_arg(site: _Site) -> Expr:
    address = operators.address(site.va_list(0), site.origin)
    type, lengths = typenames.type_name(site.cx, site.nodes[1])
    if not type.is_complete or not isinstance(type, types.Scalar | types.Record):
        fail(site.nodes[1].coord, f"no argument can have the type '{type}'")
    if type.align > 8:
        refuse(site.origin, "'va_arg' of a type that is aligned to more than 8 bytes")
    passed = types.as_argument(type)
    if passed.size != type.size:
        site.cx.warnings.add(site.origin, f"'{type}' is passed through '...' as '{passed}'")
    size = integer(passed.size, site.origin, types.ULONG)
    details = [address, size, integer(isinstance(type, Floating | types.Vector), site.origin)]
    found = Deref(passed, site.origin, Intrinsic(Pointer(passed), site.origin, "va_arg", details))
    return expressions.after(lengths, not_lvalue(convert(found, type)))


def _va_copy(site: _Site) -> Expr:
    return convert(
        operators.assign(site.cx, site.va_list(0), site.va_list(1), site.origin), types.VOID
    )


def _offsetof(site: _Site) -> Expr:
    """Take the member's address in a struct at address 0."""

    def rooted(path: Node) -> Node:
        if isinstance(path, c_ast.ID):
            return c_ast.StructRef(null, "->", path, path.coord)
        path.name = rooted(path.name)
        return path

    type_name, path = site.nodes
    type_name.declarator.steps.append(c_ast.PtrDecl([], None, coord=site.origin))
    null = c_ast.Cast(type_name, c_ast.Constant("INT_CONST_DEC", "0", site.origin), site.origin)
    member = expressions.check(site.cx, rooted(path))
    return convert(operators.address(member, site.origin), types.ULONG)


def _first_of_all(site: _Site, type: CType) -> Expr:
    first, *rest = [site.value(index) for index in range(len(site.nodes))]
    effects = [Evaluate(each.origin, each) for each in rest if not isinstance(each, Constant)]
    result = assigned(site.cx, first, type, "passing")
    return expressions.after(list(effects), not_lvalue(result))


def _types_compatible(site: _Site) -> Expr:
    first, second = [typenames.type_name(site.cx, node)[0] for node in site.nodes]
    return integer(types.similar(first, second), site.origin)


def _choose(site: _Site) -> Expr:
    choices = [expressions.check(site.cx, node) for node in site.nodes[1:]]
    return choices[not expressions.integer_constant(site.cx, site.nodes[0], "the condition")]


def _float_type(name: str) -> CType:
    suffix = re.sub("^(inf|huge_val|nan|fabs|sqrt)", "", name)
    return {"": types.DOUBLE, "f": types.FLOAT, "l": types.LONG_DOUBLE}[suffix]


def _float_constant(site: _Site) -> Expr:
    if site.nodes and getattr(site.nodes[0], "pieces", None) not in (['""'], ['"0"']):
        refuse(site.origin, "a NaN with a payload")
    return Constant(_float_type(site.name), site.origin, math.nan if site.nodes else math.inf)


def _float_operation(site: _Site) -> Expr:
    type = _float_type(site.name)
    op = "sqrt" if site.name.startswith("sqrt") else "abs"
    return operation(op, type, [site.value(0, type)], site.origin)


def _classify(site: _Site) -> Expr:
    value = site.floating(0)
    type = value.type.plain
    if site.name == "isnan":
        return site.let(value, lambda x: site.binary("!=", x, x))
    if site.name.startswith("signbit"):
        bits = operation(
            "bitcast", types.LONG if type.size == 8 else types.INT, [value], site.origin
        )
        return site.binary("<", bits, 0)
    magnitude = operation("abs", type, [value], site.origin)
    op = "==" if site.name == "isinf" else "<"
    return site.binary(op, magnitude, Constant(type, site.origin, math.inf))


def _compare(site: _Site) -> Expr:
    op = ("<" if "less" in site.name else ">") + "=" * site.name.endswith("equal")
    return site.binary(op, site.value(0), site.value(1))


def _unordered(site: _Site) -> Expr:
    a, b = (site.let(site.value(i), lambda x: site.binary("!=", x, x)) for i in (0, 1))
    return site.binary("|", a, b)


_BIT_COUNTS: dict[str, Callable[[int, int], int]] = {
    "clz": lambda x, bits: bits - x.bit_length(),
    "ctz": lambda x, bits: (x & -x).bit_length() - 1 if x else bits,
    "ffs": lambda x, bits: (x & -x).bit_length(),
    "popcount": lambda x, bits: x.bit_count(),
    "parity": lambda x, bits: x.bit_count() & 1,
    "bswap": lambda x, bits: int.from_bytes(x.to_bytes(bits // 8, "big"), "little"),
}


def _bit_function(site: _Site, name: str, operand: Expr, result: CType) -> Expr:
    """Call the library's `__clzsi2` or one of its kin, unless the answer is known already."""
    type = operand.type.plain
    if isinstance(operand, Constant):
        return integer(_BIT_COUNTS[name](int(operand.value), 8 * type.size), site.origin, result)
    helper = f"__{name}{'di' if type.size == 8 else 'si'}2"
    symbol = calls.external(site.cx, helper, Function(result, (type,)), site.origin)
    return calls.call_symbol(site.cx, symbol, [operand], site.origin)


def _count_bits(site: _Site) -> Expr:
    operand = site.value(0, types.ULONG if site.name.endswith("l") else types.UINT)
    return _bit_function(site, site.name.rstrip("l"), operand, types.INT)


def _swap_bytes(site: _Site) -> Expr:
    type = types.ULONG if site.name == "bswap64" else types.UINT
    swapped = _bit_function(site, "bswap", site.value(0, type), type)
    if site.name == "bswap16":
        return convert(site.binary(">>", swapped, 16), types.USHORT)
    return swapped


def _overflow(site: _Site) -> Expr:
    """Compute exactly, in 128 bits as a high and a low word, and see whether the result fits."""
    sign, op, longs = re.split("(add|sub|mul)", site.name.removesuffix("_overflow"))
    named = {
        "s": (types.INT, types.LONG, types.LLONG),
        "u": (types.UINT, types.ULONG, types.ULLONG),
    }
    fixed = named[sign][len(longs)] if sign else None
    a, b, out = site.value(0, fixed), site.value(1, fixed), site.value(2, fixed and Pointer(fixed))
    to = out.type.to if isinstance(out.type, Pointer) else None
    if not all(isinstance(type, Integer) for type in (a.type, b.type, to)) or not to:
        fail(site.origin, f"'__builtin_{site.name}' needs two integers and a pointer to an integer")
    binary, word = site.binary, types.ULONG

    def high(x: Expr) -> Expr:
        return convert(operators.unary("-", binary("<", x, 0), site.origin), word)

    def compare(x: Expr, y: Expr) -> Expr:
        p, q = convert(x, word), convert(y, word)
        low = binary({"add": "+", "sub": "-", "mul": "*"}[op], p, q)
        if op == "add":
            upper = binary("+", binary("+", high(x), high(y)), binary("<", low, p))
        elif op == "sub":
            upper = binary("-", binary("-", high(x), high(y)), binary("<", p, q))
        else:
            upper = binary("+", binary("*", high(x), q), binary("*", p, high(y)))
            upper = binary("+", upper, operation("mulh", word, [p, q], site.origin))
        stored = operators.assign(
            site.cx, Deref(to, site.origin, out), convert(low, to), site.origin
        )
        return site.let(
            stored,
            lambda r: binary(
                "|", binary("!=", convert(r, word), low), binary("!=", high(r), upper)
            ),
        )

    return convert(site.let(a, lambda x: site.let(b, lambda y: compare(x, y))), types.BOOL)


def _prefetch(site: _Site) -> Expr:
    return Intrinsic(types.VOID, site.origin, "prefetch", [_first_of_all(site, _ANY_VOLATILE)])


def _alloca(site: _Site) -> Expr:
    return Intrinsic(types.VOID_POINTER, site.origin, "alloca", [site.value(0, types.ULONG)])


# Names, how many arguments they take, and what a call becomes.
_BUILTINS: list[tuple[str, tuple[int, ...], Callable[[_Site], Expr]]] = [
    ("va_start", (2,), _va_start),
    ("va_arg", (2,), _va_arg),
    ("va_copy", (2,), _va_copy),
    ("va_end", (1,), lambda site: convert(site.va_list(0), types.VOID)),
    ("offsetof", (2,), _offsetof),
    ("alloca", (1,), _alloca),
    ("trap", (0,), lambda site: Intrinsic(types.VOID, site.origin, "trap", [])),
    ("unreachable", (0,), lambda site: Intrinsic(types.VOID, site.origin, "unreachable", [])),
    ("expect", (2,), lambda site: _first_of_all(site, types.LONG)),
    ("expect_with_probability", (3,), lambda site: _first_of_all(site, types.LONG)),
    ("prefetch", (1, 2, 3), _prefetch),
    ("assume_aligned", (2, 3), lambda site: convert(_first_of_all(site, _ANY), types.VOID_POINTER)),
    ("constant_p", (1,), lambda site: integer(isinstance(site.value(0), Constant), site.origin)),
    ("types_compatible_p", (2,), _types_compatible),
    ("choose_expr", (3,), _choose),
    ("(inf|huge_val)[fl]?", (0,), _float_constant),
    ("nan[fl]?", (1,), _float_constant),
    ("(fabs|sqrt)[fl]?", (1,), _float_operation),
    ("isnan|isinf|isfinite|signbit[fl]?", (1,), _classify),
    ("isgreater(equal)?|isless(equal)?", (2,), _compare),
    ("isunordered", (2,), _unordered),
    ("(clz|ctz|ffs|popcount|parity)l?l?", (1,), _count_bits),
    ("bswap(16|32|64)", (1,), _swap_bytes),
    ("((add|sub|mul)|[su](add|sub|mul)l?l?)_overflow", (3,), _overflow),
]

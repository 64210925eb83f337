"""GIMPLE's typed operations as RTL expressions, which know only 64-bit registers.

A value of 32 bits is held sign-extended, whether signed or not. A narrower one is extended by its
own signedness. Each function here keeps that true of its result.
"""

from collections.abc import Callable

from isalab.gimple.types import Type
from isalab.isa.evaluate import signed
from isalab.isa.expr import Expr, Op, Reg, op
from isalab.isa.floats import double_bits, float_bits
from isalab.rtl.ir import Mode, pool_symbol
from isalab.rtl.select import Selector
from isalab.rtl.spans import OF_MODE, span_of, within
from isalab.rtl.spellings import signed_digits

MODES: dict[Type, Mode] = {
    Type.I8: "QI", Type.U8: "UQI", Type.I16: "HI", Type.U16: "UHI", Type.I32: "SI", Type.U32: "SI",
    Type.I64: "DI", Type.U64: "DI", Type.PTR: "DI", Type.F32: "SF", Type.F64: "DF",
}  # fmt: skip
_CODES = {"add": "plus", "sub": "minus", "mul": "mult", "and": "and", "or": "ior", "xor": "xor"}


def memory_code(type: Type) -> str:
    return "memf32" if type is Type.F32 else f"mem{type.bits}"


def extension(type: Type) -> str:
    """What a load of this type applies to the zero-extended memory, if anything."""
    return f"sext{type.bits}" if MODES[type] in ("QI", "HI", "SI") else ""


def integer_constant(value: int, type: Type) -> int:
    return signed(value, type.bits) if type.size >= 4 else value


def float_constant(value: float, type: Type) -> Expr:
    bits = float_bits(value) if type is Type.F32 else double_bits(value)
    return op(memory_code(type), pool_symbol(bits, type.size)) if bits else 0


def comparison(name: str, type: Type, a: Expr, b: Expr) -> Op:
    """A comparison of integers or, of floats, one such that tests the floating comparison."""
    if name in ("gt", "ge"):
        name, a, b = "l" + name[1], b, a
    if type.is_float:
        test = op(f"f{'eq' if name == 'ne' else name}{type.bits}", a, b)
        return op("eq" if name == "ne" else "ne", test, 0)
    if name in ("eq", "ne"):
        return op(name, b, a) if isinstance(a, int) else op(name, a, b)
    # Sign extension keeps unsigned values of 32 bits in order.
    return op(name if type.is_signed else name + "u", a, b)


class Arithmetic:
    def __init__(self, select: Selector, define: Callable[[Expr, Mode], Reg]) -> None:
        self.select = select
        self.define = define  # gives a register for a value that is needed twice, or elsewhere

    def meaning(self, name: str, result: Type, source: Type, args: list[Expr]) -> Expr:
        """The expression for a GIMPLE operation whose first operand has the type `source`."""
        match name:
            case "copy":
                return args[0]
            case "select":
                return op("if_then_else", *args)
            case "convert":
                return self._convert(args[0], source, result)
            case "bitcast":
                return self._bitcast(args[0], source, result)
            case "eq" | "ne" | "lt" | "le" | "gt" | "ge":
                test = comparison(name, source, *args)
                return test.args[0] if source.is_float and name != "ne" else test
        if result.is_float:
            return op(f"f{name}{result.bits}", *args)
        return self._integer(name, result, *args)

    def _integer(self, name: str, type: Type, a: Expr, b: Expr = 0) -> Expr:
        def wrapped(expr: Expr) -> Expr:
            return op("sext32", expr) if type.size == 4 else expr

        match name:
            case "and" | "or" | "xor":
                return op(_CODES[name], a, b)
            case "not":
                return op("not", a)
            case "neg":
                return wrapped(op("minus", 0, a))
            case "sub" if isinstance(b, int):
                return wrapped(op("plus", a, signed(-b, type.bits)))
            case "mul" if isinstance(a, int) != isinstance(b, int):
                factor, value = (a, b) if isinstance(a, int) else (b, a)
                assert isinstance(factor, int)
                return wrapped(self.times(value, factor, type))
            case "mulh":
                return op("smulh" if type.is_signed else "umulh", a, b)
            case "shl":
                return self._fit(op("ashift", a, _count(b, type)), type)
            case "shr" if type.is_signed:
                return op("ashiftrt", a, _count(b, type))
            case "shr":
                return self._fit(op("lshiftrt", self._widen(a, type), _count(b, type)), type)
            case "div" | "rem":
                if type is Type.U32:
                    a, b = op("zext32", a), op("zext32", b)
                code = ("" if type.is_signed else "u") + ("div" if name == "div" else "mod")
                return wrapped(op(code, a, b))
        return wrapped(op(_CODES[name], a, b))

    def times(self, value: Expr, factor: int, type: Type) -> Expr:
        """A product with a constant: by shifts, if few enough of them beat the multiplier."""

        def shifted(count: int) -> Expr:
            shift = op("ashift", value, count)
            return value if count == 0 else op("sext32", shift) if type.size == 4 else shift

        terms = signed_digits(factor)
        has_multiply = self.select.match("int", op("mult", value, value)) or type.size == 4
        if not terms or len(terms) > (2 if has_multiply else 4):
            return op("mult", value, factor)
        terms.sort(reverse=True)
        total = shifted(terms.pop(0)[1]) if terms[0][0] > 0 else 0
        for index, (sign, count) in enumerate(terms):
            total = op("sext32", total) if index and type.size == 4 else total
            total = op("plus" if sign > 0 else "minus", total, shifted(count))
        return total

    def _fit(self, expr: Expr, type: Type) -> Expr:
        """Cut a 64-bit value down to a type, unless it is sure to fit."""
        if type.size == 8 or within(span_of(expr, self.select.spans), OF_MODE[MODES[type]]):
            return expr
        return op(extension(type), expr) if extension(type) else op("and", expr, type.wrap(-1))

    def _widen(self, expr: Expr, type: Type) -> Expr:
        """The true value as 64 bits. Only an unsigned int is not held that way."""
        is_negative = type is Type.U32 and span_of(expr, self.select.spans)[0] < 0
        return op("zext32", expr) if is_negative else expr

    def _convert(self, value: Expr, source: Type, result: Type) -> Expr:
        if source.is_float and result.is_float:
            resize = "float_extend" if result is Type.F64 else "float_truncate"
            return value if source is result else op(resize, value)
        if source.is_float:
            double = value if source is Type.F64 else op("float_extend", value)
            return self._fit(self._to_integer(double, result), result)
        if result.is_float:
            return self._to_float(self._widen(value, source), source, result)
        return self._widen(value, source) if result.size == 8 else self._fit(value, result)

    def _bitcast(self, value: Expr, source: Type, result: Type) -> Expr:
        if source.is_float == result.is_float:
            return self._convert(value, source, result)
        if source.size == 8:
            return self.define(value, MODES[result])
        return op("unpack32", value) if result.is_float else op("sext32", op("pack32", value))

    # Both conversions happen in floating registers, and know only signed integers.

    def _to_float(self, value: Expr, source: Type, result: Type) -> Expr:
        code = f"float{result.bits}"
        if source.is_signed or span_of(value, self.select.spans)[0] >= 0:
            return op(code, self.define(self.define(value, "DI"), "DF"))
        # Halve a value that looks negative, keeping its last bit for the rounding, then double it.
        is_large = op("lt", value, 0)
        half = op("ior", op("lshiftrt", value, 1), op("and", value, 1))
        small = self.define(self.define(op("if_then_else", is_large, half, value), "DI"), "DF")
        factor = self._one_of(is_large, 2.0, 1.0)
        factor = factor if result is Type.F64 else op("float_truncate", factor)
        return op(f"fmul{result.bits}", op(code, small), factor)

    def _to_integer(self, double: Expr, result: Type) -> Expr:
        if result.is_signed or result.size < 8:
            return self.define(self.define(op("fix64", double), "DF"), "DI")
        # From 2**63 on, take that much off first, and put the top bit back afterwards.
        double = self.define(double, "DF")
        limit = self.define(float_constant(2.0**63, Type.F64), "DF")
        is_large = self.define(op("fle64", limit, double), "DI")
        reduced = op("fsub64", double, self._one_of(is_large, 2.0**63, 0.0))
        return op("xor", self._to_integer(reduced, Type.I64), op("ashift", is_large, 63))

    def _one_of(self, test: Expr, yes: float, no: float) -> Expr:
        bits = op("if_then_else", test, double_bits(yes), double_bits(no))
        return self.define(self.define(bits, "DI"), "DF")


def _count(count: Expr, type: Type) -> Expr:
    """C leaves a shift by the width or more undefined; any count that can be encoded will do."""
    return count % type.bits if isinstance(count, int) else count

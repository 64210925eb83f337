"""Algebra: rules that rewrite one operation, looking at the definitions of its operands.

A rule gives a value, or a simpler operation to try again, or None. It must not introduce a signed
overflow, as other rules assume that there is none; and floats get only the rules that are exact.
"""

import math
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from isalab.gimple.build import constant, integer, is_power_of_two
from isalab.gimple.evaluate import evaluate
from isalab.gimple.ir import COMPARISONS, Address, Assign, Const, Function, Stmt, Value, Var
from isalab.gimple.ranges import (
    NEGATED,
    ORDERS,
    SWAPPED,
    Ranges,
    fits,
    orders,
    signed_step,
    verdict,
)
from isalab.gimple.types import Type

COMMUTATIVE = frozenset(("add", "mul", "and", "or", "xor", "mulh", "eq", "ne"))
Rewrite = Value | tuple[str, list[Value]] | None


class Simplifier:
    def __init__(
        self,
        fn: Function,
        definitions: dict[Var, Stmt],
        ranges: Ranges,
        emit: Callable[[str, Type, list[Value]], Value],
    ) -> None:
        self._fn, self._facts = fn, fn.facts
        self._definitions = definitions
        self._ranges = ranges
        self._emit = emit  # computes a further operation, just ahead of this one

    def simplify(self, stmt: Assign) -> Value | None:
        """Simplify in place, and return a value that can stand for the result, if there is one."""
        type = stmt.result.type
        while (rewrite := self._rewrite(stmt.op, type, stmt.args)) is not None:
            if isinstance(rewrite, tuple):
                stmt.op, stmt.args = rewrite
            elif rewrite.type is type:
                return rewrite
            else:
                stmt.op, stmt.args = "convert", [rewrite]
        return None

    def simplify_test(self, op: str, args: list[Value]) -> bool | tuple[str, list[Value]]:
        """The outcome of a branch's comparison, or else its simplest form."""
        while isinstance(rewrite := self._compare(op, *args), tuple):
            op, args = rewrite
        return (op, args) if rewrite is None else rewrite

    def made_by(self, value: Value, *ops: str) -> Assign | None:
        stmt = self._definitions.get(value) if isinstance(value, Var) else None
        return stmt if isinstance(stmt, Assign) and stmt.op in ops else None

    def with_constant(self, value: Value, op: str) -> tuple[Value, int] | None:
        """The x and c of a value that is `x op c`, where x has the value's type."""
        stmt = self.made_by(value, op)
        if stmt and stmt.args[0].type is value.type and (c := integer(stmt.args[1])) is not None:
            return stmt.args[0], c
        return None

    def _rewrite(self, op: str, type: Type, args: list[Value]) -> Rewrite:
        a, b = args[0], args[-1]
        if op == "select":
            return self._select(type, *args)
        if op == "copy":
            return a
        if isinstance(a, Const):
            if isinstance(b, Const):
                return evaluate(op, type, [a, b][: len(args)])
            if op in COMMUTATIVE and type is not Type.PTR:
                return op, [b, a]
        if op in COMPARISONS:
            outcome = self._compare(op, a, b)
            return constant(int(outcome), type) if isinstance(outcome, bool) else outcome
        if op in ("convert", "bitcast"):
            return self._convert(op, type, a)
        if len(args) == 1:
            inner = self.made_by(a, op) if op in ("neg", "not") else None
            return inner.args[0] if inner else None
        if isinstance(b, Const):
            if isinstance(b.value, float):
                return _float_by_constant(op, a, b)
            return self._by_constant(op, type, a, b.value)
        return None if type.is_float else self._of_variables(op, type, a, b)

    def _convert(self, op: str, type: Type, a: Value) -> Rewrite:
        if a.type is type:
            return a
        if op == "bitcast" and not (type.is_float or a.type.is_float):
            return "convert", [a]
        is_narrowing = type.size < a.type.size and not (type.is_float or a.type.is_float)
        if is_narrowing and (plainer := self._for_low_bits(a, type.bits)):
            return op, [plainer]
        if not (inner := self.made_by(a, op)):
            return None
        source = inner.args[0]
        if op == "bitcast" or (source.type, a.type) == (Type.F32, Type.F64):
            return op, [source]
        if source.type.is_float or a.type.is_float:
            return None
        # The first conversion is idle if it kept the value, or all the bits that the second keeps.
        keeps_bits = not type.is_float and type.size <= a.type.size
        return (op, [source]) if keeps_bits or fits(self._ranges.of(source), a.type) else None

    def _select(self, type: Type, condition: Value, a: Value, b: Value) -> Rewrite:
        least, most = self._ranges.of(condition)
        if a == b or least > 0 or most < 0:
            return a
        if least == most:
            return b
        if (least, most) == (0, 1) and (integer(a), integer(b)) == (1, 0):
            return condition
        if (least, most) == (0, 1) and type.size >= 4 and self.with_constant(a, "add") == (b, 1):
            wide = Type.I64 if type is Type.PTR else type
            return "add", [b, self._emit("convert", wide, [condition])]
        if test := self.made_by(condition, *COMPARISONS):
            x, y = test.args
            if (integer(a), integer(b)) == (0, 1) and not x.type.is_float:
                return self._emit(NEGATED[test.op], Type.I32, [x, y])
            if integer(y) == 0 and test.op in ("eq", "ne"):
                return "select", [x, a, b] if test.op == "ne" else [x, b, a]
        return None

    def _compare(self, op: str, a: Value, b: Value) -> bool | tuple[str, list[Value]] | None:
        if isinstance(a, Const):
            if not isinstance(b, Const):
                return SWAPPED[op], [b, a]
            return evaluate(op, Type.I32, [a, b]) == constant(1, Type.I32)
        if a.type.is_float:
            return None
        if isinstance(a, Address):
            return self._compare_address(op, a, b)
        if (outcome := self._ranges.decide(op, a, b)) is not None:
            return outcome
        if (c := integer(b)) is None:
            return None
        if op in ("eq", "ne"):
            return self._equality(op, a, c)
        if self._ranges.of(a)[0] == 0 and (op, c) in (("gt", 0), ("ge", 1), ("le", 0), ("lt", 1)):
            return "ne" if op[0] == "g" else "eq", [a, constant(0, a.type)]
        # Both targets can test against zero more cheaply than against anything else.
        if (op, c) in (("lt", 1), ("ge", 1), ("gt", -1), ("le", -1)):
            return {"lt": "le", "ge": "gt", "gt": "ge", "le": "lt"}[op], [a, constant(0, a.type)]
        return None

    def _compare_address(self, op: str, a: Address, b: Value) -> bool | None:
        if isinstance(b, Address) and a.of == b.of:
            return verdict(op, orders((a.offset, a.offset), (b.offset, b.offset)))
        # A symbol that is defined elsewhere might be weak and missing, and so be null.
        is_defined = a.of in self._facts.globals or a.of in self._facts.effects
        if integer(b) == 0 and a.offset >= 0 and (is_defined or not isinstance(a.of, str)):
            return verdict(op, ORDERS["gt"])
        return None

    def _equality(self, op: str, a: Value, c: int) -> tuple[str, list[Value]] | None:
        if c in (0, 1) and (test := self.made_by(a, *COMPARISONS)):
            if (op == "ne") == (c == 0):
                return test.op, list(test.args)
            if not test.args[0].type.is_float or test.op in ("eq", "ne"):
                return NEGATED[test.op], list(test.args)
        if c == 1 and self._ranges.of(a) == (0, 1):
            return NEGATED[op], [a, constant(0, a.type)]
        if c == 0 and (found := self.with_constant(a, "rem")) and is_power_of_two(found[1]):
            low_bits = self._emit("and", a.type, [found[0], constant(found[1] - 1, a.type)])
            return op, [low_bits, constant(0, a.type)]
        if c == 0 and (inner := self.made_by(a, "convert")):
            source = inner.args[0]
            if source.type.is_float:
                return None
            if 4 <= source.type.size <= a.type.size:
                return op, [source, constant(0, source.type)]
        return None

    def _by_constant(self, op: str, type: Type, a: Value, c: int) -> Rewrite:
        if c == 0:
            if op in ("mul", "and", "mulh"):
                return constant(0, type)
            return None if op in ("div", "rem") else a
        if op == "add":
            return self._add_constant(type, a, c)
        if op == "sub":
            if type.is_signed and not fits((-c, -c), type):
                return None
            return "add", [a, constant(-c, Type.I64 if type is Type.PTR else type)]
        if op in ("shl", "shr"):
            return self._shift(op, type, a, c)
        if op in ("and", "or", "xor"):
            return self._bitwise(op, type, a, c)
        if c == 1 and op in ("mul", "div"):
            return a
        if c == -1 and op in ("mul", "div"):
            return "neg", [a]
        if op == "rem" and c > 0 and 0 <= self._ranges.of(a)[0] <= self._ranges.of(a)[1] < c:
            return a
        if op == "mul" and (inner := self.with_constant(a, "mul")):
            product = inner[1] * c
            if not type.is_signed or fits((product, product), type):
                return "mul", [inner[0], constant(product, type)]
        return None

    def _add_constant(self, type: Type, a: Value, c: int) -> Rewrite:
        if isinstance(a, Address):
            offset = a.offset + signed_step(c, Type.U64)
            return Address(a.of, offset) if fits((offset, offset), Type.I32) else None
        if a.type is type and (inner := self.with_constant(a, "add")):
            total = inner[1] + c
            if not type.is_signed or fits((total, total), type):
                return "add", [inner[0], constant(total, Type.I64 if type is Type.PTR else type)]
        return None

    def _shift(self, op: str, type: Type, a: Value, count: int) -> Rewrite:
        if not 0 < count < type.bits:
            return None
        if (inner := self.with_constant(a, op)) and 0 < inner[1] < type.bits - count:
            return op, [inner[0], constant(inner[1] + count, Type.I32)]
        if op == "shl" and (inner := self.with_constant(a, "shr")) and inner[1] == count:
            return "and", [inner[0], constant(-1 << count, type)]
        return None

    def _bitwise(self, op: str, type: Type, a: Value, c: int) -> Rewrite:
        if c == type.wrap(-1):
            return a if op == "and" else constant(c, type) if op == "or" else ("not", [a])
        if inner := self.with_constant(a, op):
            merged = inner[1] & c if op == "and" else inner[1] | c if op == "or" else inner[1] ^ c
            return op, [inner[0], constant(merged, type)]
        least, most = self._ranges.of(a)
        if op == "and" and least >= 0:
            used = (1 << most.bit_length()) - 1
            if c & used in (0, used):
                return a if c & used else constant(0, type)
        if op == "and" and c > 0 and (plainer := self._for_low_bits(a, c.bit_length())):
            return op, [plainer, constant(c, type)]
        test = self.made_by(a, *COMPARISONS) if (op, c) == ("xor", 1) else None
        if test and not test.args[0].type.is_float:
            return NEGATED[test.op], list(test.args)
        return None

    def _for_low_bits(self, value: Value, bits: int) -> Value | None:
        """A cheaper value that has the same low bits, which are all that its user wants."""
        if source := self._before_masking(value, bits):
            return self._emit("convert", value.type, [source])
        # Without their masks, the operands of signed arithmetic might overflow.
        ops = ("and", "or", "xor") if value.type.is_signed else ("and", "or", "xor", "add", "sub")
        if not (stmt := self.made_by(value, *ops)) or value.type is Type.PTR:
            return None
        sources = [self._before_masking(arg, bits) for arg in stmt.args]
        if not any(sources) or self._uses[value] > 1:
            return None
        pairs = zip(sources, stmt.args, strict=True)
        args = [self._emit("convert", value.type, [source or arg]) for source, arg in pairs]
        return self._emit(stmt.op, value.type, args)

    def _before_masking(self, value: Value, bits: int) -> Value | None:
        """What a value was before bits above these were cleared, or cut off and filled in."""
        if (found := self.with_constant(value, "and")) and not ~found[1] % (1 << bits):
            return found[0]
        if (outer := self.made_by(value, "convert")) and (
            cut := self.made_by(outer.args[0], "convert")
        ):
            narrow, source = cut.result.type, cut.args[0]
            is_cut = bits <= narrow.bits < min(source.type.bits, value.type.bits)
            return source if is_cut and not (narrow.is_float or source.type.is_float) else None
        return None

    @cached_property
    def _uses(self) -> Counter[Value]:
        """Only a guide to what is worth doing, so it need not be kept up to date."""
        return Counter(a for stmt in self._fn.statements() for a in stmt.args if isinstance(a, Var))

    def _of_variables(self, op: str, type: Type, a: Value, b: Value) -> Rewrite:
        if a is b and op in ("and", "or", "sub", "xor"):
            return a if op in ("and", "or") else constant(0, type)
        if op == "sub":
            if integer(a) == 0 and b.type is type and type is not Type.PTR:
                return "neg", [b]
            if isinstance(a, Address) and isinstance(b, Address) and a.of == b.of:
                return constant(a.offset - b.offset, type)
            if (inner := self.made_by(a, "add")) and b in inner.args:
                return inner.args[inner.args[0] == b]
        if op == "add" and (inner := self.made_by(b, "neg")):
            return "sub", [a, inner.args[0]]
        if op == "add" and (inner := self.made_by(a, "sub")) and inner.args[1] is b:
            return inner.args[0]
        if op in ("or", "xor") and (choice := self._bit_choice(a, b) or self._bit_choice(b, a)):
            mask, x, y = choice
            return "xor", [self._emit("and", type, [self._emit("xor", type, [x, y]), mask]), y]
        if op == "xor" and (inner := self.made_by(a, "xor")) and b in inner.args:
            return inner.args[inner.args[0] == b]
        return None

    def _bit_choice(self, a: Value, b: Value) -> tuple[Value, Value, Value] | None:
        """The m, x and y of `m & x` and `~m & y`, which take an operation more than they need."""
        left, right = self.made_by(a, "and"), self.made_by(b, "and")
        if left and right:
            for inverse, y in right.args, right.args[::-1]:
                mask = found.args[0] if (found := self.made_by(inverse, "not")) else None
                if mask and mask in left.args and self._uses[a] == self._uses[b] == 1:
                    return mask, left.args[left.args[0] == mask], y
        return None

    def split_index(self, index: Value) -> tuple[Value, int] | None:
        """An array index as `rest + constant`, so that the constant can join the offset."""
        if found := self.with_constant(index, "add"):
            return found[0], signed_step(found[1], Type.U64)
        widening = self.made_by(index, "convert")
        narrow = widening.args[0] if widening else None
        if narrow is None or not (found := self.with_constant(narrow, "add")):
            return None
        addition = self.made_by(narrow, "add")
        assert addition
        if narrow.type.size == 8 or self._ranges.is_exact(addition):
            return self._emit("convert", index.type, [found[0]]), signed_step(found[1], narrow.type)
        return None


def _float_by_constant(op: str, a: Value, b: Const) -> Rewrite:
    if b.value == 1 and op in ("mul", "div"):
        return a
    if b.value == 2 and op == "mul":
        return "add", [a, a]
    fraction, exponent = math.frexp(b.value)
    if op == "div" and abs(fraction) == 0.5 and abs(exponent) < 100:
        return "mul", [a, Const(1 / b.value, b.type)]  # the inverse of a power of two is exact
    return None

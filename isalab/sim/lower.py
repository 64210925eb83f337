"""From the meaning of an instruction to micro-ops.

The meaning is covered from its root by the first rule that fits, and the largest rules come first,
so a common instruction is one micro-op. Immediates may still be holes: any subtree without a
register or a load stays whole, as an operand, for decode.py to evaluate.
"""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from isalab.isa.evaluate import substitute
from isalab.isa.expr import (
    FIRST_PSEUDO,
    GOTO,
    MEMORY_SIZES,
    PREFETCH,
    SYSCALL,
    TRAP,
    Effect,
    Expr,
    Hole,
    Op,
    Reg,
    op,
    walk,
)
from isalab.isa.meaning import parse_condition
from isalab.sim.microops import READS_SINGLES, WRITES_SINGLE, Kind

# A branch's temporaries must outlive its delay slot, so it takes them from the other half.
TEMPORARIES = [Reg(FIRST_PSEUDO + n, "int", f"t{n}") for n in range(1024)]
_HALF = len(TEMPORARIES) // 2


class MicroOp(NamedTuple):
    kind: Kind
    singles: int
    d: Expr
    a: Expr = 0
    b: Expr = 0
    c: Expr = 0


class Jump(NamedTuple):
    """The micro-op that ends a block, before the blocks that it leads to have numbers."""

    kind: Kind
    a: Expr = 0
    b: Expr = 0
    target: Expr = 0
    is_inverted: bool = False  # it goes to the target if its test fails


# A pattern, the kind that computes it, and that kind's operands if they are not just a, b and c.
_INTEGER_RULES = [
    ("sext32(a * b + c)", Kind.MUL_ADD32, ""),
    ("sext32(a * b)", Kind.MUL_ADD32, "a, b, 0"),
    ("sext32(a + b)", Kind.ADD32, ""),
    ("sext32(a - b)", Kind.SUB32, ""),
    ("sext32(a << b)", Kind.SHL32, ""),
    ("sext32(zext32(a) >> b)", Kind.SHR32, ""),
    ("ashiftrt(sext32(a), b)", Kind.SAR32, ""),
    ("sext32(a)", Kind.ADD32, "a, 0"),
    ("sext16(a)", Kind.EXTEND, "a, 48"),
    ("sext8(a)", Kind.EXTEND, "a, 56"),
    ("zext32(a)", Kind.AND, "a, 0xFFFFFFFF"),
    ("a * b + c", Kind.MUL_ADD, ""),
    ("a * b", Kind.MUL_ADD, "a, b, 0"),
    ("a + b", Kind.ADD, ""),
    ("a - b", Kind.SUB, ""),
    ("a >> b & c", Kind.EXTRACT, ""),
    ("a & ~b", Kind.AND_NOT, ""),
    ("a & b", Kind.AND, ""),
    ("a | b", Kind.OR, ""),
    ("a ^ b", Kind.XOR, ""),
    ("~a", Kind.XOR, "a, -1"),
    ("a << b", Kind.SHL, ""),
    ("a >> b", Kind.SHR, ""),
    ("ashiftrt(a, b)", Kind.SAR, ""),
    ("a == b", Kind.EQ, ""),
    ("a != 0", Kind.LTU, "0, a"),
    ("a != b", Kind.LTU, "0, a ^ b"),
    ("lt(a, b)", Kind.LT, ""),
    ("le(a, b)", Kind.LE, ""),
    ("ltu(a, b)", Kind.LTU, ""),
    ("leu(a, b)", Kind.LEU, ""),
    ("b if a != 0 else c", Kind.SELECT, ""),
    ("c if a == 0 else b", Kind.SELECT, ""),
    ("b if a else c", Kind.SELECT, ""),
    ("smulh(a, b)", Kind.SMULH, ""),
    ("umulh(a, b)", Kind.UMULH, ""),
    ("div(a, b)", Kind.DIV, ""),
    ("mod(a, b)", Kind.MOD, ""),
    ("udiv(a, b)", Kind.UDIV, ""),
    ("umod(a, b)", Kind.UMOD, ""),
    ("clz(a)", Kind.CLZ, ""),
    ("ctz(a)", Kind.CTZ, ""),
    ("popcount(a)", Kind.POPCOUNT, ""),
    ("pack32(a)", Kind.PACK, ""),
    ("unpack32(a)", Kind.UNPACK, ""),
    ("fneg64(a)", Kind.XOR, "a, 0x8000000000000000"),
    ("fabs64(a)", Kind.AND, "a, 0x7FFFFFFFFFFFFFFF"),
]
# A float's sign is at bit 63 or at bit 31, by whether it is held in a double's layout.
_SIGN_RULES = {
    True: [("fneg32(a)", Kind.XOR, "a, 0x8000000000000000"),
           ("fabs32(a)", Kind.AND, "a, 0x7FFFFFFFFFFFFFFF")],
    False: [("fneg32(a)", Kind.XOR, "zext32(a), 0x80000000"),
            ("fabs32(a)", Kind.AND, "a, 0x7FFFFFFF")],
}  # fmt: skip

_LOADS = {"mem8": Kind.LOAD8, "mem16": Kind.LOAD16, "mem32": Kind.LOAD32, "mem64": Kind.LOAD64}
_LOADS["mem128"] = Kind.LOAD128
_SIGNED_LOADS = {
    ("sext8", "mem8"): Kind.LOAD8_SIGNED,
    ("sext16", "mem16"): Kind.LOAD16_SIGNED,
    ("sext32", "mem32"): Kind.LOAD32_SIGNED,
}
_STORES = {1: Kind.STORE8, 2: Kind.STORE16, 4: Kind.STORE32, 8: Kind.STORE64, 16: Kind.STORE128}
_FLOATS = {
    "float_extend": (Kind.FCONVERT, READS_SINGLES),
    "float_truncate": (Kind.FCONVERT, WRITES_SINGLE),
    **{
        kind.name.lower() + width: (kind, singles)
        for kind in Kind
        for width, singles in (("32", READS_SINGLES | WRITES_SINGLE), ("64", 0))
        if kind >= Kind.FADD
    },
}


@cache
def _rules(wide_floats: bool) -> dict[str, list[tuple[Expr, Kind, list[Expr]]]]:
    """The rules, parsed, by the operation at the root of their pattern."""
    rules: dict[str, list[tuple[Expr, Kind, list[Expr]]]] = {}
    for text, kind, operands in _INTEGER_RULES + _SIGN_RULES[wide_floats]:
        pattern = parse_condition(text, "abc")
        assert isinstance(pattern, Op)
        holes: list[Expr] = [Hole(name) for name in "abc" if Hole(name) in walk(pattern)]
        given = [parse_condition(part, "abc") for part in operands.split(", ") if part]
        rules.setdefault(pattern.code, []).append((pattern, kind, given or holes))
    return rules


def is_memory(expr: Expr) -> bool:
    return isinstance(expr, Op) and expr.code in MEMORY_SIZES


def is_constant(expr: Expr) -> bool:
    return not any(isinstance(part, Reg) or is_memory(part) for part in walk(expr))


def _match(pattern: Expr, expr: Expr, found: dict[str, Expr]) -> bool:
    if isinstance(pattern, Hole):
        found[pattern.name] = expr
        return True
    if isinstance(pattern, Op) and isinstance(expr, Op) and pattern.code == expr.code:
        return all(_match(p, e, found) for p, e in zip(pattern.args, expr.args, strict=True))
    return pattern == expr


class Lowering:
    """The micro-ops of one instruction, and the jump that follows them and any delay slot."""

    def __init__(self, effects: Sequence[Effect], wide_floats: bool) -> None:
        self.micro_ops: list[MicroOp] = []
        self.jump: Jump | None = None
        self._wide_floats = wide_floats
        self._computed: dict[Expr, Reg] = {}
        is_branch = any(effect.dest == GOTO for effect in effects)
        self._temporaries = iter(TEMPORARIES[_HALF:] if is_branch else TEMPORARIES[:_HALF])
        for dest, value, when in effects:
            if dest == TRAP:
                self._trap(value, when)
            elif dest == GOTO:
                self.jump = self._goto(value, when)
            elif dest == SYSCALL:
                self.jump = Jump(Kind.SYSCALL, self._operand(when))
        self._write([effect for effect in effects if effect.dest not in (TRAP, GOTO, SYSCALL)])

    def _write(self, effects: list[Effect]) -> None:
        """Every effect reads the old state, so a result that another still needs waits its turn."""
        values: dict[Expr, Expr] = {}  # if two effects write one place, the last wins
        for dest, value, when in effects:
            old = value if dest == PREFETCH else values.get(dest, dest)
            values[dest] = value if when == 1 else op("if_then_else", when, value, old)
        writes = sorted(values.items(), key=lambda write: not isinstance(write[0], Reg))
        stores, moves = [], []
        for index, (dest, value) in enumerate(writes):
            if dest == PREFETCH:
                self.micro_ops.append(MicroOp(Kind.PREFETCH, 0, 0, *self._address(value)))
            elif isinstance(dest, Op):
                stores.append(self._store(dest, value))
            elif any(dest in walk(part) for later in writes[index + 1 :] for part in later):
                moves.append(MicroOp(Kind.ADD, 0, dest, self._temporary(value)))
            else:
                self._compute(dest, value)
        self.micro_ops += stores + moves

    def _store(self, dest: Op, value: Expr) -> MicroOp:
        if dest.code == "memf32" and self._wide_floats:
            value = op("pack32", value)
        kind = _STORES[MEMORY_SIZES[dest.code]]
        return MicroOp(kind, 0, 0, *self._address(dest.args[0]), self._operand(value))

    def _trap(self, cause: Expr, when: Expr) -> None:
        match when:
            case Op("eq", (a, b)):
                pass
            case _:
                a, b = op("eq", when, 0), 0
        self.micro_ops.append(MicroOp(Kind.TRAP, 0, 0, *map(self._operand, (a, b, cause))))

    def _goto(self, target: Expr, when: Expr) -> Jump:
        if when == 1:
            if is_constant(target):
                return Jump(Kind.GOTO, target=target)
            return Jump(Kind.JUMP, self._operand(target))
        a: Expr
        b: Expr
        match when:
            case Op("eq" | "ne" as code, (Op("and", (a, b)), 0)):
                kind, is_inverted = Kind.BRANCH_BITS, code == "eq"
            case Op("eq" | "ne" as code, (a, b)):
                kind, is_inverted = Kind.BRANCH_EQ, code == "ne"
            case Op("lt" | "ltu" as code, (a, b)):
                kind, is_inverted = Kind.BRANCH_LT if code == "lt" else Kind.BRANCH_LTU, False
            case Op("le" | "leu" as code, (b, a)):
                kind, is_inverted = Kind.BRANCH_LT if code == "le" else Kind.BRANCH_LTU, True
            case _:
                kind, a, b, is_inverted = Kind.BRANCH_EQ, when, 0, True
        return Jump(kind, self._operand(a), self._operand(b), target, is_inverted)

    def _address(self, address: Expr) -> tuple[Expr, Expr]:
        if isinstance(address, Op) and address.code == "plus":
            return self._operand(address.args[0]), self._operand(address.args[1])
        return self._operand(address), 0

    def _operand(self, expr: Expr) -> Expr:
        return expr if isinstance(expr, Reg) or is_constant(expr) else self._temporary(expr)

    def _temporary(self, expr: Expr) -> Reg:
        if expr not in self._computed:
            self._computed[expr] = next(self._temporaries)
            self._compute(self._computed[expr], expr)
        return self._computed[expr]

    def _compute(self, dest: Expr, expr: Expr) -> None:
        kind, singles, operands = self._choose(expr)
        self.micro_ops.append(MicroOp(kind, singles, dest, *map(self._operand, operands)))

    def _choose(self, expr: Expr) -> tuple[Kind, int, Sequence[Expr]]:
        """The micro-op for the root of an expression, and the subtrees that it leaves over."""
        if not isinstance(expr, Op) or is_constant(expr):
            return Kind.ADD, 0, [expr]
        code, first = expr.code, expr.args[0]
        if code == "memf32" and self._wide_floats:
            return Kind.UNPACK, 0, [op("mem32", first)]
        if code in MEMORY_SIZES:
            return _LOADS.get(code, Kind.LOAD32), 0, self._address(first)
        if isinstance(first, Op) and (code, first.code) in _SIGNED_LOADS:
            return _SIGNED_LOADS[code, first.code], 0, self._address(first.args[0])
        if code in _FLOATS:
            return *_FLOATS[code], expr.args
        for pattern, kind, operands in _rules(self._wide_floats)[code]:
            found: dict[str, Expr] = {}
            if _match(pattern, expr, found):
                return kind, 0, [substitute(operand, found) for operand in operands]
        raise AssertionError(f"the last rule for {code} should fit anything")

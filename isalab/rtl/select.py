"""Instruction selection: from an expression to insns.

The largest row that matches the top of the expression is taken, and what is left below it is
computed into registers first. This is known as maximal munch. If no row matches, the target's own
expander takes over.
"""

from collections.abc import Iterator
from typing import Literal

from isalab.diagnostics import InternalError, Origin
from isalab.isa.evaluate import signed
from isalab.isa.expr import MEMORY_SIZES, Bank, Expr, Op, Reg, Sym, op
from isalab.isa.table import Row
from isalab.options import REGISTRY, Option, declare
from isalab.remarks import Remark, Remarks
from isalab.rtl import conditions, own
from isalab.rtl.address import AddressCheck
from isalab.rtl.ir import (
    UNKNOWN_MEMORY,
    Function,
    Insn,
    Linkage,
    Memory,
    Operand,
    Pseudo,
    is_far,
    is_in_frame,
    pool_symbol,
)
from isalab.rtl.patterns import Bindings, Match, Matcher, fits
from isalab.rtl.spans import WORD, Span, span_of, within

CONTRACT = declare(
    Option(
        "fp-contract",
        "With fast, fuse a multiply and an add; that rounds once, so results can change.",
        ("off",) * 4,
        choices=("off", "fast"),
    )
)
CONSTANT_MEMORY = Memory(is_constant=True)


def _starts_in_bank_of(row: Row, value: Expr) -> bool:
    """Rows may share a name and differ in their bank, as `and` does on Loongson."""
    return next(iter(row.operands.values())).bank == getattr(value, "bank", "int")


def _three_as_four_less_one(expr: Op) -> Op | None:
    """`3 * x` comes as `2 * x + x`, but a scaled subtract does `4 * x - x` at once."""
    match expr:
        case Op("plus", (Op("ashift", (x, 1)), again)) if x is again:
            return op("minus", op("ashift", x, 2), x)
        case Op("sext32", (Op("plus", (Op("sext32", (Op("ashift", (x, 1)),)), again)),)):
            return op("sext32", op("minus", op("ashift", x, 2), x)) if x is again else None
    return None


class Selector:
    """Appends to `out` the insns that do what it is asked."""

    def __init__(self, fn: Function, origin: Origin, remarks: Remarks | None = None) -> None:
        self.fn = fn
        self.backend = fn.backend
        self.origin = origin
        self.remarks = remarks
        self.out: list[Insn] = []
        # A register that has one use may be computed by the insn that uses it.
        self.foldable: dict[Reg, Expr] = {}
        # Those that have several, with how many. A user's own row may cover them all.
        self.shared: dict[Reg, tuple[Expr, int]] = {}
        self.spans: dict[Reg, Span] = {}
        self.is_in_address = False  # then the address check tells what is selected, and why
        self.matcher = Matcher(self.see, self.is_word, self.backend.needs_words)
        self.own_matcher = own.OwnMatcher(self.see, self.is_word, self.backend.needs_words)

    def take(self) -> list[Insn]:
        """The insns made since the last call."""
        insns, self.out = self.out, []
        return insns

    def see(self, expr: Expr) -> Expr:
        return self.foldable.get(expr, expr) if isinstance(expr, Reg) else expr

    def is_word(self, expr: Expr) -> bool:
        return within(span_of(expr, self.spans), WORD)

    def match(self, bank: Bank | None, expr: Op, *, indexed: bool = False) -> Match | None:
        return self.matcher.best(self.backend.patterns, bank, expr, indexed=indexed)

    def reg(self, expr: Expr, bank: Bank = "int") -> Reg:
        """A register of this bank that holds the value."""
        if isinstance(expr, Reg) and expr.bank == bank:
            return expr
        if expr == 0 and bank in self.backend.zero:
            return self.backend.zero[bank]
        dest = self.fn.new_pseudo("DF" if bank == "float" else "DI")
        self.set(dest, expr)
        return dest

    def temporary(self, dest: Reg) -> Reg:
        """Somewhere for a step on the way to `dest`: itself, if it is a machine register."""
        return dest if dest.bank == "int" and not isinstance(dest, Pseudo) else self.fn.new_pseudo()

    def set(self, dest: Reg, expr: Expr) -> None:
        if isinstance(expr, Reg):
            self.backend.copy(self, dest, expr)
            self.out[-1].is_move = dest.bank == expr.bank and expr not in self.backend.zero.values()
        elif isinstance(expr, Op) and expr.code not in MEMORY_SIZES:
            self._compute(dest, expr)
        else:
            self._constant(dest, expr)

    def _compute(self, dest: Reg, expr: Op) -> None:
        # Code for machine registers may come after allocation, when no pseudo can be had.
        may_be_own = self.backend.own and isinstance(dest, Pseudo)
        if may_be_own and (found := own.match_value(self, dest.bank, expr)):
            self.place(found, dest)
        elif expr.code in conditions.COMPARISONS:
            conditions.set_flag(self, dest, expr)
        elif expr.code == "if_then_else":
            conditions.set_choice(self, dest, *expr.args)
        else:
            found = self._widest_match(dest.bank, expr)
            is_open = not found or found.loose_constants or expr.code in self.backend.idioms
            if is_open and self.backend.expand(self, dest, expr):
                return
            if not found:
                raise InternalError(f"in {self.fn.name}: no instruction computes {expr}")
            self.place(found, dest)

    def _widest_match(self, bank: Bank, expr: Op) -> Match | None:
        for fused in self.fused_forms(expr):
            if found := self.match(bank, fused):
                return found
        found = self.match(bank, expr)
        if found and (other := _three_as_four_less_one(expr)):
            scaled = self.match(bank, other)
            found = scaled if scaled and scaled.pattern.size > found.pattern.size else found
        # Extending a 32-bit value changes nothing, and lets the rows for 32 bits match it.
        if expr.code in ("ior", "xor", "lshiftrt") and self.is_word(expr):
            narrow = self.match(bank, op("sext32", expr))
            if narrow and (not found or narrow.pattern.size > found.pattern.size + 1):
                return narrow
        return found

    def fused_forms(self, expr: Op) -> Iterator[Op]:
        """A floating sum or difference with a product, as one multiply-add, if that is allowed."""
        name, bits = expr.code[:4], expr.code[4:]
        if name not in ("fadd", "fsub") or CONTRACT.name not in self.backend.features:
            return
        for is_second, product in enumerate(map(self.see, expr.args)):
            if isinstance(product, Op) and product.code == "fmul" + bits:
                (a, b), addend = product.args, expr.args[not is_second]
                if name == "fsub" and is_second:
                    a = op("fneg" + bits, a)
                elif name == "fsub":
                    addend = op("fneg" + bits, addend)
                yield op("fma" + bits, a, b, addend)

    def _constant(self, dest: Reg, expr: Expr) -> None:
        """A number, an address, or a float from the constant pool."""
        if isinstance(dest, Pseudo):
            self.fn.constants[dest] = expr
        if isinstance(expr, Op):
            self.load(dest, expr.code, expr.args[0], CONSTANT_MEMORY)
        elif isinstance(expr, Sym) and expr.part == "high":
            self.backend.high_part(self, dest, expr)
        elif isinstance(expr, Sym) and is_far(expr):
            self._compute(dest, op("plus", self.reg(Sym(expr.name)), signed(expr.offset)))
        elif isinstance(expr, Sym):
            self._compute(dest, op("plus", *self.split_symbol(expr, self.temporary(dest))))
        elif dest.bank == "float":  # 0, or the bits of a NaN, which GIMPLE leaves as an integer
            zero = self.backend.zero.get("float") if expr == 0 else None
            self.backend.copy(self, dest, zero or self.reg(expr))
        else:
            assert isinstance(expr, int)
            self._integer(dest, expr)

    def _integer(self, dest: Reg, value: int) -> None:
        if -(1 << 31) <= value < (1 << 31) - 1:
            self.backend.constant(self, dest, value)
            return
        part, zeros = self.temporary(dest), (value & -value).bit_length() - 1
        if zeros and self.is_word(value >> zeros):
            self.set(part, value >> zeros)
            self._compute(dest, op("ashift", part, zeros))
        elif value > 0 and value & value + 1 == 0:
            self.set(part, -1)
            self._compute(dest, op("lshiftrt", part, 64 - value.bit_length()))
        else:
            base, low = self.split_symbol(pool_symbol(value, 8), part)
            self.load(dest, "mem64", op("plus", base, low), CONSTANT_MEMORY)

    def split_symbol(self, symbol: Sym, high: Reg | None = None) -> tuple[Reg, Sym]:
        """A register, and the immediate to add to it, that make up an address."""
        low = Sym(symbol.name, symbol.offset, "low")
        if is_in_frame(symbol):
            return self.fn.frame_base, low
        high = high or self.fn.new_pseudo()
        self.set(high, Sym(symbol.name, symbol.offset, "high"))
        return high, low

    def load(
        self, dest: Reg, code: str, address: Expr, memory: Memory = UNKNOWN_MEMORY, extend: str = ""
    ) -> None:
        """Read memory, with `extend` applied to what is read, if given."""

        def value_at(address: Expr) -> Op:
            return op(extend, op(code, address)) if extend else op(code, address)

        check = AddressCheck(self, dest, value_at)
        if (dest.bank, extend, code) in self.backend.patterns.loads:
            check.access(address, memory)
            return
        if check.access_by_own_row(address, memory):
            return
        # The target loads this width only with the other extension, so that takes a second insn.
        raw = self.fn.new_pseudo()
        self.load(raw, code, address, memory, "" if extend else "sext32")
        self.set(dest, op(extend or "zext32", raw))

    def store(self, code: str, address: Expr, value: Expr, memory: Memory = UNKNOWN_MEMORY) -> None:
        source = value if isinstance(value, Reg) else self.reg(value)
        check = AddressCheck(self, None, lambda address: op("store", op(code, address), source))
        check.access(address, memory)

    def place(self, found: Match, dest: Reg | None, memory: Memory = UNKNOWN_MEMORY) -> Insn:
        """Emit a matched row."""
        pattern, bindings = found
        if dest is None:
            return self._emit(pattern.row, bindings, memory)
        if pattern.dest in bindings:  # the row reads its destination, as a conditional move does
            self.start_with(dest, bindings[pattern.dest])
        return self._emit(pattern.row, {**bindings, pattern.dest: dest}, memory)

    def start_with(self, dest: Reg, value: Expr) -> None:
        """Set a register that will be set again, and so is no constant."""
        self.set(dest, value)
        self.fn.constants.pop(dest, None)

    def named(self, mnemonic: str, *values: Expr, linkage: Linkage | None = None) -> Insn:
        """Emit a row by name, with operands in its syntax's order; the immediate form if any."""
        first, *others = self.backend.isa.named(mnemonic)
        for row in [*(r for r in reversed(others) if _starts_in_bank_of(r, values[0])), first]:
            pairs = zip(row.operands.values(), values, strict=True)
            if all(operand.bank or fits(value, operand) for operand, value in pairs):
                return self._emit(
                    row, dict(zip(row.operands, values, strict=True)), linkage=linkage
                )
        raise InternalError(f"in {self.fn.name}: {mnemonic} cannot take {values}")

    def _emit(
        self,
        row: Row,
        bindings: Bindings,
        memory: Memory = UNKNOWN_MEMORY,
        linkage: Linkage | None = None,
    ) -> Insn:
        operands: dict[str, Operand] = {}
        for name, operand in row.operands.items():
            value = self.reg(bindings[name], operand.bank) if operand.bank else bindings[name]
            assert isinstance(value, Operand)
            operands[name] = value
        if row.feature in REGISTRY and not self.is_in_address:
            self.remark(row.feature, "applied", f"'{row.mnemonic}' does this in one instruction")
        self.out.append(Insn(row, operands, self.origin, memory, linkage))
        return self.out[-1]

    def remark(self, switch: str, kind: Literal["applied", "missed"], message: str) -> None:
        """Tell the user what a switch did to the choice of instructions."""
        if self.remarks:
            self.remarks.made.append(Remark(switch, self.fn.name, self.origin, kind, message))

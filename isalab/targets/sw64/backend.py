"""SW64's calling convention, and the operations that take it more than one instruction."""

from typing import ClassVar

from isalab.isa.evaluate import signed
from isalab.isa.expr import Bank, Expr, Op, Reg, Sym, op
from isalab.rtl.backend import Backend, registers
from isalab.rtl.ir import INCOMING, Linkage
from isalab.rtl.select import Selector
from isalab.targets.sw64.table import ISA

ZERO, GP = ISA.register("$31"), ISA.register("$29")
# The division routines have a convention of their own, so that they disturb little.
DIVIDE_RETURN, DIVIDEND, DIVISOR, QUOTIENT = registers(ISA, "$", 23, 24, 25, 27)
DIVISIONS = {"div": "__div{}", "udiv": "__div{}u", "mod": "__rem{}", "umod": "__rem{}u"}
FLOAT_TESTS = {"feq": "fcmpeq", "flt": "fcmplt", "fle": "fcmple"}
SAVED_BYTES = 48  # six argument registers of one bank


class SW64(Backend):
    isa = ISA
    sp, fp, ra, scratch, callee = registers(ISA, "$", 30, 15, 26, 28, 27)
    zero: ClassVar[dict[Bank, Reg]] = {"int": ZERO, "float": ISA.register("$f31")}
    arguments: ClassVar[dict[Bank, list[Reg]]] = {
        "int": registers(ISA, "$", range(16, 22)),
        "float": registers(ISA, "$f", range(16, 22)),
    }
    results: ClassVar[dict[Bank, Reg]] = {"int": ISA.register("$0"), "float": ISA.register("$f0")}
    temporaries = (
        *registers(ISA, "$", range(1, 9), 22, 0, range(21, 15, -1), 23, 24, 25, 27),
        *registers(ISA, "$f", range(10, 16), range(22, 31), 1, 0, range(21, 15, -1)),
    )
    saved = (*registers(ISA, "$", range(9, 16)), *registers(ISA, "$f", range(2, 10)))
    unnamed_floats_bank = "float"
    needs_words = False
    constraints: ClassVar[dict[str, Bank | Reg | range]] = {
        "v": ISA.register("$0"), "c": ISA.register("$27"), "I": range(256), "J": range(1),
        "K": range(-0x8000, 0x8000), "L": range(-1 << 31, 1 << 31, 0x10000),
        "N": range(-256, 0), "O": range(-255, 1), "P": range(1, 4),
    }  # fmt: skip

    def copy(self, select: Selector, dest: Reg, source: Reg) -> None:
        match dest.bank, source.bank:
            case "int", "int":
                select.named("bis", source, ZERO, dest)
            case "float", "float":
                select.named("fcpys", source, source, dest)
            case _:
                select.named("fimovd" if dest.bank == "int" else "ifmovd", source, dest)

    def constant(self, select: Selector, dest: Reg, value: int) -> None:
        low, base = signed(value, 16), ZERO
        high = value - low >> 16
        # Just below 2**31, the low part borrows more than one `ldih` can give.
        for part in [0x4000, 0x4000] if high == 0x8000 else [high] if high else []:
            step = select.temporary(dest) if low else dest
            select.named("ldih", step, part, base)
            base = step
        if low or not high:
            select.named("ldi", dest, low, base)

    def high_part(self, select: Selector, dest: Reg, symbol: Sym) -> None:
        select.named("ldih", dest, symbol, GP)

    def expand(self, select: Selector, dest: Reg, expr: Op) -> bool:
        match expr:
            case Op("sext32", (Op(code, args),)) if code in DIVISIONS:
                words = (a.args[0] if isinstance(a, Op) and a.code == "zext32" else a for a in args)
                operands = (signed(a, 32) if isinstance(a, int) else a for a in words)
                self._divide(select, dest, DIVISIONS[code].format("w"), *operands)
            case Op(code, args) if code in DIVISIONS:
                self._divide(select, dest, DIVISIONS[code].format("l"), *args)
            case Op("sext32", (Op("ashift", (value, 1)),)):
                value = select.reg(value)
                select.named("addw", value, value, dest)
            case Op("sext32", (Op("ashift", (_, 2 | 3)) as shifted,)) if found := select.match(
                "int", op("sext32", op("plus", shifted, 0))
            ):
                select.place(found, dest)
            case Op("sext32", (value,)) if not select.match("int", expr):
                select.named("addw", ZERO, value, dest)
            case Op("zext32", (value,)):
                select.named("zapnot", value, 0x0F, dest)
            case Op("not", (value,)):
                select.named("ornot", ZERO, value, dest)
            case Op("and", (value, int(mask))) if 0 <= ~mask < 0x100:
                select.named("bic", value, ~mask, dest)
            case Op("smulh", (a, b)):
                self._signed_high_product(select, dest, select.reg(a), b)
            case Op("fneg32" | "fneg64", (value,)):
                value = select.reg(value, "float")
                select.named("fcpysn", value, value, dest)
            case Op("fabs32" | "fabs64", (value,)):
                select.named("fcpys", self.zero["float"], value, dest)
            case Op(code) if code[:3] in FLOAT_TESTS:  # 2.0 has just bit 62 set
                select.set(dest, op("lshiftrt", select.reg(self._compare(select, expr)), 62))
            case _:
                return False
        return True

    def _divide(self, select: Selector, dest: Reg, routine: str, a: Expr, b: Expr) -> None:
        """The core has no integer divider."""
        a, b = (each if isinstance(each, int) else select.reg(each) for each in (a, b))
        select.set(DIVIDEND, a)
        select.set(DIVISOR, b)
        clobbers = DIVIDEND, DIVISOR, self.scratch
        linkage = Linkage("helper", (DIVIDEND, DIVISOR, self.sp), (QUOTIENT,), clobbers)
        select.named("bsr", DIVIDE_RETURN, Sym(routine), linkage=linkage)
        select.set(dest, QUOTIENT)

    def _signed_high_product(self, select: Selector, dest: Reg, a: Reg, b: Expr) -> None:
        """A negative factor, taken as unsigned, adds 2**64 times the other; take that off."""
        other = select.reg(b)
        high = op("minus", op("umulh", a, other), op("and", op("ashiftrt", a, 63), other))
        if not isinstance(b, int):
            high = op("minus", high, op("and", op("ashiftrt", other, 63), a))
        elif b < 0:
            high = op("minus", high, a)
        select.set(dest, high)

    def _compare(self, select: Selector, test: Op) -> Reg:
        """A floating register that holds 2.0 if the test is true, and otherwise 0.0."""
        outcome = select.fn.new_pseudo("DF")
        select.named(FLOAT_TESTS[test.code[:3]], *test.args, outcome)
        return outcome

    def branch_on_floats(self, select: Selector, test: Op, sense: bool, label: Sym) -> None:
        select.named("fbne" if sense else "fbeq", self._compare(select, test), label)

    def choose_on_floats(self, select: Selector, dest: Reg, test: Op, yes: Expr, no: Expr) -> bool:
        if dest.bank == "float":
            select.named("fselne", self._compare(select, test), yes, no, dest)
        return dest.bank == "float"

    def jump(self, select: Selector, to: Sym | Reg, linkage: Linkage | None = None) -> None:
        kind = linkage.kind if linkage else ""
        link = self.ra if kind == "call" else ZERO
        if isinstance(to, Sym):
            select.named("bsr" if kind == "call" else "br", link, to, linkage=linkage)
        else:
            mnemonic = {"call": "call", "return": "ret"}.get(kind, "jmp")
            select.named(mnemonic, link, to, int(kind == "return"), linkage=linkage)

    def trap(self, select: Selector) -> None:
        select.named("sys_call", 0x81)

    def nop(self, select: Selector) -> None:
        select.named("bis", ZERO, ZERO, ZERO)

    # A va_list is the address of the first integer slot and a byte offset from it. The floating
    # argument registers are saved just below the integer ones.

    def save_varargs(self, select: Selector, first_slot: int) -> None:
        select.fn.varargs_size = 2 * SAVED_BYTES
        for depth, regs in enumerate([self.arguments["int"], self.arguments["float"]], 1):
            for slot, reg in enumerate(regs[first_slot:], first_slot):
                select.store("mem64", Sym(INCOMING, 8 * slot - depth * SAVED_BYTES), reg)

    def va_start(self, select: Selector, va_list: Expr, first_slot: int) -> None:
        select.store("mem64", va_list, Sym(INCOMING, -SAVED_BYTES))
        select.store("mem32", op("plus", va_list, 8), 8 * first_slot)

    def va_arg(self, select: Selector, dest: Reg, va_list: Expr, size: int, bank: Bank) -> None:
        base, offset = select.fn.new_pseudo(), select.fn.new_pseudo("SI")
        select.load(base, "mem64", va_list)
        select.load(offset, "mem32", op("plus", va_list, 8), extend="sext32")
        select.store("mem32", op("plus", va_list, 8), op("plus", offset, size))
        place: Expr = offset
        if bank == "float":
            in_register = op("lt", offset, SAVED_BYTES)
            place = op("if_then_else", in_register, op("plus", offset, -SAVED_BYTES), offset)
        select.set(dest, op("plus", base, place))

"""The n64 calling convention, without position-independent code, and MIPS64's longer sequences."""

from typing import ClassVar

from isalab.gimple.types import Aggregate, Type
from isalab.isa.evaluate import signed
from isalab.isa.expr import Bank, Expr, Op, Reg, Sym, op
from isalab.rtl import prefetch
from isalab.rtl.backend import Backend, registers
from isalab.rtl.ir import INCOMING, Insn, Linkage, Operand
from isalab.rtl.select import CONSTANT_MEMORY, Selector
from isalab.targets.loongson import idioms, rounding
from isalab.targets.loongson.table import ISA

ZERO, CONDITION = ISA.register("$0"), ISA.register("$fcc0")
INTEGER_RESULTS, FLOAT_RESULTS = registers(ISA, "$", 2, 3), registers(ISA, "$f", 0, 2)
# What each operation is called where it leaves its result in HI or LO, and which it is.
THROUGH_HI_LO = {
    "mult": ("mult", "mflo"), "smulh": ("mult", "mfhi"), "umulh": ("multu", "mfhi"),
    "div": ("div", "mflo"), "mod": ("div", "mfhi"),
    "udiv": ("divu", "mflo"), "umod": ("divu", "mfhi"),
}  # fmt: skip
FLOAT_TESTS = {"feq": "c.eq", "flt": "c.lt", "fle": "c.le"}
DIVIDED_BY_ZERO = 7  # the trap code that Linux turns into SIGFPE
MULDIV = "gs-muldiv"
SAVED_BYTES = 64  # eight argument registers


def _by_idiom(select: Selector, dest: Reg, expr: Op) -> bool:
    match expr:
        case Op("and", (value, int(mask))):
            return idioms.extract(select, dest, value, mask)
        case Op("ior", halves):
            return idioms.rotate(select, dest, *halves) or idioms.insert(select, dest, *halves)
        case Op("ashiftrt", (bits, 32)):
            return idioms.high_half(select, dest, bits)
    return False


class Loongson(Backend):
    isa = ISA
    sp, fp, ra, scratch, callee = registers(ISA, "$", 29, 30, 31, 1, 25)
    zero: ClassVar[dict[Bank, Reg]] = {"int": ZERO}
    arguments: ClassVar[dict[Bank, list[Reg]]] = {
        "int": registers(ISA, "$", range(4, 12)),
        "float": registers(ISA, "$f", range(12, 20)),
    }
    results: ClassVar[dict[Bank, Reg]] = {"int": INTEGER_RESULTS[0], "float": FLOAT_RESULTS[0]}
    temporaries = (
        *registers(ISA, "$", 2, 3, range(12, 16), 24, 25, range(11, 3, -1)),
        *registers(ISA, "$f", range(12), range(20, 24), range(19, 11, -1)),
    )
    saved = (*registers(ISA, "$", range(16, 24), 28, 30), *registers(ISA, "$f", range(24, 32)))
    unnamed_floats_bank = "int"
    needs_words = True
    constraints: ClassVar[dict[str, Bank | Reg | range]] = {
        "d": "int", "y": "int", "c": callee, "v": ISA.register("$3"), "J": range(1),
        "I": range(-0x8000, 0x8000), "K": range(0x10000), "L": range(-1 << 31, 1 << 31, 0x10000),
        "N": range(-0xFFFF, 0), "O": range(-0x4000, 0x4000), "P": range(1, 0x10000),
    }  # fmt: skip
    idioms = ("ior", "and", "ashiftrt")
    directives = (".set noreorder", ".set noat")

    def chunk_bank(self, aggregate: Aggregate, offset: int) -> Bank:
        return "float" if (offset, Type.F64) in aggregate.members else "int"

    def result_parts(self, aggregate: Aggregate) -> list[tuple[int, Type, Reg]] | None:
        if aggregate.size > 16:
            return None
        floats = [(at, type) for at, type in aggregate.members if type and type.is_float]
        if 0 < len(floats) == len(aggregate.members) <= 2 and aggregate.align >= 4:
            return [(*member, reg) for member, reg in zip(floats, FLOAT_RESULTS, strict=False)]
        offsets = range(0, aggregate.size, 8)
        return [(at, Type.I64, reg) for at, reg in zip(offsets, INTEGER_RESULTS, strict=False)]

    def check_divisor(self, select: Selector, divisor: Expr) -> None:
        select.named("teq", divisor, ZERO, DIVIDED_BY_ZERO)

    def load_from_got(self, select: Selector, dest: Reg, function: Sym, gp: Reg) -> None:
        slot: dict[str, Operand] = {"rt": dest, "imm": Sym(function.name, 0, "call16"), "rs": gp}
        select.out.append(Insn(ISA.named("ld")[0], slot, select.origin, CONSTANT_MEMORY))

    def copy(self, select: Selector, dest: Reg, source: Reg) -> None:
        match dest.bank, source.bank:
            case "int", "int":
                select.named("or", dest, source, ZERO)
            case "float", "float":
                select.named("mov.d", dest, source)
            case "int", _:
                select.named("dmfc1", dest, source)
            case _ if not (self._has_r2 and idioms.join_halves(select, dest, source)):
                select.named("dmtc1", source, dest)

    def constant(self, select: Selector, dest: Reg, value: int) -> None:
        high, low = value >> 16 & 0xFFFF, value & 0xFFFF
        if value == signed(value, 16):
            select.named("daddiu", dest, ZERO, value)
        elif not high:
            select.named("ori", dest, ZERO, low)
        else:
            upper = select.temporary(dest) if low else dest
            select.named("lui", upper, high)
            if low:
                select.named("ori", dest, upper, low)

    def high_part(self, select: Selector, dest: Reg, symbol: Sym) -> None:
        select.named("lui", dest, symbol)

    def expand(self, select: Selector, dest: Reg, expr: Op) -> bool:
        if self._has_r2 and _by_idiom(select, dest, expr):
            return True
        match expr:
            case Op("prefetch", (address,)):
                self._prefetch(select, address)
            case Op(code) if code in rounding.CODES:
                rounding.to_float(select, dest, expr)
            case _ if select.match(dest.bank, expr):
                return False
            case Op("sext32", (Op("mod", args),)) if MULDIV in self.features:
                select.named("gsdmod", dest, *args)  # QEMU's gsmod is wrong for negative values
            case Op("sext32", (Op(code, args),)) if code in THROUGH_HI_LO and "mul" not in code:
                words = (a.args[0] if isinstance(a, Op) and a.code == "zext32" else a for a in args)
                operands = (signed(a, 32) if isinstance(a, int) else a for a in words)
                self._through_hi_lo(select, dest, "", code, *operands)
            case Op(code, args) if code in THROUGH_HI_LO:
                self._through_hi_lo(select, dest, "d", code, *args)
            case Op("sext32", (inner,)):
                self._extend_word(select, dest, inner)
            case Op("zext32", (value,)) if self._has_r2:
                select.named("dext", dest, value, 0, 32)
            case Op("zext32", (value,)):
                select.set(dest, op("lshiftrt", op("ashift", value, 32), 32))
            case Op("sext8" | "sext16" as code, (value,)):
                spare = 64 - int(code[4:])
                select.set(dest, op("ashiftrt", op("ashift", value, spare), spare))
            case Op("not", (value,)):
                select.named("nor", dest, value, ZERO)
            case Op("fix64", (value,)):
                self._to_integer(select, dest, value)
            case Op(code) if code[:3] in FLOAT_TESTS:
                self._compare(select, expr)
                select.start_with(dest, 1)
                select.named("movf", dest, ZERO, CONDITION)
            case _:
                return False
        return True

    @property
    def _has_r2(self) -> bool:
        return "mips64r2" in self.features

    def _prefetch(self, select: Selector, address: Expr) -> None:
        """A 3A ignores `pref`, but never faults on a load into register 0, as older cores can."""
        if prefetch.HAS_EFFECT in self.features:
            select.load(ZERO, "mem8", address, CONSTANT_MEMORY)
        else:
            select.named("pref", 0, 0, address)

    def _to_integer(self, select: Selector, dest: Reg, value: Expr) -> None:
        source = select.see(value)
        if isinstance(source, Op) and source.code == "float_extend":
            source = select.see(source.args[0])
        if isinstance(source, Op) and source.code in rounding.CODES:
            rounding.to_integer(select, dest, source)
        else:
            select.named("trunc.l.d", dest, value)

    def _extend_word(self, select: Selector, dest: Reg, value: Expr) -> None:
        match select.see(value), value:
            case Op("lshiftrt" | "ashiftrt", (whole, 32)), _:
                select.set(dest, op("ashiftrt", whole, 32))
            case _, Op("ashift", (shifted, count)):
                select.named("sllv", dest, shifted, count)
            case _, Op("lshiftrt", (Op("zext32", (shifted,)), count)) if select.is_word(shifted):
                select.named("srlv", dest, shifted, count)
            case _:
                select.named("sll", dest, value, 0)

    def _through_hi_lo(
        self, select: Selector, dest: Reg, size: str, code: str, a: Expr, b: Expr
    ) -> None:
        mnemonic, fetch = THROUGH_HI_LO[code]
        if code.endswith("mulh"):
            why = "no other instruction gives the high half of a product"
        elif "loongson3a" in self.features:
            why = f"-f{MULDIV} is off"
        else:
            why = "the three-operand forms need --arch loongson3a"
        select.remark(MULDIV, "missed", f"'{size}{mnemonic}' goes through HI and LO: {why}")
        select.named(size + mnemonic, a, b)
        select.named(fetch, dest)

    def _compare(self, select: Selector, test: Op) -> None:
        suffix = "s" if test.code.endswith("32") else "d"
        select.named(f"{FLOAT_TESTS[test.code[:3]]}.{suffix}", CONDITION, *test.args)

    def branch_on_floats(self, select: Selector, test: Op, sense: bool, label: Sym) -> None:
        self._compare(select, test)
        select.named("bc1t" if sense else "bc1f", CONDITION, label)

    def choose_on_floats(self, select: Selector, dest: Reg, test: Op, yes: Expr, no: Expr) -> bool:
        # The values come first, as they may need the condition code themselves.
        yes, no = select.reg(yes, dest.bank), select.reg(no, dest.bank)
        self._compare(select, test)
        select.start_with(dest, no)
        select.named("movt.d" if dest.bank == "float" else "movt", dest, yes, CONDITION)
        return True

    def jump(self, select: Selector, to: Sym | Reg, linkage: Linkage | None = None) -> None:
        is_call = linkage is not None and linkage.kind == "call"
        if isinstance(to, Sym):
            select.named("jal" if is_call else "j", to, linkage=linkage)
        elif is_call:
            select.named("jalr", self.ra, to, linkage=linkage)
        else:
            select.named("jr", to, linkage=linkage)

    def trap(self, select: Selector) -> None:
        select.named("break", 0, 0)

    def nop(self, select: Selector) -> None:
        select.named("sll", ZERO, ZERO, 0)

    # A va_list is a pointer. The saved registers and the stack arguments form one array.

    def save_varargs(self, select: Selector, first_slot: int) -> None:
        select.fn.varargs_size = SAVED_BYTES
        for slot, reg in enumerate(self.arguments["int"][first_slot:], first_slot):
            select.store("mem64", Sym(INCOMING, 8 * slot - SAVED_BYTES), reg)

    def va_start(self, select: Selector, va_list: Expr, first_slot: int) -> None:
        select.store("mem64", va_list, Sym(INCOMING, 8 * first_slot - SAVED_BYTES))

    def va_arg(self, select: Selector, dest: Reg, va_list: Expr, size: int, bank: Bank) -> None:
        select.load(dest, "mem64", va_list)
        select.store("mem64", va_list, op("plus", dest, size))

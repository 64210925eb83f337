"""The scalar instructions of SW64 core3, the core of the SW3231.

Size letters: b = 8, h = 16, w = 32, l = 64 bits; s = float, d = double. The destination comes last,
except in loads and jumps. docs/assembly.md lists the public ports that these facts come from.
"""

from collections.abc import Iterator

from isalab.isa.table import Format, InstructionSet, Row, Timing

SYS = Format("op:6 user:1 number:x25")
BR = Format("op:6 ra:r5|fa:f5 target:b21")
MEM = Format("op:6 ra:r5=31|fa:f5 rb:r5 disp:s16")
JMP = Format("op:6 ra:r5 rb:r5 hint:u16")
MISC = Format("op:6 ra:r5 rb:r5=31 fn:16")
MEMF = Format("op:6 ra:r5 rb:r5 fn:4 disp:s12")
OP = Format("op:6 ra:r5=31|fa:f5 rb:r5=31|fb:f5 _:3 fn:8 rc:r5|fc:f5")
OPI = Format("op:6 ra:r5=31 lit:u8 fn:8 rc:r5")
SEL = Format("op:6 ra:r5 rb:r5 _:3 fn:3 r3:r5 rc:r5")
SELI = Format("op:6 ra:r5 lit:u8 fn:3 r3:r5 rc:r5")
FMA = Format("op:6 fa:f5 fb:f5 fn:6 f3:f5 fc:f5")
FPCR = Format("op:6 fa:f5 fa:f5 _:3 fn:8 fa:f5")
# Those that suit a user's own instruction. The first that has its operands is the default.
NAMED_FORMATS = {
    "OP": OP, "OPI": OPI, "SEL": SEL, "SELI": SELI, "FMA": FMA, "MEM": MEM, "MEMF": MEMF,
}  # fmt: skip

SIGN = "0x8000000000000000"
# Tests of a register against zero, for branches and selects.
TESTS = {
    "eq": "ra == 0", "ne": "ra != 0", "lt": "lt(ra, 0)", "le": "le(ra, 0)",
    "gt": "lt(0, ra)", "ge": "le(0, ra)", "lbc": "(ra & 1) == 0", "lbs": "(ra & 1) != 0",
}  # fmt: skip


def _memory() -> Iterator[Row]:
    yield Row("ldi ra,disp(rb)", MEM(op=0x3E), "alu", "ra = rb + disp")
    yield Row("ldih ra,disp(rb)", MEM(op=0x3F), "alu", "ra = rb + disp * 65536")
    yield Row("ldbu ra,disp(rb)", MEM(op=0x20), "load", "ra = mem8[rb + disp]")
    yield Row("ldhu ra,disp(rb)", MEM(op=0x21), "load", "ra = mem16[rb + disp]")
    yield Row("ldw ra,disp(rb)", MEM(op=0x22), "load", "ra = sext32(mem32[rb + disp])")
    yield Row("ldl ra,disp(rb)", MEM(op=0x23), "load", "ra = mem64[rb + disp]")
    yield Row("stb ra,disp(rb)", MEM(op=0x28), "store", "mem8[rb + disp] = ra")
    yield Row("sth ra,disp(rb)", MEM(op=0x29), "store", "mem16[rb + disp] = ra")
    yield Row("stw ra,disp(rb)", MEM(op=0x2A), "store", "mem32[rb + disp] = ra")
    yield Row("stl ra,disp(rb)", MEM(op=0x2B), "store", "mem64[rb + disp] = ra")
    yield Row("flds fa,disp(rb)", MEM(op=0x26), "fload", "fa = memf32[rb + disp]")
    yield Row("fldd fa,disp(rb)", MEM(op=0x27), "fload", "fa = mem64[rb + disp]")
    yield Row("fsts fa,disp(rb)", MEM(op=0x2E), "fstore", "memf32[rb + disp] = fa")
    yield Row("fstd fa,disp(rb)", MEM(op=0x2F), "fstore", "mem64[rb + disp] = fa")
    around = "mem64[rb + disp & ~7]"
    yield Row("ldl_u ra,disp(rb)", MEM(op=0x24), "load", f"ra = {around}", selectable=False)
    yield Row("stl_u ra,disp(rb)", MEM(op=0x2C), "store", f"{around} = ra", selectable=False)
    # A prefetch is a load into register 31: cs to read, de to write; s_ and e_ stop at L2 and L3.
    for name, op in {
        "fillcs": 0x09, "fillcs_e": 0x0B, "fillde": 0x26, "fillde_e": 0x27,
        "s_fillcs": 0x22, "s_fillde": 0x23, "e_fillcs": 0x0A, "e_fillde": 0x0C,
    }.items():  # fmt: skip
        rtl = "prefetch(rb + disp)"
        yield Row(f"{name} disp(rb)", MEM(op=op), "prefetch", rtl, selectable=name == "fillcs")


def _atomic() -> Iterator[Row]:
    for size, fn, memory, extend in ("w", 0, "mem32", "sext32"), ("l", 1, "mem64", ""):
        load = f"ra = {extend}({memory}[rb + disp]); lock_address = rb + disp"
        store = (
            "held = lock & (lock_address == rb + disp); stored = held\n"
            f"if held: {memory}[rb + disp] = ra"
        )
        yield Row(f"lld{size} ra,disp(rb)", MEMF(op=8, fn=fn), "load", load, selectable=False)
        yield Row(f"lst{size} ra,disp(rb)", MEMF(op=8, fn=fn + 8), "store", store, selectable=False)
    yield Row("wr_f ra", MISC(op=6, fn=0x1020), "system", "lock = ra & 1", selectable=False)
    yield Row("rd_f ra", MISC(op=6, fn=0x1000), "system", "ra = stored", selectable=False)
    yield Row("memb", MISC(op=6, rb=0, fn=0), "system", "pass", selectable=False)


def _control() -> Iterator[Row]:
    for name, op in ("br", 4), ("bsr", 5):
        yield Row(f"{name} ra,target", BR(op=op), "branch", "ra = pc + 4; goto(target)")
    for name, op in ("call", 1), ("ret", 2), ("jmp", 3):
        yield Row(f"{name} ra,(rb),hint", JMP(op=op), "branch", "ra = pc + 4; goto(rb)")
    for op, (name, test) in enumerate(TESTS.items(), 0x30):
        yield Row(f"b{name} ra,target", BR(op=op), "branch", f"if {test}: goto(target)")
    # Floating branches look at the bits, but count -0.0 as zero.
    for op, (name, test) in enumerate({
        "eq": "fa << 1 == 0", "ne": "fa << 1 != 0", "lt": f"ltu({SIGN}, fa)",
        "le": "le(fa, 0)", "gt": "lt(0, fa)", "ge": f"leu(fa, {SIGN})",
    }.items(), 0x38):  # fmt: skip
        rtl = f"if {test}: goto(target)"
        yield Row(f"fb{name} fa,target", BR(op=op), "fbranch", rtl, selectable=False)
    firmware = (
        "if number == 0x83: syscall()\n"
        "else: trap('divide by zero' if (number == 0xAA) & (reg[16] == -2) else 'break')"
    )
    yield Row("sys_call number", SYS(op=0, user=1), "system", firmware, selectable=False)
    yield Row("sys_call/b number", SYS(op=0, user=0), "system", firmware, selectable=False)
    yield Row("rtc ra", MISC(op=6, fn=0x20), "system", "ra = timer", selectable=False)


def _operate(name: str, fn: int, timing: Timing, value: str, feature: str = "") -> Iterator[Row]:
    """The two rows of an integer operation: with a register, and with a literal in its place."""
    first = "ra," if "ra" in value else ""
    for second, encoding in ("rb", OP(op=0x10, fn=fn)), ("lit", OPI(op=0x12, fn=fn)):
        rtl = f"rc = {value.replace('rb', second)}"
        yield Row(f"{name} {first}{second},rc", encoding, timing, rtl, feature=feature)


def _arithmetic() -> Iterator[Row]:
    for size, fn, form in ("w", 0x00, "sext32({})"), ("l", 0x08, "{}"):
        for step, (prefix, scaled) in enumerate([("", "ra"), ("s4", "ra * 4"), ("s8", "ra * 8")]):
            for code, (name, sign) in enumerate([("add", "+"), ("sub", "-")], fn + 2 * step):
                value = form.format(f"{scaled} {sign} rb")
                feature = "scaled-address" if prefix else ""
                yield from _operate(prefix + name + size, code, "alu", value, feature)
    yield from _operate("mulw", 0x10, "mul", "sext32(ra * rb)")
    yield from _operate("mull", 0x18, "mul", "ra * rb")
    yield from _operate("umulh", 0x19, "mul", "umulh(ra, rb)")
    yield from _operate("cmpeq", 0x28, "alu", "ra == rb")
    yield from _operate("cmplt", 0x29, "alu", "lt(ra, rb)")
    yield from _operate("cmple", 0x2A, "alu", "le(ra, rb)")
    yield from _operate("cmpult", 0x2B, "alu", "ltu(ra, rb)")
    yield from _operate("cmpule", 0x2C, "alu", "leu(ra, rb)")
    yield from _operate("and", 0x38, "alu", "ra & rb")
    yield from _operate("bic", 0x39, "alu", "ra & ~rb")
    yield from _operate("bis", 0x3A, "alu", "ra | rb")
    yield from _operate("ornot", 0x3B, "alu", "ra | ~rb")
    yield from _operate("xor", 0x3C, "alu", "ra ^ rb")
    yield from _operate("eqv", 0x3D, "alu", "ra ^ ~rb")
    yield from _operate("sll", 0x48, "shift", "ra << rb")
    yield from _operate("srl", 0x49, "shift", "ra >> rb")
    yield from _operate("sra", 0x4A, "shift", "ashiftrt(ra, rb)")
    yield from _operate("sextb", 0x6A, "shift", "sext8(rb)")
    yield from _operate("sexth", 0x6B, "shift", "sext16(rb)")
    yield Row("ctpop rb,rc", OP(op=0x10, fn=0x58), "count", "rc = popcount(rb)")
    yield Row("ctlz rb,rc", OP(op=0x10, fn=0x59), "count", "rc = clz(rb)")
    yield Row("cttz rb,rc", OP(op=0x10, fn=0x5A), "count", "rc = ctz(rb)")
    for fn, name in enumerate(["eq", "ge", "gt", "le", "lt", "ne", "lbc", "lbs"]):
        for second, encoding in ("rb", SEL(op=0x11, fn=fn)), ("lit", SELI(op=0x13, fn=fn)):
            rtl = f"rc = {second} if {TESTS[name]} else r3"
            yield Row(f"sel{name} ra,{second},r3,rc", encoding, "select", rtl)


def _bytes() -> Iterator[Row]:
    # Copy the eight bits to every byte, keep bit i in byte i, and fill each byte that is not 0.
    each = 0x0101010101010101
    lone_bits = f"(rb & 0xFF) * {each:#x} & 0x8040201008040201"
    chosen = f"(({lone_bits}) + {0x7F * each:#x} >> 7 & {each:#x}) * 0xFF"
    yield from _operate("zap", 0x68, "shift", f"ra & ~({chosen})")
    yield from _operate("zapnot", 0x69, "shift", f"ra & {chosen}")
    tests = (f"leu(rb & {0xFF << 8 * i:#x}, ra & {0xFF << 8 * i:#x}) << {i}" for i in range(8))
    yield from _operate("cmpgeb", 0x6C, "alu", " | ".join(tests))
    # The low forms shift left by whole bytes, and the high forms give what that pushes out.
    low, high = "<< rb * 8", ">> 1 >> ~(rb * 8)"
    for fn, (size, bits) in enumerate({"b": 8, "h": 16, "w": 32, "l": 64}.items()):
        mask = hex((1 << bits) - 1)
        yield from _operate(f"insl{size}", 0x40 + fn, "shift", f"(ra & {mask}) {low}")
        yield from _operate(f"insh{size}", 0x44 + fn, "shift", f"(ra & {mask}) {high}")
        yield from _operate(f"extl{size}", 0x50 + fn, "shift", f"ra >> rb * 8 & {mask}")
        yield from _operate(f"exth{size}", 0x54 + fn, "shift", f"ra << rb * -8 & {mask}")
        yield from _operate(f"maskl{size}", 0x60 + fn, "shift", f"ra & ~({mask} {low})")
        yield from _operate(f"maskh{size}", 0x64 + fn, "shift", f"ra & ~({mask} {high})")


def _float(name: str, fn: int, timing: Timing, value: str, selectable: bool = True) -> Row:
    sources = "fa,fb" if "(fa" in value else "fb"
    encoding = OP(op=0x18, fn=fn)
    return Row(f"{name} {sources},fc", encoding, timing, f"fc = {value}", selectable=selectable)


def _floating() -> Iterator[Row]:
    yield _float("fadds", 0x00, "fadd", "fadd32(fa, fb)")
    yield _float("faddd", 0x01, "fadd", "fadd64(fa, fb)")
    yield _float("fsubs", 0x02, "fadd", "fsub32(fa, fb)")
    yield _float("fsubd", 0x03, "fadd", "fsub64(fa, fb)")
    yield _float("fmuls", 0x04, "fmul32", "fmul32(fa, fb)")
    yield _float("fmuld", 0x05, "fmul", "fmul64(fa, fb)")
    yield _float("fdivs", 0x06, "fdiv32", "fdiv32(fa, fb)")
    yield _float("fdivd", 0x07, "fdiv64", "fdiv64(fa, fb)")
    yield _float("fsqrts", 0x08, "fsqrt32", "fsqrt32(fb)")
    yield _float("fsqrtd", 0x09, "fsqrt64", "fsqrt64(fb)")
    # A float is held in a double's layout, so compares, selects and sign copies serve both.
    yield _float("fcmpeq", 0x10, "fcompare", "2.0 if feq64(fa, fb) else 0")
    yield _float("fcmple", 0x11, "fcompare", "2.0 if fle64(fa, fb) else 0")
    yield _float("fcmplt", 0x12, "fcompare", "2.0 if flt64(fa, fb) else 0")
    yield _float("fcmpun", 0x13, "fcompare", "2.0 if funordered64(fa, fb) else 0")
    yield _float("fcpys", 0x30, "fmove", f"(fa & {SIGN}) | (fb & ~{SIGN})")
    yield _float("fcpyse", 0x31, "fmove", "(fa & ~0xFFFFFFFFFFFFF) | (fb & 0xFFFFFFFFFFFFF)")
    yield _float("fcpysn", 0x32, "fmove", f"((fa & {SIGN}) | (fb & ~{SIGN})) ^ {SIGN}")
    for fn, (name, test) in enumerate({
        "eq": "feq64(fa, 0)", "ne": "feq64(fa, 0) == 0", "lt": "flt64(fa, 0)",
        "le": "fle64(fa, 0)", "gt": "flt64(0, fa)", "ge": "fle64(0, fa)",
    }.items(), 0x10):  # fmt: skip
        rtl = f"fc = fb if {test} else f3"
        yield Row(f"fsel{name} fa,fb,f3,fc", FMA(op=0x19, fn=fn), "fselect", rtl)
    for step, name in enumerate(["fma", "fms", "fnma", "fnms"]):
        for fn, (size, bits) in enumerate([("s", 32), ("d", 64)], 2 * step):
            factor = f"fneg{bits}(fa)" if name[1] == "n" else "fa"
            addend = f"fneg{bits}(f3)" if name[-1] == "s" else "f3"
            syntax, rtl = f"{name}{size} fa,fb,f3,fc", f"fc = fma{bits}({factor}, fb, {addend})"
            yield Row(syntax, FMA(op=0x19, fn=fn), "fma", rtl)


def _conversions() -> Iterator[Row]:
    yield _float("fcvtsd", 0x20, "fconvert", "float_extend(fb)")
    yield _float("fcvtds", 0x21, "fconvert", "float_truncate(fb)")
    yield _float("fcvtdl_g", 0x22, "fconvert", "fix64(fnearest64(fb))")
    yield _float("fcvtdl_p", 0x23, "fconvert", "fix64(fceil64(fb))")
    yield _float("fcvtdl_z", 0x24, "fconvert", "fix64(fb)")
    yield _float("fcvtdl_n", 0x25, "fconvert", "fix64(ffloor64(fb))")
    yield _float("fcvtdl", 0x27, "fconvert", "fix64(fnearest64(fb))", selectable=False)
    yield _float("fcvtwl", 0x28, "fconvert", "sext32(pack32(fb))")
    yield _float("fcvtlw", 0x29, "fconvert", "fb >> 30 << 62 | (fb & 0x3FFFFFFF) << 29")
    yield _float("fcvtls", 0x2D, "fconvert", "float32(fb)")
    yield _float("fcvtld", 0x2F, "fconvert", "float64(fb)")
    yield Row("ifmovs ra,fc", OP(op=0x18, fn=0x40), "transfer", "fc = unpack32(ra)")
    yield Row("ifmovd ra,fc", OP(op=0x18, fn=0x41), "transfer", "fc = ra")
    yield Row("fimovs fa,rc", OP(op=0x10, fn=0x70), "transfer", "rc = sext32(pack32(fa))")
    yield Row("fimovd fa,rc", OP(op=0x10, fn=0x78), "transfer", "rc = fa")
    # Bits 59:58 of the control register are the rounding mode. Only 2, to nearest, is modelled,
    # and no operation traps, so the exception mode makes no difference.
    read, write = "fa = fpcr | 2 << 58", "fpcr = fa\nif fa >> 58 & 3 != 2: trap('rounding mode')"
    yield Row("rfpcr fa", FPCR(op=0x18, fn=0x50), "system", read, selectable=False)
    yield Row("wfpcr fa", FPCR(op=0x18, fn=0x51), "system", write, selectable=False)
    for mode in range(4):
        yield Row(
            f"setfpec{mode}", FPCR(op=0x18, fn=0x54 + mode), "system", "pass", selectable=False
        )


_OTHER_NAMES = {15: "$fp", 26: "$ra", 27: "$pv", 28: "$at", 29: "$gp", 30: "$sp", 31: "$zero"}

ISA = InstructionSet(
    "sw64",
    [*_arithmetic(), *_memory(), *_control(), *_bytes(), *_floating(), *_conversions(), *_atomic()],
    register_names=[
        *(f"${n} $r{n} {_OTHER_NAMES.get(n, '')}" for n in range(32)),
        *(f"$f{n}" for n in range(32)),
        *["fpcr", "timer", "lock", "lock_address", "stored"],
    ],
    zero_registers=["$31", "$f31"],
    wide_floats=True,
    symbol_parts={"high": ("{}", " !gprelhigh"), "low": ("{}", " !gprellow")},
)

"""User-mode MIPS64 release 2, little-endian, with Loongson's three-operand multiply and divide.

There are 32 floating registers of 64 bits, and a float sits in the low half of one. Where the
architecture leaves a result unpredictable, as for a division by zero, a row gives whatever is
simplest. Floating exceptions are neither recorded nor trapped.
"""

from collections.abc import Iterator
from dataclasses import replace

from isalab.isa.table import Encoding, Format, InstructionSet, Row, Timing
from isalab.targets.loongson import extensions, mmi

REG = Format("op:6 rs:r5 rt:r5 rd:r5 sa:u5 fn:6")
IMM = Format("op:6 rs:r5 rt:r5|ft:f5|hint:u5 imm:s16")
LOGIC = Format("op:6 rs:r5 rt:r5 imm:x16")
BRANCH = Format("op:6 rs:r5 rt:r5 target:b16")
JUMP = Format("op:6 target:j26")
TRAP = Format("op:6 rs:r5 rt:r5 code:u10 fn:6")
BREAK = Format("op:6 code:u10 subcode:u10 fn:6")
SYSCALL = Format("op:6 code:u20 fn:6")
COUNT = Format("op:6 rs:r5 rd:r5 rd:r5 _:5 fn:6")
MOVCC = Format("op:6 rs:r5 cc:c3 _:1 true:1 rd:r5 _:5 fn:6")
FLOAT = Format("op:6 fmt:5 ft:f5|rt:r5 fs:f5 fd:f5 fn:6")
FMOVCC = Format("op:6 fmt:5 cc:c3 _:1 true:1 fs:f5 fd:f5 fn:6")
FCOMPARE = Format("op:6 fmt:5 ft:f5 fs:f5 cc:c3 _:2 fn:6")
FBRANCH = Format("op:6 fmt:5 cc:c3 likely:1 true:1 target:b16")
INDEXED = Format("op:6 rs:r5 rt:r5 fs:f5|hint:u5 fd:f5 fn:6")
FUSED = Format("op:6 fr:f5 ft:f5 fs:f5 fd:f5 fn:6")
# Those that suit a user's own instruction. The first that has its operands is the default.
NAMED_FORMATS = {
    "REG": REG, "IMM": IMM, "LOGIC": LOGIC, "FLOAT": FLOAT, "FUSED": FUSED, "INDEXED": INDEXED,
    "GS_INDEXED": extensions.INDEXED,
    "REG4": Format("op:6 rs:r5 rt:r5 rd:r5 ru:r5 fn:6"),  # no built-in row has four registers
}  # fmt: skip

SPECIAL, REGIMM, COP1, COP1X, SPECIAL2, SPECIAL3 = 0x00, 0x01, 0x11, 0x13, 0x1C, 0x1F
PRECISIONS = ("s", 0x10, 32), ("d", 0x11, 64)  # suffix, fmt field, bits
R2 = "mips64r2"


def _special(syntax: str, fn: int, timing: Timing, rtl: str) -> Row:
    return Row(syntax, REG(op=SPECIAL, fn=fn), timing, rtl)


def _unselectable(*rows: Row) -> Iterator[Row]:
    return (replace(row, selectable=False) for row in rows)


def _arithmetic() -> Iterator[Row]:
    yield _special("daddu rd,rs,rt", 0x2D, "alu", "rd = rs + rt")
    yield _special("dsubu rd,rs,rt", 0x2F, "alu", "rd = rs - rt")
    yield _special("addu rd,rs,rt", 0x21, "alu", "rd = sext32(rs + rt)")
    yield _special("subu rd,rs,rt", 0x23, "alu", "rd = sext32(rs - rt)")
    yield _special("and rd,rs,rt", 0x24, "alu", "rd = rs & rt")
    yield _special("or rd,rs,rt", 0x25, "alu", "rd = rs | rt")
    yield _special("xor rd,rs,rt", 0x26, "alu", "rd = rs ^ rt")
    yield _special("nor rd,rs,rt", 0x27, "alu", "rd = ~(rs | rt)")
    yield _special("slt rd,rs,rt", 0x2A, "alu", "rd = lt(rs, rt)")
    yield _special("sltu rd,rs,rt", 0x2B, "alu", "rd = ltu(rs, rt)")
    yield _special("movz rd,rs,rt", 0x0A, "select", "rd = rs if rt == 0 else rd")
    yield _special("movn rd,rs,rt", 0x0B, "select", "rd = rs if rt != 0 else rd")
    yield Row("daddiu rt,rs,imm", IMM(op=0x19), "alu", "rt = rs + imm")
    yield Row("addiu rt,rs,imm", IMM(op=0x09), "alu", "rt = sext32(rs + imm)")
    yield Row("slti rt,rs,imm", IMM(op=0x0A), "alu", "rt = lt(rs, imm)")
    yield Row("sltiu rt,rs,imm", IMM(op=0x0B), "alu", "rt = ltu(rs, imm)")
    yield Row("andi rt,rs,imm", LOGIC(op=0x0C), "alu", "rt = rs & imm")
    yield Row("ori rt,rs,imm", LOGIC(op=0x0D), "alu", "rt = rs | imm")
    yield Row("xori rt,rs,imm", LOGIC(op=0x0E), "alu", "rt = rs ^ imm")
    yield Row("lui rt,imm", LOGIC(op=0x0F), "alu", "rt = sext32(imm << 16)")
    # Without the u, a signed overflow traps.
    word = "x = {1}; {0} = x\nif x != sext32(x): trap('overflow')"
    add = "x = rs + {1}; {0} = x\nif lt((x ^ rs) & (x ^ {1}), 0): trap('overflow')"
    subtract = "x = rs - rt; rd = x\nif lt((x ^ rs) & (rs ^ rt), 0): trap('overflow')"
    yield from _unselectable(
        _special("add rd,rs,rt", 0x20, "alu", word.format("rd", "sext32(rs) + sext32(rt)")),
        _special("sub rd,rs,rt", 0x22, "alu", word.format("rd", "sext32(rs) - sext32(rt)")),
        _special("dadd rd,rs,rt", 0x2C, "alu", add.format("rd", "rt")),
        _special("dsub rd,rs,rt", 0x2E, "alu", subtract),
        Row("addi rt,rs,imm", IMM(op=0x08), "alu", word.format("rt", "sext32(rs) + imm")),
        Row("daddi rt,rs,imm", IMM(op=0x18), "alu", add.format("rt", "imm")),
    )


def _shifts() -> Iterator[Row]:
    # A rotate is the logical right shift with a 1 in the field that the shift leaves spare.
    for name, fn, rotates, word, doubleword in [
        ("sll", 0, 0, "sext32(rt << {0})", "rt << {0}"),
        ("srl", 2, 0, "sext32(zext32(rt) >> {0})", "rt >> {0}"),
        ("sra", 3, 0, "ashiftrt(sext32(rt), {0})", "ashiftrt(rt, {0})"),
        ("rotr", 2, 1, "sext32(zext32(rt) >> {0} | rt << 32 - {0})", "rt >> {0} | rt << 64 - {0}"),
    ]:
        for syntax, encoding, value in [
            (f"{name} rd,rt,sa", REG(rs=rotates, fn=fn), word.format("sa")),
            (f"{name}v rd,rt,rs", REG(sa=rotates, fn=fn + 0x04), word.format("(rs & 31)")),
            (f"d{name} rd,rt,sa", REG(rs=rotates, fn=fn + 0x38), doubleword.format("sa")),
            (f"d{name}32 rd,rt,sa", REG(rs=rotates, fn=fn + 0x3C), doubleword.format("(sa + 32)")),
            (f"d{name}v rd,rt,rs", REG(sa=rotates, fn=fn + 0x14), doubleword.format("rs")),
        ]:
            yield Row(syntax, encoding, "shift", f"rd = {value}", feature=R2 if rotates else "")


def _bit_fields() -> Iterator[Row]:
    mask = "mask = -1 >> 64 - size"
    extract, insert = "rs >> pos & mask", "rt & ~(mask << pos) | (rs & mask) << pos"
    for name, fn, fields, requires, value in [
        ("ext", 0, "size:u5+1 pos:u5", "pos + size <= 32", f"sext32({extract})"),
        ("dextm", 1, "size:u5+33 pos:u5", "pos + size <= 64", extract),
        ("dextu", 2, "size:u5+1 pos:u5+32", "pos + size <= 64", extract),
        ("dext", 3, "size:u5+1 pos:u5", "", extract),
        ("ins", 4, "size:u5+1-pos pos:u5", "pos < pos + size <= 32", f"sext32({insert})"),
        ("dinsm", 5, "size:u5+33-pos pos:u5", "32 < pos + size <= 64", insert),
        ("dinsu", 6, "size:u5+33-pos pos:u5+32", "pos < pos + size <= 64", insert),
        ("dins", 7, "size:u5+1-pos pos:u5", "pos < pos + size <= 32", insert),
    ]:
        encoding = Format(f"op:6 rs:r5 rt:r5 {fields} fn:6")(op=SPECIAL3, fn=fn)
        syntax, rtl = f"{name} rt,rs,pos,size", f"{mask}; rt = {value}"
        yield Row(syntax, encoding, "shift", rtl, feature=R2, requires=requires)
    swap_bytes = "rt >> 8 & 0x00FF00FF00FF00FF | (rt & 0x00FF00FF00FF00FF) << 8"
    swap_halves = "rt << 48 | (rt & 0xFFFF0000) << 16 | rt >> 16 & 0xFFFF0000 | rt >> 48"
    for name, sa, fn, value in [
        ("seb", 0x10, 0x20, "sext8(rt)"),
        ("seh", 0x18, 0x20, "sext16(rt)"),
        ("wsbh", 0x02, 0x20, f"sext32({swap_bytes})"),
        ("dsbh", 0x02, 0x24, swap_bytes),
        ("dshd", 0x05, 0x24, swap_halves),
    ]:
        encoding = REG(op=SPECIAL3, sa=sa, fn=fn)
        yield Row(f"{name} rd,rt", encoding, "shift", f"rd = {value}", feature=R2)
    yield Row("clz rd,rs", COUNT(op=SPECIAL2, fn=0x20), "count", "rd = clz(zext32(rs)) - 32")
    yield Row("clo rd,rs", COUNT(op=SPECIAL2, fn=0x21), "count", "rd = clz(zext32(~rs)) - 32")
    yield Row("dclz rd,rs", COUNT(op=SPECIAL2, fn=0x24), "count", "rd = clz(rs)")
    yield Row("dclo rd,rs", COUNT(op=SPECIAL2, fn=0x25), "count", "rd = clz(~rs)")


def _multiplies_and_divides() -> Iterator[Row]:
    def loongson(name: str, fn: int, timing: Timing, value: str) -> Row:
        # QEMU 7.2 takes gsmod as unsigned, and our executables must run there too.
        row = Row(f"gs{name} rd,rs,rt", REG(op=SPECIAL2, fn=fn), timing, f"rd = {value}")
        return replace(row, feature="gs-muldiv", selectable=name != "mod")

    halves = "lo = sext32(x); hi = ashiftrt(x, 32)"
    for fn, (u, extend, high) in enumerate([("", "sext32", "smulh"), ("u", "zext32", "umulh")]):
        a, b = f"{extend}(rs)", f"{extend}(rt)"
        div, mod = f"sext32({u}div({a}, {b}))", f"sext32({u}mod({a}, {b}))"
        ddiv, dmod = f"{u}div(rs, rt)", f"{u}mod(rs, rt)"
        product = f"lo = rs * rt; hi = {high}(rs, rt)"
        yield _special(f"mult{u} rs,rt", 0x18 + fn, "mul_hilo", f"x = {a} * {b}; {halves}")
        yield _special(f"dmult{u} rs,rt", 0x1C + fn, "mul64_hilo", product)
        # GNU as takes a divide without the $0 for a macro, which checks the divisor.
        yield _special(f"div{u} $0,rs,rt", 0x1A + fn, "div32_hilo", f"lo = {div}; hi = {mod}")
        yield _special(f"ddiv{u} $0,rs,rt", 0x1E + fn, "div64_hilo", f"lo = {ddiv}; hi = {dmod}")
        for name, code, sign in ("madd", fn, "+"), ("msub", fn + 4, "-"):
            rtl = f"x = (hi << 32 | zext32(lo)) {sign} {a} * {b}; {halves}"
            yield Row(f"{name}{u} rs,rt", REG(op=SPECIAL2, fn=code), "mul_hilo", rtl)
        yield loongson(f"mult{u}", 0x10 + 2 * fn, "mul", "sext32(rs * rt)")
        yield loongson(f"dmult{u}", 0x11 + 2 * fn, "mul", "rs * rt")
        yield loongson(f"div{u}", 0x14 + 2 * fn, "div32", div)
        yield loongson(f"ddiv{u}", 0x15 + 2 * fn, "div64", ddiv)
        yield loongson(f"mod{u}", 0x1C + 2 * fn, "div32", mod)
        yield loongson(f"dmod{u}", 0x1D + 2 * fn, "div64", dmod)
    # mul leaves HI and LO unpredictable; here they keep their values.
    yield Row("mul rd,rs,rt", REG(op=SPECIAL2, fn=0x02), "mul", "rd = sext32(rs * rt)")
    yield _special("mfhi rd", 0x10, "move_hilo", "rd = hi")
    yield _special("mthi rs", 0x11, "move_hilo", "hi = rs")
    yield _special("mflo rd", 0x12, "move_hilo", "rd = lo")
    yield _special("mtlo rs", 0x13, "move_hilo", "lo = rs")


def _memory() -> Iterator[Row]:
    yield Row("lb rt,imm(rs)", IMM(op=0x20), "load", "rt = sext8(mem8[rs + imm])")
    yield Row("lh rt,imm(rs)", IMM(op=0x21), "load", "rt = sext16(mem16[rs + imm])")
    yield Row("lw rt,imm(rs)", IMM(op=0x23), "load", "rt = sext32(mem32[rs + imm])")
    yield Row("lbu rt,imm(rs)", IMM(op=0x24), "load", "rt = mem8[rs + imm]")
    yield Row("lhu rt,imm(rs)", IMM(op=0x25), "load", "rt = mem16[rs + imm]")
    yield Row("lwu rt,imm(rs)", IMM(op=0x27), "load", "rt = mem32[rs + imm]")
    yield Row("ld rt,imm(rs)", IMM(op=0x37), "load", "rt = mem64[rs + imm]")
    yield Row("sb rt,imm(rs)", IMM(op=0x28), "store", "mem8[rs + imm] = rt")
    yield Row("sh rt,imm(rs)", IMM(op=0x29), "store", "mem16[rs + imm] = rt")
    yield Row("sw rt,imm(rs)", IMM(op=0x2B), "store", "mem32[rs + imm] = rt")
    yield Row("sd rt,imm(rs)", IMM(op=0x3F), "store", "mem64[rs + imm] = rt")
    yield Row("lwc1 ft,imm(rs)", IMM(op=0x31), "fload", "ft = memf32[rs + imm]")
    yield Row("ldc1 ft,imm(rs)", IMM(op=0x35), "fload", "ft = mem64[rs + imm]")
    yield Row("swc1 ft,imm(rs)", IMM(op=0x39), "fstore", "memf32[rs + imm] = ft")
    yield Row("sdc1 ft,imm(rs)", IMM(op=0x3D), "fstore", "mem64[rs + imm] = ft")
    yield Row("pref hint,imm(rs)", IMM(op=0x33), "prefetch", "prefetch(rs + imm)")
    yield Row("prefx hint,rt(rs)", INDEXED(op=COP1X, fn=0x0F), "prefetch", "prefetch(rs + rt)")
    for size, fn, place in [
        ("w", 0, "memf32[rs + rt]"),
        ("d", 1, "mem64[rs + rt]"),
        ("u", 5, "mem64[rs + rt & ~7]"),
    ]:
        load, store = INDEXED(op=COP1X, fn=fn), INDEXED(op=COP1X, fn=fn + 8)
        yield Row(f"l{size}xc1 fd,rt(rs)", load, "fload", f"fd = {place}", selectable=size != "u")
        yield Row(f"s{size}xc1 fs,rt(rs)", store, "fstore", f"{place} = fs", selectable=size != "u")


def _unaligned() -> Iterator[Row]:
    """Each moves the part of an unaligned value that lies in one aligned word or doubleword."""
    for size, bits, extend, ops in [
        ("w", 32, "sext32", (0x22, 0x26, 0x2A, 0x2E)),
        ("d", 64, "", (0x1A, 0x1B, 0x2C, 0x2D)),
    ]:
        last, ones = bits // 8 - 1, hex((1 << bits) - 1)
        place = f"mem{bits}[rs + imm & ~{last}]"
        left, right = f"n = (~(rs + imm) & {last}) << 3", f"n = (rs + imm & {last}) << 3"
        forms: list[tuple[str, Timing, str]] = [
            ("l{}l", "load", f"{left}; rt = {extend}({place} << n | rt & ~(-1 << n))"),
            ("l{}r", "load", f"{right}; rt = {extend}({place} >> n | rt & ~({ones} >> n))"),
            ("s{}l", "store", f"{left}; {place} = (rt & {ones}) >> n | {place} & ~({ones} >> n)"),
            ("s{}r", "store", f"{right}; {place} = rt << n | {place} & ~(-1 << n)"),
        ]
        for op, (name, timing, rtl) in zip(ops, forms, strict=True):
            yield Row(f"{name.format(size)} rt,imm(rs)", IMM(op=op), timing, rtl, selectable=False)


def _branches() -> Iterator[Row]:
    def branch(syntax: str, encoding: Encoding, rtl: str, timing: Timing = "branch") -> Row:
        return Row(syntax, encoding, timing, rtl, delay_slots=1)

    def likely(row: Row, **changes: int) -> Row:
        encoding = row.encoding.format(**row.encoding.fixed | changes)
        syntax = f"{row.mnemonic}l {row.pattern}"
        return replace(row, syntax=syntax, encoding=encoding, is_likely=True, selectable=False)

    link = "reg[31] = pc + 8"
    yield branch("j target", JUMP(op=0x02), "goto(target)")
    yield branch("jal target", JUMP(op=0x03), f"{link}; goto(target)")
    for syntax, fn, rtl in ("jr{} rs", 8, "goto(rs)"), ("jalr{} rd,rs", 9, "rd = pc + 8; goto(rs)"):
        yield branch(syntax.format(""), REG(fn=fn), rtl)
        barrier = branch(syntax.format(".hb"), REG(sa=0x10, fn=fn), rtl)
        yield replace(barrier, feature=R2, selectable=False)
    for op, (syntax, test) in enumerate({
        "beq rs,rt": "rs == rt", "bne rs,rt": "rs != rt",
        "blez rs": "le(rs, 0)", "bgtz rs": "lt(0, rs)",
    }.items(), 0x04):  # fmt: skip
        yield (row := branch(f"{syntax},target", BRANCH(op=op), f"if {test}: goto(target)"))
        yield likely(row, op=op + 0x10)
    for name, rt, rtl in [
        ("bltz", 0x00, "if lt(rs, 0): goto(target)"),
        ("bgez", 0x01, "if le(0, rs): goto(target)"),
        ("bltzal", 0x10, f"{link}\nif lt(rs, 0): goto(target)"),
        ("bgezal", 0x11, f"{link}\nif le(0, rs): goto(target)"),
    ]:
        yield (row := branch(f"{name} rs,target", BRANCH(op=REGIMM, rt=rt), rtl))
        yield likely(row, rt=rt + 2)
    for true, (name, test) in enumerate([("bc1f", "cc == 0"), ("bc1t", "cc != 0")]):
        encoding = FBRANCH(op=COP1, fmt=0x08, true=true)
        yield (row := branch(f"{name} cc,target", encoding, f"if {test}: goto(target)", "fbranch"))
        yield likely(row, likely=1)


def _system() -> Iterator[Row]:
    # Linux reads the code of a trap or break to learn what a compiler meant by it.
    cause = "'divide by zero' if code == 7 else 'overflow' if code == 6 else 'break'"
    for fn, name, test in [
        (0, "tge", "le({}, rs)"), (1, "tgeu", "leu({}, rs)"), (2, "tlt", "lt(rs, {})"),
        (3, "tltu", "ltu(rs, {})"), (4, "teq", "rs == {}"), (6, "tne", "rs != {}"),
    ]:  # fmt: skip
        rtl = f"if {test.format('rt')}: trap({cause})"
        yield Row(f"{name} rs,rt,code", TRAP(fn=0x30 + fn), "alu", rtl)
        rtl = f"if {test.format('imm')}: trap('break')"
        yield Row(f"{name[:3]}i{name[3:]} rs,imm", IMM(op=REGIMM, rt=0x08 + fn), "alu", rtl)
    yield Row("break code,subcode", BREAK(fn=0x0D), "system", f"trap({cause})")
    yield Row("syscall code", SYSCALL(fn=0x0C), "system", "syscall()")
    yield _special("sync sa", 0x0F, "system", "pass")
    yield Row("synci imm(rs)", IMM(op=REGIMM, rt=0x1F), "system", "pass", feature=R2)
    # The processor's number, the step for synci, a counter, the cycles in its tick, and the thread.
    for number, value in (0, "0"), (1, "32"), (2, "sext32(timer)"), (3, "2"), (29, "tp"):
        encoding = REG(op=SPECIAL3, rd=number, fn=0x3B)
        yield Row(f"rdhwr rt,${number}", encoding, "alu", f"rt = {value}", feature=R2)
    for size, op, memory, extend in ("", 0x30, "mem32", "sext32"), ("d", 0x34, "mem64", ""):
        load = f"rt = {extend}({memory}[rs + imm]); lock = rs + imm"
        store = f"held = lock == rs + imm; rt = held; lock = 0\nif held: {memory}[rs + imm] = rt"
        yield Row(f"ll{size} rt,imm(rs)", IMM(op=op), "load", load)
        yield Row(f"sc{size} rt,imm(rs)", IMM(op=op + 8), "store", store)


def _float_control() -> Iterator[Row]:
    """Control register 31, and the parts of it that registers 25, 26 and 28 show."""

    def codes(places: list[int]) -> tuple[str, str]:
        gather = " | ".join(f"fcc{n} << {place}" for n, place in enumerate(places))
        return gather, "; ".join(f"fcc{n} = rt >> {place} & 1" for n, place in enumerate(places))

    def part(mask: int) -> tuple[str, str]:
        return f"fcsr & {mask:#x}", f"fcsr = fcsr & ~{mask:#x} | rt & {mask:#x}"

    def refuse(mask: int) -> str:  # any other rounding, or flushing tiny results to zero
        return f"\nif rt & {mask:#x} != 0: trap('rounding mode')"

    gather, scatter = codes([23, *range(25, 32)])
    for number, (value, write) in {
        25: codes(list(range(8))),
        26: part(0x3F07C),
        28: (part(0xF80)[0], part(0xF80)[1] + refuse(0x7)),
        31: (f"sext32(fcsr | {gather})", f"fcsr = rt & 0x3FFFC; {scatter}{refuse(0x1000003)}"),
    }.items():
        yield Row(
            f"cfc1 rt,${number}", FLOAT(op=COP1, fmt=2, fs=number), "transfer", f"rt = {value}"
        )
        yield Row(f"ctc1 rt,${number}", FLOAT(op=COP1, fmt=6, fs=number), "system", write)
    yield Row("cfc1 rt,$0", FLOAT(op=COP1, fmt=2), "transfer", "rt = 0x770501")  # the 3A1000's FPU


def _float_moves() -> Iterator[Row]:
    for name, fmt, rtl, feature in [
        ("mfc1", 0, "rt = sext32(pack32(fs))", ""),
        ("dmfc1", 1, "rt = fs", ""),
        ("mfhc1", 3, "rt = ashiftrt(fs, 32)", R2),
        ("mtc1", 4, "fs = unpack32(rt)", ""),
        ("dmtc1", 5, "fs = rt", ""),
        ("mthc1", 7, "fs = rt << 32 | zext32(fs)", R2),
    ]:
        yield Row(f"{name} rt,fs", FLOAT(op=COP1, fmt=fmt), "transfer", rtl, feature=feature)
    for true, (on_code, on_register, test) in enumerate([("f", "z", "== 0"), ("t", "n", "!= 0")]):
        rtl = f"rd = rs if cc {test} else rd"
        yield Row(f"mov{on_code} rd,rs,cc", MOVCC(true=true, fn=0x01), "select", rtl)
        for suffix, fmt, _ in PRECISIONS:
            for syntax, encoding in [
                (f"mov{on_code}.{suffix} fd,fs,cc", FMOVCC(op=COP1, fmt=fmt, true=true, fn=0x11)),
                (f"mov{on_register}.{suffix} fd,fs,rt", FLOAT(op=COP1, fmt=fmt, fn=0x12 + true)),
            ]:
                rtl = f"fd = fs if {syntax[-2:]} {test} else fd"
                # The .s forms need not move the high half, which their meaning does not say.
                yield Row(syntax, encoding, "fselect", rtl, selectable=suffix == "d")


def _float(name: str, fmt: int, fn: int, timing: Timing, rtl: str) -> Row:
    sources = "fs,ft" if "ft)" in rtl else "fs"
    return Row(f"{name} fd,{sources}", FLOAT(op=COP1, fmt=fmt, fn=fn), timing, rtl)


def _float_arithmetic(s: str, fmt: int, n: int) -> Iterator[Row]:
    divide: Timing = "fdiv32" if n == 32 else "fdiv64"
    root: Timing = "fsqrt32" if n == 32 else "fsqrt64"
    one = "0x3F800000" if n == 32 else "1.0"
    yield _float(f"add.{s}", fmt, 0x00, "fadd", f"fd = fadd{n}(fs, ft)")
    yield _float(f"sub.{s}", fmt, 0x01, "fadd", f"fd = fsub{n}(fs, ft)")
    yield _float(f"mul.{s}", fmt, 0x02, "fmul32" if n == 32 else "fmul", f"fd = fmul{n}(fs, ft)")
    yield _float(f"div.{s}", fmt, 0x03, divide, f"fd = fdiv{n}(fs, ft)")
    yield _float(f"sqrt.{s}", fmt, 0x04, root, f"fd = fsqrt{n}(fs)")
    yield _float(f"abs.{s}", fmt, 0x05, "fmove", f"fd = fabs{n}(fs)")
    yield replace(_float(f"mov.{s}", fmt, 0x06, "fmove", "fd = fs"), selectable=n == 64)
    yield _float(f"neg.{s}", fmt, 0x07, "fmove", f"fd = fneg{n}(fs)")
    yield from _unselectable(  # hardware may give these less than full accuracy
        _float(f"recip.{s}", fmt, 0x15, divide, f"fd = fdiv{n}({one}, fs)"),
        _float(f"rsqrt.{s}", fmt, 0x16, root, f"fd = fdiv{n}({one}, fsqrt{n}(fs))"),
    )
    # Loongson's cores round these once; the MIPS standard and QEMU round the product too.
    add, subtract = f"fma{n}(fs, ft, fr)", f"fma{n}(fs, ft, fneg{n}(fr))"
    for name, fn, value in [
        ("madd", 0x20, add), ("nmadd", 0x30, f"fneg{n}({add})"),
        ("msub", 0x28, subtract), ("nmsub", 0x38, f"fneg{n}({subtract})"),
    ]:  # fmt: skip
        encoding = FUSED(op=COP1X, fn=fn + (fmt & 1))
        yield Row(f"{name}.{s} fd,fr,fs,ft", encoding, "fma", f"fd = {value}")


def _float_compares(s: str, fmt: int, n: int) -> Iterator[Row]:
    # The second name of each pair also signals on a quiet NaN. C's < and <= should; == should not.
    for fn, (names, test) in enumerate({
        "f sf": "0", "un ngle": f"funordered{n}(fs, ft)",
        "eq seq": f"feq{n}(fs, ft)", "ueq ngl": f"feq{n}(fs, ft) | funordered{n}(fs, ft)",
        "olt lt": f"flt{n}(fs, ft)", "ult nge": f"fle{n}(ft, fs) == 0",
        "ole le": f"fle{n}(fs, ft)", "ule ngt": f"flt{n}(ft, fs) == 0",
    }.items(), 0x30):  # fmt: skip
        for signals, name in enumerate(names.split()):
            encoding = FCOMPARE(op=COP1, fmt=fmt, fn=fn + 8 * signals)
            usual = name in ("un", "eq", "ueq", "lt", "ult", "le", "ule")
            syntax = f"c.{name}.{s} cc,fs,ft"
            yield Row(syntax, encoding, "fcompare", f"cc = {test}", selectable=usual)


def _float_conversions(s: str, fmt: int, n: int) -> Iterator[Row]:
    to_this = 0x20 + (fmt & 1)
    other, resize = ("d", "float_truncate") if n == 32 else ("s", "float_extend")
    yield _float(f"cvt.{s}.{other}", fmt ^ 1, to_this, "fconvert", f"fd = {resize}(fs)")
    yield _float(f"cvt.{s}.w", 0x14, to_this, "fconvert", f"fd = float{n}(sext32(fs))")
    yield _float(f"cvt.{s}.l", 0x15, to_this, "fconvert", f"fd = float{n}(fs)")
    # A NaN, or a value out of range on either side, gives the largest integer.
    source = "float_extend(fs)" if n == 32 else "fs"
    long = f"fix64(x) if fle64({-(2.0**63)}, x) & flt64(x, {2.0**63}) else 0x7FFFFFFFFFFFFFFF"
    word = f"zext32(fix64(x)) if flt64({-(2.0**31) - 1}, x) & flt64(x, {2.0**31}) else 0x7FFFFFFF"
    for name, to_long, to_word, rounding in [
        ("round", 0x08, 0x0C, "fnearest64"),
        ("trunc", 0x09, 0x0D, ""),
        ("ceil", 0x0A, 0x0E, "fceil64"),
        ("floor", 0x0B, 0x0F, "ffloor64"),
        ("cvt", 0x25, 0x24, "fnearest64"),
    ]:
        for size, fn, value in ("l", to_long, long), ("w", to_word, word):
            rtl = f"x = {rounding}({source}); fd = {value}"
            yield _float(f"{name}.{size}.{s}", fmt, fn, "fconvert", rtl)


def _rows() -> Iterator[Row]:
    for family in _arithmetic, _shifts, _bit_fields, _multiplies_and_divides, _memory, _unaligned:
        yield from family()
    yield from _branches()
    yield from _float_moves()
    for precision in PRECISIONS:
        yield from _float_arithmetic(*precision)
        yield from _float_compares(*precision)
        yield from _float_conversions(*precision)
    yield from _unselectable(*_system(), *_float_control())
    yield from extensions.rows()
    yield from mmi.rows()


_N64_NAMES = """zero at v0 v1 a0 a1 a2 a3 a4 a5 a6 a7 t0 t1 t2 t3
    s0 s1 s2 s3 s4 s5 s6 s7 t8 t9 k0 k1 gp sp s8 ra"""
_GOT_PARTS = "call16", "got_disp", "got_page", "got_ofst", "gottprel"
_PRINTED_BY_NAME = {29: "$sp", 30: "$fp"}  # as GCC does

ISA = InstructionSet(
    "loongson",
    _rows(),
    register_names=[
        *(f"{_PRINTED_BY_NAME.get(n, '')} ${n} ${abi}" for n, abi in enumerate(_N64_NAMES.split())),
        *(f"$f{n}" for n in range(32)),
        *(f"$fcc{n}" for n in range(8)),
        *["hi", "lo", "fcsr", "lock", "tp", "timer"],
    ],
    zero_registers=["$0"],
    default_nans=(0x7FBFFFFF, 0x7FF7FFFFFFFFFFFF),
    symbol_parts={
        "high": ("%hi({})", ""),
        "low": ("%lo({})", ""),
        "gp_high": ("%hi(%neg(%gp_rel({})))", ""),
        "gp_low": ("%lo(%neg(%gp_rel({})))", ""),
        **{part: (f"%{part}({{}})", "") for part in _GOT_PARTS},
    },
)

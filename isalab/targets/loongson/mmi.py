"""Loongson's multimedia instructions: 8 bytes, 4 halves or 2 words at once, in a floating register.

Each meaning is written for one lane, a from fs and b from ft, and then repeated for all.
"""

from collections.abc import Iterable, Iterator

from isalab.isa.table import Format, Row, Timing

MMI = Format("op:6 selector:5 ft:f5 fs:f5 fd:f5 fn:6")
BITS = {"b": 8, "h": 16, "w": 32}
# An operation is timed as the floating one whose function code it shares; from 8 on, a conversion.
_TIMINGS: dict[int, Timing] = {0: "fadd", 1: "fadd", 2: "fmul32", 3: "fdiv32"}


def _row(name: str, selector: int, fn: int, rtl: str, operands: str = "fd,fs,ft") -> Row:
    encoding, timing = MMI(op=0x12, selector=selector, fn=fn), _TIMINGS.get(fn, "fconvert")
    return Row(f"{name} {operands}", encoding, timing, rtl, feature="loongson3a", selectable=False)


def _ones(bits: int) -> str:
    return hex((1 << bits) - 1)


def _lanes(register: str, bits: int, is_signed: bool = False) -> list[str]:
    form = f"sext{bits}({{}})" if is_signed else f"({{}} & {_ones(bits)})"
    return [form.format(f"{register} >> {place}") for place in range(0, 64, bits)]


def _joined(lanes: Iterable[str], bits: int) -> str:
    parts = (f"(({lane}) & {_ones(bits)}) << {n * bits}" for n, lane in enumerate(lanes))
    return "fd = " + " | ".join(parts)


def _each(formula: str, bits: int, is_signed: bool = False) -> str:
    pairs = zip(_lanes("fs", bits, is_signed), _lanes("ft", bits, is_signed), strict=True)
    return _joined((formula.format(a=a, b=b) for a, b in pairs), bits)


def _clamped(value: str, bits: int, is_signed: bool) -> str:
    low = -(1 << bits - 1) if is_signed else 0
    high = low + (1 << bits) - 1
    return f"{low} if ({value}) < {low} else {high} if ({value}) > {high} else {value}"


def _sums() -> Iterator[Row]:
    for fn, (name, sign) in enumerate([("padd", "+"), ("psub", "-")]):
        formula = f"{{a}} {sign} {{b}}"
        for size, selector in ("h", 24), ("b", 28):
            bits = BITS[size]
            for step, kind in enumerate(["s", "us"]):
                rtl = _each(_clamped(formula, bits, kind == "s"), bits, kind == "s")
                yield _row(name + kind + size, selector + step, fn, rtl)
        for size, selector in ("h", 26), ("w", 27), ("b", 30):
            yield _row(name + size, selector, fn, _each(formula, BITS[size]))
        yield _row(name + "d", 31, fn, f"fd = fs {sign} ft")


def _rearrangements() -> Iterator[Row]:
    picks = (f"fs >> (ft >> {2 * n} & 3) * 16" for n in range(4))
    yield _row("pshufh", 24, 2, _joined(picks, 16))
    yield _row("pextrh", 26, 14, "fd = fs >> (ft & 3) * 16 & 0xFFFF")
    for n in range(4):
        rtl = f"fd = fs & ~{0xFFFF << 16 * n:#x} | (ft & 0xFFFF) << {16 * n}"
        yield _row(f"pinsrh_{n}", 28 + n, 3, rtl)
    for name, selector, bits in ("sswh", 25, 16), ("sshb", 26, 8), ("ushb", 27, 8):
        wide = _lanes("fs", 2 * bits, True) + _lanes("ft", 2 * bits, True)
        narrow = (_clamped(lane, bits, name[0] == "s") for lane in wide)
        yield _row("pack" + name, selector, 2, _joined(narrow, bits))
    for sizes, selector, fn in ("hw", 24, 3), ("bh", 26, 3), ("wd", 28, 11):
        bits = BITS[sizes[0]]
        pairs = zip(_lanes("fs", bits), _lanes("ft", bits), strict=True)
        mixed, count = [lane for pair in pairs for lane in pair], 64 // bits
        yield _row("punpckl" + sizes, selector, fn, _joined(mixed[:count], bits))
        yield _row("punpckh" + sizes, selector + 1, fn, _joined(mixed[count:], bits))
    signs = (f"fs >> {7 * n + 7} & {1 << n}" for n in range(8))
    yield _row("pmovmskb", 29, 15, "fd = " + " | ".join(signs), "fd,fs")


def _comparisons() -> Iterator[Row]:
    for size, selector in ("w", 24), ("h", 26), ("b", 28):
        yield _row("pcmpeq" + size, selector, 9, _each("-({a} == {b})", BITS[size]))
        yield _row("pcmpgt" + size, selector + 1, 9, _each("-({a} > {b})", BITS[size], True))
    for kind, selector in ("sh", 26), ("ub", 28):
        for step, (name, test) in enumerate([("pmax", ">"), ("pmin", "<")]):
            rtl = _each(f"{{a}} if {{a}} {test} {{b}} else {{b}}", BITS[kind[1]], kind == "sh")
            yield _row(name + kind, selector + step, 8, rtl)
    for size, selector in ("h", 24), ("b", 25):
        yield _row("pavg" + size, selector, 8, _each("{a} + {b} + 1 >> 1", BITS[size]))
    yield _row("pasubub", 25, 13, _each("{a} - {b} if {a} > {b} else {b} - {a}", 8))
    for fn, name, unsigned, signed in [
        (12, "seq", "fs == ft", "fs == ft"),
        (13, "slt", "ltu(fs, ft)", "fs < ft"),
        (14, "sle", "leu(fs, ft)", "fs <= ft"),
    ]:
        yield _row(name + "u", 28, fn, f"fcc0 = {unsigned}", "fs,ft")
        yield _row(name, 29, fn, f"fcc0 = {signed}", "fs,ft")


def _products() -> Iterator[Row]:
    yield _row("pmullh", 26, 10, _each("{a} * {b}", 16))
    yield _row("pmulhh", 27, 10, _each("{a} * {b} >> 16", 16, True))
    yield _row("pmuluw", 28, 10, "fd = zext32(fs) * zext32(ft)")
    yield _row("pmulhuh", 29, 10, _each("{a} * {b} >> 16", 16))
    terms = [
        f"{a} * {b}" for a, b in zip(*(_lanes(r, 16, True) for r in ("fs", "ft")), strict=True)
    ]
    yield _row("pmaddhw", 27, 14, _joined([" + ".join(terms[:2]), " + ".join(terms[2:])], 32))
    yield _row("biadd", 28, 15, "fd = " + " + ".join(_lanes("fs", 8)), "fd,fs")


def _shifts() -> Iterator[Row]:
    """The count is the low 7 bits of ft. One that is too large leaves only zeros, or signs."""
    for step, size in enumerate("wh"):
        bits = BITS[size]
        count = f"n = ft & 127; n = n if n < {bits} else {bits}; "
        yield _row("psll" + size, 24 + step, 10, count + _each("{a} << n", bits))
        yield _row("psrl" + size, 24 + step, 11, count + _each("{a} >> n", bits))
        yield _row("psra" + size, 26 + step, 11, count + _each("ashiftrt({a}, n)", bits, True))


def _whole_registers() -> Iterator[Row]:
    """These are spelled as the integer instructions are."""
    for name, selector, fn, value in [
        ("xor", 28, 2, "fs ^ ft"), ("nor", 29, 2, "~(fs | ft)"), ("and", 30, 2, "fs & ft"),
        ("pandn", 31, 2, "ft & ~fs"), ("or", 25, 12, "fs | ft"),
        ("addu", 24, 12, "sext32(fs + ft)"), ("subu", 24, 13, "sext32(fs - ft)"),
    ]:  # fmt: skip
        yield _row(name, selector, fn, f"fd = {value}")
    for name, selector, fn, bits, value in [
        ("sll", 24, 14, 32, "sext32(fs << n)"), ("dsll", 25, 14, 64, "fs << n"),
        ("srl", 24, 15, 32, "sext32(zext32(fs) >> n)"), ("dsrl", 25, 15, 64, "fs >> n"),
        ("sra", 26, 15, 32, "ashiftrt(sext32(fs), n)"), ("dsra", 27, 15, 64, "ashiftrt(fs, n)"),
    ]:  # fmt: skip
        yield _row(name, selector, fn, f"n = ft & {bits - 1}; fd = {value}")


def rows() -> Iterator[Row]:
    for family in _sums, _rearrangements, _comparisons, _products, _shifts, _whole_registers:
        yield from family()

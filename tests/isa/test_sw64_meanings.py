"""Every SW64 row means what the public ports say, in the evaluator and in the simulator.

No SW64 emulator is packaged, so the reference is a model written from the ports' descriptions. It
works on byte strings, big integers and NumPy floats, and shares nothing with the table's RTL.
"""

import math
import operator
import re
from fractions import Fraction
from random import Random

import numpy as np
import pytest

from isalab.isa.evaluate import State, execute, instantiate
from isalab.isa.expr import PREFETCH, Sym
from tests.isa import probes as p
from tests.isa.engines import ENGINES, SW64, build, on_evaluator, shell_status
from tests.isa.probes import M32, M64, MARKER, MEMORY, OTHER, bits_of, sx, to_double

ISA = SW64.isa
RESERVED = ["$9", "$10", "$11", "$12", "$29"]  # the record, a count, scratch, marker and gp
START = "br $29,1f; 1: ldgp $29,0($29)\n"
EXIT = "ldi $0,405; sys_call 0x83\n"
APART = {"sys_call", "sys_call/b", "rtc", "rfpcr", "wfpcr", "rd_f", "wr_f"}  # see the last tests
SIZES = {"b": 1, "h": 2, "w": 4, "l": 8, "s": 4, "d": 8}
ORDERS = {
    "eq": operator.eq, "ne": operator.ne, "lt": operator.lt,
    "le": operator.le, "gt": operator.gt, "ge": operator.ge,
}  # fmt: skip
ACCESS = re.compile(r"(f?)l?(ld|st)([bhwlsd])(u|_u)?")


def as_bytes(value):
    return list((value & M64).to_bytes(8, "little"))


def as_integer(items):
    return int.from_bytes(bytes(items), "little")


def pack(register):
    text = f"{register:064b}"
    return int(text[:2] + text[5:35], 2)


def unpack(word):
    text = f"{word & M32:032b}"
    is_extreme = text[1:9] in ("0" * 8, "1" * 8)
    fill = text[1] if is_extreme else "10"[int(text[1])]
    return int(text[:2] + fill * 3 + text[2:] + "0" * 29, 2)


def read(register, size):
    return p.to_float(pack(register)) if size == "s" else to_double(register)


def passes(test, value):
    if test in ("lbc", "lbs"):
        return value % 2 == (test == "lbs")
    return ORDERS[test](sx(value, 64), 0)


def byte_operation(kind, half, size, a, b):
    at, count = b % 8, SIZES[size]
    if kind == "ext":
        moved = as_bytes(a)[at:] if half == "l" else ([0] * (-at % 8) + as_bytes(a))
        return as_integer(moved[:count])
    source = as_bytes(a if kind == "ins" else M64)[:count]
    both = ([0] * at + source + [0] * 16)[:16]
    part = as_integer(both[:8] if half == "l" else both[8:])
    return part if kind == "ins" else a & ~part


INTEGER = {
    "mulw": lambda a, b: sx(a * b, 32),
    "mull": lambda a, b: a * b,
    "umulh": lambda a, b: a * b // 2**64,
    "cmpeq": lambda a, b: a == b,
    "cmplt": lambda a, b: sx(a, 64) < sx(b, 64),
    "cmple": lambda a, b: sx(a, 64) <= sx(b, 64),
    "cmpult": lambda a, b: a < b,
    "cmpule": lambda a, b: a <= b,
    "and": lambda a, b: a & b,
    "bic": lambda a, b: a - (a & b),
    "bis": lambda a, b: a | b,
    "ornot": lambda a, b: a | M64 - b,
    "xor": lambda a, b: a ^ b,
    "eqv": lambda a, b: M64 - (a ^ b),
    "sll": lambda a, b: a * 2 ** (b % 64),
    "srl": lambda a, b: a // 2 ** (b % 64),
    "sra": lambda a, b: sx(a, 64) // 2 ** (b % 64),
    "ctpop": lambda _, b: f"{b:b}".count("1"),
    "ctlz": lambda _, b: f"{b:064b}1".index("1"),
    "cttz": lambda _, b: f"1{b:064b}"[::-1].index("1"),
    "zap": lambda a, b: as_integer(0 if b >> i & 1 else x for i, x in enumerate(as_bytes(a))),
    "zapnot": lambda a, b: as_integer(x if b >> i & 1 else 0 for i, x in enumerate(as_bytes(a))),
    "sextb": lambda _, b: sx(b, 8),
    "sexth": lambda _, b: sx(b, 16),
    "cmpgeb": lambda a, b: sum(2**i for i in range(8) if as_bytes(a)[i] >= as_bytes(b)[i]),
    "fcpys": lambda a, b: int(f"{a:064b}"[:1] + f"{b:064b}"[1:], 2),
    "fcpyse": lambda a, b: int(f"{a:064b}"[:12] + f"{b:064b}"[12:], 2),
    "fcpysn": lambda a, b: int(f"{M64 - a:064b}"[:1] + f"{b:064b}"[1:], 2),
    "fcvtwl": lambda _, b: sx(pack(b), 32),
    "fcvtlw": lambda _, b: int(f"{b:064b}"[32:34] + "000" + f"{b:064b}"[34:] + "0" * 29, 2),
    "ifmovs": lambda a, _: unpack(a),
    "ifmovd": lambda a, _: a,
    "fimovs": lambda a, _: sx(pack(a), 32),
    "fimovd": lambda a, _: a,
}
ARITHMETIC = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide}
ROUNDINGS = {"_g": round, "_p": math.ceil, "_z": math.trunc, "_n": math.floor, "": round}


def operate(name, a, b, c):
    """The result of an operation on registers: an integer, or a NumPy float."""
    if name in INTEGER:
        return int(INTEGER[name](a, b))
    if m := re.fullmatch(r"(?:s([48]))?(add|sub)([wl])", name):
        return sx(a * int(m[1] or 1) + (b if m[2] == "add" else -b), 8 * SIZES[m[3]])
    if m := re.fullmatch(r"(ins|ext|mask)([lh])([bhwl])", name):
        return byte_operation(*m.groups(), a, b)
    if m := re.fullmatch(r"sel(.*)", name):
        return b if passes(m[1], a) else c
    if m := re.fullmatch(r"fsel(.*)", name):
        return b if ORDERS[m[1]](to_double(a), 0) else c
    if m := re.fullmatch(r"f(add|sub|mul|div)([sd])", name):
        return ARITHMETIC[m[1]](read(a, m[2]), read(b, m[2]))
    if m := re.fullmatch(r"fsqrt([sd])", name):
        return np.sqrt(read(b, m[1]))
    if m := re.fullmatch(r"f(n?)m([as])([sd])", name):
        x, y, z = (read(value, m[3]) for value in (a, b, c))
        return p.fused(-x if m[1] else x, y, -z if m[2] == "s" else z)
    if m := re.fullmatch(r"fcmp(..)", name):
        x, y = to_double(a), to_double(b)
        return np.float64(2 * (np.isnan([x, y]).any() if m[1] == "un" else ORDERS[m[1]](x, y)))
    if m := re.fullmatch(r"fcvtdl(.*)", name):
        return ROUNDINGS[m[1]](float(to_double(b))) if np.isfinite(to_double(b)) else 0
    source, result = re.fullmatch(r"fcvt([sdl])([sd])", name).groups()
    kind = np.float32 if result == "s" else np.float64
    return p.nearest(Fraction(sx(b, 64)), kind) if source == "l" else kind(read(b, source))


def access(name, a, offset, memory):
    """Do a load or store on a record's 16 bytes; a load returns its value."""
    is_float, action, size, suffix = ACCESS.fullmatch(name).groups()
    start = offset - offset % 8 if suffix == "_u" else offset
    place = slice(start, start + SIZES[size])
    if action == "st":
        memory[place] = as_bytes(pack(a) if is_float and size == "s" else a)[: SIZES[size]]
        return None
    value = as_integer(memory[place])
    return sx(value, 32) if size == "w" else unpack(value) if size == "s" else value


def expect(probe, address, before, labels):
    """The record after the probe. A NaN stands for any NaN."""
    name, after = probe.row.mnemonic, list(before)
    value = {
        operand: it if operand in ("lit", "disp") else before[probe.slot(operand)]
        for operand, it in probe.operands.items()
        if operand not in ("target", "hint")
    }
    for operand, it in probe.operands.items():
        if it in ISA.zero_registers:
            value[operand] = after[probe.slot(operand)] = 0
    a, b, c = (next((v for n, v in value.items() if n[1] in k), 0) for k in ("a", "bi", "3"))
    b, dest, result = value.get("rb", b), next(iter(probe.operands), None), None
    if "fill" in name or not probe.operands:
        return after
    if probe.row.timing.endswith("branch"):
        if name in ("br", "bsr", "call", "ret", "jmp"):
            is_taken, result = True, labels[probe.label] - 4
        elif name[0] == "f":  # by sign and magnitude, whatever the bits stand for
            is_taken = ORDERS[name[2:]](-(a % 2**63) if a >= 2**63 else a, 0)
        else:
            is_taken = passes(name[1:], a)
        after[MARKER] = int(not is_taken)
    elif name in ("ldi", "ldih"):
        result = b + value["disp"] * (65536 if name == "ldih" else 1)
    elif "disp" in value:
        offset = (b + value["disp"] - address - 8 * MEMORY) % 2**64
        memory = as_bytes(before[MEMORY]) + as_bytes(before[MEMORY + 1])
        if name.startswith("lst"):
            after[MARKER] = int(before[OTHER] % 2 == 1 and offset == 0)
        if after[MARKER] or not name.startswith("lst"):
            result = access(name, a, offset, memory)
        after[MEMORY:] = as_integer(memory[:8]), as_integer(memory[8:])
    else:
        dest, result = list(probe.operands)[-1], operate(name, a, b, c)
    if isinstance(result, np.floating) and not np.isnan(result):
        result = unpack(bits_of(result)) if isinstance(result, np.float32) else bits_of(result)
    if result is not None and probe.operands[dest] not in ISA.zero_registers:
        after[probe.slot(dest)] = result & M64 if isinstance(result, int) else math.nan
    return after


def some_value(rng, name, register):
    if re.match("f?(b[egln]|sel)", name) and rng.random() < 0.5:  # around zero, and -0.0
        return rng.choice([0, 1, M64, 1 << 63, (1 << 63) + 1])
    if register.bank == "int" or name in ("fcvtls", "fcvtld", "fcvtlw"):
        return p.some_integer(rng)
    if name == "fcvtsd" or (name[-1] == "s" and name not in ("fcvtds", "fcpys")):
        return unpack(p.some_float(rng, np.float32))
    return p.some_float(rng, np.float64)


def some_probe(rng, row, label, count):
    needs_base = ACCESS.fullmatch(row.mnemonic) or "hint" in row.operands
    operands = p.some_operands(rng, ISA, row, RESERVED)
    while needs_base and operands["rb"].name == "$31":
        operands = p.some_operands(rng, ISA, row, RESERVED)
    if "target" in operands:
        operands["target"] = Sym(label)
    probe = p.Probe(row, operands, label)
    for _ in range(count):
        record = [rng.getrandbits(64) for _ in range(p.WORDS)]
        values = [some_value(rng, row.mnemonic, register) for register in probe.registers]
        if len(values) > 1 and rng.random() < 0.15:
            values[1] = values[0]
        record[: len(values)] = values
        if m := ACCESS.fullmatch(row.mnemonic):
            offset = rng.randrange(0, 16, 1 if m[4] == "_u" else SIZES[m[3]])
            probe.point(record, "rb", offset - operands["disp"])
        elif needs_base:
            record[probe.slot("rb")] = label
        probe.records.append(record)
    return probe


def probe_text(probe):
    before, after = [], []
    for slot, register in enumerate(probe.registers):
        load, store = ("fldd", "fstd") if register.bank == "float" else ("ldl", "stl")
        before.append(f"{load} {register.name},{8 * slot}($9)")
        after.append(f"{store} {register.name},{8 * slot}($9)")
    mark = f"stl $12,{8 * MARKER}($9)"
    if probe.row.timing.endswith("branch"):
        before.append("clr $12")
        after[:0] = ["mov 1,$12", f"{probe.label}: {mark}"]
    if probe.row.mnemonic.startswith("lst"):
        lock = f"lld{probe.row.mnemonic[-1]} $11,{8 * MEMORY}($9)"
        before += [lock, f"ldl $11,{8 * OTHER}($9)", "wr_f $11"]
        after += ["rd_f $12", mark]
    loop = [f"ldi $9,{p.RECORD.size}($9)", "subl $10,1,$10", "bne $10,1b"]
    instruction = ISA.format(probe.row, probe.operands)
    return "\n".join(
        [f"ldi $10,{len(probe.records)}", "1:", *before, instruction, *after, *loop, ""]
    )


@pytest.fixture(scope="module")
def probes():
    rng, result = Random(2), []
    for row in ISA.rows:
        instances, count = (12, 6) if {"lit", "disp"} & row.operands.keys() else (4, 20)
        for _ in range(instances * (row.mnemonic not in APART)):
            result.append(some_probe(rng, row, f"to{len(result)}", count))
    return result


@pytest.fixture(scope="module")
def executable(probes):
    code = f".text\n{START}ldi $9,table\n" + "".join(map(probe_text, probes))
    code += f"ldi $16,1; ldi $17,table; ldi $18,end-table; ldi $0,4; sys_call 0x83; clr $16; {EXIT}"
    return build(p.table_text(probes) + code, SW64)


@pytest.mark.parametrize("engine", ENGINES)
def test_results_equal_the_model(engine, probes, executable):
    output, status = engine(executable, SW64)
    assert status == 0
    labels = {symbol.name: symbol.address for symbol in executable.symbols}
    wrong = {}
    for probe, address, before, got in p.cases(probes, executable, output):
        with np.errstate(all="ignore"):
            expected = expect(probe, address, before, labels)
        for slot, word in enumerate(expected):
            if word is math.nan:
                expected[slot] = got[slot] if np.isnan(to_double(got[slot])) else M64
        if got != expected:
            wrong[probe.row] = p.describe(ISA, probe, before, expected, got)
    assert not wrong, "each with its record before, modelled, and ours:\n" + "\n".join(
        wrong.values()
    )


def test_no_row_is_left_out(probes):
    apart = {row for row in ISA.rows if row.mnemonic in APART}
    assert {probe.row for probe in probes} | apart == set(ISA.rows)
    texts = " ".join(text for text, _ in ENDINGS)
    assert all(f"{mnemonic} " in texts for mnemonic in APART)


@pytest.mark.parametrize(
    ("name", "a", "b", "result"),
    [
        ("s8addl", 3, 100, 124),
        ("s4subw", 0x2000_0000, 0, 0xFFFF_FFFF_8000_0000),
        ("umulh", M64, M64, M64 - 1),
        ("zapnot", 0x1122_3344_5566_7788, 15, 0x5566_7788),
        ("cmpgeb", 0, 0x4100_4200_0043_4445, 0b0101_1000),
        ("inslw", 0x1122_3344_5566_7788, 6, 0x7788 << 48),
        ("inshw", 0x1122_3344_5566_7788, 6, 0x5566),
        ("inshl", M64, 8, 0),
        ("extlh", 0x1122_3344_5566_7788, 3, 0x4455),
        ("exthl", 0x1122_3344_5566_7788, 5, 0x4455_6677_8800_0000),
        ("exthl", 0x1122_3344_5566_7788, 0, 0x1122_3344_5566_7788),
        ("maskhw", M64, 7, 0xFFFF_FFFF_FF00_0000),
        ("ifmovs", 0x3FC0_0000, 0, 0x3FF8 << 48),  # 1.5 in either precision
        ("ifmovs", 0x0000_0001, 0, 1 << 29),  # a denormal is not normalised
        ("fimovs", 0xC004 << 48, 0, 0xFFFF_FFFF_C020_0000),  # -2.5
        ("fcvtdl_g", 0, 0x4004 << 48, 2),  # 2.5
        ("fcvtdl_n", 0, 0xC004 << 48, M64 - 2),
        ("fcvtdl_z", 0, 0x43F0 << 48 | 1, 4096),  # 2**64 + 4096 wraps
    ],
)
def test_the_model_gives_results_worked_out_on_paper(name, a, b, result):
    assert operate(name, a, b, 0) & M64 == result


ENDINGS = [
    ("ldi $16,5; ldi $0,405; sys_call 0x83", 5),
    ("ldi $16,6; ldi $0,405; sys_call/b 0x83", 6),
    ("ldi $16,-2; sys_call 0xaa", "divide by zero"),
    ("ldi $16,-1; sys_call 0xaa", "break"),
    ("ldi $16,-2; sys_call/b 0x80", "break"),
    (f"rtc $1; nop; rtc $2; cmple $1,$2,$16; {EXIT}", 1),
    (f"rfpcr $f1; fimovd $f1,$1; srl $1,58,$16; {EXIT}", 2),  # to nearest
    (f"ldi $1,2<<58|77; ifmovd $1,$f1; wfpcr $f1; rfpcr $f2; fimovd $f2,$16; {EXIT}", 77),
    ("ldi $1,3<<58; ifmovd $1,$f1; wfpcr $f1", "rounding mode"),
    (f"ldl $31,1($31); ldbu $31,0($31); fldd $f31,3($31); unop; ldi $16,9; {EXIT}", 9),
    (f"{START}ldi $1,x; lldl $2,0($1); wr_f $31; lstl $1,0($1); rd_f $16; {EXIT}.comm x,8", 0),
]


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(("text", "ending"), ENDINGS)
def test_system_instructions(engine, text, ending):
    expected = ending if engine is on_evaluator else shell_status(ending)
    assert engine(build(text, SW64), SW64)[1] == expected


@pytest.mark.parametrize("word", [0x27E10008, 0x8FE10008, 0x83E10008, 0x9FE10008, 0x33E10008])
def test_a_load_into_register_31_prefetches(word):
    row, operands = ISA.decode(word, 0)  # each with the address 8($1)
    state = State({ISA.register("$1"): 1000})
    assert execute(instantiate(row.effects, operands, 0, ISA), state, ISA) == {PREFETCH: 1008}

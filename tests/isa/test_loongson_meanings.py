"""Every Loongson row means what QEMU does, in the evaluator and in the simulator."""

import re
from random import Random
from signal import SIGBUS, SIGFPE, SIGTRAP

import numpy as np
import pytest

from isalab.isa.evaluate import State, execute, instantiate
from isalab.isa.expr import TRAP, Sym
from isalab.targets.loongson.mmi import MMI
from tests.isa import probes as p
from tests.isa.engines import (
    ENGINES,
    LOONGSON,
    build,
    on_evaluator,
    on_qemu,
    on_simulator,
    shell_status,
)
from tests.isa.probes import M32, M64, MARKER, MEMORY, OTHER, sx

ISA = LOONGSON.isa
RESERVED = ["$16", "$17", "$18", "$19", "$31"]  # the record, a count, scratch, marker and link
EXIT = "li $2,5205; syscall"
# These cannot run in a probe, and have tests of their own below.
APART = {"syscall code", "break code,subcode", "rdhwr rt,$2"}
# The architecture defines these only on sign-extended words.
ON_WORDS = re.compile(r"addi?u?|subu?|sr[al]v?|rotrv?|ext|ins|wsbh|cl[oz]|mul|m(add|sub)u?|se[bh]")
ON_WORDS_TOO = re.compile(r"(gs)?(mult|div|mod)u?")
DIVIDES = re.compile(r"(gs)?d?(div|mod)u?")
FUSED = re.compile(r"(n?)m(add|sub)\.([sd])")
WRONG_LANES = re.compile(r"pm(in|ax)ub|psubus[bh]|packushb|pcmpgt[bhw]")  # in QEMU 7.2
ACCESS = re.compile(r"mem(f?)(\d+)\[")


def writes_low_half(row):
    """The high half of a register that is given a 32-bit result is unpredictable."""
    name = row.mnemonic
    return name in ("mtc1", "lwc1", "lwxc1", "gslwxc1") or (
        name[:2] != "c." and re.search(r"^\w+\.[sw]", name)
    )


def some_lanes(rng):
    """Bytes that make lanes of any width saturate, tie, or serve as a small count."""
    return int.from_bytes(
        rng.choice([0, 0, 0x7F, 0x80, 0xFF, rng.randrange(40), rng.randrange(256)])
        for _ in range(8)
    )


def some_value(rng, row, register):
    if row.encoding.format is MMI and row.mnemonic != "sra":
        return some_lanes(rng)
    if register.bank == "int" or row.encoding.format is MMI:
        value = p.some_integer(rng)
        on_words = ON_WORDS.fullmatch(row.mnemonic) or ON_WORDS_TOO.fullmatch(row.mnemonic)
        return sx(value, 32) & M64 if on_words else value
    if row.mnemonic.endswith(".s"):
        return rng.getrandbits(32) << 32 | p.some_float(rng, np.float32)
    return p.some_float(rng, np.float64) if row.mnemonic.endswith(".d") else p.some_integer(rng)


def aim_at_memory(rng, probe, record):
    row = probe.row
    is_unaligned = re.fullmatch(r"[ls][wd][lr]|[ls]uxc1", row.mnemonic)
    size = 1 if is_unaligned else int(ACCESS.search(row.rtl)[2]) // 8
    index = probe.operands.get("imm")
    if "rd" in probe.operands:
        index += record[probe.slot("rd")]
    if index is None:
        index = record[probe.slot("rt")] if probe.operands["rt"].number else 0
    probe.point(record, "rs", rng.randrange(0, 16, size) - index)


def some_record(rng, probe):
    row, record = probe.row, [rng.getrandbits(64) for _ in range(p.WORDS)]
    values = [some_value(rng, row, register) for register in probe.registers]
    if len(values) > 1 and rng.random() < 0.15 and len({r.bank for r in probe.registers}) == 1:
        values[-1] = values[-2]
    record[: len(values)] = values
    record[OTHER : OTHER + 3] = *(sx(rng.getrandbits(32), 32) & M64 for _ in "hl"), 0xFE80007C
    record[OTHER + 2] &= rng.getrandbits(32)  # condition codes and flags
    if row.timing in ("load", "store", "fload", "fstore"):
        aim_at_memory(rng, probe, record)
    elif row.mnemonic.startswith(("jr", "jalr")):
        record[probe.slot("rs")] = probe.label
    elif row.mnemonic == "ctc1":  # round to nearest, and never raise an exception that is enabled
        record[0] &= 0xFF if row.syntax.endswith("25") else rng.choice([0xFE81F07C, 0xFE800FF8])
        record[0] &= {"26": 0x1F07C, "28": 0xF80}.get(row.syntax[-2:], M32)
    elif DIVIDES.fullmatch(row.mnemonic):
        record[probe.slot("rt")] = record[probe.slot("rt")] or 3
    elif row.mnemonic in ("addi", "daddi") and rng.random() < 0.5:  # on the brink of overflow
        bits = 32 if row.mnemonic == "addi" else 64
        record[probe.slot("rs")] = sx((1 << bits - 1) - rng.randint(0, 1), bits) & M64
    elif re.match("t|slt|b", row.mnemonic) and "rs" in row.operands and rng.random() < 0.5:
        record[probe.slot("rs")] = probe.operands.get("imm", 0) + rng.randint(-1, 1) & M64
    return record


def is_predictable(row, operands):
    if DIVIDES.fullmatch(row.mnemonic):
        return operands["rt"].number != 0
    if row.pattern.endswith("(rs,rd)"):  # QEMU mishandles an index of $0, and a load into $f0
        if operands["rd"].number == 0 or operands.get("ft") is ISA.register("$f0"):
            return False
        if operands["rd"] is operands["rs"]:
            return False
    if row.mnemonic.startswith(("jr", "jalr")) or ACCESS.search(row.rtl):
        others = [value for name, value in operands.items() if name != "rs"]
        may_share = "imm" in operands and row.timing == "load"
        return operands["rs"].number != 0 and (may_share or operands["rs"] not in others)
    return True


def some_probe(rng, row, label, count):
    while True:
        operands = p.some_operands(rng, ISA, row, RESERVED)
        if is_predictable(row, operands):
            break
    if "target" in operands:
        operands["target"] = Sym(label)
    if "size" in operands and rng.random() < 0.2:  # the widest field
        operands["pos"] = row.operands["pos"].values[0]
        operands["size"] = max(n for n in range(65) if row.allows(operands | {"size": n}))
        operands["size"] = min(operands["size"], row.operands["size"].values[-1])
    if "code" in operands:
        operands["code"] = rng.choice([0, 6, 7, operands["code"]])
    probe = p.Probe(row, operands, label)
    probe.records = [some_record(rng, probe) for _ in range(count)]
    return probe


def traps(probe, record):
    """What our table says. QEMU has the last word on both answers."""
    if "trap" not in probe.row.rtl:
        return False
    state = State({reg: sx(value, 64) for reg, value in zip(probe.registers, record, strict=False)})
    return TRAP in execute(instantiate(probe.row.effects, probe.operands, 0, ISA), state, ISA)


def probe_text(probe):
    row = probe.row
    moves = [
        f"{{0}}d{'c1' * (reg.bank == 'float')} {reg.name},{8 * slot}($16)"
        for slot, reg in enumerate(probe.registers)
    ]
    before, after = [m.format("l") for m in moves], [m.format("s") for m in moves]
    state = []
    if row.timing.endswith("hilo") or row.mnemonic.startswith("gs"):
        state = [(0, "mthi $18", "mfhi $18"), (1, "mtlo $18", "mflo $18")]
    elif "cc" in row.rtl or row.mnemonic in ("cfc1", "ctc1"):
        state = [(2, "ctc1 $18,$31", f"cfc1 $18,${31 if row.mnemonic[-2:] == 'c1' else 25}")]
    for slot, write, read in state:
        before += [f"ld $18,{8 * (OTHER + slot)}($16)", write]
        after += [read, f"sd $18,{8 * (OTHER + slot)}($16)"]
    if row.mnemonic in ("sc", "scd"):  # it succeeds if it has chosen this address too
        before.append(f"ll{row.mnemonic[2:]} $18,{8 * MEMORY}($16)")
    if row.delay_slots:  # the marker tells which of the next two instructions ran
        before += ["li $19,0", "li $31,0"]
        after[:0] = ["ori $19,$19,1", "ori $19,$19,2", f"{probe.label}: sd $19,{8 * MARKER}($16)"]
        after.append(f"sd $31,{8 * OTHER}($16)")
    loop = ["daddiu $17,$17,-1", "bnez $17,1b", f"daddiu $16,$16,{p.RECORD.size}"]
    instruction = ISA.format(row, probe.operands)
    return "\n".join(
        [f"li $17,{len(probe.records)}", "1:", *before, instruction, *after, *loop, ""]
    )


def program(probes):
    start = ".set noreorder\nli $4,0x12345678; li $2,5242; syscall\ndla $16,table\n"
    finish = f"li $4,1; dla $5,table; li $6,end-table; li $2,5001; syscall\nli $4,0; {EXIT}\n"
    return build(
        p.table_text(probes) + ".text\n" + start + "".join(map(probe_text, probes)) + finish,
        LOONGSON,
    )


@pytest.fixture(scope="module")
def generated():
    """Probes that run to the end, and one-record probes that trap."""
    rng, quiet, trapping = Random(1), [], []
    for row in ISA.rows:
        has_numbers = any(not (o.bank or o.is_target) for o in row.operands.values())
        instances, count = (30, 4) if has_numbers else (4, 24)
        stops = []
        for _ in range(instances * (row.syntax not in APART)):
            probe = some_probe(rng, row, f".Lto{len(quiet)}", count)
            stops += [
                p.Probe(row, probe.operands, "", [r]) for r in probe.records if traps(probe, r)
            ]
            probe.records = [record for record in probe.records if not traps(probe, record)]
            quiet += [probe] if probe.records else []
        trapping += rng.sample(stops, min(len(stops), 4))
    return quiet, trapping


@pytest.fixture(scope="module")
def executable(generated):
    return program(generated[0])


@pytest.fixture(scope="module")
def reference(executable, tmp_path_factory):
    output, status = on_qemu(executable, tmp_path_factory.mktemp("qemu"))
    assert status == 0
    return output


def lanes_by_definition(name, fs, ft):
    size = {"b": 1, "h": 2, "w": 4}["h" if name == "packushb" else name[-1]]
    kind = f"<{'i' if name.startswith(('pcmp', 'pack')) else 'u'}{size}"
    a, b = (np.array([value], "<u8").view(kind).astype(int) for value in (fs, ft))
    if name == "packushb":
        return int.from_bytes(np.concatenate([a, b]).clip(0, 255).astype("u1"), "little")
    lanes = {"pmin": np.minimum(a, b), "pmax": np.maximum(a, b), "pcmp": -1 * (a > b)}
    lanes["psub"] = np.maximum(a - b, 0)
    return int.from_bytes(lanes[name[:4]].astype(kind).tobytes(), "little")


def by_definition(probe, before):
    """The result register of an instruction that QEMU 7.2 gets wrong, from Loongson's manuals."""
    value = {n: before[probe.slot(n)] if r.number else 0 for n, r in probe.operands.items()}
    if WRONG_LANES.fullmatch(probe.row.mnemonic):
        return "fd", lanes_by_definition(probe.row.mnemonic, value["fs"], value["ft"])
    if probe.row.mnemonic == "gsmod":
        a, b = sx(value["rs"], 32), sx(value["rt"], 32)
        return "rd", abs(a) % abs(b) * (-1 if a < 0 else 1) & M64 if probe.operands[
            "rd"
        ].number else 0
    negate, operation, size = FUSED.fullmatch(probe.row.mnemonic).groups()
    read, nan, sign = (
        (p.to_float, 0x7FBFFFFF, 31) if size == "s" else (p.to_double, M64 >> 1 ^ 1 << 51, 63)
    )
    a, b, c = (read(value[name]) for name in ("fs", "ft", "fr"))
    with np.errstate(all="ignore"):
        result = p.fused(a, b, c if operation == "add" else -c)
    return "fd", (nan if np.isnan(result) else p.bits_of(result)) ^ bool(negate) << sign


@pytest.mark.parametrize("engine", ENGINES)
def test_results_equal_qemu(engine, generated, executable, reference):
    output, status = engine(executable, LOONGSON)
    assert status == 0
    wrong = {}
    for probe, _, before, expected, got in p.cases(generated[0], executable, reference, output):
        mnemonic = probe.row.mnemonic
        if mnemonic == "gsmod" or FUSED.fullmatch(mnemonic) or WRONG_LANES.fullmatch(mnemonic):
            name, expected[probe.slot(name)] = by_definition(probe, before)
        if writes_low_half(probe.row):
            slot = probe.slot(next(n for n in ("fd", "fs", "ft") if n in probe.operands))
            expected[slot], got[slot] = expected[slot] & M32, got[slot] & M32
        if got != expected:
            wrong[probe.row] = p.describe(ISA, probe, before, expected, got)
    assert not wrong, "each with its record before, from QEMU, and ours:\n" + "\n".join(
        wrong.values()
    )


@pytest.fixture(scope="module")
def stopped_programs(generated, tmp_path_factory):
    """Programs that trap, each with the status that QEMU gives."""
    programs = [program([probe]) for probe in generated[1]]
    programs += [build(f"break {codes}", LOONGSON) for codes in ("0,0", "6,0", "7,0", "99,1")]
    codes = [probe.operands.get("code") for probe in generated[1]] + [0, 6, 7, 99]
    folder = tmp_path_factory.mktemp("traps")
    statuses = [on_qemu(executable, folder)[1] for executable in programs]
    # Linux turns SIGTRAP into SIGFPE for the codes 6 and 7 (do_trap_or_bp). QEMU 7.2 does not.
    return [
        (executable, 128 + SIGFPE if code in (6, 7) and status == 128 + SIGTRAP else status)
        for executable, code, status in zip(programs, codes, statuses, strict=True)
    ]


@pytest.mark.parametrize("engine", ENGINES)
def test_traps_equal_qemu(engine, stopped_programs):
    statuses = [shell_status(engine(executable, LOONGSON)[1]) for executable, _ in stopped_programs]
    assert statuses == [status for _, status in stopped_programs]
    assert min(statuses) > 128


def test_no_row_is_left_out(generated):
    quiet, trapping = generated
    assert {probe.row.syntax for probe in quiet} | APART == {row.syntax for row in ISA.rows}
    may_trap = {
        row for row in ISA.rows if "trap" in row.rtl and row.mnemonic not in ("break", "ctc1")
    }
    assert {probe.row for probe in trapping} == may_trap


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("teq $0,$0,7", "divide by zero"),
        ("break 7", "divide by zero"),
        ("tge $0,$0,6", "overflow"),
        ("li $2,0x7fffffff; addi $2,$2,1", "overflow"),
        ("teq $0,$0", "break"),
        ("li $2,1; ctc1 $2,$31", "rounding mode"),
        ("li $2,1<<24; ctc1 $2,$31", "rounding mode"),
        ("li $2,3; ctc1 $2,$28", "rounding mode"),
    ],
)
def test_a_trap_names_its_cause(text, cause):
    assert on_evaluator(build(text, LOONGSON), LOONGSON)[1] == cause


def test_the_counter_reads_the_timer():
    row, operands = ISA.decode(0x7C04103B, 0)  # rdhwr $4,$2
    state = State({ISA.register("timer"): 0x1_8000_0001})
    execute(instantiate(row.effects, operands, 0, ISA), state, ISA)
    assert state.registers[ISA.register("$4")] == -0x7FFF_FFFF


@pytest.mark.parametrize("engine", ENGINES)
def test_indexed_loads_where_qemu_is_wrong(engine):
    text = "dla $5,x; li $6,8; gsldx $4,0($5,$0); gsldxc1 $f0,0($5,$6); dmfc1 $7,$f0"
    text += f"; daddu $4,$4,$7; {EXIT}; .data; x: .dword 30, 12"
    assert engine(build(text, LOONGSON), LOONGSON)[1] == 42


@pytest.mark.parametrize("access", ["gslq $4,$5", "gssq $4,$5", "gslqc1 $f1,$f2", "gssqc1 $f1,$f2"])
def test_a_quad_access_must_be_aligned_to_16_bytes(access):
    for offset, status in (16, 0), (8, 128 + SIGBUS):
        text = f"dla $6,x+{offset}; {access},16($6); li $4,0; {EXIT}; .data; .align 4; x: .zero 64"
        assert on_simulator(build(text, LOONGSON), LOONGSON)[1] == status


@pytest.mark.parametrize("engine", ENGINES)
def test_a_load_into_zero_is_a_prefetch(engine):
    assert engine(build(f"ld $0,1($0); lbu $0,0($0); li $4,9; {EXIT}", LOONGSON), LOONGSON)[1] == 9

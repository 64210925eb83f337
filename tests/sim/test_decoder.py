"""Every row of both tables, run as micro-ops, against the evaluator of its meaning."""

import math
import random

import pytest

from isalab import targets
from isalab.binary.executable import Executable, Segment
from isalab.diagnostics import InputError
from isalab.isa.evaluate import State, execute, instantiate, signed
from isalab.isa.expr import GOTO, MEMORY_SIZES, OPERATIONS, SYSCALL, TRAP, TRAP_CAUSES, Op, walk
from isalab.isa.floats import double_bits, float_bits, unpack32
from isalab.isa.table import Format, InstructionSet, Row
from isalab.sim.decode import decoder_for
from isalab.sim.fault import TRAPS
from isalab.sim.files import Replaying
from isalab.sim.launch import Launch
from isalab.sim.process import Process
from tests.sim.support import TARGETS

CODE, DATA, DATA_SIZE = 0x10000000, 0x10100000, 64
TRIALS = 24
NOPS = {"sw64": 0x43FF075F, "loongson": 0}
NO_INSTRUCTION = {"sw64": 0x1C000000, "loongson": 0xEC000000}
EDGES = [0, 1, -1, 2, 31, 32, 63, 64, 2**31 - 1, 2**31, -(2**31), 2**32 - 1, 2**63 - 1, -(2**63)]
FLOATS = [0.0, -0.0, 0.5, 1.5, 2.5, -2.5, 1e-40, 3e-310, 2.0**31, -(2.0**63), 2.0**63, 3e19, 1e38]
FLOATS += [1e300, math.inf, -math.inf, math.nan]


def some_value(rng, bank, isa):
    if bank == "float" and rng.random() < 0.85:
        number = rng.choice([rng.choice(FLOATS), rng.uniform(-1e3, 1e3)])
        return signed(rng.choice([double_bits(number), unpack32(float_bits(number), isa)]))
    bits = rng.choice([3, 16, 32, 64])
    return rng.choice([rng.choice(EDGES), signed(rng.getrandbits(bits), bits)])


def some_word(rng, isa, row, address):
    """Few registers are drawn from, so that operands often coincide or are a zero register."""
    while True:
        word = row.match | rng.getrandbits(32) & ~row.mask
        for operand in row.operands.values():
            if operand.bank and rng.random() < 0.5:
                word = word & ~operand.place(-1) | operand.place(rng.choice([0, 1, 2, 31]))
        if found := isa.decode(word, address):  # perhaps as a more specific row
            return word, *found


def process_of(isa, linux, words):
    code = b"".join(word.to_bytes(4, "little") for word in words)
    segments = [Segment(CODE, code, len(code), False, True), Segment(DATA, b"", 4096, True, False)]
    launch = Launch(Executable(0, CODE, segments, [], [], list), isa, linux, [])
    return Process(launch, Replaying(launch.journal))


def aim_at_data(rng, effects, state, isa):
    """Change a base register so that the access is aligned and in DATA. False if there is none."""
    parts = [part for effect in effects for expr in effect for part in walk(expr)]
    for place in (part for part in parts if isinstance(part, Op) and part.code in MEMORY_SIZES):
        bases = [part for part in walk(place) if part in isa.registers]
        if len(bases) != len(set(bases)) or not bases:
            return False
        total = next((p for p in walk(place) if isinstance(p, Op) and p.code == "plus"), bases[0])
        is_masked = isinstance(place.args[0], Op) and place.args[0].code == "and"
        wanted = DATA + rng.randrange(0, DATA_SIZE, 1 if is_masked else MEMORY_SIZES[place.code])
        now = execute([(GOTO, total, 1)], state, isa)[GOTO]
        state.registers[bases[0]] = signed(state.registers[bases[0]] + wanted - now)
        break
    return True


def check(rng, process, address, row, operands):
    isa = process.launch.isa
    effects = instantiate(row.effects, operands, address, isa)
    state = State(dict.fromkeys(isa.registers, 0), dict(enumerate(rng.randbytes(DATA_SIZE), DATA)))
    for part in (part for effect in effects for expr in effect for part in walk(expr)):
        if part in state.registers:
            state.registers[part] = some_value(rng, part.bank, isa)
    if not aim_at_data(rng, effects, state, isa):
        return 0
    before = list(state.registers.values())
    process.code.values[: len(before)] = before
    process.memory.write(DATA, bytes(state.memory.values()))
    outcome = execute(effects, state, isa)
    if SYSCALL in outcome:  # with no number in its register, which Linux refuses
        linux = process.launch.linux
        state.registers[isa.registers[linux.result_register]] = linux.errors["ENOSYS"]
        state.registers[isa.registers[linux.error_register]] = 1

    process.cpu["block"] = process.code.block_at(address)
    process.exit_code = process.fault = None
    has_slot = row.delay_slots and (GOTO in outcome or not row.is_likely)
    list(process.slices(process.instructions + 1 + has_slot))
    what = f"{isa.format(row, operands)} on {[hex(value) for value in before if value]}"
    if TRAP in outcome:
        assert process.fault.cause == TRAPS[TRAP_CAUSES[outcome[TRAP]]][0], what
        return 1
    assert process.fault is None, what
    assert process.code.values[: len(before)].tolist() == list(state.registers.values()), what
    assert process.memory.read(DATA, DATA_SIZE) == bytes(state.memory.values()), what
    if row.timing.endswith("branch"):
        going_to = process.code.blocks.rows[process.cpu["block"]]["address"]
        assert going_to == outcome.get(GOTO, address + 4 + 4 * row.delay_slots), what
    return 1


def check_rows(isa, name, trials):
    rng = random.Random(name)
    cases, words = [], []
    for row in isa.rows * trials:
        address = CODE + 4 * len(words)
        word, *found = some_word(rng, isa, row, address)
        cases.append((row, address, *found))
        words += [word, *[NOPS[name]] * found[0].delay_slots, NO_INSTRUCTION[name]]
    process = process_of(isa, targets.load(name).linux, words)
    checked = {row for row, *case in cases if check(rng, process, *case)}
    assert checked == set(isa.rows)


@pytest.mark.parametrize("name", TARGETS)
def test_every_row_does_what_its_meaning_says(name):
    check_rows(targets.load(name).isa, name, TRIALS)


def invented(name, meanings):
    """An instruction set with a target's registers and floats, and a row for each meaning."""
    model, layout = targets.load(name).isa, Format("op:6 fn:6 fa:f5 fb:f5 fc:f5 fd:f5")
    rows = [
        Row(f"new{n} fd,fa,fb,fc", layout(op=1 + n // 64, fn=n % 64), "alu", meaning)
        for n, meaning in enumerate(meanings)
    ]
    return InstructionSet(
        name,
        rows,
        register_names=[register.name for register in model.registers],
        wide_floats=model.wide_floats,
        default_nans=model.default_nans,
    )


@pytest.mark.parametrize("name", TARGETS)
def test_an_added_row_may_use_any_operation(name):
    meanings = ["fa = fb; fb = fa", "if lt(fa, fb): fd = fc", "fd = fa + fb; fc = fd ^ fa"]
    symbols = {"and": "fa & fb", "not": "~fa"}
    for code, arity in OPERATIONS.items():
        if code not in MEMORY_SIZES:
            call = f"{code}({', '.join(['fa', 'fb', 'fc'][:arity])})"
            meanings.append(f"fd = {symbols.get(code, call)}")
    check_rows(invented(name, meanings), name, 3 * TRIALS)


def test_a_row_beyond_the_engine_is_refused_by_name():
    isa = invented("sw64", ["fd = " + " + ".join(f"mem8[fa + {n}]" for n in range(5))])
    with pytest.raises(InputError, match=r"new0 .* over 4 memory accesses"):
        decoder_for(isa).decode(isa.rows[0].match, CODE)


@pytest.mark.parametrize(
    ("name", "mnemonics"),
    [
        ("sw64", "addl addw subl s8addl s4addw ldi ldih ldw ldl stl sll sra cmplt bis fmuld selne"),
        ("loongson", "daddu addiu lui lw lb sd sll srl sra dsll32 slt or movn dext gsdmult add.d"),
    ],
)
def test_common_instructions_are_one_micro_op(name, mnemonics):
    isa = targets.load(name).isa
    for mnemonic in mnemonics.split():
        row = isa.named(mnemonic)[0]
        operands = {
            key: isa.registers[operand.values[n + 1]] if operand.bank else 8
            for n, (key, operand) in enumerate(row.operands.items())
        }
        decoded = decoder_for(isa).decode(row.encode(operands, CODE), CODE)
        assert len(decoded.micro_ops) == 1, mnemonic

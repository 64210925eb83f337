"""Formats, rows and meanings, and the evaluator that gives meanings their values."""

from random import Random

import pytest

from isalab.diagnostics import InputError
from isalab.isa.evaluate import State, evaluate, execute, operate, signed, simplify, substitute
from isalab.isa.expr import GOTO, MEMORY_SIZES, OPERATIONS, TRAP, Effect, Hole, Sym, op
from isalab.isa.meaning import parse_meaning
from isalab.isa.table import Format, InstructionSet, Row
from isalab.targets.loongson.table import ISA as LOONGSON
from isalab.targets.sw64.table import ISA as SW64
from tests.isa.probes import some_integer

A, B, C = Hole("a"), Hole("b"), Hole("c")
LEAST = -(1 << 63)


def meaning(text):
    return parse_meaning(text, "abc", LOONGSON.registers)


@pytest.mark.parametrize(
    ("text", "effects"),
    [
        ("c = a * 8 + b", [Effect(C, op("plus", op("mult", A, 8), B))]),
        ("x = a + b; mem8[x] = c", [Effect(op("mem8", op("plus", A, B)), C)]),
        ("c = a > b", [Effect(C, op("lt", B, A))]),
        ("c = a >> 1 & ~7", [Effect(C, op("and", op("lshiftrt", A, 1), -8))]),
        ("hi = 0xFFFFFFFFFFFFFFFF", [Effect(LOONGSON.register("hi"), -1)]),
        ("reg[31] = -2.0", [Effect(LOONGSON.register("$ra"), -0x4000 << 48)]),
        ("if a != b: goto(c)", [Effect(GOTO, C, op("ne", A, B))]),
        ("if a: pass\nelse: trap('overflow')", [Effect(TRAP, 2, op("eq", A, 0))]),
    ],
)
def test_meanings(text, effects):
    assert list(meaning(text)) == effects


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("c = sext23(a)", "'sext23' is not an operation; did you mean 'sext32'"),
        ("c = lt(a)", "'lt' takes 2 arguments, not 1"),
        ("c = a + d", "'d' is unknown"),
        ("d = a + b", "'d' is no operand or register, and is never used"),
        ("c = a / b", "'a / b' is not an RTL expression"),
        ("c = a +", "invalid syntax"),
        ("import os", "'import os' is not an effect"),
        ("trap('boredom')", "is not an RTL expression"),
    ],
)
def test_faulty_meanings_are_explained(text, message):
    with pytest.raises(InputError, match=message):
        meaning(text)


def test_faulty_formats_are_explained():
    with pytest.raises(InputError, match="has 27 bits, not 32"):
        Format("op:6 rs:r5 imm:s16")
    with pytest.raises(InputError, match="cannot place 'imm'"):
        Format("op:6 imm")
    with pytest.raises(InputError, match="has no field 'rd'"):
        _ = Row("foo rd", Format("op:6 imm:u26")(op=1), "alu", "pass").operands


@pytest.mark.parametrize("isa", [SW64, LOONGSON], ids=repr)
def test_no_word_belongs_to_two_rows_unless_one_is_a_special_case(isa):
    for index, first in enumerate(isa.rows):
        for second in isa.rows[:index]:
            if not (first.match ^ second.match) & first.mask & second.mask:
                assert {first.timing, second.timing} in (
                    {"prefetch", "load"},
                    {"prefetch", "fload"},
                )


def test_features():
    assert sum(row.feature == "scaled-address" for row in SW64.rows) == 16
    assert all(row.feature for row in LOONGSON.rows if row.mnemonic.startswith("gs"))


def test_symbols_print_in_each_target_s_syntax():
    low = Sym("x", 8, "low")
    ld, ldl = LOONGSON.named("ld")[0], SW64.named("ldl")[0]
    one, other = LOONGSON.register("$1"), SW64.register("$1")
    assert LOONGSON.format(ld, {"rt": one, "rs": one, "imm": low}) == "ld $1,%lo(x+8)($1)"
    assert SW64.format(ldl, {"ra": other, "rb": other, "disp": low}) == "ldl $1,x+8($1) !gprellow"


@pytest.mark.parametrize(
    ("code", "args", "result"),
    [
        ("div", (-7, 2), -3),
        ("mod", (-7, 2), -1),
        ("div", (LEAST, -1), LEAST),
        ("mod", (LEAST, -1), 0),
        *((code, (5, 0), 0) for code in ("div", "mod", "udiv", "umod")),
        ("ashift", (1, 65), 2),
        ("lshiftrt", (-1, -1), 1),
        ("ctz", (0,), 64),
    ],
)
def test_operations_at_their_edges(code, args, result):
    assert operate(code, args, SW64) == result


@pytest.mark.parametrize("isa", [SW64, LOONGSON], ids=repr)
def test_every_operation_gives_a_signed_64_bit_integer(isa):
    rng = Random(6)
    for code in sorted(OPERATIONS.keys() - MEMORY_SIZES.keys()) * 50:
        result = operate(code, [signed(some_integer(rng)) for _ in range(OPERATIONS[code])], isa)
        assert type(result) is int and LEAST <= result < -LEAST


def test_simplify_finds_the_plain_form_of_common_idioms():
    def value(mnemonic, **names):
        row = next(row for row in SW64.named(mnemonic) if row.operands.keys() >= names.keys())
        operands = {k: SW64.register(v) if isinstance(v, str) else v for k, v in names.items()}
        return simplify(substitute(row.effects[0].value, operands), SW64)

    assert value("bis", ra="$31", rb="$5") is SW64.register("$5")
    assert value("fcpys", fa="$f5", fb="$f5") is SW64.register("$f5")
    assert value("ldih", rb="$31", disp=-2) == -131072
    assert value("zapnot", ra="$1", lit=15) == op("and", SW64.register("$1"), 0xFFFFFFFF)


def test_simplify_never_changes_a_value():
    rng, registers = Random(7), SW64.registers[29:32]
    codes = [code for code in OPERATIONS if code[0] != "f"] + ["and", "ior"] * 10

    def tree(depth):
        if depth == 0 or rng.random() < 0.2:
            return rng.choice([*registers, *registers, 0, 1, -1, 64, 255])
        code = rng.choice(codes)
        return op(code, *(tree(depth - 1) for _ in range(OPERATIONS[code])))

    for _ in range(5000):
        state = State({reg: signed(some_integer(rng)) for reg in registers[:2]}, {0: 7, 1: 200})
        expr = tree(3)
        assert evaluate(simplify(expr, SW64), state, SW64) == evaluate(expr, state, SW64)


def test_effects_read_before_they_write_and_a_trap_writes_nothing():
    isa = InstructionSet("toy", [], register_names=["a", "b"])
    a, b = isa.registers
    state = State({a: 1, b: 2})
    execute([Effect(a, b), Effect(b, a)], state, isa)
    assert execute([Effect(a, 9), Effect(op("mem8", 0), 9), Effect(TRAP, 0)], state, isa) == {
        TRAP: 0
    }
    assert state == State({a: 2, b: 1})

"""Constant folding against the host's C compiler."""

import ctypes
import math
import random
import subprocess

import pytest

from isalab.gimple.evaluate import evaluate, to_single
from isalab.gimple.ir import COMPARISONS, Const
from isalab.gimple.printer import INFIX
from isalab.gimple.types import Type
from tests.references import tool

C_TYPES = {
    Type.I8: ("signed char", ctypes.c_int8),
    Type.U8: ("unsigned char", ctypes.c_uint8),
    Type.I16: ("short", ctypes.c_int16),
    Type.U16: ("unsigned short", ctypes.c_uint16),
    Type.I32: ("int", ctypes.c_int32),
    Type.U32: ("unsigned", ctypes.c_uint32),
    Type.I64: ("long", ctypes.c_int64),
    Type.U64: ("unsigned long", ctypes.c_uint64),
    Type.F32: ("float", ctypes.c_float),
    Type.F64: ("double", ctypes.c_double),
}


def operations():
    """Each as (op, result type, operand types, C expression)."""
    for type in C_TYPES:
        yield from (("convert", to, [type], "a") for to in C_TYPES)
        if type.size < 4:
            continue
        yield "neg", type, [type], "-a"
        ops = ["add", "sub", "mul", "div"]
        ops += [] if type.is_float else ["rem", "and", "or", "xor", "shl", "shr"]
        for op in (*ops, *COMPARISONS):
            yield op, Type.I32 if op in COMPARISONS else type, [type, type], f"a {INFIX[op]} b"
    yield "mulh", Type.I64, [Type.I64] * 2, "(__int128)a * b >> 64"
    yield "mulh", Type.U64, [Type.U64] * 2, "(unsigned __int128)a * b >> 64"
    yield "sqrt", Type.F32, [Type.F32], "__builtin_sqrtf(a)"
    yield "sqrt", Type.F64, [Type.F64], "__builtin_sqrt(a)"


def sample(rng, type):
    if type.is_float:
        value = rng.uniform(-2, 2) * 2.0 ** rng.choice([0, 3, 7, 30, 62, 127, -140, 1000])
        value = rng.choice([value, value, value, 0.0, -0.0, math.inf])
        return Const(to_single(value) if type is Type.F32 else value, type)
    near_a_power = (1 << rng.randrange(type.bits)) + rng.randint(-1, 1)
    value = rng.choice([rng.randint(-3, 40), near_a_power, rng.getrandbits(64)])
    return Const(type.wrap(value), type)


def test_every_operation_gives_what_gcc_does(tmp_path):
    source, library = tmp_path / "ops.c", tmp_path / "ops.so"
    with source.open("w") as file:
        for number, (_, result, types, text) in enumerate(operations()):
            params = ", ".join(f"{C_TYPES[t][0]} {x}" for t, x in zip(types, "ab", strict=False))
            print(f"{C_TYPES[result][0]} f{number}({params}) {{ return {text}; }}", file=file)
    subprocess.run([tool("gcc"), "-shared", "-fwrapv", source, "-o", library, "-lm"], check=True)
    host, rng = ctypes.CDLL(library), random.Random(1)
    for number, (op, result, types, _) in enumerate(operations()):
        function = host[f"f{number}"]
        function.restype, function.argtypes = C_TYPES[result][1], [C_TYPES[t][1] for t in types]
        compared = 0
        for _ in range(150):
            consts = [sample(rng, type) for type in types]
            would_trap = op in ("div", "rem") and consts[1].value == -1
            if not would_trap and (ours := evaluate(op, result, consts)):
                assert ours == Const(function(*[c.value for c in consts]), result), (op, consts)
                compared += 1
        assert compared > 20, (op, types)


def test_long_to_float_is_rounded_once():
    # Just above the midpoint of two floats, by less than a double can hold.
    value = 2**60 + 2**36 + 1
    assert evaluate("convert", Type.F32, [Const(value, Type.I64)]).value == 2**60 + 2**37


@pytest.mark.parametrize(
    ("op", "type", "operands"),
    [
        ("div", Type.I32, [Const(1, Type.I32), Const(0, Type.I32)]),
        ("rem", Type.U64, [Const(1, Type.U64), Const(0, Type.U64)]),
        ("shl", Type.I32, [Const(1, Type.I32), Const(32, Type.I32)]),
        ("shr", Type.I64, [Const(1, Type.I64), Const(-1, Type.I32)]),
        ("convert", Type.I32, [Const(2.0**31, Type.F64)]),
        ("convert", Type.U32, [Const(-1.0, Type.F64)]),
        ("div", Type.F64, [Const(0.0, Type.F64), Const(0.0, Type.F64)]),
        ("sqrt", Type.F64, [Const(-1.0, Type.F64)]),
        ("bitcast", Type.U64, [Const(math.nan, Type.F64)]),
    ],
)
def test_what_is_undefined_is_left_to_the_target(op, type, operands):
    assert evaluate(op, type, operands) is None

"""Macros compute what they say, whatever instructions they expand to."""

import operator
import struct
from itertools import product
from random import Random

import pytest

from tests.isa.engines import LOONGSON, SW64, build, on_evaluator
from tests.isa.probes import M64, some_integer, sx

EDGES = [0, 1, -1, 2, 32767, 32768, -32768, -32769, 0x7FFF8000, 1 << 31, -(1 << 63), M64 >> 1]
DATA = ".data\n.space 40000\nx: .8byte 11,22\n"


def results(dialect, snippets):
    """What each piece of code leaves in $2."""
    size = 8 * len(snippets)
    if dialect is SW64:
        start, keep = "br $29,1f; 1: ldgp $29,0($29); ldi $9,out", "stl $2,0($9); ldi $9,8($9)"
        end = f"mov 1,$16; ldi $17,out; mov {size},$18; mov 4,$0; sys_call 0x83"
        end += "; mov 405,$0; sys_call 0x83"
    else:
        start, keep = "la $16,out", "sd $2,($16); daddiu $16,8"
        end = f"li $4,1; la $5,out; li $6,{size}; li $2,5001; syscall; li $2,5205; syscall"
    text = "\n".join(
        [start, *(f"{code}\n{keep}" for code in snippets), end, f".comm out,{size}", DATA]
    )
    output, _ = on_evaluator(build(text, dialect), dialect)
    return dict(zip(snippets, struct.unpack(f"<{len(snippets)}q", output), strict=True))


def check(dialect, expected):
    assert results(dialect, list(expected)) == expected


@pytest.mark.parametrize(
    ("dialect", "form"), [(SW64, "ldi $2,{}"), (SW64, "mov {},$2"), (LOONGSON, "dli $2,{}")]
)
def test_any_constant_loads(dialect, form):
    rng = Random(9)
    values = EDGES + [sx(some_integer(rng) << rng.choice([0, 0, 16, 40]), 64) for _ in range(400)]
    check(dialect, {form.format(value): value for value in values})


def test_comparisons_and_branches():
    expected = {}
    for test, u, a, b in product(["lt", "le", "gt", "ge", "eq", "ne"], ["", "u"], EDGES, EDGES):
        if not (u and test in ("eq", "ne")):
            holds = int(getattr(operator, test)(*((a & M64, b & M64) if u else (a, b))))
            for first, second in product(["$3"] + ["$0"] * (a == 0), ["$4", b]):
                load, operands = f"dli $3,{a}; dli $4,{b}", f"{test}{u} {{}}{first},{second}"
                expected[f"{load}; s{operands.format('$2,')}"] = holds
                expected[f"{load}; li $2,1; b{operands.format('')},1f; li $2,0; 1:"] = holds
    check(LOONGSON, expected)


def test_divisions():
    expected = {}
    for a, b, d in product([100, -100], [1, -1, 7, -70000], ["", "d"]):
        for second in "$4", b:
            load = f"li $3,{a}; li $4,{b}"
            expected[f"{load}; {d}div $2,$3,{second}"] = int(a / b)
            expected[f"{load}; {d}rem $2,$3,{second}"] = a - int(a / b) * b
    check(LOONGSON, expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("divu $2,$3,$4", "divide by zero"), ("dli $3,1<<63; li $4,-1; ddiv $2,$3,$4", "overflow")],
)
def test_a_division_macro_checks_its_operands(text, cause):
    assert on_evaluator(build(text, LOONGSON), LOONGSON)[1] == cause


def test_addresses():
    check(LOONGSON, {"la $3,x+8; ld $2,($3)": 22, "li $3,8; la $3,x($3); ld $2,-8($3)": 11})
    check(
        SW64,
        {
            "ldl $2,x+8": 22,
            "ldih $1,x+8($29) !gprelhigh; ldl $2,x+8($1) !gprellow": 22,
            "fldd $f1,x; fneg $f1,$f1; fabs $f1,$f2; fmov $f2,$f3; fimovd $f3,$2": 11,
            "mov 5,$1; stl $1,x; ldi $1,x; ldl $2,($1)": 5,
        },
    )


def test_sw64_aliases():
    check(
        SW64,
        {
            "mov 6,$1; not $1,$2": -7,
            "negl 3,$2": -3,
            "ldi $1,1<<31; negw $1,$2": -(1 << 31),
            "ldi $1,0x1ffffffff; sextl $1,$2": -1,
            "mov 12,$1; or $1,3,$1; andnot $1,6,$2": 9,
            "br 2f; 1: mov 8,$2; ret; 2: clr $2; call 1b": 8,
            "br 2f; 1: mov 9,$2; jmp ($26); 2: ldi $27,1b; call ($27)": 9,
        },
    )

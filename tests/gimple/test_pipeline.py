"""The whole pipeline must keep a program's result, whichever passes are on."""

import ctypes
import random
import subprocess
import sys

import pytest

from isalab.gimple.ir import Assign, Load
from isalab.gimple.pipeline import PASSES
from isalab.gimple.types import Type
from tests.gimple.random_programs import generate
from tests.gimple.support import (
    SWITCHES,
    context_for,
    interpret,
    optimised,
    run_passes,
    text_of,
    translate,
)
from tests.references import tool


def by_gcc(source, folder):
    library = folder / "program.so"
    command = [tool("gcc"), "-w", "-fsigned-char", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(command, input=source, text=True, check=True)
    function = ctypes.CDLL(library).result
    function.restype = ctypes.c_uint64
    return function()


def first_wrong_pass(source, expected, level, chosen):
    unit = translate(source)
    if interpret(unit, "result") != expected:
        return "the front end or the interpreter"
    stages = run_passes(unit, PASSES, context_for(level, **chosen))
    return next(name for name in stages if interpret(unit, "result") != expected)


@pytest.mark.parametrize("seed", range(len(SWITCHES)), ids=SWITCHES)
def test_random_programs_give_what_gcc_does(seed, tmp_path):
    source, rng = generate(seed), random.Random(seed)
    expected = by_gcc(source, tmp_path)
    at_random = {name: rng.random() < 0.6 for name in SWITCHES}
    for level, chosen in (2, {}), (3, {SWITCHES[seed]: False}), (3, at_random):
        result = interpret(optimised(source, level, **chosen), "result")
        assert result == expected, first_wrong_pass(source, expected, level, chosen)


def test_the_same_source_gives_the_same_code_and_remarks():
    def outcome():
        unit, context = (
            translate(generate(7) + "int more(void) { return result(); }"),
            context_for(3),
        )
        list(run_passes(unit, PASSES, context))
        return unit, text_of(unit), context.remarks.made

    first, second = outcome(), outcome()  # both are alive, so their objects hash differently
    assert first[1:] == second[1:]


def test_every_statement_keeps_a_place_in_the_source():
    for fn in optimised(generate(11), 3).functions.values():
        assert all(stmt.origin.line for stmt in fn.statements())


def test_a_long_function_does_not_exhaust_the_stack():
    count = sys.getrecursionlimit() + 100
    tests = "".join(f"if (x == {n}) return s; s += x;" for n in range(count))
    unit = optimised(f"int f(int x) {{ int s = 1; {tests} return 0; }}")
    assert interpret(unit, "f", count - 1) == 1 + (count - 1) ** 2


def test_an_index_that_is_not_linear_stays_an_index():
    source = """long f(long *a, int *b, int n) {
        long s = 0; for (int i = 0; i < n; i++) s += a[i * i] + a[b[i]]; return s; }"""
    loads = [s for s in optimised(source).functions["f"].statements() if isinstance(s, Load)]
    assert sorted(load.access.scale for load in loads) == [0, 8, 8]


C_NAMES = {Type.I32: "int", Type.U32: "unsigned", Type.I64: "long", Type.U64: "unsigned long"}


@pytest.mark.parametrize("type", C_NAMES)
def test_division_by_constants_is_exact(type):
    rng, name = random.Random(1), C_NAMES[type]
    edges = [
        type.wrap((1 << bits) + d) for bits in (0, type.bits - 1, type.bits) for d in (-1, 0, 1)
    ]
    divisors = [
        *range(2, 15),
        641,
        1000,
        10**9,
        *edges,
        *[rng.getrandbits(n) for n in range(8, 65, 4)],
    ]
    divisors = {type.wrap(sign * d) for d in divisors for sign in (1, -1)} - {-1, 0, 1}
    for divisor in sorted(divisors):
        d = f"({name}){divisor % 2**64}ul"
        unit = optimised(
            f"{name} q({name} x) {{ return x / {d}; }} {name} r({name} x) {{ return x % {d}; }}", 1
        )
        stmts = [stmt for fn in unit.functions.values() for stmt in fn.statements()]
        assert not any(isinstance(stmt, Assign) and stmt.op in ("div", "rem") for stmt in stmts)
        # Errors show first just below the largest multiples.
        multiples = [edge // divisor * divisor for edge in edges]
        for x in {
            type.wrap(m + step) for m in (*edges, *multiples, divisor) for step in (-1, 0, 1)
        }:
            quotient = abs(x) // abs(divisor) * (-1 if (x < 0) != (divisor < 0) else 1)
            assert interpret(unit, "q", x) == quotient, (x, divisor)
            assert interpret(unit, "r", x) == x - quotient * divisor, (x, divisor)

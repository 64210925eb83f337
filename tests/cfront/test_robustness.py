"""Long programs work, absurd ones are refused, and broken ones never raise anything else."""

import random
import re
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from isalab.cfront import limits
from isalab.diagnostics import CompileError
from tests.cfront import test_preprocessor, test_verdicts
from tests.cfront.support import error_of, translate


def function(body):
    return f"int f(int x) {{ {body} return x; }}"


def test_a_long_else_if_chain():
    body = " else ".join(f"if (x == {n}) x++;" for n in range(5000))
    limit = sys.getrecursionlimit()
    assert len(translate(function(body)).unit.functions["f"].blocks) > 10_000
    assert sys.getrecursionlimit() == limit


LINKS = ["x + ", "x && ", "x ? 1 : ", "x = ", "x += ", "x, ", "(long)", "- ", "!"]
LINKS += ["if (x) ; else ", "while (x) ", "for (int i;;) ", "switch (x) default: "]


@pytest.mark.parametrize("link", LINKS)
def test_a_long_chain_needs_no_c_stack(link):
    usual = threading.stack_size(256 << 10)
    try:
        with ThreadPoolExecutor(1) as small_stack:
            result = small_stack.submit(translate, function(f"{link * 2000} x;")).result()
    finally:
        threading.stack_size(usual)
    assert "f" in result.unit.functions


def test_a_long_initialiser():
    values = [n % 251 for n in range(100_000)]
    unit = translate(f"unsigned char table[] = {{{','.join(map(str, values))}}};").unit
    assert unit.globals["table"].data == bytes(values)


def test_a_huge_zeroed_array_takes_no_room():
    table = translate("int table[100000000] = {1};").unit.globals["table"]
    assert (table.size, table.data) == (400_000_000, b"\1\0\0\0")


DOUBLING = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(60))
BEYOND_LIMITS = {
    "brackets": "int x = " + "(" * 2000 + "1" + ")" * 2000 + ";",
    "pointers": "int " + "*" * 2000 + "p;",
    "arrays": "int a" + "[1]" * 2000 + ";",
    "operators": "int x = " + "!" * 30_000 + "1;",
    "expansion": DOUBLING + "M60",
    "pasting": "#define C(x) x##x\n#define D(x) C(x)\n" + "D(" * 60 + "a" + ")" * 60,
    "macro depth": "".join(f"#define M{n + 1} M{n}\n" for n in range(2000)) + "M2000",
    "object": "char a[1L << 40];",
    "frame": "void f(void) { char a[1L << 40]; }",
    "data": "char a[] = {[1L << 30] = 1};",
    "range": "char a[] = {[0 ... 100000000] = 1};",
    "digits": "int x = " + "9" * 10_000 + ";",
}


@pytest.mark.parametrize("name", BEYOND_LIMITS)
def test_limits_are_named(name, monkeypatch):
    monkeypatch.setattr(limits, "TOKENS", 100_000)  # smaller, to reach them sooner
    monkeypatch.setattr(limits, "PYTHON_FRAMES", 20_000)
    assert "limit" in error_of(BEYOND_LIMITS[name]).message


PROGRAMS = sorted((Path(__file__).parents[1] / "programs").glob("*.c"))
SNIPPETS = [case.values[0] for case in test_verdicts.CASES] + test_preprocessor.CASES


def pieces(text):
    return re.findall(r'"[^"\n]*"|\w+|\n|->|\+\+|\.\.\.|##|\S', text)


def mutated(rng, text, vocabulary):
    words = pieces(text)
    for _ in range(rng.choice([1, 1, 2, 3])):
        at, source = rng.randrange(len(words) + 1), rng.choice([words or ["x"], vocabulary])
        start = rng.randrange(len(source))
        words[at : at + rng.choice([0, 1, 1, 3])] = source[start : start + rng.choice([0, 1, 1, 4])]
    return " ".join(words)


def fuzz(seed, count):
    rng = random.Random(seed)
    programs = [re.sub(r"(?m)^(#define \w+)\(", r"\1$(", path.read_text()) for path in PROGRAMS]
    vocabulary = pieces(" ".join(SNIPPETS + programs))
    for _ in range(count):
        text = rng.choice(programs if rng.random() < 0.05 else SNIPPETS)
        text = mutated(rng, text, vocabulary).replace(" $ (", "(")
        yield re.sub(r"< (\w+) \. h >", r"<\1.h>", text)


@pytest.mark.parametrize("seed", range(4))
def test_mutated_programs_give_valid_gimple_or_an_error(seed):
    accepted = 0
    for text in fuzz(seed, 400):
        with suppress(CompileError):
            accepted += bool(translate(text))
    assert 10 < accepted < 390

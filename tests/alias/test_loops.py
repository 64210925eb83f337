"""What the compiler finds in a loop, for the solver and its notebook."""

import pytest

from isalab.alias import Load, Store
from isalab.studies.loops import innermost_loops


def only_loop(parameters, body, head="for (int i = 1; i < n; i++)"):
    text = f"struct P {{ float x, y; }};\nstatic void f({parameters}, int n) {{\n{head}\n{body}\n}}"
    (loop,) = innermost_loops(text)
    return loop


def test_a_stencil_is_one_pair_in_the_order_of_the_body():
    loop = only_loop("float *a, float *b", "a[i] = b[i - 1] + b[i + 1];")
    (pair,) = loop.pairs
    assert (loop.function, loop.origin.line) == ("f", 3)
    assert pair[:4] == ("b", "a", 4, 4)
    assert pair.accesses == [Load(0, 4), Load(8, 4), Store(4, 4)]
    assert pair.distance is None and not pair.is_proved_apart


@pytest.mark.parametrize(
    ("body", "spellings"),
    [
        ("a[i] = b[i - 1] * b[(i + 1)];", ["b[i - 1]", "b[(i + 1)]", "a[i]"]),
        ("*a++ = 2 * *b++;", ["*b++", "*a++"]),
        ("{ p[i].y = *(b + i); }", ["*(b + i)", "p[i].y"]),
        ("++a[i];", ["a[i]", "a[i]"]),
        ("if (n > i) a[i]--;", ["a[i]", "a[i]"]),
        ("a[i] = p->x;", ["p->x", "a[i]"]),
    ],
)
def test_accesses_are_spelled_as_in_the_source(body, spellings):
    (pair,) = only_loop("float *a, float *b, struct P *p", body).pairs
    assert [each.spelling for each in pair.written] == spellings


def test_steps_may_be_negative_zero_or_unequal():
    loop = only_loop(
        "short *a, short *b, short *k", "a[i] = b[2 * i] * *k;", "for (int i = n; i > 0; i--)"
    )
    assert [(p.load_base, p.load_step, p.store_step) for p in loop.pairs] == [
        ("b + 4*n", -4, -2),
        ("k", 0, -2),
    ]


def test_what_the_compiler_knows_comes_last():
    loop = only_loop("int *a, int *b, float *c", "a[i] = a[i + 1] + c[i] + b[i];")
    known = [(p.load_base, p.distance, p.is_proved_apart) for p in loop.pairs]
    assert known == [("b", None, False), ("c", None, True), ("a", 0, False)]


def test_a_loop_without_a_pair_says_why():
    assert only_loop("int *a", "a[i] = i;").reason == "it has no load"
    assert "`a[b[i]]` does not advance" in only_loop("int *a, int *b", "a[b[i]] = i;").reason

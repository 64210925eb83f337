"""Dumps read back as they were, and the verifier refuses what is wrong."""

import re

import pytest

from isalab.diagnostics import CompileError, InternalError
from isalab.gimple.parser import parse_unit
from isalab.gimple.verify import verify
from tests.gimple.random_programs import generate
from tests.gimple.support import interpret, optimised, text_of, translate

ODDITIES = r"""
typedef char *__builtin_va_list;
struct big { double d; int a[3]; struct { char c; } in; };
static const char text[] = "tab\t \"quoted\" \\ \xff // not a comment";
const char *pointers[] = {text + 2, 0, "x"};
volatile int port; int x_1, MEM, ptr, Inf;
__attribute__((weak)) int maybe(void) { return 4; }
static inline float half(float x) { return -x / 3.1f; }
__attribute__((noinline)) struct big grow(struct big b)
{ b.in.c += 2; b.a[b.in.c & 1] = 5; return b; }
long add(int n, ...) {
    __builtin_va_list list; __builtin_va_start(list, n);
    long sum = __builtin_va_arg(list, double);
    sum += __builtin_va_arg(list, struct big).a[1];
    while (n--) sum += __builtin_va_arg(list, int);
    __builtin_va_end(list);
    return sum;
}
int use(int x, int *restrict p) { return x + x_1 + MEM + ptr + Inf + *p; }
long result(void) {
    struct big b = {1e300 * 1e300};
    int (*volatile f)(int, int *) = use, n = 3;
    for (int i = 1; i < 3; i++) { char row[n * i]; row[2] = 9; port = row[2]; }
    switch (port) { case -1: __builtin_trap(); case 9: x_1 = 100; }
    b = grow(b);
    return add(2, 2.5, b, -1, 20) + f(1, &n) + b.a[0]
        + half(-31) + (b.d > 0) + *pointers[0] + maybe();
}
"""
ODDITIES_RESULT = 21 + 104 + 5 + 10 + 1 + ord("b") + 4


@pytest.mark.parametrize("level", [None, 0, 2, 3])
@pytest.mark.parametrize("source", [ODDITIES, generate(1), generate(2)], ids=["odd", "1", "2"])
def test_a_dump_reads_back_with_the_same_text_and_meaning(source, level):
    unit = translate(source) if level is None else optimised(source, level)
    again = parse_unit(text_of(unit), is_ssa=level is not None)
    for fn in again.functions.values():
        verify(fn)
    assert text_of(again) == text_of(unit)
    assert interpret(again, "result") == interpret(unit, "result")


def test_the_interpreter_handles_the_rarer_statements():
    assert interpret(translate(ODDITIES), "result") == ODDITIES_RESULT


def test_a_dump_looks_like_gccs():
    source = """struct node { int key; struct node *next; }; int a[9];
        void f(struct node *p, int n) { for (int i = 0; i < n; i++) { a[i] = n; p = p->next; } }"""
    text = re.sub(r"_\d+|(?<=bb )\d+|(?<=\()\d+", "#", text_of(optimised(source, 0)))
    for line in ("<bb #>:", "i# = PHI <", "# = (long) i#;", "a[#] = n#;", "p#->next; [offset 8]"):
        assert line in text
    assert "if (i# < n#) goto <bb #>; else goto <bb #>;" in text


def function(body):
    return "int f (int x_1)\n{\nint _2, _3;\nlong _4;\n<bb 2>:\n" + body.replace("|", "\n") + "\n}"


FORK = "if (x_1 > 0) goto <bb 3>; else goto <bb 4>;|<bb 3>:|_2 = 1;|goto <bb 4>;|<bb 4>:|"


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("_2 = 1;", "does not end in a terminator"),
        ("return 1;|return 2;", "in the middle"),
        ("goto <bb 2>;", "is the entry"),
        ("return 1;|<bb 3>:|return 2;", "unreachable"),
        ("_4 = x_1 + 1;|return 0;", "long from (int, long)"),
        ("_2 = *x_1;|return _2;", "types of operands"),
        ("return 5000000000;", "not a value of its type"),
        ("return 1l;", "types of operands"),
        ("_2 = 1;|_2 = 2;|return _2;", "assigned twice"),
        ("_2 = _2 + 1;|return _2;", "no definition of _2 dominates"),
        (FORK + "return _2;", "no definition of _2 dominates"),
        (FORK + "_3 = PHI <_2(2), _2(3)>|return _3;", "no definition of _2 dominates"),
        (FORK + "_3 = PHI <_2(3)>|return _3;", "one entry for each of <bb 2>, <bb 3>"),
    ],
)
def test_the_verifier_names_the_fault(body, complaint):
    with pytest.raises(InternalError, match=re.escape(complaint)):
        verify(parse_unit(function(body)).functions["f"])


def test_the_verifier_points_at_the_statement():
    with pytest.raises(InternalError, match=r"    _2 = 1;\n--> _4 = _2;"):
        verify(parse_unit(function("_2 = 1;|_4 = _2;|return 0;")).functions["f"])


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("_2 = y_9 + 1;", "6:.*expected a declared variable"),
        ("_2 = x_1 + 1", "6:.*expected ';'"),
        ("_2 = x_1 + 1.5;", "6:.*a constant of the right type"),
        ("goto <bb 7>;", "expected <bb 7>"),
        ("int y;", "a name that ends in a number"),
    ],
)
def test_the_parser_names_the_place(body, complaint):
    with pytest.raises(CompileError, match=complaint):
        parse_unit(function(body))

"""What errors and warnings say, and where they point. In each text, `^` marks the place."""

import pytest

from tests.cfront.support import error_of, translate

ERRORS = [
    ("void *f(void) { return ^&&a; }", "there is no label 'a'"),
    ("^include <stdio.h>", "did you mean '#include'?"),
    ("int main(void);\n^{ return 0; }", "is the ';' before it a slip?"),
    ("#include ^<conio.h>", "DOS or Windows"),
    ("int ^default;", "which is a keyword"),
    ("void f(int a) { if (a) {} elseif (a)^ {} }", "did you mean 'else if'?"),
    ("int rintf, printf, *p = &^Printf;", "did you mean 'printf'?"),
    ("#define N 10;\nint a[^N];", "expected ']'"),
    ("int f(void) {\n  int a = 1^\n\n  return a;\n}", "expected ';' before 'return'"),
    ("int a^\nint b;", "expected ';'"),
    ("int f(int)^\nint g(void) { return 1; }", "expected ';'"),
    ("void f(int a) {\n  a = a^\n  a++;\n}", "expected ';'"),
    ("struct s { int a; }^\nint main(void) {}", "expected ';'"),
    ("typedef struct { int a; } t^\nt x;", "expected ';'"),
    ("#define ZERO (0 + 0)\nint a = ZERO^\nint b;", "expected ';'"),
    ("#define ID(x) x\nint a = ID(1)^\nint b;", "expected ';'"),
    ("void f(int a) { if (a^ { } }", "expected ')'"),
    ("void f(int a) {\n  if (a) {\n}^", "expected '}' at the end of the input"),
    ("void f(void) {\nvoid ^g(void) {}", "is a '}' missing"),
    ("void f(void) {}\n^}", "has no '{'"),
    ("void f(int a) { if (a); {} ^else {} }", "has no 'if'"),
    ("void f(int a) { a = ^; }", "expected an expression"),
    ("^for (;;) {}", "expected a declaration"),
    ("int count; int f(void) { return ^cuont; }", "did you mean 'count'?"),
    ("int f(void) { ^retrun 0; }", "did you mean 'return'?"),
    ("^itn main(void) {}", "did you mean 'int'?"),
    ("void f(void) { ^flaot x; }", "did you mean 'float'?"),
    ("struct node { ^node *next; };", "did you mean 'struct node'?"),
    ("struct node { int a; }; void f(void) { ^node *p; }", "did you mean 'struct node'?"),
    ("void f(^size_t n);", "add '#include <stddef.h>'"),
    ("void f(int a, ^uint8_t);", "add '#include <stdint.h>'"),
    ("void f(void) { ^bool b; }", "add '#include <stdbool.h>'"),
    ("void f(void) { ^FILE *file; }", "add '#include <stdio.h>'"),
    ("int a = ^INT_MAX;", "add '#include <limits.h>'"),
    ("struct s { int width; } x; int f(void) { return x.^widht; }", "did you mean 'width'?"),
    ("struct s { int a; } *p; int f(void) { return p^.a; }", "did you mean '->'?"),
    ("void f(void) { goto done; ^goto dnoe; done:; }", "did you mean 'done'?"),
    ("#include ^<stdoi.h>", "did you mean 'stdio.h'?"),
    ("#^inculde <stdio.h>", "did you mean 'include'?"),
    ("#include ^<iostream>", "C++"),
    ("#^ifdef A\nint a;", "has no '#endif'"),
    ("int a; ^/* never", "never closed"),
    ('char *s = ^"open;\n', 'closing " is missing'),
    ("int^\u00a0a;", "no-break space; use an ordinary space"),
    ("int a^\uff1b", "did you mean ;?"),
    ("int a = 1 ^\u2013 2;", "did you mean -?"),
    ("int a;^\u200b", "invisible"),
    ("int ^\udcb1\udce4;", "not UTF-8"),
    ("int a = 1 + \\\n\t 2 ^% 1.0;", "invalid operands to '%': 'int' and 'double'"),
    ("#define TWICE(x) ((x) * 2)\nint a = TWICE(1 + ^b);", "'b' is not declared"),
    ("#define TWICE(x) ((x) * 2)\nint *p, a = ^TWICE(p);", "invalid operands to '*'"),
    ("int (*f)(char *const, ...); int a = f ^* 2;", "'int (*)(char *, ...)'"),
    ("void g(int); void f(void) { ^g(1, 2); }", "takes 1 argument, but is given 2"),
    ("void f(void) { g(); } double ^g(void);", "conflicting types"),
]

UNSUPPORTED = [
    ("#include ^<pthread.h>", "threads are not supported"),
    ("^__int128 x;", "__int128"),
    ("double ^_Complex z;", "_Complex"),
    ("^_Atomic int x;", "_Atomic"),
    ("^_Thread_local int x;", "_Thread_local"),
    ('int x asm(^"y");', "asm"),
    ("int ^x __attribute__((vector_size(16)));", "vector_size"),
    ("__attribute__((^__constructor__)) void f(void) {}", "constructor"),
    ("void f(void) { ^__builtin_return_address(0); }", "__builtin_return_address"),
    ("void f(int n) { struct { int ^a[n]; } s; }", "variable-length"),
    ("#^pragma weak f", "weak"),
]

STDIO = "#include <stdio.h>\n"
WARNINGS = [
    ('void f(void) { ^puts("a"); }', "add '#include <stdio.h>'"),
    (STDIO + 'void f(void) { ^pritnf("a"); }', "did you mean 'printf'?"),
    ("int f(int a) { if (a) return 1; ^}", "without returning a value"),
    ("#define A 1\n#define ^A 2", "redefined"),
    (STDIO + 'void f(long n) { printf("%5d%%", ^n); }', "'%5d' needs 'int', but this is 'long'"),
    (STDIO + 'void f(int n) { printf("%*.2f", n, ^n); }', "needs 'double'"),
    (STDIO + 'void f(int n) { fprintf(stdout, ^"%d %s", n); }', "'%s' has no argument"),
    (STDIO + 'void f(int n) { printf("%c", n, ^n); }', "no conversion"),
    (STDIO + 'void f(int n) { scanf("%*d %d", ^n); }', "is '&' missing?"),
    (STDIO + 'void f(double x) { scanf("%f", ^&x); }', "needs 'float *'"),
]


def marked(text):
    """The text without its mark, and the line and column of the mark."""
    before, after = text.split("^")
    return before + after, (before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1)


@pytest.mark.parametrize(("text", "words"), ERRORS + UNSUPPORTED, ids=ascii)
def test_error(text, words):
    source, place = marked(text)
    error = error_of(source)
    assert words in error.message
    assert ("not supported" in error.message) == ((text, words) in UNSUPPORTED)
    assert error.origin == ("t.c", *place)
    assert error.source_line == source.split("\n")[place[0] - 1]


@pytest.mark.parametrize(("text", "words"), WARNINGS, ids=ascii)
def test_warning(text, words):
    source, place = marked(text)
    [warning] = translate(source).warnings
    assert words in warning.message
    assert warning.origin == ("t.c", *place)


def test_right_formats_and_endless_functions_draw_no_warning():
    source = """#include <stdio.h>
    #include <stdlib.h>
    int f(char c, float x, size_t n, char *s, short h) {
        printf("%c %hhd %-8.3f %zu %llx %.*s %p %%d", c, c, x, n, n, h, s, s);
        sscanf(s, " %c%hd %f %5s %[^]%]%*s %zu", &c, &h, &x, s, s, &n);
        while (1) if (c) return 1; else if (h) break;
        exit(1);
    }"""
    assert translate(source).warnings == []


def test_an_error_inside_a_macro_shows_the_definition():
    error = error_of("#define BAD (1 +* 2)\nint a = BAD;")
    assert str(error).splitlines() == [
        "t.c:2:9: error: unary '*' needs a pointer, not 'int'",
        "    2 | int a = BAD;",
        "      |         ^",
        "t.c:1:9: note: this comes from the macro 'BAD'",
        "    1 | #define BAD (1 +* 2)",
        "      |         ^",
    ]

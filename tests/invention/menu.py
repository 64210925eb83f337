"""Instructions that students tend to invent, each with a C function that should use it."""

import re

import isalab

# A name, the meaning with d for the result and x, y, z for registers, and the body of the function.
MENU = [
    ("s16", "d = 16 * x + y", "return ((word)a << 4) + b;"),
    ("s16w", "d = sext32(x * 16 + y)", "return u * 16 + v;"),
    ("times10", "d = x * 10 + y", "return (word)a * 10 + b;"),
    ("mad", "d = x * y + z", "return c + (word)a * b;"),
    ("madw", "d = sext32(x * y + z)", "return u * v + (unsigned)c;"),
    ("msb", "d = d - x * y", "return c - (word)a * b;"),
    ("least", "d = min(x, y)", "return a >= b ? b : a;"),
    ("most", "d = x if x >= y else y", "int m = i; if (j > m) m = j; return m;"),
    ("leastu", "d = minu(x, y)", "return u < v ? u : v;"),
    ("clamp", "d = min(x, n)", "return a > 20 ? 20 : a;"),
    ("mag", "d = abs(x)", "a >>= 1; return a < 0 ? -a : a;"),
    ("magw", "d = sext32(abs(x))", "i >>= 1; return i < 0 ? -i : i;"),
    ("gap", "d = abs(x - y)", "long n = (a >> 2) - (b >> 2); return n < 0 ? -n : n;"),
    ("best", "d = max(x + y, z)", "long n = (word)a + b; return n > c ? n : c;"),
    ("nand", "d = ~(x & y)", "return ~(a & b);"),
    ("andn", "d = ~y & x", "return i & ~j;"),
    ("turn", "d = rotr(x, y)", "return (word)a << (i & 63) | (word)a >> (-i & 63);"),
    ("turni", "d = rotl(x, n)", "return (word)a >> 51 | (word)a << 13;"),
    ("turnw", "d = sext32(zext32(x) << n | zext32(x) >> 32 - n)", "return u << 7 | u >> 25;"),
    ("field", "d = x >> n & 0xFFF", "return (word)a >> 9 & 0xFFF;"),
    ("addpage", "d = x + n * 0x100000", "return (word)a + 0x500000;"),
    ("differs", "d = x != y", "return a != b;"),
    ("quot", "d = div(x, y)", "return a / ((b & 255) + 1);"),
    ("ldx", "d = mem64[x + y * 8]", "return longs[i & 7];"),
    ("stx", "mem64[y * 8 + x] = z", "longs[i & 7] = a; return 0;"),
    ("ldwx", "d = sext32(mem32[x + 4 * y])", "return ints[(i & 3) + 2];"),
    ("ldbx", "d = sext8(mem8[x + y])", "return ((signed char *)longs)[i & 63];"),
    ("addm", "d = x + mem64[y]", "long *volatile p = longs; return (word)a + *p;"),
    ("incm", "mem32[x] = mem32[x] + y", "unsigned *volatile p = (void *)ints; *p += u; return 0;"),
    ("fldx", "D = mem64[x + y * 8]", "return bits(reals[i & 7] * 3);"),
    ("fmuladd", "D = fadd64(fmul64(X, Y), Z)", "return bits(f * g + f / 3);"),
    ("fleast", "D = X if flt64(X, Y) else Y", "return bits(f < g ? f : g);"),
    ("fdist", "D = fabs64(fsub64(X, Y))", "return bits(fabs(f - g));"),
]  # fmt: skip
FIELDS = {
    "sw64": "rc ra rb r3 lit fc fa fb f3",
    "loongson": "rd rs rt ru sa fd fs ft fr",
}  # fmt: skip
HARNESS = r"""
#include <math.h>
#include <stdio.h>
#include <string.h>
typedef unsigned long word;
long longs[8] = {1, -2, 3}; int ints[8] = {5, -6, 7, -8, 9}; double reals[8] = {1.5, -2.25};
static word bits(double x) { word w; memcpy(&w, &x, 8); return w; }
#define CASE(name, ...) __attribute__((noinline)) word name(long a, long b, long c, int i, int j, \
    unsigned u, unsigned v, double f, double g) { __VA_ARGS__ }
static const long edges[] = {0, 1, -1, 20, 21, 64, 0x7fffffff, -0x80000000L, 0xffffffff, 1UL << 63};
static word state = 1;
static long any(void) {
    state = state * 6364136223846793005 + 1;
    return state >> 62 ? state ^ state >> 29 : edges[(state >> 33) % 10];
}
__attribute__((noinline))
void try(word (*f)(long, long, long, int, int, unsigned, unsigned, double, double), char *name) {
    word sum = 0;
    for (int n = 0; n < 100; n++) {
        long a = any(), b = any(), c = any();
        sum = sum * 31 + f(a, b, c, b, c, c, a, a / 7.0, b / 3.0) + longs[n & 7] + ints[0];
    }
    printf("%s %lx\n", name, sum);
}
"""


def instruction(target, name, meaning, **more):
    fields = dict(zip("dxyznDXYZ", FIELDS[target].split(), strict=True))
    letters = sorted(set(re.findall(r"\b[dxyznDXYZ]\b", meaning)), key="dDxXyYzZn".index)
    meaning = re.sub(r"\b[dxyznDXYZ]\b", lambda letter: fields[letter[0]], meaning)
    syntax = f"{name} {','.join(fields[letter] for letter in letters)}"
    return isalab.Instruction(syntax, meaning=meaning, **more)


def everything(target):
    return isalab.extend(target, *(instruction(target, name, it) for name, it, _ in MENU))


def program(cases):
    """Each function is tried on a hundred inputs, and a hash of its results is printed."""
    functions = "".join(f"CASE(case_{name}, {body})\n" for name, body in cases)
    calls = "".join(f'try(case_{name}, "{name}");\n' for name, _ in cases)
    return f"{HARNESS}{functions}int main(void) {{\n{calls}}}\n"

"""Random C that is rich in what Csmith seldom makes: counted loops over arrays that may overlap.

Nothing in it is undefined. Counters stay within a small distance of their base, which may lie at
the very end of their type, so indexes stay inside the arrays; other arithmetic is unsigned, or is
on numbers that have been made small.
"""

import random

PRELUDE = """
typedef unsigned long word;
struct pair { int x; short y; unsigned char z; long w; };
unsigned A[400]; long B[400]; unsigned char C[400]; static short D[400]; struct pair P[400];
static const signed char K[8] = {3, -1, 4, -1, 5, -9, 2, 6};
unsigned G[40] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
unsigned g0 = 1; static long g1 = 2; static int g2 = 3; unsigned char g3;
union { word whole; unsigned half[2]; unsigned char byte[8]; } U;
static int rank(unsigned char a) {
    switch (a) { case 1: return 5; case 2: case 3: return -20; case 5: return 0; case 6: return 9; }
    return 4;
}
static word mix(word a, word b) { return a * 31 + (b ^ a >> 3); }
static int sign(long a) { if (a < 0) return -1; if (a > 0) return 1; return 0; }
static struct pair make(word a) { struct pair r = {a, a >> 3}; r.w = a; return r; }
static word total(struct pair p) { p.z++; return (word)p.x + p.y + p.z + p.w; }
static void swap(word *a, word *b) { word t = *a; *a = *b; *b = t; }
static word fall(word a, int n) {
    return n <= 0 ? a : n & 1 ? a + fall(a * 3, n - 1) : fall(a, n - 2);
}
__attribute__((noinline)) static word peek(int i) { return A[200 + i] + g0; }
__attribute__((noinline)) static word poke(word a) { g1 ^= a; A[200] += a; return g0++; }
"""
MAIN = """
word result(void) {
    word sum = 0;
    for (int i = 190; i < 240; i++) A[i] = B[i] = C[i] = D[i] = P[i].x = i * 2654435761u;
    sum += f(0, 3, A + 200, A + 201);
    sum += f(5, 0, A + 200, A + 200);
    sum += f(7, 2, A + 198, A + 203);
    sum += f(1, 1, A + 201, A + 199);
    for (int i = 190; i < 240; i++) sum = sum * 33 + A[i] + B[i] + C[i] + D[i] + total(P[i]);
    return sum + g0 + g1 + g2 + g3 + U.whole;
}
"""
# A counter's type, and bases from which it can go 20 either way.
COUNTERS = {
    "int": ["0", "0", "0", "2147483627", "(-2147483628)"],
    "unsigned": ["20u", "20u", "2147483645u", "4294967275u"],
    "long": ["0", "0", "4294967293", "9223372036854775787"],
    "word": ["20ul", "9223372036854775805ul", "18446744073709551595ul"],
    "short": ["0", "32747"],
    "unsigned char": ["20", "235", "125"],
}
CASTS = ["int", "unsigned", "long", "short", "unsigned char", "signed char", "unsigned short"]
CONSTANTS = [0, 1, 1, 2, 3, 7, 8, 10, 255, 256, 1000, 65535, 2**31, 2**32 - 1, 2**63, 2**64 - 1]


def generate(seed):
    """A program whose function `result` takes nothing and gives an unsigned long."""
    body = Writer(random.Random(seed)).block(3, 4)
    return f"""{PRELUDE}
__attribute__((noinline)) word f(int n, int m, unsigned *p, unsigned *q) {{
    word a = n, b = 7, small[3] = {{1}}; unsigned c = m; int d = -n;
    struct pair s = {{1, 2}}, t = P[200];
    {body}
done:
    return a + b * 3 + c + d + small[0] + small[1] * 5 + small[2] + total(s) + t.y;
}}
{MAIN}"""


class Writer:
    def __init__(self, rng):
        self.pick, self.rng = rng.choice, rng
        self.counters = []  # expressions whose values are between 0 and 20
        self.names = 0

    def block(self, depth, most=3):
        return "\n".join(self.statement(depth) for _ in range(self.rng.randint(1, most)))

    def statement(self, depth):
        kind = self.rng.random()
        if depth and kind < 0.4 - 0.12 * len(self.counters) + 0.3 * (depth == 3):
            return self.loop(depth)
        if depth and kind < 0.55:
            other = f"else {{ {self.block(depth - 1, 2)} }}" if self.pick([0, 1]) else ""
            return f"if ({self.condition()}) {{ {self.block(depth - 1, 2)} }} {other}"
        if kind < 0.6:
            leave = self.pick(["break", "continue", "goto done"]) if self.counters else "b++"
            return f"if ({self.condition()} && {self.condition()}) {leave};"
        if kind < 0.68:
            element, value = f"P[200 + {self.index()}]", self.value(1)
            simple = [f"s = {element};", f"{element} = t;", "t = s;", f"s = make({value});"]
            simple += ["swap(&a, &b);", f"a = poke({value});", f"b += fall({value}, n);"]
            cases = f"case 0: a++; case 2: c ^= b; break; default: {self.place()} = 1;"
            loop = f"for (int k = {self.pick('01m')}; k < n * 5; k++)"
            simple += [f"{loop} C[200 + k] = {self.pick('0c')};", f"{loop} p[k] = 0;"]
            simple += [f"{loop} A[200 + k] = {self.pick(['q[k]', 'A[199 + k]', 'G[k]'])};"]
            return self.pick([*simple, f"switch ({value} & 3) {{ {cases} }}"])
        return f"{self.place()} {self.pick(['=', '=', '+=', '^='])} (word)({self.value(2)});"

    def loop(self, depth):
        self.names += 1
        i, type = f"i{self.names}", self.pick(["int", "int", *COUNTERS])
        base = self.pick(COUNTERS[type])
        low, high = self.pick(["0", "0", "1", "-2", "m"]), self.pick(["n", "n", "m", "2", "3", "8"])
        if self.counters and self.rng.random() < 0.2:
            low = f"({self.pick(self.counters)} & 3)"
        first, last = f"({type})({base} + {low})", f"({type})({base} + {high})"
        step, equal = self.pick([1, 1, 1, 2, 3, 4]), self.pick(["", "", "="])
        near = f"({i} - {base})" if type in ("int", "long") else f"(int)({i} - {base})"
        near = f"({near} + 2)" if low == "-2" else near
        unsigned = self.pick(["unsigned", "unsigned char", "word"])
        enter = f"if ({self.condition()}) goto {i};"  # a second way into the loop
        head, counter, *tail = self.pick(
            [
                *[(f"for ({type} {i} = {first}; {i} <{equal} {last}; {i} += {step})", near)] * 4,
                (f"for ({type} {i} = {last}; {i} >{equal} {first}; {i} -= {step})", near),
                (f"{type} {i} = {first}; do", near, f"while (++{i} < {last});"),
                (f"{type} {i} = {first}; {enter} do", near, f"while (++{i} < {last});"),
                (f"for (int {i} = 0; {i} != {high}; {i} += {step}) if ({i} > 9) break; else", i),
                (f"for ({unsigned} {i} = 0; {i} < {high}; {i} += {step})", i),
                (f"for ({unsigned} {i} = {high}; {i} > 0; {i}--)", f"({i} - 1)"),
                (f"for ({unsigned} {i} = -3; {i} != {high}; {i}++)", f"({unsigned})({i} + 3)"),
                (f"for ({self.pick([unsigned, 'int'])} {i} = {high}; {i}--;)", i),
                (f"for (unsigned *{i} = p; {i} < p + {high}; {i} += {step})", f"({i} - p)"),
            ]
        )
        self.counters.append(counter)
        body = f"{self.block(depth - 1, 2)}\n{i}: {self.statement(depth - 1)}"
        self.counters.pop()
        return f"{{ {head} {{\n{body}\n}} {''.join(tail)} }}"

    def index(self):
        terms = [self.pick(["0", "0", "1", "2", "n"])]
        for counter in self.counters:
            terms += [f"{counter}{self.pick(['', '', '', ' * 2', ' * m'])}"] * self.pick([0, 1, 1])
        if self.rng.random() < 0.1:
            terms.append(f"({self.pick('abc')} & 7)")
        return " + ".join(terms)

    def place(self):
        index = self.index()
        if self.rng.random() < 0.5:
            arrays = [f"{name}[200 + {index}]" for name in "ABCD"] + [f"p[{index}]", f"q[{index}]"]
            others = [f"P[200 + {index}].{self.pick('xyzw')}", f"(p - 1)[{index}]", "*p", "*q"]
            return self.pick(arrays + others + [f"((unsigned char *)q)[{index}]"])
        scalars = ["a", "b", "c", "d", "a", "c", "g0", "g1", "g2", "g3", "s.x", "s.z", "t.y", "t.w"]
        return self.pick([*scalars, "small[1]", f"small[({index}) & 1]", "U.whole", "U.half[1]"])

    def condition(self, depth=1):
        compare = self.pick(["<", "<=", "==", "!=", ">", ">="])
        operands = [*self.counters, "n", "m", "d", "c", "0", "1", "2", "-1", "sign(a)", "(a & 3)"]
        if depth and self.rng.random() < 0.3:
            operands = [self.value(1), self.value(1), "0"]
        test = f"{self.pick(operands)} {compare} {self.pick(operands)}"
        if self.rng.random() < 0.2:
            x, numbers = self.pick("acdnm"), ["0", "1", "2", "3", "5", "-1", "2147483647"]
            tests = [
                f"{x} {self.pick(['<', '<=', '==', '!=', '>'])} {self.pick(numbers)}" for _ in "123"
            ]
            test = f"({self.pick([' && ', ' || ']).join(tests[self.pick([0, 1]) :])})"
        return f"({test} || {self.condition()})" if self.rng.random() < 0.15 else test

    def value(self, depth):
        if not depth:
            constant = f"{self.pick(CONSTANTS)}u"
            return self.pick([self.place(), self.place(), f"({self.index()})", constant])
        x, y = self.value(depth - 1), self.value(self.rng.randrange(depth))
        cast, wide = self.pick(CASTS), self.pick(["word", "unsigned"])
        divisor = self.pick([2, 3, 4, 7, 10, 16, 641, -5, -8, "(n + 1)"])
        return self.pick(
            [
                *[f"(({wide}){x} {self.pick('+-*&|^')} ({wide}){y})"] * 4,
                f"(({cast}){x} {self.pick('&|^')} ({self.pick(CASTS)}){y})",
                f"({cast}){x}",
                f"(({cast}){x} {self.pick('/%')} {divisor})",
                f"(({wide}){x} {self.pick('/%')} {divisor})",
                f"(({cast}){x} >> {self.pick([1, 3, 8, 31, 'n'])})",
                f"(({wide}){x} << {self.pick([1, 3, 8, 31, 'm'])})",
                f"((short){x} {self.pick('+-*')} (signed char){y} + {self.pick([0, 1, -1, 100])})",
                f"({self.condition(0)} ? {x} : {y})",
                f"({self.condition(0)})",
                self.pick([f"mix({x}, {y})", f"K[{x} & 7]", f"peek({self.index()})", f"(~{x})"]),
                f"rank({x} & 7)",
                f"((word){x} + n + 3 + (word){y} + m + 5)",
            ]
        )

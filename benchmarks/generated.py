"""C programs from a seed: ordinary loops, branches and calls, which end and print a checksum."""

import random

HEAD = """int printf(const char *, ...), atoi(const char *);
unsigned a[64], b[64];
unsigned mix(unsigned x, unsigned y) { return x * 31 + (y >> 3); }
unsigned (*helper)(unsigned, unsigned) = mix;"""
STATEMENTS = [
    "for (i = 0; i < n; i++)\n    a[i] = b[i] * {k} + {x};",
    "if ({x} > {y} + {k})\n    {x} -= a[{y} & 63];\nelse\n    {y} += {k};",
    "{x} = ({y} << 3) ^ ({x} + b[{k}]);",
    "while ({x} > {k})\n    {x} = {x} / 2 >> (a[{k}] & 15);",
    "b[{k}] = helper({x}, {y}) + a[{x} & 31];",
    "switch ({x} & 3) {{\ncase 0: {y}++; break;\ncase 1: {y} -= {k}; break;\n"
    "default: {x} ^= {y};\n}}",
]
MAIN = """int main(int argc, char **argv) {
unsigned sum = 1;
int round, rounds = argc > 1 ? atoi(argv[1]) : 50;
for (round = 0; round < rounds; round++) {
CALLS
}
printf("%u\\n", sum);
return 0;
}
"""


def generated(functions, statements_each, seed=1):
    """A statement takes 2.5 lines on average. The argument says how often to call each function."""
    chance, text = random.Random(seed), [HEAD]
    for number in range(functions):
        text.append(f"unsigned f{number}(int n, unsigned p, unsigned q) {{")
        text.append("int i;\nunsigned r = n, s = p, t = q;")
        for _ in range(statements_each):
            x, y = chance.sample("pqrst", 2)
            text.append(chance.choice(STATEMENTS).format(x=x, y=y, k=chance.randrange(1, 60)))
        text.append("return p + q + r + s + t;\n}")
    calls = (f"sum += f{number}(round & 31, sum, round);" for number in range(functions))
    return "\n".join([*text, MAIN.replace("CALLS", "\n".join(calls))])


def assembly(blocks, seed=1):
    """For SW64, and only to be assembled: blocks of four instructions, with branches among them."""
    chance, text = random.Random(seed), []
    for number in range(blocks):
        a, b, c = (f"${chance.randrange(1, 26)}" for _ in range(3))
        text += [f"L{number}:", f"ldl {a},{8 * chance.randrange(99)}({b})", f"addl {a},{b},{c}"]
        text += [f"sll {c},3,{a}", f"bne {a},L{chance.randrange(blocks)}"]
    return "\n".join([*text, ""])

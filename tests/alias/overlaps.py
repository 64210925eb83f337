"""C programs that run loops at every overlap and trip count near the checks' boundaries.

A loop is the text of a function's body, over pointers a, b and c, an int n, and a global g.
The program prints a checksum of memory for each loop.
"""

import random

MAIN = """
#define _GNU_SOURCE
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
%s
enum { SIZE = 8192, WINDOW = 1024 };
static char *one, *two;

/* b is `apart` bytes from a. With SHARED, it is in a second mapping of the same pages. */
#define TRY(f, A, B) { \\
    unsigned long sum = 0; \\
    for (int apart = -REACH; apart <= REACH; apart++) \\
        for (int n = 0; n < 14; n += apart %% 8 ? 1 + n / 2 * 3 : 1) { \\
            A *a = (A *)(one + WINDOW / 2), *c = (A *)(two + WINDOW / 2) - apart / 2 + 7; \\
            fill(sizeof(A) == 4 && (A)0.5); \\
            sum += f(a, (B *)(two + WINDOW / 2) + apart, c, n); \\
            sum = checksum(sum); \\
        } \\
    printf(#f " %%lx\\n", sum); }

static void fill(int floats)
{
    static long patterns[2][WINDOW / 8];
    if (!patterns[0][0])
        for (int i = 0; i < WINDOW / 4; i++) {
            ((unsigned *)patterns[0])[i] = (i + 1) * 2654435761u;
            ((float *)patterns[1])[i] = i * 37 %% 101;
        }
    __builtin_memcpy(one, patterns[floats], WINDOW);
}

static unsigned long checksum(unsigned long sum)
{
    for (unsigned long *p = (unsigned long *)one; p < (unsigned long *)(one + WINDOW); p++)
        sum = (sum ^ sum >> 29) * 31 + *p;
    return sum;
}

int main(void)
{
    int file = memfd_create("pages", 0);
    if (ftruncate(file, SIZE))
        return 1;
    two = one = mmap(0, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (SHARED)
        two = mmap(0, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
%s
    return 0;
}
"""
UP, DOWN = "for (int i = 0; i < n; i++)", "for (int i = n - 1; i >= 0; i--)"
INTEGERS = "unsigned char", "unsigned short", "unsigned", "unsigned long"


def program(loops, reach=12, shared=False):
    """A loop is (the type of a and c, the type of b, its text). It may break the type rule."""
    functions = [
        f"__attribute__((noinline)) long f{number}({a} *a, {b} *b, {a} *c, int n)\n"
        f"{{ unsigned long s = 0;\n{text}\nreturn s; }}"
        for number, (a, b, text) in enumerate(loops)
    ]
    calls = [f"TRY(f{number}, {a}, {b})" for number, (a, b, _) in enumerate(loops)]
    head = f"#define REACH {reach}\n#define SHARED {int(shared)}\nunsigned g = 3;\n"
    return head + MAIN % ("\n".join(functions), "\n".join(calls))


def random_loops(seed, count):
    dice = random.Random(seed)
    loops = [_random_loop(dice) for _ in range(count)]
    # Some functions have a second loop, which starts from what the first one left.
    return [(a, b, text + _random_loop(dice)[2] * (dice.random() < 0.25)) for a, b, text in loops]


def _random_loop(dice):
    usual = dice.choice([1, 1, 1, -1, 2, 3, -2])
    steps = {name: usual if dice.random() < 0.8 else dice.randint(-2, 2) for name in "abc"}

    def place(names):
        name = dice.choice(names)
        if dice.random() < 0.05:
            return f"{name}[b[i] & 7]"
        return f"{name}[{steps[name]} * i + {dice.randint(-3, 3)}]"

    def statement():
        terms = [place("abbbc") for _ in range(dice.randint(1, 3))]
        value = " + ".join(["1u", *terms, *dice.sample(["i", "s", "g", "1"], 1)])
        target = "s" if dice.random() < 0.15 else place("aac")
        return f"{target} {dice.choice(['=', '=', '^='])} {value};"

    body = " ".join(statement() for _ in range(dice.randint(1, 3)))
    a = dice.choice(INTEGERS)
    loop = f"{dice.choice([UP, UP, DOWN, 'for (int i = 0; i < 9; i++)'])} {{ {body} }}"
    if dice.random() < 0.2:
        loop = f"for (int k = 0; k < n / 4; k++, a += 2, b += {dice.randint(1, 2)}) {loop}"
    return a, a if dice.random() < 0.8 else dice.choice(INTEGERS), loop

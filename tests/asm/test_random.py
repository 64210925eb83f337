"""Random operands, clobbers and control flow around assembly, against the same steps in plain C."""

from random import Random

import pytest

import isalab

ADD = {"loongson": "daddu {0},{1},{2}\\n", "sw64": "addl {1},{2},{0}\\n"}
XOR = {"loongson": "xor {0},{1},{2}\\n", "sw64": "xor {1},{2},{0}\\n"}
SPOIL = {"loongson": "li {0},-1\\n", "sw64": "ldi {0},-1($31)\\n"}
REGISTERS = {"loongson": [*range(2, 26), 31], "sw64": [*range(15), *range(16, 28)]}


def step(rng, target, count):
    """One asm, and the C that means the same."""
    x, y, a, b, c = (
        f"v{n}" for n in (*rng.sample(range(count), 2), *rng.choices(range(count), k=3))
    )
    add, xor = ADD[target].format, XOR[target].format
    named, *clobbers = (f"${n}" for n in rng.sample(REGISTERS[target], rng.choice([1, 2, 12])))
    spoil = "".join(map(SPOIL[target].format, clobbers))
    listed = ", ".join(f'"{name}"' for name in clobbers)
    text, outputs, inputs, plain = rng.choice([
        (add("%0", "%1", "%2"), f'"=r"({x})', f'"r"({a}), "r"({b})', f"{x} = {a} + {b};"),
        (add("%0", "%0", "%2"), f'"=r"({x})', f'"0"({a}), "r"({b})', f"{x} = {a} + {b};"),
        (add("%0", "%0", "%1") + xor("%0", "%0", "%2"), f'"+&r"({x})', f'"r"({a}), "r"({b})',
         f"{x} = ({x} + {a}) ^ {b};"),
        (add("%0", "%2", "%3") + xor("%1", "%4", "%2"), f'"=&r"({x}), "=r"({y})',
         f'"r"({a}), "r"({b}), "r"({c})', f"t = {a} + {b}, {y} = {c} ^ {a}, {x} = t;"),
        (add("%0", named, "%2"), f'"=r"({x})', f'"r"(r), "r"({b})', f"{x} = {a} + {b};"),
    ])  # fmt: skip
    asm = f'asm {rng.choice(["", "volatile"])}("{spoil}{text}" : {outputs} : {inputs} : {listed});'
    return f'{{ register unsigned long r asm("{named}") = {a}; {asm} }}', f"{{ {plain} }}"


def program(seed, target):
    rng = Random(seed)
    count, bodies = rng.choice([3, 10, 30]), ["", ""]
    for _ in range(25):
        v = f"v{rng.randrange(count)}"
        lead = rng.choice(
            ["", "", f"if ({v} & 4)", "for (int j = 0; j < 3; j++)", f"{v} = f({v});"]
        )
        bodies = [body + lead + s for body, s in zip(bodies, step(rng, target, count), strict=True)]
    start = ", ".join(f"v{n} = {n * n + 1} + {n % 3} * s" for n in range(count))
    total = " ^ ".join(f"v{n} * {2 * n + 1}" for n in range(count))
    head = "__attribute__((noinline)) unsigned long"
    functions = (
        f"{head} {name}(unsigned long s) {{ unsigned long t, {start};"
        f" for (int i = 0; i < 5; i++) {{ {body} }} return {total}; }}\n"
        for name, body in zip(["with_asm", "plain"], bodies, strict=True)
    )
    main = "int main(int n) { while (n++ < 9) if (with_asm(n) != plain(n)) return 1; }"
    return f"{head} f(unsigned long x) {{ return 5 * x + 1; }}\n{''.join(functions)}{main}"


@pytest.mark.parametrize("target", ADD)
@pytest.mark.parametrize("seed", range(4))
def test_equals_plain_c(seed, target):
    built = isalab.compile(program(seed, target), target, seed % 4, verify=True)
    assert built.run(timing=False).exit_code == 0

"""Seeded C programs that are rich in what Csmith lacks, and in what code generators get wrong.

Each prints one line for each case, so a difference from the host names the case. None has undefined
behaviour, given GCC's choices: conversions wrap, and `>>` of a negative number is arithmetic.
"""

import itertools
import random

INTEGERS = {
    f"{sign}signed {name}": (bits, not sign)
    for name, bits in [("char", 8), ("short", 16), ("int", 32), ("long", 64)]
    for sign in ("", "un")
}
FLOATS = ["float", "double"]
WORDS = [name for name, (bits, _) in INTEGERS.items() if bits >= 32]
# Around the limits of every immediate field, and of every type.
EDGES = sorted(
    {
        sign * (2**power + step)
        for power in (0, 1, 2, 3, 7, 8, 15, 16, 31, 32, 53, 63)
        for step in (-1, 0, 1)
        for sign in (1, -1)
    }
    | {0x7FFF8000, 0x7FFF7FFF, 0xFFFF0000, 0xFF00FF00FF, 0x123456789ABCDEF, 0x7FFFFFFF00000000}
    | {10, -10, 1000000007, 0x8000008000000001, 0x4000004000000001, 0x1000001, 0xFFFFFF7FFFFFFFFF}
)
REALS = ["0.0", "-0.0", "1.0", "-1.0", "0.5", "-0.9", "2.5", "0.1", "255.9", "-128.9", "65535.5"]
REALS += ["0x1p31", "-0x1p31", "0x1.fffffep30", "0x1.fffffep31", "0x1p32", "0x1p63", "-0x1p63"]
REALS += ["0x1.fffffep63", "0x1.fffffffffffffp62", "1e-40", "5e-324", "1e38", "1e300"]
REALS += ["INFINITY", "-INFINITY", "NAN"]
COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]

HEADERS = """#include <alloca.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#define APART __attribute__((noinline))
#define COUNT(array) (int)(sizeof array / sizeof *array)
typedef unsigned long word;
void mix(word value);
void mix_real(double value);
void show(const char *name);
"""
HASHING = """word hash;
APART void mix(word value) { hash = (hash ^ value) * 0x100000001b3 + (hash >> 29); }
APART void mix_real(double value) {
    union { double real; word bits; } both = {value};
    mix(value == value ? both.bits : 1);
}
APART void show(const char *name) { printf("%s: %lx\\n", name, hash); hash = 0; }
"""
TABLES = f"""long edges[] = {{{", ".join(f"{edge % 2**64:#x}" for edge in EDGES)}}};
double reals[] = {{{", ".join(REALS)}}};
"""


def program(definitions, statements):
    body = "\n".join(statements)
    parts = [HEADERS, HASHING, TABLES, *definitions, f"int main(void) {{\n{body}\nreturn 0; }}\n"]
    return "\n".join(parts)


def limits(type):
    bits, is_signed = INTEGERS[type]
    return range(-(2 ** (bits - 1)), 2 ** (bits - 1)) if is_signed else range(2**bits)


def wrapped(value, type):
    low, high = limits(type).start, limits(type).stop
    return (value - low) % (high - low) + low


def literal(value, type):
    return f"(({type}){value % 2**64:#x})"


def mixed(expression, type):
    return f"mix_real({expression});" if type in FLOATS else f"mix((word)({expression}));"


def conversions(seed):
    """Every conversion, of a value in a register, one in memory, and a constant."""
    choose, definitions, statements = random.Random(seed), [], []
    types = [*INTEGERS, "_Bool", *FLOATS]
    for n, (old, new) in enumerate(itertools.product(types, types)):
        table, fits, constant = "edges", "1", literal(choose.choice(EDGES), old)
        if old in FLOATS:
            table, constant = "reals", f"({old}){choose.choice(['0.5', '127.9', '-0.9'])}"
            if new in INTEGERS:
                fits = f"x >= {limits(new).start}.0 - 0.9 && x < {limits(new).stop}.0"
        definitions.append(
            f"APART {new} convert{n}({old} x, {old} *p) {{ {mixed(f'({new})*p', new)} return x; }}"
            f"APART void case{n}(void) {{ for (int i = 0; i < COUNT({table}); i++) {{"
            f" {old} x = {table}[i]; if ({fits}) {mixed(f'convert{n}(x, &x)', new)} }}"
            f' {mixed(f"({new}){constant}", new)} show("{old} to {new}"); }}'
        )
        statements.append(f"case{n}();")
    return program(definitions, statements)


def _is_defined(a, operator, b, type):
    bits, is_signed = INTEGERS[type]
    if operator in ("<<", ">>"):
        return 0 <= b < bits and (
            operator == ">>" or not is_signed or 0 <= a << b < limits(type).stop
        )
    if operator in ("/", "%"):
        return b != 0 and (a, b) != (limits(type).start, -1)
    return not is_signed or {"+": a + b, "-": a - b, "*": a * b}.get(operator, 0) in limits(type)


def operators(seed, count=150):
    """One operator and one awkward constant, on every awkward value."""
    choose, definitions, statements = random.Random(seed), [], []
    for n in range(count):
        type = choose.choice(WORDS)
        operator = choose.choice([*"+-*/%&|^" * 2, "<<", ">>", "<<", ">>", *COMPARISONS])
        constant, is_first = wrapped(choose.choice(EDGES), type), choose.random() < 0.25
        if operator in ("<<", ">>") and not is_first:
            constant %= INTEGERS[type][0]
        order = slice(None, None, -1 if is_first else 1)
        is_valid = (
            _is_defined(*(wrapped(edge, type), operator, constant)[order], type) for edge in EDGES
        )
        expression = " ".join(("x", operator, literal(constant, type))[order])
        body = f"return {expression};"
        if operator in COMPARISONS:
            forms = [f"return {expression} ? x : 7;", f"if ({expression}) mix(1); return 0;"]
            body = choose.choice([body, *forms])
        definitions.append(f"APART long case{n}(long whole) {{ {type} x = whole; {body} }}")
        flags = "".join("01"[each] for each in is_valid)
        statements.append(f'try(case{n}, "{flags}", "{type} x; {body}");')
    definitions.append("""APART void try(long (*f)(long), const char *valid, const char *name) {
        for (int i = 0; valid[i]; i++) if (valid[i] == '1') mix(f(edges[i]));
        show(name); }""")
    return program(definitions, statements)


def _integer_tree(choose, depth):
    if not depth:
        constant = literal(choose.choice(EDGES), choose.choice(WORDS))
        return choose.choice([*"abc" * 3, "p[1]", "p[c & 3]", constant, constant, "0", "1"])
    a, b, c = (_integer_tree(choose, choose.randrange(depth)) for _ in range(3))
    a = _integer_tree(choose, depth - 1)
    wraps, width = choose.choice([("(unsigned)", 32), ("(word)", 64)])
    small, type = choose.choice([1, 2, 3, 8, 16, 24, 31, width - 1]), choose.choice([*INTEGERS])
    forms = [
        f"{wraps}{a} {choose.choice('+-*')} {wraps}{b}",
        f"{wraps}{a} * {choose.choice([4, 8, 3, 12])} {choose.choice('+-')} {wraps}{b}",
        f"(short){a} {choose.choice('+-*')} (signed char){b}",
        f"{a} {choose.choice([*'&|^', '& ~', '| ~', '^ ~'])} {b}",
        f"{wraps}{a} << {choose.choice([small, f'({b} & {width - 1})'])}",
        f"{a} >> {choose.choice([small % 32, f'({b} & 31)'])}",
        f"{wraps}{a} >> {small} & {2 ** choose.randrange(1, width) - 1}u",
        f"{wraps}{a} >> {small} | {wraps}{a} << {width - small}",
        f"{a} {choose.choice('/%')} {choose.choice([f'(({b} & 0xffff) + 1)', 7, 8, '10u', -3])}",
        f"{a} {choose.choice(COMPARISONS)} {b}",
        f"{a} {choose.choice(COMPARISONS)} {choose.choice([b, 0])} ? {c} : {choose.choice([a, b])}",
        f"{a} & 1 ? {b} : {c}",
        f"{choose.choice(['~', '!', '-' + wraps])}{a}",
        *[f"({type}){a}"] * 3,
    ]
    return f"({choose.choice(forms)})"


def expressions(seed, count=60):
    """Trees that mix widths, where one instruction may cover several operations."""
    choose, definitions, statements = random.Random(seed), [], []
    for n in range(count):
        a, b, c, cell, result = choose.choices([*INTEGERS, *WORDS, *WORDS], k=5)
        tree = _integer_tree(choose, choose.randrange(2, 5))
        definitions.append(
            f"APART {result} tree{n}({a} a, {b} b, {c} c, {cell} *p) {{ return p[0] = {tree}; }}\n"
            f"APART word case{n}(long *x) {{ {cell} p[4] = {{x[0], x[1], x[2], x[3]}};"
            f" word r = tree{n}(x[0], x[1], x[2], p); return r * 3 + p[0]; }}"
        )
        statements.append(f'try(case{n}, "tree{n}");')
    definitions.append("""APART void try(word (*f)(long *), const char *name) {
        for (word i = 0, state = 1; i < 300; i++) {
            long x[4];
            for (int k = 0; k < 4; k++)
                x[k] = edges[((state = state * 6364136223846793005 + 1) >> 33) % COUNT(edges)];
            mix(f(x));
        }
        show(name); }""")
    return program(definitions, statements)


def floats(seed, count=70):
    """Arithmetic and comparisons on NaNs, infinities, zeros of both signs and tiny numbers."""
    choose, definitions, statements = random.Random(seed), [], []
    for n in range(count):
        type = choose.choice(FLOATS)
        constant = f"({type}){choose.choice(REALS)}"
        a, b = choose.choice([("a", "b"), ("a", "b"), ("a", "a"), ("a", constant), ("0", "b")])
        test = f"{choose.choice(['', '!'])}({a} {choose.choice(COMPARISONS)} {b})"
        test = choose.choice([test] * 6 + ["a", "!a", "isnan(a) != 0", "a < b || a > b"])
        value = choose.choice([f"{a} {operator} {b}" for operator in "+-*/"])
        value = choose.choice([value, value, "-a", "fabs(a)", "sqrt(b)", "a * b + a", "-(a - b)"])
        body = choose.choice(
            [
                f"return !!({test});",
                f"return ({test}) ? a : b;",
                f"return ({test}) ? 3 : (a > 1);",
                f"return ({test}) ? {constant} : {value};",
                f"if ({test}) mix(1); return {value};",
                f"int n = 0; while (({test}) && n < 3) a -= b, n++; return n;",
            ]
        )
        definitions.append(
            f"APART double case{n}(double x, double y) {{ {type} a = x, b = y; {body} }}"
        )
        statements.append(f'try(case{n}, "{type}: {body}");')
    definitions.append("""APART void try(double (*f)(double, double), const char *name) {
        for (int i = 0; i < COUNT(reals); i++)
            for (int k = 0; k < COUNT(reals); k++) mix_real(f(reals[i], reals[k]));
        show(name); }""")
    return program(definitions, statements)


def switches(seed, count=25):
    """Dense, sparse and clustered cases, at the ends of their types too."""
    choose, definitions, statements = random.Random(seed), [], []
    for n in range(count):
        type = choose.choice([*INTEGERS, *WORDS])
        centres = choose.choices([*EDGES, *range(5)], k=choose.choice([1, 1, 2, 4]))
        spread, size = choose.choice([3, 8, 20]), choose.choice([1, 3, 6, 12, 30])
        near = (choose.choice(centres) + choose.randrange(-spread, spread) for _ in range(size))
        labels = [
            f"case {literal(v, type)}:" for v in dict.fromkeys(wrapped(v, type) for v in near)
        ]
        labels += ["default:"] * choose.randrange(2)
        choose.shuffle(labels)
        actions = ["", "break;", "r += {0};", "r = {0}; break;", "return {0};", "mix({0}); break;"]
        arms = (f"{label} {choose.choice(actions).format(i)};" for i, label in enumerate(labels))
        definitions.append(
            f"APART int case{n}({type} x) {{ int r = 99;"
            f" switch (x) {{ {' '.join(arms)} }} return r; }}"
        )
        statements.append(
            "for (int i = 0; i < COUNT(edges); i++) for (int k = -22; k < 22; k++)"
            f' mix(case{n}((word)edges[i] + k)); show("case{n}");'
        )
    return program(definitions, statements)


def _aggregates(choose, count):
    """Definitions of structs and unions, and for every type its scalars: (path, type)."""
    scalars = {type: [("", type)] for type in [*INTEGERS, *FLOATS, "_Bool"]}
    definitions = []
    for n in range(count):
        kind = choose.choice(["struct"] * 5 + ["union"])
        pool = choose.choice([FLOATS, [*scalars], [*scalars], [*scalars][:4], ["double", WORDS[0]]])
        members, inside = [], []
        for m, type in enumerate(choose.choices(pool, k=choose.choice([1, 1, 2, 2, 3, 5]))):
            length = choose.choice([0] * 6 + [1, 3, 9]) if len(scalars[type]) < 4 else 0
            members.append(f"{type} m{m}{f'[{length}]' if length else ''};")
            paths = [f".m{m}[{i}]" for i in range(length)] or [f".m{m}"]
            if kind == "struct" or not inside:
                inside += [(path + rest, leaf) for path in paths for rest, leaf in scalars[type]]
        definitions.append(f"{kind} s{n} {{ {' '.join(members)} }};")
        scalars[f"{kind} s{n}"] = inside[:: len(inside) // 5 + 1] + inside[-1:]
    return definitions, scalars


def call_halves(seed, count=16):
    """Two files: one has functions with many mixed arguments, and the other calls them."""
    choose = random.Random(seed)
    shared, scalars = _aggregates(choose, 10)
    callees, callers = [], []

    def filled(name, type):
        def value(leaf):
            real = f"{choose.randrange(-999, 999)}.25"
            return real if leaf in FLOATS else literal(choose.choice(EDGES), leaf)

        parts = (f"{name}{path} = {value(leaf)};" for path, leaf in scalars[type])
        return f"{type} {name}; {' '.join(parts)}"

    def used(name, type):
        return " ".join(mixed(name + path, leaf) for path, leaf in scalars[type])

    for n in range(count):
        pool = choose.choice([[*scalars], [*scalars], [*FLOATS, *WORDS], [*scalars][-10:]])
        result, *types = choose.choices(pool, k=choose.choice([2, 4, 7, 10, 14]))
        named = choose.choice([len(types), len(types), choose.randrange(len(types)) + 1])
        if named < len(types):  # what is passed after `...`, or just before it, is promoted
            promoted = dict.fromkeys(["_Bool", *INTEGERS][:5], WORDS[0]) | {"float": "double"}
            types[named - 1 :] = [promoted.get(type, type) for type in types[named - 1 :]]
        params = [f"{type} a{i}" for i, type in enumerate(types)]
        head = f"{result} f{n}({', '.join(params[:named] + ['...'] * (named < len(types)))})"
        fetch = "".join(f"{params[i]} = va_arg(v, {types[i]}); " for i in range(named, len(types)))
        fetch = fetch and f"va_list v; va_start(v, a{named - 1}); {fetch} va_end(v);"
        names = [f"a{i}" for i in range(len(types))]
        uses = " ".join(map(used, names, types))
        shared.append(f"APART {head};")
        callees.append(f"{head} {{ {fetch} {uses} {filled('r', result)} return r; }}")
        callee = choose.choice([f"f{n}", f"f{n}", f"(*(__typeof__(&f{n}) volatile []){{f{n}}})"])
        callers.append(
            f"APART void case{n}(void) {{ {' '.join(map(filled, names, types))}"
            f' {result} r = {callee}({", ".join(names)}); {used("r", result)} show("{head}"); }}'
        )
    callers.append(f"void cases(void) {{ {' '.join(f'case{n}();' for n in range(count))} }}")
    return "\n".join([HEADERS, *shared, ""]), "\n".join(callees), "\n".join(callers)


def calls(seed):
    shared, callees, callers = call_halves(seed)
    return program([shared.removeprefix(HEADERS), callees, callers], ["cases();"])


def frames(seed, count=5):
    """Many values that live across calls, in frames that are large, over-aligned or growing."""
    choose, definitions, statements = random.Random(seed), [], []
    spread = ", ".join(f"word x{i}" for i in range(11))
    definitions += [
        f"APART word wide({spread}) {{ return x0 + 3 * x5 + 5 * x7 + 7 * x8 + 9 * x10; }}",
        "APART void fill(char *p, int n) { p[0] = n; p[n / 2] = 2; p[n - 1] = 3; }",
    ]
    for n in range(count):
        types = choose.choices(["word", "unsigned", *FLOATS], k=choose.choice([4, 20, 70]))
        lines = [f"{type} v{i} = edges[k + {i % 40}] % 1000u;" for i, type in enumerate(types)]
        areas = []
        for m in range(choose.randrange(1, 4)):
            size = choose.choice([24, 32700, 32752, 32768, 65500, 70000, 300000])
            align = choose.choice([1, 1, 16, 64, 4096])
            forms = [f"_Alignas({align}) char m{m}[{size}]; mix((word)m{m} % {align});"] * 3
            forms += [f"char m{m}[{size} + k - 1];", f"char *m{m} = alloca({size} + k - 1);"]
            lines += [choose.choice(forms), f"fill(m{m}, {size});"]
            areas += [f"m{m}[{at}]" for at in (0, size // 2, size - 1)]
        whole = [f"v{i}" for i, type in enumerate(types) if type not in FLOATS] + ["x9", "x0"]
        lines.append("for (int i = 0; i < k + 2; i++) { char scratch[i + 1]; fill(scratch, i + 1);")
        if choose.randrange(2):
            lines[-1] = "for (int i = 0; i < k + 2; i++) {"
        for i in range(len(types)):
            a, b, area = choose.choice(whole), choose.choice(whole), choose.choice(areas)
            call = f"wide({', '.join(choose.choices(whole, k=11))})"
            values = [f"{a} ^ {b}", f"{a} / ({b} | 1)", f"{area}++", f"{a} * 0x12345678912u"] * 2
            lines.append(f"v{i} += {choose.choice([*values, call])};")
            if choose.random() < 0.1:
                lines.append(f"if ({a} & 2) {mixed(f'v{i}', types[i])}")
        lines += ["}", *(mixed(f"v{i}", type) for i, type in enumerate(types))]
        lines += [f"mix({area});" for area in areas]
        dots = choose.choice(["", ", ..."])
        last = "va_list v; va_start(v, k); mix_real(va_arg(v, double)); va_end(v);" * bool(dots)
        body = "\n".join(["if (!k) return x10;", *lines, last, "return x8;"])
        definitions.append(f"APART word case{n}({spread}, int k{dots}) {{\n{body} }}")
        statements += [
            f"for (int k = 0; k < 2; k++) mix(case{n}({', '.join(map(str, range(11)))}, k"
            f'{dots and ", 2.5"})); show("case{n}");'
        ]
    return program(definitions, statements)


def long_branches(seed):
    """A loop and an `if` whose ends are over 128 KB apart, beyond a 16-bit branch."""
    copies = "b[0] = b[1]; b[1] = b[2]; b[2] = b[0]; " * 370
    three = f"edges[{EDGES.index(3)}]"
    loop = f"for (int i = 0; i < {three}; i++) {{ mix(i); if (i != 1) {{ {copies} }} }}"
    block = "volatile struct { long x[16]; } b[3] = {{{1}}, {{2}}, {{3}}};"
    return program([block], [loop, 'mix(b[0].x[0]); show("far");'])


def names(seed):
    """Variables and functions that an assembler might take for registers or mnemonics."""
    words = """hi lo tp lock timer sp nop gp ra fp at zero pc fcsr fpcr stored a0 t9 v0 f0 r1 r97
    fcc0 add li la ret br call move high low text data set word8 goto_ _ L1 b j e10 x0 $x a$b"""
    choose, definitions, statements = random.Random(seed), [], []
    for n, name in enumerate(words.split()):
        storage = choose.choice(["", "static "])
        if (n + seed) % 2:
            definitions.append(f"{storage}long {name}[2] = {{{n}}}; long *at{n} = {name} + 1;")
            statements.append(f"{name}[1] += {name}[0]; mix(*at{n});")
        else:
            definitions.append(f"APART {storage}int {name}(int x) {{ mix(x); return x + {n}; }}")
            definitions.append(f"int (*volatile at{n})(int) = {name};")
            statements.append(f"mix({name}(at{n}(1)));")
    return program(definitions, [*statements, 'show("names");'])

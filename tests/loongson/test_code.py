"""The instructions that each tuning switch brings, what it says, and what it saves."""

import re

import pytest

import isalab

MAIN = "\nint main(void) { return 0; }"
BITS = "typedef union { double d; unsigned long u; } U;"


def build(source, target="loongson", **options):
    source = f"#include <math.h>\n{source}{MAIN * ('main(' not in source)}"
    return isalab.compile(source, target, verify=True, **options)


def code(source, **options):
    """The assembly of the function f."""
    return re.search(r"^f:.*?\.size", str(build(source, **options).assembly), re.S | re.M)[0]


def mnemonics(source, **options):
    return re.findall(r"^\s+([a-z][\w.]*)", code(source, **options), re.M)


def remarks(switch, source, **options):
    made = build(source, **options).remarks
    return "\n".join(f"{r.kind}: {r.message}" for r in made if r.pass_name == switch)


def cycles(source, **options):
    result = build(source, **options).run()
    assert result.exit_code == 0
    return result.cycles


RELEASE_2 = {
    "rotr": "unsigned f(unsigned x) { return x << 5 | x >> 27; }",
    "drotrv": "long f(unsigned long x, int n) { return x >> n | x << 64 - n; }",
    "seb": "int f(int x) { return (signed char)x; }",
    "seh": "int f(int x) { return (short)x; }",
    "ext": "int f(int x) { return x >> 8 & 255; }",
    "dextu": "long f(long x) { return x >> 40 & 0xfffff; }",
    "ins": "struct s { unsigned a : 3, b : 7; }; void f(struct s *p, int x) { p->b = x; }",
    "dinsm": "long f(long x, long y) { return x & ~0xfff000000 | (y & 0xfff) << 24; }",
    "mfhc1": BITS + "int f(double x) { return (U){x}.u >> 32; }",
    "mthc1": BITS + "double f(long h, unsigned l) { return (U){.u = h << 32 | l}.d; }",
}


@pytest.mark.parametrize("mnemonic", RELEASE_2)
def test_release_2_does_it_in_fewer_instructions(mnemonic):
    old, new = (mnemonics(RELEASE_2[mnemonic], arch=arch) for arch in ("mips64", "mips64r2"))
    assert mnemonic in new and mnemonic not in old and len(new) < len(old)


def test_three_operand_multiplies_and_divides():
    source = "long f(long a, long b, int c, int d) { return a * b + a / c + c % d; }"
    used = set(mnemonics(source))
    assert {"gsdmult", "gsddiv", "gsdmod"} <= used and not used & {"mflo", "mfhi", "gsmod"}
    assert "applied: 'gsdmult'" in remarks("gs-muldiv", source)
    for options, why in ({"gs_muldiv": False}, "is off"), ({"arch": "mips64r2"}, "need --arch"):
        assert {"dmult", "ddiv", "div", "mflo", "mfhi"} <= set(mnemonics(source, **options))
        assert why in remarks("gs-muldiv", source, **options)


def test_indexed_accesses():
    source = "void f(long *a, char *b, long i) { b[i + 1] = a[i + 2]; }"
    assert re.search(r"gsldx \$\d+,16\(.*gssbx \$\d+,1\(", code(source), re.S)
    assert "applied: 'gsldx'" in remarks("gs-indexed", source)
    for options in {"gs_indexed": False}, {"arch": "mips64r2"}:
        assert "gs" not in code(source, **options)
        assert "missed: 'gsldx'" in remarks("gs-indexed", source, **options)


def test_indexed_accesses_that_qemu_gets_wrong_are_not_used():
    assert "gs" not in code("double f(double *a, long i) { return a[i + 1]; }")
    assert "gs" not in code("long f(long i) { return ((long *)0)[i]; }")


SAVES = """
__attribute__((noinline)) double g(double x) { static volatile int n; return x + n; }
double f(double x, double y, long a, long b) { return g(g(x) + x) * y + a + b; }
"""


def test_saves_go_in_aligned_pairs():
    text = code(SAVES)
    pairs = re.findall(r"(gs[sl]q\w*) \S+,(\d+)\(\$sp\)", text)
    assert {name for name, _ in pairs} == {"gssq", "gslq", "gssqc1", "gslqc1"}
    assert all(int(offset) % 16 == 0 for _, offset in pairs)
    assert len(mnemonics(SAVES)) == len(mnemonics(SAVES, pair_saves=False)) - len(pairs)
    assert "applied: 4 of 5 saved registers" in remarks("pair-saves", SAVES)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"kernel_mode": True}, "off in kernel mode"),
        ({"kernel_mode": True, "tune": "gs464e", "schedule": False}, "off in kernel mode"),
        ({"arch": "mips64r2"}, "no 128-bit loads"),
    ],
)
def test_pairs_are_declined(options, why):
    assert "gssq" not in code(SAVES, **options)
    assert why in remarks("pair-saves", SAVES, **options)


def test_a_3b_pairs_saves_in_kernel_mode():
    assert "gssq" in mnemonics(SAVES, kernel_mode=True, tune="loongson3b")


def test_the_prefetch_builtin_never_risks_a_fault():
    source = "long f(long *p) { long x = *p; __builtin_prefetch(p + 8); return x + *p; }"
    new, old = (code(source, prefetch=True, arch=arch) for arch in ("loongson3a", "mips64"))
    assert "lbu $0,64($4)" in new and new.count("ld ") == 1
    assert "pref" in old and "lbu" not in old
    assert set(mnemonics(source)).isdisjoint(["lbu", "pref"])
    assert "missed" in remarks("prefetch", source)
    assert "does nothing" in remarks("prefetch", source, target="sw64", prefetch=True)


WALK = """
long a[20000];
int main(void) {
    long sum = 0;
    for (int i = 0; i < 20000; i++) sum = sum * 5 + a[i] ^ sum >> 3;
    return sum;
}
"""


def test_prefetching_a_loop_hides_its_misses():
    assert "applied" in remarks("prefetch", WALK, prefetch=True)
    assert cycles(WALK, prefetch=True) < 0.9 * cycles(WALK)


def test_prefetches_follow_the_stride():
    loop = "long f(long *p, long n, long s) {{ long t = 0; while (n--) t += *p, {}; return t; }}"
    assert "lbu $0,256(" in code(loop.format("p++"), prefetch=True, prefetch_distance=256)
    assert "lbu $0,-3200(" in code(loop.format("p -= 100"), prefetch=True)
    assert "lbu $0,0(" in code(loop.format("p += s"), prefetch=True)
    assert "lbu" not in code(loop.format("p = (long *)*p"), prefetch=True)


@pytest.mark.parametrize(
    ("type", "count", "options", "why"),
    [
        ("char", "n", {}, "32 trips would ask for each line"),
        ("int", "50", {}, "covers only 200 bytes"),
        ("long", "n", {"arch": "mips64r2"}, "might fault"),
    ],
)
def test_loops_that_are_not_prefetched(type, count, options, why):
    loop = f"for (int i = 0; i < {count}; i++) t += p[i];"
    source = f"long f({type} *p, int n) {{ long t = 0; {loop} return t; }}"
    assert not re.search(r"pref|lbu \$0,", code(source, prefetch=True, **options))
    assert why in remarks("prefetch", source, prefetch=True, **options)


def crowded(count):
    loads = "".join(f"double v{n} = p[{n}];" for n in range(count))
    stores = "".join(f"p[{n}] = v{count - 1 - n} * 3;" for n in range(count))
    return f"void f(volatile double *p) {{ {loads} {stores} }}"


def test_even_registers_cost_spills():
    def registers(text):
        return {int(number) for number in re.findall(r"\$f(\d+)", text)}

    free, ruled = code(crowded(20)), code(crowded(20), odd_fp_registers=False)
    spill = r"sdc1 \S+\(\$sp\)"
    assert len(re.findall(spill, free)) <= 1 < 4 <= len(re.findall(spill, ruled))
    assert registers(ruled) == set(range(0, 32, 2)) and 1 in registers(free)
    assert "against 0 with odd" in remarks("odd-fp-registers", crowded(20), odd_fp_registers=False)
    assert "no cost" in remarks("odd-fp-registers", crowded(4), odd_fp_registers=False)


def test_arguments_still_arrive_in_odd_registers():
    text = code("double f(double a, double b) { return a / b; }", odd_fp_registers=False)
    assert re.findall(r"(\S+) \S*\$f13", text) == ["mov.d"]


def test_the_registers_view_shows_the_cost_of_the_rule(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    explorer = isalab.explore(crowded(20) + MAIN, target="loongson", odd_fp_registers=False)
    explorer.wait()
    explorer.source.hear(line=1)
    explorer.tabs.select("Registers")
    explorer.wait()
    explorer.tabs.page.view.work.wait()
    assert re.search(r"the frame holds \d+ more values", explorer.tabs.page.view.sheet.html)


@pytest.mark.parametrize(
    ("call", "conversion"),
    [
        ("floor(x)", "floor.l.d"), ("ceilf(x)", "ceil.l.s"), ("trunc(x)", "trunc.l.d"),
        ("round(x)", "trunc.l.d"), ("lroundf(x)", "trunc.l.s"),
    ],
)  # fmt: skip
def test_inline_rounding(call, conversion):
    source = f"double f(double x) {{ return {call} + 1; }}"
    assert conversion in mnemonics(source) and "jal" not in mnemonics(source)
    assert "applied" in remarks("inline-rounding", source)
    assert "jal" in mnemonics(source, inline_rounding=False)


def test_rounding_to_an_integer_needs_no_repair():
    assert set(mnemonics("long f(double x) { return floor(x); }")) == {"floor.l.d", "dmfc1", "jr"}


@pytest.mark.parametrize("name", ["hypot", "hypotf"])
def test_an_ordinary_length_runs_none_of_the_library(name):
    source = f"""#include <math.h>
        volatile float x = 3, y = 4;
        int n;
        int main(void) {{ for (int i = 0; i < 100; i++) n += {name}(x, y); return n; }}"""
    inline, called, rootless = (
        isalab.compile(source, "loongson", **options)
        for options in ({}, {"inline_rounding": False}, {"hardware_math": False})
    )
    assert inline.run().exit_code == called.run().exit_code == 500 % 256
    assert name not in inline.run().by_function()
    assert name in called.run().by_function()
    assert "stays a call" in str(rootless.remarks)


def test_a_round_of_ones_own_is_left_alone():
    own = "double round(double x) { return 7; } int main(void) { return round(1.5); }"
    assert build(own, inline=False).run(timing=False).exit_code == 7


ROOTS = "double f(double x) { return sqrt(x) + fabs(x + 1); }"


def test_hardware_math():
    assert {"sqrt.d", "abs.d"} <= set(mnemonics(ROOTS)) and "jal" not in mnemonics(ROOTS)
    assert "applied: `sqrt`" in remarks("hardware-math", ROOTS)
    assert "missed: `fabs`" in remarks("hardware-math", ROOTS, hardware_math=False)
    assert mnemonics(ROOTS, hardware_math=False).count("jal") == 2


def test_without_hardware_math_the_root_takes_many_instructions():
    source = "int main(void) { volatile double x = 2; return sqrt(x) != M_SQRT2; }"
    fast, slow = (build(source, hardware_math=on).run(timing=False) for on in (True, False))
    assert fast.exit_code == slow.exit_code == 0 and slow.instructions > fast.instructions + 300


def test_errno_is_tested_for_only_where_it_can_be_set():
    assert "errno" in code(ROOTS) and "errno" not in code(ROOTS, math_errno=False)
    assert "errno" not in code("double f(double x, double y) { return sqrt(x * x + y * y); }")


def test_the_schedule_depends_on_the_machine():
    source = """long f(long *p, long a, long b) {
        return (((a + 1 ^ b) - 7 | b) + a << 2) + p[0] * p[1] + (p[2] ^ a) + p[3] / b; }"""
    orders = [mnemonics(source, **each) for each in ({}, {"tune": "mips5kc"}, {"schedule": False})]
    assert len(set(map(tuple, orders))) == 3
    assert "for mips5kc" in remarks("schedule", source, tune="mips5kc")


@pytest.mark.parametrize(("type", "mnemonic"), [("long", "s4subl"), ("int", "s4subw")])
def test_three_times_is_a_scaled_subtract(type, mnemonic):
    source = f"{type} f({type} x) {{ return 3 * x; }}"
    assert mnemonics(source, target="sw64") == [mnemonic, "ret"]
    assert mnemonic not in mnemonics(source, target="sw64", scaled_address=False)

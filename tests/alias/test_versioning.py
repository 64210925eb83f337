"""-fruntime-alias: compiled loops against GCC's, at every overlap; and what the pass says."""

import subprocess
import sys
from functools import cache

import pytest

import isalab
from isalab.gimple import guards
from tests.alias.overlaps import DOWN, UP, program, random_loops
from tests.references import qemu, tool

METHODS = "distance", "pairwise", "exact", "range"
TARGETS = "sw64", "loongson"
U = "unsigned"
LOOPS = (
    (U, U, f"{UP} a[i] = b[i] + 1;"),
    (U, U, f"{DOWN} a[i] = b[i] + 1;"),
    (U, U, f"{UP} {{ a[i] = s; s = b[i] + i; }}"),  # the store comes first
    ("float", "float", f"{UP} a[i] = (b[i - 1] + b[i] + b[i + 1]) * 0.25f;"),
    ("unsigned char", "unsigned char", "while (n--) *a++ = *b++;"),
    (U, U, f"{UP} a[3 * i] = b[3 * i] + 1;"),  # gaps, which only `exact` uses
    (U, U, f"{UP} a[i] = b[2 * i] + b[2 * i + 1];"),
    (U, U, f"{UP} a[i] = b[-i] + 1;"),
    (U, U, "while (n-- > 0) a[n] = b[n] + 1;"),
    (U, U, "for (unsigned m = n; m--;) *a++ = *b++;"),
    (U, U, "for (int i = 0; i < 2 * n; i += 3) a[i] = b[i] + 1;"),
    (U, U, f"{UP} a[i] = a[i] * *b + g;"),
    (U, U, f"{UP} *a += b[i] * c[i];"),
    ("unsigned long", "unsigned short", f"{UP} a[i] = b[4 * i + 1] + 1;"),
    (U, U, f"for (int y = 0; y < 2; y++) {UP} a[y * n + i] = b[y * n + i - n] + b[y * n + i + 1];"),
)


def build(source, target="sw64", method="pairwise", opt=3, **options):
    options = {"runtime_alias": method, "strict_aliasing": False, "verify": True} | options
    return isalab.compile(source, target, opt, **options)


def remarks(compiled, kind):
    return [r for r in compiled.remarks if (r.pass_name, r.kind) == ("runtime-alias", kind)]


def versioned(compiled):
    return {remark.function for remark in remarks(compiled, "applied")}


def output(compiled):
    result = compiled.run(timing=False)
    assert result.exit_code == 0, result.fault
    return result.stdout.decode()


@pytest.fixture(scope="module")
def unoptimised(tmp_path_factory):
    """What a program prints on the host, from GCC at -O0."""

    @cache
    def run(source):
        path = tmp_path_factory.mktemp("gcc") / "a.out"
        subprocess.run([tool("gcc"), "-xc", "-", "-o", path], input=source.encode(), check=True)
        return subprocess.check_output([path], text=True)

    return run


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("target", TARGETS)
def test_every_overlap_gives_the_unoptimised_result(target, method, unoptimised, tmp_path):
    source = program(LOOPS)
    compiled = build(source, target, method)
    assert versioned(compiled) >= {f"f{number}" for number in range(len(LOOPS))}
    assert output(compiled) == unoptimised(source)
    if target == "loongson":
        (path := tmp_path / "loops").write_bytes(compiled.elf)
        path.chmod(0o700)
        assert subprocess.check_output([*qemu(), path], text=True) == unoptimised(source)


@pytest.mark.parametrize("method", METHODS)
def test_only_the_modular_checks_survive_shared_pages(method, unoptimised):
    source = program(LOOPS, shared=True)
    assert (output(build(source, method=method)) == unoptimised(source)) == (method != "range")


def test_loads_really_pass_the_stores_of_all_n_iterations(unoptimised, monkeypatch):
    """So a check for one iteration fewer gives wrong results."""
    source, real = program(LOOPS[:2]) + "/* not remembered */", guards.Guard.__init__
    monkeypatch.setattr(guards.Guard, "__init__", lambda g, p, m, n, d: real(g, p, m, n - 1, d))
    found, right = output(build(source)).splitlines(), unoptimised(source).splitlines()
    assert found[0] != right[0] and found[1] != right[1]


@pytest.mark.parametrize("seed", range(4))
def test_random_loops(seed, unoptimised):
    source, method = program(random_loops(seed, 12), shared=seed == 1), METHODS[seed]
    options = {"opt": 2 + seed % 2, "unroll_factor": ["4", "4", "8", "2"][seed]}
    options["alias_modulus"] = "none" if seed == 2 else "4096"
    compiled = build(source, TARGETS[seed // 2], method, **options)
    assert len(versioned(compiled)) >= 3
    assert output(compiled) == unoptimised(source)


def test_nothing_is_read_that_the_original_would_not_read():
    source = """
    #include <sys/mman.h>
    #include <unistd.h>
    __attribute__((noinline)) void up(int *a, int *b, int n)
    { for (int i = 0; i < n; i++) a[i] = b[i] + *b; }
    __attribute__((noinline)) void down(int *a, int *b, int n) { while (n--) a[n] = b[n] + 1; }
    int main(void) {
        char *all = mmap(0, 3 * 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        munmap(all, 8192), munmap(all + 2 * 8192, 8192);
        int *page = (int *)(all + 8192);
        for (int n = 0; n < 14; n++)
            up(page + 500, page + 2048 - n, n), down(page + 500, page, n);
        write(1, "done", 4);
        return page[2048];
    }"""
    compiled = build(source)
    result = compiled.run(timing=False)
    assert versioned(compiled) == {"up", "down"}
    assert result.stdout == b"done" and result.fault


SPEEDY = {
    "copy": "for (int i = 0; i < n * n; i++) a[i] = b[i];",
    "stencil": "for (int i = 1; i < n * n - 1; i++) a[i] = b[i - 1] + b[i] + b[i + 1];",
    "rows": "for (int y = 0; y < n; y++) for (int x = 0; x < n; x++) a[y * n + x] = b[y * n + x];",
    "plate": "for (int y = 1; y < n - 1; y++) for (int x = y * n + 1; x < y * n + n - 1; x++)"
    " a[x] = b[x - 1] + b[x + 1] + b[x - n] + b[x + n];",
}


@pytest.mark.parametrize("name", SPEEDY)
@pytest.mark.parametrize(("target", "type"), [("sw64", "int"), ("loongson", "double")])
def test_an_in_order_machine_gains_a_fifth(name, target, type):
    source = f"""{type} x[900], y[900];
    __attribute__((noinline)) void f({type} *a, {type} *b, int n) {{ {SPEEDY[name]} }}
    int main(void) {{ for (int i = 0; i < 20; i++) f(x, y, 30); }}"""
    off, on = (build(source, target, m).run("inorder4").cycles for m in ("off", "pairwise"))
    assert off >= 1.2 * on


def said(body, kind, parameters="float *a, float *b, int *k", **options):
    source = f"float g;\nvoid f({parameters}, int n) {{\n{body}\n}}\nint main(void) {{}}"
    compiled = build(source, **{"strict_aliasing": True} | options)
    return [(r.origin.line, r.message) for r in remarks(compiled, kind)]


def test_remarks_give_the_equation_at_the_line_of_the_load():
    loop, pair = said(f"{UP}\na[i] = b[i] + b[i + 1];", "applied")
    assert loop[0] == 3 and "a check of 3 operations" in loop[1]
    equation = "with d = (b - a) mod 4096, [d, d + 7] must miss [-12, -1]; so d must be in 0..4076"
    assert pair == (4, f"checked at run time: {equation}")


def test_pairs_that_are_proved_apart_are_left_out():
    assert len(said(f"{UP} a[i] = a[i + 1] + k[i] * g + b[i];", "applied")) == 2


def test_a_pair_that_gains_nothing_is_left_out():
    body = f"{UP} {{ float x = b[i] / 3; k[i] = k[n + i]; a[i] = x; }}"
    assert said(body, "applied")
    assert said(body, "missed") == [(3, "this load is not checked: moving it would gain nothing")]


@pytest.mark.parametrize(
    ("body", "options", "reason"),
    [
        (f"{UP} a[i] = b[i];", {"tune": "sw3231"}, "cycles on sw3231 as it is"),
        (f"{UP} a[i] = k[i];", {}, "proved independent"),
        (
            f"{UP} a[i] = -b[i];",
            {"parameters": "float *restrict a, float *b"},
            "proved independent",
        ),
        (f"{UP} a[i + 2] = a[i] + 1;", {}, "do read what was just stored"),
        (f"{UP} a[k[i]] = b[i];", {}, "constant step"),
        (f"{UP} if (k[i]) a[i] = b[i];", {}, "its body branches"),
        (f"{UP} a[i] = b[i] + 1;", {"rotate_loops": False}, "ends in its test"),
        (f"{UP} a[i] = ((volatile float *)b)[i];", {}, "volatile"),
        (f"{UP} a[i] = b[i], f(a, b, k, i);", {}, "makes a call"),
        ("while ((*a++ = *b++));", {}, "cannot be counted"),
        ("for (int i = 0; i < 2000; i++) a[i] = b[2 * i];", {}, "could never pass"),
    ],
)
def test_it_says_why_it_declines(body, options, reason):
    assert reason in said(body, "missed", **options)[-1][1]
    assert not said(body, "applied", **options)


def test_proofs_let_loads_move_with_no_check():
    source = """float x[900], y[900];
    __attribute__((noinline)) void f(float *%s a, float *b, int n) { %s a[i] = b[i] + 1; }
    int main(void) { for (int i = 0; i < 20; i++) f(x, y, 900); }"""
    plain, apart = (build(source % (word, UP), method="off") for word in ("", "restrict"))
    assert plain.run("inorder4").cycles > 2 * apart.run("inorder4").cycles


def test_compiling_does_not_import_sympy():
    code = (
        f"import sys, isalab; p = isalab.compile({program(LOOPS[:1])!r}, runtime_alias='exact');"
        "assert 'must miss' in str(p.remarks) and 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)

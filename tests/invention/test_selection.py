"""Own instructions are selected, and programs that use them print what the host GCC's builds do."""

import random
import re
from pathlib import Path

import pytest

import isalab
from isalab import targets
from isalab.rtl import parser
from tests.invention.menu import MENU, everything, instruction, program
from tests.rtl import generators
from tests.runtime.harness import on_host

each_target = pytest.mark.parametrize("target", targets.NAMES)
KERNELS = Path(__file__).parents[2] / "kernels"


@pytest.fixture
def agrees(tmp_path):
    def check(source, target, opt=2, **options):
        (file := tmp_path / "main.c").write_text(source)
        status, expected = on_host(file)
        built = isalab.compile(source, target, opt, verify=True, **options)
        result = built.run(timing=False, max_instructions=10**8)
        assert (result.stdout.splitlines(), result.exit_code) == (expected.splitlines(), status)
        return built

    return check


def mnemonics(built, function):
    body = re.search(rf"^{function}:\n(.*?)\.size", str(built.assembly), re.DOTALL | re.MULTILINE)
    return [line.split()[0] for line in body[1].splitlines() if line.strip()]


@each_target
def test_each_is_selected_where_it_should_be(agrees, target):
    built = agrees(program([(name, body) for name, _, body in MENU]), everything(target))
    assert [name for name, *_ in MENU if name not in mnemonics(built, f"case_{name}")] == []


@each_target
def test_the_rtl_parser_takes_them(target):
    source = program([(name, body) for name, _, body in MENU])
    built = isalab.compile(source, everything(target))
    text = str(built.stages["expand"])
    functions = parser.parse(text, built.compilation.settings.backend())
    read = {insn.row.mnemonic for fn in functions for insn in fn.insns() if insn.row.is_own}
    assert read == {name for name, *_ in MENU}


def test_the_rtl_interpreter_takes_them():
    source = """long t[4] = {3, 9, 4, 7};
        int main(int n) { long x = t[n] * t[n + 1] + t[n + 2];
        return x < t[0] * 16 + n ? x : 0; }"""
    verdict = isalab.blame(source, target := everything("sw64"))
    assert verdict.stage is None and {it.exit_code for it in verdict.outcomes.values()} == {43}
    assert {"ldx", "mad"} <= set(mnemonics(isalab.compile(source, target), "main"))


@pytest.mark.parametrize(
    ("kind", "target", "opt"),
    [("expressions", "sw64", 2), ("expressions", "loongson", 1), ("floats", "sw64", 2)],
)
def test_generated_programs(agrees, kind, target, opt):
    built = agrees(getattr(generators, kind)(7, 40), everything(target), opt)
    assert any(remark.pass_name == "own-instruction" for remark in built.remarks)


def random_tree(choose, depth):
    """One expression as a meaning and as C."""
    if not depth:
        return choose.choice([("x", "(word)a"), ("y", "(word)b"), ("z", "(word)c")])
    (m, c), (m2, c2) = random_tree(choose, depth - 1), random_tree(choose, choose.randrange(depth))
    sign, n = choose.choice("+-*&|^"), choose.choice([1, 3, 5, 17, 31, 32, 40])
    meaning, text = choose.choice([
        *[(f"{m} {sign} {m2}", f"{c} {sign} {c2}")] * 5,
        (f"{m} {sign} {n}", f"{c} {sign} {n}"),
        (f"{m} << {n}", f"{c} << {n}"),
        (f"{m} >> {n}", f"{c} >> {n}"),
        (f"{m} << {m2}", f"{c} << ({c2} & 63)"),
        (f"ashiftrt({m}, {n})", f"(word)((long){c} >> {n})"),
        (f"~{m}", f"~{c}"),
        (f"sext32({m})", f"(word)(int){c}"),
        (f"zext32({m})", f"(word)(unsigned){c}"),
        (f"sext8({m})", f"(word)(signed char){c}"),
        (f"ltu({m}, {m2})", f"(word)({c} < {c2})"),
        (f"max({m}, {m2})", f"((long){c} > (long){c2} ? {c} : {c2})"),
    ])  # fmt: skip
    return f"({meaning})", f"({text})"


def random_case(target, seed, count=16):
    choose, rows, cases = random.Random(seed), [], []
    for n in range(count):
        meaning, text = random_tree(choose, choose.choice([2, 2, 3]))
        rows.append(instruction(target, f"op{n}", f"d = {meaning}"))
        inputs = [
            f'"r"({c})'
            for m, c in zip("xyz", "abc", strict=True)
            if re.search(rf"\b{m}\b", meaning)
        ]
        places = ",".join(f"%{index}" for index in range(len(inputs) + 1))
        by_hand = f'word r; __asm__("op{n} {places}" : "=r"(r) : {",".join(inputs)}); return r;'
        cases += [(f"c{n}", f"return {text};"), (f"asm{n}", f"EITHER(({{ {by_hand} }}), {text});")]
    either = "#ifndef OWN\n#define EITHER(a, b) return b\n#else\n#define EITHER(a, b) a\n#endif\n"
    return isalab.extend(target, *rows), either + program(cases)


@each_target
@pytest.mark.parametrize("seed", [1, 2])
def test_random_meanings_in_c_and_in_inline_assembly(agrees, target, seed):
    extended, source = random_case(target, seed)
    built = agrees(source, extended, defines={"OWN": 1})
    selected = [n for n in range(16) if any(m[:2] == "op" for m in mnemonics(built, f"case_c{n}"))]
    assert len(selected) >= 10  # the compiler simplifies some, such as ~~x, to something else


def random_loops(seed, count=12):
    choose, cases = random.Random(seed), []
    for n in range(count):
        types = [choose.choice(["unsigned char", "short", "unsigned", "word"])] * 3
        types[2] = choose.choice([types[0], types[0], "unsigned"])
        pointers = "".join(
            f"{type} *{name} = ({type} *)store{size} + 20 + ({at} & 7);"
            for type, name, at in zip(types, "pqr", "abc", strict=True)
            for size in [{"unsigned char": 1, "short": 2, "unsigned": 4, "word": 8}[type]]
        )
        loop = choose.choice(
            ["k = 0; k < (i & 15); k++", "k = i & 15; k >= 0; k--", "k = 1; k < 19; k += 3"]
        )
        one, other = (f"k + {choose.choice([0, 0, 1, -2])}" for _ in range(2))
        body = choose.choice([
            f"p[k] = (word)q[{one}] + r[{other}];",
            f"s += (word)p[{one}] * q[k] + k;",
            f"if (p[k] & 1) s += q[{one}]; else r[k] = s;",
            f"if (j & 1) s += p[k]; s += (word)q[k] + r[k] + r[{one}]; if (s % 9 == 1) break;",
            f"for (long m = 0; m < 3; m++) p[k + m] += (word)q[m] + r[{one}];",
        ])  # fmt: skip
        cases.append((f"loop{n}", f"{pointers} word s = a; long k; for ({loop}) {{ {body} }} "
                      "q[j & 7] = b; return s + p[3] + r[2];"))  # fmt: skip
    arrays = (
        "unsigned char store1[64]; short store2[64]; unsigned store4[64]; unsigned long store8[64];"
    )
    return arrays + program(cases)


def indexed(target, is_scaled):
    rows = []
    for size in 1, 2, 4, 8:
        place = f"mem{8 * size}[x + y * {size if is_scaled else 1}]"
        loaded = f"sext{8 * size}({place})" if size in (2, 4) else place
        rows.append(instruction(target, f"get{size}", f"d = {loaded}"))
        rows.append(instruction(target, f"put{size}", f"{place} = d"))
    return isalab.extend(target, *rows)


@pytest.mark.parametrize(
    ("target", "is_scaled"), [("sw64", True), ("sw64", False), ("loongson", True)]
)
def test_loops_step_fewer_pointers(agrees, target, is_scaled):
    source = random_loops(1)
    built = agrees(source, indexed(target, is_scaled))
    assert sum("spares the loop a pointer" in remark.message for remark in built.remarks) >= 8


def test_a_pointer_that_may_be_misaligned_leads_no_scaled_index(agrees):
    body = """char *at = (char *)longs + (i & 7); word s = 0;
        for (long k = 0; k < 40; k += 8) {
            if ((word)at % 8 == 0) s += *(long *)(at + k);
            s += *(long *)((char *)longs + k);
            __asm__ volatile("" : : "r"(at + k));
        } return s;"""
    agrees(program([("odd", body)]), indexed("sw64", is_scaled=True))


@pytest.mark.parametrize(("kernel", "target"), [("life", "sw64"), ("sparse", "loongson")])
def test_kernels_run_fewer_instructions(agrees, kernel, target):
    source = (KERNELS / f"{kernel}.c").read_text()
    assert (
        isalab.compare(
            isalab.compile(source, target), agrees(source, everything(target))
        ).instructions
        < 0
    )

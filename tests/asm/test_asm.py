"""Inline assembly and the vector built-ins, against GCC's builds of the same programs."""

import re
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import isalab
from isalab import cfront, driver, targets
from isalab.compiler import manager
from isalab.gimple.parser import parse_unit
from isalab.gimple.printer import print_unit
from isalab.rtl.parser import parse
from isalab.rtl.printer import print_function
from tests.references import cross, qemu
from tests.runtime.harness import each_target, execute

HERE = Path(__file__).parent
HEADER = targets.load("loongson").folder / "include" / "loongson-mmiintrin.h"
WRONG_IN_QEMU = re.compile(r"pm(in|ax)ub|psubus[bh]|packushb|pcmpgt.*|__vector.*")


@cache
def by_gcc(text):
    with TemporaryDirectory() as folder:
        source, program = Path(folder, "a.c"), Path(folder, "a.out")
        source.write_text(text)
        flags = ["-O1", "-static", "-march=loongson3a"]
        subprocess.run([cross("gcc"), *flags, source, "-o", program], check=True)
        status, output = execute([*qemu(), program], [], b"")
    assert status == 0
    return output.decode()


def output_of(text, target, opt, **options):
    result = isalab.compile(text, target, opt, verify=True, **options).run(timing=False)
    assert result.exit_code == 0
    return result.stdout.decode()


@each_target
@pytest.mark.parametrize("opt", [0, 1, 3])
@pytest.mark.parametrize("name", ["operands.c", "vectors.c"])
def test_prints_what_gcc_does(name, opt, target):
    text = (HERE / name).read_text()
    assert output_of(text, target, opt) == by_gcc(text)


def test_the_passes_that_copy_code_keep_it_right():
    text = (HERE / "operands.c").read_text()
    options = dict.fromkeys(["superblocks", "unroll", "peel", "expand_targets", "place"], True)
    assert output_of(text, "loongson", 2, **options) == by_gcc(text)


def every_built_in():
    """Calls of all that the header declares. GCC checks their types against its own header's."""
    text, calls = HEADER.read_text(), []
    for result, name, type in re.findall(r"^__MMI\((\w+), (\w+), (\w+)", text, re.M):
        calls.append((result, name, f"({type})a, ({type})b"))
    for type, name in re.findall(r"^__MMI_BY\((\w+), (\w+)", text, re.M):
        calls.append((type, name, f"({type})a, b & {3 if 'pextrh' in name else 31}"))
    for result, name, types in re.findall(r"^(\w+) (\w+)\((.*?)\) __AS", text, re.M):
        values = (f"({type}){value}" for type, value in zip(types.split(", "), "abc", strict=False))
        calls.append((result, name, ", ".join(values)))
    return [call for call in calls if not WRONG_IN_QEMU.fullmatch(call[1])]


def test_the_built_ins_equal_gcc_s():
    calls = every_built_in()
    body = "".join(
        f"{{ {result} r = {name}({arguments}); h[{n}] = 31 * h[{n}] + (uint64_t)r; }}\n"
        for n, (result, name, arguments) in enumerate(calls)
    )
    text = f"""#include <loongson.h>
        #include <stdio.h>
        uint64_t h[{len(calls)}], a = 1, b, c;
        int main(void) {{
            for (int i = 0; i < 50; i++) {{
                c = b, b = a, a = a * 6364136223846793005u + 1442695040888963407u;
                if (i % 5 == 0) b = a ^ 1UL << i;
                {body}
            }}
            for (int n = 0; n < {len(calls)}; n++) printf("%lx\\n", h[n]);
            uint16x4_t v = __builtin_loongson_paddh_u((uint16x4_t)a, (uint16x4_t){{1, 2, 3, 4}});
            printf("%lx\\n", (uint64_t)__builtin_loongson_pshufh_u(v, 0x1b));
        }}"""
    assert len(calls) > 80
    assert output_of(text, "loongson", 2).split() == by_gcc(text).split()


def test_the_header_has_all_of_gcc_s_names():
    found = subprocess.check_output([cross("gcc"), f"-print-file-name=include/{HEADER.name}"])
    theirs = Path(found.decode().strip()).read_text()
    names = re.findall(r"^(\w+) \(", theirs, re.M) + re.findall(r"__builtin_loongson_\w+", theirs)
    assert len(names) > 180
    assert set(names) <= set(re.findall(r"\w+", HEADER.read_text()))


def test_vectors_stay_in_floating_registers_through_a_loop():
    text = """#include <loongson.h>
        int total(const uint16x4_t *p, long n) {
            uint16x4_t sum = {0};
            do sum = paddush(sum, psrlh_u(*p++, 2) & (uint16x4_t){63, 63, 63, 63}); while (--n);
            return sum[0] + sum[3];
        }
        int main(void) {}"""
    lines = isalab.compile(text, "loongson").assembly.lines
    first = next(n for n, line in enumerate(lines) if line.text.startswith(".Ltotal"))
    last = next(n for n, line in enumerate(lines) if line.text.startswith("\tbne"))
    loop = {line.text.split()[0]: line.origin for line in lines[first + 1 : last + 2]}
    assert loop.keys() == {"ldc1", "psrlh", "and", "paddush", "daddiu", "bne"}
    assert loop["paddush"][:2] == ("main.c", 4)


@pytest.mark.parametrize(("qualifier", "count"), [("", 1), ("volatile", 3)])
def test_only_assembly_that_is_not_volatile_is_shared_or_dropped(qualifier, count):
    step = f'asm {qualifier}("ctpop %1,%0; nop" : "=r"({{}}) : "r"(n));'
    text = f"int main(int n) {{ long a, b, c; {''.join(map(step.format, 'abc'))} return a + b; }}"
    program = isalab.compile(text, "sw64")
    assert str(program.assembly).count("ctpop") == count
    assert program.run(timing=False).exit_code == 2


def test_a_fault_names_the_line_of_the_asm():
    text = 'int main(void) {\n  asm volatile("nop\\n ld $2,0(%0)" :: "r"(8L) : "$2");\n}'
    assert isalab.compile(text, "loongson").run(timing=False).fault.origin[:2] == ("main.c", 2)


def test_assembly_may_name_what_is_marked_used():
    text = """#define USED __attribute__((used, noinline)) static
        USED int cell = 1;
        USED int only_there(void) { return 30; }
        USED int twice(int x) { return 2 * x; }
        int main(void) {
            asm volatile("jal only_there; move $4,$2; jal twice; sw $2,cell"
                         ::: "$2", "$3", "$4", "$31", "memory");
            return cell + twice(1);
        }"""
    assert isalab.compile(text, "loongson").run(timing=False).exit_code == 62


def test_blame_passes_over_a_barrier_and_refuses_instructions():
    text = 'int main(int n) { long m; asm volatile("" : "=r"(m) : "0"(n)); return m + 4; }'
    assert "agree: exit status 5" in str(isalab.blame(text))
    with pytest.raises(isalab.CompileError, match=r"main.c:1:.*cannot be interpreted"):
        isalab.blame(text.replace('""', '"nop"'))


def test_both_irs_print_and_read_back():
    settings, record = driver.configure("loongson"), manager.Record(False)
    unit = cfront.translate("a.c", (HERE / "operands.c").read_text(), settings.environment()).unit
    list(manager.optimise(unit, settings.options, record))

    def text_of(lines):
        return "\n".join(line.text for line in lines)

    printed = text_of(print_unit(unit))
    assert "__asm__" in printed
    assert text_of(print_unit(parse_unit(printed))) == printed
    for source in unit.functions.values():
        _, fn = next(manager.generate(source, settings.backend(), settings.options, record))
        (twin,) = parse(text_of(print_function(fn)), settings.backend())
        assert [insn.row for insn in twin.insns()] == [insn.row for insn in fn.insns()]


MANY = ", ".join(f'"=r"(v[{n}])' for n in range(29))


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ('asm("frobnicate %0" : "=r"(x));', "no instruction 'frobnicate'"),
        (
            'asm volatile("nop\\n daddiu %0,%0,99999" : "+r"(x));',
            "in the assembly 'daddiu .* range",
        ),
        ('asm volatile("b 7f");', "7"),
        ('asm volatile("jal nowhere");', "undefined reference to 'nowhere'"),
        ('asm("move %0,%2" : "=r"(x) : "r"(x));', "no operand %2"),
        ('asm("move %0,%[b]" : [a] "=r"(x));', "no operand is named 'b'"),
        ('asm("lui %0,%hi(x)" : "=r"(x));', "write '%%'"),
        ('asm("" : "r"(x));', "must have one of '=' and"),
        ('asm("" :: "=r"(x));', "cannot have '='"),
        ('asm("" : "=r"(x + 1));', "lvalue"),
        ('asm("" :: "m"(x + 1));', "lvalue"),
        ('asm("" :: "0"(x));', "not a write-only output"),
        ('asm("" :: "i"(x));', "is not a constant"),
        ('asm("" :: "I"(40000));', "is not a constant in its range"),
        ('asm volatile("" : "=i"(x));', "does not allow a register"),
        ('asm volatile("" : "=l"(x));', "constraint 'l' is not supported"),
        ('asm("nop # %D0" :: "r"(x));', "modifier '%D' is not supported"),
        ('register int a asm("$4") = 1, b asm("$4") = 2; asm("" :: "r"(a), "r"(b));', "both"),
        ('asm("" ::: "eax");', "no register 'eax'"),
        ('asm("" ::: "$sp");', "reserved"),
        (f'long v[29]; asm volatile("" : {MANY});', "needs more int registers"),
        ('struct { int a[9]; } s; asm("" :: "r"(s));', "cannot be in a register"),
        ('asm goto("" :::: out); out:;', "'asm goto' is not supported"),
        ('static int y asm("z");', "'asm' name for a symbol is not supported"),
        ("float v __attribute__((vector_size(8)));", "8 bytes of integers is not supported"),
        ("int v __attribute__((vector_size(8))); if (v) ;", "condition"),
        ("int v __attribute__((vector_size(8))); v = x;", "incompatible"),
        ("int v __attribute__((vector_size(8))); v = v + 1.5;", "invalid operands"),
        ("int v __attribute__((vector_size(8))); x = v[2];", "outside"),
    ],
)
def test_errors_name_the_c_line(statement, message):
    with pytest.raises(isalab.CompileError, match=rf"main.c:2:\d+: error: .*{message}") as caught:
        isalab.compile(f"int main(int x) {{\n  {statement}\n  return x; }}", "loongson")
    assert caught.value.diagnostic.source_line.strip() == statement

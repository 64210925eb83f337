"""The public Python interface."""

import io
import itertools
import os

import pytest

import isalab
from isalab import compiler
from isalab.options import REGISTRY
from tests.runtime.harness import each_target

SQUARES = """#include <stdio.h>
long a[900];
static int square(int n) { return n * n; }
void fill(long *to, int n) {
    for (int i = 0; i < n; i++) to[square(i)] = i;
}
int main(int argc, char **argv) {
    fill(a, 29 + argc);
    printf("%ld %s %c\\n", a[841], argv[argc - 1], getchar());
    return 4;
}
"""


def status(source, **options):
    return isalab.compile(source, **options).run(timing=False).exit_code


@each_target
def test_compile_and_run(target):
    program = isalab.compile(SQUARES, target=target, opt=2, scaled_address=False)
    result = program.run(args=[], stdin=b"x")
    assert (result.stdout, result.exit_code) == (b"29 program x\n", 4)
    assert result.cycles > result.instructions / 4 > 0
    assert program.run(args=[], stdin=b"x").cycles == result.cycles
    assert program.elf.startswith(b"\x7fELF")


def test_every_kind_of_source(tmp_path):
    files = {"a.c": "int f(void); int main(void) { return f(); }", "b.c": "int f() { return 7; }"}
    for name, text in {**files, "both.c": "".join(files.values())}.items():
        (tmp_path / name).write_text(text)
    paths = [tmp_path / name for name in files]
    sources = ["".join(files.values()), files, tmp_path / "both.c", paths, list(map(str, paths))]
    assert list(map(status, sources)) == [7] * 5
    (tmp_path / "out").write_bytes(isalab.compile(files, "loongson").elf)
    assert isalab.load(tmp_path / "out").run().exit_code == 7


@each_target
@pytest.mark.parametrize("opt", [0, 2])
def test_stages(target, opt):
    program = isalab.compile(SQUARES, target, opt)
    always = ["gimple", "ssa", "expand", "final"]
    assert [name for name in program.stages if name in always] == always
    assert ("inline" in program.stages) == (opt > 0)
    assert str(program.stages["final"]) == str(program.assembly)
    for stage in program.stages.values():
        assert "fill" in str(stage) and "fill" in stage._repr_html_()
        assert any(line.origin.line == 5 for line in stage.lines)


def test_text_stays_text_in_html():
    program = isalab.compile({"<b>.c": 'int puts(); int main(void) { puts("<b>"); }'})
    shown = [*program.stages.values(), program.remarks, program.run()]
    assert not any("<b>.c" in each._repr_html_() or '"<b>' in each._repr_html_() for each in shown)


def test_remarks():
    remarks = isalab.compile(SQUARES).remarks
    assert any((r.pass_name, r.kind, r.origin.line) == ("inline", "applied", 5) for r in remarks)


def test_the_steps_of_the_address_check():
    def verdicts(is_on):
        program = isalab.compile(SQUARES, scaled_address=is_on)
        assert ("s8addl" in program.assembly) == is_on
        remark = next(r for r in program.remarks if r.function == "fill" and r.steps)
        assert remark.origin.line == 5 and "(mult" in remark.steps[0].subject
        return remark.kind, " ".join(step.verdict for step in remark.steps)

    (on, matched), (off, split) = verdicts(True), verdicts(False)
    assert (on, off) == ("applied", "missed")
    assert "multiply-add" in matched and "split" in split


def test_compare():
    slow, fast = (isalab.compile(SQUARES, opt=opt).run() for opt in (0, 2))
    assert f"{slow.cycles:,}" in isalab.compare(slow, fast)._repr_html_()


@pytest.mark.parametrize(
    ("source", "keywords", "message"),
    [
        ("int main(void) { return x; }", {}, "main.c:1:25: error:"),
        (SQUARES, {"target": "sw46"}, "unknown target"),
        (SQUARES, {"opt": "2"}, "0, 1, 2 or 3"),
        (SQUARES, {"scaled_adress": False}, "did you mean 'scaled-address'"),
        (SQUARES, {"scaled_address": "no"}, "True or False"),
        (["missing.c"], {}, "missing.c: error: No such file"),
        ([], {}, "no C or assembly file"),
        ("hello.c", {}, r"Path\('hello.c'\)"),
    ],
)
def test_mistakes(source, keywords, message):
    with pytest.raises(isalab.InputError, match=message):
        isalab.compile(source, **keywords)


def test_a_changed_header_is_noticed(tmp_path):
    source, header = tmp_path / "a.c", tmp_path / "n.h"
    source.write_text('#include "n.h"\nint main(void) { return N; }')
    for n in 1, 2, 1:
        header.write_text(f"#define N {n}")
        os.utime(header, (0, 0))  # neither its size nor its time gives it away
        assert status(source) == status({"a.c": source.read_text(), "n.h": header.read_text()}) == n
    header.unlink()
    with pytest.raises(isalab.CompileError):
        isalab.compile(source)


def test_a_header_that_newly_hides_another_is_noticed(tmp_path):
    source, folder = tmp_path / "a.c", tmp_path / "include"
    source.write_text('#include "n.h"\nint main(void) { return N; }')
    folder.mkdir()
    for n, header in enumerate([folder / "n.h", tmp_path / "n.h"]):
        header.write_text(f"#define N {n}")
        assert status(source, includes=[folder]) == n


def test_changed_macros_and_callees_are_noticed():
    source = "static int f(void) { return N; } const int k = N; int main(void) { return f() + k; }"
    for opt, n in itertools.product([0, 2], [1, 2]):
        assert status(source, opt=opt, defines={"N": n}) == 2 * n


@each_target
def test_remembered_results_equal_fresh_ones(target):
    def everything(options):
        program = isalab.compile(SQUARES, target, **options)
        return program.elf, program.remarks, program.stages

    flips = [{o.name: not o.defaults[2]} for o in REGISTRY.values() if type(o.defaults[2]) is bool]
    changes = [*flips, {"inline_limit": 0}, {"tune": "inorder4"}, {"opt": 0}, {"opt": 3}]
    changes += [{"arch": "mips64"}] * (target == "loongson")
    everything({})
    remembered = [everything(options) for options in changes]
    for options, result in zip(changes, remembered, strict=True):
        compiler.forget()
        assert everything(options) == result, options


@pytest.mark.parametrize("opt", [0, 2])
def test_a_fault_s_stack_has_the_functions_that_were_inlined(opt):
    source = """int *volatile nowhere;
        static int get(int *p) { return *p; }
        static int twice(int *p) { return 2 * get(p); }
        int main(void) { return twice(nowhere) + 1; }"""
    stack = isalab.compile(source, opt=opt).run(timing=False).fault.stack
    places = [(frame.function, frame.origin.line) for frame in stack]
    assert places == [("get", 2), ("twice", 3), ("main", 4)]


def test_a_tree_that_is_lowered_again_gives_the_same_code_and_warnings():
    source = "int f(int i) { int a[40] = {%s}; if (i) return a[i]; } int main(void) { f(1); }"
    source %= ", ".join(map(str, range(1, 41)))
    first, again = isalab.compile(source), isalab.compile(source, fold=False)
    compiler.forget()
    fresh = isalab.compile(source, fold=False)
    assert str(again.assembly) == str(fresh.assembly)
    assert first.warnings == again.warnings != []


@pytest.mark.parametrize("target", ["sw64", "loongson"])
@pytest.mark.parametrize(
    "own",
    ["static int memset = 3, memcpy;", "static int memcpy; static int memset() { return 3; }"],
)
def test_a_static_name_does_not_catch_the_compilers_own_calls(own, target):
    three = "memset()" if "()" in own else "memset"
    source = f"""{own}
        struct big {{ long part[500]; }} from = {{.part[499] = 4}}, to;
        long row[500] = {{[250] = 9}};
        int main(int argc) {{
            for (int i = 0; i < 500 * argc; i++) row[i] = 0;
            struct big zero = {{0}};
            to = from, memcpy++;
            return to.part[499] + zero.part[argc] + row[250] + memcpy + {three};
        }}"""
    assert isalab.compile(source, target).run().exit_code == 8


def test_programs_that_are_compared_read_the_same_stream():
    program = isalab.compile("#include <stdio.h>\nint main(void) { while (getchar() != EOF); }")
    change = isalab.compare(program, program, stdin=io.BytesIO(b"x" * 1000))
    assert change.cycles == 0 and change.after.instructions > 1000
    with pytest.raises(isalab.InputError, match="give programs or runs"):
        isalab.compare("int main(void) {}", program)


@pytest.mark.parametrize("target", ["sw64", "loongson"])
@pytest.mark.parametrize(
    ("header", "call"),
    [
        ("double round(double x)", "round(5.5)"),
        ("double sqrt(double x)", "sqrt(36)"),
        ("double hypot(double x, double y)", "hypot(3, 4)"),
        ("int abs(int x)", "abs(-6)"),
        ("unsigned long strlen(const char *x)", 'strlen("simple")'),
    ],
)
def test_a_library_function_that_another_file_defines_is_called(header, call, target):
    main = f"{header}; int main(void) {{ return {call}; }}"
    files = {"main.c": main, "own.c": header + " { return 77; }"}
    assert isalab.compile(files, target).run().exit_code == 77
    assert isalab.compile(files | {"own.c": "int other;"}, target).run().exit_code in (5, 6)


def test_a_strlen_in_assembly_is_called():
    main = '#include <string.h>\nint main(void) { return strlen("simple"); }'
    files = {"main.c": main, "own.s": ".globl strlen\nstrlen: ldi $0,77\n ret\n"}
    assert isalab.compile(files).run().exit_code == 77

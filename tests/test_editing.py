"""Any stage's text can be changed, and the compiler goes on from there."""

import os
import random

import pytest

import isalab
from isalab.diagnostics import CompileError
from isalab.gimple.ir import Assign, Const
from isalab.gimple.rewrite import rewrite
from isalab.paths import KERNELS
from isalab.ui.theme import parts_of
from isalab.ui.work import Work

SOURCE = """#include <stdio.h>
static int calls;
__attribute__((noinline)) static int scale(int x) {
    return x + 77;
}
int main(int n, char **v) {
    int a = scale(n);
    int b = scale(n);
    printf("%d %d\\n", a + b, calls);
}
"""
FILES = {
    "main.c": '#include "b.h"\n'
    + "__attribute__((noinline)) static int f(int x) { return x + 11; }\n"
    "int main(int n, char **v) { return f(n) + other(n) + third(); }",
    "b.h": "int other(int), third(void);",
    "data.c": "int table_1[2] = {0, 100};",
    "b.c": "extern int table_1[];"
    "__attribute__((noinline)) static int f(int x) { return x + 22; }\n"
    "int other(int n) { return f(n) + table_1[n]; }",
    "c.s": ".globl third\nthird:\n\tldi $0,33($31)\n\tret $31,($26),1\n",
}
# Each kernel takes every so many stages, starting at its own. ISALAB_STRIDE=1 tries them all.
STRIDE = int(os.environ.get("ISALAB_STRIDE", 23))
PATHS = sorted(KERNELS.glob("*.c"))


def changed(program, stage, old, new):
    text = str(program.stages[stage])
    assert old in text
    return program.edit(stage, text.replace(old, new, 1))


def outcome(program):
    result = program.run(timing=False)
    return result.stdout, result.exit_code


def assert_unchanged(program, stages):
    seen = {program.executable.digest: None}
    for stage in stages:
        same = program.edit(stage, program.stages[stage])
        if same.executable.digest not in seen:
            seen[same.executable.digest] = None
            assert outcome(same) == outcome(program), stage


@pytest.mark.parametrize("number", range(len(PATHS)), ids=[path.stem for path in PATHS])
def test_the_unedited_stages_of_a_kernel(number):
    program = isalab.compile(PATHS[number], ["sw64", "loongson"][number % 2])
    assert_unchanged(program, list(program.stages)[number % STRIDE :: STRIDE])


@pytest.mark.parametrize("target", ["sw64", "loongson"])
def test_what_a_dump_might_have_left_out(target):
    source = r"""#include <stdio.h>
    __attribute__((used)) static int kept = 5;
    __asm__(".data\n.globl outer\n.balign 8\nouter: .8byte kept\n.text");
    extern int *outer;
    static int up(int x) { return x + 1; }
    int (*volatile by)(int) = up;
    int main() { int s = 0; for (int i = 0; i < 99; i++) s = s < 0 ? puts("no") : by(s);
                 return s + *outer; }"""
    plain = isalab.compile(source, target)
    profile = isalab.record_profile(plain, plain.run())
    program = isalab.compile(source, target, profile=profile, place=True, inline_hot=True)
    assert outcome(program) == (b"", 104) and ".cold" in program.assembly
    for stage in "gimple", "interprocedural", "expand", "place", "align", "final":
        same = program.edit(stage, program.stages[stage])
        assert same.stages[stage].lines == program.stages[stage].lines
        assert same.run().cycles == program.run().cycles, stage


@pytest.mark.parametrize(
    ("stage", "old", "new"),
    [
        ("gimple", "+ 77", "+ 5"),
        ("fold2", "+ 77", "+ 5"),
        ("expand", ",77,", ",5,"),  # in the braces alone
        ("regalloc", ",77,", ",5,"),
        ("final", ",77,", ",5,"),
    ],
)
def test_a_change_takes_effect_and_keeps_its_line(stage, old, new):
    program = isalab.compile(SOURCE)
    edited = changed(program, stage, old, new)
    assert edited.run().stdout == b"12 0\n" and program.run().stdout == b"156 0\n"
    assert list(edited.stages) == list(program.stages)
    earlier = list(program.stages)[: list(program.stages).index(stage)]
    assert all(edited.stages[name].lines == program.stages[name].lines for name in earlier)
    assert [o for _, o in edited.assembly.lines] == [o for _, o in program.assembly.lines]
    assert sorted(edited.remarks) == sorted(program.remarks)
    assert ("main.c", 4) in edited.run().by_line()
    assert isalab.compare(program, edited).after.stdout == b"12 0\n"
    if stage != "final":
        assert ",5," in str(edited.functions("final")["scale"])


@pytest.mark.parametrize(("stage", "old"), [("fold", " 77"), ("cse", ",77"), ("final", ",77")])
def test_the_views_take_an_edited_program(stage, old, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = isalab.compile(SOURCE)
    edited = changed(program, stage, old, old[:2])
    result = edited.run()
    views = [isalab.pipeline(result), isalab.caches(result), isalab.edit(edited, "final")]
    for work in (part for part in parts_of(views) if isinstance(part, Work)):
        work.wait()
    assert ",7," in views[-1].text and views[-1].result.stdout == b"16 0\n"


def test_a_fault_in_edited_code_names_its_c_line():
    edited = changed(isalab.compile(SOURCE), "fold", "x_1 + 77", "MEM[8B]")
    assert edited.run().fault.origin[:2] == ("main.c", 4)


def test_new_and_moved_lines_get_origins():
    program = isalab.compile("int main(int n) {\nint a = n + 1;\nint b = n * 3;\nreturn a - b; }")
    lines = str(program.stages["ssa"]).splitlines()
    add, product = (next(x for x in lines if sign in x) for sign in (" + ", " * "))
    at = lines.index(add)
    lines.remove(product)
    lines[at:at] = ["int u_90, w_91;", "u_90 = 1;", product, "w_91 = 2;"]
    origins = dict(program.edit("ssa", "\n".join(lines)).stages["ssa"].lines)
    assert [origins[x].line for x in (product, "  w_91 = 2;", add)] == [3, 3, 2]
    assert origins["  u_90 = 1;"].line == 3


def test_facts_that_an_edit_makes_false_are_not_used():
    """`scale` had no effects, so its two calls would have become one."""
    program = isalab.compile(SOURCE.replace("static int calls", "int calls"))
    count = "  int c_90, c_91;\n c_90 = calls;\n c_91 = c_90 + 1;\n calls = c_91;\n  return"
    assert changed(program, "interprocedural", "  return", count).run().stdout == b"156 2\n"


def test_several_files_and_an_edit_of_an_edit():
    program = isalab.compile(FILES)
    assert outcome(program) == (b"", 168)
    assert_unchanged(program, ["gimple", "licm", "expand", "frame", "final"])
    first = changed(program, "ssa", "+ 22", "+ 23")
    second = changed(first, "cse", ",11,", ",13,")
    third = changed(second, "final", "33($31)", "37($31)")
    assert [outcome(each)[1] for each in (first, second, third)] == [169, 171, 175]
    assert "37($31)" in third.sources["c.s"] and list(third.stages) == list(program.stages)
    assert outcome(changed(second, "fold", "+ 11", "+ 10"))[1] == 168
    with pytest.raises(CompileError, match=r"'// File b\.c' is missing"):
        changed(program, "ssa", "// File b.c", "")


def test_later_passes_of_the_user_s_run_and_are_checked():
    @isalab.gimple_pass(after="licm")
    def wrong(fn):
        for stmt in fn.statements():
            match stmt:
                case Assign("add", [x, Const(5)]):
                    rewrite(stmt, "copy", x)

    program = isalab.compile(SOURCE, passes=[wrong])
    assert program.run().stdout == b"156 0\n"
    with pytest.raises(isalab.InputError, match="'wrong', in the function 'scale', changes"):
        changed(program, "fold", "+ 77", "+ 5").run()
    assert changed(program, "wrong", "+ 77", "+ 5").run().stdout == b"12 0\n"


@pytest.mark.parametrize(
    ("stage", "old", "new", "caret", "message"),
    [
        ("ssa", "+ 77", "+ + 77", "+ 77", "expected a declared variable, a constant"),
        ("ssa", "+ 77", "+ y_9", "y_9", "not 'y_9'"),
        ("ssa", "_2 = x_1", "t_9 = x_1", "t_9", "not 't_9'; declare it"),
        ("ssa", "+ 77", "+ 77l", "_2", "in 'scale': wrong number or types"),
        ("ssa", "x_1 + 77", "_2 + 77", "_2", "no definition of _2 dominates"),
        ("ssa", "return _2;", "goto <bb 9>;", "9>", "<bb 9> to be a block"),
        ("ssa", "= scale (", "= scales (", "scales", "undefined reference to 'scales'"),
        ("ssa", ".LC0[7]", ".LC0[2]", '"%d', "do not fit"),
        ("expand", "{addw", "{adw", "adw", "no instruction 'adw'"),
        ("expand", ",77,", ",777,", "r9", "<lit: 0 to 255>"),
        ("expand", "(const_int 77)", "(const_int 5)", "(set", "disagrees with the braces"),
        ("regalloc", "{addw $16", "{addw r200", "(set", "none after 'regalloc'"),
        ("final", "addw", "adw", "adw", "adw"),
        ("final", ",77,", ",$99,", "$99", "$99"),
        ("final", ",printf", ",printg", "printg", "undefined reference to 'printg'"),
    ],
)
def test_an_error_is_placed_in_the_edited_text(stage, old, new, caret, message):
    program = isalab.compile(SOURCE)
    with pytest.raises(CompileError) as caught:
        changed(program, stage, old, new)
    fault = caught.value.diagnostic
    text = program.stages[stage]
    assert fault.origin[:2] == (f"<edited {stage}>", text[: text.index(old)].count("\n") + 1)
    assert message in fault.message and new in fault.source_line and "^" in str(fault)
    assert fault.source_line[fault.origin.column - 1 :].startswith(caret)


def test_refusals():
    program = isalab.compile(SOURCE)
    for stage, text, message in [
        ("flod", "", "did you mean 'fold'"),
        ("fold", None, "as a str"),
        ("fold", "", "undefined reference to 'main'"),
        ("expand", "", "undefined reference to 'main'"),
    ]:
        with pytest.raises(isalab.InputError, match=message):
            program.edit(stage, text)


@pytest.mark.parametrize("stage", ["gimple", "licm", "expand", "frame", "final"])
def test_damaged_text_is_compiled_or_refused_at_a_line(stage):
    source = """long t[9] = {3}; struct p { long a, b; } g;
        int main(int n) { struct p q = g; for (int i = 0; i < n; i++) q.a += t[i]; g = q;
                          switch (n) { case 1: return 3; case 7: return t[2] / n; } }"""
    program, chance = isalab.compile(source), random.Random(stage)
    lines, refused = program.stages[stage].splitlines(), 0
    for _ in range(int(os.environ.get("ISALAB_DAMAGE", 30))):
        damaged, at = list(lines), chance.randrange(len(lines))
        words, other = lines[at].split(" "), chance.choice(lines)
        words[chance.randrange(len(words))] = chance.choice(other.split(" "))
        damaged[at] = chance.choice(["", other, f"{other}\n{lines[at]}", " ".join(words)])
        try:
            program.edit(stage, "\n".join(damaged))
        except CompileError as error:
            refused += 1
            assert error.diagnostic.origin.line or "'main'" in str(error)
    assert refused

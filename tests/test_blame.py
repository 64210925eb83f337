"""The interpreters agree with the simulator, and `blame` finds a pass that is wrong on purpose."""

import io

import pytest

import isalab
from isalab import runtime, targets
from isalab.cli import main
from isalab.gimple import ir as gimple
from isalab.gimple import pipeline as gimple_pipeline
from isalab.passes import register
from isalab.rtl import pipeline as rtl_pipeline
from tests.runtime.harness import each_target

# Recursion, a callback, a jump table, a VLA, longjmp, structs, varargs, floats, division and I/O.
EVERYTHING = r"""
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
struct mixed { double real; long whole[4]; };
static jmp_buf back;
static int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
void descend(int n) { if (!n) longjmp(back, 3); descend(n - 1); puts("not reached"); }
__attribute__((noinline)) struct mixed halve(struct mixed m) { m.real /= 2; return m; }
void say(const char *format, ...) { va_list v; va_start(v, format); vprintf(format, v); va_end(v); }
int main(int argc, char **argv) {
    int n = getchar() - '0', a[n], *heap = malloc(40);
    for (int i = 0; i < n; i++) a[i] = i * 3 % n;
    qsort(a, n, sizeof *a, order);
    if (!setjmp(back)) descend(2);
    switch (argc) { case 0: puts("a"); case 1: puts("b"); case 2: *heap = fib(n); break;
                    case 3: puts("c"); case 4: puts("d"); }
    say("%d %s %.1f\n", *heap, argv[1], halve((struct mixed){a[3]}).real);
    fputs("done", stderr);
    return 5;
}
"""
LETTER = """
int putchar(int);
volatile int given = 7;
int main(void) { int n = given; putchar(n + 77); return n == 7 ? 0 : 1; }
"""


@pytest.fixture(autouse=True, scope="module")
def libraries():
    """They must be built before any pass is broken, since they are kept."""
    for name in targets.NAMES:
        runtime.library(targets.load(name))


@each_target
@pytest.mark.parametrize("opt", [0, 2])
def test_every_stage_agrees(target, opt):
    heard = []
    verdict = isalab.blame(EVERYTHING, target, opt, args=["hi"], stdin="5", progress=heard.append)
    assert verdict.stage is None, verdict
    assert verdict.outcomes.keys() == isalab.compile(EVERYTHING, target, opt).stages.keys()
    results = {(each.stdout, each.stderr, each.exit_code) for each in verdict.outcomes.values()}
    assert results == {(b"5 hi 1.5\n", b"done", 5)}
    assert any("'expand'" in text for text in heard)


def change_constants(fn, old, new):
    if isinstance(fn, gimple.Function):
        for stmt in fn.statements():
            stmt.args = [
                gimple.Const(new, a.type) if a == gimple.Const(old, a.type) else a
                for a in stmt.args
            ]
    else:
        for insn in fn.insns():
            insn.operands = {name: new if v == old else v for name, v in insn.operands.items()}


@pytest.fixture
def insert(monkeypatch):
    def insert(pipeline, index, run, name="wrong"):
        passes = list(pipeline.PASSES)
        passes.insert(index % (len(passes) + 1), register(name, level=None)(run))
        monkeypatch.setattr(pipeline, "PASSES", passes)

    return insert


@each_target
@pytest.mark.parametrize("index", [0, 7, -1])
@pytest.mark.parametrize("pipeline", [gimple_pipeline, rtl_pipeline], ids=["gimple", "rtl"])
def test_a_wrong_pass_is_named(insert, pipeline, index, target):
    insert(pipeline, index, lambda fn, context: change_constants(fn, 77, 78))
    verdict = isalab.blame(LETTER, target)
    assert verdict.stage == "wrong"
    assert "line 1 of stdout was 'T', and is 'U'" in str(verdict)
    assert len(verdict.outcomes) < 10


def test_a_fault_that_a_later_pass_hides(insert):
    insert(gimple_pipeline, 3, lambda fn, context: change_constants(fn, 77, 78))
    insert(rtl_pipeline, 3, lambda fn, context: change_constants(fn, 78, 77), "cover")
    assert isalab.blame(LETTER, quick=True).stage is None
    assert isalab.blame(LETTER).stage == "wrong"


@pytest.mark.parametrize(
    ("source", "new", "message"),
    [
        ("volatile int n = 7; int main(void) { return n + 77; }", 1, "was 84, and is 8"),
        ("volatile int n; int main(void) { while (n < 99) n += 77; }", 0, "stopped after"),
        ("long a[20]; char*volatile p = (char *)a + 3; int main(void) { return *(int *)(p + 77); }",
         78, "main.c:1:70: in main"),
    ],
)  # fmt: skip
def test_how_the_result_changed(insert, source, new, message):
    insert(rtl_pipeline, 2, lambda fn, context: change_constants(fn, 77, new))
    verdict = isalab.blame(source, quick=True)
    assert verdict.stage == "wrong"
    assert message in str(verdict)


def test_a_pass_that_breaks_a_rule(insert):
    insert(rtl_pipeline, 2, lambda fn, context: change_constants(fn, 77, 1 << 20))
    verdict = isalab.blame(LETTER)
    assert verdict.stage == "wrong" and "does not fit its field" in str(verdict)


def test_a_program_that_is_wrong_itself():
    verdict = isalab.blame("int *p;\nint main(void) { return *p; }")
    assert verdict.stage == "gimple" and "before any pass has run: main.c:2:" in str(verdict)


def test_abort_is_a_result_like_any_other():
    verdict = isalab.blame("#include <assert.h>\nint main(void) { assert(0); }", opt=0)
    assert verdict.stage is None and "exit status 134" in str(verdict)


def test_files_with_private_names_alike():
    files = {
        "a.h": "int other(void);",
        "a.c": '#include "a.h"\nstatic int n = 1; static int f(void) { return n; }\n'
        "int main(void) { return f() + other(); }",
        "b.c": "static int n = 20; static int f() { return n; } int other(void) { return f(); }",
    }
    assert "agree: exit status 21" in str(isalab.blame(files, opt=0))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("int main(void) { for (;;); }", "over 1,000 steps"),
        ({"a.s": "nop"}, "a.s: error: only C"),
        ({"a.h": ""}, "no C"),
        ("int main(void) { return missing(); }", "undefined reference to 'missing'"),
        ("", "undefined reference to 'main'"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(isalab.InputError, match=message):
        isalab.blame(source, max_steps=1000)


def test_the_command(insert, tmp_path, capsys, monkeypatch):
    source = tmp_path / "a.c"
    source.write_text("int getchar(void); int main(int n, char **v) { return getchar() + n + 77; }")
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"A")))
    assert main(["blame", "--quick", str(source), "--target", "loongson", "--", "x"]) == 0
    assert "exit status 144" in capsys.readouterr().out
    insert(rtl_pipeline, 0, lambda fn, context: change_constants(fn, 77, 78))
    assert main(["blame", str(source)]) == 3
    assert "first changes at 'wrong'; after 'expand'" in capsys.readouterr().out


def test_every_stage_keeps_the_program_s_names_from_the_library():
    source = """int puts(const char *), exit = 4;
                int strlen(const char *text) { return 1; }
                int main(void) { puts("abc"); return exit; }"""
    assert "exit status 4, 4 bytes of output" in isalab.blame(source, opt=0).message

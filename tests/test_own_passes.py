"""A user's pass is a pass like any other, and the lab says where it goes wrong."""

import io
import threading

import pytest

import isalab
from isalab import progress
from isalab.compiler.own_passes import PassError
from isalab.driver.checking import WrongResult
from isalab.gimple import rewrite as gimple
from isalab.gimple.ir import Address, Assign, Branch, Call, Const, Goto, Return
from isalab.gimple.types import Signature, Type
from isalab.options import REGISTRY
from isalab.rtl import rewrite as rtl
from isalab.rtl.ir import Insn

SOURCE = """#include <stdio.h>
#define APART __attribute__((noinline))
APART long safe(long x) { return x * 1001 & 0; }
APART long scale(long x) { return x * 1001; }
APART long half(long x) { return x / 2; }
int main(void) {
    for (long i = getchar() - 'c'; i < 2; i++)
        printf("%ld %ld %ld\\n", safe(i), scale(i), half(i));
}
"""
RIGHT = b"0 -2002 -1\n0 -1001 0\n0 0 0\n0 1001 0\n"
AMOUNT = 1000


def amount():
    return AMOUNT


@isalab.gimple_pass(after="ssa")
def split_product(fn, context):
    """Multiply by 1001 in two steps."""
    for stmt in fn.statements():
        match stmt:
            case Assign("mul", [x, Const(1001)]):
                gimple.rewrite(stmt, "add", gimple.emit_before(fn, stmt, "mul", x, amount()), x)
                context.remarks.applied(stmt, "split")


@isalab.gimple_pass
def halve(fn):
    for stmt in fn.statements():
        match stmt:
            case Assign("div", [x, Const(2)]):
                gimple.rewrite(stmt, "shr", x, 1)


def output(*passes, source=SOURCE, **options):
    return isalab.compile(source, passes=passes, **options).run(stdin="a").stdout


def failure(run, decorator=isalab.gimple_pass, **where):
    with pytest.raises(PassError) as caught:
        isalab.compile(SOURCE, passes=[decorator(run, name="mine", **where)])
    return str(caught.value)


@pytest.mark.parametrize("target", ["sw64", "loongson"])
def test_switch_snapshot_and_remarks(target):
    plain, before = isalab.compile(SOURCE, target), dict(REGISTRY)
    program = isalab.compile(SOURCE, target, passes=[split_product])
    names = list(program.stages)
    assert names[names.index("ssa") + 1] == "split-product"
    assert "* 1000" in program.stages["split-product"] and "* 1000" not in program.stages["ssa"]
    assert program.stages["split-product"].help == "Multiply by 1001 in two steps."
    mine = [(r.function, r.origin.line) for r in program.remarks if r.pass_name == "split-product"]
    assert mine == [("safe", 3), ("scale", 4)]
    assert "* 1000" in str(program.functions("split-product")["scale"])
    assert program.run(stdin="a").stdout == RIGHT
    off = isalab.compile(SOURCE, target, passes=[split_product], split_product=False)
    assert off.elf == plain.elf == isalab.compile(SOURCE, target).elf
    assert "split-product" not in off.stages and before == REGISTRY
    with pytest.raises(isalab.InputError, match="unknown option"):
        isalab.compile(SOURCE, split_product=False)


def test_the_library_is_not_given_to_it():
    seen = []
    spy = isalab.rtl_pass(lambda fn: seen.append(fn.name), name="spy")
    isalab.compile("int main(void) {}", opt=0, passes=[spy], rebuild_runtime=True)
    assert seen == ["main"]


def test_passes_follow_one_another_and_a_pass_that_is_off():
    second = isalab.gimple_pass(lambda fn: None, name="second", after="first")
    first = isalab.gimple_pass(lambda fn: None, name="first", after="fold2")
    stages = list(isalab.compile(SOURCE, opt=0, passes=[second, first]).stages)
    assert stages[:4] == ["gimple", "ssa", "first", "second"]
    assert "second" in isalab.compile(SOURCE, passes=[second, first], first=False).stages


def test_nothing_stale_is_remembered(monkeypatch):
    program = isalab.compile(SOURCE, passes=[split_product])
    monkeypatch.setitem(globals(), "AMOUNT", 999)
    assert "* 999" in isalab.compile(SOURCE, passes=[split_product]).stages["split-product"]
    assert "* 1000" in program.stages["split-product"]

    @isalab.rtl_pass(changes_result=True)
    def constants(fn):
        for insn in fn.insns():
            insn.operands = {n: wanted if v == 77 else v for n, v in insn.operands.items()}

    for wanted in 5, 6:
        assert (
            isalab.compile("int main() { return 77; }", passes=constants).run().exit_code == wanted
        )


def test_a_changed_constant_is_not_recomputed_as_it_was():
    """These outlive calls, and there are too few registers, so some are computed again."""
    terms = " + ".join(f"(f(i) ^ {70000 + n})" for n in range(14))
    source = f"""__attribute__((noinline)) long f(long i) {{ volatile long v = i; return v; }}
        int main() {{ long s = 0; for (long i = 0; i < 9; i++) s = s * 3 + ({terms});
                      return (unsigned long)s % 251; }}"""

    @isalab.rtl_pass(after="dead-insns", changes_result=True)
    def higher(fn):
        for insn in fn.insns():
            match insn:
                case Insn("ldih", [dest, 1, zero]):
                    rtl.replace(fn, insn, rtl.make(fn, "ldih", dest, 2, zero))

    expected = source
    for n in range(14):
        expected = expected.replace(str(70000 + n), str(70000 + 65536 + n))
    results = [isalab.compile(source, passes=p).run().exit_code for p in ([], [higher])]
    assert results[0] != results[1] == isalab.compile(expected).run().exit_code


def test_an_rtl_peephole():
    @isalab.rtl_pass
    def by_shifts(fn, context):
        for insn in fn.insns():
            match insn:
                case Insn("s8addl", [a, b, dest]):
                    shifted = fn.new_pseudo()
                    new = rtl.make(fn, "sll", a, 3, shifted), rtl.make(fn, "addl", shifted, b, dest)
                    rtl.replace(fn, insn, *new)
                    assert rtl.definition(fn, shifted) is new[0]
                    assert rtl.uses(fn, shifted) == [new[1]]

    source = "long a[9] = {1, 2, 3}; int main(int n, char **v) { return a[n]; }"
    plain, program = isalab.compile(source), isalab.compile(source, passes=[by_shifts])
    assert "s8addl" in plain.assembly and "s8addl" not in program.assembly
    assert isalab.compare(plain, program).instructions == 1
    assert all(line.origin.line for line in program.assembly.lines if "sll" in line.text)


def test_a_branch_may_be_removed_without_the_bookkeeping():
    @isalab.gimple_pass(changes_result=True)
    def never_loop(fn):
        for stmt in fn.statements():
            if isinstance(stmt, Branch):
                gimple.replace(fn, stmt, Goto(None, [], stmt.origin, stmt.targets[1:]))

    assert output(never_loop) == b""


def test_a_function_that_gains_an_effect_is_still_called():
    @isalab.gimple_pass(after="interprocedural", changes_result=True)
    def trace(fn):
        if fn.name == "pure":
            first, dot = next(fn.statements()), [Address("putchar"), Const(46, Type.I32)]
            call = Call(None, dot, first.origin, Signature(Type.I32, (Type.I32,)))
            gimple.replace(fn, first, call, first)

    source = """__attribute__((noinline)) int pure(int x) { return x + 1; }
        int main(int n) { return pure(n) - pure(n); }"""
    assert output(trace, source=source) == b".."


def test_a_line_of_a_cell_is_shown():
    from IPython.core.compilerop import CachingCompiler

    cell, names = "def mine(fn):\n    return 1 // 0\n", {}
    exec(compile(cell, CachingCompiler().cache(cell), "exec"), names)
    assert "in mine, line 2 of its cell\n    2 | return 1 // 0" in failure(names["mine"])


def test_a_pass_that_raises():
    def helper(stmt):
        return stmt.args[7]

    def run(fn):
        if fn.name == "half":
            helper(next(fn.statements()))

    message = failure(run)
    assert "'mine', in the function 'half', raises IndexError" in message
    assert f"in helper, line {helper.__code__.co_firstlineno + 1} of test_own_passes.py" in message
    assert "| return stmt.args[7]" in message and "own_passes.py\n" in message
    assert "manager" not in message


@pytest.mark.parametrize(
    ("spoil", "rule"),
    [
        (lambda fn, s: s.args.__setitem__(1, 3), "an operand must be a Var"),
        (lambda fn, s: s.args.__setitem__(1, Const(3, Type.I32)), "takes the result's own type"),
        (lambda fn, s: s.args.pop(), "'mul' takes 2"),
        (lambda fn, s: setattr(s, "op", "mult"), "did you mean 'mul'"),
        (lambda fn, s: gimple.remove(fn, s), "no definition of _2 dominates"),
        (lambda fn, s: gimple.replace(fn, s, s, s), "assigned twice"),
        (lambda fn, s: gimple.replace(fn, s, Return(None, [], s.origin, []), s), "in the middle"),
    ],
)
def test_broken_gimple(spoil, rule):
    message = failure(lambda fn: spoil(fn, next(fn.statements())))
    assert "'mine', in the function 'safe', breaks a rule" in message and rule in message
    assert "-->" in message and "(main.c:3:" in message


@pytest.mark.parametrize(
    ("after", "spoil", "rule"),
    [
        ("expand", lambda fn, i: i.operands.update(ra=3), "must be a register"),
        ("expand", lambda fn, i: i.operands.update(ra=fn.new_pseudo()), "read before it is set"),
        ("frame", lambda fn, i: i.operands.update(ra=fn.new_pseudo()), "none after 'regalloc'"),
        ("expand", lambda fn, i: rtl.make(fn, "sll", "$1", 999, "$2"), "<lit: 0 to 255>"),
        ("expand", lambda fn, i: rtl.make(fn, "s8add"), "did you mean"),
        ("expand", lambda fn, i: fn.blocks[0].insns.append("nop"), "is no Insn"),
    ],
)
def test_broken_rtl(after, spoil, rule):
    def run(fn):
        if fn.name == "scale":
            spoil(fn, next(insn for insn in fn.insns() if "ra" in insn.shape.reads))

    message = failure(run, isalab.rtl_pass, after=after)
    assert "'mine', in the function 'scale'" in message and rule in message


def test_a_later_pass_that_cannot_cope():
    message = failure(lambda fn: setattr(fn, "facts", None))
    assert "cannot go on from what the pass 'mine' left, at " in message


def test_a_wrong_result_is_pinned_on_its_pass_and_function():
    program = isalab.compile(SOURCE, passes=[split_product, halve])
    with pytest.raises(WrongResult) as caught:
        isalab.compare(isalab.compile(SOURCE), program, stdin="a")
    wrong = caught.value
    assert (wrong.pass_name, wrong.function, wrong.origin.line) == ("halve", "half", 5)
    assert r"line 2 of stdout was '0 -1001 0\n', and is '0 -1001 -1\n'" in str(wrong)
    assert "- _2 = x_1 / 2;" in str(wrong) and "+ _2 = x_1 >> 1;" in str(wrong)
    assert wrong.result.stdout != RIGHT
    assert program.run(stdin="c").stdout == b"0 0 0\n0 1001 0\n"  # nothing is negative
    assert isalab.compare(program, program, stdin="c").after.stdout == b"0 0 0\n0 1001 0\n"
    with pytest.raises(WrongResult):
        program.run(stdin=io.BytesIO(b"a"), stdout=io.BytesIO())
    verdict = isalab.blame(SOURCE, passes=[split_product, halve], stdin="a")
    assert verdict.stage == "halve" and "in the function 'half'" in verdict.message


def test_no_kind_of_run_skips_the_check(tmp_path):
    with pytest.raises(isalab.InputError, match="'halve' cannot be checked"):
        isalab.compile(SOURCE, passes=[halve]).run(writable=tmp_path)
    source = "volatile int n = -1; int main() { int i = 0; while (n / 2 == 0 && i < 9999) i++; "
    program = isalab.compile(source + "return i > 0; }", passes=[halve])
    with pytest.raises(WrongResult, match="exit status was 1, and is 0"):
        program.run(max_instructions=5000)  # which only the wrong build ends within


def test_a_harmless_change_is_not_accused(monkeypatch):
    monkeypatch.setitem(globals(), "AMOUNT", 7)
    with pytest.raises(WrongResult, match="in the function 'scale'"):
        output(split_product)


def test_a_pass_that_makes_the_program_endless():
    @isalab.gimple_pass
    def stuck(fn):
        for stmt in fn.statements():
            match stmt:
                case Assign("add", [x, Const(1)]):
                    gimple.rewrite(stmt, "copy", x)

    with pytest.raises(WrongResult, match=r"'main', changes the result.*still running"):
        output(stuck, source="volatile int n; int main() { while (n < 9) n = n + 1; }")


def test_a_program_that_prints_the_time_is_judged_by_its_other_lines():
    timed = 'struct timespec t; clock_gettime(1, &t); printf("%ld\\n", t.tv_nsec); }'
    source = "#include <time.h>\n" + SOURCE.rstrip()[:-1] + timed
    plain = output(source=source, fold=False, value_numbering=False)
    split = output(split_product, source=source, fold=False, value_numbering=False)
    assert split != plain and split.startswith(RIGHT)
    with pytest.raises(WrongResult, match="line 2 of stdout"):
        output(halve, source=source)


def test_blame_follows_a_right_pass_and_names_a_broken_one():
    verdict = isalab.blame("int main(int n) { return n * 1001L; }", opt=0, passes=[split_product])
    assert verdict.stage is None and "split-product" in verdict.outcomes
    broken = isalab.rtl_pass(lambda fn: fn.blocks.clear(), name="broken")
    assert isalab.blame("int main() {}", passes=[broken]).stage == "broken"


@pytest.mark.parametrize(
    "loop",
    ["while True: pass", "while True:\n try: list(fn.statements())\n except Exception: pass"],
)
def test_an_endless_pass_can_be_stopped(loop):
    class Stop(BaseException):
        pass

    @isalab.gimple_pass
    def endless(fn):
        started.set()
        exec(loop)

    def listen(step):
        if started.is_set():
            raise Stop(step)

    def work():
        with pytest.raises(Stop, match="endless in safe"), progress.listening(listen):
            isalab.compile(SOURCE, passes=[endless])
        ended.set()

    started, ended = threading.Event(), threading.Event()
    threading.Thread(target=work, daemon=True).start()
    assert ended.wait(60)

    def interrupted(fn):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        isalab.compile(SOURCE, passes=[isalab.gimple_pass(interrupted)])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: [amount], "'amount' is not a pass"),
        (lambda: [halve, halve], "'halve' is taken"),
        (lambda: [isalab.gimple_pass(len, name="fold")], "'fold' is taken"),
        (lambda: [isalab.gimple_pass(len, name="target")], "'target' is taken"),
        (lambda: [isalab.gimple_pass(len, after="flod")], "did you mean 'fold'"),
        (lambda: [isalab.gimple_pass(len, after="len")], "no stage of GIMPLE"),
        (lambda: [isalab.rtl_pass(len, after="fold")], "no stage of RTL; there are expand"),
        (lambda: [isalab.gimple_pass("fold")], r"write @gimple_pass\(after="),
        (lambda: [isalab.gimple_pass(lambda fn: 0)], "give one with name="),
        (lambda: [isalab.gimple_pass(amount)], r"must take \(fn, context\)"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(isalab.InputError, match=message):
        isalab.compile(SOURCE, passes=make())

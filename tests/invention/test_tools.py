"""The rest of the lab takes an extended target: machines, files, sweeps and the helpers."""

import pickle
import re
from collections import Counter
from pathlib import Path

import pytest

import isalab
from isalab import InputError, Instruction, runtime, sim, targets
from isalab.cli import main
from isalab.rtl.ir import Insn
from isalab.sim.timing import time_trace
from tests.invention import menu
from tests.invention.menu import everything, instruction

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/own-instruction.md").read_text()
SOURCE = re.search(r'source = """(.*?)"""', MANUAL, re.DOTALL)[1]
BY_HAND = (
    'int main(void) { long r; __asm__("new %1,%2,%0" : "=r"(r) : "r"(5L), "r"(3L)); return r; }'
)
POP = "op:6 ra:r5 rb:r5 n:s12*8 fn:4"
MACHINES = [(t, name) for name in sim.machine_names() for t in sim.load_machine(name).targets]


def with_new(meaning="rc = ra * 16 + rb", **more):
    return isalab.extend("sw64", Instruction("new ra,rb,rc", meaning=meaning, **more))


@pytest.mark.parametrize(("target", "machine"), MACHINES)
@pytest.mark.parametrize("meaning", ["d = x ^ 1", "d = div(x, 1)", "d = mem64[x]"])
def test_a_chain_takes_the_given_latency_a_link(target, machine, meaning):
    def cycles(latency, trips):
        extended = isalab.extend(target, instruction(target, "new", meaning, latency=latency))
        links = r"new %0,%0\n" * 20
        source = f"""void *cell = &cell; int main(int argc) {{ void *p = cell;
            for (int i = argc * {trips}; i--;) __asm__ volatile("{links}" : "+r"(p)); }}"""
        return isalab.compile(source, extended).run(machine).cycles

    for latency in 1, 3, 100:
        assert (cycles(latency, 300) - cycles(latency, 100)) / 4000 == pytest.approx(
            latency, abs=0.2
        )


def test_the_scheduler_hides_the_given_latency():
    def gap(latency):
        source = "long f(long a, long b, long c) { long x = (a * 16 + b) ^ 1; "
        source += "c = ((((c ^ 3) + 5) ^ 7) + 9) ^ 11; return x & c; } int main() {}"
        lines = str(isalab.compile(source, with_new(latency=latency)).assembly).splitlines()
        first, second = (
            next(n for n, it in enumerate(lines) if word in it) for word in ("new", ",1,")
        )
        return second - first

    assert gap(30) > gap(1)


def test_a_cell_that_is_run_again_leaves_nothing_stale():
    plain = isalab.compile(SOURCE)
    plain.run()
    kernels, library = len(time_trace.signatures), runtime.library(plain.target)
    meanings = {"rc = ra * 16 + rb": 83, "rc = ra - rb": 2}
    assert {m: isalab.compile(BY_HAND, with_new(m)).run().exit_code for m in meanings} == meanings
    fast, slow = (isalab.compile(SOURCE, with_new(latency=n)).run() for n in (1, 5))
    assert slow.cycles - fast.cycles == pytest.approx(4 * 5000, rel=0.02)
    one, other = (isalab.compile(SOURCE, with_new(encoding=f"OP fn={fn}")) for fn in (6, 7))
    assert one.executable.digest != other.executable.digest
    assert "new" not in isalab.compile(SOURCE, with_new("rc = ra * 32 + rb")).assembly
    assert isalab.compile(SOURCE).elf == plain.elf
    assert len(time_trace.signatures) == kernels and runtime.library(with_new()) is library
    with pytest.raises(InputError, match="no instruction 'new'"):
        isalab.compile(BY_HAND)


def test_a_rebuilt_library_goes_by_the_encoding_too():
    source = "int abs(int), (*volatile f)(int) = abs; int main(void) { return f(-7); }"
    for fn in 6, 7:
        new = Instruction("new ra,rc", meaning="rc = sext32(abs(ra))", encoding=f"OP fn={fn}")
        program = isalab.compile(source, isalab.extend("sw64", new), rebuild_runtime=True)
        assert program.run().exit_code == 7 and isalab.explain(program)[0].places


def test_several_effects_by_hand_and_with_a_pass_of_ones_own():
    @isalab.gimple_pass(after="fold")
    def idle(fn, context):
        """Do nothing."""

    pop = Instruction("pop ra,n(rb)", meaning="ra = mem64[rb]; rb = rb + n", encoding=POP)
    source = """long t[3] = {40, 0, 2}; int main(void) { long a, b, *p = t;
        __asm__("pop %0,16(%2); pop %1,-8(%2)" : "=&r"(a), "=&r"(b), "+r"(p) : : "memory");
        return a + b + (p - t); }"""
    program = isalab.compile(source, isalab.extend(with_new(), pop), passes=[idle])
    assert program.run().exit_code == 43
    assert [use.places for use in isalab.explain(program)] == [0, 2]


def test_the_shell_gives_the_same(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").write_text(re.search(r"```toml\n(.*?)```", MANUAL, re.DOTALL)[1])
    Path("mine.c").write_text(SOURCE)
    Path("x.s").write_text("s16addl $1,$2,$3\n")
    for line in re.search(r"```sh\n(.*?)```", MANUAL, re.DOTALL)[1].splitlines():
        assert main(line.split()[1:]) == 0
    assert main(["run", "--target", "mine.toml", "mine.c"]) == 0
    assert main(["as", "--target", "mine.toml", "--hex", "x.s"]) == 0
    out, err = capfd.readouterr()
    assert "s16addl $" in out and out.endswith("402201c3\n")
    program = isalab.compile(Path("mine.c"), "mine.toml")
    assert err.count(f"{program.run().cycles:,} cycles") == 2
    assert (
        isalab.load("mine").target is program.target is pickle.loads(pickle.dumps(program.target))
    )
    with_new().save("other.toml")
    assert main(["run", "--target", "other.toml", "mine"]) == 1
    assert "built for sw64+s16addl, not other.toml" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "sw64"', "format must be 1"),
        ("format = 1\nextends =", "not TOML"),
        ('format = 1\nextends = "x.toml"', "'extends' must be"),
        ('format = 1\nextends = "sw64"\n[instruction]', "starts with [[instruction]]"),
        ('format = 1\nextends = "sw64"\n[[instruction]]\nlatncy = 1', "did you mean 'latency'"),
        ('format = 1\nextends = "sw64"\n[[instruction]]\nsyntax = "addl"', "name is taken"),
    ],
)
def test_faulty_files(tmp_path, text, message):
    (file := tmp_path / "x.toml").write_text(text)
    with pytest.raises(InputError, match=f"x.toml: error: .*{re.escape(message)}"):
        targets.load(file)


def test_a_sweep_goes_by_a_targets_content(tmp_path):
    file, found, expected = tmp_path / "mine.toml", [], []
    for latency in 1, 5:
        with_new(latency=latency).save(file, overwrite=True)
        choices = ["sw64", with_new(latency=latency), str(file)]
        found += list(isalab.sweep({"mine": SOURCE}, {"target": choices}, workers=1)["cycles"])
        expected += [isalab.compile({"mine.c": SOURCE}, each).run().cycles for each in choices]
    assert found == expected and len(set(found)) == 3


def test_windows_and_profiles():
    program = isalab.compile(SOURCE, with_new(latency=7))
    result = program.run()
    window = result.window(result.instructions - 2000, 20)
    at = next(n for n, text in enumerate(window.text) if text.startswith("new "))
    assert window.complete[at] - window.issue[at] == window.latency[at] == 7
    assert "on the way" not in window.explain(at)
    profile = isalab.record_profile(program, result)
    assert "new" in isalab.compile(SOURCE, program.target, profile=profile).assembly


@pytest.mark.parametrize("name", targets.NAMES)
def test_post_link(name, tmp_path):
    program = isalab.compile(menu.program([(it[0], it[2]) for it in menu.MENU]), everything(name))
    optimised = isalab.postlink.optimise(program)
    (tmp_path / "out").write_bytes(optimised.elf)
    assert isalab.load(tmp_path / "out").run().stdout == program.run().stdout != b""
    assert any("does more than set a register" in why for why in optimised.kept.values())


@pytest.mark.parametrize("name", targets.NAMES)
def test_candidates_agree_with_a_walk_through_the_run(name):
    source = (ROOT / "kernels/hanoi.c").read_text()
    result = isalab.compile(source, name).run(max_instructions=20_000)
    isa, window = result.isa, result.window(0, result.instructions)
    # For each value: who set it, and the instructions that read it before it is set again.
    values, current = [], {}
    addresses = window.address.tolist()
    insns = {at: Insn(*isa.decode(result.launch.word_at(at), at), None) for at in set(addresses)}
    for number, address in enumerate(addresses):
        for reg in set(insns[address].uses) & current.keys():
            current[reg].append(number)
        for reg in set(insns[address].defs) - isa.zero_registers:
            current[reg] = [number]
            values.append(current[reg])
    near, alone = Counter(), Counter()
    for setter, *readers in values:
        for reader in readers:
            if addresses[reader] - addresses[setter] == 4 * (reader - setter):
                names = tuple(insns[addresses[n]].row.mnemonic for n in (setter, reader))
                near[names] += 1
                alone[names] += len(readers) == 1
    counts, dying = Counter(), Counter()
    for pair in isalab.candidates(result, top=1000):
        counts[pair.producer, pair.consumer] += pair.count
        dying[pair.producer, pair.consumer] += pair.dies
    assert counts <= near and dying <= alone and dying.total() > 1000


def test_a_candidates_count_and_line_are_those_of_its_loop():
    pair = next(it for it in isalab.candidates(isalab.compile(SOURCE)) if it.producer == "sll")
    assert (pair.count, pair.dies, pair.meaning) == (5000, 5000, "rc = (ra << 4) + rb")
    assert [SOURCE.split("\n")[line - 1].count("points[at]") for _, line in pair.lines] == [1]


def test_a_pair_with_no_register_left_is_listed():
    source = ".globl main\nmain: ldi $0,0($31)\nbeq $0,out\nout: ret\n"
    pairs = isalab.candidates(isalab.compile({"x.s": source}), top=1000)
    assert [it.instruction for it in pairs if ("x.s", 3) in it.lines] == [None]


@pytest.mark.parametrize("name", targets.NAMES)
def test_a_candidate_whose_value_dies_is_selected_as_it_is(name):
    program = isalab.compile(ROOT / "kernels/crc32.c", name)
    result = program.run()
    pairs = [it for it in isalab.candidates(result) if it.instruction and it.dies == it.count]
    assert len(pairs) >= 4
    for pair in pairs:
        other = isalab.compile(ROOT / "kernels/crc32.c", isalab.extend(name, pair.instruction))
        change = isalab.compare(result, other)
        assert change.after.stdout == result.stdout
        assert sum(change.own_instructions.values()) > 0.99 * pair.count


@pytest.mark.parametrize(
    ("meaning", "body", "options", "reason"),
    [
        ("d = x * y + z", "return a * b + c;", {}, "is used in 1 place: main.c:1."),
        ("d = sext32(x * y + z)", "return a * b + c;", {}, "computes in 64 bits"),
        ("d = x * 16 + y", "return a * 32 + b;", {}, "is `rc = (ra << 5) + rb` at main.c:1"),
        ("d = x * y + z", "g = a * b; return g + c;", {}, "what `mull` gives is needed again"),
        ("d = max(x, y)", "if (a < b) a = b; return a;", {"opt": 1}, "with `opt=2`"),
        ("D = fma64(X, Y, Z)", "return x * x + 1;", {}, "with `fp_contract='fast'`"),
        ("D = fadd32(X, fmul32(Y, Z))", "return x * x + x;", {}, "other precision"),
        ("d = mem64[x]; x = x + 8", "return a;", {}, "several effects"),
        ("d = abs(x - y)", "int n = (int)a - (int)b; return n < 0 ? -n : n;", {}, "C's `int`"),
        ("d = (x + y) >> 1", "return (a + b) >> 1;", {}, "`rc = ashiftrt(ra + rb, 1)`: C's `>>`"),
        ("d = (x + y) >> 1", "return ((int)a + (int)b) >> 1;", {}, "ashiftrt(sext32(ra + rb), 1)"),
        ("d = popcount(x)", "return __builtin_popcountl(a);", {}, "by a library call"),
    ],
)  # fmt: skip
def test_explanations(meaning, body, options, reason):
    source = f"long g; long f(long a, long b, long c, double x) {{ {body} }}\n"
    source += "int main(void) { void *volatile p = f; }"
    target = isalab.extend("sw64", instruction("sw64", "new", meaning))
    assert reason in str(isalab.explain(isalab.compile(source, target, **options)))

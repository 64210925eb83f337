"""What the stepper says of variables and instructions, against GCC and against the engine."""

import random
import subprocess

import pytest

import isalab
from isalab.stepping import Stepper
from isalab.stepping.registers import value_text
from isalab.stepping.values import text_of
from tests.references import tool
from tests.sim.support import gcc
from tests.stepping.programs import BUSY, CALLS, TARGETS, compiled

TYPES = ["unsigned", "unsigned long", "signed char", "unsigned short", "double", "float"]


def random_function(rng, count):
    """Its text, with a SHOW ahead of each statement, and its variables' names."""
    names = [f"v{n}" for n in range(count)]
    types = {name: rng.choice(TYPES) for name in names}

    def statement():
        a, b, c = rng.choices(names, k=3)
        value = rng.choice(["{0}", "{0} + {1}", "id({0}) ^ {1}", "7", "{0} * 3 + 1"])
        value = value.format(f"(long){b}", f"(long){c}")
        return f"SHOW {a} = {b if types[a] == types[b] else f'({value}) & 127'};"

    lines = [f"{types[name]} {name} = {n + 1};" for n, name in enumerate(names)][2:]
    lines += [statement() for _ in range(4)] + ["for (int i = 0; i < 3; i++) {"]
    lines += [statement() for _ in range(6)] + ["if (i & 1) {", statement(), "} else {"]
    lines += [statement(), "}", "}", *(statement() for _ in range(4))]
    lines += [f"SHOW return {' + '.join(rng.sample(names, count * 3 // 4))};"]
    head = f"long id(long x) {{ return x; }}\nlong f({types['v0']} v0, {types['v1']} v1) {{\n"
    return head + "\n".join(lines) + "\n}\nint main(void) { f(1, 2); return 0; }\n", names


@pytest.mark.parametrize("seed", [*range(8), 48])
def test_a_local_is_never_shown_with_a_value_that_gcc_does_not_give_it(tmp_path, seed):
    source, names = random_function(random.Random(seed), [5, 40][seed // 2 % 2])
    show = "".join(f'printf(" %g", (double){name});' for name in names)
    host = f'#include <stdio.h>\n#define SHOW printf("%d", __LINE__);{show}puts("");\n#line 1\n'
    (tmp_path / "a.c").write_text(host + source)
    subprocess.run([tool("gcc"), "a.c"], cwd=tmp_path, check=True)
    printed = subprocess.run([tmp_path / "a.out"], capture_output=True, text=True).stdout
    truth = [[*map(float, line.split())] for line in printed.splitlines()]
    stepper = Stepper(compiled(source.replace("SHOW", ""), TARGETS[seed % 2])).break_at("f").run()
    shown, at = [], -1
    while stepper.function != "main":
        if stepper.function == "f":
            on_line = [n for n in range(max(at, 0), len(truth)) if truth[n][0] == stepper.line]
            is_first = bool(on_line) and on_line[0] != at
            at = on_line[0] if on_line else at
            known = {each.name: stepper.value(each) for each in stepper.locals()}
            for column, name in enumerate(names, 1):
                if on_line and known[name] is not None:
                    # Part of the way through a line, its assignment may have been made.
                    assert known[name] in [row[column] for row in truth[at : at + 2 - is_first]]
            shown += [known.get(name) is not None for name in names] * is_first
        stepper.forward()
    assert sum(shown) > len(shown) / 3 >= len(names)


TYPED = r"""
struct point { short x; unsigned flag : 1; int delta : 5; union { float f; char c; }; };
struct point points[2] = {{-1, 1, -3, {0.1f}}, {2, 0, 15}};
static char out[8] = "hi\n";
double grid[2][2] = {{1.5, 2}, {3, 4}}, *second = grid[1];
int puts(const char *);
int main(int argc, char **argv) {
    static int calls = 4;
    long x = 5, pair[2] = {6, 7};
    {
        char x = -2;
        calls += x;
    }
    return puts(out) + x + pair[1] + points[0].x + *second;
}
"""


@pytest.mark.parametrize("target", TARGETS)
def test_types_and_scopes(target):
    stepper = Stepper(compiled(TYPED, target), args=["one", 2])
    assert stepper.variables["argc"] == 3
    seen = stepper.break_at(12).break_at(14).run().variables
    assert (seen["x"], seen["calls"], seen["pair"]) == (-2, 4, [6, 7])
    assert (stepper.run().variables["x"], seen["calls"]) == (5, 2)
    assert text_of(seen["points"][0]).startswith("{.x = -1, .flag = 1, .delta = -3, .f = 0.1f,")
    assert seen["points"][1]["delta"] == 15 and seen["grid"] == [[1.5, 2], [3, 4]]
    assert text_of(seen["out"]) == r'"hi\n"' and stepper.memory("out+1", 2) == b"i\n"
    assert stepper.address_of("second") == stepper.address_of("grid + 0x10") == seen["second"]
    assert stepper.address_of("pair") in stepper.stack[0].memory


def test_statics_of_one_name_keep_their_own_types():
    files = {
        "a.c": "static float n = 1.5;\nfloat f(void) { return n++; }",
        "b.c": "static int n = 3;\nfloat f(void);\nint main(void) { return f() + n++; }",
    }
    stepper = Stepper(isalab.compile(files))
    assert [stepper.value(each) for each in stepper.debug.globals] == [1.5, 3]
    assert stepper.break_at("a.c:2").run().function == "f"


def test_optimised_locals_are_not_guessed():
    for program in compiled(CALLS, opt=2), isalab.compile(CALLS, opt=0, schedule=True):
        stepper = Stepper(program).break_at(16).run()
        assert stepper.locals() is None and list(stepper.variables) == ["total"]


@pytest.mark.parametrize("target", TARGETS)
def test_an_explanation_foretells_what_the_engine_does(target):
    stepper = Stepper(compiled(BUSY, target, 2), stdin="5 3 9")
    isa, seen = stepper.program.target.isa, set()
    for _ in range(5000):
        if stepper.pc in seen:
            stepper.forward()
            continue
        seen.add(stepper.pc)
        it = stepper.instruction
        assert sum(field.width for field in it.fields) == 32
        assert sum(field.bits << field.low for field in it.fields) == it.word
        told = dict(each.split(" = ") for each in it.outcome if " = " in each)
        stepper.forward()
        if "system call" not in it.outcome[0]:
            assert set(stepper.changed) <= told.keys()
        for reg, name, _ in stepper.names:
            if name in told:
                assert told.pop(name) == value_text(stepper.registers.bits[reg.number], reg, isa)
        for place, value in told.items():
            bits, address = place[3:-1].split("[")
            stored = stepper.memory(address, int(bits) // 8)
            assert int.from_bytes(stored, "little") == int(value, 0) % 2 ** int(bits)
    assert len(seen) > 800


ASSEMBLY = """\
        .set noreorder
        .data
cell:   .8byte 40
        .text
        .globl main
main:   dla $8,cell
        li $9,2
again:  ld $2,0($8)
        daddiu $9,$9,-1
        daddiu $2,$2,1
        bne $9,$0,again
        sd $2,0($8)
        jr $31
        nop
"""


def test_assembly_and_its_delay_slots():
    stepper = Stepper(isalab.compile({"a.s": ASSEMBLY}, target="loongson")).break_at(11).run()
    assert stepper.instruction.with_values.startswith("if 1 != 0: goto(")
    assert stepper.instruction.outcome == ["goes to again, after its delay slot"]
    assert stepper.forward().instruction.is_delay_slot and stepper.variables == {"cell": 40}
    assert (stepper.forward().line, stepper.variables["cell"]) == (8, 41)
    assert stepper.function == "main"
    assert stepper.run().instruction.outcome == ["not taken"]
    assert stepper.run().exit_code == 42


def test_abi_names():
    names = [each.name for each in Stepper(compiled(CALLS)).names[:32]]
    assert " ".join(names) == (
        "v0 t0 t1 t2 t3 t4 t5 t6 t7 s0 s1 s2 s3 s4 s5 fp "
        "a0 a1 a2 a3 a4 a5 t8 t9 t10 t11 ra pv at gp sp zero"
    )


def test_an_executable_of_gccs(tmp_path):
    program = isalab.load(gcc(tmp_path, "calls.c", CALLS, "-g", "-O0"))
    stepper = Stepper(program, sources=[tmp_path / "calls.c"]).break_at(6).run().run().run()
    places = [(frame.function, frame.line) for frame in stepper.stack[:4]]
    assert places == [("fact", 6), ("fact", 7), ("fact", 7), ("main", 13)]
    assert stepper.variables == {"total": 3} and stepper.out().out().out().line == 13
    assert stepper.clear().run().stdout == b"33\n" and stepper.exit_code == 33
    assert stepper.break_at("printf").run(back=True).registers["a1"] == 33


def test_an_invented_instruction():
    bump = isalab.Instruction(
        "bump ra,rb,rc", meaning="rc = max(ra * 16, rb)", encoding="like addl"
    )
    text = ".globl main\nmain: ldi $1,3\nldi $2,40\nbump $1,$2,$0\nret\n"
    stepper = Stepper(isalab.compile({"a.s": text}, target=isalab.extend("sw64", bump))).forward(2)
    it = stepper.instruction
    assert (it.with_values, it.outcome) == ("v0 = max(3 * 16, 40)", ["v0 = 48"])
    assert [field.operand for field in it.fields if field.operand] == ["t0", "t1", "v0"]
    assert stepper.forward().registers["v0"] == 48 and stepper.back().registers["v0"] != 48

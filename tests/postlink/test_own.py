"""The lab's own executables, for both targets, rewritten and run in the simulator."""

from functools import cache

import pytest

import isalab
from isalab.postlink import PASSES, optimise
from tests.postlink.support import code_of, under_qemu

SOURCE = r"""
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
static jmp_buf back;
static const long primes[] = {2, 3, 5, 7, 11};
int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
long prime(int n) { return primes[n]; }
int pick(int n, int x) {
    switch (n) {
    case 0: return x + 11;  case 1: return x * 3;   case 2: return x ^ 5;  case 3: return x - 7;
    case 4: return x << 2;  case 5: return x / n;   case 6: return x % 9;  case 7: return puts("7");
    case 8: longjmp(back, x | 1);
    }
    return 0;
}
int main(int argc, char **argv) {
    int numbers[60];
    for (int i = 0; i < 60; i++) numbers[i] = pick(i % 7, i * 7919 % 211) + prime(3);
    qsort(numbers, 60, sizeof *numbers, by_value);
    int got = setjmp(back);
    printf("%d %d %d\n", numbers[0], numbers[59], got);
    if (argc > 1 && !got) pick(8, pick(7, 0) > 0 ? 40 : 0);
    return 5;
}
"""
BUILDS = [("sw64", False), ("loongson", False), ("loongson", True)]


@cache
def built(target="loongson", got_calls=True, **options):
    """The program, a profile of its common path, and the outcome of its rare one."""
    program = isalab.compile(SOURCE, target, inline=False, got_calls=got_calls, **options)
    profile = isalab.record_profile(program, program.run(timing=False))
    return program, profile, outcome(program)


def outcome(program):
    result = program.run(args=["rare"], timing=False)
    return result.exit_code, result.stdout


@pytest.mark.parametrize(("target", "got_calls"), BUILDS)
def test_no_pass_changes_nothing_and_all_passes_keep_the_output(target, got_calls):
    program, profile, expected = built(target, got_calls)
    assert expected[0] == 5 and expected[1].endswith(b" 41\n")
    assert code_of(optimise(program, opt=0).executable) == code_of(program.executable)
    assert outcome(optimise(program, profile)) == expected
    assert outcome(optimise(program)) == expected


@pytest.mark.parametrize("option", PASSES, ids=lambda option: option.name)
def test_each_pass_works_alone(option):
    program, profile, expected = built()
    value = option.choices[-1] if option.choices else True
    assert outcome(optimise(program, profile, opt=0, **{option.name: value})) == expected


def test_calls_through_the_got_become_direct(tmp_path):
    program, profile, _ = built()
    result = optimise(program, profile, inline_calls=False)
    assert "jalr" in program.assembly and "%call16(pick)" in program.assembly
    assert "jalr" not in result.rtl("main") and "jal pick" in result.rtl("main")
    assert result.run(timing=False).instructions < program.run(timing=False).instructions
    assert under_qemu(tmp_path, result.elf) == under_qemu(tmp_path, program.elf)


def test_direct_calls_alone_take_the_gp_set_up_with_them():
    files = {
        "step.c": "long step(long x) { return x / 2; }",
        "main.c": "long step(long); int main(void) { long x = 27; while (x != 1) x = step(x); }",
    }
    program = isalab.compile(files, "loongson", got_calls=True)
    assert "lui" in optimise(program, opt=0).rtl("main")
    assert "lui" not in optimise(program, opt=0, direct_calls=True).rtl("main")


def test_a_constant_argument_reaches_a_load_from_read_only_data():
    program, profile, _ = built()
    text = optimise(program, profile, inline_calls=False).rtl("prime")
    assert "{daddiu $2,$0,7}" in text and "mem" not in text


@pytest.mark.parametrize("target", ["sw64", "loongson"])
def test_fewer_offset_bits_need_repairs_that_keep_the_output(target):
    program, profile, expected = built(target, False)
    result = optimise(program, profile, offset_bits=5)
    assert result.repairs >= len(result.out_of_range(5)) > len(result.out_of_range(9)) > 0
    assert outcome(result) == expected
    with pytest.raises(isalab.InputError, match="out of its reach"):
        optimise(program, profile, offset_bits=5, repair_branches=False)


def test_the_steps_lead_to_the_layout():
    program, profile, _ = built()
    result = optimise(program, profile)
    starts = {step.node: step.start for step in result.placings()}
    assert sorted(starts, key=starts.get) == list(result.parts)
    assert result.call_graph.edges["main", "pick"] == 60
    assert "main" in result.function_merges()[-1].result
    chain = max((step.result for step in result.block_merges("main")), key=len)
    labels = [line[:-1] for line in result.rtl("main").splitlines() if line[:-1] in chain]
    assert labels == list(chain)


def test_lines_follow_their_instructions():
    program = isalab.compile("int main(void) {\n  return *(volatile int *)8;\n}", "loongson")
    assert "main.c:2" in str(optimise(program).run(timing=False).fault)

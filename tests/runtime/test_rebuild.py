"""-frebuild-runtime changes the library's code, and none of its results."""

import pytest

import isalab
from isalab import driver
from isalab.paths import KERNELS
from isalab.runtime import rebuild
from isalab.storage.shelf import Shelf
from tests.references import qemu
from tests.runtime.harness import on_host, run_bytes, simulate

MULTI_CALC, BLOCKS = (KERNELS / "library" / name for name in ("multi_calc.c", "blocks.c"))
EVERY_ALIGNMENT = """#include <string.h>
_Alignas(16) unsigned char a[256], b[256];
int main(void) {
    for (volatile int size = 50; size < 220; size += 13)
        for (int to = 0; to < 17; to++)
            for (int from = to % 8; from < 26; from += 4) {
                for (int i = 0; i < 256; i++) a[i] = i;
                memset(b, 7, sizeof b);
                memcpy(b + to, a + from, size);
                for (int i = 0; i < 256; i++)
                    if (b[i] != (i >= to && i < to + size ? i - to + from : 7)) return 1;
                memmove(a + to, a + from, size);
                if (memcmp(a + to, b + to, size)) return 2;
                memset(b + to, -2, size);
                for (int i = 0; i < 256; i++)
                    if (b[i] != (i >= to && i < to + size ? 254 : 7)) return 3;
            }
}"""


def mnemonics_in(program, function):
    (symbol,) = (each for each in program.executable.symbols if each.name == function)
    words = program.executable.words()
    inside = ((at, word) for at, word in words if 0 <= at - symbol.address < symbol.size)
    return {program.target.isa.decode(word, at)[0].mnemonic for at, word in inside}


@pytest.mark.parametrize(
    ("options", "has_quads"),
    [
        ({"rebuild_runtime": True}, True),
        ({"rebuild_runtime": True, "kernel_mode": True}, False),
        ({"rebuild_runtime": True, "arch": "mips64r2"}, False),
        ({}, False),
    ],
)
def test_memset_and_memcpy_use_128_bits_only_where_they_may(options, has_quads):
    program = isalab.compile(EVERY_ALIGNMENT, "loongson", pair_saves=False, **options)
    assert ("gssq" in mnemonics_in(program, "memset")) == has_quads
    assert program.run(timing=False).exit_code == 0
    assert run_bytes(program.elf, qemu(), [], b"")[0] == 0


def test_the_tuned_blocks_take_fewer_cycles():
    plain, tuned = (
        isalab.compile(BLOCKS, "loongson", rebuild_runtime=r).run() for r in (False, True)
    )
    assert (tuned.exit_code, tuned.stdout) == on_host(BLOCKS)
    assert tuned.cycles < plain.cycles


def test_the_mathematics_keeps_every_bit():
    """multi_calc's exact sums show a change in any result."""
    program = isalab.compile(MULTI_CALC, "loongson", rebuild_runtime=True, fp_contract="fast")
    rebuilt, usual = (
        program.run(args=["-x"], timing=False),
        simulate(MULTI_CALC, "loongson", args=["-x"]),
    )
    assert (rebuilt.exit_code, rebuilt.stdout) == (0, usual.stdout)
    assert len(usual.stdout.splitlines()) == 64


def test_multi_calc_agrees_with_glibc_and_chooses_functions():
    for args in [], ["cos", "2", "floorf"]:
        result = simulate(MULTI_CALC, "loongson", args=args)
        assert (0, result.stdout) == (result.exit_code, result.stdout) == on_host(MULTI_CALC, args)
    assert [line.split()[0] for line in result.stdout.splitlines()] == [b"cos", b"floorf"]
    assert simulate(MULTI_CALC, "loongson", args=["cosine"]).exit_code == 2


def test_only_what_is_linked_is_compiled_and_only_once(tmp_path, monkeypatch):
    monkeypatch.setattr(rebuild, "MEMBERS", Shelf(str(tmp_path)))

    def compiled(**options):
        steps = []
        settings = driver.configure("sw64", 0, rebuild_runtime=True, **options)
        driver.build("int main(void) {}", settings, report=steps.append)
        return [step.split()[-1] for step in steps if "these options" in step]

    first = compiled()
    assert "start.c" in first and "trig.c" not in first
    assert compiled(layout_seed=3, fp_contract="fast") == []
    assert (
        compiled(scaled_address=not driver.configure("sw64", 0).options["scaled-address"]) == first
    )

"""Under each tuning switch, programs print what the host's build does, here and under QEMU."""

from pathlib import Path

import pytest

import isalab
from tests.references import qemu
from tests.runtime.harness import on_host, run_bytes

PROGRAMS = Path(__file__).parent / "programs"
UNTUNED = dict.fromkeys(["gs_muldiv", "gs_indexed", "pair_saves", "prefetch"], False)
CASES = [
    ("fields", {"arch": "mips64"}),
    ("fields", {"arch": "mips64r2"}),
    ("extensions", {"prefetch": True}),
    ("extensions", {"arch": "mips64", "prefetch": True}),
    ("extensions", {"opt": 0, **dict.fromkeys(UNTUNED, True)}),
    ("extensions", {**UNTUNED, "odd_fp_registers": False, "tune": "mips5kc"}),
    ("extensions", {"opt": 1, "kernel_mode": True, "prefetch": True, "prefetch_distance": 99999}),
    ("maths", {}),
    ("maths", {"opt": 0, "arch": "mips64", "inline_rounding": True, "hardware_math": False}),
    ("maths", {"inline_rounding": False, "hardware_math": False, "odd_fp_registers": False}),
]


@pytest.mark.parametrize(("name", "options"), CASES, ids=str)
def test_against_the_host(name, options):
    source = PROGRAMS / f"{name}.c"
    program = isalab.compile(source, "loongson", verify=True, **options)
    result = program.run(timing=False)
    assert (result.exit_code, result.stdout) == on_host(source)
    assert run_bytes(program.elf, qemu(), [], b"") == on_host(source)


@pytest.mark.parametrize("hardware_math", [True, False])
def test_roots_and_errno_on_sw64(hardware_math):
    source = PROGRAMS / "maths.c"
    result = isalab.compile(source, verify=True, hardware_math=hardware_math).run(timing=False)
    assert (result.exit_code, result.stdout) == on_host(source)

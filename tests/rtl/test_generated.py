"""Generated programs print what the host GCC's builds of them print."""

from functools import cache

import pytest

import isalab
from tests.references import qemu
from tests.rtl import generators
from tests.runtime.harness import on_host, run_bytes

KINDS = [
    "conversions",
    "operators",
    "expressions",
    "floats",
    "switches",
    "calls",
    "frames",
    "names",
]
BUILDS = [("sw64", "sw6b", 0), ("sw64", "sw6b", 2), ("loongson", "loongson3a", 2)]
OLDER = [("loongson", "mips64", 0), ("loongson", "mips64r2", 2), ("loongson", "mips64", 2)]
CASES = [(kind, *build) for n, kind in enumerate(KINDS) for build in [*BUILDS, OLDER[n % 3]]]


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    @cache
    def source_and_output(kind):
        source = tmp_path_factory.mktemp(kind) / f"{kind}.c"
        source.write_text(getattr(generators, kind)(1))
        status, output = on_host(source)
        assert status == 0 and output
        return source, output.decode().splitlines()

    return source_and_output


@pytest.mark.parametrize(
    ("kind", "target", "arch", "opt"), [*CASES, ("long_branches", "loongson", "mips64", 1)]
)
def test_against_the_host(generated, kind, target, arch, opt):
    source, expected = generated(kind)
    program = isalab.compile(source, target, opt, arch=arch, verify=True)
    result = program.run(timing=False, max_instructions=10**9)
    assert (result.stdout.decode().splitlines(), result.exit_code) == (expected, 0)
    if kind == "long_branches":
        assert max(symbol.size for symbol in program.executable.functions) > 1 << 17
    if target == "loongson":
        assert run_bytes(program.elf, qemu(), [], b"") == (0, result.stdout)

"""Every kernel checks itself, and prints what the host GCC's build of it prints."""

import pytest

from isalab.paths import KERNELS
from tests.runtime.harness import each_target, on_host, on_qemu, simulate

SOURCES = sorted(KERNELS.glob("*.c"))
each_kernel = pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.stem)
each_level = pytest.mark.parametrize("opt", [0, 2])


@each_target
@each_level
@each_kernel
def test_simulated(source, opt, target):
    result = simulate(source, target, opt)
    assert result.exit_code == 0
    assert (0, result.stdout) == on_host(source)


@each_level
@each_kernel
def test_under_qemu_with_more_work(source, opt):
    assert on_qemu(source, opt, args=["3"]) == (0, on_host(source, args=["3"])[1])


@each_kernel
def test_the_argument_multiplies_the_work(source):
    once, more = (simulate(source, "sw64", args=[factor]) for factor in ("1", "4"))
    assert once.instructions < 3_500_000
    assert more.exit_code == 0
    assert more.instructions > 2 * once.instructions


def test_the_readme_lists_every_kernel():
    readme = (KERNELS / "README.md").read_text()
    assert [source.name for source in SOURCES if f"`{source.name}`" not in readme] == []

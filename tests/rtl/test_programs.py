"""Corners of code generation, each a program that must print what the host GCC's build prints."""

from pathlib import Path

import pytest

import isalab
from tests.runtime.harness import each_target, on_host

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.c"))


@each_target
@pytest.mark.parametrize("opt", [0, 2])
@pytest.mark.parametrize("source", PROGRAMS, ids=lambda source: source.stem)
def test_against_the_host(source, opt, target):
    options = {"strict_aliasing": False} if source.stem == "punning" else {}
    result = isalab.compile(source, target, opt, verify=True, **options).run(timing=False)
    assert (result.exit_code, result.stdout) == on_host(source)


@pytest.mark.parametrize("opt", [0, 2])
def test_chains_that_are_longer_than_pythons_stack(opt):
    far, same = "text" + " + one - 1" + " + zero" * 1200, "!" * 1200 + "one" + " != 0" * 1200
    source = f"""char text[] = {{41}};
        int main(int one, char **argv) {{ long zero = one - 1; return *({far}) + ({same}); }}"""
    assert isalab.compile(source, opt=opt).run(timing=False).exit_code == 42

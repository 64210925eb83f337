"""A few of the programs that `benchmarks/postlink.py csmith` runs by the hundred."""

import pytest

from benchmarks import postlink
from tests.references import cross, qemu, tool


@pytest.mark.parametrize("seed", range(2, 8))
def test_a_rewritten_program_prints_the_same_under_qemu(tmp_path, seed):
    tool("csmith"), cross("gcc"), qemu()
    assert postlink.check_seed(seed, tmp_path, *postlink.SMALL) == ""

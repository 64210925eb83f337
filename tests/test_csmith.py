"""A few of the programs that benchmarks/csmith.py runs by the thousand."""

import pytest

from benchmarks import csmith
from tests.references import tool

SMALL = ["--max-funcs", "3", "--max-block-depth", "3"]


@pytest.fixture(autouse=True)
def tools():
    tool("csmith"), tool("gcc")


@pytest.mark.parametrize("seed", range(1, 9))
def test_random_options(tmp_path, seed):
    source, expected = csmith.generate(seed, tmp_path, *SMALL)
    assert expected.startswith(b"checksum = ")
    assert csmith.check(source, expected, csmith.random_settings(seed)) == ""


def test_a_wrong_checksum_is_noticed(tmp_path):
    source, _ = csmith.generate(1, tmp_path, *SMALL)
    assert "not b'checksum = 0'" in csmith.check(source, b"checksum = 0", {})

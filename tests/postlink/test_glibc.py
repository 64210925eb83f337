"""GCC's static executables, with all of glibc, rewritten and run under QEMU."""

import pytest

import isalab
from isalab.postlink import optimise
from tests.postlink.support import PROGRAMS, code_of, gcc, under_qemu


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    return gcc(tmp_path_factory.mktemp("tour"), [PROGRAMS / "tour.c"], "-O2", "-lm")


def test_with_no_pass_the_lifted_code_is_encoded_byte_for_byte(tour):
    result, before = optimise(tour, opt=0), isalab.load(tour).executable
    assert len(result.kept) < 0.05 * len(result.functions)
    assert code_of(before).items() <= code_of(result.executable).items()
    assert result.executable.segments[1:] == before.segments[1:]
    assert "address of a label" in result.kept["by_offsets"]
    assert {"pick", "threaded", "main", "__longjmp"}.isdisjoint(result.kept)


def test_every_pass_keeps_the_tour_working(tour, tmp_path):
    program = isalab.load(tour)
    profile = isalab.record_profile(program, program.run(args=["short"], timing=False))
    result, expected = optimise(tour, profile), under_qemu(tmp_path, tour.read_bytes())
    assert expected[0] == 3 and b"coroutine 1" in expected[1]
    assert under_qemu(tmp_path, result.elf) == expected
    assert result.text_bytes < 0.9 * result.old_text_bytes
    acted = {remark.pass_name for remark in result.remarks if remark.kind == "applied"}
    assert acted >= {option.name for option in isalab.postlink.PASSES}

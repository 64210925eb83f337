"""Whatever the lab writes for a user is written whole, or leaves what was there."""

import os

import numpy as np
import pytest

import isalab
from isalab import InputError, cache
from isalab.cli import main
from isalab.storage import disk

SOURCE = "int main(void) { return 0; }\n"


@pytest.fixture(autouse=True)
def beside_a_program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.c").write_text(SOURCE)


@pytest.mark.parametrize(
    "words", ["cc a.c -o", "cc -S a.c -o", "run a.c --stats", "run a.c --trace"]
)
def test_a_full_disk_leaves_the_earlier_output(words, tmp_path, monkeypatch, capfd):
    def full(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "out").write_text("earlier")
    monkeypatch.setattr(os, "fsync", full)
    assert main([*words.split(), "out"]) == 1
    assert "out: error: cannot save: No space" in capfd.readouterr().err
    assert (tmp_path / "out").read_text() == "earlier" and sorted(os.listdir()) == ["a.c", "out"]


def test_an_output_that_is_a_hard_link_spares_the_source(tmp_path):
    os.link("a.c", "out")
    assert main(["cc", "a.c", "-o", "out"]) == 0
    assert (tmp_path / "a.c").read_text() == SOURCE and os.access("out", os.X_OK)


@pytest.mark.parametrize("name", ["a.din", "a.din.gz"])
def test_an_interrupted_trace_does_not_pass_for_a_whole_one(name):
    def pieces():
        yield np.zeros(3, np.uint8), np.zeros(3, np.uint64)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.write_trace(name, pieces())
    assert os.listdir() == ["a.c"]


def test_a_symbolic_link_stays_one(tmp_path):
    (link := tmp_path / "link").symlink_to("a.c")
    disk.write(link, b"new", overwrite=True)
    assert link.is_symlink() and (tmp_path / "a.c").read_bytes() == b"new"


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with pytest.raises(InputError, match="not a plain file"):
            disk.write(pipe, b"no")
        disk.write(pipe, b"yes", overwrite=True)
        assert reader.read() == b"yes" and pipe.is_fifo()


def test_saving_where_there_is_no_folder_is_explained():
    program = isalab.compile(SOURCE)
    for thing in isalab.record_profile(program, program.run()), program.target:
        with pytest.raises(InputError, match=r"out: error: cannot save: No such file"):
            thing.save("nowhere/out")

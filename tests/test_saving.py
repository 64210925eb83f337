"""Nothing that writes a file loses what was there, or leaves a part that passes for the whole."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from isalab import cache, paths, targets
from isalab.diagnostics import InputError
from isalab.profiles import ExecutionProfile
from isalab.storage import disk


@pytest.mark.parametrize("thing", [targets.load("sw64"), ExecutionProfile(1)], ids=repr)
def test_saving_replaces_a_different_file_only_when_told_to(thing, tmp_path):
    (path := tmp_path / "mine").write_text("# by hand")
    with pytest.raises(InputError, match="overwrite=True"):
        thing.save(path)
    assert path.read_text() == "# by hand"
    thing.save(path, overwrite=True)
    thing.save(path)
    assert "format" in path.read_text()


@pytest.mark.parametrize("name", ["t.din", "t.din.gz"])
def test_an_interrupted_trace_leaves_the_old_one(name, tmp_path):
    def interrupted():
        yield np.zeros(3, np.uint8), np.arange(3, dtype=np.uint64)
        raise KeyboardInterrupt

    (path := tmp_path / name).write_text("2 400")
    with pytest.raises(KeyboardInterrupt):
        cache.write_trace(path, interrupted())
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "2 400"


def test_redirected_output_is_added_to(capfd):
    print("first", flush=True)
    with disk.writing(Path("/dev/stdout")) as file:
        file.write(b"second")
    assert capfd.readouterr().out == "first\nsecond"


def test_no_cached_code_outlives_the_machine_that_it_was_scheduled_for(tmp_path, monkeypatch):
    before = paths.fingerprint()
    shutil.copytree(paths.DATA / "machines", tmp_path / "machines")
    monkeypatch.setattr(paths, "DATA", tmp_path)
    assert paths.fingerprint.__wrapped__() == before
    (tmp_path / "machines/gs464.toml").write_text("format = 1")
    assert paths.fingerprint.__wrapped__() != before

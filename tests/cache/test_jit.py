"""Compiled code is kept in the lab's own folder, and never outlives its sources."""

from pathlib import Path

import numba

from isalab import jit


def test_a_change_to_an_indirect_import_changes_the_fingerprint(tmp_path):
    (tmp_path / "part").mkdir()
    (tmp_path / "top.py").write_text("from isalab.part import (\n    middle,\n)\n")
    (tmp_path / "part/middle.py").write_text("from isalab.part.leaf import N\n")

    def fingerprint(leaf, unrelated):
        (tmp_path / "part/leaf.py").write_text(leaf)
        (tmp_path / "part/unrelated.py").write_text(unrelated)
        return jit.fingerprint.__wrapped__(tmp_path / "top.py", tmp_path)

    assert fingerprint("N = 1", "a") == fingerprint("N = 1", "b") != fingerprint("N = 2", "b")


def test_only_the_labs_kernels_use_its_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ISALAB_CACHE_DIR", str(tmp_path))

    def double(x):
        return 2 * x

    assert jit.kernel(double)(21) == 42
    assert list(tmp_path.glob("machine-code/*"))
    assert tmp_path not in Path(numba.njit(cache=True)(double).stats.cache_path).parents

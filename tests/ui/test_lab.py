import shutil
import stat
from pathlib import Path

import pytest

from isalab import lab as launcher
from isalab.cli import main
from isalab.diagnostics import InputError
from isalab.lab import TOUR, copy_course, jupyter_command
from isalab.paths import SHARE


def test_the_course_is_copied_and_a_students_edits_are_kept(tmp_path):
    folder = tmp_path / "my course"
    copy_course(folder)
    assert (folder / TOUR).read_bytes() == (SHARE / TOUR).read_bytes()
    assert (folder / "data" / "machines" / "sw3231.toml").is_file()
    (folder / TOUR).write_text("mine")
    (folder / "kernels" / "squares.c").unlink()
    copy_course(folder)
    assert (folder / TOUR).read_text() == "mine"
    assert (folder / "kernels" / "squares.c").is_file()


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in found}


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_copy_that_was_interrupted_is_finished(is_killed, tmp_path, monkeypatch):
    def copy_half_of_the_tour(source, copy, whole=shutil.copyfile):
        if source == SHARE / TOUR:
            copy.write_bytes(source.read_bytes()[:100])
            raise KeyboardInterrupt
        whole(source, copy)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", copy_half_of_the_tour)
        if is_killed:  # and so clears nothing away
            patch.setattr(Path, "unlink", lambda *_, **__: None)
        assert main(["lab", str(tmp_path / "twice"), "--copy-only"]) == 130
    assert main(["lab", "--copy-only", str(tmp_path / "twice")]) == 0
    copy_course(tmp_path / "once")
    twice = files_in(tmp_path / "twice")
    left_over = [twice.pop(path) for path in list(twice) if path.name.startswith(".")]
    assert twice == files_in(tmp_path / "once") and len(left_over) == is_killed


def test_copies_from_a_read_only_installation_can_be_changed(tmp_path, monkeypatch):
    (notebooks := tmp_path / "share" / "notebooks").mkdir(parents=True)
    (notebooks / "a.ipynb").touch(0o444)
    notebooks.chmod(0o555)
    monkeypatch.setattr(launcher, "SHARE", notebooks.parent)
    for part in "NOTEBOOKS", "KERNELS", "DATA":
        monkeypatch.setattr(launcher, part, notebooks)
    copy_course(tmp_path / "mine")
    copies = tmp_path / "mine/notebooks", tmp_path / "mine/notebooks/a.ipynb"
    assert all(path.stat().st_mode & stat.S_IWUSR for path in copies)


def test_a_file_in_the_folders_place_is_refused_by_name(tmp_path):
    (tmp_path / "taken").write_text("")
    with pytest.raises(InputError, match="taken: error"):
        copy_course(tmp_path / "taken")


def test_the_users_setting_replaces_ours(tmp_path):
    command = jupyter_command(tmp_path, ["--LabApp.default_url=/lab"])
    assert [word for word in command if "default_url" in word] == ["--LabApp.default_url=/lab"]


def test_the_server_wants_its_token_and_opens_on_the_tour(lab):
    assert lab.context.request.get(f"{lab.server.url}/api/contents").status == 403
    lab.page.goto(f"{lab.server.url}/?token={lab.server.token}")
    lab.page.get_by_role("heading", name="A tour of isalab").wait_for()
    assert not lab.page.locator(".Toastify__toast").count()

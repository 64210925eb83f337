import pytest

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

"""`isalab lab`: set out a folder of notebooks and open JupyterLab on the tour."""

import os
import runpy
import shutil
import sys
from pathlib import Path

from isalab.diagnostics import InputError
from isalab.paths import DATA, KERNELS, NOTEBOOKS, PACKAGE, SHARE
from isalab.storage import disk

TOUR = "notebooks/01-tour.ipynb"


def default_folder() -> Path:
    is_own_checkout = PACKAGE.parent == SHARE and os.access(NOTEBOOKS, os.W_OK)
    return SHARE if is_own_checkout else Path("isalab-course")


def copy_course(folder: Path) -> None:
    """Copy each file that the folder lacks. A file that is there may hold a student's work."""
    for part in (NOTEBOOKS, KERNELS, DATA):
        for source in sorted(part.rglob("*")):
            relative = source.relative_to(SHARE)
            copy = folder / relative
            is_hidden = any(name.startswith((".", "__pycache__")) for name in relative.parts)
            if source.is_file() and not is_hidden and not os.path.lexists(copy):
                try:
                    _copy_whole(source, copy)
                except OSError as error:
                    reason = f"cannot copy {relative.as_posix()} there: {error.strerror}"
                    raise InputError(f"{folder}: error: {reason}") from None


def _copy_whole(source: Path, copy: Path) -> None:
    """Half a file would pass for the student's own next time, so it gets its name last."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    with disk.replacing(copy) as spare:
        shutil.copyfile(source, spare)  # without the mode: an installation may be read-only


def serve(folder: Path, extra: list[str]) -> int:
    """Run JupyterLab in this process, so that Ctrl-C reaches it directly on any system."""
    # Or a kernel that the user has registered as "python3" would hide the one that has isalab.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    _python, _dash_m, *sys.argv = jupyter_command(folder, extra)
    runpy.run_module(sys.argv[0], run_name="__main__")
    return 0


def jupyter_command(folder: Path, extra: list[str]) -> list[str]:
    """JupyterLab on loopback, with its token, asking the internet for nothing."""
    settings = {
        "ServerApp.root_dir": str(folder.resolve()),
        "ServerApp.allow_root": "True",  # as in a container
        "LabApp.default_url": f"/lab/tree/{TOUR}",
        "LabApp.news_url": "None",
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "LabApp.extension_manager": "readonly",
        "LabApp.app_settings_dir": str(PACKAGE / "ui" / "jupyter"),
    }
    # Jupyter refuses a setting that is given twice, so the user's own replace ours.
    given = {word.partition("=")[0].lstrip("-") for word in extra}
    ours = [f"--{name}={value}" for name, value in settings.items() if name not in given]
    return [sys.executable, "-m", "jupyterlab", *ours, *extra]

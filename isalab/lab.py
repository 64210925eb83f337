"""`isalab lab`: set out a folder of notebooks and open JupyterLab on the tour."""

import os
import shutil
import sys
from pathlib import Path

from isalab.diagnostics import InputError
from isalab.paths import DATA, KERNELS, NOTEBOOKS, PACKAGE, SHARE

TOUR = "notebooks/01-tour.ipynb"
DEFAULT_FOLDER = Path("isalab-course")


def main(folder: Path | None, jupyter_args: list[str]) -> int:
    """Open the lab in `folder`. This process becomes JupyterLab, so Ctrl-C reaches it directly."""
    if folder is None:
        is_checkout = PACKAGE.parent == SHARE
        folder = SHARE if is_checkout else DEFAULT_FOLDER
    copy_course(folder)
    warm()
    command = jupyter_command(folder, jupyter_args)
    os.execv(command[0], command)


def copy_course(folder: Path) -> None:
    """Copy each file that the folder lacks. A file that is there may hold a student's work."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for part in (NOTEBOOKS, KERNELS, DATA):
            for source in sorted(part.rglob("*")):
                relative = source.relative_to(SHARE)
                copy = folder / relative
                is_hidden = any(name.startswith(".") for name in relative.parts)
                if source.is_file() and not is_hidden and not os.path.lexists(copy):
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(source, copy)
    except OSError as error:
        raise InputError(f"{error.filename}: error: {error.strerror}") from None


def warm() -> None:
    """Build what the first cell would otherwise wait for."""
    from isalab import driver

    driver.warm(lambda step: print(f"isalab: {step}", file=sys.stderr, flush=True))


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

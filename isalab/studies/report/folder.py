"""Writing a report's files into a folder that may hold other things.

A file is replaced or removed only if the folder's manifest has its hash: that is, if an earlier
report wrote it and nobody has changed it since.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from isalab.diagnostics import InputError

FORMAT = 1
MANIFEST = "manifest.json"
PAGE = "report.html"
_ALWAYS = PAGE, "claims.csv", "claims.tex", "runs.csv"


def hash_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def hash_on_disk(path: Path) -> str | None:
    return hash_of(path.read_bytes()) if path.is_file() and not path.is_symlink() else None


def read_manifest(path: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        version, names = manifest["isalab_manifest"], [*manifest["files"].keys()]
        is_sound = isinstance(manifest["study"], str) and all(Path(n).name == n for n in names)
    except OSError as error:
        raise InputError(f"{path}: error: {error.strerror}") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        is_sound = False
    if not is_sound:
        raise InputError(f"{path}: error: this is not the manifest of an isalab report")
    if version != FORMAT:
        raise InputError(f"{path}: error: its format is {version}, and this isalab reads {FORMAT}")
    return manifest


def _replaceable(out: Path, study: str) -> dict[str, str]:
    """The files of the earlier report that are as it left them, with their hashes."""
    if not os.path.lexists(out / MANIFEST):
        return {}
    earlier = read_manifest(out / MANIFEST)
    if earlier["study"] != study:
        raise InputError(f"{out}: error: it holds the report on {earlier['study']}; choose another")
    listed = [*earlier["files"].items(), *earlier.get("replacing", {}).items()]
    present = set(os.listdir(out))
    return {name: it for name, it in listed if name in present and hash_on_disk(out / name) == it}


def _refuse_others(out: Path, names: Iterable[str], ours: Mapping[str, str], more: str) -> None:
    for name in names:
        if os.path.lexists(out / name) and name not in ours:
            raise InputError(
                f"{out / name}: error: the report would overwrite this, which is not as an "
                f"earlier report left it; {more}"
            )


def check(out: Path, study: str) -> None:
    """Refuse now what can be known before any run is made."""
    nearest = next(path for path in (out, *out.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"{nearest}: error: not a folder that can be written to")
    earlier = read_manifest(out / MANIFEST)["files"] if (out / MANIFEST).exists() else {}
    advice = "move it, or choose another folder"
    _refuse_others(out, [*_ALWAYS, *earlier], _replaceable(out, study), advice)


def publish(out: Path, files: Mapping[str, bytes], recipe: Mapping[str, Any]) -> None:
    """All is written aside first, so a full disk or an interruption spoils no earlier report."""
    hashes = {name: hash_of(data) for name, data in files.items()}
    manifest = {"isalab_manifest": FORMAT, **recipe, "files": hashes}
    out.mkdir(parents=True, exist_ok=True)
    ours = _replaceable(out, recipe["study"])
    aside = Path(tempfile.mkdtemp(prefix="new-report-", dir=out))
    try:
        for name, data in files.items():
            (aside / name).write_bytes(data)
        (aside / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
    except BaseException:
        shutil.rmtree(aside)
        raise
    _refuse_others(out, files, ours, f"the new report is in {aside}")
    # While files are moved the manifest knows both sets, so the next run can finish the job.
    (aside / "both").write_text(json.dumps({**manifest, "replacing": ours}), encoding="utf-8")
    (aside / "both").replace(out / MANIFEST)
    for name in ours.keys() - files.keys():
        (out / name).unlink()
    for name in [*files, MANIFEST]:
        (aside / name).replace(out / name)
    aside.rmdir()

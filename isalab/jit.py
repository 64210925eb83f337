"""How the lab's inner loops are compiled, by Numba.

`kernel` marks a function that Python calls, and `inline` a helper of such functions. Both work on
arrays that the caller owns: they allocate nothing, so Numba need not count references, which would
cost more than a cache lookup. Division by zero does not raise, and indices are not checked.

Machine code is kept on disk. Numba would notice a change to a kernel's own file only, so the folder
is named after every source file of the lab that the kernel's module imports, directly or not.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from isalab.paths import PACKAGE, cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
IMPORT = re.compile(r"^from isalab([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile on the first call, once for each version of the sources. It releases the GIL."""
    folder = cache_folder() / "numba" / fingerprint(Path(function.__code__.co_filename))
    # Numba reads this setting as it wraps the function; other Numba code keeps the user's own.
    settings: Any = numba.config
    users_folder, settings.CACHE_DIR = settings.CACHE_DIR, str(folder)
    try:
        return cast(Function, numba.njit(cache=True, **OPTIONS)(function))
    finally:
        settings.CACHE_DIR = users_folder


def inline(function: Function) -> Function:
    """Compile as a part of each kernel that calls it."""
    return cast(Function, numba.njit(forceinline=True, **OPTIONS)(function))


@cache
def fingerprint(module: Path, package: Path = PACKAGE) -> str:
    """A hash of a module and of the lab's modules that it imports as `from isalab... import`."""
    digest = hashlib.sha256()
    files = [module]
    for file in files:  # grows as imports are found
        text = file.read_text(encoding="utf-8")
        digest.update(text.encode())
        for dotted, names in IMPORT.findall(text):
            parent = package.joinpath(*dotted.split("."))
            members = [parent / f"{name}.py" for name in re.findall(r"\w+", names)]
            imported = [parent.with_suffix(".py"), *members]
            files += [path for path in imported if path.is_file() and path not in files]
    return digest.hexdigest()[:16]

"""How the lab's inner loops are compiled, by Numba.

`kernel` marks a function that Python calls, and `inline` a helper of such functions. Both work on
arrays that the caller owns: they allocate nothing, so Numba need not count references, which would
cost more than a cache lookup. Division by zero does not raise, and indices are not checked.

Machine code is kept on disk. Numba would notice a change to a kernel's own file only, so an entry
is named after every source file of the lab that the kernel's module imports, directly or not.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from isalab.paths import PACKAGE
from isalab.storage.shelf import Shelf

Function = TypeVar("Function", bound=Callable[..., Any])

MACHINE_CODE = Shelf("machine-code")
OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}
IMPORT = re.compile(r"^from isalab([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile on the first call, once for each version of the sources. It releases the GIL."""
    dispatcher: Any = numba.njit(**OPTIONS)(function)
    dispatcher._cache = _MachineCode(function)
    return cast(Function, dispatcher)


class _MachineCode(NullCache):
    """Stands in for Numba's own cache.

    That one fails on a damaged file or a read-only folder, and numbers a function's files through
    an index, so two processes that save at once can file code under the wrong signature.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        source = fingerprint(Path(function.__code__.co_filename))
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        self._name = function.__qualname__, enclosed, source

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Unlike Numba, this does not refresh the context: only compiling needs that.
        kept = MACHINE_CODE.get(self._key(signature, context.codegen()))
        return kept and CompileResult._rebuild(context, *pickle.loads(kept))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses that hold for this process only
            MACHINE_CODE.put(self._key(signature, result.codegen), dumps(result._reduce()))

    def _key(self, signature: Any, codegen: Any) -> object:
        settings: Any = numba.config
        tools = sys.version_info[:2], numba.__version__, np.__version__, settings.BOUNDSCHECK
        return self._name, str(signature), tools, codegen.magic_tuple()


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

"""Run-time disambiguation: for which distances between two pointers may loads go ahead of stores?

`ranges` answers in plain integers, for the compiler. `solve` derives the same answer with sympy,
which is imported only then.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from isalab.alias.ranges import Load, Store

if TYPE_CHECKING:
    from isalab.alias.solver import solve

__all__ = ["Load", "Store", "solve"]


def __getattr__(name: str) -> Any:
    if name == "solve":
        return import_module("isalab.alias.solver").solve
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

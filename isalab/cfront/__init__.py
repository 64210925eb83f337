"""The C front end.

    text --cpp--> tokens --parse--> syntax tree --check--> typed tree --lower--> GIMPLE

It is the same for every target, and stops at the first error with a `CompileError`.
"""

import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from isalab.cfront import library, limits
from isalab.cfront.check import builtins
from isalab.cfront.check.unit import check_unit
from isalab.cfront.cpp.preprocessor import Environment, Preprocessor, as_text
from isalab.cfront.errors import UnknownNameError
from isalab.cfront.lower.unit import lower_unit
from isalab.cfront.parse import screen
from isalab.cfront.parse.parser import parse
from isalab.cfront.report import Reporter
from isalab.cfront.tree import Symbol
from isalab.diagnostics import CompileError, Diagnostic, Origin
from isalab.gimple.ir import Unit

__all__ = ["Environment", "Translation", "Tree", "preprocess", "read", "translate"]

# One file at a time: the recursion limit, and the cached tokens of headers, are shared.
_lock = threading.Lock()
_FEATURES = {"__has_attribute": screen.is_known, "__has_builtin": builtins.is_known}


@dataclass(frozen=True)
class Translation:
    unit: Unit
    warnings: list[Diagnostic]
    sources: dict[str, str]  # the text of every file that was read, by name
    statics: Mapping[str, Symbol]  # functions and static variables, with C types, by link name


@dataclass(frozen=True)
class Tree:
    """A file that is parsed and checked."""

    sources: dict[str, str]
    absent: set[str]  # where headers were looked for in vain
    lower: Callable[[], Translation]  # gives a new unit each time


def preprocess(name: str, text: str, env: Environment) -> str:
    cpp = Preprocessor(env, _FEATURES)
    with _session(name, env, cpp):
        tokens = cpp.run(name, text)
    return as_text([token for token in tokens if token.origin.file in cpp.sources])


def translate(name: str, text: str, env: Environment) -> Translation:
    return read(name, text, env).lower()


def read(name: str, text: str, env: Environment) -> Tree:
    cpp = Preprocessor(env, _FEATURES)
    with _session(name, env, cpp):
        items = parse(cpp.run(name, text), cpp.expander.uses, cpp.warnings)
        checked = check_unit(items, cpp.warnings, partial(library.find, env))

    def lower() -> Translation:
        with _session(name, env, cpp):
            # Lowering adds statics of its own.
            unit = lower_unit(name, replace(checked, statics=dict(checked.statics)))
        cpp.warnings[:] = dict.fromkeys(cpp.warnings)  # lowering repeats its own
        warnings = Reporter(cpp).warnings()
        return Translation(unit, warnings, cpp.sources, checked.statics)

    return Tree(cpp.sources, cpp.absent, lower)


@contextmanager
def _session(name: str, env: Environment, cpp: Preprocessor) -> Iterator[None]:
    """Make room for deep recursion, and give any error its finished form."""
    with _lock:
        usual_limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(usual_limit, limits.PYTHON_FRAMES))
        try:
            yield
        except CompileError as error:
            raise CompileError(Reporter(cpp).finish(_with_hint(error, env))) from None
        except RecursionError:
            message = "a statement or an expression nests deeper than the limit"
            raise CompileError(Diagnostic(Origin(name, 0, 0), "error", message)) from None
        finally:
            sys.setrecursionlimit(usual_limit)


def _with_hint(error: CompileError, env: Environment) -> Diagnostic:
    if not isinstance(error, UnknownNameError):
        return error.diagnostic
    found = library.find(env, error.name)
    hint = f"; add '#include <{found[0]}>'" if found else error.suggestion
    return replace(error.diagnostic, message=error.diagnostic.message + hint)

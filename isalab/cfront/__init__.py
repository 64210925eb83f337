"""The C front end.

    text --cpp--> tokens --parse--> syntax tree --check--> typed tree --lower--> GIMPLE

It is the same for every target, and stops at the first error with a `CompileError`.
"""

import sys
import threading
from collections.abc import Iterator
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
from isalab.diagnostics import CompileError, Diagnostic, Origin
from isalab.gimple.ir import Unit

__all__ = ["Environment", "Translation", "preprocess", "translate"]

# One file at a time: the recursion limit, and the cached tokens of headers, are shared.
_lock = threading.Lock()
_FEATURES = {"__has_attribute": screen.is_known, "__has_builtin": builtins.is_known}


@dataclass(frozen=True)
class Translation:
    unit: Unit
    warnings: list[Diagnostic]
    sources: dict[str, str]  # the text of every file that was read, by name
    absent: set[str]  # where headers were looked for in vain


def preprocess(name: str, text: str, env: Environment) -> str:
    with _session(name, env) as cpp:
        tokens = cpp.run(name, text)
    return as_text([token for token in tokens if token.origin.file in cpp.sources])


def translate(name: str, text: str, env: Environment) -> Translation:
    with _session(name, env) as cpp:
        items = parse(cpp.run(name, text), cpp.expander.uses, cpp.warnings)
        unit = lower_unit(name, check_unit(items, cpp.warnings, partial(library.find, env)))
    return Translation(unit, Reporter(cpp).warnings(), cpp.sources, cpp.absent)


@contextmanager
def _session(name: str, env: Environment) -> Iterator[Preprocessor]:
    """Make room for deep recursion, and give any error its finished form."""
    cpp = Preprocessor(env, _FEATURES)
    with _lock:
        usual_limit = sys.getrecursionlimit()
        sys.setrecursionlimit(max(usual_limit, limits.PYTHON_FRAMES))
        try:
            yield cpp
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

"""Finds out from the standard headers what a name is, when a program forgot to include one."""

import re
from functools import lru_cache

from isalab.cfront.check.unit import check_unit
from isalab.cfront.cpp.preprocessor import Environment, Preprocessor
from isalab.cfront.parse.parser import parse
from isalab.cfront.tree import Symbol
from isalab.diagnostics import CompileError
from isalab.paths import read_source

# A name that several of them have is credited to the first.
_HEADERS = """
    stddef stdbool stdarg stdint limits float stdio stdlib string ctype math assert errno time
    setjmp signal inttypes strings wchar locale alloca unistd
"""


def find(env: Environment, name: str) -> tuple[str, Symbol | None] | None:
    """The header that has this name, and its declaration there unless it is only a macro."""
    for header in (f"{stem}.h" for stem in _HEADERS.split()):
        if name in _words(env, header):
            symbols, macros = _contents(env, header)
            if name in symbols or name in macros:
                return header, symbols.get(name)
    return None


@lru_cache(maxsize=128)
def _words(env: Environment, header: str) -> set[str]:
    paths = [folder / header for folder in env.system_includes]
    return {
        word for path in paths if path.is_file() for word in re.findall(r"\w+", read_source(path))
    }


@lru_cache(maxsize=32)
def _contents(env: Environment, header: str) -> tuple[dict[str, Symbol], set[str]]:
    cpp = Preprocessor(Environment(env.system_includes, (), env.prelude))
    try:
        items = parse(cpp.run("", f"#include <{header}>"), {}, cpp.warnings)
        cx = check_unit(items, cpp.warnings, lambda name: None)
    except CompileError:  # the user's -D options can break a header that the program never uses
        return {}, set()
    return cx.scopes[0].names, set(cpp.macros)

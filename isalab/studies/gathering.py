"""Reads a program's files together with all that they include in quotes.

Every branch of an `#if` is followed, since a sweep may build for any target with any definitions.
"""

import os
import posixpath
import re
from functools import partial
from pathlib import Path

from isalab.diagnostics import InputError
from isalab.paths import read_source

MAX_FILES = 1000

# Comments and literals are matched only so that nothing is found inside them.
_INCLUDE = re.compile(
    r"""\#[ \t]*include[ \t]*"(?P<name>[^"\n]+)"
    | /\*.*?(?:\*/|\Z) | //[^\n]* | "(?:\\.|[^"\\\n])*"? | '(?:\\.|[^'\\\n])*'?""",
    re.DOTALL | re.VERBOSE,
)


def gather(folder: Path, paths: list[Path]) -> dict[str, str]:
    """The text of each file, by its name relative to the folder.

    The compiler takes any file but a `.h` as one to compile. So an included `table.inc` or
    `part.c` is renamed to end in `.h`, in the `#include` too.
    """
    names = [path.relative_to(folder).as_posix() for path in paths]
    texts: dict[str, str] = {}
    renamed: set[str] = set()

    def follow(match: re.Match[str], includer: str) -> str:
        if not match["name"]:
            return match[0]
        name = posixpath.normpath(posixpath.join(posixpath.dirname(includer), match["name"]))
        if not os.path.isfile(folder / name):  # the library's, or the compiler will say so
            return match[0]
        if name not in names:
            names.append(name)
        if name.endswith(".h") or (name == includer and name not in renamed):
            return match[0]
        renamed.add(name)
        return f'{match[0][:-1]}.h"'

    for name in names:  # which grows meanwhile
        if len(names) > MAX_FILES:
            raise InputError(f"{folder}: error: more than the limit of {MAX_FILES} files")
        text = read_source(folder / name)
        texts[name] = _INCLUDE.sub(partial(follow, includer=name), text)
    return {f"{name}.h" if name in renamed else name: text for name, text in texts.items()}

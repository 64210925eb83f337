"""Takes C through the front end and the passes, as far as assembly. From the top down:

editing, revision    going on from a stage whose text the user has changed
compilation          all the files of a program
one_file, memo       one file's way through the stages, and what is remembered of it
settings             the target, the options and the rest that decides the code
manager              runs the passes that are on, with verifiers, snapshots and remarks
own_passes           a pass that is written in a cell
"""

from isalab.compiler.one_file import AnyFunction, compile_file, forget, functions_at, translated
from isalab.compiler.settings import HEADERS, Settings

__all__ = [
    "HEADERS",
    "AnyFunction",
    "Settings",
    "compile_file",
    "forget",
    "functions_at",
    "translated",
]

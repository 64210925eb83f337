"""Keeps the library working when a program defines one of its names.

A student's own `strlen`, or a variable called `exit`, is for the program alone, as with glibc.
Only the allocator can be replaced for the library too, since they hand blocks to each other.
"""

from collections.abc import Sequence

from isalab.binary.objects import ABSOLUTE, ObjectFile

ALLOCATOR = {"malloc", "calloc", "realloc", "free", "aligned_alloc"}


def _functions(files: Sequence[ObjectFile], names: set[str]) -> set[str]:
    """Those of the names that the files export as code."""
    return {
        name
        for file in files
        for name in names & file.definitions.keys()
        if (it := file.definitions[name]).binding != "local"
        and it.section != ABSOLUTE
        and file.sections[it.section].kind == "text"
    }


def unshadowed(library: Sequence[ObjectFile], objects: Sequence[ObjectFile]) -> list[ObjectFile]:
    """The library, with another name for each of its functions that the program's names hide."""
    own = {name for f in objects for name, it in f.definitions.items() if it.binding != "local"}
    hidden = _functions(library, own) - _functions(objects, ALLOCATOR)
    if not hidden:
        return list(library)
    names = {name: f"__library_{name}" for name in hidden}
    return [
        file._replace(
            definitions={names.get(name, name): it for name, it in file.definitions.items()},
            targets=[names.get(it, it) if isinstance(it, str) else it for it in file.targets],
        )
        for file in library
    ]

"""The commands, each in a new process. Warm is the best of the repeats, which use the caches."""

import sys
import tempfile
from typing import NamedTuple

from features.cases import AT_ONCE, ISALAB, NO_WAIT, Case, Failed, Row, finish
from isalab.paths import DATA, NOTEBOOKS

REPEATS, REPEAT_SECONDS = 3, 2  # a slower command is repeated only if the caches could help it
FIRST_START, QUICK_STUDY, WHOLE_STUDY = 60, 20, 600

# The words of each, and its seconds. FILES stands for a program's files.
ALONE = {
    "--help": ("--help", AT_ONCE),
    "--version": ("--version", AT_ONCE),
    "run --help": ("run --help", AT_ONCE),
    "options": ("options", NO_WAIT),
    "input": ("input compress", NO_WAIT),
    "lab --copy-only": ("lab course --copy-only", NO_WAIT),
    "warm": ("warm", NO_WAIT),
    "grade": ("grade LESSON", 30),
}
ON_A_PROGRAM = {
    "run": ("run FILES", NO_WAIT),
    "run --target loongson": ("run FILES --target loongson", NO_WAIT),
    "run ELF": ("run a.elf", NO_WAIT),
    "run ELF --no-timing": ("run a.elf --no-timing", NO_WAIT),
    "run ELF --trace": ("run a.elf --trace a.din", NO_WAIT),
    "run ELF --profile-out": ("run a.elf --profile-out a.profile", NO_WAIT),
    "cc": ("cc FILES --target loongson --emit-relocs -o a.elf", NO_WAIT),
    "cc -E": ("cc FILES -E", NO_WAIT),
    "cc -O0 -S": ("cc FILES -O0 -S", NO_WAIT),
    "cc --dump": ("cc FILES --dump ssa", NO_WAIT),
    "as": ("as a.s --hex", NO_WAIT),
    "objdump": ("objdump a.elf", NO_WAIT),
    "cache": ("cache a.din --size 8K --block 32 --ways 2", NO_WAIT),
    "postlink": ("postlink a.elf --profile a.profile -o better", 3),
}
ON_GENERATED = {  # whose argument is the number of rounds
    "run ELF, 100 times as long": ("run a.elf -- 5000", NO_WAIT),
    "blame": ("blame FILES -- 1", 10),
}
MAKERS = {"a.elf": "cc", "a.din": "run ELF --trace"}
MAKERS["a.profile"] = "run ELF --profile-out"


class Command(NamedTuple):
    words: str
    program: tuple[str, ...] = ISALAB
    has_empty_caches: bool = False
    is_cached: bool = False


def cases(inputs):
    for name, (words, seconds) in ALONE.items():
        yield Case("shell", name, Command(words), seconds)
    for name, words in ("warm", "warm"), ("run", "run FILES"):
        how = Command(words, has_empty_caches=True, is_cached=True)
        on = inputs[0] if "FILES" in words else None
        yield Case("shell", f"first start: {name}", how, FIRST_START, on, "cold")
    yield Case("python", "import", Command("-c __import__('isalab')", (sys.executable,)), AT_ONCE)
    for each in inputs:
        for name, (words, seconds) in (
            ON_A_PROGRAM | ON_GENERATED if each.is_generated else ON_A_PROGRAM
        ).items():
            yield Case("shell", name, Command(words), each.allow(seconds), each)
    how = Command("tune FILES --budget 10", is_cached=True)
    yield Case("shell", "tune, 10 builds", how, QUICK_STUDY, inputs[0], "cold")
    for study in sorted(path.stem for path in (DATA / "claims").glob("*.toml")):
        words = f"reproduce {study} --out {study}"
        quick, whole = Command(f"{words} --quick", is_cached=True), Command(words, is_cached=True)
        yield Case("shell", f"reproduce {study} --quick", quick, QUICK_STUDY, judged="cold")
        yield Case(
            "shell", f"reproduce {study} whole", whole, WHOLE_STUDY, None, "cold", is_long=True
        )


def measure(wanted, scratch):
    for case in wanted:
        try:
            yield _measure(case, scratch)
        except Failed as error:
            yield Row.failure(case, error)


def _measure(case, scratch):
    how, folder = case.how, case.input.folder if case.input else scratch
    command = [*how.program, *_words(how.words, case.input)]
    caches = {"ISALAB_CACHE_DIR": tempfile.mkdtemp(dir=scratch)} if how.has_empty_caches else {}
    cold = finish(command, folder, **caches)
    repeats = REPEATS if cold.seconds < REPEAT_SECONDS / 2 else cold.seconds < REPEAT_SECONDS
    again = [finish(command, folder, **caches).seconds for _ in range(repeats or how.is_cached)]
    return Row(case, cold.seconds, min(again, default=None), cold.megabytes)


def _words(text, program):
    """A file that one command takes from another is made first, if it is missing."""
    named = {"LESSON": [NOTEBOOKS / "01-tour.ipynb"]}
    if program:
        named |= {"FILES": program.files}
    for word in MAKERS.keys() & text.split():
        maker = ON_A_PROGRAM[MAKERS[word]][0]
        if maker != text and not (program.folder / word).exists():
            finish([*ISALAB, *_words(maker, program)], program.folder)
    return [part for word in text.split() for part in named.get(word, [word])]

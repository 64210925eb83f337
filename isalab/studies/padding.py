"""A control for experiments on layout: one build's instructions at another build's addresses.

A change that saves an instruction also moves all the code after it. Here a nop takes the place of
each saved instruction, so every label and branch stays where it was. What then differs from the
old build is the instructions alone; what differs from the new one is nops, and the move.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from isalab import driver
from isalab.compiler import compile_file
from isalab.driver.program import Program
from isalab.isa.table import InstructionSet
from isalab.sim import Result


class _Anchor(NamedTuple):
    name: str  # a label, or a branch's mnemonic
    line: int
    word: int  # how many instructions come before it


def _is_branch(mnemonic: str, isa: InstructionSet) -> bool:
    return any(row.timing.endswith("branch") for row in isa.named(mnemonic))


def _is_novel(line: str, familiar: set[str], isa: InstructionSet) -> bool:
    mnemonic = line.split()[0]
    return mnemonic not in familiar and bool(isa.named(mnemonic))


def _anchors(lines: list[str], isa: InstructionSet) -> Iterator[_Anchor]:
    word, is_code = 0, False
    for number, line in enumerate(lines):
        first = line.split()[0]
        if first == ".section":
            is_code = line.split()[1].startswith(".text")
        elif is_code and (first.endswith(":") or first == ".size" or _is_branch(first, isa)):
            yield _Anchor(line if first == ".size" else first, number, word)
        word += bool(isa.named(first))


def _padded(old: list[str], new: list[str], isa: InstructionSet) -> str:
    """Where the new code is the longer, it runs late until later savings make up for that."""
    before, after = list(_anchors(old, isa)), list(_anchors(new, isa))
    matcher = SequenceMatcher(None, [a.name for a in before], [a.name for a in after], False)
    familiar = {line.split()[0] for line in old}
    lines, added, previous = list(new), 0, 0
    for start_before, start_after, count in matcher.get_matching_blocks():
        for step in range(count):
            was, now = before[start_before + step], after[start_after + step]
            nops = max(was.word - now.word - added, 0)
            # What was saved came just ahead of the new kind of instruction, so a nop goes there.
            novel = [n for n in range(previous, now.line) if _is_novel(new[n], familiar, isa)]
            for number in [*novel, *[now.line] * nops][:nops]:
                lines[number] = "\tnop\n" + lines[number]
            added, previous = added + nops, now.line
    return "\n".join([*lines, ""])


def held_in_place(new: Program, old: Program) -> Program:
    """The new build, padded to the addresses of the old. Neither may be aligned or shuffled."""

    def lines(program: Program, name: str) -> list[str]:
        settings = program.compilation.settings
        return [line.text for line in compile_file(name, settings.texts[name], settings).lines]

    files = {
        f"{name}.s": _padded(lines(old, name), lines(new, name), new.target.isa)
        for name in new.files
        if not name.endswith(".h")
    }
    return driver.compile(files, new.target.name, arch=new.architecture)


def executed(result: Result) -> Iterator[tuple[int, str, str, int]]:
    """The address, mnemonic, timing class and count of each instruction that ran."""
    words = dict(result.executable.words())
    for address, count in result.profile.by_address().items():
        if decoded := result.isa.decode(words[address], address):
            yield address, decoded[0].mnemonic, decoded[0].timing, count


def share_in_place(result: Result, old: Program) -> float:
    """Of the branches that ran, the share that the old build has at the same address."""
    words, isa, kept, total = dict(old.executable.words()), result.isa, 0, 0
    for address, mnemonic, timing, count in executed(result):
        if timing.endswith("branch"):
            was = isa.decode(words.get(address, 0), address)
            kept += count * bool(was and was[0].mnemonic == mnemonic)
            total += count
    return kept / total

"""What a pass or a switch did to a listing."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import repeat
from typing import Literal, NamedTuple

from isalab import progress
from isalab.diagnostics import Origin
from isalab.listing import Line, Listing

# A GIMPLE variable, an RTL register, or the instruction in braces that repeats an insn's registers.
NAME = re.compile(r"[\w$]*_\d+\b|\(reg[^()]*\)|\{.*\}$")
# These only instruct the linker. The slider's last stage has them all.
BOOKKEEPING = re.compile(r"\s+\.(section|balign|globl|weak|type|size|set|arch)\b")
MAX_PAIRS = 250_000  # difflib is quadratic; a larger stretch with no landmark counts as rewritten


class MarkedLine(NamedTuple):
    """A line as a pane shows it."""

    text: str
    origin: Origin
    mark: Literal[" ", "+", "-", "~"] = " "  # "~" if only its names or registers changed
    was: str = ""  # the earlier text of such a line


def unmarked(lines: Sequence[Line]) -> list[MarkedLine]:
    return [MarkedLine(*line) for line in lines]


def without_names(line: Line) -> Hashable:
    """SSA and the allocator rename nearly everything, which would bury what else they do."""
    return (NAME.sub("", line.text), line.origin) if line.origin.line else line.text


def without_operands(line: Line) -> Hashable:
    """For assembly, in which one change renumbers registers all over."""
    return "".join(line.text.split()[:1]), line.origin


def essential(assembly: Listing) -> list[Line]:
    return [line for line in assembly.lines if not BOOKKEEPING.match(line.text)]


def marked(
    old: Sequence[Line], new: Sequence[Line], key: Callable[[Line], Hashable] = without_names
) -> list[MarkedLine]:
    """The new lines, with the old ones that went among them. Lines with equal keys are alike."""
    rows: list[MarkedLine] = []
    done_old = done_new = 0
    for i, j in [*_alike([*map(key, old)], [*map(key, new)]), (len(old), len(new))]:
        rows += [MarkedLine(*line, "-") for line in old[done_old:i] if line.text]
        rows += [MarkedLine(*line, "+" if line.text else " ") for line in new[done_new:j]]
        if j < len(new):
            is_same = old[i].text == new[j].text
            rows.append(MarkedLine(*new[j]) if is_same else MarkedLine(*new[j], "~", old[i].text))
        done_old, done_new = i + 1, j + 1
    return rows


def tally(lines: Sequence[MarkedLine]) -> str:
    counts = Counter(line.mark for line in lines)
    signs = {"+": counts["+"], "\u2212": counts["-"], "~": counts["~"]}
    return " ".join(f"{sign}{count}" for sign, count in signs.items() if count) or "no change"


def weigh(before: Counter[str], after: Counter[str]) -> tuple[int, int]:
    """From the counts of each text: how many lines came and went, but for those that only moved."""
    stayed = sum(map(min, before.values(), map(after.get, before, repeat(0))))
    return after.total() - stayed, before.total() - stayed


def _alike(old: list[Hashable], new: list[Hashable]) -> Iterator[tuple[int, int]]:
    """Pairs of positions that match, in order. Landmarks cut the work into small stretches."""
    start_old = start_new = 0
    for end_old, end_new in [*_landmarks(old, new), (len(old), len(new))]:
        before, after = old[start_old:end_old], new[start_new:end_new]
        if before == after:
            yield from zip(range(start_old, end_old), range(start_new, end_new), strict=True)
        elif len(before) * len(after) <= MAX_PAIRS:
            progress.announce(f"line {start_new:,}")
            for i, j, size in SequenceMatcher(None, before, after, False).get_matching_blocks():
                yield from ((start_old + i + k, start_new + j + k) for k in range(size))
        if end_old < len(old):
            yield end_old, end_new
        start_old, start_new = end_old + 1, end_new + 1


def _landmarks(old: list[Hashable], new: list[Hashable]) -> list[tuple[int, int]]:
    """The longest run, in order, of lines that occur once on each side (as in patience diff)."""
    in_old, in_new = Counter(old), Counter(new)
    position = {key: j for j, key in enumerate(new)}
    pairs = [(i, position[key]) for i, key in enumerate(old) if in_old[key] == in_new[key] == 1]
    tails: list[tuple[int, int]] = []  # the lowest end of a run of each length
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in pairs:
        length = bisect_left(tails, pair[1], key=lambda tail: tail[1])
        previous[pair] = tails[length - 1] if length else None
        tails[length : length + 1] = [pair]
    run, last = [], tails[-1] if tails else None
    while last:
        run.append(last)
        last = previous[last]
    return run[::-1]

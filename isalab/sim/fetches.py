"""A run's instruction fetches as sequences, the form in which `cache.sequences` takes them."""

from collections.abc import Iterator
from threading import Event

import numpy as np

from isalab.cache.config import WORD
from isalab.cache.sequences import MAX_SIZE, Sequences
from isalab.diagnostics import InputError
from isalab.sim import replay
from isalab.sim.launch import Progress, Watch
from isalab.sim.result import Result

MAX_SPAN = 64 << 20  # bytes, from the first instruction that ran to the last


def extent(result: Result) -> range:
    """The addresses of the instructions that sequences number 0, 1, 2..."""
    if not result.instructions:
        raise InputError("error: this run executed no instruction")
    low, high = result.profile.addresses[[0, -1]].tolist()
    if high - low > MAX_SPAN:
        raise InputError(f"error: the code that ran is spread over more than {MAX_SPAN >> 20} MB")
    return range(low - low % MAX_SIZE, high + WORD, WORD)


def sequences(
    result: Result, *, progress: Progress | None = None, stop: Event | None = None
) -> Iterator[Sequences]:
    """Replay a run for its stretches of instructions without a jump, in pieces."""
    origin, unfinished = extent(result).start, np.empty((0, 2), np.int32)
    for part in replay.slices(result.launch, result.instructions, Watch(progress, stop)):
        numbers = ((part.process.code.addresses() - origin) // WORD).astype(np.int32)
        words = np.concatenate([unfinished[:, 1], numbers[part.executed()[0]]])
        if len(words):
            jumps = np.flatnonzero(np.diff(words) != 1)
            firsts, lasts = words[np.append(0, jumps + 1)], words[np.append(jumps, -1)]
            firsts[: len(unfinished)] = unfinished[:, 0]
            found = np.column_stack([firsts, lasts])
            unfinished = found[-1:]
            yield found[:-1]
    yield unfinished

"""A run's fetches, recorded once, and what any instruction cache makes of them."""

from dataclasses import dataclass

import numpy as np

from isalab.cache import Config
from isalab.cache.config import WORD
from isalab.cache.sequences import ABSENT, CONFLICT, PARTIAL, WORDS, Fold
from isalab.cache.sets import Ints
from isalab.diagnostics import InputError
from isalab.sim import Result, Stopped, fetches
from isalab.ui.runs import watched
from isalab.ui.work import Job

MAX_INSTRUCTIONS = 200_000_000  # each jump takes 8 bytes to record


@dataclass(frozen=True)
class Blocks:
    """The blocks of memory in which code ran, in rising order, and how they fared in one cache."""

    addresses: Ints
    fetches: Ints
    hottest: Ints  # the address of the instruction in each that ran most
    misses: Ints
    conflicts: Ints  # among those misses
    bytes_moved: int


class Fetched:
    def __init__(self, result: Result, job: Job) -> None:
        if result.instructions > MAX_INSTRUCTIONS:
            raise InputError(
                f"error: this run has {result.instructions:,} instructions, and the view takes "
                f"{MAX_INSTRUCTIONS:,}; give the program less to do"
            )
        self.result, self._extent = result, fetches.extent(result)
        self._pieces = list(fetches.sequences(result, **watched(job, result.instructions)))
        self.sequence_length = result.instructions / sum(map(len, self._pieces))
        self._tallies: dict[Config, Ints] = {}

    def blocks(self, config: Config, load_forward: bool, job: Job) -> Blocks:
        profile = self.result.profile
        numbers = profile.addresses // config.block
        ran, starts = np.unique(numbers, return_index=True)
        if config not in self._tallies:
            rows = ran - self._extent.start // config.block
            self._tallies[config] = self._simulate(config, job)[rows]
        tally = self._tallies[config]
        moved = tally[:, WORDS] * WORD if load_forward else tally[:, ABSENT] * config.block
        return Blocks(
            addresses=ran * config.block,
            fetches=np.add.reduceat(profile.counts, starts),
            hottest=profile.addresses[np.lexsort((-profile.counts, numbers))[starts]],
            misses=tally[:, ABSENT] + load_forward * tally[:, PARTIAL],
            conflicts=tally[:, CONFLICT],
            bytes_moved=int(moved.sum()),
        )

    def _simulate(self, config: Config, job: Job) -> Ints:
        fold = Fold(config, len(self._extent))
        for done, piece in enumerate(self._pieces):
            if job.stop.is_set():
                raise Stopped
            job.report("Simulating the cache", done / len(self._pieces))
            fold.fetch(piece)
        return fold.tally

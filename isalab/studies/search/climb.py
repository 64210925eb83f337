"""Hill climbing: try a round of steps from the best build so far, and take the best that helps.

Higher -O levels come first, then each option alone, then random pairs and triples. Turning a pass
off seldom helps, so those steps wait until the others have been tried.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from statistics import fmean
from typing import NamedTuple

from isalab.studies.search.judge import NEGLIGIBLE, Condition, Judge
from isalab.studies.search.space import Changes, Space

ROUND = 8  # not the number of workers, or the result would depend on that
MOST_DRAWS = 1000  # in a round; if they bring nothing new, the space is used up


class Trial(NamedTuple):
    changes: Changes
    gain: float | None  # over the start, in the runs that it was given; None if it failed
    best: float  # the gain of the best build after this trial
    is_kept: bool
    error: str


class Climb:
    def __init__(self, space: Space, judge: Judge, where: Sequence[Condition], seed: int) -> None:
        self.best: Changes = {}
        self.trials: list[Trial] = []
        self._space, self._judge, self._where = space, judge, where
        self._random = Random(seed)
        steps = space.steps()
        self._random.shuffle(steps)
        steps.sort(key=lambda step: any(value is False for value in step.values()))
        self._waiting = [*space.levels(), *steps]
        self._tried = {repr(self.best)}

    def round(self, most: int) -> bool:
        """Try up to this many more builds. False if none is left."""
        chosen = list(islice(self._untried(), min(most, ROUND)))
        builds = [build for _, build in chosen]
        # Most steps change nothing or do harm, and one run shows that.
        self._judge.run([self.best, *builds], self._where[:1])
        hopeful = [build for build in builds if self._helps(build, self._where[:1])]
        self._judge.run([{}, self.best, *hopeful], self._where)
        better = [build for build in hopeful if self._helps(build, self._where)]
        better.sort(key=lambda build: -self._gain(build, self._where))
        # The runners-up may help on top of the winner as well.
        self._waiting[:0] = [step for step, build in chosen if build in better[1:]]
        for build in builds:
            self._note(build, self._where if build in hopeful else self._where[:1], better[:1])
        return bool(builds)

    def _untried(self) -> Iterator[tuple[Changes, Changes]]:
        """Each step, and the build that it leads to."""
        for step in self._steps():
            build = self._space.after(self.best, step)
            if repr(build) not in self._tried:
                self._tried.add(repr(build))
                yield step, build

    def _steps(self) -> Iterator[Changes]:
        space = self._space
        for step in list(self._waiting):
            if not space.is_idle(step, self.best):
                self._waiting.remove(step)
                yield step
        steps = [step for step in space.steps() if not space.is_idle(step, self.best)]
        steps = [step for step in steps if space.after(self.best, step) != self.best]
        for _ in range(MOST_DRAWS if steps else 0):
            some = self._random.choices(steps, k=self._random.randint(2, 3))
            yield {name: value for step in some for name, value in step.items()}

    def _helps(self, build: Changes, where: Sequence[Condition]) -> bool:
        if self._judge.error(build, where):
            return False
        gains = self._judge.gains(self.best, build, where)
        return min(gains) > 0 and fmean(gains) > NEGLIGIBLE

    def _gain(self, build: Changes, where: Sequence[Condition]) -> float:
        return fmean(self._judge.gains({}, build, where))

    def _note(self, build: Changes, where: Sequence[Condition], winners: list[Changes]) -> None:
        error = self._judge.error(build, where)
        if build in winners:
            self.best = build
        gain = None if error else self._gain(build, where)
        best = self._gain(self.best, self._where)
        self.trials.append(Trial(build, gain, best, build in winners, error))

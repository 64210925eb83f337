"""Reaching any instruction of a run, by checkpoints and replay.

A position is a number of instructions that have run. To go back is to restore the last checkpoint
before the position and run on from there. A checkpoint is made after every few milliseconds of
running, and holds the pages touched since the one before it. When there are too many, those far
from the current position are merged, so memory is bounded and nearby moves stay quick.
"""

import time
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import dataclass

from isalab.sim.launch import Stopped
from isalab.sim.stepwise import Goal
from isalab.stepping.memory import PAGE, ZERO_PAGE
from isalab.stepping.process import State, SteppedProcess

CHECKPOINT_SECONDS = 0.01
MAX_CHECKPOINTS = 128
MAX_BYTES = 256 << 20
NEAR = 4096  # instructions; going back leaves a checkpoint so far ahead of where it lands


@dataclass(eq=False)
class Checkpoint:
    state: State
    pages: dict[int, bytes]

    @property
    def position(self) -> int:
        return self.state.position

    @property
    def size(self) -> int:
        return self.state.size + PAGE * len(self.pages)


class History:
    def __init__(self, process: SteppedProcess) -> None:
        self.process = process
        self.furthest = 0  # the last position that has been reached
        self.end: int | None = None  # where the run ends, once that is known
        self.should_stop: Callable[[int], bool] = lambda position: False
        self.checkpoints: list[Checkpoint] = []
        self._base = -1  # the last checkpoint that is not past the process
        self._spent = 0.0  # seconds of running since then
        self._allowed = CHECKPOINT_SECONDS
        self._checkpoint()

    @property
    def position(self) -> int:
        return self.process.instructions

    def go_to(self, position: int) -> None:
        """Or to the end of the run, if that comes first."""
        index = self._before(position)
        if position < self.position or index > self._base:
            self._restore(index)
            if position - self.position > 4 * NEAR and position <= self.furthest:
                self._run(position - NEAR)
                self._checkpoint()
        self._run(position)

    def find_next(self, goal: Goal, limit: int) -> bool:
        """Run to the first hit, which may be here, and tell if there was one before the limit."""
        return self._run(limit, goal, stops=True) is not None

    def find_last(self, goal: Goal, before: int) -> int | None:
        """The position of the last hit before another. The process is left anywhere."""
        if before:
            self.go_to(before - 1)
        while before:
            self._restore(self._before(before - 1))
            start = self.position
            if (found := self._run(before, goal)) is not None:
                return found
            before = start
        return None

    def _before(self, position: int) -> int:
        return bisect_right(self.checkpoints, position, key=lambda each: each.position) - 1

    def _run(self, limit: int, goal: Goal | None = None, stops: bool = False) -> int | None:
        process, found = self.process, None
        while self.position < limit and process.exit_code is None:
            if self.should_stop(self.position):
                raise Stopped
            ahead = [each.position for each in self.checkpoints[self._base + 1 : self._base + 2]]
            started = time.thread_time()
            hit = process.proceed(min([limit, *ahead]), goal or process.nowhere, stops)
            self._spent += time.thread_time() - started
            self.furthest = max(self.furthest, self.position)
            if process.exit_code is not None:
                self._note_end()
            elif self.position in ahead:
                process.memory.take_touched()
                self._base, self._spent = self._base + 1, 0
            elif self._spent > self._allowed:
                self._checkpoint()
            found = found if hit is None else hit
            if stops and found is not None:
                break
        return found

    def _note_end(self) -> None:
        process, self.end = self.process, self.position
        if process.has_failed_here:  # undo whatever the faulting instruction got done
            ending, should_stop = (process.exit_code, process.fault), self.should_stop
            self.should_stop = lambda position: False
            self._restore(self._base)
            self.go_to(self.end)
            (process.exit_code, process.fault), self.should_stop = ending, should_stop
            process.has_failed_here = True

    def _checkpoint(self) -> None:
        if self.checkpoints and self.checkpoints[self._base].position == self.position:
            return
        started, memory = time.thread_time(), self.process.memory
        made = Checkpoint(self.process.save(), memory.copy_pages(memory.take_touched()))
        self.checkpoints.insert(self._base + 1, made)
        self._base, self._spent = self._base + 1, 0
        while len(self.checkpoints) > 2 and (
            len(self.checkpoints) > MAX_CHECKPOINTS
            or sum(each.size for each in self.checkpoints) > MAX_BYTES
        ):
            self._thin()
        # A program that sweeps much memory must not spend most of its time on being copied.
        self._allowed = max(CHECKPOINT_SECONDS, 2 * (time.thread_time() - started))

    def _thin(self) -> None:
        """Drop the checkpoint that leaves the least gap for its distance from here."""
        positions = [*(each.position for each in self.checkpoints), self.furthest]
        index = min(
            (n for n in range(1, len(self.checkpoints)) if n != self._base),
            key=lambda n: (positions[n + 1] - positions[n - 1]) / abs(positions[n] - self.position),
        )
        dropped = self.checkpoints.pop(index)
        for later in self.checkpoints[index : index + 1]:
            later.pages = dropped.pages | later.pages
        self._base -= index < self._base

    def _restore(self, index: int) -> None:
        memory = self.process.memory
        low, high = sorted((index, self._base))
        wanted = set(memory.take_touched())
        for between in range(low + 1, high + 1):
            wanted.update(self.checkpoints[between].pages)
        for earlier in reversed(self.checkpoints[: index + 1]):
            here = wanted & earlier.pages.keys()
            memory.put_pages({number: earlier.pages[number] for number in here})
            wanted -= here
        memory.put_pages(dict.fromkeys(wanted, ZERO_PAGE))
        self.process.restore(self.checkpoints[index].state)
        self._base, self._spent = index, 0

"""The simulator's process, made to stop at any instruction and to be put back as it was.

The executor runs whole blocks. To run part of one, the block is for a moment made to start at a
later micro-op, and to end at an earlier one. Its jump is its last micro-op, so a stop between a
branch and its delay slot needs nothing more.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isalab.sim.execute import Exit
from isalab.sim.launch import Launch
from isalab.sim.microops import UNTRANSLATED, Kind
from isalab.sim.process import SLICE, Process
from isalab.sim.stepwise import Goal, run_towards
from isalab.sim.translate import FIRST_CONSTANT
from isalab.stepping.memory import Layout, WatchedMemory
from isalab.stepping.tape import Mark, Tape

FAULTS = (Exit.TRAP, Exit.BAD_ACCESS)


@dataclass(frozen=True)
class State:
    """All of a process but the contents of its memory."""

    position: int
    place: int
    cpus: NDArray[np.void]
    values: NDArray[np.int64]  # temporaries too: a branch's must outlive its delay slot
    calls: NDArray[np.void]
    layout: Layout
    system: Any
    mark: Mark

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in (self.values, self.calls, *self.layout[:3]))


class SteppedProcess(Process):
    memory: WatchedMemory

    def __init__(self, launch: Launch, tape: Tape) -> None:
        super().__init__(launch, tape, WatchedMemory(launch.executable, launch.linux.page_size))
        self.tape = tape
        self.place = 0  # how many instructions of the current block have run
        self.has_failed_here = False  # the instruction at `pc` faulted, so it has not run
        self.nowhere = Goal(len(self.code.entries))
        self._prepare()

    @property
    def _block(self) -> np.void:
        block: np.void = self.code.blocks.rows[self.cpu["block"]]
        return block

    @property
    def pc(self) -> int:
        return int(self._block["address"]) + 4 * self.place

    @property
    def last_pc(self) -> int:
        """The instruction that ended the run."""
        block, place = self._last_place()
        return int(block["address"]) + 4 * place

    @property
    def depth(self) -> int:
        """How many calls are open. One is made only once its delay slot has run."""
        block = self._block
        is_linked = bool(block["is_call"]) and self.place > int(block["branch"])
        return int(self.cpu["call_depth"]) - is_linked

    def open_calls(self) -> NDArray[np.void]:
        """The return address and the caller's stack pointer of each, the outermost first."""
        return self._calls[: self.depth]

    def save(self) -> State:
        return State(
            self.instructions, self.place, self._cpus.copy(),
            self.code.values[:FIRST_CONSTANT].copy(), self._calls[: self.cpu["call_depth"]].copy(),
            self.memory.layout(), self._system.save(), self.tape.mark,
        )  # fmt: skip

    def restore(self, state: State) -> None:
        self.instructions, self.place, self.tape.mark = state.position, state.place, state.mark
        self._cpus[:] = state.cpus
        self.code.values[:FIRST_CONSTANT] = state.values
        self._calls[: len(state.calls)] = state.calls
        self.memory.lay_out(state.layout)
        self._system.restore(state.system)
        self.exit_code, self.fault, self._unfinished = None, None, 0
        self.has_failed_here = False

    def proceed(self, limit: int, goal: Goal, stops: bool) -> int | None:
        """Run a while, at most to position `limit`, and give the position of the last hit, if any.

        If it `stops`, that is the first hit, and the process stays there.
        """
        start, left = self.instructions, int(self._block["length"]) - self.place
        if self.place == 0 and start + left <= limit:
            found = self._run_blocks(min(limit - start, SLICE), goal, stops)
            if self.instructions > start or self.exit_code is not None:
                return found
        count = min(left, limit - start)
        hits = goal.hits(self.pc - self.code.code_base >> 2, count, self.depth)
        if count := hits[0] if hits and stops else count:
            self._run_part(count)
        if hits and stops:
            return self.instructions if self.exit_code is None else None
        return start + hits[-1] if hits else None

    def _execute(self, fuel: int, goal: Goal, stops: bool) -> tuple[int, int]:
        self.cpu["fuel"] = fuel
        cpus, blocks, *rest = self.arrays()
        arrays = cpus, blocks[: self.code.blocks.used], *rest  # it looks at every block
        outcome = run_towards(arrays, goal.depths, goal.counts, stops, self.memory.touched)
        self.instructions += fuel - int(self.cpu["fuel"])
        return outcome

    def _run_blocks(self, fuel: int, goal: Goal, stops: bool) -> int | None:
        start = self.instructions
        reason, found = self._execute(fuel, goal, stops)
        self._finish(reason, int(self._block["length"]))
        return start + found if found >= 0 else None

    def _run_part(self, count: int) -> None:
        block, micro_ops = self._block, self.code.micro_ops.rows
        whole, end = block.copy(), self.place + count
        first, cut = self._first_micro_op(self.place), self._first_micro_op(end)
        original, is_cut = micro_ops[cut].copy(), end < whole["length"]
        try:
            block["first_micro_op"], block["length"] = first, count
            if is_cut:
                micro_ops["kind"][cut], micro_ops["c"][cut] = Kind.GOTO, self.cpu["block"]
            reason, _ = self._execute(count, self.nowhere, False)
        finally:
            block["first_micro_op"], block["length"] = whole["first_micro_op"], whole["length"]
            micro_ops[cut] = original
        self.place = end if is_cut else 0
        self._finish(reason, end)

    def _first_micro_op(self, place: int) -> int:
        """Of an instruction of the current block, or else of the next that has any."""
        index, micro_ops = int(self._block["first_micro_op"]), self.code.micro_ops.rows
        kinds, places = micro_ops["kind"], micro_ops["place"]
        while int(kinds[index]) > Kind.SYSCALL and places[index] < place:
            index += 1
        return index

    def _finish(self, reason: int, counted: int) -> None:
        """Do what the executor asks for. It has `counted` so many of its last block as run."""
        if reason in FAULTS:
            self.place, self.has_failed_here = int(self.cpu["place"]), True
            self.instructions -= counted - self.place
            self._unfinished = int(self._block["length"]) - self.place
        self._serve(reason)
        self._prepare()

    def _prepare(self) -> None:
        """Translate what comes next, so that a jump to nowhere is known at once."""
        is_new = self.exit_code is None and self._block["length"] == UNTRANSLATED
        if is_new and not self.code.translate(int(self.cpu["block"])):
            self._bad_jump(self.pc)

"""One program running: the Python side of the executor, which it feeds with code and serves."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from isalab.isa.evaluate import signed
from isalab.isa.expr import FIRST_FLOAT, TRAP_CAUSES
from isalab.presentation.words import counted
from isalab.sim.execute import CALL, CPU, Exit, execute
from isalab.sim.fault import SIGABRT, SIGBUS, SIGSEGV, TRAPS, Fault
from isalab.sim.files import Outside
from isalab.sim.launch import Launch
from isalab.sim.memory import MAPPED, READABLE, STACK_SIZE, WRITABLE, Memory
from isalab.sim.microops import MAX_ACCESSES, MAX_BLOCK, UNTRANSLATED, Access
from isalab.sim.system import Exited, Killed, System
from isalab.sim.translate import Translation

SLICE = 1 << 18  # instructions; a few milliseconds, and a trace that stays in the host's cache
SLICE_SECONDS = 0.02  # translation and system calls may end one sooner
NEAR_NULL = 4096
NO_LIMIT = 1 << 62


class Process:
    def __init__(self, launch: Launch, outside: Outside, memory: Memory | None = None) -> None:
        executable, isa, linux = launch.executable, launch.isa, launch.linux
        self.launch = launch
        self.memory = memory or Memory(executable, linux.page_size)
        self.code = Translation(launch)
        self._system = System(linux, self.memory, outside)
        self.code.values[linux.stack_pointer] = self._system.first_stack(
            executable, launch.arguments
        )
        self.instructions = 0
        self.exit_code: int | None = None  # while it can go on
        self.fault: Fault | None = None
        self._unfinished = 0  # instructions of the last block that do not count as executed
        self._calls = np.zeros(STACK_SIZE // 16, CALL)
        self._trace = np.empty((SLICE + MAX_BLOCK + 1) * (1 + MAX_ACCESSES), np.int64)
        self._cpus = np.zeros(1, CPU)
        self.cpu = cpu = self._cpus[0]
        cpu["block"] = self.code.block_at(signed(executable.entry))
        cpu["guest_base"], cpu["host_base"] = self.memory.base, self.memory.bytes.ctypes.data
        cpu["moves"] = self.memory.moves.ctypes.data
        cpu["code_base"], cpu["wide_floats"] = self.code.code_base, isa.wide_floats
        if isa.default_nans:
            cpu["has_default_nans"] = True
            cpu["single_nan"], cpu["double_nan"] = map(signed, isa.default_nans)

    def slices(self, limit: int = NO_LIMIT) -> Iterator[NDArray[np.int64]]:
        """Run until the end or the limit, giving the trace piece by piece.

        Whole blocks run, so the last trace may go past `instructions`; nothing there has counted.
        """
        while self.exit_code is None and self.instructions < limit:
            self.cpu["trace_length"] = 0
            end = min(self.instructions + SLICE, limit)
            deadline = time.monotonic() + SLICE_SECONDS
            while self.exit_code is None and self.instructions < end:
                self._advance(end, limit)
                if time.monotonic() > deadline and self.cpu["trace_length"]:
                    break
            yield self._trace[: self.cpu["trace_length"]]

    def counts(self) -> NDArray[np.int64]:
        """How often each row of `code.instructions` has been executed."""
        blocks = self.code.translated_blocks()
        counts = np.repeat(blocks["runs"], blocks["length"])
        last = self.code.blocks.rows[self.cpu["last_block"]]
        end = int(last["first_instruction"]) + int(last["length"])
        counts[end - self._unfinished : end] -= 1
        return counts

    def arrays(self) -> tuple[NDArray[Any], ...]:
        """The executor's arguments. Translating a block may replace them."""
        code = self.code
        return (
            self._cpus, code.blocks.rows, code.micro_ops.rows, code.values, code.entries,
            self.memory.pages, self._calls, self._trace,
        )  # fmt: skip

    def _advance(self, end: int, limit: int) -> None:
        """Execute until Python is needed, and do what is needed."""
        cpu, code = self.cpu, self.code
        number = int(cpu["block"])
        if code.blocks.rows[number]["length"] == UNTRANSLATED and not code.translate(number):
            self._bad_jump(int(code.blocks.rows[number]["address"]))
            return
        cpu["fuel"] = fuel = max(end - self.instructions, int(code.blocks.rows[number]["length"]))
        reason = execute(*self.arrays())
        self.instructions += fuel - int(cpu["fuel"])
        has_faulted = reason in (Exit.TRAP, Exit.BAD_ACCESS)
        if has_faulted:
            place = int(cpu["place"])
            self._take_back(int(code.blocks.rows[cpu["block"]]["length"]) - place)
        if self.instructions + has_faulted > limit:
            self._take_back(self.instructions - limit)
        else:
            self._serve(reason)

    def _serve(self, reason: int) -> None:
        cpu = self.cpu
        if reason == Exit.NEW_TARGET:
            cpu["block"] = self.code.block_at(int(cpu["detail"]))
        elif reason == Exit.SYSCALL:
            self._system_call()
        elif reason == Exit.TRAP:
            self._fail(*TRAPS[TRAP_CAUSES[int(cpu["detail"]) % len(TRAP_CAUSES)]])
        elif reason == Exit.BAD_ACCESS:
            self._bad_access(int(cpu["detail"]) % 2**64)

    def _take_back(self, count: int) -> None:
        self.instructions -= count
        self._unfinished += count

    def _system_call(self) -> None:
        values = self.code.values
        try:
            changes = self._system.call(values[:FIRST_FLOAT].tolist(), self.instructions)
        except Exited as exited:
            self.exit_code = exited.status
        except Killed as killed:
            signal = killed.signal
            self._fail("abort" if signal == SIGABRT else f"killed by signal {signal}", signal)
        else:
            for register, value in changes.items():
                values[register] = value

    def _last_place(self) -> tuple[np.void, int]:
        """The block that ran last, and the place in it of what faulted, or else of its branch."""
        block = self.code.blocks.rows[self.cpu["last_block"]]
        if self._unfinished:
            return block, int(block["length"]) - self._unfinished
        return block, int(block["branch"])

    def _bad_access(self, address: int) -> None:
        block, place = self._last_place()
        instruction = self.code.instructions.rows[block["first_instruction"] + place]
        size, memory = int(instruction["size"]), self.memory
        verb = "write" if instruction["access"] == Access.STORE else "read"
        what = f"a {verb} of {counted(size, 'byte')} at {address:#x}"
        stack_pointer = int(self.code.values[self.launch.linux.stack_pointer])
        if memory.permits(address, 1, MAPPED) and address % size:
            detail = f"{what}, which is not a multiple of {size}"
            self._fail("misaligned address", SIGBUS, detail, address)
        elif memory.permits(address, 1, WRITABLE if verb == "write" else READABLE):
            self._fail("bad address", SIGBUS, f"{what}, past the end of its file", address)
        elif memory.permits(address, 1, READABLE):
            self._fail("bad address", SIGSEGV, f"{what}, which is read-only", address)
        elif memory.is_past_the_stack(signed(address), stack_pointer):
            self._fail("stack overflow", SIGSEGV, f"the stack holds {STACK_SIZE >> 20} MB", address)
        else:
            self._fail("bad address", SIGSEGV, f"{what}, {_whose(address)}", address)

    def _bad_jump(self, address: int) -> None:
        address %= 2**64
        reason = "where there is no code" if address >= NEAR_NULL else _whose(address)
        if address % 4 and self.launch.word_at(address & ~3) is not None:
            self._fail("misaligned address", SIGBUS, f"a jump to {address:#x}", address)
        else:
            self._fail("bad address", SIGSEGV, f"a jump to {address:#x}, {reason}", address)

    def _fail(self, cause: str, signal: int, detail: str = "", address: int | None = None) -> None:
        block, place = self._last_place()
        here = [int(block["address"]) + 4 * place] if self.cpu["last_block"] else []
        # A call is known by its return address, and shown at the branch itself.
        sites = {
            int(call["fall_through"]): int(call["address"]) + 4 * int(call["branch"])
            for call in self.code.translated_blocks()
            if call["is_call"]
        }
        returns = self._calls["return_address"][: self.cpu["call_depth"]][::-1].tolist()
        if block["is_call"] and returns[:1] == [block["fall_through"]] and place >= block["branch"]:
            del returns[0]  # the call that failed, or whose delay slot did, has not been made
        callers = here + [sites[address] for address in returns]
        self.fault = Fault(cause, signal, detail, address, self.launch, callers)
        self.exit_code = 128 + signal


def _whose(address: int) -> str:
    return "through a null pointer" if address < NEAR_NULL else "outside the program's memory"

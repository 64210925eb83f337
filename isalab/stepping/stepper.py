"""The moves of a debugger, each of which also goes backwards."""

import operator
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Self

from isalab import confinement
from isalab.diagnostics import InputError
from isalab.driver.program import Runnable
from isalab.paths import read_source
from isalab.sim.files import path_list
from isalab.sim.launch import Launch, Progress, Stopped, Watch, argument_words
from isalab.sim.process import NO_LIMIT
from isalab.sim.stepwise import ANY_DEPTH, Goal
from isalab.stepping.code import Line
from isalab.stepping.history import History
from isalab.stepping.inspection import Inspection
from isalab.stepping.process import SteppedProcess
from isalab.stepping.tape import Tape

MAX_START_UP = 1_000_000  # instructions; a program that is not in `main` by then starts at 0

Breakpoint = Line | int  # a line of the source, or the address of an instruction


class Stepper(Inspection):
    """A run that is stopped between two instructions. Each move gives the stepper back."""

    def __init__(
        self,
        program: Runnable,
        args: Sequence[object] = (),
        stdin: bytes | str = b"",
        *,
        files: Iterable[str | Path] = (),
        writable: Iterable[str | Path] = (),
        sources: Iterable[str | Path] = (),
    ) -> None:
        """`files` and `writable` are as for `run`. `sources` is the C of a loaded executable."""
        if not isinstance(program, Runnable):
            what = "what isalab.compile or isalab.load gives"
            raise InputError(f"error: stepping takes {what}, not a {type(program).__name__}")
        if not isinstance(stdin, bytes | str):
            raise InputError(f"error: stdin must be text or bytes, not a {type(stdin).__name__}")
        words = argument_words(args)
        texts = {**program.sources, **_read_sources(program, sources)}
        target = program.target
        launch = Launch(program.executable, target.isa, target.linux, [b"program", *words], texts)
        tape = Tape(stdin.encode() if isinstance(stdin, str) else stdin, files, writable)
        super().__init__(program, SteppedProcess(launch, tape))
        self.history = History(self.process)
        self.breakpoints: dict[Breakpoint, list[int]] = {}  # each with its addresses
        self.observers: list[Callable[[], None]] = []  # called after every change
        self.lock, self._watch = threading.RLock(), Watch(None, None)
        self.was_stopped = False  # the last move was cut short
        bounds = confinement.current()
        self.limit = bounds.instructions if bounds else NO_LIMIT  # no move goes past it
        self.start = self._find_main()
        self.earlier = self.registers  # as they were ahead of the last move

    def _find_main(self) -> int:
        main = self.code.symbols.get("main")
        if main and self.code.is_code(main.address):
            goal = self._goal().add([self.code.word(main.address)])
            if self.history.find_next(goal, MAX_START_UP):
                return self.position
            self.history.go_to(0)
        return 0

    @property
    def changed(self) -> list[str]:
        """The registers that the last move changed."""
        pairs = zip(self.names, self.earlier.bits, self.registers.bits, strict=True)
        return [each.name for each, old, new in pairs if old != new]

    # Breakpoints.

    def break_at(self, where: int | str | None = None, *, address: int | None = None) -> Self:
        """Stop at a line (7, or "util.c:7"), at a function or label, or at an `address`."""
        place = self._place(where, address)
        with self.lock:
            self.breakpoints[place] = (
                [place] if isinstance(place, int) else self.code.entries(place)
            )
        return self._announce()

    def clear(self, where: int | str | None = None, *, address: int | None = None) -> Self:
        """Remove a breakpoint, or all of them."""
        with self.lock:
            if where is None and address is None:
                self.breakpoints.clear()
            else:
                self.breakpoints.pop(self._place(where, address), None)
        return self._announce()

    def _place(self, where: int | str | None, address: int | None) -> Breakpoint:
        code = self.code
        if (where is None) == (address is None):
            raise InputError("error: a breakpoint takes a line, a function, or address=")
        if where is not None:
            file, _, line = str(where).rpartition(":")
            if line.lstrip("-").isdecimal():
                self._need_lines()
                return code.line_from(code.file_named(file or self.main_file), int(line))
            address = code.symbol(str(where)).address
        address = _whole(address, "an address")
        if address % 4 or not code.is_code(address):
            raise InputError(f"error: there is no instruction at {where or hex(address)}")
        return address

    @property
    def is_at_breakpoint(self) -> bool:
        return not self.has_ended and any(self.pc in each for each in self.breakpoints.values())

    # Moves.

    def forward(self, count: int = 1) -> Self:
        """By so many instructions, whatever breakpoints there are."""
        return self.go_to(max(self.position + _whole(count, "a count"), 0))

    def back(self, count: int = 1) -> Self:
        return self.forward(-_whole(count, "a count"))

    def go_to(self, position: int) -> Self:
        """To where so many instructions have run, or to the end of the run if that is sooner."""
        if _whole(position, "an instruction's number") < 0:
            raise InputError(f"error: instructions are numbered from 0, so there is no {position}")
        with self._moving():
            self.history.go_to(min(int(position), self.limit))
        return self

    def restart(self) -> Self:
        """To the start of `main`. Breakpoints stay."""
        return self.go_to(self.start)

    def run(self, *, back: bool = False) -> Self:
        """To the next breakpoint, or else to the end; backwards, to the last one or the start."""
        return self._move(self._goal(), back)

    def out(self, *, back: bool = False) -> Self:
        """To just after the call of this function; backwards, to that call."""
        outside = self._goal().add(slice(None), up_to=self.process.depth - 1)
        if back:  # to the call itself, and not to its delay slot
            outside.depths[0, self.code.delay_slots] = -1
        return self._move(outside, back)

    def into(self, *, back: bool = False) -> Self:
        """To the next line that runs, in whichever of the user's functions that is."""
        return self._by_line(enters=True, back=back)

    def over(self, *, back: bool = False) -> Self:
        """To the next line of this function or of its caller, through any calls."""
        return self._by_line(enters=False, back=back)

    def _by_line(self, enters: bool, back: bool) -> Self:
        self._need_lines()
        if not back:
            return self._move(self._other_lines(enters), back=False)
        with self._moving():
            self._back_a_line(enters)
        return self

    def _back_a_line(self, enters: bool) -> None:
        """Find the line that ran last, then what ran before it, and go on from there."""
        floor = self._floor()
        if not self._back_to(self._any_line(enters), floor) or self.is_at_breakpoint:
            return
        last, lines, others = self.position, self._any_line(enters), self._other_lines(enters)
        if self._back_to(others, floor):
            if not others.hits(self.code.word(self.pc), 1, self.process.depth):
                return  # a breakpoint came first
            self.history.go_to(self.position + 1)
        self.history.find_next(lines, last)

    def _any_line(self, enters: bool) -> Goal:
        return self._goal().add(self.code.steppable, ANY_DEPTH if enters else self.process.depth)

    def _other_lines(self, enters: bool) -> Goal:
        """The same line in another call counts too, as in a recursion."""
        code, depth = self.code, self.process.depth
        same = code.on(code.line_at(self.pc - 4 * code.is_delay_slot(self.pc)))
        goal = self._goal().add(code.steppable & ~same, ANY_DEPTH if enters else depth)
        return goal.add(code.steppable & same, depth - 1, depth + 1 if enters else ANY_DEPTH)

    def _need_lines(self) -> None:
        if not self.code.files:
            raise InputError("error: the executable has no line numbers; compile it with -g")

    def _goal(self) -> Goal:
        return Goal(self.code.words)

    def _breaking(self, goal: Goal) -> Goal:
        addresses = (address for each in self.breakpoints.values() for address in each)
        return goal.copy().add([self.code.word(address) for address in addresses])

    def _floor(self) -> int:
        """Going back ends at the start of `main`, unless it is there already."""
        return self.start if self.position > self.start else 0

    def _back_to(self, goal: Goal, floor: int) -> bool:
        found = self.history.find_last(self._breaking(goal), self.position)
        self.history.go_to(floor if found is None else found)
        return found is not None

    def _move(self, goal: Goal, back: bool) -> Self:
        with self._moving():
            if back:
                self._back_to(goal, self._floor())
            else:
                self.history.go_to(min(self.position + 1, self.limit))
                self.history.find_next(self._breaking(goal), self.limit)
        return self

    @contextmanager
    def watched(self, progress: Progress | None, stop: threading.Event | None) -> Iterator[None]:
        """Within this, moves report their position now and then, and end early on `stop`."""
        with self.lock:
            usual, self._watch = self._watch, Watch(progress, stop)
            try:
                yield
            finally:
                self._watch = usual

    @contextmanager
    def _moving(self) -> Iterator[None]:
        with self.lock, _interrupts_held() as interrupts:
            self.earlier, self.was_stopped = self.registers, False
            self.history.should_stop = lambda at: bool(interrupts) or self._watch.should_stop(at)
            try:
                yield
            except Stopped:
                self.was_stopped = True
            finally:
                self._announce()

    def _announce(self) -> Self:
        for observer in self.observers:
            observer()
        return self


@contextmanager
def _interrupts_held() -> Iterator[list[int]]:
    """Note Ctrl+C and raise it afterwards. In the middle of a checkpoint it would spoil the run."""
    heard: list[int] = []
    usual = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield heard
        return
    signal.signal(signal.SIGINT, lambda number, _: heard.append(number))
    try:
        yield heard
    finally:
        signal.signal(signal.SIGINT, usual)
    if heard:
        usual(signal.SIGINT, None)


def _whole(number: object, what: str) -> int:
    try:
        return operator.index(number)  # type: ignore[arg-type]
    except TypeError:
        raise InputError(f"error: {what} is a whole number, not {number!r}") from None


def _read_sources(program: Runnable, paths: Iterable[str | Path]) -> Mapping[str, str]:
    """By the names that the executable's line table has for them."""
    texts: dict[str, str] = {}
    for path in path_list(paths):
        named = {origin.file for _, origin in program.executable.lines}
        if not (files := [file for file in named if PurePath(file).name == path.name]):
            raise InputError(f"{path}: error: no code in the executable is known to come from it")
        texts |= dict.fromkeys(files, read_source(path))
    return texts

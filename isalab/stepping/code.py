"""An executable as a debugger sees it: which line and which function each word belongs to."""

from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cache, cached_property
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isalab.binary.executable import Symbol
from isalab.diagnostics import InputError, did_you_mean
from isalab.isa.evaluate import instantiate, substitute
from isalab.isa.expr import GOTO, Effect, Reg
from isalab.isa.table import Row
from isalab.sim.fault import LIBRARY
from isalab.sim.launch import Launch

Line = tuple[str, int]  # a file, and a number in it


class Routine(NamedTuple):
    name: str
    addresses: range
    is_function: bool = False  # and not merely what follows a label


class Code:
    def __init__(self, launch: Launch, base: int, words: int, files: Collection[str]) -> None:
        """`files` are the user's own. If none are known, all with lines are, but the library's."""
        self.launch, self.executable = launch, launch.executable
        self.base, self.words = base, words
        starts = [address for address, _ in self.executable.lines]
        places = [origin[:2] for _, origin in self.executable.lines]
        named = {file for file, _ in places if file}
        own = named.intersection(files) or {file for file in named if not LIBRARY.match(file)}
        self.lines: list[Line] = [("", 0), *sorted({each for each in places if each[0] in own})]
        self._numbers = {line: number for number, line in enumerate(self.lines)}
        numbers = np.array([0, *(self._numbers.get(place, 0) for place in places)])
        # For each word, its index in `lines`, where 0 stands for code that is not the user's.
        self.line_of = numbers[np.searchsorted(starts, base + 4 * np.arange(words), "right")]
        self.line_of[-1] = 0  # that word is past the end
        used = set(np.unique(self.line_of).tolist()) - {0}
        self.lines_with_code: list[Line] = sorted(self.lines[number] for number in used)
        self.files = list(dict.fromkeys(file for file, _ in self.lines_with_code))
        self.decode = cache(self._decode)

    def word(self, address: int) -> int:
        return address - self.base >> 2

    def _decode(self, address: int) -> tuple[Row, dict[str, Reg | int]] | None:
        word = self.launch.word_at(address)
        return None if word is None else self.launch.isa.decode(word, address)

    def is_delay_slot(self, address: int) -> bool:
        before = self.decode(address - 4)
        return before is not None and before[0].delay_slots > 0

    def text(self, address: int) -> str:
        """An instruction as assembly, with a name for where it jumps."""
        if not (decoded := self.decode(address)):
            return f".4byte {self.launch.word_at(address) or 0:#010x}"
        text = self.launch.isa.format(*decoded)
        target = self._target(address)
        return text if target is None else text.replace(hex(target), self.name_of(target))

    def _target(self, address: int) -> int | None:
        row, operands = self.decode(address) or (None, {})
        targets = (operands[name] for name in operands if row and row.operands[name].is_target)
        return next((target for target in targets if isinstance(target, int)), None)

    # Symbols.

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        """Of those that share a name the first is taken, as the user's files are linked first."""
        return {symbol.name: symbol for symbol in reversed(self.executable.symbols)}

    def symbol(self, name: str) -> Symbol:
        if name not in self.symbols:
            hint = did_you_mean(name, self.symbols) or "; it may have been inlined or left out"
            raise InputError(f"error: the executable has no symbol '{name}'{hint}")
        return self.symbols[name]

    def is_code(self, address: int) -> bool:
        return self.executable.is_code(address)

    @cached_property
    def _routines(self) -> list[Routine]:
        """Hand-written assembly need not declare functions, so there any label starts one."""
        named = {e.start: Symbol("", e.start, 0, False, False) for e in self.executable.code}
        named |= {at: symbol for at, symbol in self.executable.labels.items() if self.is_code(at)}
        starts, covered = [], 0
        for address, symbol in sorted(named.items()):
            if symbol.is_function or address >= covered:
                starts.append(symbol)
                covered = address + symbol.size
        routines = []
        for symbol, following in zip(starts, [*starts[1:], None], strict=True):
            end = next(e.stop for e in self.executable.code if symbol.address in e)
            end = min(end, following.address if following else end)
            end = min(end, symbol.address + symbol.size) if symbol.size else end
            routines.append(Routine(symbol.name, range(symbol.address, end, 4), symbol.is_function))
        return routines

    def routine_at(self, address: int) -> Routine:
        index = bisect_right(self._routines, address, key=lambda each: each.addresses.start)
        if index and address in (routine := self._routines[index - 1]).addresses:
            return routine
        return Routine("", range(address, address + 4, 4))

    def function_at(self, address: int, call: int | None) -> str:
        """Among mere labels, that is the one to which the `call` went."""
        routine, entry = self.routine_at(address), None if call is None else self._target(call)
        return (routine if routine.is_function or entry is None else self.routine_at(entry)).name

    def name_of(self, address: int) -> str:
        """As "main+0x1c", or else in hex."""
        name, addresses, _ = self.routine_at(address)
        offset = address - addresses.start
        return hex(address) if not name else f"{name}+{offset:#x}" if offset else name

    # Lines.

    def line_at(self, address: int) -> Line | None:
        word = self.word(address)
        number = self.line_of[word] if 0 <= word < self.words else 0
        return self.lines[number] if number else None

    @cached_property
    def delay_slots(self) -> NDArray[np.bool_]:
        before = np.zeros(self.words + 1, np.uint32)  # at each word, the one before it
        for address, word in self.executable.words():
            before[self.word(address) + 1] = word
        found = np.zeros(self.words, np.bool_)
        for row in self.launch.isa.rows:
            if row.delay_slots:
                found |= before[:-1] & row.mask == row.match
        return found

    @cached_property
    def steppable(self) -> NDArray[np.bool_]:
        """The words at which a step by line may end: the user's own, but for delay slots."""
        result: NDArray[np.bool_] = (self.line_of != 0) & ~self.delay_slots
        return result

    def on(self, line: Line | None) -> NDArray[np.bool_]:
        result: NDArray[np.bool_] = self.line_of == self._numbers.get(line or ("", 0), 0)
        return result

    def file_named(self, name: str) -> str:
        found = [file for file in self.files if name in (file, PurePath(file).name)]
        if name not in found and len(found) != 1:
            known = ", ".join(self.files) or "none"
            raise InputError(f"error: '{name}' is not one of the files with code: {known}")
        return name if name in found else found[0]

    def line_from(self, file: str, number: int) -> Line:
        """The first line with code, from that one on."""
        index = bisect_right(self.lines_with_code, (file, number - 1))
        found = self.lines_with_code[index : index + 1]
        if number < 1 or not found or found[0][0] != file:
            raise InputError(f"{file}:{number}: error: there is no code on this line or after it")
        return found[0]

    def entries(self, line: Line) -> list[int]:
        """The addresses at which execution comes to a line: one for each copy or part of it."""
        words = self.on(line) & self.steppable
        addresses = self.base + 4 * np.flatnonzero(words if words.any() else self.on(line))
        own = set(addresses.tolist())
        routines = dict.fromkeys(map(self.routine_at, sorted(own)))
        return [at for each in routines for at in self._entries(each.addresses, own)]

    def _entries(self, addresses: range, own: set[int]) -> Iterator[int]:
        """The line's first instruction in each basic block, unless that only carries it on."""
        sources = self._block_sources(addresses)
        is_seen = False
        for address in addresses:
            if address in sources:
                is_seen = bool(sources[address]) and own.issuperset(sources[address])
                is_seen &= address in own
            if address in own and not is_seen:
                is_seen = True
                yield address

    def _block_sources(self, addresses: range) -> dict[int, list[int]]:
        """For the start of each basic block, the instructions that are known to lead there."""
        sources: dict[int, list[int]] = {}
        after_jumps = set()
        for address in addresses:
            if jump := self._jump(address):
                after = address + 4 + 4 * self.is_delay_slot(address + 4)
                after_jumps.add(after)
                sources.setdefault(after, []).extend([address] * (jump.when != 1))
                sources.setdefault(self._target(address) or 0, []).append(address)
        for start in sources.keys() - after_jumps:
            sources[start].append(start - 4 - 4 * self.is_delay_slot(start - 4))
        return sources

    def effects(self, address: int) -> list[Effect]:
        row, operands = self.decode(address) or (None, {})
        return instantiate(row.effects, operands, address, self.launch.isa) if row else []

    def is_nop(self, address: int) -> bool:
        """Whether all that an instruction does is to write to a zero register."""
        row, operands = self.decode(address) or (None, {})
        written = [substitute(effect.dest, operands) for effect in row.effects] if row else []
        is_lost = bool(written) and self.launch.isa.zero_registers.issuperset(written)
        return is_lost and not self.effects(address)

    def _jump(self, address: int) -> Effect | None:
        """A call, which leaves a return address, does not count."""
        effects = self.effects(address)
        is_call = any(isinstance(effect.dest, Reg) for effect in effects)
        return next((e for e in effects if e.dest == GOTO and not is_call), None)

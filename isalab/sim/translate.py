"""A program's code as blocks of micro-ops, translated when they first run.

A block gets its number as soon as a branch mentions it, so nothing has to be patched later: until
it is translated, its length is more than the executor has fuel for. A branch into the middle of a
block starts another block, with its own copy of the instructions.
"""

import numpy as np
from numpy.typing import DTypeLike, NDArray

from isalab.isa.expr import FIRST_PSEUDO, Expr, Reg
from isalab.sim.decode import ILLEGAL, Decoded, decoder_for
from isalab.sim.launch import Launch
from isalab.sim.lower import TEMPORARIES, Jump, MicroOp
from isalab.sim.microops import (
    BLOCK,
    INSTRUCTION,
    MAX_BLOCK,
    MICRO_OP,
    UNTRANSLATED,
    Ending,
    Kind,
)

SAVED = TEMPORARIES[-2:]
FIRST_CONSTANT = TEMPORARIES[-1].number + 1


class Table:
    """An array that grows at its end. The compiled loops are handed `rows` afresh on each call."""

    def __init__(self, dtype: DTypeLike, used: int = 0) -> None:
        self.rows = np.zeros(used + 4096, dtype)
        self.used, self._dtype = used, dtype

    def reserve(self, count: int) -> int:
        """Make room for more rows, and give the index of the first."""
        if self.used + count > len(self.rows):
            self.rows = np.concatenate([self.rows, np.zeros(self.used + count, self._dtype)])
        self.used += count
        return self.used - count


class Slots(dict[Expr, int]):
    """Where each register and constant is in the array of values."""

    def __init__(self) -> None:
        self.table = Table(np.int64, FIRST_CONSTANT)

    def __missing__(self, operand: Expr) -> int:
        if isinstance(operand, Reg):
            slot = operand.number
        else:
            slot = self.table.reserve(1)
            self.table.rows[slot] = operand
        self[operand] = slot
        return slot


class Translation:
    def __init__(self, launch: Launch) -> None:
        isa, linux = launch.isa, launch.linux
        segments = [segment for segment in launch.executable.segments if segment.is_executable]
        self._word_at = launch.word_at
        self._decoder = decoder_for(isa)
        self._linux = linux
        self._stack_pointer = isa.registers[linux.stack_pointer]
        self._numbers: dict[int, int] = {}
        self._likely_targets: dict[int, Expr] = {}  # by block, for those that are one delay slot
        self._translated: list[int] = []
        self._has_own_latencies = any(row.latency for row in isa.own_rows)
        self._own_latencies: dict[int, int] = {}  # by row of `instructions`
        self.slots = Slots()
        self.micro_ops = Table(MICRO_OP, used=1)  # the executor steps on from the one before
        self.instructions = Table(INSTRUCTION)
        self.blocks = Table(BLOCK, used=1)  # 0 stands for no block
        self.blocks.rows["length"][0] = UNTRANSLATED
        self.code_base = min((segment.address for segment in segments), default=0) & ~3
        end = max((segment.address + len(segment.data) for segment in segments), default=0)
        self.entries = np.zeros((end - self.code_base) // 4 + 1, np.uint32)  # blocks by address

    @property
    def values(self) -> NDArray[np.int64]:
        return self.slots.table.rows

    def block_at(self, address: int) -> int:
        if address not in self._numbers:
            self._numbers[address] = self._new_block(address)
            if self._word_at(address) is not None:
                self.entries[(address - self.code_base) // 4] = self._numbers[address]
        return self._numbers[address]

    def _new_block(self, address: int) -> int:
        number = self.blocks.reserve(1)
        self.blocks.rows[number] = (0, UNTRANSLATED, 0, address, 0, 0, 0, 0, 0, 0)
        return number

    def addresses(self) -> NDArray[np.int64]:
        """The address of each row of `instructions`."""
        blocks = self.translated_blocks()
        firsts = blocks["address"] - 4 * blocks["first_instruction"].astype(np.int64)
        addresses: NDArray[np.int64] = np.repeat(firsts, blocks["length"])
        return addresses + 4 * np.arange(self.instructions.used)

    def translated_blocks(self) -> NDArray[np.void]:
        """In the order of their rows in `instructions`."""
        return self.blocks.rows[self._translated]

    def set_own_latencies(self, rows: NDArray[np.void]) -> None:
        """In the timing loop's newest rows, put an instruction's own latency for its class's."""
        for number in reversed(self._own_latencies):
            if number < rows["number"][0]:
                break
            row = rows[number - rows["number"][0]]
            row["latency"] = self._own_latencies[number]
            row["repeat"] = min(row["repeat"], row["latency"])

    def translate(self, number: int) -> bool:
        """Translate a block; False if there is no code at its address."""
        address = int(self.blocks.rows["address"][number])
        if number in self._likely_targets:
            body, place = [self._delay_slot(address)], 0
            jump, after = Jump(Kind.GOTO, target=self._likely_targets[number]), address + 4
        elif body := self._up_to_jump(address):
            place = len(body) - 1
            after = address + 4 * (len(body) + body[place].has_delay_slot)
            jump = body[place].jump or Jump(Kind.SYSCALL)  # which, with a = 0, only goes on
            if body[place].has_delay_slot and not body[place].is_likely:
                body.append(self._delay_slot(after - 4))
        else:
            return False
        self._emit(number, address, body, place, jump, after)
        return True

    def _up_to_jump(self, address: int) -> list[Decoded]:
        body: list[Decoded] = []
        while len(body) < MAX_BLOCK and (word := self._word_at(address)) is not None:
            body.append(self._decoder.decode(word, address))
            address += 4
            if body[-1].jump:
                break
        return body

    def _delay_slot(self, address: int) -> Decoded:
        word = self._word_at(address)
        decoded = ILLEGAL if word is None else self._decoder.decode(word, address)
        return ILLEGAL if decoded.jump else decoded

    def _emit(
        self, number: int, address: int, body: list[Decoded], place: int, jump: Jump, after: int
    ) -> None:
        ending = self._ending(jump, body[place].is_likely)
        groups = [decoded.micro_ops for decoded in body]
        # A link to the very next instruction is how code learns its own address, and is no call.
        is_call = False
        if body[place].jump and ending != Ending.NONE and jump.target != after:
            links = [m.kind == Kind.ADD and m.a == after for m in groups[place]]
            if is_call := any(links):
                groups[place] = [
                    m._replace(kind=Kind.LINK, b=self._stack_pointer) if is_link else m
                    for m, is_link in zip(groups[place], links, strict=True)
                ]
        jump = _protect_inputs(jump, groups, place)
        slots = self.slots
        rows: list[tuple[int, ...]] = [
            (kind, singles, index, slots[d], slots[a], slots[b], slots[c])
            for index, group in enumerate(groups)
            for kind, singles, d, a, b, c in group
        ]
        rows.append(self._last_micro_op(jump, after, ending))
        first_micro_op = self.micro_ops.reserve(len(rows))
        self.micro_ops.rows[first_micro_op : self.micro_ops.used] = rows
        first = self.instructions.reserve(len(body))
        records = np.frombuffer(b"".join([decoded.record for decoded in body]), np.uint8)
        self.instructions.rows[first : self.instructions.used].view(np.uint8)[:] = records
        if self._has_own_latencies:
            self._own_latencies |= {n: it.latency for n, it in enumerate(body, first) if it.latency}
        self._translated.append(number)
        goes_back = isinstance(jump.target, int) and jump.target < after
        self.blocks.rows[number] = (
            first_micro_op, len(body), 0, address, after, first, place, ending, is_call, goes_back
        )  # fmt: skip

    def _ending(self, jump: Jump, is_likely: bool) -> Ending:
        if jump.kind == Kind.SYSCALL:
            return Ending.NONE
        if jump.kind == Kind.JUMP:
            is_return = isinstance(jump.a, Reg) and jump.a.number in self._linux.return_registers
            return Ending.RETURN if is_return else Ending.INDIRECT
        if is_likely:
            return Ending.LIKELY
        return Ending.DIRECT if jump.kind == Kind.GOTO else Ending.CONDITIONAL

    def _last_micro_op(self, jump: Jump, after: int, ending: Ending) -> tuple[int, ...]:
        kind, a, b, target, is_inverted = jump
        assert isinstance(target, int)
        if kind == Kind.JUMP:
            stack_pointer = self.slots[self._stack_pointer]
            return kind, 0, 0, 0, self.slots[a], stack_pointer, ending == Ending.RETURN
        if kind == Kind.SYSCALL:
            return kind, 0, 0, 0, self.slots[a], 0, self.block_at(after)
        if ending == Ending.LIKELY:  # its delay slot is a block of its own, on the taken side only
            taken = self._new_block(after - 4)
            self._likely_targets[taken] = target
        else:
            taken = self.block_at(target)
        other = 0 if kind == Kind.GOTO else self.block_at(after)
        if is_inverted:
            taken, other = other, taken
        return kind, 0, 0, other, self.slots[a], self.slots[b], taken


def _protect_inputs(jump: Jump, groups: list[list[MicroOp]], place: int) -> Jump:
    """A jump comes last, so it reads copies of what its link or its delay slot overwrites."""
    written = [micro_op.d for group in groups[place:] for micro_op in group]
    inputs = [jump.a, jump.b]
    for index, operand in enumerate(inputs):
        if isinstance(operand, Reg) and operand.number < FIRST_PSEUDO and operand in written:
            groups[place] = [MicroOp(Kind.ADD, 0, SAVED[index], operand), *groups[place]]
            inputs[index] = SAVED[index]
    return Jump(jump.kind, inputs[0], inputs[1], jump.target, jump.is_inverted)

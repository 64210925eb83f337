"""The loop that runs micro-ops. It knows no instruction set, and nothing about time.

It leaves a trace for timing to follow: the number of each block that it enters, and then the
address of each memory access in that block, which is the same for all views of a shared page. It
returns to Python when its fuel (a number of instructions) runs out, and for a block that is not
translated yet, a system call or a fault.
"""

from enum import IntEnum, auto
from typing import Any

import numpy as np

from isalab.jit import inline, kernel
from isalab.sim.arithmetic import calculate
from isalab.sim.intrinsics import Record, following, peek, poke, rarely
from isalab.sim.memory import ADDRESS_SPACE, PAGE_BITS, READABLE, SHARED_SHIFT, WRITABLE
from isalab.sim.microops import Kind


class Exit(IntEnum):
    FUEL = 0  # too little for cpu.block, or that block is not translated
    NEW_TARGET = auto()  # a jump to cpu.detail, where no block is known
    SYSCALL = auto()
    TRAP = auto()  # cpu.detail is the cause
    BAD_ACCESS = auto()  # cpu.detail is the address


CPU = np.dtype([
    *((name, np.int64) for name in (
        "block",  # the one to run next; after a fault, the one that it was in
        "last_block",  # the one that ran last
        "place",  # in that block, of the instruction that faulted
        "fuel", "trace_length", "detail", "call_depth",
        "guest_base", "host_base", "moves", "code_base", "single_nan", "double_nan",
    )),
    ("wide_floats", np.bool_),
    ("has_default_nans", np.bool_),
], align=True)  # fmt: skip

CALL = np.dtype([("return_address", np.int64), ("stack_pointer", np.int64)])
ONE = np.uint64(1)


@kernel
def execute(
    cpus: Any, blocks: Any, micro_ops: Any, values: Any, entries: Any, pages: Any, calls: Any,
    trace: Any,
) -> int:  # fmt: skip
    cpu = cpus[0]
    number, fuel, length = np.uint32(cpu.block), cpu.fuel, np.uint64(cpu.trace_length)
    memory = (cpu.guest_base, cpu.host_base, pages, cpu)
    reason = Exit.FUEL
    while reason == Exit.FUEL and blocks[number].length <= fuel:
        block = blocks[number]
        block.runs += 1
        fuel -= block.length
        cpu.last_block = trace[length] = number
        length += ONE
        micro_op = micro_ops[block.first_micro_op - ONE]
        while True:
            micro_op = following(micro_op)
            kind, a, b = micro_op.kind, values[micro_op.a], values[micro_op.b]
            if kind == Kind.BRANCH_EQ:
                number = successor(micro_op, a == b)
                break
            elif kind == Kind.BRANCH_LT:
                number = successor(micro_op, a < b)
                break
            elif kind == Kind.BRANCH_LTU:
                number = successor(micro_op, np.uint64(a) < np.uint64(b))
                break
            elif kind == Kind.BRANCH_BITS:
                number = successor(micro_op, a & b != 0)
                break
            elif kind == Kind.GOTO:
                number = micro_op.c
                break
            elif kind == Kind.JUMP:
                if micro_op.c:
                    note_return(cpu, calls, a, b)
                number = block_at(entries, a - cpu.code_base)
                if number == 0:
                    reason, cpu.detail = Exit.NEW_TARGET, a
                break
            elif kind == Kind.SYSCALL:
                number = micro_op.c
                if a:
                    reason = Exit.SYSCALL
                break
            elif kind == Kind.TRAP:
                if a != b:
                    continue
                reason, cpu.detail, cpu.place = Exit.TRAP, values[micro_op.c], micro_op.place
                break
            elif kind == Kind.LINK:
                values[micro_op.d] = a
                note_call(cpu, calls, a, b)
                continue
            elif kind == Kind.LOAD8:
                offset = load(memory, a + b, np.uint8, 1, values, micro_op)
            elif kind == Kind.LOAD16:
                offset = load(memory, a + b, np.uint16, 2, values, micro_op)
            elif kind == Kind.LOAD32:
                offset = load(memory, a + b, np.uint32, 4, values, micro_op)
            elif kind == Kind.LOAD64:
                offset = load(memory, a + b, np.int64, 8, values, micro_op)
            elif kind == Kind.LOAD8_SIGNED:
                offset = load(memory, a + b, np.int8, 1, values, micro_op)
            elif kind == Kind.LOAD16_SIGNED:
                offset = load(memory, a + b, np.int16, 2, values, micro_op)
            elif kind == Kind.LOAD32_SIGNED:
                offset = load(memory, a + b, np.int32, 4, values, micro_op)
            elif kind == Kind.STORE8:
                offset = store(memory, a + b, np.uint8, 1, values[micro_op.c])
            elif kind == Kind.STORE16:
                offset = store(memory, a + b, np.uint16, 2, values[micro_op.c])
            elif kind == Kind.STORE32:
                offset = store(memory, a + b, np.uint32, 4, values[micro_op.c])
            elif kind == Kind.STORE64:
                offset = store(memory, a + b, np.int64, 8, values[micro_op.c])
            elif kind == Kind.LOAD128:
                offset = load(memory, a + b, np.int64, 16, values, micro_op)
            elif kind == Kind.STORE128:
                offset = store(memory, a + b, np.int64, 16, values[micro_op.c])
            elif kind == Kind.PREFETCH:
                trace[length] = a + b
                length += ONE
                continue
            else:
                values[micro_op.d] = calculate(kind, a, b, micro_op, values, cpu)
                continue
            if rarely(offset < 0):
                reason, cpu.detail, cpu.place = Exit.BAD_ACCESS, a + b, micro_op.place
                break
            trace[length] = memory[0] + offset
            length += ONE
    cpu.block, cpu.fuel, cpu.trace_length = number, fuel, length
    return reason.value


@inline
def successor(micro_op: Record, holds: Any) -> Any:
    # A branch lets the host run ahead on its prediction; a conditional move would make it wait.
    return micro_op.c if rarely(holds) else micro_op.d


@inline
def block_at(entries: Any, offset: Any) -> Any:
    index = np.uint64(offset) >> np.uint64(2)
    return entries[index] if offset & 3 == 0 and index < np.uint64(len(entries)) else np.uint32(0)


@inline
def locate(memory: Any, address: Any, size: int, permission: int) -> Any:
    """Where an access is in the guest's memory; -1 if it is outside, misaligned or forbidden."""
    guest_base, _, pages, cpu = memory
    offset = address - guest_base
    if rarely(offset & (-ADDRESS_SPACE | size - 1) != 0):
        return -1
    page = offset >> PAGE_BITS
    if rarely(pages[np.uint64(page)] & permission == 0):
        move = peek(cpu.moves + 4 * page, np.int32)
        return offset + move if move and pages[np.uint64(page)] >> SHARED_SHIFT & permission else -1
    return offset


@inline
def load(memory: Any, address: Any, stored: Any, size: int, values: Any, micro_op: Record) -> Any:
    offset = locate(memory, address, size, READABLE)
    if offset >= 0:
        values[micro_op.d] = peek(memory[1] + offset, stored)
    return offset


@inline
def store(memory: Any, address: Any, stored: Any, size: int, value: Any) -> Any:
    offset = locate(memory, address, size, WRITABLE)
    if offset >= 0:
        poke(memory[1] + offset, stored, value)
    return offset


@inline
def note_call(cpu: Record, calls: Any, return_address: Any, stack_pointer: Any) -> None:
    """Keep a call stack to show after a fault, which needs no frame pointers or unwind tables."""
    depth = min(cpu.call_depth, len(calls) - 1)
    call = calls[np.uint64(depth)]
    call.return_address, call.stack_pointer = return_address, stack_pointer
    cpu.call_depth = depth + 1


@inline
def note_return(cpu: Record, calls: Any, target: Any, stack_pointer: Any) -> None:
    """A longjmp returns to no call, and ends every one whose frame it leaves."""
    while cpu.call_depth and calls[np.uint64(cpu.call_depth - 1)].stack_pointer <= stack_pointer:
        cpu.call_depth -= 1
        if calls[np.uint64(cpu.call_depth)].return_address == target:
            break

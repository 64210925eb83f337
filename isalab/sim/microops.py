"""The micro-ops, and the records in which a translated program is handed to the compiled loops.

A micro-op names four slots of one array of 64-bit values: `d = kind(a, b, c)`. The array holds the
registers, then temporaries, then every constant that the program uses, so no kind needs a second
form for immediates. A wider register would be more slots, one for each 64-bit lane.
"""

from enum import IntEnum, auto

import numpy as np

from isalab.isa.expr import FIRST_PSEUDO


class Kind(IntEnum):
    # Ending a block. A branch goes to block c if its test of a and b holds, and else to block d.
    BRANCH_EQ = 0
    BRANCH_LT = auto()
    BRANCH_LTU = auto()
    BRANCH_BITS = auto()  # a & b is not zero
    GOTO = auto()  # to block c
    JUMP = auto()  # to the address a; b is the stack pointer, and c is 1 for a return
    SYSCALL = auto()  # if a is not zero; then on to block c
    TRAP = auto()  # if a equals b, for the cause c; else the block goes on
    LINK = auto()  # d = a, the return address of a call; b is the stack pointer
    # Memory at a + b. A store's value is c.
    LOAD8 = auto()
    LOAD16 = auto()
    LOAD32 = auto()
    LOAD64 = auto()
    LOAD8_SIGNED = auto()
    LOAD16_SIGNED = auto()
    LOAD32_SIGNED = auto()
    STORE8 = auto()
    STORE16 = auto()
    STORE32 = auto()
    STORE64 = auto()
    LOAD128 = auto()  # as LOAD64 and STORE64, but the address must be a multiple of 16
    STORE128 = auto()
    PREFETCH = auto()
    # Integers. lower.py gives the meaning of each.
    ADD = auto()
    ADD32 = auto()
    SUB = auto()
    SUB32 = auto()
    MUL_ADD = auto()
    MUL_ADD32 = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    AND_NOT = auto()
    SHL = auto()
    SHR = auto()
    SAR = auto()
    SHL32 = auto()
    SHR32 = auto()
    SAR32 = auto()
    EXTRACT = auto()
    EXTEND = auto()
    EQ = auto()
    LT = auto()
    LE = auto()
    LTU = auto()
    LEU = auto()
    SELECT = auto()
    SMULH = auto()
    UMULH = auto()
    DIV = auto()
    MOD = auto()
    UDIV = auto()
    UMOD = auto()
    CLZ = auto()
    CTZ = auto()
    POPCOUNT = auto()
    PACK = auto()
    UNPACK = auto()
    # Floating point. The micro-op's `singles` say which of its values are floats, not doubles.
    FADD = auto()
    FSUB = auto()
    FMUL = auto()
    FDIV = auto()
    FMA = auto()
    FSQRT = auto()
    FCONVERT = auto()
    FLOAT = auto()
    FNEAREST = auto()
    FFLOOR = auto()
    FCEIL = auto()
    FIX = auto()
    FEQ = auto()
    FLT = auto()
    FLE = auto()
    FUNORDERED = auto()


READS_SINGLES, WRITES_SINGLE = 1, 2

MICRO_OP = np.dtype([
    ("kind", np.uint8),
    ("singles", np.uint8),
    ("place", np.uint16),  # of its instruction in the block
    *((slot, np.uint32) for slot in "dabc"),
])  # fmt: skip


class Access(IntEnum):
    NONE = 0
    LOAD = auto()
    STORE = auto()
    PREFETCH = auto()  # a load into a zero register
    HINT = auto()  # a prefetch instruction, which some machines ignore
    IGNORED = auto()  # what it becomes on those


# In an instruction's record, an absent source is always ready and an absent result is never read.
NO_SOURCE, NO_RESULT = FIRST_PSEUDO, FIRST_PSEUDO + 1
MAX_REGISTERS = 12  # that one instruction reads, and that it writes
USUAL_SOURCES = 3
MAX_ACCESSES = 4

# What timing needs to know of an instruction.
INSTRUCTION = np.dtype([
    ("timing", np.uint8),  # an index into TIMINGS
    ("access", np.uint8),
    ("size", np.uint8),  # of the access
    ("addresses", np.uint8),  # how many it leaves in the trace; timing takes the first
    ("bases", np.uint8, 2),  # the registers that the address comes from
    ("bank", np.uint8),  # of the physical register that it takes: 0 none, 1 integer, 2 floating
    ("is_branch", np.bool_),
    ("has_many_registers", np.bool_),  # over USUAL_SOURCES sources, or over one result
    ("sources", np.uint8, MAX_REGISTERS),
    ("results", np.uint8, MAX_REGISTERS),
])  # fmt: skip


class Ending(IntEnum):
    """How a block ends, as a branch predictor sees it."""

    NONE = 0
    CONDITIONAL = auto()
    LIKELY = auto()
    DIRECT = auto()
    INDIRECT = auto()
    RETURN = auto()


MAX_BLOCK = 64  # instructions, and one more for a delay slot
UNTRANSLATED = (1 << 31) - 1  # a length for which there is never enough fuel

# Instructions that always run together: up to the first branch, and its delay slot.
BLOCK = np.dtype([
    ("first_micro_op", np.uint32),
    ("length", np.uint32),
    ("runs", np.int64),
    ("address", np.int64),
    ("fall_through", np.int64),
    ("first_instruction", np.uint32),
    ("branch", np.uint8),  # the place of the branch in the block
    ("ending", np.uint8),
    ("is_call", np.bool_),
    ("goes_back", np.bool_),
])  # fmt: skip

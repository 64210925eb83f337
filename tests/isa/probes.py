"""Generate one program that tries many instructions on many operands, and read what it prints.

A probe is one instruction in a loop. Each trip loads registers from a record, runs the instruction
and stores the registers back. At the end the program prints all the records.
"""

import math
import struct
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np

from isalab.isa.table import Row

M32, M64 = (1 << 32) - 1, (1 << 64) - 1
# A record: four operand registers, three words for other state, a marker, and two of memory.
OTHER, MARKER, MEMORY, WORDS = 4, 7, 8, 10
RECORD = struct.Struct(f"<{WORDS}Q")


def sx(value, bits):
    value &= (1 << bits) - 1
    return value - (1 << bits) if value >> bits - 1 else value


def to_double(bits):
    return np.uint64(bits & M64).view(np.float64)


def to_float(bits):
    return np.uint32(bits & M32).view(np.float32)


def bits_of(number):
    return int(number.view(np.uint32 if isinstance(number, np.float32) else np.uint64))


def nearest(exact, kind):
    """A Fraction rounded once to np.float32 or np.float64, ties to even."""
    info = np.finfo(kind)
    size = abs(exact)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    step = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    size = round(size / step) * step
    magnitude = math.inf if size >= 2**info.maxexp else float(size)
    return kind(-magnitude if exact < 0 else magnitude)


def fused(a, b, c):
    """a * b + c with one rounding, for NumPy floats of one type."""
    if not np.isfinite([a, b]).all() or a == 0 or b == 0:
        return a * b + c
    if not np.isfinite(c):
        return c
    return nearest(Fraction(float(a)) * Fraction(float(b)) + Fraction(float(c)), type(a))


def some_integer(rng):
    match rng.randrange(5):
        case 0:
            return rng.choice([0, 0, 1, -1, -1, 2, 1 << 31, M32 >> 1, M32, 1 << 63, M64 >> 1]) & M64
        case 1:
            return (1 << rng.choice([7, 8, 15, 16, 24, 31, 32, 53, 63])) + rng.randint(-2, 2) & M64
        case 2:
            return sx(rng.getrandbits(64), rng.randint(1, 64)) & M64
        case 3:  # just past a tie between two floats, by less than a double can show
            return (2 * (rng.getrandbits(23) | 1 << 23) + 1 << 36) + rng.randint(-1, 1)
    return rng.getrandbits(64)


def some_float(rng, kind):
    """The bits of an np.float32 or np.float64."""
    info = np.finfo(kind)
    edges = [0, 0, 0.5, 1, 1.5, 2.5, math.inf, math.nan, info.max, info.tiny, info.tiny / 8]
    edges += [2.0**31 - 1, 2.0**31 - 0.5, 2.0**31, 2.0**31 + 0.5, 2.0**31 + 1, 2.0**63, 2.0**64]
    match rng.randrange(5):
        case 0 | 1:
            return bits_of(kind(rng.choice(edges)) * kind(rng.choice([1, -1])))
        case 2:
            return bits_of(kind(rng.uniform(-4, 4)))
        case 3:
            return bits_of(kind(rng.uniform(-1, 1) * 2.0 ** rng.randint(-10, 70)))
    return rng.getrandbits(info.bits)


def some_operands(rng, isa, row, reserved, address=0):
    """Operands that suit a row, often at the ends of their ranges."""
    while True:
        operands = {}
        for name, operand in row.operands.items():
            choices = operand.values
            if operand.bank:
                choices = [
                    isa.registers[n] for n in choices if isa.registers[n].name not in reserved
                ]
            edges = [choices[0], choices[-1], choices[len(choices) // 2]]
            operands[name] = rng.choice(edges if rng.random() < 0.3 else choices)
            if operand.is_target:
                operands[name] += address
        if row.allows(operands):
            return operands


@dataclass
class Probe:
    row: Row
    operands: dict
    label: str  # the target of a branch
    records: list = field(default_factory=list)  # a word is a number, or an expression's text

    @property
    def registers(self):
        """Those that a record holds, in its order."""
        named = [
            v for n, v in self.operands.items() if self.row.operands[n].bank in ("int", "float")
        ]
        return list(dict.fromkeys(named))

    def slot(self, name):
        return self.registers.index(self.operands[name])

    def point(self, record, name, offset):
        """Have a register hold the address of the record's memory, plus an offset."""
        record[self.slot(name)] = f".+{sx(8 * (MEMORY - self.slot(name)) + offset, 64)}"


def table_text(probes):
    rows = (",".join(map(str, record)) for probe in probes for record in probe.records)
    return ".data\n.p2align 4\ntable:\n" + "".join(f".8byte {row}\n" for row in rows) + "end:\n"


def cases(probes, executable, *outputs):
    """Each probe with one of its records: where it is, as it was, and as each output has it."""
    table = executable.segments[-1]
    assert all(len(output) == len(table.data) for output in outputs)
    owners = [probe for probe in probes for _ in probe.records]
    addresses = range(table.address, table.address + table.size, RECORD.size)
    versions = [map(list, RECORD.iter_unpack(data)) for data in (table.data, *outputs)]
    return zip(owners, addresses, *versions, strict=True)


def describe(isa, probe, *records):
    """For a failure's message."""
    words = [" ".join(f"{word:x}" for word in record) for record in records]
    return "\n  ".join([isa.format(probe.row, probe.operands), *words])

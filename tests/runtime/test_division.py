"""SW64's division routines against Python's integers. They must also keep every other register."""

import itertools
import random
import struct

import pytest

from isalab.binary import assemble, link
from isalab.paths import PACKAGE
from isalab.sim import run
from isalab.targets.sw64.dialect import DIALECT
from isalab.targets.sw64.linux import LINUX

ROUTINES = ["divw", "divwu", "remw", "remwu", "divl", "divlu", "reml", "remlu"]
KEPT = [*(f"${n}" for n in (*range(23), 26, 29)), *(f"$f{n}" for n in range(31))]
MARKS = [0x4010_0000_0000_0001 + 0x1234_5678_9A00 * n for n in range(len(KEPT))]
SIGFPE = 8


def each_kept(integer, floating):
    return "\n".join(
        f"{floating if 'f' in name else integer} {name},{24 + 8 * slot}($30)"
        for slot, name in enumerate(KEPT)
    )


def divide_all(routine, pairs):
    """Runs a routine on each pair. A record holds the operands, the result and the registers."""
    size = 8 * (3 + len(KEPT) + 1)
    records = "\n".join(
        f".quad {a}, {b}, 0, {', '.join(map(str, MARKS))}, {index + 1 < len(pairs):d}"
        for index, (a, b) in enumerate(pairs)
    )
    # The stack pointer walks the records, each of which is written out before the next call
    # builds its frame on top of it.
    driver = f"""
        .globl _start
    _start:
        br $29,1f
    1:  ldgp $29,0($29)
        ldi $30,records
    2:  {each_kept("ldl", "fldd")}
        ldl $24,0($30)
        ldl $25,8($30)
        bsr $23,__{routine}
        stl $27,16($30)
        {each_kept("stl", "fstd")}
        ldi $0,4
        ldi $16,1
        ldi $17,16($30)
        ldi $18,{size - 24}
        sys_call 0x83
        ldi $30,{size}($30)
        ldl $1,-8($30)
        bne $1,2b
        ldi $0,405
        ldi $16,0
        sys_call 0x83
        .data
        .balign 16
        .zero 256
    records:
        {records}
    """
    library = (PACKAGE / "targets/sw64/runtime/divide.s").read_text()
    objects = [assemble(driver, "driver.s", DIALECT), assemble(library, "divide.s", DIALECT)]
    return run(link(objects, [], DIALECT), DIALECT.isa, LINUX, None)


def signed(n, bits):
    return (n + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)


def expected(routine, a, b, bits):
    if routine.endswith("u"):
        a, b = a % (1 << bits), b % (1 << bits)
    quotient = abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
    return signed(quotient if routine.startswith("div") else a - quotient * b, bits)


def operands(bits, rng, count):
    powers = [0, 1, 31] if bits == 32 else [0, 1, 40, 52, 53, 63]
    edges = {sign * (2**power + near) for power in powers for near in (-1, 0) for sign in (1, -1)}
    pairs = list(itertools.product(sorted(edges | {2**53 + 1}), repeat=2))
    for _ in range(count):
        a, b = (rng.getrandbits(rng.choice([bits, rng.randint(1, bits)])) for _ in "ab")
        multiple = a - a % (b or 1)  # quotients on the brink of the next integer are the hard ones
        pairs += [(rng.choice([a, -a]), rng.choice([b, -b])), (multiple - rng.randint(0, 1), b)]
    pairs = [(signed(a, bits), signed(b, bits)) for a, b in pairs]
    return [(a, b) for a, b in pairs if b]


@pytest.mark.parametrize("routine", ROUTINES)
def test_results_and_registers(routine, count=150):
    bits = 32 if routine[3] == "w" else 64
    pairs = operands(bits, random.Random(routine), count)
    records = struct.iter_unpack(f"<{1 + len(KEPT)}q", divide_all(routine, pairs).stdout)
    for (a, b), (result, *kept) in zip(pairs, records, strict=True):
        assert (result, kept) == (expected(routine, a, b, bits), MARKS), (a, b)


@pytest.mark.parametrize("routine", ROUTINES)
@pytest.mark.parametrize("dividend", [7, -7])
def test_division_by_zero_traps(routine, dividend):
    assert divide_all(routine, [(dividend, 0)]).exit_code == 128 + SIGFPE

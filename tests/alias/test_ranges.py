"""The range equations, against the thesis's table and against enumeration."""

import math
import random
import subprocess
import sys

import pytest

from isalab.alias import Load, Store, ranges
from isalab.diagnostics import InputError

LOAD_FIRST, STORE_FIRST = [Load(0, 4), Store(0, 4)], [Store(0, 4), Load(0, 4)]
TABLE = [
    (LOAD_FIRST, 4, [(12, 4084)], [(0, 4084)], [(0, 4084)]),
    (STORE_FIRST, 4, [(12, 4084)], [(4, 4084)], [(4, 4084)]),
    (
        LOAD_FIRST,
        16,
        [(36, 4060)],
        [(0, 4060), (4084, 4095)],
        [(0, 4060), (4068, 4076), (4084, 4095)],
    ),
    (LOAD_FIRST, -4, [(12, 4084)], [(0, 0), (12, 4095)], [(0, 0), (12, 4095)]),
]


@pytest.mark.parametrize("row", TABLE)
def test_the_table(row):
    accesses, step, *solutions = row
    assert [ranges.safe_intervals(accesses, step, 2, 4096, m) for m in ranges.METHODS] == solutions


def random_body(dice):
    kinds = [Load, Store, *dice.choices([Load, Store], k=dice.randrange(4))]
    dice.shuffle(kinds)
    return [kind(dice.randint(-12, 12), dice.choice([1, 2, 4, 8])) for kind in kinds]


def collides(body, d, steps, iterations, modulus, trips):
    """Run the loop byte by byte, and see if a load reads what a store that it overtakes wrote."""
    written = {}
    for trip in trips:
        for access in body:
            start = access.offset + (
                d + trip * steps[0] if type(access) is Load else trip * steps[1]
            )
            for address in range(start, start + access.size):
                byte = address % modulus if modulus else address
                if type(access) is Store:
                    written[byte] = trip
                elif byte in written and trip - written[byte] <= iterations:
                    return True
    return False


@pytest.mark.parametrize("seed", range(120))
def test_against_enumeration(seed):
    dice = random.Random(seed)
    body, step, n = random_body(dice), dice.randint(-24, 24) * (seed % 8 > 0), dice.randrange(4)
    modulus = dice.choice([None, 1, 32, 100, 256])
    every = range(modulus) if modulus else range(-120, 120)
    accepted = []
    for method in ranges.METHODS:
        safe = ranges.safe_intervals(body, step, n, modulus, method)
        check = ranges.cheapest_check(
            ranges.unsafe_intervals(body, step, n, modulus, method), modulus
        )
        accepted.append({d for d in every if any(low <= d <= high for low, high in safe)})
        assert {d for d in every if check.accepts(d - 3 * (modulus or 0))} == accepted[-1]
    truth = {d for d in every if not collides(body, d, (step, step), n, modulus, range(n + 1))}
    assert accepted[0] <= accepted[1] <= accepted[2] == truth


@pytest.mark.parametrize("seed", range(40))
def test_sweeps_cover_every_collision(seed):
    dice = random.Random(seed)
    body, steps = random_body(dice), (dice.randint(-8, 8), dice.randint(-8, 8))
    n, trips = dice.randint(1, 3), dice.randint(1, 7)
    sweeps = [(ranges.drifting(body, *steps, n, method), n) for method in ranges.METHODS]
    for sweep, reach in [*sweeps, (ranges.whole_loop(body, *steps), trips)]:
        low, high = sweep.over(trips)
        for d in (*range(low - 40, low), *range(high + 1, high + 40)):
            assert not collides(body, d, steps, reach, None, range(trips))


def test_whole_loop_ranges_may_touch():
    assert ranges.whole_loop(LOAD_FIRST, 4, 4).over(10) == (-39, 39)


def test_no_modulus_leaves_the_ends_open():
    assert ranges.safe_intervals(LOAD_FIRST, 4, 2, None) == [(-math.inf, -12), (0, math.inf)]


def test_merging_stops_at_the_other_kind():
    body = [Load(4, 4), Load(-4, 4), Load(0, 4), Store(0, 4), Load(8, 4), Load(16, 4)]
    assert ranges.merge(body) == [Load(-4, 12), Store(0, 4), Load(8, 4), Load(16, 4)]


def test_one_interval_is_a_subtraction_a_mask_and_a_comparison():
    def operations(method):
        unsafe = ranges.unsafe_intervals(LOAD_FIRST, 4, 2, method=method)
        return ranges.cheapest_check(unsafe).operations

    assert operations("pairwise") == ["x = a1 - a2", "x = x & 4095", "safe = x <u 4085"]
    assert operations("distance") == [
        "x = a1 - a2",
        "x = x - 12",
        "x = x & 4095",
        "safe = x <u 4073",
    ]


@pytest.mark.parametrize(
    "arguments",
    [(LOAD_FIRST, 4, -1), (LOAD_FIRST, 4, 2, 0), ([Load(0, 0)], 4, 2), (LOAD_FIRST, 4, 2, 8, "x")],
)
def test_bad_input_is_refused(arguments):
    with pytest.raises(InputError):
        ranges.safe_intervals(*arguments)


def test_sympy_is_not_imported():
    code = "import sys, isalab.alias.ranges; sys.exit('sympy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

"""libm against mpmath where results are rounded, and against glibc where C fixes them."""

import itertools
import math
import random

import pytest

from tests.runtime.harness import PROGRAMS, each_target, on_host, simulate
from tests.runtime.math_cases import (
    ANY,
    ROUNDED,
    decode,
    draw,
    encode,
    error_in_ulps,
    magnitudes,
    to_float,
)

DRIVER = PROGRAMS / "mathematics.c"
EXACT_UNARY = "ceil fabs floor frexp logb modf nearbyint rint round sqrt trunc fpclassify"
EXACT_BINARY = "copysign fdim fmax fmin fmod nextafter remainder remquo"
POSITIVE_EDGES = [0.0, 5e-324, 0.5, 1.0, 2.0, 2.5, 3.0, 1e4, 2.0**60, 1.5e308, math.inf]
EDGES = [*POSITIVE_EDGES, *(-x for x in POSITIVE_EDGES), math.nan]


def ours(requests, target):
    result = simulate(DRIVER, target, stdin=encode(requests))
    assert result.exit_code == 0
    return decode(result.stdout)


def with_glibc(requests, target):
    """Each request, with our answer and glibc's."""
    theirs = decode(on_host(DRIVER, stdin=encode(requests))[1])
    return zip(requests, ours(requests, target), theirs, strict=True)


def in_both_formats(name, cases):
    cases = list(cases)
    narrowed = [tuple(map(to_float, arguments)) for arguments in cases]
    return [(name, False, a) for a in cases] + [(name, True, a) for a in narrowed]


@each_target
@pytest.mark.parametrize("single", [False, True])
def test_results_are_within_one_ulp(target, single):
    rng = random.Random(target)
    count = 20 if single else 150
    requests = [(name, single, a) for name in ROUNDED for a in draw(name, single, count, rng)]
    if not single:  # of all doubles, the nearest to a multiple of pi / 2
        requests += [(name, False, (6381956970095103 * 2.0**797,)) for name in ("cos", "tan")]
    for request, (result, _, _) in zip(requests, ours(requests, target), strict=True):
        assert error_in_ulps(*request, result) < 1, request


@each_target
def test_results_that_a_double_can_hold_are_exact(target):
    cases = [
        *((("pow", 10, n), 10**n) for n in range(23)),
        *((("pow", n * n, 0.5), n) for n in range(1, 40)),
        *((("log10", 10**n), n) for n in range(23)),
        *((("log2", 2.0**n), n) for n in range(-1074, 1024, 37)),
        *((("exp2", n), 2.0**n) for n in range(-1074, 1024, 37)),
        *((("cbrt", n**3), n) for n in range(-40, 40)),
        *((("tgamma", n + 1), math.factorial(n)) for n in range(23)),
        *((("hypot", 3 * n, 4 * n), 5 * n) for n in range(40)),
    ]
    answers = ours([(name, False, arguments) for (name, *arguments), _ in cases], target)
    assert [result for result, _, _ in answers] == [value for _, value in cases]


def special_requests():
    for name in ROUNDED:
        arity = 2 if name in ("atan2", "hypot", "pow") else 1
        yield from in_both_formats(name, itertools.product(EDGES, repeat=arity))


@each_target
def test_special_cases_and_errno_match_glibc(target):
    for request, (result, _, errno), (expected, _, expected_errno) in with_glibc(
        list(special_requests()), target
    ):
        if expected == 0 or not math.isfinite(expected):
            assert repr(result) == repr(expected), request
        else:
            assert result == pytest.approx(expected, rel=1e-6 if request[1] else 1e-15, abs=0)
        if expected != 0:  # whether underflow sets errno is left to the library
            assert errno == expected_errno, request


def cancelling_fma(rng):
    """x * y + z where z all but cancels the product, or the result is subnormal."""
    x, y = magnitudes(-560, -500)(rng), magnitudes(*rng.choice([(-560, -500), (500, 560)]))(rng)
    return x, y, x * y * rng.choice([-1, -1 - 2**-52, 2**-53, 2**53, 2**-120, rng.random()])


def exact_requests(rng):
    moderate = magnitudes(-3, 54)
    halves = [n / 2 for n in range(-9, 10)] + [0.49999999999999994, 2**52 - 0.5, 2**52 + 1]
    ordinary = [(x,) for x in halves + [moderate(rng) for _ in range(40)]]
    for name in EXACT_UNARY.split():
        yield from in_both_formats(name, [(x,) for x in EDGES] + ordinary)
    for name in ("lround", "lrint"):
        yield from in_both_formats(name, ordinary)
    for name in EXACT_BINARY.split():
        drawn = [(kind(rng), kind(rng)) for kind in [ANY, moderate] * 30]
        yield from in_both_formats(name, [*itertools.product(EDGES, repeat=2), *drawn])
    yield from in_both_formats("ldexp", [(ANY(rng), rng.randint(-1100, 1100)) for _ in range(200)])
    yield from in_both_formats("fma", [rng.choices(EDGES, k=3) for _ in range(300)])
    yield from in_both_formats("fma", [[moderate(rng) for _ in "xyz"] for _ in range(100)])
    yield from in_both_formats("fma", [cancelling_fma(rng) for _ in range(300)])


@each_target
def test_exact_functions_match_glibc(target):
    for request, answer, expected in with_glibc(list(exact_requests(random.Random(1))), target):
        name, _, arguments = request
        if name in ("fmax", "fmin") and not any(arguments):
            continue  # C lets either zero be the larger
        if name == "copysign" and math.isnan(arguments[1]):
            continue  # MIPS does not keep a NaN's sign through a conversion
        compared = 1 if math.isnan(expected[0]) else 2
        assert repr(answer[:compared]) == repr(expected[:compared]), request
